"""How much of the motion is stroke, and how well it keeps to its plan: `python -m benchmarks.body TEXTS [SEEDS]`.

TEXTS has an utterance on each line. The sweep over bodies is the tests' own, on more bodies.
"""

import sys
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.linalg import norm

from agent.animation.poses import FPS
from agent.animation.timeline import Timeline, one_after_another
from agent.body import rig
from agent.body.avatar import parse_avatar
from agent.body.proportions import STANDARD, Body
from agent.messages.utterances import Utterance
from agent.planner.planner import Planner
from tests.animation import onlooker
from tests.animation.samples import playing
from tests.animation.test_sweep import STANCES, body_of, conversation, performed, random_build
from tests.body.avatars import vrm

BODIES_PER_SEED = 10
# Ordinary replies seldom point or depict, so these are said too.
TAGGED = [f"It is [point {where}] there." for where in ("left", "right", "up", "down", "ahead", "behind")]
TAGGED += [f"You can [{action}] do this." for action in ("open", "push", "twist", "throw", "stir", "spiral", "pour")]
TAGGED += [f"You will see a {thing}." for thing in ("round window", "tall tower", "wide arch", "small square box")]


def stroke_share(timeline: Timeline, seed: int) -> float:
    """Of both wrists' travel in the world, the share that a wrist makes during a stroke of its own."""
    wrists = performed(timeline, seed=seed).positions()[:, [rig.INDEX[f"{side}Hand"] for side in rig.SIDES]]
    steps = norm(np.diff(wrists, axis=0), axis=-1)
    times, stroking = (np.arange(len(steps)) + 0.5) / FPS, np.zeros(steps.shape, bool)
    for received, performance in timeline:
        for gesture in performance.gestures:
            during = (gesture.timing.stroke_start <= times - received) & (times - received <= gesture.timing.stroke_end)
            stroking[:, [rig.SIDES.index(side) for side in gesture.strokes]] |= during[:, None]
    return steps[stroking].sum() / steps.sum()


def errors(texts: list[str], seed: int) -> tuple[list[float], list[float]]:
    """The degrees by which each pointing finger misses, and the centimetres by which each depicting fingertip does."""
    planner, pointing, depicting = Planner(seed=seed), [], []
    for number, text in enumerate(texts):
        performance = planner.say(Utterance(text=text, stance=STANCES[(number + seed) % len(STANCES)]))
        animator = playing(performance, seed=seed)
        for gesture in performance.gestures:
            if gesture.name == "point":
                pointing.append(onlooker.misses(animator, gesture)[1])
            elif gesture.kind == "iconic":
                depicting.append(100 * onlooker.misses(animator, gesture)[0])
    return pointing, depicting


def sweep(seed: int) -> tuple[float, ...]:
    """Centimetres, in one conversation on one random body."""
    body = parse_avatar(vrm(**random_build(seed))).body
    frames = performed(conversation(seed), body, seed)
    places = frames.positions(body)
    from_body, between_hands = -onlooker.depth_in_body(frames, body).max(), onlooker.gap_between_hands(places).min()
    return 100 * from_body, 100 * between_hands, 100 * onlooker.foot_slide(places), 100 * onlooker.jumps(places).max()


def core_share(timeline: Timeline, body: Body) -> float:
    """The CPU time for each second of motion, asked for a frame at a time, as the VMC bridge does."""
    animator, began = playing(body=body), time.process_time()
    for (received, performance), (following, _) in pairwise(timeline):
        animator.follow(performance, received)
        for frame in range(round(received * FPS), round(following * FPS)):
            animator.frames(np.array([(frame + 0.5) / FPS]))
    return (time.process_time() - began) / following


def main(path: str, seed_count: str = "4") -> None:
    texts, seeds = Path(path).read_text().splitlines(), range(int(seed_count))
    timelines = [list(one_after_another(map(Planner(seed=seed).say, texts))) for seed in seeds]
    pointing, depicting = zip(*(errors(texts + TAGGED, seed) for seed in seeds), strict=True)
    from_body, between_hands, slides, jumps = zip(*map(sweep, range(BODIES_PER_SEED * len(seeds))), strict=True)
    figures = {
        "Stroke's share of the travel (%)": [100 * stroke_share(timelines[seed], seed) for seed in seeds],
        "Pointing error (degrees)": np.concatenate(pointing),
        "Depicting fingertip's error (cm)": np.concatenate(depicting),
        "Hand to body (cm)": from_body,
        "Hand to hand (cm)": between_hands,
        "Foot slide (cm)": slides,
        "Jump (cm)": jumps,
        "Share of a core, standard body (%)": [100 * core_share(timelines[0][:10], STANDARD)],
        "Share of a core, another body (%)": [100 * core_share(timelines[0][:10], body_of("big-handed"))],
    }
    print("| What | Cases | Least | Median | Most |\n|---|---|---|---|---|")
    for name, values in figures.items():
        print(f"| {name} | {len(values)} | {min(values):.2f} | {np.median(values):.2f} | {max(values):.2f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
