"""Several daemons on one MySQL: the `cluster` fixture."""

import signal
import time
from contextlib import closing
from typing import Any

import pymysql
import pytest

from support.stores import Row
from support.tidemark import Daemon, Tidemark, wait_for

NAMES = ("a", "b", "c")


class Cluster:
    """Each node has a name, and a file and a data_dir of that name."""

    def __init__(self, tm: Tidemark) -> None:
        self.tm = tm
        self.nodes: dict[str, Daemon] = {}
        tm.use_probe()

    def __getitem__(self, name: str) -> Daemon:
        return self.nodes[name]

    def configure(self, name: str, **sections: Any) -> None:
        """Commands go by this node's file from now on."""
        (self.tm.folder / name).mkdir(exist_ok=True)
        (self.tm.folder / name / "node-id").write_text(name)
        self.tm.file = self.tm.folder / f"{name}.yaml"
        self.tm.configure(data_dir=name, **sections)

    def start(self, names: Any = NAMES, **sections: Any) -> None:
        """All at once, as a deployment would."""
        for name in names:
            self.configure(name, **sections)
            self.nodes[name] = self.tm.start("serve", kind=Daemon)
        for name in names:
            self.nodes[name].await_ready()

    def states(self) -> dict[str, str]:
        return {node["node"]: node["state"] for node in self.tm.json("nodes")["nodes"]}

    def running(self, job: str) -> list[Row]:
        return self.tm.sql("SELECT * FROM job_log WHERE status = 'running' AND job = ?", job)

    def await_shards(self, job: str, count: int) -> list[Row]:
        return wait_for(lambda: len(shards := self.running(job)) == count and shards)

    def spread(self, job: str, **params: Any) -> dict[str, Row]:
        """Starts a long sharded run with a shard on each node. A node that is slow to notice its
        shard loses it to another, and then this tries again."""
        def attempt() -> dict[str, Row] | None:
            node = next(iter(self.nodes.values()))
            first = node.trigger(job, **params)
            shards = {shard["node"]: shard for shard in self.await_shards(job, len(self.nodes))}
            if len(shards) == len(self.nodes):
                return shards
            node.api("POST", f"/runs/{first}/kill")
            wait_for(lambda: not self.running(job))
            return None
        return wait_for(attempt, 60)

    def freeze(self, name: str) -> None:
        self[name].signal(signal.SIGSTOP)

    def thaw(self, name: str) -> None:
        self[name].signal(signal.SIGCONT)

    def freeze_in_a_turn(self, name: str) -> None:
        """Stalls its renewal, which it makes under the journal's lock, and stops it there."""
        def stalled() -> set[int]:
            return {row["id"] for row in self.tm.sql(
                "SELECT id AS id FROM information_schema.processlist WHERE db = DATABASE()"
                " AND info LIKE '%renewed_at%' AND info NOT LIKE 'SELECT%'")}

        def is_stalled() -> bool:
            before = stalled()
            time.sleep(0.1)
            return bool(before & stalled())

        owner, = self.tm.sql("SELECT id FROM owner WHERE node = ?", name)
        with closing(self.tm.store.connect()) as db, db.cursor() as cursor:
            cursor.execute("BEGIN")
            cursor.execute("SELECT id FROM owner WHERE id = %s FOR UPDATE", owner["id"])
            wait_for(is_stalled)
            self.freeze(name)
            db.rollback()
            with pytest.raises(pymysql.OperationalError):
                cursor.execute("SELECT id FROM journal WHERE id = 1 FOR UPDATE NOWAIT")

    def freeze_holding_a_shop(self, name: str) -> None:
        def attempt() -> bool:
            if not self.shops_held_by(name):
                return False
            self.freeze(name)
            time.sleep(0.05)  # For a statement that it had sent.
            if self.shops_held_by(name):
                return True
            self.thaw(name)
            return False
        wait_for(attempt, 60)

    def shops_held_by(self, name: str) -> list[Row]:
        return self.tm.sql("SELECT seller_id FROM taobao_shop JOIN job_log ON id = held_by"
                           " WHERE node = ? AND status = 'running'", name)


@pytest.fixture
def cluster(mysql: Tidemark) -> Cluster:
    return Cluster(mysql)
