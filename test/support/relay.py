"""A TCP relay in front of the tests' own MariaDB, which can take the database away."""

import contextlib
import socket
import threading
from urllib.parse import urlsplit


def hang_up(*ends: socket.socket) -> None:
    for end in ends:
        with contextlib.suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)


class Relay:
    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        self.target = (parts.hostname, parts.port)
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = url.replace(f":{parts.port}/", f":{self.listener.getsockname()[1]}/")
        self.is_away = False
        self.sign: bytes | None = None
        self.lost_replies = 0
        self.clients: list[socket.socket] = []
        threading.Thread(target=self.accept, daemon=True).start()

    def __enter__(self) -> "Relay":
        return self

    def __exit__(self, *_: object) -> None:
        hang_up(self.listener, *self.clients)
        self.listener.close()

    def go_away(self) -> None:
        self.is_away = True
        hang_up(*self.clients)

    def come_back(self) -> None:
        self.is_away = False

    def lose_commit_reply(self, sign: bytes) -> None:
        """The next transaction that sends `sign` commits, but its client never hears so."""
        self.sign = sign

    def accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                client = self.listener.accept()[0]
                self.clients.append(client)
                if self.is_away:
                    client.close()
                    continue
                server = socket.create_connection(self.target)
                for end in client, server:
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                doomed = threading.Event()
                for carry in self.carry_requests, self.carry_replies:
                    threading.Thread(target=carry, args=(client, server, doomed),
                                     daemon=True).start()

    def carry_requests(self, client: socket.socket, server: socket.socket,
                       doomed: threading.Event) -> None:
        marked = False
        with contextlib.suppress(OSError):
            while data := client.recv(65536):
                if self.sign and self.sign in data:
                    marked, self.sign = True, None
                if marked and data.endswith(b"COMMIT"):
                    doomed.set()
                server.sendall(data)
        hang_up(client, server)

    def carry_replies(self, client: socket.socket, server: socket.socket,
                      doomed: threading.Event) -> None:
        with contextlib.suppress(OSError):
            while (data := server.recv(65536)) and not doomed.is_set():
                client.sendall(data)
        self.lost_replies += doomed.is_set()
        hang_up(client, server)
