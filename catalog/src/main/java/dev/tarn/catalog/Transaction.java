package dev.tarn.catalog;

import dev.tarn.catalog.store.Link;
import dev.tarn.catalog.store.Step;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One transaction under the lake's write lock. Statements wait here until a result is needed, and
 * then travel together, so that the lock is held for few round trips.
 */
final class Transaction implements Sql {
  private final Link link;
  private final List<Step> waiting = new ArrayList<>();

  /** The inserts that no other kind of statement follows yet. */
  private final Map<List<String>, Step> inserts = new HashMap<>();

  private boolean begun;

  Transaction(Link link, List<String> begin) {
    this.link = link;
    begin.forEach(this::defer);
  }

  @Override
  public <T> List<T> list(String sql, RowReader<T> reader, @Nullable Object... parameters) {
    List<T> values = new ArrayList<>();
    ask(sql, row -> values.add(reader.read(row)), parameters);
    flush();
    return values;
  }

  /** Queues a query, whose rows arrive at the next {@link #flush}. */
  void ask(String sql, Step.Rows rows, @Nullable Object... parameters) {
    queue(Step.query(sql, rows, parameters));
  }

  @Override
  public int update(String sql, @Nullable Object... parameters) {
    Step step = Step.update(sql, parameters);
    queue(step);
    flush();
    return step.changed();
  }

  @Override
  public void defer(String sql, @Nullable Object... parameters) {
    queue(Step.update(sql, parameters));
  }

  @Override
  public void appendOr(String onConflict, String table, @Nullable Object... values) {
    List<String> key = List.of(table, onConflict);
    Step open = inserts.get(key);
    if (open == null || !open.addRow(values)) {
      Step step = Step.insert(table, onConflict, values);
      waiting.add(step);
      inserts.put(key, step);
    }
  }

  private void queue(Step step) {
    waiting.add(step);
    inserts.clear();
  }

  void flush() {
    List<Step> steps = List.copyOf(waiting);
    waiting.clear();
    inserts.clear();
    begun = true;
    link.run(steps);
  }

  void rollBack() {
    if (begun) {
      link.run(List.of(Step.update("ROLLBACK")));
    }
  }
}
