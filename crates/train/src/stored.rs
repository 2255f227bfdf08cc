//! A run's state in the files of its folder.

use std::path::Path;
use std::sync::Arc;

use kboo_arena::Scale;
use kboo_env::Encoder;
use kboo_net::{Origin, TensorFile};
use kboo_rules::{Record, Rules};
use kboo_run::folder::{State, read_newest};
use kboo_run::{Config, Metrics};
use kboo_util::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::league::League;
use crate::learner::Learner;
use crate::model::{SharedModel, describe};
use crate::network::InferenceModel;
use crate::rating::{Rater, RatingBudget};
use crate::records::Cursor;
use crate::replay::Chunk;
use crate::selfplay::{PlayedGame, SelfPlayData};
use crate::state::RunState;

/// The trainer's entries in the header of a state file.
#[derive(Serialize, Deserialize)]
struct Header {
    /// Versions 1 and 2 lack this. They had a ladder on a scale that no other run shared, and it is not read.
    #[serde(default)]
    rating: RatingBudget,
    optimiser_steps: usize,
    /// The number of networks in the league. Versions 1 to 3 had neither a league nor records.
    #[serde(default)]
    league: usize,
    #[serde(default)]
    records: Cursor,
    /// Versions 1 to 4 lack this.
    #[serde(default)]
    inherited: u64,
}

impl Header {
    fn of(file: &TensorFile) -> Result<Self, String> {
        serde_json::from_slice(file.bytes("header")?).map_err(|error| error.to_string())
    }
}

impl State for RunState {
    type Model = SharedModel;

    fn metrics(&self) -> &Metrics {
        &self.metrics
    }

    fn checkpoint(&self) -> Vec<u8> {
        let origin = Origin {
            elo: self.metrics.elo.zip(self.metrics.elo_scale.clone()),
            elo_error: self.metrics.elo_error,
            ..self.origin.clone()
        };
        self.network.checkpoint_of_run(self.inherited, self.metrics.iteration, origin)
    }

    fn write(&self, file: &mut TensorFile) -> Map<String, Value> {
        if let InferenceModel::Burn(own) = &self.network {
            file.set("model", describe(&*own.model));
        }
        self.learner.write(file);
        self.league.write(file);
        for (at, network) in self.rater.networks.iter().enumerate() {
            network.write(file, &format!("ladder.{at}"));
        }
        let header = Header {
            rating: self.rater.ledger.clone(),
            optimiser_steps: self.learner.steps,
            league: self.league.0.len(),
            records: self.cursor,
            inherited: self.inherited,
        };
        let Ok(Value::Object(entries)) = serde_json::to_value(header) else {
            unreachable!("it is plain data")
        };
        entries
    }

    fn check_model(file: &TensorFile, own: Option<&SharedModel>) -> Result<(), String> {
        match (file.get::<String>("model").ok(), own.map(|own| describe(&**own))) {
            (held, wanted) if held == wanted => Ok(()),
            (None, _) => Err("the run trains the built-in network, and not a model of your own".to_owned()),
            (_, None) => {
                Err("the run trains a model that a Rust program defines, so only that program can resume it"
                    .to_owned())
            }
            (Some(held), Some(wanted)) => {
                Err(format!("the run's model has the parameters {held}, but this one has {wanted}"))
            }
        }
    }

    fn read(
        file: &TensorFile,
        config: &Config,
        metrics: Metrics,
        own: Option<&SharedModel>,
    ) -> Result<Self, String> {
        let header = Header::of(file)?;
        let learner = match file.get::<u32>("format_version")? {
            1 => Learner::read_version_1(file, config, header.optimiser_steps)?,
            _ => Learner::read(file, config, own, header.optimiser_steps)?,
        };
        Ok(Self {
            rater: rater_in(file, header.rating, &config.encoder(), own)?,
            league: League::read(file, header.league, &config.encoder(), own)?,
            cursor: header.records,
            inherited: header.inherited,
            metrics,
            ..Self::new(config, learner).map_err(|error| error.to_string())?
        })
    }

    fn game_iterations(&self) -> Vec<u64> {
        self.replay.chunks().chain(&self.ahead).map(|chunk| chunk.iteration).collect()
    }

    fn games(&self, iteration: u64, config: &Config) -> Vec<u8> {
        let chunk = self.replay.chunks().chain(&self.ahead).find(|chunk| chunk.iteration == iteration);
        PlayedGame::write_all(chunk.expect("it holds these games").data.games(), &config.rules)
    }

    fn sample_game(&self, config: &Config) -> Option<Record> {
        self.replay.chunks().last()?.data.games().first()?.record(&config.rules)
    }

    fn add_games(&mut self, games: &[(u64, &[u8])], version: u32, config: &Config) -> Result<(), String> {
        let encoder = config.encoder();
        let chunk = |&(iteration, bytes): &(u64, &[u8])| {
            let data = SelfPlayData::new(&encoder, PlayedGame::read_all(bytes, &config.rules, version)?)?;
            let chunk = (!data.is_empty()).then(|| Arc::new(Chunk { iteration, data }));
            chunk.ok_or_else(|| "the games have no move to learn from".to_owned())
        };
        for chunk in games.iter().map(chunk).collect::<Result<Vec<_>, String>>()? {
            if chunk.iteration > self.metrics.iteration {
                self.ahead = Some(chunk);
            } else {
                self.replay.push(chunk);
            }
        }
        Ok(())
    }
}

fn rater_in(
    file: &TensorFile,
    ledger: RatingBudget,
    encoder: &Encoder,
    own: Option<&SharedModel>,
) -> Result<Rater, String> {
    let network = |at| InferenceModel::read(file, &format!("ladder.{at}"), encoder, own);
    Ok(Rater { networks: (0..ledger.simulations.len()).map(network).collect::<Result<_, _>>()?, ledger })
}

/// The rules of the run in `folder`, and what it knows of ratings.
pub(crate) fn read_rater(folder: &Path, own: Option<&SharedModel>) -> Result<(Rules, Rater)> {
    read_newest(folder, |file, run| {
        let config = run.manifest.config;
        Ok((config.rules.clone(), rater_in(file, Header::of(file)?.rating, &config.encoder(), own)?))
    })
}

/// The rules of the run in `folder`, and the scale of its ladder if it has one.
pub fn ladder_of_run(folder: &Path) -> Result<(Rules, Option<Scale>)> {
    let (rules, rater) = read_rater(folder, None)?;
    let ladder = rater.ladder(&rules);
    Ok((rules, ladder))
}

/// The scale on which to rate a player: the ladder of the `named` run, or else that of the run which the player's
/// `checkpoint` lies in, or else the game's.
pub fn scale_for(rules: &Rules, named: Option<&Path>, checkpoint: Option<&Path>) -> Result<Scale> {
    let ladder = match named {
        Some(run) => {
            let (own, ladder) = ladder_of_run(run)?;
            own.check_same(rules, format_args!("the run in {}", run.display()))?;
            ladder
        }
        None => (checkpoint.iter().flat_map(|path| path.ancestors().take(3)))
            .find_map(|folder| ladder_of_run(folder).ok())
            .and_then(|(own, ladder)| ladder.filter(|_| own == *rules)),
    };
    Ok(ladder.unwrap_or_else(|| Scale::for_rules(rules)))
}
