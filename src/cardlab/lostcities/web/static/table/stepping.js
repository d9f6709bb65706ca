// The buttons and keys that step through a game of so many `turns`. `step` is called with the turn to show.

import { button } from "../dom.js";

export function stepButtons(turn, turns, step) {
  const to = (id, text, target, title) =>
    button(id, text, () => step(target), { disabled: target < 0 || target > turns || target === turn, title, "aria-label": title });
  return [
    to("first", "«", 0, "The start (Home)"), to("previous", "‹", turn - 1, "A turn back (←)"),
    to("next", "›", turn + 1, "A turn on (→)"), to("last", "»", turns, "The end (End)"),
  ];
}

export const stepKeys = (turn, turns, step) => ({
  ARROWLEFT: () => step(turn - 1),
  ARROWRIGHT: () => step(turn + 1),
  HOME: () => step(0),
  END: () => step(turns),
});
