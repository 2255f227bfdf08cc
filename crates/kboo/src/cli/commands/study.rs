//! `kboo study`: openings, rule changes, one game, and style.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::ProgressBar;
use kboo_arena::telling::standing;
use kboo_arena::{Builtin, LEVELS, MAX_MILLISECONDS, PlayerSpec};
use kboo_net::Checkpoint;
use kboo_solve::Tables;
use kboo_study::{Findings, Progress, game, is_edited, is_report, openings, rules, sealed, style};
use kboo_util::files::{set_aside, write_atomically};
use kboo_util::{Error, Result, Setting};

use super::options::{DEFAULT_PLAYER, Shared, Start, write_result};
use super::records::Games;
use crate::cli::progress::progress_bar;
use crate::cli::terminal::{log, say, say_json};

/// A run's networks are studied with this many simulations a move, and at most this many of them.
const RUN_NODES: u64 = 200;
const RUN_NETWORKS: usize = 10;

/// Answers questions about a game: its openings, its rules, one game of it, or the style of its players
#[derive(clap::Args)]
#[command(after_help = "Example:\n  kboo study openings --game oware --out openings.html")]
pub struct Arguments {
    #[command(subcommand)]
    study: Study,
    /// Also writes a page with pictures (FILE.html), or the first picture alone (FILE.svg)
    #[arg(long, global = true, value_name = "FILE")]
    out: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Study {
    Openings(Openings),
    Rules(Rules),
    Game(Game),
    Style(Style),
}

fn games() -> clap::builder::RangedI64ValueParser<u32> {
    clap::value_parser!(u32).range(1..=1_000_000)
}

fn milliseconds() -> clap::builder::RangedU64ValueParser {
    clap::value_parser!(u64).range(0..=MAX_MILLISECONDS)
}

/// Ranks every first move and reply: proven where the solver reaches, else by search and varied games
#[derive(clap::Args)]
#[command(after_help = "Example:\n  kboo study openings --game oware --out openings.html")]
struct Openings {
    /// Whose search values each position; at skill 0.7 it also plays the varied games
    #[arg(long, default_value = "champion,nodes=200000")]
    player: String,
    /// The varied games after each reply; the start and each first move get three times as many
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = games())]
    games: u32,
    /// The solver's milliseconds for each of its tasks: margins, their lines, and results
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = milliseconds())]
    ms: u64,
    /// Endgame tables for the solver [default: those that it needs, built in memory]
    #[arg(long, value_name = "FILE")]
    tables: Option<PathBuf>,
    #[command(flatten)]
    start: Start,
}

/// Shows the first player's advantage under each change of rules: solved, or else briefly trained
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  kboo study rules --vary seeds=1,2,3,4 --vary skip_origin=true,false\n  \
                        kboo study rules --vary houses=6,8,10 --vary laps=1,5000 --out rules.html"
)]
struct Rules {
    /// An option of the rule table and its values; several give every combination, up to 1,000
    #[arg(long, value_name = "KEY=A,B", default_value = "seeds=1,2,3,4")]
    vary: Vec<String>,
    /// The solver's milliseconds for each table's margin, and as many for each try at its result
    #[arg(long, value_name = "N", default_value_t = 3000, value_parser = milliseconds())]
    ms: u64,
    /// The seconds of training for each table whose margin is not proven; 0 only proves
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(0..=86_400))]
    seconds: u32,
    /// The varied games of each network that is trained
    #[arg(long, value_name = "N", default_value_t = 400, value_parser = games())]
    games: u32,
    /// The folder that keeps results, so that a stopped study goes on
    #[arg(long, value_name = "DIR", default_value = "checkpoints/studies")]
    cache: PathBuf,
}

/// Annotates a game turn by turn: one of a file, or a new one between two players
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  kboo study game --out game.html\n  kboo study game games.ogn --number 2"
)]
struct Game {
    /// A file of records (.ogn)
    #[arg(conflicts_with_all = ["south", "north"])]
    file: Option<PathBuf>,
    /// Which game of the file, counting from 1
    #[arg(long, value_name = "N", default_value_t = 1, requires = "file")]
    number: usize,
    /// Who plays South in a new game
    #[arg(long, value_name = "PLAYER", default_value = "level=7")]
    south: String,
    /// Who plays North in it
    #[arg(long, value_name = "PLAYER", default_value = "level=7")]
    north: String,
    /// Who judges the moves
    #[arg(long, default_value = DEFAULT_PLAYER)]
    player: String,
    /// Prints a diagram of every turn, as the page has, and not only of the mistakes
    #[arg(long)]
    diagrams: bool,
}

