//! The one encoder: a state as sparse features, seen from the mover's side.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::cast;
use kboo_rules::{Capture, Rules, Seat, State};
use wide::i16x8;

use crate::pairs::Pairs;
use crate::{Features, Inputs};

/// A larger catch is shown as one of this many seeds.
const LARGEST_CATCH: u16 = 10;
/// Where any even count is caught, catches are shown up to so many times a hole's seeds at the start.
const LARGEST_EVEN_CATCH: u16 = 3;
/// The moves left before the move limit are shown exactly up to this many, and then by doublings.
const EXACT_MOVES_LEFT: usize = 16;
/// A lead of all seeds counts this much.
const FULL_LEAD: f32 = 8.0;

/// Turns states into observations whose entries are all 0 or 1.
///
/// An observation is a row of [`Field`]s. A number is one-hot up to a cap, and what exceeds the cap
/// follows in binary, so no two counts look alike. Swapping the seats gives the same observation.
///
/// ```
/// use kboo_env::{Encoder, Rules};
/// use kboo_rules::Game;
///
/// let rules = Rules::default();
/// let encoder = Encoder::new(&rules);
/// let first = &encoder.fields()[0];
/// assert_eq!(first.name, "hole 0");
/// // The mover's first hole holds four seeds.
/// assert!(encoder.features(Game::new(&rules).state()).contains(&(first.range.start as u16 + 4)));
/// ```
#[derive(Clone, Debug)]
pub struct Encoder(Arc<Layout>);

/// A run of entries of which at most one is 1: a number's levels in rising order, a single flag, or the counts of a pair of holes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// What it shows. Holes are counted from the mover's first.
    pub name: String,
    /// Where it lies in the observation.
    pub range: Range<usize>,
}

/// Where one number lies: `cap + 1` levels, then a flag for each bit of its excess.
#[derive(Clone, Copy, Debug)]
struct Counter {
    start: u16,
    cap: u16,
}

impl Counter {
    #[inline]
    fn push(self, number: u16, features: &mut Features) {
        features.push(self.start + number.min(self.cap));
        if number > self.cap {
            self.push_excess(number, features);
        }
    }

    /// Gives each of its inputs the part of the number that it stands for, times `factor`.
    fn weigh(self, factor: f32, most: usize, weights: &mut [f32]) {
        let bits = (0..excess_bits(self.cap.into(), most)).map(|bit| 1 << bit);
        for (weight, part) in weights[self.start.into()..].iter_mut().zip((0..=self.cap).chain(bits)) {
            *weight = factor * f32::from(part);
        }
    }

    #[cold]
    fn push_excess(self, number: u16, features: &mut Features) {
        let excess = number.saturating_sub(self.cap);
        for bit in (0..16).filter(|bit| excess >> bit & 1 == 1) {
            features.push(self.start + self.cap + 1 + bit);
        }
    }
}

#[derive(Debug)]
struct Rounds {
    holes_owned: Counter,
    round: Counter,
    opens_next: u16,
    /// The mover's lead from earlier rounds, then the opponent's.
    leads: [Counter; 2],
}

#[derive(Debug)]
struct Layout {
    rules: Rules,
    fields: Vec<Field>,
    holes: Vec<Counter>,
    /// For each side and each eight holes of it: where their counters start, and which lanes are holes.
    hole_starts: [[(i16x8, i16x8); 3]; 2],
    hole_cap: i16x8,
    /// Each seat's first hole.
    first_holes: [usize; 2],
    banks: Option<[Counter; 2]>,
    first_weg: Option<u16>,
    rounds: Option<Rounds>,
    moves_left: Option<Counter>,
    /// With rich inputs: where the fields start of what each move would gain, and of what it would lose.
    catches: Option<[u16; 2]>,
    largest_catch: u16,
    pairs: Option<Pairs>,
    /// The fields before this one are numbers and flags, and the rest are pairs.
    first_pair: usize,
    /// What each input adds to the mover's lead.
    leads: Vec<f32>,
    /// What a seed counts in that lead.
    lead_per_seed: f32,
}

#[derive(Default)]
struct Fields(Vec<Field>);

impl Fields {
    fn add(&mut self, name: String, entries: usize) -> u16 {
        let start = self.0.last().map_or(0, |field| field.range.end);
        self.0.push(Field { name, range: start..start + entries });
        start as u16
    }

