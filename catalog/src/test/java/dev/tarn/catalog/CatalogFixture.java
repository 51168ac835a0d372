package dev.tarn.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.catalog.store.Store;
import dev.tarn.common.TarnException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A new lake for each test, and short ways to change it. */
abstract class CatalogFixture {
  static final Duration PATIENCE = Duration.ofSeconds(60);

  final ExecutorService threads = Executors.newCachedThreadPool();
  WatchedStore store;
  Database database;
  Catalog catalog;

  abstract Store emptyStore() throws Exception;

  @BeforeEach
  void open() throws Exception {
    store = new WatchedStore(emptyStore());
    database = new Database(store.watched(), PATIENCE);
    catalog =
        Catalog.open(database, Clock.fixed(Instant.parse("2026-01-01T00:00:00Z"), ZoneOffset.UTC));
  }

  @AfterEach
  void close() {
    threads.shutdownNow();
    catalog.close();
  }

  static Catalog node(Store shared) {
    return Catalog.open(new Database(shared, PATIENCE), Clock.systemUTC());
  }

  Entry table(String name) {
    return new Entry(catalog.newObjectId(), Entry.Kind.TABLE, ObjectId.PUBLIC, name, "v1", false);
  }

  static Change create(Entry entry) {
    return Change.of(Optional.empty(), entry);
  }

  static Change change(Entry before, Entry after) {
    return Change.of(Optional.of(before), after);
  }

  BranchId branch(String name) {
    return catalog.refs().find(name).orElseThrow().branch().orElseThrow();
  }

  CatalogSnapshot head(String name) {
    return head(catalog, name);
  }

  static CatalogSnapshot head(Catalog node, String name) {
    return node.at(node.refs().find(name).orElseThrow().commit());
  }

  static CommitRequest request(BranchId branch, Change... changes) {
    return request(branch, List.of(), changes);
  }

  static CommitRequest request(BranchId branch, List<Attachment> attachments, Change... changes) {
    return new CommitRequest(
        OperationId.random(),
        branch,
        "admin",
        "test",
        List.of(changes),
        Map.of("document", new byte[] {1}),
        attachments);
  }

  CommitOutcome commit(String branch, Change... changes) {
    return catalog.commit(request(branch(branch), changes));
  }

  CommitId apply(String branch, Change... changes) {
    CommitOutcome outcome = commit(branch, changes);
    assertThat(outcome).isInstanceOf(CommitOutcome.Applied.class);
    return ((CommitOutcome.Applied) outcome).id();
  }

  static TarnException abortOf(CommitOutcome outcome) {
    return ((Conflict.Aborted) ((CommitOutcome.Rejected) outcome).conflicts().get(0)).cause();
  }

  <T> CompletableFuture<T> later(Supplier<T> work) {
    return CompletableFuture.supplyAsync(work, threads)
        .orTimeout(2 * PATIENCE.toSeconds(), TimeUnit.SECONDS);
  }

  /** Holds its commit's transaction open, once, until it is released. */
  static final class Hold implements Attachment {
    final CompletableFuture<Boolean> reached = new CompletableFuture<>();
    final CompletableFuture<Boolean> released = new CompletableFuture<>();

    @Override
    public void write(Sql sql, CommitId commit) {
      reached.complete(true);
      released.join();
    }
  }
}
