//! A batch of observations, as the places of their ones.

use kboo_env::{Encoder, Features};
use kboo_rules::State;

/// For each position, the places of the ones in its observation.
#[derive(Clone, Debug)]
pub(crate) struct Sparse {
    pub encoder: Encoder,
    places: Vec<u16>,
    /// Where each position's places start, and then where the last one's end.
    bounds: Vec<usize>,
}

impl Sparse {
    pub fn new(encoder: &Encoder) -> Self {
        Self { encoder: encoder.clone(), places: Vec::new(), bounds: vec![0] }
    }

    pub fn of_rows<'a>(encoder: &Encoder, rows: impl ExactSizeIterator<Item = &'a [u16]>) -> Self {
        let mut sparse = Self::new(encoder);
        sparse.places.reserve(rows.len() * encoder.fields().len());
        rows.for_each(|row| sparse.push(row));
        sparse
    }

    pub fn of_states(encoder: &Encoder, states: &[State]) -> Self {
        let (mut sparse, mut features) = (Self::new(encoder), Features::default());
        for state in states {
            encoder.encode(state, &mut features);
            sparse.push(&features);
        }
        sparse
    }

    fn push(&mut self, row: &[u16]) {
        self.places.extend_from_slice(row);
        self.bounds.push(self.places.len());
    }

    pub fn append(&mut self, other: &Self) {
        self.bounds.extend(other.bounds[1..].iter().map(|bound| self.places.len() + bound));
        self.places.extend_from_slice(&other.places);
    }

    /// Adds positions that show nothing, until it has this many.
    pub fn pad(&mut self, positions: usize) {
        self.bounds.resize(positions + 1, self.places.len());
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    #[inline(always)]
    pub fn rows(&self) -> impl Iterator<Item = &[u16]> {
        self.bounds.windows(2).map(|bounds| &self.places[bounds[0]..bounds[1]])
    }

    /// The [`Encoder::lead`] of each position.
    pub fn leads(&self) -> Vec<f32> {
        let weights = self.encoder.lead_weights();
        self.rows().map(|places| places.iter().map(|&place| weights[usize::from(place)]).sum()).collect()
    }
}
