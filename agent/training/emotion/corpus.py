"""Reads a table of labels, and the motion that it names."""

import logging
from collections import Counter
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path, PurePosixPath
from typing import Self

import numpy as np

from agent.arrays import Array
from agent.errors import UserError
from agent.files import within
from agent.motion.files.bvh import Clip
from agent.motion.files.opening import FileMotion
from agent.motion.mesh_rotation import MeshRotation
from agent.motion.skeleton import TIME, Motion
from agent.motion.timeouts import GAP_S
from agent.sensing.arrays import Indices
from agent.sensing.manifest import MAX_CLASSES
from agent.streams.files import read_motion
from agent.tables import Row, clean, column_name, folded, parse_clock, read_table, to_number
from agent.training.progress import progress

log = logging.getLogger(__name__)

# Activation and valence for labels that come with no ratings. They are model-authored, after the circumplex of affect.
NOMINAL = {
    **dict.fromkeys(("positive", "joy", "happy", "happiness", "amusement", "pride", "excited"), (0.6, 0.7)),
    **dict.fromkeys(("agitated", "anger", "angry", "fear", "afraid", "disgust", "frustrated"), (0.7, -0.7)),
    **dict.fromkeys(("sad", "sadness", "shame", "bored"), (-0.6, -0.6)),
    **dict.fromkeys(("calm", "relaxed", "relief", "content"), (-0.5, 0.4)),
    **dict.fromkeys(("surprise", "surprised"), (0.8, 0.2)),
    "subdued": (-0.6, -0.3),
    "neutral": (0.0, 0.0),
}
SHORTEST_S = 0.5
SLACK_S = 1.0  # a time that was rounded may lie this far outside the motion
UNRATED = "nominal, model-authored"

Range = tuple[float, float]

_SECONDS = ("", " s", " sec", " secs", " seconds", " time", " time s", " time sec", " time seconds")
_EVIDENT_SCALES = ((1, 5), (1, 9), (0, 10), (0, 100))  # not 1 to 7, which is also 1 to 9 with no high ratings
_ALIASES = {
    "file": ("file name", "path", "file path", "files", "motion file"),
    "subject": ("participant", "participant id", "subject id", "person", "actor", "performer", "speaker"),
    "label": ("labels", "class", "category"),
    "activation": ("arousal",),
    "valence": ("pleasure", "pleasantness"),
    "start_s": tuple(f"{word}{unit}" for word in ("start", "begin", "onset", "from", "t start") for unit in _SECONDS),
    "end_s": tuple(f"{word}{unit}" for word in ("end", "stop", "offset", "to", "t end") for unit in _SECONDS),
}
_COLUMNS = (*_ALIASES, "partner_file", "emotion", "corpus")
_PLACE_IN_TAKE = "take_start_s"  # where an exported clip lay in its take, as the MPI corpus notes: not a `start_s`
_VITAL = ("file", "subject", "start_s", "end_s")  # without the last two, a row would silently label its whole file
_OPTIONAL = ("activation", "valence", "start_s", "end_s", "partner_file", "emotion", "corpus")


@dataclass
class Recording:
    """One labelled stretch of one person's motion."""

    path: Path
    subject: str
    label: int
    kind: str  # a finer label, such as "joy" within "positive"
    rows: Array
    partner: Path | None = None
    corpus: str = ""  # which collection it comes from, where LABELS.csv joins several
    faces: Array | None = None  # (T, FACE), if it has any

    @property
    def with_faces(self) -> Array:
        """The rows, each followed by its face if there are any. Only sensing and teaching use the faces."""
        return self.rows if self.faces is None else np.hstack([self.rows, self.faces])

    @property
    def seconds(self) -> float:
        return float(np.diff(self.rows[:, TIME]).clip(0, GAP_S).sum())


