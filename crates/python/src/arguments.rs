//! Checking what Python passes, and warning of what does nothing.

use pyo3::exceptions::{PyOverflowError, PyValueError};
use pyo3::import_exception;
use pyo3::prelude::*;

import_exception!(kboo._errors, WrongTypeError);
import_exception!(kboo._errors, TooLargeError);

/// A whole number. Whatever else is passed for it raises a `ValueError`.
#[derive(Clone, Copy, Debug)]
pub struct Whole(pub i64);

impl<'py> FromPyObject<'_, 'py> for Whole {
    type Error = PyErr;

    #[inline]
    fn extract(given: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        given.extract().map(Self).map_err(|cause: PyErr| {
            let given = given
                .repr()
                .map(|text| kboo_util::excerpt(&text.to_string()))
                .map_or("that".to_owned(), String::from);
            Python::attach(|py| match cause.is_instance_of::<PyOverflowError>(py) {
                true => TooLargeError::new_err(format!("{given} is far out of range")),
                false => WrongTypeError::new_err(format!("a whole number is needed, not {given}")),
            })
        })
    }
}

impl Whole {
    /// The number, which must lie in a range. `name` is its argument's.
    pub fn within(self, name: &str, low: u64, high: u64) -> PyResult<u64> {
        let refusal =
            || PyValueError::new_err(format!("`{name}` must be from {low} to {high}, not {}", self.0));
        u64::try_from(self.0).ok().filter(|number| (low..=high).contains(number)).ok_or_else(refusal)
    }
}

/// Issues a `UserWarning`.
pub fn warn(py: Python, text: &str) -> PyResult<()> {
    py.import("warnings")?.call_method1("warn", (text,)).map(drop)
}
