package dev.tarn.pipeline.dynamic;

import dev.tarn.catalog.Attachment;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Conflict;
import dev.tarn.catalog.Sql;
import dev.tarn.catalog.pipeline.PipelineStore;
import dev.tarn.catalog.pipeline.Progress;
import dev.tarn.catalog.pipeline.RefreshRecord;
import dev.tarn.catalog.retention.Hold;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * All that a refresh stores besides rows. It is rejected if another refresh has come first.
 *
 * @param record absent if there was nothing to do
 */
record Advance(Progress progress, Hold hold, Optional<RefreshRecord> record) implements Attachment {

  @Override
  public Optional<Conflict> check(Sql sql) {
    return progress.check(sql);
  }

  @Override
  public void write(Sql sql, CommitId commit) {
    Position.writtenBy(commit, progress).write(sql, commit);
    hold.write(sql);
    record.ifPresent(refresh -> refresh.write(sql, Optional.of(commit)));
  }

  /** For a refresh that has changed no row, and so needs no commit. */
  void store(PipelineStore store, List<Attachment> fences) {
    store.write(
        Stream.concat(fences.stream(), Stream.of(this)).toList(),
        sql -> {
          progress.write(sql, hold.commit());
          hold.write(sql);
          record.ifPresent(refresh -> refresh.write(sql, Optional.empty()));
        });
  }
}
