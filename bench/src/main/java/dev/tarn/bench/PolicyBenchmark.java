package dev.tarn.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** What row policies and masks cost, beside the same filters written by hand. */
final class PolicyBenchmark implements Benchmark {
  /** The rules of a table. {@code masks} are by column. */
  private record Guard(String table, String policy, String byHand, Map<String, String> masks) {}

  private static final List<Guard> GUARDS =
      List.of(
          new Guard(
              "lineitem",
              "l_shipmode <> user_property('barred')",
              "l_shipmode <> 'FOB'",
              Map.of("l_comment", "mask_redact(l_comment)")),
          new Guard(
              "orders",
              "o_orderpriority IN (SELECT priority FROM entitlements WHERE who = current_user)",
              "o_orderpriority IN (SELECT priority FROM entitlements WHERE who = 'analyst')",
              Map.of(
                  "o_clerk", "mask_hash(o_clerk)", "o_comment", "mask_show_first(o_comment, 40)")),
          new Guard(
              "partsupp",
              "ps_availqty > 500",
              "ps_availqty > 500",
              Map.of("ps_comment", "mask_redact(ps_comment)")));

  /** The dimensions come first, so that joining them as written is a cross product. */
  private static final String STAR =
      """
      SELECT p_brand, s_nationkey, o_orderstatus, sum(l_extendedprice), count(*)
      FROM part, supplier, orders, lineitem
      WHERE p_partkey = l_partkey AND s_suppkey = l_suppkey AND o_orderkey = l_orderkey
        AND p_size < 10 AND s_acctbal > 5000 AND o_orderdate >= DATE '1996-01-01'
      GROUP BY p_brand, s_nationkey, o_orderstatus
      """;

  private static final Race STAR_RACE = new Race(5, 15);

  @Override
  public String name() {
    return "policies";
  }

  @Override
  public List<Finding> run(Workbench workbench) throws IOException, SQLException {
    try (TarnServer server = TarnServer.start(workbench.tarn("lake"))) {
      Database owner = server.database();
      owner.execute(TpchBenchmark.loading(workbench));
      try (Database analyst = server.newUser("analyst", "WITH (barred = 'FOB')")) {
        guard(owner, analyst);
        List<Race.Medians> queries = TpchBenchmark.each(analyst, owner);
        Race.Medians worst = Collections.max(queries, Comparator.comparing(Race.Medians::ratio));
        String title = TpchBenchmark.title(workbench) + " under policies and masks";
        return List.of(
            Finding.of(
                title,
                queries.stream().reduce(Race.Medians::plus).orElseThrow(),
                "by hand",
                1.3,
                "The three largest tables each have a policy, one with a subquery, and masks. The peer is their owner, on the same server, reading views with the same filters and masks; "
                    + TpchBenchmark.RACE.method()
                    + ". Every answer is compared."),
            Finding.of(
                title + ", worst query (" + (queries.indexOf(worst) + 1) + ")",
                worst,
                "by hand",
                2,
                "The same runs."),
            Finding.of(
                "A star join in a bad order, under policies",
                TpchBenchmark.race(STAR_RACE, STAR, "the star join", analyst, owner),
                "by hand",
                1.3,
                "Three dimensions are named before the fact table; " + STAR_RACE.method() + "."));
      }
    }
  }

  private static void guard(Database owner, Database analyst) throws SQLException {
    owner.execute(
        "CREATE TABLE entitlements AS SELECT DISTINCT 'analyst' AS who, o_orderpriority AS priority FROM orders WHERE o_orderpriority <> '5-LOW'");
    owner.execute(
        "GRANT SELECT ON SCHEMA public TO analyst; CREATE SCHEMA analyst AUTHORIZATION analyst; CREATE SCHEMA by_hand");
    for (Guard guard : GUARDS) {
      owner.execute("CREATE POLICY p ON " + guard.table() + " USING (" + guard.policy() + ")");
      StringJoiner masked = new StringJoiner(", ");
      for (Map.Entry<String, String> mask : guard.masks().entrySet()) {
        owner.execute(
            "CREATE MASK %1$s ON %2$s (%1$s) USING (%3$s)"
                .formatted(mask.getKey(), guard.table(), mask.getValue()));
        masked.add(mask.getValue() + " AS " + mask.getKey());
      }
      owner.execute(
          "CREATE VIEW by_hand.%1$s AS SELECT * REPLACE (%2$s) FROM public.%1$s WHERE %3$s"
              .formatted(guard.table(), masked, guard.byHand()));
    }
    owner.execute("SET search_path = by_hand, public");
    analyst.execute("SET search_path = analyst, public");
  }
}
