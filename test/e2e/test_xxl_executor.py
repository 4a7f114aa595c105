"""Tidemark as an executor under an xxl-job admin: what it answers, and what it runs."""

import json
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.admins import APPNAME, XXL_TOKEN, Post
from support.relay import Relay
from support.stores import stamp_seconds
from support.tidemark import wait_for

LONG = {"ms": 600_000}
OK = {"code": 200}
BUSY = {"code": 500, "msg": "job thread is running or has trigger queue."}


def begin(executor, handler="probe", **fields):
    """Sends a long run, and returns its log id once its code is running."""
    log_id = executor.run(handler, {"say": "begun", **LONG}, **fields)
    wait_for(lambda: "begun" in executor.lines(log_id))
    return log_id


def test_a_run_is_recorded_before_it_is_acknowledged_and_its_result_follows(post):
    executor = post.serve()
    sent_ms = int(time.time() - 3600) * 1000 + 123
    log_id = executor.run("probe", {"ids": [1234567890123456789]}, jobId=12, logDateTime=sent_ms,
                          executorTimeout=90)
    run, = post.tm.runs()
    assert (run["job"], run["trigger_type"], run["timeout_seconds"]) == ("xxl:12", "xxl", 90)
    assert round(stamp_seconds(run["due_at"]) * 1000) == sent_ms
    result = post.admin.result(log_id)
    message = result["handleMsg"]
    assert result == {"logId": log_id, "logDateTim": sent_ms, "logDateTime": sent_ms,
                      "handleCode": 200, "handleMsg": message,
                      "executeResult": {"code": 200, "msg": message}}
    assert json.loads(message)["ids"] == ["1234567890123456789"]
    assert [each["id"] for each in post.tm.json("runs", "--job", "xxl:12")["runs"]] == [run["id"]]


@pytest.mark.parametrize("sent_ms", [0, -5, 1798176301, 2**63 - 1])
def test_a_time_that_cannot_be_right_is_not_taken_for_the_due_time(lite_post, sent_ms):
    before = time.time()
    log_id = lite_post.serve().run(logDateTime=sent_ms)
    assert lite_post.admin.outcome(log_id) == (200, None)
    assert before - 1 < stamp_seconds(lite_post.tm.runs()[0]["due_at"]) < time.time() + 1


def test_failures_and_timeouts_are_reported_and_left_for_the_admin_to_retry(lite_post):
    executor = lite_post.serve()
    failed = executor.run("probe", {"fail_attempts": 1, "say": f"<img src=x> {XXL_TOKEN}"})
    late = executor.run("sleep", LONG, jobId=2, executorTimeout=1)
    assert lite_post.admin.outcome(failed) == (500, "＜img src=x> ***")
    assert lite_post.admin.outcome(late) == (502, "job execute timeout (timed out after 1 s)")
    assert lite_post.tm.statuses() == ["failed", "timed_out"]


def test_a_request_without_the_token_or_for_another_group_does_nothing(lite_post):
    executor = lite_post.serve()
    running = begin(executor)
    wrong_token = "The access token is wrong."
    wrong_group = "invalid request, accessToken or appname invalid."
    for path in ("/beat", "/idleBeat", "/run", "/trigger", "/kill", "/log"):
        for headers, message in [({"token": None}, wrong_token), ({"token": ""}, wrong_token),
                                 ({"token": XXL_TOKEN + "x"}, wrong_token),
                                 ({"token": "x", "appname": APPNAME}, wrong_group),
                                 ({"appname": "other"}, wrong_group)]:
            reply = executor.call(path, executor.request(logId=running), **headers)
            assert reply == {"code": 500, "msg": message}
    assert lite_post.tm.statuses() == ["running"]
    assert executor.call("/beat", b"", appname=APPNAME) == OK


