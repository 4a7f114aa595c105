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


def wait_until_ready(server: subprocess.Popen, port: int, password: str, log: Path) -> None:
    deadline = time.monotonic() + 60
    while server.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(pymysql.OperationalError):
            pymysql.connect(host="127.0.0.1", port=port, user=USER, password=password).close()
            return
        time.sleep(0.05)
    raise RuntimeError("MariaDB did not start:\n" + log.read_text())


@contextlib.contextmanager
def private_mariadb(*options: str) -> Iterator[str]:
    """Yields the URL of a server that lives as long as the block."""
    with tempfile.TemporaryDirectory(prefix="tidemark-mariadb-") as scratch:
        folder, port, password = Path(scratch), free_port(), secrets.token_hex(12)
        common = ["--no-defaults", f"--datadir={folder}/data", "--innodb-log-file-size=48M"]
        if os.geteuid() == 0:
            common.append("--user=root")
        subprocess.run(["mariadb-install-db", *common, "--skip-test-db"],
                       check=True, capture_output=True)
        (folder / "init.sql").write_text(
            f"CREATE USER {USER}@'127.0.0.1' IDENTIFIED BY '{password}';\n"
            f"GRANT ALL ON *.* TO {USER}@'127.0.0.1' WITH GRANT OPTION;\n")
        log = folder / "server.log"
        server = subprocess.Popen([
            shutil.which("mariadbd") or "/usr/sbin/mariadbd", *common, "--bind-address=127.0.0.1",
            f"--port={port}", f"--socket={folder}/socket", f"--init-file={folder}/init.sql",
            f"--log-error={log}", "--skip-name-resolve", "--max-connections=500",
            # As MariaDB 10 starts; 11 would make itself a certificate.
            "--skip-ssl",
            # Not UTC, so that a test notices any use of the server's zone.
            "--default-time-zone=+08:00", *options,
        ], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            wait_until_ready(server, port, password, log)
            yield f"mysql://{USER}:{password}@127.0.0.1:{port}"
        finally:
            server.kill()
            server.wait()


if __name__ == "__main__":
    with private_mariadb() as url:
        status = subprocess.call(sys.argv[1:], env={**os.environ, "TIDEMARK_TEST_MYSQL": url})
    sys.exit(status)
