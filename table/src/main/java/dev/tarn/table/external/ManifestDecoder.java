package dev.tarn.table.external;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.GenericManifestFile;
import org.apache.iceberg.GenericPartitionFieldSummary;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.avro.InternalReader;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Reads manifest lists and manifests with Iceberg's own readers of rows. The library plans such a
 * reader for each file, which is most of what a small commit costs. Here, files of one schema share
 * it.
 */
final class ManifestDecoder {
  private static final int CACHED_SCHEMA_CHARACTERS = 2 << 20;

  // An entry's fields, by the specification.
  private static final NestedField STATUS =
      NestedField.required(0, "status", Types.IntegerType.get());
  private static final NestedField SEQUENCE =
      NestedField.optional(3, "sequence_number", Types.LongType.get());
  private static final int FILE_ID = 2;
  private static final int LAST_ENTRY_FIELD = 4;
  private static final int ADDED = 1;
  private static final int DELETED = 2;

  private static final Cache<Form, Plan> PLANS =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(CACHED_SCHEMA_CHARACTERS)
          .<Form, Plan>weigher((form, plan) -> form.schema().length())
          .build();

  /** A file in a manifest, with the numbers that it has or inherits. */
  record Listed(ContentFile<?> file, @Nullable Long sequence, @Nullable Long firstRowId) {
    Listed withoutStatistics() {
      return new Listed((ContentFile<?>) file.copyWithoutStats(), sequence, firstRowId);
    }
  }

  /** A file's schema, and what it is read as. A manifest list has no content and no partition. */
  private record Form(
      String schema, @Nullable ManifestContent content, @Nullable StructType partition) {}

  /**
   * @param sample a row that was read before. Iceberg's constructors work out a projection, and a
   *     copy that is read over spares that.
   */
  private record Plan(InternalReader<Object> reader, AtomicReference<Object> sample) {}

  private interface Planner {
    InternalReader<Object> plan(org.apache.avro.Schema written);
  }

  private ManifestDecoder() {}

  static List<ManifestFile> list(String location, byte[] content) {
    try {
      AvroFile file = new AvroFile(content);
      Plan plan =
          plan(
              new Form(file.schemaText(), null, null),
              file,
              written ->
                  InternalReader.create(ManifestFile.schema())
                      .setRootType(GenericManifestFile.class)
                      .setCustomType(
                          ManifestFile.PARTITION_SUMMARIES_ELEMENT_ID,
                          GenericPartitionFieldSummary.class));
      return file.read(
          row -> {
            Object blank =
                plan.sample().get() instanceof ManifestFile sample ? sample.copy() : null;
            ManifestFile manifest = (ManifestFile) plan.reader().read(blank, row);
            plan.sample().compareAndSet(null, manifest);
            return manifest;
          });
    } catch (IOException | RuntimeException failure) {
      throw malformed(location, failure);
    }
  }

  /** The files that a manifest does not mark as deleted. */
  static List<Listed> liveFiles(ManifestFile manifest, PartitionSpec spec, byte[] content) {
    // The library chooses its reader by the name, and reads no further than the stated length.
    if (FileFormat.fromFileName(manifest.path()) != FileFormat.AVRO
        || manifest.length() != content.length) {
      throw new TarnException(
          ErrorCode.BAD_FILE_FORMAT,
          "%s is not the manifest that its list describes",
          manifest.path());
    }
    try {
      AvroFile file = new AvroFile(content);
      StructType partition = spec.partitionType();
      Plan plan =
          plan(
              new Form(file.schemaText(), manifest.content(), partition),
              file,
              written -> entryReader(written, manifest.content(), partition));
      return inherit(
          manifest,
          file.read(
              row -> {
                GenericRecord blank =
                    plan.sample().get() instanceof GenericRecord sample ? blankLike(sample) : null;
                GenericRecord entry = (GenericRecord) plan.reader().read(blank, row);
                plan.sample().compareAndSet(null, entry);
                return entry;
              }));
    } catch (IOException | RuntimeException failure) {
      throw malformed(manifest.path(), failure);
    }
  }

  private static TarnException malformed(String location, Exception cause) {
    return new TarnException(
            ErrorCode.BAD_FILE_FORMAT, "%s is not an Iceberg manifest or manifest list", location)
        .causedBy(cause);
  }

  private static GenericRecord blankLike(GenericRecord sample) {
    GenericRecord blank = GenericRecord.create(sample.struct());
    blank.set(2, sample.get(2, ContentFile.class).copyWithoutStats());
    return blank;
  }

  private static InternalReader<Object> entryReader(
      org.apache.avro.Schema written, ManifestContent content, StructType partition) {
    // A manifest list that has a copy counts as checked, so no manifest may double as one.
    if (!written.getFields().stream()
        .allMatch(
            field ->
                field.getObjectProp("field-id") instanceof Integer id && id <= LAST_ENTRY_FIELD)) {
      throw new IllegalArgumentException("it has fields that no manifest has");
    }
    Schema entry =
        new Schema(
            STATUS,
            SEQUENCE,
            NestedField.required(FILE_ID, "data_file", DataFile.getType(partition)));
    return InternalReader.create(entry)
        .setCustomType(FILE_ID, fileClass(content))
        .setCustomType(DataFile.PARTITION_ID, PartitionData.class);
  }

  /** The library does not export these classes, but its builders give out their instances. */
  private static Class<? extends StructLike> fileClass(ManifestContent content) {
    PartitionSpec spec = PartitionSpec.unpartitioned();
    ContentFile<?> example =
        content == ManifestContent.DATA
            ? DataFiles.builder(spec)
                .withPath("a.avro")
                .withFileSizeInBytes(0)
                .withRecordCount(0)
                .build()
            : FileMetadata.deleteFileBuilder(spec)
                .ofPositionDeletes()
                .withPath("a.avro")
                .withFileSizeInBytes(0)
                .withRecordCount(0)
                .build();
    return example.getClass().asSubclass(StructLike.class);
  }

  private static List<Listed> inherit(ManifestFile manifest, List<GenericRecord> entries) {
    List<Listed> live = new ArrayList<>();
    Long nextRowId = manifest.firstRowId();
    for (GenericRecord entry : entries) {
      int status = entry.get(0, Integer.class);
      Long sequence = entry.get(1, Long.class);
      ContentFile<?> file = entry.get(2, ContentFile.class);
      if (status < 0 || status > DELETED) {
        throw new IllegalArgumentException("an entry has the status " + status);
      } else if (status == DELETED) {
        continue;
      }
      if (sequence == null && (status == ADDED || manifest.sequenceNumber() == 0)) {
        sequence = manifest.sequenceNumber();
      }
      Long firstRowId = nextRowId == null ? null : file.firstRowId();
      if (nextRowId != null && firstRowId == null) {
        firstRowId = nextRowId;
        nextRowId += file.recordCount();
      }
      live.add(new Listed(file, sequence, firstRowId));
    }
    return live;
  }

  private static Plan plan(Form form, AvroFile file, Planner planner) throws IOException {
    Plan plan = PLANS.getIfPresent(form);
    if (plan == null) {
      org.apache.avro.Schema written = file.parseSchema();
      plan = new Plan(planner.plan(written), new AtomicReference<>());
      plan.reader().setSchema(written);
      PLANS.put(form, plan);
    }
    return plan;
  }
}
