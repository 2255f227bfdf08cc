//! A player's description, resolved against the rules of a game.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use kboo_net::{Checkpoint, Network};
use kboo_rules::Rules;
use kboo_search::{Limit, MAX_DEPTH, MAX_NODES, Rollouts, SearchOptions};
use kboo_solve::{SmallTables, Tables};
use kboo_util::{Error, Result};

use crate::levels::skill::Skill;
use crate::levels::{CHAMPION_LEVELS, DEFAULT_ROLLOUTS, DEFAULT_SIMULATIONS, LEVELS, Levels};
use crate::players::champions::{champion, nearest_champion};
use crate::players::outside::Program;
use crate::players::spec::{Options, PlayerSpec, Source};

/// A shorter search builds no tables, which would cost it far more time than they gain.
const LEAST_NODES_FOR_TABLES: u64 = 1000;
const DEFAULT_DEPTH: u8 = 8;
const DEFAULT_UCI_MILLISECONDS: u64 = 100;

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Human,
    Random,
    Greedy,
    AlphaBeta,
    Rollouts,
    Network(Network),
    Outside(Program),
}

/// A built-in player with its network and its tables. It holds no game: the [`BuiltinAgent`](crate::BuiltinAgent)s
/// made from it do. It prints as what really plays.
#[derive(Clone, Debug)]
pub struct Builtin {
    name: String,
    pub(crate) kind: Kind,
    pub(crate) options: Options,
    /// The most memory for its tree, if not the default.
    megabytes: Option<usize>,
    pub(crate) tables: Option<Arc<Tables>>,
    /// Set only below full strength.
    pub(crate) skill: Option<Skill>,
    /// Its game's levels, if it is one of them or the champion.
    levels: Option<Levels>,
    /// Whether it is a rung of a ladder, whose search never changes.
    is_rung: bool,
}

impl PlayerSpec {
    /// The player for a game, with its files read. Where no network ships for the rules, `champion` and the levels
    /// become `rollouts`, in name too.
    pub fn resolve(&self, rules: &Rules) -> Result<Builtin> {
        self.resolve_with(rules, || Levels::of(rules), || champion(rules))
    }

    /// The same, with functions that give the game's levels and its champion if they are needed.
    pub fn resolve_with(
        &self,
        rules: &Rules,
        levels: impl FnOnce() -> Levels,
        champion: impl FnOnce() -> Option<Network>,
    ) -> Result<Builtin> {
        let Self { name, source, options } = self;
        let mut levels = matches!(source, Source::Champion).then(levels);
        if let Some(levels) = levels.as_mut().filter(|levels| options.transfers && levels.network.is_none()) {
            let preset = Levels::of(&Rules::preset(rules.preset_name())?);
            let fit = |network: &Network| network.weights().fitted_to(rules).map(Network::from);
            *levels = Levels { network: preset.network.as_ref().map(fit).transpose()?, ..preset };
        }
        let is_held_back = options.skill.and_then(below_full).is_some()
            || options.level.is_some_and(|level| level <= LEVELS);
        let fitted = |checkpoint: Checkpoint| match options.transfers {
            true => checkpoint.weights.fitted_to(rules).map(Network::from),
            false => Ok(checkpoint.weights.into()),
        };
        let network = match &levels {
            Some(levels) if is_held_back => levels.network.clone(),
            Some(_) if options.transfers => nearest_champion(rules).map(fitted).transpose()?,
            Some(_) => champion(),
            None => self.checkpoint()?.map(fitted).transpose()?,
        };
        let name = if levels.is_some() && network.is_none() { self.name_by_rollouts() } else { name.clone() };
        let kind = match source {
            Source::Human => Kind::Human,
            Source::Random => Kind::Random,
            Source::Greedy => Kind::Greedy,
            Source::AlphaBeta => Kind::AlphaBeta,
            Source::Outside(program) => Kind::Outside(program.clone()),
            Source::Rollouts | Source::Champion | Source::File(_) => {
                network.map_or(Kind::Rollouts, Kind::Network)
            }
        };
        let tables = options.tables.clone().flatten().map(Tables::open).transpose()?.map(Arc::new);
        let mut player = Builtin { options: options.clone(), tables, levels, ..Builtin::new(&name, kind) };
        player.skill = match options.level {
            Some(level) => player.levels().skills.get(level - 1).copied().and_then(below_full),
            None => options.skill.and_then(|dial| player.own_skill(dial)),
        };
        player.check_rules(rules)?;
        Ok(player)
    }

