package dev.tarn.table.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Database;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What keeps a client's paths inside its table's folder. No store is asked. */
class ContainsTest {
  @TempDir Path folder;
  private Database database;
  private Storage storage;

  @BeforeEach
  void open() throws IOException {
    folder = folder.toRealPath();
    database = Database.sqlite(folder.resolve("metadata.db"));
    storage =
        new Storage(
            Catalog.open(database, Clock.systemUTC()),
            new WarehouseRoot(folder + "/warehouse", StorageOptions.DEFAULT),
            folder.resolve("scratch"),
            folder.resolve("cache"));
  }

  @AfterEach
  void close() {
    database.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "s3://b/t/a",
        "s3a://b/t/data/a",
        "s3n://b/t/a",
        "S3://b/t/a",
        "s3://b/t/data/",
        "s3://b/t/c=..%2F../a",
        "s3://b/t/..a"
      })
  void everySpellingOfAnObjectBelowTheFolderIsInside(String location) {
    assertThat(storage.contains("s3://b/t", location)).isTrue();
    assertThat(storage.contains("s3a://b/t/", location)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "s3://b/t",
        "s3://b/t/",
        "s3://b/t2/a",
        "s3://b2/t/a",
        "s3://B/t/a",
        "gs://b/t/a",
        "s3://b/t/../u/a",
        "s3://b/t/ ../u/a",
        "s3://b/u/../t/a",
        "s3://b/t/./a",
        "s3://b/t//a",
        "s3://b//t/a",
        "s3://b/t/a?x",
        "s3://b/t/#a",
        "s3://b/t/..\\u",
        "s3://b/t/a\nb",
        "s3://k:s@b/t/a",
        "s3:/b/t/a",
        "http://b/t/a",
        "/b/t/a",
        "b/t/a",
        ""
      })
  void whatAnyStoreMightTakeForAnotherObjectIsOutside(String location) {
    assertThat(storage.contains("s3://b/t", location)).isFalse();
  }

  @Test
  void azureUndoesEscapes() {
    assertThat(storage.contains("abfss://c@a.invalid/t", "abfs://c@a.invalid/t/a")).isTrue();
    assertThat(storage.contains("abfss://c@a.invalid/t", "abfss://c@a.invalid/t/%2e%2E%2fu"))
        .isFalse();
  }

  @Test
  void aLocalPathIsJudgedByWhereItsLinksLead() throws IOException {
    Path table = Files.createDirectories(folder.resolve("warehouse/t"));
    Files.createSymbolicLink(folder.resolve("alias"), table);
    Files.createSymbolicLink(table.resolve("out"), folder);
    Files.createSymbolicLink(table.resolve("dangling"), folder.resolve("later"));

    assertThat(
            List.of(
                table + "/a",
                "file:" + table + "/a",
                "file://" + table + "//new/a",
                folder + "/alias/a"))
        .allMatch(location -> storage.contains("file://" + table + "/", location));
    assertThat(
            List.of(
                table + "/out/metadata.db",
                table + "/dangling",
                table + "/../u/a",
                table + "2/a",
                table + "/.",
                "file:/" + table + "/a",
                table + "/\0"))
        .noneMatch(location -> storage.contains(table.toString(), location));
    assertThat(storage.canonical(folder + "/alias/")).isEqualTo("file://" + table);
  }

  @Test
  void aUrlsPasswordIsNeverQuoted() {
    assertThatThrownBy(() -> storage.canonical("s3://key:hunter2@b/t"))
        .hasMessage("the URL must have the form s3://bucket/path");
    assertThatThrownBy(() -> storage.canonical("ftp://me:hunter2@b/t"))
        .hasMessageNotContaining("hunter2");
  }
}
