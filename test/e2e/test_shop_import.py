"""`tidemark shops import`, and the audit record of every change to a shop."""

import json
from datetime import timedelta

import pytest

from support.orders import ago
from support.sandbox import stamp

KEY = "6100abcdef0123456789secret"


def write(rig, text, encoding="utf-8"):
    file = rig.tm.folder / "shops.csv"
    file.write_bytes(text.encode(encoding))
    return file


def stored(rig):
    return rig.tm.data_sql("SELECT * FROM taobao_shop ORDER BY seller_id")


def audit(rig):
    return rig.tm.sql("SELECT * FROM audit WHERE action LIKE 'shops %' ORDER BY id")


def test_shops_from_a_chinese_spreadsheet_are_pulled_from_their_watermarks(rig):
    shop = rig.sandbox.add_shop()
    rig.sandbox.plant("1002", 3, created=ago(7000))
    start = ago(7200).replace(second=0)
    file = write(rig, "店铺清单\r\n\r\n卖家ID,店铺名称,授权码,水位,菜鸟,备注\r\n"
                      f'="1002","茶叶,二号店",{shop["session_key"]},{start:%Y/%-m/%-d %-H:%M},是,新\r\n',
                 "gbk")
    reply = rig.shops("import", file)
    assert [(row["line"], row["name"], row["change"], row["cainiao"])
            for row in reply["shops"]] == [(4, "茶叶,二号店", "added", True)]
    assert reply["warnings"] == ['column 6, "备注", is not read']
    assert rig.watermark("1002") == start
    assert shop["session_key"] not in json.dumps([reply, stored(rig), audit(rig)])
    rig.pull()
    rig.assert_complete()


def test_a_dry_run_says_what_would_change_and_empty_cells_change_nothing(rig):
    rig.shops("import", write(rig, f"seller_id,name,key\n7,a,{KEY}\n8,b,{KEY}\n9,c,{KEY}\n"))
    before = stored(rig)
    file = write(rig, f"seller_id;name;key;enabled\n7;;{KEY}\n8;;;no\n9;;{KEY}2\n10;d;{KEY}\n")
    changes = ["none", "updated", "rekeyed", "added"]
    assert [row["change"] for row in rig.shops("import", file, "--dry-run")["shops"]] == changes
    assert stored(rig) == before and len(audit(rig)) == 1
    assert [row["change"] for row in rig.shops("import", file)["shops"]] == changes
    assert [(shop["name"], shop["enabled"]) for shop in rig.shops()["shops"][:4]] == [
        ("a", True), ("b", False), ("c", True), ("d", True)]


def test_one_bad_line_imports_nothing_and_every_bad_line_is_named_without_its_key(rig):
    rig.shops()
    file = write(rig, "seller_id,session_key,watermark\n"
                      f"1,{KEY},\n{KEY},2,\n3,,{KEY}\n2.20E+12,{KEY},\n1,{KEY},\n"
                      f"6,{KEY},,x\n7,,\n8,{KEY},2001-01-01\n9,{KEY} {KEY},\n")
    done = rig.tm.cli("shops", "import", file, status=2)
    for words in ["line 3: seller_id must be", "line 4: watermark must be a time",
                  "line 5: seller_id was rounded", "line 6: line 2 has the same shop",
                  "line 7: has more cells", "line 8: a new shop needs a session_key",
                  "line 9: watermark: the gateway's lists reach", "line 10: session_key has a"]:
        assert words in done.stderr
    assert KEY not in done.stdout + done.stderr
    assert stored(rig) == [] and audit(rig) == []


@pytest.mark.parametrize("text, words", [
    (f"1,{KEY}\n", "needs a header"), ("seller_id,key\n", "has no shops"),
    (f'seller_id,key\n1,"{KEY}\n', "line 2: a quote is opened")])
def test_a_file_that_cannot_be_read_says_why(lite_rig, text, words):
    said = lite_rig.tm.cli("shops", "import", "-", stdin=text, status=2).stderr
    assert words in said and KEY not in said


def test_an_import_skips_orders_only_when_told_to(rig):
    daemon = rig.tm.serve()
    later = rig.start + timedelta(seconds=600)
    body = {"file": f"seller_id,next_schedule_time\n1001,{stamp(later)}\n"}
    status, reply = daemon.request("POST", "/api/v1/shops/import", body)
    assert status == 400 and "needs --forward" in reply["error"]["message"]
    assert rig.watermark("1001") == rig.start
    daemon.api("POST", "/shops/import", {**body, "forward": True})
    assert rig.watermark("1001") == later


def test_every_change_to_a_shop_is_audited_without_its_key(rig):
    rig.shops("add", "7", "--session-key", KEY)
    rig.shops("disable", "7")
    rig.shops("enable", "7")
    rig.shops("rekey", "7", "--session-key", KEY + "2")
    rig.shops("rewind", "7", stamp(ago(3 * 86400)))
    rig.shops("unban")
    rows = audit(rig)
    assert [(row["action"], row["subject"]) for row in rows] == [
        *((f"shops {verb}", "7") for verb in ("add", "disable", "enable", "rekey", "rewind")),
        ("shops unban", "bans")]
    assert [json.loads(rows[1][side])["enabled"] for side in ("old_value", "new_value")] == [
        True, False]
    assert KEY not in json.dumps(rows)
