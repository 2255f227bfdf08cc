//! A reinforcement-learning environment and an AlphaZero trainer for Kboo and its mancala family.
//!
//! | To | Use |
//! |-|-|
//! | play games step by step | [`Env`] and [`VecEnv`], for any [`Rules`] |
//! | think about a position | a [`Search`] with a [`Network`], such as a [`champion`], or with your own [`Evaluator`] |
//! | train | `Trainer`, with a `Config` from a file or built in code |
//! | train a network of your own design | `model` |
//! | compare players | [`arena`], with a built-in [`player`] or your own [`Agent`](arena::Agent) |
//! | read and write networks | [`net`] |
//! | get exact results | [`solve`] |
//!
//! Everything that can fail gives an error that converts into [`Error`] with `?`.
//!
//! The cargo features `train`, `study`, `web` and `cli` are on by default. Without them the crate has
//! everything above but training, and builds no tensor library.
//!
//! ```
//! use kboo::{Env, Limit, Rollouts, Rules, Search};
//!
//! let rules = Rules::preset("oware")?;
//! let mut env = Env::new(&rules);
//! let mut search = Search::new(env.game(), Rollouts::search_options());
//! let mut evaluator = Rollouts::new(&rules, 1);
//! while let Some(analysis) = search.try_run(&mut evaluator, &Limit::default().nodes(20))? {
//!     env.step(analysis.best().action)?;
//!     search.advance(analysis.best().action)?;
//! }
//! assert!(env.game().is_over());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

pub use kboo_arena::{champion, champion_checkpoint, plain_champion, player};
#[doc(inline)]
pub use kboo_env as env;
pub use kboo_env::{Env, VecEnv};
pub use kboo_net::{Network, NetworkEvaluator};
#[doc(inline)]
pub use kboo_rules as rules;
pub use kboo_rules::{Game, Rules, State};
#[cfg(feature = "train")]
pub use kboo_run::Config;
pub use kboo_search::{Analysis, Evaluator, Limit, MoveAnalysis, Rollouts, Search, SearchOptions};
#[cfg(feature = "train")]
pub use kboo_train::Trainer;
/// The version of `burn` in which a [`Model`](model::Model) is written.
#[cfg(feature = "train")]
pub use kboo_train::burn;
pub use kboo_util::{Error, Result, Stop, with_threads};
/// The version of `rand` whose generators the search and the environment take.
pub use rand;

/// Agents, the matches and tournaments between them, their ratings, and their errors in solved positions.
pub mod arena {
    pub use kboo_arena::{
        Agent, GameStart, Match, MatchEnding, MatchGame, Opening, Player, Rating, Scale, SearchAgent, Sprt,
        SprtVerdict, Standing, Summary, Tournament, random_openings,
    };
    pub use kboo_arena::{ErrorRate, Mistake, Suite, SuiteScore};
}

/// Training a network of your own, written as a burn module.
#[cfg(feature = "train")]
pub mod model {
    pub use kboo_train::{Heads, Model, ModelCheckpoint, ModelEvaluator, Observations, SparseLinear};
}

/// Checkpoint files, the weights in them, and their export as ONNX.
pub mod net {
    pub use kboo_net::{Architecture, Checkpoint, Head, Layer, OnnxOutputs, Origin, Weights, export_onnx};
}

/// The parts of a [`Search`] that can be swapped: batched evaluators, root policies and oracles.
pub mod search {
    pub use kboo_search::{
        BatchEvaluator, BatchItem, Gumbel, MAX_ACTIONS, Oracle, Policy, Puct, Root, RootPolicy,
        SearchTargets, Simulations, decide_batch,
    };
}

/// Exact results: endgame tables, the solvers that search down to them, and proofs that can be checked.
pub mod solve {
    pub use kboo_solve::{
        Attempt, Bounds, Choice, Flaw, GameResult, Proof, ResultSolution, ResultSolver, Solution, Solver,
        TableFile, Tables, Watch,
    };
}

/// What goes with a [`Trainer`]: its settings, its metrics and its self-play.
#[cfg(feature = "train")]
pub mod train {
    pub use kboo_run::{
        DeviceName, FirstPlay, GameSettings, GumbelTarget, LearnerSettings, Metrics, NetworkSettings,
        OptimizerName, RatingSettings, ReplaySettings, RunSettings, ScheduleName, SelfPlaySettings,
        ValueHead,
    };
    pub use kboo_train::{Iteration, Outcome, Sample, SelfPlay, SelfPlayData};
}

/// The examples of the manual run as tests.
#[cfg(all(doctest, feature = "train"))]
#[doc = include_str!("../../../docs/environment.md")]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;
