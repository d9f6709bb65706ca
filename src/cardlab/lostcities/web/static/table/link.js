// A game in a link: the content of its saved file, compressed, after `#shared/`.
// The compressed form (zlib) ends in a checksum, so a link that is cut short or mistyped never gives another game.

const MOST_BYTES = 1 << 18; // of a game, as in a saved file
const MOST_LETTERS = 20_000;

export const DAMAGED = "This link is damaged, or only part of it was copied. Ask for it again.";

export async function writeLink(content) {
  const packed = new Blob([JSON.stringify(content)]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  return btoa(String.fromCharCode(...bytes)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** The part of a pasted link that holds the game, or null if the text has no link. Mail may have wrapped its lines. */
export const codeIn = (text) => text.match(/#shared\/([\w-]*(?:\r?\n[\w-]+(?=[\r\n]|$))*)/)?.[1].replace(/\s/g, "") ?? null;

export async function readLink(code) {
  try {
    if (code.length > MOST_LETTERS) throw new RangeError();
    const bytes = Uint8Array.from(atob(code.replaceAll("-", "+").replaceAll("_", "/")), (letter) => letter.charCodeAt(0));
    const text = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
    if (text.length > MOST_BYTES) throw new RangeError();
    return JSON.parse(text);
  } catch {
    throw new Error(DAMAGED);
  }
}
