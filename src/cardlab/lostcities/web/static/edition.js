// The views that this table has besides a game in play. The exported table has a file of its own in this one's place.
// A view exports open and keys, and perhaps leave.

import * as progress from "./coach/progress.js";
import * as review from "./coach/review.js";
import * as follow from "./follow/follow.js";
import * as setup from "./follow/setup.js";

/** By the first part of their address. `open` gets the other parts. */
export const views = { progress, setup };

/** The views of one game: step by step, and as it stands if it is followed at a real table. */
export { follow, review };
