package dev.tarn.pipeline.mirror.postgres;

import java.util.List;

/** A table as the log describes it before its first change, and again after any DDL. */
record Layout(long oid, String schema, String name, List<Field> fields) {
  /** The log does not give a column's number. */
  record Field(String name, long type, int modifier) {}
}
