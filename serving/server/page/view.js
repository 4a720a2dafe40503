// Whatever comes from the user or the model enters the page as text, never as markup.

export const $ = (selector) => document.querySelector(selector);

// Children that are false or empty are left out.
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

// `headings` may be empty. A cell is a text, a node or a list of them.
export function table(headings, rows, className = "figures") {
  const cell = (content, n) => {
    const made = element("td", {}, ...[content].flat());
    if (headings[n]) made.dataset.label = headings[n];
    return made;
  };
  const head = element("tr", {}, ...headings.map((text) => element(text ? "th" : "td", {}, text)));
  const body = element("tbody", {}, ...rows.map((cells) => element("tr", {}, ...cells.map(cell))));
  const made = element("table", { className }, headings.length && element("thead", {}, head), body);
  made.classList.toggle("wide", rows.some((cells) => cells.length > 2));
  return made;
}

// A number and its bar, drawn from zero on an axis that spans `range`.
export function measure(value, range, text = value.toFixed(2)) {
  const low = Math.min(0, ...range);
  const span = Math.max(0, ...range) - low || 1;
  const bar = element("div", { className: value < 0 ? "bar negative" : "bar" });
  bar.style.marginLeft = `${(100 * (Math.min(value, 0) - low)) / span}%`;
  bar.style.width = `${(100 * Math.abs(value)) / span}%`;
  const track = element("div", { className: "track" }, bar);
  return element("div", { className: "measure" }, element("span", {}, text), track);
}

export const percent = (share) => measure(share, [1], `${(100 * share).toFixed(1)}%`);

export const verdict = (text) => element("h2", { className: "verdict" }, text);
