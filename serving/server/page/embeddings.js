// A word's neighbours.
import { link } from "./address.js";
import { offers, predict } from "./server.js";
import { element, measure, table } from "./view.js";

async function run({ q }) {
  const signature = offers("embeddings", "wide") ? "wide" : "neighbors";
  const [{ words, scores, known, warning }] = await predict("embeddings", signature, [q]);
  if (!words[0]) throw new Error(`${q} is not in the vocabulary.`);
  const rows = words.slice(0, 10).filter(Boolean).map((near, i) => [
    element("a", { href: link({ q: near }) }, near),
    measure(scores[i], [1, ...scores]),
  ]);
  const guessed = `${q} is not in the vocabulary, so its vector is made from its spelling.`;
  return { parts: [table(["Word", "Cosine"], rows)], notes: [warning || (known === false && guessed)] };
}

export const neighbors = {
  name: "Related words",
  button: "Look up",
  model: "embeddings",
  label: "A word or a phrase",
  run,
};
