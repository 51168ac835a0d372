package dev.tarn.interop;

import dev.tarn.testing.Postgres;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A Spark Connect server with two executor processes. */
final class SparkCluster {
  static final String TOKEN = "spark-connect-token";

  private static SparkCluster shared;

  private final int port = Postgres.freePort();
  private final Child server;

  private SparkCluster() throws IOException, InterruptedException {
    Map<String, String> settings = new HashMap<>();
    settings.put("spark.master", "local-cluster[2,1,640]");
    settings.put("spark.executor.memory", "640m");
    settings.put("spark.executor.extraJavaOptions", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
    settings.put("spark.driver.host", "127.0.0.1");
    settings.put("spark.ui.enabled", "false");
    settings.put("spark.connect.grpc.binding.address", "127.0.0.1");
    settings.put("spark.connect.grpc.binding.port", Integer.toString(port));
    settings.put("spark.connect.authenticate.token", TOKEN);
    settings.put("spark.sql.shuffle.partitions", "2");
    settings.put("spark.sql.codegen.wholeStage", "false");
    settings.put(
        "spark.sql.extensions",
        "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions");
    Map<String, String> environment = new HashMap<>(Lakehouse.shared().withoutKeys());
    environment.put("SPARK_HOME", home().toString());
    environment.put("SPARK_SCALA_VERSION", "2.13");
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    server =
        Child.start(
            "spark-connect",
            Lakehouse.sparkCommand(
                settings, "org.apache.spark.sql.connect.service.SparkConnectServer"),
            environment);
    server.await("Spark Connect server started");
    server.await("with ID 0");
    server.await("with ID 1");
  }

  /** Starts it unless it runs, and has the compute {@code big} name it for everyone. */
  static synchronized SparkCluster shared() throws IOException, InterruptedException {
    if (shared == null) {
      shared = new SparkCluster();
      Lakehouse.shared()
          .sql(Lakehouse.ADMIN, Lakehouse.MAIN)
          .run(
              "CREATE OR REPLACE COMPUTE big USING spark WITH (url = '%s', token = '%s'); GRANT USAGE ON COMPUTE big TO PUBLIC",
              shared.url(), TOKEN);
    }
    return shared;
  }

  /** Spark starts its executors from the jars of a distribution. */
  private static Path home() throws IOException {
    Path home = Child.folder("spark-home");
    Path jars = Files.createDirectory(home.resolve("jars"));
    Files.createFile(home.resolve("RELEASE"));
    for (String library :
        Files.readString(Child.MODULE.resolve("spark/target/libraries.txt"))
            .split(File.pathSeparator, -1)) {
      Path jar = Path.of(library);
      Files.createSymbolicLink(
          jars.resolve(jar.getParent().getParent().getFileName() + "-" + jar.getFileName()), jar);
    }
    return home;
  }

  String url() {
    return "sc://127.0.0.1:" + port;
  }

  String log() throws IOException {
    return server.log();
  }

  List<ProcessHandle> executors() {
    return server.children();
  }

  /** The next call of {@link #shared} starts another. */
  static synchronized void kill() {
    if (shared != null) {
      shared.server.kill();
      shared = null;
    }
  }
}
