//! The champion and the endgame tables of the rules that were lately asked for.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use kboo_engine::arena::{Levels, Player};
use kboo_engine::solve::{Tables, boards_up_to};
use kboo_engine::thread_pool;
use kboo_rules::Rules;

use crate::Refusal;

const KEPT: usize = 16;
/// Tables of so many boards are built in a moment.
const TABLE_BOARDS: f64 = 150_000.0;

pub struct Experts {
    levels: fn(&Rules) -> Levels,
    kept: Mutex<Vec<Arc<Expert>>>,
}

/// What is known of one set of rules.
pub struct Expert {
    pub levels: Levels,
    rules: Rules,
    tables: OnceLock<Option<Arc<Tables>>>,
}

impl Experts {
    pub fn new(levels: fn(&Rules) -> Levels) -> Self {
        Self { levels, kept: Mutex::default() }
    }

    pub fn of(&self, rules: &Rules) -> Arc<Expert> {
        let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        let expert = match kept.iter().position(|expert| expert.rules == *rules) {
            Some(at) => kept.remove(at),
            None => {
                Expert { levels: (self.levels)(rules), rules: rules.clone(), tables: OnceLock::new() }.into()
            }
        };
        kept.truncate(KEPT - 1);
        kept.insert(0, expert.clone());
        expert
    }
}

impl Expert {
    /// A built-in player. `name` must be known to be one: a player's text can name a file or a program.
    pub fn player(&self, name: &str) -> Result<Player, Refusal> {
        Ok(Player::parse(name)?.with_champion(|| self.levels.clone()))
    }

    /// Small endgame tables, if the rules allow any.
    pub fn tables(&self) -> Option<Arc<Tables>> {
        let build = || {
            let mut tables = Tables::new(&self.rules).ok()?;
            let fits = |&seeds: &usize| boards_up_to(&self.rules, seeds) <= TABLE_BOARDS;
            tables.grow_to((0..=self.rules.total_seeds()).rfind(fits)?, &|_| true).ok()?;
            Some(Arc::new(tables))
        };
        self.tables.get_or_init(|| thread_pool(1).ok()?.install(build)).clone()
    }
}
