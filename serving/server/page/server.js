// Calls the server that sent this page.

const LIMIT_SECONDS = 30;

// A failure on the way, after which the same request may well succeed.
export class Unreachable extends Error {}

// Each served model's `version`, its `signatures`, and whether it is `logged`, by its name.
export let served = {};

async function call(path, body) {
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), 1000 * LIMIT_SECONDS);
  const sent = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  let response, reply;
  try {
    response = await fetch(path, { ...sent, signal: limit.signal });
    reply = await response.json();
  } catch {
    if (limit.signal.aborted) throw new Unreachable(`No answer came within ${LIMIT_SECONDS} seconds.`);
    if (!response) throw new Unreachable("The server cannot be reached.");
  } finally {
    clearTimeout(timer);
  }
  if (response.ok && reply) return reply;
  if (response.ok) throw new Unreachable("A proxy answered in the server's place. Reload to sign in.");
  if (response.status < 500 && typeof reply?.error === "string") throw new Error(reply.error);
  throw new Unreachable(`The server, or a proxy in front of it, failed (HTTP ${response.status}).`);
}

export async function refresh() {
  served = await call("models");
}

export const offers = (model, signature) => Boolean(served[model]?.signatures[signature]);

export async function predict(model, signature, instances) {
  if (!offers(model, signature)) {
    throw new Error("This version of the model cannot do that. It needs to be trained again.");
  }
  const body = { signature_name: signature, instances };
  return (await call(`v1/models/${model}:predict`, body)).predictions;
}

// The outputs for one row, unless it has a problem.
export async function predictOne(model, signature, instance) {
  const [row] = await predict(model, signature, [instance]);
  if (row.problem) throw new Error(row.problem);
  return row;
}

export const mark = (question, source, right) => call("marks", { question, source, right });
