package dev.tarn.table.scan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.duck.DuckErrors;
import dev.tarn.duck.DuckTypes;
import dev.tarn.duck.plan.Demand;
import dev.tarn.table.schema.IcebergTypes;
import dev.tarn.table.schema.TableColumn;
import dev.tarn.table.storage.Fetched;
import dev.tarn.table.storage.Need;
import dev.tarn.table.storage.Storage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types.NestedField;
import org.roaringbitmap.RoaringBitmap;

/** Writes a scan's SQL: one read for each set of files that can be read in the same way. */
public final class ScanBuilder {
  private final Storage storage;
  private final Layouts layouts;
  private final ScanFunctions functions;
  private final TailReads tails;
  private final TableMetadata metadata;
  private final List<TableColumn> columns;
  private final boolean withIdentity;
  private final RowLineage lineage;
  private final boolean withLastUpdate;
  private Scan.Statistics statistics = Scan.Statistics.SHOWN;

  /**
   * Prepares to read {@code columns}, under the names that they give.
   *
   * @param identity unless it is none, {@link Scan#ROW} and its columns follow them
   */
  public ScanBuilder(
      Storage storage,
      Layouts layouts,
      ScanFunctions functions,
      TailReads tails,
      TableMetadata metadata,
      List<TableColumn> columns,
      RowLineage identity) {
    this.tails = tails;
    this.storage = storage;
    this.layouts = layouts;
    this.functions = functions;
    this.metadata = metadata;
    this.columns = columns;
    this.withIdentity = identity != RowLineage.NONE;
    this.withLastUpdate = identity == RowLineage.ALL;
    this.lineage = identity.in(metadata);
  }

  public ScanBuilder with(Scan.Statistics wanted) {
    statistics = wanted;
    return this;
  }

  /** What a scan of this one file could give without asking its store. */
  public Optional<Demand> cached(LiveFile file) {
    return ScanFiles.cachedColumns(storage, layouts, file.data(), columns)
        .map(names -> new Demand(Optional.of(names), Long.MAX_VALUE, true));
  }

  /**
   * Fetches what {@code demand} asks for. Any other column is NULL, and the SQL does not name it,
   * so no plan can read a part of a file that was not fetched.
   */
  public Scan build(
      Sources sources,
      Function<LiveFile, RoaringBitmap> deletedFrom,
      int filesSkipped,
      Demand demand,
      Cancellation cancellation) {
    List<LiveFile> candidates = sources.files();
    List<LiveFile> files =
        withIdentity ? candidates : enough(candidates, deletedFrom, demand.rows());
    ScanFiles reader = new ScanFiles(storage, layouts, metadata, files, fields(Demand.ALL));
    reader.readFooters(files, cancellation);
    Map<String, RoaringBitmap> deleted = new HashMap<>();
    Map<ScanFiles.Group, List<LiveFile>> groups = new LinkedHashMap<>();
    for (LiveFile file : files) {
      requireAddressable(file);
      RoaringBitmap positions = deletedFrom.apply(file);
      deleted.put(file.location(), positions);
      groups
          .computeIfAbsent(reader.groupOf(file, !positions.isEmpty()), unused -> new ArrayList<>())
          .add(file);
    }
    List<Need> needs = new ArrayList<>();
    groups.forEach(
        (group, members) ->
            needs.addAll(
                reader.needs(members, demand.runs() ? wanted(members, demand) : List.of())));
    List<LiveFile> ordered = groups.values().stream().flatMap(List::stream).toList();
    Fetched fetched = storage.fetch(needs, cancellation);
    long handle =
        functions.open(
            new ScanFunctions.State(
                ordered.stream().map(file -> requireNonNull(deleted.get(file.location()))).toList(),
                ordered));
    List<Runnable> releases = new ArrayList<>(List.of(() -> functions.close(handle)));
    try {
      List<String> reads = new ArrayList<>();
      long offset = 0;
      for (Map.Entry<ScanFiles.Group, List<LiveFile>> group : groups.entrySet()) {
        reads.add(
            new Select(reader, fetched, group.getKey(), group.getValue())
                .sql(demand, handle, offset, deleted));
        offset += group.getValue().size();
      }
      if (!sources.tail().isEmpty()) {
        List<NestedField> wanted = new ArrayList<>(fields(demand));
        wanted.addAll(lineage.columns());
        TailReads.Reading tail = tails.open(sources.tail(), wanted);
        releases.add(tail.release());
        reads.add(tailSql(tail.read(), offset));
      }
      return new Scan(
          reads.isEmpty() ? empty() : union(reads),
          new Sources(ordered, sources.tail()),
          filesSkipped + candidates.size() - files.size(),
          storage,
          fetched,
          cancellation,
          () -> releases.forEach(Runnable::run));
    } catch (RuntimeException failure) {
      releases.forEach(Runnable::run);
      fetched.close();
      throw failure;
    }
  }

  /** The first files that are sure to have this many rows between them. */
  private static List<LiveFile> enough(
      List<LiveFile> files, Function<LiveFile, RoaringBitmap> deletedFrom, long rows) {
    if (rows == Long.MAX_VALUE) {
      return files;
    }
    int count = 0;
    for (long found = 0; count < files.size() && found < rows; count++) {
      LiveFile file = files.get(count);
      if (file.equalityDeletes().isEmpty()) {
        found += file.data().recordCount() - deletedFrom.apply(file).getLongCardinality();
      }
    }
    return files.subList(0, count);
  }

