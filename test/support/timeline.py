"""Checks on when runs happened."""

import datetime
import json
from pathlib import Path

from support.sandbox import BEIJING
from support.stores import Row, stamp_seconds
from support.tidemark import Clock


def seconds(run: Row, column: str) -> float:
    return stamp_seconds(run[column])


def assert_no_overlap(runs: list[Row]) -> None:
    spans = sorted((run["started_at"], run["finished_at"]) for run in runs if run["started_at"])
    for (_, ended), (began, _) in zip(spans, spans[1:]):
        assert ended <= began


def read_trace(file: Path) -> list[tuple[str, int]]:
    """What the probe handler wrote as it began and ended: its own word, not job_log's."""
    lines = file.read_text().splitlines() if file.exists() else []
    return [(line.split()[0], int(line.split()[1])) for line in lines]


def assert_every_second_has_one_record(runs: list[Row]) -> None:
    """For an every-second job: its first attempts and its gaps tile the time, with none twice."""
    firsts = sorted((run for run in runs if run["attempt"] == 1), key=lambda run: run["due_at"])
    expected = seconds(firsts[0], "due_at")
    for run in firsts:
        assert seconds(run, "due_at") == expected, run
        expected += json.loads(run["result"])["count"] if run["status"] == "missed" else 1


def beijing_time(moment: float) -> str:
    return datetime.datetime.fromtimestamp(moment, BEIJING).strftime("%Y-%m-%d %H:%M:%S")


def coming(clock: Clock, time_of_day: str) -> float:
    """The next moment at which it is "HH:MM:SS" in Beijing."""
    hours, minutes, secs = map(int, time_of_day.split(":"))
    now = clock.now()
    return now + (hours * 3600 + minutes * 60 + secs - 8 * 3600 - now) % 86400


def move_to(clock: Clock, time_of_day: str) -> None:
    clock.advance(coming(clock, time_of_day) - clock.now())
