package dev.tarn.interop;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.List;

/** Tarn's SQL, Spark and PyIceberg, all as one user and on one branch or tag. */
record Engines(Engine sql, Engine spark, Engine python) {
  static Engines of(String user) {
    return of(user, Lakehouse.MAIN);
  }

  static Engines of(String user, String warehouse) {
    Lakehouse lake = Lakehouse.shared();
    return new Engines(
        lake.sql(user, warehouse), lake.spark(user, warehouse), lake.python(user, warehouse));
  }

  /** Runs Python in which {@code t} is a table of the schema {@code public}. */
  @CanIgnoreReturnValue
  List<String> python(String table, String code) {
    return python.run("t = catalog.load_table('public.%s')\n%s", table, code);
  }

  void allSee(String table, List<String> rows) {
    assertThat(sql.run("SELECT * FROM %s", table))
        .as("Tarn")
        .containsExactlyInAnyOrderElementsOf(rows);
    assertThat(spark.run("SELECT * FROM public.%s", table))
        .as("Spark")
        .containsExactlyInAnyOrderElementsOf(rows);
    assertThat(python(table, "t.scan().to_arrow()"))
        .as("PyIceberg")
        .containsExactlyInAnyOrderElementsOf(rows);
  }

  void allSee(String table, String... rows) {
    allSee(table, List.of(rows));
  }

  String snapshot(String table) {
    return python(table, "[[t.current_snapshot().snapshot_id]]").get(0);
  }
}
