package dev.tarn.engine.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.common.Cancellation;
import dev.tarn.common.TarnException;
import dev.tarn.duck.Rows;
import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.Statement;
import dev.tarn.engine.TestSession;
import dev.tarn.table.Job;
import dev.tarn.table.Rewriter;
import dev.tarn.testing.LocalFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.StreamSupport;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A lake, and Iceberg's own library beside it, reading the same folder. */
abstract class IcebergFixture {
  @TempDir Path folder;
  Lake lake;
  TestSession sql;

  @BeforeEach
  void openLake() {
    open(folder.resolve("lake"));
  }

  @AfterEach
  void closeLake() {
    sql.close();
    lake.close();
  }

  LakeOptions optionsFor(Path directory) {
    return hasTails() ? LakeOptions.in(directory) : LakeOptions.in(directory).withTailRows(0);
  }

  /**
   * Whether small changes go into tails. Else each statement writes the files that a test looks at.
   */
  boolean hasTails() {
    return false;
  }

  final Rewriter rewriter() {
    return lake.resources().warehouse().rewriter();
  }

  final void flush(String name) {
    rewriter()
        .flush(
            head().branch().orElseThrow(), entry(name).id(), Job.of("flush", new Cancellation()));
  }

  /** Rewrites all files of a table, and leaves its tail. */
  final void compact(String name, boolean sorted) {
    compact(name, sorted, () -> {});
  }

  /** As {@link #compact(String, boolean)}, of a version from before {@code meanwhile} ran. */
  final Optional<Rewriter.Work> compact(String name, boolean sorted, Runnable meanwhile) {
    dev.tarn.table.Table version = lake.resources().warehouse().table(entry(name));
    meanwhile.run();
    return rewriter()
        .rewrite(
            head().branch().orElseThrow(),
            version,
            version.beneathTail().liveFiles(),
            sorted,
            Job.of("compact", new Cancellation()));
  }

  /** How the other engine reaches the tables' files. */
  FileIO io() {
    return new LocalFiles();
  }

  final void open(Path directory) {
    lake = Lake.open(optionsFor(directory));
    sql = new TestSession(lake);
  }

  final void restart() {
    Path directory = lake.resources().directory();
    closeLake();
    open(directory);
  }

  final void run(String... statements) {
    for (String statement : statements) {
      try {
        sql.run(statement);
      } catch (TarnException failure) {
        throw new AssertionError(statement + " failed: " + failure.getMessage(), failure);
      }
    }
  }

  /** Runs each statement, and compares table {@code t} after each. */
  final void play(String... statements) {
    for (String statement : statements) {
      run(statement);
      try {
        assertAgrees("t");
      } catch (AssertionError | RuntimeException failure) {
        throw new AssertionError("after " + statement + ": " + failure, failure);
      }
    }
  }

  final void assertFails(String statement, String sqlState, String... words) {
    assertThatThrownBy(() -> sql.run(statement), "%s", statement)
        .isInstanceOfSatisfying(
            TarnException.class,
            failure ->
                assertThat(failure.code().sqlState() + " " + failure.getMessage())
                    .as(statement)
                    .startsWith(sqlState)
                    .contains(words));
  }

  final Ref head() {
    return lake.resources()
        .catalog()
        .refs()
        .find(sql.value("SELECT current_branch()"))
        .orElseThrow();
  }

  final Entry entry(String name) {
    return lake.resources().catalog().at(head().commit()).find(ObjectId.PUBLIC, name).orElseThrow();
  }

  final BaseTable iceberg(String name) {
    return new BaseTable(
        new StaticTableOperations(entry(name).version(), io()), name, report -> {});
  }

  /** Iceberg's reader gives Tarn's rows, and finds each file as its manifest describes it. */
  final void assertAgrees(String name) {
    List<String> expected = cells("SELECT * FROM " + name);
    if (hasTails()) {
      flush(name);
      assertAgrees(name, expected);
      compact(name, false);
      assertThat(cells("SELECT * FROM " + name)).as("the rows after upkeep").isEqualTo(expected);
    }
    assertAgrees(name, expected);
  }

  private void assertAgrees(String name, List<String> expected) {
    Table table = iceberg(name);
    assertThat(rows(table, all -> all)).as("Iceberg's rows").isEqualTo(expected);
    dataFiles(table).stream()
        .filter(file -> file.location().contains("/tarn-"))
        .forEach(file -> new FileAudit(table, file).verify());
  }

  static List<DataFile> dataFiles(Table table) {
    return list(table.newScan().includeColumnStats().planFiles()).stream()
        .map(FileScanTask::file)
        .toList();
  }

  // Iceberg's reader appends the columns that it needed to apply deletes.
  static List<String> rows(Table table, UnaryOperator<IcebergGenerics.ScanBuilder> scan) {
    return list(scan.apply(IcebergGenerics.read(table)).build()).stream()
        .map(row -> Cells.ofRow(row, table.schema().columns().size()))
        .sorted()
        .toList();
  }

  /** A query's rows as {@link Cells}, sorted. */
  final List<String> cells(String query) {
    List<String> lines = new ArrayList<>();
    try (Rows rows =
        sql.session().executeLast(Statement.split(query).get(0), List.of()).rows().orElseThrow()) {
      while (rows.next()) {
        for (int i = 0; i < rows.batch().getRowCount(); i++) {
          lines.add(Cells.ofRow(rows.batch().getFieldVectors(), i));
        }
      }
    }
    sql.session().sync();
    return lines.stream().sorted().toList();
  }

  static <T> List<T> list(CloseableIterable<T> items) {
    try (items) {
      return StreamSupport.stream(items.spliterator(), false).toList();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
