package dev.tarn.table.external;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.common.ErrorCode;
import dev.tarn.table.external.ManifestDecoder.Listed;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Iceberg's library writes the files, and its own readers are the oracle. */
class ManifestDecoderTest {
  private static final Schema COLUMNS =
      new Schema(
          Types.NestedField.optional(1, "id", Types.LongType.get()),
          Types.NestedField.optional(2, "tag", Types.StringType.get()));

  @ParameterizedTest
  @CsvSource({"1, gzip", "2, gzip", "2, uncompressed", "3, gzip"})
  void readsWhatTheLibraryReads(int format, String codec) throws IOException {
    Table table = history(format, codec);

    for (Snapshot snapshot : table.snapshots()) {
      List<ManifestFile> expected = snapshot.allManifests(table.io());
      assertThat(ManifestDecoder.list("list", bytes(table.io(), snapshot.manifestListLocation())))
          .usingRecursiveFieldByFieldElementComparatorIgnoringFields("avroSchema")
          .isEqualTo(expected);
      for (ManifestFile manifest : expected) {
        assertThat(
                ManifestDecoder.liveFiles(
                    manifest,
                    table.specs().get(manifest.partitionSpecId()),
                    bytes(table.io(), manifest.path())))
            .map(ManifestDecoderTest::facts)
            .isEqualTo(byTheLibrary(table, manifest));
      }
    }
  }

  @Test
  void threadsThatReadFilesOfOneSchemaDoNotMeet() throws IOException {
    Table table = history(2, "gzip");
    ManifestFile largest =
        Collections.max(
            table.currentSnapshot().dataManifests(table.io()),
            Comparator.comparing(ManifestFile::length));
    byte[] content = bytes(table.io(), largest.path());
    Supplier<List<List<Object>>> reading =
        () ->
            ManifestDecoder.liveFiles(largest, table.spec(), content).stream()
                .map(ManifestDecoderTest::facts)
                .toList();
    List<List<Object>> expected = byTheLibrary(table, largest);

    assertThat(
            Stream.generate(
                    () -> CompletableFuture.supplyAsync(reading, task -> new Thread(task).start()))
                .limit(16)
                .toList())
        .allMatch(files -> files.join().equals(expected));
  }

  @Test
  void aFileThatIsCutShortOrOfTheOtherKindIsRefused() throws IOException {
    Table table = history(2, "gzip");
    ManifestFile manifest = table.currentSnapshot().dataManifests(table.io()).get(0);
    byte[] list = bytes(table.io(), table.currentSnapshot().manifestListLocation());

    for (int length : List.of(0, 3, 100, list.length - 20, list.length - 1, list.length + 2)) {
      assertRefused(() -> ManifestDecoder.list("list", Arrays.copyOf(list, length)));
    }
    assertRefused(() -> ManifestDecoder.liveFiles(manifest, table.spec(), list));
    assertRefused(() -> ManifestDecoder.list("list", bytes(table.io(), manifest.path())));
  }

  private static void assertRefused(ThrowingCallable reading) {
    assertThatThrownBy(reading).hasFieldOrPropertyWithValue("code", ErrorCode.BAD_FILE_FORMAT);
  }

  /**
   * Has added, existing and deleted entries, two specs, and files with and without each optional
   * field.
   */
  private static Table history(int format, String codec) throws IOException {
    InMemoryCatalog catalog = new InMemoryCatalog();
    catalog.initialize("test", Map.of());
    catalog.createNamespace(Namespace.of("n"));
    Table table =
        catalog.createTable(
            TableIdentifier.of("n", "t"),
            COLUMNS,
            PartitionSpec.unpartitioned(),
            Map.of(
                "format-version",
                "" + format,
                "write.manifest.compression-codec",
                codec,
                "write.avro.compression-codec",
                codec));
    table.newFastAppend().appendFile(file(table, 0)).appendFile(file(table, 1)).commit();
    table.updateSpec().addField("tag").commit();
    AppendFiles many = table.newFastAppend();
    IntStream.range(2, 1500).forEach(i -> many.appendFile(file(table, i)));
    many.commit();
    table.newOverwrite().deleteFile(file(table, 7)).addFile(file(table, 2000)).commit();
    if (format > 1) {
      table
          .newRowDelta()
          .addDeletes(
              FileMetadata.deleteFileBuilder(table.spec())
                  .ofEqualityDeletes(1)
                  .withPartitionPath("tag=a")
                  .withPath("deletes.parquet")
                  .withFileSizeInBytes(9)
                  .withRecordCount(2)
                  .build())
          .commit();
    }
    return table;
  }

  private static DataFile file(Table table, int number) {
    DataFiles.Builder file =
        DataFiles.builder(table.spec())
            .withPath(number + ".parquet")
            .withFileSizeInBytes(number)
            .withRecordCount(1 + number);
    if (number % 2 == 0) {
      Map<Integer, ByteBuffer> bounds =
          Map.of(1, Conversions.toByteBuffer(Types.LongType.get(), (long) number));
      file.withMetrics(
              new Metrics(1L + number, null, Map.of(1, 1L), Map.of(1, 0L), null, bounds, bounds))
          .withSplitOffsets(List.of(0L))
          .withEncryptionKeyMetadata(ByteBuffer.wrap(new byte[] {(byte) number}));
    }
    if (table.spec().isPartitioned()) {
      file.withPartitionPath(
          "tag=" + (number % 3 == 0 ? "__HIVE_DEFAULT_PARTITION__" : "t" + number % 5));
    }
    return file.build();
  }

  private static List<List<Object>> byTheLibrary(Table table, ManifestFile manifest)
      throws IOException {
    List<List<Object>> files = new ArrayList<>();
    try (CloseableIterable<? extends ContentFile<?>> reader =
        manifest.content() == ManifestContent.DATA
            ? ManifestFiles.read(manifest, table.io(), table.specs())
            : ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
      reader.forEach(
          file -> files.add(facts(new Listed(file, file.dataSequenceNumber(), file.firstRowId()))));
    }
    return files;
  }

  private static List<Object> facts(Listed listed) {
    ContentFile<?> file = listed.file();
    return Arrays.asList(
        listed.sequence(),
        listed.firstRowId(),
        file instanceof DeleteFile,
        file.location(),
        file.content(),
        file.format(),
        file.partition().toString(),
        file.recordCount(),
        file.fileSizeInBytes(),
        file.splitOffsets(),
        file.keyMetadata(),
        file.equalityFieldIds(),
        copy(file.valueCounts()),
        copy(file.nullValueCounts()),
        copy(file.lowerBounds()),
        copy(file.upperBounds()));
  }

  private static Map<Integer, ?> copy(Map<Integer, ?> statistics) {
    return statistics == null ? null : new HashMap<>(statistics);
  }

  private static byte[] bytes(FileIO io, String location) throws IOException {
    try (InputStream in = io.newInputFile(location).newStream()) {
      return in.readAllBytes();
    }
  }
}
