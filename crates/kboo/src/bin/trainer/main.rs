//! `trainer`: trains a network by self-play.

#[path = "../allocator.rs"]
mod allocator;

fn main() -> std::process::ExitCode {
    kboo_cli::trainer::main().into()
}
