// The best that a hand can score in the turns that are left, as in games/lostcities/plans.py.
// A curve holds, for each number of turns up to TURNS, the most points that they can add.

import { HAND_SIZE, SCORE, VALUES, WAGER_BITS, range, single } from "./cards.js";
import { colours, playable } from "./rules.js";

export const TURNS = HAND_SIZE + 1;

const NOTHING = Array(TURNS + 1).fill(0);
const within = (turns) => Math.max(0, Math.min(turns, TURNS));

/** Of one expedition. The best cards to play are some of the wagers, and the highest numbers. */
function curve(laid, cards) {
  const points = [...NOTHING];
  const numbers = [...VALUES[cards & ~WAGER_BITS]].reverse();
  for (let wagers = 0; wagers <= (cards & WAGER_BITS); wagers++) {
    let played = laid + wagers;
    for (let count = 0; count <= numbers.length && wagers + count <= TURNS; count++) {
      if (count) played += single(numbers[count - 1]);
      points[wagers + count] = Math.max(points[wagers + count], SCORE[played] - SCORE[laid]);
    }
  }
  for (let turns = 0; turns < TURNS; turns++) points[turns + 1] = Math.max(points[turns + 1], points[turns]);
  return points;
}

const bestSplit = (own, others, turns) => Math.max(...range(turns + 1).map((share) => own[share] + others[turns - share]));
const joined = (curves) => curves.reduce((others, own) => others.map((_, turns) => bestSplit(own, others, turns)), NOTHING);

/** The mover's. `ifHeld` is `points`, if this colour's expedition were `laid` and its playable cards `live`. */
export function plan(game) {
  const me = game.mover;
  const own = colours(game).map((colour) => curve(game.laid[me][colour], playable(game, me, colour, game.hand[me][colour])));
  const [whole, others] = [joined(own), own.map((left) => joined(own.filter((other) => other !== left)))];
  return {
    alone: (colour) => own[colour][TURNS],
    points: (turns) => whole[within(turns)],
    ifHeld: (colour, laid, live, turns) => bestSplit(curve(laid, live), others[colour], within(turns)),
  };
}