def test_a_bad_request_is_refused_with_its_cause_and_leaves_no_run(lite_post):
    executor = lite_post.serve()
    assert executor.refusal("<nope>") == "job handler [＜nope>] not found."
    assert executor.refusal(glueType="X") == "glueType[X] is not valid."
    assert executor.refusal(glueType=None) == "glueType[null] is not valid."
    assert "needs a Java executor" in executor.refusal(glueType="GLUE_GROOVY")
    assert 'did you mean "ms"' in executor.refusal("sleep", {"mss": 1})
    assert "full-width" in executor.refusal("sleep", '{"ms"：1}')
    assert "64 KiB" in executor.refusal("probe", {"say": "x" * 70_000})
    assert "executorParams must be a string" in executor.refusal(executorParams={"ms": 1})
    assert "logId" in executor.refusal(logId=None)
    assert "no shard 3 of 3" in executor.refusal(broadcastIndex=3, broadcastTotal=3)
    for body in (b"", b"{", b"[]", b"\xff", b"[" * 5000):
        assert executor.call("/run", body)["msg"].startswith("request error: ")
    for path in ("/nope", "/beat?x=1"):
        assert executor.call(path)["msg"] == f"invalid request, uri-mapping({path}) not found."
    assert lite_post.tm.runs() == []


def test_only_a_handler_and_a_log_id_are_needed_and_aliases_apply(lite_post):
    lite_post.configure(aliases={"napJobHandler": {"handler": "sleep", "text": "ms"}})
    executor = lite_post.serve()
    least = {"executorHandler": "noop", "glueType": "BEAN", "logId": "7"}
    assert executor.call("/trigger", least) == OK
    assert lite_post.admin.outcome(7) == (200, None)
    assert lite_post.admin.outcome(executor.run("napJobHandler", " 5 "))[0] == 200
    assert json.loads(lite_post.tm.runs()[1]["params"]) == {"ms": "5"}


def test_serial_runs_keep_their_order_and_the_queue_is_bounded(lite_post, tmp_path):
    lite_post.configure({"queue_limit": 3})
    executor, trace = lite_post.serve(), tmp_path / "trace"
    begin(executor)
    queued = [executor.run("probe", {"trace": str(trace)}, executorBlockStrategy=strategy)
              for strategy in ("SERIAL_EXECUTION", "unknown", None)]
    assert "the queue was full" in executor.refusal("probe")
    lite_post.tm.cli("runs", "kill", 1)
    assert [lite_post.admin.outcome(log_id)[0] for log_id in queued] == [200] * 3
    assert trace.read_text().split() == "begin 2 end 2 begin 3 end 3 begin 4 end 4".split()


def test_a_discarded_run_is_refused_recorded_and_never_reported(post):
    executor = post.serve()
    running = begin(executor)
    late = executor.request("probe", executorBlockStrategy="DISCARD_LATER")
    assert executor.call("/run", late)["msg"] == "block strategy effect：Discard Later"
    assert executor.call("/kill", {"jobId": 1}) == OK
    post.await_reported()
    assert executor.call("/run", late)["code"] == 500
    assert post.tm.statuses() == ["killed", "discarded"]
    assert [result["logId"] for result in post.admin.results] == [running]


@pytest.mark.parametrize("handler, strategy, reason", [
    ("probe", "COVER_EARLY", "block strategy effect：Cover Early"),
    ("probe-once", "DISCARD_LATER",
     "change jobhandler or glue type, and terminate the old job thread."),
])
def test_a_run_that_covers_others_waits_until_they_have_stopped(lite_post, tmp_path, handler,
                                                                strategy, reason):
    executor, trace = lite_post.serve(), tmp_path / "trace"
    running = executor.run("probe", {"trace": str(trace), "deaf_ms": 300, **LONG})
    wait_for(trace.exists)
    queued = executor.run("probe")
    new = executor.run(handler, {"trace": str(trace)}, executorBlockStrategy=strategy)
    assert [lite_post.admin.outcome(log_id) for log_id in (running, queued)] == [
        (500, f"{reason} [job running, killed]"),
        (500, f"{reason} [job not executed, in the job queue, killed.]")]
    assert lite_post.admin.outcome(new)[0] == 200
    assert trace.read_text().split() == "begin 1 end 1 begin 3 end 3".split()


