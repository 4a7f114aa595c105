import json
import signal

from support.tidemark import wait_for
from support.timeline import assert_no_overlap, read_trace

FOR_EVER = 600_000


def job(tm, **fields):
    tm.use_probe()
    tm.configure(jobs=[{"name": "job", "handler": "probe", **fields}])


def test_serial_runs_wait_their_turn_in_order(tm, tmp_path):
    job(tm, params={"ms": 50, "trace": str(tmp_path / "trace")})
    daemon = tm.serve()
    ids = [daemon.trigger("job") for _ in range(4)] + [tm.json("jobs", "trigger", "job")["id"]]
    tm.await_idle()
    assert read_trace(tmp_path / "trace") == [(step, id) for id in ids for step in ("begin", "end")]
    assert_no_overlap(tm.runs())


def test_a_full_queue_discards_with_the_reason(tm):
    job(tm, params={"ms": FOR_EVER}, queue_limit=2)
    daemon = tm.serve()
    ids = [daemon.trigger("job") for _ in range(4)]
    assert tm.statuses() == ["running", "queued", "queued", "discarded"]
    assert "the queue was full" in tm.run(ids[-1])["message"]
    assert len(tm.alarms("queue_full")) == 1


def test_discard_later_discards_from_every_door(tm):
    job(tm, params={"ms": FOR_EVER}, block="DISCARD_LATER")
    daemon = tm.serve()
    first = daemon.trigger("job")
    assert daemon.api("POST", "/jobs/job/runs")["status"] == "discarded"
    assert tm.json("jobs", "trigger", "job")["status"] == "discarded"
    assert f"run {first} was still active" in tm.json("run", "job", status=1)["message"]
    assert tm.statuses() == ["running"] + ["discarded"] * 3


def test_cover_early_starts_the_new_run_only_once_the_old_has_really_stopped(tm, tmp_path):
    job(tm, params={"trace": str(tmp_path / "trace")}, block="COVER_EARLY")
    daemon = tm.serve()
    old = daemon.trigger("job", deaf_ms=1500, ms=FOR_EVER)
    wait_for(lambda: read_trace(tmp_path / "trace"))
    between = daemon.trigger("job", ms=FOR_EVER)
    new = daemon.trigger("job")
    tm.await_idle()
    assert tm.statuses() == ["killed", "killed", "succeeded"]
    assert f"covered by run {between}" in tm.run(old)["message"]
    assert read_trace(tmp_path / "trace") == [
        ("begin", old), ("end", old), ("begin", new), ("end", new)]


def test_coalescing_keeps_one_scheduled_run_waiting_and_every_triggered_one(tm):
    job(tm, params={"ms": FOR_EVER}, cron="* * * * * ?", coalesce=True)
    daemon = tm.serve()
    wait_for(lambda: len(tm.runs()) >= 4)
    assert tm.statuses()[:4] == ["running", "queued", "discarded", "discarded"]
    assert "coalesced with run 2" in tm.run(3)["message"]
    assert tm.run(daemon.trigger("job"))["status"] == "queued"


def test_a_foreground_run_takes_its_turn_in_the_daemons_lane(tm):
    job(tm)
    daemon = tm.serve()
    first = daemon.trigger("job", ms=FOR_EVER)
    foreground = tm.start("run", "job", {"ms": 200})
    wait_for(lambda: "waiting for its turn" in foreground.log())
    last = daemon.trigger("job")
    daemon.api("POST", f"/runs/{first}/kill")
    assert foreground.wait() == 0
    tm.await_end(last)
    runs = tm.runs()
    assert [run["started_at"] for run in runs] == sorted(run["started_at"] for run in runs)
    assert runs[0]["node"] == runs[2]["node"] != runs[1]["node"]
    assert_no_overlap(runs)


def test_a_bare_handler_and_the_jobs_that_use_it_take_turns(tm):
    tm.use_probe()
    tm.configure(jobs=[{"name": "a", "handler": "probe"}, {"name": "b", "handler": "probe"},
                       {"name": "other", "handler": "noop"}])
    daemon = tm.serve()
    first = daemon.trigger("a", ms=FOR_EVER)
    bare = tm.start("run", "probe", {"ms": 300})
    wait_for(lambda: "waiting for its turn" in bare.log())
    later = daemon.trigger("b")
    assert tm.await_end(daemon.trigger("other"))["status"] == "succeeded"
    assert tm.run(later)["status"] == "queued"
    daemon.api("POST", f"/runs/{first}/kill")
    assert bare.wait() == 0
    tm.await_end(later)
    assert_no_overlap([run for run in tm.runs() if run["handler"] == "probe"])


