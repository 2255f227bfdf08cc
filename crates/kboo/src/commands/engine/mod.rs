//! `kboo engine`: a player behind the UCI dialect of oware engines.

mod commands;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use kboo_arena::uci::{Command, Go};
use kboo_arena::{BuiltinAgent, PlayerSpec};
use kboo_base::{Error, Result};
use kboo_rules::{Game, Hole, Position, Rules, Seat, letters};
use kboo_search::{Analysis, Limit};

use crate::commands::options::{DEFAULT_PLAYER, Shared, for_rules};
use kboo_cli::terminal::say;

/// An infinite search reports this often.
const REPORT_EVERY: Duration = Duration::from_secs(1);
/// On a game clock, a move gets this share of the time left, and the increment.
const MOVES_TO_GO: u64 = 30;

/// Speaks UCI on standard input and output
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  printf 'position startpos moves Cf\\ngo nodes 1000\\n' | kboo engine --player checkpoints/kboo"
)]
pub struct Arguments {
    /// Who plays; the limits of `go` replace its own
    #[arg(long, default_value = DEFAULT_PLAYER)]
    player: String,
}

pub fn run(arguments: &Arguments, shared: &Shared) -> Result<()> {
    let players = [PlayerSpec::parse(&arguments.player)?];
    let (rules, seed) = (shared.rules(&players)?, shared.seed());
    let [player] = players.map(|player| for_rules(player, &rules));
    let agent = BuiltinAgent::with_threads(&player, &Game::new(&rules), seed, shared.threads())?;
    agent.prepare();
    let mut engine = Engine { agent, followed: Some((rules.start(), Vec::new())), rules, seed };
    let searching = Arc::new(AtomicBool::new(false));
    for heard in commands::listen(searching.clone()) {
        let (command, stop) = heard?;
        match command {
            Command::Uci => say(format_args!(
                "id name kboo {}\nid author the kboo developers\nuciok",
                env!("CARGO_PKG_VERSION")
            )),
            Command::IsReady => say("readyok"),
            Command::NewGame => {
                engine.seed = engine.seed.wrapping_add(1);
                engine.restart(engine.rules.start());
            }
            Command::Position { position, moves } => {
                if let Err(error) = engine.follow(position.as_deref(), &moves) {
                    engine.followed = None;
                    say(format_args!("info string error: {error}"));
                }
            }
            Command::Go(Ok(go)) => {
                searching.store(true, Ordering::Relaxed);
                let answer = engine
                    .go(&go, &stop)
                    .unwrap_or_else(|error| format!("info string error: {error}\nbestmove 0000"));
                searching.store(false, Ordering::Relaxed);
                say(answer);
            }
            Command::Go(Err(cause)) => say(format_args!("info string error: {cause}\nbestmove 0000")),
            Command::Stop | Command::Quit => unreachable!("the listener acts on these"),
            Command::Faulty(cause) => say(format_args!("info string error: {cause}")),
        }
    }
    Ok(())
}

struct Engine {
    rules: Rules,
    agent: BuiltinAgent,
    /// The start and the moves of the agent's game; `None` after a position that was refused.
    followed: Option<(Position, Vec<Hole>)>,
    seed: u64,
}

impl Engine {
    fn restart(&mut self, start: Position) {
        self.agent.restart(&Game::from_position(&self.rules, start), self.seed);
        self.followed = Some((start, Vec::new()));
    }

    /// Goes to a position. The tree is kept if the moves carry on the game that it was following.
    fn follow(&mut self, position: Option<&str>, letters: &str) -> Result<()> {
        let start = position.map_or(Ok(self.rules.start()), |text| self.rules.parse_position(text))?;
        let moves = Game::from_position(&self.rules, start).play_moves(letters)?;
        let known = self
            .followed
            .take()
            .filter(|(known_start, known)| *known_start == start && moves.starts_with(known));
        if known.is_none() {
            self.restart(start);
        }
        for &hole in &moves[known.map_or(0, |(_, known)| known.len())..] {
            self.agent.advance(self.agent.game().action_of(hole).expect("the moves were checked"))?;
        }
        self.followed = Some((start, moves));
        Ok(())
    }

    fn go(&mut self, go: &Go, stop: &Arc<AtomicBool>) -> Result<String> {
        let (started, mut nodes) = (Instant::now(), 0);
        if self.followed.is_none() {
            return Err(Error::Input("the last position was refused".to_owned()));
        }
        loop {
            let Some(analysis) = self.think(go, stop)? else {
                return Ok("info string the game is over\nbestmove 0000".to_owned());
            };
            nodes += analysis.nodes;
            let (best, time) = (analysis.best(), started.elapsed());
            let info = format!(
                "info nodes {nodes} time {} nps {:.0} score cp {:.0} pv {}",
                time.as_millis(),
                nodes as f64 / time.as_secs_f64().max(1e-6),
                (1000.0 * best.value) as i32,
                letters(&analysis.line),
            );
            if !go.is_infinite || stop.load(Ordering::Relaxed) {
                return Ok(format!("{info}\nbestmove {}", best.hole));
            }
            say(info);
            // A search that has nothing left to find still waits for `stop`.
            let next_report = started + REPORT_EVERY * (time.as_secs() as u32).max(1);
            while Instant::now() < next_report && !stop.load(Ordering::Relaxed) {
                std::thread::sleep(Duration::from_millis(5));
            }
        }
    }

    fn think(&mut self, go: &Go, stop: &Arc<AtomicBool>) -> Result<Option<Analysis>> {
        let seat = usize::from(self.agent.game().mover() == Seat::North);
        let on_clock = go.clocks[seat]
            .map(|left| (left / MOVES_TO_GO).saturating_add(go.increments[seat]).min(left / 2));
        let time = if go.is_infinite {
            Some(REPORT_EVERY)
        } else {
            go.milliseconds.or(on_clock).map(Duration::from_millis)
        };
        if time.is_none() && go.nodes.is_none() {
            return self.agent.think_with(|own| own.flag(stop.clone()));
        }
        let limit = Limit::default().flag(stop.clone()).nodes(go.nodes.unwrap_or(u64::MAX));
        self.agent.think_until(&limit.time(time.unwrap_or(Duration::MAX)))
    }
}
