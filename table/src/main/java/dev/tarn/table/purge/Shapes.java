package dev.tarn.table.purge;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import dev.tarn.table.schema.Fields;
import dev.tarn.table.schema.TableColumn;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** The columns under which some stored rows are read, in all the versions that have them. */
record Shapes(Set<Types.StructType> schemas) {
  /**
   * Each field that any has, in its narrowest type. A file with those can be read under them all.
   */
  List<NestedField> union() {
    return union(schemas.stream().map(Types.StructType::fields).toList());
  }

  private static List<NestedField> union(List<List<NestedField>> structs) {
    Map<Integer, List<NestedField>> byId = new LinkedHashMap<>();
    structs.forEach(
        fields ->
            fields.forEach(
                field ->
                    byId.computeIfAbsent(field.fieldId(), unused -> new ArrayList<>()).add(field)));
    Set<String> names = new HashSet<>();
    List<NestedField> fields = new ArrayList<>();
    for (List<NestedField> forms : byId.values()) {
      NestedField first = forms.get(0);
      String name = first.name();
      while (!names.add(name.toLowerCase(Locale.ROOT))) {
        name += "_" + first.fieldId();
      }
      fields.add(
          NestedField.from(first)
              .withName(name)
              .asOptional()
              .ofType(narrowest(forms.stream().map(NestedField::type).toList()))
              .build());
    }
    return fields;
  }

  private static Type narrowest(List<Type> types) {
    Type first = types.get(0);
    if (first.isNestedType()) {
      return Fields.withChildren(first, union(types.stream().map(Fields::children).toList()));
    }
    return types.stream()
        .reduce(
            first,
            (least, other) ->
                other.isPrimitiveType()
                        && least.isPrimitiveType()
                        && TypeUtil.isPromotionAllowed(other, least.asPrimitiveType())
                    ? other
                    : least);
  }

  /** What stands for a column of the present, with the present's names at every depth. */
  Optional<NestedField> fieldFor(TableColumn column, Schema present) {
    return counterpart(present.findField(column.id()), List.copyOf(schemas), present);
  }

  /**
   * The field of its id, as the last version has it, or else one of its name that has since gone.
   */
  private static Optional<NestedField> counterpart(
      NestedField wanted, List<Types.StructType> structs, Schema present) {
    return last(structs.stream().map(struct -> struct.field(wanted.fieldId())))
        .or(
            () ->
                last(structs.stream().map(struct -> struct.field(wanted.name())))
                    .filter(namesake -> present.findField(namesake.fieldId()) == null))
        .map(stored -> aligned(stored, wanted, present));
  }

  private static NestedField aligned(NestedField stored, NestedField wanted, Schema present) {
    NestedField.Builder named = NestedField.from(stored).withName(wanted.name());
    Type type = stored.type();
    if (!type.isNestedType() || type.typeId() != wanted.type().typeId()) {
      return named.build();
    }
    List<Types.StructType> parts = List.of(Types.StructType.of(Fields.children(type)));
    List<NestedField> children =
        Fields.children(wanted.type()).stream()
            .map(child -> counterpart(child, parts, present).orElseGet(child::asOptional))
            .toList();
    return named.ofType(Fields.withChildren(type, children)).build();
  }

  /**
   * For rows that hold just these fields: without the fields that have since taken the name of one
   * of them.
   */
  Shapes storing(List<Integer> ids) {
    Set<String> names =
        schemas.stream()
            .flatMap(schema -> schema.fields().stream())
            .filter(field -> ids.contains(field.fieldId()))
            .map(NestedField::name)
            .collect(toSet());
    return new Shapes(
        schemas.stream()
            .map(
                schema ->
                    Types.StructType.of(
                        schema.fields().stream()
                            .filter(
                                field ->
                                    ids.contains(field.fieldId()) || !names.contains(field.name()))
                            .toList()))
            .collect(toCollection(LinkedHashSet::new)));
  }

  private static Optional<NestedField> last(Stream<@Nullable NestedField> fields) {
    return fields.flatMap(Stream::ofNullable).reduce((earlier, later) -> later);
  }
}
