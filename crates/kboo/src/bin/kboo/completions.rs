//! `kboo completions`: what a shell needs to complete the commands of either program.

use clap::CommandFactory;
use clap_complete::Shell;
use kboo_cli::terminal::say;
use kboo_engine::Result;

/// Prints the script with which a shell completes commands and options
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  source <(kboo completions bash; kboo completions bash trainer)\n  \
                        kboo completions fish > ~/.config/fish/completions/kboo.fish")]
pub struct Arguments {
    /// Your shell
    #[arg(ignore_case = true)]
    shell: Shell,
    /// The program to complete
    #[arg(value_parser = ["kboo", "trainer"], default_value = "kboo")]
    program: String,
}

pub fn run(Arguments { shell, program }: &Arguments) -> Result<()> {
    let mut command =
        if program == "kboo" { crate::Arguments::command() } else { kboo_cli::trainer::command() };
    // The library panics if its writer fails, as a closed pipe does.
    let mut script = Vec::new();
    clap_complete::generate(*shell, &mut command, program, &mut script);
    say(String::from_utf8_lossy(&script).trim_end());
    Ok(())
}
