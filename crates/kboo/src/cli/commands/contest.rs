//! `kboo match` and `kboo tournament`.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use indicatif::ProgressBar;
use kboo_arena::PlayerSpec;
use kboo_arena::{
    Match, MatchEnding, MatchGame, Opening, Player, Sprt, SprtVerdict, Standing, Summary, Tournament,
    read_openings, shuffle_openings,
};
use kboo_rules::Rules;
use kboo_run::rules_of_records;
use kboo_util::{Error, Result};
use serde_json::json;

use super::options::{Shared, resolve};
use super::records::RecordFile;
use super::times;
use crate::cli::openings::{Balance, seat_advice, seats_in_tournament};
use crate::cli::progress::games_bar;
use crate::cli::terminal::{log, say, say_json, stop_on_ctrl_c};

const DEFAULT_GAMES: usize = 100;
/// The most games of a sequential test, unless `--games` says otherwise.
const SPRT_GAMES: usize = 10_000;

#[derive(clap::Args)]
pub struct Schedule {
    /// The games between two players; each opening is played from both seats [default: 100]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    games: Option<u32>,
    /// Records, or a position a line with perhaps `moves` after it; a longer book is sampled [default: even ones of a few random moves]
    #[arg(long, value_name = "FILE")]
    openings: Option<PathBuf>,
    #[command(flatten)]
    balance: Balance,
}

impl Schedule {
    fn games(&self, default: usize) -> usize {
        self.games.map_or(default, |games| games as usize)
    }

    /// The rules of `--game`, else of a network, else of the book.
    fn rules(&self, players: &[PlayerSpec], shared: &Shared) -> Result<Rules> {
        let named = shared
            .given_rules()?
            .map_or_else(|| PlayerSpec::needed_rules(players), |rules| Ok(Some(rules)))?;
        named
            .or_else(|| rules_of_records(self.openings.as_deref()?).ok()?)
            .map_or_else(|| shared.rules(players), Ok)
    }

    /// The openings for so many games, of which a sequential test `may_stop` early.
    fn openings(&self, rules: &Rules, games: usize, may_stop: bool, seed: u64) -> Result<Vec<Opening>> {
        let mut given = self.openings.as_deref().map(|path| read_openings(rules, path)).transpose()?;
        if let Some(book) = given.as_mut().filter(|book| may_stop || book.len() > games.div_ceil(2)) {
            shuffle_openings(book, seed);
        }
        self.balance.openings(rules, given, games, seed)
    }

    fn is_balanced(&self) -> bool {
        self.balance.is_balanced(self.openings.is_some())
    }
}

fn parse_sprt(text: &str) -> Result<Sprt> {
    let elos =
        text.split_once(',').and_then(|(low, high)| low.trim().parse().ok().zip(high.trim().parse().ok()));
    let (elo0, elo1) =
        elos.ok_or_else(|| Error::Input("it must be two Elo differences, such as 0,20".to_owned()))?;
    Sprt::new(elo0, elo1)
}

/// Plays two players against each other, and gives the first one's score with its 95% interval
#[derive(clap::Args)]
#[command(after_help = "Example:\n  kboo match checkpoints/kboo,nodes=200 alphabeta,depth=8 --games 400")]
pub struct MatchArguments {
    /// The player whose results are reported
    #[arg(value_name = "PLAYER")]
    first: String,
    /// Its opponent
    #[arg(value_name = "OPPONENT")]
    second: String,
    #[command(flatten)]
    schedule: Schedule,
    /// Stops once it is clear whether the player leads by at most ELO0 or at least ELO1, after 10,000 games at
    /// the most unless --games is given
    #[arg(long, value_name = "ELO0,ELO1", allow_hyphen_values = true, value_parser = parse_sprt)]
    sprt: Option<Sprt>,
    /// Adds the games to this file of records (.ogn)
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
}

