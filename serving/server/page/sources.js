// A passage that was found: where it stands, its whole post, and a reader's mark.
import { asked, link } from "./address.js";
import { mark, offers, predictOne, served } from "./server.js";
import { laidOut, mentions, whereIs } from "./text.js";
import { element } from "./view.js";

const FIELDS = {
  id: "ids", title: "titles", url: "urls", text: "passages",
  heading: "headings", tags: "tags", kinds: "kinds", mention: "mentions",
};
const PREVIEW_CHARACTERS = 300;
const PREVIEW_LINES = 6;

export const hasBlank = (question) => /_blank_/i.test(question);

// The sources in a signature's outputs. An older model lacks some fields.
export function sourcesOf(row, prefix = "") {
  const source = (_, n) => Object.entries(FIELDS).map(([key, name]) => [key, row[prefix + name]?.[n] ?? ""]);
  return (row[`${prefix}ids`] ?? []).filter(Boolean).map(source).map(Object.fromEntries);
}

// Only a web address becomes a link. A heading's path starts with the title, where there is one.
function name({ id, title, heading, url }) {
  const path = title && `${heading} > `.startsWith(`${title} > `) ? [heading] : [title || id, heading];
  const text = path.filter(Boolean).join(" > ").replaceAll(" > ", " › ");
  return /^https?:\/\//i.test(url) ? element("a", { href: url, rel: "noreferrer" }, text) : text;
}

export function place(source) {
  const tags = source.tags.split("\t").filter(Boolean);
  const filter = (tag) => element("a", { href: link({ tags: tag }), title: "Only posts with this tag" }, tag);
  const meta = element("p", { className: "meta" }, source.title && source.id, ...tags.map(filter));
  return [element("h3", {}, name(source)), meta];
}

// The start of the passage, or the part around its mention, without the heading that is shown above it.
function preview({ text, kinds, mention }) {
  const lines = text.split("\n");
  const skipped = Math.min(kinds.match(/^h*/)[0].length, lines.length - 1);
  const whole = lines.slice(skipped).join("\n");
  const needed = Math.max(PREVIEW_CHARACTERS, (mentions(whole, mention)[0]?.[1] ?? 0) + 60);
  let shown = mention ? whole : lines.slice(skipped, skipped + PREVIEW_LINES).join("\n");
  if (shown.length > needed) shown = shown.slice(0, needed).replace(/\s+\S{0,30}$/, "");
  if (shown.length < whole.trimEnd().length) shown += " …";
  return laidOut(shown, kinds.slice(skipped), mentions(shown, mention));
}

function inContext(source, quoted) {
  const label = `The text of ${source.title || source.id}`;
  const post = element("div", { className: "post", tabIndex: 0, role: "group", ariaLabel: label });
  const details = element("details", {}, element("summary", {}, "Read in context"), post);
  details.ontoggle = async () => {
    if (!details.open || post.querySelector(".text")) return;
    post.replaceChildren(element("p", {}, "Waiting for the server…"));
    try {
      const { text, kinds } = offers("qa", "post") ? await predictOne("qa", "post", source.id) : source;
      post.replaceChildren(laidOut(text, kinds, text === quoted ? [] : whereIs(text, quoted)));
      post.scrollTop = (post.querySelector("mark")?.getBoundingClientRect().top ?? 0) - post.getBoundingClientRect().top - 80;
    } catch (error) {
      post.replaceChildren(element("p", { role: "alert" }, error.message));
    }
  };
  return details;
}

// Several sources may come from one post, and a mark is the post's.
function marks(source) {
  const question = asked().q;
  const said = element("span", { role: "status" }, "This source is");
  const group = element("div", { className: "marks meta", role: "group", ariaLabel: `Mark ${source.title || source.id}` }, said);
  group.dataset.source = source.id;
  const send = async (right) => {
    try {
      await mark(question, source.id, right);
    } catch (error) {
      said.textContent = `Not saved. ${error.message}`;
      return;
    }
    for (const same of document.querySelectorAll(".marks")) {
      if (same.dataset.source !== source.id) continue;
      same.firstChild.textContent = "Saved as";
      same.querySelectorAll("button").forEach((button, n) => (button.ariaPressed = String(right === !n)));
    }
  };
  const button = (text, right) => element("button", { ariaPressed: "false", onclick: () => send(right) }, text);
  group.append(button("Right", true), button("Wrong", false));
  return group;
}

// `quoted` is the part of the post to mark when it is opened.
export function actions(source, quoted = source.text) {
  const reading = source.text && inContext(source, quoted);
  const takesMarks = served.qa.logged && !hasBlank(asked().q); // A blank is judged by its entity.
  return element("div", { className: "actions" }, reading, takesMarks && marks(source));
}

export function listed(heading, sources) {
  const item = (source) => element("li", {}, ...place(source), source.text && preview(source), actions(source));
  if (!sources.length) return [];
  return [element("h2", {}, heading), element("ol", { className: "sources" }, ...sources.map(item))];
}
