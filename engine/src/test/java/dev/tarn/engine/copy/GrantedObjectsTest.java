package dev.tarn.engine.copy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.TestSession;
import dev.tarn.engine.storage.Buckets;
import dev.tarn.testing.Minio;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.core.sync.RequestBody;

/** COPY by a user who has locations in the bucket that also holds the warehouse, {@code ~}. */
class GrantedObjectsTest {
  @TempDir static Path folder;
  private static Lake lake;
  private static String bucket;
  private static TestSession admin;
  private TestSession ana;

  @BeforeAll
  static void openLake() {
    LakeOptions options = Buckets.lakeIn(folder);
    bucket = URI.create(options.warehouse().orElseThrow()).getHost();
    lake = Lake.open(options);
    put(Minio.shared(), bucket, "in/1.csv", 1);
    put(Minio.shared(), bucket, "in/deep/2.csv", 2);
    put(Minio.shared(), bucket, "in2/3.csv", 3);
    admin = new TestSession(lake);
    run(
        admin,
        """
        CREATE USER ana; CREATE USER bob; CREATE LOCATION landing URL '~/in'; CREATE LOCATION exports URL '~/out/';
        CREATE LOCATION whole URL '~'; GRANT READ ON LOCATION landing TO ana; GRANT WRITE ON LOCATION exports TO ana;
        GRANT ALL ON LOCATION whole TO bob""");
  }

  @AfterAll
  static void closeLake() {
    if (lake != null) {
      admin.close();
      lake.close();
    }
  }

  @BeforeEach
  void connect() {
    ana = new TestSession(lake, "ana");
    run(ana, "CREATE TEMP TABLE t (n int)");
  }

  @AfterEach
  void disconnect() {
    ana.close();
  }

  private static void put(Minio store, String into, String key, int number) {
    store
        .client()
        .putObject(put -> put.bucket(into).key(key), RequestBody.fromString("n\n" + number + "\n"));
  }

  private static String run(TestSession session, String sql) {
    return String.join(" ", session.rows(sql.replace("~", "s3://" + bucket)));
  }

  private static void assertRefused(TestSession session, String sql) {
    assertThatThrownBy(() -> run(session, sql))
        .hasMessageStartingWith("must be superuser, or have")
        .isInstanceOfSatisfying(
            TarnException.class,
            failure -> assertThat(failure.code()).isEqualTo(ErrorCode.INSUFFICIENT_PRIVILEGE));
  }

  @Test
  void objectsInALocationAreReadAndWritten() {
    assertThat(run(ana, "COPY t FROM '~/in/**/*.csv'; SELECT n FROM t ORDER BY n"))
        .isEqualTo("1 2");
    run(ana, "COPY t TO '~/out/t.parquet'");
    assertThat(Minio.shared().keys(bucket)).contains("out/t.parquet");
    assertRefused(ana, "COPY t FROM '~/out/t.parquet'");
    assertRefused(ana, "COPY t TO '~/in/t.parquet'");
    assertRefused(ana, "COPY t FROM '~/in/1.csv' WITH (bad_rows '~/in/bad.csv')");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "~/in2/3.csv",
        "~/in2/none.csv",
        "~/in*/3.csv",
        "~/in",
        "~/in/../in2/3.csv",
        "~/in/../in2/*.csv",
        "~/in//1.csv",
        "~2/in/1.csv",
        "/in/1.csv"
      })
  void nothingElseIs(String url) {
    assertRefused(ana, "COPY t FROM '" + url + "'");
    assertRefused(ana, "COPY t TO '" + url.replace("/in", "/out") + "'");
  }

  @Test
  void aLocationAroundTheWarehouseLeavesItOut() {
    try (TestSession bob = new TestSession(lake, "bob")) {
      run(bob, "CREATE TEMP TABLE t (n int)");
      assertThat(run(bob, "COPY t FROM '~/in?/*.csv'; TABLE t")).isEqualTo("3");
      for (String key :
          List.of("lake/lake-id", "lake/none", "l*/lake-id", "*/none*", "**", "**/none")) {
        assertRefused(bob, "COPY t FROM '~/" + key + "'");
      }
      assertRefused(bob, "COPY t TO '~/lake/lake-id'");
    }
    assertThatThrownBy(() -> run(admin, "CREATE LOCATION bad URL '~/lake/'"))
        .hasMessageContaining("inside the lake's warehouse");
  }

  @Test
  void aLocationsOwnCredentialsAreUsedAndNeverShown() throws Exception {
    try (Minio other = Minio.start()) {
      String theirs = other.newBucket();
      put(other, theirs, "feed/4.csv", 4);
      String feed = "s3://" + theirs + "/feed/";
      run(
          admin,
          "BEGIN; CREATE LOCATION partner URL '%s' WITH (endpoint = '%s', region = '%s', access_key_id = '%s', secret_access_key = 'hunter2');"
                  .formatted(feed, other.endpoint(), Minio.REGION, Minio.ACCESS_KEY)
              + "GRANT ALL ON LOCATION partner TO ana; CREATE TABLE beside (n int); COMMIT");
      // The server's own key would have been taken.
      assertThatThrownBy(() -> run(ana, "COPY t FROM '" + feed + "4.csv'"))
          .hasMessageContaining("SignatureDoesNotMatch")
          .hasMessageNotContaining("hunter2");
      for (String relation : List.of("sys.locations", "sys.commits", "sys.audit", "sys.queries")) {
        assertThat(run(admin, "TABLE " + relation)).doesNotContain("hunter2");
      }

      run(admin, "ALTER LOCATION partner SET (secret_access_key = '" + Minio.SECRET_KEY + "')");
      assertThat(run(ana, "COPY t FROM '" + feed + "*.csv'; TABLE t")).isEqualTo("4");
      run(admin, "COPY beside TO '" + feed + "back.csv'");
      assertThat(other.keys(theirs)).containsExactlyInAnyOrder("feed/4.csv", "feed/back.csv");
    }
    for (String file : List.of("metadata.db", "metadata.db-wal")) {
      assertThat(folder.resolve(file))
          .content(StandardCharsets.ISO_8859_1)
          .doesNotContain("hunter2", Minio.SECRET_KEY);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "URL 's3://id:hunter2@bucket/in'",
        "URL 's3://bucket/in?sig=hunter2'",
        "URL 's3://bucket' WITH (secret_access_key 'hunter2')",
        "URL 's3://bucket' WITH (secret_access_key = hunter2)",
        "URL 's3://bucket' 'hunter2'",
        "URL 's3://bucket' WITH (endpoint = 'http://id:hunter2@host', access_key_id = 'a', secret_access_key = 'b')"
      })
  void aMistakeQuotesNoSecret(String rest) {
    for (String start : List.of("CREATE LOCATION bad ", "ALTER LOCATION landing SET ")) {
      assertThatThrownBy(() -> run(admin, start + rest))
          .isInstanceOf(TarnException.class)
          .hasMessageNotContaining("hunter2");
    }
  }
}
