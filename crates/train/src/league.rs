//! The league: a run's own past networks, as its opponents.

use kboo_env::Encoder;
use kboo_net::TensorFile;
use kboo_run::SelfPlaySettings;

use crate::model::SharedModel;
use crate::network::InferenceModel;
use crate::selfplay::SelfPlay;

/// The networks, oldest first. A run that has no league keeps none.
#[derive(Clone, Default)]
pub(crate) struct League(pub Vec<InferenceModel>);

impl League {
    /// Takes in the network of `iteration` if that is due, and lets the oldest go.
    pub fn admit(&mut self, settings: &SelfPlaySettings, network: &InferenceModel, iteration: u64) {
        if self.0.is_empty() || iteration.is_multiple_of(settings.league_every) {
            self.0.push(network.clone());
        }
        let size = if settings.has_league() { settings.league_size } else { 0 };
        self.0.drain(..self.0.len().saturating_sub(size));
    }

    /// Adds its networks to a file.
    pub fn write(&self, file: &mut TensorFile) {
        self.0.iter().enumerate().for_each(|(at, network)| network.write(file, &format!("league.{at}")));
    }

    /// Reads the `count` networks that [`League::write`] wrote.
    pub fn read(
        file: &TensorFile,
        count: usize,
        encoder: &Encoder,
        own: Option<&SharedModel>,
    ) -> Result<Self, String> {
        (0..count)
            .map(|at| InferenceModel::read(file, &format!("league.{at}"), encoder, own))
            .collect::<Result<_, _>>()
            .map(Self)
    }

    /// Self-play against its networks, if there are any. They search as rungs do, with as many simulations as the one that learns.
    pub fn oppose(&self, plan: SelfPlay, settings: &SelfPlaySettings) -> SelfPlay {
        if self.0.is_empty() {
            return plan;
        }
        plan.against(self.0.iter().map(|network| network.rung(settings.simulations)))
    }
}
