// The dialog of games: dealing, following, setting up, loading, and every game that is kept.

import { abandoned, api, guarded } from "../api.js";
import { $, button, el, keepingFocus, points, put } from "../dom.js";
import { askForGame, go } from "./asking.js";
import { chip } from "./cards.js";
import { addressOfFile, addressOfText } from "./files.js";
import { levelOptions, selectLine } from "./sheets.js";

let latest = null; // of the requests for another game

export async function chooseGame() {
  const setup = await api("setup", undefined, { quiet: true });
  const { level, suits } = $("new-form").elements;
  put(level, levelOptions(setup.levels, level.value || setup.level));
  for (const option of suits.options) option.disabled = setup.suits?.includes(Number(option.value)) === false;
  if (suits.selectedOptions[0].disabled) suits.value = setup.suits[0];
  list(setup);
  $("folder").textContent = setup.folder ? `Every move is saved as you play, in ${setup.folder}` : "";
  if (!$("new").open) $("new").showModal();
}

function list({ recent, damaged, page, pages }) {
  const turn = (id, text, to) => button(id, text, guarded(async () => list(await api(`setup?page=${to}`))), { disabled: to < 1 || to > pages });
  keepingFocus(() => put($("pages"), pages > 1 && [turn("newer", "Newer", page - 1), `Page ${page} of ${pages}`, turn("older", "Older", page + 1)]));
  put($("recent"), recent.length + damaged.length ? [...recent, ...damaged].map((saved) => row(saved, page)) : "None yet.");
}

function row(saved, page) {
  const began = saved.name.replace(/^(....)(..)(..)-(..)(..)(..).*/, "$1-$2-$3 $4:$5:$6");
  return el("div", { "data-game": saved.name },
    saved.error ? el("p", {}, began, el("small", {}, saved.error)) : button(null, [began, describe(saved)], () => go(saved.name)),
    button(null, "Delete", guarded(() => remove(saved.name, page)), { class: "delete" }));
}

function describe({ level, suits, round, rounds, turn, done, score, hand, friend }) {
  const stage = done ? "finished" : `${rounds > 1 ? `round ${round}, ` : ""}turn ${turn + 1}`;
  return [` · ${score.map(points).join(" to ")} · ${stage}`,
    el("small", {}, `${friend ? "a friend's, " : ""}${level ?? "followed"}, ${suits} colours, ${rounds > 1 ? `${rounds} rounds` : "one round"} `, hand.map(chip))];
}

async function remove(name, page) {
  if (!confirm("Delete this game for good?")) return;
  const setup = await api(`games/${name}/delete?page=${page}`, {}).catch((error) => {
    $("new").close();
    throw error;
  });
  list(setup);
  if (location.hash.startsWith(`#${name}`)) go("new");
}

/** `request` gives a game's address. If it fails, the old one goes on. If another is opened meanwhile, that one stays. */
async function replaceGame(request) {
  $("new").close();
  $("lostcities").inert = true;
  latest = request;
  try {
    const address = await request();
    if (latest === request) go(address);
  } finally {
    if (latest === request) $("lostcities").inert = false;
  }
}

function start(event) {
  const { level, suits, rounds } = event.target.elements;
  const rules = { suits: Number(suits.value), rounds: Number(rounds.value) };
  const begin = (path, body) => replaceGame(async () => (await askForGame(path, body)).name);
  const actions = {
    start: () => begin("games", { level: level.value, ...rules }),
    follow: () => begin("logs", { log: `suits: ${rules.suits}\nrounds: ${rules.rounds}` }),
    setup: () => go(`setup/${rules.suits}/${rules.rounds}`),
  };
  return actions[event.submitter.value]?.();
}

async function load({ target }) {
  const [file] = target.files;
  target.value = "";
  await replaceGame(() => addressOfFile(file));
}

/** A text that is refused stays where it is, to be corrected. */
async function openPasted() {
  $("paste-problem").textContent = "";
  try {
    go(await addressOfText($("pasted").value));
    $("pasted").value = "";
  } catch (error) {
    if (abandoned(error)) return;
    $("paste-problem").textContent = error.message;
    selectLine($("pasted"), error.message);
  }
}

$("open-new").onclick = guarded(chooseGame);
$("new-form").onsubmit = guarded(start);
$("open-pasted").onclick = openPasted;
$("load")?.addEventListener("change", guarded(load));
