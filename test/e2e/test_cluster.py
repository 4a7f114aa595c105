"""Several nodes on one MySQL behave as one. test_cluster_drills.py has the disasters."""

import signal
from collections import Counter

import pytest

from support.cluster import NAMES
from support.receivers import Hook
from support.stores import stamp_seconds
from support.tidemark import Clock, wait_for
from support.timeline import assert_every_second_has_one_record, beijing_time, move_to, seconds

FOR_EVER = 600_000
TICKS = [{"name": f"tick-{i}", "handler": "noop", "cron": "* * * * * ?"} for i in range(12)]


def own_clock(tm, name):
    """For the nodes that are started next."""
    tm.env["PROBE_CLOCK"] = str(tm.folder / f"{name}-clock")
    return Clock(tm.folder / f"{name}-clock")


def await_fires(tm, count):
    before = tm.statuses().count("succeeded")
    wait_for(lambda: tm.statuses().count("succeeded") >= before + count * len(TICKS))


def test_nodes_lists_who_holds_a_lease_since_when_and_with_how_many_runs(tm):
    tm.configure(jobs=[{"name": "job", "handler": "sleep", "params": {"ms": FOR_EVER}}])
    assert tm.json("nodes") == {"nodes": []}
    daemon = tm.serve()
    run = tm.run(daemon.trigger("job"))
    waiting = tm.start("run", "job")
    wait_for(lambda: len(tm.runs()) == 2)
    node, guest = daemon.api("GET", "/nodes")["nodes"]
    assert (node["node"], node["state"], node["pid"], node["running"]) == (
        run["node"], "serving", daemon.popen.pid, 1)
    assert (guest["state"], guest["pid"], guest["running"]) == ("foreground", waiting.popen.pid, 0)
    assert node["since"] <= guest["since"] < node["lease_until"]
    assert run["node"] in tm.cli("nodes").stdout
    waiting.kill()
    daemon.stop()
    assert tm.json("nodes") == {"nodes": []}


def test_fires_are_spread_over_the_nodes(cluster):
    cluster.start(jobs=[{**TICKS[0], "name": f"tick-{i}"} for i in range(60)])

    def is_spread():
        rows = cluster.tm.sql("SELECT node FROM job_log ORDER BY id DESC LIMIT 60")
        counts = Counter(row["node"] for row in rows)
        return all(counts[name] >= 10 for name in NAMES)
    wait_for(is_spread)


def test_any_node_triggers_shows_follows_and_kills_any_run(cluster):
    cluster.start(jobs=[{"name": "job", "handler": "probe"}])
    request = {"request_key": "once", "params": {"ms": FOR_EVER, "say": "hello"}}
    run_id, = {cluster[name].api("POST", "/jobs/job/runs", request)["id"] for name in NAMES}
    host = cluster.tm.await_status(run_id, "running")["node"]
    watcher, killer = (cluster[name] for name in NAMES if name != host)
    log = wait_for(lambda: (log := watcher.api("GET", f"/runs/{run_id}/log"))["lines"] and log)
    assert (log["status"], log["lines"][0]["text"]) == ("running", "hello")
    killer.api("POST", f"/runs/{run_id}/kill")
    wait_for(lambda: watcher.api("GET", f"/runs/{run_id}")["status"] == "killed")


def test_an_override_and_a_deadline_act_once_and_each_alarm_is_delivered_once(cluster):
    tm, hook = cluster.tm, Hook()
    clock = tm.use_clock()
    move_to(clock, "00:30:00")
    try:
        cluster.start(alarms={"channels": [hook.channel()]}, jobs=[
            {"name": "late", "handler": "noop", "deadline": "01:00"},
            {"name": "bad", "handler": "probe", "params": {"fail_attempts": 1}}])
        cluster["a"].api("POST", "/overrides", {"until": beijing_time(clock.now() + 600),
                                                "jobs": {"bad": {"params": {"say": "sale"}}}})
        for name in NAMES:
            assert tm.await_end(cluster[name].trigger("bad"))["message"] == "sale"
        move_to(clock, "01:00:01")
        wait_for(lambda: tm.alarms("deadline_missed"))
        for name in NAMES:
            assert tm.await_end(cluster[name].trigger("bad"))["message"] != "sale"
        wait_for(lambda: len(hook.alarms()) >= 7)
        for name in NAMES:
            cluster[name].stop()
    finally:
        hook.close()
    assert hook.tally() == {"run_failed": 6, "deadline_missed": 1}
    assert len(tm.sql("SELECT * FROM audit WHERE action = 'on time' AND subject = 'bad'")) == 1


