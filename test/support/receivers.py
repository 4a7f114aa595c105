"""Stand-ins for whatever receives alarms, on loopback. They share no code with the product: each
checks signatures, rates and sizes by its vendor's published rules."""

import base64
import email
import email.policy
import hashlib
import hmac
import json
import re
import socketserver
import ssl
import threading
import time
from collections import Counter
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Callable
from urllib.parse import parse_qsl, urlsplit

TOKEN = "0f3a9c1e7b5d42e8a6c4f1b9d7e3a5c2"
Reply = tuple[int, Any]


@dataclass
class Request:
    at: float
    path: str
    headers: Any
    raw: bytes

    @property
    def body(self) -> Any:
        return json.loads(self.raw)


def sign(key: str, message: str) -> str:
    return base64.b64encode(hmac.digest(key.encode(), message.encode(), "sha256")).decode()


def tally(texts: list[str]) -> Counter:
    """How many alarms of each kind these messages name or count. Each must add up to its title."""
    total: Counter = Counter()
    for text in texts:
        found: Counter = Counter()
        for kind, times in re.findall(r"^(\w+): .* \((?:(\d+) times, last )?at [-\d :]+\)$", text,
                                      re.M):
            found[kind] += int(times or 1)
        if more := re.search(r"^And (\d+) more: (.*?)\. See ", text, re.M):
            counts = {kind: int(count) for count, kind in re.findall(r"(\d+) (\w+)", more[2])}
            assert sum(counts.values()) == int(more[1]), text
            found.update(counts)
        assert sum(found.values()) == int(re.search(r"Tidemark: (\d+) alarm", text)[1]), text
        total += found
    return total


class Serving:
    def serve(self, server: socketserver.TCPServer) -> int:
        self.server = server
        self.awake = threading.Event()  # Clear it, and requests hang.
        self.awake.set()
        server.daemon_threads = True
        server.handle_error = lambda *_: None  # A client that is killed is part of the tests.
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        return server.server_address[1]

    def close(self) -> None:
        self.awake.set()
        self.server.shutdown()
        self.server.server_close()


