package dev.tarn.rest.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.common.ErrorCode;
import dev.tarn.rest.simulation.Edits.Edit;
import dev.tarn.rest.simulation.ModelLake.Version;
import dev.tarn.rest.simulation.World.Meanwhile;
import dev.tarn.rest.simulation.World.Outcome;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** The steps of transactions, which stay open while anything else happens. */
final class Transactions {
  private static final int MAX_OPEN = 3;

  private final World world;
  private final Dice dice;
  private final List<Open> open = new ArrayList<>();

  private final class Open {
    final String name = "s" + world.edits.fresh();
    final Node node = world.anyNode();
    final int jumps = world.jumps();
    final Map<String, Set<Integer>> keys = new HashMap<>();
    final String branch;
    final SqlClient client;
    final Version base;
    final SortedMap<String, ModelTable> tables;

    Open(String branch) {
      this.branch = branch;
      client = new SqlClient(node.lake, branch);
      base = world.model.head(branch);
      tables = new TreeMap<>(base.tables());
    }

    Outcome run(String sql, Meanwhile meanwhile) {
      return world.attempt(
          node, branch + " " + name + "> " + sql, meanwhile, () -> client.run(sql));
    }

    List<ModelTable> changed() {
      return tables.values().stream()
          .filter(table -> !table.equals(base.tables().get(table.name())))
          .toList();
    }

    /** The ids of columns and partition fields are allotted across all branches. */
    boolean mayHaveLostIds(ModelTable ours) {
      return ours.isRedefined(base.tables().get(ours.name()))
          && world.model.commits().stream()
              .filter(version -> version.commit() > base.commit())
              .anyMatch(version -> version.redefines(ours.name()));
    }

    /** Absent if the table is dropped there. */
    Optional<LateCommit> merge(ModelTable ours, Version head) {
      ModelTable before = base.tables().get(ours.name());
      boolean touched =
          head.since(base.commit()).stream()
              .anyMatch(version -> !before.equals(version.tables().get(ours.name())));
      return Optional.ofNullable(head.tables().get(ours.name()))
          .map(theirs -> new LateCommit(before, ours, keys.get(ours.name()), theirs, touched));
    }

    Set<String> ifOverdue() {
      return world.ifOverdue(jumps);
    }
  }

  Transactions(World world) {
    this.world = world;
    this.dice = world.dice;
  }

  void begin(Target target) {
    if (open.size() == MAX_OPEN) {
      commit();
      return;
    }
    Open transaction = new Open(target.ref());
    Outcome outcome = transaction.run("BEGIN", Meanwhile.NOTHING);
    world.settle(outcome);
    if (outcome.succeededOr(Set.of()) && world.isFree(transaction.node)) {
      step(transaction, target.table());
    } else {
      transaction.client.close();
    }
  }

  void proceed() {
    take().ifPresent(transaction -> step(transaction, dice.pick(transaction.tables.values())));
  }

  private void step(Open transaction, ModelTable table) {
    boolean succeeded = dice.oneIn(5) ? read(transaction, table) : write(transaction, table);
    if (succeeded) {
      open.add(transaction);
    } else {
      transaction.client.close();
    }
  }

  private boolean read(Open transaction, ModelTable table) {
    Outcome outcome = transaction.run("SELECT * FROM " + table.name(), Meanwhile.UPKEEP);
    world.settle(outcome);
    boolean succeeded = outcome.succeededOr(transaction.ifOverdue());
    if (succeeded) {
      assertThat(outcome.reply().rows()).as("the transaction's rows").isEqualTo(table.lines());
    }
    return succeeded;
  }

  private boolean write(Open transaction, ModelTable table) {
    Edit edit =
        switch (dice.below(24)) {
          case 0 -> world.edits.create(table.name(), table.format());
          case 1 -> world.edits.addWithDefault(table);
          case 2, 3, 4 -> world.edits.ofDefinition(table);
          default -> world.edits.ofRows(table);
        };
    Outcome outcome = transaction.run(edit.sql(), Meanwhile.UPKEEP);
    world.settle(outcome);
    boolean succeeded = outcome.succeededOr(transaction.ifOverdue());
    if (succeeded) {
      edit.checkCount(outcome.reply());
      transaction.tables.put(table.name(), edit.result());
      Set<Integer> keys = transaction.keys.computeIfAbsent(table.name(), unused -> new HashSet<>());
      keys.addAll(edit.keys());
      // Once it has written by key, all its later rows count so.
      if (!keys.isEmpty()) {
        edit.result().rowsNotIn(table).forEach(row -> keys.add(edit.result().keyOf(row)));
      }
    }
    return succeeded;
  }

  void commit() {
    take()
        .ifPresent(
            transaction -> {
              try (SqlClient unused = transaction.client) {
                if (dice.oneIn(12)) {
                  world.settle(transaction.run("ROLLBACK", Meanwhile.NOTHING));
                } else {
                  judge(transaction, transaction.run("COMMIT", Meanwhile.ANYTHING));
                }
              }
            });
  }

  void commitAll() {
    for (int i = 0; i < MAX_OPEN; i++) {
      commit();
    }
  }

  private void judge(Open transaction, Outcome outcome) {
    Set<String> allowed = new HashSet<>(transaction.ifOverdue());
    if (!world.model.hasRef(transaction.branch)) {
      allowed.addAll(Set.of(ErrorCode.UNDEFINED_OBJECT.sqlState(), Reply.CONFLICT));
      assertThat(outcome.succeededOr(allowed) && !transaction.changed().isEmpty())
          .as("a commit to a dropped branch")
          .isFalse();
      world.settle(outcome);
      return;
    }
    Version head = world.model.head(transaction.branch);
    SortedMap<String, ModelTable> tables = new TreeMap<>(head.tables());
    for (ModelTable ours : transaction.changed()) {
      Optional<LateCommit> merge =
          transaction.merge(ours, head).filter(rules -> !rules.conflicts());
      if (merge.isEmpty() && (outcome.commit().isPresent() || !outcome.reply().failed())) {
        throw new AssertionError("it committed in spite of a conflict on table " + ours.name());
      }
      merge.ifPresent(rules -> tables.put(ours.name(), rules.result()));
      if (transaction.mayHaveLostIds(ours)) {
        allowed.add(Reply.CONFLICT);
      }
      // It may have met a conflict that a later step in its middle took away.
      if (head.since(outcome.began()).stream()
          .anyMatch(
              version ->
                  transaction
                      .merge(ours, version)
                      .map(rules -> rules.conflicts() || rules.mayConflict())
                      .orElse(true))) {
        allowed.add(Reply.CONFLICT);
      }
    }
    outcome.succeededOr(allowed);
    world.settle(outcome, transaction.branch, tables);
  }

  /** Takes out a transaction whose node can act. Those of a crashed node are gone. */
  private Optional<Open> take() {
    open.removeIf(transaction -> transaction.node.calls.hasCrashed());
    List<Open> free = open.stream().filter(transaction -> world.isFree(transaction.node)).toList();
    Optional<Open> taken = free.isEmpty() ? Optional.empty() : Optional.of(dice.pick(free));
    taken.ifPresent(open::remove);
    return taken;
  }
}
