package dev.tarn.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.testing.Guide;
import dev.tarn.testing.ReferenceServer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;

/** Tables that Spark wrote into the reference catalog come into the lake, change, and go back. */
class MovingTest {
  private final Lakehouse lake = Lakehouse.shared();
  private final Engine admin = lake.sql(Lakehouse.ADMIN, Lakehouse.MAIN);
  private final String bucket = lake.minio().newBucket();

  @TempDir Path folder;

  @Test
  void tablesComeInWithoutADataFileBeingReadAndLeaveWithTheirChanges() throws Exception {
    Map<String, String> properties = new HashMap<>(lake.minio().properties());
    properties.putAll(
        Map.of(
            "uri",
            "jdbc:sqlite:" + folder.resolve("catalog.db"),
            "clients",
            "1",
            "warehouse",
            "s3://" + bucket + "/old",
            "io-impl",
            "org.apache.iceberg.aws.s3.S3FileIO"));
    try (JdbcCatalog catalog = new JdbcCatalog()) {
      catalog.initialize("old", properties);
      try (ReferenceServer server =
          new ReferenceServer(new RESTCatalogServlet(new RESTCatalogAdapter(catalog)))) {
        Map<String, String> settings = new HashMap<>(lake.minio().properties());
        settings.putAll(
            Map.of(
                "uri",
                server.uri(),
                "rest.auth.type",
                "none",
                "io-impl",
                "org.apache.iceberg.aws.s3.S3FileIO"));
        admin.run("CREATE CATALOG old USING iceberg WITH (url = '%s')", server.uri());
        move(lake.spark(Lakehouse.ADMIN, "old", settings));
      }
    }
  }

  private void move(Engine old) throws Exception {
    old.run("CREATE NAMESPACE sales");
    for (String table : List.of("orders", "returns")) {
      old.run(
          "CREATE TABLE sales.%s (id int, region string, gone int) PARTITIONED BY (region) TBLPROPERTIES ('format-version' = '%d', 'write.delete.mode' = 'merge-on-read')",
          table, table.equals("orders") ? 2 : 3);
      for (String sql :
          List.of(
              "INSERT INTO @ SELECT id, 'r' || id % 2, 0 FROM range(8)",
              "DELETE FROM @ WHERE id IN (1, 2)",
              "ALTER TABLE @ RENAME COLUMN region TO area",
              "ALTER TABLE @ DROP COLUMN gone",
              "ALTER TABLE @ ALTER COLUMN id TYPE bigint",
              "ALTER TABLE @ ADD COLUMN note string",
              "ALTER TABLE @ ADD PARTITION FIELD bucket(2, id)",
              "INSERT INTO @ VALUES (100, 'r9', 'late')")) {
        old.run(sql.replace("@", "sales." + table));
      }
    }
    old.run(
        "CREATE TABLE sales.avro TBLPROPERTIES ('write.format.default' = 'avro') AS SELECT 1 AS n");
    List<String> rows = old.run("SELECT * FROM sales.orders ORDER BY id");
    String first =
        old.run("SELECT snapshot_id FROM sales.orders.snapshots ORDER BY committed_at").get(0);
    Guide guide = new Guide("moving.md");
    assertThat(admin.run(guide.next("IMPORT")))
        .satisfiesExactly(
            avro -> assertThat(avro).startsWith("avro|refused").contains("AVRO"),
            orders -> assertThat(orders).startsWith("orders|would be imported|3|3|"),
            returns -> assertThat(returns).startsWith("returns|would be"));
    String statement = guide.next("IMPORT");
    assertThatThrownBy(() -> admin.run(statement)).hasMessageContaining("no table was imported");
    old.run("DROP TABLE sales.avro");
    List<String> source = lake.minio().keys(bucket);

    withoutDataFiles(
        source,
        () ->
            assertThat(admin.run(statement))
                .hasSize(2)
                .allMatch(row -> row.contains("|imported|")));

    assertThat(admin.run(statement))
        .allMatch(row -> row.contains("already imported") && !row.contains("changed"));
    assertThat(admin.run("SELECT count(*), sum(gone) FROM sales.orders AT (VERSION => %s)", first))
        .containsExactly("8|0");
    admin.run(
        "GRANT USAGE ON SCHEMA sales TO ana, ben; GRANT ALL ON sales.orders, sales.returns TO ana, ben");
    assertThat(
            lake.python(Lakehouse.ANA, Lakehouse.MAIN)
                .run("catalog.load_table('sales.orders').scan().to_arrow()"))
        .containsExactlyInAnyOrderElementsOf(rows);
    for (String table : List.of("orders", "returns")) {
      assertThat(admin.run("SELECT * FROM sales.%s ORDER BY id", table)).isEqualTo(rows);
      for (String user : List.of(Lakehouse.ANA, Lakehouse.BEN)) {
        lake.spark(user, Lakehouse.MAIN)
            .run(
                "INSERT INTO sales.%1$s SELECT max(id) + 1, 'r0', '%2$s' FROM sales.%1$s",
                table, user);
      }
      admin.run(
          "UPDATE sales.%1$s SET note = 'changed' WHERE id = 3; DELETE FROM sales.%1$s WHERE id = 4; INSERT INTO sales.%1$s VALUES (200, 'r1', 'tail')",
          table);
      List<String> changed = admin.run("SELECT * FROM sales.%s ORDER BY id", table);
      String location =
          admin
              .run(table.equals("orders") ? guide.next("EXPORT") : "EXPORT TABLE sales.returns")
              .get(0);
      admin.run("VACUUM sales.%s RETAIN '0 seconds'", table);

      old.run("CALL system.register_table('sales.%s_back', '%s')", table, location);
      assertThat(old.run("SELECT * FROM sales.%s_back ORDER BY id", table))
          .isEqualTo(changed)
          .hasSize(9);
      assertThat(old.run("SELECT * FROM sales.%s ORDER BY id", table)).isEqualTo(rows);
      old.run("DELETE FROM sales.%s_back WHERE id = 200", table);
    }
    assertThat(lake.minio().keys(bucket)).isEqualTo(source);
    assertThat(guide.unplayed()).isEmpty();
  }

  private void withoutDataFiles(List<String> keys, Runnable work) {
    S3Client store = lake.minio().client();
    Map<String, byte[]> taken = new HashMap<>();
    for (String key : keys.stream().filter(each -> each.contains("/data/")).toList()) {
      taken.put(
          key, store.getObjectAsBytes(request -> request.bucket(bucket).key(key)).asByteArray());
      store.deleteObject(request -> request.bucket(bucket).key(key));
    }
    assertThat(taken).isNotEmpty();
    work.run();
    taken.forEach(
        (key, content) ->
            store.putObject(
                request -> request.bucket(bucket).key(key), RequestBody.fromBytes(content)));
  }
}
