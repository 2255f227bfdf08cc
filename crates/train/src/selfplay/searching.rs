//! How the settings of `[selfplay]` search one move.

use std::sync::Arc;

use kboo_rules::{Game, Relative, Reward};
use kboo_run::{FirstPlay, GumbelTarget, SelfPlaySettings};
use kboo_search::{Gumbel, Oracle, Policy, Puct, RootPolicy, Search, SearchOptions, SearchTargets};
use kboo_solve::Tables;

/// Below this constant, PUCT rarely looks at a second move. The network then learns its own first choice,
/// and games turn into long runs of moves that catch nothing.
const LOW_EXPLORATION: f64 = 0.5;

/// Makes a root policy for each game under way.
pub type MakePolicy = Arc<dyn Fn() -> Box<dyn RootPolicy> + Send + Sync>;

pub(crate) fn policy_maker(policy: impl RootPolicy + Clone + 'static) -> MakePolicy {
    Arc::new(move || Box::new(policy.clone()))
}

/// The Gumbel or PUCT root that the settings ask for.
pub fn root_policy(settings: &SelfPlaySettings) -> MakePolicy {
    if settings.gumbel {
        let gumbel = Gumbel::new(settings.simulations, settings.gumbel_scale as f32)
            .prior_temperature(settings.gumbel_temperature as f32);
        policy_maker(if settings.gumbel_target == GumbelTarget::Paper {
            gumbel.as_in_paper()
        } else {
            gumbel
        })
    } else {
        let puct = Puct::new(settings.simulations)
            .noise(settings.noise as f32, settings.noise_concentration as f32)
            .temperature(settings.temperature as f32);
        policy_maker(if settings.exploration < LOW_EXPLORATION { puct.try_every_move() } else { puct })
    }
}

/// A search of `game` with the settings' constants in place of those of `base`.
pub fn new_search(
    game: &Game,
    base: SearchOptions,
    settings: &SelfPlaySettings,
    tables: Option<&Arc<Tables>>,
) -> Search {
    let options = base
        .exploration(settings.exploration as f32)
        .fpu_reduction(settings.first_play_penalty as f32)
        .fpu_inherits(settings.first_play == FirstPlay::Position)
        .reward(settings.reward)
        .proofs(settings.proofs);
    let oracle = tables.map(|tables| tables.clone() as Arc<dyn Oracle>);
    oracle.into_iter().fold(Search::new(game, options), Search::with_oracle)
}

/// The exact targets of a position that the tables cover. Each best move has a weight of 1 in their policy.
pub fn look_up(tables: &Tables, game: &Game, reward: Reward) -> Option<SearchTargets> {
    let choices = tables.choices(game)?;
    let mut policy = Policy::default();
    choices
        .iter()
        .filter(|choice| choice.margin == choices[0].margin)
        .for_each(|best| policy[best.action] = 1.0);
    let value = Relative(reward.of(game.rules(), choices[0].margin));
    let mut targets = SearchTargets::new(choices[0].action, policy, value);
    // A look-up counts as a simulation, so that a limit of those is always reached.
    targets.simulations = 1;
    Some(targets)
}
