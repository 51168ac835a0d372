package dev.tarn.table.schema;

import dev.tarn.common.SqlType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Merges the columns of three versions by field id, at every depth. */
final class FieldMerge {
  private final ThreeWay<TableMetadata> versions;
  private final boolean undoes;
  private final Consumer<String> clashes;
  private final Map<String, String> declared = new HashMap<>();

  FieldMerge(ThreeWay<TableMetadata> versions, boolean undoes, Consumer<String> clashes) {
    this.undoes = undoes;
    this.versions = versions;
    this.clashes = clashes;
  }

  List<NestedField> columns() {
    return fields(versions.map(version -> version.schema().columns()), "");
  }

  /** The properties that say of the merged columns' types what Iceberg cannot. */
  Map<String, String> declared() {
    return declared;
  }

  private List<NestedField> fields(ThreeWay<List<NestedField>> lists, String parent) {
    List<NestedField> merged = new ArrayList<>();
    Set<String> names = new HashSet<>();
    for (int id : order(lists.map(list -> list.stream().map(NestedField::fieldId).toList()))) {
      field(
              lists.map(list -> list.stream().filter(field -> field.fieldId() == id).findAny()),
              parent)
          .ifPresent(
              field -> {
                if (names.add(field.name().toLowerCase(Locale.ROOT))) {
                  merged.add(field);
                } else {
                  clashes.accept(
                      "two columns would be called \"%s\"; rename or drop one of them"
                          .formatted(parent + field.name()));
                }
              });
    }
    if (merged.isEmpty()) {
      clashes.accept(
          "the two sides have dropped all columns between them; keep one on either side");
    }
    return merged;
  }

  /**
   * The target's columns stay where they are, since statements name them by place. Branches that
   * both add columns come to have them in different orders, so only a revert can tell that one has
   * moved.
   */
  private List<Integer> order(ThreeWay<List<Integer>> ids) {
    if (!undoes) {
      return Stream.concat(ids.target().stream(), ids.source().stream()).distinct().toList();
    }
    List<Integer> common =
        ids.source().stream()
            .filter(id -> ids.base().contains(id) && ids.target().contains(id))
            .toList();
    List<Integer> order = new ArrayList<>(ids.target());
    if (!common.equals(ids.base().stream().filter(common::contains).toList())) {
      Iterator<Integer> reordered = common.iterator();
      order.replaceAll(id -> common.contains(id) ? reordered.next() : id);
    }
    for (int i = 0; i < ids.source().size(); i++) {
      if (!order.contains(ids.source().get(i))) {
        order.add(
            ids.source().stream()
                .skip(i)
                .filter(common::contains)
                .findFirst()
                .map(order::indexOf)
                .orElse(order.size()),
            ids.source().get(i));
      }
    }
    return order;
  }

  private Optional<NestedField> field(ThreeWay<Optional<NestedField>> field, String parent) {
    if (field.source().isPresent() && field.target().isPresent()) {
      NestedField target = field.target().get();
      if (field.base().isEmpty()
          && !isSame(field.source().get(), versions.source(), target, versions.target())) {
        clashes.accept(ThreeWay.clashOf("column \"" + parent + target.name() + "\""));
      }
      return Optional.of(
          field
              .base()
              .map(
                  base ->
                      onBothSides(
                          new ThreeWay<>(base, field.source().get(), target),
                          parent + target.name()))
              .orElseGet(() -> taken(target, versions.target())));
    }
    NestedField only = field.source().or(field::target).orElseThrow();
    TableMetadata side = field.source().isPresent() ? versions.source() : versions.target();
    if (field.base().isEmpty()) {
      return Optional.of(taken(only, side));
    } else if (!isSame(field.base().get(), versions.base(), only, side)) {
      clashes.accept(
          "one side has changed column \"%s\", and the other lacks it; drop it on both"
              .formatted(parent + only.name()));
    }
    return Optional.empty();
  }

  private static boolean isSame(
      NestedField one, TableMetadata itsVersion, NestedField other, TableMetadata version) {
    String defaultKey = Definition.DEFAULT + one.fieldId();
    return one.equals(other)
        && IcebergTypes.toSql(one, itsVersion.properties())
            .equals(IcebergTypes.toSql(other, version.properties()))
        && Objects.equals(
            itsVersion.properties().get(defaultKey), version.properties().get(defaultKey));
  }

  private NestedField taken(NestedField field, TableMetadata side) {
    for (int id : TypeUtil.indexById(Types.StructType.of(field)).keySet()) {
      Optional.ofNullable(side.properties().get(IcebergTypes.DECLARED + id))
          .ifPresent(type -> declared.put(IcebergTypes.DECLARED + id, type));
    }
    return field;
  }

  private NestedField onBothSides(ThreeWay<NestedField> field, String name) {
    Type type = type(field, name);
    return NestedField.builder()
        .withId(field.target().fieldId())
        .withName(part(field.map(NestedField::name), "the name", name))
        .ofType(type)
        .isOptional(field.map(NestedField::isOptional).merged())
        .withDoc(
            part(field.map(each -> Optional.ofNullable(each.doc())), "the comment", name)
                .orElse(null))
        .withInitialDefault(literal(field.target().initialDefaultLiteral(), type).orElse(null))
        .withWriteDefault(
            part(field.map(each -> literal(each.writeDefaultLiteral(), type)), "the default", name)
                .orElse(null))
        .build();
  }

  private static Optional<Literal<?>> literal(@Nullable Literal<?> value, Type type) {
    return Optional.ofNullable(value).map(given -> given.to(type));
  }

  private <T> T part(ThreeWay<T> value, String what, String column) {
    if (value.clashes()) {
      clashes.accept(ThreeWay.clashOf(what + " of column \"" + column + "\""));
    }
    return value.merged();
  }

  private Type type(ThreeWay<NestedField> field, String name) {
    Type target = field.target().type();
    if (target.isStructType()) {
      return Types.StructType.of(
          fields(field.map(each -> Fields.children(each.type())), name + "."));
    } else if (target.isNestedType()) {
      List<NestedField> parts = fields(field.map(each -> Fields.children(each.type())), name + ".");
      return Fields.withChildren(target, parts);
    }
    ThreeWay<SqlType> type =
        new ThreeWay<>(
            IcebergTypes.toSql(field.base(), versions.base().properties()),
            IcebergTypes.toSql(field.source(), versions.source().properties()),
            IcebergTypes.toSql(field.target(), versions.target().properties()));
    if (type.brings() && IcebergTypes.widens(type.target(), type.source())) {
      return taken(field.source(), versions.source()).type();
    } else if (type.brings()
        && !(type.clashes() && IcebergTypes.widens(type.source(), type.target()))) {
      clashes.accept(
          "column \"%s\" is %s in the target, which cannot become the source's %s; widen both to one type"
              .formatted(name, type.target().sqlName(), type.source().sqlName()));
    }
    return taken(field.target(), versions.target()).type();
  }
}