@dataclass
class Corpus:
    classes: dict[str, tuple[float, float]]  # activation and valence
    coordinates: str  # where those come from
    recordings: list[Recording]

    @property
    def subjects(self) -> list[str]:
        return sorted({recording.subject for recording in self.recordings})

    def split(self, subject: str) -> tuple[Self, Self]:
        """Gives the other subjects' recordings, and then this one's."""
        others = [recording for recording in self.recordings if recording.subject != subject]
        own = [recording for recording in self.recordings if recording.subject == subject]
        return replace(self, recordings=others), replace(self, recordings=own)


def read_corpus(
    path: Path,
    classes: int | None = None,
    *,
    scale: Range | None = None,
    fps: float | None = None,
    mapping: Path | None = None,
    up: str | None = None,
) -> Corpus:
    """`classes` clusters the ratings into that many. With labels, one class more splits off the emotion `neutral`."""
    columns, rows = _read_labels(path)
    rated = {"activation", "valence"} <= set(columns)
    labelled = "label" in columns and any(row.cells["label"] for row in rows)
    if not {"file", "subject"} <= set(columns) or not (rated or labelled) or not rows:
        raise UserError(f"{path} needs rows with `file`, `subject`, and `label` or `activation` and `valence`")
    for row in rows:
        for column in ("file", "subject", *(["label"] if labelled else [])):
            if not row.cells[column]:
                raise UserError(f"{row.place}: `{column}` is empty: fill it in or remove the row")
    ratings = _ratings(rows, scale, required=not labelled) if rated else None

    kinds = [column_name(row.cells.get("emotion", "")) for row in rows]
    labels = _spelled_alike([row.cells["label"] for row in rows]) if labelled else []
    if ratings is not None and (not labelled or classes not in (None, len(set(labels)))):
        labels = _cluster(ratings, classes or 3)
    elif classes == len(set(labels)) + 1 and "neutral" in kinds:
        labels = ["neutral" if kind == "neutral" else label for label, kind in zip(labels, kinds, strict=True)]
    names = list(dict.fromkeys(labels))
    if classes not in (None, len(names)):
        raise UserError(f"{path} has {len(names)} labels and no ratings to cluster into {classes}: leave out --classes")
    if len(names) > MAX_CLASSES or max(map(len, names)) > 128:
        raise UserError(f"{path} is over the limit of {MAX_CLASSES} labels of 128 characters: group or shorten them")

    places, source = [NOMINAL.get(folded(name), (0.0, 0.0)) for name in names], UNRATED
    if ratings is not None:
        known = [ratings[(np.array(labels) == name) & ~np.isnan(ratings).any(1)] for name in names]
        if unrated := [name for name, own in zip(names, known, strict=True) if not len(own)]:
            raise UserError(f"{path} rates no row of {unrated[0]}: rate one, or remove the two columns of ratings")
        places = [(round(float(own[:, 0].mean()), 3), round(float(own[:, 1].mean()), 3)) for own in known]
        source = "centres of the corpus's ratings"
    subjects = _spelled_alike([row.cells["subject"] for row in rows])
    # Many rows may label parts of one long take, which is then read once.
    read = lru_cache(8)(partial(read_motion, fps=fps, mapping=mapping, up=up))
    earliest: dict[str, float] = {}
    for row in rows:
        if times := [time for time in _times(row) if time is not None]:
            earliest[row.cells["file"]] = min(*times, earliest.get(row.cells["file"], np.inf))
    recordings = []
    for row, subject, label, kind in progress(list(zip(rows, subjects, labels, kinds, strict=True)), "Reading"):
        file, partner = _find(path.parent, row.cells["file"]), row.cells.get("partner_file")
        start_s, end_s = _times(row)
        with within(row.place):
            motion = _person(read(file), subject, file)
            part = _part(motion, start_s, end_s, earliest.get(row.cells["file"], 0))
        partner_file = _find(path.parent, partner) if partner else None
        faces = None if motion.face is None else motion.face[part]
        frames, faces = MeshRotation().push(motion.rows[part], faces, motion.camera)
        recording = Recording(
            file, subject, names.index(label), kind, frames, partner_file, row.cells.get("corpus", ""), faces
        )
        if recording.seconds < SHORTEST_S:
            raise UserError(f"{row.place}: {file} gives under {SHORTEST_S} s of motion: remove the row")
        recordings.append(recording)
    return Corpus(dict(zip(names, places, strict=True)), source, recordings)


