// Shows a run: both planes, their monitors and endings, and the plots.

import { colour } from "./canvas.js";
import { drawPlane } from "./plane.js";
import { drawPlot } from "./plots.js";

export const WORLDS = ["moderated", "unmoderated"];

const setText = (element, text) => {
  if (element.textContent !== text) element.textContent = text;
};

/** `run` has the agents' `groups`, and for each world its latest `view` and monitor `history`. */
export function show(run, parameters, model) {
  const marginalized = run.groups.filter(Boolean).length;
  const sizes = { "": run.groups.length, _p: run.groups.length - marginalized, _m: marginalized };
  const comparing = run.moderatedFrom !== null;
  const since = run.moderatedFrom ? ` after tick ${run.moderatedFrom.toLocaleString("en")}` : "";
  document.querySelector(".stage").classList.toggle("comparing", comparing);
  document.querySelector("#unmoderated").hidden = !comparing;
  setText(
    document.querySelector("#moderated-title"),
    comparing ? `With the moderator${since}` : "The society",
  );
  for (const world of comparing ? WORLDS : ["moderated"]) {
    const section = document.getElementById(world);
    const { view, history } = run[world];
    const rules = view.ending ? view.parameters : parameters;
    drawPlane(section.querySelector(".plane"), view, run.groups, rules, model.outcomes);
    setText(section.querySelector(".tick"), view.tick.toLocaleString("en"));
    setText(section.querySelector(".ending"), view.ending ?? "");
    for (const cell of section.querySelectorAll("[data-column]")) {
      const { column } = cell.dataset;
      setText(cell, monitorText(column, history.at(-1)[model.columns.indexOf(column)], sizes));
    }
  }
  for (const canvas of document.querySelectorAll("[data-monitor]")) {
    const { monitor } = canvas.dataset;
    const line = (world, group, style) => {
      const { history } = run[world];
      const column = model.columns.indexOf(monitor + group);
      const scale = monitor.startsWith("mean") ? 1 : 100 / sizes[group];
      const value = (tick) => (history[tick][column] ?? NaN) * scale;
      return { length: history.length, value, ...style };
    };
    const twin = line("unmoderated", "", { ink: colour("quiet"), width: 1.5, dash: [5, 3] });
    drawPlot(canvas, [
      ...(comparing ? [twin] : []),
      line("moderated", "_p", { ink: colour("p"), name: "p", offset: 4 }),
      line("moderated", "_m", { ink: colour("m"), name: "m", offset: 13 }),
      line("moderated", "", { ink: colour("ink"), width: 2 }),
    ]);
  }
}

function monitorText(column, value, sizes) {
  if (column.startsWith("mean")) return value?.toFixed(1) ?? "–";
  const size = sizes[column.match(/_[pm]$/)?.[0] ?? ""];
  return size ? `${value} (${Math.round((100 * value) / size)}%)` : "0";
}
