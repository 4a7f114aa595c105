"""`webhooks:` handlers, against a receiver on loopback."""

import json
import socket
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest

from support.receivers import TOKEN, Serving
from support.tidemark import wait_for

HANG_UP = (0, b"")


class Receiver(Serving):
    """Gives the replies in `script`, and then 200."""

    def __init__(self):
        self.calls, self.script = [], []
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                receiver.calls.append(self)
                receiver.awake.wait()
                status, reply = receiver.script.pop(0) if receiver.script else (200, b'{"rows": 3}')
                if status:
                    self.send_response(status)
                    self.send_header("Location", "/elsewhere")
                    self.end_headers()
                    self.wfile.write(reply)

            do_GET = do_PUT = do_PATCH = do_DELETE = do_POST

            def log_message(self, *_):
                pass

        port = self.serve(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        self.url = f"http://127.0.0.1:{port}/do"

    def headers(self, name):
        return [call.headers[name] for call in self.calls]


@pytest.fixture
def receiver():
    receiver = Receiver()
    yield receiver
    receiver.close()


def configure(tm, url, **keys):
    tm.configure(webhooks={"hook": {"url": url, **keys}},
                 jobs=[{"name": "每晚 call", "handler": "hook", "retries": 2, "retry_delay": 0}])


def run_job(tm, params=None, status=0):
    """The last attempt."""
    tm.cli("run", "每晚 call", params or {}, status=status)
    return tm.runs()[-1]


def test_the_parameters_are_the_body_and_the_reply_is_the_result(tm, receiver):
    configure(tm, receiver.url, headers={"X-Team": 7, "X-Empty": ""})
    run = run_job(tm, {"day": "今天", "ids": [1]})
    call, = receiver.calls
    assert (call.command, call.path) == ("POST", "/do")
    assert json.loads(call.body) == {"day": "今天", "ids": [1]}
    assert [unquote(call.headers[name]) for name in (
        "Content-Type", "X-Team", "X-Empty", "Tidemark-Job", "Tidemark-Run-Id",
        "Tidemark-Shard-Count")] == ["application/json", "7", "", "每晚 call", str(run["id"]), "1"]
    assert json.loads(run["result"]) == {"status": 200, "reply": {"rows": 3}}
    assert tm.log_of(run["id"]) == ['HTTP 200: {"rows": 3}']


def test_a_get_has_them_in_its_query(lite, receiver):
    configure(lite, receiver.url + "?fixed=1", method="get")
    run_job(lite, {"q": "a&b=/ 中", "ids": [1, 2]})
    call, = receiver.calls
    assert (call.command, call.body) == ("GET", b"")
    assert parse_qsl(urlsplit(call.path).query) == [
        ("fixed", "1"), ("q", "a&b=/ 中"), ("ids", "[1,2]")]


def test_the_file_chooses_the_method_and_may_replace_our_headers(lite, receiver):
    configure(lite, receiver.url, method="PATCH", headers={"content-type": "text/x-own"})
    run_job(lite)
    call, = receiver.calls
    assert (call.command, call.body) == ("PATCH", b"{}")
    assert call.headers.get_all("Content-Type") == ["text/x-own"]


def test_every_attempt_of_a_run_has_its_key_and_no_other_run_does(lite, receiver):
    configure(lite, receiver.url)
    receiver.script = [(503, b"busy\r\n"), (429, b"")]
    run_job(lite)
    run_job(lite)
    assert [run["message"] for run in lite.runs()] == ["HTTP 503: busy", "HTTP 429", None, None]
    assert receiver.headers("Tidemark-Attempt") == ["1", "2", "3", "1"]
    keys = receiver.headers("Idempotency-Key")
    assert keys[0] == keys[1] == keys[2] != keys[3]


def test_the_key_survives_a_crash(tm, receiver):
    configure(tm, receiver.url, idempotent=True)
    receiver.awake.clear()
    daemon = tm.serve()
    daemon.trigger("每晚 call")
    wait_for(lambda: receiver.calls)
    daemon.kill()
    receiver.awake.set()
    tm.serve()
    wait_for(lambda: tm.statuses() == ["interrupted", "succeeded"])
    first, second = receiver.headers("Idempotency-Key")
    assert first and first == second


@pytest.mark.parametrize("reply, message", [
    ((400, b"no such day"), "HTTP 400: no such day"),
    ((302, b""), "HTTP 302: redirects are not followed"),
    (HANG_UP, "it may have done the work, and is not idempotent"),
])
def test_a_call_that_must_not_be_repeated_uses_no_retry(lite, receiver, reply, message):
    configure(lite, receiver.url)
    receiver.script = [reply]
    assert message in run_job(lite, status=1)["message"]
    assert (lite.statuses(), len(receiver.calls)) == (["failed"], 1)


def test_a_lost_reply_is_retried_if_the_entry_is_idempotent(lite, receiver):
    configure(lite, receiver.url, idempotent=True)
    receiver.script = [HANG_UP]
    run_job(lite)
    assert lite.statuses() == ["failed", "succeeded"]


def test_a_call_that_cannot_have_arrived_is_retried(lite):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        configure(lite, f"http://127.0.0.1:{deaf.getsockname()[1]}/")
        assert run_job(lite, status=1)["message"] == "127.0.0.1: Connection refused"
    assert lite.statuses() == ["failed"] * 3


def test_a_silent_receiver_is_left_at_the_timeout_or_on_a_kill(lite, receiver):
    receiver.awake.clear()
    configure(lite, receiver.url, timeout=1)
    assert "no reply in 1000 ms" in run_job(lite, status=1)["message"]
    configure(lite, receiver.url, timeout=3600)
    daemon = lite.serve()
    run_id = daemon.trigger("每晚 call")
    wait_for(lambda: len(receiver.calls) == 2)
    daemon.api("POST", f"/runs/{run_id}/kill")
    lite.await_status(run_id, "killed")
    assert "may still be at work" in lite.log_of(run_id)[0]


def test_a_huge_or_broken_reply_does_not_spoil_a_success(lite, receiver):
    configure(lite, receiver.url)
    receiver.script = [(200, b"\xff\0<html>" + b"x" * 3_000_000)]
    reply = json.loads(run_job(lite)["result"])["reply"]
    assert reply.startswith("\ufffd <html>xx") and reply.endswith("[shortened]")


def test_secrets_reach_the_receiver_and_nothing_else_though_it_quotes_them(lite, receiver):
    secrets = "in-a-header", TOKEN, "in-the-query"
    lite.env["HOOK"] = secrets[0]
    configure(lite, f"{receiver.url}/{TOKEN}?key=in-the-query",
              headers={"Authorization": "Bearer ${HOOK}"})
    receiver.script = [(401, json.dumps({"refused": secrets}).encode())]
    done = lite.cli("run", "每晚 call", status=1)
    assert receiver.headers("Authorization") == ["Bearer in-a-header"]
    assert json.loads(lite.runs()[0]["result"])["reply"] == {"refused": ["***"] * 3}
    shown = str([done, lite.cli("check"), lite.cli("--json", "handlers", "list"),
                 *(lite.sql(f"SELECT * FROM {name}") for name in ("job_log", "run_log", "alarm"))])
    assert not [secret for secret in secrets if secret in shown]


def test_check_calls_no_webhook(lite, receiver):
    configure(lite, receiver.url)
    assert "webhooks.hook" in lite.cli("check").stdout and not receiver.calls


@pytest.mark.parametrize("keys, words", [
    ("url: 127.0.0.1/hush", "url: a URL must start with http"),
    ("url: 'http://127.0.0.1/#hush'", "url: what follows a #"),
    ("url: 'http://127.0.0.1/', method: SEND", "method: must be one of POST, GET"),
    ("url: 'http://127.0.0.1/', headers: {A: \"hush\\nB: c\"}", "headers.A: holds a line break"),
    ("url: 'http://127.0.0.1/', headers: {A hush}", "headers.A: write NAME: value"),
    ("url: 'http://127.0.0.1/', headers: 'A: hush'", "headers: "),
    ("url: 'http://127.0.0.1/', headers: {Content-Length: 1}", "headers.Content-Length: follows"),
])
def test_a_wrong_entry_is_refused_by_line(lite, keys, words):
    lite.file.write_text(f"webhooks:\n  it: {{{keys}}}\n")
    said = lite.cli("check", status=2).stderr
    assert f"tidemark.yaml:2: webhooks.it.{words}" in said and "hush" not in said
