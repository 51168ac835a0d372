package dev.tarn.pipeline.mirror.postgres;

import static java.util.Objects.requireNonNull;

import io.debezium.connector.common.CdcSourceTaskContext;
import io.debezium.connector.postgresql.PostgresConnectorConfig;
import io.debezium.connector.postgresql.PostgresSchema;
import io.debezium.connector.postgresql.PostgresType;
import io.debezium.connector.postgresql.TypeRegistry;
import io.debezium.connector.postgresql.connection.PostgresConnection;
import io.debezium.relational.Column;
import io.debezium.relational.Table;
import io.debezium.relational.TableId;
import io.debezium.relational.Tables;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.postgresql.core.Oid;

/**
 * What Debezium's decoder consults, made so that it interprets nothing. Left alone it would parse
 * values, which rounds intervals and loses {@code infinity}, and mix the catalog of today into
 * changes of the past.
 */
final class Verbatim {
  private Verbatim() {}

  /** Knows nothing about tables, so that their shapes come from the log alone. */
  static final class Metadata extends PostgresConnection {
    private final Link link;

    Metadata(PostgresConnectorConfig config, Link link) {
      super(config.getJdbcConfig(), "tarn");
      this.link = link;
    }

    @Override
    public synchronized Connection connection() {
      return link.connection();
    }

    @Override
    public List<Column> getTableColumnsForDecoder(TableId table, Tables.ColumnNameFilter filter) {
      return List.of();
    }

    @Override
    public List<String> readPrimaryKeyNames(DatabaseMetaData metadata, TableId table) {
      return new ArrayList<>();
    }

    @Override
    public List<String> readTableUniqueIndices(DatabaseMetaData metadata, TableId table) {
      return new ArrayList<>();
    }
  }

  /** Has every value read as text, and every column's type handed on as it came. */
  static final class AllText extends TypeRegistry {
    private static final PostgresType TEXT = type("text", Oid.TEXT);

    AllText(Metadata metadata) {
      super(metadata, Set.of("pg_catalog"));
    }

    private static PostgresType type(String name, int oid) {
      return new PostgresType.Builder(
              null, name, oid, java.sql.Types.VARCHAR, NO_TYPE_MODIFIER, null)
          .build();
    }

    /** Only of a vector does the decoder keep the modifier, as the column's length. */
    @Override
    public PostgresType get(int oid) {
      return type(TYPE_NAME_VECTOR, oid);
    }

    @Override
    public PostgresType get(String schema, String name) {
      return TEXT;
    }
  }

  /** Tells of each layout at its place in the log, and has changes name their table by its oid. */
  static final class Layouts extends PostgresSchema {
    private final Map<Integer, Table> byOid = new HashMap<>();
    private final Map<String, Long> oids = new HashMap<>();
    private Consumer<Layout> listener = layout -> {};

    Layouts(PostgresConnectorConfig config) {
      super(
          new CdcSourceTaskContext<>(config.getConfig(), config, Map.of()), null, null, null, null);
    }

    void tell(Consumer<Layout> next) {
      listener = next;
    }

    @Override
    public void applySchemaChangesForTable(int relation, Table table) {
      long oid = Integer.toUnsignedLong(relation);
      TableId id = new TableId(null, "oid", String.valueOf(oid));
      byOid.put(relation, table.edit().tableId(id).create());
      oids.put(id.toDoubleQuotedString(), oid);
      listener.accept(
          new Layout(
              oid,
              table.id().schema(),
              table.id().table(),
              table.columns().stream()
                  .map(
                      column ->
                          new Layout.Field(
                              column.name(),
                              Integer.toUnsignedLong(column.nativeType()),
                              column.length()))
                  .toList()));
    }

    @Override
    public Table tableFor(int relation) {
      return requireNonNull(byOid.get(relation));
    }

    long oidOf(String tableOfChange) {
      return requireNonNull(oids.get(tableOfChange));
    }
  }
}
