//! One rule table's result: read from the cache, proven, or measured after a short training run.

use std::ops::ControlFlow;
use std::path::Path;

use kboo_arena::{Builtin, Opening, guided_solver};
use kboo_net::Network;
use kboo_rules::{Game, Rules, Seat};
use kboo_run::Config;
use kboo_run::folder::remove_run;
use kboo_search::Limit;
use kboo_solve::GameResult;
use kboo_train::Trainer;
use kboo_util::files::{set_aside, write_atomically};
use kboo_util::{Error, Result};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::plan::Plan;
use crate::Progress;
use crate::proofs::Proofs;
use crate::sample::{SouthResults, VARIED_SKILL, self_play};

/// The version of the cache's files.
const FORMAT: u32 = 1;
/// A game of best play is followed for at most this many moves.
const LONGEST_LINE: usize = 10_000;

#[derive(Serialize, Deserialize)]
#[serde(tag = "basis", rename_all = "lowercase")]
pub(super) enum Finding {
    Proven {
        margin: i32,
        /// 1 or 0.
        draws: f64,
        /// Of one game of best play, if the solver followed that to its end in time.
        game_length: Option<usize>,
    },
    Measured(SouthResults),
    Skipped {
        reason: String,
    },
}

/// What is known of one rule table.
#[derive(Serialize, Deserialize)]
pub(super) struct Answer {
    #[serde(flatten)]
    pub finding: Finding,
    /// South's result with best play, which can be proven where the margin is not.
    #[serde(default)]
    pub result: Option<GameResult>,
}

impl Answer {
    /// `result` counts only if the finding has no margin.
    pub fn new(finding: Finding, result: Option<GameResult>) -> Self {
        match finding {
            Finding::Proven { margin, .. } => Self { finding, result: Some(GameResult::of_margin(margin)) },
            _ => Self { finding, result },
        }
    }

