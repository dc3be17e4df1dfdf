// The person as in a mirror: this page's own pictures if it has them, or else the tracked skeleton.
import { isSeen } from "../camera/advice.js";
import { $ } from "../dom.js";
import { isLive } from "../state/link.js";
import { isTracked } from "../state/people.js";
import { on, state } from "../state/store.js";
import { paper } from "./charts.js";

const [HAND, JOINT, LIMB, SHOULDERS, TRUNK] = ["#9fe8ff", "#f3f6fc", "#a9b6d3", "#6f83b5", "#34426a"];
const ARMS = ["left", "right"].map((side) => ["shoulder", "elbow", "wrist"].map((joint) => `${side}_${joint}`));
const TRUNK_BONES = [
  ["hips", "neck"],
  ["neck", "head"],
  ["hips", "left_shoulder"],
  ["hips", "right_shoulder"],
];
const PICTURE_ARMS = [15, 13, 11, 12, 14, 16]; // MediaPipe's landmarks, from wrist to wrist
const SHOWN_SHARE = 0.7; // of a picture's width, at the least
const TRAIL = 18; // positions of each wrist
const EASE = 0.04; // of the way, with each skeleton
const MAX_LAG_M = 0.12; // of the view behind the shoulders
const MARGIN_M = 0.16; // around the outermost joint, which leaves room for the head

let view = null; // {centre, across, reach}: it eases after the shoulders, so that leaning and turning still show
let trails = [[], []];
let pan = 0; // of a picture that is wider than the mirror, as a share of its width

function follow(joints) {
  const { left_shoulder: left, right_shoulder: right } = joints ?? {};
  if (!joints) [view, trails] = [null, [[], []]];
  if (!left || !right) return;
  const middle = left.map((value, i) => (value + right[i]) / 2);
  const across = [left[0] - right[0], left[2] - right[2]];
  const ease = (from, to) => to.map((value, i) => (from ? from[i] + EASE * (value - from[i]) : value));
  const near = (value, i) => Math.min(middle[i] + MAX_LAG_M, Math.max(middle[i] - MAX_LAG_M, value));
  view = { ...view, centre: ease(view?.centre, middle).map(near), across: ease(view?.across, across) };
  trails = ARMS.map(([, , wrist], i) => [...trails[i].slice(1 - TRAIL), joints[wrist]].filter(Boolean));

  // It widens at once to hold every joint, and closes in again slowly.
  const places = Object.values(joints).filter(Array.isArray).map(flatten);
  const needed = [0, 1].map((axis) => MARGIN_M + Math.max(0.35, ...places.map((place) => Math.abs(place[axis]))));
  view.reach = ease(view.reach, needed).map((value, axis) => Math.max(value, needed[axis]));
}

/** Metres to the right and down in the mirror, from a point a little below the shoulders. */
function flatten([x, y, z]) {
  const { centre, across } = view;
  const sideways = ((x - centre[0]) * across[0] + (z - centre[2]) * across[1]) / (Math.hypot(...across) || 1);
  return [-sideways, centre[1] - 0.1 - y];
}

function drawSkeleton({ pen, width, height, line, dot }, joints) {
  const metre = Math.min(width / view.reach[0], height / view.reach[1]) / 2;
  const project = (point) => flatten(point).map((value, axis) => [width, height][axis] / 2 + metre * value);
  const at = (name) => Array.isArray(joints[name]) && project(joints[name]);
  const bone = (from, to, colour, metres) => at(from) && at(to) && line([at(from), at(to)], colour, metres * metre);
  pen.globalAlpha = isTracked() ? 1 : 0.55;
  for (const [from, to] of TRUNK_BONES) bone(from, to, TRUNK, 0.022);
  bone("left_shoulder", "right_shoulder", SHOULDERS, 0.03);
  if (at("head")) dot(at("head")[0], at("head")[1] - 0.05 * metre, 0.085 * metre, LIMB);
  for (const [i, [shoulder, elbow, wrist]] of ARMS.entries()) {
    line(trails[i].map(project), `${HAND}50`, 0.02 * metre);
    bone(shoulder, elbow, LIMB, 0.036);
    bone(elbow, wrist, LIMB, 0.03);
    for (const joint of [shoulder, elbow]) if (at(joint)) dot(...at(joint), 0.026 * metre, JOINT);
    if (at(wrist)) dot(...at(wrist), 0.038 * metre, HAND);
  }
}

function drawPicture({ pen, width, height, line, dot }, { bitmap, landmarks }, isMirrored) {
  const scale = Math.min(width / (SHOWN_SHARE * bitmap.width), height / bitmap.height);
  const [w, h] = [scale * bitmap.width, scale * bitmap.height];
  const middle = landmarks.length ? (landmarks[11].x + landmarks[12].x) / 2 : 0.5;
  const spare = Math.max(0, w - width) / 2;
  pan += EASE * (0.5 - middle - pan);
  pen.translate(width / 2, height / 2);
  pen.scale(isMirrored ? -1 : 1, 1);
  pen.translate(Math.min(spare, Math.max(-spare, w * pan)), 0);
  pen.drawImage(bitmap, -w / 2, -h / 2, w, h);
  const at = (i) => landmarks[i] && isSeen(landmarks[i]) && [w * (landmarks[i].x - 0.5), h * (landmarks[i].y - 0.5)];
  const points = PICTURE_ARMS.map(at);
  for (const [i, point] of points.entries()) {
    if (point && points[i + 1]) line([point, points[i + 1]], `${JOINT}c0`, w / 110);
    if (point) dot(...point, w / 70, HAND);
  }
}

function draw() {
  const { picture, capture, skeleton, shown } = state;
  const sheet = paper($("skeleton"));
  const isOwn = picture && (capture.subject ?? shown) === shown;
  if (isOwn) drawPicture(sheet, picture, !capture.video);
  else if (isLive() && skeleton && view) drawSkeleton(sheet, skeleton);
  else sheet.text("Nobody in view", sheet.width / 2, sheet.height / 2);
}

let due = false;

function drawSoon() {
  if (due) return;
  due = true;
  requestAnimationFrame(() => {
    due = false;
    draw();
  });
}

on(["shown"], () => follow(null));
on(["skeleton", "shown"], ({ skeleton }) => follow(skeleton));
on(["skeleton", "picture", "shown", "status"], drawSoon);
new ResizeObserver(drawSoon).observe($("skeleton"));
