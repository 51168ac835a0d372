package dev.tarn.pipeline.dynamic.delta;

import dev.tarn.catalog.ObjectId;
import dev.tarn.engine.query.StoredQuery;
import dev.tarn.table.Table;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A rough weighing of a change against the whole.
 *
 * @param rows how many a full refresh reads, and a change
 * @param share how many rows a node's changes have, for each of its own
 */
public record Cost(double rows, double share) {

  /** Below this, either way takes no time. */
  private static final double FEWEST_ROWS = 10_000;

  /** A row that changes costs several times what one costs that is only read. */
  private static final double GREATEST_SHARE = 0.3;

  public static boolean favoursFull(Plan plan, StoredQuery query, Map<ObjectId, Unread> unread) {
    Cost cost = of(plan.root(), query, unread);
    return cost.rows() >= FEWEST_ROWS && cost.share() > GREATEST_SHARE;
  }

  private static Cost of(Node node, StoredQuery query, Map<ObjectId, Unread> unread) {
    if (node instanceof Node.Scanned scanned) {
      Table table = query.table(scanned.table());
      double changed =
          Optional.ofNullable(unread.get(table.entry().id())).map(Unread::rows).orElse(0L);
      double rows = Math.max(1, table.rowCount() + changed);
      return new Cost(rows, changed / rows);
    }
    List<Cost> inputs = node.inputs().stream().map(input -> of(input, query, unread)).toList();
    double rows = Math.max(1, inputs.stream().mapToDouble(Cost::rows).sum());
    // A few changed rows of a small table can touch every row of a join.
    return new Cost(
        rows,
        inputs.stream()
            .mapToDouble(
                input -> input.share() * (node instanceof Node.United ? input.rows() / rows : 1))
            .sum());
  }
}
