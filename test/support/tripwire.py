"""A relay that stops at a chosen request, so that a test can visit every one in turn."""

import contextlib
import socket
import threading
from typing import Callable

from support.relay import Relay, hang_up

EXECUTE = b"\x17"


def is_commit(packet: bytes) -> bool:
    return packet.endswith(b"COMMIT")


def is_statement(packet: bytes) -> bool:
    return is_commit(packet) or packet[4:5] == EXECUTE


class Tripwire(Relay):
    """Each request has two points: before the server gets it, and before the client hears back."""

    def __init__(self, url: str) -> None:
        self.lock = threading.Lock()
        self.points_left = -1
        self.tripped = threading.Event()
        self.counts: Callable[[bytes], bool] = is_commit
        self.act: Callable[[], bool] = lambda: False
        super().__init__(url)

    def arm(self, point: int, counts: Callable[[bytes], bool], act: Callable[[], bool]) -> None:
        """At that point, from 0, calls `act`, and cuts the connection unless it returns true."""
        with self.lock:
            self.points_left, self.counts, self.act = point, counts, act
            self.tripped.clear()

    def disarm(self) -> bool:
        """Whether the point was reached."""
        with self.lock:
            self.points_left = -1
            return self.tripped.is_set()

    def point_in(self, packet: bytes) -> int | None:
        with self.lock:
            if self.points_left < 0 or not self.counts(packet):
                return None
            point, self.points_left = self.points_left, self.points_left - 2
            if point >= 2:
                return None
            self.tripped.set()
            return point

    def carry_requests(self, client: socket.socket, server: socket.socket,
                       doomed: threading.Event) -> None:
        with contextlib.suppress(OSError):
            while data := client.recv(65536):
                point = self.point_in(data)
                if point == 0 and not self.act():
                    break
                if point == 1:
                    doomed.set()
                server.sendall(data)
        hang_up(client, server)

    def carry_replies(self, client: socket.socket, server: socket.socket,
                      doomed: threading.Event) -> None:
        with contextlib.suppress(OSError):
            while data := server.recv(65536):
                if doomed.is_set() and not self.act():
                    break
                doomed.clear()
                client.sendall(data)
        hang_up(client, server)
