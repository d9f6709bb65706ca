// The Lost Cities tab, and its dialog of games.

import { api, guarded } from "./api.js";
import { $, el, points, put } from "./dom.js";
import * as game from "./game.js";

/** The game in the address, else the latest unfinished one, else a new one. */
export async function open(address) {
  const name = address || (await api("setup")).recent.find((saved) => !saved.done)?.name;
  await (name ? openSaved(name) : chooseGame());
}

export function press(key) {
  const button = { N: "open-new", "?": "open-rules" }[key];
  if (button) $(button).click();
  return Boolean(button) || game.press(key);
}

async function openSaved(name) {
  $("new").close();
  await game.open(await api(`games/${encodeURIComponent(name)}`));
}

async function chooseGame() {
  const setup = await api("setup");
  const { level } = $("new-form").elements;
  const chosen = level.value || "full";
  put(level, Object.entries(setup.levels).map(([value, title]) => el("option", { value, selected: value === chosen }, title)));
  put($("recent"), setup.recent.length ? setup.recent.map((saved) => el("button", { onclick: guarded(() => openSaved(saved.name)) },
    saved.name.replace(/^(....)(..)(..)-(..)(..).*/, "$1-$2-$3 $4:$5"),
    ` · ${saved.level} · ${saved.score.map(points).join(" to ")} · ${saved.done ? "finished" : "in play"}`)) : "None yet.");
  $("folder").textContent = `Every move is saved as you play, in ${setup.folder}`;
  $("new").showModal();
}

async function start(event) {
  if (event.submitter.value !== "start") return;
  const { level, suits, rounds } = event.target.elements;
  await game.open(await api("games", { level: level.value, suits: Number(suits.value), rounds: Number(rounds.value) }));
}

async function load({ target }) {
  const [file] = target.files;
  const text = await file.text();
  target.value = "";
  $("new").close();
  let content;
  try {
    content = JSON.parse(text);
  } catch {
    throw new Error(`${file.name} is not a saved game: it is not JSON.`);
  }
  await game.open(await api("games/load", content));
}

$("open-new").onclick = guarded(chooseGame);
$("new-form").onsubmit = guarded(start);
$("load").onchange = guarded(load);
$("open-rules").onclick = () => $("rules").showModal();
$("undo").onclick = () => game.press("U");
$("hint").onclick = () => game.press("H");
