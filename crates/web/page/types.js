// The shapes of what the server and the page tell each other. A seat is 0 for South and 1 for North.

/**
 * @typedef {object} Setup A game.
 * @property {string} rules As rules print: `kboo`, or `kalah { houses = 3 }`.
 * @property {string} position Where it began; empty for the usual start.
 * @property {string} moves A letter a move.
 */

/** @typedef {number | "hand" | "south" | "north"} Place A hole's index, the hand, or a bank. */
/** @typedef {{ seeds: number, from: Place, to: Place } | { weg: number }} Step */
/** @typedef {{ letter: string, number: number | null, row: number, column: number, seeds: number, owner: number, weg: boolean }} Hole */
/** @typedef {{ hole: number, end: Place, laps: number, caught: number }} Preview */
/** @typedef {string | number | boolean | number[]} Option */

/**
 * @typedef {object} Result
 * @property {number | null} winner
 * @property {string} ending
 * @property {number[]} points
 * @property {[string, number[]][]} parts
 * @property {number} uncounted Seeds on the board that are nobody's.
 */

/**
 * @typedef {object} View A game after its last move.
 * @property {Setup} setup
 * @property {Record<string, Option>} options
 * @property {string} captured What a captured hole is called.
 * @property {string[]} about The rules in words.
 * @property {boolean} champion Whether a network ships for these rules.
 * @property {Hole[]} holes
 * @property {number[] | null} banks
 * @property {number[]} earlier The seeds of earlier rounds.
 * @property {number} round
 * @property {string} position
 * @property {number} mover
 * @property {number[]} movers The seat that made each move.
 * @property {Preview[]} legal
 * @property {{ hole: number, steps: Step[], text: string } | null} last
 * @property {Result | null} result
 */

/** @typedef {{ presets: string[], choices: Record<string, string[]>, first: string, levels: number }} Games */
/** @typedef {{ run: string, iteration?: number }} NetworkName A run's checkpoint, or a file in the runs folder. */
/** @typedef {{ run: string, title: string, rules: string, isRun: boolean }} Network */
/** @typedef {{ player: string, title?: string } & Partial<NetworkName>} Opponent `person` is known to the page alone. */
/** @typedef {{ hole: number, value: number, proven: boolean, ends: boolean, margin: number | null, line: string }} Branch */
/** @typedef {{ moves: Branch[], nodes: number, done: boolean }} Analysis Values are the mover's. */
/** @typedef {{ number: number, value: number, best: string, cost: number, mark: string }} Judgement The value is South's. */
/** @typedef {{ levels: (string | null)[], costliest: ({ number: number, value: number, best: string, best_value: number } | null)[] }} Levels */

/** @typedef {({ rules: string, summary: string } | { error: string }) & { text: string }} GameEntry A game of a file. */

/**
 * @typedef {object} ListedMove A move in the list that stands for a tree. The start comes first, and has no letter.
 * @property {number} parent The place in the list of the move before it.
 * @property {string} letter
 * @property {number} mover
 * @property {string} [lead] The comment before it, at the start of a variation.
 * @property {string[]} [glyphs] Marks such as `!?`.
 * @property {string} [comment]
 * @property {string[]} [asides] Text in round brackets that is no variation.
 */

/** @typedef {"going" | "stopped" | "killed" | "failed" | "finished" | "unfinished"} RunState */

/**
 * @typedef {object} Run
 * @property {string} name Its path in the runs folder.
 * @property {string} title
 * @property {string | null} rules
 * @property {boolean} playable
 * @property {boolean} sampled Whether it has a sample of its games.
 * @property {{ folder: string, title: string, keys: string[], setting: string, held: boolean, queue: string[],
 * tournament: boolean } | null} sweep It is `held` while a trainer trains it or plays the `tournament`. The `queue` has
 * the runs that come after it.
 * @property {RunState} state
 * @property {number | null} iteration
 * @property {number | null} progress From 0 to 1.
 * @property {number} seconds Of training so far.
 * @property {number | null} left The seconds that it still needs.
 * @property {string} stamp Changes when its metrics do.
 * @property {number | null} age Seconds since then.
 * @property {string | null} error Why it failed.
 * @property {string[]} problems What is wrong with its files.
 * @property {string[]} warnings What its trainer finds wrong with its network.
 * @property {string[]} notices What its trainer said about its settings and its folder.
 */

/** @typedef {{ first: string, second: string, elo: number, elo_low: number, elo_high: number }} Difference */

/**
 * @typedef {object} SweepResult
 * @property {number} games Between each two runs.
 * @property {string} think
 * @property {{ player: string, elo: number, elo_low: number, elo_high: number, seeds: number[] }[]} table
 * @property {Difference[]} differences
 * @property {(Difference & { key: string })[]} effects
 * @property {string} verdict
 * @property {string} method How the intervals of the differences are found.
 * @property {string[]} notes
 * @property {{ setting: string, runs: { dir: string, iteration: number | null }[] }[]} settings
 */

/** @typedef {Record<string, { Ok: SweepResult } | { Err: string }>} SweepResults By the sweep's folder. */

/**
 * @typedef {number[]} Point Its place on the axis, the first and the last place of the lines whose mean it is, and its
 * value. A rating then has both ends of its interval.
 */
/** @typedef {{ points: Point[], last: Point | null }} Curve */

/**
 * @typedef {object} Curves
 * @property {number} damaged The lines that cannot be read.
 * @property {number} repeated The lines whose iteration has come before.
 * @property {Record<string, Curve>} curves By metric.
 * @property {Record<string, Curve>} ratings By scale. The empty name is that of a run's own ladder.
 * @property {Record<string, string> | null} settings
 */

/**
 * The mean curves of a setting, each with the number of seeds that count in it.
 * @typedef {Record<"curves" | "ratings", Record<string, Curve & { seeds: number }>>} Means
 */

/**
 * @typedef {object} Answers The last line of the answer to each request.
 * @property {Games} games
 * @property {View} game
 * @property {{ letter: string, hole: number }} move
 * @property {Analysis} analyse
 * @property {Judgement | Levels} review
 * @property {GameEntry[]} open
 * @property {GameEntry[]} sample
 * @property {{ setup: Setup, facts: [string, string][], nodes: ListedMove[] }} tree
 * @property {{ text: string }} save
 * @property {{ folder: string, runs: Run[], results: SweepResults }} runs
 * @property {Network[]} networks
 * @property {{ iteration: number | null, problem: string | null }[]} checkpoints
 * @property {Curves} curves
 * @property {Means} means
 */

export const SEATS = ["South", "North"];
