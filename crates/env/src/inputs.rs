//! The observations that can be asked for.

/// What an observation shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Inputs {
    /// The position itself.
    #[default]
    Plain,
    /// The plain observation, and then for each hole what its owner would catch by lifting it now. A network learns
    /// much faster from these inputs.
    Rich,
}

impl Inputs {
    /// Every choice, by the name that settings give it.
    pub const NAMED: &[(&str, Self)] = &[("plain", Self::Plain), ("rich", Self::Rich)];

    /// Its name in a config.
    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }
}
