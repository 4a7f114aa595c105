import random
import resource
import shutil
import signal
import time
from contextlib import closing

from support.relay import Relay
from support.tidemark import wait_for
from support.timeline import assert_every_second_has_one_record, assert_no_overlap, read_trace

FOR_EVER = 600_000


def test_20_accepted_serial_runs_survive_repeated_kill_9_in_order_and_never_overlap(tm, tmp_path):
    chance = random.Random(20)
    trace = tmp_path / "trace"
    tm.use_probe()
    tm.configure(jobs=[{"name": "job", "handler": "probe",
                        "params": {"ms": 120, "trace": str(trace)}}])
    daemon = tm.serve()
    accepted = [daemon.trigger("job") for _ in range(20)]
    daemon.kill()
    kills = 1
    while "queued" in tm.statuses():
        done = tm.statuses().count("succeeded")
        daemon = tm.serve()
        # Not every time, or one run could use up the five resumptions that it is allowed.
        if kills % 3 == 0:
            wait_for(lambda: tm.statuses().count("succeeded") > done)
        time.sleep(chance.uniform(0, 0.3))
        daemon.kill()
        kills += 1
    tm.serve()
    tm.await_idle()

    runs = tm.runs()
    assert kills > 5 and set(tm.statuses()) == {"succeeded", "interrupted"}
    assert sorted(run["first_id"] for run in runs if run["status"] == "succeeded") == accepted
    assert_no_overlap(runs)
    first_ids = {run["id"]: run["first_id"] for run in runs}
    steps = read_trace(trace)
    order = [first_ids[id] for _, id in steps]
    assert order == sorted(order)
    assert len(set(steps)) == len(steps), "an attempt was executed twice"
    for before, (step, id) in zip(steps, steps[1:]):
        assert step == "begin" or before == ("begin", id)
    assert len({(run["first_id"], run["due_at"]) for run in runs}) == 20


def test_every_due_time_has_one_record_across_repeated_kill_9(tm):
    chance = random.Random(9)
    clock = tm.use_clock()
    tm.configure(jobs=[{"name": f"job-{i}", "handler": "noop", "cron": "* * * * * ?"}
                       for i in range(20)])
    for _ in range(12):
        daemon = tm.serve()
        clock.advance(1 - clock.now() % 1 - 0.26)
        time.sleep(0.26 + chance.uniform(0, 0.02))  # Into the commit of that second's fires.
        daemon.kill()
        clock.advance(chance.choice([0, 2, 20]))
    tm.serve().stop()
    assert "missed" in tm.statuses()
    for i in range(20):
        assert_every_second_has_one_record(tm.runs(f"job-{i}"))


def test_an_interrupted_run_goes_again_five_times_at_most_and_uses_no_retry(tm):
    tm.configure(jobs=[{"name": "job", "handler": "sleep", "retries": 2}])
    daemon = tm.serve()
    daemon.trigger("job", ms=FOR_EVER)
    for attempt in range(1, 7):
        assert tm.await_status(attempt, "running")["retries_left"] == 2
        daemon.kill()
        daemon = tm.serve()
    assert tm.statuses() == ["interrupted"] * 6
    assert len(tm.alarms("run_failed")) == 1


def test_an_interrupted_run_that_is_not_idempotent_never_goes_again(tm):
    tm.use_probe()
    tm.configure(jobs=[{"name": "job", "handler": "probe-once", "retries": 2}])
    daemon = tm.serve()
    daemon.trigger("job", ms=FOR_EVER)
    behind = daemon.trigger("job")
    daemon.kill()
    tm.serve()
    tm.await_end(behind)
    assert tm.statuses() == ["interrupted", "succeeded"]
    assert len(tm.alarms("run_failed")) == 1


