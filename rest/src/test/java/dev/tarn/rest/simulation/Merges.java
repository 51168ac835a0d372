package dev.tarn.rest.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.catalog.Ref;
import dev.tarn.rest.simulation.ModelLake.Version;
import dev.tarn.rest.simulation.ModelTable.Event;
import dev.tarn.rest.simulation.Origin.Kind;
import dev.tarn.rest.simulation.World.Meanwhile;
import dev.tarn.rest.simulation.World.Outcome;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The steps that merge a branch, pick or revert a commit, or restore a branch. */
final class Merges {
  private static final Set<String> NO_BRANCH = Set.of("3D000", "42704", Reply.CONFLICT);

  private final World world;
  private final ModelLake model;
  private final Dice dice;
  private final Audit audit;

  /**
   * A statement, without its options.
   *
   * @param refs those that it names, the target first
   * @param forecasts for a head of the target, one for each source that it may have read
   */
  private record Request(
      String sql,
      String session,
      List<String> refs,
      Keep keep,
      Function<Version, List<Forecast>> forecasts) {
    String branch() {
      return refs.get(0);
    }
  }

  Merges(World world) {
    this.world = world;
    this.model = world.model;
    this.dice = world.dice;
    this.audit = new Audit(world);
  }

  Keep anyKeep() {
    return dice.pick(List.of(Keep.NEITHER, Keep.NEITHER, Keep.SOURCE, Keep.TARGET));
  }

  void merge(String source, String target, Keep keep) {
    if (!model.hasRef(source) || !model.hasRef(target)) {
      return;
    }
    Version first = model.head(source);

    play(
        new Request(
            "MERGE BRANCH %s INTO %s".formatted(source, target),
            dice.pick(Ref.MAIN, target),
            List.of(target, source),
            keep,
            head ->
                Stream.concat(
                        Stream.of(first),
                        model.commits().stream()
                            .filter(
                                later ->
                                    later.commit() > first.commit()
                                        && later.branch().equals(source)))
                    .map(version -> Forecast.ofMerge(version, head, keep))
                    .toList()));
  }

  void mergeAt(String source, Version version, String target, Keep keep) {
    if (!model.hasRef(source) || !model.hasRef(target)) {
      return;
    }
    boolean isEarlier = !Past.of(version).commits().equals(Past.of(model.head(source)).commits());
    boolean merged =
        play(
            new Request(
                "MERGE BRANCH %s AT %d INTO %s".formatted(source, version.commit(), target),
                dice.pick(Ref.MAIN, target),
                List.of(target, source),
                keep,
                head ->
                    List.of(
                        Forecast.ofMerge(version, head, keep)
                            .excusing(ifItOrItsBaseExpired(source, version)))));
    if (merged && isEarlier) {
      world.log.saw(Sight.MERGE_AT_AN_EARLIER_COMMIT);
    }
  }

  /** Bases are kept only for the heads of branches and for tags. */
  private Set<String> ifItOrItsBaseExpired(String source, Version version) {
    boolean isHead = model.hasRef(source) && model.head(source).commit() == version.commit();
    return isHead || model.commits().stream().allMatch(model::retains)
        ? Set.of()
        : Set.of(Reply.EXPIRED);
  }

  /** Picks or reverts. */
  void apply(Origin origin, String branch, Keep keep) {
    if (!model.hasRef(branch)) {
      return;
    }
    Version commit = origin.of();
    boolean again = dice.oneIn(4);
    play(
        new Request(
            (origin.kind() == Kind.PICK ? "CHERRY PICK " : "REVERT ")
                + commit.commit()
                + (again ? " AGAIN" : ""),
            branch,
            List.of(branch),
            keep,
            head ->
                List.of(
                    Forecast.ofPick(origin, head, keep, again)
                        .excusing(world.ifExpired(commit))
                        .excusing(world.ifExpired(commit.parent().orElseThrow())))));
  }

