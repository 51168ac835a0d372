package dev.tarn.pipeline.mirror.changes;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.duck.DuckSession;
import dev.tarn.duck.plan.Demand;
import dev.tarn.duck.plan.Filter;
import dev.tarn.pipeline.mirror.source.MirrorName;
import dev.tarn.pipeline.mirror.state.Mapping;
import dev.tarn.pipeline.mirror.tables.Pair;
import dev.tarn.pipeline.mirror.tables.TextValues;
import dev.tarn.pipeline.run.Halt;
import dev.tarn.table.scan.RowLineage;
import dev.tarn.table.scan.Scan;
import dev.tarn.table.schema.TableColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Applies one segment to a table, as the rows that go and the rows that come, and to its history.
 */
final class Fold {
  private static final Pair.Stamp STAMP =
      new Pair.Stamp(
          "CASE op WHEN 'u' THEN 'update' WHEN 'd' THEN 'delete' ELSE 'insert' END",
          "seq",
          "make_timestamptz(micros)");

  private final Pair pair;
  private final DuckSession session;
  private final Mapping mapping;
  private final MirrorName mirror;
  private final List<TableColumn> columns;
  private final List<Integer> all;
  private final List<Integer> key;

  /** The session is its own, for temporary tables. */
  Fold(Pair pair, DuckSession session, Mapping mapping, MirrorName mirror) {
    this.pair = pair;
    this.session = session;
    this.mapping = mapping;
    this.mirror = mirror;
    this.columns = pair.columns(mapping);
    this.all = IntStream.range(0, columns.size()).boxed().toList();
    this.key = mapping.key();
  }

  void apply(Segment segment, Batch.Part part) {
    String changes =
        "(SELECT seq, txn, op, kept, " + pair.casts(mapping) + " FROM " + segment.sql() + ")";
    if (segment.onlyInserts()) {
      pair.add(session, mapping, changes, OptionalLong.of(segment.recorded()));
    } else if (mapping.shape().wholeOldRows()) {
      net(segment);
    } else {
      changes = foldByKey(changes, segment.everKept());
    }
    if (pair.history().isPresent()) {
      pair.record(
          session,
          mapping,
          STAMP,
          changes + " JOIN " + part.timesSql() + " USING (txn) WHERE op <> 'o'",
          OptionalLong.of(segment.recorded()));
    }
  }

  /**
   * Whole rows are counted up and down as a multiset, so their order does not matter, and a key may
   * be held twice for a while.
   */
  private void net(Segment segment) {
    session.execute(
        """
        CREATE TEMP TABLE netted AS SELECT line, copies, %s FROM (
          SELECT min(seq) AS line, CAST(sum(CASE WHEN op IN ('d', 'o') THEN -1 ELSE 1 END) AS BIGINT) AS copies, %s
          FROM %s GROUP BY ALL HAVING copies <> 0)"""
            .formatted(pair.casts(mapping), names(all), segment.sql()));
    List<Long> counts =
        numbers("SELECT -sum(least(copies, 0)), sum(greatest(copies, 0)) FROM netted");
    String going = "(SELECT * FROM netted WHERE copies < 0)";
    remove(key.isEmpty() ? locateByValue(going, counts.get(0)) : locateByKey(going, counts.get(0)));
    pair.add(
        session,
        mapping,
        "(SELECT *, unnest(range(copies)) FROM netted WHERE copies > 0)",
        OptionalLong.of(counts.get(1)));
  }

