"""`jobs export`, `diff` and `apply`."""

import json

import pytest

from support.executors import ADMIN
from support.tidemark import wait_for

AWKWARD = ["", "null", "~", "true", "007", "1e3", "0.10", "60", " a ", "a: b", "a #b", "- x",
           "*x", "&x", "!x", "${HOME}", "$${HOME}", "$", "a\nb\n", "\t\r\x1b", "\u2028\x85", "订单😀",
           "'\"\\"]
JOBS = [
    {"name": "007", "handler": "theirs", "executor": "app", "route": "ROUND", "xxl_id": 3,
     "description": "${HOME}: 夜间 #1", "cron": "0 0 3 * * ?", "zone": "UTC", "deadline": "04:00",
     "params": {"texts": AWKWARD, "values": [0.1, -1, 2 ** 62, None, {}, [], [[True]]],
                **dict.fromkeys(AWKWARD, 1)}, "children": ["null", "a, b"]},
    {"name": "a, b", "handler": "theirs", "executor": "app", "xxl_id": 5,
     "params": {"<<": {"a": 1e30}}},
    {"name": "null", "handler": "sleep", "params": {"ms": "5"}, "fixed_delay": 86400,
     "block": "COVER_EARLY", "coalesce": True, "retries": 3, "exclusive": "no", "after": ["past"]},
    {"name": "past", "handler": "noop", "once_at": "2020-01-01 00:00:00"},
    {"name": "waits", "script": "xxl-4", "executor": "app", "xxl_id": 4, "paused": True},
]


def yaml_of(*jobs):
    """With parameters as the text of an object, which no rule of YAML's can alter."""
    jobs = [{**job, "params": json.dumps(job.get("params", {}))} for job in jobs]
    return json.dumps({"jobs": jobs}, ensure_ascii=False).replace("${", "$${")


def apply(tm, text, *options, status=0):
    return tm.json("jobs", "apply", "-", *options, stdin=text, status=status)


def diff(tm, text, *options, status):
    reply = tm.json("jobs", "diff", "-", *options, stdin=text, status=status)
    return [tuple(change.values()) for change in reply["changes"]]


def shown(tm):
    return [{**job, "next_due_at": None, "in_file": None} for job in tm.json("jobs")["jobs"]]


def test_an_export_comes_back_exactly_by_apply_and_as_the_file(tm):
    tm.configure(xxl=ADMIN)
    assert apply(tm, tm.cli("jobs", "export").stdout)["changes"] == []
    assert "cannot be resumed yet" in str(apply(tm, yaml_of(*JOBS))["warnings"])
    jobs = shown(tm)
    assert [job["params"] for job in jobs] == [job.get("params", {}) for job in JOBS]
    exported = tm.cli("jobs", "export").stdout
    assert diff(tm, exported, status=0) == [] and apply(tm, exported)["changes"] == []
    assert shown(tm) == jobs

    tm.sql("DELETE FROM job")
    apply(tm, exported)
    assert shown(tm) == jobs and tm.cli("jobs", "export").stdout == exported

    tm.sql("DELETE FROM job")
    settings = json.loads(tm.file.read_text())
    tm.file.write_text(
        "".join(f"{key}: {json.dumps(value)}\n" for key, value in settings.items()) + exported)
    tm.cli("run", "noop")
    assert shown(tm) == jobs and tm.cli("jobs", "export").stdout == exported
    done = tm.cli("check")
    assert "cannot be resumed yet" in done.stdout + done.stderr


def test_diff_compares_meanings_and_apply_makes_the_store_agree(tm):
    tm.cli("jobs", "add", "a", "sleep", "--params", '{"ms": 1}', "--timeout", "60", "--retries", 0,
           "--block", "cover_early", "--fixed-rate", 3600)
    same = {"name": "a", "handler": "sleep", "params": {"ms": 1}, "timeout": 60, "paused": False,
            "block": "COVER_EARLY", "fixed_rate": 3600}
    assert diff(tm, yaml_of(same), status=0) == []
    assert diff(tm, "jobs: []", status=1) == [("a", "not in the file", None, None, None)]
    assert diff(tm, "jobs: []", "--partial", status=0) == []

    due = tm.json("jobs", "show", "a")["next_due_at"]
    text = yaml_of({**same, "timeout": None, "children": ["b"]}, {"name": "b", "handler": "noop"})
    changes = [("a", "changed", "timeout", 60, None), ("a", "changed", "children", None, ["b"]),
               ("b", "added", None, None, None)]
    assert len(apply(tm, text, "--dry-run")["changes"]) == 3
    assert diff(tm, text, status=1) == changes
    apply(tm, text)
    assert diff(tm, text, status=0) == [] and tm.json("jobs", "show", "a")["next_due_at"] == due
    assert [row["action"] for row in tm.sql("SELECT * FROM audit ORDER BY id")] == [
        "jobs add", "jobs apply", "jobs apply"]


