//! What happens between turns: legal moves, passes, and the end of a round and of the game.

use wide::u8x16;

use crate::play::position::{CELLS, MAX_HOLES, bits};
use crate::play::turn::{self, Watcher};
use crate::{Actions, End, Ending, Position, Repetition, Rules, Score, Seat, State};

impl Rules {
    /// The position that a game starts from.
    pub fn start(&self) -> Position {
        let (board, seeds) = (&self.0.board, self.options().seeds);
        let mut cells = [0; CELLS];
        for (hole, cell) in cells[..self.hole_count()].iter_mut().enumerate() {
            let outer = board.inner >> hole & 1 == 0;
            *cell = if self.options().rows == 4 { 2 * seeds * u8::from(outer) } else { seeds };
        }
        let half = board.half as u8;
        Position { cells, wegs: 0, earlier: [0; 2], mover: Seat::South, round: 1, south_holes: half, half }
    }

    /// The state of a game that starts at `position` with no history.
    #[inline(always)]
    pub fn begin(&self, position: Position) -> State {
        let mut state = State { position, legal: Actions(0), clock: 0, score: Score([0; 2]), ending: None };
        self.settle(&mut state, |_| false);
        state
    }

    /// The state after a legal action, for searches that keep their own history.
    ///
    /// `repeats` is asked whether the new position has stood before, unless a catch or the end of
    /// the round rules that out. The action is **not checked**: an illegal one gives a meaningless
    /// state or panics. [`Game::play`](crate::Game::play) is the checked way.
    #[inline(always)]
    pub fn after_unchecked(
        &self,
        state: &State,
        action: usize,
        repeats: impl FnOnce(&Position) -> bool,
    ) -> State {
        let mut next = *state;
        self.advance(
            &mut next,
            action,
            &mut (),
            #[inline(always)]
            |position, reversible| reversible && repeats(position),
        );
        next
    }

    /// Plays a legal action. `repeats` also learns whether the move can be undone by later ones.
    #[inline(always)]
    pub(crate) fn advance(
        &self,
        state: &mut State,
        action: usize,
        watcher: &mut impl Watcher,
        repeats: impl FnOnce(&Position, bool) -> bool,
    ) {
        debug_assert!(state.legal.contains(action));
        let before = state.position;
        turn::play(&self.0, &mut state.position, self.seen_from(before.mover, action), watcher);
        state.clock += u16::from(self.options().move_limit != 0);
        self.settle(
            state,
            #[inline(always)]
            |position| repeats(position, position.same_era(&before)),
        );
    }

    #[inline(always)]
    fn settle(&self, state: &mut State, repeats: impl FnOnce(&Position) -> bool) {
        match self.moves_or_ending(state, repeats) {
            Ok(holes) => {
                let (all, first) = (self.hole_count(), self.seen_from(state.mover(), 0));
                // Only where holes change owner can the mover have any before their first.
                let before =
                    if self.options().rounds == 1 { 0 } else { holes << (all - first) & ((1 << all) - 1) };
                state.legal = Actions((holes >> first | before) as u32);
            }
            Err(ending) => self.end_round(state, ending),
        }
    }

    /// The holes that the mover may lift, after any pass, or why the round is over.
    #[inline(always)]
    fn moves_or_ending(
        &self,
        state: &mut State,
        repeats: impl FnOnce(&Position) -> bool,
    ) -> Result<u64, Ending> {
        let (options, position) = (self.options(), &mut state.position);
        let richest = || position.bank(Seat::South).max(position.bank(Seat::North));
        if options.majority && 2 * usize::from(richest()) > self.total_seeds() {
            return Err(Ending::Majority);
        }
        let liftable = self.liftable(position);
        let mut moves = self.moves_of(position, position.mover, liftable);
        match options.end {
            End::Either if self.moves_of(position, position.mover.opponent(), liftable) == 0 => moves = 0,
            End::Both if moves == 0 => {
                moves = self.moves_of(position, position.mover.opponent(), liftable);
                if moves != 0 {
                    position.mover = position.mover.opponent();
                }
            }
            _ => {}
        }
        if moves == 0 {
            Err(Ending::NoMove)
        } else if repeats(position) {
            Err(Ending::Repetition)
        } else if options.move_limit != 0 && state.clock >= options.move_limit {
            Err(Ending::MoveLimit)
        } else {
            Ok(moves)
        }
    }

    /// A bit for each hole that its owner could lift, found sixteen holes at a time.
    #[inline(always)]
    fn liftable(&self, position: &Position) -> u64 {
        let (least, (cells, _)) = (u8x16::splat(self.options().min_lift), position.cells.as_chunks());
        let sixteen = |at: usize| {
            let seeds = u8x16::from_array(cells[at]);
            u64::from(seeds.max(least).simd_eq(seeds).to_bitmask()) << (16 * at)
        };
        let mut holes = sixteen(0);
        if self.hole_count() > 16 {
            holes |= (sixteen(1) | sixteen(2)) & ((1 << MAX_HOLES) - 1);
        }
        holes & !u64::from(position.wegs)
    }

    /// The holes that `player` could lift if it were their turn.
    #[inline(always)]
    fn moves_of(&self, position: &Position, player: Seat, liftable: u64) -> u64 {
        let own = liftable & self.0.owned(position, player);
        if self.options().feed && own == liftable { self.feeding_moves(position, player, own) } else { own }
    }

    #[inline(never)]
    fn feeding_moves(&self, position: &Position, player: Seat, holes: u64) -> u64 {
        let feeds = |&hole: &usize| {
            let mut after = Position { mover: player, ..*position };
            turn::play(&self.0, &mut after, hole, &mut ());
            self.liftable(&after) & after.owned(player.opponent()) != 0
        };
        bits(holes).filter(feeds).fold(0, |mask, hole| mask | 1 << hole)
    }

    /// Counts the round, then ends the game or lays out the next round.
    #[cold]
    fn end_round(&self, state: &mut State, ending: Ending) {
        let (options, position) = (self.options(), state.position);
        let cut_short = matches!(ending, Ending::Repetition | Ending::MoveLimit);
        let void = cut_short && options.repetition == Repetition::Nobody;
        let counts =
            Seat::BOTH.map(|player| if void { position.secured(player) } else { position.count(player) });
        let mut sums = [0, 1].map(|seat| position.earlier[seat] + counts[seat]);
        if options.rounds > 1 {
            let seeds = u16::from(options.seeds);
            let gained = ((counts[0].abs_diff(counts[1]) + seeds - 1) / (2 * seeds)) as u8;
            let south_leads = counts[0] > counts[1];
            if gained >= position.half {
                let all = u16::from(options.rounds) * self.total_seeds() as u16;
                sums = if south_leads { [all, 0] } else { [0, all] };
            } else if position.round < options.rounds {
                *state = self.begin(Position {
                    round: position.round + 1,
                    mover: Seat::BOTH[usize::from(position.round % 2)],
                    south_holes: if south_leads { position.half + gained } else { position.half - gained },
                    earlier: sums,
                    ..self.start()
                });
                return;
            }
        }
        (state.legal, state.score, state.ending) = (Actions(0), Score(sums), Some(ending));
    }
}
