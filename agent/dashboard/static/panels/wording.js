// Plain words for a gesture's fields.

export const HANDS = { rh: "the right hand", lh: "the left hand", "2h": "both hands" };

const VERBS = { drawing: "draws", shaping: "shapes", posturing: "models", placing: "places", indexing: "points" };

export const TECHNIQUES = {
  drawing: "Drawing traces the outline with a fingertip.",
  shaping: "Shaping moves the hands over the surface.",
  posturing: "Posturing makes the hands themselves the thing.",
  placing: "Placing sets the thing down in the air.",
  indexing: "Indexing points at where the thing is.",
};

export const KINDS = {
  iconic: "An iconic gesture pictures what is talked about.",
  deictic: "A deictic gesture points at a place, a direction or a person.",
  beat: "A beat is a small stroke that stresses a word.",
  metaphoric: "A metaphoric gesture pictures an idea as if it were a thing.",
  emblem: "An emblem has an agreed meaning, as a word has.",
};

/** The word or two under a gesture's word. */
export function markOf({ gesture, kind, name, technique }) {
  if (!gesture) return "no gesture";
  if (kind === "iconic") return VERBS[technique] ?? technique ?? kind;
  return kind === "deictic" ? "points" : (name ?? kind).replaceAll("_", " ");
}

export function describe(gesture) {
  const hands = HANDS[gesture.handedness];
  return gesture.gesture && hands ? `${markOf(gesture)} with ${hands}` : markOf(gesture);
}
