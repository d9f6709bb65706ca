// Every request belongs to the game, or the position, that was in view when it was made.
// Once the page shows another, the request is abandoned: its answer never arrives.

import { abandoned, api, report } from "../api.js";
import { $ } from "../dom.js";

const lives = { game: new AbortController(), position: new AbortController() };

function end(life) {
  lives[life].abort();
  lives[life] = new AbortController();
}

export const leavePosition = () => end("position");

export function leaveGame() {
  end("position");
  end("game");
}

export const ask = (path, body) => api(path, body, { signal: lives.position.signal });

/** For work that goes on while the player steps through the game. */
export const askForGame = (path, body) => api(path, body, { signal: lives.game.signal, quiet: true });

/** Wait for anything else on the same terms. */
export async function staying(promise) {
  const { signal } = lives.position;
  const result = await promise;
  signal.throwIfAborted();
  return result;
}

/** Ask for a change. The server refuses it unless the game still stands at the position that `view` names. */
export const change = (view, what, body = {}) => ask(`games/${view.name}/${what}`, { at: view.at, ...body });

/** Show another address, as a link to it would. The old game stops answering at once. */
export function go(address) {
  leaveGame();
  if (location.hash !== `#${address}`) history.pushState(null, "", `#${address}`);
  dispatchEvent(new Event("hashchange"));
}

const RETRY = 1500; // ms

/**
 * A question that changes nothing, put again and again while the server cannot be reached.
 * `asker` is `ask` or `askForGame`, so it ends when the page leaves the position or the game.
 */
export async function patiently(asker, path, body) {
  const { signal } = lives[asker === ask ? "position" : "game"];
  for (let wasLost = false; ; wasLost = true) {
    try {
      const answer = await asker(path, body);
      if (wasLost) $("error").hidden = true;
      return answer;
    } catch (error) {
      if (abandoned(error) || error.status) throw error;
      if (!wasLost) report(error);
    }
    await pause(RETRY, signal);
  }
}

/** Wait so many ms, and go on only if the page still shows the same game. */
export async function pause(ms, signal = lives.game.signal) {
  await new Promise((resolve) => setTimeout(resolve, ms));
  signal.throwIfAborted();
}
