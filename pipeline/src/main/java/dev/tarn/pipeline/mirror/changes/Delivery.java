package dev.tarn.pipeline.mirror.changes;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import dev.tarn.duck.DuckSession;
import dev.tarn.duck.plan.Demand;
import dev.tarn.duck.plan.Filter;
import dev.tarn.engine.context.Context;
import dev.tarn.pipeline.mirror.source.MirrorName;
import dev.tarn.pipeline.mirror.source.SourceColumn;
import dev.tarn.pipeline.mirror.state.Mapping;
import dev.tarn.pipeline.mirror.state.MirrorState;
import dev.tarn.pipeline.mirror.state.MirroredTable;
import dev.tarn.pipeline.mirror.tables.Fitting;
import dev.tarn.pipeline.mirror.tables.Pair;
import dev.tarn.pipeline.mirror.tables.Renames;
import dev.tarn.pipeline.mirror.tables.TextValues;
import dev.tarn.table.Graft;
import dev.tarn.table.Table;
import dev.tarn.table.scan.Scan;
import dev.tarn.table.schema.TableColumn;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Makes a batch, and the position after it, the changes of one transaction on main. */
public record Delivery(Context context, MirrorName mirror, Batch batch) {
  /** Returns the state that commits with them. */
  public MirrorState onto(MirrorState before) {
    MirrorState state = before;
    Renames renames = new Renames(context);
    for (Map.Entry<ObjectId, Batch.Part> part : batch.parts().entrySet()) {
      MirroredTable table = before.table(part.getKey());
      try {
        MirroredTable after = deliver(new Pair(context, table), part.getValue());
        state = after.equals(table) ? state : state.with(after);
        renames.note(table, after);
      } catch (TarnException failure) {
        throw Pair.explained(failure, mirror, table.shape());
      }
    }
    renames.apply();
    state = state.with(batch.markAt(context.lake().clock().instant()));
    state.attachTo(context);
    return state;
  }

  private MirroredTable deliver(Pair pair, Batch.Part part) {
    pair.requireRights();
    MirroredTable table = pair.mirrored();
    Fitting fitting = new Fitting(pair, mirror);
    Mapping mapping =
        table
            .copy()
            .map(copy -> fitting.guarding(table.mapping(), () -> publish(pair, copy)))
            .orElse(table.mapping());
    for (Step step : part.steps()) {
      try (DuckSession session = context.duck().session(context.cancellation())) {
        if (step instanceof Segment segment) {
          new Fold(pair, session, mapping, mirror).apply(segment, part);
        } else if (step instanceof Step.Truncation truncation) {
          truncate(pair, session, truncation, part);
        } else if (step instanceof Step.Reshaping reshaping) {
          Mapping earlier = mapping;
          mapping =
              fitting.guarding(
                  earlier, () -> fitting.columns(earlier.reshaped(reshaping.shape()), false));
          fill(pair, session, earlier, mapping);
          fitting.key(mapping);
        } else {
          return table.streaming(mapping).dropped();
        }
      }
    }
    return table.streaming(mapping);
  }

  /** The copy's files become the table's, and its history gains those of the snapshot's rows. */
  private Mapping publish(Pair pair, MirroredTable.Copy copy) {
    Catalog catalog = context.lake().catalog();
    Ref branch =
        catalog
            .refs()
            .find(copy.branch())
            .orElseThrow(
                () ->
                    new TarnException(
                        ErrorCode.WRONG_STATE,
                        "branch \"%s\", which held a table's copy, has been dropped",
                        copy.branch()));
    UnaryOperator<Table> copied =
        table ->
            Graft.withRowsOf(
                table,
                context
                    .lake()
                    .warehouse()
                    .table(catalog.at(branch.commit()).live(table.entry().id()).orElseThrow()));
    context.transaction().update(copied.apply(pair.table().truncated()));
    pair.history().map(copied).ifPresent(context.transaction()::update);
    return copy.mapping();
  }

  private void truncate(
      Pair pair, DuckSession session, Step.Truncation truncation, Batch.Part part) {
    context.transaction().update(pair.table().truncated());
    if (pair.history().isPresent()) {
      long micros =
          session
              .list(
                  "SELECT micros FROM " + part.timesSql() + " WHERE txn = ?",
                  row -> row.getLong(1),
                  truncation.txn())
              .get(0);
      pair.recordTruncation(
          session,
          truncation.seq(),
          Instant.EPOCH.plus(micros, ChronoUnit.MICROS),
          OptionalLong.of(1));
    }
  }

  /** Writes the rows again if they hold something in a new column, which their files cannot say. */
  private void fill(Pair pair, DuckSession session, Mapping earlier, Mapping later) {
    List<SourceColumn> sources = later.columns();
    List<TableColumn> columns = pair.columns(later);
    List<String> fills = new ArrayList<>();
    for (int i = 0; i < sources.size(); i++) {
      Optional<String> text = sources.get(i).fill().text();
      if (text.isPresent() && !earlier.fields().containsKey(sources.get(i).id())) {
        fills.add(
            TextValues.cast(Quoting.literal(text.get()), columns.get(i))
                + " AS "
                + TextValues.name(i));
      }
    }
    if (!fills.isEmpty()) {
      List<TableColumn> named =
          IntStream.range(0, columns.size())
              .mapToObj(i -> columns.get(i).named(TextValues.name(i)))
              .toList();
      try (Scan scan =
          pair.table().scan(named, Filter.ALL, Demand.ALL, false, context.cancellation())) {
        context.transaction().update(pair.table().truncated());
        pair.add(
            session,
            later,
            "(SELECT * REPLACE (" + String.join(", ", fills) + ") FROM (" + scan.sql() + "))",
            OptionalLong.empty());
      }
    }
  }
}
