package dev.tarn.table.write;

import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import dev.tarn.duck.Duck;
import dev.tarn.duck.DuckSession;
import dev.tarn.table.schema.TableOptions;
import dev.tarn.table.storage.Checksum;
import dev.tarn.table.storage.Storage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.DVFileWriter;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.roaringbitmap.RoaringBitmap;

/**
 * Writes deleted positions: a deletion vector for each data file in format version 3, and a
 * position delete file for each in version 2. Either holds all of its file's deletes, so a reader
 * opens one however often the file was deleted from.
 */
public final class DeleteWriter {
  private final Storage storage;
  private final Path scratch;
  private final Duck duck;
  private final WriteFunctions functions;

  /** All that is deleted from one data file. */
  public record Deletion(DataFile file, RoaringBitmap positions) {}

  public DeleteWriter(Storage storage, Path scratch, Duck duck, WriteFunctions functions) {
    this.storage = storage;
    this.scratch = scratch;
    this.duck = duck;
    this.functions = functions;
  }

  /** {@code created} learns of each file before it exists, so that a failure leaves none behind. */
  public List<DeleteFile> write(
      TableMetadata metadata, List<Deletion> deletions, Consumer<String> created) {
    return write(metadata, deletions, metadata.formatVersion() >= 3, created);
  }

  /** As {@link #write(TableMetadata, List, Consumer)}, in either form. */
  public List<DeleteFile> write(
      TableMetadata metadata,
      List<Deletion> deletions,
      boolean asVectors,
      Consumer<String> created) {
    Function<String, String> newFile =
        suffix -> {
          String location =
              storage.resolve(metadata.location()) + "/data/" + UUID.randomUUID() + suffix;
          created.accept(location);
          return location;
        };
    if (deletions.isEmpty()) {
      return List.of();
    }
    return asVectors
        ? vectors(metadata, deletions, newFile.apply("-deletes.puffin"))
        : positionFiles(
            metadata, deletions, file -> newFile.apply("-deletes" + Checksum.suffixOf(file)));
  }

  private List<DeleteFile> vectors(
      TableMetadata metadata, List<Deletion> deletions, String location) {
    DVFileWriter writer =
        new BaseDVFileWriter(() -> storage.newOutputFile(location), earlier -> null);
    try (writer) {
      for (Deletion deletion : deletions) {
        DataFile file = deletion.file();
        PartitionSpec spec = metadata.spec(file.specId());
        deletion.positions().stream()
            .forEach(position -> writer.delete(file.location(), position, spec, file.partition()));
      }
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not write " + location);
    }
    return writer.result().deleteFiles();
  }

  private List<DeleteFile> positionFiles(
      TableMetadata metadata, List<Deletion> deletions, Function<Path, String> newFile) {
    Path staging = scratch.resolve("deletes-" + UUID.randomUUID());
    Map<Path, String> staged = new LinkedHashMap<>();
    List<DeleteFile> files = new ArrayList<>();
    try (DuckSession session = duck.session()) {
      Files.createDirectories(staging);
      for (Deletion deletion : deletions) {
        Path path = staging.resolve(staged.size() + ".parquet");
        copy(session, deletion, path, TableOptions.compression(metadata));
        String location = newFile.apply(path);
        staged.put(path, location);
        files.add(describe(metadata, deletion, location, Files.size(path)));
      }
      storage.place(staged, session.cancellation());
      return files;
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not write a delete file");
    } finally {
      Storage.discardFolder(staging);
    }
  }

  private void copy(DuckSession session, Deletion deletion, Path target, String compression) {
    int[] positions = deletion.positions().toArray();
    functions.lend(
        positions,
        handle ->
            session.list(
                "COPY (SELECT %s AS file_path, __tarn_position(%d, i) AS pos FROM range(%d) t(i)) TO %s (FORMAT parquet, COMPRESSION %s, RETURN_FILES, FIELD_IDS {file_path: %d, pos: %d})"
                    .formatted(
                        Quoting.literal(deletion.file().location()),
                        handle,
                        positions.length,
                        Quoting.literal(target.toString()),
                        compression,
                        MetadataColumns.DELETE_FILE_PATH.fieldId(),
                        MetadataColumns.DELETE_FILE_POS.fieldId()),
                row -> row.getLong(1)));
  }

  // Equal bounds of file_path are how readers of version 2 see that a delete file has one target.
  private static DeleteFile describe(
      TableMetadata metadata, Deletion deletion, String location, long bytes) {
    DataFile file = deletion.file();
    Map<Integer, ByteBuffer> bounds =
        Map.of(
            MetadataColumns.DELETE_FILE_PATH.fieldId(),
            Conversions.toByteBuffer(Types.StringType.get(), file.location()));
    return FileMetadata.deleteFileBuilder(metadata.spec(file.specId()))
        .ofPositionDeletes()
        .withPath(location)
        .withFormat(FileFormat.PARQUET)
        .withPartition(file.partition())
        .withFileSizeInBytes(bytes)
        .withMetrics(
            new Metrics(
                deletion.positions().getLongCardinality(), null, null, null, null, bounds, bounds))
        .withReferencedDataFile(file.location())
        .build();
  }
}
