// The screen of piles: all of them, or one to name, merge and correct.

import { askText, pickPile } from "./dialogs.js";
import { button, count, el, percent, redraw } from "./dom.js";
import { inBrief, look, matching, pileHeading, titleOf } from "./records.js";
import { act, request, session, setup } from "./server.js";

export const root = el("section.piles");
const search = el("input", { type: "search", placeholder: "Search", ariaLabel: "Search", key: "/", oninput: drawGrid, onkeydown });
const grid = el(`.grid.${look}`, { onkeydown });
let piles = [];
let fetched = null;

const addressOf = (member) => `#piles/${encodeURIComponent(member)}`;
const undo = () => button(".quiet", "Undo", "u", () => act({ kind: "undo" }), { disabled: !session.state.can_undo });
const updating = () => !session.state.is_current && el("span.badge", "Updating…");

export async function draw(member) {
  const { version, is_current, can_undo } = session.state;
  const wanted = JSON.stringify([member, version, is_current, can_undo]);
  if (fetched === wanted) return;
  fetched = wanted;
  const found = await request(member ? `pile?${new URLSearchParams({ member })}` : "piles").catch(() => null);
  if (fetched !== wanted) return;
  if (!found) fetched = null;
  else if (member) redraw(root, wanted, () => onePile(found));
  else {
    const wasSearching = document.activeElement === search;
    piles = found.piles;
    redraw(root, wanted, allPiles);
    drawGrid();
    if (wasSearching) search.focus();
  }
}

function allPiles() {
  if (!piles.length) return el(".empty", el("h1", "No piles yet"), el("a", { href: "#answer" }, "Answer a few questions"));
  return [el(".heading", el("h1", count(piles.length, "pile")), updating(), search, undo()), grid];
}

function drawGrid() {
  const largest = Math.max(...piles.map((pile) => pile.size));
  const bar = (pile) => el("span.level", el("span", { style: { width: percent(pile.size / largest) } }));
  const tile = (pile) => el("a.card.choice", { href: addressOf(pile.member) }, pileHeading(pile), bar(pile), inBrief(pile.typical));
  const found = matching(piles, search.value);
  redraw(grid, found, () => (found.length ? found.map(tile) : el("p.note", "No pile has those words.")));
}

function onkeydown(event) {
  const tile = event.target.closest("a");
  const forward = tile ? ["ArrowRight", "ArrowDown"] : ["Enter", "ArrowDown"];
  if (forward.includes(event.key)) (tile ? tile.nextSibling : grid.firstChild)?.focus();
  else if (tile && ["ArrowLeft", "ArrowUp"].includes(event.key)) (tile.previousSibling ?? search).focus();
  else return;
  event.preventDefault();
}

function onePile(pile) {
  async function rename() {
    const name = await askText("Name this pile", { hint: "The name becomes its items' label.", value: pile.name ?? "", action: "Save" });
    if (name !== null) act({ kind: "name", pile: pile.member, name });
  }
  async function merge() {
    const picked = await pickPile(`Merge “${titleOf(pile)}” into`, { except: pile.member });
    if (picked && (await act({ kind: "merge", pile: pile.member, into: picked.pile.member }))) location.hash = addressOf(picked.pile.member);
  }
  async function move(card) {
    const picked = await pickPile(`Move ${card.id} to`, { except: pile.member, allowsNew: true });
    const moved = picked && (await act({ kind: "move", item: card.id, pile: pile.member, into: picked.pile?.member, name: picked.name }));
    // The address names the pile by a member, so it must be one that stays.
    if (moved) location.replace(addressOf([pile.member, ...pile.typical.map(({ id }) => id)].find((id) => id !== card.id) ?? ""));
  }
  const mover = (card) => button(".quiet.small", "Move", null, () => move(card), { ariaLabel: `Move ${card.id}` });
  const part = (title, cards) => cards.length > 0 && el(".card.members", el("h2", title), inBrief(cards, mover));
  const size = `About ${count(pile.size, "item")}, ${percent(pile.size / setup.n_items)} of all`;
  return [
    el("a.back", { href: "#piles" }, "← All piles"),
    el(".heading", el("h1", el("bdi", titleOf(pile))), el("span.note", size), updating(), el(".row", button("", pile.name ? "Rename" : "Name", "r", rename), button("", "Merge", "m", merge), undo())),
    el(`.halves.${look}`, part("Typical", pile.typical), part("Least sure", pile.least_sure)),
  ];
}
