//! Products with a matrix of which most entries are 0, as those behind a ReLU are.

use burn::backend::tensor::FloatTensor;
use burn::backend::{Flex, TensorMetadata};
use kboo_search::{has_wide_vectors, with_wide_vectors};
use wide::{f32x8, u16x8};

use super::product::{Left, add_product, multiply_add, part};
use super::tensors::in_place;

/// Zeros are skipped if both factors are at least this wide. So many columns of a row stay in registers, or twice as many.
const TILE: usize = 32;

/// For each byte, the places of its set bits.
static SET_BITS: [[u16; 8]; 256] = {
    let (mut table, mut at) = ([[0; 8]; 256], 0usize);
    while at < 256 * 8 {
        let (byte, bit) = (at / 8, at % 8);
        table[byte][(byte & ((1 << bit) - 1)).count_ones() as usize] = bit as u16;
        at += 1;
    }
    table
};

/// A matrix, and the places in each row where it is not 0.
#[derive(Clone, Debug)]
pub(super) struct Nonzeros {
    matrix: FloatTensor<Flex>,
    places: Vec<u16>,
    /// Where each row's places start, and then where the last one's end. It is empty where skipping does not pay.
    bounds: Vec<usize>,
}

impl Nonzeros {
    /// Prepares `matrix` for products that have this many `columns`.
    pub fn new(matrix: FloatTensor<Flex>, columns: usize) -> Self {
        let (matrix, mut places, mut bounds) = (matrix.to_contiguous(), Vec::new(), Vec::new());
        let (numbers, width) = (in_place(&matrix), matrix.shape()[1]);
        if columns.is_multiple_of(TILE) && width.is_multiple_of(TILE) && has_wide_vectors() {
            let mut count = 0;
            places.resize(numbers.len(), 0);
            bounds.push(0);
            with_wide_vectors(
                #[inline(always)]
                || {
                    for row in numbers.chunks_exact(width) {
                        for (eight, first) in row.as_chunks().0.iter().zip((0..).step_by(8)) {
                            let byte = f32x8::from_array(*eight).simd_ne(f32x8::ZERO).to_bitmask() as u8;
                            let found = u16x8::from_array(SET_BITS[usize::from(byte)]) + u16x8::splat(first);
                            places[count..count + 8].copy_from_slice(&found.to_array());
                            count += byte.count_ones() as usize;
                        }
                        bounds.push(count);
                    }
                },
            );
        }
        Self { matrix, places, bounds }
    }

    pub fn numbers(&self) -> &[f32] {
        in_place(&self.matrix)
    }

    /// Each row, with the places where it is not 0.
    #[inline(always)]
    fn rows(&self) -> impl Iterator<Item = (&[f32], &[u16])> {
        let places = self.bounds.windows(2).map(|bounds| &self.places[bounds[0]..bounds[1]]);
        self.numbers().chunks_exact(self.matrix.shape()[1]).zip(places)
    }

    /// Adds `self · right` to `sums`. Both of those have this many `columns`.
    pub fn add_product(&self, sums: &mut [f32], right: &[f32], columns: usize) {
        if self.bounds.is_empty() {
            return add_product(sums, Left::Plain(self.numbers()), right, columns);
        }
        with_wide_vectors(
            #[inline(always)]
            || {
                for column in (0..columns).step_by(2 * TILE) {
                    if columns - column > TILE {
                        self.gather::<{ 2 * TILE }>(sums, right, column, columns);
                    } else {
                        self.gather::<TILE>(sums, right, column, columns);
                    }
                }
            },
        );
    }

    /// Adds `selfᵀ · right` to `sums`. Both of those have this many `columns`.
    pub fn add_transposed_product(&self, sums: &mut [f32], right: &[f32], columns: usize) {
        if self.bounds.is_empty() {
            return add_product(sums, Left::Transposed(self.numbers()), right, columns);
        }
        with_wide_vectors(
            #[inline(always)]
            || {
                for column in (0..columns).step_by(2 * TILE) {
                    if columns - column > TILE {
                        self.scatter::<{ 2 * TILE }>(sums, right, column, columns);
                    } else {
                        self.scatter::<TILE>(sums, right, column, columns);
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn gather<const N: usize>(&self, sums: &mut [f32], right: &[f32], column: usize, columns: usize) {
        let terms = strip::<N>(right, column, columns);
        for ((row, places), sums) in self.rows().zip(sums.chunks_exact_mut(columns)) {
            let (mut tile, row) = (*part::<N>(sums, column), &row[..terms.len()]);
            for &place in places {
                multiply_add::<N, true>(&mut tile, row[usize::from(place)], &terms[usize::from(place)].0);
            }
            sums[column..][..N].copy_from_slice(&tile);
        }
    }

    #[inline(always)]
    fn scatter<const N: usize>(&self, sums: &mut [f32], right: &[f32], column: usize, columns: usize) {
        let mut tiles = strip::<N>(sums, column, columns);
        for ((row, places), right) in self.rows().zip(right.chunks_exact(columns)) {
            let (terms, row) = (*part::<N>(right, column), &row[..tiles.len()]);
            for &place in places {
                multiply_add::<N, true>(&mut tiles[usize::from(place)].0, row[usize::from(place)], &terms);
            }
        }
        for (sums, tile) in sums.chunks_exact_mut(columns).zip(&tiles) {
            sums[column..][..N].copy_from_slice(&tile.0);
        }
    }
}

/// `N` neighbouring numbers of a row, which start a cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Tile<const N: usize>(pub [f32; N]);

/// `N` columns of a matrix from `column` on, packed so that they stay in a core's nearest cache.
#[inline(always)]
fn strip<const N: usize>(matrix: &[f32], column: usize, columns: usize) -> Vec<Tile<N>> {
    matrix.chunks_exact(columns).map(|row| Tile(*part(row, column))).collect()
}

#[cfg(test)]
mod tests {
    use super::super::product::product;
    use super::super::tensors::from_numbers;
    use super::*;

    #[test]
    fn skipping_zeros_changes_no_product() {
        let numbers = |count: usize| -> Vec<f32> { (0..count).map(|at| (at * at % 13 % 3) as f32).collect() };
        for [rows, inner, columns] in [[7, 64, 96], [1, 32, 32], [5, 33, 32], [4, 32, 7]] {
            let left = numbers(rows * inner);
            let nonzeros = Nonzeros::new(from_numbers(left.clone(), [rows, inner]), columns);
            let (right, mut found) = (numbers(inner * columns), vec![0.0; rows * columns]);
            nonzeros.add_product(&mut found, &right, columns);
            assert_eq!(found, product(Left::Plain(&left), &right, [rows, columns]));
            let (right, mut found) = (numbers(rows * columns), vec![0.0; inner * columns]);
            nonzeros.add_transposed_product(&mut found, &right, columns);
            assert_eq!(found, product(Left::Transposed(&left), &right, [inner, columns]));
        }
    }
}
