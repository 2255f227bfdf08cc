//! `kboo`: plays, analyses and measures.

mod allocator;

fn main() -> std::process::ExitCode {
    kboo::cli::commands::main(std::env::args_os().collect()).into()
}
