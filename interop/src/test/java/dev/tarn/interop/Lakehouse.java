package dev.tarn.interop;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.cli.Main;
import dev.tarn.testing.Minio;
import dev.tarn.testing.Postgres;
import dev.tarn.testing.Programs;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * One {@code tarn serve} on PostgreSQL and MinIO, and one process of each engine, for all tests.
 *
 * <p>Ana may write every branch, so she gets credentials. One branch is closed to Ben, so his
 * requests are signed. Cem is given only what a test grants.
 */
final class Lakehouse {
  static final String ADMIN = "admin";
  static final String ANA = "ana";
  static final String BEN = "ben";
  static final String CEM = "cem";
  static final String MAIN = "lake";

  private static Lakehouse shared;

  private final Minio minio = Minio.shared();
  private final String bucket = minio.newBucket();
  private final int pgPort = Postgres.freePort();
  private final int httpPort = Postgres.freePort();
  private final Map<List<String>, Engine> sessions = new HashMap<>();
  private Child spark;
  private Child python;

  private Lakehouse() throws Exception {
    Postgres postgres = Postgres.start();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(postgres)));
    Map<String, String> environment = new HashMap<>(minio.environment());
    environment.put("TARN_ADMIN_PASSWORD", password(ADMIN));
    environment.put("TARN_METADATA", postgres.newDatabase());
    environment.put("TARN_WAREHOUSE", "s3://" + bucket + "/lake");
    environment.put("TARN_PG_PORT", Integer.toString(pgPort));
    environment.put("TARN_HTTP_PORT", Integer.toString(httpPort));
    environment.put("TARN_FLIGHT_PORT", "0");
    List<String> command =
        List.of(
            Child.JAVA,
            "--add-opens=java.base/java.nio=ALL-UNNAMED",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-cp",
            System.getProperty("java.class.path"),
            Main.class.getName(),
            "serve");
    Child.start("tarn", command, environment).await("Listening on");
    Engine admin = sql(ADMIN, MAIN);
    for (String user : List.of(ANA, BEN, CEM)) {
      admin.run("CREATE USER %s PASSWORD '%s'", user, password(user));
    }
    admin.run("GRANT CREATE ON DATABASE lake TO ana, ben");
    admin.run("GRANT CREATE ON SCHEMA public TO PUBLIC");
    admin.run("CREATE BRANCH release");
    admin.run("REVOKE WRITE ON BRANCH release FROM PUBLIC");
    admin.run("GRANT WRITE ON BRANCH release TO ana");
  }

  static synchronized Lakehouse shared() {
    if (shared == null) {
      try {
        shared = new Lakehouse();
      } catch (RuntimeException skipped) {
        throw skipped;
      } catch (Exception failure) {
        throw new IllegalStateException("the lake did not start", failure);
      }
    }
    return shared;
  }

  static String password(String user) {
    return user + "-password";
  }

  String catalogUri() {
    return "http://127.0.0.1:" + httpPort + "/iceberg";
  }

  int pgPort() {
    return pgPort;
  }

  Minio minio() {
    return minio;
  }

  String bucket() {
    return bucket;
  }

  Engine sql(String user, String warehouse) {
    return sessions.computeIfAbsent(
        List.of(user, warehouse),
        unused ->
            new SqlSession(
                "jdbc:postgresql://127.0.0.1:" + pgPort + "/" + URLEncoder.encode(warehouse, UTF_8),
                user,
                password(user)));
  }

  Engine spark(String user, String warehouse) {
    return spark(user, warehouse, Map.of());
  }

  Engine spark(String user, String warehouse, Map<String, String> settings) {
    if (spark == null) {
      spark =
          startSpark(
              "spark",
              Map.of(
                  "spark.sql.extensions",
                  "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
                  "spark.sql.defaultCatalog",
                  "lake"));
    }
    Map<String, String> catalog = login(user, warehouse);
    catalog.put("type", "rest");
    catalog.put("cache-enabled", "false");
    catalog.putAll(settings);
    return spark.with(catalog);
  }

  Child startSpark(String name, Map<String, String> settings) {
    return Child.start(
        name, sparkCommand(settings, "dev.tarn.interop.spark.SparkShell"), withoutKeys());
  }

  Engine python(String user, String warehouse) {
    return python(login(user, warehouse));
  }

  Engine pythonWith(String token) {
    return python(new TreeMap<>(Map.of("uri", catalogUri(), "token", token)));
  }

  private Engine python(Map<String, String> catalog) {
    if (python == null) {
      // PyIceberg's threads each put a signer on the file system that fsspec shares among them. A
      // request of one goes unsigned while another does so.
      Map<String, String> environment = new HashMap<>(withoutKeys());
      environment.put("FSSPEC_S3_SKIP_INSTANCE_CACHE", "1");
      python =
          Child.start(
              "pyiceberg",
              List.of(
                  interpreter(),
                  "-Xfaulthandler",
                  Child.MODULE.resolve("src/test/python/pyiceberg_shell.py").toString()),
              environment);
    }
    // If Tarn failed to name a region, PyArrow would ask AWS for it.
    catalog.put("s3.region", "unset");
    return python.with(catalog);
  }

  private Map<String, String> login(String user, String warehouse) {
    return new TreeMap<>(
        Map.of(
            "uri",
            catalogUri(),
            "warehouse",
            warehouse,
            "credential",
            user + ":" + password(user),
            "oauth2-server-uri",
            catalogUri() + "/v1/oauth/tokens"));
  }

  /**
   * An engine that did not get its keys and its endpoint from Tarn fails, and stays on loopback.
   */
  Map<String, String> withoutKeys() {
    return Map.of(
        "AWS_ACCESS_KEY_ID", "unset",
        "AWS_SECRET_ACCESS_KEY", "unset",
        "AWS_REGION", "unset",
        "AWS_ENDPOINT_URL", "http://127.0.0.1:" + httpPort,
        "AWS_EC2_METADATA_DISABLED", "true",
        "SPARK_LOCAL_IP", "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME", "localhost");
  }

  static List<String> sparkCommand(Map<String, String> settings, String mainClass) {
    Path target = Child.MODULE.resolve("spark/target");
    List<String> command =
        new ArrayList<>(
            List.of(
                Child.JAVA,
                "-Xmx2g",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Djava.io.tmpdir=."));
    for (String opened :
        List.of(
            "java.lang",
            "java.lang.invoke",
            "java.net",
            "java.nio",
            "java.util",
            "sun.nio.ch",
            "sun.util.calendar")) {
      command.add("--add-opens=java.base/" + opened + "=ALL-UNNAMED");
    }
    settings.forEach((name, value) -> command.add("-D" + name + "=" + value));
    if (Runtime.version().feature() >= 23) {
      command.add("--sun-misc-unsafe-memory-access=allow");
    }
    try {
      String libraries = Files.readString(target.resolve("libraries.txt"));
      command.addAll(
          List.of("-cp", target.resolve("classes") + File.pathSeparator + libraries, mainClass));
      return command;
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private static String interpreter() {
    try {
      Path beside =
          Programs.require(
                  "pyiceberg",
                  "Install PyIceberg with pyarrow and s3fs, or micromamba so that scripts/test installs them.")
              .toRealPath()
              .resolveSibling("python3");
      return Files.isExecutable(beside) ? beside.toString() : "python3";
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private static void stop(Postgres postgres) {
    try {
      postgres.close();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
