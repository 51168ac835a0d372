package dev.tarn.pipeline.dynamic.delta;

import static dev.tarn.pipeline.dynamic.delta.Weighted.WEIGHT;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.catalog.ObjectId;
import dev.tarn.common.Column;
import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.engine.query.StoredQuery;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Derives each node's changes from those of its inputs. No old version of a table is read: the old
 * rows are the new ones less the changes.
 */
final class Deltas {

  private static final String PLACE = "__tarn_place";

  private final Pipeline pipeline;
  private final StoredQuery query;
  private final Evaluation now;
  private final Map<ObjectId, Unread> unread;

  /** One side of a join, and the temporary table with its changes. */
  private record Side(Node node, Optional<String> changes) {}

  Deltas(Pipeline pipeline, StoredQuery query, Evaluation now, Map<ObjectId, Unread> unread) {
    this.pipeline = pipeline;
    this.query = query;
    this.now = now;
    this.unread = unread;
  }

  /**
   * Brings a node's stages up to date, and returns SQL for its changes, unless it has none. Some of
   * them may cancel. The SQL serves one query.
   */
  @CanIgnoreReturnValue
  Optional<String> of(Node node) {
    if (node instanceof Node.Mapped mapped) {
      return of(mapped.input()).map(mapped.step()::overWeighted);
    } else if (node instanceof Node.Joined join) {
      return joined(join);
    } else if (node instanceof Node.United union) {
      return all(
          union,
          union.inputs().stream()
              .flatMap(input -> of(input).stream())
              .map(changes -> Weighted.select(union.columns(), WEIGHT, "(" + changes + ")"))
              .toList());
    }
    return kept(node).map(changes -> "SELECT * FROM " + changes);
  }

  /** As {@link #of}, but names a temporary table. */
  private Optional<String> kept(Node node) {
    if (node instanceof Node.Fixed) {
      return Optional.empty();
    } else if (node instanceof Node.Scanned scanned) {
      return scanned(scanned);
    } else if (node instanceof Node.Groups groups) {
      return of(groups.input()).flatMap(new GroupUpdate(pipeline, now, groups)::apply);
    } else if (node instanceof Node.Partitions partitions) {
      return of(partitions.input()).flatMap(changes -> recomputed(partitions, changes));
    }
    return of(node).flatMap(changes -> Weighted.keptIfAny(pipeline, changes));
  }

  /**
   * Netting spares the work for changes of other columns, and any error in a row that came and
   * went.
   */
  private Optional<String> scanned(Node.Scanned scanned) {
    Unread changes = unread.get(query.table(scanned.table()).entry().id());
    if (changes == null) {
      return Optional.empty();
    }
    Map<String, SqlType> types =
        scanned.table().binding().columns().stream()
            .collect(toMap(column -> Quoting.identifier(column.name()), Column::type));
    List<Column> columns =
        scanned.values().stream()
            .map(value -> new Column(value.name(), requireNonNull(types.get(value.sql()))))
            .toList();
    String gross =
        Weighted.select(
            scanned.items(),
            StoredQuery.CHANGE.sign(),
            query.changes(scanned.table(), changes.after()));
    return Weighted.keptIfAny(pipeline, Weighted.net(columns, gross));
  }

  private Optional<String> recomputed(Node.Partitions partitions, String changes) {
    Shelf shelf = now.shelfOf(partitions);
    return Lookup.ofKeys(pipeline, shelf.columns(partitions.keys()), changes)
        .flatMap(
            affected -> {
              Shelf.Rows all = shelf.rows();
              Shelf.Rows old = all.as("SELECT * FROM " + pipeline.keep(affected.apply(all.sql())));
              return shelf.replace(
                  old, partitions.over(affected.apply(now.rows(partitions.input()))));
            });
  }

  /** The left's changes meet the right's new rows, and the right's changes the left's old rows. */
  private Optional<String> joined(Node.Joined join) {
    Side left = new Side(join.left(), kept(join.left()));
    Side right = new Side(join.right(), kept(join.right()));
    String on = " ON " + join.condition();
    List<String> terms = new ArrayList<>();
    if (left.changes().isPresent()) {
      String keyword = join.keepsLeft() ? " LEFT JOIN (" : " JOIN (";
      terms.add(
          Weighted.select(
              join.columns(),
              WEIGHT,
              left.changes().get() + keyword + now.rows(right.node()) + ")" + on));
    }
    if (right.changes().isPresent()) {
      String old = join.keepsLeft() ? touched(left, right, on) : "(" + old(left) + ")";
      terms.add(
          Weighted.select(
              join.columns(),
              "l." + WEIGHT + " * r." + WEIGHT,
              old + " l JOIN " + right.changes().get() + " r" + on));
      if (join.keepsLeft()) {
        terms.add(flipped(left, old, right, on));
      }
    }
    if (join.keepsRight()) {
      right
          .changes()
          .ifPresent(
              changes ->
                  terms.add(
                      "SELECT * FROM "
                          + changes
                          + " ANTI JOIN ("
                          + now.rows(left.node())
                          + ")"
                          + on));
      if (left.changes().isPresent()) {
        terms.add(flipped(right, touched(right, left, on), left, on));
      }
    }
    return all(join, terms);
  }

  private static Optional<String> all(Node node, List<String> terms) {
    return terms.isEmpty()
        ? Optional.empty()
        : Optional.of(Weighted.select(node.columns(), WEIGHT, "(" + Weighted.union(terms) + ")"));
  }

  private String old(Side side) {
    List<String> columns = side.node().columns();
    List<String> parts = new ArrayList<>();
    parts.add(Weighted.select(columns, "CAST(1 AS BIGINT)", "(" + now.rows(side.node()) + ")"));
    side.changes().ifPresent(changes -> parts.add(Weighted.select(columns, "-" + WEIGHT, changes)));
    return Weighted.union(parts);
  }

  /** Names a side's old rows that any change of the other matches, and numbers them. */
  private String touched(Side side, Side other, String on) {
    return pipeline.keep(
        "SELECT *, row_number() OVER () AS %s FROM (%s) SEMI JOIN %s%s"
            .formatted(PLACE, old(side), other.changes().orElseThrow(), on));
  }

  /** Those of the touched rows that have got their first match, or lost their last. */
  private String flipped(Side side, String touched, Side other, String on) {
    String matches =
        """
        SELECT %1$s, sum(has) = 0 AS is_alone, sum(has) = sum(gained) AS was_alone FROM (
          SELECT %1$s, 1 AS has, 0 AS gained FROM %2$s JOIN (%3$s)%5$s
          UNION ALL SELECT %1$s, 0, o.%6$s FROM %2$s JOIN %4$s o%5$s)
        GROUP BY %1$s"""
            .formatted(
                PLACE, touched, now.rows(other.node()), other.changes().orElseThrow(), on, WEIGHT);
    return Weighted.select(
        side.node().columns(),
        "CASE WHEN is_alone THEN %1$s ELSE -%1$s END".formatted(WEIGHT),
        "%s JOIN (%s) USING (%s) WHERE is_alone <> was_alone".formatted(touched, matches, PLACE));
  }
}
