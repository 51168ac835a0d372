package dev.tarn.table.storage;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.regions.providers.AwsProfileRegionProvider;
import software.amazon.awssdk.regions.providers.AwsRegionProvider;
import software.amazon.awssdk.regions.providers.AwsRegionProviderChain;
import software.amazon.awssdk.regions.providers.DefaultAwsRegionProviderChain;
import software.amazon.awssdk.regions.providers.SystemSettingsRegionProvider;

/**
 * How S3 is reached, by Tarn and by the engines to which it lends access.
 *
 * @param endpoint absent for AWS itself
 * @param kmsKey for {@link Encryption#KMS}; absent for the account's default key
 * @param credentials Tarn's own, which never leave the process
 * @param roleArn the role that Tarn assumes to make credentials for engines
 * @param stsEndpoint where it assumes the role; absent for AWS itself
 */
public record S3Access(
    Optional<URI> endpoint,
    String region,
    boolean pathStyle,
    Encryption encryption,
    Optional<String> kmsKey,
    AwsCredentialsProvider credentials,
    Optional<String> roleArn,
    Optional<URI> stsEndpoint) {
  public static final String ENDPOINT = "s3.endpoint";
  public static final String REGION = "client.region";
  public static final String PATH_STYLE = "s3.path-style-access";
  public static final String ENCRYPTION = "s3.sse.type";
  public static final String KMS_KEY = "s3.sse.key";
  public static final String ROLE_ARN = "client.assume-role.arn";
  public static final String STS_ENDPOINT = "sts.endpoint";
  private static final String FALLBACK_REGION = "us-east-1";

  /** Who holds the key of server-side encryption. In lower case, these are Iceberg's names. */
  public enum Encryption {
    /** Whatever the bucket does by default. */
    NONE,
    S3,
    KMS
  }

  /** What the properties leave out comes from the environment, as for every AWS client. */
  static S3Access of(Map<String, String> properties, Map<String, String> environment) {
    Function<String, Optional<String>> given = name -> valueOf(properties, name);
    Optional<URI> endpoint =
        given
            .apply(ENDPOINT)
            .or(() -> valueOf(environment, "AWS_ENDPOINT_URL_S3"))
            .or(() -> valueOf(environment, "AWS_ENDPOINT_URL"))
            .map(S3Access::endpointAt);
    Optional<String> kmsKey = given.apply(KMS_KEY);
    Encryption encryption =
        given
            .apply(ENCRYPTION)
            .map(S3Access::encryptionNamed)
            .orElse(kmsKey.isPresent() ? Encryption.KMS : Encryption.NONE);
    if (kmsKey.isPresent() && encryption != Encryption.KMS) {
      throw new TarnException(
          ErrorCode.INVALID_PARAMETER_VALUE, "a KMS key needs the encryption kms");
    }
    return new S3Access(
        endpoint,
        given.apply(REGION).orElseGet(() -> ambientRegion(endpoint.isPresent())),
        given.apply(PATH_STYLE).map(Boolean::parseBoolean).orElse(endpoint.isPresent()),
        encryption,
        kmsKey,
        credentials(properties),
        given.apply(ROLE_ARN),
        given
            .apply(STS_ENDPOINT)
            .or(() -> valueOf(environment, "AWS_ENDPOINT_URL_STS"))
            .map(S3Access::endpointAt)
            .or(() -> endpoint));
  }

  private static Optional<String> valueOf(Map<String, String> values, String name) {
    return Optional.ofNullable(values.get(name)).filter(value -> !value.isEmpty());
  }

  // The text is not quoted, as it may hold a password.
  private static URI endpointAt(String text) {
    try {
      URI uri = new URI(text.endsWith("/") ? text.substring(0, text.length() - 1) : text);
      if (text.matches("https?://.*") && uri.getHost() != null && uri.getUserInfo() == null) {
        return uri;
      }
    } catch (URISyntaxException malformed) {
      // Refused below.
    }
    throw new TarnException(
        ErrorCode.INVALID_PARAMETER_VALUE,
        "an S3 or STS endpoint must be a URL such as https://host:9000, without a user");
  }

  private static Encryption encryptionNamed(String name) {
    return Arrays.stream(Encryption.values())
        .filter(kind -> kind.name().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () ->
                new TarnException(
                    ErrorCode.INVALID_PARAMETER_VALUE,
                    "S3 encryption is none, s3 or kms, not \"%s\"",
                    name));
  }

  /** With an endpoint of the operator's own, there is no reason to ask EC2's metadata service. */
  private static String ambientRegion(boolean ownEndpoint) {
    AwsRegionProvider regions =
        ownEndpoint
            ? new AwsRegionProviderChain(
                new SystemSettingsRegionProvider(), new AwsProfileRegionProvider())
            : new DefaultAwsRegionProviderChain();
    try {
      return regions.getRegion().id();
    } catch (SdkClientException noneIsSet) {
      return FALLBACK_REGION;
    }
  }

  private static AwsCredentialsProvider credentials(Map<String, String> properties) {
    Optional<String> id = valueOf(properties, "s3.access-key-id");
    Optional<String> secret = valueOf(properties, "s3.secret-access-key");
    Optional<String> token = valueOf(properties, "s3.session-token");
    if (id.isPresent() != secret.isPresent()) {
      throw new TarnException(
          ErrorCode.INVALID_PARAMETER_VALUE,
          "s3.access-key-id and s3.secret-access-key go together");
    } else if (id.isEmpty()) {
      return DefaultCredentialsProvider.builder().build();
    }
    return StaticCredentialsProvider.create(
        token.isPresent()
            ? AwsSessionCredentials.create(id.get(), secret.get(), token.get())
            : AwsBasicCredentials.create(id.get(), secret.get()));
  }
}
