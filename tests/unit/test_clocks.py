import time

import numpy as np
import pytest

from lallo.devices.stamps import StampMap
from lallo.wire.timeline import Timeline

TRUE_S = np.arange(0, 60, 0.04)


def errors_s(stamps_s, came_s=None):
    if came_s is None:
        came_s = TRUE_S + np.random.default_rng(0).exponential(0.01, len(TRUE_S))
    stamps = StampMap()
    ours_s = list(map(stamps.ours, stamps_s, np.maximum.accumulate(came_s)))
    return np.abs(ours_s - TRUE_S)


@pytest.mark.parametrize("offset_s", [-37, -0.25, 3600])
@pytest.mark.parametrize("drift", [-1e-4, 1e-4])
def test_offset_drift_and_jitter_are_taken_out(offset_s, drift):
    assert errors_s(offset_s + TRUE_S * (1 + drift))[25:].max() < 0.002


@pytest.mark.parametrize("step_s", [0.5, -0.5, -3600])
def test_a_step_costs_no_more_than_the_jitter(step_s):
    assert errors_s(TRUE_S + step_s * (TRUE_S > 30)).max() < 0.03


def test_a_step_back_that_hides_between_two_stamps_is_outgrown():
    errors = errors_s(TRUE_S - 0.03 * (TRUE_S > 30))
    assert errors[TRUE_S > 35].max() < 0.002


def test_the_backlog_after_a_stall_keeps_its_times():
    stalled = (TRUE_S > 20) & (TRUE_S < 30)
    assert errors_s(TRUE_S - 37, np.where(stalled, 30, TRUE_S)).max() < 1e-6


def test_stamps_that_stand_still_give_way_to_the_time_of_arrival():
    assert errors_s(0 * TRUE_S, TRUE_S).max() < 1e-6


def offset_after(timeline, offset_s, trips_s):
    for count, (there_s, back_s) in enumerate(trips_s):
        timeline.follow(count, count + there_s + offset_s, count + there_s + back_s)
    return timeline.now_s() - time.monotonic()


@pytest.fixture
def _stopped_clock(monkeypatch):
    monkeypatch.setattr(time, "monotonic", lambda: 10.0)
    monkeypatch.setattr(time, "time", lambda: 1010.0)


@pytest.mark.usefixtures("_stopped_clock")
def test_the_timeline_takes_the_quickest_way_there_and_the_quickest_back():
    trips_s = [(0.02, 0.3), (0.4, 0.02), (0.1, 0.5)]
    assert offset_after(Timeline(), 4600, trips_s) == pytest.approx(4600, abs=0.001)


@pytest.mark.usefixtures("_stopped_clock")
def test_on_the_timekeepers_host_slow_answers_and_a_step_move_nothing(monkeypatch):
    timeline = Timeline()
    monkeypatch.setattr(time, "time", lambda: 1010.5)
    assert offset_after(timeline, 1000, [(0.9, 0.001), (0.5, 0.002)]) == 1000
