"""How the agent gestures at one moment: its speaker's habits, under a stance, perhaps aligned with the user."""

import logging
from pathlib import Path
from typing import NamedTuple

from agent import models
from agent.errors import UserError
from agent.messages.gestures import Expressivity
from agent.planner.datafiles import by_name, read_rows, read_values, within
from agent.planner.gnetic.speakers import Speakers
from agent.planner.gnetic.vocabulary import AVERAGE
from agent.planner.movement import MAX_EXTENT, MIN_EXTENT
from agent.planner.stance import RANGES, Stance, User

log = logging.getLogger(__name__)

ALIGNMENT = 0.5  # the agent goes this part of the way to the user's size and tempo, on a log scale


class Habits(NamedTuple):
    """What a speaker does in an utterance, beyond GNetIc's choices. The defaults change nothing."""

    extent: float = 1.0
    speed: float = 1.0
    rate: float = 1.0  # multiplies the odds of each gesture that GNetIc does not decide
    share: float = 0.0  # of the speech that the arms take part in; beats make up what the others leave
    hand: str = "right"  # for what one hand does
    both: float = 0.0  # the probability that a run of beats, or a gesture for `either`, uses both hands


class Manner(NamedTuple):
    speaker: str
    habits: Habits
    stance: str
    stance_rate: float
    expressivity: Expressivity  # of the habits, the stance and the alignment together
    gestures: bool  # false turns the arms off
    pace: float = 1.0  # of the voice


class HabitTable:
    """`habits.csv`. A speaker with no row has the habits of `average`, and the hand that its network prefers."""

    def __init__(self, model: Path | None, speakers: Speakers) -> None:
        path, self._speakers = models.find(model, "habits.csv"), speakers
        self._habits = {
            name.casefold(): Habits(
                within(row, "extent", *RANGES["extent"]),
                within(row, "speed", *RANGES["speed"]),
                within(row, "rate", 0.001, 1000),
                within(row, "share", 0, 1),
                min(read_values(row.place, "hand", row.cells["hand"] or "right", ("left", "right"))),
                within(row, "both", 0, 1),
            )
            for name, row in by_name(read_rows(path, ["speaker", *Habits._fields]), "speaker").items()
        }
        strangers = self._habits.keys() - map(str.casefold, speakers.names)
        if strangers and path.parent != models.SHIPPED:
            log.warning("%s names speakers that the model lacks: %s", path, ", ".join(sorted(strangers)))
        if AVERAGE not in self._habits:
            raise UserError(f"{path} has no `{AVERAGE}` speaker: add it, for the speakers that have no row")

    def of(self, speaker: str) -> Habits:
        if own := self._habits.get(speaker.casefold()):
            return own
        hands = self._speakers.network(speaker).posterior("handedness", {})
        return self._habits[AVERAGE]._replace(hand="left" if hands["lh"] > hands["rh"] else "right")


def express(stance: Stance, habits: Habits, follow: User | None) -> Expressivity:
    extent, speed = habits.extent, habits.speed
    if follow:
        extent *= min(max(follow.extent, 0.5), 2) ** ALIGNMENT
        speed *= min(max(follow.tempo, 0.5), 2) ** ALIGNMENT
    return stance.expressivity if extent == speed == 1 else scaled(stance.expressivity, extent, speed)


def scaled(expressivity: Expressivity, extent: float, speed: float = 1.0) -> Expressivity:
    extent = min(max(expressivity.extent * extent, MIN_EXTENT), MAX_EXTENT)
    return Expressivity(
        round(extent, 3), round(expressivity.speed * speed, 3), expressivity.fluidity, expressivity.power
    )
