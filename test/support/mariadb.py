"""A private MariaDB on a free loopback port.

As a program, runs its arguments as a command with TIDEMARK_TEST_MYSQL set to the server's URL,
which names no database: each test creates its own.
"""

import contextlib
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Iterator

import pymysql

USER = "tidemark"


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class MariaDb:
    """A server that lives as long as a `with` block."""

    def __init__(self, *options: str) -> None:
        self.scratch = tempfile.TemporaryDirectory(prefix="tidemark-server-")
        self.folder = Path(self.scratch.name)
        self.port, self.password = free_port(), secrets.token_hex(12)
        self.url = f"mysql://{USER}:{self.password}@127.0.0.1:{self.port}"
        self.options = options
        # A server that starts deletes the temporary tables in its tmpdir, even another server's.
        self.basics = ["--no-defaults", f"--datadir={self.folder}/data", f"--tmpdir={self.folder}"]
        if os.geteuid() == 0:
            self.basics.append("--user=root")

    def install(self) -> list[str]:
        """Makes the data folder, and returns the server's command."""
        basics = [*self.basics, "--innodb-log-file-size=48M"]
        subprocess.run(["mariadb-install-db", *basics, "--skip-test-db"],
                       check=True, capture_output=True)
        # No TLS, as MariaDB 10 starts; 11 would make itself a certificate.
        return [shutil.which("mariadbd") or "/usr/sbin/mariadbd", *basics, "--skip-ssl"]

    def __enter__(self) -> "MariaDb":
        (self.folder / "init.sql").write_text(
            f"CREATE USER IF NOT EXISTS {USER}@'127.0.0.1' IDENTIFIED BY '{self.password}';\n"
            f"GRANT ALL ON *.* TO {USER}@'127.0.0.1' WITH GRANT OPTION;\n")
        self.command = [
            *self.install(), "--bind-address=127.0.0.1", f"--port={self.port}",
            f"--socket={self.folder}/socket", f"--init-file={self.folder}/init.sql",
            f"--log-error={self.folder}/server.log", "--skip-name-resolve", "--max-connections=500",
            # Not UTC, so that a test notices any use of the server's zone.
            "--default-time-zone=+08:00", *self.options]
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        self.scratch.cleanup()

    def start(self) -> None:
        """Returns once it accepts connections."""
        self.process = subprocess.Popen(self.command, stdout=subprocess.DEVNULL,
                                        stderr=subprocess.DEVNULL)
        deadline = time.monotonic() + 120
        while self.process.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(pymysql.OperationalError):
                pymysql.connect(host="127.0.0.1", port=self.port, user=USER,
                                password=self.password).close()
                return
            time.sleep(0.05)
        self.kill()
        raise RuntimeError("the server did not start:\n" + (self.folder / "server.log").read_text())

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait(120)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


@contextlib.contextmanager
def private_mariadb(*options: str) -> Iterator[str]:
    """Yields the URL of a server that lives as long as the block."""
    with MariaDb(*options) as server:
        yield server.url


if __name__ == "__main__":
    with private_mariadb() as url:
        status = subprocess.call(sys.argv[1:], env={**os.environ, "TIDEMARK_TEST_MYSQL": url})
    sys.exit(status)
