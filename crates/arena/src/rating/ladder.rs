//! A scale for rules that have no references, made from the players that are rated on it.
//!
//! A ladder starts with `greedy`. A player that stands far above its top becomes its next rung. The link
//! between two rungs is measured by games of its own, and not by those that made the player a rung, since
//! those were picked for being good. A rung's Elo is the sum of the links below it, and so is its variance.

use kboo_util::Result;
use kboo_util::random::derive_seed;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::rating::scale::{Reference, Series, greedy};
use crate::{
    MatchBudget, PairStatistics, Pairing, Player, Rating, RatingEstimate, Scale, Zero, fit_ratings, place,
};

/// The lead over the top rung that makes a new one. For a given number of games, links of about 400 Elo
/// give the most precise sum, and those of 200 to 700 are nearly as good.
const RUNG_ELO: f64 = 220.0;
/// The part of that lead which must be beyond doubt.
const SURE_ELO: f64 = 100.0;
const MOST_RUNGS: usize = 24;
/// A link gets at least this many pairs at a time.
const LEAST_PAIRS: usize = 4;
/// A link is precise once it tells as much as this many pairs of an even match, which is about ± 50 Elo.
const PRECISE_PAIRS: f64 = 100.0;

/// The rungs above `greedy`, lowest first. Their players are kept by the owner, and known here by number.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ladder {
    /// The name of its scale. It is empty until the first rating.
    pub name: String,
    rungs: Vec<Rung>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Rung {
    player: usize,
    /// The simulations that the player takes for a move.
    simulations: f64,
    /// The share of its moves that `greedy` makes in its place.
    slips: f64,
    /// Its games against the rung below.
    link: Series,
    /// Other ratings rest on this link, so it is not measured any further.
    is_fixed: bool,
}

impl Rung {
    fn player(&self, players: &[Player]) -> Player {
        players[self.player].mixed(&greedy(), self.slips)
    }

    /// By about how much one more pair of games would lower the variance of its link.
    fn promise(&self) -> f64 {
        let PairStatistics { pairs, score, .. } = self.link.evidence;
        let score = (pairs * score + 0.5) / (pairs + 1.0);
        ((pairs + 1.0).powi(2) * score * (1.0 - score)).recip()
    }

    fn is_precise(&self) -> bool {
        let PairStatistics { pairs, score, .. } = self.link.evidence;
        4.0 * pairs * score * (1.0 - score) >= PRECISE_PAIRS
    }

    /// Whether it beats the rung below too clearly for games to measure by how much.
    fn is_out_of_reach(&self) -> bool {
        let PairStatistics { pairs, score, .. } = self.link.evidence;
        pairs >= 12.0 && score == 1.0 || pairs >= 40.0 && score > 0.97
    }
}

impl Ladder {
    /// Names the ladder after `origin`, which should be something that no other ladder begins with.
    pub fn name_after(&mut self, origin: &[u8]) {
        self.name = format!("ladder-{:08x}", xxh3_64(origin) as u32);
    }

    /// The same ladder for someone else, who may add rungs but leaves the precise links as they are.
    pub fn shared(mut self) -> Self {
        self.rungs.iter_mut().for_each(|rung| rung.is_fixed = rung.is_precise());
        self
    }

    /// The rating of `greedy` and of each rung, up to the first whose link has no games yet.
    fn ratings(&self) -> Vec<Rating> {
        let link = |(below, rung): (usize, &Rung)| Pairing::new([below + 1, below], rung.link.evidence);
        let measured = self.rungs.iter().take_while(|rung| rung.link.games > 0);
        let links: Vec<Pairing> = measured.enumerate().map(link).collect();
        fit_ratings(links.len() + 1, &links, Zero::First)
    }

    fn top(&self) -> Rating {
        *self.ratings().last().expect("`greedy` is always rated")
    }

    /// The scale that the rungs make of a `bare` one.
    pub fn scale(&self, bare: &Scale, players: &[Player]) -> Scale {
        let reference = |(rung, rating): (&Rung, &Rating)| Reference {
            player: rung.player(players),
            simulations: rung.simulations,
            elo: rating.elo,
            error: rating.error,
        };
        let mut scale = Scale { name: self.name.clone(), ..bare.clone() };
        scale.references.extend(self.rungs.iter().zip(&self.ratings()[1..]).map(reference));
        scale
    }

    /// Whether a player with this rating on the ladder should become its next rung.
    pub fn is_outgrown_by(&self, rating: Rating) -> bool {
        let top = self.top();
        // What is uncertain about the top rung moves both ratings alike.
        let doubt = ((rating.elo - rating.low).powi(2) - top.error.powi(2)).max(0.0).sqrt();
        let lead = rating.elo - top.elo;
        self.rungs.len() < MOST_RUNGS && lead >= RUNG_ELO && lead - doubt >= SURE_ELO
    }

    /// Puts the player of this number on top. It takes so many simulations for a move.
    pub fn add(&mut self, player: usize, simulations: f64) {
        self.rungs.push(Rung { player, simulations, slips: 0.0, link: Series::default(), is_fixed: false });
    }

