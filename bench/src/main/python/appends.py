"""Appends one row at a time with stock PyIceberg, and prints the nanoseconds that each took.

Arguments: the catalog's URI, how many tables to fill, and how many appends each gets.
"""

import sys
import time
from datetime import UTC, datetime
from decimal import Decimal

import pyarrow
from pyiceberg.catalog.rest import RestCatalog

COLUMNS = pyarrow.schema(
    [
        ("id", pyarrow.int64()),
        ("at", pyarrow.timestamp("us", "UTC")),
        ("amount", pyarrow.decimal128(12, 2)),
        ("note", pyarrow.string()),
    ]
)


def main(uri: str, tables: int, appends: int) -> None:
    catalog = RestCatalog("reference", uri=uri)
    catalog.create_namespace("python")
    for number in range(tables):
        table = catalog.create_table(f"python.t{number}", COLUMNS)
        for key in range(appends):
            row = {"id": key, "at": datetime.now(UTC), "amount": Decimal("12.34"), "note": "a row"}
            rows = pyarrow.Table.from_pylist([row], COLUMNS)
            start = time.perf_counter_ns()
            table.append(rows)
            print(time.perf_counter_ns() - start)
        if table.scan().count() != appends:
            sys.exit(f"{table.name()} does not have the rows that were appended")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
