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
    /// The rich observation, and then the seeds of each two holes that lie one or two apart, as one field. With these
    /// inputs a small network can know as much as a far larger one.
    Pairs,
}

impl Inputs {
    /// Every choice, by the name that settings give it.
    pub const NAMED: &[(&str, Self)] =
        &[("plain", Self::Plain), ("rich", Self::Rich), ("pairs", Self::Pairs)];

    /// Its name in a config.
    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }
}
