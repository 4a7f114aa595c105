"""`commands:` handlers, and the promise that no process outlives its run."""

import json
import os
import signal
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest

from support.tidemark import TOKEN, wait_for

# Each process that it starts ignores TERM, and adds its pid to a file: one in its group, and one
# that has left the group, the session, the environment and its parent behind.
STUBBORN = """
stay='trap "" TERM; echo $$ >> pids-$0; exec sleep 120'
sh -c "$stay" $TIDEMARK_RUN_ID &
(setsid env -i sh -c "$stay" $TIDEMARK_RUN_ID &)
echo $$ >> pids-$TIDEMARK_RUN_ID
wait
"""


def shell(script, **keys):
    return {"argv": ["sh", "-c", script], **keys}


def job(name, handler="it", **keys):
    return {"name": name, "handler": handler, **keys}


def run_once(tm, command, *params, status=0):
    """The row and the log of one run."""
    tm.configure(commands={"it": command})
    tm.cli("run", "it", *params, status=status)
    run = tm.runs()[-1]
    return run, tm.log_of(run["id"])


def await_pids(tm, run_id, count=3):
    file = tm.folder / f"pids-{run_id}"
    wait_for(lambda: file.exists() and len(file.read_text().split()) == count)
    return [int(word) for word in file.read_text().split()]


