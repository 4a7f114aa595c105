"""Exclusive groups, chains, deadlines, backfill and the audit record."""

import json
import resource
from contextlib import closing

import pytest

from support.tidemark import wait_for
from support.timeline import assert_no_overlap, beijing_time, coming, move_to, seconds

FOR_EVER = 600_000


def probe(name, **fields):
    return {"name": name, "handler": "probe", **fields}


def settle(daemon):
    """Two turns have been taken, so whatever is due has been seen."""
    for _ in range(2):
        daemon.api("GET", "/overrides")


def test_the_jobs_of_an_exclusive_group_take_turns_across_processes(tm):
    tm.use_probe()
    tm.configure(jobs=[probe(name, exclusive="repair", params={"ms": 100}) for name in "abc"] +
                 [probe("free", exclusive="other")])
    daemon = tm.serve()
    first = daemon.trigger("a", ms=FOR_EVER)
    daemon.trigger("b")
    foreground = tm.start("run", "c")
    wait_for(lambda: tm.runs("c"))
    daemon.trigger("a")
    assert tm.await_end(daemon.trigger("free"))["status"] == "succeeded"
    daemon.api("POST", f"/runs/{first}/kill")
    assert foreground.wait() == 0
    tm.await_idle()
    group = sorted(tm.runs()[:4], key=lambda run: run["started_at"])
    assert [run["job"] for run in group] == ["a", "b", "c", "a"]
    assert_no_overlap(group)


def test_a_bare_handler_waits_for_the_groups_that_use_it(tm):
    tm.configure(jobs=[{"name": "nap", "handler": "sleep", "exclusive": "group"},
                       {"name": "idle", "handler": "noop", "exclusive": "group"}])
    daemon = tm.serve()
    nap = daemon.trigger("nap", ms=FOR_EVER)
    bare = tm.start("run", "noop")
    wait_for(lambda: "waiting for its turn" in bare.log())
    settle(daemon)
    assert tm.statuses() == ["running", "queued"]
    daemon.api("POST", f"/runs/{nap}/kill")
    assert bare.wait() == 0


def test_a_follower_starts_once_when_all_its_parents_have_succeeded_for_the_same_day(tm):
    clock = tm.use_clock()
    move_to(clock, "12:00:00")
    tm.configure(jobs=[probe("report", after=["a", "b"]), probe("a"), probe("b")])
    daemon = tm.serve()
    tm.await_end(daemon.trigger("a"))
    clock.advance(86400)
    tm.await_end(daemon.trigger("b"))
    tm.await_end(daemon.trigger("a", say="parameters of its own"))
    assert tm.runs("report") == []

    daemon.kill()
    parent = tm.run(tm.json("run", "a")["id"])
    daemon = tm.serve()
    tm.await_end(daemon.trigger("b"))
    tm.await_idle()
    [report] = tm.runs("report")
    assert (report["status"], report["trigger_type"]) == ("succeeded", "after")
    assert report["due_at"] == parent["due_at"]


def test_a_failed_parent_starts_nothing_and_its_recovery_is_announced(tm):
    tm.use_probe()
    tm.configure(jobs=[probe("parent", params={"fail_attempts": 1}),
                       probe("child", after="parent")])
    daemon = tm.serve()
    tm.await_end(daemon.trigger("parent"))
    daemon.stop()
    assert tm.runs("child") == []
    daemon = tm.serve()
    daemon.api("PATCH", "/jobs/parent", {"params": None})
    for _ in range(2):
        tm.await_end(daemon.trigger("parent"))
    assert len(tm.runs("child")) == len(tm.alarms("run_recovered")) == 1


def test_a_cycle_or_an_unknown_parent_is_refused(lite):
    def job(name, *after):
        return {"name": name, "handler": "noop", "after": after}
    lite.configure(jobs=[job("a", "c"), job("b", "a"), job("c", "b")])
    assert "jobs[0].after: makes a cycle, a -> b -> c -> a" in lite.cli("check", status=2).stderr
    lite.configure(jobs=[job("a"), job("b", "a")])
    lite.cli("run", "noop")
    assert "cycle" in lite.cli("jobs", "edit", "a", "--after", "b", status=2).stderr
    assert "cycle" in lite.cli("jobs", "add", "c", "noop", "--after", "c", status=2).stderr
    assert 'no job is named "z"' in lite.cli("jobs", "edit", "b", "--after", "a,z", status=2).stderr


def nightly(tm, **fields):
    clock = tm.use_clock()
    move_to(clock, "00:44:00")
    tm.configure(jobs=[probe("job", **{"cron": "0 45 0 * * ?", "deadline": "01:00", **fields})])
    return clock, tm.serve()


