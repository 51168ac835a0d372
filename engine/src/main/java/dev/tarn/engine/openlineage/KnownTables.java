package dev.tarn.engine.openlineage;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.engine.Lake;
import dev.tarn.engine.access.Rights;
import dev.tarn.table.Table;
import dev.tarn.table.Warehouse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Finds the tables that an event's datasets stand for. One that the caller may not know is not
 * found, just as one that does not exist.
 */
final class KnownTables {
  private static final String BRANCH_PREFIX = Lake.DATABASE + "/";
  private static final Pattern PART = Pattern.compile("`((?:[^`]++|``)*+)`|([^.`]+)");
  private static final int MAX_PARTS = 16;

  private final Warehouse warehouse;
  private final Rights rights;
  private final String catalog;
  private final Optional<String> branch;
  private final Map<String, Optional<Ref>> refs = new HashMap<>();
  private final Map<Ref, List<Entry>> listings = new HashMap<>();

  /** A table, on the branch that the engine worked on. */
  record Found(Ref ref, Table table) {}

  /**
   * @param catalog what the engine calls this lake in names of three parts
   * @param branch for datasets that do not tell theirs
   */
  KnownTables(Warehouse warehouse, Rights rights, String catalog, Optional<String> branch) {
    this.warehouse = warehouse;
    this.rights = rights;
    this.catalog = catalog;
    this.branch = branch;
  }

  Optional<Found> find(ReportedEvent.Dataset dataset) {
    String refName =
        dataset
            .warehouse()
            .filter(name -> name.startsWith(BRANCH_PREFIX))
            .map(name -> name.substring(BRANCH_PREFIX.length()))
            .or(() -> branch)
            .orElse(Ref.MAIN);
    return refs.computeIfAbsent(
            refName,
            name ->
                warehouse
                    .catalog()
                    .refs()
                    .find(name)
                    .filter(ref -> rights.holds(Privilege.USAGE, ref)))
        .flatMap(ref -> find(dataset, ref).map(table -> new Found(ref, table)));
  }

  /**
   * Spark names a table's folder, and gives the table's name as an alias. That counts only if the
   * folder agrees, since another catalog may have a table of the same name.
   */
  private Optional<Table> find(ReportedEvent.Dataset dataset, Ref ref) {
    Namespace lake = warehouse.catalog().at(ref.commit());
    DatasetName name = dataset.name();
    return dataset.aliases().stream()
        .flatMap(alias -> named(lake, parts(alias.name())).stream())
        .filter(table -> name.isAt(table.location()))
        .findFirst()
        .or(() -> byName(lake, name))
        .or(() -> byFolder(ref, name));
  }

  /** Trino and SQL clients put a catalog's name first. */
  private Optional<Table> byName(Namespace lake, DatasetName name) {
    List<String> parts = parts(name.name());
    if (parts.size() >= 3 && parts.get(0).equals(catalog)) {
      return named(lake, parts.subList(1, parts.size()));
    }
    boolean isOurs =
        name.namespace().equals(Announcement.DEFAULT_NAMESPACE)
            || name.namespace().matches("https?://.*/iceberg/?");
    return isOurs ? named(lake, parts) : Optional.empty();
  }

  /** Both a schema's name and a table's may hold dots. */
  private Optional<Table> named(Namespace lake, List<String> parts) {
    return IntStream.iterate(parts.size() - 1, cut -> cut > 0, cut -> cut - 1)
        .boxed()
        .flatMap(
            cut ->
                lake
                    .find(ObjectId.ROOT, String.join(".", parts.subList(0, cut)))
                    .flatMap(
                        schema ->
                            lake.find(
                                schema.id(), String.join(".", parts.subList(cut, parts.size()))))
                    .stream())
        .filter(this::isKnownTable)
        .findFirst()
        .map(warehouse::table);
  }

  /** No index leads from a folder to its table, so only one within the warehouse is looked for. */
  private Optional<Table> byFolder(Ref ref, DatasetName name) {
    String folder = name.name().replaceAll("/$", "");
    String last = folder.substring(folder.lastIndexOf('/') + 1);
    if (!name.isAt(warehouse.storage().rootLocation() + "/" + last)) {
      return Optional.empty();
    }
    return listings
        .computeIfAbsent(ref, unused -> warehouse.catalog().at(ref.commit()).all())
        .stream()
        .filter(entry -> entry.version().contains(last + "/metadata/") && isKnownTable(entry))
        .map(warehouse::table)
        .filter(table -> name.isAt(table.location()))
        .findFirst();
  }

  private boolean isKnownTable(Entry entry) {
    return entry.kind() == Entry.Kind.TABLE && rights.mayKnow(entry);
  }

  /** Spark puts backticks around a part that is not a plain word. */
  private static List<String> parts(String name) {
    List<String> parts =
        PART.matcher(name)
            .results()
            .map(part -> part.group(1) == null ? part.group(2) : part.group(1).replace("``", "`"))
            .toList();
    return parts.size() > MAX_PARTS ? List.of() : parts;
  }
}
