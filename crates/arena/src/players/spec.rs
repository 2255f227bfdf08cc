//! A player as the user describes it: a kind, then settings after commas.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use kboo_net::Checkpoint;
use kboo_rules::Rules;
use kboo_search::{MAX_DEPTH, MAX_NODES};
use kboo_util::{Error, Result, Setting, excerpt, parse_override, suggestion};

use crate::levels::HIGHEST_LEVEL;
use crate::players::outside::Program;

/// The longest that a player may think about a move: a day.
pub const MAX_MILLISECONDS: u64 = 86_400_000;

const KINDS: [&str; 7] = ["human", "random", "greedy", "alphabeta", "rollouts", "champion", "uci"];
const UCI_KEYS: [&str; 4] = ["command", "nodes", "ms", "timeout"];
const DEFAULT_PATIENCE: Duration = Duration::from_secs(10);

/// What a description starts with.
#[derive(Clone, Debug)]
pub(crate) enum Source {
    Human,
    Random,
    Greedy,
    AlphaBeta,
    Rollouts,
    /// The network that ships for the game.
    Champion,
    /// A checkpoint file or a run folder.
    File(PathBuf),
    Outside(Program),
}

/// How a player thinks, where that is not as its kind does by default.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub iteration: Option<u64>,
    pub depth: Option<u8>,
    pub exploration: Option<f32>,
    /// A file of tables, or none at all.
    pub tables: Option<Option<PathBuf>>,
    pub nodes: Option<u64>,
    pub milliseconds: Option<u64>,
    /// From 0 to 1, as the user gives it.
    pub skill: Option<f32>,
    pub level: Option<usize>,
    pub adapts: bool,
    pub is_plain: bool,
    /// Whether its network is fitted to the game, if it was trained for another.
    pub transfers: bool,
}

/// The description of a player. It has opened no file and knows no game: [`PlayerSpec::resolve`] does that.
#[derive(Clone, Debug)]
pub struct PlayerSpec {
    pub(crate) name: String,
    pub(crate) source: Source,
    pub(crate) options: Options,
}

impl PlayerSpec {
    /// Reads `greedy`, `alphabeta,depth=8`, `checkpoints/kboo,nodes=200` and the like.
    pub fn parse(text: &str) -> Result<Self> {
        let name = text.trim();
        // A path may hold commas, so the settings are only the trailing parts that are no part of one.
        let is_path = |end: &usize| Path::new(name[..*end].trim()).exists();
        let ends = || name.match_indices(',').map(|(at, _)| at).chain([name.len()]);
        let first_end = ends().next().unwrap_or_default();
        let word = name[..first_end].trim().to_lowercase();
        let is_level =
            word.split('=').next().is_some_and(|key| key.trim() == "level") && !is_path(&first_end);
        let end = if is_level {
            0
        } else if KINDS.contains(&word.as_str()) {
            first_end
        } else {
            ends().rfind(is_path).unwrap_or(first_end)
        };
        let place = format!("player `{}`", excerpt(name));
        let settings = split_settings(&name[end..])
            .into_iter()
            .map(|part| parse_override(&part, &place))
            .collect::<Result<Vec<_>, _>>()?;
        let source = match word.as_str() {
            "human" => Source::Human,
            "random" => Source::Random,
            "greedy" => Source::Greedy,
            "alphabeta" => Source::AlphaBeta,
            "rollouts" => Source::Rollouts,
            "champion" => Source::Champion,
            _ if is_level => Source::Champion,
            "uci" => Source::Outside(find_program(&settings, &place)?),
            _ => Source::File(find_file(name[..end].trim())?),
        };
        let mut player = Self::new(name, source);
        settings.iter().try_for_each(|setting| player.set(setting))?;
        if let Some(weakened) =
            settings.iter().find(|setting| ["level", "skill"].contains(&setting.key.as_str()))
            && let Some(other) = settings
                .iter()
                .find(|other| ![&*weakened.key, "iteration", "transfer"].contains(&&*other.key))
        {
            let (key, other) = (&weakened.key, &other.key);
            return Err(Error::Input(format!(
                "{place}: `{key}` decides how it thinks, so it cannot take `{other}`"
            )));
        }
        Ok(player)
    }

    pub(crate) fn new(name: &str, source: Source) -> Self {
        Self { name: name.to_owned(), source, options: Options::default() }
    }

    /// `champion`.
    pub fn champion() -> Self {
        Self::new("champion", Source::Champion)
    }

    /// `level=N`.
    pub fn level(level: usize) -> Self {
        let options = Options { level: Some(level.clamp(1, HIGHEST_LEVEL)), ..Options::default() };
        Self { options, ..Self::new(&format!("level={level}"), Source::Champion) }
    }

    /// The network of a checkpoint or a run folder, whatever that is called, with these settings.
    pub fn network(path: &Path, settings: &[Setting]) -> Result<Self> {
        let mut player = Self::new(&path.display().to_string(), Source::File(path.to_owned()));
        for setting in settings {
            player.set(setting)?;
            player.name += &format!(",{}={}", setting.key, setting.value);
        }
        Ok(player)
    }