    pub fn favours(&self) -> Option<Seat> {
        match (self.result, &self.finding) {
            (None, Finding::Measured(sample)) => sample.favours(),
            (result, _) => result?.winner(Seat::South),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    /// The rules, and for what was measured also the effort. The file is named by its hash.
    question: String,
    finding: Answer,
    /// Whether the solver has tried to prove who wins, where it found no margin.
    #[serde(default)]
    has_sought_result: bool,
}

impl Plan<'_> {
    pub(super) fn find(&self, rules: &Rules, name: &str, progress: &dyn Progress) -> Result<Answer> {
        let Self { solver_time, training_time, games, seed, .. } = *self;
        let (ms, seconds) = (solver_time.as_millis(), training_time.as_secs_f64());
        // A proof answers whatever the effort.
        let questions =
            [rules.to_string(), format!("{rules}; {ms} ms, {seconds} s, {games} games, seed {seed}")];
        let file = |question: &str| self.cache.join(format!("{:016x}.json", xxh3_64(question.as_bytes())));
        let known = match questions.iter().find_map(|question| recall(&file(question), question, progress)) {
            None => None,
            Some(Stored {
                finding: Answer { finding: unfinished @ Finding::Proven { game_length: None, .. }, .. },
                ..
            }) => Some(unfinished),
            Some(Stored {
                finding: Answer { finding: measured @ Finding::Measured(_), .. },
                question,
                has_sought_result: false,
                ..
            }) => {
                let answer = Answer::new(measured, self.prove_result(rules, None, name, progress)?);
                return store(&file(&question), question, answer, progress);
            }
            Some(Stored { finding: Answer { finding, result }, .. }) => {
                return Ok(Answer::new(finding, result));
            }
        };
        std::fs::create_dir_all(self.cache).map_err(Error::writing(self.cache))?;
        let run = file(&questions[1]).with_extension("run");
        progress.stage(&format!("{name}: solving"), 1);
        // A run is begun only once the solver has given up.
        let proof = if run.exists() { None } else { self.prove(rules) }.or(known);
        let question = questions[usize::from(proof.is_none())].clone();
        let finding = proof.map_or_else(
            || self.without_margin(rules, &run, name, progress),
            |proof| Ok(Answer::new(proof, None)),
        )?;
        let answer = store(&file(&question), question, finding, progress)?;
        remove_run(&run)?;
        Ok(answer)
    }

    fn prove_result(
        &self,
        rules: &Rules,
        guide: Option<&Network>,
        name: &str,
        progress: &dyn Progress,
    ) -> Result<Option<GameResult>> {
        if self.solver_time.is_zero() {
            return Ok(None);
        }
        progress.stage(&format!("{name}: proving who wins"), 1);
        let (game, limit) = (Game::new(rules), Limit::default().time(self.solver_time));
        let result = guided_solver(rules, None, guide).solve_all(std::slice::from_ref(&game), &limit)?[0];
        Ok(result.map(|result| result.for_seat(game.mover(), Seat::South)))
    }

    fn prove(&self, rules: &Rules) -> Option<Finding> {
        let (mut proofs, mut game) = (Proofs::new(rules, None, self.solver_time), Game::new(rules));
        let margin = proofs.margin(&game, 1.0)?;
        proofs.allow(self.solver_time);
        let moves = proofs.line(&mut game, LONGEST_LINE).len();
        let is_whole = game.score().is_some_and(|score| score.margin(Seat::South) == margin);
        Some(Finding::Proven {
            margin,
            draws: f64::from(margin == 0),
            game_length: is_whole.then_some(moves),
        })
    }

    /// Proves who wins if it can, and measures by how much. A network that was trained for that guides a second try.
    fn without_margin(
        &self,
        rules: &Rules,
        folder: &Path,
        name: &str,
        progress: &dyn Progress,
    ) -> Result<Answer> {
        let prove = |guide: Option<&Network>| self.prove_result(rules, guide, name, progress);
        let result = prove(None)?;
        if self.training_time.is_zero() {
            let reason = "its margin is not proven, and there is no time to train".to_owned();
            return Ok(Answer::new(Finding::Skipped { reason }, result));
        }
        let finding = self.measure(rules, folder, name, progress)?;
        let result = if result.is_some() { result } else { prove(Some(&Network::load(folder)?))? };
        Ok(Answer::new(finding, result))
    }

    fn measure(&self, rules: &Rules, folder: &Path, name: &str, progress: &dyn Progress) -> Result<Finding> {
        let mut config = Config::default();
        config.rules = rules.clone();
        config.run.dir = folder.to_owned();
        config.run.minutes = self.training_time.as_secs_f64() / 60.0;
        config.run.seed = self.seed & i64::MAX as u64;
        config.run.threads = rayon::current_num_threads();
        config.run.history_every = 0;
        config.rating.share = 0.0;
        // A folder that cannot be used says nothing of the rules, so it must not pass for a skipped table.
        let mut trainer = Trainer::new(config).map_err(|error| Error::Failed(error.to_string()))?;
        trainer.notices().iter().for_each(|notice| progress.notice(notice));
        progress.stage(&format!("{name}: training"), self.training_time.as_secs() as usize);
        let mut shown = 0;
        trainer.train_with(|iteration| {
            let seconds = iteration.metrics().seconds as usize;
            (shown..seconds).for_each(|_| progress.step());
            shown = seconds;
            ControlFlow::Continue(())
        })?;
        trainer.latest().metrics().warnings.iter().for_each(|warning| progress.notice(warning));
        progress.stage(&format!("{name}: playing"), self.games);
        let player = Builtin::with_network("", Network::load(folder)?, 0).with_skill(VARIED_SKILL);
        let start = Opening::new(rules.start(), Vec::new());
        Ok(Finding::Measured(SouthResults::of(&self_play(
            rules,
            &player,
            &[start],
            self.games,
            self.seed,
            progress,
        )?)))
    }
}

/// Writes an answer to the cache. A file of that name which holds something else is kept under another.
fn store(file: &Path, question: String, answer: Answer, progress: &dyn Progress) -> Result<Answer> {
    let stored = Stored { format: FORMAT, question, finding: answer, has_sought_result: true };
    if file.exists() && read(file, &stored.question).is_none() {
        progress.notice(&set_aside(file)?);
    }
    let text = serde_json::to_string(&stored).expect("a finding is plain data");
    write_atomically(file, format!("{text}\n").as_bytes())?;
    Ok(stored.finding)
}

/// The cached answer to a question, if the file holds it.
fn read(file: &Path, question: &str) -> Option<Stored> {
    let stored: Stored = serde_json::from_slice(&std::fs::read(file).ok()?).ok()?;
    (stored.format == FORMAT && stored.question == question).then_some(stored)
}

/// The same, with a notice if the file is there and of no use.
fn recall(file: &Path, question: &str, progress: &dyn Progress) -> Option<Stored> {
    let finding = read(file, question);
    if finding.is_none() && file.exists() {
        progress.notice(&format!("{} is damaged or of a later version, and is not used.", file.display()));
    }
    finding
}
