package dev.tarn.rest.simulation;

import dev.tarn.catalog.Ref;
import dev.tarn.engine.LakeOptions;
import dev.tarn.rest.simulation.World.Meanwhile;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/** One run, of which the seed decides everything. */
final class Simulation {
  private static final int STEPS = 14;

  /** Every third seed is one of branches, with this many stories and a step after each. */
  private static final int STORIES = 3;

  private final World world;
  private final Dice dice;
  private final Statements statements;
  private final Transactions transactions;
  private final Engines engines;
  private final Audit audit;
  private final Chores chores;
  private final List<String> tables;

  /** Each step is here as often as it is likely. */
  private final List<Runnable> upkeepSteps = new ArrayList<>();

  private final List<Runnable> allSteps = new ArrayList<>();

  private final List<Runnable> stories = new ArrayList<>();
  private final List<Consumer<Target>> changes = new ArrayList<>();

  private Simulation(World world) {
    this.world = world;
    dice = world.dice;
    statements = new Statements(world);
    transactions = new Transactions(world);
    engines = new Engines(world);
    audit = new Audit(world);
    tables = dice.oneIn(4) ? List.of("a", "b") : List.of("a");
    allSteps.addAll(Collections.nCopies(8, onTable(statements::changeRows)));
    chores = new Chores(world);
    sometimes(upkeepSteps, 1, onLiveTable(chores::flush), onLiveTable(chores::rewriteSome));
    sometimes(upkeepSteps, 1, onLiveTable(chores::optimize), onLiveTable(chores::rewriteSome));
    sometimes(upkeepSteps, 1, chores::automatic);
    sometimes(
        upkeepSteps,
        1,
        () -> chores.vacuum(Optional.of(dice.pick(tables)).filter(unused -> dice.oneIn(3))));
    sometimes(upkeepSteps, 1, () -> chores.vacuum(Optional.empty()), chores::jump);
    allSteps.addAll(upkeepSteps);
    sometimes(allSteps, 1, onAnyRef(target -> audit.changes(target, false)));
    sometimes(allSteps, 2, onTable(statements::changeDefinition));
    sometimes(allSteps, 1, onTable(dice.oneIn(2) ? statements::replace : statements::drop));
    sometimes(allSteps, 1, () -> statements.restore(anyBranch(), dice.pick(tables)));
    sometimes(allSteps, 2, statements::createRef, statements::createRef, statements::dropRef);
    sometimes(
        allSteps,
        3,
        onTable(transactions::begin),
        onTable(transactions::begin),
        transactions::proceed,
        transactions::commit);
    sometimes(allSteps, 2, onTable(this::race));
    sometimes(allSteps, 2, onTable(engines::prepare), engines::commit);
    sometimes(allSteps, 1, onAnyRef(audit::present), onAnyRef(engines::read), audit::anyCommit);
    sometimes(allSteps, 1, () -> world.crash(world.anyNode()));
    addBranching();
  }

  private void addBranching() {
    changes.addAll(Collections.nCopies(12, statements::changeRows));
    changes.addAll(Collections.nCopies(2 * dice.below(3), statements::changeDefinition));
    changes.addAll(Collections.nCopies(dice.below(3), engines::write));
    changes.addAll(Collections.nCopies(dice.below(3), transactions::begin));
    if (dice.oneIn(3)) {
      changes.add(statements::replace);
      changes.add(statements::drop);
    }
    Stories told = new Stories(world, statements, this::change, this::upkeepBeforeMerge);
    sometimes(
        allSteps,
        1,
        told::merge,
        dice.pick(List.<Runnable>of(told::pick, told::revert, told::restore)));
    stories.addAll(Collections.nCopies(2, told::divergeAndMerge));
    stories.addAll(Collections.nCopies(2, told::collideAndMerge));
    stories.addAll(List.of(told::cross, told::outliveTheMiddle, told::pickAndMerge, told::revert));
    sometimes(stories, 1, dice.pick(List.<Runnable>of(told::cross, told::pickTwiceAndMerge)));
    sometimes(stories, 1, told::mergeThePast, told::pick, told::restore);
  }

