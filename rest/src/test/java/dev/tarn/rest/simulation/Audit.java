package dev.tarn.rest.simulation;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.catalog.Ref;
import dev.tarn.rest.simulation.ModelLake.Version;
import dev.tarn.rest.simulation.World.Meanwhile;
import dev.tarn.rest.simulation.World.Outcome;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The steps that hold SQL's answers to the model's. */
final class Audit {
  private final World world;
  private final ModelLake model;

  Audit(World world) {
    this.world = world;
    this.model = world.model;
  }

  void present(Target target) {
    expect(target.ref(), "SELECT * FROM " + target.table().name(), target.table().lines(), Set::of);
  }

  void anyCommit() {
    past(List.of(world.dice.pick(model.commits())));
  }

  /** Each commit gives its rows, or if the model lets it expire, says that it has. */
  void everyCommit() {
    List<Version> retained = model.commits().stream().filter(model::retains).toList();
    past(retained);
    model.commits().stream()
        .filter(version -> !model.retains(version))
        .forEach(version -> past(List.of(version)));
  }

  /** One query reads them all, since most of the cost is the statement's. */
  private void past(List<Version> versions) {
    List<String> queries = new ArrayList<>();
    List<String> expected = new ArrayList<>();
    for (Version version : versions) {
      for (ModelTable table : version.tables().values()) {
        String label = table.name() + "@" + version.commit();
        queries.add(
            "SELECT concat_ws('|', '%s', %s) FROM %s AT (VERSION => %d)"
                .formatted(
                    label,
                    table.fields().stream()
                        .map(field -> "coalesce(" + field.name() + "::text, 'NULL')")
                        .collect(joining(", ")),
                    table.name(),
                    version.commit()));
        table.lines().forEach(line -> expected.add(label + "|" + line));
      }
    }
    if (!queries.isEmpty()) {
      expect(
          Ref.MAIN,
          String.join(" UNION ALL ", queries),
          expected.stream().sorted().toList(),
          () -> world.ifExpired(versions.get(0)));
    }
  }

  /** Each commit's changes are the difference between the model's rows before it and after it. */
  void changes(Target target, boolean all) {
    String name = target.table().name();
    List<Version> range =
        model.head(target.ref()).ancestry().stream()
            .takeWhile(
                version -> version.parent().isPresent() && (!all || model.retainsUnbroken(version)))
            // The model does not say which column of a replacement continues which.
            .takeWhile(
                version ->
                    version
                        .table(name)
                        .filter(table -> table.has(ModelTable.Event.CREATED, target.table()))
                        .isEmpty())
            .toList();
    if (range.isEmpty()) {
      return;
    }
    int newest = all ? 0 : world.dice.below(1 + world.dice.below(range.size()));
    range =
        range.subList(
            newest, all ? range.size() : newest + 1 + world.dice.below(range.size() - newest));
    Optional<ModelTable> last = range.get(0).table(name);
    if (last.isPresent()) {
      List<Version> needed = range;
      expect(
          target.ref(),
          "SELECT * FROM table_changes('%s', %d, %d)"
              .formatted(name, range.get(range.size() - 1).commit(), range.get(0).commit()),
          range.stream()
              .limit(range.size() - 1L)
              .flatMap(version -> changesOf(version, last.get()))
              .sorted()
              .toList(),
          () -> needed.stream().allMatch(model::retainsUnbroken) ? Set.of() : Set.of(Reply.EXPIRED),
          Audit::unpairedAmongDuplicates);
    }
  }

  private static Stream<String> changesOf(Version version, ModelTable shape) {
    Function<Version, List<String>> lines =
        at -> at.table(shape.name()).map(table -> table.linesUnder(shape)).orElse(List.of());
    List<String> removed = new ArrayList<>(lines.apply(version.parent().orElseThrow()));
    List<String> added = new ArrayList<>(lines.apply(version));
    added.removeIf(removed::remove);
    BiPredicate<String, List<String>> paired =
        (line, others) ->
            shape.keyed()
                && others.stream()
                    .anyMatch(other -> other.startsWith(line.substring(0, line.indexOf('|') + 1)));
    return Stream.concat(
        removed.stream()
            .map(
                line ->
                    line
                        + "|"
                        + version.commit()
                        + (paired.test(line, added) ? "|update_before" : "|delete")),
        added.stream()
            .map(
                line ->
                    line
                        + "|"
                        + version.commit()
                        + (paired.test(line, removed) ? "|update_after" : "|insert")));
  }

  /** Where a commit changes several rows of one key, nothing says which of them are a pair. */
  private static List<String> unpairedAmongDuplicates(List<String> changes) {
    Function<String, String> keyAndCommit = line -> line.replaceAll("\\|.*(\\|\\d+)\\|\\w+$", "$1");
    List<String> all = changes.stream().map(keyAndCommit).toList();
    return changes.stream()
        .map(
            line ->
                Collections.frequency(all, keyAndCommit.apply(line)) > 2
                    ? line.replace("update_before", "delete").replace("update_after", "insert")
                    : line)
        .sorted()
        .toList();
  }

  private void expect(String ref, String sql, List<String> rows, Supplier<Set<String>> errors) {
    expect(ref, sql, rows, errors, UnaryOperator.identity());
  }

  private void expect(
      String ref,
      String sql,
      List<String> rows,
      Supplier<Set<String>> errors,
      UnaryOperator<List<String>> comparable) {
    Outcome outcome = world.run(world.anyNode(), ref, sql, Meanwhile.UPKEEP);
    world.settle(outcome);
    if (outcome.succeededOr(errors.get())) {
      assertThat(comparable.apply(outcome.reply().rows()))
          .as("the rows")
          .containsExactlyElementsOf(comparable.apply(rows));
    }
  }

  void files() {
    assertThat(world.anyNode().lake.check().problems()).as("tarn check").isEmpty();
  }
}
