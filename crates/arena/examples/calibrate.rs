//! Calibrates the references of a preset, and prints the file that `references/` keeps for it.
//!
//!     cargo run --release -p kboo-arena --example calibrate -- oware 4000 32768 > scale.toml
//!
//! Each reference plays its neighbours. The first number is the effort: two references that take `n`
//! simulations for a move between them play `effort / √n` pairs of games, and cheap ones the whole book. The
//! second is the simulations of the strongest reference.
//!
//! The novices are the networks of six runs, in which N is 5, 12, 30, 75, 200 and 600. The last two have the
//! layers `[64,16]`, so that they reach the strong network's shortest search, and an even match joins the two kinds.
//!
//!     trainer --config configs/oware.toml --set 'network.hidden=[32,16]' --set run.iterations=N --seed 1000
//!
//! They read the plain observation. Those of toguz were trained by recipe 2, and the others by recipe 1.

use kboo_arena::{
    BOOK_SIZE, Match, NOVICES, PairStatistics, Pairing, ReferenceSpec, Tournament, Zero, balanced_openings,
    fit_ratings, random_openings, reference_network, reference_players,
};
use kboo_rules::{Rules, letters};

/// A few random moves rarely decide these games, so their books are not balanced.
const RANDOM_BOOKS: [&str; 2] = ["kboo", "oware"];
/// The searches of the strong network. Those of the first list may be weaker than a novice.
const SHORT_SEARCHES: [u64; 3] = [4, 8, 16];
const LONG_SEARCHES: [u64; 7] = [32, 64, 128, 256, 1024, 4096, 16_384];
/// Up to this many simulations, a reference also plays the second one below it.
const CHEAP: f64 = 256.0;
/// Two references that take up to this many simulations between them play the whole book.
const WHOLE_BOOK: f64 = 32.0;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, name, effort, most] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("give a preset, an effort and the most simulations".into());
    };
    let (rules, effort, most) = (Rules::preset(name)?, effort.parse::<f64>()?, most.parse::<u64>()?);
    reference_network(&rules).ok_or("the preset has no network under `references/`")?;
    let book = if RANDOM_BOOKS.contains(&name.as_str()) {
        random_openings(&rules, BOOK_SIZE, 0)
    } else {
        balanced_openings(&rules, BOOK_SIZE, 0, &kboo_util::Stop::default(), |_| ())?
    };

    let players =
        |recipes: &[ReferenceSpec]| reference_players(&rules, recipes).expect("the network was found");
    let strong = |nodes| ReferenceSpec::Strong { nodes };

    // A short tournament tells which of the weak references are neighbours.
    let weak: Vec<ReferenceSpec> = (1..=NOVICES)
        .map(|number| ReferenceSpec::Novice { number })
        .chain(SHORT_SEARCHES.map(strong))
        .collect();
    let standings = Tournament::new(&rules, &players(&weak), 100).openings(&book).play()?;
    let mut weak: Vec<_> = weak.into_iter().zip(standings).collect();
    weak.sort_by(|a, b| a.1.rating.elo.total_cmp(&b.1.rating.elo));

    let recipes: Vec<ReferenceSpec> = [ReferenceSpec::Greedy, ReferenceSpec::Random]
        .into_iter()
        .chain(weak.into_iter().map(|(recipe, _)| recipe))
        .chain(LONG_SEARCHES.into_iter().filter(|nodes| 2 * nodes < most).chain([most]).map(strong))
        .collect();
    let players = players(&recipes);
    let (mut pairings, mut games) = (Vec::new(), vec![0; recipes.len()]);
    for (upper, recipe) in recipes.iter().enumerate() {
        let below = if recipe.simulations() <= CHEAP { 2 } else { 1 };
        for lower in
            (0..upper).rev().filter(|&lower| !matches!(recipes[lower], ReferenceSpec::Random)).take(below)
        {
            let simulations = recipe.simulations() + recipes[lower].simulations();
            let pairs = if simulations <= WHOLE_BOOK { f64::MAX } else { effort / simulations.sqrt() };
            let pairs = (pairs as usize).min(book.len());
            let mut openings = book.clone();
            openings.rotate_left((upper * 389 + lower * 97) % book.len());
            let plan = Match::new(&rules, [&players[upper], &players[lower]], 2 * pairs).openings(&openings);
            let evidence = PairStatistics::of(&plan.seed(pairings.len() as u64).play()?);
            eprintln!("{recipe:?} against {:?}: {:.3} in {pairs} pairs", recipes[lower], evidence.score);
            pairings.push(Pairing::new([upper, lower], evidence));
            games[upper] += 2 * pairs;
            games[lower] += 2 * pairs;
        }
    }

    println!("# Written by the example `calibrate`, with the arguments `{name} {effort} {most}`.");
    println!("format = 1\nname = \"{name}-1\"\nreferences = [");
    for ((recipe, rating), games) in
        recipes.iter().zip(fit_ratings(recipes.len(), &pairings, Zero::First)).zip(games)
    {
        let mut entry = toml::Table::try_from(recipe)?;
        for (key, number) in [("elo", rating.elo), ("error", rating.error), ("games", games as f64)] {
            entry.insert(key.to_owned(), (number.round() as i64).into());
        }
        println!("    {},", toml::Value::Table(entry));
    }
    println!("]\nopenings = \"\"\"");
    for line in book.chunks(16) {
        println!("{}", line.iter().map(|opening| letters(&opening.moves)).collect::<Vec<_>>().join(" "));
    }
    println!("\"\"\"");
    Ok(())
}