  void restore(String branch, Version version) {
    play(
        new Request(
            "RESTORE BRANCH %s TO VERSION %d".formatted(branch, version.commit()),
            dice.pick(Ref.MAIN, branch),
            List.of(branch),
            Keep.NEITHER,
            head -> List.of(Forecast.ofRestore(version, head).excusing(world.ifExpired(version)))));
  }

  /** Returns whether it made a commit. */
  private boolean play(Request request) {

    if (dice.oneIn(3)) {
      dryRun(request);
    }
    boolean inTransaction = request.session().equals(request.branch()) && dice.oneIn(5);
    return inTransaction ? runInTransaction(request) : run(request);
  }

  private void dryRun(Request request) {
    Outcome outcome =
        world.run(
            world.anyNode(),
            request.session(),
            request.sql() + " DRY RUN" + request.keep().sql(),
            Meanwhile.UPKEEP);
    world.settle(outcome);
    Forecast forecast = request.forecasts().apply(model.head(request.branch())).get(0);
    Forecast allowed =
        forecast.merge().isEmpty() ? forecast.excusing(Set.of(Forecast.REFUSED)) : forecast;
    if (outcome.succeededOr(allowed.excuses())) {
      assertThat(forecast.merge()).as("a dry run in spite of %s", forecast).isPresent();
      List<String> rows = outcome.reply().rows();
      forecast.checkDryRun(rows);
      world.log.saw(rows.isEmpty() ? Sight.DRY_RUN_CLEAN : Sight.DRY_RUN_WITH_CONFLICTS);
    }
  }

  private boolean run(Request request) {
    Node node = world.anyNode();
    String sql = request.sql() + request.keep().sql();
    return judge(
        request,
        world.race(
            node,
            request.session() + "> " + sql,
            () -> node.run(request.session(), sql),
            () -> run(request)),
        Set.of());
  }

  /** The result can be read before the COMMIT, which may lose to another user's commit. */
  private boolean runInTransaction(Request request) {
    Node node = world.anyNode();
    String prompt = request.branch() + " s" + world.edits.fresh() + "> ";
    int jumps = world.jumps();
    try (SqlClient client = new SqlClient(node.lake, request.branch())) {
      Function<String, Outcome> step =
          sql -> world.attempt(node, prompt + sql, Meanwhile.NOTHING, () -> client.run(sql));
      if (!step.apply("BEGIN").succeededOr(Set.of()) || !world.isFree(node)) {
        return false;
      }
      Outcome staged = step.apply(request.sql() + request.keep().sql());
      world.settle(staged);
      if (staged.reply().failed() || !world.isFree(node)) {
        return staged.reply().failed() && judge(request, staged, Set.of());
      }
      Version head = model.head(request.branch());
      Forecast forecast =
          find(request.forecasts().apply(head), each -> each.code().isEmpty(), staged);
      for (ModelTable table : forecast.merge().orElseThrow().over(head.tables()).values()) {
        Outcome read = step.apply("SELECT * FROM " + table.name());
        if (!read.succeededOr(Set.of()) || !world.isFree(node)) {
          return false;
        }
        assertThat(read.reply().rows()).as("the transaction's rows").isEqualTo(table.lines());
      }
      Outcome outcome =
          world.race(node, prompt + "COMMIT", () -> client.run("COMMIT"), () -> run(request));
      Set<String> excuses = new HashSet<>(world.ifOverdue(jumps));
      if (model.commits().stream()
          .anyMatch(later -> later.commit() > outcome.began() && !later.upkeep())) {
        excuses.add(Reply.CONFLICT);
      }
      outcome.commit().ifPresent(unused -> world.log.saw(Sight.COMMIT_OF_A_TRANSACTION));
      return judge(request, outcome, excuses);
    }
  }

