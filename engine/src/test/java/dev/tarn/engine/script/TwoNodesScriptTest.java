package dev.tarn.engine.script;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.engine.LakeOptions;
import dev.tarn.testing.Postgres;
import dev.tarn.testing.Script;
import dev.tarn.testing.Started;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Plays the scripts about access, lineage and merges on two nodes that share PostgreSQL. Admin
 * changes the rules on one, and the users' next statements on the other must see that.
 */
class TwoNodesScriptTest {
  @Started private static Postgres postgres;

  static Stream<Script> scripts() throws Exception {
    return ScriptTest.scripts().stream()
        .filter(
            script ->
                script
                    .toString()
                    .matches(
                        "(access-|lineage|merge-(rows|rights|ancestry)|policy-(rows|labels|evasions)).*"));
  }

  @ParameterizedTest(allowZeroInvocations = true)
  @MethodSource("scripts")
  void theAnswersAreTheSame(Script script, @TempDir Path folder) throws Exception {
    LakeOptions options = LakeOptions.in(folder).withMetadata(postgres.newDatabase());
    try (TarnSubject one = new TarnSubject(options);
        TarnSubject other = new TarnSubject(options)) {
      Script.Subject both =
          new Script.Subject() {
            @Override
            public Script.Outcome run(String connection, String sql) {
              return (connection.isEmpty() ? one : other).run(connection, sql);
            }

            @Override
            public void restart() {
              other.restart();
            }
          };
      assertThat(script.play(both)).isEmpty();
    }
  }
}
