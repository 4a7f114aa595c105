"""Sheets as people keep them, from the sandbox into a table; and `sync init`."""

from decimal import Decimal

import pytest

from support.dingtalk import Cell

HANDLER = "DingTalkSheetSyncJobHandler"
COLUMNS = {
    "code": {"header": "编号", "key": True},
    "title": {"header": ["故障标题", "标题"], "required": True},
    "province": {"header": "省份", "fill_down": True},
    "grade": {"header": "Level", "type": "enum", "values": ["P1", "P2"]},
    "seen": {"header": "更新时间", "type": "datetime"},
    "day": {"header": "日期", "type": "date"},
    "clock": {"header": "时刻", "type": "time"},
    "loss": {"header": "Loss, gross", "type": "decimal"},
    "users": {"header": "人数", "type": "integer"},
    "closed": {"header": "已关闭", "type": "boolean"},
}
HEADER = ["编号", "故障标题", "省份", "Level", "更新时间", "日期", "时刻", "Loss, gross", "人数", "已关闭"]
CLEAN = [
    ["A1", "宕机 🔥", "浙江", "P1", "2026-03-05 09:07:00", "2026-03-05", "12:00:00",
     "1234.5", "12", "1"],
    ["A2", "超时", "浙江", "P2", "2026-03-05 09:07:00", "2026-03-05", "12:00:00",
     "0.12", "1200", "0"],
    ["A3", "丢单", "江苏", "P1", "2026-03-05 12:00:00", "2026-03-05", "12:00:00",
     "1186.6071672", "3", "1"],
]


def configure(tm, dingtalk, document, columns, **more):
    sync = {"url": document.url, "table": "faults", "columns": columns, "max_bad_percent": 100}
    tm.configure(dingtalk=dingtalk.config(faults={**sync, **more}))


def plain(value):
    return format(value.normalize(), "f") if isinstance(value, Decimal) else str(value)


def load(tm, columns, table="faults"):
    """The rows of a new batch, as text that is the same on both databases."""
    tm.cli("run", HANDLER, {"force": True})
    names = ", ".join(f"CAST(`{name}` AS CHAR) AS `{name}`" for name in columns)
    rows = tm.data_sql(f"SELECT {names} FROM {table}_current ORDER BY id")
    decimals = {name for name in columns if columns[name].get("type") == "decimal"}
    return [[value and plain(Decimal(value) if name in decimals else value)
             for name, value in row.items()] for row in rows]


def bad_rows(tm):
    return tm.data_sql("SELECT * FROM sync_bad_rows ORDER BY source_row_no")


@pytest.mark.parametrize("as_text", [False, True])
def test_an_untidy_sheet_loads_as_the_clean_one_does(tm, dingtalk, as_text):
    dingtalk.switch(numbers_as_text=as_text, empty_value="object" if as_text else "null")
    header = ["标题*", None, " 编\n号 ", "省份：", "ＬＥＶＥＬ", "更新 时间", "日期", "时刻", "loss，gross", "人数", "已关闭"]
    untidy = [
        ["三月故障汇总"], ["说明：带 * 的必填"], [], header,
        ["宕机 🔥", "unnamed", " A1\u3000", "浙江", "p1", "2026/3/5 9:07", "2026.3.5", "12:00",
         "¥1,234.50", "１２", "是"],
        *[[]] * 6000,  # More than a page.
        [" ", None, "\u3000"],
        ["超时", None, "A2", None, "Ｐ２ ", "2026年3月5日 9时07分", 20260305, "中午12点",
         "12%", Cell(1200, "1,200"), "否"],
        header,
        ["丢单", 7, "A3", "江苏", "P1", Cell(46085.5, "2026/3/5 12:00:00"), Cell(46085, "2026年3月5日"),
         Cell(0.5, "12:00:00"), Cell(Decimal("1186.6071672"), "1187"), 3, True],
    ]
    book = dingtalk.workbook({"故障": [HEADER, *CLEAN]})
    configure(tm, dingtalk, book, COLUMNS)
    assert load(tm, COLUMNS) == CLEAN
    book.put("故障", untidy)
    assert load(tm, COLUMNS) == CLEAN
    assert bad_rows(tm) == []


