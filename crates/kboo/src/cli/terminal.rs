//! Output, Ctrl-C and the exit status.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use kboo_util::{Error, Result, Stop};
use serde::Serialize;

/// Reports a failure, and gives the exit status: 0 done, 2 bad input, 1 anything else.
pub fn exit_status(result: Result<()>) -> u8 {
    let Err(error) = result else { return 0 };
    log(format_args!("error: {error}"));
    if error.is_bad_input() { 2 } else { 1 }
}

/// Writes a line of results. If nobody reads them any more, the program ends quietly.
pub fn say(text: impl Display) {
    match io::stdout().lock().write_all(format!("{text}\n").as_bytes()) {
        Ok(()) => {}
        Err(cause) if cause.kind() == ErrorKind::BrokenPipe => std::process::exit(0),
        Err(cause) => {
            log(format_args!("error: cannot write the output: {cause}"));
            std::process::exit(1);
        }
    }
}

/// Writes the result as one JSON value.
pub fn say_json(value: impl Serialize) {
    say(serde_json::to_string(&value).expect("results are plain data"));
}

/// Writes a line to standard error.
pub fn log(text: impl Display) {
    // There is nowhere left to report a failure to report.
    let _ = writeln!(io::stderr(), "{text}");
}

/// A flag that a Ctrl-C or a request to end sets. A later Ctrl-C ends the program, which loses
/// only what is unsaved.
pub fn stop_on_ctrl_c() -> Result<Stop> {
    let stop = Arc::new(AtomicBool::new(false));
    let flag = stop.clone();
    let mut first: Option<Instant> = None;
    let handler = move || {
        // A wrapper such as `timeout` delivers one request twice.
        let is_echo = first.is_some_and(|first| first.elapsed() < Duration::from_secs(1));
        if flag.swap(true, Ordering::Relaxed) && !is_echo {
            std::process::exit(130);
        }
        first.get_or_insert_with(Instant::now);
    };
    ctrlc::set_handler(handler).map_err(|cause| Error::Failed(format!("cannot catch Ctrl-C: {cause}")))?;
    #[cfg(unix)]
    stop_on_termination(&stop).map_err(|cause| Error::Failed(format!("cannot catch signals: {cause}")))?;
    Ok(stop.into())
}

#[cfg(unix)]
fn stop_on_termination(stop: &Arc<AtomicBool>) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGTERM};

    signal_hook::flag::register(SIGTERM, stop.clone())?;
    if !ignores_hang_ups() {
        signal_hook::flag::register(SIGHUP, stop.clone())?;
    }
    Ok(())
}

/// Whether the program was started by `nohup`, and so must outlast its terminal.
#[cfg(target_os = "linux")]
fn ignores_hang_ups() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored =
        status.lines().find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    ignored.is_some_and(|signals| signals >> (signal_hook::consts::SIGHUP - 1) & 1 == 1)
}

/// The same where the system does not tell. `nohup` always takes the terminal away.
#[cfg(all(unix, not(target_os = "linux")))]
fn ignores_hang_ups() -> bool {
    !io::IsTerminal::is_terminal(&io::stderr())
}

/// Lets SIGTERM end the program again, once it has nothing left to save.
#[cfg(feature = "train")]
pub fn end_on_termination() -> Result<()> {
    #[cfg(unix)]
    signal_hook::flag::register_conditional_default(
        signal_hook::consts::SIGTERM,
        Arc::new(AtomicBool::new(true)),
    )
    .map_err(|cause| Error::Failed(format!("cannot catch signals: {cause}")))?;
    Ok(())
}

/// `text` as one word of a shell command.
pub fn quoted(text: impl Display) -> String {
    shell_escape::escape(text.to_string().into()).into_owned()
}
