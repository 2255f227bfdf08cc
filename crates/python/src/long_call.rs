//! Work that lets other Python threads run and answers Ctrl-C, and kboo's errors as Python's.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::ThreadId;
use std::time::Duration;

use kboo_util::{Error, MAX_THREADS, Stop, all_cores, thread_pool};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

use crate::arguments::Whole;

const SIGNAL_PERIOD: Duration = Duration::from_millis(50);

/// `ValueError` for what the caller gave, and `RuntimeError` for the rest.
pub fn raise(error: impl Into<Error>) -> PyErr {
    match error.into() {
        error if error.is_bad_input() => PyValueError::new_err(error.to_string()),
        other => PyRuntimeError::new_err(other.to_string()),
    }
}

/// What other threads ask of the one that Python called.
enum Errand {
    Run(Box<dyn FnOnce(Python) + Send>),
    /// The work is over.
    End,
}

/// Sends [`Errand::End`] when it is dropped, so also after a panic.
struct Ending(Sender<Errand>);

impl Drop for Ending {
    fn drop(&mut self) {
        // Nobody listens only if the call has ended already.
        let _ = self.0.send(Errand::End);
    }
}

/// The way back to the thread that Python called. The user's functions run on that one, so that they see its
/// settings, such as PyTorch's `no_grad`, and never run side by side.
#[derive(Clone)]
pub struct Caller {
    thread: ThreadId,
    errands: Sender<Errand>,
    /// The first exception. It stops the work, and is raised when that has ended.
    raised: Arc<Mutex<Option<PyErr>>>,
    pub stop: Stop,
}

impl Caller {
    /// Runs `function` on the calling thread, and waits for it. An exception ends the whole call.
    pub fn run<T: Send + 'static>(
        &self,
        function: impl FnOnce(Python) -> PyResult<T> + Send + 'static,
    ) -> kboo_util::Result<T> {
        let caller = self.clone();
        let guarded = move |py: Python| {
            let result =
                (!caller.stop.is_requested()).then(|| py.check_signals().and_then(|()| function(py)))?;
            result.map_err(|exception| caller.fail(exception)).ok()
        };
        let result = if std::thread::current().id() == self.thread {
            Python::attach(guarded)
        } else {
            let (answer, answered) = channel();
            let errand = Errand::Run(Box::new(move |py| drop(answer.send(guarded(py)))));
            self.errands.send(errand).ok().and_then(|()| answered.recv().ok()?)
        };
        result.ok_or_else(|| Error::Failed("Python raised an exception".to_owned()))
    }

    fn fail(&self, exception: PyErr) {
        self.raised.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(exception);
        self.stop.request();
    }

    /// The work's result, unless an exception came first.
    fn conclude<T>(&self, result: T) -> PyResult<T> {
        self.raised.lock().unwrap_or_else(PoisonError::into_inner).take().map_or(Ok(result), Err)
    }
}

/// One call from Python whose work may call back.
pub struct LongCall {
    pub caller: Caller,
    errands: Receiver<Errand>,
}

impl LongCall {
    pub fn new() -> Self {
        let (sender, errands) = channel();
        let thread = std::thread::current().id();
        Self {
            caller: Caller { thread, errands: sender, raised: Arc::default(), stop: Stop::default() },
            errands,
        }
    }

    /// Does `work` on this thread, which hears Ctrl-C only when it calls back.
    pub fn here<T: Send>(
        self,
        py: Python,
        work: impl FnOnce(&Stop) -> kboo_util::Result<T> + Send,
    ) -> PyResult<T> {
        let caller = self.caller;
        caller.conclude(py.detach(|| work(&caller.stop)))?.map_err(raise)
    }

    /// Does `work` on a thread of its own, since Python hears signals only on this one. On Ctrl-C it
    /// requests the stop that `work` was given, and waits for it to end.
    pub fn aside<T: Send>(self, py: Python, work: impl FnOnce(&Stop) -> T + Send) -> PyResult<T> {
        let (caller, errands) = (&self.caller, self.errands);
        let result = py.detach(move || {
            std::thread::scope(|scope| {
                let worker = scope.spawn(|| {
                    let _ending = Ending(caller.errands.clone());
                    work(&caller.stop)
                });
                loop {
                    match errands.recv_timeout(SIGNAL_PERIOD) {
                        Ok(Errand::Run(errand)) => Python::attach(errand),
                        Ok(Errand::End) => return worker.join(),
                        Err(_) => Python::attach(|py| py.check_signals())
                            .unwrap_or_else(|signal| caller.fail(signal)),
                    }
                }
            })
        });
        caller.conclude(result)?.map_err(|_| PyRuntimeError::new_err("kboo failed"))
    }

    /// The same on a pool of so many threads; by default, of all cores.
    pub fn on_threads<T: Send>(
        self,
        py: Python,
        threads: Option<Whole>,
        work: impl FnOnce(&Stop) -> kboo_util::Result<T> + Send,
    ) -> PyResult<T> {
        let threads = threads.map(|threads| threads.within("threads", 1, MAX_THREADS as u64)).transpose()?;
        let pool = thread_pool(threads.map_or_else(all_cores, |threads| threads as usize)).map_err(raise)?;
        self.aside(py, |stop| pool.install(|| work(stop)))?.map_err(raise)
    }
}

/// [`LongCall::aside`] for work that never calls back.
pub fn interruptibly<T: Send>(py: Python, work: impl FnOnce(&Stop) -> T + Send) -> PyResult<T> {
    LongCall::new().aside(py, work)
}

/// [`LongCall::on_threads`] for work that never calls back.
pub fn on_threads<T: Send>(
    py: Python,
    threads: Option<Whole>,
    work: impl FnOnce(&Stop) -> kboo_util::Result<T> + Send,
) -> PyResult<T> {
    LongCall::new().on_threads(py, threads, work)
}
