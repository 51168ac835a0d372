package dev.tarn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.cli.Tarn.Outcome;
import dev.tarn.cli.Tarn.Running;
import dev.tarn.testing.Minio;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.core.sync.RequestBody;

/** The real program on a bucket. */
class StorageFlagsTest {
  @TempDir Path folder;
  private Minio minio;
  private String bucket;
  private Tarn tarn;

  @BeforeEach
  void makeBucket() {
    minio = Minio.shared();
    bucket = minio.newBucket();
    tarn = Tarn.in(folder).with("TARN_WAREHOUSE", "s3://" + bucket + "/lake/");
    minio.environment().forEach((name, value) -> tarn = tarn.with(name, value));
  }

  private List<String> cached() {
    return List.of(
        folder
            .resolve("fast/tarn-cache")
            .toFile()
            .list((parent, name) -> name.endsWith(".cached")));
  }

  @Test
  void objectsLoadIntoAnEncryptedWarehouse() {
    for (String name : List.of("1", "2")) {
      minio
          .client()
          .putObject(
              put -> put.bucket(bucket).key("in/" + name + ".csv"),
              RequestBody.fromString("n\n" + name + "\n"));
    }
    Outcome load =
        tarn.with("AWS_ENDPOINT_URL", "")
            .run(
                "load",
                "s3://" + bucket + "/in/*.csv",
                "--into",
                "t",
                "--s3-endpoint",
                minio.endpoint(),
                "--s3-kms-key",
                Minio.KMS_KEY,
                "--cache-size",
                "1.5MiB");

    assertThat(load.err()).contains("Made a new lake in s3://" + bucket, "Loaded 2 rows");
    assertThat(tarn.run("check").ok()).contains("no problems");
    assertThat(minio.keys(bucket))
        .filteredOn(key -> key.startsWith("lake/"))
        .hasSizeGreaterThan(4)
        .allSatisfy(
            key ->
                assertThat(
                        minio
                            .client()
                            .headObject(head -> head.bucket(bucket).key(key))
                            .ssekmsKeyId())
                    .endsWith(Minio.KMS_KEY));
  }

  @Test
  void aCommandBesideAServerLeavesItsCacheAloneAndNoneTrustsItAfterAKill() {
    tarn =
        tarn.with("TARN_CACHE_DIR", "fast")
            .with("TARN_ADMIN_PASSWORD", "secret-admin")
            .with("TARN_PASSWORD", "secret-admin");
    List<String> left;
    try (Running server = tarn.start("serve", "--pg-port", "0", "--http-port", "0")) {
      tarn.run(
              "sql",
              "--url",
              server.await("postgresql://admin@\\S+"),
              "-c",
              "CREATE TABLE t AS SELECT 7 AS n")
          .ok();
      left = cached();
      assertThat(tarn.csv("FROM t")).isEqualTo("n\n7\n");
      assertThat(cached()).hasSize(1).isEqualTo(left);
    }
    assertThat(tarn.csv("FROM t")).isEqualTo("n\n7\n");
    assertThat(cached()).hasSize(1).doesNotContainAnyElementsOf(left);
  }

  @Test
  void aWrongSettingIsNamedAndNoSecretIsShown() {
    Map<List<String>, String> causes =
        Map.of(
            List.of("--warehouse", "s3://no-such-bucket"),
                "bucket \"no-such-bucket\" does not exist",
            List.of("--warehouse", "s3://me:hunter2@" + bucket), "s3://bucket/path",
            List.of("--storage-option", "hunter2"), "NAME=VALUE",
            List.of("--s3-encryption", "s3", "--s3-kms-key", "k"), "needs the encryption kms");
    causes.forEach(
        (flags, cause) -> {
          Outcome outcome =
              tarn.run(Stream.concat(Stream.of("check"), flags.stream()).toArray(String[]::new));
          assertThat(outcome.status()).isEqualTo(1);
          assertThat(outcome.err()).contains(cause).doesNotContain("hunter2");
        });
    assertThat(tarn.with("AWS_SECRET_ACCESS_KEY", "hunter2-wrong").run("check").err())
        .contains("refused", "credentials")
        .doesNotContain("hunter2");
  }
}
