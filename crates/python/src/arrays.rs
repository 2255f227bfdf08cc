//! Observations and masks as numpy arrays.

use kboo_env::{Encoder, Features};
use kboo_rules::{Actions, Player, State};
use numpy::{Element, PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;

pub type Row<'py, T> = Bound<'py, PyArray1<T>>;
pub type Rows<'py, T> = Bound<'py, PyArray2<T>>;

/// An array of zeros, in which `write` fills a row for each item.
pub fn rows<'py, T: Element, I>(
    py: Python<'py>,
    items: impl ExactSizeIterator<Item = I>,
    width: usize,
    mut write: impl FnMut(I, &mut [T]),
) -> Rows<'py, T> {
    let array = PyArray2::zeros(py, [items.len(), width], false);
    let mut cells = array.readwrite();
    let rows = cells.as_slice_mut().expect("a new array is in one piece").chunks_exact_mut(width);
    items.zip(rows).for_each(|(item, row)| write(item, row));
    drop(cells);
    array
}

/// Each state from one player's side, `[states, observation size]`.
pub fn observations<'py, 'a>(
    py: Python<'py>,
    encoder: &Encoder,
    states: impl ExactSizeIterator<Item = (&'a State, Player)>,
) -> Rows<'py, i8> {
    let mut features = Features::default();
    rows(py, states, encoder.size(), |seen, row| write_observation(encoder, seen, &mut features, row))
}

pub fn observation<'py>(py: Python<'py>, encoder: &Encoder, state: &State, player: Player) -> Row<'py, i8> {
    let mut row = vec![0; encoder.size()];
    write_observation(encoder, (state, player), &mut Features::default(), &mut row);
    PyArray1::from_slice(py, &row)
}

/// Sets the ones in a row of zeros. `features` is room to work in.
#[inline(always)]
pub fn write_observation(
    encoder: &Encoder,
    (state, player): (&State, Player),
    features: &mut Features,
    row: &mut [i8],
) {
    encoder.encode_for(state, player, features);
    features.iter().for_each(|&place| row[usize::from(place)] = 1);
}

#[inline(always)]
pub fn write_mask<T: From<bool>>(legal: Actions, row: &mut [T]) {
    row.iter_mut().enumerate().for_each(|(action, entry)| *entry = (legal.bits() >> action & 1 == 1).into());
}

/// `[sets, actions]`
pub fn masks<T: Element + From<bool>>(
    py: Python<'_>,
    actions: usize,
    legal: impl ExactSizeIterator<Item = Actions>,
) -> Rows<'_, T> {
    rows(py, legal, actions, write_mask)
}

pub fn mask<T: Element + From<bool> + Copy>(py: Python<'_>, actions: usize, legal: Actions) -> Row<'_, T> {
    let row = &mut [false.into(); kboo_engine::search::MAX_ACTIONS][..actions];
    write_mask(legal, row);
    PyArray1::from_slice(py, row)
}
