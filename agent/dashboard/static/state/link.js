// The socket to the page's server. It reconnects by itself, and knows whether the agent behind it is alive.
import { set, state } from "./store.js";

const SILENCE_MS = 3500; // the agent sends `status` every second
const RETRY_MS = 700;

const handlers = new Map();
let socket;
let silence;

/** Call `handler` with each message of this type. */
export function hear(type, handler) {
  handlers.set(type, [...(handlers.get(type) ?? []), handler]);
}

export function send(message) {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

export function connect() {
  let full = false;
  socket = new WebSocket(`ws://${location.host}/live`);
  socket.onclose = () => {
    lose(full ? "full" : "down");
    setTimeout(connect, RETRY_MS);
  };
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    if (message.type === "full") full = true;
    if (message.type === "welcome") set({ link: "starting", welcome: message });
    if (message.type === "status") {
      set({ link: "live", status: message });
      clearTimeout(silence);
      silence = setTimeout(() => lose("silent"), SILENCE_MS);
    }
    for (const handler of handlers.get(message.type) ?? []) handler(message);
  };
}

function lose(link) {
  clearTimeout(silence);
  set({ link, status: null });
}

export const isLive = () => state.link === "live";
