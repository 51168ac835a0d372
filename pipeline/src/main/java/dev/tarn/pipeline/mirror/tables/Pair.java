package dev.tarn.pipeline.mirror.tables;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.duck.DuckSession;
import dev.tarn.engine.context.Context;
import dev.tarn.pipeline.mirror.source.MirrorName;
import dev.tarn.pipeline.mirror.source.SourceColumn;
import dev.tarn.pipeline.mirror.source.SourceTable;
import dev.tarn.pipeline.mirror.state.Mapping;
import dev.tarn.pipeline.mirror.state.MirroredTable;
import dev.tarn.pipeline.run.Halt;
import dev.tarn.table.Table;
import dev.tarn.table.Transaction;
import dev.tarn.table.schema.TableColumn;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A mirrored table and its history, in one statement's transaction. */
public record Pair(Context context, MirroredTable mirrored) {
  /** The columns that a history has besides the source's. */
  static final List<Column> HISTORY =
      List.of(
          new Column("_change", SqlType.Simple.TEXT),
          new Column("_position", SqlType.Simple.BIGINT),
          new Column("_changed_at", SqlType.Simple.TIMESTAMPTZ));

  /** SQL for what a history says of a change, in the order of {@link #HISTORY}. */
  public record Stamp(String change, String position, String time) {
    public static Stamp of(String change, long position, Instant time) {
      return new Stamp(
          Quoting.literal(change),
          Long.toString(position),
          "make_timestamptz(" + ChronoUnit.MICROS.between(Instant.EPOCH, time) + ")");
    }
  }

  /** Throws unless the mirror's owner may change their rows. */
  public void requireRights() {
    Entry entry = table().entry();
    context.requireWritable("MIRROR", entry.parent());
    Stream.of(Privilege.INSERT, Privilege.UPDATE, Privilege.DELETE)
        .forEach(privilege -> context.rights().require(privilege, entry));
    history().ifPresent(history -> context.rights().require(Privilege.INSERT, history.entry()));
  }

  public Table table() {
    return live(mirrored.id());
  }

  public Optional<Table> history() {
    return mirrored.historyId().map(this::live);
  }

  private Table live(ObjectId id) {
    return context.transaction().table(context.transaction().namespace().live(id).orElseThrow());
  }

  /** The table's columns, in the order of {@link Mapping#columns}. */
  public List<TableColumn> columns(Mapping mapping) {
    Map<Integer, TableColumn> byId =
        table().definition().columns().stream().collect(toMap(TableColumn::id, column -> column));
    return mapping.columns().stream()
        .map(column -> requireNonNull(byId.get(mapping.fields().get(column.id()))))
        .toList();
  }

  /** A select list that gives the values of texts, under the same {@link TextValues#name}s. */
  public String casts(Mapping mapping) {
    List<TableColumn> columns = columns(mapping);
    return IntStream.range(0, columns.size())
        .mapToObj(
            i -> TextValues.cast(TextValues.name(i), columns.get(i)) + " AS " + TextValues.name(i))
        .collect(joining(", "));
  }

  /**
   * Adds rows to the table.
   *
   * @param from what follows FROM, with a {@link TextValues#name} for each column
   * @param count if it is known, a few rows go into the tail
   */
  public void add(DuckSession session, Mapping mapping, String from, OptionalLong count) {
    write(table(), session, names(mapping, mapping.fields()), from, count);
  }

  /** As {@link #add}, for the history if there is one. */
  public void record(
      DuckSession session, Mapping mapping, Stamp stamp, String from, OptionalLong count) {
    history()
        .ifPresent(
            history ->
                write(
                    history,
                    session,
                    stamped(history, stamp, names(mapping, mapping.historyFields())),
                    from,
                    count));
  }

  /** Tells the history that the table was emptied. */
  public void recordTruncation(
      DuckSession session, long position, Instant time, OptionalLong count) {
    history()
        .ifPresent(
            history ->
                write(
                    history,
                    session,
                    stamped(history, Stamp.of("truncate", position, time), Map.of()),
                    "range(1)",
                    count));
  }

  private static Map<Integer, String> stamped(
      Table history, Stamp stamp, Map<Integer, String> values) {
    Map<Integer, String> all = new HashMap<>(values);
    List<String> stamps = List.of(stamp.change(), stamp.position(), stamp.time());
    for (int i = 0; i < HISTORY.size(); i++) {
      all.put(history.fieldId(List.of(HISTORY.get(i).name())).orElseThrow(), stamps.get(i));
    }
    return all;
  }

  private static Map<Integer, String> names(Mapping mapping, Map<String, Integer> fields) {
    List<SourceColumn> columns = mapping.columns();
    return IntStream.range(0, columns.size())
        .boxed()
        .collect(toMap(i -> requireNonNull(fields.get(columns.get(i).id())), TextValues::name));
  }

  private void write(
      Table table,
      DuckSession session,
      Map<Integer, String> values,
      String from,
      OptionalLong count) {
    String sql =
        table.definition().columns().stream()
            .map(column -> values.getOrDefault(column.id(), "NULL"))
            .collect(joining(", ", "SELECT ", " FROM " + from));
    if (count.isEmpty() || (count.getAsLong() > 0 && !insert(table, session, sql, count))) {
      context.transaction().write(table, session, sql, Transaction.Write.PLAIN);
    }
  }

  /** Returns false if a row has an infinite date or time, which files hold and tails do not. */
  private boolean insert(Table table, DuckSession session, String sql, OptionalLong count) {
    try {
      context.transaction().insert(table, session, sql, Transaction.Write.PLAIN, count);
      return true;
    } catch (TarnException failure) {
      if (failure.code() != ErrorCode.DATETIME_OUT_OF_RANGE) {
        throw failure;
      }
      return false;
    }
  }

  /** A failure of work on a table: as a halt that names the table, if it would only recur. */
  public static RuntimeException explained(
      TarnException failure, MirrorName mirror, SourceTable table) {
    String state = failure.code().sqlState();
    boolean ofValue =
        (state.startsWith("22") || state.startsWith("23"))
            && !state.equals(ErrorCode.LEASE_LAPSED.sqlState())
            && !DuckSession.mayHaveRunShort(failure);
    boolean ofDefinition =
        Stream.of("0A", "2B", "42", "54").anyMatch(state::startsWith)
            && failure.code() != ErrorCode.INSUFFICIENT_PRIVILEGE;
    if (!ofValue && !ofDefinition) {
      return failure;
    }
    TarnException named =
        new TarnException(
                failure.code(), "cannot mirror %s: %s", table.title(), failure.getMessage())
            .causedBy(failure);
    failure.detail().ifPresent(detail -> named.withDetail("%s", detail));
    return new Halt(
        ofValue
            ? named.withHint(
                "Change the value in the source, and run %s TABLE %s. Or mirror the table without the column.",
                mirror.resync(), table.title())
            : named.withHint(
                "%s Then run ALTER MIRROR %s RESUME.",
                failure.hint().orElse("Remove the cause."),
                Quoting.identifierIfNeeded(mirror.shown())));
  }
}
