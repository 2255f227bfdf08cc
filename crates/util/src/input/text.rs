//! Files to text, whatever encoding and line ends they were saved with.

use std::fs::File;
use std::io::{BufRead, Read};
use std::path::{Path, PathBuf};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

use crate::input::InputError;

const MEGABYTE: u64 = 1 << 20;
/// The library takes a country's domain as its hint for text that is not Unicode. This one means Latin-1.
const WESTERN: &[u8] = b"uk";

fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    let mut encodings = EncodingDetector::new(Iso2022JpDetection::Deny);
    encodings.feed(bytes, true);
    encodings.guess(Some(WESTERN), Utf8Detection::Allow)
}

/// Turns a file's bytes into text whose lines end with `\n`.
pub fn decode(bytes: &[u8]) -> String {
    let (text, ..) = encoding_of(bytes).decode(bytes);
    // Joined files have a byte order mark in the middle, and old Windows tools end a file with Ctrl-Z.
    text.replace(['\u{feff}', '\u{1a}'], "").replace("\r\n", "\n").replace('\r', "\n")
}

/// A file's bytes in an encoding that text can be added in: its own, or UTF-8 in place of UTF-16.
pub fn writable(file: Vec<u8>) -> Vec<u8> {
    let (text, encoding, _) = encoding_of(&file).decode(&file);
    if encoding.output_encoding() == encoding { file } else { text.into_owned().into_bytes() }
}

/// `text` in the encoding and with the line ends of a [`writable`] file, so that it can be added to that.
pub fn encode_like(file: &[u8], text: &str) -> Vec<u8> {
    let (held, encoding, _) = encoding_of(file).decode(file);
    let text = if held.contains("\r\n") { text.replace('\n', "\r\n") } else { text.to_owned() };
    encoding.encode(&text).0.into_owned()
}

/// A path as a shell would take it: `~/` stands for the home folder.
pub fn path(text: &str) -> PathBuf {
    let from_home = text.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    from_home.unwrap_or_else(|| text.into())
}

/// The lines typed or piped in, each [`decode`]d. They end with the input, or with an error at a line
/// of more than a megabyte.
pub fn lines(mut input: impl BufRead) -> impl Iterator<Item = Result<String, InputError>> {
    let mut is_sound = true;
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        if !is_sound || input.by_ref().take(MEGABYTE + 1).read_until(b'\n', &mut line).ok()? == 0 {
            return None;
        }
        line.pop_if(|last| *last == b'\n');
        is_sound = line.len() as u64 <= MEGABYTE;
        let too_long = || InputError("a line of the input is longer than the limit of 1 MB".to_owned());
        Some(is_sound.then(|| decode(&line)).ok_or_else(too_long))
    })
}

/// Reads a whole file of at most `megabytes`.
pub fn read_bytes(path: &Path, megabytes: u64) -> Result<Vec<u8>, InputError> {
    let limit = megabytes * MEGABYTE;
    let unreadable = |cause| InputError(format!("cannot read {}: {cause}", path.display()));
    let file = File::open(path).map_err(unreadable)?;
    // A pipe or a device tells no length, and is judged by what it gives.
    let (length, mut bytes) = (file.metadata().map_err(unreadable)?.len(), Vec::new());
    if length <= limit {
        bytes.reserve_exact(length as usize);
        file.take(limit + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    }
    if length.max(bytes.len() as u64) > limit {
        let path = path.display();
        return Err(InputError(format!("{path} is larger than the limit of {megabytes} MB")));
    }
    Ok(bytes)
}

/// Reads and [`decode`]s a text file of at most `megabytes`.
pub fn read_text(path: &Path, megabytes: u64) -> Result<String, InputError> {
    let text = decode(&read_bytes(path, megabytes)?);
    if text.contains(|c: char| ('\0'..='\u{8}').contains(&c)) {
        return Err(InputError(format!("{} is not a text file", path.display())));
    }
    Ok(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endless_line_is_an_error_and_the_last() {
        let input = std::io::BufReader::new(b"one\n".chain(std::io::repeat(b'x')));
        let read: Vec<_> = lines(input).collect();
        assert!(matches!(&read[..], [Ok(one), Err(error)] if one == "one" && error.0.contains("1 MB")));
    }

    #[test]
    fn every_saved_form_gives_the_same_text() {
        let clean = "a = 1 # café\nb = 2\n";
        let utf16 = |order: fn(u16) -> [u8; 2], mark: &str| -> Vec<u8> {
            format!("{mark}{clean}").encode_utf16().flat_map(order).collect()
        };
        for bytes in [
            b"\xef\xbb\xbfa = 1 # caf\xc3\xa9\r\nb = 2\r\n".to_vec(),
            b"a = 1 # caf\xe9\rb = 2\r\x1a".to_vec(),
            utf16(u16::to_le_bytes, "\u{feff}"),
            utf16(u16::to_be_bytes, "\u{feff}"),
        ] {
            assert_eq!(decode(&bytes), clean);
        }
    }
}