    fn counter(&mut self, name: &str, cap: usize, most: usize) -> Counter {
        let cap = cap.min(most);
        let start = self.add(name.to_owned(), cap + 1);
        for bit in 0..excess_bits(cap, most) {
            self.add(format!("{name} excess {}", 1 << bit), 1);
        }
        Counter { start, cap: cap as u16 }
    }

    fn small(&mut self, name: &str, most: usize) -> Counter {
        self.counter(name, most, most)
    }
}

impl Encoder {
    /// Names the layout. It changes only if some state would be encoded differently.
    pub const VERSION: u32 = 1;

    /// The encoder of a game's plain observation.
    pub fn new(rules: &Rules) -> Self {
        Self::with_inputs(rules, Inputs::Plain)
    }

    /// The encoder of any of a game's observations.
    pub fn with_inputs(rules: &Rules, inputs: Inputs) -> Self {
        let (options, total, hole_count) = (rules.options(), rules.total_seeds(), rules.hole_count());
        let mut fields = Fields::default();
        let hole_cap = (5 * usize::from(options.seeds)).max(15);
        let holes: Vec<Counter> =
            (0..hole_count).map(|hole| fields.counter(&format!("hole {hole}"), hole_cap, total)).collect();
        let banks = (options.capture.properties().has_banks).then(|| {
            ["mover's bank", "opponent's bank"].map(|name| fields.counter(name, total / 2 + 9, total))
        });
        let first_weg = (options.capture.properties().has_wegs).then(|| {
            let name = options.capture.captured_hole();
            (0..hole_count).map(|hole| fields.add(format!("{name} {hole}"), 1)).fold(u16::MAX, u16::min)
        });
        let rounds = (options.rounds > 1).then(|| {
            let earlier = usize::from(options.rounds - 1);
            Rounds {
                holes_owned: fields.small("mover's holes", hole_count - 1),
                round: fields.small("rounds played", earlier),
                opens_next: fields.add("mover opens the next round".to_owned(), 1),
                leads: ["mover's lead", "opponent's lead"]
                    .map(|name| fields.counter(name, total, earlier * total)),
            }
        });
        let moves_left =
            (options.move_limit > 0).then(|| fields.small("moves left", coarse(options.move_limit).into()));
        let largest_catch = match options.capture {
            Capture::Even | Capture::Tuzdyk => {
                LARGEST_CATCH.max(LARGEST_EVEN_CATCH * u16::from(options.seeds))
            }
            _ => LARGEST_CATCH,
        };
        let catches = (inputs != Inputs::Plain).then(|| {
            let mut for_each_hole = |name: &str| {
                (0..hole_count)
                    .map(|hole| fields.add(format!("{name} {hole}"), largest_catch.into()))
                    .fold(u16::MAX, u16::min)
            };
            // Only a catch in passing can fall to the opponent, and what falls into a tuzdyk is not shown.
            let (gains, properties) = (for_each_hole("catch"), options.capture.properties());
            [
                gains,
                if properties.catches_in_passing && !properties.has_wegs {
                    for_each_hole("loss")
                } else {
                    gains
                },
            ]
        });
        let first_pair = fields.0.len();
        let pairs =
            (inputs == Inputs::Pairs).then(|| Pairs::new(hole_count, |name, size| fields.add(name, size)));

        let lead_per_seed = FULL_LEAD / total as f32;
        let mut leads = vec![0.0; fields.0.last().map_or(0, |field| field.range.end)];
        let mut weigh = |counters: &[Counter], most: usize| {
            let (ours, theirs) = counters.split_at(counters.len() / 2);
            ours.iter().for_each(|counter| counter.weigh(lead_per_seed, most, &mut leads));
            theirs.iter().for_each(|counter| counter.weigh(-lead_per_seed, most, &mut leads));
        };
        weigh(banks.as_ref().map_or(&holes[..], |banks| banks), total);
        rounds.iter().for_each(|rounds| weigh(&rounds.leads, usize::from(options.rounds - 1) * total));
        Self(Arc::new(Layout {
            rules: rules.clone(),
            fields: fields.0,
            hole_starts: [&holes[..hole_count / 2], &holes[hole_count / 2..]].map(starts_by_eights),
            hole_cap: i16x8::splat(holes[0].cap as i16),
            first_holes: [0, hole_count / 2],
            holes,
            banks,
            first_weg,
            rounds,
            moves_left,
            catches,
            largest_catch,
            pairs,
            first_pair,
            leads,
            lead_per_seed,
        }))
    }

