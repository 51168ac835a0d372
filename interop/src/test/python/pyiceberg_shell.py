"""Runs a test's Python against stock PyIceberg.

Each line {"catalog": {...}, "code": "..."} is answered by a line {"rows": [...]} or
{"error": "..."}. The code sees `catalog`, and its last line may be an expression that gives rows.
"""

import ast
import json
import sys
import traceback
from datetime import date, datetime, time
from decimal import Decimal
from functools import cache
from uuid import UUID

import pyarrow
from pyiceberg import transforms, types
from pyiceberg.catalog import Catalog
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.table import Table

type Plain = str | list[Plain] | dict[str, Plain]


def records(table: Table, *rows: tuple[object, ...]) -> pyarrow.Table:
    """Rows in the table's schema, ready to be written."""
    schema = table.schema().as_arrow()
    named = [dict(zip(schema.names, row, strict=True)) for row in rows]
    return pyarrow.Table.from_pylist(named, schema)


def plain(value: object) -> Plain:
    match value:
        case None | bool():
            return json.dumps(value)
        case dict():
            return {str(key): plain(item) for key, item in value.items()}
        case list() | tuple():
            return [plain(item) for item in value]
        case bytes():
            return value.hex()
        case Decimal():
            return f"{value:f}"
        case datetime():
            return value.isoformat().replace("+00:00", "Z")
        case _:
            return str(value)


@cache
def connect(properties: str) -> Catalog:
    return RestCatalog("lake", **json.loads(properties))


def run(code: str, catalog: Catalog) -> Plain:
    names: dict[str, object] = {
        "catalog": catalog,
        "pyarrow": pyarrow,
        "transforms": transforms,
        "types": types,
        **{known.__name__: known for known in (records, date, datetime, time, Decimal, UUID)},
    }
    program = ast.parse(code)
    last = program.body[-1]
    result = None
    if isinstance(last, ast.Expr):
        program.body.pop()
    exec(compile(program, "<test>", "exec"), names)
    if isinstance(last, ast.Expr):
        result = eval(compile(ast.Expression(last.value), "<test>", "eval"), names)
    if isinstance(result, pyarrow.Table):
        result = [list(row.values()) for row in result.to_pylist(maps_as_pydicts="strict")]
    return plain(result) if isinstance(result, list) else []


def main() -> None:
    replies, sys.stdout = sys.stdout, sys.stderr
    for line in sys.stdin:
        request = json.loads(line)
        try:
            reply = {"rows": run(request["code"], connect(json.dumps(request["catalog"])))}
        except Exception as failure:
            traceback.print_exc()
            reply = {"error": f"{type(failure).__name__}: {failure}"}
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main()
