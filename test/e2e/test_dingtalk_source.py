"""Reading DingTalk: whatever the service does on the way, every row arrives once."""

import json
import time
from decimal import Decimal

import pytest

from support.dingtalk import LINKS, Cell
from support.tidemark import ROOT, wait_for

HANDLER = "DingTalkSheetSyncJobHandler"
WIRE = ROOT.parent / "shared" / "reference" / "dingtalk-wire.jsonl"
LIMITED = "Forbidden.AccessDenied."
NOT_FOUND = {"status": 404, "code": "invalidRequest.resource.notFound"}
FIELDS = {"code": "text"}
PAGES_OF_TEN = {"cells_per_call": 30}  # Two columns, and one of margin.


def codes(count):
    return [f"R{i:07d}" for i in range(1, count + 1)]


def rows(count):
    return [["code", "note"]] + [[code, "备注"] for code in codes(count)]


def records(count):
    return [{"code": code} for code in codes(count)]


def configure(tm, dingtalk, url, settings=None, jobs=(), **keys):
    sync = {"url": url, "table": "copied", "columns": {"code": {"key": True}}, **keys}
    tm.configure(dingtalk=dingtalk.config(settings, s=sync), jobs=list(jobs))


def run(tm, status=0):
    """The batch that a new run makes."""
    tm.cli("run", HANDLER, {"force": True}, status=status)
    return tm.data_sql("SELECT * FROM sync_runs ORDER BY sync_run_id")[-1]


def raw(tm, batch):
    """(sheet, row number, raw row) of each data row."""
    stored = tm.data_sql("SELECT * FROM sync_raw_rows WHERE sync_run_id = ? ORDER BY 2, 3",
                         batch["sync_run_id"])
    return [(row["source_sheet_name"], row["source_row_no"], json.loads(row["raw_json"]))
            for row in stored]


def assert_arrives_once(tm, expected, attempt=1):
    batch = run(tm)
    assert [row["values"][0] for _, _, row in raw(tm, batch)] == expected
    loaded = tm.data_sql("SELECT code FROM copied_current ORDER BY code")
    assert [row["code"] for row in loaded] == sorted(expected)
    assert (batch["status"], batch["attempt"]) == ("SUCCESS", attempt)
    return batch


def serve(tm, dingtalk, url, settings=None):
    job = {"name": "sync", "handler": HANDLER, "params": {"force": True}}
    configure(tm, dingtalk, url, settings, [job])
    return tm.serve()


def counted(tm):
    return [row["calls"] for row in tm.data_sql("SELECT calls FROM dingtalk_calls ORDER BY month")]


# The wire

@pytest.mark.skipif(not WIRE.exists(), reason="the SDK's captured requests are in ../shared")
def test_our_requests_agree_with_those_of_the_official_sdk(tm, dingtalk):
    captured = {line["name"]: line for line in map(json.loads, WIRE.read_text().splitlines())}
    book = dingtalk.workbook(id="FakeWorkbookId000000000000000001")
    book.put("S", [["code", *"bcdefghij"]] + [[code] for code in codes(499)], id="st-fake0001")
    table = dingtalk.document("able", id="FakeBaseId0000000000000000000001")
    table.put("T", [], FIELDS, id="fakeTb1")
    dingtalk.switch(spare_grid=0)
    dingtalk.fault("reply", api="token", body={"accessToken": "fake-access-token-0001"})
    dingtalk.fault("reply", api="records",
                   body={"hasMore": True, "nextToken": "fake+next/token==", "records": []})
    dingtalk.fault("reply", api="records", body={"hasMore": False})
    by_key = f"{LINKS}/spreadsheetv2/key-{book.id}/edit?dentryKey=key-{book.id}&type=s"
    configure(tm, dingtalk, [by_key, table.url])
    run(tm)

    sent = dingtalk.requests()
    assert sent[1]["headers"]["x-acs-dingtalk-access-token"] == "fake-access-token-0001"
    for request in sent:
        request["body"] = json.loads(request["body"] or "null")
        if "x-acs-dingtalk-access-token" in request["headers"]:
            request["headers"]["x-acs-dingtalk-access-token"] = "fake-access-token-0001"
    own_bodies = {  # The same members, but for an option that we have no use for.
        "token": {"appKey": dingtalk.sandbox.app_key, "appSecret": dingtalk.sandbox.app_secret},
        "node_by_url": {"url": by_key}}
    for name in ["token", "node_by_url", "list_sheets", "get_sheet_by_id",
                 "get_range_values_and_display", "notable_list_sheets", "notable_list_fields",
                 "notable_list_records_first_page", "notable_list_records_next_page"]:
        theirs = {key: captured[name][key] for key in sent[0]}
        theirs["headers"].pop("transfer-encoding", None)
        theirs["body"] = json.loads(theirs["body"] or "null")
        if name in own_bodies:
            assert set(theirs["body"]) - {"option"} == set(own_bodies[name])
            theirs["body"] = own_bodies[name]
        assert theirs in sent, name


