import datetime
import json
import random
import time

import pytest

from support.stores import stamp_seconds
from support.tidemark import wait_for
from support.timeline import assert_every_second_has_one_record, seconds

EVERY_SECOND = "* * * * * ?"


def iso(moment):
    return datetime.datetime.fromtimestamp(moment, datetime.timezone.utc).isoformat()


def moment(text):
    return datetime.datetime.fromisoformat(text).timestamp()


def successes(tm, job, count):
    return wait_for(lambda: len(done := [run for run in tm.runs(job)
                                         if run["status"] == "succeeded"]) >= count and done)


def test_each_kind_of_schedule_fires_when_it_should_and_never_early(tm):
    tm.configure(jobs=[
        {"name": "cron", "handler": "noop", "cron": EVERY_SECOND},
        {"name": "rate", "handler": "sleep", "params": {"ms": 300}, "fixed_rate": 1},
        {"name": "delay", "handler": "sleep", "params": {"ms": 300}, "fixed_delay": 1},
        {"name": "none", "handler": "noop"},
    ])
    daemon = tm.serve()
    once = int(time.time()) + 2
    daemon.api("POST", "/jobs", {"name": "once", "handler": "noop", "once_at": iso(once)})

    delay = successes(tm, "delay", 3)
    for before, after in zip(delay, delay[1:]):
        assert seconds(after, "due_at") >= seconds(before, "finished_at") + 0.9995
    rate = [seconds(run, "due_at") for run in successes(tm, "rate", 3)]
    assert [round(due - rate[0], 3) for due in rate[:3]] == [0, 1, 2]
    assert_every_second_has_one_record(successes(tm, "cron", 3))
    assert [seconds(run, "due_at") for run in successes(tm, "once", 1)] == [once]
    assert tm.runs("none") == []
    assert all(run["started_at"] >= run["due_at"] for run in tm.runs() if run["started_at"])
    assert {run["job"]: run["trigger_type"] for run in tm.runs()} == {
        "cron": "cron", "rate": "fixed_rate", "delay": "fixed_delay", "once": "once"}


def test_a_cron_is_read_in_its_jobs_zone_and_never_in_the_hosts(lite):
    lite.configure(jobs=[
        {"name": "home", "handler": "noop", "cron": "0 30 0 * * ?"},
        {"name": "away", "handler": "noop", "cron": "0 30 0 * * ?", "zone": "Asia/Kolkata"},
    ])
    lite.serve()
    due = {row["name"]: row["next_due_at"][11:] for row in lite.sql("SELECT * FROM job")}
    assert due == {"home": "16:30:00.000", "away": "19:00:00.000"}


def test_changing_the_configured_zone_moves_the_jobs_that_follow_it(lite):
    lite.cli("jobs", "add", "added", "noop", "--cron", "0 30 0 * * ?")
    lite.configure(zone="UTC")
    lite.serve()
    assert lite.sql("SELECT * FROM job")[0]["next_due_at"][11:] == "00:30:00.000"


def test_a_handler_is_told_its_due_time_and_its_jobs_next_fire(lite):
    lite.use_probe()
    lite.configure(jobs=[{"name": "job", "handler": "probe", "fixed_rate": 2}])
    daemon = lite.serve()
    run = successes(lite, "job", 1)[0]
    told = json.loads(run["result"])
    assert told["due_ms"] == round(seconds(run, "due_at") * 1000)
    assert told["next_fire_ms"] == told["due_ms"] + 2000
    assert json.loads(lite.await_end(daemon.trigger("job"))["result"])["next_fire_ms"] == 2**63 - 1


@pytest.mark.parametrize("policy, late_runs", [
    ("DO_NOTHING", 0), ("FIRE_ONCE_NOW", 1), ("FIRE_ALL", 24)])
def test_a_day_of_downtime_follows_the_misfire_policy(tm, policy, late_runs):
    clock = tm.use_clock()
    tm.configure(jobs=[{"name": "hourly", "handler": "noop", "fixed_rate": 3600,
                        "misfire": policy}])
    tm.serve().stop()
    first = stamp_seconds(tm.sql("SELECT * FROM job")[0]["next_due_at"])
    clock.advance(24.5 * 3600)
    tm.serve()
    wait_for(tm.runs)
    tm.await_idle()

    ran = [run for run in tm.runs() if run["status"] == "succeeded"]
    hours = [round((seconds(run, "due_at") - first) / 3600, 6) for run in ran]
    assert hours == list(range(24 - late_runs, 24))
    gaps = [json.loads(run["result"]) for run in tm.runs() if run["status"] == "missed"]
    assert [gap["count"] for gap in gaps] == ([24 - late_runs] if late_runs < 24 else [])
    for gap in gaps:
        assert moment(gap["last"]) - moment(gap["first"]) == (gap["count"] - 1) * 3600
    assert len(tm.alarms("run_missed")) == len(gaps)


