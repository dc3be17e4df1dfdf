// Classes differ in mark and dash as well as in colour (Okabe and Ito's, which colour-blind readers tell apart).
import { HISTORY_S } from "../state/people.js";

const COLOURS = ["#e69f00", "#56b4e9", "#cc79a7", "#f0e442", "#009e73", "#d55e00"];
const MARKS = ["▲", "●", "■", "◆", "▼", "★"];
const DASHES = [[], [0.5, 0.3], [0.05, 0.3], [0.6, 0.3, 0.05, 0.3]];
const [INK, QUIET, LINE, GROUND] = ["#f3f6fc", "#a9b6d3", "#34426a", "#0a0f1c"];

export const style = (i) => ({ colour: COLOURS[i % 6], mark: MARKS[i % 6], dash: DASHES[i % 4] });

/** The classes with their activation and valence, in the order that gives each its style. */
export const classesOf = (status) => Object.entries(status?.classes ?? {}).sort((a, b) => a[1][1] - b[1][1]);

/** A cleared canvas whose unit is the rem, and its width and height in that unit. */
export function paper(canvas) {
  const rem = parseFloat(getComputedStyle(document.documentElement).fontSize) * devicePixelRatio;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(rem, rem);
  Object.assign(pen, { lineCap: "round", lineJoin: "round", textBaseline: "middle" });
  const line = (points, colour, width, dash = []) => {
    pen.beginPath();
    for (const [x, y] of points) pen.lineTo(x, y);
    Object.assign(pen, { strokeStyle: colour, lineWidth: width }).setLineDash(dash);
    pen.stroke();
  };
  const text = (words, x, y, align = "center", colour = QUIET) => {
    pen.save();
    pen.resetTransform();
    Object.assign(pen, { font: `${0.82 * rem}px Figtree, sans-serif`, textAlign: align, fillStyle: colour });
    pen.fillText(words, x * rem, y * rem);
    pen.restore();
  };
  const box = (x, y, width, height, colour, radius) => {
    pen.beginPath();
    pen.roundRect(x, y, width, height, radius);
    pen.fillStyle = colour;
    pen.fill();
  };
  const dot = (x, y, radius, colour) => box(x - radius, y - radius, 2 * radius, 2 * radius, colour, radius);
  return { pen, width: canvas.width / rem, height: canvas.height / rem, line, text, box, dot };
}

export function drawPlane(canvas, classes, emotions) {
  const { width, height, line, text, box, dot } = paper(canvas);
  const at = (activation, valence) => [width * (0.5 + 0.46 * valence), height * (0.5 - 0.46 * activation)];
  box(0, 0, width, height, GROUND, 0.7);
  line([at(-0.95, 0), at(0.8, 0)], LINE, 0.07);
  line([at(0, -0.95), at(0, 0.95)], LINE, 0.07);
  text("activation ↑", width / 2, 0.75);
  text("valence →", width - 0.3, height / 2 + 0.65, "right");
  for (const [i, [name, place]] of classes.entries()) {
    text(`${style(i).mark} ${name}`, ...at(...place), "center", style(i).colour);
  }
  const path = emotions.slice(-60).map(({ activation, valence }) => at(activation, valence));
  line(path, "#f3f6fc70", 0.12);
  if (path.length) dot(...path.at(-1), 0.36, INK);
}

export function drawTimeline(canvas, names, emotions, segments) {
  const { width, height, line, text, box } = paper(canvas);
  const [left, right, top, bottom] = [2.7, width - 1, 0.5, height - 3.9];
  const now = emotions.at(-1)?.t ?? 0;
  const x = (t) => Math.min(right, Math.max(left, right - ((right - left) * (now - t)) / HISTORY_S));
  const y = (share) => bottom + (top - bottom) * share;
  for (const share of [0, 0.5, 1]) {
    line(
      [
        [left, y(share)],
        [right, y(share)],
      ],
      LINE,
      0.06,
    );
    text(`${100 * share}%`, left - 0.4, y(share), "right");
  }
  names.forEach((name, i) => {
    const path = emotions.map(({ t, probabilities }) => [x(t), y(probabilities[name])]);
    line(path, style(i).colour, 0.16, style(i).dash);
    if (path.length) text(style(i).mark, right + 0.55, path.at(-1)[1], "center", style(i).colour);
  });
  const lanes = { hands: bottom + 1.1, head: bottom + 2.15 };
  const mark = (from, to, middle, salient) =>
    box(
      from,
      middle - (salient ? 0.38 : 0.14),
      Math.max(0.08, to - from - 0.08),
      salient ? 0.76 : 0.28,
      salient ? INK : "#6f83b5",
      0.1,
    );
  for (const [channel, middle] of Object.entries(lanes)) text(channel, left - 0.4, middle, "right");
  for (const { channel, start, end, salient } of segments) mark(x(start), x(end), lanes[channel], salient);
  text(`last ${HISTORY_S} s`, left, height - 0.5, "left");
  for (const [words, from, salient] of [
    ["segment", right - 9.2, false],
    ["salient", right - 3.7, true],
  ]) {
    mark(from, from + 0.9, height - 0.5, salient);
    text(words, from + 1.1, height - 0.5, "left");
  }
}
