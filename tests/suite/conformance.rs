//! What must hold for every game: run over all presets and over seeded random rule tables.

use std::collections::HashMap;

use kboo::env::Encoder;
use kboo::rules::{Capture, Record, Seat};
use kboo::{Env, Game, Rules, State};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

/// No random game of any table comes near this; a rule that fails to end a game does.
const LONGEST_GAME: u32 = 1_000_000;
/// The slower checks are left out after this many moves.
const CLOSELY_WATCHED: u32 = 2000;

/// Plays a random game through `Env`, checking everything at every step.
fn conforms(rules: &Rules, seed: u64) {
    assert_eq!(Rules::from_toml(&rules.to_toml()).unwrap(), *rules);
    let mut env = Env::new(rules);
    env.reset(Some(seed));
    let (mut by_seed, mut moves) = (env.game().clone(), Vec::new());
    let mut meanings = HashMap::new();
    loop {
        let state = *env.game().state();
        check_position(rules, &state);
        let is_looked_at = env.steps() < CLOSELY_WATCHED;
        if is_looked_at {
            check_observation(&env, &mut meanings);
        }
        for action in (0..=rules.action_count()).filter(|_| is_looked_at) {
            let (mut copy, allowed) = (env.clone(), env.action_mask().get(action) == Some(&true));
            assert_eq!(copy.step(action).is_ok(), allowed, "the mask agrees with step");
            assert!(allowed || (*copy.game().state() == state && copy.observation() == env.observation()));
        }
        let Some(action) = env.sample_action() else { break };
        let hole = rules.hole_of(state.mover(), action).unwrap();
        assert_eq!(rules.parse_move(hole.letter()), Ok(hole));
        assert_eq!(state.position().owner(hole), state.mover());
        let step = env.step(action).unwrap();
        let (reward, terminated) = (step.reward, step.terminated);
        assert_eq!(terminated, env.game().is_over());
        assert_eq!(reward, env.game().score().map_or(0, |score| score.margin(state.mover()).signum()) as f32);

        by_seed.play_turn(hole).unwrap();
        assert_eq!(by_seed.state(), env.game().state(), "the fast path equals sowing seed by seed");
        moves.push(hole);
        assert!(env.steps() < LONGEST_GAME, "{rules}");
    }
    assert!(env.game().is_over(), "a live game always has a legal move");
    let text = Record::new(rules, rules.start(), moves).unwrap().to_string();
    let read = &Record::parse_all(&text, &Rules::default()).unwrap()[0];
    assert_eq!((read.rules(), read.game().state()), (rules, env.game().state()));
}

fn check_position(rules: &Rules, state: &State) {
    let position = state.position();
    let banks = Seat::BOTH.map(|player| position.bank(player));
    let seeds: usize = position.seeds().iter().chain(&banks).map(|&seeds| usize::from(seeds)).sum();
    assert_eq!(seeds, rules.total_seeds(), "seeds are conserved");
    assert_eq!(rules.parse_position(&rules.position_text(position)).as_ref(), Ok(position));
}

/// The number that an observation shows under a name: its level, plus its excess.
fn decode(encoder: &Encoder, observation: &[f32], name: &str) -> usize {
    let worth = |field: &kboo::env::Field| {
        let ones: Vec<usize> = field.range.clone().filter(|&at| observation[at] == 1.0).collect();
        assert!(ones.len() <= 1, "{} is one-hot", field.name);
        match field.name.strip_prefix(name)? {
            "" if field.range.len() == 1 => Some(ones.len()),
            "" => Some(ones[0] - field.range.start),
            rest => Some(ones.len() * rest.strip_prefix(" excess ")?.parse::<usize>().ok()?),
        }
    };
    encoder.fields().iter().filter_map(worth).sum()
}

/// The observation, decoded by the names of its fields, is the position as the mover sees it.
fn check_observation(env: &Env, meanings: &mut HashMap<Vec<u16>, u32>) {
    let (encoder, state, rules) = (env.encoder(), env.game().state(), env.game().rules());
    let (position, mover, options) = (state.position(), state.mover(), rules.options());
    let observation = env.observation().to_vec();
    assert_eq!(observation, encoder.observation(state).to_vec(), "the reused buffer holds no stale entry");
    if !state.is_over() {
        let legal = *meanings.entry(encoder.features(state).to_vec()).or_insert(state.legal().bits());
        assert_eq!(legal, state.legal().bits(), "equal observations have equal actions");
    }
    // Decoding is slow, and long games repeat themselves in kind.
    if env.steps() > 40 && !env.steps().is_multiple_of(16) {
        return;
    }
    let shows = |name: &str, number: usize| assert_eq!(decode(encoder, &observation, name), number, "{name}");
    for hole in rules.holes() {
        let from_mover =
            (hole.index() + rules.hole_count() / 2 * usize::from(mover == Seat::North)) % rules.hole_count();
        shows(&format!("hole {from_mover}"), position.seeds()[hole.index()].into());
        shows(&format!("{} {from_mover}", options.capture.captured_hole()), position.is_weg(hole).into());
        assert!(rules.action_of(mover, hole).is_none_or(|action| action == from_mover));
    }
    if options.capture != Capture::Steal {
        shows("mover's bank", position.bank(mover).into());
        shows("opponent's bank", position.bank(mover.opponent()).into());
    }
    if options.rounds > 1 {
        let [ours, theirs] = [mover, mover.opponent()].map(|player| position.earlier_sum(player));
        shows("mover's holes", position.holes_owned(mover));
        shows("rounds played", usize::from(position.round()) - 1);
        shows("mover's lead", ours.saturating_sub(theirs).into());
        shows("opponent's lead", theirs.saturating_sub(ours).into());
    }
}

