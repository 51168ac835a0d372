package dev.tarn.table.schema;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.table.storage.DraftOperations;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.ReplaceSortOrder;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** Changes a table's definition through the Iceberg library. It touches no data and no file. */
public final class DefinitionEditor {
  /** The most columns of a table, nested fields included. */
  public static final int MAX_FIELDS = 10_000;

  private final DraftOperations draft;

  /** Evaluates an expression of the given form, in which {@code value} stands for a constant. */
  @FunctionalInterface
  public interface Constant {
    /** The text of the constant after {@code form} was applied to its SQL; absent for NULL. */
    Optional<String> evaluate(UnaryOperator<String> form);
  }

  public DefinitionEditor(TableMetadata metadata, FileIO io) {
    draft = new DraftOperations(metadata, io);
  }

  /** The metadata of a new table; or, if it replaces one, of a successor with no rows. */
  public static TableMetadata create(
      List<Column> columns,
      Map<String, String> options,
      String location,
      Optional<TableMetadata> replaced) {
    int least = replaced.map(TableMetadata::formatVersion).orElse(2);
    int version =
        TableOptions.formatVersion(options.getOrDefault(TableOptions.FORMAT_VERSION, "" + least));
    refuseDowngrade(least, version);
    checkNames(columns);
    AtomicInteger ids = new AtomicInteger();
    List<NestedField> fields =
        columns.stream()
            .map(
                column ->
                    NestedField.optional(
                        ids.incrementAndGet(),
                        column.name(),
                        IcebergTypes.toIceberg(column, version, ids::incrementAndGet)))
            .toList();
    Map<String, String> versioned = Map.of(TableProperties.FORMAT_VERSION, "" + version);
    TableMetadata metadata =
        checked(
            () ->
                replaced
                    .map(
                        old ->
                            MetadataEdits.freeing(
                                    withoutRetyped(old, fields),
                                    new Schema(fields).idToName().values())
                                .buildReplacement(
                                    new Schema(fields),
                                    PartitionSpec.unpartitioned(),
                                    SortOrder.unsorted(),
                                    old.location(),
                                    versioned))
                    .orElseGet(
                        () ->
                            TableMetadata.newTableMetadata(
                                new Schema(fields),
                                PartitionSpec.unpartitioned(),
                                SortOrder.unsorted(),
                                location,
                                versioned)));
    checkSize(metadata.schema());
    Map<String, String> properties = new HashMap<>(TableOptions.initialProperties());
    properties.put(MetadataEdits.GENERATION, UUID.randomUUID().toString());
    for (int i = 0; i < columns.size(); i++) {
      IcebergTypes.declare(metadata.schema().columns().get(i), columns.get(i).type(), properties);
    }
    options.forEach(
        (name, value) -> {
          if (!name.equals(TableOptions.FORMAT_VERSION)) {
            TableOptions.set(properties, name, Optional.of(value));
          }
        });
    return metadata.replaceProperties(properties);
  }

  /** A replacement reuses field ids by name, but an id must never stand for an unrelated type. */
  private static TableMetadata withoutRetyped(TableMetadata old, List<NestedField> fields) {
    Map<String, SqlType> types =
        fields.stream()
            .collect(
                Collectors.toMap(NestedField::name, field -> IcebergTypes.toSql(field, Map.of())));
    List<NestedField> kept =
        old.schema().columns().stream()
            .filter(
                field -> {
                  SqlType before = IcebergTypes.toSql(field, Map.of());
                  return IcebergTypes.widens(before, types.getOrDefault(field.name(), before));
                })
            .toList();
    if (kept.size() == old.schema().columns().size()) {
      return old;
    }
    return TableMetadata.buildFrom(old)
        .setDefaultPartitionSpec(PartitionSpec.unpartitioned())
        .setDefaultSortOrder(SortOrder.unsorted())
        .setCurrentSchema(new Schema(kept), old.lastColumnId())
        .build();
  }

  public TableMetadata metadata() {
    return draft.current();
  }

