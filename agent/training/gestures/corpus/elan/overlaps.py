"""Which annotations overlap which spans of time."""

from bisect import bisect_left, bisect_right

from agent.errors import UserError
from agent.training.gestures.corpus.elan.annotations import Annotation

MAX_OVERLAPPING = 100


def merged(annotations: list[Annotation]) -> list[Annotation]:
    """Joins the annotations that overlap, as the two hands' do."""
    joined: list[Annotation] = []
    for note in sorted(annotations):
        if joined and note.start_ms < joined[-1].end_ms:
            joined[-1] = Annotation(joined[-1].start_ms, max(joined[-1].end_ms, note.end_ms))
        else:
            joined.append(note)
    return joined


def longest(spans: list[Annotation], annotations: list[Annotation]) -> list[Annotation | None]:
    """Returns the annotation that overlaps each span longest. The spans are in order, and don't overlap."""
    starts, ends = [span.start_ms for span in spans], [span.end_ms for span in spans]
    winners: list[Annotation | None] = [None] * len(spans)
    longest_ms = [-1.0] * len(spans)
    reaches = [range(bisect_right(ends, note.start_ms), bisect_left(starts, note.end_ms)) for note in annotations]
    if sum(map(len, reaches)) > len(annotations) + MAX_OVERLAPPING * len(spans):
        raise UserError(f"over {MAX_OVERLAPPING} annotations for one column overlap each other: move them apart")
    for note, reach in zip(annotations, reaches, strict=True):
        for i in reach:
            shared_ms = round(min(ends[i], note.end_ms) - max(starts[i], note.start_ms), 3)  # so that even parts tie
            if shared_ms > longest_ms[i]:
                winners[i], longest_ms[i] = note, shared_ms
    return winners


def overlapped(spans: list[Annotation], annotations: list[Annotation]) -> list[bool]:
    return [note is not None for note in longest(spans, merged(annotations))]


def outside(spans: list[Annotation], annotations: list[Annotation]) -> list[Annotation]:
    """Returns the annotations that lie within none of the spans, which are in order and don't overlap."""
    starts = [span.start_ms for span in spans]

    def within(note: Annotation) -> bool:
        i = bisect_right(starts, note.start_ms) - 1
        return i >= 0 and note.end_ms <= spans[i].end_ms

    return [note for note in annotations if not within(note)]
