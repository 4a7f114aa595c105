import json
import signal

from support.tidemark import TOKEN, wait_for
from support.timeline import read_trace, seconds

FOR_EVER = 600_000


def serve(tm, sections=None, **fields):
    tm.use_probe()
    tm.configure(jobs=[{"name": "job", "handler": "probe", **fields}], **sections or {})
    return tm.serve()


def await_begun(daemon, run_id):
    wait_for(lambda: daemon.api("GET", f"/runs/{run_id}")["progress"])
    return run_id


def test_a_timeout_ends_a_run_and_is_retried(tm):
    daemon = serve(tm, timeout=1, retries=1, retry_delay=0)
    daemon.trigger("job", ms=FOR_EVER)
    wait_for(lambda: tm.statuses() == ["timed_out"] * 2)
    for run in tm.runs():
        assert run["message"] == "timed out after 1 s"
        assert seconds(run, "finished_at") - seconds(run, "started_at") >= 0.999


def test_a_timeout_goes_by_the_monotonic_clock(lite):
    clock = lite.use_clock()
    daemon = serve(lite, timeout=40)
    run_id = await_begun(daemon, daemon.trigger("job", ms=1000))
    clock.set_error(50)
    assert lite.await_end(run_id)["status"] == "succeeded"
    run_id = await_begun(daemon, daemon.trigger("job", ms=FOR_EVER))
    clock.advance(41)
    assert lite.await_end(run_id)["status"] == "timed_out"


def test_a_kill_stops_a_run_from_either_door_and_is_not_retried(tm):
    daemon = serve(tm, retries=3)
    ids = [daemon.trigger("job", ms=FOR_EVER) for _ in range(3)]
    assert daemon.api("POST", f"/runs/{ids[2]}/kill")["status"] == "killed"
    daemon.api("POST", f"/runs/{ids[0]}/kill")
    await_begun(daemon, ids[1])
    tm.cli("runs", "kill", ids[1])
    tm.await_idle()
    assert tm.statuses() == ["killed"] * 3
    assert tm.run(ids[2])["started_at"] is None
    assert tm.alarms("run_failed") == []
    status, reply = daemon.request("POST", f"/api/v1/runs/{ids[0]}/kill")
    assert (status, reply["error"]["message"]) == (409, "run 1 has already ended, as killed")


def test_killing_a_job_empties_its_lane(tm):
    daemon = serve(tm)
    for _ in range(3):
        daemon.trigger("job", ms=FOR_EVER)
    assert tm.json("jobs", "kill", "job")["killed"] == 3
    wait_for(lambda: tm.statuses() == ["killed"] * 3)


def test_a_foreground_run_can_be_killed_from_elsewhere(tm):
    tm.cli("migrate")
    foreground = tm.start("run", "sleep", {"ms": FOR_EVER})
    wait_for(lambda: tm.statuses() == ["running"])
    tm.cli("runs", "kill", 1)
    assert foreground.wait() == 1
    assert tm.statuses() == ["killed"]


def test_a_handler_that_ignores_a_kill_is_reported_and_not_shown_as_ended(lite):
    clock = lite.use_clock()
    daemon = serve(lite)
    run_id = await_begun(daemon, daemon.trigger("job", deaf_ms=4000))
    daemon.api("POST", f"/runs/{run_id}/kill")
    wait_for(lambda: clock.advance(1) or lite.alarms("run_ignores_stop"))
    assert lite.run(run_id)["status"] == "running"
    run = lite.await_end(run_id)
    assert run["status"] == "killed"
    assert "the handler went on, and reported success" in run["message"]


def test_retries_back_off_keep_the_due_time_and_stay_first_in_the_lane(tm):
    clock = tm.use_clock()
    daemon = serve(tm, retries=5, retry_delay=100)
    first = daemon.trigger("job", fail_attempts=3)
    second = daemon.trigger("job")
    for attempt, longest in enumerate([100, 200, 400], start=1):
        [failed, waiting] = wait_for(lambda: len(rows := tm.sql(
            "SELECT * FROM job_log WHERE first_id = ? AND attempt >= ? ORDER BY id",
            first, attempt)) == 2 and rows)
        wait = seconds(waiting, "not_before") - seconds(failed, "finished_at")
        assert longest / 2 <= round(wait, 3) <= longest
        assert tm.run(second)["status"] == "queued"
        clock.advance(longest)
    tm.await_idle()
    attempts = [run for run in tm.runs() if run["first_id"] == first]
    assert [run["status"] for run in attempts] == ["failed"] * 3 + ["succeeded"]
    assert len({run["due_at"] for run in attempts}) == 1
    assert tm.alarms("run_failed") == []


