//! The champion and the levels of the rules that were lately asked for.

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, PoisonError};

use kboo_arena::PlayerSpec;
use kboo_arena::{Builtin, Levels, champion};
use kboo_net::Network;
use kboo_rules::Rules;
use lru::LruCache;

use crate::refusal::Refusal;

/// The sets of rules whose experts stay in memory.
const KEPT: NonZeroUsize = NonZeroUsize::new(16).unwrap();

pub struct Experts {
    /// By the rules as they print.
    kept: Mutex<LruCache<String, Arc<Expert>>>,
}

/// What is known of one set of rules.
pub struct Expert {
    rules: Rules,
    pub levels: Levels,
    pub champion: Option<Network>,
}

impl Experts {
    pub fn new() -> Self {
        Self { kept: Mutex::new(LruCache::new(KEPT)) }
    }

    pub fn of(&self, rules: &Rules) -> Arc<Expert> {
        let new_expert = || {
            Arc::new(Expert { rules: rules.clone(), levels: Levels::of(rules), champion: champion(rules) })
        };
        let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        kept.get_or_insert(rules.to_string(), new_expert).clone()
    }
}

impl Expert {
    /// A built-in player. `name` must be known to be one: a player's text can name a file or a program.
    pub fn player(&self, name: &str) -> Result<Builtin, Refusal> {
        Ok(PlayerSpec::parse(name)?.resolve_with(
            &self.rules,
            || self.levels.clone(),
            || self.champion.clone(),
        )?)
    }
}
