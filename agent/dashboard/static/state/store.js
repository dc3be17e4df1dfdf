// All the page's state. The other modules in this folder change it, and the panels only draw it.

export const nobody = () => ({ emotions: [], segments: [], strategy: null, changedAt: null });

export const state = {
  link: "connecting", // or starting, live, silent, down, full
  welcome: null, // what the server offers: landmarks, the rig, kinds of file
  status: null,
  restarts: 0, // how often the server or the agent has gone, and with it all that it knew of this page
  notice: "",
  panel: null, // the open details: reading or gestures

  // Who is shown
  takes: new Map(), // cameras, videos and files of all pages, by subject
  here: new Set(), // the subjects that have arrived and not left
  chosen: null, // the subject that the user asked for
  shown: null,
  person: nobody(), // the history of whoever is shown
  skeleton: null, // their latest joints
  capture: null, // this page's camera or video: {video, subject}
  picture: null, // its latest picture: {bitmap, landmarks}
  advice: "",
  isCameraSlow: false,
  lesson: null,

  // What is playing, and what is selected
  playing: null, // {id, words, gestures, more}, with times on the clock of `now`
  isSpeaking: false, // from its performance until it has `finished`
  progress: { word: -1, saying: false, gesture: -1 }, // how far it has come
  comparing: false,
  comparison: [], // an animation for each speaker
  selected: null, // the index of a gesture of `playing`, or of `comparison`
  asked: null, // the utterance or request that this page sent last
  attention: "idle", // what the agent does while it is not speaking
  landmark: 0, // what the controls describe
  avatar: null, // the fitting of an opened avatar
  isWholeBody: false, // whether the stage shows the agent down to its feet
};

const listeners = [];
const changed = new Set();

/** Seconds on the page's clock. */
export const now = () => performance.now() / 1000;

export const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

/** Listeners hear of all the changes of one event together, just after it. */
export function set(changes) {
  for (const [key, value] of Object.entries(changes)) {
    if (state[key] === value) continue;
    state[key] = value;
    if (!changed.size) queueMicrotask(flush);
    changed.add(key);
  }
}

/** Call `listener` now, and whenever one of these parts of the state changes. */
export function on(keys, listener) {
  listeners.push({ keys, listener });
  listener(state);
}

function flush() {
  const due = listeners.filter(({ keys }) => keys.some((key) => changed.has(key)));
  changed.clear();
  for (const { listener } of due) listener(state);
}

const NOTICE_MS = 9000;
let fading;

export function notify(notice) {
  set({ notice });
  clearTimeout(fading);
  fading = setTimeout(() => set({ notice: "" }), NOTICE_MS + 30 * notice.length);
}
