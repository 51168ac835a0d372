package dev.tarn.pipeline.stream;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.catalog.pipeline.PipelineId;
import dev.tarn.catalog.retention.Hold;
import dev.tarn.catalog.retention.Holds;
import dev.tarn.engine.LakeOptions;
import dev.tarn.pipeline.TestLake;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What clean-up keeps for a pipeline that reads several tables. */
class HoldTest {
  private static final String VACUUM = "VACUUM RETAIN '0 seconds'";

  private TestLake node;
  private Catalog catalog;
  private PipelineId id;

  @BeforeEach
  void definePipeline(@TempDir Path folder) {
    node = new TestLake(LakeOptions.in(folder));
    catalog = node.lake().resources().catalog();
    node.run(
        "CREATE TABLE a AS SELECT 1 n; CREATE TABLE b AS SELECT 1 n; CREATE TABLE other AS SELECT 1 n");
    id = new PipelineId(catalog.newObjectId().value());
    Pipeline pipeline = new Pipeline(id, Pipeline.Kind.TASK, "k", 1, false, Instant.EPOCH, "{}");
    catalog.access().apply(pipeline.addedTo(catalog.access().current()).edits());
  }

  @AfterEach
  void closeLake() {
    try (TestLake closing = node) {
      assertThat(closing.lake().check().problems()).isEmpty();
    }
  }

  private void hold(Duration keep) {
    CommitId head = catalog.refs().find(Ref.MAIN).orElseThrow().commit();
    Set<ObjectId> tables =
        catalog.at(head).all().stream()
            .filter(entry -> Set.of("a", "b").contains(entry.name()))
            .map(Entry::id)
            .collect(toSet());
    catalog.pipelines().write(List.of(), new Hold(id, tables, head, keep)::write);
  }

  private Holds.Position position() {
    return catalog.retention().holds().of(id).orElseThrow();
  }

  @Test
  void keepsItsTablesFromTheFirstChangeAndNoOthers() {
    hold(Hold.USUAL_KEEP);
    node.run("INSERT INTO b VALUES (2)");
    hold(Hold.USUAL_KEEP);
    node.run("OPTIMIZE b");
    node.run("INSERT INTO other VALUES (2)");
    node.run(VACUUM);
    assertThat(position().start()).isEmpty();

    node.run("UPDATE a SET n = 5");
    node.run("TRUNCATE a, b, other");
    node.run("OPTIMIZE a");
    node.run("OPTIMIZE b");
    node.run(VACUUM);
    long start = position().start().orElseThrow().value();
    assertThat(node.rows("SELECT n FROM b AT (VERSION => " + start + ") ORDER BY n"))
        .containsExactly("1", "2");
    assertThat(
            node.rows(
                "SELECT n, _change FROM table_changes('a', " + start + ") ORDER BY _commit, n"))
        .containsExactly("1|delete", "5|insert", "5|delete");
    assertThatThrownBy(() -> node.rows("SELECT n FROM other AT (VERSION => " + start + ")"))
        .hasMessageContaining("expired");
    assertThat(
            node.rows(
                "SELECT table_name, holder FROM sys.storage WHERE held_by = 'task' ORDER BY 1"))
        .containsExactly("a|k", "b|k");
  }

  @Test
  void aLapsedHoldRemembersWhereItWouldHaveStarted() {
    hold(Duration.ZERO);
    node.run("UPDATE a SET n = 5");
    Optional<CommitId> start = position().start();
    node.run("UPDATE a SET n = 6");
    node.run(VACUUM);
    assertThat(position().hasLapsed()).isTrue();
    assertThat(position().start()).isEqualTo(start);
    assertThatThrownBy(
            () ->
                node.rows("SELECT * FROM table_changes('a', " + start.orElseThrow().value() + ")"))
        .hasMessageContaining("expired");
  }
}
