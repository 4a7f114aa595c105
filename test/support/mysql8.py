"""A private MySQL 8. The server is fetched from conda-forge once, into build-peers/."""

import fcntl
import os
import shutil
import subprocess

from support.mariadb import MariaDb
from support.peers import call, folder_for

PACKAGE = "mysql-server=8"


def find_mysqld() -> str:
    if named := os.environ.get("TIDEMARK_TEST_MYSQLD"):
        return named
    folder = folder_for("mysql-server")
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "installed").exists():
            assert shutil.which("micromamba"), (
                f"MySQL 8 is needed: put micromamba on the PATH, to fetch conda-forge's {PACKAGE}, "
                "or name a mysqld of your own in TIDEMARK_TEST_MYSQLD")
            call("micromamba", "create", "--yes", "--prefix", folder / "env", "--override-channels",
                 "--channel", "conda-forge", PACKAGE)
            (folder / "installed").touch()
    return str(folder / "env" / "bin" / "mysqld")


class Mysql8(MariaDb):
    def install(self) -> list[str]:
        command = [find_mysqld(), *self.basics]
        subprocess.run([*command, "--initialize-insecure"], check=True, capture_output=True)
        return [*command, "--mysqlx=OFF"]  # Which would listen on every address.