    /// The same player under another name.
    pub fn named(self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self }
    }

    fn set(&mut self, setting: &Setting) -> Result<()> {
        let known: &[&str] = match self.source {
            Source::Human | Source::Random | Source::Greedy => &[],
            Source::AlphaBeta => &["depth", "nodes", "ms", "tables"],
            Source::Rollouts => &["nodes", "ms", "tables", "exploration", "skill", "adapt", "level"],
            Source::Champion => {
                &["nodes", "ms", "tables", "exploration", "search", "skill", "adapt", "level", "transfer"]
            }
            Source::File(_) => {
                &["nodes", "ms", "tables", "exploration", "search", "skill", "adapt", "iteration", "transfer"]
            }
            Source::Outside(_) => &UCI_KEYS,
        };
        let options = &mut self.options;
        match setting.key.as_str() {
            key if !known.contains(&key) => return Err(setting.unknown(known).into()),
            "iteration" => options.iteration = Some(setting.integer(0..=u64::from(u32::MAX))?),
            "depth" => options.depth = Some(setting.integer(1..=MAX_DEPTH)?),
            "nodes" => options.nodes = Some(setting.integer(0..=MAX_NODES)?),
            "ms" => options.milliseconds = Some(setting.integer(1..=MAX_MILLISECONDS)?),
            "tables" => options.tables = Some(setting.unless_false(Setting::path)?),
            "search" => options.is_plain = setting.choice(&[("tuned", false), ("plain", true)])?,
            "exploration" => options.exploration = Some(setting.number(0.0..=100.0)? as f32),
            "skill" => options.skill = Some(setting.number(0.0..=1.0)? as f32),
            "level" => options.level = Some(setting.integer(1..=HIGHEST_LEVEL)?),
            "transfer" => options.transfers = setting.flag()?,
            "adapt" => options.adapts = setting.flag()?,
            _ => {}
        }
        Ok(())
    }

    /// Whether it runs another program.
    pub fn is_outside(&self) -> bool {
        matches!(self.source, Source::Outside(_))
    }

    /// The checkpoint or the run folder that it names, if it names one.
    pub fn path(&self) -> Option<&Path> {
        if let Source::File(path) = &self.source { Some(path) } else { None }
    }

    /// Reads the checkpoint that it names, if it names one.
    pub fn checkpoint(&self) -> Result<Option<Checkpoint>> {
        let load = |path| match self.options.iteration {
            Some(iteration) => Checkpoint::load_iteration(path, iteration),
            None => Checkpoint::load(path),
        };
        self.path().map(load).transpose()
    }

    /// Reads a checkpoint that is named as a player's is: by a file, a run folder, or `RUN,iteration=N`.
    pub fn load_checkpoint(name: &Path) -> Result<Checkpoint> {
        let of_run = name.to_str().filter(|text| !name.exists() && text.contains(",iteration="));
        let of_run = of_run.map(|text| Self::parse(text)?.checkpoint()).transpose()?.flatten();
        of_run.map_or_else(|| Checkpoint::load(name), Ok)
    }

    /// The rules of the first checkpoint that one of these players names. One with `transfer=true` comes last.
    pub fn rules_of(players: &[Self]) -> Result<Option<Rules>> {
        Self::needed_rules(players)?
            .map_or_else(|| Self::first_rules(players.iter()), |rules| Ok(Some(rules)))
    }

    /// The same without those that have `transfer=true`, which give way to a suite or a book.
    pub fn needed_rules(players: &[Self]) -> Result<Option<Rules>> {
        Self::first_rules(players.iter().filter(|player| !player.options.transfers))
    }

    fn first_rules<'a>(mut players: impl Iterator<Item = &'a Self>) -> Result<Option<Rules>> {
        let first = players.find_map(|player| player.checkpoint().transpose()).transpose()?;
        Ok(first.map(|checkpoint| checkpoint.weights.rules().clone()))
    }

    /// The text of the player that this champion or level is without a network.
    pub(crate) fn name_by_rollouts(&self) -> String {
        let is_of_networks = |part: &String| {
            let key = part.split('=').next().unwrap_or_default().trim().to_lowercase();
            ["champion", "search", "transfer"].contains(&key.as_str())
        };
        let settings = split_settings(&self.name).into_iter().filter(|part| !is_of_networks(part));
        ["rollouts".to_owned()].into_iter().chain(settings).collect::<Vec<_>>().join(",")
    }
}

/// The `KEY=VALUE` parts of a text. A command keeps its commas, up to the next setting of a `uci` player.
fn split_settings(text: &str) -> Vec<String> {
    let key = |part: &str| part.split('=').next().unwrap_or_default().trim().to_lowercase();
    let mut parts: Vec<String> = Vec::new();
    for part in text.split(',').filter(|part| !part.trim().is_empty()) {
        match parts.last_mut() {
            Some(last) if key(last) == "command" && !UCI_KEYS.contains(&key(part).as_str()) => {
                last.extend([",", part])
            }
            _ => parts.push(part.to_owned()),
        }
    }
    parts
}

fn find_program(settings: &[Setting], place: &str) -> Result<Program> {
    let find = |key| settings.iter().rfind(|setting| setting.key == key);
    let command = find("command").ok_or_else(|| Error::Input(format!("{place} needs `command=PROGRAM`")))?;
    let text = command.value.as_str().map_or_else(|| command.value.to_string(), str::to_owned);
    let words = if Path::new(&text).is_file() { Some(vec![text]) } else { shlex::split(&text) };
    let patience = find("timeout").map(|timeout| timeout.integer(1..=MAX_MILLISECONDS)).transpose()?;
    Ok(Program {
        words: words
            .filter(|words| !words.is_empty())
            .ok_or_else(|| command.refuse("a program and its arguments"))?,
        patience: patience.map_or(DEFAULT_PATIENCE, Duration::from_millis),
    })
}

fn find_file(path: &str) -> Result<PathBuf> {
    if !Path::new(path).exists() {
        let advice = if path.contains(['/', '\\', '.']) {
            String::new()
        } else {
            format!("; {}", suggestion(path, &[&KINDS[..], &["level=5"]].concat()))
        };
        let path = excerpt(path);
        return Err(Error::Input(format!(
            "`{path}` is no kind of player, checkpoint file or run folder{advice}"
        )));
    }
    Ok(path.into())
}

impl fmt::Display for PlayerSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name)
    }
}
