package dev.tarn.bench;

import dev.tarn.testing.Minio;
import dev.tarn.testing.Relay;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What tables in an object store cost: time with a warm cache, and bytes with a cold one. */
final class BucketBenchmark implements Benchmark {
  private static final int Q6 = 6;
  private static final String Q6_COLUMNS = "'quantity', 'extendedprice', 'discount', 'shipdate'";
  private static final double MOST_TIME = 1.1;
  private static final double MOST_BYTES = 1.2;

  @Override
  public String name() {
    return "bucket";
  }

  @Override
  public List<Finding> run(Workbench workbench)
      throws IOException, SQLException, InterruptedException {
    try (Minio minio = Minio.start();
        Relay relay = new Relay(minio.endpoint())) {
      Map<String, String> environment = new HashMap<>(minio.environment());
      environment.put("AWS_ENDPOINT_URL", relay.endpoint());
      environment.put("TARN_WAREHOUSE", "s3://" + minio.newBucket() + "/lake");
      TarnProgram program = workbench.tarn("remote").with(environment);
      String loading = TpchBenchmark.loading(workbench);
      program.run("sql", "-c", loading);
      workbench.tarn("local").run("sql", "-c", loading);
      Workbench.remove(program.lake().resolve("cache"));
      try (TarnServer remote = TarnServer.start(program);
          TarnServer local = TarnServer.start(workbench.tarn("local"))) {
        relay.takeCount();
        Answer cold = remote.database().query(TpchData.statements(Q6).get(0));
        Finding bytes = bytes(workbench, relay.takeCount(), columnBytes(workbench, minio, remote));
        cold.requireSameAs(local.database().query(TpchData.statements(Q6).get(0)), "query 6");
        return List.of(
            Finding.of(
                TpchBenchmark.title(workbench) + " on MinIO, warm cache",
                TpchBenchmark.race(remote.database(), local.database()),
                "Tarn on local files",
                MOST_TIME,
                "Two servers take turns: the sum over the queries of the "
                    + TpchBenchmark.RACE.method()
                    + ". The cache starts empty, and holds only what the queries fetch. Every answer is compared."),
            bytes);
      }
    }
  }

  private static Finding bytes(Workbench workbench, long fetched, long columns) {
    double ratio = (double) fetched / columns;
    return new Finding(
        "Bytes fetched by " + TpchBenchmark.title(workbench) + " Q6, cold cache",
        Finding.format("%.1f MB", fetched / 1e6),
        Finding.format("%.1f MB (its four columns)", columns / 1e6),
        Finding.format("%.2f×", ratio),
        "≤ " + MOST_BYTES + "×",
        ratio <= MOST_BYTES,
        "Bytes are counted on the wire, for a new server's first query.");
  }

  /** By the footers of the stored files, as DuckDB reads them. */
  private static long columnBytes(Workbench workbench, Minio minio, TarnServer server)
      throws IOException, SQLException {
    long bytes = 0;
    Path copy = workbench.scratch().resolve("stored.parquet");
    try (Database duck = Database.bareDuck()) {
      for (String location : server.dataFiles("lineitem")) {
        URI url = URI.create(location);
        minio
            .client()
            .getObject(get -> get.bucket(url.getHost()).key(url.getPath().substring(1)), copy);
        String sql =
            "SELECT sum(total_compressed_size)::BIGINT FROM parquet_metadata(%s) WHERE replace(path_in_schema, 'l_', '') IN (%s)"
                .formatted(Workbench.literal(copy), Q6_COLUMNS);
        bytes += Long.parseLong(String.valueOf(duck.query(sql).rows().get(0).get(0)));
        Files.delete(copy);
      }
    }
    return bytes;
  }
}
