package dev.tarn.engine.query;

import dev.tarn.dialect.SessionClock;
import dev.tarn.dialect.syntax.Markers;
import dev.tarn.duck.tree.Expression;
import dev.tarn.duck.tree.QueryTree;
import dev.tarn.duck.tree.TableReference;
import dev.tarn.engine.govern.MaskFunctions;
import dev.tarn.table.View;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What the queries of one gate have depended on. It tells them the time, to learn if they ask. */
final class Influences implements SessionClock {

  private static final String CLOCK = "reads the time, as now() does";
  private static final Set<String> UNSTEADY =
      Set.of(
          "random",
          "gen_random_uuid",
          "uuid_generate_v4",
          "uuid",
          "uuidv4",
          "uuidv7",
          "clock_timestamp",
          "timeofday",
          "pg_sleep");

  /** These tell only who the user is. */
  private static final Set<String> STEADY =
      Set.of(
          "current_user",
          "user_property",
          "current_database",
          "current_catalog",
          MaskFunctions.HASH);

  private final SessionClock clock;
  private final List<Bound> queries = new ArrayList<>();
  private final Set<String> registered = new LinkedHashSet<>();
  private final Ingredients ingredients = new Ingredients();
  private boolean readClock;

  /** The query of a statement, a view or a rule. */
  record Bound(QueryTree tree, Scope scope) {}

  Influences(SessionClock clock) {
    this.clock = clock;
  }

  void note(QueryTree tree, Scope scope) {
    queries.add(new Bound(tree, scope));
  }

  /** Notes a function or a cast that can read the session or the catalog. */
  void noteRegistered(String name) {
    registered.add(name);
  }

  Ingredients ingredients() {
    return ingredients;
  }

  List<Bound> queries() {
    return List.copyOf(queries);
  }

  /**
   * Why the same user may get other rows although no table, view or rule has changed. It completes
   * "the query".
   */
  Optional<String> unsteadiness() {
    return unsteadiness(STEADY::contains);
  }

  /** As {@link #unsteadiness()}, for one who also sees each change of any rule. */
  Optional<String> unsteadinessUnderOneVersionOfRules() {
    return unsteadiness(name -> STEADY.contains(name) || Ingredients.followsFromRules(name));
  }

  private Optional<String> unsteadiness(Predicate<String> steady) {
    if (readClock) {
      return Optional.of(CLOCK);
    }
    return Stream.concat(
            registered.stream().filter(steady.negate()).map(name -> "calls " + name + "()"),
            queries.stream().flatMap(Influences::unsteadiness))
        .findFirst();
  }

  /** As {@link #unsteadiness()}, but only for the clock and for chance. */
  Optional<String> volatility() {
    return readClock
        ? Optional.of(CLOCK)
        : queries.stream().flatMap(query -> unsteadyCalls(query.tree())).findFirst();
  }

  private static Stream<String> unsteadyCalls(QueryTree tree) {
    return Stream.concat(tree.expressions().stream(), tree.functionScans().stream())
        .flatMap(each -> each instanceof Expression.Call call ? Stream.of(call) : Stream.empty())
        .map(call -> Markers.strip(Markers.CALLED, call.name()))
        .filter(UNSTEADY::contains)
        .map(name -> "calls " + name + "()");
  }

  private static Stream<String> unsteadiness(Bound query) {
    Stream<String> reads =
        query.tree().tableReferences().stream()
            .flatMap(reference -> unsteadiness(reference, query.scope()).stream());
    Stream<String> samples = query.tree().samples().stream().map(unused -> "takes a random sample");
    return Stream.of(unsteadyCalls(query.tree()), samples, reads).flatMap(each -> each);
  }

  private static Optional<String> unsteadiness(TableReference reference, Scope scope) {
    Optional<View.Binding> binding = scope.bindings().map(names -> names.get(reference.name()));
    if (binding.filter(bound -> bound.object().isRemote()).isPresent()) {
      return Optional.of("reads another catalog, whose changes the lake does not see");
    } else if (reference.at().isPresent() || reference.changesAfter().isPresent()) {
      return Optional.of("reads another version or the changes of a table");
    }
    return binding.isPresent() ? Optional.empty() : Optional.of("reads a system relation");
  }

  @Override
  public Instant transactionStart() {
    readClock = true;
    return clock.transactionStart();
  }

  @Override
  public Instant statementStart() {
    readClock = true;
    return clock.statementStart();
  }

  @Override
  public ZoneId timeZone() {
    return clock.timeZone();
  }
}
