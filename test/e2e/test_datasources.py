"""What a task's statement may be, what it means in the application's database, and `sql init`."""

import datetime
import json
import secrets

import pytest

from support.applications import new_application
from support.mariadb import private_mariadb
from support.tidemark import wait_for

HANDLER = "SqlRetryJobHandler"
SUCCEEDED, DEAD = 2, 4
BIG = 1234567890123456789
ENDLESS = ("WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
           "UPDATE t SET a = (SELECT MAX(i) FROM n)")


def enqueue(app, *tasks):
    """Each is a statement, or that and the JSON of its parameters. It gets one attempt."""
    app.sql("DELETE FROM sql_retry_record")
    app.many("INSERT INTO sql_retry_record (task_id, sql_content, sql_params, max_retry_count) "
             "VALUES (?, ?, ?, 1)",
             [(secrets.token_hex(8), *((task, None) if isinstance(task, str) else task))
              for task in tasks])


def attempt(tm, app, *tasks, **options):
    """The rows of the tasks after one run."""
    tm.configure(datasources={"shop": {"url": app.url, **options}})
    enqueue(app, *tasks)
    tm.cli("run", HANDLER, status=None)
    return app.sql("SELECT * FROM sql_retry_record ORDER BY id")


def succeed(tm, app, *tasks, **options):
    for row in attempt(tm, app, *tasks, **options):
        assert (row["status"], row["error_msg"] or None) == (SUCCEEDED, None), row


def refuse(tm, app, cases):
    for row, words in zip(attempt(tm, app, *cases), cases.values(), strict=True):
        assert row["status"] == DEAD and words in row["error_msg"], row


def one_row(app, columns="a INT"):
    app.sql(f"CREATE TABLE t (id INT PRIMARY KEY, {columns})")
    app.sql("INSERT INTO t (id, a) VALUES (1, 0)")


@pytest.fixture
def server_app(applications):
    return applications("mysql")


@pytest.fixture
def file_app(applications):
    return applications("sqlite")


# The configuration

@pytest.mark.parametrize("entry, words", [
    ("postgres://a:hunter2-secret@127.0.0.1/c", "datasources.shop.url: a database URL is"),
    ({"url": "sqlite:a.db", "zone": "Mars/Olympus"}, "datasources.shop.zone: "),
    ({"url": "mysql://a:hunter2-secret@127.0.0.1/c", "zone": "UTC"}, "zone: is for SQLite"),
    ({"url": "sqlite:a.db", "duplicate": "fail"}, 'did you mean "duplicates"'),
    (None, "datasources.shop.url: is required"),
])
def test_a_wrong_datasource_is_refused_with_its_line(lite, entry, words):
    lite.configure(datasources={"shop": entry})
    said = lite.cli("sql", "init", status=2).stderr
    assert words in said and "tidemark.yaml:" in said and "hunter2" not in said


# Refusals

def test_a_refused_statement_is_never_sent(lite, app):
    one_row(app)
    refuse(lite, app, {
        "/* UPDATE */ dRoP TABLE t": "not dRoP",
        "UPDATE t SET a = 1; COMMIT": "several statements",
        "UPDATE t SET a = 1\0 WHERE id = 2": "holds a NUL",
        ("UPDATE t SET a = ? WHERE id = ?", "[1]"): "2 placeholders, for 1 parameter",
    })
    assert app.value("SELECT a FROM t") == 0


def test_a_statement_is_read_under_the_servers_sql_mode(lite, tmp_path):
    with private_mariadb("--sql-mode=ANSI,NO_BACKSLASH_ESCAPES") as server:
        app = new_application("mysql", tmp_path, server)
        app.create("sql_retry_record")
        one_row(app, "a TEXT")
        app.sql("CREATE TABLE old (a INT) ENGINE=MyISAM")
        refuse(lite, app, {r"UPDATE t SET a = '\' || LOAD_FILE('absent') -- '": "file access",
                           'DELETE FROM "old"': "table old is MyISAM"})
        succeed(lite, app, (r"""UPDATE "t" SET a = 'C:\' || ?""", '["b"]'))
        assert app.value("SELECT a FROM t") == r"C:\b"


