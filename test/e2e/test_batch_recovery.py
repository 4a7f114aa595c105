"""A batch whose process, database or lease goes away, and requests that race."""

import contextlib
import signal

import pytest

from support.relay import Relay
from support.syncs import HANDLER, WINDOW, Sheets, rows
from support.tidemark import wait_for

JOBS = {"jobs": [{"name": "copy", "handler": HANDLER}]}
# For each stage: a write to hold up, and a table that has some of the batch's rows by then.
HOLDS = {
    "SNAPSHOTTING": ("INSERT ON sync_raw_rows", "NEW.source_sheet_name = '华南'", "sync_raw_rows"),
    "TRANSFORMING": ("INSERT ON sync_bad_rows", "NEW.source_sheet_name = '华南'", "sync_bad_rows"),
    "LOADING": ("INSERT ON fault", "NEW.code = 'C20'", "fault"),
    "VERIFYING": ("UPDATE ON sync_runs", "NEW.status = 'SUCCESS'", "fault"),
}
FOR_EVER = ("SELECT COUNT(*) FROM (WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"
            " SELECT i FROM n)")


@contextlib.contextmanager
def held_in(sheets, stage):
    """Gives a condition that is true once batch 2 has got as far as it can."""
    def is_there():
        return [batch["status"] for batch in sheets.batches()] == ["SUCCESS", stage]

    if stage == "FETCHING":
        sheets.dingtalk.reset_stats()
        sheets.dingtalk.fault("hang", api="sheet", skip=1)
        yield lambda: is_there() and sheets.dingtalk.stats()["by_api"].get("sheet") == 2
        return
    event, when, table = HOLDS[stage]
    with contextlib.closing(sheets.tm.store.connect(data=True)) as db:
        wait = FOR_EVER
        if sheets.tm.store.kind == "mysql":
            wait = "DO GET_LOCK(DATABASE(), 60)"
            db.cursor().execute(wait)
        sheets.trigger("hold", f"BEFORE {event}", wait, when)
        yield lambda: is_there() and sheets.count(table, 2) > 0
    sheets.tm.data_sql("DROP TRIGGER hold")


def grow(sheets):
    """Too much for one transaction."""
    header, *data = rows(300, "B", bad=2)
    sheets.book.put("华东", [header] + [[row[0], "x" * 9000, *row[2:]] for row in data])
    sheets.book.put("华南", rows(30, "C", bad=1) + [["B1"]])


def assert_whole(sheets):
    assert [batch["status"] for batch in sheets.batches()] == ["SUCCESS", "SUCCESS"]
    tables = "sync_raw_rows", "fault", "sync_bad_rows", "sync_duplicate_rows"
    assert [sheets.count(table, 2) for table in tables] == [331, 327, 3, 1]
    assert sheets.current("sync_run_id") == [2] * 327


@pytest.mark.parametrize("stage", ["FETCHING", *HOLDS])
def test_after_kill_9_the_same_batch_resumes(sheets, stage):
    sheets.configure(sections=JOBS)
    sheets.run()
    grow(sheets)
    with held_in(sheets, stage) as is_held:
        daemon = sheets.tm.serve()
        daemon.trigger("copy", force=True)
        wait_for(is_held)
        assert sheets.current("sync_run_id") == [1] * 4
        daemon.kill()
    assert sheets.batches()[1]["status"] == stage and sheets.current("sync_run_id") == [1] * 4
    sheets.dingtalk.reset_stats()
    sheets.tm.serve()
    wait_for(lambda: sheets.tm.statuses("copy") == ["interrupted", "succeeded"])
    assert_whole(sheets)
    assert sheets.batches()[1]["triggered_by"] == "manual by api:token"
    has_fetched = "range" in sheets.dingtalk.stats()["by_api"]
    assert has_fetched == (stage in ("FETCHING", "SNAPSHOTTING"))


def test_a_batch_that_nobody_repeats_is_aborted_by_the_next(lite_sheets):
    sheets = lite_sheets
    sheets.run()
    grow(sheets)
    with held_in(sheets, "LOADING") as is_held:
        process = sheets.tm.start("run", HANDLER, WINDOW)
        wait_for(is_held)
        assert "is under way" in sheets.tm.cli("sync", "rollback", 2, status=1).stderr
        process.kill()
    sheets.run()
    assert [(batch["status"], batch["failed_stage"]) for batch in sheets.batches()][1:] == [
        ("ABORTED", "LOADING"), ("SUCCESS", None)]

    sheets.dingtalk.reset_stats()  # Its snapshot serves another mapping too, and is the older one.
    sheets.configure(columns={"title": {"header": "编号"}})
    assert sheets.run(**WINDOW)["loaded"] == sheets.count("fault", 2) == 331
    assert "range" not in sheets.dingtalk.stats()["by_api"]
    assert set(sheets.current("sync_run_id")) == {3}


def test_two_identical_requests_at_once_make_one_batch(sheets):
    sheets.configure(sections={"jobs": [{"name": name, "handler": HANDLER} for name in "ab"]})
    sheets.tm.cli("migrate")
    sheets.dingtalk.switch(latency_ms=300)
    processes = [sheets.tm.start("run", name, WINDOW) for name in "ab"]
    assert [process.wait() for process in processes] == [0, 0]
    assert [batch["status"] for batch in sheets.batches()] == ["SUCCESS"]
    assert all('"sync_run_id":1,' in run["result"] for run in sheets.tm.runs())
    assert sheets.count("fault", 1) == 4 and sheets.dingtalk.stats()["by_api"]["range"] == 1


def test_a_run_that_has_lost_its_lease_writes_nothing_more(sheets):
    sheets.run()
    sheets.trigger("take_over", "AFTER UPDATE ON sync_runs",
                   "UPDATE sync_targets SET fence = fence + 1", "NEW.status = 'LOADING'")
    assert "another run has taken fault over" in sheets.tm.cli("run", HANDLER, status=1).stderr
    assert (sheets.batches()[1]["status"], sheets.count("fault", 2)) == ("LOADING", 0)


def test_a_frozen_node_loses_its_batch_to_another(mysql, dingtalk):
    sheets = Sheets(mysql, dingtalk)
    sheets.configure(sections={"jobs": [{"name": name, "handler": HANDLER} for name in "ab"]})
    sheets.run()
    grow(sheets)
    with held_in(sheets, "FETCHING") as is_held:
        frozen = mysql.start("run", "a", WINDOW)
        wait_for(is_held)
        frozen.signal(signal.SIGSTOP)
    assert mysql.json("run", "b", WINDOW)["result"]["sync_run_id"] == 2
    frozen.signal(signal.SIGCONT)
    assert frozen.wait() == 1
    assert_whole(sheets)


@pytest.mark.parametrize("sign", [b"INSERT INTO sync_raw_rows", b"INSERT INTO `fault`", b"SUCCESS"])
def test_a_commit_whose_reply_is_lost_doubles_nothing(mysql, dingtalk, sign):
    sheets = Sheets(mysql, dingtalk)
    sheets.run()
    grow(sheets)
    with Relay(mysql.store.url) as relay:
        sheets.configure(sections={"data_database": relay.url})
        relay.lose_commit_reply(sign)
        done = mysql.cli("run", HANDLER, WINDOW)
        assert relay.lost_replies == 1 and "attempt 1 of 5: DB_CONN_ERROR" in done.stderr
    assert_whole(sheets)
