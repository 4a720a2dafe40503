// Questions, and the search for posts.
import { link } from "./address.js";
import { offers, predict, predictOne } from "./server.js";
import { actions, hasBlank, listed, place, sourcesOf } from "./sources.js";
import { laidOut } from "./text.js";
import { element, measure, percent, table, verdict } from "./view.js";

const SURE = 0.6; // An excerpt that is given with less confidence is shown as a guess.
const USUAL = 10;
const FILTERS = { tags: "With all these tags", under: "Whose id or path starts with" };

const names = (typed = "") =>
  typed.split(",").map((name) => name.trim().toLowerCase().replace(/\s+/g, "-")).filter(Boolean);

function filters({ tags, under = "" }) {
  const only = { tags: names(tags).join("\t"), under };
  return only.tags || only.under ? only : undefined;
}

const notesOf = (row) => [row.searched_for && `Searched for: ${row.searched_for}`, row.warning];

const paragraph = (href, text) => element("p", {}, element("a", { href }, text));

function nothing(asked) {
  if (!filters(asked)) return [element("p", {}, "Nothing matches. Try other words.")];
  const widen = paragraph(link({ tags: "", under: "" }), "Try again without the filters");
  return [element("p", {}, "Nothing matches with these filters."), widen];
}

function excerpt(row, source) {
  const isSure = row.confidence >= SURE;
  const label = `${isSure ? "Answer" : "A weak guess"} · ${Math.round(100 * row.confidence)}% sure`;
  return element(
    "section",
    { className: isSure ? "answer" : "answer weak" },
    element("h2", {}, label),
    row.short && element("p", { className: "short" }, row.short),
    laidOut(row.excerpt, row.excerpt_kinds),
    ...place(source),
    actions(source, row.excerpt),
  );
}

function entities(row) {
  const found = row.answers.filter(Boolean).map((name, n) => (row.spellings[n] ? `${name} (${row.spellings[n]})` : name));
  const scores = [row.sentence_scores, row.context_scores].map((all) => all.slice(0, found.length));
  const rows = found.map((name, n) => [
    name,
    percent(row.probabilities[n]),
    ...scores.map((column) => measure(column[n], scores.flat())),
  ]);
  return [found[0], table(["Answer", "Probability", "Sentence score", "Context score"], rows)];
}

async function unknownNames(context) {
  const checked = context.length ? await predict("qa", "names", context) : [];
  return checked.map(({ known, matches }, n) => {
    const near = matches.filter(Boolean).slice(0, 3).join(", ");
    return !known && `${context[n]} is unknown to the model.${near && ` Did you mean ${near}?`}`;
  });
}

async function answer(asked) {
  const [context, only] = [names(asked.context), filters(asked)];
  const inputs = { question: asked.q, context: context.join("\t"), ...only };
  const row = await predictOne("qa", only ? "ask_filtered" : "explain", inputs);
  if (!("answered" in row || row.answers[0])) {
    throw new Error(
      "This version of the model needs _blank_ in the question, once, as a word of its own. " +
        "To ask ordinary questions, train it again.",
    );
  }
  const knows = row.answered ?? true; // A model of format 1 never declines.
  const sources = sourcesOf(row, "source_");
  const namesOne = row.answers[0] && (hasBlank(asked.q) || (!row.excerpt && (knows || sources.length)));
  // Where no entity is given, the first is only a by-product, and would mark words beside the point.
  if (!(namesOne || row.short)) for (const source of sources) source.mention = "";
  const notes = [...notesOf(row), ...(await unknownNames(context))];
  const parts = [];
  if (namesOne) {
    const [best, ranking] = entities(row);
    parts.push(verdict(knows ? best : "I don't know."), ...listed(knows ? "Sources" : "The nearest pages", sources));
    parts.push(element("h2", {}, knows ? "The best answers" : "These are only guesses"), ranking);
    notes.push(row.context && `Context used: ${row.context}`);
  } else if (!knows) {
    parts.push(verdict("I don't know."), ...(sources.length ? listed("The nearest pages", sources) : nothing(asked)));
  } else if (row.excerpt) {
    parts.push(excerpt(row, sources[0]), ...listed("Other sources", sources.slice(1)));
  } else {
    parts.push(...listed("Sources", sources));
  }
  if (sources.length && !hasBlank(asked.q)) parts.push(paragraph(link({ do: "search" }), "See all the pages that match"));
  return { parts, notes };
}

async function posts(asked) {
  const only = filters(asked);
  const row = await (only || asked.all
    ? predictOne("qa", "search_filtered", { text: asked.q, tags: "", under: "", ...only })
    : predictOne("qa", "search", asked.q));
  const found = sourcesOf(row).slice(0, asked.all ? undefined : USUAL);
  const hasMore = !asked.all && found.length === USUAL && offers("qa", "search_filtered");
  const heading = found.length === 1 ? "1 result" : `${hasMore ? "The best " : ""}${found.length} results`;
  const parts = found.length ? listed(heading, found) : nothing(asked);
  return { parts: [...parts, hasMore && paragraph(link({ all: "1" }), "Show up to 100")], notes: notesOf(row) };
}

async function samples() {
  const [questions] = offers("qa", "samples") ? await predict("qa", "samples", [""]) : [[]];
  const items = questions.filter((q) => q && !hasBlank(q)).map((q) => element("li", {}, element("a", { href: link({ q }) }, q)));
  const parts = [element("h2", {}, "Try a question"), element("ul", { className: "samples" }, ...items)];
  return { parts: items.length ? parts : [] };
}

export const ask = {
  name: "Ask",
  model: "qa",
  label: "Ask your documents a question",
  fields: () => ({ ...(offers("qa", "ask_filtered") && FILTERS), context: "Names that it is about" }),
  run: answer,
  start: samples,
};

export const search = {
  name: "Search",
  model: "qa",
  signature: "search",
  label: "A few words, an error message, or a whole post to find those like it",
  fields: () => (offers("qa", "search_filtered") ? FILTERS : {}),
  run: posts,
};
