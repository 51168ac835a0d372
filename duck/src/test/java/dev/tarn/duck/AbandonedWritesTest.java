package dev.tarn.duck;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** DuckDB's background writer can deadlock with the statement that gives up its file. */
class AbandonedWritesTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"", ", FILE_SIZE_BYTES '1GB'"})
  void aWriteThatFailsAfterSomeRowGroupsReturnsItsError(String options) throws Exception {
    Duck duck = Duck.confined(DuckOptions.spillingTo(folder.resolve("spill")), List.of(folder));
    CompletableFuture<?>[] writers =
        IntStream.range(0, 3)
            .mapToObj(
                writer ->
                    CompletableFuture.runAsync(
                        () -> failOften(duck, folder.resolve("out" + writer), options),
                        work -> new Thread(work).start()))
            .toArray(CompletableFuture[]::new);
    CompletableFuture.allOf(writers).get(2, TimeUnit.MINUTES);
    // Closing waits for every statement, so it comes only once none is stuck.
    duck.close();
  }

  private static void failOften(Duck duck, Path target, String options) {
    String copy =
        """
        COPY (SELECT i, md5(i::text), CASE WHEN i = 6200 THEN %s END FROM range(10000) t(i))
        TO %s (FORMAT parquet, ROW_GROUP_SIZE 2048, COMPRESSION uncompressed, OVERWRITE%s)
        """
            .formatted(
                DuckErrors.raise(ErrorCode.NOT_NULL_VIOLATION, "'row ' || i"),
                Quoting.literal(target.toString()),
                options);
    try (DuckSession session = duck.session()) {
      for (int round = 0; round < 300; round++) {
        assertThatThrownBy(() -> session.execute(copy)).hasMessage("row 6200");
      }
      assertThat(session.list("SELECT 1", row -> row.getInt(1))).containsExactly(1);
    }
  }
}