@pytest.mark.parametrize("last, words", [
    ("{name: c, handler: slep}", 'line 4: jobs[2].handler: no handler is named "slep"'),
    ("{name: c, handler: noop, cron: x}", "line 4: jobs[2].cron"),
    ("{name: c, handler: noop, tmeout: 1}", 'did you mean "timeout"'),
    ("{name: a, handler: noop}", "the name of two jobs"),
    ("{name: c, handler: noop, children: [d]}", 'no job is named "d"'),
    ("{name: c, handler: noop, children: [a], after: [a]}", "makes a cycle"),
    ("{name: c, handler: x, executor: app, xxl_id: 1}", "kill the other's runs"),
    ("{name: c, handler: noop, description: '${HOME}'}", "the environment is not read"),
    ("{name: c", "not valid YAML")])
def test_one_bad_job_refuses_the_whole_file(lite, last, words):
    lite.configure(xxl=ADMIN)
    text = ("jobs:\n- {name: a, handler: noop}\n"
            f"- {{name: b, handler: x, executor: app, xxl_id: 1}}\n- {last}\n")
    assert words in apply(lite, text, status=2)["error"]["message"]
    assert shown(lite) == []


def test_two_jobs_of_one_group_cannot_share_an_id_by_any_door(lite):
    one = {"name": "a", "handler": "x", "executor": "app", "xxl_id": 1}
    lite.configure(xxl=ADMIN, jobs=[one, {**one, "name": "b"}])
    assert "kill the other's runs" in lite.cli("check", status=2).stderr
    lite.configure(xxl=ADMIN)
    apply(lite, yaml_of(one, {**one, "name": "b", "xxl_id": 2}))
    apply(lite, yaml_of({**one, "xxl_id": 2}, {**one, "name": "b"}))
    lite.cli("jobs", "add", "c", "x", "--executor", "other", "--xxl-id", 1)
    assert '"b" has the same' in lite.cli("jobs", "edit", "c", "--executor", "app", status=2).stderr


def test_a_job_keeps_the_zone_that_it_was_saved_under(lite):
    lite.cli("jobs", "add", "a", "noop", "--cron", "0 0 3 * * ?")
    lite.configure(zone="UTC")
    exported = lite.cli("jobs", "export").stdout
    apply(lite, exported + "    retries: 1\n")
    job = lite.json("jobs", "show", "a")
    assert (job["zone"], job["retries"]) == ("Asia/Shanghai", 1)


def test_an_override_is_neither_exported_nor_ended(lite):
    lite.cli("jobs", "add", "a", "noop")
    lite.cli("overrides", "start", "--jobs", {"a": {"paused": True}}, "--until",
             lite.json("cron", "next", "0 0 0 * * ?")["fires"][1])
    exported = lite.cli("jobs", "export").stdout
    assert exported == "jobs:\n  - name: a\n    handler: noop\n"
    apply(lite, exported + "    retries: 1\n")
    assert lite.json("jobs", "show", "a")["paused"]


def test_the_routes_do_the_same_and_the_daemon_fires_what_was_applied(lite):
    daemon = lite.serve()
    body = {"file": yaml_of({"name": "export", "handler": "noop", "fixed_rate": 1})}
    assert daemon.api("POST", "/definitions/diff", body)["ok"] is False
    assert daemon.api("POST", "/definitions/apply", body)["changes"][0]["change"] == "added"
    assert daemon.api("GET", "/definitions")["yaml"] == lite.cli("jobs", "export").stdout
    assert daemon.api("GET", "/jobs/export")["handler"] == "noop"
    wait_for(lambda: "succeeded" in lite.statuses("export"))
    for command, role in [("export", "viewer"), ("diff", "operator"), ("apply", "admin")]:
        assert f"for the role {role}" in lite.cli("jobs", command, "--help").stdout
    assert "In the API" not in lite.cli("jobs", "import-xxl", "--help").stdout
