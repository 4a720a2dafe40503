// The user's own text, laid out by the kind of each line: h heading, p prose, i item, t table header,
// r row, c code.
import { element, table } from "./view.js";

const CELL = " | ";

// Where the text has this mention. Not every script puts spaces between its words.
export function mentions(text, mention) {
  if (!mention) return [];
  const pattern = mention.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+");
  const letter = "[\\p{L}\\p{N}]";
  let found = [...text.matchAll(new RegExp(`(?<!${letter})${pattern}(?!${letter})`, "giu"))];
  if (!found.length) found = [...text.matchAll(new RegExp(pattern, "gu"))];
  return found.map((match) => [match.index, match.index + match[0].length]);
}

// Where a post has this passage. One from a table may open with a header that is far above it.
export function whereIs(text, passage) {
  const part = [passage, passage.slice(passage.indexOf("\n") + 1)].find((each) => text.includes(each));
  return part ? [[text.indexOf(part), text.indexOf(part) + part.length]] : [];
}

// `spans` are the parts to mark, as pairs of a start and an end, in order.
export function laidOut(text, kinds = "", spans = []) {
  const pieces = ([start, end]) => {
    const made = [];
    for (const [from, to] of spans.filter(([from, to]) => from < end && to > start)) {
      made.push(text.slice(start, Math.max(start, from)));
      made.push(element("mark", {}, text.slice(Math.max(start, from), (start = Math.min(to, end)))));
    }
    return [...made, text.slice(start, end)];
  };
  const runs = [];
  split(text, [0, text.length], "\n").forEach((line, n) => {
    const kind = kinds[n] ?? "p";
    const last = runs.at(-1);
    const goesOn = kind === "r" ? "tr".includes(last?.kind) : kind === last?.kind && "ci".includes(kind);
    if (goesOn) last.lines.push(line);
    else runs.push({ kind, lines: [line] });
  });
  const block = ({ kind, lines }) => {
    if (kind === "c") return element("pre", {}, element("code", {}, ...pieces([lines[0][0], lines.at(-1)[1]])));
    if (kind === "i") return element("ul", {}, ...lines.map((line) => element("li", {}, ...pieces(line))));
    if (kind === "r" || (kind === "t" && lines.length > 1)) {
      const headings = kind === "t" ? text.slice(...lines.shift()).split(CELL) : [];
      const rows = lines.map((line) => split(text, line, CELL));
      // An empty cell leaves no trace in the text, so such a row's cells cannot be put under a heading.
      const fits = (cells) => cells.length === (headings.length || rows[0].length);
      if (rows.every(fits)) return table(headings, rows.map((cells) => cells.map(pieces)), "");
      return table(headings.length ? [headings.join(CELL)] : [], lines.map((line) => [pieces(line)]), "");
    }
    return element("p", { className: kind === "p" ? "" : "heading" }, ...pieces(lines[0]));
  };
  return element("div", { className: "text" }, ...runs.map(block));
}

// The start and end of each part of a span.
function split(text, [start, end], separator) {
  return text.slice(start, end).split(separator).map((part) => {
    const span = [start, start + part.length];
    start += part.length + separator.length;
    return span;
  });
}
