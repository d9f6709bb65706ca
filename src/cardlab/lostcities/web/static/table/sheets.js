// Small dialogs that several parts of the tab open.

import { guarded } from "../api.js";
import { $, el, put } from "../dom.js";
import { ask, change, go } from "./asking.js";
import { moveWords } from "./cards.js";

export function showSheet(title, content, buttons = []) {
  put($("sheet"), el("h2", { tabindex: -1, autofocus: true }, title), content,
    el("form", { method: "dialog", class: "buttons" }, buttons, el("button", { id: "close-sheet" }, "Close")));
  if (!$("sheet").open) $("sheet").showModal();
}

/** Select the line of a text area that a message names, if it names one. */
export function selectLine(area, message) {
  const number = message?.match(/line (\d+)/)?.[1];
  if (!number) return;
  const lines = area.value.split("\n");
  const end = lines.slice(0, number).join("\n").length;
  area.focus();
  area.setSelectionRange(end - (lines[number - 1]?.length ?? 0), end);
  area.scrollTop = (area.scrollHeight * (number - 3)) / lines.length;
}

export function levelOptions(levels, chosen) {
  return Object.entries(levels).map(([value, title]) => el("option", { value, selected: value === chosen }, title));
}

/** Start a game against the agent from `table`, which is one step of this one, and with `move` if the player has tried one. */
export async function showPlayOn(view, table, move) {
  const setup = await ask("setup");
  const level = el("select", { id: "play-on-level" }, levelOptions(setup.levels, view.level in setup.levels ? view.level : setup.level));
  const start = guarded(async () => go((await change(view, "play-on", { turns: table.turn, level: level.value, move })).name));
  showSheet("Play on from here", [
    el("p", {}, "This starts a new game, with the cards that you have not seen dealt afresh. The old one stays as it is. ",
      move ? ["First you ", moveWords(move), "."] : table.my_turn ? "You move next." : "They move next."),
    el("label", {}, "Opponent", level),
  ], el("button", { id: "play-on-start", class: "primary", onclick: start }, "Play"));
}
