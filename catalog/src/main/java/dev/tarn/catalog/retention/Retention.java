package dev.tarn.catalog.retention;

import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Database;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Sql;
import dev.tarn.catalog.ancestry.MergeBases;
import dev.tarn.common.Cancellation;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** How long the lake keeps its past, and clean-up's way into the catalog. */
public final class Retention {
  public static final Duration DEFAULT = Duration.ofDays(7);

  private final Database database;
  private final Sql sql;
  private final Readers readers;
  private final Clock clock;
  private final Timing timing;

  public Retention(Database database, Readers readers, Clock clock, Timing timing) {
    this.database = database;
    this.sql = database.reader();
    this.readers = readers;
    this.clock = clock;
    this.timing = timing;
  }

  /** The retention of the tables that have none of their own. */
  public Duration period() {
    return sql.first(
            "SELECT period FROM retention WHERE period IS NOT NULL",
            row -> Duration.of(row.getLong(1), ChronoUnit.MICROS))
        .orElse(DEFAULT);
  }

  /** Sets the lake's retention, or without a period resets it. A run under way starts again. */
  public void setPeriod(Optional<Duration> period) {
    sql.update(
        "UPDATE retention SET period = ?, latest_run = latest_run + 1",
        period.map(TimeUnit.MICROSECONDS::convert).orElse(null));
  }

  public Duration grace() {
    return timing.grace();
  }

  /**
   * The roots for a run that may delete. Its reading is open, and the leases have just been
   * renewed.
   */
  public Roots roots(Reading reading) {
    return Roots.read(sql, reading.since(), () -> ReaderRows.oldest(sql), Instant.MIN);
  }

  /**
   * The roots as a run would find them. This writes nothing, and so proves nothing.
   *
   * @param commits how many the run would make first
   */
  public Roots foreseenRoots(int commits) {
    Moment stored = Moment.now(sql);
    Moment now = new Moment(stored.commit() + commits, stored.time());
    return Roots.read(sql, now, () -> readers.foreseen(now), clock.instant())
        .releasing(mergeBases().needless());
  }

  /** Keeps all that has not been reclaimed yet, until the reading ends. */
  public void leaseAll(Reading reading) {
    reading.reachBack(Moment.START);
  }

  /** Whether another run may have deleted what was live by these roots. */
  public boolean isOutdated(Roots roots) {
    return sql.number("SELECT latest_run FROM retention") != roots.run();
  }

  /**
   * The moment by which a version must have ended to be past a period. With none, all that has
   * ended is.
   */
  public Moment cutoff(Moment now, Duration period) {
    long time = Sql.micros(clock.instant()) - TimeUnit.MICROSECONDS.convert(period);
    if (period.isZero() || time >= now.time()) {
      return now;
    }
    return time <= 0
        ? Moment.START
        : new Moment(
            sql.number(
                "SELECT coalesce(max((SELECT c.id FROM commits c WHERE c.branch_id = b.id AND c.committed_at <= ? ORDER BY c.committed_at DESC LIMIT 1)), 0) FROM branches b",
                time),
            time);
  }

  /** Every object that has an entry. */
  public List<Timeline> timelines() {
    return Timeline.all(sql);
  }

  /** The size of all pieces that are stored of a table's tails. */
  public long tailBytes(ObjectId table) {
    return sql.number(
        "SELECT coalesce(sum(length(content)), 0) FROM tails WHERE object_id = ?", table.value());
  }

  /** Entries that between them reach all that was committed after a moment. */
  public List<Entry> committedAfter(Moment moment) {
    return Moment.now(sql).commit() == moment.commit()
        ? List.of()
        : Timeline.after(sql, moment.commit());
  }

  public List<Horizon.Row> horizons() {
    return Horizon.all(sql);
  }

  public List<Custody> custodies() {
    return sql.list(
        "SELECT location, given_at FROM folders",
        row -> new Custody(row.getString(1), Optional.ofNullable(row.getString(2))));
  }

  /** Whether a file lies in a folder that has left the lake with its table. */
  public boolean isHandedOver(String file) {
    return custodies().stream()
        .anyMatch(
            custody -> custody.givenAt().isEmpty() && file.startsWith(custody.folder() + "/"));
  }

  /** Keeps clean-up out of a folder, without a commit. */
  public void handOver(String folder) {
    new Custody(folder, Optional.empty()).write(sql, new CommitId(1));
  }

  public MergeBases mergeBases() {
    return new MergeBases(database, clock);
  }

  public Holds holds() {
    return new Holds(database, clock);
  }

  public Seals seals() {
    return new Seals(database);
  }

  public Condemned condemned() {
    return new Condemned(database, readers, clock);
  }

  public Trial trial(Roots roots, Reading reading, Cancellation cancellation) {
    return new Trial(database, roots, reading, cancellation);
  }

  public RowSweep sweep(Roots roots, Cancellation cancellation) {
    return new RowSweep(database, roots, cancellation);
  }
}
