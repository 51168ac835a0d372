package dev.tarn.engine.system.inventory;

import dev.tarn.catalog.Entry;
import dev.tarn.engine.Lake;
import dev.tarn.table.schema.TableColumn;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Anything that has a row in {@code pg_class}, or another catalog's table. The methods up to {@link
 * #kind} cost nothing.
 */
public sealed interface Relation
    permits StoredTable, StoredView, PrimaryKey, BuiltInRelation, SourceTable, ReceivedRelation {
  /** What a relation is. */
  enum Kind {
    TABLE("r"),
    VIEW("v"),
    INDEX("i");

    private final String code;

    Kind(String code) {
      this.code = code;
    }

    /** Its {@code relkind}. */
    public String code() {
      return code;
    }
  }

  long oid();

  SchemaName schema();

  String name();

  Kind kind();

  List<TableColumn> columns();

  default String catalogName() {
    return Lake.DATABASE;
  }

  default String schemaName() {
    return schema().name();
  }

  /** The object of the lake that it is, or is the key of. */
  default Optional<Entry> stored() {
    return Optional.empty();
  }

  /** False only for the key of a table that has none. */
  default boolean exists() {
    return true;
  }

  default Optional<String> comment() {
    return Optional.empty();
  }

  default Optional<PrimaryKey> primaryKey() {
    return Optional.empty();
  }

  /** The bytes of its current files. */
  default long size() {
    return 0;
  }

  default List<Attribute> attributes() {
    List<TableColumn> columns = columns();
    return IntStream.range(0, columns.size())
        .mapToObj(index -> new Attribute(this, index + 1, columns.get(index)))
        .toList();
  }

  default Optional<Attribute> attribute(long number) {
    return attributes().stream().filter(attribute -> attribute.number() == number).findAny();
  }

  default String qualifiedName() {
    return Identifiers.quote(schemaName()) + "." + Identifiers.quote(name());
  }
}
