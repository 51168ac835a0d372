package dev.tarn.engine.iceberg;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Plays seeded histories, and holds the feed to the differences between the versions' rows. */
class ChangeFeedTest extends IcebergFixture {
  private static final int STEPS = 30;

  private final List<Version> versions = new ArrayList<>();
  private final List<String> log = new ArrayList<>();
  private Random random = new Random(0);
  private int serial;

  /** The table after a commit. Each row has its values by field id. */
  private record Version(
      long commit, Schema schema, List<Map<Integer, String>> rows, boolean dropped) {}

  @Override
  boolean hasTails() {
    return true;
  }

  static IntStream someSeeds() {
    return IntStream.range(0, 3);
  }

  static IntStream manySeeds() {
    return IntStream.range(3, 60);
  }

  @ParameterizedTest
  @MethodSource("someSeeds")
  void aCommitsChangesAreTheDifferenceOfItsVersions(int seed) throws IOException {
    random = new Random(new SplittableRandom(seed).nextLong());
    String key = seed % 3 == 0 ? "" : "PRIMARY KEY";
    String layout = random.nextInt(3) == 0 ? "PARTITIONED BY (bucket(2, id))" : "";
    versions.add(new Version(commit(), new Schema(), List.of(), true));
    step("CREATE TABLE t (id int %s, v int) %s %s".formatted(key, layout, options(2 + seed % 2)));
    try {
      for (int i = 0; i < STEPS; i++) {
        act();
      }
      compare(0, versions.size() - 1);
      restart();
      log.stream().filter(statement -> statement.startsWith("USE")).forEach(this::run);
      for (int i = 0; i < 5; i++) {
        int upTo = 1 + random.nextInt(versions.size() - 1);
        compare(random.nextInt(upTo + 1), upTo);
      }
    } catch (AssertionError | RuntimeException failure) {
      throw new AssertionError(
          "seed " + seed + ": " + failure + "\n" + String.join(";\n", log), failure);
    }
  }

  @Tag("long")
  @ParameterizedTest
  @MethodSource("manySeeds")
  void soTheyAreInManyMoreHistories(int seed) throws IOException {
    aCommitsChangesAreTheDifferenceOfItsVersions(seed);
  }

  private static String options(int format) {
    return "WITH (format_version = " + format + ", tail_rows = 12, auto_maintenance = false)";
  }

  private void act() throws IOException {
    switch (random.nextInt(24)) {
      case 0, 1 -> step("BEGIN; " + change() + "; " + change() + "; " + change() + "; COMMIT");
      case 2, 3 -> upkeep("flush", () -> flush("t"));
      case 4 -> upkeep("compact", () -> compact("t", false));
      case 5, 6, 22 -> alter();
      case 7, 23 ->
          step(
              "RESTORE TABLE t TO VERSION "
                  + pick(versions.stream().filter(version -> !version.dropped()).toList())
                      .commit());
      case 8 -> rarely();
      case 9, 10, 11, 12 -> foreign();
      default -> step(change());
    }
  }

  private String change() {
    int from = random.nextInt(40);
    String some =
        pick(
            List.of(
                "id = " + from,
                "id % 9 = " + from % 9,
                "id BETWEEN " + from + " AND " + (from + 25)));
    return switch (random.nextInt(7)) {
      case 0 ->
          "INSERT INTO t (id, v) VALUES (%d, 1), (%d, NULL)".formatted(from, random.nextInt(40));
      case 1, 2 ->
          "INSERT INTO t (id, v) SELECT i, i %% 3 FROM generate_series(%d, %d) g(i)"
              .formatted(from, from + pick(List.of(3, 20, 70)));
      case 3 -> "DELETE FROM t WHERE " + some;
      case 4 ->
          "MERGE INTO t USING (VALUES (%d), (%d)) s(k) ON id = k WHEN MATCHED THEN UPDATE SET v = 9 WHEN NOT MATCHED THEN INSERT (id) VALUES (k)"
              .formatted(from, from + 1);
      default ->
          "UPDATE t SET " + pick(List.of("v = v + 1", "v = 1", "id = id + 1")) + " WHERE " + some;
    };
  }

