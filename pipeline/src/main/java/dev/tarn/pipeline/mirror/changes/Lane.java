package dev.tarn.pipeline.mirror.changes;

import dev.tarn.catalog.ObjectId;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.pipeline.mirror.source.MirrorName;
import dev.tarn.pipeline.mirror.source.Position;
import dev.tarn.pipeline.mirror.source.Row;
import dev.tarn.pipeline.mirror.source.SourceColumn;
import dev.tarn.pipeline.mirror.source.SourceTable;
import dev.tarn.pipeline.mirror.state.Mapping;
import dev.tarn.pipeline.mirror.state.MirroredTable;
import dev.tarn.pipeline.mirror.tables.Retyping;
import dev.tarn.pipeline.run.Halt;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One table's steps that are not yet applied. Those of the open transaction can be taken back. */
final class Lane {
  private final ObjectId table;
  private final Optional<Position> copiedAt;
  private final Path folder;
  private final MirrorName mirror;
  private final List<Step> steps = new ArrayList<>();
  private Spill times;
  private int committedSteps;
  private Mapping mapping;
  private Mapping committedMapping;
  private Optional<Obstacle> obstacle = Optional.empty();

  Lane(MirroredTable mirrored, Path folder, MirrorName mirror) {
    this.table = mirrored.id();
    this.copiedAt = mirrored.copy().map(MirroredTable.Copy::held);
    this.folder = folder;
    this.mirror = mirror;
    this.times = new Spill(folder);
    this.mapping = mirrored.latest();
    this.committedMapping = mapping;
  }

  ObjectId table() {
    return table;
  }

  /** Where a change of this row goes, unless the transaction is lost anyway. */
  Optional<Segment> segmentFor(Row row) {
    if (row.size() != mapping.shape().columns().size()) {
      meet(
          new Obstacle.Stop(
              new Halt(
                  new TarnException(
                          ErrorCode.WRONG_STATE,
                          "the source sent a row of %s with %d columns, where it has %d",
                          mapping.shape().title(),
                          row.size(),
                          mapping.shape().columns().size())
                      .withHint(
                          "%s TABLE %s copies the table again.",
                          mirror.resync(), mapping.shape().title()))));
    }
    if (obstacle.isPresent()) {
      return Optional.empty();
    } else if (last().isEmpty()) {
      steps.add(new Segment(folder, mapping));
    }
    return last();
  }

  private Optional<Segment> last() {
    return !steps.isEmpty() && steps.get(steps.size() - 1) instanceof Segment segment
        ? Optional.of(segment)
        : Optional.empty();
  }

  void add(Step step) {
    steps.add(step);
  }

  void reshape(SourceTable shape) {
    if (shape.equals(mapping.shape())) {
      return;
    }
    Mapping later = mapping.reshaped(shape);
    for (SourceColumn column : later.columns()) {
      Optional<SqlType> earlier = mapping.shape().column(column.id()).map(SourceColumn::type);
      Retyping retyping =
          earlier.map(type -> Retyping.of(type, column.type())).orElse(Retyping.KEEP);
      if (retyping == Retyping.INCOMPATIBLE) {
        meet(new Obstacle.Stop(Retyping.halt(mirror, shape, column, earlier.orElseThrow())));
      } else if (retyping == Retyping.REWRITE) {
        recopy("column \"" + column.name() + "\" has become " + column.type().sqlName());
      } else if (earlier.isEmpty() && !column.fill().known()) {
        recopy(
            "the log does not tell what old rows hold in the new column \"" + column.name() + "\"");
      }
    }
    if (later.needsWholeOldRows() && !shape.wholeOldRows()) {
      recopy("the source no longer tells which row a change is of");
    }
    mapping = later;
    steps.add(new Step.Reshaping(shape));
  }

  void recopy(String reason) {
    meet(new Obstacle.Recopy(table, reason));
  }

  /** What follows an obstacle need not be right, so the first one counts. */
  private void meet(Obstacle met) {
    obstacle = obstacle.or(() -> Optional.of(met));
  }

  Optional<Obstacle> obstacle() {
    return obstacle;
  }

  /** Whether its copy has the transaction that ends here. */
  boolean holds(Position position) {
    return copiedAt.filter(held -> !position.isAfter(held)).isPresent();
  }

  /** Absent unless it began with a copy. */
  Optional<Position> copiedAt() {
    return copiedAt;
  }

  void commit(long txn, Instant time) {
    times.add(txn + "," + ChronoUnit.MICROS.between(Instant.EPOCH, time) + "\n");
    committedSteps = steps.size();
    committedMapping = mapping;
    last().ifPresent(Segment::mark);
  }

  void rollBack() {
    List<Step> undone = steps.subList(committedSteps, steps.size());
    spills(undone).forEach(Spill::delete);
    undone.clear();
    last().ifPresent(Segment::backToMark);
    mapping = committedMapping;
    obstacle = Optional.empty();
  }

  /** Hands over its steps, between transactions. */
  Batch.Part take() {
    Batch.Part taken = new Batch.Part(List.copyOf(steps), times);
    times = new Spill(folder);
    steps.clear();
    committedSteps = 0;
    return taken;
  }

  static Stream<Spill> spills(List<Step> steps) {
    return steps.stream().filter(Segment.class::isInstance).map(step -> ((Segment) step).spill());
  }
}
