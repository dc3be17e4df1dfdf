from types import SimpleNamespace

import pytest

from agent.errors import MessageError
from agent.live.feed import Feed
from agent.live.subjects import Names
from agent.motion.skeleton import Motion
from agent.motion.subject_names import is_anonymous
from agent.streams import names
from agent.streams.names import NameRegistry
from agent.streams.sources import Source


def heard(*events):
    registry = NameRegistry()
    holders = [registry.holder(key, "P", now) for key, now in events]
    return [(holder.name, holder.visit) for holder in holders]


def test_two_bodies_at_once_keep_their_names_when_the_first_leaves():
    assert heard(("a", 0), ("b", 0.1), ("a", 0.2), ("b", 0.3), ("b", 9)) == [("P", 0), ("P-2", 0)] * 2 + [("P-2", 0)]


def test_a_name_that_passes_on_is_a_new_visit_each_time():
    first, second, again, back = heard(("a", 0), ("b", 3), ("b", 8), ("a", 12))
    assert first == ("P", 0)
    assert second == again
    assert (second[0], back[0]) == ("P", "P")
    assert len({first[1], second[1], back[1]}) == 3


def test_an_id_that_replaces_another_at_once_soon_has_the_name():
    _, waiting, promoted, later, third = heard(("a", 0), ("b", 0.02), ("b", 0.6), ("b", 0.7), ("c", 0.8))
    assert (waiting, promoted[0], third[0]) == (("P-2", 0), "P", "P-2")
    assert promoted == later
    assert 0 != promoted[1] != third[1] != 0


def test_names_are_limited_until_they_expire(monkeypatch):
    monkeypatch.setattr(names, "MAX_NAMES", 2)
    registry = NameRegistry()
    registry.holder(1, "a", 0), registry.holder(2, "b", 5)
    with pytest.raises(MessageError, match="limit"):
        registry.holder(3, "c", 6)
    registry.expire(1)
    assert registry.holder(3, "a", 6).visit == 0


def test_feeds_share_the_names_and_stamp_each_frame_with_its_visit(monkeypatch):
    monkeypatch.setattr("agent.live.feed.time", clock := SimpleNamespace())
    got, shared = [], Names(["P01"])
    backlog = SimpleNamespace(add=lambda motion, _: got.append((motion.subject, motion.visit > 0)))
    one, other = (Feed(Source.parse(url), shared, backlog) for url in ("vmc://:1?subject=P01", "vmc://:2"))
    for now, feed, own, body in [(0, one, "7", 0), (0.1, other, "P01", 0), (0.2, one, "7", 0), (4, one, "7", 1)]:
        clock.perf_counter = lambda now=now: now
        feed.frame(Motion(own, None), body)
    assert got == [("P01", False), ("P01", False), ("P01", True)]  # P01-2 is another process's


@pytest.mark.parametrize(("first", "second"), [("P02", "p02"), ("Zo\u00eb", "Zoe\u0308")])
def test_two_spellings_of_a_name_are_one_name(first, second):
    registry = NameRegistry()
    assert [registry.holder(name, name, 0).name for name in (first, second)] == [first, f"{second}-2"]
    assert Names([first]).serves(second)
    assert all(Names([f"{n}/7"]).serves(first) == Names([f"{n}/7"]).serves(second) for n in range(1, 8))


def test_a_trackers_default_name_is_nobodys_own():
    assert all(map(is_anonymous, ["Char00", "Skeleton 001", "Skeleton", "Skeleton_002-2", "KinectMocap0"]))
    assert not any(map(is_anonymous, ["Charlie", "P01", "Skeleton Ada"]))