    /// What to tell a user who has asked for this, if it was resolved to a `player` without the network that it names.
    pub fn replacement(&self, player: &Builtin, rules: &Rules) -> Option<String> {
        let fits = || nearest_champion(rules).is_some_and(|near| near.weights.fitted_to(rules).is_ok());
        let advice = || {
            if fits() {
                format!(". With `transfer=true`, that of {} plays", rules.preset_name())
            } else {
                String::new()
            }
        };
        player.lacks_network().then(|| {
            format!("no network ships for {rules}, so `{}` plays as `{player}`{}", self.name, advice())
        })
    }
}

impl Builtin {
    /// A network that adds `nodes` simulations for each move.
    pub fn with_network(name: &str, network: Network, nodes: u64) -> Self {
        Self {
            options: Options { nodes: Some(nodes), ..Options::default() },
            ..Self::new(name, Kind::Network(network))
        }
    }

    pub(crate) fn new(name: &str, kind: Kind) -> Self {
        Self {
            name: name.to_owned(),
            kind,
            options: Options::default(),
            megabytes: None,
            tables: None,
            skill: None,
            levels: None,
            is_rung: false,
        }
    }

    /// What a `skill` on the user's dial means for this kind of player.
    fn own_skill(&self, dial: f32) -> Option<Skill> {
        below_full(dial)
            .map(|skill| if matches!(self.kind, Kind::Rollouts) { skill.for_rollouts() } else { skill })
    }

    /// Whether it has a skill, or is one of the levels that differ in skill.
    fn is_held_back(&self) -> bool {
        self.skill.is_some() || self.options.level.is_some_and(|level| level <= LEVELS)
    }

    /// The most simulations that it may add for a move at this `skill`, if that or its level sets a bound.
    pub(crate) fn most_nodes(&self, skill: Option<Skill>) -> Option<u64> {
        let own = self.default_nodes();
        skill.map(|skill| skill.nodes(own)).or(self.options.level.map(|_| own))
    }

    /// Whether it is a level, whose strength nothing else sets.
    pub(crate) fn is_level(&self) -> bool {
        self.options.level.is_some()
    }

    /// One of the levels that differ in skill, with its own tables and memory, if it is the champion of their game.
    pub(crate) fn at_level(&self, level: usize) -> Option<Self> {
        let levels = self.levels.clone().filter(|_| self.network().is_some() && !self.is_held_back())?;
        let player = PlayerSpec::level(level).resolve_with(self.rules()?, || levels, || None).ok()?;
        Some(Self { tables: self.tables.clone(), megabytes: self.megabytes, ..player })
    }

    /// Whether it stands for a shipped network, but plays by rollouts since its game has none.
    pub fn lacks_network(&self) -> bool {
        self.levels.is_some() && matches!(self.kind, Kind::Rollouts)
    }

    /// The same player with the search of [`SearchOptions::plain`], and no tables but those that it is given.
    pub fn plain(mut self) -> Self {
        self.options.is_plain = true;
        self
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
        self.network().is_some() && !self.options.is_plain && !self.is_held_back()
    }

    pub(crate) fn search_options(&self) -> SearchOptions {
        let own = match self.kind {
            Kind::Rollouts => Rollouts::search_options(),
            _ if self.is_rung => SearchOptions::of_rungs(),
            _ if self.is_tuned() => SearchOptions::default(),
            _ => SearchOptions::plain(),
        };
        let own = self.megabytes.map_or(own, |megabytes| own.megabytes(megabytes));
        self.options.exploration.map_or(own, |exploration| own.exploration(exploration))
    }

    /// The tables that it was given.
    pub fn tables(&self) -> Option<&Tables> {
        self.tables.as_deref()
    }

