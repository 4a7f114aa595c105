"""`tidemark check` on DingTalk: the app, each sync's access, and the monthly quota."""

import pytest

from support.dingtalk import LINKS

ROWS = [["code"], ["A1"]]


def sync(url, **keys):
    return {"url": url, "table": "copied", "columns": {"code": {"key": True}}, **keys}


def findings(tm, status):
    found = tm.json("check", status=status)["findings"]
    return {finding["subject"]: (finding["verdict"], finding["message"]) for finding in found}


def test_check_tries_the_app_and_every_sheet_and_says_what_a_run_costs(lite, dingtalk):
    book = dingtalk.workbook({"华东": ROWS, "空": []})
    book.generate("大", 4000, 20)
    table = dingtalk.ai_table("表", {"code": "text"}, [{"code": "A1"}])
    lite.configure(dingtalk=dingtalk.config(book=sync(book.url), ai=sync(table.id, table="ai")))
    found = findings(lite, 0)
    assert found["dingtalk app"][0] == "ok"
    assert found["sync book"] == ("ok", "the operator can read its 3 sheets; a run takes 9 calls")
    assert "its 1 sheet; a run takes 4 calls, and one more for every 100" in found["sync ai"][1]
    assert dingtalk.stats()["by_api"]["token"] == 1


def test_a_wrong_secret_is_named_but_not_shown(lite, dingtalk):
    lite.configure(dingtalk=dingtalk.config({"app_secret": "not-the-right-secret"}))
    message = findings(lite, 1)["dingtalk app"][1]
    assert "invalidClientIdOrSecret" in message and "check dingtalk.app_key" in message
    assert "not-the-right-secret" not in message
    assert dingtalk.stats()["calls"] == 1


@pytest.mark.parametrize("operator, fix", [("0123456", "must be a person's unionId"),
                                           (None, "set dingtalk.operator_id")])
def test_an_operator_that_is_not_a_union_id_is_explained(lite, dingtalk, operator, fix):
    book = dingtalk.workbook({"S": ROWS})
    lite.configure(dingtalk=dingtalk.config({"operator_id": operator}, s=sync(book.url)))
    assert fix in findings(lite, 1)["sync s"][1]


def test_each_sync_that_cannot_be_read_says_what_to_fix(lite, dingtalk):
    book = dingtalk.workbook({"华东": ROWS})
    dingtalk.switch(look_up_keys=False, capital_errors=True)
    cases = {
        "share the document with": sync(dingtalk.workbook({"S": ROWS}, reader="Another").url),
        "convert it to an online spreadsheet": sync(dingtalk.document("xlsx").url),
        "check the link": sync("NoSuchDocument"),
        "check the sync's `kind`": sync(book.url, kind="ai_table"),
        'no sheet "华北"; there are: "华东"': sync(book.url, sheets=["华东", "华北"]),
        "has no sheet that can be read": sync(dingtalk.workbook().url),
        "Document info needs no look-up": sync(f"{LINKS}/spreadsheetv2/key-{book.id}/edit"),
    }
    syncs = {f"s{i}": {**case, "table": f"t{i}"} for i, case in enumerate(cases.values())}
    lite.configure(dingtalk=dingtalk.config(**syncs))
    found = findings(lite, 1)
    for name, fix in zip(syncs, cases):
        assert found[f"sync {name}"][0] != "ok" and fix in found[f"sync {name}"][1]


def test_an_app_needs_only_the_permission_for_the_kind_that_it_reads(lite, dingtalk):
    book = dingtalk.workbook({"S": ROWS})
    table = dingtalk.ai_table("表", {"code": "text"}, [])
    lite.configure(dingtalk=dingtalk.config(book=sync(book.url), ai=sync(table.url, table="ai")))
    for scope, denied, allowed in [("Document.Workbook.Read", "book", "ai"),
                                   ("Notable.Base.Read.All", "ai", "book")]:
        dingtalk.switch(missing_scope=scope)
        found = findings(lite, 1)
        assert found[f"sync {denied}"][1].endswith("grant the app the permission " + scope)
        assert found[f"sync {allowed}"][0] == "ok"


def test_a_share_link_is_refused_when_the_file_is_read(lite, dingtalk):
    lite.configure(dingtalk=dingtalk.config(s=sync(f"{LINKS}/i/p/SharedKey")))
    assert "dingtalk.syncs.s.url: this is a public share link" in lite.cli("check", status=2).stderr
    assert dingtalk.stats()["calls"] == 0