def stat_of(pid):
    """The fields of /proc/PID/stat from the state on."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except (FileNotFoundError, ProcessLookupError):
        return ["X"]


def living(pids):
    return [pid for pid in pids if stat_of(pid)[0] not in "ZX"]


def keeper_of(daemon, pids):
    keeper, = {int(stat_of(pid)[3]) for pid in pids} - set(pids)
    assert int(stat_of(keeper)[1]) == daemon.popen.pid
    return keeper


def seconds_taken(run):
    started, finished = (datetime.fromisoformat(run[key]) for key in ("started_at", "finished_at"))
    return (finished - started).total_seconds()


def test_a_command_is_told_its_parameters_and_its_run(tm):
    tell = ("import json, os, sys; print(json.dumps({'stdin': sys.stdin.read(), 'argv': sys.argv,"
            " 'folder': os.getcwd(), **{k: v for k, v in os.environ.items() if 'TIDE' in k}}))")
    words = ["a,b", "", "$HOME; *", "两 个"]
    tm.configure(commands={"it": {"argv": [sys.executable, "-c", tell, *words],
                                  "env": {"TIDE_LEVEL": 3}}},
                 jobs=[job("夜间", params={"day": "今天", "id": 9007199254740993})])
    run = tm.await_end(tm.serve().trigger("夜间", more=[1, {"a": None}]))
    assert (run["status"], json.loads(run["result"])) == ("succeeded", {"exit_status": 0})
    told = json.loads(tm.log_of(run["id"])[0])
    params = {"day": "今天", "id": 9007199254740993, "more": [1, {"a": None}]}
    assert json.loads(told["stdin"]) == json.loads(told["TIDEMARK_PARAMS"]) == params
    assert (told["argv"][1:], told["folder"], told["TIDE_LEVEL"]) == (words, str(tm.folder), "3")
    names = "JOB", "RUN_ID", "FIRST_RUN_ID", "ATTEMPT", "SHARD_INDEX", "SHARD_COUNT"
    assert [told["TIDEMARK_" + name] for name in names] == [
        "夜间", str(run["id"]), str(run["id"]), "1", "0", "1"]
    assert told["TIDEMARK_DUE_AT"].endswith("+08:00")
    assert (datetime.fromisoformat(told["TIDEMARK_DUE_AT"])
            == datetime.fromisoformat(run["due_at"] + "Z"))


@pytest.mark.parametrize("script, message, status", [
    ("echo working; echo 'disk full' >&2; echo; exit 3", "exit status 3: disk full", 3),
    ("kill -9 0", "ended by signal 9 (Killed)", 137),
])
def test_a_failure_says_how_it_ended(lite, script, message, status):
    run, _ = run_once(lite, shell(script), status=1)
    assert (run["status"], run["message"]) == ("failed", message)
    assert json.loads(run["result"]) == {"exit_status": status}


def test_any_output_becomes_lines_of_text(tm):
    _, log = run_once(tm, shell(r"""
        printf 'a\377b\000c\r\n\n10%%\r20%%\r'; echo error >&2
        head -c 3000000 /dev/zero | tr '\0' x; printf '\nno end'"""))
    assert log[:5] == ["a\ufffdb\ufffdc", "", "10%", "20%", "error"]
    assert log[5].endswith("xxx [shortened]") and len(log[5]) <= 4000
    assert log[6:] == ["no end"]


def test_a_flood_is_bounded_and_its_end_is_kept_though_stdin_is_never_read(lite):
    _, log = run_once(lite, {"argv": ["seq", 50000]}, {"large": "x" * 65000})
    assert len(log) == 10051 and log[-1] == "50000" and "39950 lines were left out" in log[10000]


def test_arguments_larger_than_any_buffer_arrive_whole(lite):
    words = [letter * 65536 for letter in "abcdefgh"]
    _, log = run_once(lite, {"argv": ["sh", "-c", 'printf %s "$@" | wc -c', "sh", *words]})
    assert log == [str(8 * 65536)]


def test_a_flood_does_not_keep_a_command_from_being_stopped(lite):
    lite.configure(commands={"it": {"argv": ["yes"]}}, jobs=[job("flood", timeout=1)])
    lite.cli("run", "flood", status=1)
    assert lite.statuses() == ["timed_out"]


def test_a_command_inherits_no_descriptor_signal_or_secret(lite):
    lite.env.update(ADMIN=TOKEN, SHORT="abc", GIVEN="given-on-purpose", JAVA_HOME="/opt/java",
                    TIDEMARK_TOKEN="unused", COPY=TOKEN)
    lite.configure(http={"listen": "127.0.0.1:0", "token": "${ADMIN}"}, secret_key="${SHORT:-x}",
                   jobs=[job(name, name) for name in "fse"], commands={
        "f": {"argv": ["ls", "/proc/self/fd"]},
        "s": {"argv": ["grep", "-E", "Sig(Blk|Ign)", "/proc/self/status"]},
        "e": {"argv": ["env"], "env": {"DB_PASSWORD": "${GIVEN}", "BIN": "${PATH}",
                                       "DB": "mysql://me:in-the-url@db/x"}}})
    with open(os.devnull) as inherited:
        daemon = lite.serve(pass_fds=[inherited.fileno()],
                            preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))
    descriptors, signals, variables = (
        lite.log_of(lite.await_end(daemon.trigger(name))["id"]) for name in "fse")
    assert descriptors == ["0", "1", "2", "3"]  # The last is the listing's own.
    assert [int(line.split()[1], 16) for line in signals] == [0, 0]
    names = {line.split("=")[0] for line in variables}
    assert "PATH" in names and not names & {"ADMIN", "SHORT", "GIVEN", "COPY", "TIDEMARK_TOKEN"}
    assert {"JAVA_HOME=/opt/java", "DB_PASSWORD=***", "DB=mysql://me:***@db/x"} <= set(variables)


def test_kill_timeout_and_shutdown_end_a_child_that_ignores_term_before_the_run_ends(lite):
    lite.configure(commands={"it": shell(STUBBORN)}, shutdown_grace=2,
                   jobs=[job("killed"), job("timed_out", timeout=2), job("interrupted")])
    daemon = lite.serve()
    runs = {name: daemon.trigger(name) for name in ("killed", "timed_out", "interrupted")}
    pids = {name: await_pids(lite, run_id) for name, run_id in runs.items()}
    daemon.api("POST", f"/runs/{runs['killed']}/kill")
    daemon.signal(signal.SIGTERM)

    def have_all_ended():
        ended = [run["job"] for run in lite.runs() if run["status"] != "running"]
        assert not [pid for name in ended for pid in pids[name] if stat_of(pid) != ["X"]]
        return len(ended) == 3
    wait_for(have_all_ended)
    assert daemon.wait() == 0
    for run in lite.runs():
        assert run["status"] == run["job"] and seconds_taken(run) >= 5
        assert lite.log_of(run["id"]) == ["[processes that outlasted TERM were sent KILL]"]
    assert not lite.alarms("run_ignores_stop")


def test_a_command_may_clean_up_on_term_even_if_it_was_stopped(lite):
    lite.configure(jobs=[job("tidy")], commands={"it": shell(
        "trap 'echo tidied; exit 0' TERM; echo $$ > pids-$TIDEMARK_RUN_ID; kill -STOP $$")})
    daemon = lite.serve()
    run_id = daemon.trigger("tidy")
    pid, = await_pids(lite, run_id, 1)
    wait_for(lambda: stat_of(pid)[0] == "T")
    assert int(stat_of(pid)[2]) == pid  # It leads its own group.
    daemon.api("POST", f"/runs/{run_id}/kill")
    run = lite.await_end(run_id)
    assert (run["status"], run["message"]) == ("killed", "killed on request")
    assert lite.log_of(run_id) == ["tidied"]


def test_what_a_command_leaves_behind_is_ended_before_its_run(lite):
    run, log = run_once(lite, shell("sleep 120 & echo $!; setsid sleep 120 & echo $!"))
    assert run["status"] == "succeeded" and "left processes running" in log[2]
    assert [stat_of(pid) for pid in log[:2]] == [["X"], ["X"]]


def test_orphans_do_not_hold_up_a_run_when_we_are_pid_1(lite):
    alone = ["unshare", "--map-root-user", "--pid", "--fork", "--kill-child", "--mount-proc"]
    if subprocess.run([*alone, "true"], capture_output=True).returncode != 0:
        pytest.skip("this user may not create a pid namespace")
    lite.configure(commands={"it": shell("(true &); sleep 120 &")})
    done = subprocess.run([*alone, *lite.argv("run", "it")], env=lite.env, timeout=60)
    assert (done.returncode, lite.statuses()) == (0, ["succeeded"])


def test_every_process_ends_when_the_daemon_is_killed(lite):
    lite.configure(commands={"it": shell(STUBBORN)}, jobs=[job("long")])
    daemon = lite.serve()
    pids = await_pids(lite, daemon.trigger("long"))
    pids.append(keeper_of(daemon, pids))
    daemon.kill()
    wait_for(lambda: not living(pids))


def test_a_run_fails_and_leaves_nothing_if_its_keeper_is_killed(lite):
    lite.configure(commands={"it": shell(STUBBORN.replace("setsid", ""))}, jobs=[job("long")])
    daemon = lite.serve()
    run_id = daemon.trigger("long")
    pids = await_pids(lite, run_id)
    os.kill(keeper_of(daemon, pids), signal.SIGKILL)
    assert "tide-keeper process died" in lite.await_status(run_id, "failed")["message"]
    assert not living(pids)


@pytest.mark.parametrize("keeper_gets", [signal.SIGSTOP, signal.SIGKILL])
def test_recovery_ends_what_a_run_left_before_it_goes_again(tm, keeper_gets):
    again = "[ $TIDEMARK_ATTEMPT = 1 ] || { for p in $(cat pids-*); do " \
            "cut -d' ' -f3 /proc/$p/stat 2>/dev/null; done; exit 0; }"
    script = STUBBORN.replace("setsid", "") if keeper_gets == signal.SIGKILL else STUBBORN
    tm.configure(commands={"it": shell(again + script, idempotent=True),
                           "once": shell("sleep 120")},
                 jobs=[job("long"), job("once", "once")])
    daemon = tm.serve()
    tm.await_status(daemon.trigger("once"), "running")
    pids = await_pids(tm, daemon.trigger("long"))
    keeper = keeper_of(daemon, pids)
    name, mark = Path(f"/proc/{keeper}/environ").read_text().split("\0")[0].split("=")
    assert name == "TIDEMARK_LINEAGE"
    # As a service would be, which was asked to start something with the command's environment.
    stranger = subprocess.Popen(["sleep", "120"], env={name: f"{mark}{keeper}"})
    try:
        daemon.signal(signal.SIGSTOP)
        os.kill(keeper, keeper_gets)
        daemon.kill()
        assert living(pids)
        tm.serve()
        tm.await_idle()
        assert (tm.statuses("long"), tm.statuses("once")) == (
            ["interrupted", "succeeded"], ["interrupted"])
        assert set(tm.log_of(tm.runs("long")[1]["id"])) <= {"Z"}
        assert not living([keeper, *pids]) and stat_of(stranger.pid)[0] == "S"
    finally:
        stranger.kill()
        stranger.wait()


def test_check_says_why_each_command_cannot_be_executed_and_runs_none(lite):
    scripts = {"good": "#!/bin/sh\ntouch ran\n", "bare": "touch ran\n", "bom": "\ufeff#!/bin/sh\n",
               "dos": "#!/bin/sh\r\n", "lost": "#! /no/shell -e\n", "plain": "#!/bin/sh\n"}
    for name, text in scripts.items():
        (lite.folder / name).write_bytes(text.encode())
        (lite.folder / name).chmod(0o644 if name == "plain" else 0o755)
    lite.configure(commands={
        **{name: {"argv": f"./{name}"} for name in scripts}, "line": {"argv": ["ls -l"]},
        "nowhere": {"argv": ["ls"], "folder": "absent"},
        "path": {"argv": ["good"], "env": {"PATH": str(lite.folder)}}})
    found = {each["subject"]: each for each in lite.json("check", status=1)["findings"]}
    for name, words in {"bare": "#!/bin/sh", "bom": "BOM", "dos": "Windows line ends",
                        "lost": "/no/shell", "plain": "Permission denied", "line": "of its own",
                        "nowhere": "cannot work in"}.items():
        assert found[f"commands.{name}"]["verdict"] != "ok"
        assert words in found[f"commands.{name}"]["message"]
    assert found["commands.good"]["verdict"] == found["commands.path"]["verdict"] == "ok"
    assert "#!/bin/sh" in lite.json("run", "bare", status=1)["message"]  # No shell steps in.
    assert not (lite.folder / "ran").exists()


@pytest.mark.parametrize("entry, words", [
    ("it: {argv: 'backup --password=hush'}", "commands.it.argv: must be a list"),
    ("it: {argv: 'backup,hush'}", "commands.it.argv: must be a list"),
    ("it: {argv: [ls, ~]}", "commands.it.argv: put in quotes"),
    ("it: {argv: []}", "commands.it.argv: must name a program"),
    ("it: [ls]", "commands.it: must hold keys and values"),
    ("it: {argv: [ls], env: {A=hush}}", "commands.it.env.A: write NAME: value"),
    ("it: {argv: [ls], env: {A: True}}", "commands.it.env.A: must be text"),
    ("noop: {argv: [ls]}", "commands.noop: there is already a handler"),
])
def test_a_wrong_entry_is_refused_by_line(lite, entry, words):
    lite.file.write_text(f"commands:\n  {entry}\n")
    said = lite.cli("check", status=2).stderr
    assert f"tidemark.yaml:2: {words}" in said and "hush" not in said


def test_arguments_arrive_as_they_were_spelt(lite):
    lite.file.write_text("commands:\n  it: {argv: [echo, True, false, 007, 1.50, no, NULL, 1e3]}")
    assert "True false 007 1.50 no NULL 1e3" in lite.cli("run", "it").stderr


def test_a_reload_adds_and_removes_handlers_and_spares_a_run_in_progress(lite):
    lite.configure(commands={"old": shell("until [ -e go ]; do sleep 0.05; done")},
                   jobs=[job("work", "old")])
    daemon = lite.serve()
    first = daemon.trigger("work")
    wait_for(lambda: lite.run(first)["status"] == "running")
    lite.configure(commands={"new": shell("echo new", description="Newer")},
                   jobs=[job("work", "new")])
    daemon.signal(signal.SIGHUP)
    wait_for(lambda: "is reloaded" in daemon.log())
    handlers = {each["name"]: each for each in daemon.api("GET", "/handlers")["handlers"]}
    assert "old" not in handlers
    assert (handlers["new"]["description"], handlers["new"]["idempotent"]) == ("Newer", False)
    (lite.folder / "go").touch()
    assert lite.log_of(lite.await_end(daemon.trigger("work"))["id"]) == ["new"]
    assert lite.statuses() == ["succeeded", "succeeded"]
