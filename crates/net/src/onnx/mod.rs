//! A network as an ONNX model, which other programs can run.

mod messages;

use std::path::Path;

use kboo_env::Encoder;
use kboo_util::files::write_atomically;
use kboo_util::{Error, Result};
use serde_json::json;

use self::messages::Graph;
use crate::architecture::Role;
use crate::{Head, Layer, Weights};

/// The version of the inputs, outputs and metadata that kboo gives a model.
const FORMAT: &str = "kboo onnx";
const VERSION: u32 = 1;

/// Which outputs an ONNX model has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OnnxOutputs {
    /// `logits` and `value`, which every network has.
    LogitsAndValue,
    /// After those, `wdl` and `margin` where the network has these heads.
    AllHeads,
}

/// Writes a network as an ONNX model, with its rules and its encoding in the metadata.
///
/// # Errors
/// [`Error::Input`] unless the name ends in `.onnx`, or if a file of that name is no earlier export, and
/// [`Error::Write`] if the file cannot be written.
pub fn export_onnx(weights: &Weights, outputs: OnnxOutputs, path: impl AsRef<Path>) -> Result<()> {
    let path = path.as_ref();
    if !is_named_onnx(path) {
        return Err(Error::Input(format!("{} must end in `.onnx`", path.display())));
    }
    let is_export = |bytes: &[u8]| {
        bytes.is_empty() || bytes.windows(FORMAT.len()).rev().any(|part| part == FORMAT.as_bytes())
    };
    if path.is_file() && !std::fs::read(path).is_ok_and(|bytes| is_export(&bytes)) {
        return Err(Error::Input(format!(
            "{} is no export of kboo's, so it is left as it is; choose another name",
            path.display()
        )));
    }
    let (mut graph, encoder) = (Graph::default(), weights.encoder());
    let observation = graph.input("observation", encoder.size());
    let trunk = add_trunk(&mut graph, weights, observation.clone());
    add_heads(&mut graph, weights, [&observation, &trunk], outputs);
    let fields = encoder.fields().iter().map(|field| json!([field.name, field.range.start, field.range.end]));
    let metadata = [
        ("format", FORMAT.to_owned()),
        ("format_version", VERSION.to_string()),
        ("rules", weights.rules().to_toml()),
        ("encoding", Encoder::VERSION.to_string()),
        ("fields", serde_json::Value::from_iter(fields).to_string()),
    ];
    write_atomically(path, &graph.into_model(&metadata))
}

pub(crate) fn is_named_onnx(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("onnx"))
}

fn add_layer(graph: &mut Graph, name: &str, layer: &Layer, input: &str) -> String {
    let weight = graph.floats(&format!("{name}.weight"), &[layer.inputs(), layer.outputs()], &layer.weight);
    let bias = graph.floats(&format!("{name}.bias"), &[layer.outputs()], &layer.bias);
    graph.node("Gemm", &[input, &weight, &bias], name)
}

/// Adds all layers before the heads, and gives the name of their last output.
fn add_trunk(graph: &mut Graph, weights: &Weights, mut input: String) -> String {
    let mut kept = String::new();
    let layers = weights.layers().iter().zip(weights.architecture().roles()).enumerate();
    for (at, (layer, role)) in layers.filter(|(_, (_, role))| *role != Role::Heads) {
        let name = format!("layers.{at}");
        let mut sums = add_layer(graph, &name, layer, &input);
        match role {
            Role::OpensBlock => kept = input,
            Role::ClosesBlock => sums = graph.node("Add", &[&sums, &kept], &format!("{name}.sum")),
            Role::Hidden | Role::Heads => {}
        }
        input = graph.node("Relu", &[&sums], &format!("{name}.relu"));
        if at == 0 && weights.architecture().squared {
            input = graph.node("Mul", &[&input, &input], &format!("{name}.square"));
        }
    }
    input
}

fn add_heads(graph: &mut Graph, weights: &Weights, [observation, trunk]: [&str; 2], outputs: OnnxOutputs) {
    let has_all = outputs == OnnxOutputs::AllHeads;
    for (head, layer) in weights.heads() {
        match head {
            Head::Policy => {
                add_layer(graph, "logits", &layer, trunk);
                graph.output("logits", Some(layer.outputs()));
            }
            Head::Wdl => {
                let logits = add_layer(graph, "wdl.logits", &layer, trunk);
                let chances = graph.node("Softmax", &[&logits], "wdl");
                let results = graph.floats("wdl.results", &[3], &[1.0, 0.0, -1.0]);
                graph.node("MatMul", &[&chances, &results], "value");
                graph.output("value", None);
                if has_all {
                    graph.output("wdl", Some(3));
                }
            }
            Head::Margin if !has_all => {}
            Head::Value | Head::Lead | Head::Margin => {
                let name = if head == Head::Lead { Head::Value } else { head }.name();
                let mut column = add_layer(graph, &format!("{name}.column"), &layer.columns(0..1), trunk);
                if head == Head::Lead {
                    let of_inputs =
                        Layer { weight: weights.encoder().lead_weights().to_vec(), bias: vec![0.0] };
                    let lead = add_layer(graph, "lead", &of_inputs, observation);
                    let slope = add_layer(graph, "value.slope", &layer.columns(1..2), trunk);
                    let product = graph.node("Mul", &[&slope, &lead], "value.of_lead");
                    column = graph.node("Add", &[&column, &product], "value.sum");
                }
                let axis = graph.integer(&format!("{name}.axis"), 1);
                let row = graph.node("Squeeze", &[&column, &axis], &format!("{name}.row"));
                graph.node("Tanh", &[&row], name);
                graph.output(name, None);
            }
        }
    }
}
