//! `kboo completions`: what a shell needs to complete the commands of either program.

use clap_complete::Shell;
use kboo_util::{Error, Result};

use crate::cli::terminal::say;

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

pub fn run(Arguments { shell, program }: &Arguments, kboo: clap::Command) -> Result<()> {
    let mut command = match program.as_str() {
        #[cfg(feature = "train")]
        "trainer" => crate::cli::trainer::command(),
        "kboo" => kboo,
        _ => {
            return Err(Error::Input(format!("this build has no `{program}`; it needs the feature `train`")));
        }
    };
    // The library panics if its writer fails, as a closed pipe does.
    let mut script = Vec::new();
    clap_complete::generate(*shell, &mut command, program, &mut script);
    say(String::from_utf8_lossy(&script).trim_end());
    Ok(())
}
