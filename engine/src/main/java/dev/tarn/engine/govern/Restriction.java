package dev.tarn.engine.govern;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.guard.Guards;
import dev.tarn.catalog.guard.Label;
import dev.tarn.catalog.guard.Mask;
import dev.tarn.catalog.guard.Spot;
import dev.tarn.catalog.guard.Subject;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Resources;
import dev.tarn.table.Table;
import dev.tarn.table.schema.TableColumn;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What policies and masks hide of one version of a table from one user. Today's rules hold for
 * every version.
 *
 * @param masks by the path of their field. Of several, none is chosen, and the field is NULL.
 */
public record Restriction(Table table, RowSecurity rows, Map<List<String>, List<Rule>> masks) {
  private static final int MOST_TRIES = 20;

  public static Restriction none(Table table) {
    return new Restriction(table, RowSecurity.OFF, Map.of());
  }

  /** For the user of a statement. */
  public static Restriction of(Context context, Table table) {
    for (int tries = 0; tries < MOST_TRIES; tries++) {
      Rights rights = context.rights();
      Restriction restriction = of(rights, context.lake(), table);
      if (table.entry().isRemote()) {
        new LostColumns(table, rights).refuse();
        new FormerNames(context, table).refuse(rights.holds(Privilege.SELECT, table.entry()));
      }
      if (!rights.rules().isOvertaken() || isExempt(rights, table.entry())) {
        return restriction;
      }
      context.reconsiderRights();
    }
    throw new TarnException(
        ErrorCode.SERIALIZATION_FAILURE, "could not read the rules, since they keep changing");
  }

  public static Restriction of(Rights rights, Resources lake, Table table) {
    Guards own =
        isExempt(rights, table.entry())
            ? Guards.NONE
            : Guards.of(rights.rules(), table.entry().id());
    if (own.equals(Guards.NONE)) {
      return none(table);
    }
    List<RowSecurity.Source> sources = new ArrayList<>();
    if (own.rowSecurity()) {
      sources.add(new RowSecurity.Source(Optional.empty(), own.policies(), List.of(), false));
    }
    Map<List<String>, List<Rule>> masks = new HashMap<>();
    Map<List<String>, List<Rule>> byLabel = new HashMap<>();
    own.masks().stream()
        .filter(mask -> covers(mask, rights))
        .forEach(
            mask ->
                Spots.find(table, mask.spot().orElseThrow())
                    .ifPresent(path -> add(masks, mask, Optional.empty(), path)));
    spotsByLabel(own)
        .forEach(
            (label, spots) -> {
              Guards guards = Guards.of(rights.rules(), new Subject.OfLabel(label));
              List<Optional<List<String>>> columns =
                  spots.stream()
                      .filter(
                          spot ->
                              Spots.find(table, spot).isPresent()
                                  || (guards.rowSecurity() && !isGone(lake, table, spot)))
                      .map(spot -> Spots.find(table, spot))
                      .distinct()
                      .toList();
              if (guards.rowSecurity() && !columns.isEmpty()) {
                sources.add(
                    new RowSecurity.Source(
                        Optional.of(label),
                        guards.policies(),
                        columns,
                        own.labels().stream()
                            .filter(each -> each.name().equals(label))
                            .allMatch(Label::followed)));
              }
              guards.masks().stream()
                  .filter(mask -> covers(mask, rights))
                  .forEach(
                      mask ->
                          columns.stream()
                              .flatMap(Optional::stream)
                              .forEach(path -> add(byLabel, mask, Optional.of(label), path)));
            });
    byLabel.forEach(masks::putIfAbsent);
    return new Restriction(table, new RowSecurity(sources, rights.grantees()), masks);
  }

  /**
   * Whether any rule hides anything of any version of the table. Its files, sizes and counts then
   * tell too much.
   */
  public static boolean appliesTo(Rights rights, Entry table) {
    if (table.kind() != Entry.Kind.TABLE || isExempt(rights, table)) {
      return false;
    }
    Guards own = Guards.of(rights.rules(), table.id());
    return Stream.concat(
                Stream.of(own),
                own.labels().stream()
                    .map(label -> Guards.of(rights.rules(), new Subject.OfLabel(label.name()))))
            .anyMatch(
                guards ->
                    guards.rowSecurity()
                        || guards.masks().stream().anyMatch(mask -> covers(mask, rights)))
        || (!own.labels().isEmpty() && rights.rules().isOvertaken());
  }

