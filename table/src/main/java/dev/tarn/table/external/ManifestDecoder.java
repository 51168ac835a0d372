package dev.tarn.table.external;

import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.GenericManifestFile;
import org.apache.iceberg.GenericPartitionFieldSummary;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.avro.InternalReader;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Reads manifest lists and manifests with Iceberg's own readers of rows. The library plans such a
 * reader for each file, which is most of what a small commit costs. Here, files of one schema take
 * turns with it.
 */
final class ManifestDecoder {
  private static final int CACHED_SCHEMA_CHARACTERS = 1 << 20;
  private static final int IDLE_READERS = 8;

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
    /** The bounds of a position delete file's paths stay, since they tell its data file. */
    Listed withoutStatistics() {
      Object copy =
          file.content() == FileContent.POSITION_DELETES
              ? file.copyWithStats(Set.of(MetadataColumns.DELETE_FILE_PATH.fieldId()))
              : file.copyWithoutStats();
      return new Listed((ContentFile<?>) copy, sequence, firstRowId);
    }
  }

  /** A file's schema, and what it is read as. A manifest list has no content and no partition. */
  private record Form(
      String schema, @Nullable ManifestContent content, @Nullable StructType partition) {}

  /** The readers for one form. Each keeps buffers, so one file has it at a time. */
  private record Plan(org.apache.avro.Schema written, Queue<Reader> idle) {}

  private static final class Reader {
    final InternalReader<Object> rows;

    /**
     * Iceberg's constructors work out a projection. Reading over a copy of this row spares that.
     */
    @Nullable Object sample;

    Reader(InternalReader<Object> rows) {
      this.rows = rows;
    }
  }

  static {
    try {
      // That class teaches Avro the logical types without which a manifest's maps parse as lists.
      MethodHandles.lookup().ensureInitialized(Avro.class);
    } catch (IllegalAccessException impossible) {
      throw new LinkageError("Avro is a public class", impossible);
    }
  }

  private ManifestDecoder() {}

  static List<ManifestFile> list(String location, byte[] content) {
    try {
      AvroFile file = new AvroFile(content);
      return read(
          file,
          new Form(file.schemaText(), null, null),
          written -> listReader(),
          ManifestFile.class,
          ManifestFile::copy);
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
      Form form = new Form(file.schemaText(), manifest.content(), partition);
      return inherit(
          manifest,
          read(
              file,
              form,
              written -> entryReader(written, manifest.content(), partition),
              GenericRecord.class,
              ManifestDecoder::blankLike));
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

  private static <T> List<T> read(
      AvroFile file,
      Form form,
      Function<org.apache.avro.Schema, InternalReader<Object>> planner,
      Class<T> type,
      UnaryOperator<T> copy)
      throws IOException {
    Plan known = PLANS.getIfPresent(form);
    Plan plan =
        known != null
            ? known
            : new Plan(file.parseSchema(), new ArrayBlockingQueue<>(IDLE_READERS));
    Reader reader =
        Objects.requireNonNullElseGet(
            plan.idle().poll(),
            () -> {
              InternalReader<Object> rows = planner.apply(plan.written());
              rows.setSchema(plan.written());
              return new Reader(rows);
            });
    List<T> rows =
        file.read(
            row -> {
              T blank = reader.sample == null ? null : copy.apply(type.cast(reader.sample));
              T read = type.cast(reader.rows.read(blank, row));
              reader.sample = requireNonNullElse(reader.sample, read);
              return read;
            });
    plan.idle().offer(reader);
    if (known == null) {
      PLANS.put(form, plan);
    }
    return rows;
  }

  private static InternalReader<Object> listReader() {
    return InternalReader.create(ManifestFile.schema())
        .setRootType(GenericManifestFile.class)
        .setCustomType(
            ManifestFile.PARTITION_SUMMARIES_ELEMENT_ID, GenericPartitionFieldSummary.class);
  }
}
