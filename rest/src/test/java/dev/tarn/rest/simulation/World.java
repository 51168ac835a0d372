package dev.tarn.rest.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Commit;
import dev.tarn.catalog.Database;
import dev.tarn.catalog.Ref;
import dev.tarn.common.ErrorCode;
import dev.tarn.engine.LakeOptions;
import dev.tarn.rest.simulation.ModelLake.Version;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A lake with its nodes, its clock and its model, and the rules by which work on it is judged. */
final class World implements AutoCloseable {
  /** The time that passes before each piece of work. */
  static final Duration TICK = Duration.ofMillis(10);

  private static final List<String> NODES = List.of("n1", "n2", "n3");

  final Dice dice;
  final Edits edits;
  final ModelLake model;
  final SimulatedClock clock = new SimulatedClock();
  final LakeOptions options;
  final Log log;
  final String token;
  private final List<String> names;
  private final Map<String, Node> nodes = new TreeMap<>();

  /** Reads the commits, by a way that no fault reaches. */
  private final Catalog observer;

  private long lastCommit;
  private int jumps;
  private boolean overtaken;
  private Optional<Node> paused = Optional.empty();
  private Optional<Throwable> failureMeanwhile = Optional.empty();
  private boolean calm = true;
  private Consumer<Meanwhile> others = unused -> {};

  /** What other nodes may do in the middle of a piece of work. */
  enum Meanwhile {
    NOTHING,
    /** For work that reads at a moment which the model cannot know. */
    UPKEEP,
    ANYTHING
  }

  /**
   * How work ended.
   *
   * @param began the lake's last commit before it
   * @param disturbed whether a fault met it, or the clock jumped, which excuses any honest failure
   * @param commit the user's commit that it made
   */
  record Outcome(Reply reply, long began, boolean disturbed, Optional<Commit> commit) {
    /** Throws unless it succeeded, or failed for a reason that the model allows. */
    boolean succeededOr(Set<String> codes) {
      if (reply.failed() && !disturbed && !codes.contains(reply.code())) {
        throw new AssertionError(
            "expected success"
                + (codes.isEmpty() ? "" : " or one of " + codes)
                + ", but got "
                + reply);
      }
      return !reply.failed();
    }
  }

  World(long seed, LakeOptions options, Log log) {
    this.options = options;
    this.log = log;
    dice = new Dice(seed);
    edits = new Edits(dice);
    names = NODES.subList(0, dice.oneIn(6) ? 3 : 2);
    token =
        node(NODES.get(0))
            .run(Ref.MAIN, "CREATE TOKEN VALID FOR '20 years'")
            .succeeded()
            .rows()
            .get(0);
    observer =
        Catalog.open(
            options
                .metadata()
                .map(Database::postgres)
                .orElseGet(() -> Database.sqlite(options.directory().resolve("metadata.db"))),
            clock);
    lastCommit = observer.refs().find(Ref.MAIN).orElseThrow().commit().value();
    model = new ModelLake(lastCommit, clock.instant());
  }

  /** From now on work meets faults, and these steps of other nodes. */
  void disturbWith(Consumer<Meanwhile> steps) {
    others = steps;
    calm = false;
  }

  void calmDown() {
    calm = true;
  }

  private Node node(String name) {
    return nodes.computeIfAbsent(name, unused -> new Node(name, options, clock));
  }

  /** Any node that is not in the middle of something. One that has crashed starts again. */
  Node anyNode() {
    return node(
        dice.pick(
            names.stream()
                .filter(name -> paused.filter(node -> node.name.equals(name)).isEmpty())
                .toList()));
  }

  List<Node> freeNodes() {
    return nodes.values().stream().filter(this::isFree).toList();
  }

  boolean isFree(Node node) {
    return !node.calls.hasCrashed() && paused.filter(node::equals).isEmpty();
  }

  void crash(Node node) {
    log.add(node.name + " crashes");
    node.calls.crash();
    nodes.remove(node.name).close();
  }

  void jump(Duration time) {
    log.add("the clock moves by " + time);
    clock.advance(time);
    jumps++;
    overtaken |= paused.isPresent() && !time.isNegative();
  }

  /** Whether the clock has leapt ahead in the middle of some work, which may so lose its files. */
  boolean hasOvertakenWork() {
    return overtaken;
  }

  int jumps() {
    return jumps;
  }

  Optional<Ref> storedRef(String name) {
    return observer.refs().find(name);
  }

  Outcome run(Node node, String ref, String sql, Meanwhile meanwhile) {
    return attempt(node, ref + "> " + sql, meanwhile, () -> node.run(ref, sql));
  }

  /** Does work in whose middle another node may do anything, even the same. */
  Outcome race(Node node, String what, Supplier<Reply> work, Runnable same) {
    Consumer<Meanwhile> usual = others;
    others = dice.oneIn(5) ? unused -> same.run() : usual;
    try {
      return attempt(node, what, Meanwhile.ANYTHING, work);
    } finally {
      others = usual;
    }
  }

