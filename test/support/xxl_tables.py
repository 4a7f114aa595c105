"""An xxl-job admin's database, with the columns of any version's groups and jobs."""

from contextlib import closing
from typing import Any, Iterator

import pytest

from support.stores import MysqlStore

VERSIONS = ["2.2", "2.3", "3.4", "master"]


def group_columns(version: str) -> list[str]:
    title = {"3.4": "title VARCHAR(64)", "master": "name VARCHAR(64)"}
    return ["app_name VARCHAR(64) NOT NULL", title.get(version, "title VARCHAR(12)"),
            "address_type TINYINT NOT NULL DEFAULT 0",
            "address_list " + ("VARCHAR(512)" if version == "2.2" else "TEXT"),
            *["access_token VARCHAR(255)"] * (version == "master"),
            *["update_time DATETIME"] * (version != "2.2")]


def job_columns(version: str) -> list[str]:
    schedule = ["job_cron VARCHAR(128) NOT NULL"] if version == "2.2" else [
        "schedule_type VARCHAR(50) NOT NULL", "schedule_conf VARCHAR(128)",
        "misfire_strategy VARCHAR(50) NOT NULL DEFAULT 'DO_NOTHING'"]
    columns = [
        "job_group INT NOT NULL",
        ("name" if version == "master" else "job_desc") + " VARCHAR(255) NOT NULL",
        "add_time DATETIME", "update_time DATETIME", "author VARCHAR(64)",
        "alarm_email VARCHAR(255)", *schedule, "executor_route_strategy VARCHAR(50)",
        "executor_handler VARCHAR(255)",
        "executor_param " + ("TEXT" if version in ("3.4", "master") else "VARCHAR(512)"),
        "executor_block_strategy VARCHAR(50)", "executor_timeout INT NOT NULL DEFAULT 0",
        "executor_fail_retry_count INT NOT NULL DEFAULT 0", "glue_type VARCHAR(50) NOT NULL",
        "glue_source MEDIUMTEXT", "glue_remark VARCHAR(128)", "glue_updatetime DATETIME",
        "child_jobid VARCHAR(255)", "trigger_status TINYINT NOT NULL DEFAULT 0",
        "trigger_last_time BIGINT NOT NULL DEFAULT 0",
        "trigger_next_time BIGINT NOT NULL DEFAULT 0"]
    return columns[::-1] if version == "master" else columns  # It has them in another order.


class XxlTables:
    def __init__(self) -> None:
        self.store = MysqlStore()
        self.url = self.store.url
        self.create("2.3")

    def create(self, version: str) -> None:
        """Afresh, with one group, `app`, whose executors register."""
        self.version = version
        for table, columns in (("group", group_columns), ("info", job_columns)):
            self.store.sql(f"DROP TABLE IF EXISTS xxl_job_{table}")
            self.store.sql(f"CREATE TABLE xxl_job_{table} (id INT PRIMARY KEY, "
                           f"{', '.join(columns(version))}) CHARSET utf8mb4")
        self.group(1, "app")

    def insert(self, table: str, rows: list[dict[str, Any]]) -> None:
        statement = (f"REPLACE INTO {table} ({', '.join(rows[0])}) "
                     f"VALUES ({', '.join(['%s'] * len(rows[0]))})")
        with closing(self.store.connect()) as db, db.cursor() as cursor:
            cursor.executemany(statement, [list(row.values()) for row in rows])

    def group(self, id: int, app_name: str, addresses: str | None = None, **columns: Any) -> None:
        self.insert("xxl_job_group", [{"id": id, "app_name": app_name, "address_list": addresses,
                                       "address_type": addresses is not None, **columns}])

    def job_row(self, id: int, title: str | None = None, cron: str = "0 0 3 * * ?",
                **columns: Any) -> dict[str, Any]:
        schedule = {"job_cron": cron} if self.version == "2.2" else {
            "schedule_type": "CRON", "schedule_conf": cron}
        return {"id": id, "job_group": 1, "add_time": "2024-05-01 10:00:00", **schedule,
                "name" if self.version == "master" else "job_desc":
                    f"job{id}" if title is None else title,
                "executor_handler": "theirs", "glue_type": "BEAN", "trigger_status": 1, **columns}

    def job(self, id: int, title: str | None = None, **columns: Any) -> None:
        """Adds a started one, or replaces it."""
        self.insert("xxl_job_info", [self.job_row(id, title, **columns)])


@pytest.fixture
def xxl_tables() -> Iterator[XxlTables]:
    tables = XxlTables()
    yield tables
    tables.store.drop()
