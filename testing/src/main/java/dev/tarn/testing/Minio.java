package dev.tarn.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Object;

/** A throwaway MinIO on loopback, with STS and one key for server-side encryption. */
public final class Minio implements AutoCloseable {
  public static final String ACCESS_KEY = "tarn-tests";
  public static final String SECRET_KEY = "tarn-tests-secret";
  public static final String REGION = "us-east-1";
  public static final String KMS_KEY = "tarn-tests-key";
  private static final Duration PATIENCE = Duration.ofSeconds(90);
  private static @Nullable Minio shared;

  private final Path program;
  private final Path folder;
  private final int port;
  private final S3Client client;
  private final AtomicInteger buckets = new AtomicInteger();
  private final Map<String, String> settings = new HashMap<>();
  private @Nullable Process process;

  private Minio(Path program, Path folder, int port) {
    this.program = program;
    this.folder = folder;
    this.port = port;
    client =
        S3Client.builder()
            .endpointOverride(URI.create(endpoint()))
            .forcePathStyle(true)
            .region(Region.of(REGION))
            .credentialsProvider(
                StaticCredentialsProvider.create(
                    AwsBasicCredentials.create(ACCESS_KEY, SECRET_KEY)))
            .build();
  }

  public static Minio start() throws IOException, InterruptedException {
    return start(
        Programs.require(
            "minio", "Install MinIO, or micromamba so that scripts/test installs it."));
  }

  public static Minio start(Path program) throws IOException, InterruptedException {
    Minio minio = new Minio(program, Files.createTempDirectory("tarn-minio"), Postgres.freePort());
    minio.startAgain();
    return minio;
  }

  /** One server for all tests of this JVM that never stop it. It ends with the JVM. */
  public static synchronized Minio shared() {
    if (shared == null) {
      try {
        shared = start();
      } catch (IOException | InterruptedException failure) {
        throw new IllegalStateException("MinIO did not start", failure);
      }
      Runtime.getRuntime().addShutdownHook(new Thread(shared::close));
    }
    return shared;
  }

  public String endpoint() {
    return "http://127.0.0.1:" + port;
  }

  /** A client with the root keys. It closes with the server. */
  public S3Client client() {
    return client;
  }

  /** Makes an empty bucket, and gives its name. */
  public String newBucket() {
    String name = "bucket-" + buckets.incrementAndGet();
    client.createBucket(request -> request.bucket(name));
    return name;
  }

  /** The keys of a bucket's objects, in order. */
  public List<String> keys(String bucket) {
    return client.listObjectsV2Paginator(request -> request.bucket(bucket)).contents().stream()
        .map(S3Object::key)
        .toList();
  }

  /** How Tarn in this JVM, or Iceberg's S3FileIO, reaches the server with the root keys. */
  public Map<String, String> properties() {
    return Map.of(
        "s3.endpoint", endpoint(),
        "s3.path-style-access", "true",
        "s3.access-key-id", ACCESS_KEY,
        "s3.secret-access-key", SECRET_KEY,
        "client.region", REGION);
  }

  /** The same for another process, which then looks for no metadata service. */
  public Map<String, String> environment() {
    return Map.of(
        "AWS_ENDPOINT_URL", endpoint(),
        "AWS_ACCESS_KEY_ID", ACCESS_KEY,
        "AWS_SECRET_ACCESS_KEY", SECRET_KEY,
        "AWS_REGION", REGION,
        "AWS_EC2_METADATA_DISABLED", "true");
  }

  /** Kills the server. Its objects and its port stay for {@link #startAgain}. */
  public void stop() {
    if (process != null) {
      process.destroyForcibly().onExit().join();
      process = null;
    }
  }

  /** Restarts it with a webhook, and gives the ARN to which a bucket's events can then be sent. */
  public String addWebhook(String url, String token) throws IOException, InterruptedException {
    stop();
    settings.put("MINIO_NOTIFY_WEBHOOK_ENABLE_TARN", "on");
    settings.put("MINIO_NOTIFY_WEBHOOK_ENDPOINT_TARN", url);
    settings.put("MINIO_NOTIFY_WEBHOOK_AUTH_TOKEN_TARN", token);
    startAgain();
    return "arn:minio:sqs::TARN:webhook";
  }

  public void startAgain() throws IOException, InterruptedException {
    Path log = folder.resolve("log");
    ProcessBuilder builder =
        new ProcessBuilder(
                program.toString(),
                "server",
                "--quiet",
                "--address",
                "127.0.0.1:" + port,
                "--certs-dir",
                folder + "/certs",
                folder + "/data")
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder
        .environment()
        .putAll(
            Map.of(
                "MINIO_ROOT_USER",
                ACCESS_KEY,
                "MINIO_ROOT_PASSWORD",
                SECRET_KEY,
                "MINIO_KMS_SECRET_KEY",
                KMS_KEY + ":" + Base64.getEncoder().encodeToString(new byte[32]),
                "MINIO_UPDATE",
                "off",
                "MINIO_BROWSER",
                "off",
                "MINIO_CALLHOME_ENABLE",
                "off"));
    builder.environment().putAll(settings);
    process = builder.start();
    Instant deadline = Instant.now().plus(PATIENCE);
    while (!isReady()) {
      if (!process.isAlive() || Instant.now().isAfter(deadline)) {
        stop();
        throw new IOException("MinIO did not start: " + Files.readString(log));
      }
      Thread.sleep(50);
    }
  }

  private boolean isReady() {
    try {
      URI.create(endpoint() + "/minio/health/cluster").toURL().openStream().close();
      return true;
    } catch (IOException notYet) {
      return false;
    }
  }

  @Override
  public void close() {
    client.close();
    stop();
    try (Stream<Path> paths = Files.walk(folder)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
