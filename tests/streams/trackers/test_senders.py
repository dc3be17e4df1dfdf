import pytest

from agent.streams.trackers.senders import Clock, CounterClock, SenderNumbers


def test_senders_on_one_host_soon_get_numbers_of_their_own():
    numbers = SenderNumbers()
    rounds = [[numbers.of(("h", port), i / 60) for port in (1, 2, 3)] for i in range(5)]
    assert rounds[2] == rounds[3] == rounds[4]
    assert (rounds[4][0], set(rounds[4])) == (0, {0, 1, 2})


def test_a_sender_with_a_new_port_for_every_datagram_keeps_its_number():
    numbers = SenderNumbers()
    assert {numbers.of(("h", port), port / 60) for port in range(2000)} == {0}


def test_a_number_is_free_again_once_its_sender_has_gone():
    numbers = SenderNumbers()
    assert [numbers.of((host, 1), now) for host, now in [("a", 0), ("b", 1), ("b", 2.5), ("c", 3), ("a", 3.1)]] == [
        0,
        1,
        1,
        0,
        2,
    ]


def test_arrival_carries_on_from_a_stamp_that_is_missing_or_stuck():
    clock = Clock()
    times = [clock.time(stamp, now) for stamp, now in [(7, 50), (7, 50.02), (float("nan"), 50.05), (7, 50.5), (3, 51)]]
    assert times == pytest.approx([7, 7, 7.05, 7.5, 3])


def test_a_counter_that_skips_repeats_or_restarts():
    clock = CounterClock(100)
    times = [
        clock.read(index, now) for index, now in [(500, 9), (501, 9), (501, 9), (504, 9), (503, 9), (1, 9.3), (2, 9.3)]
    ]
    assert times == pytest.approx([9, 9.01, 9.01, 9.04, 9.03, 9.34, 9.35])
