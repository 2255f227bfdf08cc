//! A built-in player as the user names it: a kind, then settings after commas.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use kboo_net::{Checkpoint, Network};
use kboo_rules::Rules;
use kboo_search::{Limit, MAX_DEPTH, MAX_NODES, Rollouts, SearchOptions};
use kboo_solve::{SmallTables, Tables};
use kboo_util::{Error, Result, Setting, excerpt, parse_override, suggestion};

use crate::levels::skill::Skill;
use crate::levels::{CHAMPION_LEVELS, DEFAULT_ROLLOUTS, DEFAULT_SIMULATIONS, HIGHEST_LEVEL, LEVELS, Levels};
use crate::players::champions::champion;
use crate::players::outside::Program;

/// The longest that a player may think about a move: a day.
pub const MAX_MILLISECONDS: u64 = 86_400_000;

const KINDS: [&str; 7] = ["human", "random", "greedy", "alphabeta", "rollouts", "champion", "uci"];
const UCI_KEYS: [&str; 4] = ["command", "nodes", "ms", "timeout"];
/// A shorter search builds no tables, which would cost it far more time than they gain.
const LEAST_NODES_FOR_TABLES: u64 = 1000;
const DEFAULT_DEPTH: u8 = 8;
const DEFAULT_UCI_MILLISECONDS: u64 = 100;
const DEFAULT_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Human,
    Random,
    Greedy,
    AlphaBeta,
    Rollouts,
    /// It stands for a network until the game is known.
    Champion,
    Network(Network),
    Outside(Program),
}

