package dev.tarn.engine.cleanup;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Database;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Sql;
import dev.tarn.catalog.retention.Timing;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.TestSession;
import dev.tarn.table.storage.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * A lake whose clock can be moved, and Iceberg's own library to say which files its tables need.
 */
abstract class CleanupFixture {
  static final String EXPIRE_ALL = "VACUUM RETAIN '0 seconds'";

  @TempDir Path folder;
  final Meddler meddler = new Meddler();
  private final Deque<Runnable> closers = new ArrayDeque<>();
  LakeOptions options;
  Lake lake;
  TestSession sql;

  LakeOptions optionsFor(Path directory) throws Exception {
    return LakeOptions.in(directory);
  }

  @BeforeEach
  void openLake() throws Exception {
    options = optionsFor(folder.toRealPath().resolve("lake")).withTailRows(0);
    reopen();
  }

  @AfterEach
  void closeAll() {
    while (!closers.isEmpty()) {
      closers.pop().run();
    }
  }

  final void reopen() {
    closeAll();
    lake = node(meddler);
    sql = session(lake);
  }

  final Lake node(Meddler own) {
    Lake node = Lake.open(options.withWiring(own.wiring(Timing.DEFAULT)));
    closers.push(node::close);
    return node;
  }

  final TestSession session(Lake node) {
    TestSession session = new TestSession(node);
    closers.push(session::close);
    return session;
  }

  final void run(String... statements) {
    Stream.of(statements).forEach(sql::run);
  }

  final String commit() {
    return sql.value("SELECT current_commit()");
  }

  static void renew(Lake node) {
    node.resources().catalog().readers().renew();
  }

  static void assertFails(TestSession session, String statement, String sqlState, String... words) {
    assertThatThrownBy(() -> session.run(statement), "%s", statement)
        .isInstanceOfSatisfying(
            TarnException.class,
            failure ->
                assertThat(failure.code().sqlState() + " " + failure.getMessage())
                    .as(statement)
                    .startsWith(sqlState)
                    .contains(words));
  }

  final void assertExpired(String statement) {
    assertFails(sql, statement, "22023", "expired");
  }

  final void assertSound() {
    assertThat(lake.check().problems()).isEmpty();
  }

  final Storage storage() {
    return lake.resources().warehouse().storage();
  }

  /** Every file in the warehouse but those that tell whose it is. */
  final Set<String> stored() {
    Set<String> files = new TreeSet<>();
    String root = storage().rootLocation();
    storage().storeOf(root).list(root + "/", true, file -> files.add(file.location()));
    files.remove(root + "/lake-id");
    files.remove(root + "/cleaned-by");
    return files;
  }

  final Entry entry(String ref, String name) {
    Catalog catalog = lake.resources().catalog();
    return catalog
        .at(catalog.refs().find(ref).orElseThrow().commit())
        .find(ObjectId.PUBLIC, name)
        .orElseThrow();
  }

  final Table iceberg(String ref, String name) {
    return new BaseTable(
        new StaticTableOperations(entry(ref, name).version(), storage()), name, report -> {});
  }

  /** The files that Iceberg's library needs for all snapshots of a table, as some refs have it. */
  final Set<String> needed(String name, String... refs) {
    Set<String> files = new HashSet<>();
    for (String ref : refs) {
      Table table = iceberg(ref, name);
      files.add(entry(ref, name).version());
      for (Snapshot snapshot : table.snapshots()) {
        files.add(snapshot.manifestListLocation());
        snapshot.allManifests(storage()).forEach(manifest -> files.add(manifest.path()));
        for (FileScanTask task :
            list(table.newScan().useSnapshot(snapshot.snapshotId()).planFiles())) {
          files.add(task.file().location());
          task.deletes().forEach(delete -> files.add(delete.location()));
        }
      }
    }
    return files.stream().map(storage()::resolve).collect(Collectors.toCollection(TreeSet::new));
  }

  static <T> List<T> list(CloseableIterable<T> items) {
    try (items) {
      return StreamSupport.stream(items.spliterator(), false).toList();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** Runs work on the metadata database, past the lake. */
  final <T> T catalog(Function<Sql, T> work) {
    try (Database database =
        options
            .metadata()
            .map(Database::postgres)
            .orElseGet(() -> Database.sqlite(options.directory().resolve("metadata.db")))) {
      return work.apply(database.reader());
    }
  }

  final Map<String, Long> rowCounts(String... tables) {
    return catalog(
        db ->
            Stream.of(tables)
                .collect(
                    toMap(table -> table, table -> db.number("SELECT count(*) FROM " + table))));
  }
}
