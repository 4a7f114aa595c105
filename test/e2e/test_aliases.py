"""A team's own names for our handlers and their parameters."""

import json

import pytest

NAP = {"handler": "sleep", "params": {"millis": "ms", "traceId": None}, "text": "ms"}


def test_an_alias_runs_its_handler_under_the_teams_names(lite):
    lite.configure(aliases={"napJob": NAP},
                   jobs=[{"name": "nap", "handler": "napJob", "params": {"millis": 600000}}])
    run = lite.json("run", "napJob", {"millis": 1, "traceId": "x"})
    assert (run["status"], run["handler"]) == ("succeeded", "napJob")
    assert run["params"] == {"millis": 1, "traceId": "x"}
    assert lite.json("run", "nap", {"ms": 1}, seconds=60)["status"] == "succeeded"
    assert "params.ms: must be" in lite.cli("run", "napJob", {"millis": "x"}, status=2).stderr
    assert "unknown key" in lite.cli("run", "sleep", {"millis": 1}, status=2).stderr


def test_handlers_shows_an_alias_and_its_renames(lite):
    lite.configure(aliases={"napJob": NAP})
    handlers = {handler["name"]: handler for handler in lite.json("handlers")["handlers"]}
    assert handlers["napJob"] == {**handlers["sleep"], "name": "napJob", "alias_of": "sleep",
                                  "renames": NAP["params"], "text": "ms"}
    assert ["napJob", "sleep"] in [line.split()[:2]
                                   for line in lite.cli("handlers").stdout.splitlines()]


def test_a_command_gets_its_parameters_renamed(lite):
    seen = lite.folder / "seen"
    lite.configure(commands={"keep": {"argv": ["/usr/bin/tee", str(seen)]}},
                   aliases={"keep": {"params": {"theirs": "ours", "noise": None}}})
    lite.cli("run", "keep", {"theirs": 1, "noise": 2, "other": 3})
    assert json.loads(seen.read_text()) == {"ours": 1, "other": 3}


@pytest.mark.parametrize("aliases, words", [
    ({"a": {"handler": "slep"}}, 'aliases.a.handler: no handler is named "slep"; did you mean'),
    ({"noop": {"handler": "sleep"}}, 'already a handler named "noop"'),
    ({"a": {"handler": "sleep", "params": {"x": "mss"}}}, "aliases.a.params.x: sleep has no"),
    ({"a": {"handler": "sleep", "params": {"x": 1}}}, "must be the name of one of our"),
    ({"a": {"handler": "sleep", "text": "mss"}}, "aliases.a.text: sleep has no"),
    ({"a": NAP, "b": {"handler": "a"}}, 'is an alias itself; write "sleep"')])
def test_a_wrong_alias_is_refused_with_its_place(lite, aliases, words):
    lite.configure(aliases=aliases)
    refusal = lite.cli("handlers", status=2).stderr
    assert words in refusal and "tidemark.yaml:" in refusal
