package dev.tarn.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.testing.Decoded;
import dev.tarn.testing.Guide;
import dev.tarn.testing.Minio;
import dev.tarn.testing.Patience;
import dev.tarn.testing.Postgres;
import dev.tarn.testing.Programs;
import java.io.IOException;
import java.net.URI;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Plays the guide: PostgreSQL, bronze, silver, a gold table by Spark, two customers, and one who
 * leaves.
 */
class CustomerDataTest {
  private final Lakehouse lake = Lakehouse.shared();
  private final Engine admin = lake.sql(Lakehouse.ADMIN, Lakehouse.MAIN);

  @Test
  void twoCustomersReadTheirOwnRowsUntilOneIsOffboarded() throws Exception {
    Guide guide = new Guide("customer-data.md");
    try (Postgres postgres = Postgres.startLogical()) {
      String url = postgres.newDatabase();
      try (Connection connection = DriverManager.getConnection(postgres.jdbcUrlOf(url));
          Statement source = connection.createStatement()) {
        source.execute(
            "CREATE TABLE orders (id bigint PRIMARY KEY, company text, product text, amount int)");
        source.execute(
            "INSERT INTO orders VALUES (1, 'acme', 'anvil', 10), (2, 'acme', 'anvil', 30), (3, 'globex', 'doomsday device', 7)");
        admin.run(guide.next("CREATE SECRET").replace("change me", Postgres.PASSWORD));
        admin.run(
            guide
                .next("CREATE CATALOG")
                .replace(
                    "db.example.com:5432/shop",
                    "127.0.0.1:" + postgres.port() + URI.create(url).getPath()));
        Stream.of("CREATE SCHEMA", "CREATE SCHEMA", "CREATE MIRROR")
            .map(guide::next)
            .forEach(admin::run);
        await("SELECT count(*) FROM silver.orders", "3");
        admin.run(
            guide
                .next("CREATE COMPUTE")
                .replace("sc://spark.example.com:15002", SparkCluster.shared().url())
                .replace("change me too", SparkCluster.TOKEN));
        Stream.of(
                "CREATE SCHEMA",
                "CREATE DYNAMIC",
                "CREATE SHARE",
                "ALTER SHARE",
                "CREATE RECIPIENT",
                "GRANT",
                "CREATE RECIPIENT",
                "GRANT")
            .map(guide::next)
            .forEach(admin::run);
        Engine python = lake.pythonWith(admin.run(guide.next("CREATE TOKEN")).get(0));
        Supplier<List<String>> globex =
            () -> python.run("catalog.load_table('reports.sales').scan().to_arrow()");
        String query = guide.next("SELECT");
        assertThat(psql(query)).containsExactly("anvil|40");
        assertThat(globex.get()).containsExactly("doomsday device|7|7");

        source.execute(
            "UPDATE orders SET amount = 8 WHERE id = 3; INSERT INTO orders VALUES (4, 'acme', 'rocket', 5)");
        Patience.eventually(() -> assertThat(psql(query)).containsExactly("anvil|40", "rocket|5"));
        assertThat(globex.get()).containsExactly("doomsday device|8|8");
        String earlier = admin.run("SELECT current_commit()").get(0);
        assertThat(objectsWith("doomsday")).isNotEmpty();

        admin.run(guide.next("DROP RECIPIENT"));
        assertThatThrownBy(globex::get).hasMessageContaining("Unauthorized");
        source.execute("DELETE FROM orders WHERE company = 'globex'");
        await("SELECT count(*) FROM silver.orders", "3");
        assertThat(admin.run(guide.next("PURGE")))
            .anyMatch(row -> row.startsWith("gold.sales|would be recomputed"));
        admin.run(guide.next("PURGE"));

        assertThat(objectsWith("doomsday")).isEmpty();
        assertThat(
                admin.run(
                    "SELECT DISTINCT company FROM bronze.orders WHERE _change <> 'delete' UNION SELECT company FROM gold.sales AT (VERSION => %s)",
                    earlier))
            .containsExactly("acme");
        source.execute("DELETE FROM orders WHERE id = 1");
        Patience.eventually(() -> assertThat(psql(query)).containsExactly("anvil|30", "rocket|5"));
        assertThat(guide.unplayed()).isEmpty();
        admin.run("DROP DYNAMIC TABLE gold.sales");
        admin.run("DROP MIRROR shop_orders");
      }
    }
  }

  private void await(String query, String row) throws Exception {
    Patience.eventually(
        () ->
            assertThatCode(() -> assertThat(admin.run(query)).containsExactly(row))
                .doesNotThrowAnyException());
  }

  private List<String> psql(String query) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(
            Programs.postgres("psql").toString(),
            "-XAt",
            "-c",
            query,
            "postgresql://acme@127.0.0.1:" + lake.pgPort() + "/lake");
    builder.environment().put("PGPASSWORD", "for acme");
    return builder.redirectErrorStream(true).start().inputReader(UTF_8).lines().toList();
  }

  private List<String> objectsWith(String text) {
    Minio minio = lake.minio();
    return minio.keys(lake.bucket()).stream()
        .filter(
            key ->
                Decoded.text(
                        minio
                            .client()
                            .getObjectAsBytes(get -> get.bucket(lake.bucket()).key(key))
                            .asByteArray())
                    .contains(text))
        .toList();
  }
}