class Hook(Serving):
    """A plain webhook, and the base of the robots."""
    type = "webhook"
    path = f"/hooks/{TOKEN}"

    def __init__(self, secret: str | None = None, now: Callable[[], float] = time.time) -> None:
        self.secret = secret
        self.now = now
        self.requests: list[Request] = []
        self.accepted: list[Request] = []
        self.script: list[Reply] = []  # Replies to give before any of its own.
        hook = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                status, body = hook.receive(Request(hook.now(), self.path, self.headers, raw))
                reply = json.dumps(body).encode()
                self.send_response(status)
                self.send_header("Content-Length", str(len(reply)))
                self.end_headers()
                self.wfile.write(reply)

            do_GET = do_POST

            def log_message(self, *_: Any) -> None:
                pass

        port = self.serve(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        self.url = f"http://127.0.0.1:{port}{self.path}"

    def channel(self, **keys: Any) -> dict[str, Any]:
        return {"name": self.type, "type": self.type, "url": self.url,
                **({"secret": self.secret} if self.secret else {}), **keys}

    def receive(self, request: Request) -> Reply:
        self.requests.append(request)
        if not self.awake.is_set():
            self.awake.wait()
            return 504, {}
        if refusal := self.script.pop(0) if self.script else self.refuse(request):
            return refusal
        self.accepted.append(request)
        return self.success()

    def success(self) -> Reply:
        return 200, {}

    def refuse(self, request: Request) -> Reply | None:
        if not self.secret:
            return None
        signed = request.headers["X-Tidemark-Timestamp"].encode() + b"." + request.raw
        wanted = "sha256=" + hmac.new(self.secret.encode(), signed, hashlib.sha256).hexdigest()
        return None if request.headers["X-Tidemark-Signature"] == wanted else (401, {})

    def alarms(self) -> list[dict[str, Any]]:
        return [alarm for request in self.accepted for alarm in request.body["alarms"]]

    def tally(self) -> Counter:
        return Counter(alarm["kind"] for alarm in self.alarms())


class Robot(Hook):
    reply_keys = ("errcode", "errmsg")
    codes: dict[str, int]
    keyword = ""
    blocked_until = 0.0

    def text(self, request: Request) -> str:
        assert request.body["msgtype"] == "text"
        return request.body["text"]["content"]

    def is_signed(self, request: Request) -> bool:
        return True

    def is_too_long(self, request: Request) -> bool:
        return len(request.raw) >= 20000

    def answer(self, code: Any, reason: str) -> Reply:
        return 200, dict(zip(self.reply_keys, (code, reason)))

    def success(self) -> Reply:
        return self.answer(0, "ok")

    def refuse(self, request: Request) -> Reply | None:
        if sum(request.at - other.at < 60 for other in self.requests) > 20:
            self.blocked_until = request.at + 600
        faults = {"token": not request.path.startswith(self.path),
                  "rate": request.at < self.blocked_until,
                  "sign": bool(self.secret) and not self.is_signed(request),
                  "keyword": self.keyword not in self.text(request),
                  "size": self.is_too_long(request)}
        fault = next((name for name, found in faults.items() if found), None)
        return self.answer(self.codes[fault], f"bad {fault}") if fault else None

    def texts(self) -> list[str]:
        return [self.text(request) for request in self.accepted]

    def tally(self) -> Counter:
        return tally(self.texts())


class DingTalk(Robot):
    type = "dingtalk"
    path = f"/robot/send?access_token={TOKEN}"
    codes = {"token": 300005, "rate": 410100, "sign": 310000, "keyword": 310000, "size": 460101}

    def is_signed(self, request: Request) -> bool:
        query = dict(parse_qsl(urlsplit(request.path).query))
        stamp = query.get("timestamp", "0")
        return (abs(int(stamp) / 1000 - request.at) < 3600
                and query["sign"] == sign(self.secret, f"{stamp}\n{self.secret}"))


class WeCom(Robot):
    type = "wecom"
    path = f"/cgi-bin/webhook/send?key={TOKEN}"
    codes = {"token": 93000, "rate": 45009, "size": 40058}

    def is_too_long(self, request: Request) -> bool:
        return len(self.text(request).encode()) > 2048


class Feishu(Robot):
    type = "feishu"
    path = f"/open-apis/bot/v2/hook/{TOKEN}"
    reply_keys = ("code", "msg")
    codes = {"token": 19001, "rate": 11232, "sign": 19021, "keyword": 19024, "size": 9499}

    def text(self, request: Request) -> str:
        assert request.body["msg_type"] == "text"
        return request.body["content"]["text"]

    def is_signed(self, request: Request) -> bool:
        stamp = request.body.get("timestamp", "0")
        return (abs(int(stamp) - request.at) < 3600
                and request.body["sign"] == sign(f"{stamp}\n{self.secret}", ""))


class MailSession(socketserver.BaseRequestHandler):
    def say(self, line: str) -> None:
        self.request.sendall(line.encode() + b"\r\n")

    def hear(self) -> bytes:
        line = b""
        while not line.endswith(b"\r\n"):
            if not (byte := self.request.recv(1)):
                raise ConnectionError
            line += byte
        return line

    def start_tls(self) -> None:
        self.request = self.server.office.tls.wrap_socket(self.request, server_side=True)

    def handle(self) -> None:
        office = self.server.office
        if office.scheme == "smtps":
            self.start_tls()
        self.say("220 ready")
        self.recipients: list[str] = []
        while (line := self.hear().decode().strip()) != "QUIT":
            verb, _, rest = line.partition(" ")
            office.commands.append((verb, isinstance(self.request, ssl.SSLSocket)))
            if office.script and office.script[0][0] == verb:
                self.say(office.script.pop(0)[1])
            else:
                getattr(self, "on_" + verb.lower())(office, rest)
        self.say("221 bye")

    def on_ehlo(self, office: "PostOffice", _: str) -> None:
        offers_tls = office.tls and not isinstance(self.request, ssl.SSLSocket)
        self.say("250-hello\r\n" + "250-STARTTLS\r\n" * bool(offers_tls) + "250 AUTH PLAIN")

    def on_starttls(self, *_: Any) -> None:
        self.say("220 go on")
        self.start_tls()

    def on_auth(self, office: "PostOffice", _: str) -> None:
        self.say("334 ")
        login = tuple(base64.b64decode(self.hear()).decode().split("\0")[1:])
        self.say("235 welcome" if login == office.login else "535 wrong")

    def on_mail(self, *_: Any) -> None:
        self.say("250 ok")

    def on_rcpt(self, _: "PostOffice", rest: str) -> None:
        self.recipients.append(rest.removeprefix("TO:").strip("<>"))
        self.say("250 ok")

    def on_data(self, office: "PostOffice", _: str) -> None:
        self.say("354 go on")
        lines = list(iter(self.hear, b".\r\n"))
        assert all(line.isascii() and len(line) <= 78 for line in lines)
        office.awake.wait()
        office.mails.append((self.recipients, email.message_from_bytes(
            b"".join(lines), policy=email.policy.default)))
        self.say("250 taken")


class PostOffice(Serving):
    """A minimal SMTP server."""

    def __init__(self, tls: ssl.SSLContext | None = None, scheme: str = "smtp") -> None:
        self.tls = tls
        self.scheme = scheme
        self.login = ("robot", "the-mail-password")
        self.script: list[tuple[str, str]] = []  # A verb, and the reply to give it once.
        self.commands: list[tuple[str, bool]] = []  # Each verb, and whether it came under TLS.
        self.mails: list[tuple[list[str], Any]] = []
        server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), MailSession)
        server.office = self
        self.url = f"{scheme}://127.0.0.1:{self.serve(server)}"

    def channel(self, **keys: Any) -> dict[str, Any]:
        return {"name": "mail", "type": "email", "url": self.url, "from": "tidemark@example.com",
                "to": ["ops@example.com", "lead@example.com"], "user": self.login[0],
                "password": self.login[1], **keys}
