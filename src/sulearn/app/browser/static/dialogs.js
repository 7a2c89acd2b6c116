// Each dialog resolves to what was chosen, or to null.

import { button, el, fill } from "./dom.js";
import { inBrief, look, matching, pileHeading } from "./records.js";
import { request } from "./server.js";

function open(spec, title, build) {
  return new Promise((resolve) => {
    const finish = (result) => {
      dialog.remove();
      resolve(result);
    };
    const dialog = el(`dialog${spec}`, { onclose: () => finish(null), ariaLabel: title });
    const close = button(".quiet", "Close", null, () => finish(null));
    document.body.append(fill(dialog, el(".dialog-heading", el("h2", title), close), build(finish)));
    dialog.showModal();
    dialog.querySelector("input").select();
    dialog.querySelector("input").focus();
  });
}

export function askText(title, { hint, value = "", action, maxLength = 100 }) {
  return open("", title, (finish) => {
    const input = el("input", { value, maxLength, ariaLabel: title, autocomplete: "off" });
    const onsubmit = (event) => {
      event.preventDefault();
      finish(input.value.trim());
    };
    return el("form", { onsubmit }, el("p.note", hint), el(".row", input, el("button.primary", action)));
  });
}

// Resolves to {pile} or, where a new pile is allowed, perhaps to {name}.
export function pickPile(title, { except, allowsNew } = {}) {
  return open(".wide", title, (finish) => {
    let piles = null;
    let place = 0;
    const list = el(`.options.${look}`, { role: "listbox" });
    const input = el("input", { placeholder: "Search names and members", ariaLabel: "Search", oninput: draw, onkeydown });
    const loaded = request("piles").then(
      (all) => {
        piles = all.piles.filter((pile) => pile.member !== except);
        draw();
      },
      (error) => fill(list, el("p.note", error.message)),
    );

    function option(result, ...content) {
      return el(".card.choice", { role: "option", onclick: () => finish(result) }, content);
    }
    function draw() {
      if (!piles) return;
      const name = input.value.trim();
      const found = matching(piles, name).map((pile) => option({ pile }, pileHeading(pile), inBrief(pile.typical)));
      fill(list, found, allowsNew && option({ name }, el(".name", name ? `New pile “${name}”` : "New pile")));
      select(0);
    }
    function select(wanted) {
      place = Math.max(0, Math.min(wanted, list.children.length - 1));
      [...list.children].forEach((child, k) => (child.ariaSelected = k === place));
      list.children[place]?.scrollIntoView({ block: "nearest" });
    }
    function onkeydown(event) {
      const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
      if (step === undefined || event.isComposing) return;
      event.preventDefault();
      if (step) select(place + step);
      else loaded.then(() => list.children[place]?.click());
    }
    return [input, list];
  });
}
