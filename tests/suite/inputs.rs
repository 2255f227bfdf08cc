//! The rich observation, the pairs observation, and the lead that they show.

use kboo::env::{Encoder, EnvOptions, Inputs};
use kboo::rules::{Seat, State};
use kboo::{Env, Game, Rules};

const TABLES: [&str; 6] = [
    "houses = 3 \n seeds = 9 \n counts = [1, 4, 9]",
    "houses = 10 \n rounds = 3 \n seeds = 2",
    "preset = 'oware' \n houses = 2 \n seeds = 7",
    "preset = 'kalah' \n last_seed = 'always' \n seeds = 12 \n skip_origin = true",
    "preset = 'gabata' \n laps = 1 \n min_lift = 2",
    "preset = 'nam-nam' \n laps = 1",
];

fn all_rules() -> impl Iterator<Item = Rules> {
    let presets = Rules::preset_names().map(|name| Rules::preset(name).unwrap());
    presets.chain(TABLES.map(|table| Rules::from_toml(table).unwrap()))
}

/// The seeds that an observation says the lifting of a hole would catch. They are negative for a loss.
fn shown_catch(encoder: &Encoder, features: &[u16], hole: usize) -> i32 {
    let level = |name: &str| {
        let field = encoder.fields().iter().find(|field| field.name == format!("{name} {hole}"))?;
        let place =
            features.iter().map(|&place| usize::from(place)).find(|place| field.range.contains(place))?;
        Some((place - field.range.start + 1) as i32)
    };
    level("catch").unwrap_or(0) - level("loss").unwrap_or(0)
}

#[test]
fn it_starts_with_the_plain_one_and_shows_either_side_the_same_catches() {
    for rules in all_rules() {
        let (plain, holes) = (Encoder::new(&rules), rules.hole_count());
        let mut env = Env::with_options(&rules, EnvOptions::default().inputs(Inputs::Rich));
        let (rich, mut turned) = (env.encoder().clone(), Default::default());
        for _ in 0..500 {
            let state = *env.game().state();
            assert_eq!(env.observation().to_vec()[..plain.size()], plain.observation(&state).to_vec());
            rich.encode_for(&state, state.mover().opponent(), &mut turned);
            for hole in 0..holes {
                assert_eq!(
                    shown_catch(&rich, env.features(), hole),
                    shown_catch(&rich, &turned, (hole + holes / 2) % holes)
                );
            }
            let action = env.sample_action().unwrap();
            if env.step(action).unwrap().terminated {
                env.reset(None);
            }
        }
    }
}

/// The live states of some random games.
fn random_states(rules: &Rules) -> Vec<State> {
    let mut env = Env::new(rules);
    env.reset(Some(1));
    let next = |_| {
        let (state, action) = (*env.game().state(), env.sample_action().unwrap());
        if env.step(action).unwrap().terminated {
            env.reset(None);
        }
        state
    };
    (0..1500).map(next).collect()
}

#[test]
fn the_pairs_observation_is_the_rich_one_and_then_nearby_holes_two_by_two() {
    let largest = Rules::from_toml("preset = 'sora' \n houses = 10 \n seeds = 6").unwrap();
    for rules in all_rules().chain([largest]) {
        let [rich, pairs] = [Inputs::Rich, Inputs::Pairs].map(|inputs| Encoder::with_inputs(&rules, inputs));
        assert_eq!(pairs.ordered_fields(), rich.fields());
        let holes = rules.hole_count();
        for state in random_states(&rules) {
            let seeds = |hole: usize| {
                usize::from(state.position().seeds()[(hole + state.mover() as usize * holes / 2) % holes])
            };
            let mut expected = rich.observation(&state).to_vec();
            for (distance, levels) in [(1, 10), (2, 8)] {
                for hole in 0..holes {
                    let shown = seeds(hole).min(levels - 1) * levels + seeds(hole + distance).min(levels - 1);
                    expected.extend((0..levels * levels).map(|entry| f32::from(entry == shown)));
                }
            }
            assert!(
                pairs.observation(&state).to_vec() == expected,
                "{rules}: {}",
                rules.position_text(state.position())
            );
        }
    }
}

