// The screen of all piles.

import { matching } from "./dialogs.js";
import { count, el, fill, percent, redraw } from "./dom.js";
import { itemList } from "./list.js";
import { inBrief, look, pileHeading, updating } from "./records.js";
import { request, session } from "./server.js";

const title = el("span.titles");
const search = el("input", { type: "search", placeholder: "Search every item", ariaLabel: "Search", maxLength: 200, key: "/", oninput: onSearch, onkeydown });
const grid = el(`.grid.${look}`, { onkeydown });
const results = el("div");
export const root = el("section.piles", el(".heading", title, search), grid, results);
let piles = [];
let found = null;
let fetched = null;

export async function draw() {
  const wanted = `${session.state.version}`;
  found?.follow();
  if (fetched === wanted) return;
  fetched = wanted;
  const reply = await request("piles").catch(() => null);
  if (fetched !== wanted) return;
  if (!reply) return (fetched = null);
  piles = reply.piles;
  fill(title, el("h1", piles.length ? count(piles.length, "pile") : "No piles yet"), updating());
  drawGrid();
}

function onSearch() {
  const query = search.value.trim();
  found = query ? itemList({ query }, { empty: "No item has those words." }) : null;
  fill(results, found?.root);
  drawGrid();
}

function drawGrid() {
  const largest = Math.max(...piles.map((pile) => pile.size));
  const bar = (pile) => el("span.level", el("span", { style: { width: percent(pile.size / largest) } }));
  const tile = (pile) => el("a.card.choice", { href: `#piles/${pile.key}` }, pileHeading(pile), bar(pile), !found && inBrief(pile.typical));
  const named = matching(piles, search.value.trim()).filter((pile) => pile.rank);
  redraw(grid, [named, !found], () => (piles.length ? named.map(tile) : el("a", { href: "#answer" }, "Answer a few questions")));
}

function onkeydown(event) {
  const tile = event.target.closest("a");
  const forward = tile ? ["ArrowRight", "ArrowDown"] : ["Enter", "ArrowDown"];
  if (forward.includes(event.key)) (tile ? tile.nextSibling : (grid.firstChild ?? results.querySelector("input")))?.focus();
  else if (tile && ["ArrowLeft", "ArrowUp"].includes(event.key)) (tile.previousSibling ?? search).focus();
  else return;
  event.preventDefault();
}
