package dev.tarn.catalog;

import static java.util.stream.Collectors.toMap;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;

/** Reads the pieces of tails. Only a commit writes one, and none ever changes. */
public final class Tails {
  private static final int FIRST_PAGE = 2;
  private static final int LARGEST_PAGE = 512;

  private final Database database;
  private final Sql sql;

  /**
   * What one commit added to a table's tail.
   *
   * @param previous the commit of the piece before it, which may be of a parent branch; or 0
   */
  public record Piece(long commit, long previous, Bytes content) {}

  /**
   * What users did to an object during some commits. Upkeep does not count.
   *
   * @param moved whether upkeep did anything
   */
  public record Interim(boolean changed, boolean replaced, boolean addedRows, boolean moved) {}

  Tails(Database database, Sql leased) {
    this.database = database;
    this.sql = leased;
  }

  /** A commit's number names the same piece only for as long as this stays the same. */
  public long epoch() {
    return database.epoch();
  }

  /**
   * The pieces that lead back from {@code last} to just after {@code after}, oldest first. They
   * stop short of the first commit that is {@code known}.
   */
  public List<Piece> chain(ObjectId table, long after, long last, LongPredicate known) {
    List<Piece> pieces = new ArrayList<>();
    Map<Long, Piece> page = Map.of();
    int beforePage = 0;
    for (long next = last; next > after && !known.test(next); ) {
      if (!page.containsKey(next)) {
        // Other branches' pieces lie between, so a page grows only with what the last was good for.
        int used = pieces.size() - beforePage;
        page = page(table, after, next, Math.max(FIRST_PAGE, Math.min(used * 4, LARGEST_PAGE)));
        beforePage = pieces.size();
      }
      Piece piece = page.get(next);
      if (piece == null) {
        throw new TarnException(
            ErrorCode.DAMAGED_DATA,
            "the catalog lacks the rows that commit %d wrote to a table's tail",
            next);
      }
      pieces.add(piece);
      next = piece.previous();
    }
    Collections.reverse(pieces);
    return pieces;
  }

  private Map<Long, Piece> page(ObjectId table, long after, long last, int size) {
    return sql
        .list(
            "SELECT commit_id, previous, content FROM tails WHERE object_id = ? AND commit_id > ? AND commit_id <= ? ORDER BY commit_id DESC LIMIT "
                + size,
            Tails::read,
            table.value(),
            after,
            last)
        .stream()
        .collect(toMap(Piece::commit, piece -> piece));
  }

  /**
   * The pieces of upkeep's commits on a branch, after one commit and up to another, oldest first.
   */
  public List<Piece> ofUpkeep(BranchId branch, ObjectId table, CommitId after, CommitId last) {
    return sql.list(
        """
        SELECT commit_id, previous, content FROM tails WHERE object_id = ? AND commit_id IN
          (SELECT from_commit FROM entries
           WHERE branch_id = ? AND object_id = ? AND from_commit > ? AND from_commit <= ? AND effect = 'MOVED')
        ORDER BY commit_id
        """,
        Tails::read,
        table.value(),
        branch.value(),
        table.value(),
        after.value(),
        last.value());
  }

  /** A page of all of a table's pieces, on any branch, oldest first. */
  public List<Piece> after(ObjectId table, long commit) {
    return sql.list(
        "SELECT commit_id, previous, content FROM tails WHERE object_id = ? AND commit_id > ? ORDER BY commit_id LIMIT "
            + LARGEST_PAGE,
        Tails::read,
        table.value(),
        commit);
  }

  /** What happened to an object on a branch, after one commit and up to another. */
  public Interim interim(BranchId branch, ObjectId object, CommitId after, CommitId last) {
    Map<Effect, Long> added =
        sql
            .list(
                "SELECT effect, max(rows_added) FROM entries WHERE branch_id = ? AND object_id = ? AND from_commit > ? AND from_commit <= ? GROUP BY effect",
                row -> Map.entry(Effect.valueOf(row.getString(1)), row.getLong(2)),
                branch.value(),
                object.value(),
                after.value(),
                last.value())
            .stream()
            .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
    boolean replaced = added.containsKey(Effect.REPLACED);
    return new Interim(
        replaced || added.containsKey(Effect.ROWS) || added.containsKey(Effect.UPDATED),
        replaced,
        replaced
            || added.getOrDefault(Effect.ROWS, 0L) + added.getOrDefault(Effect.UPDATED, 0L) > 0,
        added.containsKey(Effect.MOVED));
  }

  private static Piece read(ResultSet row) throws SQLException {
    return new Piece(row.getLong(1), row.getLong(2), new Bytes(row.getBytes(3)));
  }
}
