//! Game records, on their way to the page and from it.

use kboo_rules::{MoveNode, Record, RecordEntry, Rules, Seat};
use kboo_run::folder::names::GAMES_FILE;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::limits;
use crate::refusal::Refusal;
use crate::runs::Runs;
use crate::setup::Setup;

/// A record has no use for more.
const MOST_TAGS: usize = 1_000;
const SAMPLE_MEGABYTES: u64 = 4;

/// The games of a file, whose bytes follow a line with the rules of those that name none.
/// Their texts together are the whole file. A game that cannot be read has an `error`.
pub fn open(body: &[u8]) -> Result<Value, Refusal> {
    let (rules, bytes) = body.split_at(body.iter().position(|&byte| byte == b'\n').map_or(0, |end| end + 1));
    games_in(&kboo_util::decode(bytes), &Rules::parse(&String::from_utf8_lossy(rules))?)
}

/// The same for the sample of a run's games.
pub fn of_run(runs: &Runs, run: &str) -> Result<Value, Refusal> {
    let text = kboo_util::read_text(&runs.file(run, GAMES_FILE)?, SAMPLE_MEGABYTES);
    games_in(&text.map_err(|error| Refusal::bad(runs.tell(error)))?, &Rules::default())
}

fn games_in(text: &str, rules: &Rules) -> Result<Value, Refusal> {
    let entries = Record::parse_each(text, rules)?;
    if entries.iter().all(|entry| entry.record.is_err()) {
        let first = entries.into_iter().find_map(|entry| entry.record.err());
        return Err(first.map_or(Refusal::bad("there is no game in it"), Refusal::from));
    }
    let starts: Vec<usize> = [0]
        .into_iter()
        .chain(entries[1..].iter().map(|entry| entry.span.start))
        .chain([text.len()])
        .collect();
    let game = |(entry, bytes): (&RecordEntry, &[usize])| {
        let text = &text[bytes[0]..bytes[1]];
        match &entry.record {
            Ok(record) => {
                json!({ "rules": record.rules().to_string(), "summary": summary(record), "text": text })
            }
            Err(error) => json!({ "error": error.to_string(), "text": text }),
        }
    };
    Ok(entries.iter().zip(starts.windows(2)).map(game).collect())
}

/// What tells a game from the others of its file: its players, its result, its length and its occasion.
fn summary(record: &Record) -> String {
    let [south, north] = Seat::BOTH.map(|seat| record.player(seat));
    let players = south.or(north).map(|_| format!("{} – {}", south.unwrap_or("?"), north.unwrap_or("?")));
    let moves = record.moves().len();
    let length = format!("{moves} move{}", if moves == 1 { "" } else { "s" });
    let occasion = ["Event", "Date"]
        .map(|name| record.tag(name).filter(|value| !value.starts_with('?')).map(str::to_owned));
    let parts =
        [players, result(record), Some(length), Some(record.rules().to_string())].into_iter().chain(occasion);
    parts.flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
}

fn result(record: &Record) -> Option<String> {
    record.stated_result().map(str::to_owned).or_else(|| record.game().score().map(|score| score.to_string()))
}

/// A game of a file, as [`open`] gave it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    rules: String,
    text: String,
}

impl Source {
    fn read(&self) -> Result<(std::ops::Range<usize>, Record), Refusal> {
        let entry = Record::parse_each(&self.text, &Rules::parse(&self.rules)?)?.into_iter().next();
        let RecordEntry { span, record, .. } = entry.ok_or_else(|| Refusal::bad("there is no game in it"))?;
        Ok((span, record?))
    }
}

/// A [`MoveNode`] as the page has it. The start has an empty letter.
#[derive(Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
struct Node {
    parent: usize,
    letter: String,
    mover: u8,
    #[serde(skip_serializing_if = "String::is_empty")]
    lead: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    glyphs: Vec<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    comment: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    asides: Vec<String>,
}

impl Node {
    fn of(MoveNode { parent, played, lead, glyphs, comment, asides }: MoveNode) -> Self {
        let (mover, letter) = played.map(|(mover, hole)| (mover as u8, hole.to_string())).unwrap_or_default();
        Self { parent, letter, mover, lead, glyphs, comment, asides }
    }

    fn into_move(self, rules: &Rules) -> Result<MoveNode, Refusal> {
        let Self { parent, letter, mover, lead, glyphs, comment, asides } = self;
        let hole = letter.chars().next().map(|letter| rules.parse_move(letter)).transpose()?;
        let played = hole.map(|hole| (Seat::BOTH[usize::from(mover > 0)], hole));
        Ok(MoveNode { parent, played, lead, glyphs, comment, asides })
    }
}

/// A game of a file with its variations and comments, and the facts about it as pairs of a name and a value.
pub fn tree(source: &Source) -> Result<Value, Refusal> {
    let (_, record) = source.read()?;
    limits::check_moves(record.moves().len())?;
    let (result, notes) = (result(&record), record.notes());
    let notes = record.preface().chain(notes.iter().map(String::as_str)).map(|note| ("Note", note));
    let facts: Vec<_> =
        record.tags().chain(result.as_deref().map(|result| ("Result", result))).chain(notes).collect();
    let nodes: Vec<Node> = record.tree().into_iter().map(Node::of).collect();
    Ok(json!({ "setup": Setup::of(&record), "facts": facts, "nodes": nodes }))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SaveRequest {
    game: Setup,
    #[serde(default)]
    tags: Vec<(String, String)>,
    /// The text that the game was opened from. It then takes the place of `game` and `tags`.
    source: Option<Source>,
    /// The game's moves with their variations and comments.
    nodes: Option<Vec<Node>>,
    /// Whether the source was pasted, and so is no file's text.
    #[serde(default)]
    pasted: bool,
}

/// The text of a game's record. A source whose tree has not changed stays as it is.
pub fn save(SaveRequest { game, tags, source, nodes, pasted }: SaveRequest) -> Result<Value, Refusal> {
    if tags.len() > MOST_TAGS {
        return Err(Refusal::bad(format!("a record may have {MOST_TAGS} tags at most")));
    }
    let mut record = game.record()?;
    let nodes = nodes.map(|nodes| nodes.into_iter().map(|node| node.into_move(record.rules())).collect());
    let nodes: Vec<MoveNode> = nodes.unwrap_or_else(|| Ok(record.tree()))?;
    let Some(source) = source else {
        tags.iter().try_for_each(|(name, value)| record.set_tag(name, value))?;
        return Ok(json!({ "text": record.with_tree(&nodes)?.to_string() }));
    };
    let (span, record) = source.read()?;
    let changed = format!("{:#}", record.with_tree(&nodes)?);
    // Saved as they are, pasted moves would lose the rules that were chosen for them.
    let lacks_rules = pasted && record.stated_variant().is_none();
    if !lacks_rules && changed == format!("{:#}", record.with_tree(&record.tree())?) {
        return Ok(json!({ "text": source.text }));
    }
    let (before, after) = (&source.text[..span.start], &source.text[span.end..]);
    // An empty line keeps a last comment from being taken for the next game's.
    let gap = "\n".repeat(2usize.saturating_sub(after.matches('\n').count()));
    Ok(json!({ "text": ([before, changed.trim_end(), &gap, after].concat()) }))
}
