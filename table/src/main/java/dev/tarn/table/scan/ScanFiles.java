package dev.tarn.table.scan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.tarn.common.Cancellation;
import dev.tarn.table.schema.TableColumn;
import dev.tarn.table.storage.Fetched;
import dev.tarn.table.storage.Need;
import dev.tarn.table.storage.Storage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types.NestedField;

/** The files of one scan: how each is read, and what of it must be at hand. */
final class ScanFiles {
  /** Past this many past schemas, one read by field id is cheaper than a read for each. */
  private static final int MAX_SCHEMAS_BY_NAME = 8;

  private final Storage storage;
  private final Layouts layouts;
  private final ForeignReads foreign;
  private final Map<String, Schema> byName = new HashMap<>();
  private final Map<String, Layout> footers = new HashMap<>();

  /**
   * Files that one call of DuckDB's reader can take.
   *
   * @param form present for files that are read as their footers say
   */
  record Group(
      FileName name,
      Optional<ForeignReads.Form> form,
      boolean hasDeletedRows,
      Set<String> equalityDeletes) {
    Group withOpaqueConstants() {
      return new Group(
          name, form.map(ForeignReads.Form::withOpaqueConstants), hasDeletedRows, equalityDeletes);
    }
  }

  /**
   * {@code fields} are all that the scan shows, so that its files' order does not depend on a
   * demand.
   */
  ScanFiles(
      Storage storage,
      Layouts layouts,
      TableMetadata metadata,
      List<LiveFile> files,
      List<NestedField> fields) {
    this.storage = storage;
    this.layouts = layouts;
    this.foreign = new ForeignReads(metadata);
    Set<String> used =
        files.stream().map(file -> FileName.parse(file.location()).fingerprint()).collect(toSet());
    for (Schema schema :
        used.size() > MAX_SCHEMAS_BY_NAME ? List.of(metadata.schema()) : metadata.schemas()) {
      if (used.contains(FileName.fingerprintOf(schema))
          && FileReads.readableByName(schema, fields)) {
        byName.put(FileName.fingerprintOf(schema), schema);
      }
    }
  }

  /** Tarn's own local files need no look at their footers. */
  void readFooters(List<LiveFile> files, Cancellation cancellation) {
    Map<String, ContentFile<?>> needed = new HashMap<>();
    for (LiveFile file : files) {
      if (FileName.isForeign(file.location()) || storage.directPath(file.location()).isEmpty()) {
        needed.put(file.location(), file.data());
      }
      file.equalityDeletes().forEach(delete -> needed.put(delete.location(), delete));
    }
    if (!needed.isEmpty()) {
      footers.putAll(layouts.of(needed.values(), cancellation));
    }
  }

  Group groupOf(LiveFile file, boolean hasDeletedRows) {
    FileName name = FileName.parse(file.location());
    boolean known = byName.containsKey(name.fingerprint()) && file.equalityDeletes().isEmpty();
    return new Group(
        known ? name : FileName.FOREIGN,
        known || !footers.containsKey(file.location())
            ? Optional.empty()
            : Optional.of(formOf(file.data())),
        hasDeletedRows,
        LiveFile.locations(file.equalityDeletes()));
  }

  /** The schema that a group's files were written under, if they are read by name. */
  Optional<Schema> writtenUnder(Group group) {
    return Optional.ofNullable(byName.get(group.name().fingerprint()));
  }

  /** What a read of these fields touches, in the files that do not lie where DuckDB reads. */
  List<Need> needs(List<LiveFile> files, List<NestedField> fields) {
    List<Need> needs = new ArrayList<>();
    for (LiveFile file : files) {
      Layout layout = footers.get(file.location());
      if (layout != null) {
        needs.add(layout.need(file.data(), foreign.holding(ForeignReads.Form.of(layout), fields)));
      }
    }
    for (DeleteFile delete : files.get(0).equalityDeletes()) {
      needs.add(Need.whole(delete.location(), delete.fileSizeInBytes()));
    }
    return needs;
  }

  FileReads.Read read(
      Group group, List<DataFile> files, List<NestedField> fields, Fetched fetched) {
    Schema written = byName.get(group.name().fingerprint());
    if (written != null) {
      return FileReads.byName(fetched, files, group.name().lineage().addTo(written), fields);
    }
    return group.form().isPresent()
        ? foreign.read(group.form().get(), files, fields, "f", fetched)
        : FileReads.byId(fetched, files, fields);
  }

  /** Reads of equality delete files, which together give all their rows. */
  List<FileReads.Read> readDeletes(
      List<DeleteFile> files, List<NestedField> fields, Fetched fetched) {
    Map<ForeignReads.Form, List<DeleteFile>> forms = new LinkedHashMap<>();
    files.forEach(
        file -> forms.computeIfAbsent(formOf(file), unused -> new ArrayList<>()).add(file));
    return forms.entrySet().stream()
        .map(form -> foreign.read(form.getKey(), form.getValue(), fields, "d", fetched))
        .toList();
  }

  private ForeignReads.Form formOf(ContentFile<?> file) {
    return foreign.formOf(file, requireNonNull(footers.get(file.location())));
  }

  /** Those of the columns that the cache holds whole, if it has this file's footer. */
  static Optional<Set<String>> cachedColumns(
      Storage storage, Layouts layouts, DataFile file, List<TableColumn> columns) {
    return layouts
        .ifKnown(file)
        .filter(
            layout ->
                layout.columns().stream().allMatch(StoredField::hasId)
                    && storage.isCached(layout.need(file, stored -> false)))
        .map(
            layout ->
                columns.stream()
                    .filter(
                        column ->
                            storage.isCached(
                                layout.need(
                                    file, stored -> stored.element().getField_id() == column.id())))
                    .map(TableColumn::name)
                    .collect(toSet()));
  }
}
