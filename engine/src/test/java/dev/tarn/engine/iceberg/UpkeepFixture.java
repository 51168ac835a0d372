package dev.tarn.engine.iceberg;

import dev.tarn.catalog.retention.Timing;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.Wiring;
import dev.tarn.table.storage.Store;
import dev.tarn.table.upkeep.Upkeep;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.IntStream;

/** A lake whose time a test moves on, and where it can step in while files are being stored. */
abstract class UpkeepFixture extends IcebergFixture {
  private volatile Duration skipped = Duration.ZERO;

  /** Runs on the thread that is about to store data or delete files. */
  volatile Runnable beforeUpload = () -> {};

  @Override
  LakeOptions optionsFor(Path directory) {
    InstantSource time = () -> Instant.now().plus(skipped);
    return LakeOptions.in(directory)
        .withWiring(
            Wiring.DIRECT
                .withClock(time.withZone(ZoneOffset.UTC))
                .withStorage(this::watched)
                .withTiming(Timing.DEFAULT.withoutHeartbeat()));
  }

  private Store watched(Store store) {
    return (Store)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {Store.class},
            (proxy, method, arguments) -> {
              if (method.getName().startsWith("upload")) {
                beforeUpload.run();
              }
              try {
                return method.invoke(store, arguments);
              } catch (InvocationTargetException thrown) {
                throw thrown.getCause();
              }
            });
  }

  final void pass(Duration time) {
    skipped = skipped.plus(time);
  }

  final Upkeep node(String name) {
    return new Upkeep(lake.resources().warehouse(), name);
  }

  final void runDue() {
    node("a").runDue();
  }

  /** The runs on tables so far, as these columns. */
  final List<String> runs(String columns) {
    return sql.rows(
        "SELECT " + columns + " FROM sys.maintenance WHERE table_name IS NOT NULL ORDER BY run_id");
  }

  /** How many data files and delete files a table has, as in {@code 2|1}. */
  final String files(String table) {
    return sql.value(
        "SELECT data_files, delete_files FROM sys.tables WHERE table_name = '" + table + "'");
  }

  /** Gives a table without a tail so many more files. */
  final void insertOneByOne(String table, int count) {
    IntStream.range(0, count).forEach(i -> run("INSERT INTO " + table + " VALUES (" + i + ")"));
  }
}
