// The dialog of games: dealing, following, setting up, and every game that is kept.

import { api, guarded } from "../api.js";
import { $, button, el, points, put } from "../dom.js";
import { edit } from "../follow/setup.js";
import { askForGame, go } from "./asking.js";
import { chip } from "./cards.js";
import { levelOptions } from "./sheets.js";

let latest = null; // of the requests for another game

export async function chooseGame() {
  const setup = await api("setup", undefined, { quiet: true });
  const { level } = $("new-form").elements;
  put(level, levelOptions(setup.levels, level.value));
  list(setup);
  $("folder").textContent = `Every move is saved as you play, in ${setup.folder}`;
  if (!$("new").open) $("new").showModal();
}

function list({ recent, damaged }) {
  put($("recent"), recent.length + damaged.length ? [...recent, ...damaged].map(row) : "None yet.");
}

function row(saved) {
  const began = saved.name.replace(/^(....)(..)(..)-(..)(..)(..).*/, "$1-$2-$3 $4:$5:$6");
  return el("div", { "data-game": saved.name },
    saved.error ? el("p", {}, began, el("small", {}, saved.error)) : button(null, [began, describe(saved)], () => go(saved.name)),
    button(null, "Delete", guarded(() => remove(saved.name)), { class: "delete" }));
}

function describe({ level, suits, round, rounds, turn, done, score, hand }) {
  const stage = done ? "finished" : `${rounds > 1 ? `round ${round}, ` : ""}turn ${turn + 1}`;
  return [` · ${score.map(points).join(" to ")} · ${stage}`,
    el("small", {}, `${level ?? "followed"}, ${suits} colours, ${rounds > 1 ? `${rounds} rounds` : "one round"} `, hand.map(chip))];
}

async function remove(name) {
  if (!confirm("Delete this game for good?")) return;
  const setup = await api(`games/${name}/delete`, {}).catch((error) => {
    $("new").close();
    throw error;
  });
  list(setup);
  if (location.hash.startsWith(`#${name}`)) go("new");
}

/** If no new game comes of the request, the old one goes on. If another is opened meanwhile, that one stays. */
const replaceGame = guarded(async (request) => {
  $("new").close();
  $("lostcities").inert = true;
  latest = request;
  try {
    const { name } = await request();
    if (latest === request) go(name);
  } finally {
    if (latest === request) $("lostcities").inert = false;
  }
});

function start(event) {
  const { level, suits, rounds } = event.target.elements;
  const rules = { suits: Number(suits.value), rounds: Number(rounds.value) };
  const actions = {
    start: () => replaceGame(() => askForGame("games", { level: level.value, ...rules })),
    follow: () => replaceGame(() => askForGame("logs", { log: `suits: ${rules.suits}\nrounds: ${rules.rounds}` })),
    setup: () => edit(rules),
  };
  actions[event.submitter.value]?.();
}

async function load({ target }) {
  const [file] = target.files;
  const address = await new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onload: () => resolve(reader.result), onerror: () => reject(reader.error) });
    reader.readAsDataURL(file);
  });
  target.value = "";
  await replaceGame(() => askForGame("games/upload", { name: file.name, content: address.split(",")[1] ?? "" }));
}

$("open-new").onclick = guarded(chooseGame);
$("new-form").onsubmit = start;
$("load").onchange = guarded(load);
