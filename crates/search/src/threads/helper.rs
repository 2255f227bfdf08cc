//! A thread that helps with one search, round after round.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};
use std::thread::Scope;
use std::time::{Duration, Instant};

use crate::threads::parts::{Grown, Task};
use crate::tree::Tree;
use crate::{Budget, Evaluator, Search};

/// A thread stays awake for this long while it waits, since waking up can take as long as a short round.
const WAKEFUL: Duration = Duration::from_millis(1);

/// The thread ends when this is dropped.
pub(crate) struct Helper {
    tasks: Sender<(Arc<Tree>, Vec<Task>)>,
    grown: Receiver<Vec<Grown>>,
}

impl Helper {
    /// A helper for the game, the options and the oracle of `search`.
    pub fn spawn<'a>(
        scope: &'a Scope<'a, '_>,
        search: &'a Search,
        evaluator: &'a mut (impl Evaluator + Send),
        budget: &'a Budget,
    ) -> Self {
        let ((tasks, given), (done, grown)) = (channel(), channel());
        scope.spawn(move || {
            while let Some((whole, tasks)) = receive(&given) {
                let grown = search.grow_parts(&whole, tasks, evaluator, budget);
                // The search takes its tree back as soon as it hears of the result.
                drop(whole);
                done.send(grown).ok();
            }
        });
        Self { tasks, grown }
    }

    pub fn give(&self, whole: Arc<Tree>, tasks: Vec<Task>) {
        self.tasks.send((whole, tasks)).expect("a search does not panic");
    }

    /// Waits for what has come of the last tasks.
    pub fn take(&self) -> Vec<Grown> {
        receive(&self.grown).expect("a search does not panic")
    }
}

/// The next message, or `None` once the sender is gone.
fn receive<T>(receiver: &Receiver<T>) -> Option<T> {
    let began = Instant::now();
    while began.elapsed() < WAKEFUL {
        match receiver.try_recv() {
            Err(TryRecvError::Empty) => std::thread::yield_now(),
            received => return received.ok(),
        }
    }
    receiver.recv().ok()
}
