package dev.tarn.table.scan;

import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.duck.DuckSession;
import dev.tarn.duck.Rows;
import dev.tarn.table.storage.Checksum;
import dev.tarn.table.storage.Fetched;
import dev.tarn.table.storage.Storage;
import dev.tarn.table.tail.RowSets;
import dev.tarn.table.tail.TailRow;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.arrow.vector.BigIntVector;
import org.apache.iceberg.ContentFile;
import org.roaringbitmap.RoaringBitmap;

/**
 * SQL that reads the live rows of some files and of a tail. It is valid until the scan is closed.
 */
public final class Scan implements AutoCloseable {
  /** The column that tells a row's file and position within this scan. */
  public static final String ROW = "__tarn_row";

  /** The column with a row's id, which an updated row keeps in format version 3. Else NULL. */
  public static final String ROW_ID = "__tarn_row_id";

  /** The column with the sequence number of a row's last change, in format version 3. Else NULL. */
  public static final String LAST_UPDATE = "__tarn_last_update";

  /** The most that is fetched to explain a failure. {@code tarn check} reads the rest. */
  private static final long VERIFIED_BYTES = 256L << 20;

  private static final long LEAST_CHARGE_BYTES = 4L << 20;

  private final String sql;
  private final List<LiveFile> files;
  private final List<TailRow> tail;
  private final int filesSkipped;
  private final Storage storage;
  private final Fetched fetched;
  private final Cancellation cancellation;
  private final Runnable release;

  /** Whether DuckDB's optimizer may learn a file's least and greatest values. */
  public enum Statistics {
    SHOWN,
    /** For rows or values that the user may not see, since some errors quote these bounds. */
    HIDDEN
  }

  /** Rows by source and position. {@code repeated} tells that some row was named twice. */
  public record Positions(Map<String, RoaringBitmap> byFile, boolean repeated) {
    public long count() {
      return RowSets.count(byFile);
    }
  }

  Scan(
      String sql,
      Sources sources,
      int filesSkipped,
      Storage storage,
      Fetched fetched,
      Cancellation cancellation,
      Runnable release) {
    this.cancellation = cancellation;
    this.fetched = fetched;
    this.storage = storage;
    this.sql = sql;
    this.files = sources.files();
    this.tail = sources.tail();
    this.filesSkipped = filesSkipped;
    this.release = release;
  }

  public String sql() {
    return sql;
  }

  /** The same scan under other SQL for the same rows. Closing either closes both. */
  public Scan as(String otherSql) {
    return new Scan(
        otherSql, new Sources(files, tail), filesSkipped, storage, fetched, cancellation, release);
  }

  public int filesRead() {
    return files.size();
  }

  public int filesSkipped() {
    return filesSkipped;
  }

  /** How many rows it reads, deleted ones included. */
  public long rowsRead() {
    return tail.size() + files.stream().mapToLong(file -> file.data().recordCount()).sum();
  }

  public int tailRows() {
    return tail.size();
  }

  /** The data file or the piece of a tail in which a {@link #ROW} lies. */
  public String sourceOf(long row) {
    int index = (int) (row >>> 32);
    return index < files.size() ? files.get(index).location() : tail.get((int) row).source();
  }

  /** A {@link #ROW}'s position in its source. */
  public int positionOf(long row) {
    return (row >>> 32) < files.size() ? (int) row : tail.get((int) row).position();
  }

  /** Finds the rows whose {@link #ROW} values a query gives as its one column. */
  public Positions locate(DuckSession session, String rowsSql) {
    RoaringBitmap[] bitmaps = new RoaringBitmap[files.size() + 1];
    Arrays.setAll(bitmaps, unused -> new RoaringBitmap());
    boolean repeated = false;
    try (Rows rows = session.stream(rowsSql)) {
      while (rows.next()) {
        BigIntVector values = (BigIntVector) rows.batch().getVector(0);
        for (int i = 0; i < rows.batch().getRowCount(); i++) {
          long row = values.get(i);
          repeated |= !bitmaps[(int) (row >>> 32)].checkedAdd((int) row);
        }
      }
    }
    Map<String, RoaringBitmap> byFile =
        RowSets.of(bitmaps[files.size()].stream().mapToObj(tail::get).toList());
    for (int i = 0; i < files.size(); i++) {
      if (!bitmaps[i].isEmpty()) {
        byFile.put(files.get(i).location(), bitmaps[i]);
      }
    }
    return new Positions(byFile, repeated);
  }

  /**
   * A query's failure, or the damaged file of this scan that explains it. DuckDB seldom says which
   * file it could not decode.
   */
  public TarnException explain(TarnException failure) {
    if (suggestsDamage(failure)) {
      evict();
      try {
        verifyFiles();
      } catch (TarnException damage) {
        return damage;
      }
    }
    return failure;
  }

  private void verifyFiles() {
    long allowance = VERIFIED_BYTES;
    for (LiveFile live : files) {
      for (ContentFile<?> file :
          Stream.<ContentFile<?>>concat(Stream.of(live.data()), live.equalityDeletes().stream())
              .toList()) {
        cancellation.check();
        boolean local = storage.directPath(file.location()).isPresent();
        allowance -= local ? 0 : Math.max(file.fileSizeInBytes(), LEAST_CHARGE_BYTES);
        if (local || allowance >= 0) {
          Checksum.verify(storage, file.location(), file.fileSizeInBytes());
        }
      }
    }
  }

  /** Whether its files hold room in the cache for parts that it does not read. */
  public boolean holdsSurplus() {
    return fetched.holdsSurplus();
  }

  /** Takes its files out of the cache, so that a later scan fetches just what it needs, anew. */
  public void evict() {
    fetched.evict();
  }

  static boolean suggestsDamage(TarnException failure) {
    return Set.of(ErrorCode.DAMAGED_DATA, ErrorCode.IO_ERROR, ErrorCode.INTERNAL)
        .contains(failure.code());
  }

  @Override
  public void close() {
    release.run();
    fetched.close();
  }
}