def test_a_small_sheet_costs_three_calls_and_its_id_is_escaped(lite, dingtalk):
    book = dingtalk.workbook()
    book.put("S", rows(2), id="Q1#2 故障/?")
    configure(lite, dingtalk, book.url, {"base_url": dingtalk.sandbox.url + "/"})
    assert_arrives_once(lite, codes(2))
    sheets = f"/v1.0/doc/workbooks/{book.id}/sheets"
    sheet = sheets + "/Q1%232%20%E6%95%85%E9%9A%9C%2F%3F"
    assert [request["path"] for request in dingtalk.requests()] == [
        "/v1.0/oauth2/accessToken", sheets, sheet, sheet + "/ranges/A1:C4"]


# Spreadsheets

def test_blank_rows_and_pages_end_nothing_and_padding_adds_nothing(tm, dingtalk):
    sheet = rows(12)
    sheet[6:6] = [[]] * 35
    configure(tm, dingtalk, dingtalk.workbook({"S": sheet}).url, PAGES_OF_TEN)
    for switches in [{}, {"empty_value": "null", "formatted_rows": 25},
                     {"empty_value": "object", "past_grid": "refuse", "spare_grid": 0}]:
        dingtalk.switch(**switches)
        batch = assert_arrives_once(tm, codes(12))
        assert [number for _, number, _ in raw(tm, batch)] == [*range(2, 7), *range(42, 49)]
    assert dingtalk.stats()["errors"] == {}


def test_a_sheet_past_the_cell_limit_is_read_in_ranges_within_it(tm, dingtalk):
    book = dingtalk.workbook()
    book.generate("S", 2100, 30)
    configure(tm, dingtalk, book.url)
    assert_arrives_once(tm, codes(2100))
    stats = dingtalk.stats()
    assert 29000 < stats["most_cells"] <= 30000
    assert (stats["by_api"]["range"], stats["errors"]) == (3, {})


@pytest.mark.parametrize("count", [8, 9, 10, 18, 19])
def test_no_row_is_lost_at_the_edge_of_a_page_and_check_foresees_the_calls(lite, dingtalk, count):
    configure(lite, dingtalk, dingtalk.workbook({"S": rows(count)}).url, PAGES_OF_TEN)
    assert_arrives_once(lite, codes(count))
    assert f"a run takes {dingtalk.stats()['counted']} calls" in lite.cli("check").stdout


def test_ranges_shrink_for_a_lower_cell_limit_and_for_timeouts(lite, dingtalk):
    configure(lite, dingtalk, dingtalk.workbook({"S": rows(200)}).url)
    dingtalk.fault("error", api="range", status=503, code="operationTimeout")
    dingtalk.switch(cell_limit=100)
    assert_arrives_once(lite, codes(200))
    assert dingtalk.stats()["errors"] == {"operationTimeout": 1,
                                          "invalidRequest.inputArgs.invalid": 2}


def test_a_page_that_answers_503_then_404_then_200_arrives_once(tm, dingtalk):
    configure(tm, dingtalk, dingtalk.workbook({"S": rows(25)}).url, PAGES_OF_TEN)
    dingtalk.fault("error", api="range", skip=1)
    dingtalk.fault("error", api="range", skip=1, **NOT_FOUND)
    assert_arrives_once(tm, codes(25))
    asked = [request["path"].split("/")[-1] for request in dingtalk.requests()]
    assert asked[3:-1] == ["A1:C10", "A10:C19", "A10:C19", "A10:C19", "A19:C27"]
    assert dingtalk.stats()["errors"] == {"ServiceUnavailable": 1, NOT_FOUND["code"]: 1}


