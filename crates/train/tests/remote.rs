//! Self-play by remote workers.

use std::ops::ControlFlow;

use kboo_run::Config;
use kboo_train::{Activity, Hooks, RemoteWorkers, Trainer, play_job, train_in};
use kboo_util::{Result, Stop};

/// Plays each job in parts of three games.
struct Here;

impl RemoteWorkers for Here {
    fn play(&self, job: &[u8], games: usize, _: &Stop) -> Result<Option<Vec<u8>>> {
        let parts = (0..games).step_by(3).map(|first| play_job(job, first..games.min(first + 3)));
        Ok(Some(parts.collect::<Result<Vec<_>>>()?.concat()))
    }
}

#[test]
fn remote_workers_give_the_weights_of_one_machine() {
    ["self", "league", "../../crates/arena/references/kboo/strong.safetensors,nodes=2"]
        .into_iter()
        .for_each(check_against);
}

fn check_against(opponent: &str) {
    let [alone, remote] = [None, Some(&Here as &dyn RemoteWorkers)].map(|workers| {
        let folder = tempfile::tempdir().unwrap();
        let mut config =
            Config::from_toml("[run]\niterations = 3\ntable_boards = 20000\n[selfplay]\ngames = 8").unwrap();
        config.selfplay.opponent = opponent.to_owned();
        config.selfplay.league_every = 1;
        config.run.dir = folder.path().join("run");
        let hooks = Hooks { remote: workers, activity: Activity::default(), notify: &|_| () };
        train_in(&mut Trainer::new(config).unwrap(), &hooks, |_| ControlFlow::Continue(())).unwrap();
        std::fs::read(folder.path().join("run/latest.safetensors")).unwrap()
    });
    assert!(alone == remote, "{opponent}");
}
