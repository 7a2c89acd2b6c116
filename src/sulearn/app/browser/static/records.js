// Draw items: two compared, one in full, or a few in brief.

import { el, percent } from "./dom.js";
import { setup } from "./server.js";

const MOST_BRIEF_COLUMNS = 40;
const columns = setup.columns.map((column, place) => ({ ...column, place }));
const ofKind = (kind) => columns.filter((column) => column.kind === kind);
const [pictures, prose, values] = ["picture", "prose", "value"].map(ofKind);
const isLoneText = prose.length === 1 && !values.length;
export const look = pictures.length ? "pictures" : prose.length ? "texts" : "table";

const idOf = (card) => el("bdi.id", card.id);
const words = (text) => text.split(/([\p{L}\p{N}']+)/u);

function picture(card, { place }, size = "") {
  if (!card.cells[place]) return el(".picture.gap", "no picture");
  return el("img.picture", { src: card.cells[place] + size, alt: card.id, loading: size ? "eager" : "lazy" });
}

function value(card, { place }) {
  const level = card.levels[place];
  const bar = level !== null && el("span.level", el("span", { style: { width: percent(level) } }));
  return [card.cells[place] ? el("bdi", card.cells[place]) : el("span.gap", "–"), bar];
}

// Beside another text, the words that both have are paler.
function text(card, { name, place }, other) {
  const shared = new Set(other ? words(other.cells[place].toLowerCase()) : []);
  const mark = (word) => (shared.has(word.toLowerCase()) ? el("span.shared", word) : word);
  return [!isLoneText && el(".caption", name), el("p.prose", { dir: "auto" }, words(card.cells[place]).map(mark))];
}

function likeness(cards, { place }) {
  const [first, second] = cards;
  if (!second) return "";
  if (first.cells[place] === second.cells[place]) return ".equal";
  const levels = cards.map((card) => card.levels[place]);
  return levels.includes(null) || Math.abs(levels[0] - levels[1]) > 0.25 ? ".apart" : "";
}

export function inFull(...cards) {
  const side = (card, k) =>
    el(".side", idOf(card), pictures.map((column) => picture(card, column, "&large")), prose.map((column) => text(card, column, cards[1 - k])));
  const row = (column) =>
    el(`tr${likeness(cards, column)}`, el("th", { scope: "row" }, column.name), cards.map((card) => el("td", value(card, column))));
  const heading = el("thead", el("tr", el("td"), cards.map((card) => el("th", idOf(card)))));
  return el(
    ".card.records",
    look !== "table" && el(`.sides.${look}`, cards.map(side)),
    values.length > 0 && el("table.values", heading, el("tbody", values.map(row))),
  );
}

// `beside` may give each item a button.
export function inBrief(cards, beside = () => null) {
  if (look === "pictures") {
    return el(".gallery", cards.map((card) => el("figure", picture(card, pictures[0]), beside(card))));
  }
  if (look === "texts") {
    const line = (card) => el("span", { dir: "auto" }, prose.map(({ place }) => card.cells[place].slice(0, 400)).join(" · "));
    return el("ul.quotes", cards.map((card) => el("li", line(card), beside(card))));
  }
  const few = values.slice(0, MOST_BRIEF_COLUMNS);
  const row = (card) => el("tr", el("td", idOf(card)), few.map((column) => el("td", value(card, column))), el("td.beside", beside(card)));
  // Fixed widths keep the columns of one table under those of the next.
  const wide = (length) => ({ width: `${length + 2}ch` });
  const th = ({ name, length }) => el("th", { title: name, style: wide(Math.max(length, Math.min(name.length, 11) - 2)) }, el("span", name));
  const heading = el("tr", el("td", { style: wide(Math.min(setup.id_length, 12)) }), few.map(th), el("td.beside"));
  return el(".scroll", el("table.brief", el("thead", heading), el("tbody", cards.map(row))));
}

// One item, laid out to be compared with piles.
export function asSubject(card) {
  return look === "table" && values.length <= MOST_BRIEF_COLUMNS ? el(".card.records.lone", inBrief([card])) : inFull(card);
}

export const titleOf = (pile) => pile.name ?? `Like ${pile.member}`;

export function pileHeading(pile, ...before) {
  const name = el(pile.name ? "bdi.name" : "bdi.name.unnamed", titleOf(pile));
  return el(".pile-heading", before, name, el("span.size", pile.size.toLocaleString("en")));
}

// The piles whose name or typical members have every word, those with it in the name first.
export function matching(piles, query) {
  const wanted = query.toLowerCase().split(/\s+/);
  const has = (text) => wanted.every((word) => text.toLowerCase().includes(word));
  const readable = (card) => [card.id, ...[...prose, ...values].map(({ place }) => card.cells[place])];
  const found = [
    ...piles.filter((pile) => pile.name?.toLowerCase() === query.trim().toLowerCase()),
    ...piles.filter((pile) => has(titleOf(pile))),
    ...piles.filter((pile) => has(pile.typical.flatMap(readable).join(" "))),
  ];
  return [...new Set(found)];
}