  /** A key's first change tells whether the table has it, and its last what remains. */
  private String foldByKey(String typed, List<Integer> everKept) {
    session.execute("CREATE TEMP TABLE changes AS FROM " + typed);
    session.execute(
        """
        CREATE TEMP TABLE touched AS SELECT %1$s,
          coalesce(min(seq) FILTER (op IN ('u', 'd')) = min(seq), false) AS existed,
          CASE WHEN max(seq) FILTER (op <> 'd') = max(seq) THEN max(seq) END AS remaining
        FROM changes GROUP BY %1$s"""
            .formatted(names(key)));
    List<Long> counts = numbers("SELECT count(*) FILTER (existed), count(remaining) FROM touched");
    Scan.Positions old = locateByKey("(SELECT * FROM touched WHERE existed)", counts.get(0));
    if (!everKept.isEmpty() && old.count() < counts.get(0)) {
      // The values that were not sent would be those of a purged row.
      throw diverged(counts.get(0), old.count());
    }
    String changes = everKept.isEmpty() ? "changes" : complete(old, everKept);
    remove(old);
    pair.add(
        session,
        mapping,
        changes + " WHERE seq IN (SELECT remaining FROM touched)",
        OptionalLong.of(counts.get(1)));
    return changes;
  }

  /**
   * Gives each value that was not sent the last one that the row had, in this segment or else in
   * the table. Returns the name of the changes with those.
   */
  private String complete(Scan.Positions old, List<Integer> everKept) {
    traceOrigins();
    List<Integer> read = Stream.concat(key.stream(), everKept.stream()).toList();
    String values =
        each(
            everKept,
            ", ",
            place ->
                """
        CASE WHEN op <> 'd' THEN struct_extract(coalesce(
          last_value(CASE WHEN op <> 'd' AND substr(kept, %2$d, 1) IS DISTINCT FROM '1' THEN struct_pack(v := %1$s) END IGNORE NULLS) OVER earlier,
          struct_pack(v := stored_%1$s)), 'v') END AS %1$s"""
                    .formatted(TextValues.name(place), place + 1));
    try (Scan scan =
        pair.table().scan(named(read), old.byFile(), RowLineage.NONE, session.cancellation())) {
      session.execute(
          """
          CREATE TEMP TABLE completed AS
          WITH stored AS (
            SELECT k.seq AS origin, %s FROM (%s) t
            JOIN (SELECT seq, %s FROM changes JOIN origins USING (seq) WHERE origin = seq AND op <> 'i') k ON %s)
          SELECT * REPLACE (%s) FROM changes JOIN origins USING (seq) LEFT JOIN stored USING (origin)
          WINDOW earlier AS (PARTITION BY origin ORDER BY seq)"""
              .formatted(
                  each(
                      everKept,
                      ", ",
                      place -> "t.%1$s AS stored_%1$s".formatted(TextValues.name(place))),
                  scan.sql(),
                  names(key),
                  sameKey(),
                  values));
    }
    return "completed";
  }

  /** Finds for each change the first one of the same row, through any number of changes of key. */
  private void traceOrigins() {
    session.execute(
        """
        CREATE TEMP TABLE origins AS SELECT seq,
          CASE WHEN op = 'm' THEN seq - 1
          ELSE coalesce(max(CASE WHEN op IN ('i', 'm') THEN seq END) OVER earlier, min(seq) OVER earlier) END AS origin
        FROM changes WINDOW earlier AS (PARTITION BY %s ORDER BY seq)"""
            .formatted(names(key)));
    // Each round halves the longest chain.
    String unfinished = "origins o JOIN origins p ON p.seq = o.origin WHERE p.origin <> p.seq";
    while (numbers("SELECT count(*) FROM " + unfinished).get(0) > 0) {
      session.execute(
          "CREATE OR REPLACE TEMP TABLE origins AS SELECT o.seq, p.origin FROM origins o JOIN origins p ON p.seq = o.origin");
    }
  }

  private Scan.Positions locateByKey(String going, long expected) {
    return locate(key, going, expected, "SEMI JOIN " + going + " k ON " + sameKey());
  }

  private Scan.Positions locateByValue(String going, long expected) {
    return locate(
        all,
        going,
        expected,
        "JOIN "
            + going
            + " k ON "
            + each(all, " AND ", this::same)
            + " QUALIFY row_number() OVER (PARTITION BY k.line) <= -k.copies");
  }

