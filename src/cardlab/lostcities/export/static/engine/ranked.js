// The ranked observation, feature for feature as in games/lostcities/ranked.py, which explains each.

import { COUNT, DISCARD, EXPEDITION, EXPEDITION_COST, HAND_SIZE, KINDS, PLAYABLE, SCORE, TOP, TOTAL, WAGER, WAGER_BITS, single, sum } from "./cards.js";
import { TURNS, plan as makePlan } from "./plans.js";
import { colours, pileCard, playable, turnsLeft, unseen } from "./rules.js";
import { drawsAfter, observe as observeSymmetric, shares, squash } from "./symmetric.js";

const [PILE, SHUT_PILE, DECK_AFTER, OUTPUTS] = [24, 25, 26, 32];
const [LIVE_SIZE, DEAD_SIZE] = [10, 5];

const liveCards = (game, colour) => playable(game, game.mover, colour, game.hand[game.mover][colour]);

/** What a card would add to a seat's expedition, and what playing it at once would shut out. */
function use(game, seat, colour, card) {
  if (!playable(game, seat, colour, card)) return [0, 0];
  const [held, share] = seat === game.mover ? [game.hand[seat][colour], shares(game)[0]] : [game.known[seat][colour], shares(game)[1]];
  const [live, hoped] = [playable(game, seat, colour, held), playable(game, seat, colour, unseen(game, colour))];
  if (card === single(WAGER)) return [TOTAL[live] + share * TOTAL[hoped] - EXPEDITION_COST, 0];
  const stake = 1 + (game.laid[seat][colour] & WAGER_BITS);
  return [stake * TOTAL[card], stake * (TOTAL[live & (card - 1)] + share * TOTAL[hoped & (card - 1)])];
}

function describeGift(game, colour, card) {
  const [gift, theirCost] = use(game, 1 - game.mover, colour, card);
  return [playable(game, 1 - game.mover, colour, card) !== 0, gift * 0.08, theirCost * 0.08];
}

function describeLive(game, colour, card, plan) {
  const [laid, live, turns] = [game.laid[game.mover][colour], liveCards(game, colour), turnsLeft(game)];
  const [gain, cost] = use(game, game.mover, colour, card);
  const ifPlayed = SCORE[laid + card] - SCORE[laid] + plan.ifHeld(colour, laid + card, (live - card) & PLAYABLE[laid + card], turns - 1);
  const ifDiscarded = plan.ifHeld(colour, laid, live - card, turns - 1);
  return [
    card === single(WAGER),
    TOP[card] * 0.15,
    gain * 0.08,
    cost * 0.12,
    (pileCard(game, colour) & PLAYABLE[laid + card]) !== 0,
    ...describeGift(game, colour, card),
    squash((ifPlayed - plan.points(turns)) * 0.15),
    squash((ifDiscarded - plan.points(turns - 1)) * 0.1),
  ];
}

function describeCards(game, colour, plan) {
  const live = liveCards(game, colour);
  const lowestTwo = (cards, size, describe) => [0, 1].flatMap((rank) => (rank < KINDS[cards].length ? describe(single(KINDS[cards][rank])) : Array(size).fill(0)));
  return [
    ...lowestTwo(live, LIVE_SIZE, (card) => describeLive(game, colour, card, plan)),
    ...lowestTwo(game.hand[game.mover][colour] - live, DEAD_SIZE, (card) => [card === single(WAGER), TOP[card] * 0.15, ...describeGift(game, colour, card)]),
  ];
}

function describeColour(game, colour, plan, threat) {
  const [me, turns, top] = [game.mover, turnsLeft(game), pileCard(game, colour)];
  const [laid, live, best, wanted] = [game.laid[me][colour], liveCards(game, colour), plan.points(turns), playable(game, me, colour, top)];
  const [gain, cost] = use(game, me, colour, top);
  const [theyWant, , theirCost] = describeGift(game, colour, top);
  return [
    wanted !== 0,
    gain * 0.08,
    cost * 0.08,
    wanted && (live & (wanted - 1)) !== 0,
    wanted && (plan.ifHeld(colour, laid, live + wanted, turns) - best) * 0.1,
    theyWant,
    theirCost,
    threat * 0.08,
    (best - plan.ifHeld(colour, laid, 0, turns)) * 0.05,
    plan.alone(colour) * 0.05,
  ];
}

/** The points and the cards that the opponent's hand can be expected to add to an open expedition. */
function threatOf(game, colour) {
  const [opponent, share] = [1 - game.mover, shares(game)[2]];
  const laid = game.laid[opponent][colour];
  if (!laid) return { points: 0, cards: 0 };
  const [maybe, sure] = [unseen(game, colour), game.known[opponent][colour]].map((cards) => playable(game, opponent, colour, cards));
  return { points: (1 + (laid & WAGER_BITS)) * (share * TOTAL[maybe] + TOTAL[sure]), cards: share * COUNT[maybe] + COUNT[sure] };
}

export function observe(game) {
  const [deck, turns, plan] = [game.deck.length, turnsLeft(game), makePlan(game)];
  const threats = colours(game).map((colour) => threatOf(game, colour));
  const [theirPoints, theirCards] = ["points", "cards"].map((part) => sum(threats.map((threat) => threat[part])));
  const best = plan.points(turns);
  const lead = game.score[game.mover] - game.score[1 - game.mover] + best - theirPoints;
  const table = [
    best * 0.02,
    (best - plan.points(turns - 1)) * 0.12,
    (plan.points(turns + 1) - best) * 0.15,
    (plan.points(TURNS) - best) * 0.08,
    theirPoints * 0.04,
    Math.max(0, theirCards - (deck >> 1) + 2) * 0.4,
    ((deck & 1) - 0.5) * Math.max(0, 16 - deck) * 0.15,
    squash(lead / (10 + 2 * deck + 40 * (game.rounds - game.round))),
  ];
  return observeSymmetric(game).map((row, colour) =>
    [...row, ...describeCards(game, colour, plan), ...describeColour(game, colour, plan, threats[colour].points), ...table]);
}

export function choices(game) {
  return colours(game).flatMap((colour) => {
    const live = liveCards(game, colour);
    const ways = [[live, EXPEDITION], [live, DISCARD], [game.hand[game.mover][colour] - live, DISCARD]];
    const top = playable(game, game.mover, colour, pileCard(game, colour));
    return ways.flatMap(([cards, place], way) => KINDS[cards].map((value, rank) => ({
      output: colour * OUTPUTS + way * HAND_SIZE + rank,
      draws: drawsAfter(game, [colour, value, place], colour * OUTPUTS + DECK_AFTER + 2 * way + Math.min(rank, 1),
        (pile) => pile * OUTPUTS + (pile === colour && top && TOP[top] < value ? SHUT_PILE : PILE)),
    })));
  });
}
