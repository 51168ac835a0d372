package dev.tarn.files.load;

import dev.tarn.common.Column;
import dev.tarn.common.SqlType;
import dev.tarn.common.SqlType.Simple;
import dev.tarn.duck.DuckSession;
import dev.tarn.files.ColumnNames;
import dev.tarn.files.LoadOptions;
import dev.tarn.files.convert.Evidence;
import dev.tarn.files.convert.Inference;
import dev.tarn.files.read.Field;
import dev.tarn.files.read.Part;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the columns and fields that a table must gain or widen to take some files. It never drops
 * or converts one.
 */
final class Evolution {
  private final DuckSession session;
  private final LoadTarget target;
  private final LoadOptions options;
  private final Map<String, SqlType> present = new LinkedHashMap<>();
  private final Map<String, SqlType> wanted = new LinkedHashMap<>();

  private Evolution(DuckSession session, LoadTarget target, LoadOptions options) {
    this.session = session;
    this.target = target;
    this.options = options;
    target
        .slots()
        .orElse(List.of())
        .forEach(slot -> present.put(slot.column().name(), slot.column().type()));
    wanted.putAll(present);
  }

  static List<LoadTarget.Change> of(
      DuckSession session, List<Part> parts, LoadTarget target, LoadOptions options) {
    Evolution evolution = new Evolution(session, target, options);
    parts.forEach(evolution::admit);
    return evolution.changes();
  }

  private void admit(Part part) {
    if (part.layout().positional() && !present.isEmpty()) {
      return;
    }
    List<Field> fields = part.fields();
    List<String> names = columnsFor(part);
    IntPredicate asText =
        i ->
            options.textColumns().stream()
                .map(ColumnNames::essence)
                .anyMatch(ColumnNames.essence(names.get(i))::equals);
    IntPredicate guessed =
        i ->
            !present.containsKey(names.get(i))
                && NewTablePlanner.isGuessed(fields.get(i))
                && !asText.test(i);
    List<Evidence> evidence =
        Survey.ofWhole(session, part, guessed, guessed).evidence(options, names::get);
    for (int i = 0; i < fields.size(); i++) {
      Field field = fields.get(i);
      boolean declared = field.kind() != Field.Kind.JSON_TREE;
      if (present.containsKey(names.get(i))) {
        wanted.merge(names.get(i), field.type(), (known, found) -> grown(known, found, declared));
      } else if (!Matching.isFileName(field, target.fileColumn())) {
        SqlType type =
            asText.test(i)
                ? Simple.TEXT
                : guessed.test(i)
                    ? Inference.roomy(Inference.typeOf(evidence.get(i)))
                    : field.type();
        if (type != Simple.UNKNOWN || !canWait(part, field)) {
          wanted.merge(
              names.get(i),
              type,
              (known, found) ->
                  isNested(known) ? grown(known, found, declared) : Inference.common(known, found));
        }
      }
    }
  }

  /** Whether a field without values can get its column later, when its type shows. */
  private boolean canWait(Part part, Field field) {
    return !part.layout().positional()
        && NewTablePlanner.isGuessed(field)
        && (target.growth() == LoadTarget.Growth.ALWAYS || field.name().isEmpty());
  }

  private List<String> columnsFor(Part part) {
    List<String> made = Matching.toNewColumns(part);
    if (part.layout().positional()) {
      return made;
    }
    List<Optional<String>> matched =
        Matching.toColumns(
            part,
            wanted.entrySet().stream()
                .map(column -> new Column(column.getKey(), column.getValue()))
                .toList(),
            target.fileColumn());
    return IntStream.range(0, made.size())
        .mapToObj(i -> matched.get(i).orElse(made.get(i)))
        .toList();
  }

  private static boolean isNested(SqlType type) {
    return type instanceof SqlType.Struct
        || type instanceof SqlType.ArrayOf
        || type instanceof SqlType.MapOf;
  }

  /**
   * Only a type that a file declares widens another. One that was found from values is wider than
   * they need.
   */
  private static SqlType grown(SqlType known, SqlType found, boolean declared) {
    if (known instanceof SqlType.Struct old && found instanceof SqlType.Struct other) {
      Map<String, SqlType> fields = byName(old);
      other
          .fields()
          .forEach(
              field ->
                  fields.merge(
                      field.name(),
                      field.type(),
                      (first, second) -> grown(first, second, declared)));
      return new SqlType.Struct(
          fields.entrySet().stream()
              .map(field -> new Column(field.getKey(), field.getValue()))
              .toList());
    } else if (known instanceof SqlType.ArrayOf old && found instanceof SqlType.ArrayOf other) {
      return new SqlType.ArrayOf(grown(old.element(), other.element(), declared));
    } else if (known instanceof SqlType.MapOf old && found instanceof SqlType.MapOf other) {
      return new SqlType.MapOf(old.key(), grown(old.value(), other.value(), declared));
    }
    return declared && Inference.widens(known, found) ? found : known;
  }

  private static Map<String, SqlType> byName(SqlType.Struct struct) {
    Map<String, SqlType> fields = new LinkedHashMap<>();
    struct.fields().forEach(field -> fields.put(field.name(), field.type()));
    return fields;
  }

  private List<LoadTarget.Change> changes() {
    List<LoadTarget.Change> changes = new ArrayList<>();
    wanted.replaceAll((name, type) -> type == Simple.UNKNOWN ? Simple.TEXT : type);
    compareFields(List.of(), present, wanted, changes);
    return changes;
  }

  private static void compareFields(
      List<String> path,
      Map<String, SqlType> before,
      Map<String, SqlType> after,
      List<LoadTarget.Change> changes) {
    after.forEach(
        (name, type) -> {
          SqlType old = before.get(name);
          if (old == null) {
            changes.add(new LoadTarget.Change(within(path, name), type, true));
          } else {
            compare(within(path, name), old, type, changes);
          }
        });
  }

  private static void compare(
      List<String> path, SqlType before, SqlType after, List<LoadTarget.Change> changes) {
    if (before instanceof SqlType.Struct old && after instanceof SqlType.Struct now) {
      compareFields(path, byName(old), byName(now), changes);
    } else if (before instanceof SqlType.ArrayOf old && after instanceof SqlType.ArrayOf now) {
      compare(within(path, "element"), old.element(), now.element(), changes);
    } else if (before instanceof SqlType.MapOf old && after instanceof SqlType.MapOf now) {
      compare(within(path, "value"), old.value(), now.value(), changes);
    } else if (!before.equals(after)) {
      changes.add(new LoadTarget.Change(path, after, false));
    }
  }

  static List<String> within(List<String> path, String name) {
    return Stream.concat(path.stream(), Stream.of(name)).toList();
  }
}