  private boolean judge(Request request, Outcome outcome, Set<String> excuses) {
    String branch = request.branch();
    if (outcome.disturbed() && outcome.reply().failed()) {
      world.log.saw(Sight.FAULT);
    }
    if (outcome.commit().isPresent()) {
      judgeCommit(request, outcome);
      model
          .head(branch)
          .tables()
          .values()
          .forEach(table -> audit.present(new Target(branch, table)));
      return true;
    }
    String code = outcome.reply().code();
    if (!request.refs().stream().allMatch(model::hasRef)
        && (NO_BRANCH.contains(code) || !model.hasRef(branch))) {
      return false;
    }
    // It may have read any head that the branch had meanwhile.
    List<Forecast> forecasts =
        model.head(branch).since(outcome.began()).stream()
            .flatMap(head -> request.forecasts().apply(head).stream())
            .toList();
    if (!(outcome.disturbed() && outcome.reply().failed()) && !excuses.contains(code)) {
      Forecast forecast = find(forecasts, each -> each.allows(code, false), outcome);
      if (forecast.code().equals(code)) {
        Sight.of(forecast, request.keep(), false, model).forEach(world.log::saw);
      }
    }
    return false;
  }

  /** Like any statement, it may have been worked out on an earlier head than it landed on. */
  private void judgeCommit(Request request, Outcome outcome) {
    assertThat(model.hasRef(request.branch())).as("whether the commit's branch exists").isTrue();
    Version head = model.head(request.branch());
    List<Forecast> forecasts =
        head.since(outcome.began()).stream()
            .flatMap(read -> request.forecasts().apply(read).stream())
            .flatMap(each -> each.committedOn(head).stream())
            .toList();
    Predicate<Forecast> fits =
        each -> each.allows("", true) && world.records(outcome, each.origin());
    Forecast forecast =
        forecasts.stream()
            .filter(fits)
            .filter(each -> forecasts.size() == 1 || isShown(each, request.branch()))
            .findFirst()
            .orElseGet(() -> find(forecasts, fits, outcome));
    Sight.of(forecast, request.keep(), true, model).forEach(world.log::saw);
    if (!head.upkeep() && head.commit() > outcome.began()) {
      world.log.saw(Sight.MERGE_BESIDE_A_COMMIT);
    }
    SortedMap<String, ModelTable> tables = forecast.merge().orElseThrow().over(head.tables());
    tables.replaceAll((name, table) -> asSuccessor(table, head.table(name), forecast.origin()));
    world.settle(outcome, request.branch(), tables, Optional.of(forecast.origin()));
  }

  private boolean isShown(Forecast forecast, String branch) {
    Version head = forecast.head();
    return forecast.merge().orElseThrow().over(head.tables()).values().stream()
        .allMatch(
            table ->
                world
                    .anyNode()
                    .run(branch, "SELECT * FROM " + table.name())
                    .rows()
                    .equals(table.lines()));
  }

  private static Forecast find(
      List<Forecast> forecasts, Predicate<Forecast> fits, Outcome outcome) {
    return forecasts.stream()
        .filter(fits)
        .findFirst()
        .orElseThrow(
            () ->
                new AssertionError(
                    "expected one of %s, but got %s with %s"
                        .formatted(
                            forecasts,
                            outcome.reply(),
                            outcome.commit().isPresent() ? "a commit" : "no commit")));
  }

  /**
   * Gives a merged table the rows' identities and the marks that open transactions are judged by.
   */
  private ModelTable asSuccessor(ModelTable merged, Optional<ModelTable> target, Origin origin) {
    if (TableMerge.same(Optional.of(merged), target)) {
      return target.orElseThrow();
    } else if (target.isEmpty() || merged.has(Event.CREATED, target.get())) {
      return merged.marked(Event.RESTORED, world.edits.fresh());
    }
    ModelTable next = target.get().becoming(merged, world.edits::fresh);
    if (!next.isDefinedAs(target.get())) {
      next =
          next.marked(Event.REDEFINED, world.edits.fresh())
              .marked(Event.REFITTED, world.edits.fresh());
    }
    return next.marked(
        origin.kind() == Kind.RESTORE ? Event.RESTORED : Event.BLURRED, world.edits.fresh());
  }
}
