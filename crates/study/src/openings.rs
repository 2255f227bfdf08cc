//! Every first move and reply: proven where the solver reaches, and measured elsewhere.

use std::time::Duration;

use kboo_arena::telling::result_text;
use kboo_arena::{Builtin, BuiltinAgent, Opening, guided_solver};
use kboo_rules::{Game, Hole, Record, Seat, letters};
use kboo_search::Limit;
use kboo_solve::{GameResult, Tables};
use kboo_util::Result;
use kboo_util::random::derive_seed;
use rayon::prelude::*;
use serde::Serialize;

use crate::proofs::Proofs;
use crate::report::{Report, Series, Table, interval_text, margin_text, plot_intervals};
use crate::sample::{SouthResults, VARIED_SKILL, points, self_play};
use crate::{Findings, Progress};

/// The moves of a main line.
const LINE: usize = 12;
/// The start and the first moves get this many times the games of a reply.
const HEADLINE_GAMES: usize = 3;

/// The most that one move takes of the solver's time left, so that a hard one does not starve the others.
const SOLVER_SHARE: f64 = 0.25;

/// What to study, and how hard.
pub struct Plan<'a> {
    /// The game up to the position studied.
    pub record: &'a Record,
    /// Whose search values a position, and who plays the varied games.
    pub player: &'a Builtin,
    /// Tables for the solver, in place of its own.
    pub tables: Option<&'a Tables>,
    /// For the solver: this long for the position's margin, and if that is proven, as long for its moves, and for
    /// their lines. Then as long for the results of the position and of the first moves, and for those of the replies.
    pub solver_time: Duration,
    /// The varied games after each reply.
    pub games: usize,
    /// Decides the games.
    pub seed: u64,
}

/// The findings. Margins, values and scores are all South's.
#[derive(Serialize)]
pub struct Openings {
    game: String,
    position: String,
    player: String,
    /// By proof, or by the varied games' interval.
    favours: Option<String>,
    #[serde(flatten)]
    start: Branch,
}

#[derive(Serialize)]
struct Branch {
    /// From the position studied.
    moves: String,
    /// Best play after them, proven or expected.
    line: String,
    /// South's result with best play, if it is proven.
    result: Option<GameResult>,
    #[serde(flatten)]
    evidence: PairStatistics,
    /// The next moves, the best for their mover first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    next: Vec<Branch>,
    /// The order among siblings: South's value, exact or not.
    #[serde(skip)]
    rank: f32,
}

#[derive(Clone, Copy, Serialize)]
#[serde(tag = "basis", rename_all = "lowercase")]
enum PairStatistics {
    Proven {
        margin: i32,
    },
    Measured {
        value: f32,
        #[serde(flatten)]
        sample: SouthResults,
    },
}

/// A position of the study, with its margin and line if they are proven.
struct Node {
    moves: Vec<Hole>,
    game: Game,
    proof: Option<(i32, Vec<Hole>)>,
    /// South's result, which can be proven where the margin is not.
    result: Option<GameResult>,
}