  /**
   * Adds a column, or a field of a struct.
   *
   * @param initial its value in the existing rows, if that is a constant
   * @return whether the existing rows now read as {@code initial}; only version 3 can record that
   */
  public boolean addColumn(List<String> path, SqlType type, Optional<Constant> initial) {
    List<String> parentPath = path.subList(0, path.size() - 1);
    Column column =
        new Column(
            path.get(path.size() - 1),
            parentPath.isEmpty() ? type : IcebergTypes.nestable(path.get(0), type));
    Optional<NestedField> parent =
        parentPath.isEmpty() ? Optional.empty() : Optional.of(Fields.require(schema(), parentPath));
    if (parent.isPresent() && !parent.get().type().isStructType()) {
      throw new TarnException(
              ErrorCode.DATATYPE_MISMATCH,
              "column \"%s\" is not a struct",
              String.join(".", parentPath))
          .withHint(
              "The struct within a list is reached as column.element, and within a map as column.value.");
    }
    checkNames(Stream.concat(siblings(path), Stream.of(column)).toList());
    Type stored =
        IcebergTypes.toIceberg(
            column, metadata().formatVersion(), new AtomicInteger()::incrementAndGet);
    Optional<Literal<?>> literal = initial.flatMap(constant -> literal(constant, stored));
    freeName(parentPath, column.name());
    updateSchema(
        update ->
            update.addColumn(
                parent.map(this::nameOf).orElse(null),
                column.name(),
                stored,
                null,
                literal.orElse(null)));
    checkSize(schema());
    updateProperties(
        properties -> IcebergTypes.declare(Fields.require(schema(), path), type, properties));
    return literal.isPresent();
  }

  private Optional<Literal<?>> literal(Constant constant, Type type) {
    if (metadata().formatVersion() < 3 || !type.isPrimitiveType()) {
      return Optional.empty();
    }
    return constant
        .evaluate(sql -> IcebergValues.encodeSql(sql, type))
        .map(text -> IcebergValues.parse(text, type))
        // Iceberg's JSON has no way to write NaN or infinity.
        .filter(
            value ->
                !(value instanceof Double || value instanceof Float)
                    || Double.isFinite(((Number) value).doubleValue()))
        .map(value -> IcebergValues.literal(value, type));
  }

  public void dropColumn(List<String> path) {
    NestedField field = Fields.require(schema(), path);
    Set<Integer> ids = TypeUtil.indexById(Types.StructType.of(field)).keySet();
    String name = String.join(".", path);
    if (siblings(path).count() == 1) {
      throw new TarnException(
          ErrorCode.INVALID_TABLE_DEFINITION,
          "cannot drop \"%s\", which is the last column of its table or struct",
          name);
    } else if (metadata().spec().fields().stream()
        .anyMatch(partition -> ids.contains(partition.sourceId()))) {
      throw inUse(name, "PARTITIONED");
    } else if (metadata().sortOrder().fields().stream()
        .anyMatch(sort -> ids.contains(sort.sourceId()))) {
      throw inUse(name, "SORTED");
    }
    // As in PostgreSQL, a key goes with any of its columns.
    if (!Collections.disjoint(schema().identifierFieldIds(), ids)) {
      setPrimaryKey(List.of());
    }
    updateSchema(update -> update.deleteColumn(nameOf(field)));
    updateProperties(
        properties ->
            ids.forEach(
                id ->
                    properties
                        .keySet()
                        .removeAll(Set.of(IcebergTypes.DECLARED + id, Definition.DEFAULT + id))));
  }

  private static TarnException inUse(String column, String clause) {
    return new TarnException(
            ErrorCode.DEPENDENT_OBJECTS,
            "cannot drop column \"%s\" because the table is %s by it",
            column,
            clause.toLowerCase(Locale.ROOT))
        .withHint("First leave it out with ALTER TABLE … SET %s BY (…).", clause);
  }

  public void renameColumn(List<String> path, String newName) {
    NestedField field = Fields.require(schema(), path);
    boolean onlyCase = field.name().equalsIgnoreCase(newName) && !field.name().equals(newName);
    checkNames(
        Stream.concat(
                siblings(path).filter(other -> !(onlyCase && other.name().equals(field.name()))),
                Stream.of(new Column(newName, SqlType.Simple.TEXT)))
            .toList());
    freeName(path.subList(0, path.size() - 1), newName);
    updateSchema(update -> update.renameColumn(nameOf(field), newName));
  }

