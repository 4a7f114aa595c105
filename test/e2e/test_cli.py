import json
import os
import pty
import subprocess

import pytest

from support.tidemark import BUILD, wait_for


def test_cron_next_gives_fires_for_machines_and_for_people(lite):
    question = ["cron", "next", "0 30 0 * * ?", "--after", "2026-10-19T12:00+08:00", "--count", 2]
    reply = lite.json(*question)
    assert reply["fires"] == ["2026-10-20T00:30:00+08:00", "2026-10-21T00:30:00+08:00"]
    assert reply["warnings"] == []
    assert lite.cli(*question).stdout.splitlines()[:2] == [
        "At 00:30 every day (Asia/Shanghai)", "  2026-10-20T00:30:00+08:00  Tuesday"]
    assert not (lite.folder / "data").exists()


def test_cron_next_takes_a_zone_and_warns_of_a_lost_fire(lite):
    reply = lite.json("--zone", "America/New_York", "cron", "--count=2", "next", "0 30 2 * * ?",
                      "--after", "2026-03-07")
    assert reply["fires"] == ["2026-03-07T02:30:00-05:00", "2026-03-09T02:30:00-04:00"]
    assert len(reply["warnings"]) == 1


def test_cron_next_says_when_there_is_no_fire(lite):
    reply = lite.json("cron", "next", "0 0 0 30 2 ?")
    assert reply["fires"] == [] and "never" in reply["warnings"][0]


def test_cron_next_refuses_a_unix_line_and_shows_what_the_correction_would_do(lite):
    refused = lite.cli("cron", "next", "30 2 * * 1", status=2)
    assert refused.stdout == ""
    assert "0 30 2 ? * MON" in refused.stderr
    assert refused.stderr.count("T02:30:00+08:00  Monday") == 5


@pytest.mark.parametrize("words, message", [
    ([], "name a command"),
    (["jbos"], "see `tidemark jobs --help`"),
    (["jobs", "puase", "x"], "no such command"),
    (["runs", "--limt", "3"], "did you mean --limit?"),
    (["runs", "--limit"], "--limit needs a value"),
    (["runs", "--limit", "0"], "limit: must be from 1 to 1000"),
    (["runs", "--status", "done"], "must be one of queued, running"),
    (["runs", "show"], "id: is required"),
    (["cron", "next", "0", "0", "9"], "put quotes around"),
    (["cron", "next", "0 0 9 * * ?", "--zone", "Beijing"], "Asia/Shanghai"),
    (["run", "slep"], 'did you mean "sleep"?'),
    (["run", "sleep", '{"ms": -1}'], "params.ms: must be from 0 to"),
    (["run", "sleep", "{“ms”: 1}"], "character 2 is a full-width quote"),
    (["run", "sleep", "{'ms': 1}"], "JSON needs double quotes"),
    (["run", "noop", '{"ms": 1}'], "params.ms: unknown key"),
])
def test_a_slip_of_the_hand_exits_with_2_and_says_what_to_change(lite, words, message):
    refused = lite.cli(*words, status=2)
    assert message in refused.stderr
    assert refused.stdout == ""
    assert lite.json("runs")["runs"] == []


def test_an_error_is_json_too_when_json_was_asked_for(lite):
    assert lite.json("runs", "show", 5, status=2) == {
        "error": {"code": "not_found", "message": "there is no run 5"}}


@pytest.mark.parametrize("typed", ["", "  ", "\ufeff {} \r\n", '{"ms": "1"}', '{"ms":\u30001}'])
def test_parameters_are_taken_as_people_type_them(lite, typed):
    lite.use_probe()
    assert lite.json("run", "probe", typed)["status"] == "succeeded"


def test_ids_and_times_reach_a_handler_exactly(tm):
    tm.use_probe()
    typed = '{"ids": [9007199254740993, 9999999999999999999, "007"], "at": "2026年10月18日"}'
    result = tm.json("run", "probe", typed)["result"]
    assert result["ids"] == ["9007199254740993", "9999999999999999999", "007"]
    assert result["at_ms"] == 1792252800000


def test_results_go_to_standard_output_and_logs_to_standard_error(lite):
    lite.use_probe()
    done = lite.cli("run", "probe", {"lines": 2}, "--json")
    assert json.loads(done.stdout)["status"] == "succeeded"
    assert [line.split(" ", 1)[1] for line in done.stderr.splitlines()
            if "line" in line] == ["line 1", "line 2"]
    assert "\x1b" not in done.stderr


def test_a_terminal_gets_a_progress_bar(lite):
    lite.use_probe()
    screen, terminal = pty.openpty()
    with subprocess.Popen(lite.argv("run", "probe", {"ms": 600_000}), stderr=terminal,
                          stdout=subprocess.DEVNULL) as process:
        os.set_blocking(screen, False)
        with open(screen, "rb", buffering=0) as shown:
            wait_for(lambda: b" 50% halfway" in (shown.read() or b""))
            process.terminate()
            assert process.wait(timeout=60) == 1
    os.close(terminal)


def test_help_comes_from_the_tables(lite):
    assert "Milliseconds to wait (default 1000)" in lite.cli("run", "sleep", "--help").stdout
    assert "jobs pause NAME" in lite.cli("jobs", "--help").stdout
    assert "runs kill" not in lite.cli("jobs", "--help").stdout
    assert "--request-key TEXT" in lite.cli("jobs", "trigger", "-h").stdout
    assert {"noop", "sleep"} < {handler["name"] for handler in lite.json("handlers")["handlers"]}


def test_a_table_lines_up_chinese_names(lite):
    for name in "订单", "abcdef":
        lite.cli("jobs", "add", name, "noop")
    lines = lite.cli("jobs").stdout.splitlines()
    assert lines[1].startswith("abcdef  noop") and lines[2].startswith("订单    noop")


def test_output_that_cannot_be_written_is_a_failure(lite):
    with open("/dev/full", "w") as full:
        done = subprocess.run(lite.argv("handlers"), stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1 and "cannot write the output" in done.stderr


def test_it_works_with_no_configuration_at_all(tmp_path):
    subprocess.run([BUILD / "tidemark", "run", "noop"], cwd=tmp_path, check=True)
    assert (tmp_path / "data" / "tidemark.db").exists()


def test_a_switch_may_be_given_with_or_without_its_value(lite):
    assert lite.json("jobs", "add", "--paused", "job", "noop")["paused"]
    assert not lite.json("jobs", "edit", "job", "--paused", "false")["paused"]
