package dev.tarn.engine.purge;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.Token;
import dev.tarn.duck.plan.Filter;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.engine.query.Query;
import dev.tarn.engine.query.TableRead;
import dev.tarn.table.Table;
import dev.tarn.table.purge.Selector;
import dev.tarn.table.scan.Scan;
import dev.tarn.table.schema.TableColumn;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Chooses the rows that meet a PURGE's condition. */
final class Condition implements Selector {
  private final Pipeline pipeline;
  private final Entry entry;
  private final List<Token> condition;
  private final List<TableColumn> columns;
  private final Table version;
  private final Filter filter;

  /**
   * Binds the condition to one version of a table.
   *
   * @param changing the tables that the purge changes
   */
  Condition(Pipeline pipeline, Table table, List<Token> condition, Set<ObjectId> changing) {
    this.pipeline = pipeline;
    this.entry = table.entry();
    this.condition = condition;
    this.version = table;
    try (Pipeline trial = new Pipeline(pipeline.context())) {
      TableRead read = trial.target(table);
      Query query = trial.bindAsWritten(select(read.name(), "1"));
      trial
          .gate()
          .volatility()
          .ifPresent(
              why -> {
                throw new TarnException(
                        ErrorCode.NOT_SUPPORTED,
                        "the condition of a purge %s, and so could mean other rows in each file",
                        why)
                    .withHint("Write the value as a constant.");
              });
      if (trial.reads().stream()
          .anyMatch(
              other -> !other.equals(read) && changing.contains(other.table().entry().id()))) {
        throw new TarnException(
                ErrorCode.NOT_SUPPORTED,
                "the condition of a purge cannot read a table that the purge changes")
            .withHint("Put the keys into a table of their own first, and purge that last.");
      }
      Set<String> used = trial.gate().columnsUsedOf(read.name());
      List<TableColumn> all = table.definition().columns();
      columns = all.stream().filter(column -> used.contains(column.name())).toList();
      filter = trial.filterOn(read, query);
    }
    if (columns.isEmpty()) {
      throw new TarnException(
              ErrorCode.INVALID_PARAMETER_VALUE,
              "the condition of a purge must read a column of table \"%s\"",
              entry.name())
          .withHint("To be rid of a whole table, DROP it and run VACUUM … RETAIN '0 seconds'.");
    }
  }

  private List<Token> select(String relation, String output) {
    return Fragment.of("SELECT " + output + " FROM " + relation + " AS")
        .name(entry.name())
        .sql("WHERE")
        .inParentheses(condition)
        .tokens();
  }

  @Override
  public List<TableColumn> columns() {
    return columns;
  }

  @Override
  public Optional<Table> version() {
    return Optional.of(version);
  }

  @Override
  public Filter filter() {
    return filter;
  }

  @Override
  public boolean takesTheUnjudged() {
    return false;
  }

  @Override
  public String chosen(String rowsSql) {
    String relation =
        pipeline.viewAs(
            entry,
            rowsSql,
            Stream.concat(
                    columns.stream().map(TableColumn::column),
                    Stream.of(new Column(Scan.ROW, SqlType.Simple.BIGINT)))
                .toList());
    return pipeline.prepare(pipeline.bindAsWritten(select(relation, Scan.ROW)), List.of(Scan.ROW));
  }
}
