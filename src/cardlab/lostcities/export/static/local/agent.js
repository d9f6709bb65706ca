// The agent that the page carries.

import { $ } from "../dom.js";
import { Player } from "../engine/player.js";
import { writeMove } from "../engine/positions.js";

/** As export/page.py describes it. */
export const agent = JSON.parse($("agent").textContent);
export const player = new Player(agent);

const STRONGEST = Object.keys(agent.levels).at(-1);

/** A level that the page lacks, such as the installed table's full strength, is its strongest. */
export const knownLevel = (level) => (Object.hasOwn(agent.levels, level) ? level : STRONGEST);
export const levelTitle = (level) => agent.levels[level].title + (level === STRONGEST ? `: ${agent.name}` : "");

export function checkColours(suits) {
  if (!agent.suits.includes(suits)) throw new Error(`${agent.name} cannot play these rules: it learned with ${agent.suits[0]} colours, not ${suits}`);
}

/** The network's move, and after it the others by their probability. */
export function hint(game) {
  const { moves, chosen } = player.weigh(game);
  moves.sort((a, b) => (b.move === chosen) - (a.move === chosen) || b.logProbability - a.logProbability);
  return { move: writeMove(chosen), moves: moves.map((row) => ({ move: writeMove(row.move), probability: Math.exp(row.logProbability) })) };
}
