//! Matrix products for the small, wide-batched matrices of the learner.
//!
//! Each output is one chain of multiply-adds in the order of the inner index, so it does not depend on the tiling.

use pulp::{Arch, Simd, WithSimd};
use wide::f32x4;

/// A tile of outputs that stays in registers has this many rows, and one or two registers of columns.
const ROWS: usize = 6;
/// The numbers in a register of AVX2. Columns are padded to a multiple of this.
const VECTOR: usize = 8;
/// A transposed factor is read this many rows at a time, which stay in a core's nearest cache.
const STRETCH: usize = 64;
/// A matrix is transposed in squares of this size.
const SQUARE: usize = 4;

/// The left factor of a product, with its numbers row by row.
#[derive(Clone, Copy)]
pub(super) enum Left<'a> {
    /// Of shape `[rows, inner]`.
    Plain(&'a [f32]),
    /// Of shape `[inner, rows]`.
    Transposed(&'a [f32]),
}

/// Which entries of a product are wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Wanted {
    All,
    /// Those on and above the diagonal. Some below it are computed too.
    Upper,
}

/// Adds `left · right` to `sums`. Both `right` and `sums` have this many `columns`.
pub(super) fn add_product(sums: &mut [f32], left: Left, right: &[f32], columns: usize) {
    add_wanted(sums, left, right, columns, Wanted::All);
}

fn add_wanted(sums: &mut [f32], left: Left, right: &[f32], columns: usize, wanted: Wanted) {
    let padded = columns.next_multiple_of(VECTOR);
    if padded != columns {
        let mut wide = widened(sums, columns, padded);
        add_wanted(&mut wide, left, &widened(right, columns, padded), padded, wanted);
        for column in 0..columns {
            let rows = sums.chunks_exact_mut(columns).zip(wide.chunks_exact(padded));
            rows.for_each(|(sums, wide)| sums[column] = wide[column]);
        }
    } else {
        instructions(columns).dispatch(Product::new(sums, left, right, columns, wanted));
    }
}

/// The widest instructions at hand whose registers divide the columns.
fn instructions(#[cfg_attr(not(target_arch = "x86_64"), expect(unused))] columns: usize) -> Arch {
    match Arch::new() {
        #[cfg(target_arch = "x86_64")]
        Arch::V4(avx512) if !columns.is_multiple_of(2 * VECTOR) => Arch::V3(*avx512),
        widest => widest,
    }
}

/// `left · right`, which must be a symmetric matrix of this `size`. Only about half of it is computed.
pub(super) fn symmetric_product(left: Left, right: &[f32], size: usize) -> Vec<f32> {
    let mut sums = vec![0.0; size * size];
    add_wanted(&mut sums, left, right, size, Wanted::Upper);
    for row in (0..size).step_by(SQUARE) {
        let (above, band) = sums.split_at_mut(row * size);
        let rows = SQUARE.min(size - row);
        copy_transposed(above.get(row..).unwrap_or_default(), band, [size; 2], [row, rows]);
        for (down, across) in (1..rows).flat_map(|down| (0..down).map(move |across| (down, across))) {
            band[down * size + row + across] = band[across * size + row + down];
        }
    }
    sums
}

/// `left · right`, of shape `[rows, columns]`.
pub(super) fn product(left: Left, right: &[f32], [rows, columns]: [usize; 2]) -> Vec<f32> {
    let mut sums = vec![0.0; rows * columns];
    add_product(&mut sums, left, right, columns);
    sums
}

/// The transpose of a matrix that has this many `columns`.
pub(super) fn transposed(matrix: &[f32], columns: usize) -> Vec<f32> {
    let (rows, mut turned) = (matrix.len() / columns, vec![0.0; matrix.len()]);
    copy_transposed(matrix, &mut turned, [columns, rows], [rows, columns]);
    turned
}

/// Writes the transpose of a part of this `shape` at the start of `to`. The rows of `from` and of `to` lie `steps` apart.
#[inline(always)]
fn copy_transposed(from: &[f32], to: &mut [f32], steps: [usize; 2], shape: [usize; 2]) {
    let [rows, columns] = shape.map(|length| length - length % SQUARE);
    for row in (0..rows).step_by(SQUARE) {
        for column in (0..columns).step_by(SQUARE) {
            let square =
                std::array::from_fn(|at| f32x4::from_array(*part(from, (row + at) * steps[0] + column)));
            for (at, turned) in f32x4::transpose(square).iter().enumerate() {
                to[(column + at) * steps[1] + row..][..SQUARE].copy_from_slice(turned.as_array());
            }
        }
    }
    let mut copy = |row: usize, column: usize| to[column * steps[1] + row] = from[row * steps[0] + column];
    (columns..shape[1]).for_each(|column| (0..rows).for_each(|row| copy(row, column)));
    (rows..shape[0]).for_each(|row| (0..shape[1]).for_each(|column| copy(row, column)));
}

fn widened(matrix: &[f32], columns: usize, padded: usize) -> Vec<f32> {
    let mut wide = vec![0.0; matrix.len() / columns * padded];
    for (at, column) in (0..columns).map(|at| (at, matrix[at..].iter().step_by(columns))) {
        wide.chunks_exact_mut(padded).zip(column).for_each(|(row, number)| row[at] = *number);
    }
    wide
}

/// The arguments of [`add_wanted`], with whole vectors of columns.
struct Product<'a> {
    sums: &'a mut [f32],
    left: Left<'a>,
    right: &'a [f32],
    rows: usize,
    inner: usize,
    columns: usize,
    wanted: Wanted,
}