    /// The tables that it builds for itself, if it does.
    pub(crate) fn small_tables(&self, rules: &Rules) -> Option<Arc<SmallTables>> {
        let is_long = self.options.nodes.is_none_or(|nodes| nodes >= LEAST_NODES_FOR_TABLES);
        let builds = self.is_tuned() && is_long && self.options.tables.is_none() && self.tables.is_none();
        builds.then(|| SmallTables::of(rules)).flatten()
    }

    /// Whether its thinking is limited by time.
    pub fn is_timed(&self) -> bool {
        self.options.milliseconds.is_some()
    }

    /// Whether it runs another program.
    pub fn is_outside(&self) -> bool {
        matches!(self.kind, Kind::Outside(_))
    }

    /// Whether a person chooses its moves.
    pub fn is_human(&self) -> bool {
        matches!(self.kind, Kind::Human)
    }

    /// Whether its move can depend on the moves before, beyond the rule of repetition.
    pub fn follows_moves(&self) -> bool {
        self.options.adapts || matches!(self.kind, Kind::Outside(_))
    }

    /// Whether it looks more than one move ahead, and plays the best that it finds.
    pub fn searches(&self) -> bool {
        self.options.level.is_none_or(|level| level >= LEVELS)
            && self.skill.is_none()
            && !self.options.adapts
            && !matches!(self.kind, Kind::Human | Kind::Random | Kind::Greedy)
    }

    /// Why it may make different moves in the same game, or `None` if it never does.
    pub fn why_not_deterministic(&self) -> Option<&'static str> {
        Some(match self.kind {
            Kind::Human | Kind::Outside(_) => "nothing is known of how it chooses",
            Kind::Random | Kind::Rollouts => "it uses random moves",
            Kind::Greedy | Kind::AlphaBeta => "it chooses among equal moves at random",
            _ if self.skill.is_some() || self.options.adapts => "it draws its moves at random",
            _ if self.options.milliseconds.is_some() => "what it finds within `ms` depends on the clock",
            Kind::Network(_) => return None,
        })
    }

    /// Whether it plays by a network's policy alone, and so looks at nothing but the position.
    pub fn is_bare_policy(&self) -> bool {
        self.options.nodes == Some(0) && self.tables.is_none() && self.why_not_deterministic().is_none()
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
        match self.network() {
            Some(network) if network.rules() != rules => {
                let fits = network.weights().fitted_to(rules).is_ok();
                Err(Error::OtherRules(format!(
                    "the network `{self}` was trained for {}, but the game is {rules}{}",
                    network.rules(),
                    if fits { "; with `transfer=true` it plays that too" } else { "" }
                )))
            }
            _ => self.tables.iter().try_for_each(|tables| tables.check_rules(rules, &format!("of `{self}`"))),
        }
    }

    pub(crate) fn default_nodes(&self) -> u64 {
        let of_level =
            self.options.level.and_then(|level| CHAMPION_LEVELS.get(level.checked_sub(LEVELS + 1)?));
        let (simulations, rollouts) = of_level.copied().unwrap_or((DEFAULT_SIMULATIONS, DEFAULT_ROLLOUTS));
        match self.kind {
            Kind::Rollouts => rollouts,
            Kind::Network(_) => simulations,
            _ => MAX_NODES,
        }
    }

    /// The limit that its settings ask for, or its kind's default.
    pub(crate) fn limit(&self) -> Limit {
        let is_unbounded = matches!(self.kind, Kind::Outside(_)) && self.options.nodes.is_none();
        match self.options.milliseconds.or(is_unbounded.then_some(DEFAULT_UCI_MILLISECONDS)) {
            Some(ms) => Limit::default()
                .nodes(self.options.nodes.unwrap_or(MAX_NODES))
                .time(Duration::from_millis(ms)),
            None => Limit::default().nodes(self.options.nodes.unwrap_or(self.default_nodes())),
        }
    }

    /// The depth at which alpha-beta stops under the player's own limit.
    pub(crate) fn own_depth(&self) -> u8 {
        let bounded = self.options.nodes.is_some() || self.options.milliseconds.is_some();
        self.options.depth.unwrap_or(if bounded { MAX_DEPTH } else { DEFAULT_DEPTH })
    }
}

fn below_full(skill: f32) -> Option<Skill> {
    (skill < 1.0).then_some(Skill(skill))
}

impl fmt::Display for Builtin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name)
    }
}