def test_with_no_daemon_a_foreground_run_does_not_wait_for_the_queue(tm):
    tm.cli("jobs", "add", "job", "noop")
    tm.cli("jobs", "trigger", "job")
    tm.cli("run", "job")
    tm.cli("run", "noop")
    assert tm.statuses() == ["queued", "succeeded", "succeeded"]


def test_foreground_runs_that_start_together_on_a_new_store_never_overlap(tm):
    racers = [tm.start("run", "sleep", {"ms": 100}) for _ in range(5)]
    assert [racer.wait() for racer in racers] == [0] * 5
    assert tm.statuses() == ["succeeded"] * 5
    assert_no_overlap(tm.runs())


def test_a_foreground_run_dies_with_its_process_and_blocks_nobody(tm):
    job(tm, retries=3)
    daemon = tm.serve()
    foreground = tm.start("run", "job", {"ms": FOR_EVER})
    wait_for(lambda: tm.statuses() == ["running"])
    waiting = daemon.trigger("job")
    foreground.kill()
    tm.await_end(waiting)
    assert tm.statuses() == ["interrupted", "succeeded"]


def test_with_no_daemon_a_command_still_shows_a_dead_run_as_interrupted(tm):
    foreground = tm.start("run", "sleep", {"ms": FOR_EVER})
    wait_for(lambda: [run["status"] for run in tm.json("runs")["runs"]] == ["running"])
    foreground.kill()
    assert [run["status"] for run in tm.json("runs")["runs"]] == ["interrupted"]


def test_ctrl_c_interrupts_a_foreground_run_whether_it_runs_or_waits(tm):
    tm.cli("migrate")
    running = tm.start("run", "sleep", {"ms": FOR_EVER})
    wait_for(lambda: tm.statuses() == ["running"])
    waiting = tm.start("run", "sleep")
    wait_for(lambda: tm.statuses() == ["running", "queued"])
    for process in waiting, running:
        process.signal(signal.SIGINT)
        assert process.wait() == 1
        assert "interrupted" in process.output
    assert tm.statuses() == ["interrupted"] * 2
    assert tm.sql("SELECT * FROM owner") == []


def test_runs_beyond_the_workers_are_shown_as_queued_and_all_get_done(tm):
    tm.use_probe()
    tm.configure(workers=2, jobs=[{"name": f"job-{i}", "handler": "probe"} for i in range(6)])
    daemon = tm.serve()
    ids = [daemon.trigger(f"job-{i}", ms=FOR_EVER if i < 2 else 0) for i in range(6)]
    wait_for(lambda: tm.statuses() == ["running"] * 2 + ["queued"] * 4)
    daemon.api("POST", f"/runs/{ids[0]}/kill")
    wait_for(lambda: tm.statuses() == ["killed", "running"] + ["succeeded"] * 4)


def test_a_run_that_cannot_go_again_is_not_started_without_a_worker(lite):
    lite.use_probe()
    lite.configure(workers=1, jobs=[{"name": "hog", "handler": "probe"},
                                    {"name": "once", "handler": "probe-once"}])
    daemon = lite.serve()
    daemon.trigger("hog", ms=FOR_EVER)
    assert lite.run(daemon.trigger("once"))["status"] == "queued"


def test_a_nested_fan_out_finishes_in_a_full_pool(lite):
    lite.use_probe()
    for workers in 1, 4:
        lite.configure(workers=workers)
        lite.cli("run", "probe", {"fan": 20})
        assert json.loads(lite.runs()[-1]["result"])["leaves"] == 400


def test_a_run_that_waits_for_a_worker_is_not_overtaken_by_younger_ones(lite):
    lite.use_probe()
    lite.configure(workers=2, jobs=[{"name": "once", "handler": "probe-once"}] + [
        {"name": f"job-{i}", "handler": "probe", "params": {"ms": 30}} for i in range(6)])
    lite.serve().stop()
    for number in range(48):
        lite.cli("jobs", "trigger", "once" if number == 12 else f"job-{number % 6}")
    lite.serve()
    lite.await_idle()
    order = [run["job"] for run in sorted(lite.runs(), key=lambda run: run["started_at"])]
    assert order.index("once") < 20


def test_following_a_run_ends_when_its_process_dies(lite):
    lite.cli("migrate")
    foreground = lite.start("run", "sleep", {"ms": FOR_EVER})
    wait_for(lambda: lite.statuses() == ["running"])
    follower = lite.start("runs", "follow", 1)
    foreground.kill()
    assert follower.wait(20) == 1
