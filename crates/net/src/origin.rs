//! Where a network came from.

use crate::TensorFile;

/// What a checkpoint says of the run that wrote it. A file may lack any of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Origin {
    /// The run's seed.
    pub seed: Option<u64>,
    /// The name of the network that the run started from.
    pub parent: Option<String>,
    /// The network's rating, if its iteration was rated, and the name of that scale.
    pub elo: Option<(f64, String)>,
    /// Half the width of that rating's 95% interval.
    pub elo_error: Option<f64>,
}

impl Origin {
    /// Adds it to a file's entries.
    pub fn write(&self, file: &mut TensorFile) {
        self.seed.iter().for_each(|seed| file.set("seed", seed));
        self.parent.iter().for_each(|parent| file.set("parent", parent));
        self.elo_error.iter().for_each(|error| file.set("elo_error", error.round()));
        if let Some((elo, scale)) = &self.elo {
            file.set("elo", elo.round());
            file.set("elo_scale", scale);
        }
    }

    /// Reads what [`Origin::write`] wrote.
    pub fn read(file: &TensorFile) -> Self {
        let elo = file.get("elo").ok().zip(file.get("elo_scale").ok());
        Self {
            seed: file.get("seed").ok(),
            parent: file.get("parent").ok(),
            elo,
            elo_error: file.get("elo_error").ok(),
        }
    }
}