def test_a_damaged_reply_is_asked_for_again(lite, dingtalk):
    configure(lite, dingtalk, dingtalk.workbook({"S": rows(25)}).url,
              {**PAGES_OF_TEN, "call_tries": 10})
    dingtalk.fault("reset", api="token")
    dingtalk.fault("reply", api="sheets", body={"value": [{"name": "no id"}]})
    dingtalk.fault("reply", api="sheet", body={"rowCount": 200})
    for kind in ["reset", "cut_wire", "cut_json", "html", "reply"]:
        dingtalk.fault(kind, api="range")
    dingtalk.fault("reply", api="range", body={"values": [["code"]], "displayValues": [["code"]]})
    assert_arrives_once(lite, codes(25))
    assert sum(dingtalk.stats()["errors"].values()) == 9


def test_numbers_are_kept_digit_for_digit_beside_their_display(lite, dingtalk):
    row = ["A", Cell(Decimal("1186.6071672"), "1,187"), None, 123456789012345678901, 7, True, None]
    configure(lite, dingtalk, dingtalk.workbook({"S": [["code"], row]}).url)
    assert raw(lite, run(lite))[0][2] == {
        "values": ["A", "1186.6071672", "", "123456789012345678901", 7, True],
        "display": ["A", "1,187", "", "1.2346E+20", "7", "TRUE"]}


# Edits between pages

def test_a_sheet_that_is_edited_between_pages_is_fetched_again(tm, dingtalk):
    book = dingtalk.workbook()
    configure(tm, dingtalk, book.url, PAGES_OF_TEN)
    old, new = codes(25), [["NEW", "备注"]]
    for edit, expected in [
        (dict(row=2, insert=new), ["NEW"] + old),
        (dict(row=2, remove=1), old[1:]),
        (dict(insert=new), old + ["NEW"]),
        (dict(row=40, insert=new), old + ["NEW"]),
        (dict(row=2, remove=25, insert=rows(25)[:0:-1]), old[::-1]),
    ]:
        book.put("S", rows(25))
        book.edit("S", after_pages=1, **edit)
        assert_arrives_once(tm, expected, attempt=2)


def test_a_range_that_has_been_deleted_is_an_edit_and_not_a_missing_sheet(lite, dingtalk):
    book = dingtalk.workbook({"S": rows(25)})
    book.edit("S", row=12, remove=15, after_pages=1)
    dingtalk.switch(past_grid="refuse", spare_grid=1)
    configure(lite, dingtalk, book.url, PAGES_OF_TEN)
    assert_arrives_once(lite, codes(10), attempt=2)


def test_a_row_added_before_the_only_page_is_noticed(lite, dingtalk):
    configure(lite, dingtalk, dingtalk.workbook({"S": rows(4)}).url)
    dingtalk.fault("reply", api="sheet", body={"lastNonEmptyRow": 3, "lastNonEmptyColumn": 1,
                                               "rowCount": 200, "columnCount": 40})
    assert_arrives_once(lite, codes(4), attempt=2)


def test_a_sheet_that_never_holds_still_fails_and_says_so(lite, dingtalk):
    book = dingtalk.workbook({"S": rows(25)})
    book.edit("S", [["NEW"]], row=2, after_pages=1, times=1000)
    configure(lite, dingtalk, book.url, {**PAGES_OF_TEN, "max_attempt": 2})
    batch = run(lite, status=1)
    assert (batch["stage_error_code"], batch["attempt"]) == ("FETCH_ERROR", 2)
    assert 'sheet "S": it was edited while it was being read' in batch["stage_error_message"]


def test_a_formula_that_changes_by_itself_is_not_an_edit(lite, dingtalk):
    sheet = [["code", "now"]] + [[code, Cell(0, formula="=NOW()")] for code in codes(25)]
    configure(lite, dingtalk, dingtalk.workbook({"S": sheet}).url, PAGES_OF_TEN)
    batch = assert_arrives_once(lite, codes(25))
    assert len({row["values"][1] for _, _, row in raw(lite, batch)}) == 3


