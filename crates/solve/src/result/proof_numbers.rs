//! Proof numbers, and the first guess at them from a network's opinion.

use std::ops::{Index, IndexMut};

use kboo_rules::{Game, Relative, Rules, Seat, State};
use kboo_search::{Budget, Evaluator, Limit, MAX_ACTIONS, NodeCounter, Search, SearchOptions};

use crate::line::{Goal, Line};

// The first guess at a cost is the exponential of a sum with these weights. They are small, because a search that
// trusts its guide too much follows the safest way to win, which is seldom the shortest.
/// For each seed that a player must still catch.
const PER_SEED: f32 = 0.17;
/// Against the player's promise, which is about 1 in a won position and -1 in a lost one.
const PER_PROMISE: f32 = 3.0;
/// What a move loses of its position's promise for each unit that its logit lies below the highest, up to a limit.
const PER_LOGIT: f32 = 0.11;
const WIDEST_LOGITS: f32 = 8.0;
/// What a promise gains where a draw is enough, and loses where it is not.
const FOR_DRAWS: f32 = 0.35;
/// The promise of a position that tables call won.
const SURE: f32 = 2.0;
/// A value is scaled by this before its `atanh` is taken.
const SHARPNESS: f32 = 0.95;
/// A seed that anyone's catch would take towards the tables counts as this share of one that the player must catch.
const TOWARDS_TABLES: f32 = 0.4;

/// The simulations between two looks at the budget.
const SIMULATIONS_AT_ONCE: u64 = 16;

/// For each seat, an estimate of the work that it would take to prove that the seat reaches the goal. They are the
/// proof number and the disproof number. Only their ratios matter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ProofNumbers(pub [f32; 2]);

impl ProofNumbers {
    /// No cost grows beyond this, so a limit that is higher is never reached.
    pub const MOST: f32 = 1e30;
    pub const UNLIMITED: Self = Self([f32::INFINITY; 2]);
}

impl Index<Seat> for ProofNumbers {
    type Output = f32;

    #[inline]
    fn index(&self, seat: Seat) -> &f32 {
        &self.0[seat as usize]
    }
}

impl IndexMut<Seat> for ProofNumbers {
    #[inline]
    fn index_mut(&mut self, seat: Seat) -> &mut f32 {
        &mut self.0[seat as usize]
    }
}

/// What an evaluator thinks of a position, as far as the costs of its moves follow from that.
pub(super) struct Opinion {
    mover: Seat,
    /// How likely the mover is to reach the goal, on a scale like that of a logit.
    promise: f32,
    logits: [f32; MAX_ACTIONS],
    highest: f32,
}

impl Opinion {
    #[inline]
    pub fn new(line: &Line, state: &State, evaluator: &mut dyn Evaluator) -> Self {
        let (mover, mut logits) = (state.mover(), [0.0; MAX_ACTIONS]);
        let value = evaluator.evaluate_padded(state, &mut logits, line.game.rules().action_count());
        let value = if value.is_nan() { 0.0 } else { value.clamp(-1.0, 1.0) };
        let shift = if line.goal == Goal::win_of(mover) { -FOR_DRAWS } else { FOR_DRAWS };
        let promise = (SHARPNESS * value).atanh() / SHARPNESS.atanh() + shift;
        let highest = state.legal().map(|action| logits[action]).fold(f32::MIN, f32::max);
        Self { mover, promise, logits, highest }
    }

    /// The costs of the position that an action leads to.
    #[inline]
    pub fn costs(&self, line: &Line, action: usize, next: &State) -> ProofNumbers {
        let promise = self.promise + PER_LOGIT * (self.logits[action] - self.highest).max(-WIDEST_LOGITS);
        // Tables that do not hold after this history are still the best guide.
        let looked_up =
            line.tables.and_then(|tables| line.goal.winner(tables.bounds(next.position(), Seat::South)?));
        let promise = looked_up.map_or(promise, |winner| if winner == self.mover { SURE } else { -SURE });
        ProofNumbers(Seat::BOTH.map(|seat| {
            let Relative(promise) = Relative(promise).absolute(self.mover).relative(seat);
            let replies = if seat == next.mover() { 1 } else { next.legal().len() };
            replies as f32
                * (PER_SEED * seeds_needed(line, next, seat) - PER_PROMISE * promise).min(50.0).exp()
        }))
    }
}

/// About how many seeds `seat` must still catch before the banks or the tables decide the game.
#[inline]
fn seeds_needed(line: &Line, state: &State, seat: Seat) -> f32 {
    let (rules, on_board) = (line.game.rules(), state.position().seeds_on_board() as f32);
    let open = if rules.options().rounds == 1 { on_board } else { rules.total_seeds() as f32 };
    let for_majority = (open - rules.caught_lead(state, seat) as f32).max(0.0) / 2.0;
    let above_tables =
        line.tables.map_or(open, |tables| (on_board + 1.0 - tables.next_seeds() as f32).max(0.0));
    for_majority.min(TOWARDS_TABLES * above_tables)
}

/// Whether the mover seems to be ahead after the simulations of `budget`.
pub(super) fn is_hopeful(game: &Game, guide: &mut dyn Evaluator, budget: &Budget) -> bool {
    struct Borrowed<'a>(&'a mut dyn Evaluator);

    impl Evaluator for Borrowed<'_> {
        fn evaluate(&mut self, state: &State, logits: &mut [f32]) -> f32 {
            self.0.evaluate(state, logits)
        }
    }

    let (mut search, guide) = (Search::new(game, SearchOptions::default()), &mut Borrowed(guide));
    let (mut analysis, mut counter, mut work) =
        (search.try_run(guide, &Limit::default().nodes(0)).ok().flatten(), NodeCounter::start(), 0);
    while !budget.is_spent(work, 1) {
        let simulations = SIMULATIONS_AT_ONCE.min(budget.nodes() - work);
        analysis = search.try_run(guide, &Limit::default().nodes(simulations)).ok().flatten();
        work += simulations - 1 + counter.count();
    }
    analysis.is_none_or(|analysis| analysis.best().value > 0.0)
}

/// Stands in where there is no network: it counts the seeds caught so far.
pub(super) struct Counting(pub Rules);

impl Evaluator for Counting {
    fn evaluate(&mut self, state: &State, _logits: &mut [f32]) -> f32 {
        self.0.margin_value(self.0.caught_lead(state, state.mover()) as f32 / 2.0)
    }
}
