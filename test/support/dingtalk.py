"""The sandbox's DingTalk, which docs/sandbox.md describes:

    book = dingtalk.workbook({"华东": [["编号", "金额"], ["A1", Cell(1186.61, "1,187")]]})
    tm.configure(dingtalk=dingtalk.config(costs={"url": book.url, "table": ..., "columns": ...}))
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import pytest

from support.sandbox import Json, Sandbox

OPERATOR = "FakeUnionId0001iEiE"
LINKS = "https://alidocs.dingtalk.com"  # Only ever parsed: no call goes there.

Rows = Sequence[Sequence[Any]]


@dataclass(frozen=True)
class Cell:
    """For more than a plain value says. An int, a float or a Decimal is sent digit for digit."""

    value: Any
    display: str | None = None
    formula: str | None = None


def encode_cell(given: Any) -> Any:
    if given is None or isinstance(given, (str, bool)):
        return given
    cell = given if isinstance(given, Cell) else Cell(given)
    is_number = type(cell.value) in (int, float, Decimal)
    parts = {"display": cell.display, "formula": cell.formula}
    return {**({"number": str(cell.value)} if is_number else {"value": cell.value}),
            **{name: text for name, text in parts.items() if text is not None}}


def encode_content(rows: Sequence[Any], fields: Mapping[str, str] | None) -> Json:
    content: Json = {}
    if fields is not None:
        content["fields"] = [{"name": name, "type": kind} for name, kind in fields.items()]
    if rows and isinstance(rows[0], dict):
        content["records"] = list(rows)
    elif rows:
        content["rows"] = [[encode_cell(cell) for cell in row] for row in rows]
    return content


def generated_columns(count: int) -> Json:
    """The `columns` of a sync that loads a generated sheet."""
    types = ["datetime", "text", "integer", "decimal"]
    return {"code": {"key": True}, **{f"c{i}": {"type": types[i % 4]} for i in range(1, count)}}


class Document:
    """Rows are lists of cells in a workbook, and dicts by field name in an AI table."""

    def __init__(self, service: "DingTalk", document_id: str) -> None:
        self.service = service
        self.id = document_id
        self.url = f"{LINKS}/i/nodes/{document_id}?utm_scene=team_space"

    def put(self, sheet: str, rows: Sequence[Any], fields: Mapping[str, str] | None = None,
            **values: Any) -> str:
        """Adds a sheet or replaces all that it holds. Returns its id."""
        return self.service.control("POST", "sheets", document=self.id, name=sheet,
                                    content=encode_content(rows, fields), **values)["id"]

    def generate(self, sheet: str, rows: int, columns: int) -> None:
        """A header and `rows` rows, with the codes R0000001 and so on, in no memory."""
        self.service.control("POST", "sheets", document=self.id, name=sheet, generated_rows=rows,
                             generated_columns=columns)

    def edit(self, sheet: str, insert: Sequence[Any] = (), fields: Mapping[str, str] | None = None,
             **values: Any) -> None:
        """At `row` (from 1; default: the end), deletes `remove` rows and inserts these: now, or
        once `after_pages` pages have been read, and that `times` times."""
        self.service.control("POST", "edits", document=self.id, sheet=sheet,
                             content=encode_content(insert, fields), **values)


class DingTalk:
    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox = sandbox
        self.documents = 0

    def control(self, verb: str, path: str, /, **values: Any) -> Json:
        return self.sandbox.control(verb, "dingtalk/" + path, **values)

    def config(self, settings: Json | None = None, /, **syncs: Json) -> Json:
        """The `dingtalk` section, with next to no waits. `settings` replace its keys."""
        return {"base_url": self.sandbox.url, "app_key": self.sandbox.app_key,
                "app_secret": self.sandbox.app_secret, "operator_id": OPERATOR, "pace_ms": 0,
                "retry_ms": 1, "max_wait_ms": 10, "syncs": syncs, **(settings or {})}

    def document(self, extension: str, **values: Any) -> Document:
        self.documents += 1
        values.setdefault("id", f"SandboxDocument{self.documents:017d}")
        self.control("POST", "documents", extension=extension, **values)
        return Document(self, values["id"])

    def workbook(self, sheets: Mapping[str, Rows] | None = None, **values: Any) -> Document:
        book = self.document("axls", **values)
        for name, rows in (sheets or {}).items():
            book.put(name, rows)
        return book

    def ai_table(self, sheet: str, fields: Mapping[str, str], records: Sequence[Json],
                 **values: Any) -> Document:
        """`fields` gives the type of each name."""
        table = self.document("able", **values)
        table.put(sheet, records, fields)
        return table

    def switch(self, **switches: Any) -> None:
        """Leaves the other switches as they are; None restores a default."""
        self.control("POST", "switches", **switches)

    def fault(self, kind: str, **values: Any) -> None:
        """The client tries each call `call_tries` times before an attempt at a batch fails."""
        self.control("POST", "faults", kind=kind, **values)

    def clear_faults(self) -> None:
        self.control("DELETE", "faults")

    def stats(self) -> Json:
        return self.control("GET", "stats")

    def reset_stats(self) -> None:
        self.control("DELETE", "stats")

    def requests(self) -> list[Json]:
        return self.control("GET", "requests")["requests"]


@pytest.fixture
def dingtalk() -> Iterator[DingTalk]:
    with Sandbox(shops=0) as sandbox:
        yield DingTalk(sandbox)
