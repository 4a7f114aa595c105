"""Every request that was captured on its way from an admin to a Java executor, sent to us."""

import http.client
import json
import re
import socket

import pytest

from support.tidemark import ROOT, wait_for

FILE = ROOT.parent / "shared" / "reference" / "xxl-job-wire.jsonl"
VERSIONS = ["2.2.0", "2.3.1", "2.4.2", "2.5.0", "3.2.0", "3.3.2", "3.4.2", "3.5.0-SNAPSHOT"]

# The captured executor's handlers.
SECTIONS = {
    "commands": {"print": {"argv": ["printf", "line one\\nline two\\nline three\\n"]},
                 "fail": {"argv": ["false"]}},
    "aliases": {"lines": {"handler": "print", "text": "text"},
                "throw": {"handler": "fail", "text": "text"}, "sleep": {"text": "ms"}},
}
# We serve every version at once, where each of those refused the other's form.
ALWAYS_ACCEPTED = {"compat: path /run", "compat: path /trigger",
                   "beat: empty body, no appname header"}
# The captures paused after these, until the run had ended or its code had begun.
ENDS_FIRST = {"run: ok", "run: GLUE_SHELL, shard 1 of 3"}
BEGINS_FIRST = {"run: long job", "run: long job to be covered", "run: first of two with one logId",
                "run: long job before handler change", "run: GLUE_SHELL to be killed"}


def body_of(message):
    return message.split("\r\n\r\n", 1)[1]


def send_raw(executor, request):
    with socket.create_connection(("127.0.0.1", executor.port), timeout=60) as connection:
        connection.sendall(request.encode())
        reply = http.client.HTTPResponse(connection)
        reply.begin()
        assert reply.status == 200
        return json.loads(reply.read())


def gist(reply):
    """What an admin acts on or shows, less what differs between Java's own versions."""
    words = [reply.get(key) for key in ("msg", "content", "data")]
    text = "".join(word for word in words if isinstance(word, str) and word != "Success")
    return reply["code"], re.sub(r"(?s)(?<=request error:).*", "", text).replace("peate", "peat")


def assert_same_page(ours, captured):
    key = "content" if "content" in captured else "data"
    page, theirs = ours[key], captured[key]
    assert page.keys() == theirs.keys() and page["fromLineNum"] == theirs["fromLineNum"]
    if theirs["isEnd"]:
        assert page == theirs
    else:
        assert bool(page["logContent"]) == bool(theirs["logContent"])
        assert page["logContent"].count("\n") == max(page["toLineNum"] - page["fromLineNum"] + 1, 0)
    for line in ("n=3 [a b] [1] [3]\n", "line two\n"):
        assert (line in page["logContent"]) == (line in theirs["logContent"])


def captured_results(captures):
    bodies = [json.loads(body_of(each["request"])) for each in captures
              if each["case"].startswith("callback")]
    items = [item for body in bodies
             for item in (body if isinstance(body, list) else body["callbackList"])]
    return {item["logId"]: item.get("executeResult")
            or {"code": item["handleCode"], "msg": item.get("handleMsg")} for item in items}


@pytest.mark.parametrize("version", VERSIONS)
def test_every_captured_request_of_an_admin_gets_an_equivalent_answer(lite_post, version):
    if not FILE.exists():
        pytest.skip("the captures are in ../shared, which is absent")
    everything = [json.loads(line) for line in FILE.read_text().splitlines()]
    assert {each["version"] for each in everything} == set(VERSIONS)
    captures = [each for each in everything if each["version"] == version]
    admin, tm = lite_post.admin, lite_post.tm
    admin.wraps_results = version.startswith("3.5")
    lite_post.configure({"scripts": ["shell"]}, **SECTIONS)
    executor = lite_post.serve()
    log_ids = {}
    for capture in (each for each in captures if each["direction"] == "admin->executor"):
        case, theirs = capture["case"], json.loads(body_of(capture["response"]))
        if case == "kill: nothing to kill":
            wait_for(lambda: executor.call("/idleBeat", {"jobId": 5})["code"] == 200)
        ours = send_raw(executor, capture["request"])
        assert gist(ours) == ((200, "") if case in ALWAYS_ACCEPTED else gist(theirs)), case
        if capture["request"].startswith("POST /log"):
            assert_same_page(ours, theirs)
        if case.startswith("run"):
            log_ids[case] = json.loads(body_of(capture["request"]))["logId"]
        if case in ENDS_FIRST:
            admin.result(log_ids[case])
        if case in BEGINS_FIRST:
            wait_for(lambda: tm.statuses()[-1] != "queued")

    expected = captured_results(captures)
    # Java before 3.3 cannot start a script that has no parameter.
    expected[log_ids["run: GLUE_SHELL, null param"]] = {"code": 200}
    # That run is kept for the next start, instead of being killed.
    del expected[log_ids["run: long job before shutdown"]]
    for log_id, theirs in expected.items():
        code, message = admin.outcome(log_id)
        assert code == theirs["code"], theirs
        if re.search(r"killed|timeout|exit value", theirs.get("msg") or ""):
            assert message.startswith(theirs["msg"].split(" [job")[0])
    executor.daemon.stop()
    reported = [result["logId"] for result in admin.results]
    assert len(reported) == len(set(reported)) > 15