#[test]
fn the_lead_is_that_of_the_movers_bank_and_can_be_read_from_every_observation() {
    let kboo = Rules::default();
    let behind = kboo.begin(kboo.parse_position("1-1-1-1-1-1-1-1-1-1-1-1-24-12-N").unwrap());
    assert_eq!(Encoder::new(&kboo).lead(&behind), -2.0);
    for (rules, &(_, inputs)) in all_rules().flat_map(|rules| std::iter::repeat(rules).zip(Inputs::NAMED)) {
        let (encoder, mut largest) = (Encoder::with_inputs(&rules, inputs), 0f32);
        for state in random_states(&rules) {
            let read: f32 = encoder
                .features(&state)
                .iter()
                .map(|&place| encoder.lead_weights()[usize::from(place)])
                .sum();
            assert!(
                (read - encoder.lead(&state)).abs() < 1e-4,
                "{rules}: {}",
                rules.position_text(state.position())
            );
            largest = largest.max(read.abs());
        }
        assert!(largest > 0.5, "{rules}");
    }
}

/// Where seeds are sown into banks or wegs, or stay on the board, what is caught cannot be told from the banks.
#[test]
fn it_shows_what_each_move_adds_to_the_banks() {
    let is_told_by_banks = |rules: &Rules| {
        let properties = rules.options().capture.properties();
        properties.has_banks && !properties.has_wegs && !rules.options().sow_bank
    };
    for rules in all_rules().filter(is_told_by_banks) {
        let (mut env, mut catches) =
            (Env::with_options(&rules, EnvOptions::default().inputs(Inputs::Rich)), 0);
        for _ in 0..3000 {
            let (game, mover) = (env.game(), env.mover());
            for action in game.state().legal() {
                let after = *game.state_after(action).position();
                if after.round() == game.position().round() {
                    let gain = after.bank_lead(mover) - game.position().bank_lead(mover);
                    let place = game.position_text();
                    assert_eq!(
                        shown_catch(env.encoder(), env.features(), action),
                        gain.clamp(-10, 10),
                        "{rules}: {place}"
                    );
                    catches += i32::from(gain != 0);
                }
            }
            let action = env.sample_action().unwrap();
            if env.step(action).unwrap().terminated {
                env.reset(None);
            }
        }
        assert!(catches > 50, "{rules}");
    }
}

#[test]
fn in_toguz_it_shows_large_catches_and_new_tuzdyks_but_not_what_falls_into_one() {
    let rules = Rules::preset("toguz").unwrap();
    let position = rules.parse_position("0-0-0-0-0-2-4-4-5-19-2-6-39-0-0-0-0-0-0-0-S-E").unwrap();
    let encoder = Encoder::with_inputs(&rules, Inputs::Rich);
    let features = encoder.features(Game::from_position(&rules, position).state());
    assert_eq!([5, 6, 7, 8, 9].map(|hole| shown_catch(&encoder, &features, hole)), [0, 20, 3, 27, 0]);
}

#[test]
fn in_kalah_a_seed_that_is_sown_into_the_bank_is_no_catch() {
    let rules = Rules::preset("kalah").unwrap();
    let game = Game::from_position(&rules, rules.parse_position("1-0-0-0-0-2-3-0-0-0-5-0-18-19-S").unwrap());
    assert_eq!(game.mover(), Seat::South);
    let encoder = Encoder::with_inputs(&rules, Inputs::Rich);
    let catches = [0, 5].map(|hole| shown_catch(&encoder, &encoder.features(game.state()), hole));
    assert_eq!(catches, [6, 0], "A takes the five facing B with its own seed");
}
