package dev.tarn.catalog.lineage;

import dev.tarn.catalog.Attachment;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.Sql;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Writes derivations. An edge that is known already takes no further row, and a target's earlier
 * generations go, so the same work can be done every night without end.
 */
public final class LineageWriter implements Attachment {
  private static final String UPSERT =
      """
      ON CONFLICT (target_id, generation, target_field, source_id, source_field) DO UPDATE SET
        branch_id = excluded.branch_id, origin = excluded.origin, job = excluded.job, recorded_at = excluded.recorded_at
      """;

  // What another branch recorded may be what that branch still shows.
  private static final String FORGET_OTHERS =
      """
      DELETE FROM lineage WHERE target_id = ? AND generation NOT IN (?, ?)
        AND NOT EXISTS (SELECT 1 FROM refs r WHERE r.branch_id = lineage.branch_id AND r.name NOT IN (?, ?))
      """;

  private final Ref branch;
  private final List<Derivation> derivations;
  private final Map<ObjectId, String> onMain;
  private final Instant time;
  private volatile Optional<CommitId> commit = Optional.empty();

  /**
   * @param onMain the generations that the targets have on {@code main}, if this is another branch
   */
  public LineageWriter(
      Ref branch, List<Derivation> derivations, Map<ObjectId, String> onMain, Instant time) {
    this.branch = branch;
    this.derivations = List.copyOf(derivations);
    this.onMain = Map.copyOf(onMain);
    this.time = time;
  }

  public List<Derivation> derivations() {
    return derivations;
  }

  public Instant time() {
    return time;
  }

  /** The commit that it was last written with. Only the committer knows whether that landed. */
  public Optional<CommitId> commit() {
    return commit;
  }

  @Override
  public void write(Sql sql, CommitId with) {
    commit = Optional.of(with);
    write(sql);
  }

  void write(Sql sql) {
    for (Derivation derivation : derivations) {
      long target = derivation.target().value();
      String generation = derivation.generation();
      // This also ends the statement that rows are sharing, which could not update one twice.
      sql.defer(
          FORGET_OTHERS,
          target,
          generation,
          onMain.getOrDefault(derivation.target(), generation),
          branch.name(),
          Ref.MAIN);
      if (derivation.replaces()) {
        sql.defer("DELETE FROM lineage WHERE target_id = ? AND generation = ?", target, generation);
      }
      for (Edge edge : derivation.edges()) {
        sql.appendOr(
            UPSERT,
            "lineage",
            target,
            generation,
            edge.field(),
            edge.source().value(),
            edge.sourceField(),
            branch.branch().orElseThrow().value(),
            derivation.origin(),
            derivation.job().orElse(null),
            Sql.micros(time));
      }
    }
  }
}
