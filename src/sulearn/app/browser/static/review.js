// The screen that lists one pile's members, or the queue of all items that aren't confirmed.

import { askText, pickPile } from "./dialogs.js";
import { button, count, el, fill, quoted, redraw } from "./dom.js";
import { itemList } from "./list.js";
import { titleOf, updating } from "./records.js";
import { act, session } from "./server.js";

export const root = el("section.review");
const heading = el("div");
let list = null;

export function open(key, confirmed = key ? null : false) {
  const empty = key ? (confirmed ? "No member is confirmed yet." : "") : "Nothing is left to review.";
  const onLoad = ({ piles, total }) => {
    if (list !== own) return;
    const pile = piles.find((each) => each.key === key);
    redraw(heading, [key, pile, total, confirmed, session.state.is_current], () => (key ? pileHeading(pile, confirmed) : queueHeading(total)));
    own.root.hidden = Boolean(key) && !pile;
  };
  const own = (list = itemList({ pile: key, confirmed }, { empty, onLoad }));
  redraw(heading, null, () => []);
  fill(root, heading, list.root);
}

export const draw = () => list.follow();

function queueHeading(total) {
  const hint = "Likely slips come first, then the least certain. Select any that are in a wrong pile and move them; confirm the rest.";
  return [el(".heading", el("h1", `${count(total, "item")} to review`), updating()), total > 0 && el("p.note.hint", hint)];
}

function pileHeading(pile, confirmed) {
  const back = el("a.back", { href: "#piles" }, "← All piles");
  if (!pile) return [back, el(".empty", el("h1", "That pile is gone"), "It was merged into another or emptied, or the server was restarted.")];
  const title = quoted(titleOf(pile));
  const rename = () =>
    askText("Name this pile", { hint: "The name becomes its items' label.", value: pile.name ?? "", action: "Save" }, (name) =>
      act({ kind: "name", pile: pile.key, name }, name ? `Renamed ${title} to ${quoted(name)}` : `Took the name from ${title}`, { inDialog: true }),
    );
  const merge = () =>
    pickPile(`Merge ${title} into`, { except: pile.key }, async (other) => {
      const reply = await act({ kind: "merge", pile: pile.key, into: other.key }, `Merged ${title} into ${quoted(titleOf(other))}`, { inDialog: true });
      if (!reply.error) location.replace(`#piles/${other.key}`);
      return reply;
    });
  const filter = button(".quiet", confirmed ? "Show all" : "Show confirmed", "o", () => open(pile.key, confirmed ? null : true));
  const size = el("span.note", confirmed ? `The confirmed ones of ${count(pile.size, "item")}` : `${count(pile.size, "item")}, the most doubtful first`);
  return [back, el(".heading", el("h1", el("bdi", titleOf(pile))), size, updating(), el(".row", filter, button(".acts", pile.name ? "Rename" : "Name", "r", rename), button(".acts", "Merge", "m", merge)))];
}
