// The frame around the screens: their addresses, the keys, the name and the progress.

import * as answer from "./answer.js";
import { askText } from "./dialogs.js";
import { el, fill, forThePage, isTooSoon, percent, quoted, redraw, unsettle } from "./dom.js";
import * as finish from "./finish.js";
import * as piles from "./piles.js";
import * as review from "./review.js";
import { announce, inBrowser, inTab, refresh, session, setup } from "./server.js";

const SCREENS = { answer, piles, review, finish };
const TICK = 150; // milliseconds between looks at the server, while somebody waits
const CALM_TICKS = 7; // between looks otherwise
const main = document.querySelector("main");
const whoButton = document.getElementById("who");
const scrolls = new Map();
let address = null;

function draw() {
  if (!session.state) return;
  const [wanted, pile] = location.hash.slice(1).split("/");
  const name = Object.hasOwn(SCREENS, wanted) ? wanted : "answer";
  const screen = pile ? review : SCREENS[name];
  const isNew = address !== location.hash;
  if (isNew) {
    scrolls.set(address, scrollY);
    address = location.hash;
    for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
    fill(main, screen.root);
    screen.open?.(pile);
    scrollTo(0, screen === piles ? (scrolls.get(address) ?? 0) : 0);
    unsettle();
  }
  screen.draw();
  drawStatus(session.state);
}

function drawStatus({ n_answers, n_piles, accuracy, measured, advice, checks_left, is_over }) {
  const figure = (id, value, label) => el(".figure", el("strong", { id }, value), el("span", label));
  const text = is_over && !advice.can_stop ? "No question is left. Review the piles, and finish." : forThePage(advice.text);
  redraw(document.getElementById("status"), [n_answers, n_piles, measured, text, checks_left], () => [
    figure("n-answers", n_answers.toLocaleString("en"), n_answers === 1 ? "answer" : "answers"),
    figure("n-piles", n_piles, n_piles === 1 ? "pile" : "piles"),
    figure("accuracy", accuracy ? accuracy.map(percent).join("–").replace("%", "") : "–", "accuracy"),
    checks_left !== null && figure("checks-left", checks_left, "to check"),
    el(advice.can_stop ? ".advice.good" : ".advice", el("span", text), (accuracy || !is_over) && el("span.note", measured)),
  ]);
}

function setName(who) {
  session.who = inTab("who", who);
  fill(whoButton, el("bdi", who || "No name"));
}

function askName() {
  const hint = "It is saved with your answers, so that several people can work at once. You may leave it empty.";
  return askText("Who is answering?", { hint, value: session.who ?? setup.who, action: session.who === null ? "Start" : "Save", maxLength: 60 }, (who) => {
    setName(inBrowser("who", who));
    announce(who ? `This tab answers as ${quoted(who)}` : "This tab answers with no name");
  });
}

// The letter that was typed or, in another alphabet and on the row of digits, the key's place.
function keysOf({ key, code }) {
  const [, digit, letter] = code.match(/^(?:Digit(\d)|Key(\w))$/) ?? [];
  const isForeign = /^\p{L}$/u.test(key) && !/\p{Script=Latin}/u.test(key);
  return [key, digit, isForeign && letter, code === "Slash" && key === "." && "/"].filter(Boolean).map((each) => each.toLowerCase());
}

// A key does what a click on the control that shows it would.
function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || document.querySelector("dialog")) return;
  if (event.target.matches("input:not([type=checkbox])")) return event.key === "Escape" && event.target.blur();
  const control = keysOf(event).map((key) => document.querySelector(`[data-key="${CSS.escape(key)}"]`)).find(Boolean);
  if (!control) return;
  event.preventDefault();
  if (control.matches("input")) control.focus();
  else if (!(control.matches(".acts") && isTooSoon(event))) control.click();
}

function onClick(event) {
  if (!event.isTrusted || !event.target.closest(".acts") || !isTooSoon(event)) return;
  event.preventDefault();
  event.stopPropagation();
}

async function poll(tick = 0) {
  const { question, is_over, is_current } = session.state ?? {};
  const isAwaited = main.firstChild === answer.root ? !question && !is_over : !is_current;
  if (isAwaited || tick % CALM_TICKS === 0) await refresh();
  setTimeout(poll, TICK, tick + 1);
}

document.title = `${setup.title} · sulearn`;
history.scrollRestoration = "manual";
fill(document.getElementById("title"), setup.title);
addEventListener("keydown", onKey);
addEventListener("click", onClick, true);
addEventListener("hashchange", draw);
whoButton.onclick = () => askName().then(refresh);
session.onState = draw;
if (session.who === null) await askName();
setName(session.who ?? "");
poll();
