//! The command line of `kboo`, which the program and the Python package share. It is no part of the
//! library's stable interface.

mod analyze;
#[cfg(feature = "train")]
mod bench;
mod completions;
mod config;
mod contest;
#[cfg(feature = "train")]
mod device;
mod engine;
mod exploit;
mod export;
mod games;
mod info;
mod options;
mod play;
mod prove;
mod rate;
mod records;
mod replay;
mod results;
#[cfg(feature = "web")]
mod serve;
mod solve;
#[cfg(feature = "study")]
mod study;
mod suite;
mod tables;
mod times;
mod verify;

use std::ffi::OsString;

use clap::{CommandFactory, Parser, Subcommand};
use kboo_util::{Result, thread_pool};

use self::options::Shared;
use crate::cli::terminal::exit_status;

const PLAYERS: &str = "\
Players (a kind, then settings after commas):
  human  random  greedy  alphabeta,depth=8  rollouts,nodes=1000
  champion, the network that ships for the game
  level=1 to level=12, from a beginner to the champion with a long search
  PATH, a checkpoint or a run folder: checkpoints/kboo,nodes=200  checkpoints/kboo,iteration=100
  uci,command=PROGRAM, an outside engine
  Those that search take nodes=N (simulations a move), ms=N and tables=FILE.
  Networks also take adapt=true, to play the opponent as well as the board,
  and transfer=true, to play under other rules than their own.

Example:
  kboo play --game oware --opponent level=3";

/// Plays, analyses and measures Kboo and its mancala family.
#[derive(Parser)]
#[command(name = "kboo", version, after_help = PLAYERS)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Subcommand)]
enum Command {
    Play(play::Arguments),
    #[command(alias = "analyse")]
    Analyze(analyze::Arguments),
    #[cfg(feature = "web")]
    Serve(serve::Arguments),
    Match(contest::MatchArguments),
    Tournament(contest::TournamentArguments),
    Rate(rate::Arguments),
    #[command(subcommand)]
    Suite(suite::Command),
    Exploit(exploit::Arguments),
    Info(info::Arguments),
    Export(export::Arguments),
    Engine(engine::Arguments),
    Replay(replay::Arguments),
    Perft(replay::PerftArguments),
    Solve(solve::Arguments),
    Verify(verify::Arguments),
    #[command(subcommand)]
    Tables(tables::Command),
    #[cfg(feature = "study")]
    Study(study::Arguments),
    Games(games::Arguments),
    Config(config::Arguments),
    #[cfg(feature = "train")]
    Bench(bench::Arguments),
    #[cfg(feature = "train")]
    Device(device::Arguments),
    Completions(completions::Arguments),
}

/// Runs the program with these `words`, of which the first is its name, and gives its exit status.
pub fn main(words: Vec<OsString>) -> u8 {
    exit_status(run(&Arguments::parse_from(engine::by_name(words))))
}

fn run(Arguments { command, shared }: &Arguments) -> Result<()> {
    let pool = || thread_pool(shared.threads());
    match command {
        Command::Play(arguments) => pool()?.install(|| play::run(arguments, shared)),
        Command::Analyze(arguments) => pool()?.install(|| analyze::run(arguments, shared)),
        #[cfg(feature = "web")]
        Command::Serve(arguments) => serve::run(arguments, shared),
        Command::Match(arguments) => pool()?.install(|| contest::run_match(arguments, shared)),
        Command::Tournament(arguments) => pool()?.install(|| contest::run_tournament(arguments, shared)),
        Command::Rate(arguments) => pool()?.install(|| rate::run(arguments, shared)),
        Command::Suite(command) => pool()?.install(|| suite::run(command, shared)),
        Command::Exploit(arguments) => pool()?.install(|| exploit::run(arguments, shared)),
        Command::Info(arguments) => info::run(arguments, shared),
        Command::Export(arguments) => export::run(arguments, shared),
        Command::Engine(arguments) => engine::run(arguments, shared),
        Command::Replay(arguments) => replay::run(arguments, shared),
        Command::Perft(arguments) => replay::run_perft(arguments, shared),
        Command::Solve(arguments) => pool()?.install(|| solve::run(arguments, shared)),
        Command::Verify(arguments) => pool()?.install(|| verify::run(arguments, shared)),
        Command::Tables(command) => pool()?.install(|| tables::run(command, shared)),
        #[cfg(feature = "study")]
        Command::Study(arguments) => pool()?.install(|| study::run(arguments, shared)),
        Command::Games(arguments) => games::run(arguments, shared),
        Command::Config(arguments) => config::run(arguments, shared),
        Command::Completions(arguments) => completions::run(arguments, Arguments::command()),
        #[cfg(feature = "train")]
        Command::Bench(arguments) => pool()?.install(|| bench::run(arguments, shared)),
        #[cfg(feature = "train")]
        Command::Device(arguments) => device::run(arguments, shared),
    }
}
