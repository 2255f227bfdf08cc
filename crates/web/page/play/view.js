// The view in which a person plays: the game that the browser has kept, the one that a link asks for, or the guide.

import { Refusal, ask } from "../api.js";
import { fill, html } from "../dom.js";
import { pageNotice, sentence } from "../notice.js";
import { showGuide } from "./guide.js";
import { isUnderWay, sitDown, sittings } from "./newgame.js";
import { checkOpponent, opponentName } from "./opponent.js";
import { Table } from "./table.js";

/** @import { Games, Opponent } from "../types.js" */
/** @import { Sitting } from "./newgame.js" */

/**
 * @param {HTMLElement} root
 * @param {URLSearchParams} query May name a `run` and its `iteration` or a `level` to play, and the `rules`; or `guide`.
 * @param {Games} games
 * @param {AbortSignal} lifetime
 */
export async function showPlay(root, query, games, lifetime) {
  if (query.has("guide")) return showGuide(root, Number(query.get("guide")), lifetime);
  const start = (/** @type {string} */ rules) => ask("game", { rules }, lifetime);
  const fresh = sitDown({ rules: games.first, position: "", moves: "" }, 0, { player: "level=3" });
  /** @type {Sitting} */
  let sitting = { ...fresh, ...sittings.recall() };
  let view = await ask("game", sitting.setup, lifetime).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
    pageNotice.show(new Refusal(`The game that this browser kept cannot go on: ${error.message}`));
    sitting = fresh;
    return start(games.first);
  });

  const opponent = await linkedOpponent(query, lifetime);
  let isNew = false;
  if (opponent) {
    try {
      const first = await start(query.get("rules") ?? games.first);
      await checkOpponent(opponent, first.setup, games, lifetime);
      isNew = !isUnderWay(view) || confirm("Give up the game under way?");
      if (isNew) [sitting, view] = [sitDown(first.setup, 0, opponent), first];
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return void fill(root, refusedLink(opponent, error));
    }
    history.replaceState(null, "", "#/play");
  }
  const table = new Table(games, lifetime, sitting, view);
  fill(root, table.element);
  table.begin(sitting, view, isNew);
}

/**
 * @param {URLSearchParams} query
 * @param {AbortSignal} signal
 * @returns {Promise<Opponent | undefined>}
 */
async function linkedOpponent(query, signal) {
  const [run, iteration, level] = [query.get("run"), query.get("iteration"), query.get("level")];
  if (run === null) return level === null ? undefined : { player: `level=${level}` };
  const title = (await ask("networks", {}, signal)).find((network) => network.run === run)?.title;
  return { player: "checkpoint", run, title, iteration: iteration ? Number(iteration) : undefined };
}

/**
 * @param {Opponent} opponent
 * @param {Refusal} refusal
 */
function refusedLink(opponent, refusal) {
  return html(
    "section",
    { class: "card stack empty" },
    html("h2", {}, `${opponentName(opponent)} cannot be played`),
    html("p", { class: "problem", role: "alert" }, sentence(refusal)),
    html("div", { class: "actions" }, html("a", { class: "button", href: "#/play" }, "Back to your game")),
  );
}