def test_a_megabyte_of_invalid_utf8_and_two_retries_give_exactly_three_rows(tm):
    daemon = serve(tm, retries=2, retry_delay=0)
    daemon.trigger("job", garbage_bytes=1 << 20)
    wait_for(lambda: tm.alarms("run_failed"))
    daemon.stop()
    assert [(run["attempt"], run["status"]) for run in tm.runs()] == [
        (1, "failed"), (2, "failed"), (3, "failed")]
    assert len(tm.alarms("run_failed")) == 1
    for run in tm.json("runs")["runs"]:
        assert run["message"].startswith("\ufffd") and run["message"].endswith("[shortened]")
        assert "shortened" in run["result"]
        assert tm.json("runs", "log", run["id"])["lines"][0]["text"].endswith("[shortened]")


def test_a_final_error_uses_no_retry(tm):
    daemon = serve(tm, retries=2, retry_delay=0)
    daemon.trigger("job", fail_attempts=9, final=True)
    wait_for(lambda: tm.alarms("run_failed"))
    assert tm.statuses() == ["failed"]


def test_a_handler_can_ask_to_go_again_without_a_worker_or_an_attempt(tm):
    clock = tm.use_clock()
    tm.configure(workers=1, jobs=[{"name": "job", "handler": "probe"},
                                  {"name": "other", "handler": "noop"}])
    daemon = tm.serve()
    run_id = daemon.trigger("job", again_seconds=3600, say="hello")
    wait_for(lambda: tm.run(run_id)["message"] == "not yet")
    assert tm.run(run_id)["status"] == "queued"
    assert tm.await_end(daemon.trigger("other"))["status"] == "succeeded"
    clock.advance(3601)
    tm.await_end(run_id)
    assert [(run["attempt"], run["status"]) for run in tm.runs("job")] == [(1, "succeeded")]
    assert [line["line"] for line in daemon.api("GET", f"/runs/{run_id}/log")["lines"]] == [1, 2]


def test_a_foreground_run_waits_through_its_own_retries(tm):
    tm.use_probe()
    tm.configure(jobs=[{"name": "job", "handler": "probe", "retries": 2, "retry_delay": 0}])
    done = tm.cli("--json", "run", "job", {"fail_attempts": 2, "say": "oh no"})
    assert json.loads(done.stdout)["attempt"] == 3
    assert "attempt 2 ended as failed: oh no" in done.stderr
    assert tm.json("run", "job", {"fail_attempts": 3}, status=1)["status"] == "failed"


def test_sigterm_stops_intake_and_lets_active_runs_finish(tm):
    daemon = serve(tm, {"shutdown_grace": 60})
    active = await_begun(daemon, daemon.trigger("job", ms=2500))
    daemon.trigger("job")
    daemon.signal(signal.SIGTERM)
    wait_for(lambda: daemon.request("GET", "/readyz")[0] == 503)
    assert daemon.request("POST", "/api/v1/jobs/job/runs")[0] == 503
    assert daemon.api("GET", f"/runs/{active}")["id"] == active
    assert daemon.wait() == 0
    assert tm.statuses() == ["succeeded", "queued"]


def test_a_run_that_outlasts_the_grace_is_interrupted_and_goes_again_after_a_restart(tm):
    daemon = serve(tm, {"shutdown_grace": 1})
    await_begun(daemon, daemon.trigger("job", ms=FOR_EVER))
    daemon.stop()
    assert tm.statuses() == ["interrupted", "queued"]
    tm.serve()
    tm.await_status(2, "running")


