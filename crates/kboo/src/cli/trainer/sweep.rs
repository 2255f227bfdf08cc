//! `--sweep`: each setting trained with several seeds, and all the runs played against each other.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use kboo_arena::PlayerSpec;
use kboo_arena::{Player, Standing, Tournament};
use kboo_run::folder::{StoredRun, hold_run, rated_lines};
use kboo_run::sweep::{self, Queue, Run, Setting, check_alike, check_same_files};
use kboo_run::{Change, Config, Metrics, changes, resolve};
use kboo_study::sweep::{Sweep, final_table, keep_one_scale, table_of_differences, table_of_effects};
use kboo_train::{Outcome, check_files, ladder_of_run};
use kboo_util::{Error, Result, combinations, excerpt, parse_choices, parse_override, thread_pool};

use super::start::Start;
use crate::cli::openings::{Balance, seats_in_tournament};
use crate::cli::progress::games_bar;
use crate::cli::terminal::{end_on_termination, log, say, say_json};

const MAX_RUNS: usize = 200;
/// The differences between more settings than these are only in the files.
const MOST_COMPARED: usize = 6;
/// Timed runs of one setting whose simulations differ by more than this factor had unequal shares of the machine.
const UNEVEN_WORK: f64 = 1.3;

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Sweeps")]
#[command(mut_arg("balanced", |flag| flag.requires("sweeps")), mut_arg("unbalanced", |flag| flag.requires("sweeps")))]
pub struct Arguments {
    /// Trains each value, then rates them by a tournament; several sweeps give every combination
    #[arg(long = "sweep", value_name = "KEY=A,B")]
    sweeps: Vec<String>,
    /// The runs of each value, with seeds counting up from run.seed
    #[arg(long, value_name = "N", default_value_t = 3, requires = "sweeps")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=100))]
    seeds: u16,
    /// The games between each two runs
    #[arg(long, value_name = "N", default_value_t = 200, requires = "sweeps")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    games: u32,
    /// How long the runs think in those games: nodes=N, or ms=N to count a network's speed too
    #[arg(long, value_name = "LIMIT", default_value = "nodes=200", requires = "sweeps")]
    think: String,
    #[command(flatten)]
    balance: Balance,
}

impl Arguments {
    pub fn is_asked(&self) -> bool {
        !self.sweeps.is_empty()
    }
}

/// Gives the user's config with further overrides.
type Load<'a> = &'a dyn Fn(&[String]) -> Result<Config>;

/// Trains and ranks the runs of a sweep.
pub fn run(arguments: &Arguments, load: Load, json: bool, start: &Start) -> Result<()> {
    let base = load(&[])?;
    let Plan { mut settings, configs, swept } = plan(arguments, &base, load)?;
    let Some(ends) = train_all(&base.run.dir, &configs, &swept, arguments.seeds.into(), start)? else {
        log(format_args!("Stopped and saved. Go on: {}", start.same_command()));
        if json {
            say_json([(); 0]);
        }
        return Ok(());
    };

    // Nothing is left to save, so from here the first Ctrl-C acts as the second.
    start.stop.request();
    end_on_termination()?;
    let _queue = Queue::tournament(&base.run.dir);
    // By these locks the browser app tells a tournament under way from one that was killed.
    let _locks: Vec<_> = configs.iter().filter_map(|config| hold_run(&config.run.dir)).collect();
    let standings = thread_pool(base.run.threads)?.install(|| play_all(arguments, &base, &configs))?;
    for (at, ((config, end), standing)) in configs.iter().zip(ends).zip(&standings).enumerate() {
        settings[at / usize::from(arguments.seeds)].runs.push(Run {
            dir: config.run.dir.clone(),
            seed: config.run.seed,
            rating: standing.rating,
            rated: rated_lines(&config.run.dir, end.iteration)?,
            iteration: end.iteration,
            simulations: end.simulations,
            warnings: end.warnings,
        });
    }
    let (table, mut notes) = (&sweep::table(&settings), notes(arguments, &configs, &settings, &standings));
    notes.extend(keep_one_scale(&mut settings));
    notes.iter().for_each(log);
    let Arguments { games, think, balance, .. } = arguments;
    let sweep = Sweep {
        rules: &base.rules,
        settings: &settings,
        table,
        games: *games,
        think,
        is_balanced: balance.is_balanced(false),
        rating_simulations: rating_simulations(&configs),
        notes: &notes,
    };
    // The files come first, since a closed pipe ends the program; the result is printed even if they fail.
    let saved = sweep.save(&base.run.dir).map(|notices| notices.iter().for_each(log));
    if json {
        say_json(table);
        return saved;
    }
    say(final_table(table));
    if table.len() <= MOST_COMPARED {
        say(format_args!("\n{}", table_of_differences(table)));
    }
    table_of_effects(&settings, table)
        .iter()
        .for_each(|effects| say(format_args!("\nMain effects:\n{effects}")));
    say(format_args!(
        "\n{}\n{}",
        sweep::verdict(table, &sweep::effects(&settings, table)),
        sweep::method(table)
    ));
    saved.map(|()| {
        log(format_args!("The report, with its figures: {}", base.run.dir.join("sweep.html").display()))
    })
}

