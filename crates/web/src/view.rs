//! A game as the page draws it.

use kboo_arena::HIGHEST_LEVEL;
use kboo_arena::telling::play_and_tell;
use kboo_rules::{Game, Hole, Options, Place, Rules, Seat, Transfer};
use serde_json::{Value, json};

use crate::experts::Experts;
use crate::refusal::Refusal;
use crate::setup::Setup;

/// Of a longer turn, the page shows the beginning and then the result.
const MOST_STEPS: usize = 1_000;

/// The presets, and the words that options can be set to.
pub fn games(first: &Rules) -> Value {
    let choices: serde_json::Map<_, _> =
        first.table().keys().map(|key| (key.clone(), Options::choices(key).into())).collect();
    let presets: Vec<_> = Rules::preset_names().collect();
    json!({ "presets": presets, "choices": choices, "first": first.to_string(), "levels": HIGHEST_LEVEL })
}

pub fn game(setup: &Setup, experts: &Experts) -> Result<Value, Refusal> {
    let record = setup.record()?;
    let (rules, mut game) = (record.rules(), record.game_after(0));
    let (mut movers, mut last) = (Vec::new(), Value::Null);
    for (&hole, number) in record.moves().iter().zip(1..) {
        movers.push(game.mover() as u8);
        if number < record.moves().len() {
            game.play(hole)?;
        } else {
            let steps: Vec<Value> = game.transfers(hole, MOST_STEPS)?.into_iter().map(step).collect();
            last = json!({ "hole": hole.index(), "steps": steps, "text": play_and_tell(&mut game, hole) });
        }
    }
    let position = game.position();
    let hole = |hole: Hole| {
        let (row, column) = rules.place(hole);
        json!({
            "letter": hole.letter(), "number": rules.number_of(hole), "row": row, "column": column, "seeds": position.seeds()[hole.index()],
            "owner": position.owner(hole) as u8, "weg": position.is_weg(hole),
        })
    };
    let banks = Seat::BOTH.map(|player| position.bank(player));
    Ok(json!({
        "setup": Setup::of(&record),
        "options": rules.table(),
        "captured": rules.options().capture.captured_hole(),
        "about": rules.describe(),
        "champion": experts.of(rules).levels.network.is_some(),
        "holes": rules.holes().map(hole).collect::<Vec<_>>(),
        "banks": rules.options().capture.properties().has_banks.then_some(banks),
        "earlier": Seat::BOTH.map(|player| position.earlier_sum(player)),
        "round": position.round(),
        "position": game.position_text(),
        "mover": game.mover() as u8,
        "movers": movers,
        "legal": game.legal_moves().map(|hole| preview(&game, hole)).collect::<Vec<_>>(),
        "last": last,
        "result": result(&game),
    }))
}

fn place(place: Place) -> Value {
    match place {
        Place::Hole(index) => index.into(),
        Place::Hand => "hand".into(),
        Place::Bank(Seat::South) => "south".into(),
        Place::Bank(Seat::North) => "north".into(),
    }
}

fn step(step: Transfer) -> Value {
    match step {
        Transfer::Carry(seeds, from, to) => json!({ "seeds": seeds, "from": place(from), "to": place(to) }),
        Transfer::Weg(hole) => json!({ "weg": hole }),
        _ => Value::Null,
    }
}

/// What a legal move would do.
fn preview(game: &Game, hole: Hole) -> Value {
    let turn = game.clone().play_turn(hole).expect("the move is legal");
    let last = turn.laps.last().and_then(|lap| lap.last);
    let end = last.map_or(Place::Bank(game.mover()), |hole| Place::Hole(hole.index()));
    json!({ "hole": hole.index(), "end": place(end), "laps": turn.laps.len(), "caught": turn.taken() })
}

/// The score of a finished game, and the parts that make it up.
fn result(game: &Game) -> Option<Value> {
    let (score, position) = (game.score()?, game.position());
    let of_both = |part: &dyn Fn(Seat) -> i64| Seat::BOTH.map(part);
    let points = of_both(&|player| score.points(player).into());
    let caught = of_both(&|player| position.bank(player).into());
    let earlier = of_both(&|player| position.earlier_sum(player).into());
    let rest = [0, 1].map(|seat| points[seat] - caught[seat] - earlier[seat]);
    let mut parts = vec![("Earlier rounds", earlier), ("Caught", caught)];
    if rest.iter().sum::<i64>() > position.seeds_on_board() as i64 || rest.iter().any(|&seeds| seeds < 0) {
        parts = vec![("All rounds, for owning every hole", points)];
    } else {
        parts.push(("Counted from the board", rest));
    }
    parts.retain(|part| part.1 != [0, 0]);
    let unowned = (position.seeds_on_board() as i64 - rest.iter().sum::<i64>()).max(0);
    Some(json!({
        "winner": score.winner().map(|winner| winner as u8),
        "ending": game.state().ending()?.to_string(),
        "points": points, "parts": parts, "uncounted": unowned,
    }))
}
