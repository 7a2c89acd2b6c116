// The screen that asks: about a pair, or about one item's pile.

import { askText, pickPile } from "./dialogs.js";
import { button, el, redraw } from "./dom.js";
import { asSubject, inBrief, inFull, look, pileHeading } from "./records.js";
import { act, refresh, session, stored } from "./server.js";

export const root = el("section.answer");
root.addEventListener("scroll", scrollTogether, true);

function scrollTogether({ target }) {
  if (!target.matches(".scroll")) return;
  for (const table of root.querySelectorAll(".scroll")) table.scrollLeft = target.scrollLeft;
}

export function draw() {
  const { question, is_over, can_undo, n_piles, checks_left } = session.state;
  const offersPiles = n_piles > 1;
  // Sizes change with each plan, and are not worth a redraw under somebody's eyes.
  const shown = [question?.shown, question?.piles.map((pile) => pile.name), is_over, can_undo, offersPiles, stored("by pile")];
  const undo = button(".quiet", "Undo", "u", () => act({ kind: "undo" }), { disabled: !can_undo });
  const isNew = redraw(root, shown, () => {
    if (!question) return waiting(is_over, checks_left, undo);
    const isPile = question.piles.length > 0;
    const title = el("h1", isPile ? "Which pile does this belong in?" : "Are these two of the same kind?");
    const check = question.shown.check && el("span.badge", { title: "Drawn at random, to measure the accuracy" }, "Check");
    const [body, buttons] = isPile ? askPile(question) : askPair(question);
    const unsure = button(".quiet", "Unsure", "k", () => act({ kind: "unsure", shown: question.shown }));
    return [el(".heading", title, check, offersPiles && switcher()), body, el(".actions", buttons, unsure, undo)];
  });
  if (isNew) scrollTo(0, 0);
}

function waiting(isOver, checksLeft, undo) {
  const over = checksLeft === null ? "Nothing is left to ask about." : "The checks are done.";
  return [el(".empty", el("h1", isOver ? over : "Choosing the next question…"), isOver && el("a", { href: "#finish" }, "Finish")), el(".actions", undo)];
}

function switcher() {
  const byPile = stored("by pile") ?? true;
  return button(".quiet.switch", byPile ? "Ask in pairs" : "Ask by pile", "m", () => {
    stored("by pile", !byPile);
    refresh();
  });
}

function askPair({ first, second, shown }) {
  const answer = (label, key, kind) => button(`.primary.${kind}`, label, key, () => act({ kind, shown }));
  return [inFull(first, second), [answer("Same", "s", "same"), answer("Different", "d", "different")]];
}

function askPile({ first, piles, shown }) {
  const choose = (pile) => act({ kind: "choose", shown, pile: pile.member });
  const begin = (name) => act({ kind: "begin", shown, name });
  const choice = (pile, k) =>
    el("button.card.choice", { key: `${k + 1}`, onclick: () => choose(pile) }, pileHeading(pile, el("kbd", k + 1)), inBrief(pile.typical));
  async function search() {
    const picked = await pickPile("All piles", { allowsNew: true });
    if (picked) picked.pile ? choose(picked.pile) : begin(picked.name);
  }
  async function newPile() {
    const name = await askText("New pile", { hint: "Name it now, or leave this empty and name it later.", action: "Begin it" });
    if (name !== null) begin(name);
  }
  return [
    el(`.placing.${look}`, el(".subject", asSubject(first)), el(".choices", piles.map(choice))),
    [button("", "All piles", "/", search), button("", "New pile", "n", newPile)],
  ];
}
