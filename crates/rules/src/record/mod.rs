//! Game records in the `.ogn` format: tags, then the moves.

mod annotation;
mod draft;
mod read;
mod result;
pub(crate) mod tokens;
mod tree;
mod write;

pub use read::RecordEntry;
pub use tree::MoveNode;

use self::annotation::Annotation;
use self::tokens::is_name_char;
use crate::{Error, Game, Hole, Position, Rules, Score, Seat, letters};

/// The version of the record format, written as the `Format` tag. Records without one are read as 1.
const FORMAT: u32 = 1;

/// A game with all its moves and its tags. It prints in the `.ogn` format, with the comments, the variations and
/// the result of the text that it was read from.
///
/// ```
/// use kboo_rules::{Record, Rules};
///
/// let records = Record::parse_all("[Variant \"kalah\"]\n\n1. C F 2. a", &Rules::default())?;
/// assert_eq!(records[0].moves().len(), 3);
/// assert_eq!(records[0].game().legal_letters(), "ABDE");
/// # Ok::<(), kboo_rules::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Record {
    rules: Rules,
    start: Position,
    moves: Vec<Hole>,
    /// The tags that do not follow from the rules, the start and the moves.
    tags: Vec<(String, String)>,
    /// The moves that were made after a majority had ended the game.
    played_on: Vec<Hole>,
    /// The `Variant` tag as it was spelt, and the result as it was stated.
    variant: Option<String>,
    result: Option<String>,
    /// A result after the moves that contradicts them or the `Result` tag. It is told of, and written again.
    misfit: Option<String>,
    /// The comments above the tags.
    preamble: Vec<Annotation>,
    /// Each stands after so many moves, those played on included.
    annotations: Vec<(usize, Annotation)>,
}

impl Record {
    /// A record of legal `moves` from a position of these rules.
    ///
    /// # Errors
    /// If a move is illegal.
    pub fn new(rules: &Rules, start: Position, moves: Vec<Hole>) -> Result<Self, Error> {
        let mut game = Game::from_position(rules, start);
        moves.iter().try_for_each(|&hole| game.play(hole))?;
        Ok(Self {
            rules: rules.clone(),
            start,
            moves,
            tags: Vec::new(),
            played_on: Vec::new(),
            variant: None,
            result: None,
            misfit: None,
            preamble: Vec::new(),
            annotations: Vec::new(),
        })
    }

    /// The same record with other moves. It keeps its tags, and the comments and variations of the moves with which
    /// both begin. Its stated result stays only if the moves are the same.
    ///
    /// # Errors
    /// If a move is illegal.
    pub fn with_moves(&self, moves: Vec<Hole>) -> Result<Self, Error> {
        if moves == self.moves {
            return Ok(self.clone());
        }
        let (shared, mut annotations) = (self.shared_moves(&moves), self.annotations.clone());
        annotations.retain(|(after, _)| *after <= shared);
        let Self { tags, variant, preamble, .. } = self.clone();
        Ok(Self { tags, variant, preamble, annotations, ..Self::new(&self.rules, self.start, moves)? })
    }

    fn shared_moves(&self, moves: &[Hole]) -> usize {
        self.moves.iter().zip(moves).take_while(|(own, other)| own == other).count()
    }

    /// The rules that the game was played by.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The position that it started from.
    pub fn start(&self) -> Position {
        self.start
    }

    /// Its moves up to the end of the game, all legal.
    pub fn moves(&self) -> &[Hole] {
        &self.moves
    }

    /// The moves that its players still made after a bank had more than half of the seeds, which ended the game.
    pub fn played_on(&self) -> &[Hole] {
        &self.played_on
    }

    /// The result that its text states, if that is not the score of its moves. The game may have been resigned, or
    /// counted in another way.
    pub fn stated_result(&self) -> Option<&str> {
        let score = || self.game().score().map(|score| score.to_string());
        self.result.as_deref().filter(|stated| result::normal(stated) != score())
    }

    /// The score of its moves, or else one that has the winner which it states, if there is any.
    pub fn score(&self) -> Option<Score> {
        let game = self.game();
        game.score()
            .or_else(|| Some(game.conceded(result::winner(&result::normal(self.result.as_deref()?)?)?)))
    }

