// Small dialogs that several parts of the tab open.

import { guarded } from "../api.js";
import { $, el, put } from "../dom.js";
import { ask, change, go } from "./asking.js";

export function showSheet(title, content, buttons = []) {
  put($("sheet"), el("h2", { tabindex: -1, autofocus: true }, title), content,
    el("form", { method: "dialog", class: "buttons" }, buttons, el("button", { id: "close-sheet" }, "Close")));
  if (!$("sheet").open) $("sheet").showModal();
}

export function downloads(view) {
  const link = (id, what, text) => el("a", { id, href: `/api/games/${view.name}/${what}`, download: true }, text);
  return [view.done && !view.followed && link("save", "file", "Save the game"), link("save-log", "log", "Save the log")];
}

export function showSave(view) {
  showSheet("Save", [
    el("p", {}, "Every move is kept on this table already, under Games."),
    el("p", {}, "The log holds all that you have seen. Load it at any table and choose Play on: the cards that you have not seen are dealt afresh."),
    !view.done && el("p", {}, "The game's own file holds the hidden cards, so it can be saved only after the end."),
  ], downloads(view));
}

export function levelOptions(levels, chosen) {
  return Object.entries(levels).map(([value, title]) => el("option", { value, selected: value === (chosen || "full") }, title));
}

/** Start a game against the agent from `table`, which is one step of this one. */
export async function showPlayOn(view, table) {
  const level = el("select", { id: "play-on-level" }, levelOptions((await ask("setup")).levels, view.level));
  const start = guarded(async () => go((await change(view, "play-on", { turns: table.turn, level: level.value })).name));
  showSheet("Play on from here", [
    el("p", {}, "This starts a new game, with the cards that you have not seen dealt afresh. The old one stays as it is. ",
      table.my_turn ? "You move next." : "They move next."),
    el("label", {}, "Opponent", level),
  ], el("button", { id: "play-on-start", class: "primary", onclick: start }, "Play"));
}
