// The Lost Cities tab. Its address says what it shows: NAME, NAME/review/TURN, setup, or new.

import { $ } from "./dom.js";
import * as review from "./coach/review.js";
import * as follow from "./follow/follow.js";
import * as setup from "./follow/setup.js";
import { ask, leaveGame } from "./table/asking.js";
import * as game from "./table/game.js";
import { chooseGame } from "./table/games.js";

let mode = null; // the module that has the table

export function leave() {
  leaveGame();
  mode = null;
  for (const dialog of ["new", "summary", "sheet"]) $(dialog).close();
  $("lostcities").dataset.state = "empty";
}

/** With no address: the latest unfinished game, else a new one. */
export async function open(address) {
  leave();
  const [named, part, turn] = address.split("/");
  const name = named ? encodeURIComponent(named) : (await ask("setup")).recent.find((saved) => !saved.done)?.name;
  if (!name || name === "new") return chooseGame();
  if (name === "setup") return (mode = setup).open();
  if (part === "review") return (mode = review).open(name, turn);
  const view = await ask(`games/${name}`);
  history.replaceState(null, "", `#${name}`);
  return (mode = view.followed ? follow : game).open(view);
}

export function press(key, event) {
  const shown = $("lostcities").dataset.state !== "empty" && !$("lostcities").inert;
  const keys = {
    ...(shown && { ...mode.keys(event), S: () => $("open-score").click() }),
    N: () => $("open-new").click(),
    "?": showRules,
  };
  keys[key]?.();
  return key in keys;
}

function showRules() {
  $("rules").showModal();
  $("rules").scrollTop = 0;
}

$("open-rules").onclick = $("how-to-play").onclick = showRules;