@pytest.mark.parametrize("strategy", ["SERIAL_EXECUTION", "DISCARD_LATER", "COVER_EARLY"])
def test_shards_run_side_by_side_and_a_kill_ends_them_all(lite_post, strategy):
    executor = lite_post.serve()
    other = begin(executor, jobId=10)
    shards = [begin(executor, broadcastIndex=index, broadcastTotal=3,
                    executorBlockStrategy=strategy) for index in (2, 1)]
    assert executor.call("/idleBeat", {"jobId": 1}) == BUSY
    shards.append(begin(executor, broadcastTotal=3, executorBlockStrategy=strategy))
    assert [(run["shard"], run["shard_count"], run["status"]) for run in lite_post.tm.runs("xxl:1")
            ] == [(2, 3, "running"), (1, 3, "running"), (0, 3, "running")]
    assert executor.call("/kill", {"jobId": 1}) == OK
    for log_id in shards:
        assert lite_post.admin.outcome(log_id) == (
            500, "scheduling center kill job. [job running, killed]")
    assert executor.call("/idleBeat", {"jobId": 1}) == OK
    assert executor.call("/kill", {"jobId": 1}) == {**OK, "msg": "job thread already killed."}
    assert not executor.log(other)["isEnd"]
    audit, = lite_post.tm.sql("SELECT * FROM audit")
    assert (audit["actor"], audit["subject"]) == ("xxl-job admin", "xxl:1")


def test_a_resent_run_never_runs_twice(post):
    executor = post.serve()
    begin(executor)
    request = executor.request("probe")
    with ThreadPoolExecutor(8) as threads:
        replies = list(threads.map(lambda _: executor.call("/run", request), range(8)))
    repeat = {"code": 500, "msg": f"repeat trigger job, logId:{request['logId']}"}
    assert (replies.count(OK), replies.count(repeat)) == (1, 7)
    post.tm.cli("runs", "kill", 1)
    post.await_reported()
    assert executor.call("/run", request) == OK
    executor.daemon.kill()
    assert post.serve().call("/run", request) == OK
    assert post.tm.statuses() == ["killed", "succeeded"]
    assert len(post.admin.results) == 2


def test_an_admin_whose_log_ids_restart_is_served_and_shown_the_right_log(post):
    executor = post.serve()
    old_ms = int(time.time() - 600) * 1000 + 700
    for count, (say, sent_ms) in enumerate([("old", old_ms), ("new", old_ms + 300_000)], 1):
        executor.run("probe", {"say": say}, logId=1, logDateTime=sent_ms)
        post.await_reported()
        assert post.admin.results[count - 1]["logDateTime"] == sent_ms
    assert executor.lines(1, logDateTim=old_ms + 300)[1] == "old"
    assert executor.lines(1, logDateTime=old_ms + 299_300)[1] == "new"
    assert executor.lines(1)[1] == "new"


def test_the_log_keeps_its_line_numbers_through_a_crash_and_is_harmless(post):
    executor = post.serve()
    ahead = begin(executor)
    log_id = executor.run("probe", {"lines": 2, "say": "<script>\n\talert(1)", **LONG})
    heading, = executor.lines(log_id)
    assert heading.startswith('[run 2, attempt 1] probe: {"lines":2,"say":"＜script>')
    post.tm.cli("runs", "kill", 1)
    post.admin.result(ahead)
    wait_for(lambda: executor.log(log_id)["toLineNum"] == 4)
    first = executor.lines(log_id)
    assert first == [heading, "line 1", "line 2", "＜script>\\n alert(1)"]
    assert executor.log(log_id, 5) == {
        "fromLineNum": 5, "toLineNum": 4, "logContent": "", "isEnd": False}

    executor.daemon.kill()
    executor = post.serve()
    wait_for(lambda: executor.log(log_id)["toLineNum"] == 9)
    executor.call("/kill", {"jobId": 1})
    post.admin.result(log_id)
    whole = executor.lines(log_id)
    assert whole[:4] == first and whole[6:9] == first[1:]
    assert whole[4].startswith("[run 2, attempt 1] interrupted: ")
    assert whole[9:] == ["[run 3, attempt 2] killed: scheduling center kill job."]
    for number in range(-1, 13):
        assert executor.lines(log_id, number) == whole[max(number - 1, 0):]
        page = executor.log(log_id, number)
        assert (page["fromLineNum"], page["toLineNum"], page["isEnd"]) == (number, 10, True)
    assert executor.log(5) == {"fromLineNum": 1, "toLineNum": 0, "isEnd": True,
                               "logContent": "readLog fail, logFile not exists"}


def test_the_longest_log_comes_in_one_reply(lite_post):
    executor = lite_post.serve()
    log_id = executor.run("probe", {"lines": 12_000})
    lite_post.admin.result(log_id)
    lines = executor.lines(log_id)
    assert lines[1:10_001] == [f"line {number}" for number in range(1, 10_001)]
    assert lines[-2] == "line 12000" and "] succeeded: " in lines[-1]


