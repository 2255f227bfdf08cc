//! One game, annotated turn by turn.

use kboo_arena::{Builtin, Estimate, Judgement, LEVELS, Levels, Match, MatchEnding, Opening, Player, Review};
use kboo_rules::{Game, Hole, Record, Relative, Rules, Seat};
use kboo_util::{Error, Result};
use serde::Serialize;

use crate::report::{Moment, Report, Table, plot_values};
use crate::{Findings, Progress};

/// The most moves of a game that is annotated.
const MAX_MOVES: usize = 10_000;
/// The characters on each side of the middle of the text's evaluation graph.
const GRAPH_WIDTH: f32 = 8.0;

/// Plays a game from the start, South's player first.
pub fn play(rules: &Rules, players: [&Builtin; 2], seed: u64) -> Result<Record> {
    let openings = &[Opening::new(rules.start(), Vec::new())];
    let players = players.map(|spec| Player::from(spec.clone()));
    let players = players.each_ref();
    let played =
        Match::new(rules, players, 1).openings(openings).seed(seed).first_as_south().play()?.remove(0);
    if let MatchEnding::Forfeit(_, fault) = played.ending {
        return Err(Error::Failed(fault));
    }
    played.record(rules, players)
}

/// What to annotate, and by whom.
pub struct Plan<'a> {
    /// The game.
    pub record: &'a Record,
    /// Who values the moves.
    pub judge: &'a Builtin,
    /// The scale of the estimates.
    pub levels: &'a Levels,
    /// Whether the text has a diagram of every turn, as the page does, or only of the mistakes.
    pub all_diagrams: bool,
}

/// The findings. Values are South's.
#[derive(Serialize)]
pub struct Annotated {
    game: String,
    judge: String,
    tags: Vec<(String, String)>,
    /// Those before the first move.
    comments: Vec<String>,
    /// South, then North.
    players: [Side; 2],
    turns: Vec<Turn>,
    /// The last position.
    position: String,
    score: Option<[u16; 2]>,
    #[serde(skip)]
    end: Game,
    #[serde(skip)]
    all_diagrams: bool,
}

#[derive(Serialize)]
struct Side {
    seat: String,
    name: Option<String>,
    /// `None` if the seat never had a choice.
    level: Option<usize>,
    level_chances: [f64; LEVELS],
    mistakes: usize,
    blunders: usize,
    #[serde(skip)]
    estimate: Estimate,
}

#[derive(Serialize)]
struct Turn {
    number: usize,
    mover: String,
    /// Before the move.
    position: String,
    #[serde(rename = "move")]
    letter: char,
    notation: String,
    value: f32,
    best: char,
    best_value: f32,
    /// The value that the mover gave up.
    cost: f32,
    /// `?` for a mistake and `??` for a blunder.
    mark: &'static str,
    comments: Vec<String>,
    #[serde(skip)]
    brief: String,
    #[serde(skip)]
    before: (Game, Hole),
}

impl Plan<'_> {
    /// Runs the study.
    pub fn run(&self, progress: &dyn Progress) -> Result<Annotated> {
        let (record, moves) = (self.record, self.record.moves().len());
        if moves > MAX_MOVES {
            return Err(Error::Input(format!(
                "the game has {moves} moves, and a study takes at most {MAX_MOVES}"
            )));
        }
        progress.stage("judging the moves", moves);
        let review = Review::new(record, self.judge, self.levels, |_, _| true, || progress.step())?;
        let mut comments = vec![Vec::new(); moves + 1];
        record.comments().for_each(|(after, text)| comments[after].push(text.to_owned()));
        let (mut game, mut turns) = (record.game_after(0), Vec::new());
        for judged in &review.0 {
            let before = game.clone();
            // Adding zero keeps a draw from printing as -0.
            let for_south = |value: f32| Relative(value).absolute(judged.mover).relative(Seat::South).0 + 0.0;
            let turn = game.play_turn(judged.played)?;
            turns.push(Turn {
                number: judged.number,
                mover: judged.mover.to_string(),
                position: before.position_text(),
                letter: judged.played.letter(),
                notation: turn.to_string(),
                value: for_south(judged.value),
                best: judged.best.letter(),
                best_value: for_south(judged.best_value),
                cost: judged.cost(),
                mark: judged.mark(),
                comments: std::mem::take(&mut comments[judged.number]),
                brief: format!("{turn:#}"),
                before: (before, judged.played),
            });
        }
        let side = |seat: Seat| {
            let estimate = review.estimate(seat);
            let count = |wanted| {
                review.0.iter().filter(|judged| judged.mover == seat && judged.mark() == wanted).count()
            };
            Side {
                seat: seat.to_string(),
                name: record.player(seat).map(str::to_owned),
                level: (estimate.moves > 0).then(|| estimate.level()),
                level_chances: estimate.chances(),
                mistakes: count("?"),
                blunders: count("??"),
                estimate,
            }
        };
        Ok(Annotated {
            game: record.rules().to_string(),
            judge: self.judge.to_string(),
            tags: record.tags().map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
            comments: comments.swap_remove(0),
            players: Seat::BOTH.map(side),
            turns,
            position: game.position_text(),
            score: game.score().map(|score| Seat::BOTH.map(|seat| score.points(seat))),
            end: game,
            all_diagrams: self.all_diagrams,
        })
    }
}

