//! The arrays that a batch of games is shown in. Each game is written right after its move, while
//! it is in the cache.

use kboo_env::{Encoder, Features};
use numpy::{Element, PyArray, PyArray1, PyArray2, PyArrayMethods, PyReadwriteArray, ndarray::Dimension};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{Row, Rows, write_mask, write_observation};
use crate::slot::{Settings, Slot};

/// What Gymnasium's `step` gives: observations, rewards, terminated, truncated and info.
pub type Step<'py> = (Rows<'py, i8>, Row<'py, f32>, Row<'py, bool>, Row<'py, bool>, Bound<'py, PyDict>);

pub struct Frame<'a> {
    encoder: &'a Encoder,
    widths: [usize; 2],
    observations: &'a mut [i8],
    masks: &'a mut [i8],
    seats: &'a mut [i64],
    rewards: &'a mut [f32],
    terminated: &'a mut [bool],
    truncated: &'a mut [bool],
}

impl Frame<'_> {
    /// Makes the arrays for `count` games, which `fill` must each show once.
    pub fn with<'py>(
        py: Python<'py>,
        encoder: &Encoder,
        count: usize,
        fill: impl FnOnce(&mut Frame) -> PyResult<()>,
    ) -> PyResult<Step<'py>> {
        fn cells<'a, T: Element, D: Dimension>(array: &'a mut PyReadwriteArray<T, D>) -> &'a mut [T] {
            array.as_slice_mut().expect("a new array is in one piece")
        }
        let widths = [encoder.size(), encoder.rules().action_count()];
        let [observations, masks] = widths.map(|width| PyArray2::zeros(py, [count, width], false));
        let [terminated, truncated] = [(); 2].map(|()| PyArray1::zeros(py, count, false));
        let (seats, rewards) = (PyArray1::zeros(py, count, false), PyArray1::zeros(py, count, false));
        fill(&mut Frame {
            encoder,
            widths,
            observations: cells(&mut observations.readwrite()),
            masks: cells(&mut masks.readwrite()),
            seats: cells(&mut seats.readwrite()),
            rewards: cells(&mut rewards.readwrite()),
            terminated: cells(&mut terminated.readwrite()),
            truncated: cells(&mut truncated.readwrite()),
        })?;
        let (info, every) = (PyDict::new(py), vec![true; count]);
        info.set_item(intern!(py, "action_mask"), masks)?;
        info.set_item(intern!(py, "_action_mask"), PyArray::from_slice(py, &every))?;
        info.set_item(intern!(py, "seat"), seats)?;
        info.set_item(intern!(py, "_seat"), PyArray::from_slice(py, &every))?;
        Ok((observations, rewards, terminated, truncated, info))
    }

    /// `features` is room to work in. On the caller's stack, the compiler sees that it overlaps nothing.
    #[inline(always)]
    pub fn show(
        &mut self,
        at: usize,
        slot: &Slot,
        settings: &Settings,
        reward: f32,
        features: &mut Features,
    ) {
        let ([size, actions], viewer) = (self.widths, slot.viewer(settings));
        let row = &mut self.observations[at * size..][..size];
        write_observation(self.encoder, (slot.position.game.state(), viewer), features, row);
        write_mask(slot.legal(), &mut self.masks[at * actions..][..actions]);
        (self.seats[at], self.rewards[at]) = (viewer as i64, reward);
        (self.terminated[at], self.truncated[at]) = (slot.is_terminated, slot.is_truncated);
    }
}
