// A dialog stays open, with what was typed, until its act is done or it is closed.

import { button, count, el, fill, quoted, unsettle } from "./dom.js";
import { asSubject, inBrief, inFull, look, pileHeading, titleOf } from "./records.js";
import { request } from "./server.js";

// `about` holds the items to keep in view. `build` gets a function that runs an act.
function open(spec, title, about, build) {
  return new Promise((resolve) => {
    const refusal = el("p.error", { role: "alert" });
    const close = () => {
      dialog.remove();
      unsettle();
      resolve();
    };
    async function attempt(action, value) {
      if (dialog.ariaBusy) return;
      dialog.ariaBusy = true;
      const { error, isRefused } = (await action(value)) ?? {};
      dialog.ariaBusy = null;
      isRefused ? fill(refusal, error) : close();
    }
    const dialog = el(`dialog${spec}`, { onclose: close, ariaLabel: title });
    const heading = el(".dialog-heading", el("h2", title), button(".quiet.acts", "Close", null, close));
    const subject = about.length > 0 && el(".subject", about.length > 1 ? el(".card.records.lone", inBrief(about)) : asSubject(about[0]));
    document.body.append(fill(dialog, heading, subject, refusal, build(attempt)));
    dialog.showModal();
    unsettle();
    dialog.querySelector("input")?.select();
    dialog.querySelector("input")?.focus();
  });
}

export const showItem = (card) => open(".wide", "The whole item", [], () => el(".whole", inFull(card)));

export function askText(title, { about = [], hint, value = "", action, maxLength = 100 }, onText) {
  return open("", title, about, (attempt) => {
    const input = el("input", { value, maxLength, ariaLabel: title, autocomplete: "off" });
    const onsubmit = (event) => {
      event.preventDefault();
      attempt(onText, input.value.trim());
    };
    return el("form", { onsubmit }, el("p.note", hint), el(".row", input, el("button.primary", action)));
  });
}

// The piles with every word in their name, and then those with the most items that have them.
export function matching(piles, query) {
  const wanted = query.toLowerCase();
  const rank = (title) => (title === wanted) + wanted.split(/\s+/).every((word) => title.includes(word));
  const ranked = piles.map((pile) => ({ ...pile, rank: rank(titleOf(pile).toLowerCase()) }));
  return ranked.filter((pile) => pile.rank || pile.n_found).sort((a, b) => b.rank - a.rank || b.n_found - a.n_found);
}

// Enter takes only a pile that was searched for or stepped to, and never begins one unasked.
export function pickPile(title, { about = [], except, onNew }, onPile) {
  return open(".wide", title, about, (attempt) => {
    let place = -1;
    const list = el(`.options.${look}`, { role: "listbox" });
    const input = el("input", { placeholder: "Search names and items", ariaLabel: "Search", maxLength: 100, oninput: () => (loaded = load()), onkeydown });
    const option = (action, value, ...content) => el(".card.choice.acts", { role: "option", onclick: () => attempt(action, value) }, content);
    let loaded = load();

    async function load() {
      const query = input.value.trim();
      const { piles, message } = await request(`piles?${new URLSearchParams({ query })}`).catch((error) => error);
      if (query !== input.value.trim()) return;
      if (!piles) return fill(list, el("p.error", message));
      const found = matching(piles.filter((pile) => pile.key !== except), query);
      const hits = (pile) => query && pile.n_found > 0 && el("span.note", `${count(pile.n_found, "item")} with those words`);
      fill(
        list,
        found.map((pile) => option(onPile, pile, pileHeading(pile), hits(pile), inBrief(pile.typical))),
        onNew && option(onNew, query, el(".name", query ? `Begin a new pile, ${quoted(query)}` : "Begin a new pile")),
      );
      list.dataset.none = found.length ? "" : "No pile or item has those words.";
      select(query && found.length ? 0 : -1);
    }
    function select(wanted) {
      place = Math.max(-1, Math.min(wanted, list.children.length - 1));
      [...list.children].forEach((child, k) => (child.ariaSelected = k === place));
      list.children[place]?.scrollIntoView({ block: "nearest" });
    }
    function onkeydown(event) {
      const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
      if (step === undefined || event.isComposing) return;
      event.preventDefault();
      loaded.then(() => (step ? select(place + step) : list.children[place]?.click()));
    }
    return [input, list];
  });
}