def test_clocks_that_differ_a_little_fire_nothing_twice_and_start_nothing_early(cluster):
    for name, lead in ("a", 0), ("b", 0.3), ("c", -2):
        own_clock(cluster.tm, name).advance(lead)
        cluster.start([name], jobs=TICKS)
    await_fires(cluster.tm, 4)
    assert set(cluster.states().values()) == {"serving"}
    for job in TICKS:
        runs = cluster.tm.runs(job["name"])
        assert_every_second_has_one_record(runs)
        assert all(run["started_at"] >= run["due_at"] for run in runs if run["started_at"])


@pytest.mark.parametrize("error, words", [(50, "50 s ahead of"), (-50, "50 s behind")])
def test_a_node_whose_clock_goes_wrong_stands_aside_until_it_is_right(cluster, error, words):
    tm = cluster.tm
    cluster.start(["a"], jobs=TICKS)
    clock = own_clock(tm, "b")
    cluster.start(["b"], jobs=TICKS)
    clock.set_error(error)
    wait_for(lambda: cluster.states()["b"] == "out_of_step")
    aside_from = tm.runs()[-1]["id"] if tm.runs() else 0
    assert cluster["b"].request("GET", "/readyz")[0] == 503
    status, refusal = cluster["b"].request("POST", "/api/v1/jobs/tick-0/pause")
    assert status == 503 and words in refusal["error"]["message"]
    await_fires(tm, 2)
    assert "b" not in {run["node"] for run in tm.runs() if run["id"] > aside_from}
    last_due = max(seconds(run, "due_at") for run in tm.runs())
    assert last_due <= stamp_seconds(tm.sql("SELECT UTC_TIMESTAMP(3) AS now")[0]["now"])

    clock.set_error(0)
    wait_for(lambda: tm.runs()[-1]["node"] == "b" or tm.runs()[-6]["node"] == "b")
    assert [alarm["subject"] for alarm in tm.alarms("clock_out_of_step")] == ["b"]
    assert "missed" not in tm.statuses()


def test_a_node_whose_clock_is_wrong_refuses_to_start_and_says_why(cluster):
    cluster.start(["a"], jobs=TICKS)
    own_clock(cluster.tm, "b").advance(8 * 3600)
    cluster.configure("b", jobs=TICKS)
    assert "28800 s ahead of that of a" in cluster.tm.cli("serve", status=1).stderr
    await_fires(cluster.tm, 1)
    assert "missed" not in cluster.tm.statuses() and list(cluster.states()) == ["a"]


def test_a_file_changed_on_one_node_changes_the_jobs_and_its_new_handler_runs_only_there(cluster):
    tm = cluster.tm
    clock = tm.use_clock()
    old = {"jobs": [{"name": "kept", "handler": "probe", "params": {"say": "old"}}]}
    new = {"aliases": {"fresh": {"handler": "noop"}},
           "jobs": [{"name": "kept", "handler": "probe", "params": {"say": "new"}},
                    {"name": "added", "handler": "fresh", "cron": "* * * * * ?", "sharded": True}]}
    cluster.start(**old)
    cluster.configure("a", **new)
    cluster["a"].signal(signal.SIGHUP)
    wait_for(lambda: tm.statuses("added").count("succeeded") >= 3)
    assert {run["node"] for run in tm.runs("added")} <= {"a", None}
    assert "new" in tm.await_end(cluster["b"].trigger("kept"))["params"]

    cluster["a"].stop()

    def fails():
        clock.advance(1)
        return tm.alarms("run_failed")
    assert "fresh" in wait_for(fails)[0]["message"]
