package dev.tarn.pipeline.mirror.state;

import static java.util.stream.Collectors.toSet;

import dev.tarn.pipeline.mirror.source.SourceColumn;
import dev.tarn.pipeline.mirror.source.SourceTable;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * How the columns of a source's table map to the lake's. Maps and sets hold the source's ids.
 *
 * @param except a column that ever has one of these names is excluded from then on
 * @param declaredKey what KEY named, if anything
 * @param fields the field ids in the table
 * @param historyFields the field ids in its history
 */
public record Mapping(
    SourceTable shape,
    Set<String> except,
    Set<String> excluded,
    List<String> declaredKey,
    Map<String, Integer> fields,
    Map<String, Integer> historyFields) {
  /** That of a table which the lake does not have yet. The key is given by names. */
  public static Mapping of(SourceTable shape, Set<String> except, List<String> key) {
    return new Mapping(shape, except, Set.of(), idsOf(shape, key.stream()), Map.of(), Map.of())
        .reshaped(shape);
  }

  /** The columns that reach the lake. */
  public List<SourceColumn> columns() {
    return shape.columns().stream().filter(column -> !excluded.contains(column.id())).toList();
  }

  /**
   * The places of the key's columns among {@link #columns}. There are none if the lake lacks one.
   */
  public List<Integer> key() {
    List<String> ids = columns().stream().map(SourceColumn::id).toList();
    List<String> key =
        !declaredKey.isEmpty() && ids.containsAll(declaredKey) ? declaredKey : shape.key();
    return ids.containsAll(key) ? key.stream().map(ids::indexOf).toList() : List.of();
  }

  /** Whether the source's own key does not serve to find a row in the lake. */
  public boolean needsWholeOldRows() {
    List<SourceColumn> columns = columns();
    Set<String> key = key().stream().map(place -> columns.get(place).id()).collect(toSet());
    return key.isEmpty() || !key.equals(Set.copyOf(shape.key()));
  }

  /** The same table in a later shape. Its new columns have no fields yet. */
  public Mapping reshaped(SourceTable later) {
    Set<String> more = new TreeSet<>(excluded);
    more.addAll(idsOf(later, except.stream()));
    return new Mapping(later, except, more, declaredKey, fields, historyFields);
  }

  /** Another table in this one's place, whose columns are matched by name. */
  public Mapping succeededBy(SourceTable other) {
    Set<String> names = new TreeSet<>(except);
    namesOf(excluded).forEach(names::add);
    UnaryOperator<Map<String, Integer>> carried =
        ids -> {
          Map<String, Integer> matched = new HashMap<>();
          ids.forEach(
              (id, field) ->
                  idsOf(other, namesOf(List.of(id))).forEach(heir -> matched.put(heir, field)));
          return matched;
        };
    List<String> key = idsOf(other, namesOf(declaredKey));
    return new Mapping(
            other,
            names,
            Set.of(),
            key.size() == declaredKey.size() ? key : List.of(),
            carried.apply(fields),
            carried.apply(historyFields))
        .reshaped(other);
  }

  /**
   * The columns that another table in this one's place may have under a new name: those that it
   * lacks, if it has gained any.
   */
  public List<SourceColumn> perhapsRenamedIn(SourceTable other) {
    Mapping successor = succeededBy(other);
    return successor.columns().stream()
            .allMatch(column -> successor.fields.containsKey(column.id()))
        ? List.of()
        : shape.columns().stream()
            .filter(column -> idsOf(other, Stream.of(column.name())).isEmpty())
            .toList();
  }

  public Mapping withFields(Map<String, Integer> inTable, Map<String, Integer> inHistory) {
    return new Mapping(shape, except, excluded, declaredKey, inTable, inHistory);
  }

  private Stream<String> namesOf(Collection<String> ids) {
    return ids.stream().flatMap(id -> shape.column(id).stream()).map(SourceColumn::name);
  }

  // The lake cannot tell columns apart by case, and MySQL does not.
  private static List<String> idsOf(SourceTable table, Stream<String> names) {
    return names
        .flatMap(
            name -> table.columns().stream().filter(column -> column.name().equalsIgnoreCase(name)))
        .map(SourceColumn::id)
        .toList();
  }
}
