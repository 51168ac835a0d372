package dev.tarn.rest.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.catalog.Ref;
import dev.tarn.common.ErrorCode;
import dev.tarn.engine.LakeOptions;
import dev.tarn.rest.simulation.Calls.Fault;
import dev.tarn.table.storage.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Does an operation with one call failing, and checks what the lake then holds. */
final class Sweep {
  /** A table with files, a delete file and a tail that removes from both, and a tag on it. */
  static final List<String> START =
      List.of(
          "CREATE TABLE t (id int, v text) WITH (tail_rows = 0)",
          "INSERT INTO t SELECT i, 'a' FROM generate_series(1, 5) g(i)",
          "INSERT INTO t SELECT i, 'a' FROM generate_series(6, 9) g(i)",
          "DELETE FROM t WHERE id = 9",
          "ALTER TABLE t SET (tail_rows = 8)",
          "INSERT INTO t VALUES (10, 'a'), (11, 'a')",
          "DELETE FROM t WHERE id IN (8, 11)",
          "CREATE TAG start");

  static final List<String> BEFORE =
      Stream.of(1, 2, 3, 4, 5, 6, 7, 10).map(id -> id + "|a").sorted().toList();

  private final Operation operation;
  private final LakeOptions options;
  private final SimulatedClock clock = new SimulatedClock();
  private final List<String> after;
  private final String token;
  private final Path original;
  private final Set<List<String>> recoveredFrom = new HashSet<>();

  /** What an operation works with. */
  record Stage(Node node, SimulatedClock clock, String token) {
    Reply request(String ref, String body) {
      return node.request(token, OtherEngine.path(ref, "t"), body);
    }

    OtherEngine load(String ref) {
      return new OtherEngine(request(ref, ""), clock);
    }
  }

  /** Makes the lake from which every case begins. */
  Sweep(Operation operation, Path folder) {
    this.operation = operation;
    options = LakeOptions.in(folder.resolve("lake"));
    original = folder.resolve("original");
    after = operation.after().apply(BEFORE.stream()).sorted().toList();
    try (Node node = new Node("first", options, clock)) {
      token = node.run(Ref.MAIN, "CREATE TOKEN VALID FOR '20 years'").succeeded().rows().get(0);
      try (SqlClient client = new SqlClient(node.lake, Ref.MAIN)) {
        Stream.concat(START.stream(), operation.setUp().stream())
            .forEach(sql -> client.run(sql).succeeded());
      }
    }
    copy(options.directory(), original);
  }

  /**
   * Plays the faults from the first on, until one lies past the last call. Returns how many struck.
   */
  int run(IntFunction<Fault> faults) {
    int cases = 0;
    while (play(faults.apply(cases + 1))) {
      cases++;
    }
    return cases;
  }

  private boolean play(Fault fault) {
    Storage.discardFolder(options.directory());
    copy(original, options.directory());
    clock.rewind();
    Optional<Calls.Call> call = Optional.empty();
    try {
      Reply reply;
      Node failing = new Node("failing", options, clock);
      try (Node node = failing) {
        Supplier<Reply> work = operation.work().apply(new Stage(node, clock, token));
        node.calls.set(fault);
        reply = work.get();
        call = node.calls.clear();
        if (!node.calls.hasCrashed()) {
          // Its caches must not have been misled.
          isDone(node, call.isEmpty() ? reply.succeeded() : reply);
        }
      }
      try (Node node = new Node("reopened", options, clock)) {
        assertThat(node.lake.check().problems()).as("tarn check").isEmpty();
        boolean done = isDone(node, reply);
        // Many faults leave the same behind.
        if (recoveredFrom.add(failing.calls.lasting())) {
          finish(node, done);
        }
      }
      return call.isPresent();
    } catch (RuntimeException | AssertionError failure) {
      throw new AssertionError(
          "%s, with %s at %s: %s"
              .formatted(
                  operation,
                  fault,
                  call.map(Calls.Call::text).orElse("no call"),
                  failure.getMessage()),
          failure);
    }
  }

  private void finish(Node node, boolean done) {
    Stage stage = new Stage(node, clock, token);
    if (!done) {
      operation.work().apply(stage).get().succeeded();
    }
    operation.proof().accept(stage);
    assertThat(stage.load(Ref.MAIN).rows())
        .as("the rows that Iceberg reads in the end")
        .isEqualTo(after);
    assertThat(node.run("start", "SELECT * FROM t").succeeded().rows())
        .as("the tag's rows")
        .isEqualTo(BEFORE);
    assertThat(node.lake.check().problems()).as("tarn check in the end").isEmpty();
    assertThat(node.filesThatOutliveEverything(clock))
        .as("files that clean-up never frees")
        .isEmpty();
  }

  /** Holds the lake to the reply. Work that leaves no row and no mark can always be done again. */
  private boolean isDone(Node node, Reply reply) {
    assertThat(reply.code()).as(reply.text()).isNotEqualTo(ErrorCode.INTERNAL.sqlState());
    List<String> rows = node.run(Ref.MAIN, "SELECT * FROM t").succeeded().rows();
    assertThat(rows)
        .as("the rows after %s", reply)
        .isIn(
            reply.isInDoubt() ? List.of(BEFORE, after) : List.of(reply.failed() ? BEFORE : after));
    boolean done =
        operation.mark().map(mark -> isMarked(node, mark, reply)).orElse(!rows.equals(BEFORE));
    assertThat(rows).as("the rows that go with the mark").isEqualTo(done ? after : BEFORE);
    return done;
  }

  private static boolean isMarked(Node node, String mark, Reply reply) {
    boolean marked = !node.run(Ref.MAIN, mark).succeeded().rows().isEmpty();
    if (!reply.isInDoubt()) {
      assertThat(marked).as("whether it took effect after %s", reply).isEqualTo(!reply.failed());
    }
    return marked;
  }

  private static void copy(Path from, Path to) {
    try (Stream<Path> paths = Files.walk(from)) {
      for (Path path : paths.toList()) {
        Files.copy(path, to.resolve(from.relativize(path)), StandardCopyOption.COPY_ATTRIBUTES);
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
