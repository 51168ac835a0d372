package dev.tarn.table.scan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.duck.DuckErrors;
import dev.tarn.duck.DuckTypes;
import dev.tarn.table.schema.IcebergTypes;
import dev.tarn.table.schema.TableColumn;
import dev.tarn.table.storage.Storage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.roaringbitmap.RoaringBitmap;

/** Writes a scan's SQL: one read for each set of files that can be read in the same way. */
public final class ScanBuilder {
  /** Past this many past schemas, one read by field id is cheaper than a read for each. */
  private static final int MAX_SCHEMAS_BY_NAME = 8;

  private final Storage storage;
  private final ScanFunctions functions;
  private final TableMetadata metadata;
  private final List<TableColumn> columns;
  private final boolean withIdentity;
  private final Map<String, Schema> byName = new HashMap<>();

  private record Group(FileName name, boolean hasDeletedRows, Set<String> equalityDeletes) {}

  /**
   * Prepares to read {@code columns}, under the names that they give.
   *
   * @param withIdentity whether {@link Scan#ROW} and {@link Scan#ROW_ID} follow them
   */
  public ScanBuilder(
      Storage storage,
      ScanFunctions functions,
      TableMetadata metadata,
      List<TableColumn> columns,
      boolean withIdentity) {
    this.storage = storage;
    this.functions = functions;
    this.metadata = metadata;
    this.columns = columns;
    this.withIdentity = withIdentity;
  }

  public Scan build(
      List<LiveFile> files, Function<LiveFile, RoaringBitmap> deletedFrom, int filesSkipped) {
    chooseSchemasToReadByName(files);
    Map<String, RoaringBitmap> deleted = new HashMap<>();
    Map<Group, List<LiveFile>> groups = new LinkedHashMap<>();
    for (LiveFile file : files) {
      if (file.data().recordCount() > Integer.MAX_VALUE) {
        throw new TarnException(
            ErrorCode.LIMIT_EXCEEDED,
            "%s has more than %d rows",
            file.location(),
            Integer.MAX_VALUE);
      }
      RoaringBitmap positions = deletedFrom.apply(file);
      deleted.put(file.location(), positions);
      groups
          .computeIfAbsent(groupOf(file, !positions.isEmpty()), unused -> new ArrayList<>())
          .add(file);
    }
    List<LiveFile> ordered = groups.values().stream().flatMap(List::stream).toList();
    long handle =
        functions.open(
            new ScanFunctions.State(
                ordered.stream().map(file -> requireNonNull(deleted.get(file.location()))).toList(),
                ordered));
    try {
      List<String> reads = new ArrayList<>();
      long offset = 0;
      for (Map.Entry<Group, List<LiveFile>> group : groups.entrySet()) {
        reads.add(select(group.getKey(), group.getValue(), handle, offset));
        offset += group.getValue().size();
      }
      return new Scan(
          reads.isEmpty() ? empty() : union(reads),
          ordered,
          filesSkipped,
          storage,
          () -> functions.close(handle));
    } catch (RuntimeException failure) {
      functions.close(handle);
      throw failure;
    }
  }

  private void chooseSchemasToReadByName(List<LiveFile> files) {
    Set<String> used =
        files.stream().map(file -> FileName.parse(file.location()).fingerprint()).collect(toSet());
    for (Schema schema :
        used.size() > MAX_SCHEMAS_BY_NAME ? List.of(metadata.schema()) : metadata.schemas()) {
      if (used.contains(FileName.fingerprintOf(schema))
          && FileReads.readableByName(schema, fields())) {
        byName.put(FileName.fingerprintOf(schema), schema);
      }
    }
  }

  private Group groupOf(LiveFile file, boolean hasDeletedRows) {
    FileName name = FileName.parse(file.location());
    boolean known = byName.containsKey(name.fingerprint()) && file.equalityDeletes().isEmpty();
    return new Group(
        known ? name : FileName.FOREIGN,
        hasDeletedRows,
        LiveFile.locations(file.equalityDeletes()));
  }

  private List<NestedField> fields() {
    return columns.stream()
        .filter(column -> !(column.type() instanceof SqlType.Other))
        .map(column -> metadata.schema().findField(column.id()))
        .toList();
  }