  public void widenColumn(List<String> path, SqlType type) {
    NestedField field = Fields.require(schema(), path);
    SqlType old = IcebergTypes.toSql(field, metadata().properties());
    if (!IcebergTypes.widens(old, type)) {
      throw new TarnException(
              ErrorCode.NOT_SUPPORTED,
              "cannot change column \"%s\" from %s to %s, which does not widen it",
              String.join(".", path),
              old.sqlName(),
              type.sqlName())
          .withHint("Add a column of the new type, fill it with UPDATE, and drop the old one.");
    }
    Type stored =
        IcebergTypes.toIceberg(
            new Column(field.name(), type),
            metadata().formatVersion(),
            new AtomicInteger()::incrementAndGet);
    updateSchema(update -> widen(update, field, stored));
    updateProperties(properties -> IcebergTypes.declare(field, type, properties));
  }

  private void widen(UpdateSchema update, NestedField field, Type type) {
    if (type.isPrimitiveType() && !type.equals(field.type())) {
      update.updateColumn(nameOf(field), type.asPrimitiveType());
    }
    for (int i = 0; i < Fields.children(type).size(); i++) {
      widen(update, Fields.children(field.type()).get(i), Fields.children(type).get(i).type());
    }
  }

  /** Whoever makes a column NOT NULL must have checked its rows. */
  public void setNotNull(String column, boolean notNull) {
    NestedField field = Fields.require(schema(), List.of(column));
    if (!notNull && schema().identifierFieldIds().contains(field.fieldId())) {
      throw new TarnException(
          ErrorCode.INVALID_TABLE_DEFINITION, "column \"%s\" is in a primary key", column);
    }
    updateSchema(
        update -> {
          if (notNull) {
            update.allowIncompatibleChanges().requireColumn(nameOf(field));
          } else {
            update.makeColumnOptional(nameOf(field));
          }
        });
  }

  /** Sets or drops a default. In version 3, other engines also get it if it is a constant. */
  public void setDefault(String column, Optional<String> sql, Optional<Constant> constant) {
    NestedField field = Fields.require(schema(), List.of(column));
    Optional<Literal<?>> literal = constant.flatMap(value -> literal(value, field.type()));
    if (literal.isPresent() || field.writeDefault() != null) {
      updateSchema(update -> update.updateColumnDefault(nameOf(field), literal.orElse(null)));
    }
    setProperty(Definition.DEFAULT + field.fieldId(), sql);
  }

  public void commentOnColumn(List<String> path, Optional<String> comment) {
    updateSchema(
        update ->
            update.updateColumnDoc(nameOf(Fields.require(schema(), path)), comment.orElse(null)));
  }

  public void comment(Optional<String> comment) {
    setProperty(Definition.COMMENT, comment);
  }

  /** Sets the key, whose columns become NOT NULL; or with no columns, drops it. */
  public void setPrimaryKey(List<String> columns) {
    for (String column : columns) {
      NestedField field = Fields.require(schema(), List.of(column));
      if (!field.type().isPrimitiveType()
          || field.type() instanceof Types.FloatType
          || field.type() instanceof Types.DoubleType) {
        throw new TarnException(
            ErrorCode.INVALID_TABLE_DEFINITION,
            "column \"%s\" of type %s cannot be in a primary key",
            column,
            IcebergTypes.toSql(field, Map.of()).sqlName());
      }
      setNotNull(column, true);
    }
    updateSchema(update -> update.setIdentifierFields(columns));
  }

  /** Partitions new files so. Existing files keep their partitions. */
  public void setPartitioning(List<Term> terms) {
    draft.commit(metadata(), checked(() -> new Partitioning(metadata()).by(terms)));
  }

  private void freeName(List<String> parent, String name) {
    String dotted = Stream.concat(parent.stream(), Stream.of(name)).collect(joining("."));
    draft.commit(metadata(), MetadataEdits.freeing(metadata(), Set.of(dotted)));
  }

  public void setSorting(List<Term.Sorted> terms) {
    ReplaceSortOrder order = draft.table().replaceSortOrder();
    checked(
        () -> {
          for (Term.Sorted sorted : terms) {
            NullOrder nulls = sorted.nullsFirst() ? NullOrder.NULLS_FIRST : NullOrder.NULLS_LAST;
            if (sorted.descending()) {
              order.desc(sorted.term().toIceberg(schema()), nulls);
            } else {
              order.asc(sorted.term().toIceberg(schema()), nulls);
            }
          }
          order.commit();
          return metadata();
        });
  }

