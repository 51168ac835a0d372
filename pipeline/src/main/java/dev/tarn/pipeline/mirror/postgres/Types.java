package dev.tarn.pipeline.mirror.postgres;

import static java.util.Objects.requireNonNull;

import dev.tarn.common.SqlType;
import dev.tarn.common.SqlType.Simple;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.postgresql.core.Oid;

/** The source's types, and for each the lake's type that holds its printed values exactly. */
final class Types {
  /** A modifier counts the header of a value of variable length. */
  private static final int HEADER = 4;

  private static final Map<Integer, SqlType> SAME =
      Map.ofEntries(
          Map.entry(Oid.BOOL, Simple.BOOLEAN),
          Map.entry(Oid.INT2, Simple.SMALLINT),
          Map.entry(Oid.INT4, Simple.INTEGER),
          Map.entry(Oid.INT8, Simple.BIGINT),
          Map.entry(Oid.OID, Simple.BIGINT),
          Map.entry(Oid.FLOAT4, Simple.REAL),
          Map.entry(Oid.FLOAT8, Simple.DOUBLE),
          Map.entry(Oid.BYTEA, Simple.BYTEA),
          Map.entry(Oid.DATE, Simple.DATE),
          Map.entry(Oid.TIME, Simple.TIME),
          Map.entry(Oid.TIMESTAMP, Simple.TIMESTAMP),
          Map.entry(Oid.TIMESTAMPTZ, Simple.TIMESTAMPTZ),
          Map.entry(Oid.UUID, Simple.UUID),
          Map.entry(Oid.JSON, Simple.JSON),
          Map.entry(Oid.JSONB, Simple.JSONB));

  private static final String QUERY =
      """
      WITH RECURSIVE used(id) AS (
        SELECT unnest(?::oid[])
        UNION SELECT greatest(typbasetype, typelem) FROM pg_type JOIN used ON oid = id)
      SELECT t.oid, typbasetype, typtypmod,
        CASE WHEN typoutput = 'array_out'::regproc AND typdelim = ',' THEN typelem END,
        array(SELECT enumlabel::text FROM pg_enum e WHERE enumtypid = t.oid ORDER BY e.oid)
      FROM pg_type t JOIN used ON t.oid = id
      """;

  /**
   * @param base of a domain, else 0
   * @param element of an array that is printed with commas, else 0
   * @param labels of an enum, the oldest first
   */
  private record Entry(long base, int modifier, long element, List<String> labels) {}

  private final Map<Long, Entry> entries = new HashMap<>();

  Types(Link link, Collection<Long> oids) {
    link.list(
            QUERY,
            row ->
                Map.entry(
                    row.getLong(1),
                    new Entry(
                        row.getLong(2),
                        row.getInt(3),
                        row.getLong(4),
                        List.of((String[]) row.getArray(5).getArray()))),
            Relations.array(oids))
        .forEach(entry -> entries.put(entry.getKey(), entry.getValue()));
  }

  /** The dimensions are those declared, to which PostgreSQL does not hold a value. */
  SqlType inLake(long oid, int modifier, int dimensions) {
    Entry entry = entry(oid);
    if (entry.base() != 0) {
      return inLake(entry.base(), entry.modifier(), dimensions);
    }
    if (entry.element() != 0) {
      SqlType element = inLake(entry.element(), modifier, 0);
      return dimensions > 1 || element instanceof SqlType.ArrayOf
          ? Simple.TEXT
          : new SqlType.ArrayOf(element);
    }
    if (oid == Oid.NUMERIC && modifier >= HEADER) {
      return decimal(modifier - HEADER);
    }
    if (oid == Oid.VARCHAR && modifier >= HEADER) {
      return new SqlType.Varchar(modifier - HEADER);
    }
    return SAME.getOrDefault((int) oid, Simple.TEXT);
  }

  /** The scale has 11 bits with a sign, and may exceed the precision. */
  private static SqlType decimal(int modifier) {
    int precision = modifier >> 16;
    int scale = ((modifier & 0x7ff) ^ 1024) - 1024;
    int digits = scale < 0 ? precision - scale : Math.max(precision, scale);
    return digits > SqlType.Decimal.MAX_PRECISION
        ? Simple.TEXT
        : new SqlType.Decimal(digits, Math.max(scale, 0));
  }

  /** Those of an enum, also within domains and arrays. */
  List<String> labels(long oid) {
    Entry entry = entry(oid);
    long inner = Math.max(entry.base(), entry.element());
    return inner == 0 ? entry.labels() : labels(inner);
  }

  private Entry entry(long oid) {
    return requireNonNull(entries.get(oid));
  }
}
