package dev.tarn.engine.grants;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.access.Location;
import dev.tarn.catalog.access.Securable;
import dev.tarn.catalog.compute.Compute;
import dev.tarn.catalog.sources.SourceCatalog;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Names;
import dev.tarn.table.TemporaryObjects;
import java.util.Optional;

/**
 * A securable under the name that it has for a statement.
 *
 * @param schema present for a table or a view
 */
public record Protected(Securable on, Optional<String> schema, String name) {
  public static final Protected DATABASE =
      new Protected(Securable.DATABASE, Optional.empty(), Lake.DATABASE);

  public static Protected of(Ref ref) {
    return new Protected(Securable.of(ref), Optional.empty(), ref.name());
  }

  public static Protected of(Location location) {
    return new Protected(location.securable(), Optional.empty(), location.name());
  }

  public static Protected of(Compute compute) {
    return new Protected(compute.securable(), Optional.empty(), compute.name());
  }

  public static Protected of(SourceCatalog catalog) {
    return new Protected(catalog.securable(), Optional.empty(), catalog.name());
  }

  public static Protected of(Names names, Entry entry) {
    if (entry.parent().equals(TemporaryObjects.SCHEMA)) {
      throw new TarnException(
              ErrorCode.NOT_SUPPORTED,
              "temporary %s \"%s\" has no owner or grants",
              entry.kind().noun(),
              entry.name())
          .withDetail("Only this session can reach it.");
    }
    return new Protected(
        Securable.of(entry),
        entry.kind() == Entry.Kind.SCHEMA ? Optional.empty() : Optional.of(names.schemaOf(entry)),
        entry.name());
  }

  /** The table, view or schema on the session's branch, where it may be a tombstone. */
  Optional<Entry> entry(Context context) {
    return on.object().flatMap(context.transaction().namespace()::entry);
  }

  TarnException denied() {
    return Rights.denied(on.kind().noun(), name);
  }
}