  private void alter() {
    List<String> added =
        schema().columns().stream()
            .map(Types.NestedField::name)
            .filter(name -> name.startsWith("c"))
            .toList();
    String fresh = "c" + serial++;
    int choice = random.nextInt(added.isEmpty() ? 3 : 6);
    step(
        switch (choice) {
          case 0 -> "ALTER TABLE t ADD COLUMN " + fresh + " int";
          case 1 -> "ALTER TABLE t ADD COLUMN " + fresh + " int DEFAULT 5";
          case 2 ->
              "ALTER TABLE t ALTER COLUMN v TYPE bigint; UPDATE t SET v = v + 5000000000 WHERE id % 11 = 0";
          case 3 -> "ALTER TABLE t DROP COLUMN " + pick(added);
          case 4 -> "ALTER TABLE t RENAME COLUMN " + pick(added) + " TO " + fresh;
          default -> "UPDATE t SET " + pick(added) + " = id WHERE id % 13 = 0";
        });
  }

  private void rarely() {
    switch (random.nextInt(4)) {
      case 0 -> step("TRUNCATE t");
      case 1 ->
          step(
              "CREATE OR REPLACE TABLE t "
                  + options(3)
                  + " AS SELECT id, v FROM t WHERE id % 2 = 0");
      case 2 -> {
        log.add("DROP TABLE t");
        run("DROP TABLE t");
        versions.add(
            new Version(commit(), versions.get(versions.size() - 1).schema(), List.of(), true));
        step("UNDROP TABLE t");
      }
      default -> {
        String branch = "b" + serial++;
        // What the parent does after the fork must not show.
        run("CREATE BRANCH " + branch, change());
        step("USE BRANCH " + branch);
      }
    }
  }

  private void foreign() throws IOException {
    upkeep("flush", () -> flush("t"));
    ForeignWriter writer = new ForeignWriter(this, "t");
    Table table = writer.table();
    List<DataFile> files = dataFiles(table);
    List<Record> rows = new ArrayList<>();
    list(IcebergGenerics.read(table).build()).forEach(row -> rows.add(copy(writer, row)));
    int choice = rows.isEmpty() ? -1 : random.nextInt(6);
    log.add("-- another engine's change " + choice);
    switch (choice) {
      case 0, 1 -> rewrite(writer, files, rows, choice == 0);
      case 2 -> {
        Record row = pick(rows);
        RowDelta upsert = table.newRowDelta().addRows(writer.data(List.of(row)));
        for (DataFile beside : files) {
          upsert.addDeletes(
              writer.equalityDeletes(
                  Optional.of(beside),
                  List.of("id"),
                  new Object[] {row.get(0)},
                  new Object[] {pick(rows).get(0)}));
        }
        upsert.commit();
      }
      case 3 -> {
        DataFile file = pick(files);
        if (TableUtil.formatVersion(table) == 2) {
          writer.delete(writer.positionDeletes(List.of(file), 0));
        } else if (table.currentSnapshot().deleteManifests(io()).isEmpty()) {
          writer.delete(writer.vectors(List.of(file), 0).get(0));
        }
      }
      case 4 ->
          table
              .manageSnapshots()
              .setCurrentSnapshot(
                  pick(list(CloseableIterable.withNoopClose(table.snapshots()))).snapshotId())
              .commit();
      case 5 -> writer.append(List.of(pick(rows)));
      default -> {
        return;
      }
    }
    writer.handOver();
    record();
  }

