package dev.tarn.engine.query;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.guard.Policy;
import dev.tarn.common.Quoting;
import dev.tarn.dialect.SqlFunction;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.govern.Restriction;
import dev.tarn.engine.govern.Rule;
import dev.tarn.table.Table;
import dev.tarn.table.View;
import dev.tarn.table.schema.TableColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** All that has decided which rows a pipeline's queries give, as the gate came upon it. */
public final class Ingredients {
  /** These answer by the rules alone, but in ways that are not followed here. */
  private static final Set<String> BY_THE_RULES = Set.of("pg_has_role", "session_user");

  private final List<Input> inputs = new ArrayList<>();
  private final List<Supplier<Object>> definitions = new ArrayList<>();
  private final Set<String> functions = new TreeSet<>();
  private final Set<String> properties = new TreeSet<>();
  private boolean anyProperty;
  private boolean faultyRule;

  /**
   * A version of a table or view that was read.
   *
   * @param byRule whether a policy, a mask or a share's predicate read it, and so did at the head
   *     of main
   */
  public record Input(Entry entry, CatalogSnapshot snapshot, boolean byRule) {}

  static boolean followsFromRules(String function) {
    return BY_THE_RULES.contains(function);
  }

  void read(Context context, Entry entry, Scope scope) {
    inputs.add(
        new Input(
            entry,
            scope.past().orElseGet(() -> context.transaction().snapshot()),
            scope.isInRule()));
  }

  void under(Restriction restriction, List<TableColumn> seen) {
    Table table = restriction.table();
    definitions.add(
        () ->
            List.of(
                table.entry().id(),
                table.generation(),
                table.definition().columns().stream()
                    .map(column -> List.of(column.id(), column.type()))
                    .toList(),
                table.fieldIds().stream().map(id -> List.of(id, table.pathOf(id))).toList(),
                seen.stream().map(column -> List.of(column.id(), column.name())).toList(),
                restriction.rows().using(Policy.Action.SELECT),
                sorted(restriction.masks().entrySet().stream())));
  }

  void through(Entry entry, View view) {
    definitions.add(
        () ->
            List.of(
                entry.id(),
                view.sql(),
                view.columns(),
                sorted(
                    view.relations().entrySet().stream()
                        .map(
                            each ->
                                List.of(
                                    each.getKey(),
                                    each.getValue().object(),
                                    each.getValue().columns())))));
  }

  /** Anything else that has a say. */
  void note(Object circumstance) {
    definitions.add(() -> circumstance);
  }

  /** A rule that could not be evaluated for this reader. */
  void noteFaulty(Rule rule) {
    note(rule);
    faultyRule = true;
  }

  /** Whether a rule has failed, perhaps for want of an object of main that is then no input. */
  public boolean hasFaultyRule() {
    return faultyRule;
  }

  /** The same function, which notes what it is asked about the user. */
  SqlFunction watching(String name, SqlFunction function) {
    functions.add(name);
    if (!name.equals("user_property")) {
      return function;
    }
    return arguments -> {
      arguments.forEach(
          argument ->
              argument.constant().ifPresentOrElse(properties::add, () -> anyProperty = true));
      return function.expand(arguments);
    };
  }

  public List<Input> inputs() {
    return inputs.stream().distinct().toList();
  }

  /**
   * It is the same for two users only if steady queries give both the same rows of the same tables.
   */
  public String text(Context context) {
    Rights user = context.rights();
    boolean personal = anyProperty || functions.stream().anyMatch(BY_THE_RULES::contains);
    return List.of(
            definitions.stream().map(Supplier::get).toList(),
            properties.stream()
                .map(name -> Quoting.literal(name) + user.property(name).map(Quoting::literal))
                .toList(),
            functions.contains("current_user") ? Quoting.literal(user.user()) : "",
            personal ? List.of(user.role().id(), user.rules().version()) : "",
            context.timeZone())
        .toString();
  }

  private static List<String> sorted(Stream<?> items) {
    return items.map(Object::toString).sorted().toList();
  }
}
