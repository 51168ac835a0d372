package dev.tarn.rest.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.catalog.Ref;
import dev.tarn.rest.simulation.World.Meanwhile;
import dev.tarn.rest.simulation.World.Outcome;
import dev.tarn.table.scan.LiveFile;
import dev.tarn.table.upkeep.Upkeep;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * The steps of upkeep. The model hears of none of them, but that a clean-up lets commits expire.
 */
final class Chores {
  private static final Duration RETENTION = Duration.ofDays(7);

  private final World world;
  private final Dice dice;

  Chores(World world) {
    this.world = world;
    this.dice = world.dice;
  }

  void flush(Target target) {
    judge(
        target,
        world.run(
            world.anyNode(), target.ref(), "FLUSH " + target.table().name(), Meanwhile.ANYTHING));
  }

  void optimize(Target target) {
    String sql =
        "OPTIMIZE "
            + target.table().name()
            + dice.pick("", "", " SORT", " WHERE " + target.table().key().name() + " < 3");
    Outcome outcome = world.run(world.anyNode(), target.ref(), sql, Meanwhile.ANYTHING);
    // The table may have no order to sort by, and the column may have been renamed meanwhile.
    judge(target, outcome, sql.endsWith("SORT") ? "55000" : "42703");
  }

  /** Whatever a server would do by itself now. */
  void automatic() {
    Node node = world.anyNode();
    Outcome outcome =
        expiring(
            RETENTION,
            () ->
                world.attempt(
                    node,
                    "does what is due",
                    Meanwhile.ANYTHING,
                    () ->
                        node.call(
                            new Upkeep(node.lake.resources().warehouse(), node.name)::runDue)));
    world.settle(outcome);
    outcome.succeededOr(Set.of());
  }

  /** Automatic upkeep reports a failure only here. */
  void checkRecord() {
    List<String> errors =
        world
            .anyNode()
            .run(Ref.MAIN, "SELECT error FROM sys.maintenance WHERE error IS NOT NULL")
            .succeeded()
            .rows();
    assertThat(errors)
        .as("upkeep's failures")
        .allMatch(
            error ->
                error.contains(Reply.INJECTED)
                    || (world.jumps() > 0 && error.contains("lease"))
                    || (world.hasOvertakenWork() && error.endsWith("which clean-up has taken")));
  }

  /** Rewrites some of the files, as the policy does only in tables far larger than these. */
  void rewriteSome(Target target) {
    Node node = world.anyNode();
    int chosen = dice.oneIn(2) ? -1 : dice.below(256);
    boolean sorted = dice.oneIn(2);
    String what =
        "%s: rewrite the files %x of %s%s"
            .formatted(target.ref(), chosen, target.table().name(), sorted ? ", sorted" : "");
    judge(
        target,
        world.attempt(
            node,
            what,
            Meanwhile.ANYTHING,
            () ->
                node.upkeep(
                    target.ref(),
                    target.table().name(),
                    (branch, table, job) -> {
                      List<LiveFile> files =
                          table.beneathTail().liveFiles().stream()
                              .sorted(
                                  Comparator.comparing(
                                          (LiveFile file) -> file.data().dataSequenceNumber())
                                      .thenComparing(file -> file.data().partition().toString())
                                      .thenComparing(file -> file.data().recordCount()))
                              .toList();
                      node.lake
                          .resources()
                          .warehouse()
                          .rewriter()
                          .rewrite(
                              branch,
                              table,
                              IntStream.range(0, files.size())
                                  .filter(i -> (chosen >> (i % 8) & 1) == 1)
                                  .mapToObj(files::get)
                                  .toList(),
                              sorted,
                              job);
                    })));
  }

  void vacuum(Optional<String> table) {
    Duration retain =
        dice.pick(
            List.of(
                Duration.ZERO,
                Duration.ZERO,
                Duration.ZERO,
                Duration.ofMinutes(1),
                Duration.ofDays(1)));
    if (!dice.oneIn(4)) {
      heartbeat();
    }
    String sql =
        "VACUUM %sRETAIN '%d seconds'"
            .formatted(table.map(name -> name + " ").orElse(""), retain.toSeconds());
    Outcome outcome =
        expiring(retain, () -> world.run(world.anyNode(), Ref.MAIN, sql, Meanwhile.ANYTHING));
    world.settle(outcome);
    outcome.succeededOr(table.isEmpty() ? Set.of() : Set.of("42P01"));
  }

  /**
   * The steps in the middle of a clean-up see what it has expired, and it sees the time that they
   * take.
   */
  private Outcome expiring(Duration retain, Supplier<Outcome> work) {
    world.model.mayExpireBefore(world.clock.latest().plus(World.TICK).minus(retain));
    Outcome outcome = work.get();
    world.model.mayExpireBefore(world.clock.latest().minus(retain));
    return outcome;
  }

  /** Until its lease is renewed, a node holds back what it once could read. */
  void heartbeat() {
    for (Node node : world.freeNodes()) {
      Outcome outcome =
          world.attempt(
              node,
              "renews its lease",
              Meanwhile.NOTHING,
              () -> node.call(node.lake.resources().catalog().readers()::renew));
      world.settle(outcome);
      outcome.succeededOr(Set.of());
    }
  }

  /** Past a tail's age, a lease, the grace for new files or the retention period; or backwards. */
  void jump() {
    world.jump(
        dice.pick(
            List.of(
                Duration.ofMinutes(2),
                Duration.ofMinutes(11),
                Duration.ofMinutes(11),
                Duration.ofDays(4),
                Duration.ofDays(40),
                Duration.ofMinutes(-7))));
  }

  void leaveNothing() {
    world.log.add("everything is dropped and expires");
    assertThat(world.anyNode().filesThatOutliveEverything(world.clock))
        .as("files that clean-up never frees")
        .isEmpty();
  }

  private void judge(Target target, Outcome outcome, String... codes) {
    world.settle(outcome);
    Set<String> allowed = new HashSet<>(List.of(codes));
    if (!world.model.hasRef(target.ref())) {
      allowed.addAll(Set.of("3D000", "42704", "42P01"));
    } else if (world.model.head(target.ref()).since(outcome.began()).stream()
        .anyMatch(version -> version.table(target.table().name()).isEmpty())) {
      allowed.add("42P01");
    }
    outcome.succeededOr(allowed);
  }
}
