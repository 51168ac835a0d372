package dev.tarn.pipeline.mirror.copy;

import dev.tarn.common.TarnException;
import dev.tarn.duck.DuckSession;
import dev.tarn.engine.context.Context;
import dev.tarn.pipeline.mirror.source.MirrorName;
import dev.tarn.pipeline.mirror.source.Snapshot;
import dev.tarn.pipeline.mirror.source.SourceTable;
import dev.tarn.pipeline.mirror.state.Mapping;
import dev.tarn.pipeline.mirror.state.Mark;
import dev.tarn.pipeline.mirror.state.MirroredTable;
import dev.tarn.pipeline.mirror.tables.Fitting;
import dev.tarn.pipeline.mirror.tables.Pair;
import dev.tarn.pipeline.mirror.tables.TextValues;
import dev.tarn.table.Transaction;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Makes one table's version on a branch the rows of a snapshot, and its history just those rows.
 */
record TableCopy(Context context, MirrorName mirror, Snapshot snapshot, Executor executor) {
  /** Returns the mapping of that version. */
  Mapping run(MirroredTable table, SourceTable shape, Mark mark) {
    Pair pair = new Pair(context, table);
    pair.requireRights();
    Stream.concat(Stream.of(pair.table()), pair.history().stream())
        .toList()
        .forEach(old -> context.transaction().update(old.truncated()));
    Fitting fitting = new Fitting(pair, mirror);
    Mapping mapping = fitting.columns(table.mapping().reshaped(shape), table.mayRetype());
    fitting.key(mapping);
    Instant now = context.lake().clock().instant();
    Pair.Stamp stamp = Pair.Stamp.of("snapshot", mark.ofCopy(), now);
    try (DuckSession session = context.duck().session(context.cancellation());
        Chunks chunks =
            new Chunks(
                context.lake().scratch().resolve("copy-" + UUID.randomUUID()),
                executor,
                chunk -> convert(pair, session, mapping, stamp, chunk))) {
      if (table.filled()) {
        pair.recordTruncation(session, mark.beforeCopy(), now, OptionalLong.empty());
      }
      snapshot.copy(shape, mapping.columns(), chunks);
      chunks.finish();
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not copy " + shape.title());
    }
    return mapping;
  }

  private void convert(
      Pair pair, DuckSession session, Mapping mapping, Pair.Stamp stamp, Chunks.Chunk chunk) {
    Consumer<Boolean> attempt =
        parallel -> {
          String rows =
              "(SELECT "
                  + pair.casts(mapping)
                  + " FROM "
                  + TextValues.csv(
                      chunk.file(),
                      List.of(),
                      mapping.columns().size(),
                      chunk.longestRow(),
                      parallel)
                  + ")";
          pair.add(session, mapping, rows, OptionalLong.empty());
          pair.record(session, mapping, stamp, rows, OptionalLong.empty());
        };
    Transaction.Savepoint before = context.transaction().savepoint();
    try {
      attempt.accept(true);
    } catch (TarnException perhapsMisread) {
      context.cancellation().check();
      context.transaction().rollbackTo(before);
      attempt.accept(false);
    }
  }
}