def test_a_table_that_cannot_roll_back_is_refused_however_it_is_reached(lite, server_app):
    app = server_app
    one_row(app)
    for statement in [
        "CREATE TABLE old (id INT, a INT) ENGINE=MyISAM", "INSERT INTO old VALUES (1, 0)",
        "CREATE VIEW near AS SELECT * FROM old", "CREATE VIEW far AS SELECT * FROM near",
        "CREATE VIEW sound AS SELECT * FROM t",
        "CREATE PROCEDURE bump() UPDATE old SET a = a + 1",
        "CREATE FUNCTION bumped() RETURNS INT DETERMINISTIC BEGIN CALL bump(); RETURN 1; END",
        "CREATE TRIGGER logged AFTER DELETE ON t FOR EACH ROW INSERT INTO old VALUES (2, 2)",
    ]:
        app.sql(statement)
    refuse(lite, app, {
        f"INSERT `{app.store.name}`.`old` VALUES (3, 3)": "table old is MyISAM",
        "UPDATE t JOIN old o USING (id) SET o.a = 1": "table old is MyISAM",
        "UPDATE far SET a = 1": "view far: view near: table old",
        "DELETE FROM sound": "view sound: trigger logged: table old",
        "REPLACE INTO t VALUES (1, 1)": "trigger logged",
        "UPDATE t SET a = bumped()": "routine bumped: routine bump: table old",
    })
    succeed(lite, app, "UPDATE sound SET a = 5 + (SELECT a FROM old)")
    assert app.sql("SELECT * FROM old") == [{"id": 1, "a": 0}]
    assert app.value("SELECT a FROM t") == 5


# Values

def test_values_arrive_as_they_were_written(lite, app):
    app.sql("CREATE TABLE t (id BIGINT, amount VARCHAR(40), note TEXT, yes INT, gap INT, "
            "words TEXT)")
    note = " 007 \\ ' \" ？\n\t😀 {text} "
    succeed(lite, app, ("INSERT INTO t VALUES (?, ?, ?, ?, ?, '{text} ?'); -- the end",
                        f"[{BIG}, 12345678901234567.80, {json.dumps(note)}, true, null]"))
    assert app.sql("SELECT * FROM t") == [{"id": BIG, "amount": "12345678901234567.80",
                                           "note": note, "yes": 1, "gap": None,
                                           "words": "{text} ?"}]


def test_arithmetic_on_mysql_loses_no_digit(lite, server_app):
    one_row(server_app, "a DECIMAL(30,2), b BIGINT DEFAULT 0")
    add = "UPDATE t SET a = a + ?, b = b + ?"
    succeed(lite, server_app, (add, f"[12345678901234567890.01, {BIG}]"), (add, '["0.10", "1"]'),
            (add, "[1, 1e0]"), (add, "[1e-2, 1]"), ("UPDATE t SET a = a + ABS(?)", "[-0.01]"))
    assert server_app.sql("SELECT a, b FROM t") == [{"a": "12345678901234567891.13", "b": BIG + 3}]


def test_a_long_id_does_not_match_its_neighbours(lite, app):
    kinds = {"BIGINT": BIG, "VARCHAR(30)": BIG, "CHAR(30)": 10 * BIG, "DECIMAL(20,0)": BIG}
    if app.kind == "mysql":
        kinds |= {"BIGINT UNSIGNED": 10 * BIG, "DECIMAL(30,0)": 10 * BIG}
    tasks = []
    for table, (kind, first) in enumerate(kinds.items()):
        app.sql(f"CREATE TABLE t{table} (id {kind}, n INT DEFAULT 0)")
        app.many(f"INSERT INTO t{table} (id) VALUES (?)", [(str(first + i),) for i in range(4)])
        update = f"UPDATE t{table} SET n = n + "
        tasks += [(update + "1 WHERE id = ?", f"[{first}]"),
                  (update + "10 WHERE id IN (?, ?)", f"[{first + 1}, {first + 2}]"),
                  (update + "100 WHERE id BETWEEN ? AND ?", f"[{first + 2}, {first + 3}]")]
    succeed(lite, app, *tasks)
    assert {kind: [row["n"] for row in app.sql(f"SELECT n FROM t{table} ORDER BY id")]
            for table, kind in enumerate(kinds)} == {kind: [1, 10, 110, 100] for kind in kinds}


def test_a_decimal_in_a_sqlite_expression_is_a_number(lite, file_app):
    one_row(file_app, "a NUMERIC")
    succeed(lite, file_app, ("UPDATE t SET a = a + ? WHERE a + 1 > ?", "[0.25, 0.5]"))
    assert file_app.value("SELECT a FROM t") == 0.25


# The session

def test_sql_means_on_mysql_what_it_means_to_the_application(lite, server_app):
    one_row(server_app, "a TEXT")
    session = "CONCAT_WS(' ', @@time_zone, @@sql_mode, 'a' = 'A')"
    succeed(lite, server_app, f"UPDATE t SET a = {session}")
    assert server_app.value("SELECT a FROM t") == server_app.value(f"SELECT {session}")
    assert server_app.value("SELECT a FROM t").startswith("+08:00")