def _read_labels(path: Path) -> tuple[list[str], list[Row]]:
    columns, rows = read_table(path, (*_COLUMNS, _PLACE_IN_TAKE), _ALIASES, vital=_VITAL)
    for row in rows:
        for column in _OPTIONAL:
            if row.cells.get(column) in ("NA", "N/A", "n/a", "NaN", "nan"):  # as R, people and NumPy leave a cell empty
                row.cells[column] = ""
    if ("activation" in columns) != ("valence" in columns):
        log.warning("%s: ratings need both `activation` and `valence`, so the one that is there is not used", path)
    lengths = [name for name in columns if name.startswith(("dur", "len"))]
    if lengths and "start_s" in columns and "end_s" not in columns:
        raise UserError(f"{path} has `start_s` and `{lengths[0]}`: add their sum, in seconds, as the column `end_s`")
    _check_unread(path, [name for name in columns if name not in _COLUMNS], rows)
    return columns, rows


def _check_unread(path: Path, unread: list[str], rows: list[Row]) -> None:
    """Rows that differ only in their label and in unread columns must have their times in those columns."""
    if not unread:
        return
    names = ", ".join(f"`{name}`" for name in unread[:20])
    log.info("%s: not using %s", path, names)
    labels: dict[tuple[str, ...], str] = {}
    for row in rows:
        part = tuple(row.cells.get(column, "") for column in _VITAL)
        label = row.cells.get("label", "").casefold()
        if labels.setdefault(part, label) != label and not (row.cells.get("start_s") or row.cells.get("end_s")):
            raise UserError(
                f"{row.place} gives a whole file a second label: if its times are among {names}, "
                "name those columns `start_s` and `end_s`"
            )


def _spelled_alike(cells: list[str]) -> list[str]:
    """Cells that are the same when folded take their commonest spelling."""
    spelling = {folded(cell): cell for cell, _ in reversed(Counter(cells).most_common())}
    return [spelling[folded(cell)] for cell in cells]


def _ratings(rows: list[Row], scale: Range | None, required: bool) -> Array | None:
    """Returns (N, 2) ratings from -1 to 1, with NaN for an empty cell."""
    columns = "activation", "valence"
    ratings = np.array([[row.number(c) if required or row.cells[c] else np.nan for c in columns] for row in rows])
    if np.isnan(ratings).all(0).any():
        return None
    least, most = np.nanmin(ratings), np.nanmax(ratings)
    if scale and not (scale[0] <= least and most <= scale[1] and 0 < scale[1] - scale[0] < np.inf):
        raise UserError(f"the ratings run from {least:g} to {most:g}: give a --scale LOW HIGH that holds them")
    scales = []
    for name, values in zip(columns, ratings.T, strict=True):
        if not (found := scale or _evident_scale(ratings) or _evident_scale(values)):
            raise UserError(
                f"the ratings run from {least:g} to {most:g}, which more than one scale would hold: "
                "give the ends of theirs, as in --scale 1 9"
            )
        low, high = found
        log.info("reading `%s` on a scale from %g to %g%s", name, low, high, "" if scale else "; --scale changes it")
        scales.append((low, high))
    lows, highs = np.transpose(scales)
    scaled: Array = 2 * (ratings - lows) / (highs - lows) - 1
    return scaled


def _evident_scale(ratings: Array) -> Range | None:
    """Returns the scale of ratings that lie within -1 to 1 or 0 to 1, or that reach both ends of a usual one."""
    least, most = float(np.nanmin(ratings)), float(np.nanmax(ratings))
    if -1 <= least < 0 and most <= 1:
        return -1, 1
    if 0 <= least < 0.5 < most <= 1:
        return 0, 1
    ends = np.floor(least), np.ceil(most)  # the means of several raters seldom reach the ends themselves
    return ends if ends in _EVIDENT_SCALES or -ends[0] == ends[1] > 0 else None