/// Shows how points are won at each strength: by catches, or by the seeds held at the end
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  kboo study style --out style.html\n  kboo study style --run checkpoints/kboo"
)]
struct Style {
    /// Each plays against itself [default: level=1 to level=10]
    #[arg(value_name = "PLAYER", num_args = 1..=200, conflicts_with = "run")]
    players: Vec<String>,
    /// Takes up to ten networks from this run folder's history instead
    #[arg(long, value_name = "DIR")]
    run: Option<PathBuf>,
    /// The games of each player
    #[arg(long, value_name = "N", default_value_t = 50, value_parser = games())]
    games: u32,
}

struct Bar(ProgressBar);

impl Progress for Bar {
    fn stage(&self, what: &str, steps: usize) {
        if self.0.is_hidden() {
            log(what);
        }
        self.0.reset();
        self.0.set_length(steps as u64);
        self.0.set_message(what.to_owned());
    }

    fn step(&self) {
        self.0.inc(1);
    }

    fn notice(&self, text: &str) {
        self.0.suspend(|| log(text));
    }
}

pub fn run(Arguments { study, out }: &Arguments, shared: &Shared) -> Result<()> {
    out.iter().try_for_each(|path| check_out(path))?;
    let bar =
        &Bar(progress_bar(1, "{pos}/{len} {elapsed} {wide_msg}")
            .with_finish(indicatif::ProgressFinish::AndClear));
    let out = out.as_deref();
    match study {
        Study::Openings(study) => tell(&study.run(shared, bar)?, out, shared, bar),
        Study::Rules(study) => tell(&study.run(shared, bar)?, out, shared, bar),
        Study::Game(study) => tell(&study.run(shared, bar)?, out, shared, bar),
        Study::Style(study) => tell(&study.run(shared, bar)?, out, shared, bar),
    }
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// Refuses, before any work is done, a file that is of another kind or has no place.
fn check_out(path: &Path) -> Result<()> {
    let fault = if !["html", "htm", "svg"].iter().any(|kind| has_extension(path, kind)) {
        "its name must end in .html or .svg"
    } else if path.is_dir() {
        "it is a folder"
    } else if path.parent().is_some_and(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
        "its folder does not exist"
    } else if holds_other_work(path) {
        "a study did not write this file, so it is left as it is; remove it, or choose another name"
    } else {
        return Ok(());
    };
    Err(Error::Input(format!("--out {}: {fault}", path.display())))
}

/// Whether a file is there that is neither empty nor an earlier study's.
fn holds_other_work(path: &Path) -> bool {
    let mut start = Vec::new();
    let read =
        path.is_file().then(|| File::open(path).and_then(|file| file.take(1024).read_to_end(&mut start)));
    matches!(read, Some(Ok(1..))) && !is_report(&String::from_utf8_lossy(&start))
}

fn tell(findings: &impl Findings, out: Option<&Path>, shared: &Shared, bar: &Bar) -> Result<()> {
    bar.0.finish_and_clear();
    let report = findings.report();
    let write = |path| {
        let text = if has_extension(path, "svg") { report.first_plot().to_owned() } else { report.page() };
        if holds_other_work(path) {
            return write_result(path, &sealed(&text)).map(drop);
        } else if Path::is_file(path)
            && std::fs::read(path).is_ok_and(|old| is_edited(&String::from_utf8_lossy(&old)))
        {
            log(set_aside(path)?);
        }
        write_atomically(path, sealed(&text).as_bytes())
    };
    // The file comes first, since a closed pipe ends the program; the result is printed even if it fails.
    let written = out.map_or(Ok(()), write);
    if shared.json {
        say_json(findings);
    } else {
        say(&report);
    }
    written
}

/// A player whose values can be trusted to rank moves.
fn judge(text: &PlayerSpec, rules: &kboo_rules::Rules) -> Result<Builtin> {
    Some(text.resolve(rules)?).filter(Builtin::searches).ok_or_else(|| {
        Error::Input(format!("--player {text}: a judge must search and play its best, as `champion` does"))
    })
}

impl Openings {
    fn run(&self, shared: &Shared, bar: &Bar) -> Result<openings::Openings> {
        let players = [PlayerSpec::parse(&self.player)?];
        let record = &self.start.record(&shared.rules(&players)?)?;
        let tables = self.tables.as_deref().map(Tables::open).transpose()?;
        tables.iter().try_for_each(|tables| tables.check_rules(record.rules(), "of --tables"))?;
        if record.game().is_over() {
            return Err(Error::Input(format!("there is no move to study. {}", standing(&record.game()))));
        }
        let player = &judge(&players[0], record.rules())?;
        let (solver_time, games) = (Duration::from_millis(self.ms), self.games as usize);
        let seed = shared.fixed_seed();
        openings::Plan { record, player, tables: tables.as_ref(), solver_time, games, seed }.run(bar)
    }
}

impl Rules {
    fn run(&self, shared: &Shared, bar: &Bar) -> Result<rules::Comparison> {
        let plan = rules::Plan {
            base: &shared.rules(&[])?,
            varied: &self.vary,
            solver_time: Duration::from_millis(self.ms),
            training_time: Duration::from_secs(self.seconds.into()),
            games: self.games as usize,
            seed: shared.fixed_seed(),
            cache: &self.cache,
        };
        plan.run(bar)
    }
}

impl Game {
    fn run(&self, shared: &Shared, bar: &Bar) -> Result<game::Annotated> {
        let players = [
            PlayerSpec::parse(&self.player)?,
            PlayerSpec::parse(&self.south)?,
            PlayerSpec::parse(&self.north)?,
        ];
        let record = match &self.file {
            Some(path) => Games::read(path, shared, &players)?.pick_and_tell(self.number)?,
            None => {
                let rules = shared.rules(&players)?;
                judge(&players[0], &rules)?;
                let [south, north] = [&players[1].resolve(&rules)?, &players[2].resolve(&rules)?];
                bar.stage("playing", 1);
                game::play(&rules, [south, north], shared.fixed_seed())?
            }
        };
        let (judge, levels) = (&judge(&players[0], record.rules())?, &kboo_arena::Levels::of(record.rules()));
        game::Plan { record: &record, judge, levels, all_diagrams: self.diagrams }.run(bar)
    }
}

impl Style {
    fn run(&self, shared: &Shared, bar: &Bar) -> Result<style::Style> {
        let players: Vec<PlayerSpec> = match &self.run {
            Some(folder) => history(folder)?,
            None if self.players.is_empty() => (1..=LEVELS).map(PlayerSpec::level).collect(),
            None => self.players.iter().map(|text| PlayerSpec::parse(text)).collect::<Result<_>>()?,
        };
        let rules = &shared.rules(&players)?;
        let players = &super::options::resolve_all(&players, rules)?;
        style::Plan { rules, players, games: self.games as usize, seed: shared.fixed_seed() }.run(bar)
    }
}

/// A run's networks, oldest first. Of a long history, those at even ratios, since learning slows down.
fn history(folder: &Path) -> Result<Vec<PlayerSpec>> {
    let kept = Checkpoint::iterations(folder)?;
    let mut places: Vec<usize> = Vec::new();
    for step in 0..RUN_NETWORKS {
        let place = (kept.len() as f64).powf(step as f64 / (RUN_NETWORKS - 1) as f64).round() as usize - 1;
        places.push(place.max(places.last().map_or(0, |last| last + 1)));
    }
    let player = |&iteration: &u64| {
        let settings = [("iteration", iteration), ("nodes", RUN_NODES)]
            .map(|(key, value)| Setting::new(key, value as i64, "--run"));
        Ok(PlayerSpec::network(folder, &settings)?.named(&format!("iteration {iteration}")))
    };
    places.into_iter().filter_map(|place| kept.get(place)).map(player).collect()
}
