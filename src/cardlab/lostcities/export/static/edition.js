// The exported table's views besides a game in play. It follows no game at a real table.

import * as replay from "./replay.js";
import * as shared from "./shared.js";

export const views = { shared };
export const [review, follow] = [replay, null];
