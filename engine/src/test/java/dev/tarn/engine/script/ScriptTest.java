package dev.tarn.engine.script;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.common.Cancellation;
import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.Storing;
import dev.tarn.table.cleanup.Cleanup;
import dev.tarn.table.cleanup.Scope;
import dev.tarn.testing.Postgres;
import dev.tarn.testing.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Plays every file of {@code scripts/}. {@code -Dscript=part} picks those whose names hold it. */
class ScriptTest {
  private static Postgres postgres;

  static List<Script> scripts() throws Exception {
    try (Stream<Path> files = Files.list(Path.of("src/test/resources/scripts"))) {
      return files
          .filter(file -> file.getFileName().toString().contains(System.getProperty("script", "")))
          .sorted()
          .map(Script::read)
          .toList();
    }
  }

  static Stream<Script> standardScripts() throws Exception {
    return scripts().stream().filter(Script::standard);
  }

  @AfterAll
  static void stopPostgres() throws IOException {
    if (postgres != null) {
      postgres.close();
    }
  }

  @ParameterizedTest
  @MethodSource("scripts")
  void tarnGivesTheAnswersHoweverItStoresRows(Script script, @TempDir Path folder)
      throws Exception {
    ExecutorService pool = Executors.newCachedThreadPool();
    Map<Storing, Future<List<String>>> plays = new EnumMap<>(Storing.class);
    for (Storing storing : Storing.values()) {
      plays.put(storing, pool.submit(() -> play(script, folder.resolve(storing.name()), storing)));
    }
    pool.shutdown();
    List<String> faults = new ArrayList<>();
    for (Storing storing : Storing.values()) {
      plays.get(storing).get().forEach(fault -> faults.add(storing + ": " + fault));
    }
    assertThat(faults).isEmpty();
  }

  /** Returns the wrong answers, and what {@code tarn check} finds afterwards. */
  private static List<String> play(Script script, Path folder, Storing storing) throws Exception {
    // The folder's name holds what SQL, patterns and partition paths would each take for their own.
    try (TarnSubject tarn =
        new TarnSubject(LakeOptions.in(folder.resolve("it's a [lake]? id=5 100%")), storing)) {
      List<String> faults = new ArrayList<>(script.play(tarn));
      faults.addAll(tarn.lake().check().problems());
      // Whatever kinds of table the script has left, clean-up must spare all that they need.
      Cleanup cleanup = new Cleanup(tarn.lake().resources().warehouse());
      Scope all = new Scope(Optional.empty(), Optional.of(Duration.ZERO));
      cleanup.trim(all, Lake.SUPERUSER, new Cancellation());
      cleanup.run(all, new Cancellation());
      faults.addAll(tarn.lake().check().problems());
      return faults;
    }
  }

  @ParameterizedTest(allowZeroInvocations = true)
  @MethodSource("standardScripts")
  void postgresGivesTheSameAnswers(Script script) throws Exception {
    if (postgres == null) {
      postgres = Postgres.start();
    }
    try (PostgresSubject oracle = new PostgresSubject(postgres)) {
      assertThat(script.play(oracle)).isEmpty();
    }
  }
}
