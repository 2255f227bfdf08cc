//! `kboo._native`, the native part of the Python module. `python/kboo/_native.pyi` gives its types,
//! and `python/kboo/__init__.py` says what is public.

mod arguments;
mod arrays;
mod cluster;
mod contests;
mod entrants;
mod envs;
mod evaluator;
mod long_call;
mod network;
mod opponents;
mod players;
mod position;
mod rules;
mod search;
mod selfplay;
mod settings;
mod tables;
mod training;

// The module keeps the system's allocator. mimalloc, which the programs use, crashes on macOS beside another
// copy of itself such as pyarrow's, and on Linux takes static thread-local storage, of which a process has little.

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::cluster::{cluster_main, play_job};
    #[pymodule_export]
    use crate::contests::{play_match, rate, score_suite, tournament};
    #[pymodule_export]
    use crate::envs::Slots;
    #[pymodule_export]
    use crate::network::{Network, write_checkpoint};
    #[pymodule_export]
    use crate::players::{Player, openings, read_openings};
    #[pymodule_export]
    use crate::position::Position;
    #[pymodule_export]
    use crate::rules::{Rules, presets};
    #[pymodule_export]
    use crate::search::search;
    #[pymodule_export]
    use crate::selfplay::self_play;
    #[pymodule_export]
    use crate::settings::is_optional;
    #[pymodule_export]
    use crate::tables::Tables;
    #[pymodule_export]
    use crate::training::{kboo_main, train, trainer_main};
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