    /// Plays the links that gain most from it, and gives the part of the budget that was spent. A link
    /// without any game gets some even if nothing is left.
    pub fn calibrate(&mut self, bare: &Scale, players: &[Player], effort: MatchBudget) -> Result<f64> {
        let mut spent = 0.0;
        while !effort.stop.is_requested() {
            let is_open =
                |at: &usize| !self.rungs[*at].is_fixed && self.rungs[*at].link.openings < bare.book.len();
            let open = (0..self.rungs.len()).filter(is_open);
            let Some(at) = open.max_by(|&a, &b| self.rungs[a].promise().total_cmp(&self.rungs[b].promise()))
            else {
                break;
            };
            let lower = at.checked_sub(1).map_or_else(greedy, |below| self.rungs[below].player(players));
            let rung = &mut self.rungs[at];
            let cost = (effort.pair_cost)(rung.simulations);
            let affordable = ((effort.budget - spent) / cost) as usize;
            if affordable < LEAST_PAIRS && rung.link.games > 0 {
                break;
            }
            let pairs = (rung.link.openings / 2).min(affordable).max(LEAST_PAIRS);
            let key = derive_seed(0, &self.name, &[rung.player as u64, rung.slips.to_bits()]);
            let upper = rung.player(players);
            bare.play(&mut rung.link, [&upper, &lower], pairs, key, effort)?;
            spent += pairs as f64 * cost;
            if rung.is_out_of_reach() && self.rungs.len() < MOST_RUNGS {
                self.bridge(at);
            }
        }
        Ok(spent)
    }

    /// Puts a weakened copy of a rung below it, and starts its link afresh.
    fn bridge(&mut self, at: usize) {
        self.rungs[at].link = Series::default();
        let upper = self.rungs[at].clone();
        let slips_below = match at.checked_sub(1).map(|below| &self.rungs[below]) {
            None => 1.0,
            Some(lower) if lower.player == upper.player => lower.slips,
            Some(_) => upper.slips + (1.0 - upper.slips) / 2.0,
        };
        // The first slips cost a player most, so the middle in strength lies nearer to the upper rung.
        self.rungs.insert(at, Rung { slips: upper.slips + (slips_below - upper.slips) / 3.0, ..upper });
    }

    /// Rates the last of `players`, whom no rung uses. If it stands far above the top, the ladder is built
    /// up to it from weakened copies of it. Gives `None` if it was stopped before a game had ended.
    pub fn climb(
        mut self,
        bare: &Scale,
        players: &[Player],
        effort: MatchBudget,
    ) -> Result<Option<RatingEstimate>> {
        let (number, scale) = (players.len() - 1, self.scale(bare, players));
        let trial = MatchBudget { budget: effort.budget / 4.0, seed: !effort.seed, ..effort };
        let Some(first) = place(&scale, &players[number], None, trial)? else { return Ok(None) };
        let rest = MatchBudget { budget: effort.budget - trial.budget, ..effort };
        if first.rating.elo < self.top().elo + 2.0 * RUNG_ELO {
            let second = place(&scale, &players[number], Some(first.rating.elo), rest)?;
            let games = first.games + second.as_ref().map_or(0, |second| second.games);
            return Ok(Some(RatingEstimate { games, ..second.unwrap_or(first) }));
        }
        self = self.shared();
        self.add(number, 0.0);
        self.calibrate(bare, players, rest)?;
        if self.ratings().len() <= self.rungs.len() {
            return Ok(Some(first));
        }
        let own = self.rungs.iter().filter(|rung| rung.player == number);
        let games = first.games + own.map(|rung| rung.link.games).sum::<usize>();
        Ok(Some(RatingEstimate { rating: self.top(), games, is_off_scale: false, ..first }))
    }
}

#[cfg(test)]
mod tests {
    use kboo_rules::Rules;
    use kboo_util::Stop;

    use super::*;
    use crate::{Builtin, reference_network};

    #[test]
    fn a_gap_too_wide_to_measure_is_bridged() {
        let (rules, stop) = (Rules::default(), Stop::default());
        let players = [Builtin::with_network("strong", reference_network(&rules).unwrap(), 8).plain().into()];
        let (bare, mut ladder) = (Scale::bare(&rules), Ladder::default());
        ladder.add(0, 8.0);
        ladder.calibrate(&bare, &players, MatchBudget::games(2000, 1, &stop)).unwrap();
        let (own, known) = (ladder.top(), Scale::of(&rules).unwrap().rate(&players[0], 400, 1).unwrap());
        assert!(ladder.rungs.len() > 1 && own.error < 150.0, "{ladder:?}");
        // Elo does not add up exactly, so a scale of a few long steps is somewhat shorter than the references'.
        assert!((0.7..1.1).contains(&(own.elo / known.elo)), "{own:?} {known:?}");
    }

    #[test]
    fn a_shared_link_is_measured_further_until_it_is_precise() {
        let (rules, stop) = (Rules::default(), Stop::default());
        let players = [crate::player("alphabeta,depth=2", &Rules::default()).unwrap()];
        let (bare, mut ladder) = (Scale::bare(&rules), Ladder::default());
        ladder.add(0, 0.0);
        assert_eq!(ladder.scale(&bare, &players).references.len(), 1, "a rung without games is no reference");
        let mut hand_on = |games| {
            ladder = ladder.clone().shared();
            ladder.calibrate(&bare, &players, MatchBudget::games(games, 1, &stop)).unwrap();
            ladder.top()
        };
        let [rough, precise, later] = [16, 2400, 1000].map(&mut hand_on);
        assert!(rough.error > 100.0 && precise.error < 50.0, "{rough:?} {precise:?}");
        assert_eq!(later, precise);
    }

    #[test]
    fn only_a_sure_lead_makes_a_rung() {
        let outgrows = |elo, low| Ladder::default().is_outgrown_by(Rating::new(elo, low, elo + 100.0));
        assert!(outgrows(300.0, 200.0));
        assert!(!outgrows(150.0, 140.0) && !outgrows(600.0, 50.0));
    }
}