impl Plan<'_> {
    /// Runs the study.
    pub fn run(&self, progress: &dyn Progress) -> Result<Openings> {
        let mut nodes = Vec::new();
        list(self.record.game(), Vec::new(), &mut nodes);
        self.prove(&mut nodes, progress);
        self.prove_results(&mut nodes, progress)?;
        let open = nodes.iter().filter(|node| node.proof.is_none());
        progress.stage("searching and playing", open.map(|node| self.games_of(node)).sum());
        let branches = nodes.par_iter().map(|node| self.judge(node, progress)).collect::<Result<Vec<_>>>()?;
        let start = nest(&mut nodes.iter().zip(branches));
        let favours = match (start.result, start.evidence) {
            (None, PairStatistics::Measured { sample, .. }) => sample.favours(),
            (result, _) => result.and_then(|result| result.winner(Seat::South)),
        };
        Ok(Openings {
            game: self.record.rules().to_string(),
            position: nodes[0].game.position_text(),
            player: self.player.to_string(),
            favours: favours.map(|seat| seat.to_string()),
            start,
        })
    }

    fn prove(&self, nodes: &mut [Node], progress: &dyn Progress) {
        progress.stage("solving", nodes.len());
        let mut proofs = Proofs::new(self.record.rules(), self.tables, self.solver_time);
        nodes[0].proof = proofs.margin(&nodes[0].game, 1.0).map(|margin| (margin, Vec::new()));
        let time = if nodes[0].proof.is_some() { self.solver_time } else { Duration::ZERO };
        proofs.allow(time);
        for depth in 1..=2 {
            for node in nodes.iter_mut().filter(|node| node.moves.len() == depth) {
                node.proof = proofs.margin(&node.game, SOLVER_SHARE).map(|margin| (margin, Vec::new()));
                progress.step();
            }
        }
        proofs.allow(time);
        for Node { game, proof, .. } in nodes {
            proof.iter_mut().for_each(|(_, line)| *line = proofs.line(&mut game.clone(), LINE));
        }
    }

    fn prove_results(&self, nodes: &mut [Node], progress: &dyn Progress) -> Result<()> {
        progress.stage("proving who wins", 2);
        let mut solver = guided_solver(self.record.rules(), self.tables, self.player.network());
        nodes
            .iter_mut()
            .for_each(|node| node.result = node.proof.as_ref().map(|proof| GameResult::of_margin(proof.0)));
        for depths in [0..2, 2..3] {
            let is_open = |node: &&mut Node| node.result.is_none() && depths.contains(&node.moves.len());
            let open: Vec<&mut Node> = nodes.iter_mut().filter(is_open).collect();
            let games: Vec<Game> = open.iter().map(|node| node.game.clone()).collect();
            for (node, result) in
                open.into_iter().zip(solver.solve_all(&games, &Limit::default().time(self.solver_time))?)
            {
                node.result = result.map(|result| result.for_seat(node.game.mover(), Seat::South));
            }
            progress.step();
        }
        Ok(())
    }

    fn games_of(&self, node: &Node) -> usize {
        self.games * if node.moves.len() < 2 { HEADLINE_GAMES } else { 1 }
    }

    fn judge(&self, node: &Node, progress: &dyn Progress) -> Result<Branch> {
        let (rules, moves) = (self.record.rules(), letters(&node.moves));
        let (evidence, rank, mut line) = if let Some((margin, line)) = node.proof.clone() {
            (PairStatistics::Proven { margin }, rules.result_value(margin), line)
        } else {
            let (value, line) = BuiltinAgent::new(self.player, &node.game, 0)?.judge(&node.game)?;
            let value = value.relative(Seat::South).0;
            let opening = Opening::new(self.record.start(), [self.record.moves(), &node.moves].concat());
            let seed = derive_seed(self.seed, &moves, &[]);
            let games = self_play(
                rules,
                &self.player.with_skill(VARIED_SKILL),
                &[opening],
                self.games_of(node),
                seed,
                progress,
            )?;
            (PairStatistics::Measured { value: value + 0.0, sample: SouthResults::of(&games) }, value, line)
        };
        line.truncate(LINE);
        // A proven win ranks above every estimate, and a proven loss below.
        let rank = match node.result {
            Some(GameResult::Draw) => 0.0,
            result => rank + result.map_or(0.0, |result| 2.0 * result as i32 as f32),
        };
        Ok(Branch { moves, line: letters(&line), result: node.result, evidence, next: Vec::new(), rank })
    }
}

/// Lists a position, and after it those up to two moves from the study's start.
fn list(game: Game, moves: Vec<Hole>, nodes: &mut Vec<Node>) {
    nodes.push(Node { moves: moves.clone(), game: game.clone(), proof: None, result: None });
    for hole in game.legal_moves().filter(|_| moves.len() < 2) {
        let mut next = game.clone();
        next.play(hole).expect("the move is legal");
        list(next, [&moves, &[hole][..]].concat(), nodes);
    }
}