def test_a_restarted_node_recovers_its_runs_at_once_even_after_a_reboot(tm):
    tm.configure(jobs=[{"name": "job", "handler": "sleep"}])
    daemon = tm.serve()
    daemon.trigger("job", ms=FOR_EVER)
    daemon.kill()
    tm.sql("UPDATE owner SET host = 'the boot before', renewed_at = '2020-01-01 00:00:00'")
    tm.serve()
    assert tm.statuses()[0] == "interrupted"


def test_a_silent_run_of_hours_is_not_lost_while_its_owner_lives(tm):
    clock = tm.use_clock()
    tm.configure(jobs=[{"name": "job", "handler": "sleep"}])
    daemon = tm.serve()
    daemon.trigger("job", ms=FOR_EVER)
    clock.advance(10 * 3600)
    tm.cli("run", "noop")
    assert tm.statuses() == ["running", "succeeded"]


def freeze_between_turns(tm, process):
    """A process frozen inside a transaction would hold SQLite's lock for as long as it lasts."""
    with closing(tm.store.connect()) as db:
        db.cursor().execute("BEGIN IMMEDIATE" if tm.store.kind == "sqlite" else "BEGIN")
        process.signal(signal.SIGSTOP)
        db.rollback()


def test_a_process_frozen_past_its_lease_loses_its_run_and_cannot_record_a_result(tm, tmp_path):
    trace = tmp_path / "trace"
    tm.use_probe()
    tm.configure(jobs=[{"name": "job", "handler": "probe"}])
    daemon = tm.serve()
    frozen = tm.start("run", "job", {"ms": 3000, "trace": str(trace)})
    wait_for(lambda: read_trace(trace))
    freeze_between_turns(tm, frozen)
    tm.await_end(daemon.trigger("job"))
    frozen.signal(signal.SIGCONT)
    assert frozen.wait() == 1
    assert read_trace(trace)[-1] == ("end", 1)
    assert tm.statuses() == ["interrupted", "succeeded"]


def test_a_node_that_wakes_without_its_lease_stops_its_runs_before_it_starts_them_again(
        tm, tmp_path):
    trace = tmp_path / "trace"
    tm.use_probe()
    tm.configure(jobs=[{"name": "job", "handler": "probe"}])
    daemon = tm.serve()
    daemon.trigger("job", ms=FOR_EVER, trace=str(trace))
    wait_for(lambda: read_trace(trace))
    witness = tm.start("run", "sleep", {"ms": FOR_EVER})
    tm.await_status(wait_for(lambda: tm.runs()[1:])[0]["id"], "running")
    freeze_between_turns(tm, daemon)
    tm.await_status(1, "interrupted")
    daemon.signal(signal.SIGCONT)
    wait_for(lambda: len(read_trace(trace)) == 3)
    assert read_trace(trace) == [("begin", 1), ("end", 1), ("begin", 3)]
    assert len(tm.alarms("lease_lost")) == 1
    witness.kill()


def test_a_second_daemon_on_one_sqlite_file_refuses_to_start_and_says_why(lite):
    lite.serve()
    lite.configure(data_dir="elsewhere")
    assert "an SQLite store takes only one daemon" in lite.cli("serve", status=1).stderr


def test_two_daemons_on_one_mysql_claim_each_fire_once(mysql):
    jobs = [{"name": f"job-{i}", "handler": "noop", "cron": "* * * * * ?"} for i in range(10)]
    mysql.configure(jobs=jobs)
    first = mysql.serve()
    assert "needs a data_dir of its own" in mysql.cli("serve", status=1).stderr
    mysql.configure(jobs=jobs, data_dir="second")
    second = mysql.serve()
    wait_for(lambda: len(mysql.runs()) >= 30)
    first.kill()
    wait_for(lambda: len(mysql.runs()) >= 60)
    second.stop()
    for job in jobs:
        assert_every_second_has_one_record(mysql.runs(job["name"]))


