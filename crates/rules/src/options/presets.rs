//! The named rule tables. A name means its table and nothing more.

pub(crate) struct Preset {
    pub name: &'static str,
    /// Other spellings, as game records of other programs have them.
    pub aliases: &'static [&'static str],
    /// The changes from Kboo's table, each as `KEY=VALUE`.
    pub changes: &'static [&'static str],
}

pub(crate) const PRESETS: &[Preset] = &[
    Preset { name: "kboo", aliases: &[], changes: &[] },
    Preset {
        name: "oware",
        aliases: &["oware-abapa", "abapa", "awale", "awele"],
        changes: &["grand_slam=false", "skip_origin=true", "feed=true", "majority=true", "repetition=owner"],
    },
    Preset { name: "kalah", aliases: &[], changes: &["capture=facing", "sow_bank=true", "end=either"] },
    Preset {
        name: "nam-nam",
        aliases: &[],
        changes: &["capture=fours", "laps=5000", "feed=true", "repetition=owner"],
    },
    Preset {
        name: "ayo",
        aliases: &[],
        changes: &["capture=facing", "laps=5000", "skip_origin=true", "feed=true", "repetition=owner"],
    },
    Preset {
        name: "gabata",
        aliases: &[],
        changes: &[
            "rows=3",
            "seeds=3",
            "capture=facing",
            "last_seed=onward",
            "laps=5000",
            "end=either",
            "repetition=owner",
        ],
    },
    Preset {
        name: "gabata-houses",
        aliases: &[],
        changes: &["capture=weg", "laps=5000", "end=both", "repetition=owner", "rounds=3"],
    },
    Preset {
        name: "sora",
        aliases: &[],
        changes: &[
            "rows=4",
            "houses=8",
            "seeds=2",
            "capture=steal",
            "laps=5000",
            "min_lift=2",
            "repetition=owner",
            "move_limit=500",
        ],
    },
    Preset {
        name: "toguz",
        aliases: &["togyzkumalak", "togyzqumalaq", "toguz-kumalak", "togyz-kumalak", "toguz-korgool"],
        changes: &[
            "houses=9",
            "seeds=9",
            "capture=tuzdyk",
            "sow_origin=true",
            "majority=true",
            "repetition=owner",
        ],
    },
];

/// Games that other programs know by name, and that ship no network: each is a preset with some changes.
const VARIANTS: &[(&str, &str, &[&str])] =
    &[("bestemshe", "toguz", &["houses=5", "seeds=5", "capture=even"])];

/// The preset of this name, in any letter case and with spaces or `_` for `-`, and the changes that the name adds.
pub(crate) fn find(name: &str) -> Option<(&'static Preset, &'static [&'static str])> {
    let name = &*name.trim().to_lowercase().replace([' ', '_'], "-");
    let (_, name, changes) =
        VARIANTS.iter().copied().find(|variant| variant.0 == name).unwrap_or(("", name, &[]));
    Some((PRESETS.iter().find(|preset| preset.name == name || preset.aliases.contains(&name))?, changes))
}