impl Turn {
    fn better(&self) -> String {
        if self.mark.is_empty() {
            return String::new();
        }
        format!("{} better was {} ({:+.2})", self.mark, self.best, self.best_value)
    }

    /// A bar from the middle, to the right where South is ahead.
    fn graph(&self) -> String {
        let (bar, width) =
            ("#".repeat((self.value.abs() * GRAPH_WIDTH).round() as usize), GRAPH_WIDTH as usize);
        let (north, south) = if self.value < 0.0 { (&*bar, "") } else { ("", &*bar) };
        format!("{north:>width$}|{south:<width$}")
    }
}

impl Annotated {
    fn summary(&self) -> Table {
        let row = |side: &Side| {
            let level = side.level.map_or("-".to_owned(), |_| side.estimate.to_string());
            let name = side.name.clone().unwrap_or_default();
            vec![side.seat.clone(), name, side.mistakes.to_string(), side.blunders.to_string(), level]
        };
        Table::new(&["<seat", "<player", "mistakes", "blunders", "<plays like"], self.players.iter().map(row))
    }
}

impl Findings for Annotated {
    fn report(&self) -> Report {
        let mut report = Report::new(format!("A game of {}", self.game));
        let is_seat = |name: &str| self.players.iter().any(|side| side.seat.eq_ignore_ascii_case(name));
        for (name, value) in self.tags.iter().filter(|(name, _)| !is_seat(name)) {
            report.text(format!("{name}: {value}"));
        }
        self.comments.iter().for_each(|comment| report.text(format!("{{{comment}}}")));
        let values: Vec<(f32, bool)> =
            self.turns.iter().map(|turn| (turn.value, !turn.mark.is_empty())).collect();
        // A page is read from its top, and a terminal from its end.
        report.table_in_page(self.summary());
        report.plot(plot_values(&values));
        let row = |turn: &Turn| {
            let comments = turn.comments.iter().map(|comment| format!(" {{{comment}}}"));
            let remarks = [turn.better()].into_iter().chain(comments).collect::<String>().trim().to_owned();
            let value = format!("{:+.2}", turn.value);
            vec![
                turn.number.to_string(),
                turn.mover.clone(),
                turn.brief.clone(),
                value,
                turn.graph(),
                remarks,
            ]
        };
        let head = ["move", "<mover", "<turn", "value", "<   North|South", "<remarks"];
        report.table_in_text(Table::new(&head, self.turns.iter().map(row)));
        let moment = |turn: &Turn| Moment {
            game: turn.before.0.clone(),
            lifted: Some(turn.before.1),
            title: format!("{}. {} plays {} ({:+.2})", turn.number, turn.mover, turn.letter, turn.value),
            warning: turn.better(),
            notes: [turn.notation.clone()]
                .into_iter()
                .chain(turn.comments.iter().map(|text| format!("{{{text}}}")))
                .collect(),
            is_in_text: self.all_diagrams || !turn.mark.is_empty(),
        };
        let ending = self.end.state().ending().zip(self.end.score());
        let title = ending.map_or("Unfinished".to_owned(), |(ending, score)| format!("{score}: {ending}"));
        let end = Moment {
            game: self.end.clone(),
            lifted: None,
            title,
            warning: String::new(),
            notes: Vec::new(),
            is_in_text: true,
        };
        report.moments(self.turns.iter().map(moment).chain([end]).collect());
        report.table_in_text(self.summary());
        report.text(format!(
            "Values are South's after the move, from -1 (lost) to 1 (won), as `{}` estimates them. \
             A mistake (?) gives up {} or more, and a blunder (??) {}.",
            self.judge,
            Judgement::COSTS[0],
            Judgement::COSTS[1]
        ));
        report
    }
}
