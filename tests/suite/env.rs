//! `Env` and `VecEnv`, as a learner uses them.

use kboo::env::{EnvOptions, Error};
use kboo::rules::Seat;
use kboo::{Env, Rules, VecEnv};

fn random_game(env: &mut Env, seed: Option<u64>) -> String {
    env.reset(seed);
    while let Some(action) = env.sample_action() {
        env.step(action).unwrap();
    }
    format!("{} after {}", env.game().position_text(), env.steps())
}

#[test]
fn a_seed_repeats_a_game_and_none_continues_the_stream() {
    let mut env = Env::with_options(&Rules::default(), EnvOptions::default().opening_moves(6));
    let games = [Some(5), None, Some(5), None].map(|seed| random_game(&mut env, seed));
    assert_eq!(games[..2], games[2..]);
    assert_ne!(games[0], games[1]);
}

#[test]
fn an_illegal_action_names_the_legal_ones() {
    let rules = Rules::default();
    let mut env = Env::new(&rules);
    env.reset_to(rules.parse_position("0-1-0-2-0-0-4-4-4-4-4-4-0-0-S").unwrap());
    let message = env.step(0).unwrap_err().to_string();
    assert!(message.contains("action 0") && message.contains("[1, 3]"), "{message}");
    assert_eq!(env.steps(), 0);
}

#[test]
fn the_reward_is_that_of_the_player_who_moved() {
    let rules = Rules::default();
    let mut env = Env::new(&rules);
    for (banks, reward) in [("23-23", 1.0), ("22-24", 0.0), ("21-25", -1.0)] {
        env.reset_to(rules.parse_position(&format!("0-0-0-0-0-1-1-0-0-0-0-0-{banks}-S")).unwrap());
        let step = env.step(5).unwrap();
        assert_eq!((step.reward, step.terminated, step.truncated), (reward, true, false));
        assert!(env.action_mask().iter().all(|legal| !legal));
    }
}

#[test]
fn a_player_may_move_twice_running() {
    let mut env = Env::new(&Rules::preset("kalah").unwrap());
    env.step(2).unwrap();
    assert_eq!(env.mover(), Seat::South);
    assert!(env.render().contains("South: bank 1   <- to move"));
}

#[test]
fn a_limit_of_steps_truncates_without_terminating() {
    let mut env = Env::with_options(&Rules::default(), EnvOptions::default().max_steps(2));
    assert!(!env.step(0).unwrap().truncated);
    let step = env.step(0).unwrap();
    assert_eq!((step.truncated, step.terminated, step.reward), (true, false, 0.0));
    assert_eq!(env.step(1).unwrap_err(), Error::Truncated);
}

#[test]
fn a_batch_plays_as_single_envs_do_game_after_game() {
    let (rules, options) =
        (Rules::preset("kalah").unwrap(), EnvOptions::default().opening_moves(3).max_steps(45));
    let (mut batch, mut singles) =
        (VecEnv::with_options(&rules, 4, options), vec![Env::with_options(&rules, options); 4]);
    let buffer = batch.reset(Some(10)).observations.as_ptr();
    for (env, seed) in singles.iter_mut().zip(10..) {
        env.reset(Some(seed));
    }
    let (mut actions, mut endings) = ([0; 4], [0; 2]);
    for _ in 0..500 {
        batch.sample_actions(&mut actions);
        let shown = batch.step(&actions).unwrap();
        for (slot, env) in singles.iter_mut().enumerate() {
            assert_eq!(env.sample_action(), Some(actions[slot]));
            let step = env.step(actions[slot]).unwrap();
            let (terminated, truncated) = (step.terminated, step.truncated);
            assert_eq!(
                (shown.rewards[slot], shown.terminated[slot], shown.truncated[slot]),
                (step.reward, terminated, truncated)
            );
            let finished = shown.finished.iter().find(|finished| finished.slot == slot);
            let expected = (terminated || truncated).then(|| (*env.game().state(), env.steps()));
            assert_eq!(finished.map(|finished| (finished.state, finished.steps)), expected);
            if finished.is_some() {
                endings[usize::from(truncated)] += 1;
                env.reset(None);
            }
            assert_eq!(
                (shown.observations.row(slot), shown.masks.row(slot)),
                (env.observation(), env.action_mask())
            );
            assert_eq!(shown.movers[slot], env.mover());
        }
    }
    assert!(endings[0] > 5 && endings[1] > 5, "{endings:?}");
    assert_eq!(batch.batch().observations.as_ptr(), buffer, "the buffer is reused");
}

#[test]
fn one_illegal_action_leaves_the_whole_batch_unchanged() {
    let mut batch = VecEnv::new(&Rules::default(), 3);
    assert!(matches!(batch.step(&[0, 1, 6]), Err(Error::Slot { slot: 2, .. })));
    assert_eq!(batch.step(&[0]).unwrap_err(), Error::BatchSize { actions: 1, slots: 3 });
    assert!(batch.games().all(|game| *game.position() == Rules::default().start()));
}

#[test]
fn an_opponent_replies_within_the_step_and_the_reward_is_the_callers() {
    use kboo::env::EnvOptions;
    use kboo::rules::Seat;

    let rules = kboo::Rules::preset("kalah").unwrap();
    let champion = kboo::player("champion,nodes=20", &rules).unwrap();
    let options = EnvOptions::default().seat(Seat::North);
    let mut env = kboo::Env::with_options(&rules, options).against(champion.opponent()).unwrap();
    let mut reward = 0.0;
    while let Some(action) = env.sample_action() {
        assert_eq!((env.mover(), reward), (Seat::North, 0.0));
        reward = env.step(action).unwrap().reward;
    }
    assert_eq!((reward, env.game().score().unwrap().winner()), (-1.0, Some(Seat::South)));
}

#[test]
fn an_opponents_illegal_action_is_an_error_that_changes_nothing() {
    let cheat = |_: &kboo::env::Episode, _: u64| 99;
    let mut env = kboo::Env::new(&kboo::Rules::default()).against(cheat).unwrap();
    let before = env.observation().to_owned();
    assert!(matches!(env.step(0), Err(kboo::env::Error::Opponent { .. })));
    assert_eq!((env.observation().to_owned(), env.steps()), (before, 0));
}

#[test]
fn each_autoreset_mode_starts_the_next_game_when_it_says() {
    use kboo::env::{Autoreset, EnvOptions, Reset};

    let rules = kboo::Rules::default();
    let start = kboo::Env::new(&rules).observation().to_owned();
    let after_one_step = |autoreset| {
        let mut envs =
            kboo::VecEnv::with_options(&rules, 1, EnvOptions::default().max_steps(1).autoreset(autoreset));
        let batch = envs.step(&[0]).unwrap();
        assert!(batch.truncated[0] && batch.finished[0].steps == 1);
        envs
    };
    let is_at_start = |envs: &kboo::VecEnv| envs.batch().observations.row(0) == start;

    assert!(is_at_start(&after_one_step(Autoreset::SameStep)));

    let mut envs = after_one_step(Autoreset::NextStep);
    assert!(!is_at_start(&envs));
    assert!(!envs.step(&[99]).unwrap().truncated[0], "the action is ignored");
    assert!(is_at_start(&envs));

    let mut envs = after_one_step(Autoreset::Disabled);
    assert!(envs.step(&[1]).is_err() && !is_at_start(&envs));
    envs.reset_slots(&[Reset::slot(0)]).unwrap();
    assert!(is_at_start(&envs));
}
