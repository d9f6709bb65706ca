// `await cardlab.act(position)` answers a position of the bot protocol, as `cardlab bot` does.

import { readPosition, writeMove } from "./engine/positions.js";
import { legalMoves } from "./engine/rules.js";
import { checkColours, player } from "./local/agent.js";

function answer(position) {
  const game = readPosition(position);
  checkColours(game.suits);
  const { chosen } = player.weigh(game);
  const chances = () => legalMoves(game).map((move) => ({ move: writeMove(move), probability: Number(move === chosen) }));
  return { move: writeMove(chosen), ...(position.probabilities && { probabilities: chances() }) };
}

async function act(position) {
  const echo = position?.id === undefined ? {} : { id: position.id };
  try {
    return { ...echo, ...answer(position) };
  } catch (error) {
    return { ...echo, error: error.message };
  }
}

window.cardlab = { act };