    /// The rules whose states it encodes.
    #[inline]
    pub fn rules(&self) -> &Rules {
        &self.0.rules
    }

    /// What its observations show.
    pub fn inputs(&self) -> Inputs {
        match (&self.0.pairs, self.0.catches) {
            (Some(_), _) => Inputs::Pairs,
            (_, Some(_)) => Inputs::Rich,
            _ => Inputs::Plain,
        }
    }

    /// The length of an observation.
    pub fn size(&self) -> usize {
        self.0.fields.last().map_or(0, |field| field.range.end)
    }

    /// The observation's fields, in order and without gaps.
    pub fn fields(&self) -> &[Field] {
        &self.0.fields
    }

    /// The fields whose entries are levels in rising order, which are all but the pairs at the end.
    pub fn ordered_fields(&self) -> &[Field] {
        &self.0.fields[..self.0.first_pair]
    }

    /// The entries of those fields.
    pub fn ordered_size(&self) -> usize {
        self.ordered_fields().last().map_or(0, |field| field.range.end)
    }

    /// The mover's *lead*: the seeds by which its bank and its earlier rounds are ahead, in eighths of all seeds.
    /// Where there are no banks, the seeds on each side count in their place.
    #[inline(always)]
    pub fn lead(&self, state: &State) -> f32 {
        let (position, mover) = (state.position(), state.mover());
        let earlier = |seat| i32::from(position.earlier_sum(seat));
        let now = if self.0.banks.is_some() { position.bank_lead(mover) } else { self.side_lead(state) };
        (now + earlier(mover) - earlier(mover.opponent())) as f32 * self.0.lead_per_seed
    }

    /// What one seed counts in that lead.
    pub fn lead_per_seed(&self) -> f32 {
        self.0.lead_per_seed
    }

    fn side_lead(&self, state: &State) -> i32 {
        let side = |seat: Seat| {
            let seeds =
                &state.position().seeds()[self.0.first_holes[seat as usize]..][..self.0.holes.len() / 2];
            seeds.iter().map(|&seeds| i32::from(seeds)).sum::<i32>()
        };
        side(state.mover()) - side(state.mover().opponent())
    }

    /// A weight for each input, such that their product with a state's observation is its [`Encoder::lead`].
    pub fn lead_weights(&self) -> &[f32] {
        &self.0.leads
    }

    /// The places of the ones in a state's observation.
    pub fn features(&self, state: &State) -> Features {
        let mut features = Features::default();
        self.encode(state, &mut features);
        features
    }

    /// A state's observation.
    pub fn observation(&self, state: &State) -> ndarray::Array1<f32> {
        let mut observation = ndarray::Array1::zeros(self.size());
        self.features(state).iter().for_each(|&place| observation[usize::from(place)] = 1.0);
        observation
    }

    /// [`Encoder::features`], written into a buffer that the caller reuses.
    #[inline(always)]
    pub fn encode(&self, state: &State, features: &mut Features) {
        self.encode_for(state, state.mover(), features);
    }

