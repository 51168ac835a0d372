package dev.tarn.catalog.store;

import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection, which one thread uses at a time. */
public final class Link {
  private static final Logger LOG = LoggerFactory.getLogger(Link.class);
  private static final int KEPT_STATEMENTS = 64;

  // Nothing is read until all is sent, so a longer trip could fill the buffers of both directions.
  private static final int STEPS_PER_TRIP = 64;

  private final Store store;
  private final Connection connection;
  private final Map<String, PreparedStatement> prepared = new LinkedHashMap<>();

  Link(Store store) {
    this.store = store;
    try {
      connection = store.connect();
    } catch (SQLException failure) {
      throw new StoreException(store, failure);
    }
  }

  /**
   * Runs statements in order, in as few round trips as the store allows. A failure ends the run.
   */
  public void run(List<Step> steps) {
    try {
      if (store.pipelines()) {
        for (int from = 0; from < steps.size(); from += STEPS_PER_TRIP) {
          runTogether(steps.subList(from, Math.min(from + STEPS_PER_TRIP, steps.size())));
        }
      } else {
        for (Step step : steps) {
          runPrepared(step);
        }
      }
    } catch (SQLException failure) {
      throw new StoreException(store, failure);
    }
  }

  // pgJDBC keeps what it has prepared by itself.
  private void runTogether(List<Step> steps) throws SQLException {
    String sql =
        steps.size() == 1
            ? steps.get(0).sql()
            : steps.stream().map(Step::sql).collect(joining("\n;"));
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      execute(statement, steps);
    }
  }

  private void runPrepared(Step step) throws SQLException {
    String sql = step.sql();
    PreparedStatement kept = prepared.remove(sql);
    PreparedStatement statement = kept == null ? connection.prepareStatement(sql) : kept;
    try {
      execute(statement, List.of(step));
      statement.clearParameters();
    } catch (SQLException | RuntimeException failure) {
      statement.close();
      throw failure;
    }
    prepared.put(sql, statement);
    if (prepared.size() > KEPT_STATEMENTS) {
      Iterator<PreparedStatement> byAge = prepared.values().iterator();
      byAge.next().close();
      byAge.remove();
    }
  }

  private static void execute(PreparedStatement statement, List<Step> steps) throws SQLException {
    int index = 1;
    for (Step step : steps) {
      for (Object parameter : step.parameters()) {
        statement.setObject(index++, parameter);
      }
    }
    for (int i = 0; i < steps.size(); i++) {
      steps.get(i).receive(statement, i == 0 ? statement.execute() : statement.getMoreResults());
    }
  }

  /** Also rolls back what is open. */
  void close() {
    try {
      connection.close();
    } catch (SQLException failure) {
      LOG.debug("Could not close a connection", failure);
    }
  }
}
