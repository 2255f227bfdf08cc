//! A position with the moves that led to it, which the rule of repetition needs.

use std::hash::{DefaultHasher, Hash, Hasher};

use kboo_env::Episode;
use kboo_rules::{Game, Hole, Seat, letters};
use numpy::PyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use crate::arguments::Whole;
use crate::arrays::{Row, mask, observation};
use crate::long_call::raise;
use crate::rules::Rules;

/// A position of a game: its start, or `text`, and then `moves` as letters. It never changes.
#[pyclass(frozen, module = "kboo", from_py_object)]
#[derive(Clone)]
pub struct Position {
    pub rules: Rules,
    pub game: Game,
    pub start: kboo_rules::Position,
    pub moves: Vec<Hole>,
}

impl Position {
    pub fn at(rules: &Rules, start: kboo_rules::Position) -> Self {
        Self { rules: rules.clone(), game: Game::from_position(rules.get(), start), start, moves: Vec::new() }
    }

    /// The position of an environment's game.
    pub fn of(rules: &Rules, episode: &Episode) -> Self {
        Self {
            rules: rules.clone(),
            game: episode.game().clone(),
            start: episode.start(),
            moves: episode.moves().to_vec(),
        }
    }

    /// An action that is legal here, or the error that lists those that are.
    pub fn checked(&self, action: i64) -> PyResult<usize> {
        let legal = self.game.state().legal();
        usize::try_from(action).ok().filter(|&action| legal.contains(action)).ok_or_else(|| {
            let (legal, text) = (legal.collect::<Vec<_>>(), self.text());
            PyValueError::new_err(match self.game.is_over() {
                true => format!("action {action} is illegal, since the game is over at {text}"),
                false => format!("action {action} is illegal at {text}; the legal actions are {legal:?}"),
            })
        })
    }

    /// Makes a legal move.
    pub fn advance(&mut self, action: usize) {
        self.moves.push(self.rules.get().hole_of(self.game.mover(), action).expect("the action is legal"));
        self.game.play_action(action).expect("the action is legal");
    }

    /// Refuses a position of other rules, and one in which nobody can move.
    pub fn check_live(&self, rules: &Rules) -> PyResult<()> {
        self.check_rules(rules.get())?;
        if self.game.is_over() {
            return Err(PyValueError::new_err(format!("the game is over at {}", self.text())));
        }
        Ok(())
    }

    pub fn check_rules(&self, rules: &kboo_rules::Rules) -> PyResult<()> {
        if self.rules.get() != rules {
            return Err(PyValueError::new_err(format!(
                "the position is of {}, not of {rules}",
                self.rules.get()
            )));
        }
        Ok(())
    }
}

#[pymethods]
impl Position {
    #[new]
    #[pyo3(signature = (game = Rules::default(), text = None, moves = ""))]
    #[pyo3(text_signature = "(game='kboo', text=None, moves='')")]
    pub fn new(game: Rules, text: Option<&str>, moves: &str) -> PyResult<Self> {
        let start = text.map_or(Ok(game.get().start()), |text| game.get().parse_position(text));
        Self::at(&game, start.map_err(raise)?).play(moves)
    }

    /// The rules of its game.
    #[getter]
    fn rules(&self) -> Rules {
        self.rules.clone()
    }

    /// The position as the command line writes it.
    #[getter]
    pub fn text(&self) -> String {
        self.game.position_text()
    }

    /// The letters of the moves that led here.
    #[getter]
    fn moves(&self) -> String {
        letters(&self.moves)
    }

    /// Who is to move: 0 for South, 1 for North.
    #[getter]
    fn mover(&self) -> usize {
        self.game.mover() as usize
    }

    /// The seeds in each hole: South's A, B, ..., then North's a, b, ...
    #[getter]
    fn seeds<'py>(&self, py: Python<'py>) -> Row<'py, i64> {
        PyArray1::from_iter(py, self.game.position().seeds().iter().map(|&seeds| seeds.into()))
    }

    /// The seeds that South and North have caught in this round.
    #[getter]
    fn banks(&self) -> (u8, u8) {
        Seat::BOTH.map(|player| self.game.position().bank(player)).into()
    }

    /// Whether the game has ended.
    #[getter]
    fn is_over(&self) -> bool {
        self.game.is_over()
    }

    /// South's and North's points, once the game is over.
    #[getter]
    fn score(&self) -> Option<(u16, u16)> {
        self.game.score().map(|score| Seat::BOTH.map(|player| score.points(player)).into())
    }

    /// The legal actions, in rising order.
    fn legal_actions(&self) -> Vec<usize> {
        self.game.state().legal().collect()
    }

    /// A bool for each action, true if it is legal.
    fn action_mask<'py>(&self, py: Python<'py>) -> Row<'py, bool> {
        mask(py, self.rules.get().action_count(), self.game.state().legal())
    }

    /// The observation from a player's side; by default, the mover's.
    #[pyo3(signature = (player = None))]
    fn observation<'py>(&self, py: Python<'py>, player: Option<Whole>) -> PyResult<Row<'py, i8>> {
        let player = player.map(|player| player.within("player", 0, 1)).transpose()?;
        let player = player.map_or(self.game.mover(), |player| Seat::BOTH[player as usize]);
        Ok(observation(py, &self.rules.0, self.game.state(), player))
    }

    /// The position after an action.
    fn child(&self, action: Whole) -> PyResult<Self> {
        let mut child = self.clone();
        child.advance(self.checked(action.0)?);
        Ok(child)
    }

    /// The position after each legal action.
    fn children<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let children = PyDict::new(py);
        self.game
            .state()
            .legal()
            .try_for_each(|action| children.set_item(action, self.child(Whole(action as i64))?))?;
        Ok(children)
    }

    /// The position after some moves, given as letters.
    pub fn play(&self, moves: &str) -> PyResult<Self> {
        let mut after = self.clone();
        after.moves.extend(after.game.play_moves(moves).map_err(raise)?);
        Ok(after)
    }

    /// The letter of a legal action.
    fn letter(&self, action: Whole) -> PyResult<Option<char>> {
        Ok(self.rules.get().hole_of(self.game.mover(), self.checked(action.0)?).map(Hole::letter))
    }

    /// Each hole's row from South, its column, its owner, whether it is a weg, and its letter.
    fn _holes(&self) -> Vec<(usize, usize, usize, bool, char)> {
        let (rules, position) = (self.rules.get(), self.game.position());
        let hole = |hole| {
            let (row, column) = rules.place(hole);
            (row, column, position.owner(hole) as usize, position.is_weg(hole), hole.letter())
        };
        rules.holes().map(hole).collect()
    }

    /// The board as a notebook draws it.
    fn _repr_svg_<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        this.py().import("kboo._picture")?.call_method1("drawing", (this,))
    }

    fn __str__(&self) -> String {
        self.game.to_string()
    }

    fn __repr__(&self) -> String {
        format!("<kboo.Position {} of {}>", self.text(), self.rules.get())
    }

    fn __eq__(&self, other: &Self) -> bool {
        let key = |of: &Self| (*of.game.position(), of.game.is_over(), of.game.state().moves_counted());
        key(self) == key(other) && self.rules.get() == other.rules.get()
    }

    fn __hash__(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.game.position().hash(&mut hasher);
        hasher.finish()
    }

    /// It never changes, so a copy is the same object.
    fn __deepcopy__(this: Py<Self>, _memo: &Bound<PyAny>) -> Py<Self> {
        this
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let arguments = (self.rules.shared(py)?, self.rules.get().position_text(&self.start), self.moves());
        (py.get_type::<Self>(), arguments).into_pyobject(py)
    }
}
