package dev.tarn.pipeline.mirror.tables;

import dev.tarn.catalog.guard.Guards;
import dev.tarn.catalog.guard.Label;
import dev.tarn.catalog.guard.Spot;
import dev.tarn.common.SqlType;
import dev.tarn.engine.ddl.Dependents;
import dev.tarn.engine.govern.Spots;
import dev.tarn.engine.govern.Succession;
import dev.tarn.pipeline.mirror.source.MirrorName;
import dev.tarn.pipeline.mirror.source.SourceColumn;
import dev.tarn.pipeline.mirror.state.Mapping;
import dev.tarn.table.Table;
import dev.tarn.table.schema.DefinitionEditor;
import dev.tarn.table.schema.TableColumn;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Gives a table and its history the columns of a source's shape. A column keeps its field id unless
 * its type changes for good, so the rules that are bound to it keep holding.
 */
public record Fitting(Pair pair, MirrorName mirror) {
  /** Returns the mapping with the fields that the tables then have. It changes no row. */
  public Mapping columns(Mapping mapping, boolean mayRetype) {
    Map<String, Integer> fields = align(pair.table(), mapping, mapping.fields(), false, mayRetype);
    return mapping.withFields(
        fields,
        pair.history()
            .map(history -> align(history, mapping, mapping.historyFields(), true, true))
            .orElse(Map.of()));
  }

  private Map<String, Integer> align(
      Table table,
      Mapping mapping,
      Map<String, Integer> fields,
      boolean isHistory,
      boolean mayRetype) {
    Map<Integer, TableColumn> others = new LinkedHashMap<>();
    table.definition().columns().forEach(column -> others.put(column.id(), column));
    Map<SourceColumn, TableColumn> kept = new LinkedHashMap<>();
    for (SourceColumn column : mapping.columns()) {
      TableColumn present = others.get(fields.get(column.id()));
      Retyping retyping =
          present == null ? Retyping.REWRITE : Retyping.of(present.type(), column.type());
      if (present != null && retyping == Retyping.INCOMPATIBLE && !mayRetype) {
        throw Retyping.halt(mirror, mapping.shape(), column, present.type());
      } else if (present != null && retyping.compareTo(Retyping.WIDEN) <= 0) {
        kept.put(column, present);
        others.remove(present.id());
      }
    }
    others.values().removeIf(column -> isHistory && Pair.HISTORY.contains(column.column()));
    Table aligned = table;
    if (kept.size() < mapping.columns().size()
        || (!isHistory && !others.isEmpty())
        || kept.entrySet().stream()
            .anyMatch(
                both ->
                    isRenamed(both.getKey(), both.getValue())
                        || isWidened(both.getKey(), both.getValue()))) {
      aligned =
          edit(
              table, editor -> change(editor, mapping.columns(), kept, others.values(), isHistory));
    }
    Map<String, Integer> ids = new HashMap<>();
    for (SourceColumn column : mapping.columns()) {
      ids.put(column.id(), aligned.fieldId(List.of(column.name())).orElseThrow());
    }
    return ids;
  }

  private static boolean isRenamed(SourceColumn column, TableColumn present) {
    return !column.name().equals(present.name());
  }

  private static boolean isWidened(SourceColumn column, TableColumn present) {
    return Retyping.of(present.type(), column.type()) == Retyping.WIDEN;
  }

  /** Names are given up before any is taken, since columns may have swapped theirs. */
  private static void change(
      DefinitionEditor editor,
      List<SourceColumn> wanted,
      Map<SourceColumn, TableColumn> kept,
      Collection<TableColumn> gone,
      boolean keepsGone) {
    List<String> goneNames = new ArrayList<>();
    for (TableColumn column : gone) {
      boolean taken =
          wanted.stream().anyMatch(other -> other.name().equalsIgnoreCase(column.name()));
      goneNames.add(taken ? aside(column) : column.name());
      if (taken) {
        editor.renameColumn(List.of(column.name()), aside(column));
      }
    }
    kept.forEach(
        (column, present) -> {
          if (isRenamed(column, present)) {
            editor.renameColumn(List.of(present.name()), aside(present));
          }
        });
    for (SourceColumn column : wanted) {
      TableColumn present = kept.get(column);
      if (present == null) {
        editor.addColumn(List.of(column.name()), column.type(), Optional.empty());
      } else if (isRenamed(column, present)) {
        editor.renameColumn(List.of(aside(present)), column.name());
      }
      if (present != null && isWidened(column, present)) {
        editor.widenColumn(List.of(column.name()), column.type());
      }
    }
    if (!keepsGone) {
      goneNames.forEach(name -> editor.dropColumn(List.of(name)));
    }
  }

