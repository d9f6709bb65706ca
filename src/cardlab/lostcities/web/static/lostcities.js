// The Lost Cities tab. Its address says what it shows: NAME, NAME/review/TURN, new, or one of the other views.

import { $ } from "./dom.js";
import { follow, review, views } from "./edition.js";
import { ask, leaveGame } from "./table/asking.js";
import * as game from "./table/game.js";
import { chooseGame } from "./table/games.js";

let mode = null; // the module that has the table

export function leave() {
  leaveGame();
  mode?.leave?.();
  mode = null;
  for (const dialog of ["new", "summary", "sheet"]) $(dialog).close();
  $("lostcities").dataset.state = "empty";
}

/** With no address: the player's latest unfinished game, else a new one. */
export async function open(address) {
  leave();
  const [named, ...parts] = address.split("/");
  if (Object.hasOwn(views, named)) return (mode = views[named]).open(...parts);
  const name = named ? encodeURIComponent(named) : (await ask("setup")).recent.find((saved) => !saved.done && !saved.friend)?.name;
  if (!name || name === "new") return chooseGame();
  if (parts[0] === "review") return (mode = review).open(name, ...parts.slice(1));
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
