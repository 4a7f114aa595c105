"""The `sync` commands and their routes."""

import csv
import io

from support.syncs import COLUMNS, HEADER, WINDOW, rows


def audited(sheets, action):
    return sheets.tm.sql("SELECT * FROM audit WHERE action = ? ORDER BY id", action)


def test_rollback_restores_the_batch_before_and_then_nothing(sheets):
    sheets.run()
    sheets.book.put("华东", rows(3, "B"))
    sheets.run(**WINDOW)
    assert sheets.tm.json("sync", "rollback", 2)["current_batch"] == 1
    assert sheets.current() == ["A1", "A2", "A3", "A4"]
    assert (sheets.count("fault", 2), sheets.count("sync_raw_rows", 2)) == (0, 3)
    again = sheets.run(**WINDOW)
    assert (again["sync_run_id"], again["status"], again["repeated"]) == (2, "ABORTED", True)
    for batch in 2, 1:
        sheets.tm.cli("sync", "rollback", batch)
    assert sheets.current() == []
    assert [row["subject"] for row in audited(sheets, "sync rollback")] == ["batch 2", "batch 1"]
    sheets.tm.cli("sync", "replay", 2)
    assert sheets.current() == ["B1", "B2", "B3"]


def test_replay_after_a_corrected_mapping_makes_no_call(sheets):
    sheets.book.put("华东", [["月报"]] + rows(4))
    sheets.configure(columns={**COLUMNS, "code": {"header": "序号", "key": True}})
    assert sheets.run(status=1)["stage_error_code"] == "SCHEMA_MISMATCH"
    sheets.dingtalk.reset_stats()
    assert sheets.tm.json("sync", "replay", 1, status=1)["stage_error_code"] == "SCHEMA_MISMATCH"
    sheets.configure()
    assert sheets.tm.json("sync", "replay", 1, "--dry-run")["loaded"] == 4
    replayed = sheets.tm.json("sync", "replay", 1)
    assert (replayed["sync_run_id"], replayed["replay_of"], replayed["fetched"]) == (3, 1, 4)
    assert sheets.current() == ["A1", "A2", "A3", "A4"] and sheets.dingtalk.stats()["calls"] == 0
    assert len(audited(sheets, "sync replay")) == 3


def test_replaying_an_old_batch_does_not_displace_newer_data(sheets):
    sheets.run()
    sheets.book.put("华东", rows(20, "B"))
    sheets.run()
    assert sheets.tm.json("sync", "replay", 1)["status"] == "SUCCESS"
    assert set(sheets.current("sync_run_id")) == {2}
    assert [batch["current"] for batch in sheets.tm.json("sync", "list")["batches"]] == [
        False, True, False]
    sheets.tm.data_sql("DELETE FROM sync_raw_rows WHERE source_row_no = 3")
    assert "had 21 rows, and now has 20" in sheets.tm.cli("sync", "replay", 2, status=1).stdout
    assert "no complete snapshot" in sheets.tm.cli("sync", "replay", 4, status=1).stderr


def test_a_sheet_that_loses_over_half_its_rows_waits_for_a_person(sheets):
    sheets.book.put("华南", rows(100, "B"))
    sheets.run()
    sheets.book.put("华东", rows(2))
    sheets.run()
    sheets.book.put("华东", rows(0))
    result = sheets.run(status=1)
    assert result["stage_error_code"] == "SHRUNK" and len(sheets.current()) == 102
    assert 'sheet "华东" fell from 2 rows in batch 2 to 0' in result["stage_error_message"]
    assert "only one that failed as SHRUNK" in sheets.tm.cli("sync", "accept", 2, status=1).stderr
    assert sheets.tm.json("sync", "diff", 2, 3)["removed"] == 2
    assert sheets.tm.json("sync", "accept", 3)["current_batch"] == 3
    assert len(sheets.current()) == 100 and len(audited(sheets, "sync accept")) == 1

    sheets.configure(sheets=["华东"])
    assert 'sheet "华南" fell from 100' in sheets.run(status=1)["stage_error_message"]


def test_a_shrunken_sheet_cannot_reach_the_view_by_a_replay_and_a_rollback(sheets):
    sheets.run()
    sheets.book.put("华东", rows(1))
    sheets.run(status=1)
    sheets.book.put("华东", rows(5))
    sheets.run()
    replayed = sheets.tm.json("sync", "replay", 2, status=1)
    assert "fell from 4 rows in batch 1 to 1" in replayed["stage_error_message"]
    assert sheets.tm.json("sync", "rollback", 3)["current_batch"] == 1


def test_a_batch_that_has_lost_rows_since_cannot_be_accepted(lite_sheets):
    lite_sheets.run()
    lite_sheets.book.put("华东", rows(1))
    lite_sheets.run(status=1)
    lite_sheets.tm.data_sql("DELETE FROM fault WHERE sync_run_id = 2")
    assert "should have 1" in lite_sheets.tm.cli("sync", "accept", 2, status=1).stderr


