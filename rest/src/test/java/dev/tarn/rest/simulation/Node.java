package dev.tarn.rest.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.retention.Reading;
import dev.tarn.catalog.retention.Timing;
import dev.tarn.common.Cancellation;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.Wiring;
import dev.tarn.rest.IcebergCatalog;
import dev.tarn.rest.call.Request;
import dev.tarn.rest.call.Response;
import dev.tarn.table.Job;
import dev.tarn.table.Table;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;

/** One life of a process that serves a lake, from its start to its end or crash. */
final class Node implements AutoCloseable {
  final String name;
  final Calls calls = new Calls();
  final Lake lake;
  private final IcebergCatalog rest;

  @FunctionalInterface
  interface Rewrite {
    void run(BranchId branch, Table table, Job job);
  }

  Node(String name, LakeOptions options, SimulatedClock clock) {
    this.name = name;
    lake =
        Lake.open(
            options
                .withEngine(Optional.empty(), OptionalInt.of(1))
                .withWiring(
                    Wiring.DIRECT
                        .withClock(clock)
                        .withTiming(Timing.DEFAULT.withoutHeartbeat())
                        .withDatabase(store -> new WatchedDatabase(store, calls).store())
                        .withStorage(store -> new WatchedStorage(store, calls, clock).store())));
    rest = new IcebergCatalog(lake, false);
  }

  /** Runs one statement in a session of its own. */
  Reply run(String ref, String sql) {
    try (SqlClient client = new SqlClient(lake, ref)) {
      return client.run(sql);
    }
  }

  /** Works on a table beneath SQL, if it is there. */
  Reply upkeep(String branch, String name, Rewrite work) {
    Catalog catalog = lake.resources().catalog();
    return call(
        () -> {
          try (Reading reading = catalog.readers().begin()) {
            Job job =
                new Job(
                    Job.AUTHOR,
                    "Rewrite",
                    List.of(reading.fence()),
                    new Cancellation(),
                    () -> {},
                    Optional.empty());
            catalog
                .refs()
                .find(branch)
                .ifPresent(
                    ref -> {
                      CatalogSnapshot head = catalog.at(ref.commit());
                      head.find(head.find(ObjectId.ROOT, "public").orElseThrow().id(), name)
                          .ifPresent(
                              entry ->
                                  work.run(
                                      ref.branch().orElseThrow(),
                                      lake.resources().warehouse().table(entry),
                                      job));
                    });
          }
        });
  }

  Reply call(Runnable work) {
    try {
      work.run();
      return new Reply("", "done", List.of());
    } catch (RuntimeException failure) {
      return Reply.of(TarnException.of(failure));
    }
  }

  /**
   * Drops every table, branch and tag, lets all expire, and lists what is left in the warehouse's
   * folders.
   */
  List<String> filesThatOutliveEverything(SimulatedClock clock) {
    for (Ref ref : lake.resources().catalog().refs().all()) {
      run(
              Ref.MAIN,
              ref.name().equals(Ref.MAIN)
                  ? "DROP SCHEMA public CASCADE"
                  : "DROP " + (ref.isTag() ? "TAG " : "BRANCH ") + ref.name())
          .succeeded();
    }
    // The first run doubts the other nodes' leases, and the second ends them.
    for (int run = 0; run < 2; run++) {
      clock.advance(Duration.ofDays(40));
      run(Ref.MAIN, "VACUUM").succeeded();
    }
    Path warehouse = lake.resources().directory().resolve("warehouse");
    try (Stream<Path> paths = Files.walk(warehouse)) {
      return paths
          .filter(Files::isRegularFile)
          .map(warehouse::relativize)
          .filter(path -> path.getNameCount() > 1)
          .map(Path::toString)
          .toList();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** Sends a request to the REST catalog: a GET, or with a body a POST. */
  Reply request(String token, String path, String body) {
    Response response = rest.answer(new Sent(token, path, body));
    String text =
        response.body().stream().map(part -> UTF_8.decode(part.duplicate())).collect(joining());
    return new Reply(response.status() == 200 ? "" : "" + response.status(), text, List.of());
  }

  private record Sent(String token, String path, String json) implements Request {
    @Override
    public String method() {
      return json.isEmpty() ? "GET" : "POST";
    }

    @Override
    public String query() {
      return "";
    }

    @Override
    public Optional<String> header(String name) {
      return name.equals("Authorization") ? Optional.of("Bearer " + token) : Optional.empty();
    }

    @Override
    public String peer() {
      return "127.0.0.1";
    }

    @Override
    public InputStream body() {
      return new ByteArrayInputStream(json.getBytes(UTF_8));
    }
  }

  /** After a crash this frees only memory, since no call reaches the lake any more. */
  @Override
  public void close() {
    rest.close();
    lake.close();
  }
}
