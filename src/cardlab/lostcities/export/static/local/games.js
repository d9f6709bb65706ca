// The page's games: dealing, moving, and the list. What web/page.py and web/folder.py do for the served table.

import { writeMove } from "../engine/positions.js";
import { agent, checkColours, hint, knownLevel, levelTitle, player } from "./agent.js";
import { FORMAT, Record, TURN_LIMIT, moveText } from "./record.js";
import * as shelf from "./shelf.js";

const PAGE_SIZE = 20;

function refuse(status, message) {
  throw Object.assign(new Error(message), { status });
}

const randomHex = (bytes) => [...crypto.getRandomValues(new Uint8Array(bytes))].map((byte) => byte.toString(16).padStart(2, "0")).join("");

/** `undone` are the moves taken back, and `rival` is the friend whose deal it is, with their score. */
export function load(name) {
  const content = shelf.read(name) ?? refuse(404, "This browser has no such game. To show a game to a friend, choose Save and then Share a link.");
  return { record: new Record(content), undone: content.undone ?? [], rival: content.rival };
}

function show(name, { record, rival } = load(name)) {
  return { name, opponent: levelTitle(record.level), rival, ...record.view() };
}

function save(name, game) {
  shelf.write(name, { ...game.record.content, undone: game.undone, rival: game.rival });
  return show(name, game);
}

export function add(content, rival) {
  const local = new Date(Date.now() - 60_000 * new Date().getTimezoneOffset()).toISOString();
  checkColours(content.rules.suits);
  return save(`${local.slice(0, 19).replace(/[-:]/g, "").replace("T", "-")}-${randomHex(3)}`, { record: new Record(content), undone: [], rival });
}

function copiesOf({ deal, seat, level, texts }) {
  const key = (content) => `${[content.deal, content.seat, content.level, content.moves]}`;
  return shelf.names().filter((name) => key(shelf.read(name)) === key({ deal, seat, level, moves: texts }));
}

/** A game, if it still stands where the request was made: another tab may have moved on. */
function loadAt(name, at) {
  const game = load(name);
  return game.record.at === at ? game : refuse(409, "the game has moved on, perhaps in another tab");
}

/** A finished game that this move leaves for another line stays in the list, but none is there twice. */
function make(name, { record, undone, rival }, text) {
  const [old, again] = [{ ...record.content, moves: [...record.texts, ...undone] }, undone[0] === text];
  record.make(text);
  const whole = undone.length && !again && new Record(old);
  if (whole && whole.now.done && !copiesOf(whole).length) add(old, rival);
  if (record.now.done) copiesOf(record).forEach(shelf.remove);
  return save(name, { record, rival, undone: again ? undone.slice(1) : [] });
}

/** The game after only so many of its moves, counting those taken back. */
function rewind(name, { record, undone, rival }, turns) {
  const line = [...record.texts, ...undone];
  return save(name, { record: new Record({ ...record.content, moves: line.slice(0, turns) }), undone: line.slice(turns), rival });
}

function headline(name) {
  try {
    const { level, done, score, turn, hand, round, rounds, suits } = load(name).record.view();
    return { name, level, done, score, turn, hand, round, rounds, suits };
  } catch (error) {
    return { name, error: error.message };
  }
}

function setup({ page: wanted = 1 }) {
  const names = shelf.names().map((name) => [name, shelf.read(name).changed ?? 0]).sort((a, b) => b[1] - a[1]).map(([name]) => name);
  const pages = Math.max(1, Math.ceil(names.length / PAGE_SIZE));
  const page = Math.min(Number(wanted), pages);
  const rows = names.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE).map(headline);
  const recent = rows.filter((row) => !row.error);
  return {
    levels: Object.fromEntries(Object.keys(agent.levels).map((level) => [level, levelTitle(level)])),
    level: recent[0]?.level ?? agent.first,
    suits: agent.suits,
    recent, damaged: rows.filter((row) => row.error), page, pages,
  };
}

/** Each is given the request's fields, and the name of its game. */
export const routes = {
  "GET setup": setup,
  "POST games": ({ level, suits, rounds }) => add({
    ...FORMAT, rules: { suits, rounds, turn_limit: TURN_LIMIT }, deal: randomHex(8), seat: Math.round(Math.random()), level: knownLevel(level), moves: [],
  }),
  "GET games/": (_, name) => show(name),
  "GET games/hint": ({ at }, name) => hint(loadAt(name, at).record.now),
  "POST games/move": ({ at, move }, name) => make(name, loadAt(name, at), moveText(move)),
  "POST games/reply"({ at }, name) {
    const game = loadAt(name, at);
    const { now, myTurn, level } = game.record;
    if (now.done || myTurn) return show(name, game);
    checkColours(now.suits);
    return make(name, game, moveText(writeMove(player.weigh(now, agent.levels[level].rashness).chosen)));
  },
  "POST games/undo"({ at }, name) {
    const game = loadAt(name, at);
    return game.record.myLast < 0 ? refuse(409, "you have made no move yet") : rewind(name, game, game.record.myLast);
  },
  "GET games/redo": (_, name) => ({ turns: load(name).undone.length }),
  "POST games/redo"({ at }, name) {
    const { record, undone, rival } = loadAt(name, at);
    if (!undone.length) refuse(409, "no move has been taken back");
    do record.make(undone.shift());
    while (undone.length && !record.myTurn);
    return save(name, { record, undone, rival });
  },
  "POST games/delete"(fields, name) {
    shelf.remove(name);
    return setup(fields);
  },
};
