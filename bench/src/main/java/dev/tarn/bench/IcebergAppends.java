package dev.tarn.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.testing.Programs;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;

/**
 * One-row appends of Iceberg's own clients. An append slows as its table's snapshots grow, so each
 * table gets only a few.
 */
final class IcebergAppends {
  static final int PER_TABLE = 20;

  private static final Schema COLUMNS =
      new Schema(
          Types.NestedField.optional(1, "id", Types.LongType.get()),
          Types.NestedField.optional(2, "at", Types.TimestampType.withZone()),
          Types.NestedField.optional(3, "amount", Types.DecimalType.of(12, 2)),
          Types.NestedField.optional(4, "note", Types.StringType.get()));

  private IcebergAppends() {}

  /** The median time of the Java library's appends to the last of so many tables. */
  static Duration byJava(String uri, Map<String, String> tuning, int tables)
      throws IOException, SQLException {
    Map<String, String> properties = new HashMap<>(tuning);
    properties.put("uri", uri);
    properties.put("rest-metrics-reporting-enabled", "false");
    List<Duration> times = new ArrayList<>();
    try (RESTCatalog catalog = new RESTCatalog()) {
      catalog.setConf(new Configuration());
      catalog.initialize("reference", properties);
      Namespace schema = Namespace.of("java" + UUID.randomUUID());
      catalog.createNamespace(schema);
      for (int number = 0; number < tables; number++) {
        Table table = catalog.createTable(TableIdentifier.of(schema, "t" + number), COLUMNS);
        for (int i = 0; i < PER_TABLE; i++) {
          times.add(Race.time(() -> append(table, times.size())));
        }
        if (!String.valueOf(PER_TABLE)
            .equals(table.currentSnapshot().summary().get("total-records"))) {
          throw new IllegalStateException(table + " does not have the rows that were appended");
        }
      }
    }
    return medianOfLastTable(times);
  }

  private static void append(Table table, long id) throws IOException {
    Record row = GenericRecord.create(COLUMNS);
    row.setField("id", id);
    row.setField("at", OffsetDateTime.now(ZoneOffset.UTC));
    row.setField("amount", new BigDecimal("12.34"));
    row.setField("note", "a row");
    String location = table.locationProvider().newDataLocation(UUID.randomUUID() + ".parquet");
    DataWriter<Record> writer =
        Parquet.writeData(table.io().newOutputFile(location))
            .forTable(table)
            .createWriterFunc(GenericParquetWriter::create)
            .build();
    try (writer) {
      writer.write(row);
    }
    table.newFastAppend().appendFile(writer.toDataFile()).commit();
  }

  /** The median time of PyIceberg's appends to the last of so many tables. */
  static Duration byPython(Workbench workbench, String uri, int tables) throws IOException {
    Path python =
        Programs.require("pyiceberg", "scripts/test installs it.")
            .toRealPath()
            .resolveSibling("python3");
    Path script = workbench.launcher().resolveSibling("bench/src/main/python/appends.py");
    ProcessBuilder builder =
        new ProcessBuilder(
            python.toString(),
            script.toString(),
            uri,
            String.valueOf(tables),
            String.valueOf(PER_TABLE));
    builder
        .environment()
        .keySet()
        .removeIf(name -> name.matches("(?i)(AWS|PYICEBERG)_.*|.*_proxy"));
    builder.environment().put("HOME", workbench.scratch().toString());
    String output = new String(Processes.run(builder, InputStream::readAllBytes), UTF_8);
    return medianOfLastTable(
        output.lines().map(line -> Duration.ofNanos(Long.parseLong(line))).toList());
  }

  private static Duration medianOfLastTable(List<Duration> times) {
    return times.stream().skip(times.size() - PER_TABLE).sorted().toList().get(PER_TABLE / 2);
  }
}
