//! The solver of results, with the best guide at hand.

use kboo_net::Network;
use kboo_rules::Rules;
use kboo_solve::{ResultSolver, Tables};

use crate::players::champions::nearest_champion;

/// A solver that `network` guides. Without one it takes the champion of these rules, or of the preset that they change.
pub fn guided_solver<'a>(
    rules: &Rules,
    tables: Option<&'a Tables>,
    network: Option<&Network>,
) -> ResultSolver<'a> {
    let solver = ResultSolver::new(rules, tables);
    match network.cloned().or_else(|| borrowed_champion(rules)) {
        Some(network) => solver.guided_by(move || network.evaluator()),
        None => solver,
    }
}

/// The nearest champion as a network for these rules, if it can be fitted to them. A guide need not be right.
fn borrowed_champion(rules: &Rules) -> Option<Network> {
    Some(Network::new(&nearest_champion(rules)?.weights.fitted_to(rules).ok()?))
}
