package dev.tarn.table.moving;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.table.Warehouse;
import dev.tarn.table.scan.StoredField;
import dev.tarn.table.storage.Parallel;
import dev.tarn.table.storage.Storage;
import dev.tarn.table.storage.Store;
import dev.tarn.table.write.ParquetFooter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;

/** Describes a folder of Parquet files as an Iceberg table. It reads their footers, and no rows. */
record ParquetFolder(Warehouse warehouse, String folder, Cancellation cancellation) {
  /** Those whose statistics mean in any file what they do to Iceberg. */
  private static final Set<Type.TypeID> BOUNDED =
      Set.of(
          Type.TypeID.INTEGER,
          Type.TypeID.LONG,
          Type.TypeID.DATE,
          Type.TypeID.STRING,
          Type.TypeID.DECIMAL,
          Type.TypeID.BOOLEAN);

  /** Its metrics go by the places of its columns, from 1. */
  private record Part(
      Store.Listed file,
      List<FileColumn> columns,
      Metrics metrics,
      Map<String, Optional<String>> partition) {}

  Arrival arrival() {
    List<Part> parts = parts();
    List<String> keys = List.copyOf(parts.get(0).partition().keySet());
    List<FileColumn> columns = List.of();
    for (Part part : parts) {
      if (!List.copyOf(part.partition().keySet()).equals(keys)) {
        throw new TarnException(
            ErrorCode.BAD_FILE_FORMAT,
            "%s lies in partitions by %s, but %s by %s",
            Storage.nameOf(parts.get(0).file().location()),
            keys,
            Storage.nameOf(part.file().location()),
            part.partition().keySet());
      }
      List<FileColumn> known = columns;
      columns = naming(part.file(), () -> FileColumn.union(known, part.columns()));
    }
    TableMetadata metadata = define(withKeys(columns, keys, parts), keys);
    return new Arrival(
        warehouse,
        folder,
        metadata,
        parts.stream()
            .filter(part -> part.metrics().recordCount() > 0)
            .map(part -> naming(part.file(), () -> dataFile(part, metadata)))
            .toList());
  }

  private List<Part> parts() {
    List<Store.Listed> files = new ArrayList<>();
    warehouse
        .storage()
        .storeOf(folder)
        .list(
            folder + "/",
            true,
            file -> {
              String path = file.location().substring(folder.length());
              if (path.matches(
                  "(?s).*/(_delta_log/.*|metadata/[^/]*\\.metadata\\.json|\\.hoodie/.*)")) {
                // Its folder also holds the files of rows that have been deleted.
                throw new TarnException(
                        ErrorCode.WRONG_OBJECT_TYPE,
                        "%s holds a table with a log of its own, and is no plain folder of Parquet files",
                        Storage.nameOf(folder))
                    .withHint(
                        "For an Iceberg table, name its metadata file. A Delta table can be read through CREATE CATALOG.");
              } else if (file.bytes() > 0 && !path.matches("(?s).*/([._][^/=]*(/.*)?|\\.[^/]*)")) {
                files.add(file);
              }
            });
    if (files.isEmpty()) {
      throw new TarnException(
          ErrorCode.MISSING_FILE, "there is no folder with files at %s", Storage.nameOf(folder));
    }
    Queue<Part> parts = new ConcurrentLinkedQueue<>();
    Map<List<FileColumn>, List<FileColumn>> shared = new ConcurrentHashMap<>();
    Parallel.forEach(
        files,
        cancellation,
        file ->
            parts.add(
                warehouse
                    .layouts()
                    .footer(
                        file.location(),
                        file.bytes(),
                        cancellation,
                        (footer, layout) -> {
                          List<FileColumn> columns =
                              shared.computeIfAbsent(
                                  naming(file, () -> FileColumn.ofFile(layout.columns())),
                                  same -> same);
                          return new Part(
                              file,
                              columns,
                              metricsOf(footer, layout.columns(), columns, file.bytes()),
                              HivePartitions.of(file.location().substring(folder.length() + 1)));
                        })));
    return parts.stream().sorted(Comparator.comparing(part -> part.file().location())).toList();
  }

