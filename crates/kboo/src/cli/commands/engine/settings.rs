//! The options of the engine, which a client sets with `setoption`.

use std::sync::Arc;

use kboo_arena::{BuiltinAgent, HIGHEST_LEVEL, PlayerSpec};
use kboo_rules::{Game, Rules};
use kboo_run::find_rules;
use kboo_search::MAX_ACTIONS;
use kboo_solve::Tables;
use kboo_util::{MAX_THREADS, Result, Setting, excerpt, parse_override, path};

const NAMES: [&str; 8] = ["Game", "Level", "Threads", "Hash", "Tables", "MultiPV", "Ponder", "Score"];
const DEFAULT_MEGABYTES: usize = 256;
const MAX_MEGABYTES: usize = 1 << 16;
/// How UCI writes a text that is empty.
const EMPTY: &str = "<empty>";

#[derive(Clone)]
pub struct Settings {
    pub rules: Rules,
    /// Who plays at level 0.
    player: PlayerSpec,
    level: usize,
    threads: usize,
    megabytes: usize,
    /// The tables, and the path by which they were named.
    tables: Option<(Arc<Tables>, String)>,
    /// How many moves to report on.
    pub lines: usize,
    /// Whether the client wants to be told a move to ponder on.
    pub ponders: bool,
    /// Whether a score is the expected margin, and not the value.
    pub scores_seeds: bool,
}

impl Settings {
    pub fn new(rules: Rules, player: PlayerSpec, threads: usize) -> Self {
        Self {
            rules,
            player,
            level: 0,
            threads,
            megabytes: DEFAULT_MEGABYTES,
            tables: None,
            lines: 1,
            ponders: false,
            scores_seeds: false,
        }
    }

    /// The `option` lines that answer `uci`. Each default is the value in force.
    pub fn declarations(&self) -> String {
        let Self { level, threads, megabytes, lines, ponders, .. } = self;
        let (game, mut games): (String, Vec<String>) =
            (self.game_name(), Rules::preset_names().map(String::from).collect());
        games.extend((!games.contains(&game)).then(|| game.clone()));
        let tables = self.tables.as_ref().map_or(EMPTY, |(_, path)| path);
        let score = if self.scores_seeds { "seeds" } else { "value" };
        let types = [
            format!("combo default {game} var {}", games.join(" var ")),
            format!("spin default {level} min 0 max {HIGHEST_LEVEL}"),
            format!("spin default {threads} min 1 max {MAX_THREADS}"),
            format!("spin default {megabytes} min 1 max {MAX_MEGABYTES}"),
            format!("string default {tables}"),
            format!("spin default {lines} min 1 max {MAX_ACTIONS}"),
            format!("check default {ponders}"),
            format!("combo default {score} var value var seeds"),
        ];
        NAMES.iter().zip(types).map(|(name, kind)| format!("option name {name} type {kind}\n")).collect()
    }

    /// The preset's name, or `custom` for rules that change it. A client may send either back.
    fn game_name(&self) -> String {
        Some(self.rules.to_string())
            .filter(|name| name == self.rules.preset_name())
            .unwrap_or("custom".to_owned())
    }

    /// Sets an option, whose name may have any letter case. Gives what the client should be told, if anything.
    pub fn set(&mut self, name: &str, value: &str) -> Result<Option<String>> {
        let name = if name.eq_ignore_ascii_case("UCI_Variant") { "Game" } else { name };
        let Some(&name) = NAMES.iter().find(|known| known.eq_ignore_ascii_case(name)) else {
            return Ok(Some(format!(
                "the unknown option `{}` is ignored; the options are {}",
                excerpt(name),
                NAMES.join(", ")
            )));
        };
        let setting = || {
            Ok::<_, kboo_util::Error>(Setting {
                key: name.to_owned(),
                ..parse_override(&format!("value={value}"), "setoption")?
            })
        };
        match name {
            "Game" if value == self.game_name() => {}
            "Game" => return self.set_game(find_rules(value, "the option `Game`")?),
            "Level" => self.level = setting()?.integer(0..=HIGHEST_LEVEL)?,
            "Threads" => self.threads = setting()?.integer(1..=MAX_THREADS)?,
            "Hash" => self.megabytes = setting()?.integer(1..=MAX_MEGABYTES)?,
            "Tables" if ["", EMPTY].contains(&value) => self.tables = None,
            "Tables" => {
                self.tables = Some((Tables::open(path(value.trim_matches('"')))?.into(), value.to_owned()))
            }
            "MultiPV" => self.lines = setting()?.integer(1..=MAX_ACTIONS)?,
            "Ponder" => self.ponders = setting()?.flag()?,
            _ => self.scores_seeds = setting()?.choice(&[("value", false), ("seeds", true)])?,
        }
        Ok(None)
    }

    fn set_game(&mut self, rules: Rules) -> Result<Option<String>> {
        let dropped = self.tables.take_if(|(tables, _)| tables.check_rules(&rules, "").is_err());
        self.rules = rules;
        Ok(dropped.map(|(_, path)| format!("the tables {path} are of another game, and are no longer used")))
    }

    /// Whether an agent that was made for these settings serves the `other` ones too.
    pub fn has_same_agent(&self, other: &Self) -> bool {
        let of_agent = |settings: &Self| {
            let tables = settings.tables.as_ref().map(|(tables, _)| Arc::as_ptr(tables));
            (settings.rules.clone(), settings.level, settings.threads, settings.megabytes, tables)
        };
        of_agent(self) == of_agent(other)
    }

    /// The player at the start of a game, ready to move at once.
    pub fn agent(&self, seed: u64) -> Result<BuiltinAgent> {
        let player = if self.level > 0 { PlayerSpec::level(self.level) } else { self.player.clone() };
        let mut player = player.resolve(&self.rules)?.with_megabytes(self.megabytes);
        if let Some((tables, path)) = &self.tables {
            tables.check_rules(&self.rules, path)?;
            player = player.with_tables(tables.clone());
        }
        let agent = BuiltinAgent::with_threads(&player, &Game::new(&self.rules), seed, self.threads)?;
        agent.prepare();
        Ok(agent)
    }
}
