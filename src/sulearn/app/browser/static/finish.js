// The last screen: the classes, the verdict, and the results to take away.

import { button, count, el, fill, forThePage, percent, redraw } from "./dom.js";
import { titleOf } from "./records.js";
import { announce, request, session, setup } from "./server.js";

export const root = el("section.finish");
let fetched = null;

export async function draw() {
  const { version, is_current, accuracy } = session.state;
  const wanted = `${version}`;
  if (fetched === wanted) return;
  fetched = wanted;
  const [fit, { piles } = {}] = await Promise.all([request("fit"), request("piles")]).catch(() => []);
  if (fetched !== wanted) return;
  if (!fit) return (fetched = null);
  const outdated = !is_current && el("label.running", fit.verdict ? "Names or answers have changed since this fit. A download waits for the next." : "Fitting…", el("progress"));
  const early = el(".empty", el("h1", "No labels yet"), el("a", { href: "#answer" }, "Answer until there are two piles"));
  redraw(root, [fit, piles, is_current, accuracy], () => [outdated, fit.verdict ? [results(fit, accuracy), classes(piles)] : is_current && early]);
}

function results({ verdict, headline, reasons, files }, accuracy) {
  const link = (spec, kind, label, key, more) =>
    el(`a.button.acts${spec}`, { href: `result/${kind}`, key, onclick: () => announce(`Preparing ${files[kind]}`), ...more }, label, el("kbd", key.toUpperCase()));
  const refusal = el("p.error", { role: "alert" });
  async function save() {
    announce("Saving the results…");
    const { message } = await request("fit", {}).catch((error) => error);
    fill(refusal, message && `${forThePage(message)} You can still download the results.`);
    announce(message ? "The results were not saved" : `Saved ${Object.values(files).join(", ")}`);
  }
  return el(
    `.card.panel.verdict.${verdict}`,
    el("h2", headline),
    accuracy && verdict !== "unchecked" && el("p", `${accuracy.map(percent).join(" to ")} of the labels are right.`),
    reasons.map((reason) => el("p", forThePage(reason))),
    verdict !== "reliable" && el("p", "To do better, ", el("a", { href: "#answer" }, "answer more questions"), " or ", el("a", { href: "#review" }, "review the labels"), "."),
    el(
      ".row",
      link(".primary", "labels", "Download the labels", "l", { download: files.labels }),
      link("", "model", "Download the model", "m", { download: files.model }),
      link("", "report", "Read the report", "r", { target: "_blank" }),
      button(".acts", `Save all beside ${setup.answers_file}`, "g", save),
    ),
    refusal,
  );
}

function classes(piles) {
  const row = (pile) =>
    el("tr", el("th", { scope: "row" }, el("a", { href: `#piles/${pile.key}` }, el("bdi", titleOf(pile)))), el("td", count(pile.size, "item")), el("td", percent(pile.size / setup.n_items)));
  return el(".card.panel", el("h2", `There are ${piles.length} classes`), el("table.classes", el("tbody", piles.map(row))));
}
