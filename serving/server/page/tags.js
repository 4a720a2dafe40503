// The tags for a new post.
import { predictOne } from "./server.js";
import { element, percent, table, verdict } from "./view.js";

async function run({ q }) {
  const row = await predictOne("tags", "explain", q);
  const rows = row.tags.filter(Boolean).map((tag, i) => [
    row.chosen[i] ? element("strong", {}, tag) : tag,
    percent(row.probabilities[i]),
    row.words[i].filter(Boolean).join(", "),
    row.post_ids[i].flatMap((id, n) => (id ? row.post_titles[i][n] || id : [])).join("; "),
  ]);
  const chosen = row.tags.filter((_, i) => row.chosen[i]).join(", ");
  const reasons = table(["Tag", "Probability", "Telling words", "Similar posts"], rows);
  return { parts: [verdict(chosen || "No tag is likely enough."), reasons], notes: [row.warning] };
}

export const tag = {
  name: "Tag",
  model: "tags",
  label: "A new post, with its title on the first line",
  takesLines: true,
  run,
};