impl WithSimd for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let Self { left, right, rows, columns, .. } = self;
        let Left::Transposed(left) = left else { return self.add_rows(simd) };
        for (left, right) in left.chunks(STRETCH * rows).zip(right.chunks(STRETCH * columns)) {
            (self.left, self.right, self.inner) = (Left::Transposed(left), right, right.len() / columns);
            self.add_rows(simd);
        }
    }
}

impl<'a> Product<'a> {
    fn new(sums: &'a mut [f32], left: Left<'a>, right: &'a [f32], columns: usize, wanted: Wanted) -> Self {
        Self { rows: sums.len() / columns, inner: right.len() / columns, sums, left, right, columns, wanted }
    }

    #[inline(always)]
    fn add_rows<S: Simd>(&mut self, simd: S) {
        let mut row = 0;
        while row < self.rows {
            row += match self.rows - row {
                1 => self.add_band::<S, 1>(simd, row),
                2 | 3 => self.add_band::<S, 2>(simd, row),
                4 | 5 | 8 => self.add_band::<S, 4>(simd, row),
                _ => self.add_band::<S, ROWS>(simd, row),
            };
        }
    }

    /// Computes `R` rows from `row` on. Gives `R`.
    #[inline(always)]
    fn add_band<S: Simd, const R: usize>(&mut self, simd: S, row: usize) -> usize {
        let mut column = if self.wanted == Wanted::Upper { row - row % S::F32_LANES.max(VECTOR) } else { 0 };
        while column < self.columns {
            column += match (self.columns - column) / VECTOR {
                4.. if S::F32_LANES > VECTOR => self.add_tile::<S, R, { 4 * VECTOR }>(simd, row, column),
                1 if S::F32_LANES <= VECTOR => self.add_tile::<S, R, VECTOR>(simd, row, column),
                _ => self.add_tile::<S, R, { 2 * VECTOR }>(simd, row, column),
            };
        }
        R
    }

    /// Computes `N` columns of those rows, from `column` on. Gives `N`.
    #[inline(always)]
    fn add_tile<S: Simd, const R: usize, const N: usize>(
        &mut self,
        simd: S,
        row: usize,
        column: usize,
    ) -> usize {
        let Self { left, right, rows, inner, columns, .. } = *self;
        let mut tile = [[0.0; N]; R];
        for (at, sums) in tile.iter_mut().enumerate() {
            *sums = *part(self.sums, (row + at) * columns + column);
        }
        let mut place = column;
        match left {
            Left::Plain(left) => {
                let mut band = [left; R];
                for (at, numbers) in band.iter_mut().enumerate() {
                    *numbers = &left[(row + at) * inner..][..inner];
                }
                for step in 0..inner {
                    let terms = part(right, place);
                    for (sums, numbers) in tile.iter_mut().zip(band) {
                        multiply_add(simd, sums, numbers[step], terms);
                    }
                    place += columns;
                }
            }
            Left::Transposed(left) => {
                for step in 0..inner {
                    let (factors, terms) = (part::<R>(left, step * rows + row), part(right, place));
                    for (sums, &factor) in tile.iter_mut().zip(factors) {
                        multiply_add(simd, sums, factor, terms);
                    }
                    place += columns;
                }
            }
        }
        for (at, sums) in tile.iter().enumerate() {
            self.sums[(row + at) * columns + column..][..N].copy_from_slice(sums);
        }
        N
    }
}

/// This is written in vectors, since the compiler finds the wrong ones for AVX-512.
#[inline(always)]
fn multiply_add<S: Simd, const N: usize>(simd: S, sums: &mut [f32; N], factor: f32, terms: &[f32; N]) {
    for (sum, &term) in S::as_mut_simd_f32s(sums).0.iter_mut().zip(S::as_simd_f32s(terms).0) {
        *sum = simd.mul_add_e_f32s(simd.splat_f32s(factor), term, *sum);
    }
}

/// `N` numbers from `start` on.
#[inline(always)]
pub(super) fn part<const N: usize>(numbers: &[f32], start: usize) -> &[f32; N] {
    numbers[start..start + N].try_into().expect("the slice has N numbers")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shape_gives_the_plain_product() {
        let numbers =
            |count: usize| -> Vec<f32> { (0..count).map(|at| (at * 7 % 11) as f32 - 5.0).collect() };
        for (rows, inner, columns) in
            (1..16).flat_map(|rows| [(rows, 1, 1), (rows, 70, 24), (rows, 9, 37), (rows, 5, 80)])
        {
            let (left, right) = (numbers(rows * inner), numbers(inner * columns));
            let entry = |at: usize| -> f32 {
                (0..inner).map(|k| left[at / columns * inner + k] * right[k * columns + at % columns]).sum()
            };
            let expected: Vec<f32> = (0..rows * columns).map(entry).collect();
            assert_eq!(product(Left::Plain(&left), &right, [rows, columns]), expected);
            assert_eq!(
                product(Left::Transposed(&transposed(&left, inner)), &right, [rows, columns]),
                expected
            );
            let gram = product(Left::Transposed(&right), &right, [columns, columns]);
            assert_eq!(symmetric_product(Left::Transposed(&right), &right, columns), gram);
            if columns % VECTOR == 0 {
                let mut portable = vec![0.0; rows * columns];
                Arch::Scalar.dispatch(Product::new(
                    &mut portable,
                    Left::Plain(&left),
                    &right,
                    columns,
                    Wanted::All,
                ));
                assert_eq!(portable, expected);
            }
        }
    }
}
