"""A stand-in for an xxl-job admin, and Tidemark as its executor: the `post` fixture."""

import http.client
import itertools
import json
import re
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Iterator

import pytest

from support.receivers import Serving
from support.tidemark import Daemon, Tidemark, wait_for

Json = dict[str, Any]
XXL_TOKEN = "default_token"
APPNAME = "demo"


class Admin(Serving):
    """It takes only one form of list, as each real one does: an array, or the later object."""

    def __init__(self, wraps_results: bool = False) -> None:
        self.wraps_results = wraps_results
        self.refuses = False
        self.calls: list[tuple[str, Any]] = []  # Accepted or not.
        self.results: list[Json] = []
        admin = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                name = self.path.removeprefix("/xxl-job-admin/api/")
                admin.calls.append((name, body))
                admin.awake.wait()
                refusal = admin.receive(name, self.headers, body)
                reply = json.dumps({"code": 500 if refusal else 200, "msg": refusal}).encode()
                self.send_response(200)
                self.send_header("Content-Length", str(len(reply)))
                self.end_headers()
                self.wfile.write(reply)

            def log_message(self, *_: Any) -> None:
                pass

        port = self.serve(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        self.url = f"http://127.0.0.1:{port}/xxl-job-admin"

    def receive(self, name: str, headers: Any, body: Any) -> str | None:
        if headers["XXL-JOB-ACCESS-TOKEN"] != XXL_TOKEN or not headers["XXL-JOB-APPNAME"]:
            return "The access token is wrong."
        if self.refuses:
            return "not now"
        if name == "callback":
            if isinstance(body, dict) != self.wraps_results:
                return "cannot parse that"
            self.results += body["callbackList"] if self.wraps_results else body
        return None

    def bodies(self, name: str) -> list[Any]:
        return [body for called, body in self.calls if called == name]

    def result(self, log_id: int) -> Json:
        return wait_for(lambda: [each for each in self.results if each["logId"] == log_id])[0]

    def outcome(self, log_id: int) -> tuple[int, str | None]:
        result = self.result(log_id)
        return result["handleCode"], result.get("handleMsg")


class Executor:
    """A daemon's executor port, called as an admin calls it."""
    log_ids = itertools.count(1001)

    def __init__(self, daemon: Daemon) -> None:
        self.daemon = daemon
        self.port = int(re.search(r"xxl-job admins on http://127.0.0.1:(\d+)", daemon.log())[1])
        self.url = f"http://127.0.0.1:{self.port}/"

    def call(self, path: str, body: Any = None, **headers: str | None) -> Json:
        """A `body` of bytes is sent as it is. Headers are named as `token` and `appname`."""
        names = {"token": "XXL-JOB-ACCESS-TOKEN", "appname": "XXL-JOB-APPNAME"}
        sent = {names[key]: value for key, value in {"token": XXL_TOKEN, **headers}.items()
                if value is not None}
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request("POST", path, body if isinstance(body, bytes) else json.dumps(body),
                               sent)
            reply = connection.getresponse()
            assert reply.status == 200
            return json.loads(reply.read())
        finally:
            connection.close()

    def request(self, handler: str = "noop", params: Json | str = "", **fields: Any) -> Json:
        return {
            "jobId": 1, "executorHandler": handler, "executorBlockStrategy": "SERIAL_EXECUTION",
            "executorParams": params if isinstance(params, str) else json.dumps(params),
            "executorTimeout": 0, "logId": next(self.log_ids), "glueType": "BEAN",
            "logDateTime": int(time.time() * 1000), "glueSource": "", "glueUpdatetime": 1,
            "broadcastIndex": 0, "broadcastTotal": 1, **fields,
        }

    def run(self, *args: Any, **fields: Any) -> int:
        """Sends a run that must be accepted, and returns its log id."""
        request = self.request(*args, **fields)
        assert self.call("/run", request) == {"code": 200}
        return request["logId"]

    def refusal(self, *args: Any, **fields: Any) -> str:
        reply = self.call("/run", self.request(*args, **fields))
        assert reply["code"] == 500
        return reply["msg"]

    def log(self, log_id: int, first: int = 1, **fields: Any) -> Json:
        reply = self.call("/log", {"logId": log_id, "fromLineNum": first, **fields})
        assert reply["code"] == 200 and reply["content"] == reply["data"]
        return reply["data"]

    def lines(self, log_id: int, first: int = 1, **fields: Any) -> list[str]:
        """Without their times."""
        return [line[20:] for line in self.log(log_id, first, **fields)["logContent"].splitlines()]


class Post:
    """An installation that is configured as the executor of `admin`."""

    def __init__(self, tm: Tidemark, admin: Admin) -> None:
        self.tm = tm
        self.admin = admin
        tm.use_probe()
        self.configure()

    def configure(self, executor: Json | None = None, **sections: Any) -> None:
        self.tm.configure(xxl=xxl_section(self.admin.url, **executor or {}), **sections)

    def serve(self) -> Executor:
        return Executor(self.tm.serve())

    def tickets(self) -> list[int]:
        return [row["log_id"] for row in self.tm.sql("SELECT log_id FROM xxl_ticket ORDER BY id")]

    def await_reported(self) -> None:
        """Nothing more will be sent."""
        wait_for(lambda: not self.tm.sql("SELECT id FROM xxl_ticket WHERE stage < 2"))


def xxl_section(admin_url: str, **executor: Any) -> Json:
    return {"access_token": XXL_TOKEN, "executor": {
        "listen": "127.0.0.1:0", "appname": APPNAME, "admins": [admin_url], **executor}}


@pytest.fixture
def admin() -> Iterator[Admin]:
    stand_in = Admin()
    yield stand_in
    stand_in.close()


@pytest.fixture
def post(admin: Admin, tm: Tidemark) -> Post:
    """The test runs once on each database."""
    return Post(tm, admin)


@pytest.fixture
def lite_post(admin: Admin, lite: Tidemark) -> Post:
    """The same on SQLite alone, for what no database can affect."""
    return Post(lite, admin)
