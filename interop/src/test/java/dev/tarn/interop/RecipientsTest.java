package dev.tarn.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.testing.Decoded;
import dev.tarn.testing.Minio;
import java.net.URI;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Exception;

/**
 * Stock PyIceberg and Spark read one table as two recipients, and can reach nothing of each
 * other's.
 */
class RecipientsTest {
  private static final String TABLE = "v1/main/namespaces/cards/tables/payments";

  private final Lakehouse lake = Lakehouse.shared();
  private final Engine admin = lake.sql(Lakehouse.ADMIN, Lakehouse.MAIN);

  @Test
  void eachReachesOnlyItsOwnValuesAlsoAfterARuleIsTightened() throws Exception {
    admin.run(
        """
        CREATE TABLE payments (tenant text, id int, payer text, card text, margin text) PARTITIONED BY (tenant) WITH (tail_rows = 0);
        INSERT INTO payments VALUES ('north', 1, 'nils', 'raw-card-11', 'raw-margin'), ('north', 2, 'nora', 'raw-card-22', 'raw-margin'),
          ('south', 3, 'sami', 'raw-card-33', 'raw-margin'), ('south', 4, 'sara', 'raw-card-44', 'raw-margin');
        CREATE MASK m ON payments (card) USING (mask_show_last(card, 2));
        CREATE SHARE cards; ALTER SHARE cards ADD TABLE payments (id, payer, card) WHERE tenant = user_property('tenant');
        CREATE RECIPIENT north PASSWORD 'north-password' WITH (tenant = 'north');
        CREATE RECIPIENT south PASSWORD 'south-password' WITH (tenant = 'south');
        GRANT SHARE cards TO north, south""");
    Supplier<List<String>> python =
        () ->
            lake.python("north", Lakehouse.MAIN)
                .run("catalog.load_table('cards.payments').scan().to_arrow()");
    Supplier<List<String>> spark =
        () -> lake.spark("south", Lakehouse.MAIN).run("SELECT * FROM cards.payments");

    assertThat(python.get()).containsExactlyInAnyOrder("1|nils|*********11", "2|nora|*********22");
    assertThat(spark.get()).containsExactlyInAnyOrder("3|sami|*********33", "4|sara|*********44");
    assertThat(reachedBy("north"))
        .contains("nils", "nora")
        .doesNotContain("sami", "sara", "south", "raw-");
    assertThat(reachedBy("south"))
        .contains("sami", "sara")
        .doesNotContain("nils", "nora", "north", "raw-");
    assertThat(lake.spark("south", Lakehouse.MAIN).run("SHOW NAMESPACES")).containsExactly("cards");
    assertThatThrownBy(
            () ->
                lake.spark("south", Lakehouse.MAIN).run("DELETE FROM cards.payments WHERE id = 3"))
        .isInstanceOf(Engine.Failure.class);

    admin.run(
        "INSERT INTO payments VALUES ('north', 5, 'nico', 'raw-card-55', NULL), ('south', 7, 'sven', 'raw-card-77', NULL)");
    assertThat(python.get()).hasSize(3);
    assertThat(spark.get()).hasSize(3);

    admin.run(
        "CREATE POLICY odd ON payments USING (id % 2 = 1); CREATE OR REPLACE MASK m ON payments (card) USING (NULL)");
    assertThat(python.get()).containsExactlyInAnyOrder("1|nils|null", "5|nico|null");
    assertThat(spark.get()).containsExactlyInAnyOrder("3|sami|null", "7|sven|null");
    assertThat(reachedBy("north"))
        .contains("nico")
        .doesNotContain("nora", "*11", "sami", "sven", "raw-");
    assertThat(reachedBy("south"))
        .contains("sven")
        .doesNotContain("sara", "*33", "nils", "nico", "raw-");
  }

  /** A load's reply, and all that its credentials can list, or fetch of every key in the bucket. */
  private String reachedBy(String recipient) throws Exception {
    JsonNode reply = Api.as(recipient).read(TABLE);
    JsonNode keys = reply.at("/storage-credentials/0/config");
    StringBuilder reached = new StringBuilder(reply.get("metadata").toString());
    try (S3Client client =
        S3Client.builder()
            .endpointOverride(URI.create(lake.minio().endpoint()))
            .region(Region.of(Minio.REGION))
            .forcePathStyle(true)
            .credentialsProvider(
                StaticCredentialsProvider.create(
                    AwsSessionCredentials.create(
                        keys.get("s3.access-key-id").asText(),
                        keys.get("s3.secret-access-key").asText(),
                        keys.get("s3.session-token").asText())))
            .build()) {
      Set<String> folders = new HashSet<>(Set.of(""));
      for (String key : lake.minio().keys(lake.bucket())) {
        reached.append(
            unlessDenied(
                () ->
                    Decoded.text(
                        client
                            .getObjectAsBytes(get -> get.bucket(lake.bucket()).key(key))
                            .asByteArray())));
        IntStream.range(0, key.length())
            .filter(i -> key.charAt(i) == '/')
            .forEach(i -> folders.add(key.substring(0, i + 1)));
      }
      for (String folder : folders) {
        reached.append(
            unlessDenied(
                () ->
                    client
                        .listObjectsV2(list -> list.bucket(lake.bucket()).prefix(folder))
                        .contents()
                        .toString()));
      }
    }
    return reached.toString();
  }

  private static String unlessDenied(Supplier<String> request) {
    try {
      return request.get();
    } catch (S3Exception refusal) {
      assertThat(refusal.statusCode()).isEqualTo(403);
      return "";
    }
  }
}
