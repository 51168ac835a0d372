package dev.tarn.table.merge;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.tarn.duck.DuckTypes;
import dev.tarn.duck.plan.Demand;
import dev.tarn.table.Table;
import dev.tarn.table.scan.RowLineage;
import dev.tarn.table.scan.Scan;
import dev.tarn.table.scan.Sources;
import dev.tarn.table.schema.Definition;
import dev.tarn.table.schema.Fields;
import dev.tarn.table.schema.Fills;
import dev.tarn.table.schema.IcebergTypes;
import dev.tarn.table.schema.MetadataEdits;
import dev.tarn.table.schema.TableColumn;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads the rows of any version of a table as one version's columns, by field id. A column that a
 * version lacks reads as it would had it just been added there.
 */
final class Lens {

  private final Workspace workspace;
  private final TableMetadata shape;
  private final List<NestedField> fields;
  private final List<TableColumn> columns;

  /** The fields whose stored values are not read, in any version. */
  private final Set<Integer> ignored;

  private Lens(
      Workspace workspace,
      TableMetadata shape,
      List<NestedField> fields,
      List<TableColumn> columns,
      Set<Integer> ignored) {
    this.ignored = ignored;
    this.workspace = workspace;
    this.shape = shape;
    this.fields = fields;
    this.columns = columns;
  }

  /** For rows that are to be stored under the metadata. */
  static Lens storing(Workspace workspace, TableMetadata shape) {
    return new Lens(
        workspace,
        shape,
        shape.schema().columns(),
        Definition.of(shape).columns().stream()
            .map(column -> column.named("c" + column.id()))
            .toList(),
        Set.of());
  }

  /** For comparing rows. A column is as wide as any of the others has it. */
  static Lens comparing(Workspace workspace, TableMetadata shape, Table... others) {
    List<NestedField> fields = shape.schema().columns();
    for (Table other : others) {
      fields = widened(fields, other.metadata().schema());
    }
    return new Lens(
        workspace,
        shape,
        fields,
        fields.stream()
            .map(
                field ->
                    new TableColumn(
                        field.fieldId(),
                        "c" + field.fieldId(),
                        IcebergTypes.toSql(field, Map.of()),
                        field.isRequired(),
                        Optional.empty(),
                        Optional.empty()))
            .toList(),
        Set.of());
  }

  private static List<NestedField> widened(List<NestedField> fields, Schema other) {
    return fields.stream().map(field -> widened(field, other)).toList();
  }

  private static NestedField widened(NestedField field, Schema other) {
    Type type = field.type();
    Type theirs = other.findType(field.fieldId());
    if (type.isNestedType()) {
      type = Fields.withChildren(type, widened(Fields.children(type), other));
    } else if (theirs != null
        && theirs.isPrimitiveType()
        && TypeUtil.isPromotionAllowed(type, theirs.asPrimitiveType())) {
      type = theirs;
    }
    return type.equals(field.type()) ? field : NestedField.from(field).ofType(type).build();
  }

  /**
   * The fields of a schema that a version has dropped. Whether its rows still hold their values
   * depends on upkeep, so those must not be read.
   */
  static Set<Integer> droppedIn(TableMetadata version, Schema schema) {
    return schema.idToName().keySet().stream()
        .filter(
            id ->
                version.schema().findField(id) == null
                    && version.schemas().stream().anyMatch(past -> past.findField(id) != null))
        .collect(toSet());
  }

  /** The columns that a version lacks, and that were given their default where they were added. */
  static List<TableColumn> unfilledIn(TableMetadata version, TableMetadata shape) {
    return Definition.of(shape).columns().stream()
        .filter(
            column ->
                version.schema().findField(column.id()) == null
                    && Fills.isFilled(shape, column.id()))
        .toList();
  }

  /** Each is called c and its field id. */
  List<TableColumn> columns() {
    return columns;
  }

  NestedField fieldOf(TableColumn column) {
    return fields.stream().filter(field -> field.fieldId() == column.id()).findAny().orElseThrow();
  }

  /** The same columns, with the types of these. */
  Lens as(List<TableColumn> typed) {
    return new Lens(
        workspace,
        shape,
        fields,
        typed.stream().map(column -> column.named("c" + column.id())).toList(),
        ignored);
  }

  /** The same columns, in which all rows agree in these fields. */
  Lens ignoring(Set<Integer> ids) {
    return new Lens(workspace, shape, fields, columns, ids);
  }

  Lens narrowed(Predicate<TableColumn> wanted) {
    return new Lens(workspace, shape, fields, columns.stream().filter(wanted).toList(), ignored);
  }

  /** The columns, followed by {@link Scan#ROW} and {@link Scan#ROW_ID}. */
  Scan scan(RowSet rows) {
    return scan(rows, Demand.ALL);
  }

  Scan scan(RowSet rows, Demand demand) {
    TableMetadata version = rows.table().metadata();
    Set<Integer> unread = new HashSet<>(ignored);
    unread.addAll(droppedIn(version, shape.schema()));
    IntUnaryOperator stored = id -> unread.contains(id) ? id + Fields.UNUSED_IDS : id;
    List<NestedField> read =
        unread.isEmpty()
            ? fields
            : TypeUtil.assignIds(Types.StructType.of(fields), stored::applyAsInt)
                .asStructType()
                .fields();
    Map<String, RoaringBitmap> positions = rows.positions();
    Scan scan =
        workspace
            .warehouse()
            .scanBuilder(
                read.equals(version.schema().columns())
                    ? version
                    : MetadataEdits.readingAs(version, read),
                columns.stream()
                    .map(
                        column ->
                            new TableColumn(
                                stored.applyAsInt(column.id()),
                                column.name(),
                                column.type(),
                                false,
                                Optional.empty(),
                                Optional.empty()))
                    .toList(),
                RowLineage.IDS)
            .build(
                new Sources(
                    rows.files(),
                    rows.table().tailRows().stream()
                        .filter(row -> row.isAmong(positions))
                        .toList()),
                file ->
                    RoaringBitmap.flip(
                        requireNonNull(positions.get(file.location())),
                        0,
                        file.data().recordCount()),
                0,
                demand,
                workspace.cancellation());
    workspace.session().onFailure(scan::explain);
    List<String> filled =
        columns.stream()
            .filter(column -> version.schema().findField(column.id()) == null)
            .flatMap(
                column ->
                    Fills.constantSql(shape, fieldOf(column))
                        .map(
                            value ->
                                "CAST("
                                    + value
                                    + " AS "
                                    + DuckTypes.sql(column.type())
                                    + ") AS "
                                    + column.name())
                        .stream())
            .toList();
    return filled.isEmpty()
        ? scan
        : scan.as("SELECT * REPLACE (" + String.join(", ", filled) + ") FROM (" + scan.sql() + ")");
  }

  /** Those of the rows that a clause over the columns leaves. */
  RowSet select(RowSet rows, String clause) {
    if (rows.isEmpty()) {
      return rows;
    }
    try (Scan scan = scan(rows)) {
      return rows.at(
          scan.locate(
                  workspace.session(),
                  "SELECT " + Scan.ROW + " FROM (" + scan.sql() + ") " + clause)
              .byFile());
    }
  }
}
