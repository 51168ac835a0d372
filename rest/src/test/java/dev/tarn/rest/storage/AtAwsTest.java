package dev.tarn.rest.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tarn.rest.storage.TableAccess.Level;
import dev.tarn.table.storage.S3Access;
import dev.tarn.table.storage.S3Signature;
import java.net.URI;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;

/** What only AWS would show. Nothing here opens a connection. */
class AtAwsTest {
  private static final AwsSessionCredentials KEY =
      AwsSessionCredentials.create("id", "secret", "token");

  private static Store store(String region) {
    return new Store(
        new Folder("b", "lake"),
        new S3Access(
            Optional.empty(),
            region,
            false,
            S3Access.Encryption.NONE,
            Optional.empty(),
            StaticCredentialsProvider.create(KEY),
            Optional.empty(),
            Optional.empty()));
  }

  @Test
  void aPolicyEscapesWildcardsAndVariablesAndAllowsKeysOnlyThroughS3() throws Exception {
    Scope scope = new Scope("ana", List.of(new Folder("b", "a*?${aws:userid}")), Level.READ, true);
    ObjectMapper json = new ObjectMapper();

    assertThat(SessionPolicy.isExact(store("eu-west-1"), scope)).isTrue();
    assertThat(json.readTree(SessionPolicy.of(store("eu-west-1"), scope)))
        .isEqualTo(
            json.readTree(
                """
                {"Version": "2012-10-17", "Statement": [
                  {"Effect": "Allow", "Action": ["s3:GetObject"],
                   "Resource": ["arn:aws:s3:::b/a${*}${?}${$}{aws:userid}/*"]},
                  {"Effect": "Allow", "Action": ["s3:ListBucket"], "Resource": ["arn:aws:s3:::b"],
                   "Condition": {"StringLike": {"s3:prefix": "a${*}${?}${$}{aws:userid}/*"}}},
                  {"Effect": "Allow", "Action": ["kms:Decrypt"], "Resource": ["*"],
                   "Condition": {"StringLike": {"kms:ViaService": "s3.eu-west-1.amazonaws.com*"}}}]}
                """));
  }

  @ParameterizedTest
  @CsvSource({"cn-north-1,aws-cn", "us-gov-west-1,aws-us-gov", "us-east-1,aws"})
  void aWritersPolicyNamesTheRegionsCloudAndMayMakeDataKeys(String region, String partition) {
    Scope scope = new Scope("ana", List.of(new Folder("b", "lake/t")), Level.WRITE, true);

    assertThat(SessionPolicy.of(store(region), scope))
        .contains("arn:" + partition + ":s3:::b/lake/t/*", "kms:GenerateDataKey");
  }

  @ParameterizedTest
  @CsvSource({
    "https://b.s3.eu-west-1.amazonaws.com/lake/t/f,b",
    "https://s3.eu-west-1.amazonaws.com:443/b/lake/t/f,b",
    "https://my.b.s3.amazonaws.com/lake/t/f,my.b"
  })
  void theBucketIsInTheHostOrInThePath(URI uri, String bucket) {
    S3Request request = S3Request.parse(store("eu-west-1"), "GET", uri, Map.of());

    assertThat(List.of(request.bucket(), request.key())).containsExactly(bucket, "lake/t/f");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "http://b.s3.eu-west-1.amazonaws.com/f",
        "https://b.s3.eu-west-1.amazonaws.com.invalid/f",
        "https://sts.eu-west-1.amazonaws.com/b/f"
      })
  void aHostThatOnlyLooksLikeTheStoreIsRefused(URI uri) {
    assertThatThrownBy(() -> S3Request.parse(store("eu-west-1"), "GET", uri, Map.of()))
        .hasMessageContaining("signs requests to");
  }

  @Test
  void theSignatureIsTheOneThatTheSdkMakes() {
    URI uri =
        URI.create(
            "https://b.s3.eu-west-1.amazonaws.com/lake/t/p%3Da%20b/f?uploadId=a%2Bb%2F&partNumber=2");
    Map<String, List<String>> headers = Map.of("X-Amz-Meta-Note", List.of(" two  words ", "more"));
    Instant now = Instant.parse("2026-03-04T05:06:07Z");

    S3Request ours =
        S3Request.parse(store("eu-west-1"), "PUT", uri, headers)
            .signed(new S3Signature(KEY, "eu-west-1", now));

    SdkHttpRequest theirs =
        AwsV4HttpSigner.create()
            .sign(
                request ->
                    request
                        .identity(KEY)
                        .request(
                            SdkHttpRequest.builder()
                                .method(SdkHttpMethod.PUT)
                                .uri(uri)
                                .headers(headers)
                                .build())
                        .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "s3")
                        .putProperty(AwsV4HttpSigner.REGION_NAME, "eu-west-1")
                        .putProperty(AwsV4HttpSigner.DOUBLE_URL_ENCODE, false)
                        .putProperty(AwsV4HttpSigner.PAYLOAD_SIGNING_ENABLED, false)
                        .putProperty(
                            AwsV4HttpSigner.SIGNING_CLOCK, Clock.fixed(now, ZoneOffset.UTC)))
            .request();
    assertThat(theirs.firstMatchingHeader("Authorization"))
        .contains(ours.headers().get("authorization"));
  }
}