  private static Metrics metricsOf(
      FileMetaData footer, List<StoredField> stored, List<FileColumn> columns, long bytes) {
    footer.getSchema().forEach(SchemaElement::unsetField_id);
    List<Types.NestedField> bounded = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      SchemaElement element = stored.get(i).element();
      Optional<Type> type =
          columns
              .get(i)
              .type()
              .filter(
                  own ->
                      BOUNDED.contains(own.typeId())
                          || (own instanceof Types.TimestampType
                              && element.getConverted_type() == ConvertedType.TIMESTAMP_MICROS));
      if (type.isPresent()) {
        element.setField_id(i + 1);
        bounded.add(Types.NestedField.optional(i + 1, "c" + i, type.get()));
      }
    }
    return new ParquetFooter(footer, bytes).metrics(new Schema(bounded), Map.of());
  }

  private static List<FileColumn> withKeys(
      List<FileColumn> columns, List<String> keys, List<Part> parts) {
    return FileColumn.union(
        columns,
        keys.stream()
            .filter(key -> columns.stream().noneMatch(column -> column.name().equals(key)))
            .map(
                key ->
                    new FileColumn(
                        key,
                        StoredField.Kind.VALUE,
                        Optional.of(
                            HivePartitions.typeOf(
                                parts.stream()
                                    .flatMap(
                                        part -> requireNonNull(part.partition().get(key)).stream())
                                    .collect(Collectors.toSet()))),
                        Optional.empty(),
                        List.of()))
            .toList());
  }

  private TableMetadata define(List<FileColumn> columns, List<String> keys) {
    AtomicInteger ids =
        new AtomicInteger(
            columns.stream()
                .flatMap(FileColumn::withAllBelow)
                .flatMap(column -> column.id().stream())
                .reduce(0, Math::max));
    try {
      Schema schema =
          new Schema(columns.stream().map(column -> column.field(ids::incrementAndGet)).toList());
      PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
      keys.forEach(spec::identity);
      return TableMetadata.buildFromEmpty(
              TypeUtil.find(schema, Types.TimestampNanoType.class::isInstance) == null ? 2 : 3)
          .assignUUID(UUID.nameUUIDFromBytes(folder.getBytes(UTF_8)).toString())
          .setLocation(folder)
          .setCurrentSchema(schema, ids.get())
          .setDefaultPartitionSpec(spec.build())
          .setDefaultSortOrder(SortOrder.unsorted())
          .setProperties(
              Map.of(
                  TableProperties.DEFAULT_NAME_MAPPING,
                  NameMappingParser.toJson(MappingUtil.create(schema))))
          .build();
    } catch (IllegalArgumentException | ValidationException unfit) {
      throw new TarnException(
          ErrorCode.BAD_FILE_FORMAT,
          "the columns of %s make no Iceberg table: %s",
          Storage.nameOf(folder),
          unfit.getMessage());
    }
  }

  private static DataFile dataFile(Part part, TableMetadata metadata) {
    PartitionSpec spec = metadata.spec();
    Metrics own = part.metrics();
    IntUnaryOperator ids =
        place -> metadata.schema().asStruct().field(part.columns().get(place - 1).name()).fieldId();
    DataFiles.Builder file =
        DataFiles.builder(spec)
            .withPath(part.file().location())
            .withFormat(FileFormat.PARQUET)
            .withFileSizeInBytes(part.file().bytes())
            .withMetrics(
                new Metrics(
                    own.recordCount(),
                    renumbered(own.columnSizes(), ids),
                    renumbered(own.valueCounts(), ids),
                    renumbered(own.nullValueCounts(), ids),
                    Map.of(),
                    renumbered(own.lowerBounds(), ids),
                    renumbered(own.upperBounds(), ids)));
    if (spec.isUnpartitioned()) {
      return file.build();
    }
    PartitionData partition = new PartitionData(spec.partitionType());
    for (int i = 0; i < partition.size(); i++) {
      String key = spec.fields().get(i).name();
      Type type = partition.getType(i);
      partition.set(
          i,
          requireNonNull(part.partition().get(key))
              .map(text -> HivePartitions.valueOf(key, type, text))
              .orElse(null));
    }
    return file.withPartition(partition).build();
  }

  private static <T> Map<Integer, T> renumbered(Map<Integer, T> byPlace, IntUnaryOperator ids) {
    return byPlace.entrySet().stream()
        .collect(Collectors.toMap(entry -> ids.applyAsInt(entry.getKey()), Map.Entry::getValue));
  }

  private static <T> T naming(Store.Listed file, Supplier<T> work) {
    try {
      return work.get();
    } catch (TarnException failure) {
      throw failure.withDetail("This is in %s.", Storage.nameOf(file.location()));
    }
  }
}