/// What a sweep will train.
struct Plan {
    /// Each setting, without its runs.
    settings: Vec<Setting>,
    /// What is asked of each run, setting by setting.
    configs: Vec<Config>,
    /// The keys in which the settings differ.
    swept: Vec<String>,
}

/// It writes nothing.
fn plan(arguments: &Arguments, base: &Config, load: Load) -> Result<Plan> {
    let Arguments { sweeps, seeds, think, .. } = arguments;
    player_of(base, think)?;
    let settings = all_settings(sweeps, (*seeds).into())?;
    let (mut configs, mut resolved) = (Vec::new(), Vec::new());
    for setting in &settings {
        let mut config = load(setting)?;
        if config.rules != base.rules {
            return Err(Error::Input(format!(
                "--sweep {}: runs of other rules cannot play each other",
                setting.join(" ")
            )));
        }
        if config.run.dir != base.run.dir {
            return Err(Error::Input(
                "--sweep: `run.dir` holds the whole sweep, and cannot be swept".to_owned(),
            ));
        }
        resolved.push(check_files(&config)?);
        let name = folder_name(&base.run.dir, setting);
        for _ in 0..*seeds {
            config.run.dir = base.run.dir.join(&name).join(format!("seed-{}", config.run.seed));
            if configs.iter().any(|other: &Config| other.run.dir == config.run.dir) {
                return Err(Error::Input(format!("--sweep: {} stands twice", setting.join(" "))));
            }
            configs.push(config.clone());
            config.run.seed = (config.run.seed + 1) & i64::MAX as u64;
        }
    }
    let swept = settings[0]
        .iter()
        .map(|text| Ok(parse_override(text, "--sweep")?.key))
        .collect::<Result<Vec<_>>>()?;
    // Without a network to start from, only a swept limit can give the runs different widths.
    let adopts_networks = resolved.iter().any(|config| config.run.init_from.is_some());
    for other in resolved.iter().filter(|_| adopts_networks) {
        let mut differences = changes(&resolved[0], other)?;
        differences.retain(|change| {
            change.key.starts_with("network.") && !swept.iter().any(|key| key == change.key)
        });
        if let Some(Change { key, old, new }) = differences.first() {
            let set =
                |Change { key, new, .. }: &Change| format!(" --set {key}={}", new.replace([' ', '"'], ""));
            return Err(Error::Input(format!(
                "--sweep: through `run.init_from`, some runs would have `{key} = {old}` and others {new}; \
                 give all of them the same with{}",
                differences.iter().map(set).collect::<String>()
            )));
        }
    }
    check_alike(&configs, &swept)?;
    let describe = |(values, config): (&Vec<String>, &Config)| {
        let others = values.iter().zip(&swept).filter(|(_, key)| !key.starts_with("network."));
        Setting {
            name: values.join(" "),
            values: swept.iter().cloned().zip(values.iter().map(|text| value_in(text))).collect(),
            family: others.map(|(value, _)| value.as_str()).collect::<Vec<_>>().join(" "),
            weights: config.network.architecture().weight_count(&config.rules),
            runs: Vec::new(),
        }
    };
    Ok(Plan { settings: settings.iter().zip(&resolved).map(describe).collect(), configs, swept })
}

