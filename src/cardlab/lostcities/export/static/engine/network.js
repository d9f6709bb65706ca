// The forward pass of the two built-in networks, as in agents/trained/network.py, without the critic.

const POOLING = Math.fround(0.2);

/** The arrays that export/weights.py wrote, by name. */
export function readWeights({ alphabet, zero, digits, arrays }) {
  const worth = new Uint8Array(128);
  [...alphabet].forEach((letter, digit) => (worth[letter.charCodeAt(0)] = digit));
  return Object.fromEntries(Object.entries(arrays).map(([name, { shape, middle, step, text }]) => {
    const values = new Float32Array(shape.reduce((a, b) => a * b));
    for (let i = 0, at = 0; i < values.length; i++) {
      if (text[at] === zero) at++;
      else {
        let number = 0;
        for (const end = at + digits; at < end; at++) number = number * alphabet.length + worth[text.charCodeAt(at)];
        values[i] = (number - middle) * step;
      }
    }
    return [name, values];
  }));
}

/** `start` + `x` times a matrix that has a row for each input. */
function multiply(x, matrix, start) {
  const y = Float64Array.from(start);
  for (let i = 0; i < x.length; i++) {
    const [input, row] = [x[i], i * y.length];
    if (input !== 0) for (let j = 0; j < y.length; j++) y[j] += input * matrix[row + j];
  }
  return y;
}

export const isShared = (weights) => "embed.weight" in weights;

/** Every output's logit, from rows of inputs. */
export function forward(weights, rows) {
  const linear = (name, x) => multiply(x, weights[`${name}.weight`], weights[`${name}.bias`]);
  const relu = (x) => x.map((value) => Math.max(value, 0));
  const inputs = (row) => Float64Array.from(row, Math.fround); // The network learned from float32s.

  if (!isShared(weights)) {
    let hidden = inputs(rows.flat());
    for (let i = 0; `actor.${i}.weight` in weights; i++) hidden = relu(linear(`actor.${i}`, hidden));
    return [...linear("policy", hidden)];
  }
  let hidden = rows.map((row) => relu(linear("embed", inputs(row))));
  for (let i = 0; `mix.${i}` in weights; i++) {
    const pooled = hidden[0].map((_, unit) => hidden.reduce((total, row) => total + POOLING * row[unit], 0));
    const context = linear(`spread.${i}`, relu(linear(`gather.${i}`, pooled)));
    hidden = hidden.map((row) => relu(multiply(row, weights[`mix.${i}`], context)));
  }
  return hidden.flatMap((row) => [...linear("policy", row)]);
}
