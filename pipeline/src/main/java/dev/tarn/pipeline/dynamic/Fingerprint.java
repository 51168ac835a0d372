package dev.tarn.pipeline.dynamic;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.access.Grant;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.access.RoleValues;
import dev.tarn.catalog.access.Securable;
import dev.tarn.catalog.guard.Policy;
import dev.tarn.common.Digest;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.context.Resources;
import dev.tarn.engine.govern.Labels;
import dev.tarn.engine.govern.Restriction;
import dev.tarn.table.Table;
import dev.tarn.table.View;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Digests of all that a steady query's answer depends on, but for the rows of its tables.
 *
 * @param labels those of its tables, which change no row but must follow
 * @param purged when rows last left the past of one of its tables, which no change feed shows
 */
record Fingerprint(String columns, String views, String rules, String labels, long purged) {
  static final String PURGED = "rows have been purged from a source";

  /** Differs from any that is taken. */
  static final Fingerprint NONE = new Fingerprint("", "", "", "", 0);

  /** {@code objects} are the tables and views that the query and its rules read. */
  static Fingerprint of(
      Resources lake, Rights owner, Vantage vantage, Collection<ObjectId> objects) {
    List<Entry> entries =
        objects.stream()
            .distinct()
            .sorted(Comparator.comparingLong(ObjectId::value))
            .flatMap(id -> vantage.of(id).live(id).stream())
            .toList();
    List<Object> columns = new ArrayList<>();
    List<Object> views = new ArrayList<>();
    List<Object> labels = new ArrayList<>();
    List<Object> rules = new ArrayList<>(List.of(identity(owner), grants(owner, entries)));
    for (Entry entry : entries) {
      if (entry.kind() == Entry.Kind.VIEW) {
        View view = lake.warehouse().view(entry);
        views.add(List.of(entry.id(), view.sql(), view.columns(), bindings(view)));
        rules.add(
            grants(
                owner.asOwnerOf(entry),
                entries.stream().filter(read -> view.reads().contains(read.id())).toList()));
      } else {
        Table table = lake.warehouse().table(entry);
        table
            .definition()
            .columns()
            .forEach(column -> columns.add(List.of(entry.id(), column.id(), column.type())));
        columns.add(fields(table));
        labels.add(sorted(Labels.of(owner.rules(), table).entrySet().stream()));
        Restriction restriction = Restriction.of(owner, lake, table);
        if (!restriction.isNone()) {
          rules.add(
              List.of(
                  entry.id(),
                  restriction.rows().using(Policy.Action.SELECT),
                  sorted(restriction.masks().entrySet().stream())));
        }
      }
    }
    return new Fingerprint(
        digest(columns),
        digest(views),
        digest(rules),
        digest(labels),
        objects.stream().mapToLong(lake.catalog().erasures()::of).max().orElse(0));
  }

  /** A field that is dropped and added again leaves its column's type as it was, but no values. */
  private static List<String> fields(Table table) {
    return table.fieldIds().stream()
        .map(id -> id + " " + table.pathOf(id).orElseThrow().stream().skip(1).toList())
        .toList();
  }

  private static Object identity(Rights owner) {
    return List.of(
        owner.role().id(),
        owner.user(),
        sorted(
            owner.grantees().stream()
                .map(role -> new TreeMap<>(RoleValues.PROPERTIES.of(owner.rules(), role)))
                .filter(properties -> !properties.isEmpty())));
  }

  /** Of the objects that the reader may not read whole, the columns that they may. */
  private static Object grants(Rights reader, List<Entry> entries) {
    return entries.stream()
        .filter(entry -> !reader.holds(Privilege.SELECT, entry))
        .map(
            entry ->
                List.of(
                    entry.id(),
                    sorted(
                        reader
                            .rules()
                            .acl(Securable.of(entry))
                            .grants()
                            .filter(grant -> reader.grantees().contains(grant.grantee()))
                            .map(Grant::column))))
        .toList();
  }

  private static List<String> bindings(View view) {
    return sorted(
        view.relations().entrySet().stream()
            .map(
                each ->
                    List.of(each.getKey(), each.getValue().object(), each.getValue().columns())));
  }

  private static List<String> sorted(Stream<?> items) {
    return items.map(Object::toString).sorted().toList();
  }

  static String digest(Object content) {
    return Digest.of(content.toString());
  }

  /** Why rows that were made under an earlier one must all be made again. */
  Optional<String> differenceFrom(Fingerprint earlier) {
    if (purged != earlier.purged) {
      return Optional.of(PURGED);
    } else if (!views.equals(earlier.views)) {
      return Optional.of("a view that the query reads has changed");
    } else if (!columns.equals(earlier.columns)) {
      return Optional.of("the columns of a source have changed");
    }
    return Optional.of("the owner, or the owner's grants, policies or masks, have changed")
        .filter(unused -> !rules.equals(earlier.rules));
  }
}
