// The screen that asks: about a pair, or about one item's pile.

import { askText, pickPile } from "./dialogs.js";
import { button, el, quoted, redraw, unsettle } from "./dom.js";
import { asSubject, inBrief, inFull, look, nameOf, pileHeading, titleOf } from "./records.js";
import { act, inTab, refresh, session } from "./server.js";

export const root = el("section.answer");

export function draw() {
  const { question, is_over, n_piles, checks_left } = session.state;
  const offersPiles = n_piles > 1;
  // Members change with each plan, and are not worth a redraw under somebody's eyes.
  const shown = [question?.shown, question?.piles.map((pile) => pile.name), is_over, session.byPile];
  const isNew = redraw(root, shown, () => {
    if (!question) return waiting(is_over, checks_left);
    const isPile = question.piles.length > 0;
    const title = el("h1", isPile ? "Which pile does this belong in?" : "Are these two of the same kind?");
    const [body, buttons] = isPile ? askPile(question) : askPair(question);
    const unsure = button(".quiet.acts", "Unsure", "k", () => act({ kind: "unsure", shown: question.shown }, `Skipped ${nameOf(question.first)}`));
    return [el(".heading", title, badges(question), switcher()), body, el(".actions", buttons, unsure)];
  });
  root.querySelector(".switch")?.toggleAttribute("disabled", !offersPiles);
  if (!isNew) return;
  scrollTo(0, 0);
  unsettle();
}

function badges({ shown, answered_by }) {
  const badge = (label, title) => el("span.badge", { title }, label);
  const isOwn = answered_by.every((who) => who === session.who);
  return [
    shown.check && badge("Check", "Drawn at random, to measure the accuracy"),
    answered_by.length > 0 && badge(isOwn ? "A second look" : "A second opinion", "This was answered before"),
  ];
}

function waiting(isOver, checksLeft) {
  const over = checksLeft === null ? "Nothing is left to ask about." : "The checks are done.";
  return el(".empty", el("h1", isOver ? over : "Choosing the next question…"), isOver && el("a", { href: "#review" }, "Review the piles"));
}

function switcher() {
  return button(".quiet.switch", session.byPile ? "Ask in pairs" : "Ask by pile", "m", () => {
    session.byPile = inTab("by pile", !session.byPile);
    refresh();
  });
}

function askPair({ first, second, shown }) {
  const answer = (label, key, kind) =>
    button(`.primary.acts.${kind}`, label, key, () => act({ kind, shown }, `${label}: ${nameOf(first)} and ${nameOf(second)}`));
  return [inFull(first, second), [answer("Same", "s", "same"), answer("Different", "d", "different")]];
}

function askPile({ first, piles, shown }) {
  const choose = (pile, options) => act({ kind: "choose", shown, value: pile.member }, `Put ${nameOf(first)} in ${quoted(titleOf(pile))}`, options);
  const begin = (name) => act({ kind: "begin", shown, value: name }, `Put ${nameOf(first)} in ${name ? quoted(name) : "a new pile"}`, { inDialog: true });
  const choice = (pile, k) =>
    el("button.card.choice.acts", { key: `${k + 1}`, onclick: () => choose(pile) }, pileHeading(pile, el("kbd", k + 1)), inBrief(pile.typical));
  const search = () => pickPile("Which pile?", { about: [first], onNew: begin }, (pile) => choose(pile, { inDialog: true }));
  const newPile = () => askText("New pile", { about: [first], hint: "Name it now, or leave this empty and name it later.", action: "Begin it" }, begin);
  return [
    el(`.placing.${look}`, el(".subject", asSubject(first)), el(".choices", piles.map(choice))),
    [button(".acts", "All piles", "/", search), button(".acts", "New pile", "n", newPile)],
  ];
}