def test_a_cell_that_would_need_a_guess_is_a_bad_row_that_says_what_to_change(tm, dingtalk):
    cases = [
        ("day", "3/4/2026", "put the year first"),
        ("day", Cell(45889, "8月20日"), "add the year"),
        ("day", 46086, "format the cell as a date"),
        ("loss", Cell("#DIV/0!", "#DIV/0!", "=1/0"), "mend the formula"),
        ("users", Cell(Decimal("1186.6071672"), "1187"), "holds 1186.6071672"),
        ("grade", "P9", "write one of P1, P2"),
        ("code", " ", "fill it in"),
        ("code", "长" * 192, "shorten it to 191"),
        ("closed", "也许", "write 是 or 否"),
    ]
    rows = [list({**dict(zip(COLUMNS, CLEAN[0])), "code": f"B{i}", name: cell}.values())
            for i, (name, cell, _) in enumerate(cases)]
    configure(tm, dingtalk, dingtalk.workbook({"故障": [HEADER, *rows, *CLEAN]}), COLUMNS)
    assert load(tm, COLUMNS) == CLEAN
    for number, (bad, (name, _, advice)) in enumerate(zip(bad_rows(tm), cases, strict=True), 2):
        assert (bad["source_row_no"], bad["column_name"]) == (number, name)
        assert bad["reason"].startswith(f"cell {'ABCDEFGHIJ'[list(COLUMNS).index(name)]}{number} ")
        assert advice in bad["reason"]


@pytest.mark.parametrize("as_text", [False, True])
def test_two_rounded_ids_are_two_bad_rows_and_no_duplicate(tm, dingtalk, as_text):
    dingtalk.switch(numbers_as_text=as_text)
    rounded = [Cell(123456789012345680, "1.2346E+17")]
    exact = [["123456789012345678"], ["123456789012345679"]]
    columns = {"code": {"key": True}}
    configure(tm, dingtalk, dingtalk.workbook({"单": [["code"], rounded, rounded, *exact]}), columns)
    assert load(tm, columns) == exact
    assert [(bad["cell_value"], "format the column as text" in bad["reason"])
            for bad in bad_rows(tm)] == [("1.2346E+17", True)] * 2
    assert tm.data_sql("SELECT * FROM sync_duplicate_rows") == []


def test_the_widest_values_are_stored_whole(tm, dingtalk):
    columns = {"k": {"key": True}, "t": {}, "n": {"type": "integer"}, "d": {"type": "date"},
               "x": {"type": "decimal"}}
    rows = [["😀" * 191, "😀" * 10000, "-9223372036854775808", "1000-01-01", "0.000000000000000001"],
            ["k", " x ", "9223372036854775807", "9999-12-31", "99999999999999999999.5"]]
    configure(tm, dingtalk, dingtalk.workbook({"s": [list(columns), *rows]}), columns)
    assert load(tm, columns) == rows


def test_noon_stays_noon_in_any_zone(tm, dingtalk):
    skipped_in_new_york = "2026/3/8 2:30"
    book = dingtalk.workbook(
        {"s": [["at"], [Cell(46089.5, "2026/3/8 12:00:00")], [skipped_in_new_york]]})
    table = dingtalk.ai_table("t", {"at": "date"}, [{"at": 1772683200000}])
    columns = {"at": {"type": "datetime"}}
    sync = {"url": [book.url, table.url], "table": "faults", "columns": columns}
    for zone in ("America/New_York", "UTC", "Pacific/Kiritimati"):
        tm.env["TZ"] = zone
        tm.configure(zone=zone, dingtalk=dingtalk.config(faults=sync))
        assert load(tm, columns) == [["2026-03-08 12:00:00"], ["2026-03-08 02:30:00"],
                                     ["2026-03-05 12:00:00"]]


