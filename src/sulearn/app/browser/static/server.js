// Talk to the server. An answer is kept in this browser until the server has it on disk.

import { button, el, fill, redraw, unsettle } from "./dom.js";

const PATIENCE = 2000; // milliseconds before a silent server is mentioned
const REFUSED = [400, 422]; // such an act can never be saved
const UNREACHABLE = "The server can't be reached. If it has stopped, run the same sulearn ask command, and open its new link.";
const SILENT = "The server isn't answering. Still waiting…";

export async function request(path, body) {
  const headers = { "Content-Type": "application/json" };
  const sent = body && { method: "POST", headers, body: JSON.stringify(body) };
  const reply = await fetch(path, sent).catch(() => {
    throw new Error(UNREACHABLE);
  });
  if (reply.ok) return reply.json();
  throw Object.assign(new Error(await reply.text()), { status: reply.status });
}

export const setup = await request("setup");

function storeIn(storage) {
  return (name, value) => {
    const key = `${setup.work} ${name}`;
    if (value !== undefined) storage.setItem(key, JSON.stringify(value));
    return JSON.parse(storage.getItem(key));
  };
}
export const inBrowser = storeIn(localStorage);
export const inTab = storeIn(sessionStorage);

const seat = inTab("seat") ?? inTab("seat", crypto.getRandomValues(new Uint32Array(2)).join("-"));
export const session = { state: null, who: inTab("who") ?? inBrowser("who"), byPile: inTab("by pile") ?? true, onState() {}, onUndo() {} };
const visit = () => ({ seat, who: session.who, by_pile: session.byPile });
const troubles = { link: null, act: null, model: null };
let news = "";
let turn = 0;
let isSending = false;
let kept = keptBefore();

// This tab's own, or else one that a closed tab left behind. The file may be another by now.
function keptBefore() {
  const key = [`${setup.work} kept ${seat}`, ...Object.keys(localStorage)].find((each) => each.startsWith(`${setup.work} kept `) && each in localStorage);
  const message = JSON.parse(localStorage.getItem(key));
  return message && { ...message, mark: message.markThen };
}

function keep(message) {
  if (kept) localStorage.removeItem(`${setup.work} kept ${kept.seat}`);
  kept = message;
  if (kept) inBrowser(`kept ${kept.seat}`, kept);
}

export function announce(text) {
  news = text;
  drawMessages();
}

function drawMessages() {
  const isUnsaved = Boolean(kept) && !isSending;
  const trouble = troubles.link ?? troubles.act ?? troubles.model;
  const banner = document.getElementById("trouble");
  banner.hidden = !trouble && !isUnsaved;
  redraw(banner, [trouble, isUnsaved && kept.said], () => [
    el("span", trouble, isUnsaved && [" Not saved yet: ", el("bdi", kept.said), setup.fixed_port ? ". This browser keeps it." : ". It is lost if the server is restarted."]),
    isUnsaved && el(".row", button(".acts", "Try again", "t", () => send({ ...kept, seat })), button(".acts", "Discard", "x", discard)),
    !isUnsaved && trouble === troubles.act && button("", "Dismiss", "x", () => report("act", null)),
  ]);
  const last = isUnsaved ? kept.said : session.state?.undo;
  fill(document.querySelector("#news [role=status]"), el("bdi", news));
  redraw(document.getElementById("undo"), [last, last === news], () =>
    button(".quiet.acts", ["Undo", last && last !== news && el("bdi.note", last)], "u", undo, { disabled: !last, title: last ?? "" }),
  );
}

function report(kind, message) {
  troubles[kind] = message;
  drawMessages();
}

function discard() {
  const { said } = kept;
  keep(null);
  unsettle();
  troubles.act = null;
  announce(`Discarded: ${said}`);
}

async function exchange(path, body) {
  const timer = setTimeout(report, PATIENCE, "link", SILENT);
  troubles.link = troubles.link === SILENT ? null : troubles.link;
  try {
    const state = await request(path, body);
    troubles.link = null;
    return state;
  } catch (error) {
    troubles.link = !error.status || error.status === 403 || path === "state" ? error.message : null;
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

function accept(state) {
  // The answer was saved after all, and only the reply was lost.
  if (kept?.seat === seat && state.undo === kept.said && state.mark !== kept.markThen) keep(null);
  session.state = state;
  report("model", state.failure);
  session.onState();
}

export async function refresh() {
  if (isSending) return;
  const mine = ++turn;
  const state = await exchange("state", { ...visit(), undone: inBrowser("undone") }).catch(drawMessages);
  if (state && mine === turn) accept(state);
}

// Resolves to the server's reply, or to {error}. A dialog that `showsRefusal` keeps it from the banner.
async function send(message, showsRefusal = false) {
  if (isSending) {
    announce("The last act is still being saved, so this one was ignored.");
    return { error: news };
  }
  const isAnswer = Boolean(message.act.shown);
  isSending = true;
  turn++;
  if (isAnswer) keep({ markThen: session.state.mark, ...message });
  try {
    const state = await exchange("act", message);
    if (isAnswer) keep(null);
    inBrowser("undone", message.act.kind === "undo" ? state.question?.shown ?? null : null);
    [troubles.act, news] = [null, state.changed ? message.said : message.otherwise];
    accept(state);
    return state;
  } catch (error) {
    if (isAnswer && REFUSED.includes(error.status)) keep(null);
    const isRefused = !(isAnswer && kept);
    if (!(showsRefusal && isRefused)) [troubles.act, news] = [troubles.link ? null : error.message, `Not saved: ${message.said}`];
    return { error: error.message, isRefused };
  } finally {
    isSending = false;
    unsettle();
    drawMessages();
  }
}

// `said` announces the act, and later says what Undo will take back.
export async function act(what, said, { inDialog = false, otherwise = "Nothing has changed." } = {}) {
  if (kept && !isSending && kept.act.shown.first !== what.shown?.first) {
    announce("First save or discard the answer that isn't saved yet.");
    return { error: news, isRefused: true };
  }
  return send({ ...visit(), act: what, said, otherwise }, inDialog);
}

async function undo() {
  if (kept && !isSending) return discard();
  const { undo: last } = session.state;
  const { error } = await act({ kind: "undo" }, `Undone: ${last}`, { otherwise: `Not undone, since it was changed again: ${last}` });
  if (!error) session.onUndo();
}
