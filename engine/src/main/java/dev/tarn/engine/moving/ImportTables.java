package dev.tarn.engine.moving;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Run;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Name;
import dev.tarn.engine.context.Names;
import dev.tarn.engine.ddl.SchemaCommands;
import dev.tarn.table.Table;
import dev.tarn.table.TemporaryObjects;
import dev.tarn.table.moving.Arrival;
import dev.tarn.table.storage.Storage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * {@code IMPORT TABLES FROM source [LIMIT TO (…) | EXCEPT (…)] INTO schema} and {@code IMPORT TABLE
 * name FROM source}, each with {@code [MANAGED] [DRY RUN]}. All its tables come in one commit, or
 * none.
 */
public final class ImportTables {
  private static final String TAG = "IMPORT";
  private static final List<Column> COLUMNS =
      List.of(
          new Column("table_name", SqlType.Simple.TEXT),
          new Column("outcome", SqlType.Simple.TEXT),
          new Column("snapshots", SqlType.Simple.BIGINT),
          new Column("files", SqlType.Simple.BIGINT),
          new Column("size_bytes", SqlType.Simple.BIGINT),
          new Column("detail", SqlType.Simple.TEXT));

  /** Where the tables go. Without a name, each keeps its own. */
  private record Order(
      ImportSource source,
      Optional<String> schema,
      Optional<Name> name,
      boolean managed,
      boolean changes) {}

  private final Context context;
  private final Order order;
  private final Namespace before;
  private final Optional<ObjectId> schema;
  private final Map<String, List<String>> managedFolders = new HashMap<>();

  private ImportTables(Context context, Order order) {
    this.context = context;
    this.order = order;
    context.rights().requireSuperuser("import tables");
    if (order.changes()) {
      context.requireWritable(TAG, ObjectId.ROOT);
    }
    schema =
        order
            .name()
            .map(name -> context.names().schemaForNew(name, false))
            .or(
                () ->
                    order
                        .schema()
                        .flatMap(
                            name ->
                                order.changes()
                                    ? Optional.of(SchemaCommands.findOrCreate(context, name))
                                    : context.names().findSchema(name)));
    if (schema.equals(Optional.of(TemporaryObjects.SCHEMA))) {
      throw new TarnException(ErrorCode.NOT_SUPPORTED, "an imported table cannot be temporary");
    }
    before = context.transaction().namespace();
  }

  public static Command parse(TokenCursor cursor) {
    cursor.expect("import");
    Optional<Name> name = Optional.empty();
    if (!cursor.accept("tables")) {
      cursor.expect("table");
      name = Optional.of(Name.parse(cursor));
    }
    cursor.expect("from");
    ImportSource source =
        cursor.peek().isName()
            ? ofCatalog(cursor, name.isPresent())
            : new ImportSource.Place(cursor.string());
    Optional<String> schema = Optional.empty();
    if (name.isEmpty()) {
      cursor.expect("into");
      schema = Optional.of(cursor.name());
    }
    Order order =
        new Order(source, schema, name, cursor.accept("managed"), !cursor.accept("dry", "run"));
    return Command.listing(TAG, COLUMNS, context -> new ImportTables(context, order).run());
  }

  private static ImportSource ofCatalog(TokenCursor cursor, boolean one) {
    String catalog = cursor.name();
    cursor.expect(".");
    String schema = cursor.name();
    if (one) {
      cursor.expect(".");
      return new ImportSource.Schema(catalog, schema, List.of(cursor.name()), List.of());
    }
    return new ImportSource.Schema(
        catalog,
        schema,
        cursor.accept("limit", "to") ? cursor.listInParentheses(cursor::name) : List.of(),
        cursor.accept("except") ? cursor.listInParentheses(cursor::name) : List.of());
  }

  private List<List<@Nullable Object>> run() {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    for (ImportSource.Offer offer : order.source().offers(context)) {
      context.cancellation().check();
      try {
        rows.add(take(offer));
      } catch (TarnException failure) {
        context.cancellation().check();
        if (offer.name().isEmpty() || order.name().isPresent()) {
          throw failure;
        } else if (order.changes()) {
          throw failure.withDetail(
              "This is for table \"%s\", and no table was imported. EXCEPT leaves one out, and DRY RUN lists all that cannot come.",
              offer.name().get());
        }
        rows.add(
            Arrays.<@Nullable Object>asList(
                offer.name().get(), "refused", null, null, null, failure.getMessage()));
      }
    }
    if (!managedFolders.isEmpty()) {
      Arrival.requireOwnFolders(context.lake().warehouse(), managedFolders);
    }
    return rows;
  }

  private List<@Nullable Object> take(ImportSource.Offer offer) {
    Arrival arrival = offer.arrival().get();
    String name =
        Names.checkNew(order.name().map(Name::last).or(offer::name).orElseGet(arrival::name));
    Optional<Entry> there = schema.flatMap(id -> before.find(id, name));
    Optional<Table> earlier =
        there
            .filter(entry -> entry.kind() == Entry.Kind.TABLE)
            .map(context.transaction()::table)
            .filter(arrival::isSameAs);
    String outcome = order.changes() ? "imported" : "would be imported";
    String detail = Storage.nameOf(arrival.source());
    if (earlier.isPresent()) {
      outcome = "already imported";
      detail =
          arrival.hasMovedOnFrom(earlier.get())
              ? "The source has changed since. To take its present state, drop the table and import it again."
              : detail;
      if (order.changes() && order.managed() && !arrival.isManaged()) {
        arrival.manage(context.transaction());
        outcome = "now managed";
      }
    } else if (there.isPresent()) {
      throw Names.taken(name).withHint("It is another table than the one to import.");
    } else {
      arrival.requireForeign(order.managed());
      if (order.changes()) {
        context.names().requireFree(schema.orElseThrow(), name);
        Entry entry =
            new Entry(
                context.lake().catalog().newObjectId(),
                Entry.Kind.TABLE,
                schema.orElseThrow(),
                name,
                "",
                false);
        arrival.enter(context.transaction(), entry, order.managed());
        context.adopt(entry);
      }
    }
    if (order.managed()) {
      managedFolders.put(arrival.uuid(), arrival.folders());
    }
    Run.Volume volume = arrival.volume();
    return Arrays.<@Nullable Object>asList(
        name, outcome, arrival.snapshots(), volume.files(), volume.bytes(), detail);
  }
}
