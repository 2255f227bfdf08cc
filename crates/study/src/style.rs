//! How games are won at each strength: by catches, or by the seeds held at the end.

use kboo_arena::{Builtin, MatchEnding, MatchGame, mean_and_interval, random_openings};
use kboo_rules::retrograde::Retrograde;
use kboo_rules::{Game, Rules, Seat};
use kboo_util::Result;
use serde::Serialize;

use crate::report::{Report, Series, Table, interval_text, plot_intervals};
use crate::sample::self_play;
use crate::{Findings, Progress};

/// What to study, and how hard.
pub struct Plan<'a> {
    /// The game.
    pub rules: &'a Rules,
    /// Each plays against itself, from the same random openings.
    pub players: &'a [Builtin],
    /// The games of each.
    pub games: usize,
    /// Decides the openings and the games.
    pub seed: u64,
}

/// The findings.
#[derive(Serialize)]
pub struct Style {
    game: String,
    players: Vec<Row>,
    #[serde(skip)]
    has_banks: bool,
}

/// Each share comes with the ends of its 95% interval, or is `None` if no game has one.
#[derive(Serialize)]
struct Row {
    player: String,
    games: usize,
    /// Of a game's points, on average.
    caught_share: Option<[f64; 3]>,
    held_share: Option<[f64; 3]>,
    /// The games that were not drawn.
    decided_games: usize,
    /// Of those.
    winner_caught_fewer: Option<[f64; 3]>,
    /// Of all games: those that ended because a player had no move.
    starved: f64,
    game_length: f64,
}

/// Where the points of one game came from, South's first.
#[derive(Debug, Default, PartialEq)]
struct Points {
    banked: [u32; 2],
    held: [u32; 2],
    /// The same as `banked`, except where caught seeds are sown again.
    caught: [u32; 2],
    winner: Option<Seat>,
    is_starved: bool,
}

impl Points {
    fn of(rules: &Rules, played: &MatchGame) -> Result<Self> {
        let (mut game, mut points) = (Game::from_position(rules, played.start), Self::default());
        for &hole in &played.moves {
            let before = *game.position();
            let sown =
                Retrograde(rules).after_turn(&before, game.action_of(hole).expect("the move is legal"));
            points.caught[before.mover() as usize] += game.play_turn(hole)?.taken();
            if !game.is_over() && game.position().round() == before.round() {
                continue;
            }
            for seat in Seat::BOTH {
                let sum = game.score().map_or(game.position().earlier_sum(seat), |score| score.points(seat));
                // Winning every hole is worth more than the round's seeds; that prize is left out.
                let counted = sum.saturating_sub(before.earlier_sum(seat)).min(sown.count(seat));
                points.banked[seat as usize] += u32::from(sown.secured(seat));
                points.held[seat as usize] += u32::from(counted.saturating_sub(sown.secured(seat)));
            }
        }
        if rules.options().capture.properties().has_banks {
            points.caught = points.banked;
        }
        points.is_starved = game.state().ending() == Some(kboo_rules::Ending::NoMove);
        points.winner = match played.ending {
            MatchEnding::Score(score) => score.winner(),
            _ => None,
        };
        Ok(points)
    }

    fn caught_share(&self) -> Option<f64> {
        let [banked, held] = [self.banked, self.held].map(|[south, north]| f64::from(south + north));
        (banked + held > 0.0).then(|| banked / (banked + held))
    }

    fn winner_caught_fewer(&self) -> Option<f64> {
        self.winner.map(|seat| f64::from(self.caught[seat as usize] < self.caught[seat.opponent() as usize]))
    }
}

impl Plan<'_> {
    /// Runs the study.
    pub fn run(&self, progress: &dyn Progress) -> Result<Style> {
        let Self { rules, games, seed, .. } = *self;
        let openings = random_openings(rules, games, seed);
        let row = |player: &Builtin| {
            progress.stage(&player.to_string(), games);
            let played = self_play(rules, player, &openings, games, seed, progress)?;
            let points = played.iter().map(|game| Points::of(rules, game)).collect::<Result<Vec<_>>>()?;
            let mean = |of: fn(&Points) -> Option<f64>| {
                mean_and_interval(&points.iter().filter_map(of).collect::<Vec<_>>())
            };
            let caught_share = mean(Points::caught_share);
            Ok(Row {
                player: player.to_string(),
                games,
                caught_share,
                held_share: caught_share.map(|[mean, low, high]| [1.0 - mean, 1.0 - high, 1.0 - low]),
                decided_games: points.iter().filter(|points| points.winner.is_some()).count(),
                winner_caught_fewer: mean(Points::winner_caught_fewer),
                starved: points.iter().filter(|points| points.is_starved).count() as f64 / games as f64,
                game_length: played.iter().map(|game| game.moves.len()).sum::<usize>() as f64 / games as f64,
            })
        };
        let players = self.players.iter().map(row).collect::<Result<_>>()?;
        Ok(Style {
            game: rules.to_string(),
            players,
            has_banks: rules.options().capture.properties().has_banks,
        })
    }
}

impl Findings for Style {
    fn report(&self) -> Report {
        let mut report = Report::new(format!("Style in {}", self.game));
        let share = |share: Option<[f64; 3]>| share.map_or("-".to_owned(), interval_text);
        let row = |row: &Row| {
            vec![
                row.player.clone(),
                share(row.caught_share),
                row.held_share.map_or("-".to_owned(), |[mean, ..]| format!("{mean:.2}")),
                share(row.winner_caught_fewer),
                format!("{:.2}", row.starved),
                format!("{:.0}", row.game_length),
                row.games.to_string(),
            ]
        };
        let head = ["<player", "points caught", "held", "winner caught fewer", "starved", "moves", "games"];
        report.table(Table::new(&head, self.players.iter().map(row)));
        let (held, fewer) = self.players.iter().map(|row| (row.held_share, row.winner_caught_fewer)).unzip();
        let labels: Vec<String> = self.players.iter().map(|row| row.player.clone()).collect();
        let series = [Series("points held at the end", held), Series("winner caught fewer", fewer)];
        report.plot(plot_intervals("share", &labels, series));
        report.text(
            "Each player plays itself. Points are either caught during the game, or held in one's own holes \
             at its end. Draws do not count towards \"winner caught fewer\". \"Starved\" games ended because \
             a player had no move. Intervals are 95%.",
        );
        if !self.has_banks {
            report.text("Under these rules caught seeds are sown again, so all points are held.");
        }
        report
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_player_who_starves_the_other_can_win_with_fewer_catches() {
        let rules = Rules::default();
        let start = rules.parse_position("1-0-0-0-9-0-0-0-0-0-0-0-3-5-S").unwrap();
        let mut game = Game::from_position(&rules, start);
        let moves = game.play_moves("A").unwrap();
        let played = MatchGame::new(Seat::South, start, moves, game.score().unwrap());
        let points = Points::of(&rules, &played).unwrap();
        assert_eq!((points.banked, points.held, points.is_starved), ([3, 5], [10, 0], true));
        assert_eq!((points.caught_share(), points.winner_caught_fewer()), (Some(8.0 / 18.0), Some(1.0)));
    }
}
