package dev.tarn.table.scan;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import dev.tarn.duck.DuckErrors;
import dev.tarn.table.schema.Fields;
import dev.tarn.table.schema.IcebergValues;
import dev.tarn.table.storage.Fetched;
import dev.tarn.table.storage.Storage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Reads of other engines' files, by the rules of the table spec's "Column Projection". Each file's
 * footer tells which of its columns is which field. DuckDB then reads by name, which it plans well,
 * and never meets a value of a shape that it does not expect.
 */
final class ForeignReads {
  private final TableMetadata metadata;
  private @Nullable NameMapping mapping;

  /**
   * What files must share to be read together.
   *
   * @param constants SQL for the fields that the files leave to their partition, by field id
   */
  record Form(List<StoredField> columns, boolean hasIds, Map<Integer, String> constants) {
    static Form of(Layout layout) {
      return new Form(
          layout.columns(), layout.columns().stream().anyMatch(StoredField::hasId), Map.of());
    }

    /** For a read as {@code f}, in which the optimizer cannot tell that they are constants. */
    Form withOpaqueConstants() {
      Map<Integer, String> opaque = new HashMap<>(constants);
      opaque.replaceAll((id, sql) -> "(CAST(" + sql + " AS VARCHAR) || left(f.filename, 0))");
      return new Form(columns, hasIds, opaque);
    }
  }

  ForeignReads(TableMetadata metadata) {
    this.metadata = metadata;
  }

  Form formOf(ContentFile<?> file, Layout layout) {
    Form bare = Form.of(layout);
    if (!bare.hasIds()
        && !metadata.properties().containsKey(TableProperties.DEFAULT_NAME_MAPPING)) {
      throw new TarnException(
              ErrorCode.NOT_SUPPORTED,
              "%s has no field ids, so its columns cannot be matched with the table's",
              Storage.nameOf(file.location()))
          .withHint(
              "Set the table property %s, or load its rows with COPY.",
              TableProperties.DEFAULT_NAME_MAPPING);
    }
    Map<Integer, String> constants = new HashMap<>();
    List<PartitionField> partitioning = metadata.spec(file.specId()).fields();
    for (int i = 0; i < partitioning.size(); i++) {
      NestedField source = metadata.schema().asStruct().field(partitioning.get(i).sourceId());
      if (partitioning.get(i).transform().isIdentity()
          && source != null
          && find(bare, bare.columns(), source) < 0) {
        Object value = file.partition().get(i, Object.class);
        constants.put(
            source.fieldId(), value == null ? "NULL" : IcebergValues.constantSql(value, source));
      }
    }
    return new Form(bare.columns(), bare.hasIds(), constants);
  }

  /** Which columns of a file in this form hold these fields. */
  Predicate<StoredField> holding(Form form, List<NestedField> fields) {
    Set<Integer> ids = fields.stream().map(NestedField::fieldId).collect(toSet());
    return column ->
        column.hasId()
            ? ids.contains(column.element().getField_id())
            : fields.stream().anyMatch(field -> matches(form, column, field));
  }

  FileReads.Read read(
      Form form,
      List<? extends ContentFile<?>> files,
      List<NestedField> fields,
      String alias,
      Fetched fetched) {
    Map<Integer, String> values = new HashMap<>();
    for (NestedField field : fields) {
      int place = find(form, form.columns(), field);
      values.put(
          field.fieldId(),
          place < 0
              ? cast(
                  form.constants().getOrDefault(field.fieldId(), FileReads.initialSql(field)),
                  field)
              : new Conversion(form, files.get(0).location())
                  .of(alias + ".c" + place, form.columns().get(place), field));
    }
    // By place, since DuckDB renames columns that differ only in case, and some names hide its own.
    return new FileReads.Read(
        IntStream.range(0, form.columns().size())
            .mapToObj(i -> "c" + i)
            .collect(joining(", ", FileReads.call(fetched, files, "") + " " + alias + "(", ")")),
        values);
  }

  private int find(Form form, List<StoredField> stored, NestedField field) {
    return IntStream.range(0, stored.size())
        .filter(i -> matches(form, stored.get(i), field))
        .findFirst()
        .orElse(-1);
  }

