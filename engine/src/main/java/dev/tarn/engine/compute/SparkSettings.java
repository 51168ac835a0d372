package dev.tarn.engine.compute;

import static java.util.stream.Collectors.joining;

import dev.tarn.engine.Lake;
import dev.tarn.federation.spark.SparkText;
import dev.tarn.table.SchemaNames;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What makes a session of Spark work in the lake, as one job. */
final class SparkSettings {
  private static final String CATALOG = "spark.sql.catalog." + Lake.DATABASE;

  /** Plans are read for lineage, so none may be cut short. */
  private static final Map<String, String> CONSTANT =
      Map.of(
          CATALOG,
          "org.apache.iceberg.spark.SparkCatalog",
          CATALOG + ".type",
          "rest",
          CATALOG + ".token-refresh-enabled",
          "false",
          CATALOG + ".cache-enabled",
          "false",
          CATALOG + ".header.X-Iceberg-Access-Delegation",
          "vended-credentials,remote-signing",
          "spark.sql.defaultCatalog",
          Lake.DATABASE,
          "spark.sql.debug.maxToStringFields",
          "100000");

  private SparkSettings() {}

  static Map<String, String> of(
      String catalogUrl, String branch, String token, String schema, ZoneId timeZone) {
    Map<String, String> settings = new HashMap<>(CONSTANT);
    settings.put(CATALOG + ".uri", catalogUrl);
    settings.put(CATALOG + ".oauth2-server-uri", catalogUrl + "/v1/oauth/tokens");
    settings.put(CATALOG + ".warehouse", Lake.DATABASE + "/" + branch);
    settings.put(CATALOG + ".token", token);
    settings.put(CATALOG + ".default-namespace", String.join(".", SchemaNames.levels(schema)));
    settings.put("spark.sql.session.timeZone", timeZone.getId());
    return settings;
  }

  static boolean isFixed(String name) {
    return of("", "", "", "", ZoneOffset.UTC).containsKey(name);
  }

  /** A table's name in Spark SQL. */
  static String nameOf(String schema, String table) {
    return Stream.of(List.of(Lake.DATABASE), SchemaNames.levels(schema), List.of(table))
        .flatMap(List::stream)
        .map(SparkText::identifier)
        .collect(joining("."));
  }
}
