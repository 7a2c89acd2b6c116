// Talk to the server. An answer is kept in this browser until the server has it on disk.

import { button, el, fill } from "./dom.js";

const STOPPED = "The server has stopped. Run the same sulearn ask command, and open its new link.";

export async function request(path, body) {
  const headers = { "Content-Type": "application/json" };
  const sent = body && { method: "POST", headers, body: JSON.stringify(body) };
  const reply = await fetch(path, sent).catch(() => {
    throw new Error(STOPPED);
  });
  if (reply.ok) return reply.json();
  throw Object.assign(new Error(await reply.text()), { status: reply.status });
}

export const setup = await request("setup");

export function stored(name, value) {
  const key = `${setup.work} ${name}`;
  if (value !== undefined) localStorage.setItem(key, JSON.stringify(value));
  return JSON.parse(localStorage.getItem(key));
}

export const session = { state: null, onState() {} };
const seat = stored("seat") ?? stored("seat", crypto.getRandomValues(new Uint32Array(2)).join("-"));
const visit = () => ({ seat, who: stored("who"), by_pile: stored("by pile") ?? true });
const troubles = { act: null, state: null };
let turn = 0;
let isSending = false;

function report(kind, message) {
  if (troubles[kind] === message) return;
  troubles[kind] = message;
  const banner = document.getElementById("trouble");
  const unsent = stored("unsent");
  banner.hidden = !(troubles.act || troubles.state);
  fill(
    banner,
    el("span", troubles.state ?? troubles.act, unsent && " Your last answer is not saved yet: this browser keeps it."),
    troubles.act && unsent && button("", "Try again", "t", sendUnsent),
    troubles.act && !unsent && button("", "Dismiss", "x", () => report("act", null)),
  );
}

function accept(state) {
  session.state = state;
  report("state", state.failure);
  session.onState();
}

export async function refresh() {
  if (isSending) return;
  const mine = ++turn;
  try {
    const state = await request("state", visit());
    if (mine === turn) accept(state);
  } catch (error) {
    report("state", error.message);
  }
}

// Resolves to whether the act was saved. A second one meanwhile would be for a question unseen.
async function send(message) {
  if (isSending) return false;
  isSending = true;
  turn++;
  if (message.act.shown) stored("unsent", message);
  try {
    const state = await request("act", message);
    if (message.act.shown) stored("unsent", null);
    report("act", null);
    accept(state);
    return true;
  } catch (error) {
    if (error.status === 400 && message.act.shown) stored("unsent", null); // it can never be saved
    report("act", error.message);
    return false;
  } finally {
    isSending = false;
  }
}

export const act = (what) => send({ ...visit(), act: what });
export const sendUnsent = async () => stored("unsent") && send(stored("unsent"));
