//! Fitting a network to other rules, whose observation has other fields or other sizes.

use kboo_env::{Encoder, Field};
use kboo_rules::{Game, Rules};
use kboo_util::{Error, Result};

use crate::{Layer, Weights};

/// Below an empty bank, a network is taken to go on as it does over so many seeds above.
const SLOPE_SEEDS: usize = 8;

impl Weights {
    /// The same network for other rules with as many holes and actions.
    ///
    /// Each input takes the weights of the one with the same meaning, and a new input gets none. With another number
    /// of seeds, a bank is read as the one that is as far from a majority. So the network judges a position as it would
    /// the same board with the same lead in its own game.
    ///
    /// # Errors
    /// [`Error::OtherRules`] if the holes or the actions differ, or only one of the games has banks.
    pub fn fitted_to(&self, rules: &Rules) -> Result<Self> {
        let (old, architecture) = (self.encoder(), self.architecture().clone());
        check_fit(old.rules(), rules)?;
        let (new, mut layers) = (Encoder::with_inputs(rules, architecture.inputs), self.layers().to_vec());
        if old.fields() != new.fields() || old.lead_per_seed() != new.lead_per_seed() {
            layers[0] = FirstLayer { encoder: &old, layer: &self.layers()[0] }.for_encoder(&new);
        }
        if let Some(heads) = layers.last_mut().filter(|_| architecture.lead) {
            let (slope, width) = (rules.action_count() + 1, heads.outputs());
            let column = heads.weight[slope..].iter_mut().step_by(width).chain([&mut heads.bias[slope]]);
            column.for_each(|weight| *weight *= old.lead_per_seed() / new.lead_per_seed());
        }
        Self::with_architecture(rules, architecture, layers)
    }
}

fn check_fit(own: &Rules, rules: &Rules) -> Result<()> {
    let banks = |rules: &Rules| 2 * usize::from(rules.options().capture.properties().has_banks);
    let counts = |rules: &Rules| {
        [("holes", rules.hole_count()), ("actions", rules.action_count()), ("banks", banks(rules))]
    };
    let differences: Vec<String> =
        (counts(rules).into_iter().zip(counts(own)).filter(|(new, old)| new != old))
            .map(|((name, new), (_, old))| format!("{new} {name} where the network knows {old}"))
            .collect();
    if differences.is_empty() {
        return Ok(());
    }
    let differences = differences.join(", and ");
    Err(Error::OtherRules(format!(
        "a network for {own} cannot be fitted to {rules}, which has {differences}"
    )))
}

struct FirstLayer<'a> {
    encoder: &'a Encoder,
    layer: &'a Layer,
}

impl FirstLayer<'_> {
    fn for_encoder(&self, new: &Encoder) -> Layer {
        let bank_shift =
            (self.encoder.rules().total_seeds() as isize - new.rules().total_seeds() as isize) / 2;
        let sums = |name: &str, number: usize| {
            self.sums(name, number as isize + if name.ends_with("bank") { bank_shift } else { 0 })
        };
        let mut weight = Vec::new();
        for Field { name, range, .. } in new.fields() {
            match name
                .split_once(" excess ")
                .and_then(|(name, bit)| Some((field(new, name)?, bit.parse::<usize>().ok()?)))
            {
                Some((Field { name, range, .. }, bit)) => {
                    weight.extend(plus(
                        sums(name, range.len() - 1 + bit),
                        -1.0,
                        &sums(name, range.len() - 1),
                    ));
                }
                None => weight.extend((0..range.len()).flat_map(|level| sums(name, level))),
            }
        }
        // A field that the new game lacks stays as it is at the start.
        let mut bias = self.layer.bias.clone();
        let at_start = self.encoder.features(Game::new(self.encoder.rules()).state());
        for Field { name, range, .. } in self.encoder.fields() {
            let input = at_start.iter().map(|&input| usize::from(input)).find(|input| range.contains(input));
            if let Some(input) = input.filter(|_| field(new, name).is_none()) {
                bias = plus(bias, 1.0, self.layer.row(input));
            }
        }
        Layer { weight, bias }
    }

    /// What a field and its excess add to the layer's sums when they show this number.
    fn sums(&self, name: &str, number: isize) -> Vec<f32> {
        let Some(Field { range, .. }) = field(self.encoder, name) else {
            return vec![0.0; self.layer.outputs()];
        };
        let (cap, row) = (range.len() - 1, |level: usize| self.layer.row(range.start + level));
        let Ok(number) = usize::try_from(number) else {
            let seeds = SLOPE_SEEDS.min(cap);
            return plus(
                row(0).to_vec(),
                number as f32 / seeds as f32,
                &plus(row(seeds).to_vec(), -1.0, row(0)),
            );
        };
        let bits: Vec<&Field> =
            (0..).map_while(|bit| field(self.encoder, &format!("{name} excess {}", 1 << bit))).collect();
        let excess = number.saturating_sub(cap).min((1 << bits.len()) - 1);
        let set = bits.iter().enumerate().filter(|(bit, _)| excess >> bit & 1 == 1);
        set.fold(row(number.min(cap)).to_vec(), |sums, (_, flag)| {
            plus(sums, 1.0, self.layer.row(flag.range.start))
        })
    }
}

