package dev.tarn.engine.system.inventory;

import dev.tarn.common.Column;
import dev.tarn.table.schema.TableColumn;
import java.util.List;

/** A system relation, as the system relations themselves list it. */
public record BuiltInRelation(SchemaName schema, String name, long oid, List<Column> heading)
    implements Relation {
  /** PostgreSQL's catalog tables have oids below this one, and its system views the later ones. */
  private static final long FIRST_VIEW = 12000;

  @Override
  public Kind kind() {
    return oid < FIRST_VIEW ? Kind.TABLE : Kind.VIEW;
  }

  @Override
  public List<TableColumn> columns() {
    return Attribute.plain(heading);
  }
}
