//! Running the two programs as a user would.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

/// A file of this checkout.
pub fn in_checkout(path: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path).display().to_string()
}

/// An empty folder that commands run in.
pub struct Sandbox(tempfile::TempDir);

/// What a command did.
#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub out: String,
    /// Standard error, without the lines of progress that only a slow machine would print.
    pub err: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// Copies a file or folder of this checkout in.
    pub fn copy_in(&self, from: &str, name: &str) {
        fn copy(from: &Path, to: &Path) {
            if from.is_dir() {
                std::fs::create_dir_all(to).unwrap();
                for entry in std::fs::read_dir(from).unwrap().flatten() {
                    copy(&entry.path(), &to.join(entry.file_name()));
                }
            } else {
                std::fs::copy(from, to).unwrap();
            }
        }
        copy(Path::new(&in_checkout(from)), &self.path(name));
    }

    /// A command line of words without spaces, whose first is `kboo` or `trainer`.
    pub fn command(&self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let is_kboo = words.next() == Some("kboo");
        let mut command =
            Command::new(if is_kboo { env!("CARGO_BIN_EXE_kboo") } else { env!("CARGO_BIN_EXE_trainer") });
        command.args(words).current_dir(self.0.path());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        self.pipe("", line)
    }

    pub fn pipe(&self, input: &str, line: &str) -> Ran {
        let mut child = self.command(line).spawn().unwrap();
        // A command may end without reading all of its input.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        Ran::from(child.wait_with_output().unwrap())
    }

    /// The lines of a run folder's `metrics.jsonl`.
    pub fn metrics(&self, run: &str) -> Vec<Value> {
        self.text(&format!("{run}/metrics.jsonl"))
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let is_heartbeat = |line: &str| {
            let seconds = line.strip_prefix("After ").and_then(|rest| rest.split_once(" s: "));
            seconds.is_some_and(|(seconds, _)| seconds.parse::<u64>().is_ok())
        };
        let err = text(output.stderr).split_inclusive('\n').filter(|line| !is_heartbeat(line)).collect();
        Self { status: output.status.code(), out: text(output.stdout), err }
    }
}

impl Ran {
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.status, Some(0), "{self:#?}");
        self
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok().out).unwrap()
    }

    /// Asserts that it succeeded and printed each of these.
    #[track_caller]
    pub fn says(self, parts: &[&str]) -> Self {
        assert_has(&self.out, parts);
        self.ok()
    }

    /// Asserts that it refused bad input with one message that has each of these.
    #[track_caller]
    pub fn refuses(self, parts: &[&str]) {
        assert_eq!(
            (self.status, self.out.as_str(), self.err.matches("error:").count()),
            (Some(2), "", 1),
            "{self:#?}"
        );
        assert_has(&self.err, parts);
    }
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}

/// Waits until something holds while a program runs. Only so that a test which would hang fails, it
/// gives up after five minutes.
pub fn wait_for(child: &mut Child, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() && child.try_wait().unwrap().is_none() {
        if began.elapsed() > Duration::from_secs(300) {
            child.kill().unwrap();
            panic!("the program hangs");
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// Waits for a program that prints little to end.
pub fn finish(mut child: Child) -> Ran {
    wait_for(&mut child, || false);
    child.wait_with_output().unwrap().into()
}

/// The same text as editors and other systems save it.
pub fn saved_forms(text: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{feff}{}", text.replace('\n', " \r\n"));
    vec![
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into_bytes(),
        text.chars().map(|latin| latin as u8).collect(),
    ]
}