  /** Whether the user may know all that the table's files hold. */
  public static boolean seesAll(Rights rights, Entry table) {
    return rights.holds(Privilege.SELECT, table) && !appliesTo(rights, table);
  }

  /** Throws unless {@link #seesAll}. {@code what} is the subject of "would show". */
  public static void requireSeesAll(Rights rights, Entry table, String what) {
    rights.require(Privilege.SELECT, table);
    requireNone(rights, table, what);
  }

  public static void requireNone(Rights rights, Entry table, String what) {
    if (appliesTo(rights, table)) {
      throw new TarnException(
              ErrorCode.INSUFFICIENT_PRIVILEGE,
              "permission denied for table %s: a row policy or a mask applies to you, and %s would show what it hides",
              table.name(),
              what)
          .withHint("Query the table in SQL.");
    }
  }

  /** Superusers and a table's owner see its rows as they are. */
  static boolean isExempt(Rights rights, Entry table) {
    return rights.owns(table);
  }

  static boolean covers(Mask mask, Rights rights) {
    return Collections.disjoint(mask.except(), rights.grantees());
  }

  static Map<String, List<Spot>> spotsByLabel(Guards own) {
    Map<String, List<Spot>> spots = new TreeMap<>();
    own.labels().stream()
        .sorted(Comparator.comparingInt(label -> label.spot().field()))
        .forEach(
            label ->
                spots.computeIfAbsent(label.name(), unused -> new ArrayList<>()).add(label.spot()));
    return spots;
  }

  private static void add(
      Map<List<String>, List<Rule>> masks, Mask mask, Optional<String> label, List<String> path) {
    masks
        .computeIfAbsent(path, unused -> new ArrayList<>())
        .add(new Rule("mask", mask.name(), label, mask.expression(), Optional.of(path)));
  }

  /**
   * A labelled column that main has dropped, or never had, asks nothing of a version without it.
   */
  private static boolean isGone(Resources lake, Table version, Spot spot) {
    Catalog catalog = lake.catalog();
    return catalog
        .at(catalog.refs().find(Ref.MAIN).orElseThrow().commit())
        .live(version.entry().id())
        .filter(head -> Spots.find(lake.warehouse().table(head), spot).isEmpty())
        .isPresent();
  }

  /** For a reader through a share with this predicate. */
  public Restriction narrowedBy(RowCondition predicate) {
    return new Restriction(table, rows.and(predicate), masks);
  }

  public boolean isNone() {
    return !rows.isOn() && masks.isEmpty();
  }

  /**
   * Whether this version's rows can be judged under another's columns. A label's policy ends with
   * its column, and a rule passes to a new column of its own column's name, which has other values.
   */
  public boolean holdsUnder(Table other) {
    Stream<List<String>> namesakes =
        table.definition().columns().stream()
            .map(column -> List.of(column.name()))
            .filter(other::hasField);
    return isNone()
        || Stream.concat(rows.labelledColumns(), namesakes)
            .allMatch(path -> table.fieldId(path).flatMap(other::pathOf).isPresent());
  }

  /** Whether a mask is on this field, or on one within it. */
  public boolean masksWithin(List<String> path) {
    return masks.keySet().stream()
        .anyMatch(
            masked -> masked.size() >= path.size() && masked.subList(0, path.size()).equals(path));
  }

  public boolean masks(TableColumn column) {
    return table.pathOf(column.id()).filter(this::masksWithin).isPresent();
  }

  /** For a statement that cannot heed row policies. */
  public void refuseUnderRowSecurity(String statement, String hint) {
    if (rows.isOn()) {
      throw new TarnException(
              ErrorCode.INSUFFICIENT_PRIVILEGE,
              "permission denied for table %s: %s cannot heed its row-level security",
              table.entry().name(),
              statement)
          .withHint("%s", hint);
    }
  }
}
