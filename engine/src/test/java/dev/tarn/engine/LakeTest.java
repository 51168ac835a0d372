package dev.tarn.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.common.TarnException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LakeTest {
  @TempDir Path folder;

  private static void make(Path directory) {
    try (Lake lake = Lake.open(LakeOptions.in(directory));
        TestSession session = new TestSession(lake)) {
      session.run("CREATE TABLE t AS SELECT 1 AS one");
    }
  }

  private void assertRefused(String... words) {
    assertThatThrownBy(() -> Lake.open(LakeOptions.in(folder)))
        .isInstanceOf(TarnException.class)
        .hasMessageContainingAll(words);
  }

  @Test
  void lostMetadataIsNotTakenForAnEmptyLake() throws IOException {
    make(folder);
    Files.delete(folder.resolve("metadata.db"));
    assertRefused("metadata.db", "missing");
    Files.createFile(folder.resolve("metadata.db"));
    assertRefused("metadata.db", "empty");
  }

  @Test
  void anotherLakesMetadataIsRefused(@TempDir Path elsewhere) throws IOException {
    make(folder);
    make(elsewhere);
    Files.copy(
        elsewhere.resolve("metadata.db"),
        folder.resolve("metadata.db"),
        StandardCopyOption.REPLACE_EXISTING);
    assertRefused("belongs to lake");
  }

  @Test
  void aLakeOfANewerFormatIsRefused() throws SQLException {
    make(folder);
    try (Connection connection =
            DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("metadata.db"));
        java.sql.Statement statement = connection.createStatement()) {
      statement.execute("UPDATE lake SET format_version = 2");
    }
    assertRefused("format version 2");
  }

  @Test
  void aFileInTheLakesPlaceIsNamed() throws IOException {
    Path file = Files.createFile(folder.resolve("file"));

    assertThatThrownBy(() -> Lake.open(LakeOptions.in(file)))
        .hasMessageContaining(file + " is in the way");
  }

  @Test
  void aDeadProcessesScratchIsRemovedAndALiveOnesIsKept() throws IOException {
    Path dead = Files.createDirectories(folder.resolve("scratch/dead"));
    Files.createFile(dead.resolve(".lock"));
    try (Lake lake = Lake.open(LakeOptions.in(folder));
        TestSession session = new TestSession(lake)) {
      session.run("CREATE TEMP TABLE kept AS SELECT 1 AS one");
      make(folder);

      assertThat(dead).doesNotExist();
      assertThat(session.value("SELECT one FROM kept")).isEqualTo("1");
    }
    assertThat(folder.resolve("scratch")).isEmptyDirectory();
  }

  @Test
  void severalCanMakeTheSameLakeAtOnce() {
    List<CompletableFuture<Lake>> opening =
        Stream.generate(
                () ->
                    CompletableFuture.supplyAsync(
                        () -> Lake.open(LakeOptions.in(folder)), task -> new Thread(task).start()))
            .limit(4)
            .toList();
    List<Lake> lakes = opening.stream().map(CompletableFuture::join).toList();

    assertThat(lakes.stream().map(lake -> lake.resources().catalog().lakeId()).distinct())
        .hasSize(1);
    lakes.forEach(Lake::close);
  }
}