  private static String aside(TableColumn column) {
    return column.name() + "__" + column.id();
  }

  /** Gives the table the source's key, where Iceberg allows it. Its columns are aligned. */
  public void key(Mapping mapping) {
    List<TableColumn> columns = pair.columns(mapping);
    List<TableColumn> key = mapping.key().stream().map(columns::get).toList();
    List<String> names =
        key.stream().allMatch(column -> mayBeKey(column.type()))
            ? key.stream().map(TableColumn::name).toList()
            : List.of();
    List<String> required =
        columns.stream().filter(TableColumn::notNull).map(TableColumn::name).toList();
    if (!Set.copyOf(names).equals(Set.copyOf(pair.table().definition().primaryKey()))
        || !names.containsAll(required)) {
      edit(
          pair.table(),
          editor -> {
            editor.setPrimaryKey(names);
            required.stream()
                .filter(name -> !names.contains(name))
                .forEach(name -> editor.setNotNull(name, false));
          });
    }
  }

  private static boolean mayBeKey(SqlType type) {
    return !(type instanceof SqlType.ArrayOf)
        && type != SqlType.Simple.REAL
        && type != SqlType.Simple.DOUBLE;
  }

  private Table edit(Table table, Consumer<DefinitionEditor> edit) {
    pair.context().rights().requireOwner(table.entry());
    Table edited = table.edit(edit);
    pair.context().transaction().update(edited);
    return edited;
  }

  /** Runs a change of the tables on main, and has their rules and views follow it. */
  public Mapping guarding(Mapping present, Supplier<Mapping> change) {
    Table before = pair.table();
    Optional<Table> historyBefore = pair.history();
    Mapping mapping = change.get();
    follow(before, pair.table());
    carry(before, present.fields(), pair.table(), mapping.fields());
    historyBefore.ifPresent(
        earlier -> {
          Table history = pair.history().orElseThrow();
          follow(earlier, history);
          carry(earlier, present.historyFields(), history, mapping.historyFields());
          for (TableColumn old : earlier.definition().columns()) {
            history.definition().columns().stream()
                .filter(
                    column ->
                        column.name().equalsIgnoreCase(old.name())
                            && earlier.pathOf(column.id()).isEmpty()
                            && !mapping.historyFields().containsValue(old.id()))
                .forEach(
                    heir -> Succession.succeeded(pair.context(), history, old.id(), heir.id()));
          }
        });
    return mapping;
  }

  /** The source's id tells which column is which, where neither field id nor name does. */
  private void carry(
      Table before, Map<String, Integer> earlier, Table after, Map<String, Integer> later) {
    later.forEach(
        (column, field) -> {
          Integer old = earlier.get(column);
          if (old != null
              && !(old.equals(field) && before.pathOf(old).equals(after.pathOf(field)))) {
            Succession.became(pair.context(), before, old, after, field);
          }
        });
  }

  private void follow(Table before, Table after) {
    if (!before.definition().columns().equals(after.definition().columns())) {
      Succession.replaced(pair.context(), before, after);
      Dependents.follow(pair.context(), before);
      after.definition().columns().stream()
          .filter(column -> before.pathOf(column.id()).isEmpty())
          .forEach(column -> inherit(after, column));
    }
  }

  /**
   * A rule whose column is gone waits for one of its name, which a source may spell in another
   * case.
   */
  private void inherit(Table table, TableColumn column) {
    Guards guards = Guards.of(pair.context().rules(), table.entry().id());
    Stream.concat(
            guards.masks().stream().flatMap(mask -> mask.spot().stream()),
            guards.labels().stream().map(Label::spot))
        .filter(
            spot ->
                Spots.find(table, spot).isEmpty()
                    && String.join(".", Spots.shown(table, spot)).equalsIgnoreCase(column.name()))
        .map(Spot::field)
        .distinct()
        .forEach(field -> Succession.succeeded(pair.context(), table, field, column.id()));
  }
}