def _cluster(ratings: Array, count: int) -> list[str]:
    """K-means classes (Yang & Narayanan, section 4.2), named after the nearest nominal ones."""
    from scipy.optimize import linear_sum_assignment
    from sklearn.cluster import KMeans

    if np.isnan(ratings).any():
        raise UserError("clustering needs both ratings in every row: fill them in, or leave out --classes")
    if len(np.unique(ratings, axis=0)) < count:
        raise UserError(f"the ratings take fewer than {count} different values: lower --classes")
    fit = KMeans(count, n_init=10, random_state=0).fit(ratings)
    known = ("positive", "agitated", "subdued", "calm", "neutral", "sad")[: max(count, 3) + (count > 3)]
    distances = np.square(fit.cluster_centers_[:, None] - [NOMINAL[name] for name in known]).sum(2)
    names = {cluster: known[place] for cluster, place in zip(*linear_sum_assignment(distances), strict=True)}
    return [names.get(cluster, f"class-{cluster + 1}") for cluster in fit.labels_]


def _find(folder: Path, written: str) -> Path:
    """Windows and macOS find a file whatever its letter case and Unicode form, so a table from there does not mind."""
    path = folder
    for part in PurePosixPath(written.replace("\\", "/")).parts:
        alike = [] if (path / part).exists() or not path.is_dir() else list(path.iterdir())
        alike = [entry for entry in alike if clean(entry.name).casefold() == part.casefold()]
        path = alike[0] if len(alike) == 1 else path / part
    return path


def _person(people: list[Motion], subject: str, file: Path) -> Motion:
    named = [one for one in people if len(people) == 1 or clean(one.subject).casefold() == subject.casefold()]
    if not named:
        raise UserError(f"{file} holds {', '.join(clean(one.subject) for one in people)}: name one as `subject`")
    return named[0]


def _times(row: Row) -> tuple[float | None, float | None]:
    start_s, end_s = (_seconds(row, column) if row.cells.get(column) else None for column in ("start_s", "end_s"))
    if end_s is not None and end_s <= (start_s or 0):
        raise UserError(f"{row.place}: `end_s` is not after `start_s`: correct one of them")
    return start_s, end_s


def _seconds(row: Row, column: str) -> float:
    """Reads a number, or hours, minutes and seconds as ELAN writes them."""
    text = row.cells[column]
    if np.isnan(seconds := parse_clock(text) if ":" in text else to_number(text.removesuffix("s").strip())):
        raise UserError(f"{row.place}: `{column}` is {text!r}: write seconds, such as 90.5 or 00:01:30.5")
    if seconds < 0:
        raise UserError(f"{row.place}: `{column}` is negative: write seconds from the start of the file")
    return seconds


def _file_start(motion: Motion) -> float:
    """Gives the time of the file's first frame, which may be one that was left out."""
    if isinstance(motion, Clip):
        return 0
    return float((motion.opening if isinstance(motion, FileMotion) and len(motion.opening) else motion.rows)[0, TIME])


def _part(motion: Motion, start_s: float | None, end_s: float | None, earliest_s: float) -> slice | Indices:
    """Finds the rows between two times, on the clock that `frames` prints.

    Recorded frames keep the sender's clock, which may start anywhere. If the table's earliest time for the file is
    before that start, then the table counts from the first frame.
    """
    t = motion.rows[:, TIME]
    if (start_s is None and end_s is None) or not len(t):
        return slice(None)
    since_first = np.r_[0, np.diff(t).clip(0).cumsum()]  # a clock that restarts goes on counting
    start = _file_start(motion)
    on_own_clock = 0 <= start < earliest_s + SLACK_S
    clock = since_first + (t[0] if on_own_clock else t[0] - start)
    for column, time in (("start_s", start_s), ("end_s", end_s)):
        if time is not None and time > clock[-1] + SLACK_S:
            raise UserError(
                f"`{column}` is {time:g}, but the motion ends at {clock[-1]:.2f} s: write seconds within it"
            )
    return np.flatnonzero((clock >= (start_s or 0) - 1e-6) & (clock <= (end_s or np.inf) + 1e-6))
