//! What a search found.

use kboo_rules::Hole;

/// What a search found in a live position. Values are the mover's, from -1 to 1.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Analysis {
    /// Every legal move: the one to play first, then the others by falling promise.
    pub moves: Vec<MoveAnalysis>,
    /// The play that the search expects, starting with the best move.
    pub line: Vec<Hole>,
    /// The simulations, or nodes, that this search added.
    pub nodes: u64,
}

/// What a search found about one move.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MoveAnalysis {
    /// The hole lifted.
    pub hole: Hole,
    /// The same move as an action.
    pub action: usize,
    /// The simulations, or nodes, that went through it, those kept from earlier moves included.
    pub visits: u64,
    /// Its share before any search.
    pub prior: f32,
    /// Its value; the position's own if it was never tried.
    pub value: f32,
    /// Whether every line after it was followed to the end, so that the value is exact.
    pub proven: bool,
}

impl Analysis {
    /// The move to play.
    pub fn best(&self) -> &MoveAnalysis {
        &self.moves[0]
    }

    /// The same, with a legal action as the move to play.
    pub(crate) fn preferring(mut self, action: usize) -> Self {
        if self.best().action != action {
            self.moves.sort_by_key(|found| found.action != action);
            self.line = vec![self.best().hole];
        }
        self
    }
}
