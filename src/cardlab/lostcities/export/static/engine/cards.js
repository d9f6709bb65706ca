// Cards, sets of cards and moves as small integers, as in games/lostcities/cards.py.
// A set holds cards of one colour: bits 2 to 10 are the numbers, and the two low bits count the wagers.

export const [SUIT_SIZE, HAND_SIZE, EXPEDITION_COST] = [12, 8, 20];
export const [WAGER, WAGER_BITS, FULL_SET] = [0, 3, 2047];
export const [EXPEDITION, DISCARD] = [0, 1];
export const DECK = 0; // a source to draw from; colour c's pile is source 1 + c
export const NUMBERS = [2, 3, 4, 5, 6, 7, 8, 9, 10];

export const range = (count) => Array.from({ length: count }, (_, index) => index);
export const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
export const single = (value) => 1 << value;
export const holds = (cards, value) => (cards & (value === WAGER ? WAGER_BITS : single(value))) !== 0;

/** Each table has an entry for every set. */
export const VALUES = range(FULL_SET + 1).map((cards) => [...Array(cards & WAGER_BITS).fill(WAGER), ...NUMBERS.filter((value) => holds(cards, value))]);
export const KINDS = VALUES.map((values) => [...new Set(values)]);
export const COUNT = VALUES.map((values) => values.length);
export const TOTAL = VALUES.map(sum);
export const TOP = VALUES.map((values) => values.at(-1) ?? WAGER);
export const PLAYABLE = TOP.map((top) => (top === WAGER ? FULL_SET : FULL_SET & -(2 << top)));
export const SCORE = COUNT.map((count, cards) => count && (TOTAL[cards] - EXPEDITION_COST) * (1 + (cards & WAGER_BITS)) + (count >= 8 ? 20 : 0));

export const makeMove = (colour, value, place, source) => (colour << 8) | (value << 4) | (place << 3) | source;
export const splitMove = (move) => ({ colour: move >> 8, value: (move >> 4) & 15, place: (move >> 3) & 1, source: move & 7 });
