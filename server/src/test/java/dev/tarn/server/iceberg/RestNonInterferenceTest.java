package dev.tarn.server.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.testing.Decoded;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Two lakes differ only in what is hidden from a recipient and from a user. Every reply to those
 * must be the same.
 */
class RestNonInterferenceTest {
  @RegisterExtension static final RestLake BARE = new RestLake(false);
  @RegisterExtension static final RestLake FULL = new RestLake(false);

  private static final String COMMON =
      """
      CREATE TABLE t (id bigint, tenant int, card text, margin text) PARTITIONED BY (tenant) WITH (tail_rows = 0);
      CREATE VIEW v AS SELECT id, card FROM t;
      CREATE USER ana WITH (tenant = 1); CREATE RECIPIENT acme WITH (tenant = 1);
      GRANT SELECT (id, tenant, card) ON t TO ana;
      CREATE POLICY p ON t USING (tenant = user_property('tenant')::int);
      CREATE MASK m ON t (card) USING (mask_show_last(card, 2));
      CREATE SHARE s; ALTER SHARE s ADD TABLE t (id, card); ALTER SHARE s ADD VIEW v; GRANT SHARE s TO acme
      """;

  /** What differs between any two runs: places, ids and times. */
  private static final Pattern CHANCE =
      Pattern.compile("file:[^\"]*|[0-9a-f]{8}-[0-9a-f-]{27}|[0-9a-f]{32}|\\d{13,}");

  @Test
  void noReplyAndNoFileDependsOnWhatIsHidden() throws IOException {
    BARE.sql(COMMON, "INSERT INTO t VALUES (1, 1, 'aaaa12', NULL)");
    FULL.sql(
        COMMON,
        "INSERT INTO t VALUES (1, 1, 'hush12', 'hush'), (-5, 2, 'hush', 'hush')",
        "CREATE SCHEMA hush; CREATE TABLE hush.t (id bigint); CREATE TABLE hush (id bigint); CREATE SHARE hush; ALTER SHARE hush ADD TABLE t");
    compare();
    BARE.sql("INSERT INTO t VALUES (2, 1, 'aaaa34', NULL)");
    FULL.sql(
        "INSERT INTO t VALUES (2, 1, 'hush34', NULL), (99, 3, 'hush', NULL)",
        "DELETE FROM t WHERE tenant = 2",
        "UPDATE t SET card = 'HUSH12', margin = NULL WHERE id = 1",
        "OPTIMIZE t");
    compare();

    FULL.sql("CREATE BRANCH hush");
    for (String route : List.of("v1/config?warehouse=lake/hush", "v1/hush/namespaces")) {
      assertThat(seen(FULL.send("acme", "GET", route, "")))
          .isEqualTo(seen(BARE.send("acme", "GET", route, "")));
    }
    List<Path> files;
    try (Stream<Path> all = Files.walk(FULL.folder().resolve("lake/warehouse/projections"))) {
      files = all.filter(Files::isRegularFile).toList();
    }
    assertThat(files.stream().map(Decoded::text))
        .anyMatch(text -> text.contains("****34"))
        .noneMatch(text -> text.toLowerCase(Locale.ROOT).contains("hush"));
  }

  private static void compare() {
    for (String user : List.of("ana", "acme")) {
      List<String> reads = new ArrayList<>(List.of("v1/config", "v1/main/namespaces"));
      for (String schema : List.of("public", "s", "hush")) {
        String namespace = "v1/main/namespaces/" + schema;
        reads.addAll(
            List.of(
                namespace, namespace + "/tables", namespace + "/views", namespace + "/views/v"));
        for (String name : List.of("t", "v", "hush")) {
          String table = namespace + "/tables/" + name;
          reads.addAll(List.of(table, table + "?snapshots=refs", table + "/credentials"));
          same(user, "POST", table + "/plan", "{\"stats-fields\": [\"id\", \"card\"]}");
          same(user, "POST", table + "/plan", "{\"select\": [\"margin\"]}");
          same(user, "HEAD", table, "");
          same(user, "DELETE", table, "");
        }
      }
      reads.forEach(route -> same(user, "GET", route, ""));
    }
  }

  private static void same(String user, String method, String route, String body) {
    assertThat(seen(FULL.send(user, method, route, body)))
        .as("%s: %s %s", user, method, route)
        .isEqualTo(seen(BARE.send(user, method, route, body)));
  }

  /** Files come in the order of their random names. */
  private static List<String> seen(RestLake.Reply reply) {
    assertThat(reply.status()).as(reply.body()).isLessThan(500);
    return Stream.of(
            (reply.status() + " " + CHANCE.matcher(reply.body()).replaceAll("?"))
                .split("[,{}\\[\\]]", -1))
        .sorted()
        .toList();
  }
}
