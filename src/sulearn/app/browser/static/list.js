// A list of items that loads as it is scrolled, in which they are confirmed or moved.
//
// A row keeps the pile that it first showed, since that is what its reader confirms. If a later
// fit or a colleague puts the item elsewhere, the row says so beside it.

import { pickPile, showItem } from "./dialogs.js";
import { button, count, el, fill, quoted, redraw, unsettle } from "./dom.js";
import { asRow, look, nameOf, rowHeading, titleOf } from "./records.js";
import { act, announce, request, session } from "./server.js";

const PAGE = 40; // items
const DOUBTED = 0.5;

// `filter` is the server's. `onLoad` gets each reply.
export function itemList(filter, { empty, onLoad = () => {} }) {
  const body = el(`.items.${look}`, { onkeydown });
  const [end, actions] = [el("p.note.end"), el(".actions")];
  const root = el(".listing", rowHeading(), body, end, actions);
  const isSearch = Boolean(filter.query);
  let rows = [];
  let piles = new Map();
  let version = null;
  // An order from an outdated fit is replaced by the next one's, unless work on it has begun.
  let outdatedFit = session.state.is_current ? null : session.state.version[1];
  let turn = 0;
  let nLeft = 0;

  // Keep these rows, learn where their items are now, and add more.
  async function load(kept = rows, n = PAGE) {
    const mine = ++turn;
    const wanted = `${session.state.version}`;
    [rows, version, nLeft] = [kept, wanted, 0]; // at once, since a later load may overtake this one
    const reply = await request("items", { ...filter, has: kept.map((row) => row.card.number), n }).catch(() => null);
    if (mine !== turn) return;
    if (!reply) return (version = null);
    piles = new Map(reply.piles.map((pile) => [pile.key, pile]));
    rows = [...kept, ...reply.cards.map(newRow)];
    rows.forEach((row, k) => annotate(row, reply.notes[k]));
    const elements = new Set(rows.map((row) => row.element));
    const gone = [...body.children].filter((child) => !elements.has(child));
    for (const child of gone) child.remove();
    body.append(...rows.slice(kept.length).map((row) => row.element));
    nLeft = reply.n_left;
    fill(end, nLeft ? `${count(nLeft, "more item")}…` : !rows.length && empty);
    onLoad(reply);
    drawActions();
    if (gone.length || !kept.length) unsettle();
    watcher.disconnect();
    watcher.observe(end);
  }
  const watcher = new IntersectionObserver(([{ isIntersecting }]) => isIntersecting && nLeft && load(), { rootMargin: "600px" });

  function newRow(card) {
    const box = el("input", { type: "checkbox", ariaLabel: `Select ${card.id}`, onchange: drawActions });
    const row = { card, box, tags: el(".tags") };
    const open = button(".quiet.small", "Open", null, () => showItem(card), { ariaLabel: `Open ${card.id}` });
    row.element = el(".item", el("label", box, asRow(card)), row.tags, open);
    row.element.dataset.id = card.id;
    return row;
  }

  function annotate(row, note) {
    if (!piles.has(row.pile) || note.confirmed) row.pile = note.pile;
    row.isConfirmed = note.confirmed;
    const link = (key) => el("a.pile", { href: `#piles/${key}` }, el("bdi", titleOf(piles.get(key))));
    const [shown, now] = [row.pile, note.pile].map((key) => piles.get(key));
    redraw(row.tags, [note.confirmed, note.doubt > DOUBTED, note.who, shown?.name, shown?.label, now?.key, now?.name], () => [
      shown ? row.pile !== filter.pile && link(row.pile) : el("span.note", "in no pile yet"),
      now && now !== shown && el("span.moved", "now in ", link(note.pile)),
      note.confirmed && el("span.confirmed", "confirmed"),
      !note.confirmed && note.who !== null && el(note.doubt > DOUBTED ? "span.slip" : "span.note", note.doubt > DOUBTED ? "a slip? " : "", "put by ", el("bdi", note.who || "hand")),
    ]);
  }

  const selected = () => rows.filter((row) => row.box.checked);

  function onScreen() {
    const [top, bottom] = [document.getElementById("trouble").getBoundingClientRect().bottom, actions.getBoundingClientRect().top];
    return rows.filter((row) => {
      const box = row.element.getBoundingClientRect();
      return box.top >= top - 4 && box.bottom <= bottom + 4;
    });
  }
  // Any that are selected were singled out as wrong.
  const confirmable = () => onScreen().filter((row) => row.pile && !row.isConfirmed && !row.box.checked);

  function drawActions() {
    if (!root.isConnected) return;
    const [nSelected, nShown] = [selected().length, confirmable().length];
    if (nSelected || scrollY > 100) outdatedFit = null;
    redraw(actions, [nSelected, nShown, rows.length > 0], () =>
      rows.length > 0 && [
        button(".acts", nSelected ? `Move ${nSelected}` : "Select to move", "v", move, { disabled: !nSelected }),
        button(".primary.acts", `Confirm ${nShown} on screen`, "c", confirm, { disabled: !nShown }),
      ],
    );
  }

  const describe = (some) => (some.length === 1 ? nameOf(some[0].card) : count(some.length, "item"));

  // Rows that are done leave, but for a search's. Those not yet seen are loaded anew.
  async function settle(done, outcome) {
    outdatedFit = null;
    const seen = onScreen();
    const above = rows.slice(0, seen.length ? rows.indexOf(seen.at(-1)) + 1 : rows.length);
    const reply = await outcome;
    if (reply.error) return reply;
    for (const row of done) Object.assign(row, { pile: null }).box.checked = false;
    await load(isSearch ? [...rows] : rows.filter((row) => !done.includes(row) && (above.includes(row) || row.box.checked)));
  }

  function confirm() {
    const done = confirmable();
    if (done.length) settle(done, act({ kind: "confirm", piles: Object.fromEntries(done.map((row) => [row.card.id, row.pile])) }, `Confirmed ${describe(done)}`));
    else announce("No item on screen is left to confirm.");
  }

  function move() {
    const done = selected();
    const items = done.map((row) => row.card.id);
    const to = (where, title) => settle(done, act({ kind: "move", items, ...where }, `Moved ${describe(done)} to ${title}`, { inDialog: true }));
    const onNew = (name) => to({ name }, name ? quoted(name) : "a new pile");
    pickPile(`Move ${count(done.length, "item")} to`, { about: done.map((row) => row.card), onNew }, (pile) => to({ into: pile.key }, quoted(titleOf(pile))));
  }

  function onkeydown(event) {
    const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
    const place = rows.findIndex((row) => row.element.contains(event.target));
    if (event.key === "Enter" && event.target === rows[place]?.box) showItem(rows[place].card);
    else if (step) rows[place + step]?.box.focus();
    else return;
    event.preventDefault();
  }

  // Catch up with the acts of others, and with each new fit.
  function follow() {
    itemList.current = list;
    drawActions();
    if (outdatedFit && outdatedFit !== session.state.version[1]) {
      outdatedFit = null;
      load([]);
    } else if (version !== `${session.state.version}`) load(rows, version && rows.length ? 0 : PAGE);
  }

  const list = { root, follow, drawActions, reload: () => load([]) };
  itemList.current = list;
  load([]);
  return list;
}

for (const kind of ["scroll", "resize"]) addEventListener(kind, () => itemList.current?.drawActions(), { passive: true });
session.onUndo = () => itemList.current?.root.isConnected && itemList.current.reload();