  private void change(String branch) {
    String name = dice.pick(tables);
    target(branch, name)
        .ifPresentOrElse(dice.pick(changes), () -> statements.restore(branch, name));
  }

  private void upkeepBeforeMerge() {
    if (dice.oneIn(2)) {
      onLiveTable(
              dice.pick(
                  List.<Consumer<Target>>of(chores::flush, chores::optimize, chores::rewriteSome)))
          .run();
    }
    if (dice.oneIn(2)) {
      meanwhile(Meanwhile.UPKEEP);
    }
    if (dice.oneIn(4)) {
      chores.vacuum(Optional.empty());
    }
  }

  /**
   * Plays a seed on a new lake, and returns what it did. A failure tells the seed and the steps.
   */
  static Log play(long seed, LakeOptions options) {
    Log log = new Log();
    try (World world = new World(seed, options, log)) {
      new Simulation(world).play(seed % 3 == 0);
      return log;
    } catch (RuntimeException | AssertionError failure) {
      throw new AssertionError(
          "seed %d (play it alone with -Dseed=%d): %s%n%nIts steps:%n%s"
              .formatted(seed, seed, failure.getMessage(), log),
          failure);
    }
  }

  /** With {@code -Devery=3}, only those of branches. */
  static List<Long> seeds(long first, long last) {
    long every = Long.getLong("every", 1);
    return LongStream.rangeClosed(first, last).filter(seed -> seed % every == 0).boxed().toList();
  }

  /** A seed leaves some kinds of step out and stresses others, so that the rest meet more often. */
  private void sometimes(List<Runnable> steps, int weight, Runnable... kinds) {
    for (int left = weight * dice.below(3); left > 0; left--) {
      steps.addAll(List.of(kinds));
    }
  }

  private void play(boolean branches) {
    tables.forEach(statements::create);
    onTable(statements::changeRows).run();
    world.disturbWith(this::meanwhile);
    for (int step = 0; step < (branches ? STORIES : STEPS); step++) {
      if (branches) {
        dice.pick(stories).run();
      }
      dice.pick(allSteps).run();
    }
    transactions.commitAll();
    engines.commitAll();
    world.calmDown();
    // Some may have begun in the middle of those commits.
    transactions.commitAll();
    audit.everyCommit();
    onAnyRef(engines::read).run();
    onAnyRef(target -> audit.changes(target, true)).run();
    audit.files();
    chores.checkRecord();
    if (dice.oneIn(3)) {
      chores.leaveNothing();
    }
  }

  /** A transaction against a statement on the same table, with upkeep between them. */
  private void race(Target target) {
    transactions.begin(target);
    target(target.ref(), target.table().name()).ifPresent(statements::changeRows);
    meanwhile(Meanwhile.UPKEEP);
    transactions.commit();
  }

  private void meanwhile(Meanwhile allowed) {
    List<Runnable> steps = allowed == Meanwhile.UPKEEP ? upkeepSteps : allSteps;
    for (int left = 1 + dice.below(2); left > 0 && !steps.isEmpty(); left--) {
      dice.pick(steps).run();
    }
  }

  private String anyBranch() {
    return dice.oneIn(3) ? Ref.MAIN : dice.pick(world.model.branches().keySet());
  }

  /** A step for a table on a branch. If that has dropped the table, it brings it back instead. */
  private Runnable onTable(Consumer<Target> step) {
    return () -> {
      String branch = anyBranch();
      String name = dice.pick(tables);
      target(branch, name).ifPresentOrElse(step, () -> statements.restore(branch, name));
    };
  }

  private Runnable onLiveTable(Consumer<Target> step) {
    return () -> target(anyBranch(), dice.pick(tables)).ifPresent(step);
  }

  private Runnable onAnyRef(Consumer<Target> step) {
    return () -> target(dice.pick(world.model.refs()), dice.pick(tables)).ifPresent(step);
  }

  private Optional<Target> target(String ref, String name) {
    return Optional.of(ref)
        .filter(world.model::hasRef)
        .flatMap(found -> world.model.head(found).table(name))
        .map(table -> new Target(ref, table));
  }
}
