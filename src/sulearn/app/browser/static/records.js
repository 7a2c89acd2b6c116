// Draw items: two compared, one in full, or a few in brief.

import { el, percent, quoted } from "./dom.js";
import { session, setup } from "./server.js";

const isNarrow = matchMedia("(max-width: 44rem)").matches;
const MOST_BRIEF_COLUMNS = isNarrow ? 12 : 40;
const MOST_BRIEF_CHARACTERS = 400;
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

const shortened = (text, length) => (text.length > length ? `${text.slice(0, length).trimEnd()}…` : text);
const proseOf = (card, length) => shortened(prose.map(({ place }) => card.cells[place]).join(" · "), length);

// Fixed widths keep each value under its heading, however many lines a row takes.
function cells(first, content) {
  const cell = (length, ...inside) => el("span", { style: { width: `${0.55 * (length + 1.5)}rem` } }, inside);
  const few = values.slice(0, MOST_BRIEF_COLUMNS);
  const width = ({ name, length }) => Math.max(Math.min(length, 24), Math.min(name.length, 14) - 2);
  return [cell(Math.min(setup.id_length, 12), first), few.map((column) => cell(width(column), content(column))), few.length < values.length && "…"];
}

export const rowHeading = () => look === "table" && el(".cells.names", cells("", ({ name }) => el("span", { title: name }, name)));

export function asRow(card) {
  if (look === "pictures") return picture(card, pictures[0]);
  if (look === "texts") return el(".quote", { dir: "auto" }, proseOf(card, MOST_BRIEF_CHARACTERS));
  return el(".cells", cells(idOf(card), (column) => value(card, column)));
}

export const inBrief = (cards) => el(`.brief.${look}`, rowHeading(), cards.map(asRow));

// One item, laid out to be compared with piles.
export function asSubject(card) {
  return look === "table" && values.length <= MOST_BRIEF_COLUMNS ? el(".card.records.lone", inBrief([card])) : inFull(card);
}

export const nameOf = (card) => (look === "texts" ? quoted(proseOf(card, isNarrow ? 14 : 40)) : card.id);

// A pile that nobody has named goes by the label that its items get.
export function titleOf({ name, label, member }) {
  return name ?? (typeof label === "number" ? `class ${label}` : (label ?? `like ${member}`));
}

export function pileHeading(pile, ...before) {
  const name = el(pile.name ? "bdi.name" : "bdi.name.unnamed", titleOf(pile));
  return el(".pile-heading", before, name, pile.size > 0 && el("span.size", pile.size.toLocaleString("en")));
}

export const updating = () => !session.state.is_current && el("span.badge", "Updating…");
