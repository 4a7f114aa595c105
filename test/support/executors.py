"""An xxl-job executor whose every move a test decides, for what real ones cannot be made to do."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Iterator
from urllib.request import Request, urlopen

import pytest

from support.tidemark import LIVE, Clock, Daemon, Tidemark, wait_for

XXL_TOKEN = "xxl-token-for-the-tests"
ADMIN = {"access_token": XXL_TOKEN, "accept_executors": True}
BUSY = {"code": 500, "msg": "job thread is running or has trigger queue."}


def call_admin(daemon: Daemon, call: str, body: Any, token: str = XXL_TOKEN) -> Any:
    request = Request(f"{daemon.url.geturl()}/xxl-job-admin/api/{call}", json.dumps(body).encode(),
                      {"XXL-JOB-ACCESS-TOKEN": token})
    with urlopen(request, timeout=60) as reply:
        return json.load(reply)


class Door(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = self.server.executor.answer(self.path, body, self.headers)
        if reply is not None:
            with contextlib.suppress(ConnectionError):  # After a hang, the caller has gone.
                self.send_response(200)
                self.end_headers()
                self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *args: Any) -> None:
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 1024


class Executor:
    def __init__(self) -> None:
        self.token = XXL_TOKEN
        self.run_path = "/run"
        self.run_reply: Any = {"code": 200}  # None hangs up, having taken the run.
        self.reports_to: Daemon | None = None  # Then each run succeeds before it is acknowledged.
        self.replies: dict[str, Any] = {}  # By path, in place of what it would do and say.
        self.awake = threading.Event()  # While this is clear it hangs, holding each call.
        self.awake.set()
        self.held: list[str] = []
        self.calls: list[tuple[str, Any]] = []
        self.runs: list[Any] = []
        self.busy: set[int] = set()
        self.logs: dict[int, list[str]] = {}
        self.server = Server(("127.0.0.1", 0), Door)
        self.server.executor = self
        self.address = f"http://127.0.0.1:{self.server.server_port}/"
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()

    def answer(self, path: str, body: Any, headers: Any) -> Any:
        if not self.awake.is_set():
            self.held.append(path)
            self.awake.wait()
        try:
            if headers["XXL-JOB-ACCESS-TOKEN"] != self.token:
                return {"code": 500, "msg": "The access token is wrong."}
            return self.perform(path, body)
        finally:
            self.calls.append((path, body))

    def perform(self, path: str, body: Any) -> Any:
        if path in self.replies:
            return self.replies[path]
        if path == self.run_path:
            return self.take(body)
        if path == "/log":
            lines = self.logs.get(body["logId"], [])
            text = "".join(line + "\n" for line in lines[body["fromLineNum"] - 1:])
            return {"code": 200, "content": {"toLineNum": len(lines), "logContent": text}}
        if path == "/kill":
            self.busy.discard(body["jobId"])
        if path in ("/kill", "/beat", "/idleBeat"):
            return BUSY if path == "/idleBeat" and body["jobId"] in self.busy else {"code": 200}
        return {"code": 500, "msg": f"invalid request, uri-mapping({path}) not found."}

    def take(self, run: Any) -> Any:
        self.busy.add(run["jobId"])
        self.runs.append(run)
        if self.reports_to:
            self.report(self.reports_to, run)
        return self.run_reply

    def count(self, path: str) -> int:
        return sum(called == path for called, _ in self.calls)

    def await_run(self, number: int = 1) -> Any:
        wait_for(lambda: self.count(self.run_path) >= number)
        return self.runs[number - 1]

    def register(self, daemon: Daemon, group: str = "app", call: str = "registry") -> Any:
        return call_admin(daemon, call, {"registryGroup": "EXECUTOR", "registryKey": group,
                                         "registryValue": self.address}, self.token)

    def report(self, daemon: Daemon, run: Any, code: int = 200, msg: str | None = None) -> None:
        self.busy.discard(run["jobId"])
        result = {"logId": run["logId"], "logDateTim": run["logDateTime"], "handleCode": code,
                  "handleMsg": msg}
        assert call_admin(daemon, "callback", [result], self.token) == {"code": 200}

    def close(self) -> None:
        self.awake.set()
        self.server.shutdown()
        self.server.server_close()


def remote(name: str = "job", **fields: Any) -> dict[str, Any]:
    return {"name": name, "handler": "theirs", "executor": "app", **fields}


def admin(tm: Tidemark, executors: list[Executor], *jobs: Any, **xxl: Any) -> Daemon:
    tm.configure(xxl={**ADMIN, **xxl}, jobs=list(jobs))
    daemon = tm.serve()
    for executor in executors:
        assert executor.register(daemon) == {"code": 200}
    return daemon


def seconds_until_ended(tm: Tidemark, clock: Clock, run_id: int) -> float:
    began = clock.now()
    wait_for(lambda: clock.advance(0.2) or tm.run(run_id)["status"] not in LIVE, 60)
    return clock.now() - began


@pytest.fixture
def executors() -> Iterator[list[Executor]]:
    """Three, in the order in which an admin lists them."""
    three = sorted((Executor() for _ in range(3)), key=lambda executor: executor.address)
    yield three
    for executor in three:
        executor.close()
