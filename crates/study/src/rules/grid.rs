//! Every combination of the options that are varied.

use kboo_rules::{Rules, Seat};
use kboo_util::{
    Error, FromSettings, Result, Setting, combinations, parse_choices, parse_override, parse_settings,
};

const MAX_TABLES: usize = 1000;
const FLAG: &str = "--vary";

pub(super) struct Grid {
    /// The base's preset, and where the base differs from that.
    base: Vec<Setting>,
    /// For each option, its values as `KEY=VALUE`.
    lists: Vec<Vec<String>>,
    /// The last option changes fastest.
    pub cells: Vec<Vec<String>>,
}

impl Grid {
    pub fn new(base: &Rules, varied: &[String]) -> Result<Self> {
        let lists = varied.iter().map(|text| parse_choices(text, FLAG)).collect::<Result<Vec<_>, _>>()?;
        let (known, mut keys) = (Rules::keys(""), Vec::new());
        for list in &lists {
            let setting = setting(&list[0])?;
            if !known.contains(&setting.key) {
                return Err(setting.unknown(&known).into());
            } else if keys.contains(&setting.key) {
                return Err(Error::Input(format!("{FLAG}: `{}` is varied twice", setting.key)));
            }
            keys.push(setting.key);
        }
        let cells = combinations(&lists, MAX_TABLES).ok_or_else(|| {
            let tables: f64 = lists.iter().map(|list| list.len() as f64).product();
            Error::Input(format!("{FLAG}: that makes {tables} tables, and a study has at most {MAX_TABLES}"))
        })?;
        let preset = parse_settings(&Rules::preset(base.preset_name())?.to_toml(), "")?;
        let mut base = parse_settings(&base.to_toml(), "")?;
        base.retain(|setting| {
            setting.key == "preset"
                || preset.iter().all(|own| (&own.key, &own.value) != (&setting.key, &setting.value))
        });
        base.iter_mut().for_each(|setting| setting.place = "--game".to_owned());
        Ok(Self { base, lists, cells })
    }

    /// The rules of a cell, unless they are refused.
    pub fn rules(&self, options: &[String]) -> Result<Rules> {
        let changes = options.iter().map(|option| setting(option)).collect::<Result<Vec<_>>>()?;
        Ok(Rules::from_settings("", &[self.base.clone(), changes].concat())?)
    }

    /// For each option, the cell and the last earlier value with which a side is favoured, if that is the other side.
    pub fn changes(&self, cell: usize, favours: &[Option<Seat>]) -> Vec<(usize, String)> {
        let change = |option: usize| {
            let stride: usize = self.lists[option + 1..].iter().map(Vec::len).product();
            let mut earlier = (1..=cell / stride % self.lists[option].len()).map(|back| cell - back * stride);
            let other = earlier.find(|&other| favours[other].is_some())?;
            (favours[other]? != favours[cell]?).then(|| (other, self.cells[other][option].clone()))
        };
        (0..self.lists.len()).filter_map(change).collect()
    }
}

/// A key may be written as in a config, with `game.` before it.
fn setting(option: &str) -> Result<Setting> {
    let setting = parse_override(option, FLAG)?;
    Ok(Setting { key: setting.key.trim_start_matches("game.").to_owned(), ..setting })
}