/// The name of a setting's folder in a sweep. One that has the same values in another order is used again.
fn folder_name(sweep: &Path, setting: &[String]) -> String {
    let name = setting.join("+").replace(|c: char| !c.is_alphanumeric() && !"._-=+".contains(c), "_");
    let parts = |name: &str| name.split('+').map(str::to_owned).collect::<BTreeSet<_>>();
    let found = sweep
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().into_string().ok());
    found.filter(|other| parts(other) == parts(&name)).min_by_key(|other| *other != name).unwrap_or(name)
}

/// The value of `KEY=VALUE` as the user wrote it, without quotes around it.
fn value_in(text: &str) -> String {
    text.split_once('=').unwrap_or_default().1.trim().trim_matches('"').to_owned()
}

/// Trains the runs in turn, and gives their last metrics, or `None` if it was stopped. A new run takes
/// the ladder of one before it, if that has any.
///
/// Every setting gets its first seed before any gets its second, so that a change in the machine's load does
/// not pass for an effect of the setting.
fn train_all(
    folder: &Path,
    configs: &[Config],
    swept: &[String],
    seeds: usize,
    start: &Start,
) -> Result<Option<Vec<Metrics>>> {
    let (mut ends, mut ladder) = (vec![Metrics::default(); configs.len()], None::<PathBuf>);
    let turns = (0..seeds).flat_map(|seed| (seed..configs.len()).step_by(seeds));
    for (at, number) in turns.clone().zip(1..) {
        log(format_args!("Run {number} of {}:", configs.len()));
        let mut config = configs[at].clone();
        let (dir, is_rated) = (config.run.dir.clone(), config.rating.share > 0.0);
        let stored = StoredRun::read(&dir);
        config.rating.ladder = match &stored {
            Some(stored) => stored.manifest.config.rating.ladder.clone(),
            None => ladder.clone().filter(|_| is_rated).or(config.rating.ladder),
        };
        let limits = resolve(&config, stored.as_ref().map(|stored| &stored.manifest))?.config;
        let finished = stored.map(|stored| stored.metrics).filter(|metrics| metrics.progress(&limits) >= 1.0);
        let trained = if let Some(metrics) = finished {
            log(format_args!("{} is trained already.", dir.display()));
            Ok((Outcome::Finished, metrics))
        } else {
            check_same_files(configs, swept)?;
            let _queue = Queue::training(folder, turns.clone().skip(number).map(|at| &*configs[at].run.dir));
            start.train(config)
        };
        ends[at] = match trained {
            Ok((Outcome::Stopped, _)) => return Ok(None),
            Ok((_, metrics)) => metrics,
            // That a value diverges is a finding, and no reason to leave the others untried.
            Err(Error::Diverged(iteration)) => {
                let mut metrics = StoredRun::read(&dir).ok_or(Error::Diverged(iteration))?.metrics;
                let warning = format!(
                    "The loss turned NaN in iteration {iteration}, so the network before that is ranked."
                );
                log(format_args!("Warning: {warning}"));
                metrics.warnings.push(warning);
                metrics
            }
            Err(error) => return Err(error),
        };
        ladder = ladder_of_run(&dir).is_ok_and(|(_, scale)| scale.is_some()).then_some(dir).or(ladder);
    }
    check_same_files(configs, swept).map(|()| Some(ends))
}

/// A run's network as a player that thinks as `--think` says.
fn player_of(config: &Config, think: &str) -> Result<PlayerSpec> {
    let limit =
        parse_override(think, "--think").ok().filter(|limit| ["nodes", "ms"].contains(&limit.key.as_str()));
    let player = limit.and_then(|limit| PlayerSpec::network(&config.run.dir, &[limit]).ok());
    player.ok_or_else(|| Error::Input(format!("--think must be nodes=N or ms=N, not `{}`", excerpt(think))))
}

