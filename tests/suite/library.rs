//! The public library: the trainer, agents and matches, and the seams of the search.

use std::ops::ControlFlow;

use kboo::arena::{Agent, Match, MatchEnding, Player, SearchAgent, Summary, Tournament};
use kboo::net::Checkpoint;
use kboo::rules::Relative;
use kboo::search::{BatchEvaluator, Root, RootPolicy, SearchTargets, Simulations};
use kboo::solve::{Solver, Tables};
use kboo::train::{Outcome, SelfPlay, SelfPlayData};
use kboo::{
    Config, Env, Error, Evaluator, Game, Limit, NetworkEvaluator, Rules, Search, SearchOptions, State, Stop,
    Trainer,
};

use crate::support::{Sandbox, assert_has};

const SMALL: &str = "game = { houses = 4, seeds = 3 }\nnetwork.hidden = [16]\nselfplay = { games = 10, simulations = 8 }\n\
                     run = { iterations = 6, table_boards = 0 }\n";

fn small(sandbox: &Sandbox, folder: &str) -> Config {
    let mut config = Config::from_toml(SMALL).unwrap();
    config.run.dir = sandbox.path(folder);
    config
}

fn champion_evaluator(preset: &str) -> NetworkEvaluator {
    kboo::champion(&Rules::preset(preset).unwrap()).unwrap().evaluator()
}

/// A single evaluator, asked in batches.
#[derive(Clone)]
struct Batched(NetworkEvaluator);

impl BatchEvaluator for Batched {
    type Error = Error;

    fn evaluate_batch(
        &mut self,
        states: &[State],
        logits: &mut [f32],
        values: &mut [Relative<f32>],
    ) -> kboo::Result<()> {
        let actions = logits.len() / states.len();
        for ((state, logits), value) in states.iter().zip(logits.chunks_mut(actions)).zip(values) {
            *value = Relative(self.0.evaluate(state, logits));
        }
        Ok(())
    }

    fn rules(&self) -> Option<&Rules> {
        self.0.rules()
    }
}