  private boolean matches(Form form, StoredField stored, NestedField field) {
    if (stored.hasId() || form.hasIds()) {
      return stored.hasId() && stored.element().getField_id() == field.fieldId();
    }
    MappedField mapped = mapping().find(field.fieldId());
    return mapped != null && mapped.names().contains(stored.name());
  }

  private NameMapping mapping() {
    if (mapping == null) {
      try {
        mapping =
            NameMappingParser.fromJson(
                metadata.property(TableProperties.DEFAULT_NAME_MAPPING, "[]"));
      } catch (RuntimeException malformed) {
        throw new TarnException(
                ErrorCode.DAMAGED_DATA,
                "the table property %s is not a name mapping",
                TableProperties.DEFAULT_NAME_MAPPING)
            .causedBy(malformed);
      }
    }
    return mapping;
  }

  private static String cast(String value, NestedField field) {
    return "CAST(" + value + " AS " + FileReads.typeSql(field) + ")";
  }

  /** SQL that turns a stored value into a field's. */
  private final class Conversion {
    private final Form form;
    private final String example;

    Conversion(Form form, String example) {
      this.form = form;
      this.example = example;
    }

    String of(String value, StoredField stored, NestedField field) {
      Type type = field.type();
      List<NestedField> parts = Fields.children(type);
      if (type.isVariantType() && stored.isVariant()) {
        return value;
      } else if (stored.kind() != kindOf(type)) {
        String message =
            "%s holds field \"%s\" as a %s, but the table as a %s"
                .formatted(
                    Storage.nameOf(example),
                    field.name(),
                    stored.kind().noun(),
                    kindOf(type).noun());
        // The optimizer drops this unless the query uses the column.
        return cast(DuckErrors.raise(ErrorCode.DATATYPE_MISMATCH, Quoting.literal(message)), field);
      }
      String item = "__tarn_i" + field.fieldId();
      return cast(
          switch (stored.kind()) {
            case VALUE -> inZone(value, stored, type);
            case STRUCT -> struct(value, stored, parts);
            case LIST ->
                "list_transform(%s, lambda %s: %s)"
                    .formatted(value, item, of(item, stored.children().get(0), parts.get(0)));
            case MAP ->
                "map_from_entries(list_transform(map_entries(%s), lambda %s: struct_pack(key := %s, value := %s)))"
                    .formatted(
                        value,
                        item,
                        of(
                            "struct_extract(" + item + ", 'key')",
                            stored.children().get(0),
                            parts.get(0)),
                        of(
                            "struct_extract(" + item + ", 'value')",
                            stored.children().get(1),
                            parts.get(1)));
          },
          field);
    }

    private String struct(String value, StoredField stored, List<NestedField> parts) {
      List<String> members = new ArrayList<>();
      for (NestedField part : parts) {
        int place = find(form, stored.children(), part);
        members.add(
            Quoting.identifier(part.name())
                + " := "
                + (place < 0
                    ? cast(FileReads.initialSql(part), part)
                    : of(
                        "struct_extract_at(" + value + ", " + (place + 1) + ")",
                        stored.children().get(place),
                        part)));
      }
      return "CASE WHEN %s IS NOT NULL THEN struct_pack(%s) END"
          .formatted(value, String.join(", ", members));
    }
  }

  /** Hive's and Spark's INT96 has no zone but means UTC, and a cast would apply the session's. */
  private static String inZone(String value, StoredField stored, Type type) {
    return type instanceof Types.TimestampType timestamp
            && timestamp.shouldAdjustToUTC() != stored.isInstant()
        ? "timezone('UTC', CAST("
            + value
            + (stored.isInstant() ? " AS TIMESTAMPTZ))" : " AS TIMESTAMP))")
        : value;
  }

  private static StoredField.Kind kindOf(Type type) {
    return switch (type.typeId()) {
      case STRUCT -> StoredField.Kind.STRUCT;
      case LIST -> StoredField.Kind.LIST;
      case MAP -> StoredField.Kind.MAP;
      default -> StoredField.Kind.VALUE;
    };
  }
}
