package dev.tarn.table.schema;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortField;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** The target's definition with the changes that lead from the base's to the source's. */
public final class DefinitionMerge {
  /** Tarn's properties whose names end in a field id. */
  private static final List<String> BY_FIELD =
      List.of(IcebergTypes.DECLARED, Definition.DEFAULT, Fills.PREFIX);

  /** Writers keep these up by themselves, so they are nobody's change. */
  private static final Set<String> KEPT_UP =
      Set.of(TableProperties.PARQUET_SHRED_VARIANTS, TableProperties.DEFAULT_NAME_MAPPING);

  private final ThreeWay<TableMetadata> versions;
  private final Set<String> clashes = new LinkedHashSet<>();
  private final TableMetadata merged;

  /** One that {@code undoes} a commit also puts columns back in their places. */
  public DefinitionMerge(ThreeWay<TableMetadata> versions, boolean undoes) {
    this.versions = versions;
    this.merged = areSame(versions.base(), versions.source()) ? versions.target() : merge(undoes);
  }

  /** What does not combine. Each is a clause that ends with the way out. */
  public List<String> clashes() {
    return List.copyOf(clashes);
  }

  /** The target's metadata under the merged definition; or as it is, if anything clashes. */
  public TableMetadata merged() {
    return merged;
  }

  /** Whether no statement could tell two versions' definitions apart. */
  public static boolean areSame(TableMetadata one, TableMetadata other) {
    return one.formatVersion() == other.formatVersion() && areSameButForFormat(one, other);
  }

  public static boolean areSameButForFormat(TableMetadata one, TableMetadata other) {
    return one.schema().sameSchema(other.schema())
        && LayoutTransfer.partitioning(one).equals(LayoutTransfer.partitioning(other))
        && one.sortOrder().sameOrder(other.sortOrder())
        && ownProperties(one).equals(ownProperties(other));
  }

  private static Map<String, String> ownProperties(TableMetadata metadata) {
    Map<String, String> properties = new HashMap<>(metadata.properties());
    properties.keySet().removeAll(KEPT_UP);
    return properties;
  }

  private TableMetadata merge(boolean undoes) {
    TableMetadata target = versions.target();
    FieldMerge fields = new FieldMerge(versions, undoes, clashes::add);
    List<NestedField> columns = fields.columns();
    Set<Integer> present = TypeUtil.indexById(Types.StructType.of(columns)).keySet();
    Set<Integer> key =
        part(versions.map(version -> version.schema().identifierFieldIds()), "the primary key");
    List<LayoutTransfer.Part> partitioning =
        part(versions.map(LayoutTransfer::partitioning), "the partitioning");
    List<SortField> sorting =
        part(versions.map(version -> version.sortOrder().fields()), "the sort order");
    requireColumns(present, key.stream(), "primary key");
    requireColumns(present, partitioning.stream().map(LayoutTransfer.Part::source), "partitioning");
    requireColumns(present, sorting.stream().map(SortField::sourceId), "sort order");
    Map<String, String> properties = properties(present);
    properties.putAll(fields.declared());
    if (!clashes.isEmpty()) {
      return target;
    }
    try {
      Schema schema = new Schema(columns, key);
      DefinitionRules.checkSize(schema);
      int format =
          Math.max(target.formatVersion(), versions.map(TableMetadata::formatVersion).merged());
      Schema.checkCompatibility(schema, format);
      TableMetadata result =
          new LayoutTransfer(versions.source())
              .redefine(target.upgradeToFormatVersion(format), schema, partitioning, sorting)
              .replaceProperties(properties);
      return areSame(result, target) ? target : result;
    } catch (IllegalArgumentException | IllegalStateException | ValidationException refusal) {
      clashes.add(
          "Iceberg does not allow the merged definition (%s); change it on one side"
              .formatted(refusal.getMessage()));
      return target;
    }
  }

  private <T> T part(ThreeWay<T> value, String what) {
    if (value.clashes()) {
      clashes.add(ThreeWay.clashOf(what));
    }
    return value.merged();
  }

  private void requireColumns(Set<Integer> present, Stream<Integer> used, String user) {
    used.filter(id -> !present.contains(id))
        .forEach(
            id ->
                clashes.add(
                    "the %s uses column \"%s\", which one side lacks; leave it out of the %s"
                        .formatted(user, columnName(id), user)));
  }

  private String columnName(int id) {
    return Stream.of(versions.target(), versions.source())
        .flatMap(version -> Stream.ofNullable(version.schema().findColumnName(id)))
        .findFirst()
        .orElseThrow();
  }

  private Map<String, String> properties(Set<Integer> present) {
    Set<String> names = new TreeSet<>(versions.target().properties().keySet());
    names.addAll(versions.source().properties().keySet());
    Map<String, String> properties = new HashMap<>();
    for (String name : names) {
      ThreeWay<Optional<String>> value =
          versions.map(version -> Optional.ofNullable(version.properties().get(name)));
      Optional<Integer> field =
          BY_FIELD.stream()
              .filter(name::startsWith)
              .findAny()
              .map(prefix -> Integer.valueOf(name.substring(prefix.length())));
      if (KEPT_UP.contains(name)) {
        value.target().ifPresent(kept -> properties.put(name, kept));
      } else if (!name.startsWith(IcebergTypes.DECLARED)
          && field.map(present::contains).orElse(true)) {
        part(
                value,
                field
                    .map(id -> "the default of column \"" + columnName(id) + "\"")
                    .orElse("property \"" + name + "\""))
            .ifPresent(text -> properties.put(name, text));
      }
    }
    return properties;
  }
}
