package dev.tarn.pipeline.pipe;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.common.Quoting;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.Wiring;
import dev.tarn.engine.copy.Inbox;
import dev.tarn.pipeline.TestLake;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class FolderPipeTest {
  private static final String BRISK = "poll '100 ms', settle '0 s'";

  @TempDir Path folder;
  private Path in;
  private TestLake lake;

  @BeforeEach
  void open() throws IOException {
    in = Files.createDirectory(folder.toRealPath().resolve("it's in"));
    lake = TestLake.running(folder.resolve("lake"));
    lake.run("CREATE TABLE t (n int, _file text)");
  }

  @AfterEach
  void close() {
    lake.close();
  }

  private String from(String pattern) {
    return " FROM " + Quoting.literal(in + "/" + pattern);
  }

  private void deliver(String name, String text) throws IOException {
    Files.createDirectories(in.resolve(name).getParent());
    Files.move(Files.writeString(folder.resolve("draft"), text), in.resolve(name));
  }

  @Test
  void manyFilesShareFewCommitsAndNoNameIsPassedOver() throws Exception {
    int count = 2 * Inbox.PAGE + 300;
    for (int n = 1; n <= count; n++) {
      // Pages end within folders and at their edges.
      deliver("day=%d/%05d.jsonl".formatted(n / 333, n), "{\"n\": " + n + "}\n");
    }
    lake.run("CREATE PIPE p AS COPY t" + from("**/*.jsonl") + " WITH (" + BRISK + ")");
    lake.await("SELECT count(*), sum(n) FROM t", count + "|" + count * (count + 1) / 2);
    assertThat(
            lake.value(
                "SELECT count(*) FROM t WHERE _file NOT LIKE '%/' || lpad(n::text, 5, '0') || '.jsonl'"))
        .isEqualTo("0");
    assertThat(lake.value("SELECT count(*), count(DISTINCT commit_id) FROM sys.pipe_files"))
        .isEqualTo(count + "|3");

    deliver("day=4/00000.jsonl", "{\"n\": -1}\n");
    deliver("a.jsonl", "{\"n\": -2}\n");
    deliver("day=9/later.jsonl", "{\"n\": -3}\n");
    lake.await("SELECT count(*), sum(n) FILTER (n < 0) FROM t", count + 3 + "|-6");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aFileThatIsOpenForWritingWaitsHoweverLongItsWriterPauses() throws Exception {
    lake.run("CREATE PIPE p AS COPY t" + from("*.csv") + " WITH (" + BRISK + ")");
    try (Writer out = Files.newBufferedWriter(in.resolve("1.csv"))) {
      out.write("n\n1\n2");
      out.flush();
      lake.await("SELECT state FROM sys.pipe_files", "waiting");
      deliver("2.csv", "n\n100\n");
      lake.await("SELECT n FROM t", "100");
      out.write("0\n");
    }
    lake.await("SELECT n FROM t ORDER BY n", "1", "20", "100");
  }

  @Test
  void aFileMustStayAsItIsForTheTimeToSettle() throws Exception {
    AtomicReference<Duration> ahead = new AtomicReference<>(Duration.ZERO);
    InstantSource time = () -> Instant.now().plus(ahead.get());
    lake.close();
    lake =
        new TestLake(
                LakeOptions.in(folder.resolve("lake"))
                    .withWiring(Wiring.DIRECT.withClock(time.withZone(ZoneOffset.UTC))))
            .start();
    deliver("1.csv", "n\n1\n");
    lake.run(
        "CREATE PIPE p AS COPY t" + from("*.csv") + " WITH (poll '100 ms', settle '10 minutes')");
    lake.await("SELECT state, size_bytes FROM sys.pipe_files", "waiting|4");

    Files.writeString(in.resolve("1.csv"), "2\n", StandardOpenOption.APPEND);
    ahead.set(Duration.ofMinutes(11));
    lake.await("SELECT state, size_bytes FROM sys.pipe_files", "waiting|6");
    ahead.set(Duration.ofMinutes(22));
    lake.await("SELECT n FROM t ORDER BY n", "1", "2");
  }

  @Test
  void aLinkThatLeavesTheLocationIsSetAsideAndTellsNothing() throws Exception {
    Files.createSymbolicLink(
        in.resolve("1.csv"), Files.writeString(folder.resolve("secret.csv"), "n\n42\n"));
    deliver("2.csv", "n\n2\n");
    lake.run(
        "CREATE USER ana; GRANT CREATE ON SCHEMA public TO ana; GRANT INSERT ON t TO ana; CREATE LOCATION landing URL "
            + Quoting.literal(in.toString())
            + "; GRANT READ ON LOCATION landing TO ana");
    lake.run("ana", "CREATE PIPE p AS COPY t" + from("*.csv") + " WITH (" + BRISK + ")");
    lake.await(
        "SELECT state, size_bytes, error LIKE '%a link that leaves it%' FROM sys.pipe_files ORDER BY path",
        "failed|0|t", "loaded|4|NULL");
    assertThat(lake.rows("SELECT n FROM t")).containsExactly("2");
  }

  @Test
  void aPatternCannotReachIntoTheLake() {
    assertThatThrownBy(() -> lake.run("CREATE PIPE p AS COPY t FROM '" + folder + "/**/*.parquet'"))
        .hasMessageContaining("inside the lake");
  }

  @Test
  void avroBringsNewFieldsAndWiderTypes() throws Exception {
    avro("1.avro", "int", List.of("city"), 1);
    lake.run(
        "CREATE PIPE p AS COPY people"
            + from("*.avro")
            + " WITH (create_table, evolve_schema, "
            + BRISK
            + ")");
    lake.await("SELECT id, pg_typeof(id), home.city FROM people", "1|integer|its city");
    avro("2.avro", "long", List.of("zip", "city"), 1L << 40);
    lake.await(
        "SELECT id, home.city, home.zip FROM people ORDER BY id",
        "1|its city|NULL",
        (1L << 40) + "|its city|its zip");
  }

  private void avro(String name, String idType, List<String> homeFields, Object id)
      throws IOException {
    Schema schema =
        new Schema.Parser()
            .parse(
                "{'type': 'record', 'name': 'p', 'fields': [{'name': 'id', 'type': '%s'}, {'name': 'home', 'type': {'type': 'record', 'name': 'h', 'fields': [%s]}}]}"
                    .formatted(
                        idType,
                        homeFields.stream()
                            .map(field -> "{'name': '" + field + "', 'type': 'string'}")
                            .collect(joining(", ")))
                    .replace('\'', '"'));
    GenericData.Record home = new GenericData.Record(schema.getField("home").schema());
    homeFields.forEach(field -> home.put(field, "its " + field));
    GenericData.Record row = new GenericData.Record(schema);
    row.put("id", id);
    row.put("home", home);
    try (DataFileWriter<Object> out = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
      out.create(schema, folder.resolve("draft").toFile()).append(row);
    }
    Files.move(folder.resolve("draft"), in.resolve(name));
  }
}
