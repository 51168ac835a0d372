package dev.tarn.rest.simulation;

import static java.util.stream.Collectors.joining;

import dev.tarn.rest.simulation.ModelTable.Event;
import dev.tarn.rest.simulation.ModelTable.Field;
import dev.tarn.rest.simulation.RowMerge.Change;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The model's three-way merge of one table, which any of the three versions may lack.
 *
 * @param result see {@link #hasResult}
 * @param conflicts the rows or keys in conflict, by kind. Other kinds than of rows have none.
 * @param settled whether a side had to give way
 */
record TableMerge(
    Optional<ModelTable> result, Map<String, List<String>> conflicts, boolean settled) {
  static final String DROPPED = "dropped";
  static final String REPLACED = "replaced";
  static final String DEFINITION = "definition";

  static TableMerge of(
      Optional<ModelTable> base,
      Optional<ModelTable> source,
      Optional<ModelTable> target,
      Keep keep,
      Purpose purpose) {
    if (same(base, source)) {
      return giving(target);
    } else if (base.isPresent()
        && Stream.of(source, target)
            .allMatch(side -> side.isPresent() && !side.get().has(Event.CREATED, base.get()))) {
      return combine(base.get(), source.orElseThrow(), target.orElseThrow(), keep, purpose);
    } else if (same(base, target)) {
      return inPlaceOf(source, target);
    }
    return same(source, target)
        ? giving(target)
        : conflict(source.isEmpty() || target.isEmpty() ? DROPPED : REPLACED);
  }

  /** Whether its result can be a base, which like any version may have a key twice. */
  boolean hasResult() {
    return Set.of(RowMerge.DUPLICATE).containsAll(conflicts.keySet());
  }

  /** Whether the definitions combine and fit, whatever became of the rows. */
  boolean conflictsOnlyInRows() {
    return RowMerge.KINDS.containsAll(conflicts.keySet());
  }

  /** Whether nothing but their histories tells them apart. */
  static boolean same(Optional<ModelTable> one, Optional<ModelTable> other) {
    if (one.isEmpty() || other.isEmpty()) {
      return one.isEmpty() && other.isEmpty();
    }
    return one.get().isDefinedAs(other.get()) && one.get().lines().equals(other.get().lines());
  }

  private static TableMerge combine(
      ModelTable base, ModelTable source, ModelTable target, Keep keep, Purpose purpose) {
    Optional<List<Field>> fields = fields(base, source, target, purpose != Purpose.BRING);
    Optional<Integer> layout = choose(base.layout(), source.layout(), target.layout());
    if (fields.isEmpty() || layout.isEmpty()) {
      return same(Optional.of(base), Optional.of(target))
          ? inPlaceOf(Optional.of(source), Optional.of(target))
          : conflict(DEFINITION);
    }
    ModelTable shape =
        target
            .withFields(fields.get())
            .withFormat(source.format() > base.format() ? source.format() : target.format())
            .marked(Event.PARTITIONED, layout.get());
    // No drop has done away with these, so a change of one is a change of the row.
    List<Field> foreign =
        source.fields().stream()
            .filter(
                field ->
                    purpose != Purpose.REBASE
                        && shape.field(field.id()).isEmpty()
                        && !shape.dropped().contains(field.id()))
            .toList();
    ModelTable wide =
        shape.withFields(Stream.concat(shape.fields().stream(), foreign.stream()).toList());
    Change ours =
        Change.between(base.linesFilledTo(wide), source.linesFilledTo(wide))
            .map(line -> cells(line, wide, field -> !foreign.contains(field)));
    List<String> present = target.linesFilledTo(shape);
    Change theirs = Change.between(base.linesFilledTo(shape), present);
    RowMerge rows =
        shape.keyed()
            ? RowMerge.keyed(ours, theirs, present, keep)
            : RowMerge.keyless(
                ours,
                theirs,
                present,
                purpose == Purpose.REBASE ? unused -> false : indistinct(base, shape, theirs),
                keep);

    Map<String, List<String>> conflicts = new TreeMap<>(rows.conflicts());
    if (purpose != Purpose.REBASE
        && rows.adds()
        && (!foreign.isEmpty() || isWider(source, shape))) {
      conflicts.put(DEFINITION, List.of());
    }
    if (purpose == Purpose.UNDO && losesLaterValues(base, target, shape)) {
      conflicts.put(DROPPED, List.of());
    }
    return new TableMerge(Optional.of(shape.withLines(rows.rows())), conflicts, rows.settled());
  }

  /** Once a column of the base is gone, any row that is like one which the target removed. */
  private static Predicate<String> indistinct(ModelTable base, ModelTable shape, Change theirs) {
    UnaryOperator<String> kept =
        line -> cells(line, shape, field -> base.field(field.id()).isPresent());
    return line ->
        !ids(shape).containsAll(ids(base)) && theirs.map(kept).removed().contains(kept.apply(line));
  }

  private static String cells(String line, ModelTable shape, Predicate<Field> wanted) {
    List<String> cells = List.of(line.split("\\|", -1));
    return shape.fields().stream()
        .filter(wanted)
        .map(field -> cells.get(shape.fields().indexOf(field)))
        .collect(joining("|"));
  }

  private static boolean isWider(ModelTable source, ModelTable shape) {
    return source.fields().stream()
        .filter(field -> field.type().equals("bigint"))
        .flatMap(field -> shape.field(field.id()).stream())
        .anyMatch(field -> field.type().equals("int"));
  }

  private static boolean losesLaterValues(ModelTable base, ModelTable target, ModelTable shape) {
    List<String> later = Change.between(base.linesFilledTo(target), target.lines()).added();
    return target.fields().stream()
        .filter(field -> shape.field(field.id()).isEmpty())
        .anyMatch(
            field ->
                later.stream()
                    .anyMatch(line -> !cells(line, target, field::equals).equals(field.filled())));
  }

  private static List<Integer> ids(ModelTable table) {
    return table.fields().stream().map(Field::id).toList();
  }

  /** The target's, unless the source has another than the base. New ones keep what follows them. */
  private static List<Integer> order(
      List<Integer> base, List<Integer> source, List<Integer> target) {
    List<Integer> old = source.stream().filter(base::contains).filter(target::contains).toList();
    List<Integer> order = new ArrayList<>(target);
    if (!old.equals(base.stream().filter(old::contains).toList())) {
      Iterator<Integer> next = old.iterator();
      order.replaceAll(id -> old.contains(id) ? next.next() : id);
    }
    List<Integer> waiting = new ArrayList<>();
    for (int id : source) {
      if (old.contains(id)) {
        order.addAll(order.indexOf(id), waiting);
        waiting.clear();
      } else if (!target.contains(id)) {
        waiting.add(id);
      }
    }
    order.addAll(waiting);
    return order;
  }

  /** Absent if they do not combine. */
  private static Optional<List<Field>> fields(
      ModelTable base, ModelTable source, ModelTable target, boolean placing) {
    List<Field> fields = new ArrayList<>();
    List<Integer> appended =
        Stream.concat(ids(target).stream(), ids(source).stream()).distinct().toList();
    for (int id : placing ? order(ids(base), ids(source), ids(target)) : appended) {
      Optional<Optional<Field>> field = field(base.field(id), source.field(id), target.field(id));
      if (field.isEmpty()) {
        return Optional.empty();
      }
      field.get().ifPresent(fields::add);
    }
    return Optional.of(fields)
        .filter(all -> all.stream().map(Field::name).distinct().count() == all.size());
  }

  /** A column's name and type merge each by itself, but no type is narrowed. */
  private static Optional<Optional<Field>> field(
      Optional<Field> base, Optional<Field> source, Optional<Field> target) {
    if (base.isEmpty() || source.isEmpty() || target.isEmpty()) {
      return choose(base, source, target);
    }
    Field ours = target.get();
    Optional<String> name = choose(base.get().name(), source.get().name(), ours.name());
    return choose(base.get().type(), source.get().type(), ours.type())
        .filter(type -> type.equals(ours.type()) || type.equals("bigint"))
        .flatMap(
            type ->
                name.isPresent()
                    ? Optional.of(Optional.of(ours.as(name.get(), type)))
                    : Optional.empty());
  }

  /** What the side has that changed it. Absent if both did, and not alike. */
  private static <T> Optional<T> choose(T base, T source, T target) {
    if (base.equals(target)) {
      return Optional.of(source);
    }
    return base.equals(source) || source.equals(target) ? Optional.of(target) : Optional.empty();
  }

  /** The source as a whole, but that a format is never lowered. */
  static TableMerge inPlaceOf(Optional<ModelTable> source, Optional<ModelTable> target) {
    int format = target.map(ModelTable::format).orElse(0);
    return giving(source.map(table -> table.withFormat(Math.max(format, table.format()))));
  }

  private static TableMerge giving(Optional<ModelTable> table) {
    return new TableMerge(table, Map.of(), false);
  }

  private static TableMerge conflict(String kind) {
    return new TableMerge(Optional.empty(), Map.of(kind, List.of()), false);
  }
}
