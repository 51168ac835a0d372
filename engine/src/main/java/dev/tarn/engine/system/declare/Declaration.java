package dev.tarn.engine.system.declare;

import dev.tarn.common.Column;
import dev.tarn.common.SqlType;
import dev.tarn.duck.plan.Filter;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.system.inventory.BuiltInRelation;
import dev.tarn.engine.system.inventory.Inventory;
import dev.tarn.engine.system.inventory.SchemaName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A system relation: its columns in order, and where its rows come from. A column's value may be an
 * {@link Optional}, which is NULL if empty.
 *
 * @param <O> what is cheap to list, such as a table
 * @param <R> a row, of which each of those has any number, such as a file
 */
public final class Declaration<O, R> {
  private final SchemaName schema;
  private final String name;
  private final long oid;
  private final BiFunction<Inventory, Supplier<Filter>, Stream<O>> owners;
  private final Function<O, List<R>> rows;
  private final List<Field<O, R>> fields = new ArrayList<>();
  private final Map<String, Function<O, Object>> keys = new HashMap<>();
  private Optional<Predicate<R>> condition = Optional.empty();
  private boolean alwaysEmpty;
  private boolean lazyRows;
  private boolean streamed;
  private boolean forRecipients;

  /** A row, with all that its values may come from. */
  record Row<O, R>(Inventory inventory, O owner, R item) {}

  /** {@code constant} is its value, if all rows have the same. */
  record Field<O, R>(
      Column column, boolean lazy, Function<Row<O, R>, Object> value, Optional<Object> constant) {}

  private Declaration(
      SchemaName schema,
      String name,
      long oid,
      BiFunction<Inventory, Supplier<Filter>, Stream<O>> owners,
      Function<O, List<R>> rows) {
    this.schema = schema;
    this.name = name;
    this.oid = oid;
    this.owners = owners;
    this.rows = rows;
  }

  public static <R> Declaration<R, R> of(
      SchemaName schema, String name, long oid, Function<Inventory, Stream<R>> rows) {
    return nested(schema, name, oid, rows, List::of);
  }

  public static Declaration<?, ?> empty(SchemaName schema, String name, long oid) {
    Declaration<?, ?> declaration = of(schema, name, oid, inventory -> Stream.empty());
    declaration.alwaysEmpty = true;
    return declaration;
  }

  /** A relation whose source can itself skip rows by their {@link #key}s. */
  public static <R> Declaration<R, R> searched(
      SchemaName schema, String name, long oid, BiFunction<Inventory, Filter, Stream<R>> rows) {
    return asking(
        schema, name, oid, (inventory, filter) -> rows.apply(inventory, filter.get()), List::of);
  }

  /** A {@link #nested} relation whose owners may depend on the query's filter. */
  public static <O, R> Declaration<O, R> asking(
      SchemaName schema,
      String name,
      long oid,
      BiFunction<Inventory, Supplier<Filter>, Stream<O>> owners,
      Function<O, List<R>> rows) {
    return new Declaration<>(schema, name, oid, owners, rows);
  }

  /** A relation whose rows are read only for the owners whose {@link #key}s a query can want. */
  public static <O, R> Declaration<O, R> nested(
      SchemaName schema,
      String name,
      long oid,
      Function<Inventory, Stream<O>> owners,
      Function<O, List<R>> rows) {
    return new Declaration<>(
        schema, name, oid, (inventory, filter) -> owners.apply(inventory), rows);
  }

  /** A column of text or whole numbers that the owner alone decides. */
  public Declaration<O, R> key(String column, SqlType type, Function<O, Object> value) {
    keys.put(column, value);
    return add(column, type, false, row -> value.apply(row.owner()));
  }

  public Declaration<O, R> column(String column, SqlType type, Function<R, Object> value) {
    return add(column, type, false, row -> value.apply(row.item()));
  }

  /** A column that takes more than the row to tell. */
  public Declaration<O, R> lookedUp(
      String column, SqlType type, BiFunction<Inventory, R, Object> value) {
    return add(column, type, false, row -> value.apply(row.inventory(), row.item()));
  }

  /** A costly column, which is worked out only if a query reads it, and for the rows it reaches. */
  public Declaration<O, R> lazy(
      String column, SqlType type, BiFunction<Inventory, R, Object> value) {
    return add(column, type, true, row -> value.apply(row.inventory(), row.item()));
  }

  /** A costly condition that rows must meet, which is tested as a {@link #lazy} column is. */
  public Declaration<O, R> lazyCondition(Predicate<R> test) {
    condition = Optional.of(test);
    return this;
  }

  /**
   * Makes an owner's rows only once a query reaches its keys. This serves joins and correlated
   * subqueries, whose conditions no filter shows, at the price of a callback for every value.
   */
  public Declaration<O, R> lazyRows() {
    lazyRows = true;
    return this;
  }

  /** Makes its rows only as a query takes them. Their stream must not be made ahead of that. */
  public Declaration<O, R> streamed() {
    streamed = true;
    return this;
  }

  /** Opens a relation of {@code sys} to recipients. It must show them only what is their own. */
  public Declaration<O, R> forRecipients() {
    forRecipients = true;
    return this;
  }

  /** Columns that have one value in every row. */
  public Declaration<O, R> constant(SqlType type, Object value, String... columns) {
    for (String column : columns) {
      fields.add(new Field<>(new Column(column, type), false, row -> value, Optional.of(value)));
    }
    return this;
  }

  public Declaration<O, R> nulls(SqlType type, String... columns) {
    return constant(type, Optional.empty(), columns);
  }

  private Declaration<O, R> add(
      String column, SqlType type, boolean lazy, Function<Row<O, R>, Object> value) {
    fields.add(new Field<>(new Column(column, type), lazy, value, Optional.empty()));
    return this;
  }

  public boolean isNamed(String schemaName, String relationName) {
    return schema.name().equals(schemaName) && name.equals(relationName);
  }

  public BuiltInRelation described() {
    return new BuiltInRelation(schema, name, oid, fields.stream().map(Field::column).toList());
  }

  List<Field<O, R>> fields() {
    return fields;
  }

  boolean isStreamed() {
    return streamed;
  }

  boolean hasLazyRows() {
    return lazyRows;
  }

  Optional<Function<O, Object>> keyOf(Field<O, R> field) {
    return Optional.ofNullable(keys.get(field.column().name()));
  }

  boolean isAlwaysEmpty() {
    return alwaysEmpty;
  }

  Optional<Predicate<R>> condition() {
    return condition;
  }

  /** At least the owners of the rows that pass the filter. */
  Stream<O> owners(Inventory inventory, Supplier<Filter> filter) {
    if (inventory.rights().isRecipient() && schema.equals(SchemaName.SYS) && !forRecipients) {
      throw Rights.denied("view", name);
    }
    KeyFilter<O> wanted = new KeyFilter<>(keys.isEmpty() ? Filter.ALL : filter.get(), keys);
    return owners.apply(inventory, keys.isEmpty() ? filter : wanted::filter).filter(wanted::admits);
  }

  List<Row<O, R>> rowsOf(Inventory inventory, O owner) {
    return rows.apply(owner).stream().map(item -> new Row<>(inventory, owner, item)).toList();
  }
}
