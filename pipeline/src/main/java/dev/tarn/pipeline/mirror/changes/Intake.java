package dev.tarn.pipeline.mirror.changes;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.ObjectId;
import dev.tarn.common.TarnException;
import dev.tarn.pipeline.mirror.source.Changes;
import dev.tarn.pipeline.mirror.source.MirrorName;
import dev.tarn.pipeline.mirror.source.Position;
import dev.tarn.pipeline.mirror.source.Row;
import dev.tarn.pipeline.mirror.source.SourceTable;
import dev.tarn.pipeline.mirror.state.Mark;
import dev.tarn.pipeline.mirror.state.MirroredTable;
import dev.tarn.table.storage.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Sorts a feed's changes by table, and cuts them into batches between transactions. A table that
 * was copied skips what its copy holds, and no batch ends before every copy's position, so each
 * leaves all tables as the source had them at one moment.
 */
public final class Intake implements Changes, AutoCloseable {
  private final Path folder;
  private final Cadence cadence;
  private final Clock clock;
  private final Numbers numbers;
  private final Map<String, Lane> lanes = new HashMap<>();
  private final Set<Lane> inTransaction = new LinkedHashSet<>();
  private final Set<Lane> inBatch = new LinkedHashSet<>();
  private final Map<ObjectId, Lane> underway = new HashMap<>();
  private final Deque<Batch> batches = new ArrayDeque<>();
  private final List<Obstacle> obstacles = new ArrayList<>();
  private Optional<Position> latestCopy = Optional.empty();
  private Position position;

  private @Nullable Instant oldest;
  private Instant newest;
  private long calls;

  /** It makes the folder, and removes it when it is closed. */
  public Intake(
      Path folder,
      MirrorName mirror,
      Mark from,
      List<MirroredTable> tables,
      Cadence cadence,
      Clock clock) {
    try {
      this.folder = Files.createDirectories(folder);
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not make a scratch folder");
    }
    this.cadence = cadence;
    this.clock = clock;
    numbers = new Numbers(from.ofCopy());
    position = from.position();
    newest = from.asOf();
    for (MirroredTable table : tables) {
      Lane lane = new Lane(table, folder, mirror);
      lanes.put(table.shape().id(), lane);
      lane.copiedAt().ifPresent(held -> underway.put(table.id(), lane));
    }
  }

  /** Tells that a table's copy is finished. Until then its changes are in no batch. */
  public void copied(ObjectId table) {
    Lane lane = requireNonNull(underway.remove(table));
    Position held = lane.copiedAt().orElseThrow();
    inBatch.add(lane);
    latestCopy = Optional.of(latestCopy.filter(other -> other.isAfter(held)).orElse(held));
  }

  /**
   * Copies of all tables at one position need no feed to become visible, so it ends their batch.
   */
  public void skipToCopies() {
    Set<Optional<Long>> held =
        lanes.values().stream().map(lane -> lane.copiedAt().map(Position::order)).collect(toSet());
    if (underway.isEmpty() && held.size() == 1 && latestCopy.isPresent()) {
      position = latestCopy.get();
      cut();
    }
  }

  @Override
  public void insert(String table, Row row) {
    lane(table)
        .flatMap(lane -> lane.segmentFor(row))
        .ifPresent(segment -> segment.insert(numbers, row));
  }

  @Override
  public void update(String table, @Nullable Row before, Row after) {
    lane(table)
        .flatMap(lane -> lane.segmentFor(after))
        .ifPresent(segment -> segment.update(numbers, before, after));
  }

  @Override
  public void delete(String table, Row before) {
    lane(table)
        .flatMap(lane -> lane.segmentFor(before))
        .ifPresent(segment -> segment.delete(numbers, before));
  }

  @Override
  public void truncate(String table) {
    lane(table).ifPresent(lane -> lane.add(new Step.Truncation(numbers.next(), numbers.txn())));
  }

  @Override
  public void reshape(SourceTable table) {
    lane(table.id()).ifPresent(lane -> lane.reshape(table));
  }

  @Override
  public void recopy(String table, String reason) {
    lane(table).ifPresent(lane -> lane.recopy(reason));
  }

  @Override
  public void dropped(String table) {
    lane(table).ifPresent(lane -> lane.add(new Step.Drop()));
  }

  private Optional<Lane> lane(String table) {
    calls++;
    Optional<Lane> lane = Optional.ofNullable(obstacles.isEmpty() ? lanes.get(table) : null);
    lane.ifPresent(inTransaction::add);
    return lane;
  }

  @Override
  public void idle(Position reached) {
    end(reached, clock.instant(), true);
  }

  @Override
  public void commit(Position reached, Instant time) {
    end(reached, time, reached.isAfter(position));
  }

  /** A transaction that is delivered a second time is not {@code news}. */
  private void end(Position reached, Instant time, boolean news) {
    calls++;
    if (!obstacles.isEmpty()) {
      return;
    }
    List<Lane> changed =
        inTransaction.stream().filter(lane -> news && !lane.holds(reached)).toList();
    changed.forEach(lane -> lane.obstacle().ifPresent(obstacles::add));
    if (obstacles.isEmpty()) {
      accept(changed, reached, time);
    }
    inTransaction.forEach(Lane::rollBack);
    inTransaction.clear();
    numbers.begin();
    if (latestCopy.isPresent() || !obstacles.isEmpty() || cadence.endsWith(time)) {
      cut();
    }
  }

  private void accept(List<Lane> changed, Position reached, Instant time) {
    for (Lane lane : changed) {
      lane.commit(numbers.txn(), time);
      inTransaction.remove(lane);
      if (!underway.containsKey(lane.table())) {
        inBatch.add(lane);
        oldest = oldest == null ? time : oldest;
      }
    }
    if (!changed.isEmpty()) {
      // A transaction of shapes alone would else share its number with the next.
      numbers.next();
    }
    position = reached.isAfter(position) ? reached : position;
    newest = time;
  }

  /** Tells that the source has nothing more for now. */
  public void pause() {
    if (inTransaction.isEmpty() && (latestCopy.isPresent() || cadence.isDue())) {
      cut();
    }
  }

  private void cut() {
    if (inBatch.isEmpty() || latestCopy.filter(copy -> copy.isAfter(position)).isPresent()) {
      return;
    }
    Map<ObjectId, Batch.Part> parts = new LinkedHashMap<>();
    inBatch.forEach(lane -> parts.put(lane.table(), lane.take()));
    batches.add(
        new Batch(
            parts,
            new Mark(position, numbers.last(), newest, Optional.empty()),
            oldest == null ? newest : oldest));
    inBatch.clear();
    oldest = null;
    latestCopy = Optional.empty();
    cadence.cut();
  }

  /** The caller closes it. */
  public Optional<Batch> nextBatch() {
    return Optional.ofNullable(batches.poll());
  }

  /** Once there are any, it takes no more changes. What came before them is in its batches. */
  public List<Obstacle> obstacles() {
    return List.copyOf(obstacles);
  }

  /** How far the feed has come, if the lake lacks nothing up to there. */
  public Optional<Position> passed() {
    return Optional.of(position).filter(unused -> inBatch.isEmpty() && batches.isEmpty());
  }

  public boolean isWithinTransaction() {
    return !inTransaction.isEmpty();
  }

  /** Whether copies are waiting to become visible. */
  public boolean isCatchingUp() {
    return latestCopy.isPresent() || !underway.isEmpty();
  }

  /** A number that rises with all that the feed delivers. */
  public long calls() {
    return calls;
  }

  @Override
  public void close() {
    Storage.discardFolder(folder);
  }
}
