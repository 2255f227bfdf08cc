//! Showing that long work goes on: a bar on a terminal, and a line now and then in a pipe or a log.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::cli::terminal::log;

/// Where no bar can be drawn, the first line comes after this long, and the others at the second interval.
pub(crate) const FIRST_LINE: Duration = Duration::from_secs(5);
pub(crate) const LINE_INTERVAL: Duration = Duration::from_secs(10);
const TICK: Duration = Duration::from_millis(200);

/// A bar on standard error, which the template `rest` follows on its line.
pub fn progress_bar(length: u64, rest: &str) -> ProgressBar {
    with_heartbeat(silent_bar(length, rest))
}

/// A bar that counts games.
pub fn games_bar(games: usize) -> ProgressBar {
    progress_bar(games as u64, "{pos}/{len} games, {eta} left {wide_msg}")
}

/// A sign of life for work whose length is not known, with a message that says what it is.
pub fn spinner(message: &str) -> ProgressBar {
    let bar = ProgressBar::new_spinner().with_message(message.to_owned());
    // Short work should leave no flicker.
    let weak = bar.downgrade();
    std::thread::spawn(move || {
        std::thread::sleep(TICK);
        weak.upgrade().filter(|bar| !bar.is_finished()).inspect(|bar| bar.enable_steady_tick(TICK));
    });
    with_heartbeat(bar)
}

/// A bar that shows nothing unless standard error is a terminal.
pub(crate) fn silent_bar(length: u64, rest: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{bar:12}} {rest}")).expect("the template is valid");
    ProgressBar::new(length).with_style(style)
}

/// Has a bar that cannot be drawn written as lines instead, until it is finished or dropped.
fn with_heartbeat(bar: ProgressBar) -> ProgressBar {
    if bar.is_hidden() {
        let (weak, started) = (bar.downgrade(), Instant::now());
        std::thread::spawn(move || {
            std::thread::sleep(FIRST_LINE);
            while let Some(line) = weak.upgrade().filter(|bar| !bar.is_finished()).map(|bar| describe(&bar)) {
                log(format_args!("After {} s: {line}", started.elapsed().as_secs()));
                std::thread::sleep(LINE_INTERVAL);
            }
        });
    }
    bar
}

fn describe(bar: &ProgressBar) -> String {
    let done = bar
        .length()
        .map(|length| format!("{:.1}% done", 100.0 * bar.position() as f64 / length.max(1) as f64));
    let parts = [done, Some(bar.message()).filter(|message| !message.is_empty())];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