def test_a_deadline_that_is_met_raises_nothing_and_the_next_nights_is_judged_afresh(tm):
    clock, daemon = nightly(tm, misfire="DO_NOTHING", misfire_after=600)
    move_to(clock, "00:45:00")
    wait_for(lambda: tm.statuses() == ["succeeded"])
    move_to(clock, "01:00:01")
    settle(daemon)
    assert tm.sql("SELECT * FROM alarm") == []
    daemon.trigger("job")  # Late that night, which does nothing for the next.
    tm.await_idle()
    move_to(clock, "01:00:00")
    wait_for(lambda: tm.alarms("deadline_missed"))


def test_the_deadline_alarm_goes_out_once_when_no_run_starts_at_all(tm):
    clock, daemon = nightly(tm, paused=True)
    assert "is paused" in wait_for(lambda: tm.alarms("deadline_at_risk"))[0]["message"]
    tm.await_end(daemon.trigger("job", say="a dry run does not count"))
    move_to(clock, "01:00:00")
    assert "T01:00:00+08:00" in wait_for(lambda: tm.alarms("deadline_missed"))[0]["message"]
    daemon.kill()
    settle(tm.serve())
    assert len(tm.alarms("deadline_missed")) == len(tm.alarms("deadline_at_risk")) == 1


def test_a_deadline_that_passes_while_the_daemon_is_down_is_alarmed_at_its_start(tm):
    clock, daemon = nightly(tm)
    daemon.kill()
    move_to(clock, "03:00:00")
    tm.serve()
    wait_for(lambda: tm.alarms("deadline_missed"))


def test_a_deadline_that_passes_while_nothing_can_be_recorded_is_alarmed_from_memory(lite):
    clock, daemon = nightly(lite)
    resource.prlimit(daemon.popen.pid, resource.RLIMIT_FSIZE, (4000, resource.RLIM_INFINITY))
    move_to(clock, "01:00:00")
    wait_for(lambda: "alarm deadline_missed" in daemon.log())
    for _ in range(3):
        assert daemon.request("GET", "/api/v1/overrides")[0] == 503
    assert daemon.log().count("alarm deadline_missed") == 1


def test_recent_durations_give_a_warning_hours_ahead(tm):
    clock, daemon = nightly(tm, params={"ms": 2000}, misfire_after=600)
    move_to(clock, "00:45:00")
    wait_for(lambda: tm.runs() and tm.runs()[0]["progress"])
    clock.advance(20 * 60)
    tm.await_idle()
    move_to(clock, "19:00:01")
    warning = wait_for(lambda: tm.alarms("deadline_at_risk"))[-1]
    assert "has lately taken 120" in warning["message"]


@pytest.mark.parametrize("cron, nights", [("0 30 0 ? * MON", 1), ("0 0 23 * * ?", 7)])
def test_a_deadline_holds_only_for_nights_on_which_the_job_is_due(lite, cron, nights):
    clock, daemon = nightly(lite, cron=cron, paused=True)
    for _ in range(7):
        move_to(clock, "01:00:01")
        settle(daemon)
        clock.advance(1)
    assert len(lite.alarms("deadline_missed")) == nights


def test_a_job_due_while_the_database_is_blocked_still_runs_once(tm):
    clock = tm.use_clock()
    move_to(clock, "00:29:00")
    tm.configure(jobs=[probe("job", cron="0 30 0 * * ?")])
    daemon = tm.serve()
    due = coming(clock, "00:30:00")
    with closing(tm.store.connect()) as db:
        db.cursor().execute("BEGIN")
        db.cursor().execute("UPDATE journal SET id = id")
        move_to(clock, "00:29:50")
        wait_for(lambda: "database_away" in daemon.log())
        move_to(clock, "00:31:00")
        db.rollback()
    wait_for(lambda: tm.statuses() == ["succeeded"])
    settle(daemon)
    assert [seconds(run, "due_at") for run in tm.runs()] == [round(due)]


def test_a_backfill_queues_each_past_due_time_in_order_and_has_a_dry_run(tm):
    tm.use_probe()
    tm.configure(jobs=[probe("job", cron="0 30 0 * * ?", block="DISCARD_LATER", paused=True)])
    daemon = tm.serve()
    days = [f"2025-10-{day}T00:30:00.000+08:00" for day in (18, 19, 20)]
    dry = tm.json("jobs", "backfill", "job", "2025-10-18 00:30", "2025-10-21 00:30", "--dry-run")
    assert [run["due_at"] for run in dry["runs"]] == days and tm.runs() == []

    status, reply = daemon.request("POST", "/api/v1/jobs/job/backfill",
                                   {"from": "2025-10-18", "to": "2025-10-21", "params": {"ms": 20}})
    assert (status, [run["due_at"] for run in reply["runs"]]) == (202, days)
    tm.await_idle()
    assert [beijing_time(json.loads(run["result"])["due_ms"] / 1000) for run in tm.runs()] == [
        f"2025-10-{day} 00:30:00" for day in (18, 19, 20)]
    assert_no_overlap(tm.runs())


