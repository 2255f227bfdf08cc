//! `trainer`: trains a network by self-play.

mod allocator;

fn main() -> std::process::ExitCode {
    kboo::cli::trainer::main(std::env::args_os().collect()).into()
}
