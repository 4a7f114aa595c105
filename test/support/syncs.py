"""An installation with one sync, of a workbook in the sandbox."""

from typing import Any

import pytest

from support.dingtalk import DingTalk
from support.stores import Row
from support.tidemark import Tidemark

HANDLER = "DingTalkSheetSyncJobHandler"
WINDOW = {"startWindow": "2026-03-03", "endWindow": "2026-03-05 09:07"}
HEADER = ["编号", "标题", "次数", "金额", "时间"]
COLUMNS = {
    "code": {"header": "编号", "key": True},
    "title": {"header": "标题"},
    "times": {"header": "次数", "type": "integer"},
    "amount": {"header": "金额", "type": "decimal"},
    "seen": {"header": "时间", "type": "datetime"},
}


def rows(count: int, prefix: str = "A", bad: int = 0) -> list[list[Any]]:
    """A header and `count` rows, of which the last `bad` have no number for `times`."""
    return [HEADER] + [[f"{prefix}{i}", f"故障 {i}", i if i <= count - bad else "many", f"{i}.50",
                        f"2026-03-{i % 28 + 1:02} 09:07"] for i in range(1, count + 1)]


class Sheets:
    """The sync `faults` copies `book` into the table `fault`."""

    def __init__(self, tm: Tidemark, dingtalk: DingTalk) -> None:
        self.tm = tm
        self.dingtalk = dingtalk
        self.book = dingtalk.workbook({"华东": rows(4)})
        self.configure()

    def configure(self, settings: Row | None = None, sections: Row | None = None,
                  **keys: Any) -> None:
        sync = {"url": self.book.url, "table": "fault", "columns": COLUMNS, **keys}
        self.tm.configure(dingtalk=self.dingtalk.config(settings, faults=sync), **sections or {})

    def run(self, status: int = 0, **params: Any) -> Row:
        """The result of a run, which is of a new batch unless it is given a window."""
        params = params if "startWindow" in params else {"force": True, **params}
        return self.tm.json("run", HANDLER, params, status=status)["result"]

    def batches(self) -> list[Row]:
        return self.tm.data_sql("SELECT * FROM sync_runs ORDER BY sync_run_id")

    def current(self, column: str = "code") -> list[Any]:
        found = self.tm.data_sql(f"SELECT {column} FROM fault_current ORDER BY id")
        return [row[column] for row in found]

    def count(self, table: str, batch: int) -> int:
        return self.tm.data_sql(f"SELECT COUNT(*) AS n FROM {table} WHERE sync_run_id = ?",
                                batch)[0]["n"]

    def trigger(self, name: str, event: str, statement: str, when: str = "1 = 1") -> None:
        """`event` is such as "AFTER INSERT ON fault"."""
        body = (f"IF {when} THEN {statement}; END IF" if self.tm.store.kind == "mysql"
                else f"WHEN {when} BEGIN {statement}; END")
        self.tm.data_sql(f"CREATE TRIGGER {name} {event} FOR EACH ROW {body}")


@pytest.fixture
def sheets(tm: Tidemark, dingtalk: DingTalk) -> Sheets:
    return Sheets(tm, dingtalk)


@pytest.fixture
def lite_sheets(lite: Tidemark, dingtalk: DingTalk) -> Sheets:
    return Sheets(lite, dingtalk)