def test_diff_lists_what_was_added_removed_and_changed(sheets):
    sheets.run()
    sheets.book.edit("华东", [["A9"], ["A2", None, 2, "2.75", "2026-03-03 09:07"]], row=2, remove=2)
    sheets.run()
    diff = sheets.tm.json("sync", "diff", 1, 2)
    assert [list(change.values()) for change in diff["changes"]] == [
        ["added", "A9"], ["removed", "A1"], ["changed", "A2", "title", "故障 2", None],
        ["changed", "A2", "amount", "2.5", "2.75"]]
    assert "1 added, 1 removed, 1 changed; a higher" in sheets.tm.cli(
        "sync", "diff", 1, 2, "--limit", 0).stdout
    sheets.tm.cli("sync", "rollback", 2)
    assert "no verified rows" in sheets.tm.cli("sync", "diff", 1, 2, status=1).stderr


def test_without_a_key_every_row_loads_and_diff_counts_copies(sheets):
    sheets.configure(columns={"code": {"header": "编号"}, "title": {"header": "标题"}})
    sheets.book.put("华东", [HEADER, ["A", "x"], ["B", "y"]])
    sheets.run()
    sheets.book.put("华东", [HEADER, ["A", "x"], ["A", "x"], ["A", "x"]])
    assert sheets.run()["loaded"] == 3
    diff = sheets.tm.json("sync", "diff", 1, 2)
    assert (diff["added"], diff["removed"]) == (2, 1)
    assert [change["key"] for change in diff["changes"]] == ["A, x", "B, y"]


def test_bad_rows_come_as_a_table_or_as_csv_that_starts_no_formula(sheets):
    values = ["=1+1", "+a", "-a", "@a", "＝1", 'say "a,b"\nc', "\x1b[2J"]
    sheets.book.put("=华南", [HEADER, ["A1"]] + [[f"B{i}", "", value]
                                               for i, value in enumerate(values)])
    sheets.run(status=1)
    text = sheets.tm.cli("sync", "bad-rows", 1, "--csv").stdout
    assert text.startswith("\ufeff")
    listed = list(csv.DictReader(io.StringIO(text[1:])))
    assert [row["value"] for row in listed] == [
        "'=1+1", "'+a", "'-a", "'@a", "'＝1", values[5], "'\x1b[2J"]
    assert (listed[0]["sheet"], listed[0]["row"], listed[0]["column"]) == ("'=华南", "3", "times")
    table = sheets.tm.cli("sync", "bad-rows", 1, "--offset", 1, "--limit", 2)
    assert len(table.stdout.splitlines()) == 3 and "4 more follow: give --offset 3" in table.stderr
    assert "\x1b" not in sheets.tm.cli("sync", "bad-rows", 1).stdout
    [duplicate] = sheets.tm.json("sync", "bad-rows", 1, "--duplicates")["rows"]
    assert (duplicate["row"], duplicate["reason"]) == (2, 'row 2 of "华东" has this key, and stays')


def test_list_and_show_on_a_terminal(lite_sheets):
    tm = lite_sheets.tm
    lite_sheets.run()
    assert tm.cli("sync").stdout.splitlines()[1].split()[:4] == ["1", "faults", "SUCCESS", "yes"]
    shown = [line.split() for line in tm.cli("sync", "show", 1).stdout.splitlines()]
    assert ["status", "SUCCESS"] in shown and ["华东", "4", "4", "0", "0", "0"] in shown
    assert "there is no batch 7" in tm.cli("sync", "show", 7, status=2).stderr
    assert "there are: faults" in tm.cli("sync", "list", "--sync", "fautls", status=2).stderr


def test_every_command_is_a_route(sheets):
    sheets.run()
    sheets.book.put("华东", rows(1))
    sheets.run(status=1)
    daemon = sheets.tm.serve()
    assert len(daemon.api("GET", "/sync/batches?sync=faults&limit=1")["batches"]) == 1
    assert daemon.api("GET", "/sync/batches/2")["failed_stage"] == "VERIFYING"
    assert daemon.api("GET", "/sync/batches/2/bad-rows?csv=true")["csv"].endswith("reason\r\n")
    assert daemon.api("GET", "/sync/batches/1/diff/2")["removed"] == 3
    assert daemon.api("POST", "/sync/batches/2/accept")["current_batch"] == 2
    assert daemon.api("POST", "/sync/batches/2/rollback")["current_batch"] == 1
    assert daemon.api("POST", "/sync/batches/1/replay")["triggered_by"] == "manual by api:token"
    assert daemon.request("POST", "/api/v1/sync/batches/1/accept")[0] == 409
    assert daemon.request("GET", "/api/v1/sync/batches/9")[0] == 404
    assert daemon.request("POST", "/api/v1/sync/batches/1/rollback", token=None)[0] == 401
