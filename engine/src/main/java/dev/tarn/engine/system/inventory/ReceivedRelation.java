package dev.tarn.engine.system.inventory;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.sharing.Share;
import dev.tarn.dialect.token.Token.Kind;
import dev.tarn.engine.sharing.SharedRelation;
import dev.tarn.table.Warehouse;
import dev.tarn.table.schema.TableColumn;
import java.util.List;
import java.util.Optional;

/** A share's table or view, of which its recipient knows the name and the chosen columns. */
public record ReceivedRelation(long oid, SharedRelation shared, Warehouse warehouse)
    implements Relation {
  static SchemaName schemaOf(Share share) {
    return new SchemaName(share.id().value(), share.name());
  }

  @Override
  public SchemaName schema() {
    return schemaOf(shared.share());
  }

  @Override
  public String name() {
    return shared.name();
  }

  @Override
  public Kind kind() {
    return shared.entry().kind() == Entry.Kind.VIEW ? Kind.VIEW : Kind.TABLE;
  }

  /** A default is the provider's business, and a mask may give NULL. */
  @Override
  public List<TableColumn> columns() {
    return shared.columns(warehouse).stream()
        .map(
            column ->
                new TableColumn(
                    0, column.name(), column.type(), false, Optional.empty(), column.comment()))
        .toList();
  }

  @Override
  public Optional<String> comment() {
    return kind() == Kind.VIEW
        ? warehouse.view(shared.entry()).comment()
        : warehouse.table(shared.entry()).definition().comment();
  }
}
