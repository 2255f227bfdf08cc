//! Many searches in step, with one call of the evaluator for all their leaves.

use kboo_rules::{Error, Relative, State};
use rand::Rng;

use crate::{BatchEvaluator, Budget, Evaluator, Limit, RootPolicy, Search, SearchTargets, Simulations};

/// One of the searches of [`decide_batch`].
pub struct BatchItem<'a> {
    search: &'a mut Search,
    policy: &'a mut dyn RootPolicy,
    explores: bool,
    rng: &'a mut dyn Rng,
    /// What is left of the policy's last request; `None` before its `begin`.
    wanted: Option<Simulations>,
    done: u64,
    is_finished: bool,
}

impl<'a> BatchItem<'a> {
    /// The arguments mean what they mean to [`Search::decide`].
    pub fn new(
        search: &'a mut Search,
        policy: &'a mut dyn RootPolicy,
        explores: bool,
        rng: &'a mut dyn Rng,
    ) -> Self {
        search.keep_small();
        let is_finished = search.game().is_over();
        Self { search, policy, explores, rng, wanted: None, done: 0, is_finished }
    }

    /// Searches on until a position has to be evaluated, and gives that; or `None` once the policy is done.
    fn next_leaf(&mut self, is_late: bool) -> Option<State> {
        while !self.is_finished {
            let Some(root) = self.search.root else { return Some(*self.search.game().state()) };
            let Some(Simulations { first, stops_at_proof, count }) = self.wanted else {
                self.policy.begin(&mut self.search.root_after(0), self.explores, self.rng);
                self.wanted = Some(Simulations::by_puct(0));
                continue;
            };
            if count == 0 || is_late || !self.search.is_open(root, first.filter(|_| stops_at_proof)) {
                self.search.finish_batches();
                self.wanted = self.policy.next(&self.search.root_after(self.done));
                self.is_finished = self.wanted.is_none();
                continue;
            }
            let root = self.search.keep_within_bound(root);
            match self.search.next_leaf(root, first, count) {
                Some(leaf) => return Some(leaf),
                None => self.simulate(Answer::default()),
            }
        }
        None
    }

    /// Evaluates the root, or else runs the simulation whose leaf [`BatchItem::next_leaf`] found.
    fn simulate(&mut self, mut answer: Answer) {
        match (self.search.root, &mut self.wanted) {
            (Some(root), Some(wanted)) => {
                let added = self.search.simulate(root, wanted.first, wanted.count, &mut answer);
                wanted.count -= added;
                self.done += added;
            }
            _ => drop(self.search.ensure_root(&mut answer)),
        }
    }

    fn finish(self) -> Option<SearchTargets> {
        self.search.root?;
        let targets = self.policy.finish(&self.search.root_after(self.done), self.rng);
        Some(SearchTargets { simulations: self.done, ..targets })
    }
}

/// What the evaluator said of the one leaf that a simulation will ask about.
#[derive(Default)]
struct Answer<'a> {
    logits: &'a [f32],
    value: Relative<f32>,
}

impl Evaluator for Answer<'_> {
    fn evaluate(&mut self, _: &State, logits: &mut [f32]) -> f32 {
        logits.copy_from_slice(self.logits);
        self.value.0
    }
}

/// Does what [`Search::decide`] does, for many searches of one game's rules at once. Each call of the
/// evaluator gets one leaf from every search that is not yet done, so no search differs from a single one.
///
/// # Errors
/// Those of the evaluator, [`Error::Evaluator`] if a value is not from -1 to 1, and [`Error::OtherRules`]
/// if it and the searches do not all have the same rules.
pub fn decide_batch<E: BatchEvaluator + ?Sized>(
    mut items: Vec<BatchItem>,
    evaluator: &mut E,
    limit: &Limit,
) -> Result<Vec<Option<SearchTargets>>, E::Error> {
    let Some(rules) = items.first().map(|item| item.search.game().rules().clone()) else {
        return Ok(Vec::new());
    };
    items.iter().try_for_each(|item| -> Result<(), Error> {
        item.search.game().rules().check_same(&rules, "a search of the batch")?;
        item.search.check_rules(evaluator.rules())
    })?;
    let budget = Budget::start(limit);
    let actions = rules.action_count();
    loop {
        let is_late = budget.is_late(0, 1);
        let (asking, leaves): (Vec<&mut BatchItem>, Vec<State>) =
            items.iter_mut().filter_map(|item| item.next_leaf(is_late).map(|leaf| (item, leaf))).unzip();
        if leaves.is_empty() {
            return Ok(items.into_iter().map(BatchItem::finish).collect());
        }
        let mut logits = vec![0.0; leaves.len() * actions];
        let mut values = vec![Relative(0.0); leaves.len()];
        evaluator.evaluate_batch(&leaves, &mut logits, &mut values)?;
        for (item, (logits, value)) in asking.into_iter().zip(logits.chunks_exact(actions).zip(values)) {
            item.simulate(Answer { logits, value });
            item.search.check_values()?;
        }
    }
}
