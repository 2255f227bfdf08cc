//! UCI commands, read on a thread of their own so that `stop`, `ponderhit` and `isready` reach a running search.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Weak};
use std::time::Duration;

use kboo_arena::uci::Command;
use kboo_util::{InputError, lines};

use crate::cli::terminal::say;

/// What `quit` leaves to searches with a limit, so that a piped script still gets its answers.
const GRACE: Duration = Duration::from_secs(1);

/// What the client has told a search since it asked for it.
#[derive(Default)]
pub struct Signals {
    pub stop: Arc<AtomicBool>,
    /// Set by `ponderhit`, and by `stop` too.
    pub ends_pondering: Arc<AtomicBool>,
}

/// A search that has not been answered.
struct Asked {
    signals: Weak<Signals>,
    is_infinite: bool,
    ponders: bool,
}

impl Asked {
    /// Whether only the client can end it.
    fn waits(&self) -> bool {
        self.is_infinite || self.ponders
    }

    fn end_pondering(&mut self) {
        self.ponders = false;
        self.signals.upgrade().inspect(|signals| signals.ends_pondering.store(true, Ordering::Relaxed));
    }

    fn stop(&mut self) {
        self.signals.upgrade().inspect(|signals| signals.stop.store(true, Ordering::Relaxed));
        self.end_pondering();
    }
}

/// The commands on standard input until `quit` or its end, each with the signals that later ones give it.
/// A search counts as unanswered until its signals are dropped.
pub fn listen() -> Receiver<Result<(Command, Arc<Signals>), InputError>> {
    let (sender, receiver) = channel();
    std::thread::spawn(move || {
        let (mut searches, mut has_quit) = (Vec::<Asked>::new(), false);
        for line in lines(std::io::stdin().lock()) {
            let Ok(line) = line.map_err(|error| drop(sender.send(Err(error)))) else { break };
            let Some(command) = Command::parse(&line) else { continue };
            searches.retain(|asked| {
                asked.signals.upgrade().is_some_and(|signals| !signals.stop.load(Ordering::Relaxed))
            });
            match command {
                Command::Stop => searches.iter_mut().for_each(Asked::stop),
                Command::PonderHit => searches.iter_mut().for_each(Asked::end_pondering),
                Command::IsReady if !searches.is_empty() => say("readyok"),
                Command::Quit => {
                    has_quit = true;
                    break;
                }
                command => {
                    let signals = Arc::default();
                    if let Command::Go(Ok(go)) = &command {
                        searches.push(Asked {
                            signals: Arc::downgrade(&signals),
                            is_infinite: go.is_infinite,
                            ponders: go.ponders,
                        });
                    }
                    // The receiver goes only when the program ends.
                    let _ = sender.send(Ok((command, signals)));
                }
            }
        }
        searches.iter_mut().filter(|asked| asked.waits()).for_each(Asked::stop);
        drop(sender);
        if has_quit {
            std::thread::sleep(GRACE);
            searches.iter_mut().for_each(Asked::stop);
        }
    });
    receiver
}