#[test]
fn every_preset_conforms() {
    for name in Rules::preset_names() {
        (0..10).for_each(|seed| conforms(&Rules::preset(name).unwrap(), seed));
    }
}

#[test]
fn swapping_the_seats_changes_neither_observation_nor_actions() {
    for (preset, south, north) in [
        ("oware", "1-0-3-4-5-22-0-2-0-1-0-0-3-7-S", "0-2-0-1-0-0-1-0-3-4-5-22-7-3-N"),
        (
            "toguz",
            "1-0-3-4-5-0-0-2-50-1-0-0-0-1-2-3-4-5-3-7-S-Bc",
            "1-0-0-0-1-2-3-4-5-1-0-3-4-5-0-0-2-50-7-3-N-Cb",
        ),
        (
            "gabata-houses",
            "1-0-3-4-5-2-4-2-0-1-0-6-3-7-S-3-7-50-46-Db",
            "4-2-0-1-0-6-1-0-3-4-5-2-7-3-N-3-5-46-50-Bd",
        ),
    ] {
        let rules = Rules::preset(preset).unwrap();
        let [south, north] = [south, north]
            .map(|text| *Game::from_position(&rules, rules.parse_position(text).unwrap()).state());
        assert_eq!(Encoder::new(&rules).observation(&south), Encoder::new(&rules).observation(&north));
        assert_eq!(south.legal(), north.legal());
    }
}

prop_compose! {
    /// Any table of options, valid or not.
    fn tables()(
        (rows, houses, seeds) in (2..=4, 2..=10, select(&[1, 2, 2, 3, 4, 4, 6, 12, 31, 63][..])),
        capture in select(&["chain", "facing", "fours", "weg", "even", "tuzdyk"][..]),
        counts in prop::collection::vec(1..=9, 1..4),
        last_seed in select(&["stays", "taken", "always", "onward"][..]),
        laps in select(&[1, 1, 1, 2, 3, 70, 131, 5000][..]),
        [grand_slam, skip_origin, sow_origin, sow_bank, feed, majority, owner] in any::<[bool; 7]>(),
        (min_lift, end) in (1..=2, select(&["mover", "either", "both"][..])),
        (move_limit, rounds) in (select(&[0, 0, 7, 300][..]), select(&[1, 1, 2, 4][..])),
    ) -> String {
        let (capture, rounds) = if rows == 4 { ("steal", 1) } else { (capture, rounds) };
        let sow_origin = sow_origin && !skip_origin && rows < 4;
        // With four rows no seed leaves the board, and leaving a seed behind can keep every hole from
        // being caught. Random play may then take longer than any test to repeat.
        let may_last = rows == 4 || (sow_origin && (laps > 3 || min_lift > 1));
        let move_limit = if may_last && move_limit == 0 && houses > 3 { 500 } else { move_limit };
        let (sow_bank, feed) = (sow_bank && rows < 4 && rounds == 1, feed && rows < 4);
        let (majority, repetition) = (majority && rounds == 1, if owner { "owner" } else { "nobody" });
        format!(
            "rows = {rows}\nhouses = {houses}\nseeds = {seeds}\ncapture = '{capture}'\ncounts = {counts:?}\n\
             last_seed = '{last_seed}'\nlaps = {laps}\ngrand_slam = {grand_slam}\nskip_origin = {skip_origin}\n\
             sow_origin = {sow_origin}\nsow_bank = {sow_bank}\nfeed = {feed}\nmajority = {majority}\nrepetition = '{repetition}'\n\
             min_lift = {min_lift}\nend = '{end}'\nmove_limit = {move_limit}\nrounds = {rounds}"
        )
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 800, rng_seed: RngSeed::Fixed(1910), failure_persistence: None, max_shrink_iters: 20, ..ProptestConfig::default() })]

    #[test]
    fn random_tables_conform(rules in tables().prop_filter_map("refused", |table| Rules::from_toml(&table).ok()), seed: u64) {
        conforms(&rules, seed);
    }
}