  /** Sets an option, or without a value resets it. */
  public void setOption(String name, Optional<String> value) {
    if (name.equals(TableOptions.FORMAT_VERSION)) {
      int version = TableOptions.formatVersion(value.orElse("2"));
      refuseDowngrade(metadata().formatVersion(), version);
      draft.commit(metadata(), metadata().upgradeToFormatVersion(version));
    } else {
      updateProperties(properties -> TableOptions.set(properties, name, value));
    }
  }

  private static void refuseDowngrade(int from, int to) {
    if (to < from) {
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED, "a table cannot go back from format version %d to %d", from, to);
    }
  }

  private Schema schema() {
    return metadata().schema();
  }

  private String nameOf(NestedField field) {
    return schema().findColumnName(field.fieldId());
  }

  private Stream<Column> siblings(List<String> path) {
    Type parent =
        path.size() == 1
            ? schema().asStruct()
            : Fields.require(schema(), path.subList(0, path.size() - 1)).type();
    if (!parent.isStructType()) {
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED,
          "\"%s\" is part of a list or map, and cannot be dropped or renamed",
          String.join(".", path));
    }
    return Fields.children(parent).stream()
        .map(field -> new Column(field.name(), SqlType.Simple.TEXT));
  }

  /** The engine, like Spark and Trino, cannot tell apart names that differ only in case. */
  private static void checkNames(List<Column> columns) {
    Map<String, String> seen = new HashMap<>();
    for (Column column : columns) {
      String other = seen.put(column.name().toLowerCase(Locale.ROOT), column.name());
      if (other != null) {
        throw other.equals(column.name())
            ? new TarnException(ErrorCode.DUPLICATE_COLUMN, "column \"%s\" already exists", other)
            : new TarnException(
                ErrorCode.DUPLICATE_COLUMN,
                "columns \"%s\" and \"%s\" differ only in case",
                other,
                column.name());
      }
      if (column.name().toLowerCase(Locale.ROOT).startsWith("__tarn")
          || List.of("_row_id", "_last_updated_sequence_number")
              .contains(column.name().toLowerCase(Locale.ROOT))) {
        throw new TarnException(
            ErrorCode.RESERVED_NAME, "the column name \"%s\" is reserved", column.name());
      }
      checkNames(column.type());
    }
  }

  private static void checkNames(SqlType type) {
    if (type instanceof SqlType.Struct struct && !struct.fields().get(0).name().isEmpty()) {
      checkNames(struct.fields());
    } else {
      IcebergTypes.parts(type).forEach(DefinitionEditor::checkNames);
    }
  }

  private static void checkSize(Schema schema) {
    if (schema.idToName().size() > MAX_FIELDS) {
      throw new TarnException(
          ErrorCode.TOO_MANY_COLUMNS,
          "a table can have at most %d columns, nested fields included",
          MAX_FIELDS);
    }
  }

  private void updateSchema(Consumer<UpdateSchema> change) {
    UpdateSchema update = draft.table().updateSchema();
    checked(
        () -> {
          change.accept(update);
          update.commit();
          return metadata();
        });
  }

  private void setProperty(String key, Optional<String> value) {
    updateProperties(
        properties ->
            value.ifPresentOrElse(text -> properties.put(key, text), () -> properties.remove(key)));
  }

  private void updateProperties(Consumer<Map<String, String>> change) {
    Map<String, String> properties = new HashMap<>(metadata().properties());
    change.accept(properties);
    draft.commit(metadata(), metadata().replaceProperties(properties));
  }

  /** Passes on the library's own refusals, which name their cause well. */
  private static TableMetadata checked(Supplier<TableMetadata> change) {
    try {
      return change.get();
    } catch (IllegalArgumentException | ValidationException refusal) {
      throw new TarnException(
              ErrorCode.INVALID_TABLE_DEFINITION,
              "Iceberg does not allow this: %s",
              refusal.getMessage())
          .causedBy(refusal);
    }
  }
}
