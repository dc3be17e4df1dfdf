// The socket to the page's server. It reconnects by itself, and knows whether the agent behind it is alive.
import { set, sleep, state } from "./store.js";

const LOOK_MS = 500;
const MAX_SILENT_LOOKS = 10; // they are counted, not timed, so that a tab that stalls does not blame the agent
const RETRY_MS = 700;
const MAX_FILE_BYTES = 128 << 20;

const handlers = new Map();
let socket;
let silentLooks = 0;
let runId = null;

/** Call `handler` with each message of this type. */
export function hear(type, handler) {
  handlers.set(type, [...(handlers.get(type) ?? []), handler]);
}

export function send(message) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

/** Gives the server's answer, or rejects with the cause. */
export async function upload(path, file) {
  if (file.size > MAX_FILE_BYTES) throw new Error(`it is over the limit of ${MAX_FILE_BYTES >> 20} MB`);
  const response = await fetch(path, { method: "POST", body: file }).catch(() => {
    throw new Error("the agent stopped while the file was being sent, so open it again");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export function connect() {
  let full = false;
  socket = new WebSocket(`ws://${location.host}/live${location.search}`);
  socket.onclose = () => {
    set({ link: full ? "full" : "down", status: null, restarts: state.restarts + 1 });
    runId = null;
    setTimeout(connect, RETRY_MS);
  };
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    if (message.type === "full") full = true;
    if (message.type === "welcome") set({ link: "starting", welcome: message });
    if (message.type === "status") noteStatus(message);
    for (const handler of handlers.get(message.type) ?? []) handler(message);
  };
}

function noteStatus(status) {
  if (runId && runId !== status.run_id) set({ restarts: state.restarts + 1 });
  runId = status.run_id;
  silentLooks = 0;
  set({ link: "live", status });
}

export const isLive = () => state.link === "live";

/** The agent speaks before it can sense, and frames that are sent meanwhile would be lost. */
export async function untilSensing(signal) {
  const isReady = () => isLive() && state.status.ready;
  if (isReady()) return;
  while (!isReady() && !signal?.aborted) await sleep(LOOK_MS / 1000);
  await sleep(LOOK_MS / 1000); // for the server to connect to it
}

setInterval(() => {
  silentLooks += 1;
  if (isLive() && silentLooks >= MAX_SILENT_LOOKS) set({ link: "silent", status: null });
}, LOOK_MS);
