"""Three nodes, 100 every-second jobs and a sharded pull, and the disasters that they must survive.

Each drill checks the records, and returns how many seconds each disaster held the jobs up.
"""

import contextlib
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any, Callable, Iterator

from support.cluster import Cluster
from support.mariadb import MariaDb
from support.orders import HANDLER, Rig, ago
from support.sandbox import Sandbox
from support.stores import MysqlStore, Row
from support.tidemark import LIVE, Tidemark, wait_for
from support.timeline import (assert_every_second_has_one_record, assert_no_overlap, read_trace,
                              seconds)

JOBS = [f"job-{number:03}" for number in range(100)]
FROZEN_SECONDS = 15
MOST_DELAY_SECONDS = 10
EVERY_SECOND = "* * * * * ?"

Delays = dict[str, float]


class Drill:
    def __init__(self, tm: Tidemark, sandbox: Sandbox, **fields: Any) -> None:
        self.tm, self.cluster, self.rig = tm, Cluster(tm), Rig(tm, sandbox)
        for shop in sandbox.shops():
            sandbox.plant(shop["seller_id"], 10, created=ago(600), step_seconds=10)
        sandbox.switch(latency_ms=100)
        self.cluster.start(taobao=self.rig.section, jobs=[
            {"name": "pull", "handler": HANDLER, "cron": EVERY_SECOND, "coalesce": True,
             "sharded": True, "params": {"backSeconds": 60}},
            {"name": "long", "handler": "sleep", "sharded": True, "params": {"ms": 600_000}},
            *({"name": job, "handler": "probe", "cron": EVERY_SECOND,
               "params": {"ms": 100, "trace": str(tm.folder / job)}, **fields} for job in JOBS)])
        tm.sql("CREATE TABLE watermark_move (was DATETIME, became DATETIME)")
        tm.sql("CREATE TRIGGER note_move AFTER UPDATE ON taobao_shop FOR EACH ROW INSERT INTO"
               " watermark_move VALUES (OLD.next_schedule_time, NEW.next_schedule_time)")
        self.cluster.spread("long")
        self.settle()

    def now(self) -> str:
        return self.tm.sql("SELECT UTC_TIMESTAMP(3) AS now")[0]["now"]

    def await_watermarks_past(self, stamp: str) -> None:
        wait_for(lambda: not self.tm.sql("SELECT 1 FROM taobao_shop WHERE next_schedule_time < ?",
                                         stamp), 90)

    def settle(self) -> None:
        """Waits until every job has caught up with a due time that is yet to come."""
        self.settled = self.now()
        wait_for(lambda: len(self.tm.sql(
            "SELECT DISTINCT job FROM job_log WHERE status = 'succeeded' AND due_at > ?"
            " AND job LIKE 'job-%'", self.settled)) == len(JOBS), 90)
        self.await_watermarks_past(self.settled)

    def runs_by_job(self) -> dict[str, list[Row]]:
        by_job = defaultdict(list)
        for run in self.tm.runs():
            by_job[run["job"]].append(run)
        return by_job

    def delay_since(self, moment: float) -> float:
        """Once all is well again: the longest that a job went without starting a run, or that the
        long job was a shard short."""
        self.settle()
        self.cluster.await_shards("long", 3)
        by_job = self.runs_by_job()
        delays = [seconds(run, "started_at") - moment
                  for run in by_job["long"] if run["started_at"]]
        for job in [*JOBS, "pull"]:
            starts = sorted(max(seconds(run, "started_at"), moment)
                            for run in by_job[job] if run["started_at"])
            delays += [later - earlier for earlier, later in zip(starts, starts[1:])]
        return round(max(delays), 2)

    def assert_ran_once_and_in_turn(self, job: str, runs: list[Row]) -> None:
        steps = read_trace(self.tm.folder / job)
        runs = [run for run in runs if run["due_at"] <= self.settled]
        assert_every_second_has_one_record(runs)
        assert {run["status"] for run in runs} <= {"succeeded", "interrupted"}, job
        successes = [run for run in runs if run["status"] == "succeeded"]
        assert Counter(run["due_at"] for run in successes) == Counter(
            run["due_at"] for run in runs if run["attempt"] == 1)
        assert_no_overlap(runs)
        # The handler's own word. A run is interrupted only once its node has no lease.
        ids = [run["id"] for run in sorted(successes, key=lambda run: run["due_at"])]
        assert [step for step in steps if step[1] in ids] == [
            (step, id) for id in ids for step in ("begin", "end")]
        assert len(set(steps)) == len(steps), "an attempt was executed twice"

    def check(self, delays: Delays) -> Delays:
        by_job = self.runs_by_job()
        for job in JOBS:
            self.assert_ran_once_and_in_turn(job, by_job[job])
        assert {run["node"] for run in by_job["pull"]} >= set(self.cluster.nodes)
        moves = self.tm.sql("SELECT * FROM watermark_move WHERE was <> became")
        assert moves and all(move["was"] < move["became"] for move in moves)
        wait_for(lambda: not self.tm.sql("SELECT 1 FROM tradesold_debt"))
        self.rig.assert_complete()
        assert sum(run["status"] in LIVE for run in by_job["long"]) == 3
        assert max(delays.values()) <= MOST_DELAY_SECONDS, delays
        return delays


@contextlib.contextmanager
def drill_on(folder: Path, server: str | None, **fields: Any) -> Iterator[Drill]:
    with Sandbox(shops=6) as sandbox:
        with contextlib.closing(Tidemark(folder, MysqlStore(server))) as tm:
            yield Drill(tm, sandbox, **fields)


def kill_one_and_freeze_another(folder: Path, server: str | None,
                                freeze: Callable[[Cluster, str], None]) -> Delays:
    with drill_on(folder, server) as drill:
        cluster = drill.cluster
        killed_at = time.time()
        cluster["a"].kill()
        delays = {"kill -9": drill.delay_since(killed_at)}

        freeze(cluster, "b")
        frozen_at = time.time()
        time.sleep(FROZEN_SECONDS)
        assert cluster.states() == {"c": "serving"}
        drill.await_watermarks_past(drill.now())
        cluster.thaw("b")
        wait_for(lambda: cluster.states() == {"b": "serving", "c": "serving"})
        delays[freeze.__name__.replace("_", " ")] = drill.delay_since(frozen_at)
        assert [alarm["subject"] for alarm in drill.tm.alarms("node_lost")] == ["a", "b"]
        assert [alarm["subject"] for alarm in drill.tm.alarms("lease_lost")] == ["b"]
        assert "database_away" not in cluster["c"].log()
        return drill.check(delays)


def restart_the_server(folder: Path, server: MariaDb) -> Delays:
    """First it is stopped for longer than a lease, and no node is blamed. Then it crashes, and
    while it is away one node is killed and another frozen. Delays count from its return."""
    with drill_on(folder, server.url, misfire="FIRE_ALL") as drill:
        cluster = drill.cluster
        server.stop()
        time.sleep(8)
        server.start()
        delays = {"server stopped": drill.delay_since(time.time())}
        assert not drill.tm.sql("SELECT * FROM job_log WHERE status = 'interrupted'")

        server.kill()
        cluster["a"].kill()
        cluster.freeze("b")
        frozen_at = time.time()
        server.start()
        back_at = time.time()
        time.sleep(max(frozen_at + FROZEN_SECONDS - back_at, 0))
        wait_for(lambda: cluster.states() == {"c": "serving"})
        cluster.thaw("b")
        delays["server crashed, one node killed, one frozen"] = drill.delay_since(back_at)
        return drill.check(delays)
