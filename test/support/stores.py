"""A fresh, empty store of either kind, and a way to read it as an operator's script would."""

import datetime
import decimal
import os
import secrets
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import pymysql
import pytest

Row = dict[str, Any]


class SqliteStore:
    kind = "sqlite"

    def __init__(self, folder: Path) -> None:
        self.file = folder / "data" / "tidemark.db"
        self.data_file = folder / "data" / "tidemark-data.db"
        self.url = f"sqlite:{self.file}"

    def connect(self, data: bool = False) -> sqlite3.Connection:
        return sqlite3.connect(self.data_file if data else self.file, timeout=30,
                               isolation_level=None)

    def sql(self, statement: str, *args: Any, data: bool = False) -> list[Row]:
        with closing(self.connect(data)) as db:
            db.row_factory = sqlite3.Row
            return [dict(row) for row in db.execute(statement, args)]

    def drop(self) -> None:
        """It goes with the test's folder."""


def as_sqlite_has_it(value: Any, scale: int) -> Any:
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "milliseconds" if scale else "seconds")
    return str(value) if isinstance(value, decimal.Decimal) else value


class MysqlStore:
    kind = "mysql"

    def __init__(self, server: str | None = None) -> None:
        server = server or os.environ.get("TIDEMARK_TEST_MYSQL")
        if not server:
            pytest.skip("TIDEMARK_TEST_MYSQL is not set; ./dev test sets it")
        self.server = urlsplit(server)
        self.name = None
        name = "t_" + secrets.token_hex(6)
        self.sql(f"CREATE DATABASE {name}")
        self.name = name
        self.url = f"{server}/{name}"

    def connect(self, data: bool = False) -> pymysql.Connection:
        return pymysql.connect(host=self.server.hostname, port=self.server.port,
                               user=self.server.username, password=self.server.password,
                               database=self.name, autocommit=True, charset="utf8mb4")

    def sql(self, statement: str, *args: Any, data: bool = False) -> list[Row]:
        with closing(self.connect()) as db, db.cursor() as cursor:
            cursor.execute(statement.replace("%", "%%").replace("?", "%s"), args)
            return [{column[0]: as_sqlite_has_it(value, column[5])
                     for column, value in zip(cursor.description, row)} for row in cursor]

    def drop(self) -> None:
        self.sql(f"DROP DATABASE {self.name}")


Store = SqliteStore | MysqlStore


def stamp_seconds(stamp: str) -> float:
    """A stored UTC time, as seconds since 1970."""
    return datetime.datetime.fromisoformat(stamp + "+00:00").timestamp()
