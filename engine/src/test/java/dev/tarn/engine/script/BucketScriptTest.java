package dev.tarn.engine.script;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.storage.Buckets;
import dev.tarn.testing.Script;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Scripts give the same answers in a bucket, where each query gets only the columns that it asks
 * for.
 */
class BucketScriptTest {
  private static final int SAMPLE_STRIDE = 4;

  static Stream<Script> sample() throws Exception {
    return part(true);
  }

  static Stream<Script> others() throws Exception {
    return part(false);
  }

  private static Stream<Script> part(boolean sampled) throws Exception {
    List<Script> scripts = ScriptTest.scripts();
    return IntStream.range(0, scripts.size())
        .filter(i -> (i % SAMPLE_STRIDE == 0) == sampled)
        .mapToObj(scripts::get);
  }

  @ParameterizedTest
  @MethodSource("sample")
  void tarnGivesTheAnswers(Script script, @TempDir Path folder) throws Exception {
    try (TarnSubject tarn = new Cold(Buckets.lakeIn(folder.resolve("it's a [lake]? id=5 100%")))) {
      assertThat(script.play(tarn)).isEmpty();
      assertThat(tarn.lake().check().problems()).isEmpty();
    }
  }

  @Tag("long")
  @ParameterizedTest(allowZeroInvocations = true)
  @MethodSource("others")
  void tarnGivesAllTheAnswers(Script script, @TempDir Path folder) throws Exception {
    tarnGivesTheAnswers(script, folder);
  }

  private static final class Cold extends TarnSubject {
    Cold(LakeOptions options) {
      super(options);
    }

    @Override
    public Script.Outcome run(String connection, String sql) {
      Buckets.clearCache(lake());
      return super.run(connection, sql);
    }
  }
}
