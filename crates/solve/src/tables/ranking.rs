//! Numbering boards without gaps.
//!
//! A side is numbered by the combinatorial rank of its running sums, and a board by how many seeds
//! the mover's side holds, then that side's number, then the other's.

use kboo_rules::{Position, Rules};

/// The ways to lay `seeds` into `holes` holes, as a float so that no size is too large to refuse.
pub(crate) fn ways(seeds: usize, holes: usize) -> f64 {
    (1..holes).fold(1.0, |ways, hole| (ways * (seeds + hole) as f64 / hole as f64).round())
}

/// How many boards have at most this many seeds.
pub fn boards_up_to(rules: &Rules, seeds: usize) -> f64 {
    ways(seeds, rules.hole_count() + 1)
}

/// Numbers the boards of one game that hold exactly `seeds` seeds.
#[derive(Clone, Debug)]
pub(crate) struct Ranking {
    seeds: usize,
    /// For each hole of a side but the last, what each running sum adds to the side's number.
    terms: Vec<[usize; 256]>,
    /// For each count on the mover's side: the first such board, and the ways of the other side.
    blocks: Vec<(usize, usize)>,
    size: usize,
}

impl Ranking {
    pub fn new(rules: &Rules, seeds: usize) -> Self {
        let half = rules.hole_count() / 2;
        let term = |hole, sum: usize| sum.checked_sub(1).map_or(0, |sum| ways(sum, hole + 2) as usize);
        let terms = (0..half - 1).map(|hole| std::array::from_fn(|sum| term(hole, sum))).collect();
        let (mut blocks, mut size) = (Vec::new(), 0usize);
        for near in 0..=seeds {
            blocks.push((size, ways(seeds - near, half) as usize));
            size = size.saturating_add((ways(near, half) * ways(seeds - near, half)) as usize);
        }
        Self { seeds, terms, blocks, size }
    }

    pub fn seeds(&self) -> usize {
        self.seeds
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// The number of a board of this many seeds, as its mover sees it.
    #[inline(always)]
    pub fn rank(&self, position: &Position) -> usize {
        let (half, mover) = (self.terms.len() + 1, position.mover());
        let [near, far] =
            [mover, mover.opponent()].map(|player| &position.seeds()[half * player as usize..][..half]);
        let (mut sums, mut ranks) = ([0u8; 2], [0; 2]);
        for ((terms, near), far) in self.terms.iter().zip(near).zip(far) {
            sums = [sums[0] + near, sums[1] + far];
            ranks = [ranks[0] + terms[usize::from(sums[0])], ranks[1] + terms[usize::from(sums[1])]];
        }
        self.join(usize::from(sums[0] + near[half - 1]), ranks)
    }

    /// A side's number among those that hold as many seeds.
    pub fn side_rank(&self, side: &[u8]) -> usize {
        let term = |sum: &mut usize, (terms, &seeds): (&[usize; 256], &u8)| {
            *sum += usize::from(seeds);
            Some(terms[*sum])
        };
        self.terms.iter().zip(side).scan(0, term).sum()
    }

    /// The number of a board, from the seeds on the mover's side and both sides' numbers.
    #[inline(always)]
    pub fn join(&self, near_seeds: usize, [near, far]: [usize; 2]) -> usize {
        let (first, far_ways) = self.blocks[near_seeds];
        first + near * far_ways + far
    }

    /// Undoes [`Ranking::join`].
    #[inline(always)]
    pub fn split(&self, board: usize) -> (usize, [usize; 2]) {
        let near_seeds = self.blocks.partition_point(|&(first, _)| first <= board) - 1;
        let (first, far_ways) = self.blocks[near_seeds];
        (near_seeds, [(board - first) / far_ways, (board - first) % far_ways])
    }
}

/// Turns the numbers of a [`Ranking`] back into boards.
pub(crate) struct Boards<'a> {
    pub ranking: &'a Ranking,
    half: usize,
    /// For each count, every side that holds so many, in the order of their numbers.
    sides: Vec<Vec<u8>>,
}

impl<'a> Boards<'a> {
    pub fn new(ranking: &'a Ranking) -> Self {
        let mut sides: Vec<Vec<u8>> = (0..=ranking.seeds).map(|seeds| vec![seeds as u8]).collect();
        let half = ranking.terms.len() + 1;
        for holes in 1..half {
            let longer = |seeds: usize| {
                let with_last = |before: usize| {
                    let last = (seeds - before) as u8;
                    sides[before].chunks(holes).flat_map(move |side| side.iter().copied().chain([last]))
                };
                (0..=seeds).flat_map(with_last).collect()
            };
            sides = (0..=ranking.seeds).map(longer).collect();
        }
        Self { ranking, half, sides }
    }

    /// The mover's side of a board, and the other.
    #[inline(always)]
    pub fn sides(&self, board: usize) -> [&[u8]; 2] {
        let (near_seeds, [near, far]) = self.ranking.split(board);
        let side = |seeds: usize, rank: usize| &self.sides[seeds][rank * self.half..][..self.half];
        [side(near_seeds, near), side(self.ranking.seeds - near_seeds, far)]
    }

    /// Every side that holds this many seeds, in the order of their numbers.
    pub fn sides_of(&self, seeds: usize) -> impl ExactSizeIterator<Item = &[u8]> {
        self.sides[seeds].chunks(self.half)
    }
}