/// Turns the order of [`list`] into a ranked tree.
fn nest<'a>(listed: &mut impl Iterator<Item = (&'a Node, Branch)>) -> Branch {
    let (node, mut branch) = listed.next().expect("every position was listed");
    branch.next = node.game.legal_moves().filter(|_| node.moves.len() < 2).map(|_| nest(listed)).collect();
    let (mover, results) = (node.game.mover(), || branch.next.iter().map(|next| next.result));
    let best = results().flatten().max_by_key(|result| result.for_seat(Seat::South, mover));
    let is_sure = |best: &GameResult| {
        best.winner(Seat::South) == Some(mover) || results().all(|result| result.is_some())
    };
    branch.result = branch.result.or(best.filter(is_sure));
    let sign = if mover == Seat::South { -1.0 } else { 1.0 };
    branch.next.sort_by(|a, b| (sign * a.rank).total_cmp(&(sign * b.rank)));
    branch
}

impl Findings for Openings {
    fn report(&self) -> Report {
        let mut report = Report::new(format!("Openings of {}", self.game));
        report.text(match (self.start.evidence, &self.favours) {
            (PairStatistics::Proven { .. }, None) => "Proven: best play draws.".to_owned(),
            (PairStatistics::Proven { margin }, Some(seat)) => format!("Proven: {seat} wins by {}.", margin.abs()),
            (PairStatistics::Measured { value, sample }, _) => format!(
                "{} Varied games favour {}: South scores {} in {} games. South's search value is {value:+.2}.",
                self.start.result.map_or("Not proven.".to_owned(), |result| format!("Proven: {}.", result_text(result, Seat::South))),
                sample.favours().map_or("neither side clearly".to_owned(), |seat| seat.to_string()),
                interval_text(sample.interval()),
                sample.games,
            ),
        });
        report.text(format!("Main line from {}: {}", self.position, self.start.line));
        let firsts: Vec<&Branch> = self.start.next.iter().collect();
        let replies: Vec<&Branch> = firsts.iter().flat_map(|first| &first.next).collect();
        for (heading, branches) in [("First moves", &firsts), ("Replies", &replies)] {
            report.heading(heading);
            report.table(table(branches));
            report.plot(plot(branches));
        }
        report.text(format!(
            "Results, margins, values and scores are South's, and the best move for its mover comes first. \
             A result or a margin is proven. A value is an estimate from -1 to 1, by `{}`. \
             A score is that of its varied games against itself, with a 95% interval.",
            self.player
        ));
        report
    }
}

fn table(branches: &[&Branch]) -> Table {
    let row = |branch: &&Branch| {
        let cells = match branch.evidence {
            PairStatistics::Proven { margin } => {
                [margin_text(margin), String::new(), String::new(), String::new()]
            }
            PairStatistics::Measured { value, sample } => {
                [String::new(), format!("{value:+.2}"), interval_text(sample.interval()), sample.count()]
            }
        };
        [
            &[branch.moves.clone(), branch.result.map_or(String::new(), |result| result.to_string())][..],
            &cells,
            std::slice::from_ref(&branch.line),
        ]
        .concat()
    };
    Table::new(
        &[
            "<moves",
            "<proven result",
            "proven margin",
            "search value",
            "score",
            "games (distinct)",
            "<main line",
        ],
        branches.iter().map(row),
    )
}

fn plot(branches: &[&Branch]) -> String {
    let marks = |branch: &&Branch| {
        let proven = branch.result.map(|result| [points(result as i32); 3]);
        match branch.evidence {
            PairStatistics::Proven { .. } => (None, proven),
            PairStatistics::Measured { sample, .. } => (Some(sample.interval()), proven),
        }
    };
    let (measured, proven) = branches.iter().map(marks).unzip();
    let labels: Vec<String> = branches.iter().map(|branch| branch.moves.clone()).collect();
    plot_intervals("South's score", &labels, [Series("varied games", measured), Series("proven", proven)])
}
