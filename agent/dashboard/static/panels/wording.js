// Plain words for a gesture's fields.

export const HANDS = { rh: "the right hand", lh: "the left hand", "2h": "both hands" };

const VERBS = { drawing: "draws", shaping: "shapes", posturing: "models", placing: "places", indexing: "points" };

const MARKS = { deictic: "points", beat: "stresses", metaphoric: "pictures it" };

const TECHNIQUES = {
  drawing: "Drawing traces the outline with a fingertip.",
  shaping: "Shaping moves the hands over the surface.",
  posturing: "Posturing makes the hands themselves the thing.",
  placing: "Placing sets the thing down in the air.",
  indexing: "Indexing points at where the thing is.",
};

const KINDS = {
  iconic: "An iconic gesture pictures what is talked about.",
  deictic: "A deictic gesture points at a place, a direction or a person.",
  beat: "A beat is a small stroke that stresses a word.",
  metaphoric: "A metaphoric gesture pictures an idea as if it were a thing.",
  emblem: "An emblem has an agreed meaning, as a word has.",
};

// The planner names them after the signs of American Sign Language's alphabet.
const HANDSHAPES = {
  "ASL-A": "fist, thumb beside",
  "ASL-B": "flat hand",
  "ASL-bent-B": "bent flat hand",
  "ASL-C": "curved hand",
  "ASL-small-C": "thumb and finger apart",
  "ASL-F": "ring of thumb and finger",
  "ASL-G": "index finger",
  "ASL-H": "two fingers",
  "ASL-L": "thumb and index finger",
  "ASL-O": "round hand",
  "ASL-flat-O": "pinch",
  "ASL-S": "fist",
  "ASL-V": "two fingers apart",
  "ASL-W": "three fingers",
  "ASL-Y": "thumb and little finger",
  "ASL-4": "four fingers",
  "ASL-5": "spread hand",
  "ASL-bent-5": "claw",
  "ASL-10": "thumb up",
};
const VALUES = new Map(Object.entries({ ...HANDS, ...HANDSHAPES, true: "yes", false: "no" }));

/** A value of one of the network's choices. */
export const plainValue = (value) => VALUES.get(String(value))?.replace("the ", "") ?? value;

/** Such a gesture has a technique too, but it pictures a deed and has no outline to trace. */
const isAction = ({ kind, name }) => kind === "iconic" && Boolean(name) && name !== "thing";

/** What kind of gesture it is, in a sentence or two. */
export function meaningOf(gesture) {
  if (!gesture.gesture) return [];
  const showsShape = gesture.kind === "iconic" && !isAction(gesture);
  return [KINDS[gesture.kind], showsShape && TECHNIQUES[gesture.technique]].filter(Boolean);
}

/** The word or two under a gesture's word. */
export function markOf(gesture) {
  const { kind, name, technique } = gesture;
  if (!gesture.gesture) return "no gesture";
  if (isAction(gesture)) return "acts it out";
  if (kind === "iconic") return VERBS[technique] ?? technique ?? kind;
  if (kind === "emblem") return name?.replaceAll("_", " ") ?? kind;
  return MARKS[kind] ?? kind;
}

export function describe(gesture) {
  const hands = HANDS[gesture.handedness];
  if (!gesture.gesture || !hands) return markOf(gesture);
  return `${gesture.kind === "emblem" ? `signs “${markOf(gesture)}”` : markOf(gesture)} with ${hands}`;
}