def test_a_second_sigterm_skips_the_grace(lite):
    daemon = serve(lite, {"shutdown_grace": 3600})
    await_begun(daemon, daemon.trigger("job", ms=FOR_EVER))
    daemon.signal(signal.SIGTERM)
    wait_for(lambda: "shutting down" in daemon.log())
    daemon.stop()
    assert lite.statuses()[0] == "interrupted"


def test_a_handler_that_will_not_stop_does_not_keep_the_daemon_alive(lite, tmp_path):
    clock = lite.use_clock()
    daemon = serve(lite)
    daemon.trigger("job", deaf_ms=FOR_EVER, trace=str(tmp_path / "trace"))
    wait_for(lambda: read_trace(tmp_path / "trace"))
    daemon.signal(signal.SIGTERM)
    wait_for(lambda: clock.advance(1) or daemon.popen.poll() is not None)
    assert daemon.wait() == 1
    assert lite.json("runs", "show", 1)["status"] == "interrupted"


def test_a_log_can_be_followed_while_its_run_goes_on(tm):
    daemon = serve(tm)
    run_id = daemon.trigger("job", lines=3, ms=FOR_EVER)
    follower = tm.start("runs", "follow", run_id)
    wait_for(lambda: "line 3" in follower.log())
    reply = daemon.api("GET", f"/runs/{run_id}/log?after=2")
    assert (reply["status"], [line["text"] for line in reply["lines"]]) == ("running", ["line 3"])
    assert daemon.api("GET", f"/runs/{run_id}")["progress"] == {
        "done": 1, "total": 2, "what": "halfway"}
    daemon.api("POST", f"/runs/{run_id}/kill")
    assert follower.wait() == 1


def test_a_log_is_bounded_and_keeps_its_last_lines(tm):
    daemon = serve(tm)
    run = tm.await_end(daemon.trigger("job", lines=30_000))
    texts = [line["text"] for line in tm.json("runs", "log", run["id"])["lines"]]
    assert len(texts) == 10_051
    assert texts[9_999:10_002] == [
        "line 10000", "[the log is full: 19950 lines were left out here]", "line 29951"]
    assert texts[-1] == "line 30000"


def test_a_secret_or_a_control_character_from_a_handler_reaches_no_log_as_it_is(lite):
    daemon = serve(lite)
    run = lite.await_end(daemon.trigger("job", say=f"a\n\x1b[2J {TOKEN}", fail_attempts=1))
    wait_for(lambda: "alarm run_failed" in daemon.log())
    assert run["message"] == "a\n\x1b[2J ***"
    for text in daemon.log(), lite.cli("runs", "log", 1).stdout, lite.cli("alarms").stdout:
        assert "a\\n\\x1b[2J ***" in text


def test_retention_deletes_old_runs_with_their_logs_but_never_a_waiting_one(tm):
    clock = tm.use_clock()
    tm.configure(retention_days=2, jobs=[{"name": "job", "handler": "probe"},
                                         {"name": "patient", "handler": "probe"}])
    daemon = tm.serve()
    daemon.api("POST", "/jobs/job/runs",
               {"request_key": "key", "params": {"lines": 6000, "fail_attempts": 1}})
    tm.await_end(daemon.trigger("job", lines=1))
    waiting = daemon.trigger("patient", again_seconds=7 * 86400)
    wait_for(lambda: tm.run(waiting)["message"])
    clock.advance(1.5 * 86400)
    recent = tm.await_end(daemon.trigger("job"))["id"]
    clock.advance(86400)
    wait_for(lambda: [run["id"] for run in tm.runs()] == [waiting, recent])
    assert tm.sql("SELECT * FROM run_log") == tm.sql("SELECT * FROM run_request") == []
    assert [alarm["kind"] for alarm in tm.sql("SELECT * FROM alarm")] == ["run_recovered"]


def test_the_id_that_a_trigger_gave_leads_to_and_kills_its_later_attempts(tm):
    daemon = serve(tm, retries=1, retry_delay=3600)
    run_id = daemon.trigger("job", fail_attempts=1)
    tm.await_status(run_id, "failed")
    retry_id = daemon.api("GET", f"/runs/{run_id}")["next_attempt_id"]
    assert daemon.api("POST", f"/runs/{run_id}/kill")["id"] == retry_id
    assert tm.statuses() == ["failed", "killed"]
