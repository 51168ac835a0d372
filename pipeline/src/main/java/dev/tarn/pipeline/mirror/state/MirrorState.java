package dev.tarn.pipeline.mirror.state;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.catalog.pipeline.Progress;
import dev.tarn.engine.context.Context;
import dev.tarn.pipeline.define.Specs;
import dev.tarn.pipeline.mirror.source.Position;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A mirror's stored state, and the changes to it that are to commit together. */
public record MirrorState(Progress step) {
  private static final String MARK = "mark";
  private static final String RESTART = "restart";
  private static final String LEFT_OUT = "left-out";
  private static final String TABLE = "table/";

  /** A table of a mirrored schema that cannot join, with the cause and the remedy. */
  public record LeftOut(SourceName table, String reason) {}

  private record AllLeftOut(List<LeftOut> tables) {}

  public static MirrorState of(Catalog catalog, Pipeline mirror) {
    return new MirrorState(Progress.from(mirror.id(), catalog.pipelines().state(mirror.id())));
  }

  /** Absent until the source has been told to keep its log. */
  public Optional<Mark> mark() {
    return read(MARK, Mark.class);
  }

  /** Whether the source is to keep its log from a new position. */
  public boolean mustStart() {
    return value(MARK).isEmpty() || value(RESTART).isPresent();
  }

  /** In the order in which they joined. */
  public List<MirroredTable> tables() {
    return step.after().entrySet().stream()
        .filter(entry -> entry.getKey().startsWith(TABLE))
        .map(entry -> Specs.read(entry.getValue(), MirroredTable.class))
        .sorted(Comparator.comparingLong(MirroredTable::table))
        .toList();
  }

  /**
   * Whether no table can move on before the copies are finished. A table that is still empty holds
   * up none that streams, but one whose old rows show would soon disagree with them.
   */
  public boolean isHeldUp() {
    List<MirroredTable> tables = tables();
    boolean streams =
        tables.stream().anyMatch(table -> table.phase() == MirroredTable.Phase.STREAMING);
    return tables.stream().anyMatch(table -> table.isLacking() && (table.filled() || !streams));
  }

  public MirroredTable table(ObjectId id) {
    return read(TABLE + id.value(), MirroredTable.class).orElseThrow();
  }

  public List<LeftOut> leftOut() {
    return read(LEFT_OUT, AllLeftOut.class).map(AllLeftOut::tables).orElse(List.of());
  }

  public MirrorState with(Mark mark) {
    return new MirrorState(step.with(MARK, Specs.write(mark)));
  }

  public MirrorState with(MirroredTable table) {
    return new MirrorState(step.with(TABLE + table.table(), Specs.write(table)));
  }

  public MirrorState without(MirroredTable table) {
    return new MirrorState(step.without(TABLE + table.table()));
  }

  public MirrorState withLeftOut(List<LeftOut> tables) {
    return new MirrorState(step.with(LEFT_OUT, Specs.write(new AllLeftOut(tables))));
  }

  public MirrorState restarting() {
    return new MirrorState(step.with(RESTART, "true"));
  }

  public MirrorState startedAt(Position position, Instant now) {
    Mark mark =
        new Mark(
            position,
            mark().map(Mark::changes).orElse(0L),
            mark().map(Mark::asOf).orElse(now),
            Optional.empty());
    return new MirrorState(with(mark).step.without(RESTART));
  }

  /** Has the changes commit with the statement's transaction. */
  public void attachTo(Context context) {
    context.transaction().attach(step, Set.of());
  }

  /** The state once the changes have been stored. */
  public MirrorState stored() {
    return new MirrorState(Progress.from(step.pipeline(), step.after()));
  }

  private Optional<String> value(String name) {
    return step.changes().getOrDefault(name, Optional.ofNullable(step.before().get(name)));
  }

  private <T extends Record> Optional<T> read(String name, Class<T> type) {
    return value(name).map(json -> Specs.read(json, type));
  }
}
