package dev.tarn.rest.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.catalog.Ref;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * One kind of work for the fault sweep.
 *
 * @param setUp statements that follow {@link Sweep#START}
 * @param work does what comes before, and returns the part that is to fail
 * @param after the rows of table t once it is done
 * @param mark a query that gives a row only once it is done, for work that makes no commit or
 *     changes more than t
 * @param proof fails unless it has been done, for work that changes no row
 */
record Operation(
    String name,
    List<String> setUp,
    Function<Sweep.Stage, Supplier<Reply>> work,
    UnaryOperator<Stream<String>> after,
    Optional<String> mark,
    Consumer<Sweep.Stage> proof) {
  static Operation of(String name, Function<Sweep.Stage, Supplier<Reply>> work) {
    return new Operation(
        name, List.of(), work, UnaryOperator.identity(), Optional.empty(), stage -> {});
  }

  /** The last statement is the one that fails. */
  static Operation of(String name, String... statements) {
    return of(
        name,
        stage -> {
          SqlClient client = new SqlClient(stage.node().lake, Ref.MAIN);
          Stream.of(statements)
              .limit(statements.length - 1L)
              .forEach(sql -> client.run(sql).succeeded());
          return () -> {
            try (client) {
              return client.run(statements[statements.length - 1]);
            }
          };
        });
  }

  Operation following(List<String> statements) {
    return new Operation(name, statements, work, after, mark, proof);
  }

  Operation leaving(UnaryOperator<Stream<String>> rows) {
    return new Operation(name, setUp, work, rows, mark, proof);
  }

  Operation markedBy(String query) {
    return new Operation(name, setUp, work, after, Optional.of(query), proof);
  }

  Operation provedBy(Consumer<Sweep.Stage> check) {
    return new Operation(name, setUp, work, after, mark, check);
  }

  Operation provedBy(String query, String row) {
    return provedBy(
        stage ->
            assertThat(stage.node().run(Ref.MAIN, query).succeeded().rows())
                .as(query)
                .containsExactly(row));
  }

  @Override
  public String toString() {
    return name;
  }
}