/// The tournament of all runs.
fn play_all(arguments: &Arguments, base: &Config, configs: &[Config]) -> Result<Vec<Standing>> {
    let spec = |config: &Config| player_of(config, &arguments.think)?.resolve(&base.rules);
    let specs = configs.iter().map(spec).collect::<Result<Vec<_>>>()?;
    let (rules, games, seed) = (&base.rules, arguments.games as usize, base.run.seed);
    let openings = arguments.balance.openings(rules, None, games, seed)?;
    let players: Vec<Player> = specs.into_iter().map(Player::from).collect();
    let tournament = Tournament::new(rules, &players, games).openings(&openings).seed(seed);
    let bar = games_bar(tournament.total_games());
    let standings = tournament.play_with(|_| bar.inc(1));
    bar.finish_and_clear();
    standings
}

/// What the reader must know before trusting the table and the curves.
fn notes(
    arguments: &Arguments,
    configs: &[Config],
    settings: &[Setting],
    standings: &[Standing],
) -> Vec<String> {
    let warnings = |run: &Run| {
        run.warnings
            .iter()
            .map(|warning| format!("Warning, {}: {warning}", run.dir.display()))
            .collect::<Vec<_>>()
    };
    let mut notes: Vec<String> =
        settings.iter().flat_map(|setting| &setting.runs).flat_map(warnings).collect();
    if rating_simulations(configs).is_none() {
        notes.push(
            "The curves differ in `rating.simulations`, so they do not compare the networks alone."
                .to_owned(),
        );
    }
    for (setting, configs) in settings.iter().zip(configs.chunks(arguments.seeds.into())) {
        let work = || setting.runs.iter().map(|run| run.simulations);
        let (least, most) = (work().min().unwrap_or_default(), work().max().unwrap_or_default());
        if configs[0].run.is_timed() && most as f64 > UNEVEN_WORK * least as f64 {
            notes.push(format!(
                "In the same time, the runs of {} made from {least} to {most} simulations. If the machine was \
                 busy with other work, sweep again when it is idle, or give the runs `run.simulations`.",
                setting.name
            ));
        }
    }
    let folders: Vec<_> = configs.iter().filter_map(|config| config.run.dir.parent()).collect();
    let beside = folders[0].parent().and_then(|sweep| sweep.read_dir().ok()).into_iter().flatten().flatten();
    let is_left_out = |entry: &std::fs::DirEntry| entry.path().is_dir() && !folders.contains(&&*entry.path());
    let names = beside.filter(is_left_out).filter_map(|entry| entry.file_name().into_string().ok());
    let mut left_out: Vec<String> = names.filter(|name| name.contains('=')).collect();
    left_out.sort();
    if !left_out.is_empty() {
        notes.push(format!(
            "These are in the sweep's folder, but not named and so not ranked: {}.",
            left_out.join(", ")
        ));
    }
    notes.extend(seats_in_tournament(&configs[0].rules, standings, arguments.balance.is_balanced(false)));
    notes
}

/// The simulations for a move at which the runs' curves are rated, if that is the same for all.
fn rating_simulations(configs: &[Config]) -> Option<u64> {
    let first = configs[0].rating.simulations;
    configs.iter().all(|config| config.rating.simulations == first).then_some(first)
}

/// Every choice of one value from each sweep, as overrides.
fn all_settings(sweeps: &[String], seeds: usize) -> Result<Vec<Vec<String>>> {
    let lists = sweeps.iter().map(|sweep| parse_choices(sweep, "--sweep")).collect::<Result<Vec<_>, _>>()?;
    if let Some(list) = lists.iter().find(|list| list.len() < 2) {
        return Err(Error::Input(format!(
            "--sweep {}: it needs two or more values. To add one to a sweep, name the earlier ones too",
            excerpt(&list[0])
        )));
    }
    let keys =
        lists.iter().map(|list| Ok(parse_override(&list[0], "--sweep")?.key)).collect::<Result<Vec<_>>>()?;
    if let Some((_, key)) = keys.iter().enumerate().find(|(at, key)| keys[..*at].contains(key)) {
        return Err(Error::Input(format!("--sweep: `{key}` is swept twice")));
    }
    if keys.iter().any(|key| key == "rating.ladder") {
        return Err(Error::Input(
            "--sweep: the runs share one ladder, so `rating.ladder` cannot be swept".to_owned(),
        ));
    }
    combinations(&lists, MAX_RUNS / seeds)
        .ok_or_else(|| Error::Input(format!("--sweep: a sweep has at most {MAX_RUNS} runs")))
}
