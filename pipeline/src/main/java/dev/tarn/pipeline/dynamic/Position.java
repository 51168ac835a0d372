package dev.tarn.pipeline.dynamic;

import static java.util.Objects.requireNonNull;

import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.pipeline.PipelineId;
import dev.tarn.catalog.pipeline.PipelineStore;
import dev.tarn.catalog.pipeline.Progress;
import dev.tarn.pipeline.define.Specs;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a dynamic table's rows were made of. It changes only together with them.
 *
 * @param commit at which its sources were read
 * @param time when that was the head
 * @param apart the later commits that brought the dynamic ones among them to that commit, by id
 * @param readByRules the tables and views that policies and masks have read
 * @param plan the digest of the plan whose state it has, if it has any
 * @param due why it needs a full refresh even if nothing changes
 */
record Position(
    long commit,
    Instant time,
    Map<Long, Long> apart,
    List<Long> readByRules,
    Fingerprint fingerprint,
    Optional<String> plan,
    Optional<String> due) {

  private static final String VALUE = "position";
  private static final String WRITTEN = "written";

  /** A position, and the last commit that changed the table for it. */
  record Stored(Progress progress, Position position, long written) {
    Progress movedTo(Position next) {
      return next.in(progress);
    }
  }

  /** Absent if the dynamic table has been dropped or replaced. */
  static Optional<Stored> of(PipelineStore store, PipelineId pipeline) {
    Map<String, String> state = store.state(pipeline);
    return Optional.ofNullable(state.get(VALUE))
        .map(
            json ->
                new Stored(
                    Progress.from(pipeline, state),
                    Specs.read(json, Position.class),
                    Long.parseLong(requireNonNull(state.get(WRITTEN)))));
  }

  Progress in(Progress progress) {
    return progress.with(VALUE, Specs.write(this));
  }

  static Progress writtenBy(CommitId commit, Progress progress) {
    return progress.with(WRITTEN, Long.toString(commit.value()));
  }

  long versionOf(ObjectId table) {
    return apart.getOrDefault(table.value(), commit);
  }

  /** For sources that have not changed. */
  Position at(Vantage vantage) {
    return new Position(
        vantage.commit().value(),
        vantage.time(),
        vantage.commitsApart(),
        readByRules,
        fingerprint,
        plan,
        due);
  }
}
