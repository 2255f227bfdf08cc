//! Numbered jobs that the threads of a pool take one after another.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use rayon::Scope;

/// How many threads of a pool are kept free for other work. Clones share the number, which may fall at any time.
#[derive(Clone, Debug, Default)]
pub struct Reserved(Arc<AtomicUsize>);

impl Reserved {
    /// Keeps this many threads free from now on. Those that have begun to take jobs go on.
    pub fn set(&self, threads: usize) {
        self.0.store(threads, Relaxed);
    }
}

/// Does a job for each of `numbers` on the current thread pool, and gives the results in order.
///
/// Each thread takes the lowest number that is left, and keeps one `worker` for all its jobs. Once a
/// job gives `None` or fails, no further one is begun.
pub fn in_order<W, T: Send, E: Send>(
    numbers: Range<usize>,
    worker: impl Fn() -> Result<W, E> + Sync,
    job: impl Fn(&mut W, usize) -> Result<Option<T>, E> + Sync,
) -> Result<Vec<T>, E> {
    in_order_beside(&Reserved::default(), numbers, worker, job)
}

/// The same as [`in_order`], on the threads that are not `reserved`, and at least on one.
pub fn in_order_beside<W, T: Send, E: Send>(
    reserved: &Reserved,
    numbers: Range<usize>,
    worker: impl Fn() -> Result<W, E> + Sync,
    job: impl Fn(&mut W, usize) -> Result<Option<T>, E> + Sync,
) -> Result<Vec<T>, E> {
    let (next, begun, done) = (numbers.start.into(), 1.into(), Mutex::new(Vec::new()));
    let queue = Queue { numbers, next, reserved, begun, worker: &worker, job: &job, done };
    rayon::scope(|scope| queue.work(scope));
    let done: Vec<Vec<(usize, T)>> = queue
        .done
        .into_inner()
        .expect("no thread panics under the lock")
        .into_iter()
        .collect::<Result<_, E>>()?;
    let mut done: Vec<(usize, T)> = done.into_iter().flatten().collect();
    done.sort_by_key(|&(number, _)| number);
    Ok(done.into_iter().map(|(_, result)| result).collect())
}

/// The results of one thread, each with its job's number.
type Done<T, E> = Result<Vec<(usize, T)>, E>;
type Job<'a, W, T, E> = dyn Fn(&mut W, usize) -> Result<Option<T>, E> + Sync + 'a;

struct Queue<'a, W, T, E> {
    numbers: Range<usize>,
    next: AtomicUsize,
    reserved: &'a Reserved,
    /// The threads that have been asked to take jobs.
    begun: AtomicUsize,
    worker: &'a (dyn Fn() -> Result<W, E> + Sync),
    job: &'a Job<'a, W, T, E>,
    done: Mutex<Vec<Done<T, E>>>,
}

impl<W, T: Send, E: Send> Queue<'_, W, T, E> {
    fn work<'s>(&'s self, scope: &Scope<'s>) {
        let done = self.take_jobs(scope);
        self.next.fetch_max(self.numbers.end, Relaxed);
        self.done.lock().expect("no thread panics under the lock").push(done);
    }

    fn take_jobs<'s>(&'s self, scope: &Scope<'s>) -> Done<T, E> {
        let take = || {
            self.call_free_threads(scope);
            Some(self.next.fetch_add(1, Relaxed)).filter(|number| self.numbers.contains(number))
        };
        let mut done = Vec::new();
        let Some(first) = take() else { return Ok(done) };
        let mut worker = (self.worker)()?;
        for number in [first].into_iter().chain(std::iter::from_fn(take)) {
            let Some(result) = (self.job)(&mut worker, number)? else { break };
            done.push((number, result));
        }
        Ok(done)
    }

    fn call_free_threads<'s>(&'s self, scope: &Scope<'s>) {
        let free = rayon::current_num_threads().saturating_sub(self.reserved.0.load(Relaxed));
        let wanted = free.min(self.numbers.len());
        for _ in self.begun.fetch_max(wanted, Relaxed)..wanted {
            scope.spawn(|scope| self.work(scope));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;
    use crate::with_threads;

    #[test]
    fn reserved_threads_take_jobs_only_once_they_are_released() {
        let (reserved, workers, all_four) = (Reserved::default(), AtomicUsize::new(0), Barrier::new(4));
        reserved.set(3);
        let job = |_: &mut usize, number: usize| {
            let seen = workers.load(Relaxed);
            match number {
                ..100 => std::thread::yield_now(),
                100 => reserved.set(0),
                _ => _ = all_four.wait(),
            }
            Ok::<_, ()>(Some((number, seen)))
        };
        let worker = || Ok(workers.fetch_add(1, Relaxed));
        let done = with_threads(4, || in_order_beside(&reserved, 0..105, worker, job)).unwrap().unwrap();
        assert!(done.iter().map(|&(number, _)| number).eq(0..105));
        assert!(done[..=100].iter().all(|&(_, workers)| workers == 1));
        assert_eq!(workers.into_inner(), 4);
    }
}
