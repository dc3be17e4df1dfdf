// Whose reading it is, and one plain sentence about it.
import { isDark } from "../camera/advice.js";
import { captureCamera, stopCapture } from "../camera/capture.js";
import { $, capital, percent, setOptions, setText } from "../dom.js";
import { isLive, send } from "../state/link.js";
import { choose, isTracked, offered, reported, SYNTHETIC } from "../state/people.js";
import { notify, on, state } from "../state/store.js";
import { classesOf, style } from "./charts.js";

const WATCHING = "It names an emotion only when the evidence is good.";
const SLOW_CAMERA =
  "Too few pictures a second are read, so the reading is rough. " +
  "Close other programs, add light, and turn on the browser's hardware acceleration.";

const isCameraOn = () => state.capture?.video === null;
const isMine = (subject) => isCameraOn() && subject === state.capture.subject;
const showsSomeone = () => Boolean(state.picture?.landmarks.length) && !isDark(state.picture);

function nameOf(subject) {
  if (subject === SYNTHETIC) return "A synthetic performer";
  return isMine(subject) ? "You" : subject;
}

/** The agent words a problem for whoever writes a sender. For a camera or a video, that is this page. */
function problemOf(take) {
  const problem = reported()?.problem ?? null;
  if (!problem || !take || take.kind === "file") return problem;
  const isSlow = /frames/.test(problem) && /second/.test(problem);
  if (take.kind === "video")
    return isSlow ? "The video has too few pictures a second." : "It is hard to follow anyone in this video.";
  return isSlow ? SLOW_CAMERA : "It cannot follow the movement well. Face the camera, in good light.";
}

/** A headline, a line of explanation, and the class that colours them. */
function verdict() {
  const take = state.takes.get(state.shown);
  const emotion = state.person.emotions.at(-1);
  const problem = problemOf(take);
  if (["connecting", "starting"].includes(state.link)) return ["Not ready yet", ""];
  if (!isLive()) return ["No agent", "Nothing is being read."];
  if (!state.status.ready) return ["Getting ready", "It can speak already, and will see you in a few seconds."];
  if (state.capture && !state.capture.subject) return ["Getting ready", "The pictures never leave this browser."];
  if (!state.shown) return ["Nobody here yet", "Use your camera, open a video or a motion file, or start a tracker."];
  if (take && take.state !== "playing") return finalVerdict(take);
  // Until the next `status` tells of a camera's or a video's person, the picture says whether anyone is there.
  const isUnseen = reported() ? reported().tracking === "lost" : take && take.kind !== "file" && !showsSomeone();
  if (!emotion && !isUnseen) return ["Not sure yet", problem ?? WATCHING];
  if (!isTracked()) {
    if (take?.kind === "file") return ["Paused", problem ?? "Nobody moves in this part of the file."];
    if (take?.kind === "video") return ["Nobody to read", "It sees nobody in this part of the video."];
    if (isMine(state.shown)) return ["It cannot see you", problem ?? "Head and shoulders are enough to start."];
    return ["Lost from view", problem ?? "The motion has stopped or frozen, or the shoulders are not tracked."];
  }
  const whose = isMine(state.shown) ? "Your" : "The";
  const what = typeof emotion.smile === "number" ? "expression" : "movement";
  const headline = emotion.label ? `${whose} ${what} looks ${emotion.label}` : "Not sure yet";
  return [headline, problem ?? caveat(emotion, take), emotion.label];
}

function caveat({ activity, view, label }, take) {
  if (state.shown === SYNTHETIC) return "This motion is made up by a model. Try your own!";
  if (activity === "moving") return "Walking, turning and sitting down say nothing about emotion.";
  if (view === "head" && take && take.kind !== "camera")
    return "It shows only head and shoulders, which tell less than the arms.";
  if (view === "head" && !isMine(state.shown))
    return "It sees only head and shoulders. Step back to show your arms, and it reads you better.";
  return label ? "That is what face and body express, not what the person feels." : WATCHING;
}

function finalVerdict(take) {
  const { emotions } = state.person;
  const ending = take.state === "ended" ? "Ended" : "Interrupted";
  const last = emotions.findLast(({ tracking }) => tracking === "ok");
  if (!last) return [`${ending} with no reading`, problemOf(take) ?? "It showed nobody moving for long enough."];
  const shares = Object.entries(last.probabilities).sort((a, b) => b[1] - a[1]);
  const detail = capital(shares.map(([name, share]) => `${name} ${percent(share)}`).join(", "));
  return [last.label ? `${ending}: it looked ${last.label}` : `${ending}: not sure`, `${detail}.`, last.label];
}

on(["link", "status", "shown", "person", "takes", "capture", "isCameraSlow"], ({ status, shown, takes }) => {
  const [headline, detail, label] = verdict();
  const warnings = isLive() ? (takes.get(shown)?.warnings ?? []) : [];
  const lines = [capital(detail), ...warnings.map((warning) => `Warning: ${warning}`)];
  if (state.isCameraSlow && isMine(shown) && detail !== SLOW_CAMERA) lines.push(SLOW_CAMERA);
  setText($("verdict"), headline);
  setText($("verdict-detail"), lines.join("\n"));
  const index = classesOf(status).findIndex(([name]) => name === label);
  $("verdict").style.color = index < 0 ? "" : style(index).colour;
});

on(["link", "here", "shown", "takes", "capture"], ({ shown, takes }) => {
  const subjects = isLive() ? offered() : [];
  setOptions(
    $("subject"),
    subjects.map((subject) => [subject, nameOf(subject)]),
  );
  Object.assign($("subject"), { value: shown, hidden: subjects.length < 2, title: shown ?? "" });
  $("name").hidden = subjects.length > 1;
  setText($("name"), isLive() && shown ? nameOf(shown) : "What it sees");
  $("dismiss").hidden = !isLive() || !["file", "video"].includes(takes.get(shown)?.kind);
});

on(["capture", "advice", "shown", "link"], ({ capture: running, advice, shown }) => {
  setText($("camera"), isCameraOn() ? "Stop my camera" : "Use my camera");
  $("camera").classList.toggle("primary", !isCameraOn());
  $("camera").disabled = !isLive() && !isCameraOn(); // a camera can always be turned off
  setText($("advice"), !running?.subject || running.subject === shown ? advice : "");
});

$("subject").onchange = ({ target }) => choose(target.value);
$("dismiss").onclick = () => send({ type: "dismiss", subject: state.shown });
$("camera").onclick = () =>
  isCameraOn() ? stopCapture("ended") : captureCamera().catch(({ message }) => notify(message));