pub fn run_match(arguments: &MatchArguments, shared: &Shared) -> Result<()> {
    let players = [PlayerSpec::parse(&arguments.first)?, PlayerSpec::parse(&arguments.second)?];
    let (rules, seed, schedule) =
        (&arguments.schedule.rules(&players, shared)?, shared.seed(), &arguments.schedule);
    let games = schedule.games(if arguments.sprt.is_some() { SPRT_GAMES } else { DEFAULT_GAMES });
    let players = [resolve(&players[0], rules)?, resolve(&players[1], rules)?];
    let openings = &schedule.openings(rules, games, arguments.sprt.is_some(), seed)?;
    let tells_times = times::matter(&players);
    let players = players.map(Player::from);
    let file = arguments.save.as_deref().map(|path| RecordFile::open(path, rules)).transpose()?;
    let (bar, half_points, stop) = (games_bar(games), AtomicU64::new(0), stop_on_ctrl_c()?);
    let plan = Match::new(rules, players.each_ref(), games).openings(openings).seed(seed).stop_on(&stop);
    let played = arguments.sprt.into_iter().fold(plan, Match::sprt).play_with(|game| {
        half_points.fetch_add((2.0 * game.points()) as u64, Ordering::Relaxed);
        count(&bar, game);
        let score = half_points.load(Ordering::Relaxed) as f64 / (2 * bar.position()) as f64;
        bar.set_message(format!("score {score:.3}"));
        true
    })?;
    bar.finish_and_clear();
    if played.len() < games && stop.is_requested() {
        log(format_args!("Stopped after {} of {games} games.", played.len()));
    }
    let save = |mut file: RecordFile| {
        file.write(
            &played.iter().map(|game| game.record(rules, players.each_ref())).collect::<Result<Vec<_>>>()?,
        )
    };
    // The result is worth printing even if its games cannot be saved.
    let saved = file.map_or(Ok(()), save);
    let Some(summary) = Summary::of(&played) else {
        return saved.and(Err(Error::Failed("the match was stopped before one game had ended".to_owned())));
    };
    if let Some(advice) = seat_advice(rules, schedule.is_balanced()).filter(|_| summary.is_decided_by_seats())
    {
        let (decided, pairs) = (summary.seat_decided_pairs, summary.games / 2);
        log(format_args!(
            "The seat decided {decided} of the {pairs} pairs of games: the same seat won both. {advice}"
        ));
    }
    times::warning(&players).into_iter().for_each(log);
    let test = arguments.sprt.map(|sprt| tell_test(sprt, &played));
    if shared.json {
        let mut result = json!(summary);
        result["players"] = players.iter().map(Player::to_string).collect();
        test.into_iter().for_each(|(_, test)| result["sprt"] = test);
        if tells_times {
            result["ms_per_move"] = players.iter().map(times::milliseconds).collect();
        }
        say_json(result);
    } else {
        say(format_args!("{} against {} at {rules}: {}", players[0], players[1], tell_summary(&summary)));
        tells_times.then(|| times::tell(&players)).into_iter().for_each(say);
        test.into_iter().for_each(|(sentence, _)| say(sentence));
    }
    saved
}

fn tell_summary(summary: &Summary) -> String {
    let Summary { games, distinct_games, wins, draws, losses, forfeits, seat_decided_pairs, .. } = *summary;
    let Summary { score, score_low, score_high, elo, elo_low, elo_high, .. } = *summary;
    let forfeits = if forfeits > 0 { format!("; {forfeits} of these by forfeit") } else { String::new() };
    format!(
        "{games} games, {distinct_games} distinct\n\
         wins {wins}, draws {draws}, losses {losses}{forfeits}\n\
         score {score:.3} (95% interval {score_low:.3} to {score_high:.3})\n\
         Elo {elo:+.0} (95% interval {elo_low:+.0} to {elo_high:+.0})\n\
         pairs won twice by the same seat: {seat_decided_pairs} of {}",
        games / 2
    )
}