    /// The features from one seat's side, as if that seat were to move.
    #[inline(always)]
    pub fn encode_for(&self, state: &State, mover: Seat, features: &mut Features) {
        let (layout, position) = (&*self.0, state.position());
        let half = layout.holes.len() / 2;
        let (near, far) = (layout.first_holes[mover as usize], layout.first_holes[mover.opponent() as usize]);

        // Eight holes are encoded at once. What is written beyond a side's last hole is overwritten, or left unused.
        let (cap, mut is_over) = (layout.hole_cap, i16x8::ZERO);
        let mut encode_eight = |hole: usize, at: usize, &(starts, is_hole): &(i16x8, i16x8)| {
            let seeds = i16x8::from_u8x16_low(cast([position.eight_cells(hole), [0; 8]]));
            is_over |= seeds.simd_gt(cap) & is_hole;
            features.places[at..at + 8].copy_from_slice(&cast::<_, [u16; 8]>(starts + seeds.min(cap)));
        };
        if half <= 8 {
            encode_eight(near, 0, &layout.hole_starts[0][0]);
            encode_eight(far, half, &layout.hole_starts[1][0]);
        } else {
            for (side, first) in [near, far].into_iter().enumerate() {
                for at in (0..half).step_by(8) {
                    encode_eight(first + at, side * half + at, &layout.hole_starts[side][at / 8]);
                }
            }
        }
        let (mut len, mut has_excess) = (2 * half, is_over.any());
        let banks = [position.bank(mover), position.bank(mover.opponent())].map(u16::from);
        if let Some([ours, theirs]) = layout.banks {
            let places = [ours.start + banks[0].min(ours.cap), theirs.start + banks[1].min(theirs.cap)];
            features.places[len..len + 2].copy_from_slice(&places);
            has_excess |= banks[0].max(banks[1]) > ours.cap;
            len += 2;
        }
        features.len = len;
        if let Some(pairs) = &layout.pairs {
            pairs.encode(position, [near, far], features);
        }
        if has_excess {
            self.encode_excess(state, mover, features);
        }
        if layout.first_weg.is_some() || layout.rounds.is_some() || layout.moves_left.is_some() {
            self.encode_round(state, mover, features);
        }
        if let Some(starts) = layout.catches {
            self.encode_catches(state, mover, starts, features);
        }
    }

    /// Adds the bits of what the holes and the banks hold beyond their caps.
    #[cold]
    fn encode_excess(&self, state: &State, mover: Seat, features: &mut Features) {
        let (layout, position) = (&*self.0, state.position());
        let seeds = position.seeds().iter().cycle().skip(layout.first_holes[mover as usize]);
        let banks =
            layout.banks.iter().flatten().zip([mover, mover.opponent()].map(|seat| position.bank(seat)));
        for (counter, count) in layout.holes.iter().zip(seeds.copied()).chain(banks) {
            if u16::from(count) > counter.cap {
                counter.push_excess(count.into(), features);
            }
        }
    }

    #[inline(never)]
    fn encode_catches(&self, state: &State, mover: Seat, starts: [u16; 2], features: &mut Features) {
        self.0.rules.each_catch(state.position(), mover, |hole, seeds| {
            let level = seeds.unsigned_abs().min(self.0.largest_catch.into()) as u16 - 1;
            features.push(starts[usize::from(seeds < 0)] + hole as u16 * self.0.largest_catch + level);
        });
    }

    fn encode_round(&self, state: &State, mover: Seat, features: &mut Features) {
        let (layout, position) = (&*self.0, state.position());
        let (options, holes) = (layout.rules.options(), layout.holes.len());
        if let Some(first) = layout.first_weg {
            for hole in layout.rules.holes().filter(|&hole| position.is_weg(hole)) {
                features.push(first + ((hole.index() + holes / 2 * mover as usize) % holes) as u16);
            }
        }
        if let Some(rounds) = &layout.rounds {
            rounds.holes_owned.push(position.holes_owned(mover) as u16, features);
            rounds.round.push(u16::from(position.round()) - 1, features);
            let next_opener = Seat::BOTH[usize::from(position.round() % 2)];
            if position.round() < options.rounds && mover == next_opener {
                features.push(rounds.opens_next);
            }
            let (ours, theirs) = (position.earlier_sum(mover), position.earlier_sum(mover.opponent()));
            rounds.leads[0].push(ours.saturating_sub(theirs), features);
            rounds.leads[1].push(theirs.saturating_sub(ours), features);
        }
        if let Some(moves_left) = layout.moves_left {
            moves_left.push(coarse(options.move_limit - state.moves_counted()), features);
        }
    }
}

fn starts_by_eights(side: &[Counter]) -> [(i16x8, i16x8); 3] {
    let lanes = |first: usize, of: fn(&Counter) -> i16| {
        i16x8::from_array(std::array::from_fn(|at| side.get(first + at).map_or(0, of)))
    };
    [0, 8, 16].map(|first| (lanes(first, |counter| counter.start as i16), lanes(first, |_| -1)))
}

/// The flags that show what a number of up to `most` has beyond `cap`.
fn excess_bits(cap: usize, most: usize) -> u32 {
    usize::BITS - (most - cap).leading_zeros()
}

fn coarse(moves: u16) -> u16 {
    let exact = EXACT_MOVES_LEFT as u16;
    if moves <= exact { moves } else { exact + 1 + (moves / exact).ilog2() as u16 }
}