def check_outage(tm, trace, begin, end, **sections):
    tm.use_probe()
    tm.configure(**sections, jobs=[
        {"name": "job", "handler": "probe", "params": {"trace": str(trace)}},
        {"name": "tick", "handler": "noop", "cron": "* * * * * ?"}])
    daemon = tm.serve()
    wait_for(lambda: tm.runs("tick"))
    active = daemon.trigger("job", ms=1500)
    waiting = daemon.trigger("job")
    wait_for(lambda: read_trace(trace))

    begin(daemon)
    wait_for(lambda: daemon.request("GET", "/readyz")[0] == 503)
    assert daemon.request("GET", "/healthz")[0] == 200
    assert daemon.request("POST", "/api/v1/jobs/job/runs")[0] == 503
    wait_for(lambda: ("end", active) in read_trace(trace))
    assert "alarm database_away" in daemon.log()
    assert len(read_trace(trace)) == 2, "a run started unrecorded"

    end(daemon)
    tm.await_end(waiting)
    assert tm.statuses("job") == ["succeeded"] * 2
    wait_for(lambda: tm.alarms("database_back"))
    assert daemon.request("GET", "/readyz")[0] == 200
    assert len(tm.alarms("database_away")) == 1
    daemon.stop()
    assert_every_second_has_one_record(tm.runs("tick"))


def test_work_waits_while_mysql_is_away_and_resumes_without_a_restart(mysql, tmp_path):
    with Relay(mysql.store.url) as relay:
        check_outage(mysql, tmp_path / "trace", lambda _: relay.go_away(),
                     lambda _: relay.come_back(), database=relay.url)


def test_work_waits_while_the_disk_is_full_and_resumes_without_a_restart(lite, tmp_path):
    def limit_files(size):
        return lambda daemon: resource.prlimit(daemon.popen.pid, resource.RLIMIT_FSIZE,
                                               (size, resource.RLIM_INFINITY))
    # Room for the daemon's log and the trace, and none for one page of the write-ahead log.
    check_outage(lite, tmp_path / "trace", limit_files(4000), limit_files(resource.RLIM_INFINITY))


def test_work_waits_while_another_program_holds_the_lock(tm, tmp_path):
    tm.cli("migrate")
    with closing(tm.store.connect()) as db:
        def lock(_):
            db.cursor().execute("BEGIN")
            db.cursor().execute("UPDATE journal SET id = id")
        check_outage(tm, tmp_path / "trace", lock, lambda _: db.rollback())


def test_a_commit_whose_reply_is_lost_neither_loses_nor_doubles_a_run(mysql, tmp_path):
    trace = tmp_path / "trace"
    with Relay(mysql.store.url) as relay:
        mysql.use_probe()
        mysql.configure(database=relay.url, jobs=[{"name": "job", "handler": "probe-once"}])
        daemon = mysql.serve()
        request = {"request_key": "the-key",
                   "params": {"trace": str(trace), "lines": 2, "ms": 500}}
        relay.lose_commit_reply(b"the-key")
        assert daemon.request("POST", "/api/v1/jobs/job/runs", request)[0] == 503
        relay.lose_commit_reply(b"\x09succeeded")  # As a bound value, after its length.
        assert daemon.api("POST", "/jobs/job/runs", request)["id"] == 1
        wait_for(lambda: relay.lost_replies == 2)
        daemon.stop()
    assert mysql.statuses() == ["succeeded"]
    assert read_trace(trace) == [("begin", 1), ("end", 1)]
    assert len(mysql.sql("SELECT * FROM run_log")) == 2


def test_a_daemon_started_from_a_copied_folder_does_not_evict_the_original(mysql):
    jobs = [{"name": "job", "handler": "sleep"}]
    mysql.configure(jobs=jobs)
    mysql.serve().trigger("job", ms=FOR_EVER)
    shutil.copytree(mysql.folder / "data", mysql.folder / "copy")
    mysql.configure(jobs=jobs, data_dir="copy")
    mysql.serve()
    assert mysql.statuses() == ["running"]
