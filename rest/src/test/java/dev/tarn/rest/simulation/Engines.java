package dev.tarn.rest.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.rest.simulation.ModelLake.Version;
import dev.tarn.rest.simulation.ModelTable.Event;
import dev.tarn.rest.simulation.ModelTable.Row;
import dev.tarn.rest.simulation.World.Meanwhile;
import dev.tarn.rest.simulation.World.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The steps of other engines, through the REST catalog. Anything can happen between load and
 * commit.
 */
final class Engines {
  private final World world;
  private final Dice dice;
  private final List<Prepared> prepared = new ArrayList<>();

  /** A commit whose files are written. */
  private record Prepared(
      String what,
      Target target,
      Version base,
      int jumps,
      String request,
      List<Row> removed,
      List<Row> added,
      boolean blurs) {}

  Engines(World world) {
    this.world = world;
    this.dice = world.dice;
  }

  /** Holds Iceberg's own reader to the model. */
  void read(Target target) {
    load(target)
        .ifPresent(
            engine -> {
              assertThat(engine.rows())
                  .as("the rows that Iceberg reads")
                  .isEqualTo(target.table().lines());
              assertThat(engine.missingFiles()).as("missing files of served snapshots").isEmpty();
            });
  }

  private Optional<OtherEngine> load(Target target) {
    Node node = world.anyNode();
    String path = OtherEngine.path(target.ref(), target.table().name());
    // Nothing leases a table for an engine, so a clean-up in between may take what was served.
    Outcome outcome =
        world.attempt(
            node, "GET " + path, Meanwhile.NOTHING, () -> node.request(world.token, path, ""));
    world.settle(outcome);
    if (!outcome.succeededOr(Set.of())) {
      return Optional.empty();
    }
    OtherEngine engine = new OtherEngine(outcome.reply(), world.clock);
    assertThat(engine.columns())
        .as("the served columns")
        .isEqualTo(target.table().fields().stream().map(ModelTable.Field::name).toList());
    return Optional.of(engine);
  }

  void prepare(Target target) {
    // Without a snapshot, Iceberg's requirements cannot tell a table from the one that replaces it.
    load(target)
        .filter(engine -> engine.current().currentSnapshot() != null)
        .ifPresent(
            engine -> {
              Prepared commit =
                  target.table().rows().isEmpty() || dice.oneIn(3)
                      ? append(target, engine)
                      : delete(target, engine);
              world.log.add("an engine prepares to " + commit.what());
              prepared.add(commit);
              if (dice.oneIn(3)) {
                commit();
              }
            });
  }

  /** Commits at once, with any others that wait. */
  void write(Target target) {
    prepare(target);
    commitAll();
  }

  private Prepared append(Target target, OtherEngine engine) {
    List<Row> rows = world.edits.newRows(target.table());
    return new Prepared(
        "append " + target.table().lines(rows),
        target,
        world.model.head(target.ref()),
        world.jumps(),
        engine.append(rows.stream().map(target.table()::values).toList()),
        List.of(),
        rows,
        false);
  }

  private Prepared delete(Target target, OtherEngine engine) {
    ModelTable table = target.table();
    Set<Integer> keys = Set.of(table.keyOf(dice.pick(table.rows())));
    String way =
        engine.unpartitioned().isPresent()
            ? dice.pick("position", "file", "value")
            : dice.pick("position", "file");
    String request =
        switch (way) {
          case "position" -> engine.deletePositions(keys);
          case "file" -> engine.copyOnWrite(keys);
          default -> engine.deleteEqual(keys);
        };
    return new Prepared(
        "delete " + keys + " by " + way,
        target,
        world.model.head(target.ref()),
        world.jumps(),
        request,
        table.rows().stream().filter(row -> keys.contains(table.keyOf(row))).toList(),
        List.of(),
        way.equals("file"));
  }

  void commit() {
    if (prepared.isEmpty()) {
      return;
    }
    Prepared commit = prepared.remove(dice.below(prepared.size()));
    String branch = commit.target().ref();
    String name = commit.target().table().name();
    String path = OtherEngine.path(branch, name);
    Node node = world.anyNode();
    Outcome outcome =
        world.attempt(
            node,
            "POST " + path + ": " + commit.what(),
            Meanwhile.ANYTHING,
            () -> node.request(world.token, path, commit.request()));
    if (!world.model.hasRef(branch) || !world.model.head(branch).tables().containsKey(name)) {
      assertThat(outcome.succeededOr(Set.of("400", "404", "409", "500")))
          .as("a commit to a table that is gone")
          .isFalse();
      world.settle(outcome);
      return;
    }
    Version head = world.model.head(branch);
    outcome.succeededOr(refusals(commit, head));
    ModelTable table = head.tables().get(name);
    if (outcome.commit().isPresent() && !table.rows().containsAll(commit.removed())) {
      throw new AssertionError("the engine removed a row that another had removed first");
    }
    ModelTable next = table.change(commit.removed(), commit.added());
    world.settle(
        outcome,
        branch,
        head.with(commit.blurs() ? next.marked(Event.BLURRED, world.edits.fresh()) : next));
  }

  /** Unlike a transaction, an engine can lose to upkeep, and to the row ids of another branch. */
  private Set<String> refusals(Prepared commit, Version head) {
    ModelTable loaded = commit.target().table();
    boolean replaced =
        head.since(commit.base().commit()).stream()
            .map(version -> version.tables().get(loaded.name()))
            .anyMatch(
                table ->
                    table == null
                        || table.has(Event.RESTORED, loaded)
                        || table.has(Event.CREATED, loaded)
                        || table.format() != loaded.format());
    if (commit.jumps() != world.jumps()) {
      // Of files that clean-up has condemned, Tarn cannot tell whether an earlier try had landed.
      return Set.of("400", "404", "409", "500");
    } else if (replaced) {
      return Set.of("400", "404", "409");
    }
    return world.model.commits().stream()
            .anyMatch(version -> version.commit() > commit.base().commit())
        ? Set.of("409")
        : Set.of();
  }

  void commitAll() {
    while (!prepared.isEmpty()) {
      commit();
    }
  }
}
