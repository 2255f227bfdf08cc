//! Joining the positions of many threads into large batches for one device.
//!
//! A thread that has sent its positions waits for their answers, and lets another have its core meanwhile. So the
//! device judges one batch while the cores gather the next.

use std::sync::mpsc::{Receiver, Sender, SyncSender, channel, sync_channel};
use std::sync::{Condvar, Mutex, PoisonError};

use kboo_env::Encoder;
use kboo_rules::{Relative, State};
use kboo_search::BatchEvaluator;
use kboo_util::{Error, Result};

use crate::model::{ModelEvaluator, Outputs, Sparse};

/// The threads that talk to the device. One prepares a batch while the other waits for its own.
const FEEDERS: usize = 2;

struct Request {
    positions: Sparse,
    answer: SyncSender<Result<Outputs>>,
}

/// Makes the clients of a running server.
pub(super) struct Server<'a> {
    encoder: &'a Encoder,
    requests: Sender<Request>,
    cores: Cores,
}

/// Runs `work` beside a server for this evaluator. No more than `cores` of its clients are awake at a time.
pub(super) fn serve<T>(evaluator: &ModelEvaluator, cores: usize, work: impl FnOnce(&Server) -> T) -> T {
    let (requests, waiting) = channel();
    let waiting = &Mutex::new(waiting);
    std::thread::scope(|scope| {
        for _ in 0..FEEDERS {
            scope.spawn(move || feed(evaluator, waiting));
        }
        work(&Server {
            encoder: &evaluator.encoder,
            requests,
            cores: Cores { free: cores.into(), freed: Condvar::new() },
        })
    })
}

/// Answers all requests that have come in with one batch, again and again, until the server is gone.
fn feed(evaluator: &ModelEvaluator, waiting: &Mutex<Receiver<Request>>) {
    let gather = || {
        let waiting = waiting.lock().ok()?;
        Some(Vec::from_iter([waiting.recv().ok()?].into_iter().chain(waiting.try_iter())))
    };
    while let Some(requests) = gather() {
        let mut batch = Sparse::new(&evaluator.encoder);
        requests.iter().for_each(|request| batch.append(&request.positions));
        let mut outputs = evaluator.outputs(batch);
        for Request { positions, answer } in requests.into_iter().rev() {
            let own = outputs.as_mut().map(|outputs| outputs.split_off_last(positions.len()));
            drop(answer.send(own.map_err(|error| error.clone())));
        }
    }
}

impl Server<'_> {
    /// An evaluator for the calling thread, which holds one of the cores from now on, except while it waits.
    pub fn client(&self) -> Client<'_> {
        self.cores.take();
        Client(self)
    }
}

pub(super) struct Client<'a>(&'a Server<'a>);

impl BatchEvaluator for Client<'_> {
    type Error = Error;

    fn evaluate_batch(
        &mut self,
        states: &[State],
        logits: &mut [f32],
        values: &mut [Relative<f32>],
    ) -> Result<()> {
        let (Server { encoder, requests, cores }, (answer, answered)) = (self.0, sync_channel(1));
        drop(requests.send(Request { positions: Sparse::of_states(encoder, states), answer }));
        cores.give_back();
        let outputs = answered.recv();
        cores.take();
        outputs
            .map_err(|_| Error::Failed("the device has stopped answering".to_owned()))??
            .write(logits, values);
        Ok(())
    }
}

impl Drop for Client<'_> {
    fn drop(&mut self) {
        self.0.cores.give_back();
    }
}

/// A semaphore.
struct Cores {
    free: Mutex<usize>,
    freed: Condvar,
}

impl Cores {
    fn take(&self) {
        let free = self.free.lock().unwrap_or_else(PoisonError::into_inner);
        *self.freed.wait_while(free, |free| *free == 0).unwrap_or_else(PoisonError::into_inner) -= 1;
    }

    fn give_back(&self) {
        *self.free.lock().unwrap_or_else(PoisonError::into_inner) += 1;
        self.freed.notify_one();
    }
}

#[cfg(test)]
mod tests {
    use kboo_net::{Weights, probe_states};
    use kboo_rules::Rules;
    use kboo_util::random::derive;

    use super::*;
    use crate::evaluator_in_burn;

    #[test]
    fn each_client_gets_the_answers_to_its_own_positions() {
        let rules = Rules::default();
        let evaluator =
            evaluator_in_burn(&Weights::random(&rules, &[16], &mut derive(0, "test", &[])).unwrap());
        let answers = |evaluator: &mut dyn BatchEvaluator<Error = Error>, states: &[State]| {
            let (mut logits, mut values) = (vec![0.0; 6 * states.len()], vec![Relative(0.0); states.len()]);
            evaluator.evaluate_batch(states, &mut logits, &mut values).unwrap();
            Vec::from_iter(logits.into_iter().chain(values.iter().map(|value| value.0)))
        };
        let states = probe_states(&rules);
        serve(&evaluator, 2, |server| {
            std::thread::scope(|scope| {
                for size in 1..=5 {
                    let (states, evaluator) = (&states, &evaluator);
                    scope.spawn(move || {
                        let mut client = server.client();
                        for states in states.chunks(size) {
                            let (found, own) =
                                (answers(&mut client, states), answers(&mut evaluator.clone(), states));
                            assert!(found.iter().zip(own).all(|(found, own)| (found - own).abs() < 1e-5));
                        }
                    });
                }
            });
        });
    }
}
