package dev.tarn.engine.copy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.TestSession;
import dev.tarn.engine.storage.Buckets;
import dev.tarn.table.storage.StorageOptions;
import dev.tarn.testing.Minio;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.core.sync.RequestBody;

/** COPY with the objects of a bucket, which also holds the warehouse. */
class CopyObjectsTest {
  @TempDir static Path folder;
  private static Lake lake;
  private static String bucket;
  private TestSession sql;

  @BeforeAll
  static void openLake() {
    LakeOptions options = Buckets.lakeIn(folder.resolve("lake"));
    String warehouse = options.warehouse().orElseThrow();
    bucket = URI.create(warehouse).getHost();
    lake =
        Lake.open(
            options.withWarehouse(
                warehouse,
                new StorageOptions(options.storage().properties(), Optional.of(folder), 1 << 20)));
    Map.of(
            "in/1.csv",
            "1",
            "in/2.csv",
            "2",
            "in/.3.csv",
            "3",
            "in/deep/er/4.csv",
            "4",
            "in/5.txt",
            "5",
            "in/[6].csv",
            "6",
            "in/deep/",
            "0")
        .forEach((key, number) -> put(key, key.endsWith("/") ? "" : "n\n" + number + "\n"));
  }

  @AfterAll
  static void closeLake() {
    if (lake != null) {
      lake.close();
    }
  }

  @BeforeEach
  void connect() {
    sql = new TestSession(lake);
    run("CREATE TEMP TABLE t (n int)");
  }

  @AfterEach
  void disconnect() {
    sql.close();
  }

  private static void put(String key, String text) {
    Minio.shared()
        .client()
        .putObject(put -> put.bucket(bucket).key(key), RequestBody.fromString(text));
  }

  private String run(String statements) {
    return String.join(" ", sql.rows(statements.replace("~", "s3://" + bucket)));
  }

  private void assertFails(String statement, ErrorCode code, String words) {
    assertThatThrownBy(() -> run(statement))
        .hasMessageContaining(words.replace("~", "s3://" + bucket))
        .hasMessageNotContaining("hunter2")
        .isInstanceOfSatisfying(
            TarnException.class, failure -> assertThat(failure.code()).isEqualTo(code));
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv.gz", "jsonl", "parquet"})
  void whatIsWrittenLoadsAgainAndCanBeReplaced(String extension) {
    String url = "'~/out/it''s a+b." + extension + "'";
    run("COPY (SELECT 1 AS n) TO " + url + "; COPY t FROM " + url);
    run("COPY (SELECT 2 AS n) TO " + url + "; COPY t FROM " + url);
    assertThat(run("SELECT n FROM t ORDER BY n")).isEqualTo("1 2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "in/*.csv|1 2 6",
        "in/?.csv|1 2",
        "in/**/*.csv|1 2 4 6",
        "in/deep/**|4",
        "in/{1,2}.*|1 2",
        "in/[6].csv|6",
        "i*/.*|3",
        "*/1.csv|1"
      })
  void aPatternMeansWhatItDoesForFiles(String pattern, String numbers) {
    assertThat(run("COPY t FROM '~/" + pattern + "'; SELECT n FROM t ORDER BY n"))
        .isEqualTo(numbers);
  }

  @Test
  void aBadRowIsNamedByItsObjectAndCanBeSetAsideInAnother() {
    put("bad.csv", "n\n1\nx\n");
    assertFails("COPY t FROM '~/bad.csv'", ErrorCode.INVALID_TEXT, "\"~/bad.csv\", line 3");
    assertFails(
        "COPY t FROM '~/bad.csv' WITH (bad_rows '~/bad.csv')",
        ErrorCode.INVALID_PARAMETER_VALUE,
        "would replace");
    assertThat(run("COPY t FROM '~/bad.csv' WITH (bad_rows '~/aside.jsonl'); FROM t"))
        .isEqualTo("1");
    assertThat(
            Minio.shared()
                .client()
                .getObjectAsBytes(get -> get.bucket(bucket).key("aside.jsonl"))
                .asUtf8String())
        .contains("\"value\":\"x\"");
  }

  @Test
  void whatIsNotThereIsNamedAndAFailedExportLeavesNothing() {
    assertFails("COPY t FROM '~/gone.csv'", ErrorCode.MISSING_FILE, "~/gone.csv is missing");
    assertFails(
        "COPY t FROM '~/in/*.json'", ErrorCode.MISSING_FILE, "no object matches \"~/in/*.json\"");
    assertFails(
        "COPY t FROM '~/in/1.csv?sig=hunter2'", ErrorCode.MISSING_FILE, "no object matches");
    assertFails("COPY t FROM '~/in/'", ErrorCode.WRONG_OBJECT_TYPE, "is a folder");
    assertFails("COPY t FROM 's3://no-such-bucket/a.csv'", ErrorCode.IO_ERROR, "does not exist");
    assertFails(
        "COPY t FROM 's3://me:hunter2@b/a.csv'", ErrorCode.INVALID_NAME, "s3://bucket/path");
    assertFails(
        "COPY (SELECT 1 / n FROM (VALUES (1), (0)) v(n)) TO '~/half.csv'",
        ErrorCode.DIVISION_BY_ZERO,
        "zero");
    assertThat(Minio.shared().keys(bucket)).doesNotContain("half.csv");
  }

  @Test
  void theWarehouseAndTheCacheAreOutOfReach() {
    run("CREATE TABLE cached AS SELECT 1 AS n");
    assertFails("COPY t TO '~/lake/lake-id'", ErrorCode.INSUFFICIENT_PRIVILEGE, "warehouse");
    assertFails(
        "COPY t TO 's3a://" + bucket + "/lake/x.csv'",
        ErrorCode.INSUFFICIENT_PRIVILEGE,
        "warehouse");
    assertFails("COPY t FROM '~/**/*.crc-*'", ErrorCode.INSUFFICIENT_PRIVILEGE, "warehouse");
    assertFails("COPY t TO '~/in/../lake/x.csv'", ErrorCode.INVALID_NAME, "dots");
    assertFails("COPY t TO '~//lake/x.csv'", ErrorCode.INVALID_NAME, "doubled slash");
    assertFails(
        "COPY t FROM '" + folder + "/tarn-cache/*.cached'",
        ErrorCode.INSUFFICIENT_PRIVILEGE,
        "cache");
    run("COPY t TO '~/lake-beside/x.csv'");
    assertThat(Minio.shared().keys(bucket)).contains("lake-beside/x.csv");
  }

  @Test
  void onlyASuperuserNamesObjects() {
    run("CREATE USER ana");
    sql.close();
    sql = new TestSession(lake, "ana");
    run("CREATE TEMP TABLE t (n int)");
    assertFails("COPY t FROM '~/in/*.csv'", ErrorCode.INSUFFICIENT_PRIVILEGE, "superuser");
    assertFails("COPY t TO '~/ana.csv'", ErrorCode.INSUFFICIENT_PRIVILEGE, "superuser");
  }
}
