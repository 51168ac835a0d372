package dev.tarn.engine.system.declare;

import static java.util.Objects.requireNonNull;

import dev.tarn.common.Column;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import dev.tarn.duck.Duck;
import dev.tarn.duck.DuckErrors;
import dev.tarn.duck.plan.Filter;
import dev.tarn.engine.system.inventory.Inventory;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.duckdb.DuckDBDataChunkWriter;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBTableFunction;
import org.duckdb.DuckDBTableFunctionBindInfo;
import org.duckdb.DuckDBTableFunctionBuilder;
import org.duckdb.DuckDBTableFunctionCallInfo;
import org.duckdb.DuckDBTableFunctionInitInfo;
import org.jspecify.annotations.Nullable;

/**
 * Gives one query the rows of a declared relation as it takes them, and in their order. So a LIMIT
 * ends the listing. One DuckDB table function serves all, and its argument says which.
 */
public final class Streaming
    implements DuckDBTableFunction<Streaming.Listing, Iterator<List<Object>>, Void> {
  private static final String FUNCTION = "__tarn_listing";
  private static final Map<String, Listing> LISTINGS = new ConcurrentHashMap<>();
  private static final AtomicLong HANDLES = new AtomicLong();

  /** Rows of {@code width} values, which a query may ask for more than once. */
  record Listing(Inventory inventory, int width, Supplier<Iterator<List<Object>>> rows) {}

  private Streaming() {}

  public static void registerOn(Duck duck) {
    duck.register(
        connection -> {
          try (DuckDBTableFunctionBuilder function = DuckDBFunctions.tableFunction()) {
            function
                .withName(FUNCTION)
                .withParameter(String.class)
                .withFunction(new Streaming())
                .register(connection);
          }
        });
  }

  /** Puts a view of the rows in the place of an empty temporary table. */
  static <O, R> void fill(
      Declaration<O, R> declaration, Callbacks.Scope scope, String table, Filter filter) {
    List<Declaration.Field<O, R>> fields = declaration.fields();
    Inventory inventory = scope.inventory();
    String handle = Long.toString(HANDLES.incrementAndGet());
    LISTINGS.put(
        handle,
        new Listing(
            inventory,
            fields.size(),
            () ->
                declaration
                    .owners(inventory, () -> filter)
                    .flatMap(owner -> declaration.rowsOf(inventory, owner).stream())
                    .map(row -> fields.stream().map(field -> field.value().apply(row)).toList())
                    .iterator()));
    scope.session().onClose(() -> LISTINGS.remove(handle));
    StringJoiner values = new StringJoiner(", ");
    for (int i = 0; i < fields.size(); i++) {
      Column column = fields.get(i).column();
      values.add(
          Callbacks.typed("c" + i, column.type()) + " AS " + Quoting.identifier(column.name()));
    }
    String view = Quoting.identifier(table);
    scope.session().execute("DROP TABLE " + view);
    scope
        .session()
        .execute(
            "CREATE TEMP VIEW %s AS SELECT %s FROM %s('%s')"
                .formatted(view, values, FUNCTION, handle));
  }

  @Override
  public Listing bind(DuckDBTableFunctionBindInfo info) {
    Listing listing =
        requireNonNull(LISTINGS.get(info.getParameter(0).getString()), "the query is closed");
    for (int i = 0; i < listing.width(); i++) {
      info.addResultColumn("c" + i, String.class);
    }
    return listing;
  }

  @Override
  public Iterator<List<Object>> init(DuckDBTableFunctionInitInfo info) {
    info.setMaxThreads(1);
    Listing listing = info.getBindData();
    return ask(listing, listing.rows());
  }

  @Override
  public long apply(DuckDBTableFunctionCallInfo info, DuckDBDataChunkWriter output) {
    Listing listing = info.getBindData();
    Iterator<List<Object>> rows = info.getInitData();
    List<List<Object>> chunk = ask(listing, () -> next(rows, output.capacity()));
    for (int i = 0; i < listing.width(); i++) {
      @Nullable String[] texts = new String[chunk.size()];
      for (int row = 0; row < texts.length; row++) {
        texts[row] = Callbacks.text(chunk.get(row).get(i)).orElse(null);
      }
      output.vector(i).setStrings(0, texts);
    }
    return chunk.size();
  }

  private static List<List<Object>> next(Iterator<List<Object>> rows, long most) {
    List<List<Object>> chunk = new ArrayList<>();
    while (chunk.size() < most && rows.hasNext()) {
      chunk.add(rows.next());
    }
    return chunk;
  }

  /** As for {@link Callbacks}, the question comes on one of DuckDB's threads. */
  private static <T> T ask(Listing listing, Supplier<T> question) {
    Thread.currentThread().setContextClassLoader(Streaming.class.getClassLoader());
    try {
      synchronized (listing.inventory()) {
        return question.get();
      }
    } catch (RuntimeException failure) {
      throw DuckErrors.carry(TarnException.of(failure));
    }
  }
}