def test_nothing_is_acknowledged_while_the_database_is_away(mysql, admin):
    post = Post(mysql, admin)
    with Relay(mysql.store.url) as relay:
        post.configure(database=relay.url)
        executor = post.serve()
        relay.go_away()
        assert "the database did not confirm the run" in executor.refusal()
        assert executor.call("/beat")["code"] == 500
        assert executor.call("/idleBeat", {"jobId": 1})["code"] == 500
        assert executor.call("/kill", {"jobId": 1})["code"] == 500
        relay.come_back()
        wait_for(lambda: executor.call("/beat") == OK)
        assert admin.outcome(executor.run()) == (200, None)
        assert mysql.statuses() == ["succeeded"]
        executor.daemon.stop()


def test_no_job_of_ours_can_be_taken_for_an_admins(lite):
    lite.configure(jobs=[{"name": "xxl:1", "handler": "noop"}])
    assert "marks the jobs of an xxl-job admin" in lite.cli("check", status=2).stderr


# Scripts

def script(executor, source, argument="", kind="GLUE_SHELL", **fields):
    return executor.run("", argument, glueType=kind, glueSource=source, **fields)


def test_a_script_gets_its_argument_and_shard_and_its_output_is_logged(post):
    post.configure({"scripts": ["shell", "python"]})
    executor = post.serve()
    shell = script(executor, 'echo "$# [$1] [$2] [$3]"; echo err >&2; exit 3', " a  $(b) ",
                   broadcastIndex=1, broadcastTotal=3)
    python = script(executor, "import sys\nprint(sys.argv[1:], '中')", kind="GLUE_PYTHON", jobId=2,
                    executorParams=None)
    code, message = post.admin.outcome(shell)
    assert code == 500 and message.startswith("script exit value(3) is failed")
    assert executor.lines(shell)[1:3] == ["3 [ a  $(b) ] [1] [3]", "err"]
    assert post.admin.outcome(python)[0] == 200
    assert executor.lines(python)[1] == "['', '0', '1'] 中"
    post.await_reported()
    assert post.tm.sql("SELECT id FROM xxl_ticket WHERE script IS NOT NULL") == []
    assert list((post.tm.folder / "data" / "xxl-scripts").iterdir()) == []


def test_only_an_admin_can_send_a_script_and_only_of_an_allowed_type(lite_post, tmp_path):
    source = f"touch {tmp_path / 'ran'}"
    executor = lite_post.serve()
    assert "add shell to xxl.executor.scripts" in executor.refusal(glueType="GLUE_SHELL",
                                                                   glueSource=source)
    lite_post.configure({"scripts": ["shell"]}, jobs=[{"name": "job", "handler": "GLUE_SHELL"}])
    executor.daemon.signal(signal.SIGHUP)
    wait_for(lambda: "is reloaded" in executor.daemon.log())
    assert "add python to" in executor.refusal(glueType="GLUE_PYTHON", glueSource="pass")
    assert "not found" in executor.refusal("GLUE_SHELL", glueSource=source)
    run = lite_post.tm.await_end(executor.daemon.trigger("job", argument=source))
    assert (run["status"], run["message"]) == (
        "failed", "this run has no script: only an xxl-job admin sends one")
    assert not (tmp_path / "ran").exists()
    assert lite_post.admin.outcome(script(executor, source))[0] == 200
    assert (tmp_path / "ran").exists()


def test_a_queued_script_survives_a_crash_and_an_edited_one_ends_the_old(lite_post):
    lite_post.configure({"scripts": ["shell"]})
    executor = lite_post.serve()
    first, second = (script(executor, "echo begun; sleep 600") for _ in range(2))
    wait_for(lambda: "begun" in executor.lines(first))
    executor.daemon.kill()
    executor = lite_post.serve()
    assert lite_post.admin.outcome(first)[0] == 500
    wait_for(lambda: "begun" in executor.lines(second))
    folder = lite_post.tm.folder / "data" / "xxl-scripts"
    assert [file.name for file in folder.iterdir()] == ["run-2.sh"]
    assert lite_post.admin.outcome(script(executor, "true", glueUpdatetime=2))[0] == 200
    assert lite_post.admin.outcome(second)[1].startswith("change jobhandler or glue type")
