"""The simulated DingTalk by itself: what the client's tests rely on, seen without the client."""

import json
import urllib.error
import urllib.request

import pytest

from support.dingtalk import OPERATOR, Cell
from support.sandbox import DIRECT, SandboxError
from support.tidemark import wait_for


def call(dingtalk, path, body=None, token=None, query=f"operatorId={OPERATOR}"):
    headers = {"Content-Type": "application/json"}
    if token:
        headers["x-acs-dingtalk-access-token"] = token
    request = urllib.request.Request(f"{dingtalk.sandbox.url}{path}?{query}",
                                     body and json.dumps(body).encode(), headers)
    try:
        with DIRECT.open(request, timeout=60) as reply:
            return reply.status, json.load(reply)
    except urllib.error.HTTPError as refusal:
        return refusal.status, json.load(refusal)["code"]


def sign_in(dingtalk):
    app = {"appKey": dingtalk.sandbox.app_key, "appSecret": dingtalk.sandbox.app_secret}
    return call(dingtalk, "/v1.0/oauth2/accessToken", app)[1]["accessToken"]


def test_a_token_is_the_same_until_it_expires(dingtalk):
    path = f"/v2.0/wiki/nodes/{dingtalk.workbook().id}"
    token = sign_in(dingtalk)
    assert call(dingtalk, path) == (400, "AuthenticationFailed.MissingParameter")
    assert call(dingtalk, path, token=token, query="") == (400, "MissingoperatorId")
    assert call(dingtalk, path, token=token)[1]["node"]["extension"] == "axls"
    dingtalk.switch(token_seconds=1)
    assert sign_in(dingtalk) == token
    wait_for(lambda: call(dingtalk, path, token=token) == (400, "InvalidAuthentication"))
    assert sign_in(dingtalk) != token


def test_a_range_is_padded_limited_and_shaped_by_the_switches(dingtalk):
    book = dingtalk.workbook({"S": [[Cell(0.5, "50%")]]})
    path, token = f"/v1.0/doc/workbooks/{book.id}/sheets/S/ranges/", sign_in(dingtalk)
    assert call(dingtalk, path + "A1:B2", token=token)[1] == {
        "values": [[0.5, ""], ["", ""]], "displayValues": [["50%", ""], ["", ""]],
        "formulas": [["", ""], ["", ""]]}
    assert call(dingtalk, path + "A1:O2000", token=token)[0] == 200
    assert call(dingtalk, path + "A1:P2000", token=token)[0] == 400
    dingtalk.switch(numbers_as_text=True, empty_value="object", past_grid="refuse")
    assert call(dingtalk, path + "A1%3AB1", token=token)[1]["values"] == [["0.5", {}]]
    assert call(dingtalk, path + "A22", token=token)[0] == 404


def test_the_end_of_a_generated_sheet_is_there_without_its_beginning(dingtalk):
    book = dingtalk.workbook()
    book.generate("S", 1_000_000, 20)
    path, token = f"/v1.0/doc/workbooks/{book.id}/sheets/S", sign_in(dingtalk)
    sheet = call(dingtalk, path, token=token)[1]
    assert (sheet["lastNonEmptyRow"], sheet["lastNonEmptyColumn"]) == (1_000_000, 19)
    assert call(dingtalk, path + "/ranges/A1000001:E1000002", token=token)[1]["displayValues"] == [
        ["R1000000", "文本 31000001", "31000002", "31000003.25", "2026/12/25 19:06:44"], [""] * 5]


def test_records_and_sheets_are_listed_as_the_switches_say(dingtalk):
    table = dingtalk.ai_table("T", {"n": "number", "f": "formula"}, [{"n": 1, "f": 2}, {"n": 3}])
    table.put("Hidden", [], hidden=True)
    dingtalk.switch(newest_first=True, omit_formula_fields=True, numbers_as_text=True,
                    omit_hidden_sheets=True, last_page="empty_object")
    path, token = f"/v1.0/notable/bases/{table.id}/sheets", sign_in(dingtalk)
    assert call(dingtalk, path, token=token)[1] == {"value": [{"id": "st-0001", "name": "T"}]}
    page = call(dingtalk, path + "/T/records/list", {"maxResults": 100}, token)[1]
    assert [record["fields"] for record in page["records"]] == [{"n": "3"}, {"n": "1"}]
    assert call(dingtalk, path + "/T/records/list", {"nextToken": page["nextToken"]},
                token) == (200, {})
    dingtalk.switch(calls_per_second=1)
    wait_for(lambda: call(dingtalk, path, token=token) == (
        403, "Forbidden.AccessDenied.QpsLimitForAppkeyAndApi"))


def test_content_of_the_wrong_form_is_refused(dingtalk):
    book = dingtalk.workbook()
    with pytest.raises(SandboxError, match="a workbook takes"):
        book.put("S", [{"a": 1}])
    with pytest.raises(SandboxError, match=r"rows\[1\]"):
        book.put("S", [[1], [float("inf")]])
    with pytest.raises(SandboxError, match="no sheet"):
        book.edit("S", [[1]])