  private Scan.Positions locate(List<Integer> read, String going, long expected, String join) {
    if (expected == 0) {
      return new Scan.Positions(Map.of(), false);
    }
    try (Scan scan =
        pair.table()
            .scan(
                named(read), range(read.get(0), going), Demand.ALL, true, session.cancellation())) {
      Scan.Positions found =
          scan.locate(session, "SELECT t." + Scan.ROW + " FROM (" + scan.sql() + ") t " + join);
      if (found.count() > expected || (found.count() < expected && !mayLackRows())) {
        throw diverged(expected, found.count());
      }
      return found;
    }
  }

  /** The source knows nothing of a purge. */
  private boolean mayLackRows() {
    return pair.context().lake().catalog().erasures().of(pair.table().entry().id()) > 0;
  }

  /** Spares the files whose bounds lie apart, as all but the newest do for a serial key. */
  private Filter range(int place, String going) {
    SqlType type = columns.get(place).type();
    if (key.isEmpty() || (type != SqlType.Simple.INTEGER && type != SqlType.Simple.BIGINT)) {
      return Filter.ALL;
    }
    List<String> path = List.of(TextValues.name(place));
    List<Long> bounds =
        numbers("SELECT min(%1$s), max(%1$s) FROM %2$s".formatted(path.get(0), going));
    return new Filter.And(
        List.of(
            new Filter.Compare(path, Filter.Operator.GREATER_OR_EQUAL, bounds.get(0)),
            new Filter.Compare(path, Filter.Operator.LESS_OR_EQUAL, bounds.get(1))));
  }

  private Halt diverged(long expected, long found) {
    String title = mapping.shape().title();
    return new Halt(
        new TarnException(
                ErrorCode.WRONG_STATE,
                "the source changed %d rows of %s, for which the lake has %d",
                expected,
                title,
                found)
            .withDetail(
                found > expected
                    ? "Its key is not unique."
                    : mayLackRows()
                        ? "They may have been purged from the lake."
                        : "The source has changed rows without logging it.")
            .withHint("%s TABLE %s copies the table again.", mirror.resync(), title));
  }

  private void remove(Scan.Positions rows) {
    if (rows.count() > 0) {
      pair.context().transaction().update(pair.table().removing(rows));
    }
  }

  private String sameKey() {
    return each(
        key,
        " AND ",
        place ->
            columns.get(place).notNull()
                ? "t.%1$s = k.%1$s".formatted(TextValues.name(place))
                : "t.%1$s IS NOT DISTINCT FROM k.%1$s".formatted(TextValues.name(place)));
  }

  /** Only their texts tell zero from negative zero. */
  private String same(int place) {
    SqlType type = columns.get(place).type();
    SqlType element = type instanceof SqlType.ArrayOf array ? array.element() : type;
    String form =
        element == SqlType.Simple.REAL || element == SqlType.Simple.DOUBLE
            ? "CAST(%s AS VARCHAR)"
            : "%s";
    return form.formatted("t." + TextValues.name(place))
        + " IS NOT DISTINCT FROM "
        + form.formatted("k." + TextValues.name(place));
  }

  private List<TableColumn> named(List<Integer> places) {
    return places.stream().map(place -> columns.get(place).named(TextValues.name(place))).toList();
  }

  private static String names(List<Integer> places) {
    return each(places, ", ", TextValues::name);
  }

  private static String each(
      List<Integer> places, String separator, Function<Integer, String> sql) {
    return places.stream().map(sql).collect(joining(separator));
  }

  /** The one row of a query, with 0 for NULL. */
  private List<Long> numbers(String sql) {
    return session
        .list(
            sql,
            row -> {
              List<Long> values = new ArrayList<>();
              for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
                values.add(row.getLong(i));
              }
              return values;
            })
        .get(0);
  }
}
