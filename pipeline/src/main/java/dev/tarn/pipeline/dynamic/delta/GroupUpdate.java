package dev.tarn.pipeline.dynamic.delta;

import static dev.tarn.pipeline.dynamic.delta.Weighted.WEIGHT;

import dev.tarn.common.Column;
import dev.tarn.common.SqlType;
import dev.tarn.dialect.algebra.Measure;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.table.scan.Scan;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Adds changes to the stored measures of their groups. A group is computed anew only if it has lost
 * an extreme or perhaps its key, or has a measure to which nothing can be added.
 */
final class GroupUpdate {

  private static final String STALE = "__tarn_stale";

  private final Pipeline pipeline;
  private final Evaluation now;
  private final Node.Groups groups;
  private final Shelf shelf;

  /** Over a group's changes. */
  private final List<String> summaries = new ArrayList<>();

  /** These are over a summary {@code c} and the stored row {@code o}, which may be missing. */
  private final List<String> values = new ArrayList<>();

  private final List<String> doubts = new ArrayList<>(List.of("false"));

  GroupUpdate(Pipeline pipeline, Evaluation now, Node.Groups groups) {
    this.pipeline = pipeline;
    this.now = now;
    this.groups = groups;
    this.shelf = now.shelfOf(groups);
    groups.keys().forEach(key -> values.add("coalesce(o.%1$s, c.%1$s) AS %1$s".formatted(key)));
    groups.measures().forEach(measure -> values.add(updated(measure) + " AS " + measure.name()));
    shelf.columns(groups.keys()).stream()
        .filter(key -> !Weighted.exact(key).equals(key.name()))
        .forEach(this::doubtKey);
  }

  /** Equal keys may differ, as 0 and -0 do, and the one that is stored may have left its group. */
  private void doubtKey(Column key) {
    summaries.add("min(%s) < 0 AS %slost".formatted(WEIGHT, key.name()));
    boolean isFloat = key.type() == SqlType.Simple.REAL || key.type() == SqlType.Simple.DOUBLE;
    doubts.add((isFloat ? "c.%1$slost AND c.%1$s = 0" : "c.%1$slost").formatted(key.name()));
  }

  private String updated(Measure measure) {
    String name = measure.name();
    if (measure instanceof Measure.Count count) {
      String counted = count.argument().map(" FILTER (%s IS NOT NULL)"::formatted).orElse("");
      summaries.add("CAST(sum(%s)%s AS BIGINT) AS %s".formatted(WEIGHT, counted, name));
      return added(name);
    } else if (measure instanceof Measure.Sum sum) {
      summaries.add(
          "sum(CAST(%s AS %s) * %s) AS %s".formatted(sum.argument(), sum.type(), WEIGHT, name));
      return "CASE WHEN %s > 0 THEN %s END".formatted(added(sum.count()), added(name));
    } else if (measure instanceof Measure.Extreme extreme) {
      // A value that is both gained and lost was perhaps never there, so it counts as lost.
      summaries.add("%s FILTER (%s > 0) AS %s".formatted(extreme.sql(), WEIGHT, name));
      summaries.add("%s FILTER (%s < 0) AS %slost".formatted(extreme.sql(), WEIGHT, name));
      String best =
          "%1$s(o.%2$s, c.%2$s)".formatted(extreme.greatest() ? "greatest" : "least", name);
      doubts.add("c.%slost %s %s".formatted(name, extreme.greatest() ? ">=" : "<=", best));
      return best;
    }
    doubts.add("true");
    return "o." + name;
  }

  private static String added(String name) {
    return "coalesce(o.%1$s, 0) + coalesce(c.%1$s, 0)".formatted(name);
  }

  /** Returns what {@link Shelf#apply} does. */
  Optional<String> apply(String changes) {
    Shelf.Rows stored = shelf.rows();
    String merged = pipeline.keep(merging(changes, stored));
    // Without keys, there is a row even of nothing.
    String remaining =
        " FROM "
            + merged
            + " WHERE "
            + (groups.keys().isEmpty() ? "true" : groups.measures().get(0).name() + " > 0");
    List<String> rows = new ArrayList<>();
    rows.add("SELECT " + String.join(", ", groups.columns()) + remaining + " AND NOT " + STALE);
    if (doubts.size() > 1) {
      Lookup.ofKeys(
              pipeline, shelf.columns(groups.keys()), "SELECT *" + remaining + " AND " + STALE)
          .ifPresent(stale -> rows.add(groups.over(stale.apply(now.rows(groups.input())))));
    }
    List<String> old = new ArrayList<>(List.of(Scan.ROW));
    groups.columns().forEach(column -> old.add(column + "old AS " + column));
    return shelf.replace(
        stored.as(Weighted.select(old, merged) + " WHERE " + Scan.ROW + " IS NOT NULL"),
        Weighted.union(rows));
  }

  private String merging(String changes, Shelf.Rows stored) {
    List<String> items = new ArrayList<>(values);
    groups.columns().forEach(column -> items.add("o.%1$s AS %1$sold".formatted(column)));
    items.add("o." + Scan.ROW);
    items.add("(" + String.join(" OR ", doubts) + ") IS TRUE AS " + STALE);
    String matching =
        groups.keys().stream()
            .map("c.%1$s IS NOT DISTINCT FROM o.%1$s"::formatted)
            .reduce((one, other) -> one + " AND " + other)
            .orElse("true");
    return Weighted.select(
        items,
        "(%s) c LEFT JOIN (%s) o ON %s"
            .formatted(groups.grouped(summaries.stream(), changes), stored.sql(), matching));
  }
}