fn field<'a>(encoder: &'a Encoder, name: &str) -> Option<&'a Field> {
    encoder.fields().iter().find(|field| field.name == name)
}

fn plus(mut sums: Vec<f32>, factor: f32, row: &[f32]) -> Vec<f32> {
    sums.iter_mut().zip(row).for_each(|(sum, weight)| *sum += factor * weight);
    sums
}

#[cfg(test)]
mod tests {
    use kboo_env::Inputs;
    use kboo_util::random::derive;

    use super::*;
    use crate::Architecture;
    use crate::heads::value_of;

    fn outputs(weights: &Weights, text: &str) -> Vec<f32> {
        let (rules, encoder) = (weights.rules(), weights.encoder());
        let state = rules.begin(rules.parse_position(text).unwrap());
        let mut outputs = weights.forward(&encoder.features(&state));
        let value = value_of(crate::Head::Lead, &outputs.split_off(6), encoder.lead(&state));
        [outputs, vec![value]].concat()
    }

    #[test]
    fn a_board_with_the_same_lead_is_judged_alike_under_other_seeds() {
        let architecture = Architecture { inputs: Inputs::Pairs, lead: true, ..Architecture::new(&[16]) };
        let own = Weights::untrained(&Rules::default(), architecture, &mut derive(0, "test", &[])).unwrap();
        let board = "0-16-1-0-2-0-1-1-0-3-0-2";
        for (table, banks) in [("seeds = 3", "7-3"), ("seeds = 5", "19-15"), ("repetition = 'owner'", "13-9")]
        {
            let fitted = own.fitted_to(&Rules::from_toml(table).unwrap()).unwrap();
            let (found, wanted) =
                (outputs(&fitted, &format!("{board}-{banks}-S")), outputs(&own, &format!("{board}-13-9-S")));
            assert!(
                found.iter().zip(&wanted).all(|(a, b)| (a - b).abs() < 1e-5),
                "{table}: {found:?} {wanted:?}"
            );
        }
    }

    #[test]
    fn a_network_fits_every_preset_of_its_board_and_no_other() {
        let own = Weights::random(&Rules::default(), &[4], &mut derive(0, "test", &[])).unwrap();
        for name in ["oware", "kalah", "nam-nam", "ayo"] {
            let there = own.fitted_to(&Rules::preset(name).unwrap()).unwrap();
            assert_eq!(there.fitted_to(own.rules()).unwrap().rules(), own.rules());
        }
        let refusal = own.fitted_to(&Rules::preset("toguz").unwrap()).unwrap_err().to_string();
        assert!(refusal.contains("18 holes where the network knows 12, and 9 actions"), "{refusal}");
    }
}
