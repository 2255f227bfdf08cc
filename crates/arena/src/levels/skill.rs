//! One dial of playing strength, from a beginner to a network at its best.
//!
//! A beginner counts the seeds in sight: first those of one move, then those of the reply too. As skill
//! rises, the network's opinion takes the place of counting, and then a longer and longer search.

use kboo_rules::{Game, State};
use kboo_search::{Analysis, MoveAnalysis, Policy};

/// Below this skill there is no search.
const FIRST_SEARCH: f32 = 0.3;
/// Up to this skill a player learns to count, and from here on to heed the network.
const FULL_COUNTING: f32 = 0.1;
/// What a seed in sight adds to a move's logit at skill 0, and at [`FULL_COUNTING`].
const SEED_WEIGHTS: [f32; 2] = [0.8, 2.4];
/// A seed in one's own holes counts as this share of a caught one.
const HELD_SHARE: f32 = 0.125;
/// The weight of the network's logits at skill 1.
const FULL_TRUST: f32 = 5.0;

/// Where on the dial a player without a network turns from counting to rollouts, and the skill at which those are as good.
const ROLLOUTS_FROM: f32 = 0.6;
const LEAST_FOR_ROLLOUTS: f32 = 0.88;

/// From 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Skill(pub f32);

impl Skill {
    /// The skill that stands for this one where there is no network, so that a higher one still plays better.
    ///
    /// A few rollouts tell less than counting seeds does, and a player who heeds them plays almost at random.
    /// So the lower part of the dial only counts, and the upper part starts with hundreds of rollouts.
    pub fn for_rollouts(self) -> Self {
        Self(match self.0 {
            dial if dial < ROLLOUTS_FROM => FULL_COUNTING * (dial / ROLLOUTS_FROM).powf(1.5),
            dial => 1.0 - (1.0 - LEAST_FOR_ROLLOUTS) * (1.0 - dial) / (1.0 - ROLLOUTS_FROM),
        })
    }

    /// The simulations for a move, if skill 1 has `most`.
    pub fn nodes(self, most: u64) -> u64 {
        let power = (self.0 - FIRST_SEARCH).max(0.0) / (1.0 - FIRST_SEARCH);
        (most as f32 + 1.0).powf(power).round() as u64 - 1
    }

    /// Who stands in for this skill in playouts: mostly a counter of seeds. A stand-in that heeds our own
    /// network errs only at random, and so shows no traps.
    pub fn stand_in(self) -> Self {
        Self(self.0.min(FULL_COUNTING + 0.2 * (self.0 - FULL_COUNTING)))
    }

    /// The chance of each action after a search of [`Skill::nodes`] with a fresh tree.
    pub fn chances(self, game: &Game, analysis: &Analysis) -> Policy {
        let (best, mut logits) = (analysis.best(), Policy::default());
        for &MoveAnalysis { action, visits, prior, value, proven, .. } in &analysis.moves {
            let visits = if proven && value < best.value { 0 } else { visits.min(best.visits) };
            logits[action] = (visits as f32 + prior).ln();
        }
        self.chances_by(game, &logits)
    }

    /// The chance of each action, given a logit for how good each looks.
    pub fn chances_by(self, game: &Game, logits: &Policy) -> Policy {
        let counting = (self.0 / FULL_COUNTING).min(1.0);
        let insight = (self.0 - FULL_COUNTING).max(0.0) / (1.0 - FULL_COUNTING);
        let [least, most] = SEED_WEIGHTS;
        let (greed, trust) =
            ((least + counting * (most - least)) * (1.0 - insight).powi(3), FULL_TRUST * insight.powi(2));
        let (legal, mut chances) = (game.state().legal(), Policy::default());
        for action in legal {
            chances[action] = trust * logits[action] + greed * lead_in_sight(game, action, counting);
        }
        let highest = legal.map(|action| chances[action]).fold(f32::MIN, f32::max);
        legal.for_each(|action| chances[action] = (chances[action] - highest).exp());
        let sum: f32 = chances.iter().sum();
        chances.map(|chance| chance / sum)
    }
}

/// The mover's lead in seeds after an action, less the share `foresight` of what the best reply takes from it.
fn lead_in_sight(game: &Game, action: usize, foresight: f32) -> f32 {
    let (rules, mover) = (game.rules(), game.mover());
    let lead = |state: &State| {
        let open = if state.is_over() { 0.0 } else { state.position().held_lead(mover) as f32 };
        rules.caught_lead(state, mover) as f32 + HELD_SHARE * open
    };
    let next = game.state_after(action);
    let (now, replies) = (lead(&next), next.legal().filter(|_| next.mover() != mover));
    let worst = replies.map(|reply| lead(&rules.after_unchecked(&next, reply, |_| false))).reduce(f32::min);
    now + foresight * worst.map_or(0.0, |worst| worst - now)
}
