//! Products with a matrix of which most entries are 0, as those behind a ReLU are.

use kboo_util::simd::{has_fused_multiply_add, with_wide_vectors};
use pulp::{Arch, Simd, WithSimd};
use wide::f32x8;

use super::product::{Left, add_product, part};

/// Zeros are skipped if the widths of both factors are multiples of this. It is at least two vectors on any processor.
const TILE: usize = 32;
/// The entries whose bits share a word. As many rows of a strip stay in a core's nearest cache.
const WORD: usize = 64;

/// A matrix that is to be the left factor of products.
pub(super) struct Nonzeros<'a> {
    /// Row by row.
    pub numbers: &'a [f32],
    pub width: usize,
}

impl Nonzeros<'_> {
    fn skips_zeros(&self, columns: usize) -> bool {
        columns.is_multiple_of(TILE) && self.width.is_multiple_of(TILE) && has_fused_multiply_add()
    }

    /// Adds `self · right` to `sums`. Both of those have this many `columns`.
    pub fn add_product(&self, sums: &mut [f32], right: &[f32], columns: usize) {
        if !self.skips_zeros(columns) {
            return add_product(sums, Left::Plain(self.numbers), right, columns);
        }
        let (width, mut words) = (self.width, vec![0; sums.len() / columns]);
        with_wide_vectors(
            #[inline(always)]
            || {
                for (right, first) in right.chunks(WORD * columns).zip((0..).step_by(WORD)) {
                    for (word, row) in words.iter_mut().zip(self.numbers.chunks_exact(width)) {
                        *word = along(&row[first..width.min(first + WORD)]);
                    }
                    let left = Block { numbers: &self.numbers[first..], words: &words, steps: [width, 1] };
                    left.add_product(sums, right, columns);
                }
            },
        );
    }

    /// Adds `selfᵀ · right` to `sums`. Both of those have this many `columns`.
    pub fn add_transposed_product(&self, sums: &mut [f32], right: &[f32], columns: usize) {
        if !self.skips_zeros(columns) {
            return add_product(sums, Left::Transposed(self.numbers), right, columns);
        }
        let (width, mut words) = (self.width, vec![0; self.width]);
        with_wide_vectors(
            #[inline(always)]
            || {
                for (numbers, right) in self.numbers.chunks(WORD * width).zip(right.chunks(WORD * columns)) {
                    down(numbers, &mut words);
                    Block { numbers, words: &words, steps: [1, width] }.add_product(sums, right, columns);
                }
            },
        );
    }
}

/// A bit for each of the numbers that is not 0. They are one or two tiles.
#[inline(always)]
fn along(numbers: &[f32]) -> u64 {
    let mut word = 0;
    for tile in numbers.as_chunks::<TILE>().0.iter().rev() {
        for eight in tile.as_chunks().0.iter().rev() {
            word = word << 8 | u64::from(f32x8::from_array(*eight).simd_ne(f32x8::ZERO).to_bitmask());
        }
    }
    word
}

/// Gives each column of up to 64 rows a word, with a bit for each row in which it is not 0.
#[inline(always)]
fn down(rows: &[f32], words: &mut [u64]) {
    let width = words.len();
    for (words, column) in words.as_chunks_mut::<TILE>().0.iter_mut().zip((0..).step_by(TILE)) {
        *words = [0; TILE];
        for half in rows.chunks(WORD / 2 * width).rev() {
            let mut bits = [0u32; TILE];
            for row in half.chunks_exact(width).rev() {
                for (bits, &number) in bits.iter_mut().zip(part::<TILE>(row, column)) {
                    *bits = *bits << 1 | u32::from(number != 0.0);
                }
            }
            words.iter_mut().zip(bits).for_each(|(word, bits)| *word = *word << 32 | u64::from(bits));
        }
    }
}

/// Up to 64 columns of a left factor.
#[derive(Clone, Copy)]
struct Block<'a> {
    numbers: &'a [f32],
    /// For each row, a bit for each column in which it is not 0.
    words: &'a [u64],
    /// How far apart in `numbers` its rows lie, and its columns.
    steps: [usize; 2],
}

impl Block<'_> {
    fn add_product(self, sums: &mut [f32], right: &[f32], columns: usize) {
        Arch::new().dispatch(Product { left: self, sums, right, columns });
    }
}

/// The arguments of [`Block::add_product`]. Its loop is written in vectors, since the compiler does not always find them.
struct Product<'a> {
    left: Block<'a>,
    sums: &'a mut [f32],
    right: &'a [f32],
    columns: usize,
}

impl WithSimd for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let (vectors, mut done) = (self.columns / S::F32_LANES, 0);
        while done < vectors {
            done += match vectors - done {
                8.. => self.add_strip::<S, 8>(simd, done),
                4.. => self.add_strip::<S, 4>(simd, done),
                _ => self.add_strip::<S, 2>(simd, done),
            };
        }
    }
}

impl Product<'_> {
    /// Adds `N` vectors of each row of the product, from vector `first` on. Gives `N`.
    #[inline(always)]
    fn add_strip<S: Simd, const N: usize>(&mut self, simd: S, first: usize) -> usize {
        let (Block { numbers, words, steps }, start) = (self.left, first * S::F32_LANES);
        let mut terms = [Aligned([simd.splat_f32s(0.0); N]); WORD];
        for (terms, row) in terms.iter_mut().zip(self.right.chunks_exact(self.columns)) {
            terms.0.copy_from_slice(&S::as_simd_f32s(&row[start..]).0[..N]);
        }
        for (row, (&word, sums)) in words.iter().zip(self.sums.chunks_exact_mut(self.columns)).enumerate() {
            let sums: &mut [S::f32s; N] =
                S::as_mut_simd_f32s(&mut sums[start..]).0.first_chunk_mut().expect("the strip fits");
            let (mut tile, mut word, numbers) = (*sums, word, &numbers[row * steps[0]..]);
            while word != 0 {
                let at = word.trailing_zeros() as usize;
                word &= word - 1;
                let factor = simd.splat_f32s(numbers[at * steps[1]]);
                for (sum, &term) in tile.iter_mut().zip(&terms[at].0) {
                    *sum = simd.mul_add_e_f32s(factor, term, *sum);
                }
            }
            *sums = tile;
        }
        N
    }
}

/// Numbers that start a cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Aligned<T>(pub T);

#[cfg(test)]
mod tests {
    use super::super::product::product;
    use super::*;

    #[test]
    fn skipping_zeros_changes_no_product() {
        let numbers = |count: usize| -> Vec<f32> { (0..count).map(|at| (at * at % 13 % 3) as f32).collect() };
        for [rows, inner, columns] in [[107, 96, 96], [70, 64, 64], [1, 32, 32], [5, 33, 32], [4, 32, 7]] {
            let left = numbers(rows * inner);
            let nonzeros = Nonzeros { numbers: &left, width: inner };
            let (right, mut found) = (numbers(inner * columns), vec![0.0; rows * columns]);
            nonzeros.add_product(&mut found, &right, columns);
            assert_eq!(found, product(Left::Plain(&left), &right, [rows, columns]));
            let (right, mut found) = (numbers(rows * columns), vec![0.0; inner * columns]);
            nonzeros.add_transposed_product(&mut found, &right, columns);
            assert_eq!(found, product(Left::Transposed(&left), &right, [inner, columns]));
        }
    }
}
