"""What the head and eyes do unasked: they nod to a speaker, look away to think, wander, and answer a person's cues."""

import numpy as np

from agent.animation import head
from agent.animation.activities import Activity
from agent.animation.base_motion import HEAD, BaseMotion
from agent.animation.randomness import Stream, events
from agent.arrays import Array
from agent.body.geometry import smoothstep
from agent.messages.sensing import CueName
from agent.messages.utterances import FaceMove, HeadMove

NOD_EVERY_S, NOD_AMOUNTS = 5.5, (0.45, 0.85)
LISTENING_TILT = 0.5
LOOK_EVERY_S = 3.5  # how often a thinker finds a new place to look at
THINKING_ASIDE, THINKING_UP = (0.35, 0.6), (-0.3, 0.35)  # ranges, for each metre ahead
FIXATION_EVERY_S = 1.1
FACE_SIZE = np.radians([2.5, 2])  # a listener's eyes wander over the other's face
LEAD_S, EYES_BEYOND = 0.6, 1.25  # idle eyes lead the head by the first, and turn further by the second
ANSWER_S = 1.0  # a cue that comes again within this gets no second answer
REACTION_S, SMILE_S, GREETING_S = 0.15, 2.5, 0.35


def moves(activity: Activity, times: Array) -> list[HeadMove]:
    """Returns the head's moves around `times`, which count from the activity's beginning."""
    made = []
    side = 1 if activity.seed % 2 else -1
    if activity.name == "listening":
        made.append(HeadMove(kind="tilt", word=None, start=0, end=np.inf, amount=side * LISTENING_TILT))
        for start, rng in events(activity.seed, Stream.NODS, times, NOD_EVERY_S):
            end = start + head.NOD_S * int(rng.integers(1, 4)) * rng.uniform(0.9, 1.1)
            made.append(HeadMove(kind="nod", word=None, start=start, end=end, amount=rng.uniform(*NOD_AMOUNTS)))
    elif activity.name == "thinking":
        looks = list(events(activity.seed, Stream.GAZES, times, LOOK_EVERY_S))
        ends = [start for start, _ in looks[1:]] + [np.inf]
        for (start, rng), end in zip(looks, ends, strict=True):
            direction = side * rng.uniform(*THINKING_ASIDE), rng.choice(THINKING_UP), 1.0
            made.append(HeadMove(kind="gaze", word=None, start=start, end=end, direction=direction))
    return made


def fixations(base_motion: BaseMotion, activity: Activity, times: Array) -> Array:
    """Returns the (T, 2) line of sight, which jumps from place to place."""
    found = list(events(activity.seed, Stream.FIXATIONS, times, FIXATION_EVERY_S))
    starts = np.array([start for start, _ in found])
    places = FACE_SIZE * np.array([rng.uniform(-1, 1, 2) for _, rng in found])
    if activity.name == "idle":
        places += EYES_BEYOND * base_motion.movement(activity, starts + LEAD_S)[:, HEAD][:, :2]
    latest = np.searchsorted(starts, times, "right") - 1
    arrived = smoothstep((times - starts[latest]) / head.SACCADE_S)[:, None]
    sight: Array = places[latest - 1] + arrived * (places[latest] - places[latest - 1])
    return sight


def answer(cue: CueName) -> tuple[list[HeadMove], list[FaceMove]]:
    """Returns the answer to a cue: a look at the person, with a nod, a smile or raised brows."""
    start, end = REACTION_S, REACTION_S + SMILE_S
    look = HeadMove(kind="gaze", word=None, start=0, end=end)
    smile = FaceMove(kind="smile", word=None, start=start, end=end, amount=0.85)
    brows = FaceMove(kind="question", word=None, start=start, end=start + GREETING_S)
    match cue:
        case "nod":
            return [look, HeadMove(kind="nod", word=None, start=start, end=start + 2 * head.NOD_S)], []
        case "smile":
            return [look], [smile]
        case "arrived" | "wave":
            return [look], [smile, brows]
        case "hand_raised" | "shake":
            return [look, HeadMove(kind="tilt", word=None, start=start, end=end / 2, amount=0.6)], [brows]
        case "left":
            return [], []
