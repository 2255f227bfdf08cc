//! The margin in seeds that a search's value stands for.

use kboo_rules::Game;

/// The final margin is taken to be normally distributed, with this variance for each seed that is still on the board.
const VARIANCE_PER_SEED: f32 = 0.6;
/// The distribution is summed up to this many standard deviations from its mean.
const REACH: f32 = 4.0;
const BISECTIONS: usize = 20;

/// The mover's expected margin, if `value` is the mean of [`Rules::result_value`](kboo_rules::Rules::result_value) over the ways
/// in which the game may end. A proven value stands for one margin.
pub(crate) fn of_result(game: &Game, value: f32, is_proven: bool) -> f32 {
    let (rules, open) = (game.rules(), game.position().seeds_on_board() as f32);
    let deviation = (VARIANCE_PER_SEED * open).sqrt();
    let mean_value = |mean: f32| {
        let margins = (mean - REACH * deviation).floor() as i32..=(mean + REACH * deviation).ceil() as i32;
        let weight = |margin: i32| (-0.5 * ((margin as f32 - mean) / deviation).powi(2)).exp();
        margins.clone().map(|margin| weight(margin) * rules.result_value(margin)).sum::<f32>()
            / margins.map(weight).sum::<f32>()
    };
    if is_proven {
        inverse(game, value, |margin| rules.result_value(margin.floor() as i32) + f32::EPSILON).round()
    } else {
        inverse(game, value, mean_value)
    }
}

/// The same, if `value` is the [`Rules::margin_value`](kboo_rules::Rules::margin_value) of a lead in seeds.
pub(crate) fn of_lead(game: &Game, value: f32) -> f32 {
    inverse(game, value, |margin| game.rules().margin_value(margin))
}

/// The margin at which a rising function has `value`, among those that are still possible.
fn inverse(game: &Game, value: f32, function: impl Fn(f32) -> f32) -> f32 {
    let (rules, position) = (game.rules(), game.position());
    let (lead, open) = match rules.options().rounds {
        1 => (position.bank_lead(game.mover()), position.seeds_on_board()),
        rounds => (0, usize::from(rounds) * rules.total_seeds()),
    };
    let (mut low, mut high) = (lead as f32 - open as f32, lead as f32 + open as f32);
    for _ in 0..BISECTIONS {
        let middle = (low + high) / 2.0;
        *if function(middle) < value { &mut low } else { &mut high } = middle;
    }
    high
}

#[cfg(test)]
mod tests {
    use kboo_rules::Rules;

    use super::*;

    #[test]
    fn margins_rise_with_values_and_are_exact_where_proven() {
        let game = &Game::new(&Rules::default());
        for margin in -30..=30 {
            assert_eq!(of_result(game, game.rules().result_value(margin), true), margin as f32);
            assert!((of_lead(game, game.rules().margin_value(margin as f32)) - margin as f32).abs() < 0.01);
        }
        let margins = [-1.0, -0.9, -0.3, 0.0, 0.3, 0.9, 1.0].map(|value| of_result(game, value, false));
        assert!(
            margins.is_sorted() && margins[3].abs() < 0.01 && (1.0..4.0).contains(&margins[4]),
            "{margins:?}"
        );
    }
}
