//! `kboo export`: a network for other programs.

use std::path::PathBuf;

use kboo_arena::PlayerSpec;
use kboo_net::{Head, OnnxOutputs, export_onnx};
use kboo_util::{Error, Result};
use serde_json::json;

use super::options::Shared;
use crate::cli::terminal::{say, say_json};

/// Writes a player's network as an ONNX model, without its search
///
/// The input is `observation`, and the outputs are `logits` and `value`. The metadata holds the rules and the encoding.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  kboo export checkpoints/kboo --out kboo.onnx\n  kboo export champion --game oware --out oware.onnx"
)]
pub struct Arguments {
    /// A checkpoint, a run folder or `champion`
    player: String,
    /// The file to write, whose name ends in .onnx
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Adds the outputs `wdl` and `margin`, where the network has those heads
    #[arg(long)]
    all_heads: bool,
}

pub fn run(Arguments { player, out, all_heads }: &Arguments, shared: &Shared) -> Result<()> {
    let spec = PlayerSpec::parse(player)?;
    let rules = &shared.rules(std::slice::from_ref(&spec))?;
    let spec = spec.resolve(rules)?;
    let network = spec.network().ok_or_else(|| {
        Error::Input(format!("`{spec}` has no network for {rules}, so there is nothing to export"))
    })?;
    let outputs = if *all_heads { OnnxOutputs::AllHeads } else { OnnxOutputs::LogitsAndValue };
    export_onnx(network.weights(), outputs, out)?;
    let (size, actions) = (network.weights().encoder().size(), rules.action_count());
    let weights = network.weights().architecture().weight_count(rules);
    if shared.json {
        say_json(json!({
            "file": out.display().to_string(), "rules": rules.to_string(), "observation_size": size, "actions": actions,
            "weights": weights,
        }));
    } else {
        let others =
            network.weights().architecture().heads().filter(|head| matches!(head, Head::Wdl | Head::Margin));
        let more: String =
            others.filter(|_| *all_heads).map(|head| format!(", and `{}`", head.name())).collect();
        say(format_args!(
            "{}: {weights} weights for {rules}, from an observation of {size} numbers to {actions} logits and a value{more}",
            out.display()
        ));
    }
    Ok(())
}