# Tokens and limits

def test_a_token_that_expires_in_mid_read_is_replaced(tm, dingtalk):
    configure(tm, dingtalk, dingtalk.workbook({"S": rows(25)}).url, PAGES_OF_TEN)
    dingtalk.fault("expire_token", api="range", skip=1)
    assert_arrives_once(tm, codes(25))
    stats = dingtalk.stats()
    assert (stats["by_api"]["token"], stats["errors"]) == (2, {"InvalidAuthentication": 1})


def test_a_daemon_keeps_its_token_until_five_minutes_before_the_end(lite, dingtalk):
    clock = lite.use_clock()
    daemon = serve(lite, dingtalk, dingtalk.workbook({"S": rows(1)}).url)
    for seconds, tokens in [(0, 1), (6600, 1), (310, 2)]:
        clock.advance(seconds)
        assert lite.await_end(daemon.trigger("sync"))["status"] == "succeeded"
        assert dingtalk.stats()["by_api"]["token"] == tokens


def test_a_token_that_the_service_quotes_is_shown_nowhere(lite, dingtalk):
    configure(lite, dingtalk, dingtalk.workbook({"S": rows(1)}).url)
    dingtalk.fault("error", status=400, code="odd", message="Bad: sandbox-token-00000001")
    message = run(lite, status=1)["stage_error_message"]
    assert "Bad: ***" in message and "request REQUEST-000002" in message


def test_throttling_is_waited_out_and_is_not_counted(tm, dingtalk):
    configure(tm, dingtalk, dingtalk.workbook({"S": rows(25)}).url, PAGES_OF_TEN)
    dingtalk.fault("error", api="range", skip=1, status=403,
                   code=LIMITED + "QpsLimitForAppkeyAndApi")
    began = time.monotonic()
    assert_arrives_once(tm, codes(25))
    assert time.monotonic() - began >= 1
    assert (dingtalk.stats()["by_api"]["range"], counted(tm)) == (4, [6])


def test_the_limit_for_a_minute_is_waited_out_on_the_same_page(lite, dingtalk):
    clock = lite.use_clock()
    daemon = serve(lite, dingtalk, dingtalk.workbook({"S": rows(25)}).url, PAGES_OF_TEN)
    dingtalk.switch(calls_per_minute=3)
    began = clock.now()
    run_id = daemon.trigger("sync")
    wait_for(lambda: dingtalk.stats()["errors"])
    dingtalk.switch(calls_per_minute=None)
    wait_for(lambda: clock.advance(1) or dingtalk.stats()["by_api"]["range"] > 2)
    assert clock.now() - began >= 60
    assert lite.await_end(run_id)["status"] == "succeeded"
    assert dingtalk.stats()["by_api"]["range"] == 4


def test_the_pace_keeps_calls_under_a_limit(lite, dingtalk):
    configure(lite, dingtalk, dingtalk.workbook({"S": rows(60)}).url,
              {**PAGES_OF_TEN, "pace_ms": 200})
    dingtalk.switch(calls_per_second=8)
    assert_arrives_once(lite, codes(60))
    assert (dingtalk.stats()["counted"], dingtalk.stats()["errors"]) == (10, {})


def test_syncs_that_run_together_share_the_pace_of_their_document(lite, dingtalk):
    book = dingtalk.workbook({"S": rows(1)})
    syncs = {name: {"url": book.url, "table": name, "columns": {"code": {}}} for name in "abcd"}
    jobs = [{"name": name, "handler": HANDLER, "params": {"sync": name}} for name in syncs]
    lite.configure(dingtalk=dingtalk.config({"pace_ms": 200}, **syncs), jobs=jobs)
    dingtalk.switch(calls_per_second=10)
    dingtalk.fault("expire_token", skip=5)
    daemon = lite.serve()
    for run_id in [daemon.trigger(name) for name in syncs]:
        assert lite.await_end(run_id)["status"] == "succeeded"
    assert list(dingtalk.stats()["errors"]) == ["InvalidAuthentication"]