def test_an_ai_table_loads_its_fields_and_absent_ones_are_null(tm, dingtalk):
    fields = {"code": "text", "grade": "singleSelect", "tags": "multipleSelect", "who": "user",
              "cost": "currency", "day": "date", "files": "attachment"}
    full = {"code": "A1", "grade": {"id": "1", "name": "p1"}, "who": [{"unionId": "u1"}],
            "tags": [{"id": "1", "name": "a"}, {"id": "2", "name": "b"}], "cost": "0.10",
            "day": 1772640000000, "files": [{"filename": "a.png", "url": "/expiring"}]}
    columns = {**{name: {} for name in fields}, "grade": {"type": "enum", "values": ["P1"]},
               "cost": {"type": "decimal"}, "day": {"type": "date"}}
    configure(tm, dingtalk, dingtalk.ai_table("t", fields, [full, {}, {"code": "A2"}]), columns)
    assert load(tm, columns) == [["A1", "P1", "a, b", "u1", "0.1", "2026-03-05", "a.png"],
                                 ["A2", *[None] * 6]]


def test_a_header_that_appears_twice_is_a_schema_mismatch(lite, dingtalk):
    book = dingtalk.workbook({"故障": [[*HEADER, "省份 "], *CLEAN]})
    configure(lite, dingtalk, book, COLUMNS)
    lite.cli("run", HANDLER, status=1)
    [batch] = lite.data_sql("SELECT * FROM sync_runs")
    assert batch["stage_error_code"] == "SCHEMA_MISMATCH"
    assert '"省份" (province) appears twice, in columns C and K' in batch["stage_error_message"]


def paste(tm, dingtalk, entry):
    settings = "".join(f"  {key}: {value}\n" for key, value in dingtalk.config().items()
                       if key != "syncs")
    tm.file.write_text(f"database: {tm.store.url}\ndingtalk:\n{settings}  syncs:\n{entry}")


def test_init_prints_a_mapping_that_pastes_and_loads_the_sheet(tm, dingtalk):
    header = ["ID", "Cost, ${NET}: \"a\" #1", None, "更新\n时间", "电话", "off"]
    book = dingtalk.workbook({
        "说明\u2028x: 1": [["请勿修改"]],
        "华东, 华北": [["费用表"], header, ["a", 1, "?", "2026/3/5", 13800138000, "是"],
                   ["b", 2, None, "2026/3/6", None, "否"]],
        "华南": [header, ["c", Cell(1.25, "1"), None, "2026/3/7 9:07", "021", "是"]],
    })
    tm.configure(dingtalk=dingtalk.config())
    guessed = tm.json("sync", "init", book.url, "--name", "costs")["sync"]
    assert guessed["sheets"] == ["华东, 华北", "华南"]
    assert guessed["columns"]["sheet_id"]["key"]
    paste(tm, dingtalk, tm.cli("sync", "init", book.url, "--name", "costs").stdout)
    assert load(tm, guessed["columns"], "sync_costs_rows") == [
        ["a", "1", "2026-03-05 00:00:00", "13800138000", "1"],
        ["b", "2", "2026-03-06 00:00:00", None, "0"],
        ["c", "1.25", "2026-03-07 09:07:00", "021", "1"]]


def test_init_over_the_api_calls_only_the_configured_service(lite, dingtalk):
    table = dingtalk.ai_table("t", {"工号": "text", "入职": "date"}, [{"工号": "7", "入职": 1772640000000}])
    lite.configure(dingtalk=dingtalk.config())
    daemon = lite.serve()
    assert daemon.api("POST", "/sync/init", {"url": table.url})["sync"]["columns"] == {
        "工号": {"header": "工号", "key": True}, "入职": {"header": "入职", "type": "date"}}

    calls = len(dingtalk.requests())
    for body in ({"url": f"{dingtalk.sandbox.url}/i/nodes/{table.id}"},
                 {"url": table.url, "base_url": dingtalk.sandbox.url}):
        assert daemon.request("POST", "/api/v1/sync/init", body)[0] == 400
    assert len(dingtalk.requests()) == calls


def test_init_says_when_there_is_nothing_to_guess_from(lite, dingtalk):
    lite.configure(dingtalk=dingtalk.config())
    blank = dingtalk.workbook({"Sheet1": []})
    assert "no row of headers" in lite.cli("sync", "init", blank.url, status=1).stderr
