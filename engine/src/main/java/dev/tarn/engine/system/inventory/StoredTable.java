package dev.tarn.engine.system.inventory;

import dev.tarn.catalog.Entry;
import dev.tarn.table.Listing;
import dev.tarn.table.Table;
import dev.tarn.table.Transaction;
import dev.tarn.table.schema.Definition;
import dev.tarn.table.schema.TableColumn;
import dev.tarn.table.schema.Term;
import java.util.List;
import java.util.Optional;

/** A table of the lake, or a temporary one. */
public record StoredTable(SchemaName schema, Entry entry, Transaction transaction)
    implements Relation {
  @Override
  public long oid() {
    return entry.id().value();
  }

  @Override
  public String name() {
    return entry.name();
  }

  @Override
  public Kind kind() {
    return Kind.TABLE;
  }

  @Override
  public Optional<Entry> stored() {
    return Optional.of(entry);
  }

  public Table table() {
    return transaction.table(entry);
  }

  public Definition definition() {
    return table().definition();
  }

  @Override
  public List<TableColumn> columns() {
    return definition().columns();
  }

  @Override
  public Optional<String> comment() {
    return definition().comment();
  }

  @Override
  public Optional<PrimaryKey> primaryKey() {
    return Optional.of(new PrimaryKey(this)).filter(PrimaryKey::exists);
  }

  @Override
  public long size() {
    return table().listing().files().stream().mapToLong(Listing.StoredFile::bytes).sum();
  }

  /** What stands in the parentheses of PARTITIONED BY. */
  public Optional<String> partitioning() {
    return listed(definition().partitioning().stream().map(Term::sql).toList());
  }

  /** What stands in the parentheses of SORTED BY. */
  public Optional<String> sorting() {
    return listed(definition().sorting().stream().map(Term.Sorted::sql).toList());
  }

  private static Optional<String> listed(List<String> terms) {
    return terms.isEmpty() ? Optional.empty() : Optional.of(String.join(", ", terms));
  }
}