  /** Writes all rows again: as a compaction, or as a copy-on-write DELETE of one. */
  private void rewrite(
      ForeignWriter writer, List<DataFile> files, List<Record> rows, boolean compacts)
      throws IOException {
    Table table = writer.table();
    PartitionKey partition = new PartitionKey(table.spec(), table.schema());
    Map<String, List<Record>> parts = new TreeMap<>();
    for (Record row : rows.subList(compacts ? 0 : 1, rows.size())) {
      partition.partition(row);
      parts.computeIfAbsent(partition.toPath(), unused -> new ArrayList<>()).add(row);
    }
    RewriteFiles rewrite =
        table.newRewrite().validateFromSnapshot(table.currentSnapshot().snapshotId());
    OverwriteFiles overwrite = table.newOverwrite();
    files.forEach(compacts ? rewrite::deleteFile : overwrite::deleteFile);
    for (List<Record> part : parts.values()) {
      Stream.of(writer.data(part)).forEach(compacts ? rewrite::addFile : overwrite::addFile);
    }
    (compacts ? rewrite : overwrite).commit();
  }

  private static Record copy(ForeignWriter writer, Record row) {
    return writer.row(
        writer.table().schema().columns().stream()
            .map(column -> row.getField(column.name()))
            .toArray());
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private long commit() {
    return head().commit().value();
  }

  private Schema schema() {
    return iceberg("t").schema();
  }

  private void step(String statement) {
    log.add(statement);
    run(statement);
    record();
  }

  private void upkeep(String what, Runnable work) {
    log.add("-- " + what);
    work.run();
  }

  private void record() {
    Schema schema = schema();
    List<Map<Integer, String>> rows = new ArrayList<>();
    for (String line : sql.rows("SELECT * FROM t")) {
      String[] values = line.split("\\|", -1);
      rows.add(
          IntStream.range(0, values.length)
              .boxed()
              .collect(toMap(i -> schema.columns().get(i).fieldId(), i -> values[i])));
    }
    // A writer may have flushed after its commit.
    long commit = Long.parseLong(sql.value("SELECT current_commit()"));
    log.add("-- " + commit);
    if (commit > versions.get(versions.size() - 1).commit()) {
      versions.add(new Version(commit, schema, rows, false));
    }
  }

  private void compare(int after, int upTo) {
    Schema schema = versions.get(upTo).schema();
    List<String> expected = new ArrayList<>();
    List<String> pairs = new ArrayList<>();
    for (int i = after + 1; i <= upTo; i++) {
      List<String> removed = under(schema, versions.get(i - 1));
      List<String> added = under(schema, versions.get(i));
      List.copyOf(removed).stream().filter(added::remove).forEach(removed::remove);
      long commit = versions.get(i).commit();
      removed.forEach(row -> expected.add(row + "|" + commit + "|delete"));
      added.forEach(row -> expected.add(row + "|" + commit + "|insert"));
      List<String> keys = new ArrayList<>(added.stream().map(ChangeFeedTest::id).toList());
      removed.stream()
          .map(ChangeFeedTest::id)
          .filter(id -> !schema.identifierFieldIds().isEmpty() && keys.remove(id))
          .forEach(
              id ->
                  pairs.addAll(
                      List.of(
                          id + "|" + commit + "|update_before",
                          id + "|" + commit + "|update_after")));
    }
    String feed =
        "table_changes('t', %d, %d)"
            .formatted(versions.get(after).commit(), versions.get(upTo).commit());
    // Which of a key's duplicates is the updated one is open, so updates are checked by their keys.
    assertThat(
            sql.rows("SELECT * FROM " + feed).stream()
                .map(
                    row -> row.replace("update_before", "delete").replace("update_after", "insert"))
                .toList())
        .as(feed)
        .containsExactlyInAnyOrderElementsOf(expected);
    assertThat(
            sql.rows("SELECT id, _commit, _change FROM " + feed + " WHERE _change LIKE 'update%'"))
        .as(feed)
        .containsExactlyInAnyOrderElementsOf(pairs);
  }

  private static String id(String row) {
    return row.substring(0, row.indexOf('|'));
  }

  private static List<String> under(Schema schema, Version version) {
    return version.rows().stream()
        .map(
            row ->
                schema.columns().stream()
                    .map(
                        field ->
                            row.getOrDefault(
                                field.fieldId(), Objects.toString(field.initialDefault(), "NULL")))
                    .collect(joining("|")))
        .collect(Collectors.toCollection(ArrayList::new));
  }
}