@pytest.mark.parametrize("options, hours", [({}, 0), ({"zone": "Asia/Shanghai"}, 8)])
def test_now_on_sqlite_is_in_the_datasources_zone(lite, file_app, options, hours):
    one_row(file_app, "a TEXT")
    succeed(lite, file_app, "UPDATE t SET a = NOW() WHERE 'a' LIKE 'A'", **options)
    lead = (datetime.datetime.fromisoformat(file_app.value("SELECT a FROM t"))
            - datetime.datetime.fromisoformat(file_app.value("SELECT NOW()")))
    assert round(lead.total_seconds() / 3600) == hours
    assert file_app.value("PRAGMA journal_mode") == "delete"


def test_sqlite_enforces_foreign_keys_only_when_asked(lite, file_app):
    one_row(file_app, "a INT REFERENCES t (id)")
    succeed(lite, file_app, "UPDATE t SET a = 7")
    [row] = attempt(lite, file_app, "UPDATE t SET a = 8", foreign_keys=True)
    assert "FOREIGN KEY" in row["error_msg"]


def test_a_slow_statement_is_stopped_and_uses_an_attempt(lite, app):
    one_row(app)
    slow = ENDLESS if app.kind == "sqlite" else "UPDATE t SET a = 1 + BENCHMARK(1e12, RAND())"
    [row] = attempt(lite, app, slow, statement_timeout=2)
    assert (row["status"], row["retry_count"]) == (DEAD, 1)
    assert "timed out after 2 s" in row["error_msg"]
    app.sql("UPDATE t SET a = a + 10")  # Its lock is gone, and so is its work.
    assert app.value("SELECT a FROM t") == 10


def test_a_run_that_is_killed_leaves_no_statement_running(lite, server_app):
    def is_running():
        return server_app.value(
            "SELECT COUNT(*) FROM information_schema.PROCESSLIST WHERE DB = DATABASE() "
            "AND INFO LIKE 'UPDATE t %' AND TIME >= 1")

    one_row(server_app)
    lite.configure(datasources={"shop": {"url": server_app.url, "statement_timeout": 120}})
    enqueue(server_app, "UPDATE t SET a = 1 + BENCHMARK(1e12, RAND())")
    run = lite.start("run", HANDLER)
    wait_for(is_running)
    run.popen.terminate()
    run.wait()
    wait_for(lambda: not is_running())
    assert server_app.value("SELECT a FROM t") == 0


# `sql init` and `check`

def states(reply):
    return {line["table"]: line["state"] for line in reply["tables"]}


@pytest.mark.parametrize("kind", ["sqlite", "mysql"])
def test_init_creates_what_is_absent_and_alters_nothing(lite, applications, kind):
    app = applications(kind, ["local_message"])
    app.sql("INSERT INTO local_message (message_id) VALUES ('kept')")
    lite.configure(datasources={"shop": app.url})
    assert "sql_retry_record absent" in " ".join(lite.cli("check").stdout.split())
    first = states(lite.json("sql", "init", "shop"))
    assert (first["sql_retry_record"], first["local_message"]) == ("created", "exists")
    again = lite.json("sql", "init")["tables"]
    assert {(line["state"], line["note"]) for line in again} == {("exists", None)}
    succeed(lite, app, "DELETE FROM local_message WHERE message_id = 'kept'")


def test_init_and_check_say_what_is_wrong_with_a_table(lite, app):
    app.sql("ALTER TABLE sql_retry_record DROP COLUMN error_msg")
    app.sql("DROP INDEX local_message_status" + (" ON local_message" * (app.kind == "mysql")))
    lite.configure(datasources={"shop": app.url})
    for command in ["sql", "init"], ["check"]:
        said = lite.cli("--json", *command, status=1).stdout
        assert "error_msg" in said and "CREATE INDEX local_message_status ON" in said


def test_tasks_in_a_table_that_cannot_roll_back_are_not_run(lite, server_app):
    one_row(server_app)
    server_app.sql("ALTER TABLE sql_retry_record ENGINE=MyISAM")
    [row] = attempt(lite, server_app, "UPDATE t SET a = 1")
    assert row["status"] == 0 and server_app.value("SELECT a FROM t") == 0
    assert "sql_retry_record is MyISAM" in lite.runs()[-1]["message"]
    assert "sql_retry_record is MyISAM" in lite.cli("check", status=1).stdout


def test_only_init_creates_a_sqlite_file(lite):
    lite.configure(datasources={"shop": "sqlite:shop.db"})
    assert "there is no sqlite:" in lite.cli("check", status=1).stdout
    assert "shop.db" in (done := lite.cli("run", HANDLER, status=1)).stdout + done.stderr
    assert not (lite.folder / "shop.db").exists()
    assert "created the file" in lite.cli("sql", "init").stdout
    assert (lite.folder / "shop.db").exists()
    lite.cli("check")