#[test]
fn a_run_that_is_stopped_twice_ends_as_the_programs_does() {
    let sandbox = Sandbox::new();
    sandbox.write("small.toml", SMALL);
    sandbox.run("trainer --config small.toml --set run.dir=program").ok();

    let mut seen = Vec::new();
    let mut trainer = Trainer::new(small(&sandbox, "library")).unwrap();
    let outcome = trainer.train_with(|iteration| {
        seen.push(iteration.metrics().iteration);
        if seen.len() == 2 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    assert_eq!((outcome, &seen[..]), (Ok(Outcome::Stopped), &[1, 2][..]));
    assert!(matches!(Trainer::new(small(&sandbox, "library")), Err(Error::Busy(_))));
    drop(trainer);

    let stop = Stop::default();
    let mut trainer = Trainer::from_file(sandbox.path("library/config.toml")).unwrap().stop_on(&stop);
    let outcome = trainer.train_with(|_| {
        stop.request();
        ControlFlow::Continue(())
    });
    assert_eq!(
        (outcome, Checkpoint::load(sandbox.path("library")).unwrap().iteration),
        (Ok(Outcome::Stopped), 3)
    );
    stop.reset();
    assert_eq!(trainer.train(), Ok(Outcome::Finished));
    assert!(sandbox.read("library/latest.safetensors") == sandbox.read("program/latest.safetensors"));
    assert_eq!(sandbox.metrics("library").len(), 6);
}

#[test]
fn a_setting_made_in_code_is_held_to_its_range() {
    let sandbox = Sandbox::new();
    let mut config = small(&sandbox, "run");
    config.learner.batch = 0;
    let Err(Error::Input(message)) = Trainer::new(config) else { panic!("it was not refused") };
    assert_has(&message, &["learner.batch"]);
    assert!(!sandbox.path("run").exists());
}

#[test]
fn whatever_was_made_for_other_rules_is_refused() {
    let (kboo, oware) = (Rules::default(), champion_evaluator("oware"));
    let is_refused = |result: kboo::Result<()>| matches!(result, Err(Error::OtherRules(_)));
    let limit = Limit::default().nodes(5);

    let searched =
        Search::new(&Game::new(&kboo), SearchOptions::default()).try_run(&mut oware.clone(), &limit);
    assert!(is_refused(searched.map(drop).map_err(Error::from)));
    let plan = SelfPlay::new(&Config::default()).unwrap();
    assert!(is_refused(plan.play(|| oware.clone()).map(drop)));
    assert!(is_refused(plan.play_batched(|| Batched(oware.clone())).map(drop)));
    let random = kboo::player("random", &kboo).unwrap();
    for player in [
        Player::new("single", SearchAgent::new(oware.clone(), SearchOptions::default(), limit.clone())),
        Player::batched("batched", Batched(oware.clone()), 5),
        Player::network("network", kboo::champion(oware.rules().unwrap()).unwrap(), 5),
    ] {
        assert!(is_refused(Match::new(&kboo, [&player, &random], 2).play().map(drop)), "{player}");
    }
    let tables = Tables::build(&Rules::preset("kalah").unwrap(), 2).unwrap();
    assert!(is_refused(Solver::new(&kboo, Some(&tables)).solve(&Game::new(&kboo), &limit, |_| ()).map(drop)));
    assert!(is_refused(plan.tables(tables.into()).map(drop)));
}

fn contents(data: &SelfPlayData) -> Vec<(Vec<u16>, usize, Vec<f32>, f32)> {
    data.samples()
        .map(|sample| (sample.features.to_vec(), sample.action, sample.policy().collect(), sample.value.0))
        .collect()
}

#[test]
fn batched_self_play_gives_the_games_of_single_self_play() {
    for gumbel in [true, false] {
        let config =
            Config::from_toml(&format!("selfplay = {{ games = 70, simulations = 12, gumbel = {gumbel} }}"))
                .unwrap();
        let plan = SelfPlay::new(&config).unwrap();
        let single = plan.play(|| champion_evaluator("kboo")).unwrap();
        let batched = plan.play_batched(|| Batched(champion_evaluator("kboo"))).unwrap();
        assert_eq!(single.scores().len(), 70);
        assert!(contents(&single) == contents(&batched), "gumbel = {gumbel}");
    }
}

#[test]
fn self_play_shows_and_pays_what_the_environment_does() {
    let config =
        Config::from_toml("game.preset = 'kalah' \n selfplay = { games = 1, opening_moves = 0, lambda = 1 }")
            .unwrap();
    let data = SelfPlay::new(&config).unwrap().play(|| champion_evaluator("kalah")).unwrap();
    let options =
        kboo::env::EnvOptions::default().reward(kboo::env::Reward::Shaped).inputs(config.network.inputs);
    let mut env = Env::with_options(&config.rules, options);
    let mut last = None;
    for sample in data.samples() {
        assert_eq!(
            (sample.features, sample.legal, sample.mover),
            (&env.features()[..], env.legal_actions(), env.mover())
        );
        last = Some(Relative(env.step(sample.action).unwrap().reward).absolute(sample.mover));
    }
    assert!(env.game().is_over());
    assert!(data.samples().all(|sample| Some(sample.value.absolute(sample.mover)) == last));
}

/// Always plays the first legal action, and searches nothing.
#[derive(Clone)]
struct First;

impl RootPolicy for First {
    fn begin(&mut self, _: &mut Root, _: bool, _: &mut dyn kboo::rand::Rng) {}

    fn next(&mut self, _: &Root) -> Option<Simulations> {
        None
    }

    fn finish(&mut self, root: &Root, _: &mut dyn kboo::rand::Rng) -> SearchTargets {
        let first = root.legal().next().unwrap();
        SearchTargets::new(first, std::array::from_fn(|action| f32::from(action == first)), root.evaluation())
    }
}

#[test]
fn a_root_policy_of_ones_own_directs_self_play() {
    let sandbox = Sandbox::new();
    let data = SelfPlay::new(&Config::default())
        .unwrap()
        .root_policy(First)
        .play(|| champion_evaluator("kboo"))
        .unwrap();
    assert!(!data.is_empty() && data.samples().all(|sample| Some(sample.action) == { sample.legal }.next()));

    let mut trainer = Trainer::new(small(&sandbox, "run")).unwrap().root_policy(First);
    trainer.train().unwrap();
    assert_eq!((trainer.latest().metrics().iteration, trainer.latest().metrics().simulations), (6, 0));
}

/// A root policy that gives the same targets in every position.
#[derive(Clone)]
struct Fixed(SearchTargets);

impl RootPolicy for Fixed {
    fn begin(&mut self, _: &mut Root, _: bool, _: &mut dyn kboo::rand::Rng) {}

    fn next(&mut self, _: &Root) -> Option<Simulations> {
        None
    }

    fn finish(&mut self, _: &Root, _: &mut dyn kboo::rand::Rng) -> SearchTargets {
        self.0
    }
}

#[test]
fn targets_of_a_root_policy_that_make_no_sense_are_refused() {
    let config = Config::from_toml("selfplay.opening_moves = 0").unwrap();
    for (action, share, value, fault) in [
        (99, 1.0, 0.0, "the illegal action 99"),
        (0, 0.0, 0.0, "the policy target"),
        (0, f32::NAN, 0.0, "the policy target"),
        (0, 1.0, 17.0, "the value 17"),
    ] {
        let policy = std::array::from_fn(|action| if action == 0 { share } else { 0.0 });
        let fixed = Fixed(SearchTargets::new(action, policy, Relative(value)));
        let played = SelfPlay::new(&config).unwrap().root_policy(fixed).play(|| champion_evaluator("kboo"));
        assert_has(&played.err().unwrap().to_string(), &["the root policy gave", fault]);
    }
}

#[derive(Clone)]
struct Always(usize);

impl Agent for Always {
    fn choose(&mut self, _: &Game) -> kboo::Result<usize> {
        Ok(self.0)
    }
}

#[test]
fn an_agent_that_plays_an_illegal_action_forfeits() {
    let rules = Rules::default();
    let players = [Player::new("cheat", Always(99)), kboo::player("random", &rules).unwrap()];
    let games = Match::new(&rules, players.each_ref(), 4).play().unwrap();
    let MatchEnding::Forfeit(seat, why) = &games[0].ending else { panic!("{games:?}") };
    assert_eq!(*seat, games[0].first_seat);
    assert_has(why, &["`cheat` forfeits"]);
    assert_eq!(Summary::of(&games).map(|summary| (summary.score, summary.forfeits)), Some((0.0, 4)));
    let standings = Tournament::new(&rules, &players, 6).play().unwrap();
    assert_eq!((standings[0].forfeits, standings[1].forfeits, standings[1].score), (6, 0, 1.0));
}

#[test]
fn a_match_is_the_same_on_any_number_of_threads() {
    let rules = Rules::default();
    let players = [
        Player::batched("batched", Batched(champion_evaluator("kboo")), 8),
        kboo::player("greedy", &rules).unwrap(),
    ];
    let on =
        |threads| kboo::with_threads(threads, || Match::new(&rules, players.each_ref(), 150).seed(4).play());
    let games = on(1).unwrap().unwrap();
    assert_eq!(games, on(3).unwrap().unwrap());
    assert!(Summary::of(&games).unwrap().score > 0.9);
}
