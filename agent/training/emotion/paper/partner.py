"""Recognising a person's emotion from their partner's motion (Yang & Narayanan, section 7)."""

from dataclasses import replace
from pathlib import Path

from agent.errors import UserError
from agent.motion.skeleton import TIME
from agent.streams.files import read_motion
from agent.training.emotion.corpus import SHORTEST_S, Corpus, Recording
from agent.training.emotion.evaluation.folds import Fold


def swap(corpus: Corpus, fps: float | None = None, mapping: Path | None = None, up: str | None = None) -> Corpus:
    """Gives the same subjects and labels, with what each one's partner did meanwhile."""
    return replace(corpus, recordings=[_swap(recording, fps, mapping, up) for recording in corpus.recordings])


def _swap(own: Recording, fps: float | None, mapping: Path | None, up: str | None) -> Recording:
    if not own.partner:
        raise UserError(f"--partner needs a `partner_file` in every row, and {own.path} has none: fill it in")
    people = read_motion(own.partner, fps=fps, mapping=mapping, up=up)
    alone = len(people) == 1
    people = [one for one in people if alone or one.subject.casefold() != own.subject.casefold()]
    if len(people) != 1 or (alone and own.partner.samefile(own.path)):
        raise UserError(f"{own.partner} must hold one person other than {own.subject}: correct `partner_file`")
    rows, t = people[0].rows, own.rows[:, TIME]
    rows = rows[(rows[:, TIME] >= t.min()) & (rows[:, TIME] <= t.max())]
    other = replace(own, path=own.partner.resolve(), partner=own.path.resolve(), rows=rows)
    if other.seconds < SHORTEST_S:
        raise UserError(f"{own.partner} overlaps {own.path} for under {SHORTEST_S} s: put both on one clock")
    return other


def apart(fold: Fold) -> Fold:
    """Drops the training rows of a swapped corpus in which a left-out subject is the one who moves."""
    own = {recording.partner for recording in fold.test.recordings}
    others = [recording for recording in fold.train.recordings if recording.path not in own]
    if not others:
        raise UserError(f"every other row has {fold.name} as its partner: --partner needs two pairs of people or more")
    return fold._replace(train=replace(fold.train, recordings=others))