  private String select(Group group, List<LiveFile> files, long handle, long offset) {
    EqualityDeletes equality =
        new EqualityDeletes(storage, metadata, files.get(0).equalityDeletes());
    boolean lineage = withIdentity && metadata.formatVersion() >= 3;
    Set<NestedField> wanted = new LinkedHashSet<>(fields());
    wanted.addAll(equality.columns());
    if (lineage) {
      wanted.add(MetadataColumns.ROW_ID);
    }
    FileReads.Read read =
        read(group.name(), files.stream().map(LiveFile::data).toList(), List.copyOf(wanted));
    String row =
        "((CAST(f.file_index AS BIGINT) + " + offset + ") * 4294967296 + f.file_row_number)";
    List<String> outputs = new ArrayList<>();
    columns.forEach(
        column -> outputs.add(output(column, read.fields().getOrDefault(column.id(), "NULL"))));
    if (withIdentity) {
      outputs.add(row + " AS " + Scan.ROW);
      outputs.add(
          (lineage
                  ? "coalesce("
                      + read.fields().get(MetadataColumns.ROW_ID.fieldId())
                      + ", __tarn_inherited_row_id("
                      + handle
                      + ", "
                      + row
                      + "))"
                  : "NULL::BIGINT")
              + " AS "
              + Scan.ROW_ID);
    }
    List<String> conditions = new ArrayList<>(equality.conditions(read));
    if (group.hasDeletedRows()) {
      conditions.add("__tarn_live(" + handle + ", " + row + ")");
    }
    return "SELECT "
        + (isWholeFile(group.name(), outputs) ? "*" : String.join(", ", outputs))
        + " FROM "
        + read.sql()
        + (conditions.isEmpty() ? "" : " WHERE " + String.join(" AND ", conditions));
  }

  /**
   * Whether the outputs are just the file's columns. Parsing a list of them is much of a short
   * query.
   */
  private boolean isWholeFile(FileName name, List<String> outputs) {
    Schema written = byName.get(name.fingerprint());
    return written != null
        && !name.hasRowIds()
        && outputs.equals(
            written.columns().stream()
                .map(column -> Quoting.identifier(column.name()))
                .map(column -> "f." + column + " AS " + column)
                .toList());
  }

  private FileReads.Read read(FileName name, List<DataFile> files, List<NestedField> wanted) {
    Schema written = byName.get(name.fingerprint());
    if (written == null) {
      return FileReads.byId(storage, files, wanted, "f");
    }
    return FileReads.byName(
        storage,
        files,
        name.hasRowIds() ? TypeUtil.join(written, new Schema(MetadataColumns.ROW_ID)) : written,
        wanted);
  }

  private String output(TableColumn column, String stored) {
    String value;
    if (column.type() instanceof SqlType.Other) {
      // The optimizer drops this unless the query uses the column.
      String message =
          "column \""
              + column.name()
              + "\" is of type "
              + column.type().sqlName()
              + ", which Tarn cannot read; the table's other columns can be read";
      value =
          "CAST("
              + DuckErrors.raise(ErrorCode.NOT_SUPPORTED, Quoting.literal(message))
              + " AS VARCHAR)";
    } else {
      String declared = DuckTypes.sql(column.type());
      boolean same =
          declared.equals(
              DuckTypes.sql(
                  IcebergTypes.toSql(metadata.schema().findField(column.id()), Map.of())));
      value = same && !stored.equals("NULL") ? stored : "CAST(" + stored + " AS " + declared + ")";
    }
    return value + " AS " + Quoting.identifier(column.name());
  }

  private String empty() {
    String identity =
        withIdentity ? ", NULL::BIGINT AS " + Scan.ROW + ", NULL::BIGINT AS " + Scan.ROW_ID : "";
    return columns.stream()
        .map(column -> output(column, "NULL"))
        .collect(joining(", ", "SELECT ", identity + " WHERE false"));
  }

  /** Balanced, so that many reads do not nest too deeply for the parser. */
  private static String union(List<String> reads) {
    int half = reads.size() / 2;
    return half == 0
        ? reads.get(0)
        : "("
            + union(reads.subList(0, half))
            + ") UNION ALL ("
            + union(reads.subList(half, reads.size()))
            + ")";
  }
}