/// A built-in player with its settings. It holds no game: the [`BuiltinAgent`](crate::BuiltinAgent)s made from it do.
#[derive(Clone, Debug)]
pub struct PlayerSpec {
    name: String,
    pub(crate) kind: Kind,
    /// The file or folder that its network was read from.
    path: Option<PathBuf>,
    pub(crate) depth: Option<u8>,
    exploration: Option<f32>,
    /// The most memory for its tree, if not the default.
    megabytes: Option<usize>,
    pub(crate) tables: Option<Arc<Tables>>,
    nodes: Option<u64>,
    milliseconds: Option<u64>,
    /// Set only below full strength.
    pub(crate) skill: Option<Skill>,
    /// It decides the skill and the network once the game is known.
    level: Option<usize>,
    pub(crate) adapts: bool,
    /// Its game's levels, if it is one of them or the champion.
    levels: Option<Levels>,
    is_plain: bool,
    /// Whether it is a rung of a ladder, whose search never changes.
    is_rung: bool,
    builds_tables: bool,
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
        let kind = match word.as_str() {
            "human" => Kind::Human,
            "random" => Kind::Random,
            "greedy" => Kind::Greedy,
            "alphabeta" => Kind::AlphaBeta,
            "rollouts" => Kind::Rollouts,
            "champion" => Kind::Champion,
            _ if is_level => Kind::Champion,
            "uci" => Kind::Outside(find_program(&settings, &place)?),
            _ => Kind::Network(load_network(name[..end].trim(), &settings)?),
        };
        let path = matches!(kind, Kind::Network(_)).then(|| name[..end].trim().into());
        let mut player = Self { path, ..Self::new(name, kind) };
        settings.iter().try_for_each(|setting| player.set(setting))?;
        if let Some(weakened) =
            settings.iter().find(|setting| ["level", "skill"].contains(&setting.key.as_str()))
            && let Some(other) =
                settings.iter().find(|other| other.key != weakened.key && other.key != "iteration")
        {
            let (key, other) = (&weakened.key, &other.key);
            return Err(Error::Input(format!(
                "{place}: `{key}` decides how it thinks, so it cannot take `{other}`"
            )));
        }
        Ok(player)
    }

    /// A network that adds `nodes` simulations for each move.
    pub fn with_network(name: &str, network: Network, nodes: u64) -> Self {
        Self { nodes: Some(nodes), ..Self::new(name, Kind::Network(network)) }
    }

    fn new(name: &str, kind: Kind) -> Self {
        Self {
            name: name.to_owned(),
            kind,
            path: None,
            depth: None,
            exploration: None,
            megabytes: None,
            tables: None,
            nodes: None,
            milliseconds: None,
            skill: None,
            level: None,
            adapts: false,
            levels: None,
            is_plain: false,
            is_rung: false,
            builds_tables: true,
        }
    }

    /// Gives `champion` and `level=N` their networks for a game. Where none ships, they become `rollouts`, in name too.
    pub fn for_rules(self, rules: &Rules) -> Self {
        self.with_networks(|| Levels::of(rules), || champion(rules))
    }

    /// The same, with functions that give the game's levels and its champion if they are needed.
    pub fn with_networks(
        self,
        levels: impl FnOnce() -> Levels,
        champion: impl FnOnce() -> Option<Network>,
    ) -> Self {
        if !matches!(self.kind, Kind::Champion) {
            return self;
        }
        let levels = levels();
        let network = if self.is_held_back() { levels.network.clone() } else { champion() };
        let name = if network.is_some() { self.name.clone() } else { self.name_by_rollouts() };
        let kind = network.map_or(Kind::Rollouts, Kind::Network);
        let of_level = self.level.map(|level| below_full(*levels.skills.get(level - 1)?));
        let player = Self { name, kind, levels: Some(levels), ..self };
        Self { skill: of_level.unwrap_or_else(|| player.own_skill(player.skill?.0)), ..player }
    }

    /// The text of the player that this champion or level is without a network.
    fn name_by_rollouts(&self) -> String {
        let is_of_networks = |part: &String| {
            let key = part.split('=').next().unwrap_or_default().trim().to_lowercase();
            ["champion", "search"].contains(&key.as_str())
        };
        let settings = split_settings(&self.name).into_iter().filter(|part| !is_of_networks(part));
        ["rollouts".to_owned()].into_iter().chain(settings).collect::<Vec<_>>().join(",")
    }

    /// What a `skill` on the user's dial means for this kind of player.
    fn own_skill(&self, dial: f32) -> Option<Skill> {
        below_full(dial)
            .map(|skill| if matches!(self.kind, Kind::Rollouts) { skill.for_rollouts() } else { skill })
    }

    /// Whether it has a skill, or is one of the levels that differ in skill.
    fn is_held_back(&self) -> bool {
        self.skill.is_some() || self.level.is_some_and(|level| level <= LEVELS)
    }

    /// The most simulations that it may add for a move at this `skill`, if that or its level sets a bound.
    pub(crate) fn most_nodes(&self, skill: Option<Skill>) -> Option<u64> {
        let own = self.default_nodes();
        skill.map(|skill| skill.nodes(own)).or(self.level.map(|_| own))
    }

    /// Whether it is a level, whose strength nothing else sets.
    pub(crate) fn is_level(&self) -> bool {
        self.level.is_some()
    }

    /// One of the levels that differ in skill, with its own tables and memory, if it is the champion of their game.
    pub(crate) fn at_level(&self, level: usize) -> Option<Self> {
        let levels = self.levels.clone().filter(|_| self.network().is_some() && !self.is_held_back())?;
        let (level, tables, megabytes) = (Some(level), self.tables.clone(), self.megabytes);
        let player = Self { level, tables, megabytes, ..Self::new(&self.name, Kind::Champion) };
        Some(player.with_networks(|| levels, || None))
    }

    /// Whether it stands for a shipped network, but plays by rollouts since its game has none.
    pub fn lacks_network(&self) -> bool {
        self.levels.is_some() && matches!(self.kind, Kind::Rollouts)
    }

    /// The same player with the search of [`SearchOptions::plain`], and no tables but those that it is given.
    pub fn plain(self) -> Self {
        Self { is_plain: true, ..self }
    }

    /// The same player with the search of [`SearchOptions::of_rungs`].
    pub fn as_rung(self) -> Self {
        Self { is_rung: true, ..self }
    }

    /// The same player, whose tree may take this much memory.
    pub fn with_megabytes(self, megabytes: usize) -> Self {
        Self { megabytes: Some(megabytes), ..self }
    }

    /// The same player with these tables in place of any others.
    pub fn with_tables(self, tables: Arc<Tables>) -> Self {
        Self { tables: Some(tables), ..self }
    }

    /// A tree search at this `skill` in place of its own limits, so that its games differ.
    /// Other kinds stay as they are.
    pub fn with_skill(&self, skill: f32) -> Self {
        match self.kind {
            Kind::Rollouts | Kind::Network(_) => Self {
                skill: self.own_skill(skill),
                ..Self::new(
                    &format!("{} at skill {skill}", self.name.split(',').next().unwrap_or_default()),
                    self.kind.clone(),
                )
            },
            _ => self.clone(),
        }
    }

    /// The levels that it takes an opponent for: those of its game if it is the champion, and else its own network's.
    pub(crate) fn levels(&self) -> Levels {
        self.levels.clone().unwrap_or_else(|| Levels::unmeasured(self.network().cloned()))
    }

    /// Whether it is a network that uses all means of playing well. Levels 1 to 10 do not, and so keep their strength.
    pub(crate) fn is_tuned(&self) -> bool {
        self.network().is_some() && !self.is_plain && !self.is_held_back()
    }

    pub(crate) fn search_options(&self) -> SearchOptions {
        let own = match self.kind {
            Kind::Rollouts => Rollouts::search_options(),
            _ if self.is_rung => SearchOptions::of_rungs(),
            _ if self.is_tuned() => SearchOptions::default(),
            _ => SearchOptions::plain(),
        };
        let own = self.megabytes.map_or(own, |megabytes| own.megabytes(megabytes));
        self.exploration.map_or(own, |exploration| own.exploration(exploration))
    }

    /// The tables that it was given.
    pub fn tables(&self) -> Option<&Tables> {
        self.tables.as_deref()
    }

    /// The tables that it builds for itself, if it does.
    pub(crate) fn small_tables(&self, rules: &Rules) -> Option<Arc<SmallTables>> {
        let is_long = self.nodes.is_none_or(|nodes| nodes >= LEAST_NODES_FOR_TABLES);
        let builds = self.is_tuned() && is_long && self.builds_tables && self.tables.is_none();
        builds.then(|| SmallTables::of(rules)).flatten()
    }

    /// Whether its thinking is limited by time.
    pub fn is_timed(&self) -> bool {
        self.milliseconds.is_some()
    }

    fn set(&mut self, setting: &Setting) -> Result<()> {
        let known: &[&str] = match self.kind {
            Kind::Human | Kind::Random | Kind::Greedy => &[],
            Kind::AlphaBeta => &["depth", "nodes", "ms", "tables"],
            Kind::Rollouts => &["nodes", "ms", "tables", "exploration", "skill", "adapt", "level"],
            Kind::Champion => &["nodes", "ms", "tables", "exploration", "search", "skill", "adapt", "level"],
            Kind::Network(_) => {
                &["nodes", "ms", "tables", "exploration", "search", "skill", "adapt", "iteration"]
            }
            Kind::Outside(_) => &UCI_KEYS,
        };
        match setting.key.as_str() {
            key if !known.contains(&key) => return Err(setting.unknown(known).into()),
            "depth" => self.depth = Some(setting.integer(1..=MAX_DEPTH)?),
            "nodes" => self.nodes = Some(setting.integer(0..=MAX_NODES)?),
            "ms" => self.milliseconds = Some(setting.integer(1..=MAX_MILLISECONDS)?),
            "tables" => {
                self.tables =
                    setting.unless_false(Setting::path)?.map(Tables::open).transpose()?.map(Arc::new);
                self.builds_tables = false;
            }
            "search" => self.is_plain = setting.choice(&[("tuned", false), ("plain", true)])?,
            "exploration" => self.exploration = Some(setting.number(0.0..=100.0)? as f32),
            "skill" => self.skill = self.own_skill(setting.number(0.0..=1.0)? as f32),
            "level" => {
                let level = setting.integer(1..=HIGHEST_LEVEL)?;
                self.level = Some(level);
                if matches!(self.kind, Kind::Rollouts) {
                    self.skill = Levels::unmeasured(None).skills.get(level - 1).copied().and_then(below_full);
                }
            }
            "adapt" => self.adapts = setting.flag()?,
            _ => {}
        }
        Ok(())
    }

    /// Whether a person chooses its moves.
    pub fn is_human(&self) -> bool {
        matches!(self.kind, Kind::Human)
    }

    /// Whether its move can depend on the moves before, beyond the rule of repetition.
    pub fn follows_moves(&self) -> bool {
        self.adapts || matches!(self.kind, Kind::Outside(_))
    }

    /// Whether it looks more than one move ahead, and plays the best that it finds.
    pub fn searches(&self) -> bool {
        self.level.is_none_or(|level| level >= LEVELS)
            && self.skill.is_none()
            && !self.adapts
            && !matches!(self.kind, Kind::Human | Kind::Random | Kind::Greedy)
    }

    /// Whether `text` names a player that runs another program.
    pub fn is_outside(text: &str) -> bool {
        text.split(',').next().is_some_and(|kind| kind.trim().eq_ignore_ascii_case("uci"))
    }

    /// Why it may make different moves in the same game, or `None` if it never does.
    pub fn why_not_deterministic(&self) -> Option<&'static str> {
        Some(match self.kind {
            Kind::Human | Kind::Outside(_) => "nothing is known of how it chooses",
            Kind::Random | Kind::Rollouts => "it uses random moves",
            Kind::Greedy | Kind::AlphaBeta => "it chooses among equal moves at random",
            _ if self.skill.is_some() || self.adapts => "it draws its moves at random",
            _ if self.milliseconds.is_some() => "what it finds within `ms` depends on the clock",
            Kind::Champion | Kind::Network(_) => return None,
        })
    }

    /// Whether it plays by a network's policy alone, and so looks at nothing but the position.
    pub fn is_bare_policy(&self) -> bool {
        self.nodes == Some(0) && self.tables.is_none() && self.why_not_deterministic().is_none()
    }

    /// The checkpoint or the run folder that it names, if it names one.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Its network, if it has one.
    pub fn network(&self) -> Option<&Network> {
        if let Kind::Network(network) = &self.kind { Some(network) } else { None }
    }

    /// The rules of its network, if it has one.
    pub fn rules(&self) -> Option<&Rules> {
        self.network().map(Network::rules)
    }

    /// Refuses rules that it cannot play by.
    pub fn check_rules(&self, rules: &Rules) -> Result<()> {
        match self.rules() {
            Some(own) if own != rules => Err(Error::OtherRules(format!(
                "the network `{self}` was trained for {own}, but the game is {rules}"
            ))),
            _ => self.tables.iter().try_for_each(|tables| tables.check_rules(rules, &format!("of `{self}`"))),
        }
    }

    pub(crate) fn default_nodes(&self) -> u64 {
        let of_level = self.level.and_then(|level| CHAMPION_LEVELS.get(level.checked_sub(LEVELS + 1)?));
        let (simulations, rollouts) = of_level.copied().unwrap_or((DEFAULT_SIMULATIONS, DEFAULT_ROLLOUTS));
        match self.kind {
            Kind::Rollouts => rollouts,
            Kind::Network(_) => simulations,
            _ => MAX_NODES,
        }
    }

    /// The limit that its settings ask for, or its kind's default.
    pub(crate) fn limit(&self) -> Limit {
        let is_unbounded = matches!(self.kind, Kind::Outside(_)) && self.nodes.is_none();
        match self.milliseconds.or(is_unbounded.then_some(DEFAULT_UCI_MILLISECONDS)) {
            Some(ms) => {
                Limit::default().nodes(self.nodes.unwrap_or(MAX_NODES)).time(Duration::from_millis(ms))
            }
            None => Limit::default().nodes(self.nodes.unwrap_or(self.default_nodes())),
        }
    }

    /// The depth at which alpha-beta stops under the player's own limit.
    pub(crate) fn own_depth(&self) -> u8 {
        let bounded = self.nodes.is_some() || self.milliseconds.is_some();
        self.depth.unwrap_or(if bounded { MAX_DEPTH } else { DEFAULT_DEPTH })
    }
}

fn below_full(skill: f32) -> Option<Skill> {
    (skill < 1.0).then_some(Skill(skill))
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

fn load_network(path: &str, settings: &[Setting]) -> Result<Network> {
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
    let checkpoint = match settings.iter().rfind(|setting| setting.key == "iteration") {
        Some(setting) => {
            Checkpoint::load_iteration(Path::new(path), setting.integer(0..=u64::from(u32::MAX))?)?
        }
        None => Checkpoint::load(Path::new(path))?,
    };
    Ok(Network::new(&checkpoint.weights))
}

impl fmt::Display for PlayerSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name)
    }
}