def test_a_blocked_address_makes_no_more_calls_and_the_wait_can_be_killed(lite, dingtalk):
    daemon = serve(lite, dingtalk, dingtalk.workbook({"S": rows(1)}).url)
    dingtalk.fault("blocked", status=200)
    run_id = daemon.trigger("sync")
    wait_for(lambda: any("again in 300000 ms" in line for line in lite.log_of(run_id)))
    daemon.api("POST", f"/runs/{run_id}/kill")
    assert lite.await_end(run_id)["status"] == "killed"
    assert dingtalk.stats()["counted"] == 1


@pytest.mark.parametrize("fault, code, attempts, calls", [
    (dict(kind="error"), "FETCH_ERROR", 2, 6),
    (dict(kind="hang"), "API_TIMEOUT", 2, 2),
    (dict(kind="expire_token"), "FETCH_ERROR", 2, 4),
    (dict(kind="error", **NOT_FOUND), "SOURCE_NOT_FOUND", 1, 3),
    (dict(kind="error", status=403, code="forbidden.accessDenied"), "PERMISSION_DENIED", 1, 1),
])
def test_a_fault_that_lasts_fails_after_a_bounded_number_of_calls(lite, dingtalk, fault, code,
                                                                  attempts, calls):
    hasty = {"timeout_ms": 1000, "call_tries": 1} if fault["kind"] == "hang" else {}
    configure(lite, dingtalk, dingtalk.workbook({"S": rows(5)}).url,
              {"call_tries": 3, "max_attempt": 2, **hasty})
    dingtalk.fault(api="range", count=1000, **fault)
    batch = run(lite, status=1)
    assert (batch["stage_error_code"], batch["attempt"]) == (code, attempts)
    assert dingtalk.stats()["by_api"]["range"] == calls


# AI tables

def test_every_record_arrives_once_however_the_pages_end(tm, dingtalk):
    configure(tm, dingtalk, dingtalk.ai_table("T", FIELDS, records(205)).url)
    for last_page in ["empty_object", "no_records", "with_token", "plain"]:
        dingtalk.switch(last_page=last_page, records_per_page=100 - len(last_page))
        assert_arrives_once(tm, codes(205))


def test_one_empty_reply_in_the_middle_does_not_end_a_table(lite, dingtalk):
    configure(lite, dingtalk, dingtalk.ai_table("T", FIELDS, records(205)).url)
    dingtalk.fault("reply", api="records", skip=1)
    assert_arrives_once(lite, codes(205))


@pytest.mark.parametrize("tokens, problem", [
    ([None], "but not where"), (["a", "a"], "leads back"), (list("abcdbcdbcd"), "leads back"),
    (list("abcdefghij"), "no end in sight")])
def test_paging_that_cannot_end_fails(lite, dingtalk, tokens, problem):
    configure(lite, dingtalk, dingtalk.ai_table("T", FIELDS, []).url, {"max_attempt": 1})
    for token in tokens:
        dingtalk.fault("reply", api="records", body={"hasMore": True, "nextToken": token})
    assert problem in run(lite, status=1)["stage_error_message"]


def test_a_table_that_is_edited_between_pages_is_fetched_again(lite, dingtalk):
    table = dingtalk.ai_table("T", FIELDS, records(150))
    configure(lite, dingtalk, table.url)
    table.edit("T", [{"code": "NEW"}], row=1, after_pages=1)
    assert_arrives_once(lite, ["NEW"] + codes(150), attempt=2)
    table.edit("T", [{"code": "LAST", "added": "x"}], {**FIELDS, "added": "text"}, after_pages=1)
    batch = assert_arrives_once(lite, ["NEW"] + codes(150) + ["LAST"], attempt=2)
    assert raw(lite, batch)[-1][2]["values"] == ["LAST", "x"]


def test_a_record_is_kept_whole_but_for_addresses_that_expire(lite, dingtalk):
    fields = {**FIELDS, "files": "attachment", "empty": "text"}
    record = {"code": "A", "files": [{"filename": "图.png"}], "secret": 1}
    configure(lite, dingtalk, dingtalk.ai_table("T", fields, [record]).url)
    for null_fields in [False, True]:
        dingtalk.switch(null_fields=null_fields)
        assert raw(lite, run(lite)) == [("T", 1, {
            "id": "rec0000001", "values": ["A", [{"filename": "图.png"}], None],
            "unlisted": {"secret": 1}})]


# Which sheets

