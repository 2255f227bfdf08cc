//! The order in which the kernel holds a layer's units.
//!
//! The kernel skips a pair of units only if both are zero. With the busiest units side by side, it can skip more.

use crate::Layer;
use crate::architecture::Role;

/// For each layer, its units in the kernel's order. `activity` says how often each unit is above zero.
pub(crate) fn orders(layers: &[Layer], roles: &[Role], activity: &[Vec<u32>]) -> Vec<Vec<usize>> {
    let order = |at: usize| {
        let mut order: Vec<usize> = (0..layers[at].outputs()).collect();
        if is_free(roles, at) {
            order.sort_by_key(|&unit| std::cmp::Reverse(activity[at][unit]));
        }
        order
    };
    (0..layers.len()).map(order).collect()
}

/// Whether the units of a layer matter only to the next one. The heads' do not, nor those that a residual block adds to.
pub(crate) fn is_free(roles: &[Role], at: usize) -> bool {
    roles[at] != Role::ClosesBlock && roles.get(at + 1).is_some_and(|&next| next != Role::OpensBlock)
}

/// The numbers at these places.
pub(crate) fn pick(numbers: &[f32], places: &[usize]) -> Vec<f32> {
    places.iter().map(|&place| numbers[place]).collect()
}

/// The layer with its inputs and its outputs in these orders.
pub(crate) fn reordered(layer: &Layer, inputs: &[usize], outputs: &[usize]) -> Layer {
    let rows: Vec<Vec<f32>> = inputs.iter().map(|&input| pick(layer.row(input), outputs)).collect();
    Layer { weight: rows.concat(), bias: pick(&layer.bias, outputs) }
}
