// The frame around the screens: their addresses, the keys, the name and the progress.

import * as answer from "./answer.js";
import { askText } from "./dialogs.js";
import { el, fill, percent, redraw } from "./dom.js";
import * as finish from "./finish.js";
import * as piles from "./piles.js";
import { refresh, sendUnsent, session, setup, stored } from "./server.js";

const SCREENS = { answer, piles, finish };
const TICK = 150; // milliseconds between looks at the server, while somebody waits
const CALM_TICKS = 7; // between looks otherwise
const main = document.querySelector("main");
const whoButton = document.getElementById("who");

function draw() {
  if (!session.state) return;
  const [wanted, member = ""] = location.hash.slice(1).split("/");
  const name = Object.hasOwn(SCREENS, wanted) ? wanted : "answer";
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  if (main.firstChild !== SCREENS[name].root) fill(main, SCREENS[name].root);
  SCREENS[name].draw(decodeURIComponent(member));
  drawStatus(session.state);
}

function drawStatus({ n_answers, n_piles, accuracy, measured, advice, checks_left }) {
  const figure = (id, value, label) => el(".figure", el("strong", { id }, value), el("span", label));
  redraw(document.getElementById("status"), [n_answers, n_piles, measured, advice, checks_left], () => [
    figure("n-answers", n_answers.toLocaleString("en"), n_answers === 1 ? "answer" : "answers"),
    figure("n-piles", n_piles, n_piles === 1 ? "pile" : "piles"),
    figure("accuracy", accuracy ? accuracy.map(percent).join("–").replace("%", "") : "–", "accuracy"),
    checks_left !== null && figure("checks-left", checks_left, "to check"),
    el(advice.can_stop ? ".advice.good" : ".advice", el("span", advice.text), el("span.note", measured)),
  ]);
}

async function askName() {
  const hint = "It is saved with your answers, so that several people can work at once. You may leave it empty.";
  const who = await askText("Who is answering?", { hint, value: stored("who") ?? setup.who, action: "Start", maxLength: 60 });
  stored("who", who ?? stored("who") ?? setup.who);
}

function drawName() {
  fill(whoButton, el("bdi", stored("who") || "No name"));
}

// A key does what a click on the control that shows it would.
function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || document.querySelector("dialog")) return;
  if (event.target.matches("input")) return event.key === "Escape" && event.target.blur();
  const control = document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  if (!control) return;
  event.preventDefault();
  control.matches("input") ? control.focus() : control.click();
}

async function poll(tick = 0) {
  const { question, is_over, is_current } = session.state ?? {};
  const isAwaited = main.firstChild === answer.root ? !question && !is_over : !is_current;
  if (isAwaited || tick % CALM_TICKS === 0) await refresh();
  setTimeout(poll, TICK, tick + 1);
}

document.title = `${setup.title} · sulearn`;
fill(document.getElementById("title"), setup.title);
addEventListener("keydown", onKey);
addEventListener("hashchange", draw);
whoButton.onclick = () => askName().then(drawName).then(refresh);
session.onState = draw;
if (stored("who") === null) await askName();
drawName();
await sendUnsent();
poll();