  private static void requireAddressable(LiveFile file) {
    if (file.data().recordCount() > Integer.MAX_VALUE) {
      throw new TarnException(
          ErrorCode.LIMIT_EXCEEDED, "%s has more than %d rows", file.location(), Integer.MAX_VALUE);
    }
  }

  private List<NestedField> fields(Demand demand) {
    return columns.stream()
        .filter(
            column -> !(column.type() instanceof SqlType.Other) && demand.includes(column.name()))
        .map(column -> metadata.schema().findField(column.id()))
        .toList();
  }

  /** The tail counts as one more file, after the others. */
  private String tailSql(FileReads.Read read, long index) {
    return "SELECT "
        + String.join(", ", outputs(read, "(" + (index << 32) + " + f.i)", "NULL", "NULL"))
        + " FROM "
        + read.sql();
  }

  /** A row that stores no lineage has the id and the sequence number that it inherits. */
  private List<String> outputs(FileReads.Read read, String row, String rowId, String lastUpdate) {
    List<String> outputs = new ArrayList<>();
    columns.forEach(
        column -> outputs.add(output(column, read.fields().getOrDefault(column.id(), "NULL"))));
    if (withIdentity) {
      outputs.add("CAST(" + row + " AS BIGINT) AS " + Scan.ROW);
      outputs.add(inherited(read, MetadataColumns.ROW_ID, rowId) + " AS " + Scan.ROW_ID);
    }
    if (withLastUpdate) {
      outputs.add(
          inherited(read, MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER, lastUpdate)
              + " AS "
              + Scan.LAST_UPDATE);
    }
    return outputs;
  }

  private static String inherited(FileReads.Read read, NestedField column, String otherwise) {
    String stored = read.fields().get(column.fieldId());
    return stored == null ? "NULL::BIGINT" : "coalesce(" + stored + ", " + otherwise + ")";
  }

  /** The fields that are read from a group's files. */
  private List<NestedField> wanted(List<LiveFile> files, Demand demand) {
    Set<NestedField> wanted = new LinkedHashSet<>(fields(demand));
    wanted.addAll(new EqualityDeletes(metadata, files.get(0).equalityDeletes()).columns());
    wanted.addAll(lineage.columns());
    return List.copyOf(wanted);
  }

  /** The rows of one group. */
  private final class Select {
    private final ScanFiles reader;
    private final Fetched fetched;
    private final ScanFiles.Group group;
    private final List<LiveFile> files;

    Select(ScanFiles reader, Fetched fetched, ScanFiles.Group group, List<LiveFile> files) {
      this.reader = reader;
      this.fetched = fetched;
      this.group = group;
      this.files = files;
    }

    String sql(Demand demand, long handle, long offset, Map<String, RoaringBitmap> deleted) {
      // DuckDB takes bounds only from a list of one file, and skips an entry that a filter
      // excludes.
      boolean twice = statistics == Scan.Statistics.HIDDEN && files.size() == 1;
      List<LiveFile> listed = twice ? List.of(files.get(0), files.get(0)) : files;
      FileReads.Read read =
          reader.read(
              statistics == Scan.Statistics.HIDDEN ? group.withOpaqueConstants() : group,
              listed.stream().map(LiveFile::data).toList(),
              wanted(files, demand),
              fetched);
      String row =
          "((CAST(f.file_index AS BIGINT) + " + offset + ") * 4294967296 + f.file_row_number)";
      String sequenceNumbers =
          withLastUpdate
              ? files.stream()
                  .map(file -> String.valueOf(file.data().dataSequenceNumber()))
                  .collect(joining(", ", "[", "]"))
              : "[]";
      List<String> outputs =
          outputs(
              read,
              row,
              "__tarn_inherited_row_id(" + handle + ", " + row + ")",
              sequenceNumbers + "[CAST(f.file_index AS BIGINT) + 1]");
      List<String> conditions =
          new EqualityDeletes(metadata, files.get(0).equalityDeletes())
              .conditions(read, reader, fetched);
      if (twice) {
        conditions.add(0, "f.file_index = 0");
      }
      if (group.hasDeletedRows()) {
        RowRanges.condition(files, deleted).ifPresent(conditions::add);
        conditions.add(ScanFunctions.liveSql(handle, offset));
      }
      return "SELECT "
          + (isWholeFile(outputs) ? "*" : String.join(", ", outputs))
          + " FROM "
          + read.sql()
          + (conditions.isEmpty() ? "" : " WHERE " + String.join(" AND ", conditions));
    }

    /**
     * Whether the outputs are just the file's columns. Parsing a list of them is much of a short
     * query.
     */
    private boolean isWholeFile(List<String> outputs) {
      Optional<Schema> written = reader.writtenUnder(group);
      return written.isPresent()
          && group.name().lineage() == RowLineage.NONE
          && outputs.equals(
              written.get().columns().stream()
                  .map(column -> Quoting.identifier(column.name()))
                  .map(column -> "f." + column + " AS " + column)
                  .toList());
    }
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
    FileReads.Read nothing = new FileReads.Read("", Map.of());
    return "SELECT " + String.join(", ", outputs(nothing, "NULL", "NULL", "NULL")) + " WHERE false";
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
