//! Whether the settings of a sweep differ, and by how much.

use serde::{Deserialize, Serialize};

use super::mean::{squares, t95};
use super::statistics::{Row, Setting};

/// By how much one setting, or one value of a key, leads another.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Difference {
    /// The one that leads.
    pub first: String,
    /// The other.
    pub second: String,
    /// The lead.
    pub elo: f64,
    /// The lower end of its 95% interval.
    pub elo_low: f64,
    /// The upper end.
    pub elo_high: f64,
}

/// The main effect of a key: the difference between two of its values, averaged over all values of the other keys.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Effect {
    /// The whole dotted key.
    pub key: String,
    /// Between two of its values.
    #[serde(flatten)]
    pub difference: Difference,
}

impl Difference {
    /// Between the means of two named groups of rows, in a tournament of so many `runs`.
    fn between(groups: [(&str, &[&Row]); 2], runs: usize) -> Self {
        let mean = |rows: &[&Row]| rows.iter().map(|row| row.elo).sum::<f64>() / rows.len() as f64;
        let [first, second] =
            if mean(groups[0].1) >= mean(groups[1].1) { groups } else { [groups[1], groups[0]] };
        let weighted =
            || groups.iter().flat_map(|(_, rows)| rows.iter().map(|row| (row, (rows.len() as f64).recip())));
        // A seed's Elo holds the luck of its games too. The degrees of freedom are Welch's and Satterthwaite's.
        let (mut variance, mut instability) = (0.0, 0.0);
        for (row, weight) in weighted().filter(|(row, _)| row.seeds.len() > 1) {
            let seeds = row.seeds.len() as f64;
            let part = weight * weight * squares(&row.seeds) / (seeds - 1.0) / seeds;
            (variance, instability) = (variance + part, instability + part * part / (seeds - 1.0));
        }
        let error = if variance > 1e-9 {
            t95(variance * variance / instability) * variance.sqrt()
        } else {
            // The ratings of a tournament add up to 0, so the luck of one is the bad luck of the others.
            let of_games: f64 =
                weighted().map(|(row, weight)| (weight * (row.elo_high - row.elo_low) / 2.0).powi(2)).sum();
            (of_games * runs as f64 / (runs - 1) as f64).sqrt()
        };
        let elo = mean(first.1) - mean(second.1);
        Self {
            first: first.0.to_owned(),
            second: second.0.to_owned(),
            elo,
            elo_low: elo - error,
            elo_high: elo + error,
        }
    }

    /// Whether its interval leaves out 0.
    pub fn is_clear(&self) -> bool {
        self.elo_low > 0.0
    }
}

fn between_all(groups: &[(&str, Vec<&Row>)], table: &[Row]) -> Vec<Difference> {
    let runs = table.iter().map(|row| row.seeds.len()).sum::<usize>().max(2);
    let pairs = groups
        .iter()
        .enumerate()
        .flat_map(|(at, one)| groups[at + 1..].iter().map(move |other| [one, other]));
    pairs.map(|pair| Difference::between(pair.map(|(name, rows)| (*name, &rows[..])), runs)).collect()
}

/// Between every two settings of a table, those of the best first.
pub fn differences(table: &[Row]) -> Vec<Difference> {
    between_all(&Vec::from_iter(table.iter().map(|row| (&*row.player, vec![row]))), table)
}

/// Between every two values of each key.
pub fn effects(settings: &[Setting], table: &[Row]) -> Vec<Effect> {
    let mut effects = Vec::new();
    for (at, (key, _)) in settings.iter().take(1).flat_map(|setting| setting.values.iter().enumerate()) {
        let mut groups: Vec<(&str, Vec<&Row>)> = Vec::new();
        for setting in settings {
            let (value, rows) =
                (&*setting.values[at].1, table.iter().filter(|row| row.player == setting.name));
            match groups.iter_mut().find(|group| group.0 == value) {
                Some(group) => group.1.extend(rows),
                None => groups.push((value, rows.collect())),
            }
        }
        effects.extend(
            between_all(&groups, table).into_iter().map(|difference| Effect { key: key.clone(), difference }),
        );
    }
    effects
}

/// What a table shows of its best setting. If several keys are swept, it adds the largest clear effect of each.
pub fn verdict(table: &[Row], effects: &[Effect]) -> String {
    let mut told = of_the_best(table);
    let keys: Vec<_> = effects.chunk_by(|a, b| a.key == b.key).collect();
    for of_key in keys.iter().filter(|_| keys.len() > 1 && table.iter().all(|row| row.seeds.len() > 1)) {
        let clear = of_key.iter().filter(|effect| effect.difference.is_clear());
        if let Some(Effect { key, difference }) =
            clear.max_by(|a, b| a.difference.elo.total_cmp(&b.difference.elo))
        {
            let Difference { first, second, elo, elo_low, elo_high } = difference;
            told += &format!(
                " Over all settings, {key}={first} leads {second} by {elo:.0} Elo ({elo_low:.0} to {elo_high:.0})."
            );
        }
    }
    told
}