def test_a_years_gap_is_one_row_and_fire_all_is_bounded(lite):
    clock = lite.use_clock()
    lite.configure(jobs=[{"name": "job", "handler": "noop", "cron": EVERY_SECOND,
                          "misfire": "FIRE_ALL"}])
    lite.serve().stop()
    clock.advance(365 * 86400)
    daemon = lite.serve()
    successes(lite, "job", 500)
    daemon.stop()
    assert lite.statuses().count("missed") == 1
    assert len(lite.runs()) < 600
    assert_every_second_has_one_record(lite.runs())


def test_a_fire_is_not_a_misfire_until_the_jobs_own_threshold(lite):
    clock = lite.use_clock()
    job = {"handler": "noop", "fixed_rate": 3600, "misfire": "DO_NOTHING"}
    lite.configure(jobs=[{**job, "name": "strict"}, {**job, "name": "lax", "misfire_after": 600}])
    lite.serve()
    clock.advance(3600 + 60)
    wait_for(lambda: lite.statuses("strict") + lite.statuses("lax") == ["missed", "succeeded"])


def test_a_small_step_back_of_the_wall_clock_fires_nothing_twice(tm):
    clock = tm.use_clock()
    tm.configure(jobs=[{"name": "job", "handler": "noop", "cron": EVERY_SECOND}])
    daemon = tm.serve()
    successes(tm, "job", 2)
    clock.set_error(-2)
    successes(tm, "job", 4)
    daemon.stop()
    assert_every_second_has_one_record(tm.runs())


def test_resuming_after_a_step_back_does_not_repeat_a_due_time(lite):
    clock = lite.use_clock()
    lite.configure(jobs=[{"name": "job", "handler": "noop", "cron": EVERY_SECOND}])
    daemon = lite.serve()
    successes(lite, "job", 1)
    paused = daemon.api("POST", "/jobs/job/pause")
    clock.set_error(-30)
    resumed = daemon.api("POST", "/jobs/job/resume")
    assert moment(resumed["next_due_at"]) == moment(paused["last_due_at"]) + 1


def test_a_briefly_wrong_wall_clock_raises_an_alarm_and_consumes_no_fire(lite):
    clock = lite.use_clock()
    lite.configure(jobs=[{"name": "daily", "handler": "noop", "fixed_rate": 86400},
                         {"name": "tick", "handler": "noop", "cron": EVERY_SECOND}])
    daemon = lite.serve()
    clock.set_error(38 * 3600)
    assert "forward by 136800 s" in wait_for(lambda: lite.alarms("clock_stepped"))[0]["message"]
    successes(lite, "tick", len(lite.runs("tick")) + 1)
    clock.set_error(0)
    successes(lite, "tick", len(lite.runs("tick")) + 1)
    daemon.stop()
    assert lite.runs("daily") == []
    assert set(lite.statuses("tick")) <= {"succeeded", "queued", "interrupted"}
    assert_every_second_has_one_record(lite.runs("tick"))


def test_a_step_of_the_wall_clock_that_lasts_ten_minutes_is_accepted(lite):
    clock = lite.use_clock()
    lite.configure(jobs=[{"name": "daily", "handler": "noop", "fixed_rate": 86400}])
    lite.serve()
    clock.set_error(38 * 3600)
    wait_for(lambda: lite.alarms("clock_stepped"))
    clock.advance(601)
    successes(lite, "daily", 1)


def test_a_due_time_that_an_edit_overtakes_is_recorded_as_missed(lite):
    clock = lite.use_clock()
    lite.cli("jobs", "add", "job", "noop", "--fixed-rate", 60)
    clock.advance(200)
    lite.cli("jobs", "pause", "job")
    [run] = lite.runs()
    assert (run["status"], json.loads(run["result"])["count"]) == ("missed", 3)


def test_200_edits_near_second_boundaries_leave_no_run_from_an_old_definition(tm):
    """Each version has its own parameters, so a row shows which definition it came from."""
    clock = tm.use_clock()
    chance = random.Random(200)
    tm.configure(jobs=[{"name": "job", "handler": "probe", "cron": EVERY_SECOND, "paused": True,
                        "params": {"say": "0"}}])
    daemon = tm.serve()
    states = [{"asked": 0, "acked": 0, "paused": True, "step": 1, "say": "0"}]
    for number in range(1, 201):
        state = {**states[-1]}
        action = ["resume", "edit", "pause", "resume", "edit"][number % 5 - 1]
        if action == "edit":
            state.update(step=3 - state["step"], say=str(number))
            change = {"cron": f"0/{state['step']} * * * * ?", "params": {"say": state["say"]}}
        else:
            state["paused"] = action == "pause"
        # Time is moved on to a few milliseconds either side of the next boundary.
        clock.advance(1 - clock.now() % 1 + chance.uniform(-0.012, 0.004) + (number % 4 == 0))
        state["asked"] = clock.now()
        if action != "edit" and number % 10 == 3:
            tm.cli("jobs", action, "job")  # From another process.
        elif action == "edit":
            daemon.api("PATCH", "/jobs/job", change)
        else:
            daemon.api("POST", f"/jobs/job/{action}")
        state["acked"] = clock.now()
        states.append(state)
    daemon.stop()

    runs = [run for run in tm.runs() if run["status"] != "missed"]
    assert len(runs) > 50
    ends = [state["acked"] for state in states[1:]] + [float("inf")]
    for run in runs:
        due, say = seconds(run, "due_at"), json.loads(run["params"])["say"]
        assert any(state["asked"] - 0.001 <= due <= end and not state["paused"]
                   and due % state["step"] == 0 and state["say"] == say
                   for state, end in zip(states, ends)), run
    assert tm.json("jobs", "show", "job")["paused"] == states[-1]["paused"]


