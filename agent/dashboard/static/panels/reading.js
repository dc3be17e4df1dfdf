// The details of the reading: probabilities, charts, and the health of the sources.
import { $, bar, element } from "../dom.js";
import { isTracked } from "../state/people.js";
import { on, state } from "../state/store.js";
import { classesOf, drawPlane, drawTimeline, style } from "./charts.js";

function draw() {
  if (state.panel !== "reading") return;
  const { emotions, segments } = state.status ? state.person : { emotions: [], segments: [] };
  const classes = classesOf(state.status);
  const names = classes.map(([name]) => name);
  // Probabilities are shown only for someone who is seen, or who was seen in a file that is over.
  const isOver = (state.takes.get(state.shown)?.state ?? "playing") !== "playing";
  const latest = (isOver || isTracked()) && emotions.findLast(({ tracking }) => tracking === "ok");
  const bars = names.map((name, i) => {
    const row = bar(`${style(i).mark} ${name}`, latest ? latest.probabilities[name] : 0);
    row.style.setProperty("--colour", style(i).colour);
    if (!latest) row.lastChild.textContent = "–";
    return row;
  });
  $("probabilities").replaceChildren(...bars);
  const seen = emotions.filter(({ tracking }) => tracking === "ok");
  drawPlane($("plane"), classes, seen);
  drawTimeline($("timeline"), names, seen, segments);
}

function health({ sources, latency_ms: { frame }, dropped, rejected, problems }) {
  const timing = frame ? [`Latency ${frame.p50.toFixed(2)} ms, p99 ${frame.p99.toFixed(2)} ms`] : [];
  const lines = sources.map(({ url, state: condition, rate_hz, problem }) => {
    const name = url === `@${state.welcome.private_source}` ? "This page's cameras and files" : url;
    const how = condition === "receiving" ? `${Math.round(rate_hz)} Hz` : condition;
    return `${condition === "receiving" ? "●" : "○"} ${name} · ${how}${problem ? ` · ${problem}` : ""}`;
  });
  return [...lines, ...timing, `${dropped} frames dropped · ${rejected} messages rejected`, ...problems];
}

on(["person", "status", "panel", "takes"], draw);
new ResizeObserver(draw).observe($("reading"));

on(["status"], ({ status }) => {
  $("health").replaceChildren(...(status ? health(status) : []).map((line) => element("p", "", line)));
});
