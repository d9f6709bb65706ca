// From a network's outputs to a move, as in agents/trained/network.py and, for the levels, coach/ladder.py.

import { DECK, EXPEDITION, SUIT_SIZE, WAGER, splitMove, sum } from "./cards.js";
import { byColour, flat } from "./flat.js";
import { forward, isShared, readWeights } from "./network.js";
import * as ranked from "./ranked.js";
import { mayLoop } from "./rules.js";
import * as symmetric from "./symmetric.js";

/** Of equals, the first. */
const best = (items, worth) => items.reduce((kept, item) => (worth(item) > worth(kept) ? item : kept));

function temptation(move) {
  const { value, place, source } = splitMove(move);
  return (source === DECK) + (place === EXPEDITION) * (value === WAGER ? 1 : value / 10);
}

/** Every whole move below `choices`, with its log-probability. */
function movesOf(choices, logits, before = 0) {
  const most = Math.max(...choices.map(({ output }) => logits[output]));
  const total = Math.log(sum(choices.map(({ output }) => Math.exp(logits[output] - most))));
  return choices.flatMap(({ output, move, draws }) => {
    const logProbability = before + (logits[output] - most - total);
    return draws ? movesOf(draws, logits, logProbability) : [{ move, logProbability }];
  });
}

export class Player {
  constructor({ observation, weights }) {
    this.weights = readWeights(weights);
    const layout = isShared(this.weights) ? byColour : flat;
    this.encoding = { symmetric, ranked, flat901: layout(SUIT_SIZE), flat_top: layout(1) }[observation];
  }

  /** Every legal move that cannot loop, with its log-probability, and the one that is `chosen`. */
  weigh(game, rashness = 0) {
    const logits = forward(this.weights, this.encoding.observe(game)).map((logit) => Math.round(logit * 1e9) / 1e9);
    const choices = this.encoding.choices(game);
    const all = movesOf(choices, logits);
    const moves = all.filter(({ move }) => !mayLoop(game, move));

    const first = best(choices, ({ output }) => logits[output]);
    const greedy = (first.draws ? best(first.draws, ({ output }) => logits[output]) : first).move;
    if (!rashness && !mayLoop(game, greedy)) return { moves, chosen: greedy };

    const logs = all.map(({ logProbability }) => logProbability);
    const unit = Math.max(...logs) - sum(logs) / logs.length;
    return { moves, chosen: best(moves, ({ move, logProbability }) => logProbability + rashness * unit * temptation(move)).move };
  }
}