def test_a_schedule_with_no_fire_to_come_is_refused_on_request_and_warned_of_in_the_file(lite):
    refused = lite.cli("jobs", "add", "job", "noop", "--cron", "0 0 0 30 2 ?", status=2)
    assert "has no fire to come" in refused.stderr
    lite.configure(jobs=[{"name": "past", "handler": "noop", "once_at": "2020-01-01"}])
    daemon = lite.serve()
    assert "will not fire" in daemon.log()
    assert daemon.api("GET", "/jobs/past")["next_due_at"] is None


def test_a_job_that_cannot_be_read_raises_an_alarm_and_stops_no_other(lite):
    lite.cli("jobs", "add", "spoilt", "noop", "--cron", EVERY_SECOND)
    lite.cli("jobs", "add", "sound", "noop", "--cron", EVERY_SECOND)
    lite.sql("UPDATE job SET definition = '{' WHERE name = 'spoilt'")
    lite.serve()
    successes(lite, "sound", 1)
    assert [alarm["subject"] for alarm in lite.alarms("job_unreadable")] == ["spoilt"]


def test_a_command_goes_by_the_daemons_clock_while_the_wall_clock_is_in_doubt(lite):
    clock = lite.use_clock()
    lite.configure(jobs=[{"name": "job", "handler": "noop", "fixed_rate": 3600}])
    lite.serve()
    clock.set_error(86400)
    lite.cli("jobs", "pause", "job")
    assert moment(lite.json("jobs", "resume", "job")["next_due_at"]) < time.time() + 3601
    assert lite.runs() == []


def test_a_start_under_a_wrong_clock_deletes_no_history_and_can_be_undone(tm):
    clock = tm.use_clock()
    tm.configure(jobs=[{"name": "job", "handler": "noop", "cron": EVERY_SECOND}])
    daemon = tm.serve()
    successes(tm, "job", 1)
    daemon.stop()
    history = len(tm.runs())
    clock.set_error(365 * 86400)
    daemon = tm.serve()
    successes(tm, "job", history + 8)
    daemon.stop()
    assert tm.runs()[0]["id"] == 1

    clock.set_error(0)
    tm.serve()
    assert "tidemark jobs reset" in tm.alarms("job_ahead_of_clock")[0]["message"]
    done = tm.statuses().count("succeeded")
    tm.cli("jobs", "reset", "job")
    successes(tm, "job", done + 2)


def test_a_reset_job_may_fire_a_due_time_that_it_already_fired_under_a_wrong_clock(lite):
    clock = lite.use_clock()
    lite.configure(jobs=[{"name": "job", "handler": "noop", "cron": EVERY_SECOND}])
    daemon = lite.serve()
    successes(lite, "job", 3)
    clock.set_error(-3)
    daemon.api("POST", "/jobs/job/reset")
    runs = successes(lite, "job", len(lite.runs()) + 2)
    assert len({run["due_at"] for run in runs}) < len(runs)


def test_a_command_with_other_settings_does_not_move_a_job_to_its_zone(lite):
    lite.configure(zone="UTC", jobs=[{"name": "job", "handler": "noop", "cron": "0 30 0 * * ?"}])
    lite.serve()
    lite.configure()
    lite.cli("jobs", "pause", "job")
    assert lite.json("jobs", "resume", "job")["zone"] == "UTC"


def test_a_fixed_delay_counts_from_a_run_that_ends_during_a_shutdown(lite):
    lite.configure(shutdown_grace=60, jobs=[
        {"name": "job", "handler": "sleep", "params": {"ms": 1500}, "fixed_delay": 1}])
    daemon = lite.serve()
    wait_for(lite.runs)
    daemon.stop()
    assert lite.json("jobs", "show", "job")["next_due_at"]


def test_a_time_that_no_database_can_store_is_refused(tm):
    refused = tm.cli("jobs", "add", "job", "noop", "--once-at", "9999-12-31T23:59:59-05:00",
                     status=2)
    assert "once_at" in refused.stderr
