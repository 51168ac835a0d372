package dev.tarn.table.cleanup;

import dev.tarn.catalog.Entry;
import dev.tarn.common.Cancellation;
import dev.tarn.common.TarnException;
import dev.tarn.table.schema.MetadataEdits;
import dev.tarn.table.storage.Documents;
import dev.tarn.table.storage.MetadataFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;

/**
 * Visits the files that versions reach: the metadata file, its statistics files, and for every
 * snapshot in it the manifest list, manifests, data and delete files. It opens each document once,
 * so a version costs only what it does not share with those before.
 */
final class Reach {
  private static final List<String> COLUMNS = List.of("file_path", "file_size_in_bytes");

  private final Documents documents;
  private final Cancellation cancellation;
  private final Visitor visitor;
  private final Set<String> opened = new HashSet<>();

  /** Takes the files that are reached. It may be told of a data file many times. */
  interface Visitor {
    void reached(String location, long bytes, boolean isDocument);

    /** Whether a document has been walked by someone else. */
    default boolean skips(String document) {
      return false;
    }

    /** A document could not be read, so what it reaches is not known. */
    default void failed(String document, TarnException failure) {
      throw failure;
    }
  }

  Reach(Documents documents, Cancellation cancellation, Visitor visitor) {
    this.documents = documents;
    this.cancellation = cancellation;
    this.visitor = visitor;
  }

  static TableMetadata parse(Documents documents, String location) {
    return parse(documents, location, documents.readPastCache(location));
  }

  private static TableMetadata parse(Documents documents, String location, byte[] content) {
    return documents.parsing(location, () -> new MetadataFile(location, content).parse());
  }

  boolean hasOpened(String document) {
    return opened.contains(document);
  }

  void version(Entry.Kind kind, String location) {
    if (kind == Entry.Kind.VIEW) {
      open(location, content -> {});
    } else if (kind == Entry.Kind.TABLE) {
      open(location, content -> contentOf(parse(documents, location, content)));
    }
  }

  /** All but the metadata file itself. */
  void contentOf(TableMetadata metadata) {
    metadata
        .statisticsFiles()
        .forEach(file -> visitor.reached(file.path(), file.fileSizeInBytes(), false));
    metadata
        .partitionStatisticsFiles()
        .forEach(file -> visitor.reached(file.path(), file.fileSizeInBytes(), false));
    metadata.snapshots().forEach(snapshot -> snapshot(metadata, snapshot));
  }

  void snapshot(TableMetadata metadata, Snapshot snapshot) {
    String list = snapshot.manifestListLocation();
    if (list == null) {
      // The earliest tables name their manifests in the metadata file.
      snapshot.allManifests(documents.batch()).forEach(manifest -> manifest(metadata, manifest));
    } else {
      open(
          list,
          content ->
              snapshot
                  .allManifests(holding(list, content))
                  .forEach(manifest -> manifest(metadata, manifest)));
    }
  }

  private void manifest(TableMetadata metadata, ManifestFile manifest) {
    open(
        manifest.path(),
        content -> {
          FileIO io = holding(manifest.path(), content);
          Map<Integer, PartitionSpec> specs =
              MetadataEdits.withPartitionSources(metadata).specsById();
          try (ManifestReader<? extends ContentFile<?>> files =
              manifest.content() == ManifestContent.DATA
                  ? ManifestFiles.read(manifest, io, specs)
                  : ManifestFiles.readDeleteManifest(manifest, io, specs)) {
            files
                .select(COLUMNS)
                .forEach(file -> visitor.reached(file.location(), file.fileSizeInBytes(), false));
          } catch (IOException failure) {
            throw new UncheckedIOException(failure);
          }
        });
  }

  private FileIO holding(String location, byte[] content) {
    Documents.Batch io = documents.batch();
    io.put(location, content);
    return io;
  }

  private void open(String location, Consumer<byte[]> parser) {
    if (visitor.skips(location) || !opened.add(location)) {
      return;
    }
    cancellation.check();
    try {
      byte[] content = documents.readPastCache(location);
      visitor.reached(location, content.length, true);
      documents.parsing(
          location,
          () -> {
            parser.accept(content);
            return location;
          });
    } catch (TarnException failure) {
      visitor.failed(location, failure);
    }
  }
}
