// The last screen: fit, and take the results away.

import { button, count, el, percent, redraw } from "./dom.js";
import { request, session, setup } from "./server.js";

export const root = el("section.finish");

export async function draw(_, start) {
  const fit = await request("fit", start).catch(() => null);
  if (!fit) return;
  const isOutdated = fit.version !== session.state.version;
  const isEmpty = !session.state.n_piles;
  redraw(root, [{ ...fit, lines: null }, isOutdated, isEmpty], () => {
    const isDone = fit.stage === "done";
    const label = fit.stage === "idle" ? "Fit" : "Fit again";
    return [
      el(".heading", el("h1", "Label every item")),
      el(
        ".card.panel",
        el("p", `A fit learns from ${setup.answers_file}, labels all ${count(setup.n_items, "item")}, and writes a report on how far to trust them. You can answer more and fit again.`),
        fit.stage === "running"
          ? running(fit)
          : button(isDone && !isOutdated ? "" : ".primary", label, "g", () => draw(null, {}), { disabled: isEmpty }),
        fit.stage === "failed" && el("p.error", { role: "alert" }, fit.error),
      ),
      isDone && results(fit, isOutdated),
      el("details", el("summary", "The same from the command line"), el("pre", fit.command)),
      (isDone || fit.stage === "failed") && el("details", el("summary", "What the fit printed"), el("pre", fit.lines.join("\n"))),
    ];
  });
}

function running({ step, share }) {
  return el("label.running", `${step}…`, el("progress", share ? { value: share } : {}));
}

function results({ summary, headline, files }, isOutdated) {
  const measured = summary.accuracy ? `${summary.accuracy.map(percent).join(" to ")} of the labels are right.` : "";
  const link = (spec, kind, label, key, more) => el(`a.button${spec}`, { href: `result/${kind}`, key, ...more }, label, el("kbd", key.toUpperCase()));
  return el(
    `.card.panel.verdict.${summary.verdict}`,
    el("h2", headline),
    el("p", `There are ${summary.n_classes} classes. ${measured}`),
    summary.reasons.map((reason) => el("p", reason)),
    isOutdated && el("p.note", "There have been answers since this fit."),
    el(
      ".row",
      link(".primary", "report", "Read the report", "r", { target: "_blank" }),
      link("", "labels", "Download the labels", "l", { download: files.labels }),
      link("", "model", "Download the model", "m", { download: files.model }),
    ),
    el("p.note", `They are also beside the answers, as ${Object.values(files).join(", ")}.`),
  );
}
