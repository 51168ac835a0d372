package dev.tarn.catalog;

import dev.tarn.catalog.access.RuleBook;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * What a branch's owner has chosen for it.
 *
 * @param isProtected whether others change it only by merge
 * @param expiresAt from when on upkeep may drop it
 */
public record BranchOptions(boolean isProtected, Optional<Instant> expiresAt) {
  public static final BranchOptions NONE = new BranchOptions(false, Optional.empty());

  /** They are changed as access rules are. A branch that has been dropped has none. */
  public static final RuleBook<BranchId, BranchOptions> BOOK = new Rows();

  public BranchOptions {
    expiresAt = expiresAt.map(time -> time.truncatedTo(ChronoUnit.MICROS));
  }

  /** Reads a row of {@code refs}. */
  static BranchOptions read(ResultSet row) throws SQLException {
    return new BranchOptions(
        row.getInt("protected") != 0,
        Sql.optionalLong(row, "expires_at").stream().mapToObj(Sql::instant).findAny());
  }

  private static final class Rows implements RuleBook<BranchId, BranchOptions> {
    @Override
    public Optional<BranchOptions> find(Sql sql, BranchId branch) {
      return sql.first(
          "SELECT * FROM refs WHERE branch_id = ?", BranchOptions::read, branch.value());
    }

    @Override
    public Map<BranchId, BranchOptions> all(Sql sql) {
      return sql
          .list(
              "SELECT * FROM refs WHERE branch_id IS NOT NULL",
              row -> Map.entry(new BranchId(row.getLong("branch_id")), read(row)))
          .stream()
          .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    @Override
    public void write(
        Sql sql, BranchId branch, Optional<BranchOptions> before, Optional<BranchOptions> after) {
      BranchOptions options = after.orElse(NONE);
      sql.defer(
          "UPDATE refs SET protected = ?, expires_at = ? WHERE branch_id = ?",
          options.isProtected() ? 1 : 0,
          options.expiresAt().map(Sql::micros).orElse(null),
          branch.value());
    }
  }
}