  /** Does work on a node, perhaps with a fault or with other nodes' steps in its middle. */
  Outcome attempt(Node node, String what, Meanwhile meanwhile, Supplier<Reply> work) {
    clock.advance(TICK);
    log.add(node.name + " " + what);
    int jumpsBefore = jumps;
    long began = lastCommit;
    Optional<Calls.Trap> trap = calm ? Optional.empty() : trap(node, meanwhile);
    trap.ifPresent(node.calls::set);
    Reply reply = work.get();
    Optional<Calls.Call> fault =
        node.calls.clear().filter(call -> trap.get() instanceof Calls.Fault);
    if (failureMeanwhile.isPresent()) {
      throw new AssertionError(failureMeanwhile.get().getMessage(), failureMeanwhile.get());
    }
    fault.ifPresent(call -> log.add("  " + trap.get() + " at " + call.text()));
    Optional<Commit> commit = catchUp();
    log.add("  = " + reply + commit.map(made -> ", commit " + made.id().value()).orElse(""));
    if (node.calls.hasCrashed()) {
      crash(node);
    }
    if (reply.code().equals(ErrorCode.INTERNAL.sqlState())) {
      throw new AssertionError("no fault excuses " + reply);
    } else if (commit.isPresent() && reply.failed() && !reply.isInDoubt()) {
      throw new AssertionError("it was committed, but reported as " + reply);
    }
    return new Outcome(reply, began, fault.isPresent() || jumps != jumpsBefore, commit);
  }

  private Optional<Calls.Trap> trap(Node node, Meanwhile meanwhile) {
    boolean onlyWrites = !dice.oneIn(3);
    int nth = 1 + dice.below(onlyWrites ? 1 + dice.below(9) : 1 + dice.below(30));
    if (dice.oneIn(12)) {
      return Optional.of(
          new Calls.Fault(
              nth, onlyWrites, dice.oneIn(2), dice.pick(List.of(Calls.Failure.values()))));
    } else if (paused.isEmpty()
        && meanwhile != Meanwhile.NOTHING
        && dice.below(6) < (meanwhile == Meanwhile.ANYTHING ? 4 : 1)) {
      return Optional.of(new Calls.Pause(nth, onlyWrites, () -> pause(node, meanwhile)));
    }
    return Optional.empty();
  }

  private void pause(Node node, Meanwhile meanwhile) {
    // Once the work has committed, the model must hear of it before anything else happens.
    if (newCommits().stream().allMatch(Commit::upkeep)) {
      paused = Optional.of(node);
      try {
        catchUp();
        log.within(() -> others.accept(meanwhile));
      } catch (RuntimeException | AssertionError failure) {
        // The paused work would take it for a fault of its own.
        failureMeanwhile = Optional.of(failure);
      } finally {
        paused = Optional.empty();
      }
    }
  }

  private List<Commit> newCommits() {
    List<Commit> commits = new ArrayList<>();
    observer.forEachCommit(lastCommit + 1, Long.MAX_VALUE, commits::add);
    return commits;
  }

  /** Takes in the commits of upkeep, and stops at a user's. */
  private Optional<Commit> catchUp() {
    for (Commit commit : newCommits()) {
      lastCommit = commit.id().value();
      if (!commit.upkeep()) {
        return Optional.of(commit);
      }
      log.add(
          "  upkeep made commit "
              + lastCommit
              + " on "
              + commit.branch()
              + ": "
              + commit.message());
      model.commit(
          lastCommit,
          commit.branch(),
          Optional.empty(),
          clock.instant(),
          true,
          model.head(commit.branch()).tables());
    }
    return Optional.empty();
  }

  /** Tells the model what work leaves on a branch if it was committed. */
  void settle(Outcome outcome, String branch, SortedMap<String, ModelTable> tables) {
    settle(outcome, branch, tables, Optional.empty());
  }

  void settle(
      Outcome outcome,
      String branch,
      SortedMap<String, ModelTable> tables,
      Optional<Origin> origin) {
    if (outcome.commit().isPresent()) {
      Commit commit = outcome.commit().get();
      assertThat(commit.branch()).as("the branch of the commit").isEqualTo(branch);
      model.commit(commit.id().value(), branch, origin, clock.instant(), false, tables);
      noCommit(catchUp());
    } else if (!outcome.reply().failed() && !tables.equals(model.head(branch).tables())) {
      throw new AssertionError("it was acknowledged, but made no commit");
    }
  }

  /** Whether the lake gives this origin for the work's commit. Only a merge's can be in doubt. */
  boolean records(Outcome outcome, Origin origin) {
    long commit = outcome.commit().orElseThrow().id().value();
    return origin.kind() != Origin.Kind.MERGE
        || observer.ancestry().links(commit, commit).stream()
            .anyMatch(
                stored ->
                    model.lastChange(stored.link().other().commit())
                        == model.lastChange(origin.of().commit()));
  }

  /** For work that must make no commit of a user's. */
  void settle(Outcome outcome) {
    noCommit(outcome.commit());
  }

  private static void noCommit(Optional<Commit> commit) {
    if (commit.isPresent()) {
      throw new AssertionError("the model expects no " + commit.get());
    }
  }

  /**
   * A jump of the clock can outlast the lease on a transaction's snapshot, and its files' grace.
   */
  Set<String> ifOverdue(int jumpsAtItsStart) {
    return jumpsAtItsStart == jumps
        ? Set.of()
        : Set.of(Reply.EXPIRED, ErrorCode.FILE_EXPIRED.sqlState());
  }

  /** The errors that are allowed for work which needs this version. */
  Set<String> ifExpired(Version version) {
    return model.retains(version) ? Set.of() : Set.of(Reply.EXPIRED);
  }

  @Override
  public void close() {
    nodes.values().forEach(Node::close);
    observer.close();
  }
}
