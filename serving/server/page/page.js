// One box, and a mode for each thing to do with it. All that is shown follows from the address.
//
// A mode has a `name`, a `model`, the box's `label`, perhaps more `fields`, and `run`, which gives the
// `parts` of the result and some `notes`. Its `start` gives them while nothing has been asked.
import { asked, link } from "./address.js";
import { neighbors } from "./embeddings.js";
import { ask, search } from "./qa.js";
import { offers, predictOne, refresh, served, Unreachable } from "./server.js";
import { tag } from "./tags.js";
import { $, element, table } from "./view.js";

const KNOWN = { ask, search, tag, neighbors };
const [form, box, status, result] = ["form", "#box", "#status", "#result"].map($);

// For a task that has no mode of its own.
function plainMode(model) {
  const [first, ...others] = served[model].signatures.serving_default;
  async function run(values) {
    const inputs = Object.fromEntries([[first, values.q], ...others.map((name) => [name, values[name] ?? ""])]);
    const row = await predictOne(model, "serving_default", inputs);
    const outputs = row.constructor === Object ? Object.entries(row) : [[model, row]];
    return { parts: [table(["Output", "Value"], outputs.map(([name, value]) => [name, JSON.stringify(value)]))] };
  }
  const fields = () => Object.fromEntries(others.map((name) => [name, name]));
  return { name: model, button: "Send", model, label: first, fields, run };
}

function modes() {
  const known = Object.entries(KNOWN);
  const others = Object.keys(served).filter((model) => !known.some(([, mode]) => mode.model === model));
  return new Map([
    ...known.filter(([, mode]) => offers(mode.model, mode.signature ?? "serving_default")),
    ...others.map((model) => [model, plainMode(model)]),
  ]);
}

let mode;

const typed = () => ({ q: box.value.trim(), all: "", ...Object.fromEntries(new FormData(form)) });

// The inputs are made anew only when they change, so that the keyboard's focus stays.
function showFields(values) {
  const fields = Object.entries(mode.fields?.() ?? {});
  const inputs = () => [...form.querySelectorAll("input")];
  if (inputs().map((input) => input.name).join() !== fields.map(([name]) => name).join()) {
    const field = ([name, label]) => element("label", {}, label, element("input", { name, autocapitalize: "off" }));
    $("#fields").replaceChildren(...fields.map(field));
  }
  for (const input of inputs()) input.value = values[input.name] ?? "";
  $("#filters").hidden = !fields.length;
  $("#filters").open ||= inputs().some((input) => input.value);
}

function showForm(values) {
  const all = modes();
  const current = values.do ?? [...all.keys()][0];
  const tab = ([key, { name }]) => {
    const onclick = (event) => (event.target.href = link({ ...typed(), do: key }));
    return element("a", { href: link({ do: key }), ariaCurrent: key === current ? "page" : null, onclick }, name);
  };
  $("nav").replaceChildren(...[...all].map(tab));
  mode = all.get(current);
  form.hidden = !mode;
  if (!mode) throw new Error("No model that can do this is being served.");
  $("label[for=box]").textContent = mode.label;
  $("#go").textContent = mode.button ?? mode.name;
  Object.assign(box, { value: values.q ?? "", rows: mode.takesLines ? 4 : 1 });
  showFields(values);
  $("footer").textContent = `Version ${served[mode.model].version} of the ${mode.model} model.`;
  if (mode.model === "qa" && served.qa.logged) $("footer").append(" Questions and searches are logged.");
}

function fill({ parts = [], notes = [], failed = false }, isWaiting = false) {
  result.replaceChildren(...parts.filter(Boolean));
  result.ariaBusy = String(isWaiting);
  status.textContent = notes.filter(Boolean).join("\n");
  status.classList.toggle("failed", failed);
}

// The latest call wins.
let latest;
async function show() {
  const [turn, values] = [(latest = {}), asked()];
  document.title = values.q ? `${values.q.slice(0, 80)} – clozeflow` : "clozeflow";
  fill({ notes: ["Waiting for the server…"] }, true);
  try {
    await refresh();
    if (latest !== turn) return;
    showForm(values);
    if (!values.q) box.focus();
    const shown = await (values.q ? mode.run(values) : mode.start?.());
    if (latest !== turn) return;
    fill(shown ?? {});
    // A link that was followed is gone, and the keyboard would start again from the top.
    if (document.activeElement === document.body) $("main").focus({ preventScroll: true });
  } catch (error) {
    const retry = error instanceof Unreachable && element("button", { onclick: show }, "Try again");
    if (latest === turn) fill({ parts: [retry], notes: [error.message], failed: true });
  }
}

form.onsubmit = (event) => {
  event.preventDefault();
  const next = link(typed());
  if (next === link({})) show();
  else location.hash = next;
};
box.onkeydown = (event) => {
  const sends = mode.takesLines ? event.ctrlKey || event.metaKey : !event.shiftKey;
  if (event.key !== "Enter" || event.isComposing || !sends) return;
  event.preventDefault();
  form.requestSubmit();
};
addEventListener("hashchange", show);
show();