@pytest.mark.parametrize("job, start, end, words", [
    ("often", "2025-01-01", "2025-02-01", "has 44640 due times"),
    ("often", "2025-02-01", "2025-01-01", "before `to`"),
    ("often", "2999-01-01", "2999-01-02", "in the past"),
    ("never", "2025-01-01", "2025-01-02", "only a cron or a fixed rate"),
])
def test_a_backfill_that_cannot_be_done_whole_is_refused(lite, job, start, end, words):
    lite.cli("jobs", "add", "often", "noop", "--fixed-rate", 60)
    lite.cli("jobs", "add", "never", "noop")
    assert words in lite.cli("jobs", "backfill", job, start, end, status=2).stderr
    assert lite.runs() == []


def test_every_change_and_trigger_is_on_the_audit_record(tm):
    tm.configure(jobs=[{"name": "job", "handler": "sleep"}])
    daemon = tm.serve()
    tm.cli("jobs", "edit", "job", "--retries", 2)
    daemon.api("POST", "/jobs/job/pause")
    daemon.api("POST", f"/runs/{daemon.trigger('job', ms=FOR_EVER)}/kill")
    assert daemon.request("PATCH", "/api/v1/jobs/job", {"cron": "nonsense"})[0] == 400
    entries = daemon.api("GET", "/audit?subject=job")["entries"][::-1]
    assert [(entry["actor"].split(":")[0], entry["action"]) for entry in entries] == [
        (str(tm.file), "apply"), ("cli", "jobs edit"), ("api", "jobs pause"),
        ("api", "jobs trigger"), ("api", "runs kill")]
    assert "retries" not in entries[1]["before"] and entries[1]["after"]["retries"] == "2"
    assert entries[3]["after"]["params"] == {"ms": FOR_EVER}


def test_a_backfill_and_its_followers_lose_no_day_to_a_block_policy_or_an_override(lite):
    clock = lite.use_clock()
    move_to(clock, "12:00:00")
    lite.configure(jobs=[
        probe("parent", cron="0 30 0 * * ?", block="COVER_EARLY", params={"ms": 100}),
        probe("child", after="parent", block="DISCARD_LATER", params={"ms": 500})])
    daemon = lite.serve()
    daemon.api("POST", "/overrides", {"until": beijing_time(clock.now() + 3600),
                                      "jobs": {"parent": {"params": {"say": "sale"}}}})
    daemon.api("POST", "/jobs/parent/backfill", {"from": "2025-10-18", "to": "2025-10-21"})
    daemon.trigger("parent", say="arrives meanwhile")
    lite.await_idle()
    assert lite.statuses("parent") + lite.statuses("child") == ["succeeded"] * 7


def test_a_follower_of_a_job_due_before_midnight_meets_a_deadline_after_it(lite):
    clock = lite.use_clock()
    move_to(clock, "23:29:00")
    lite.configure(jobs=[probe("parent", cron="0 30 23 * * ?"),
                         probe("child", after="parent", deadline="01:00")])
    daemon = lite.serve()
    move_to(clock, "23:30:00")
    wait_for(lambda: lite.statuses("child") == ["succeeded"])
    move_to(clock, "01:00:01")
    settle(daemon)
    assert lite.alarms("deadline_missed") == []


def test_a_late_success_or_a_day_with_nothing_owed_does_not_hide_a_missed_deadline(lite):
    clock, daemon = nightly(lite)
    daemon.api("POST", "/jobs", probe("weekly", cron="0 30 0 ? * MON", deadline="01:00",
                                      misfire="DO_NOTHING"))
    daemon.stop()
    move_to(clock, "03:00:00")
    lite.cli("run", "job")
    assert [alarm["subject"] for alarm in lite.alarms("deadline_missed")] == ["job"]
    clock.advance(8 * 86400)
    lite.serve()
    wait_for(lambda: "weekly" in [alarm["subject"] for alarm in lite.alarms("deadline_missed")])


def test_a_warning_allows_for_an_override_that_ends_in_time_and_not_for_one_that_does_not(lite):
    clock = lite.use_clock()
    move_to(clock, "18:00:00")
    lite.configure(jobs=[probe(name, cron="0 30 0 * * ?", deadline="01:00") for name in "ab"])
    daemon = lite.serve()
    for jobs, until in ({"a": {"paused": True}}, "21:00:00"), (
            {"b": {"cron": "0 0 2 * * ?"}}, "04:00:00"):
        daemon.api("POST", "/overrides",
                   {"jobs": jobs, "until": beijing_time(coming(clock, until))})
    for time_of_day in "19:30:00", "21:30:00":
        move_to(clock, time_of_day)
        settle(daemon)
    assert [alarm["subject"] for alarm in lite.alarms("deadline_at_risk")] == ["b"]


def test_a_file_that_would_close_a_cycle_with_an_operators_edit_is_refused(lite):
    jobs = [{"name": name, "handler": "noop"} for name in "ab"]
    lite.configure(jobs=jobs)
    lite.cli("run", "noop")
    lite.cli("jobs", "edit", "a", "--after", "b")
    lite.configure(jobs=[jobs[0], {**jobs[1], "after": "a"}])
    assert "cycle" in lite.cli("run", "noop", status=2).stderr