/// How a sequential test has ended, as a sentence and as JSON.
fn tell_test(sprt: Sprt, games: &[MatchGame]) -> (String, serde_json::Value) {
    let ([elo0, elo1], llr, bound) = (sprt.elos(), sprt.llr(games), sprt.bound());
    let (accepted, verdict) = match sprt.verdict(games) {
        SprtVerdict::Higher => {
            (Some("elo1"), format!("passed: the lead is at least {elo1:+} Elo rather than at most {elo0:+}"))
        }
        SprtVerdict::Lower => {
            (Some("elo0"), format!("failed: the lead is at most {elo0:+} Elo rather than at least {elo1:+}"))
        }
        _ => (None, format!("undecided between {elo0:+} and {elo1:+} Elo")),
    };
    (
        format!("SPRT {verdict} (log-likelihood ratio {llr:+.2}; it ends at ±{bound:.2})"),
        json!({ "elo0": elo0, "elo1": elo1, "llr": llr, "bound": bound, "accepted": accepted }),
    )
}

/// Counts a game that has ended, and tells of a forfeit.
pub fn count(bar: &ProgressBar, game: &MatchGame) {
    if let MatchEnding::Forfeit(_, fault) = &game.ending {
        bar.suspend(|| log(fault));
    }
    bar.inc(1);
}

/// Plays every two players against each other, and fits one Elo scale whose mean is 0
#[derive(clap::Args)]
#[command(after_help = "Example:\n  kboo tournament greedy alphabeta,depth=4 rollouts,nodes=200 --games 200")]
pub struct TournamentArguments {
    /// Two to 200 players
    #[arg(value_name = "PLAYER", num_args = 2..=200, required = true)]
    players: Vec<String>,
    #[command(flatten)]
    schedule: Schedule,
}

pub fn run_tournament(arguments: &TournamentArguments, shared: &Shared) -> Result<()> {
    let players = arguments.players.iter().map(|text| PlayerSpec::parse(text)).collect::<Result<Vec<_>>>()?;
    let (rules, seed, schedule) =
        (&arguments.schedule.rules(&players, shared)?, shared.seed(), &arguments.schedule);
    let (games, players) = (schedule.games(DEFAULT_GAMES), super::options::resolve_all(&players, rules)?);
    let openings = &schedule.openings(rules, games, false, seed)?;
    let tells_times = times::matter(&players);
    let players = &players.into_iter().map(Player::from).collect::<Vec<_>>();
    let tournament = Tournament::new(rules, players, games).openings(openings).seed(seed);
    let bar = games_bar(tournament.total_games());
    let standings = tournament.play_with(|game| count(&bar, game))?;
    bar.finish_and_clear();
    seats_in_tournament(rules, &standings, schedule.is_balanced()).into_iter().for_each(log);
    tells_times.then(|| times::tell(players)).into_iter().chain(times::warning(players)).for_each(log);
    let mut rows: Vec<(&Player, Standing)> = players.iter().zip(standings).collect();
    rows.sort_by(|a, b| b.1.rating.elo.total_cmp(&a.1.rating.elo));
    let rows = rows.into_iter().map(|(player, Standing { rating, score, .. })| {
        (player.to_string(), rating.elo, rating.low, rating.high, score)
    });
    if shared.json {
        let row = |(player, elo, low, high, score)| json!({ "player": player, "elo": elo, "elo_low": low, "elo_high": high, "score": score });
        say_json(rows.map(row).collect::<Vec<_>>());
        return Ok(());
    }
    let row = |(player, elo, low, high, score): (_, f64, f64, f64, f64)| {
        vec![
            format!("{elo:+.0}"),
            format!("{low:+.0} to {high:+.0}"),
            format!("{score:.3}"),
            format!("{player}"),
        ]
    };
    say(kboo_util::Table::new(&["Elo", "95% interval", "score", "<player"], rows.map(row)));
    Ok(())
}
