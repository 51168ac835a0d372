package dev.tarn.table.merge;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.tarn.common.SqlType;
import dev.tarn.duck.DuckSession;
import dev.tarn.duck.plan.Demand;
import dev.tarn.table.Table;
import dev.tarn.table.changes.ChangeColumns;
import dev.tarn.table.changes.Changes;
import dev.tarn.table.changes.Netting;
import dev.tarn.table.scan.Scan;
import dev.tarn.table.schema.IcebergTypes;
import dev.tarn.table.schema.TableColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * The net change of a table's rows, under the columns that it had last. It reads nothing until it
 * is asked to, and holds while its workspace is open.
 */
public final class RowDifference {
  private final Workspace workspace;
  private final Optional<Version> before;
  private final Optional<Version> after;
  private final Table table;
  private final Lens lens;
  private final List<TableColumn> columns;
  private @Nullable Net net;

  private record Net(RowSet removed, RowSet added) {}

  RowDifference(Workspace workspace, Optional<Version> before, Optional<Version> after) {
    this.workspace = workspace;
    this.before = before;
    this.after = after;
    this.table = after.or(() -> before).orElseThrow().table();
    Table earlier = earlier().orElse(table);
    Lens wide = Lens.comparing(workspace, table.metadata(), earlier);
    Map<Integer, SqlType> were =
        earlier.definition().columns().stream().collect(toMap(TableColumn::id, TableColumn::type));
    this.columns =
        table.definition().columns().stream()
            .map(column -> holding(column, were.getOrDefault(column.id(), column.type()), wide))
            .toList();
    this.lens = wide.as(columns);
  }

  /** The column with a type that holds the values of both versions. */
  private TableColumn holding(TableColumn column, SqlType was, Lens wide) {
    if (IcebergTypes.widens(column.type(), was)) {
      return column.typed(was);
    }
    NestedField field = wide.fieldOf(column);
    return field.type().equals(table.metadata().schema().findType(column.id()))
        ? column
        : column.typed(IcebergTypes.toSql(field, Map.of()));
  }

  /** The source's version, or the base's if the source has dropped it. */
  public Table table() {
    return table;
  }

  /** The base's version. */
  public Optional<Table> earlier() {
    return before.map(Version::table);
  }

  public long countRemoved() {
    return net().removed().count();
  }

  public long countAdded() {
    return net().added().count();
  }

  private Net net() {
    if (net == null) {
      net = compare();
    }
    return net;
  }

  private Net compare() {
    if (before.isEmpty() || after.isEmpty()) {
      RowSet all = Displacement.all(table, workspace);
      return before.isEmpty() ? new Net(RowSet.none(table), all) : new Net(all, RowSet.none(table));
    }
    Difference difference = Difference.between(before.get(), after.get(), workspace).exact();
    workspace.forget();
    return new Net(difference.removed(), difference.added());
  }

  /** The rows themselves. {@code own} names no commit. */
  public Changes changes(ChangeColumns own) {
    return new Changes() {
      @Override
      public List<TableColumn> columns() {
        return columns;
      }

      @Override
      public ChangeColumns own() {
        return own;
      }

      @Override
      public Opened open(DuckSession session, List<TableColumn> shown, Demand demand) {
        return new Reads(session, own, shown, demand);
      }
    };
  }

  /** A scan of the removed rows and one of the added, as far as there are any. */
  private final class Reads implements Changes.Opened {
    private final List<Scan> scans = new ArrayList<>();
    private final String sql;

    Reads(DuckSession session, ChangeColumns own, List<TableColumn> shown, Demand demand) {
      // Only rows that may pair are held back. All others stream.
      List<TableColumn> key =
          net().removed().isEmpty() || net().added().isEmpty()
              ? List.of()
              : columns.stream()
                  .filter(column -> table.definition().primaryKey().contains(column.name()))
                  .toList();
      Set<String> wanted =
          Stream.concat(
                  key.stream(), shown.stream().filter(column -> demand.includes(column.name())))
              .map(Netting::nameOf)
              .collect(toSet());
      Demand needed =
          new Demand(
              Optional.of(wanted), key.isEmpty() ? demand.rows() : Long.MAX_VALUE, demand.runs());
      List<String> parts = new ArrayList<>();
      try {
        read(session, net().removed(), -1, needed).ifPresent(parts::add);
        read(session, net().added(), 1, needed).ifPresent(parts::add);
      } catch (RuntimeException failure) {
        close();
        throw failure;
      }
      Netting netting = new Netting(columns, key, shown, own);
      sql = parts.isEmpty() ? netting.none() : netting.paired(String.join(" UNION ALL ", parts));
    }

    private Optional<String> read(DuckSession session, RowSet rows, int sign, Demand demand) {
      if (rows.isEmpty()) {
        return Optional.empty();
      }
      Scan scan = lens.scan(rows, demand);
      scans.add(scan);
      session.onFailure(scan::explain);
      return Optional.of(
          "SELECT %s, 0 AS commit_id, %d AS sign FROM (%s)"
              .formatted(
                  columns.stream().map(Netting::nameOf).collect(joining(", ")), sign, scan.sql()));
    }

    @Override
    public String sql() {
      return sql;
    }

    @Override
    public void close() {
      scans.forEach(Scan::close);
    }
  }
}
