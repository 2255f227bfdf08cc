//! One self-play move: a search as a root policy directs it.

use kboo_rules::Error;
use rand::Rng;

use crate::{Budget, Evaluator, Limit, Root, RootPolicy, Search, SearchTargets};

impl Search {
    /// Searches as `policy` directs, and gives its move and targets, or `None` if the game is over.
    /// `explores` is passed on to [`RootPolicy::begin`]. The time and the flag of `limit` cut the search short.
    ///
    /// # Errors
    /// [`Error::OtherRules`] if the evaluator or the oracle was made for other rules, and
    /// [`Error::Evaluator`] if a value is not from -1 to 1.
    pub fn decide(
        &mut self,
        evaluator: &mut impl Evaluator,
        policy: &mut dyn RootPolicy,
        explores: bool,
        limit: &Limit,
        rng: &mut dyn Rng,
    ) -> Result<Option<SearchTargets>, Error> {
        self.check_rules(evaluator.rules())?;
        if self.ensure_root(evaluator).is_none() {
            return Ok(None);
        }
        let budget = Budget::start(limit);
        let mut done = 0;
        policy.begin(&mut self.root_after(done), explores, rng);
        while let Some(simulations) = policy.next(&self.root_after(done)) {
            done = self.simulate_all(simulations, done, evaluator, &budget);
        }
        self.check_values()?;
        Ok(Some(SearchTargets { simulations: done, ..policy.finish(&self.root_after(done), rng) }))
    }

    /// The root, which must have been evaluated, after this many simulations for the move.
    pub(crate) fn root_after(&mut self, simulations: u64) -> Root<'_> {
        Root::new(
            &mut self.tree,
            self.root.expect("the root has been evaluated"),
            simulations,
            &self.context.options,
        )
    }
}