fn of_the_best(table: &[Row]) -> String {
    let of_best: Vec<Difference> =
        differences(table).into_iter().take(table.len().saturating_sub(1)).collect();
    let Some(nearest) = of_best.iter().find(|lead| !lead.is_clear()).or(of_best.first()) else {
        return String::new();
    };
    let Difference { first, second, elo, elo_low, elo_high } = nearest;
    let lead = format!("by {elo:.0} Elo (95% interval {elo_low:.0} to {elo_high:.0})");
    match (table[0].seeds.len(), nearest.is_clear()) {
        (1, _) => format!(
            "The run of {first} leads that of {second} {lead}. One seed cannot show whether the settings differ."
        ),
        (_, true) => format!("{first} is the strongest. It leads {second} {lead}."),
        (_, false) => format!("{first} leads {second} {lead}, so the sweep does not show that they differ."),
    }
}

/// How the intervals of the differences are found.
pub fn method(table: &[Row]) -> &'static str {
    if table.iter().all(|row| row.seeds.len() < 2) {
        return "With one seed, an interval covers only the luck of the games.";
    }
    "A difference has Welch's 95% interval, from each setting's own spread between seeds, which includes the luck of \
     the games. Each interval holds by itself, so about one in twenty misses."
}

#[cfg(test)]
mod tests {
    use kboo_util::random::derive;
    use rand::RngExt;

    use super::super::mean::mean;
    use super::*;

    fn row(player: &str, seeds: Vec<f64>) -> Row {
        let elo = mean(&seeds);
        Row { player: player.to_owned(), elo, elo_low: elo - 30.0, elo_high: elo + 30.0, seeds }
    }

    #[test]
    fn an_interval_holds_the_true_difference_nineteen_times_in_twenty() {
        let mut rng = derive(0, "test", &[]);
        for (seeds, ratio) in
            [3, 5, 10].into_iter().flat_map(|seeds| [1.0, 2.0, 5.0, 20.0].map(|ratio| (seeds, ratio)))
        {
            let covers = |_: &usize| {
                let mut normal = || (0..12).map(|_| rng.random::<f64>()).sum::<f64>() - 6.0;
                let mut draw =
                    |name, elo, spread: f64| row(name, (0..seeds).map(|_| elo + spread * normal()).collect());
                let found = differences(&[draw("a", 40.0, 10.0), draw("b", 0.0, 10.0 * ratio)]).remove(0);
                (found.elo_low..=found.elo_high).contains(&if found.first == "a" { 40.0 } else { -40.0 })
            };
            let share = (0..10_000).filter(covers).count() as f64 / 1e4;
            println!("{seeds} seeds, spreads of 1 to {ratio}: {share:.3}");
            assert!((0.92..=0.98).contains(&share));
        }
    }

    #[test]
    fn the_verdict_rests_on_the_difference_and_minds_an_unstable_setting() {
        let (best, steady) = (row("a", vec![48.0, 50.0, 52.0]), row("b", vec![28.0, 30.0, 32.0]));
        assert_eq!(
            verdict(&[best.clone(), steady.clone()], &[]),
            "a is the strongest. It leads b by 20 Elo (95% interval 15 to 25)."
        );
        let table = [best, steady, row("c", vec![-200.0, 0.0, 140.0])];
        let effects = differences(&table).into_iter().zip(["x", "y"]);
        let effects: Vec<_> =
            effects.map(|(difference, key)| Effect { key: key.into(), difference }).collect();
        assert!(
            verdict(&table, &effects)
                .ends_with("differ. Over all settings, x=a leads b by 20 Elo (15 to 25).")
        );
        let unclear = verdict(&table, &[]);
        assert!(
            unclear.starts_with("a leads c by 70 Elo")
                && unclear.ends_with("does not show that they differ.")
        );
    }

    #[test]
    fn a_main_effect_is_averaged_over_the_other_keys() {
        let cells = [("1", "x", 10.0), ("1", "y", 30.0), ("2", "x", 110.0), ("2", "y", 150.0)];
        let setting = |(a, b, _): (&str, &str, f64)| Setting {
            name: format!("{a}{b}"),
            values: vec![("a".into(), a.into()), ("b".into(), b.into())],
            family: String::new(),
            weights: 0,
            runs: Vec::new(),
        };
        let table = cells.map(|(a, b, elo)| row(&format!("{a}{b}"), vec![elo - 1.0, elo + 1.0]));
        let found = effects(&cells.map(setting), &table);
        let found = found
            .iter()
            .map(|Effect { key, difference }| format!("{key} {} {}", difference.first, difference.elo));
        assert_eq!(found.collect::<Vec<_>>(), ["a 2 110", "b y 30"]);
    }
}
