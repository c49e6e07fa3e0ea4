"""The clock's sampling of quick groups, on a fake time."""

import pytest

from udfbridge._worker import clock as clocks
from udfbridge._worker.clock import DECODE, ENCODE, FUNCTION, Clock


def run(monkeypatch, function_nanos):
    """Groups that take 700 ns to decode and 200 to encode. Gives totals and how many were timed."""
    now = [0]
    monkeypatch.setattr(clocks, "perf_counter_ns", lambda: now[0])
    clock, sampled = Clock(), 0
    for timed, nanos in zip(clock.sampled(len(function_nanos)), function_nanos, strict=True):
        sampled += timed
        for spent, following in ((700, FUNCTION), (nanos, ENCODE)):
            now[0] += spent
            if timed:
                clock.enter(following)
        now[0] += 200
    clock.stop()
    assert sum(clock.totals) == now[0]
    return clock.totals, sampled


def test_few_quick_groups_are_timed_and_a_slow_one_among_them_counts(monkeypatch):
    costs = [100] * 5_000
    costs[1_234] = 9_000_000
    totals, sampled = run(monkeypatch, costs)
    assert sampled < 100
    assert totals[DECODE] == pytest.approx(700 * 5_000, rel=0.01)
    assert totals[FUNCTION] == pytest.approx(sum(costs), rel=0.01)
    assert totals[ENCODE] == pytest.approx(200 * 5_000, rel=0.01)


def test_every_slow_group_is_timed(monkeypatch):
    totals, sampled = run(monkeypatch, [200_000] * 10)
    assert (sampled, totals[:3]) == (10, [7_000, 2_000_000, 2_000])