    /// Whether the board had no part in its result: it was lost on time, by leaving, or by a fault.
    pub fn is_forfeited(&self) -> bool {
        let cause = self.tag("Termination").unwrap_or_default().to_lowercase();
        let is_named = ["time", "abandon", "forfeit", "infraction", "disconnect", "illegal"]
            .iter()
            .any(|word| cause.contains(word));
        (is_named || self.tag("Forfeit").is_some()) && !self.game().is_over()
    }

    /// Sentences on where the record departs from the rules: moves that were played on, and a stated result.
    pub fn notes(&self) -> Vec<String> {
        let played_on = (!self.played_on.is_empty()).then(|| {
            let (moves, letters) = (self.moves.len(), letters(&self.played_on));
            format!("A bank has the majority after move {moves}, which ends the game. The record plays on: {letters}.")
        });
        let stated = self.stated_result().map(|stated| match self.game().score() {
            Some(score) => format!("The record gives the result as {stated}. With every seed counted by these rules, it is {score}."),
            None => format!("The record gives the result as {stated}, though its moves do not finish the game."),
        });
        let misfit = self
            .misfit
            .as_ref()
            .map(|misfit| format!("After its moves stands {misfit}, which is not its result."));
        played_on.into_iter().chain(stated).chain(misfit).collect()
    }

    /// How many comments, variations and marks stand among its moves.
    #[doc(hidden)]
    pub fn remarks(&self) -> usize {
        self.annotations.len()
    }

    /// The game after the last move.
    pub fn game(&self) -> Game {
        self.game_after(self.moves.len())
    }

    /// The game after its first `moves` moves, or after all if it has fewer.
    pub fn game_after(&self, moves: usize) -> Game {
        let mut game = Game::from_position(&self.rules, self.start);
        for &hole in self.moves.iter().take(moves) {
            game.play(hole).expect("a record holds only legal moves");
        }
        game
    }

    /// Its own tags, such as `South` and `Event`: all but those written from the game itself.
    pub fn tags(&self) -> impl Iterator<Item = (&str, &str)> {
        self.tags.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// The comments of the text that it was read from, each after the number of moves before it.
    pub fn comments(&self) -> impl Iterator<Item = (usize, &str)> {
        let within =
            self.annotations.iter().map(|(after, annotation)| (self.moves.len().min(*after), annotation));
        let all = self.preamble.iter().map(|comment| (0, comment)).chain(within);
        all.filter_map(|(after, annotation)| Some((after, annotation.text()?)))
    }

    /// The value of one of its own tags, named in any letter case. Of several with one name, it is the first.
    pub fn tag(&self, name: &str) -> Option<&str> {
        self.tags().find(|tag| tag.0.eq_ignore_ascii_case(name)).map(|tag| tag.1)
    }

    /// The `Variant` tag as it was spelt, if the record was read from a text that had one.
    pub fn stated_variant(&self) -> Option<&str> {
        self.variant.as_deref()
    }

    /// Who sat in a seat, by the tag `South` or `North`, or else by `White` or `Black`, or `P1` or `P2`.
    pub fn player(&self, seat: Seat) -> Option<&str> {
        [["South", "White", "P1"], ["North", "Black", "P2"]][seat as usize]
            .into_iter()
            .find_map(|name| self.tag(name))
    }

    /// Takes out every tag of this name.
    pub fn remove_tag(&mut self, name: &str) {
        self.tags.retain(|tag| !tag.0.eq_ignore_ascii_case(name));
    }

    /// Adds or replaces a tag. The name is one word, and none of `Format`, `Variant`, `Rules`,
    /// `FEN` and `Result`, which are written from the game itself.
    ///
    /// # Errors
    /// If a tag cannot have that name.
    pub fn set_tag(&mut self, name: &str, value: &str) -> Result<(), Error> {
        if name.is_empty() || !name.chars().all(is_name_char) || is_derived(name) {
            return Err(Error::Record(format!("a tag cannot be named `{name}`")));
        }
        let tag = (name.to_owned(), value.replace(char::is_control, " "));
        match self.tags.iter_mut().find(|old| old.0.eq_ignore_ascii_case(name)) {
            Some(old) => *old = tag,
            None => self.tags.push(tag),
        }
        Ok(())
    }
}

fn is_derived(tag: &str) -> bool {
    ["Format", "Variant", "Rules", "FEN", "Result"].iter().any(|name| name.eq_ignore_ascii_case(tag))
}