def test_sheets_of_several_documents_are_each_read_once_under_a_name_of_their_own(lite, dingtalk):
    first = dingtalk.workbook({"华东": [["code"], ["A"]], "说明": [["not data"]]})
    second = dingtalk.ai_table("华东", FIELDS, [{"code": "B"}])
    second.put("华南 ", [{"code": "C"}], FIELDS)
    configure(lite, dingtalk, [first.url, second.id, first.id], sheets=["华东", "华南"])
    assert [(name, row["values"]) for name, _, row in raw(lite, run(lite))] == [
        ("华东", ["A"]), (f"华东 ({second.id})", ["B"]), ("华南 ", ["C"])]


def test_the_sheet_in_a_link_chooses_in_an_ai_table_but_not_in_a_workbook(lite, dingtalk):
    book = dingtalk.workbook({"1": [["code"], ["A"]], "2": [["code"], ["B"]]})
    table = dingtalk.ai_table("3", FIELDS, [{"code": "C"}])
    table.put("4", [{"code": "D"}], FIELDS)
    second_sheet = "&iframeQuery=sheetId%3Dst-0002%26viewId%3Dv"
    configure(lite, dingtalk, [book.url + second_sheet, table.url + second_sheet])
    assert_arrives_once(lite, ["A", "B", "D"])


# The monthly quota

def test_processes_share_one_count_which_raises_each_alarm_once(tm, dingtalk):
    book = dingtalk.workbook({"S": rows(25)})
    syncs = {name: {"url": book.url, "table": name, "columns": {"code": {}}} for name in "abc"}
    jobs = [{"name": name, "handler": HANDLER, "params": {"sync": name, "force": True}}
            for name in syncs]
    tm.configure(dingtalk=dingtalk.config({**PAGES_OF_TEN, "monthly_calls": 20}, **syncs),
                 jobs=jobs)
    tm.cli("migrate")
    for process in [tm.start("run", name) for name in syncs]:
        assert process.wait() == 0, process.log()
    assert counted(tm) == [dingtalk.stats()["counted"]] == [18]
    tm.cli("run", "a")
    messages = [alarm["message"][:21] for alarm in tm.alarms("dingtalk_quota")]
    assert messages == ["16 of this month's 20", "20 of this month's 20"]
    assert "24 calls counted this month, and the quota is 20" in tm.cli("check").stdout


def test_the_count_begins_again_in_the_next_month(lite, dingtalk):
    clock = lite.use_clock()
    configure(lite, dingtalk, dingtalk.workbook({"S": rows(1)}).url)
    run(lite)
    clock.advance(32 * 86400)
    run(lite)
    assert counted(lite) == [3, 3]


@pytest.mark.parametrize("status", [403, 200])
def test_a_spent_quota_fails_at_once_with_an_alarm(lite, dingtalk, status):
    configure(lite, dingtalk, dingtalk.workbook({"S": rows(1)}).url)
    dingtalk.switch(monthly_quota=2, quota_status=status)
    batch = run(lite, status=1)
    assert (batch["stage_error_code"], dingtalk.stats()["counted"]) == ("QUOTA_SPENT", 3)
    assert "buy more, or sync less often" in lite.alarms("dingtalk_quota")[0]["message"]


def test_schedules_that_would_spend_the_quota_are_warned_of(lite, dingtalk):
    book = dingtalk.workbook({"S": rows(1)})
    half_hourly = {"name": "often", "handler": HANDLER, "cron": "0 0/30 * * * ?"}
    paused = {"name": "off", "handler": HANDLER, "fixed_rate": 1, "paused": True}
    configure(lite, dingtalk, book.url, jobs=[half_hourly, paused])
    assert "the schedules need 4464 in 31 days" in lite.cli("check").stdout
    assert "the schedules need" not in lite.cli("run", "often").stderr

    book.put("Another", rows(1))
    assert "need 7440 calls or more in 31 days (often: 1488 runs of 5" in lite.cli("check").stdout

    hourly = {"name": "more", "handler": HANDLER, "fixed_rate": 3600, "params": {"sync": "s"}}
    configure(lite, dingtalk, book.url, jobs=[half_hourly, hourly])
    assert "need 6696 calls or more" in lite.serve().log()
