package dev.tarn.catalog;

import dev.tarn.catalog.access.AccessStore;
import dev.tarn.catalog.access.Role;
import dev.tarn.catalog.ancestry.Ancestry;
import dev.tarn.catalog.ancestry.CommitLog;
import dev.tarn.catalog.audit.AuditLog;
import dev.tarn.catalog.backup.Backups;
import dev.tarn.catalog.backup.Consistency;
import dev.tarn.catalog.backup.LakeSettings;
import dev.tarn.catalog.backup.Succession;
import dev.tarn.catalog.backup.Suspensions;
import dev.tarn.catalog.compute.Jobs;
import dev.tarn.catalog.lineage.LineageStore;
import dev.tarn.catalog.pipeline.PipelineStore;
import dev.tarn.catalog.purge.Erasures;
import dev.tarn.catalog.purge.Purges;
import dev.tarn.catalog.retention.Derivatives;
import dev.tarn.catalog.retention.Readers;
import dev.tarn.catalog.retention.Retention;
import dev.tarn.catalog.retention.Timing;
import dev.tarn.catalog.sharing.Projections;
import dev.tarn.catalog.sources.RemoteObjects;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A lake's metadata. It caches nothing that can change, so any number of processes can share it.
 */
public final class Catalog implements AutoCloseable {

  private final Database database;
  private final Sql sql;
  private final Clock clock;
  private final AccessStore access;
  private final AuditLog audit;
  private final LineageStore lineage;
  private final Timing timing;
  private final Readers readers;
  private final Snapshots snapshots;
  private final Turns turns;
  private final CommitWriter writer;
  private final ObjectIds objectIds;

  private Catalog(Database database, Clock clock, Timing timing) {
    this.timing = timing;
    this.readers = new Readers(database, clock, timing);
    this.database = database;
    this.sql = database.reader();
    this.clock = clock;
    this.objectIds = new ObjectIds(database);
    this.snapshots = new Snapshots(database, readers.reader());
    this.access = new AccessStore(database);
    this.audit = new AuditLog(database, access, clock, timing.heartbeat());
    this.lineage = new LineageStore(database);
    this.turns = new Turns(database);
    this.writer = new CommitWriter(database, snapshots, turns, clock);
  }

  /** Whether a lake has been founded in the database. */
  public static boolean existsIn(Database database) {
    return Migrations.versionOf(database, database.reader()) > 0;
  }

  /** Opens the lake in a database, founding one if there is none. Closing closes the database. */
  public static Catalog open(Database database, Clock clock) {
    return open(database, clock, Timing.DEFAULT);
  }

  public static Catalog open(Database database, Clock clock, Timing timing) {
    Migrations.apply(database, clock.instant(), Role.FOUNDER);
    database.erasures().refresh();
    return new Catalog(database, clock, timing);
  }

  /** What time it is for this lake. */
  public Clock clock() {
    return clock;
  }

  public String lakeId() {
    return sql.first("SELECT id FROM lake", row -> row.getString(1)).orElseThrow();
  }

  /** Every place where the warehouse has been. */
  public List<String> warehouseRoots() {
    return sql.list("SELECT root FROM warehouse_roots", row -> row.getString(1));
  }

  public void addWarehouseRoot(String root) {
    sql.update("INSERT INTO warehouse_roots VALUES (?) ON CONFLICT DO NOTHING", root);
  }

  public Refs refs() {
    return new Refs(database, snapshots, clock);
  }

  public AccessStore access() {
    return access;
  }

  public AuditLog audit() {
    return audit;
  }

  public LineageStore lineage() {
    return lineage;
  }

  public PipelineStore pipelines() {
    return new PipelineStore(database);
  }

  public RemoteObjects remoteObjects() {
    return new RemoteObjects(
        database, () -> new ObjectId(ObjectId.FIRST_REMOTE + objectIds.next().value()));
  }

  public Tails tails() {
    return new Tails(database, readers.reader());
  }

  public Receipts receipts() {
    return new Receipts(sql, clock);
  }

  public Projections projections() {
    return new Projections(database, clock);
  }

  public Jobs jobs() {
    return new Jobs(database, clock);
  }

  public Purges purges() {
    return new Purges(database, clock);
  }

  public Backups backups() {
    return new Backups(database, clock);
  }

  public Suspensions suspensions() {
    return new Suspensions(database, clock);
  }

  public Succession succession() {
    return new Succession(database, clock);
  }

  public Optional<String> setting(LakeSettings setting) {
    return setting.in(sql);
  }

  /** Without a value, resets it. */
  public void set(LakeSettings setting, Optional<String> value) {
    value.ifPresentOrElse(text -> setting.set(sql, text), () -> setting.reset(sql));
  }

  public Erasures erasures() {
    return database.erasures();
  }

  public Turns turns() {
    return turns;
  }

  public Leases leases() {
    return new Leases(database, clock);
  }

  public Chores chores() {
    return new Chores(database, clock);
  }

  public Runs runs() {
    return new Runs(database);
  }

  public Visits visits() {
    return new Visits(database, clock);
  }

  public Stagings stagings() {
    return new Stagings(database, clock);
  }

  public Readers readers() {
    return readers;
  }

  public Ancestry ancestry() {
    return new Ancestry(readers.reader());
  }

  public CommitLog log() {
    return new CommitLog(readers.reader());
  }

  public History history() {
    return new History(readers.reader(), snapshots);
  }

  public Derivatives derivatives() {
    return new Derivatives(database);
  }

  public Retention retention() {
    return new Retention(database, readers, clock, timing);
  }

  /**
   * For a commit that a ref showed during a {@link Reading}. Any other goes through {@link
   * #history}.
   */
  public CatalogSnapshot at(CommitId commit) {
    return snapshots.at(commit);
  }

  /** Publishes changes to any number of objects, all or none. Nothing else writes a commit. */
  public CommitOutcome commit(CommitRequest request) {
    return readers.settling(request.operation(), () -> writer.commit(request));
  }

  /** An id that no object has had. */
  public ObjectId newObjectId() {
    return objectIds.next();
  }

  public Marks marks(ObjectId table) {
    return sql.first(Marks.QUERY, Marks::read, table.value()).orElse(Marks.NONE);
  }

  public Optional<byte[]> document(String location) {
    return sql.first(
        "SELECT content FROM documents WHERE location = ?", row -> row.getBytes(1), location);
  }

  public boolean hasDocument(String location) {
    return sql.number("SELECT count(*) FROM documents WHERE location = ?", location) > 0;
  }

  /** Visits the commits of all branches from {@code first} to {@code last}, in bounded memory. */
  public void forEachCommit(long first, long last, Consumer<Commit> action) {
    log().forEach(first, last, line -> action.accept(line.commit()));
  }

  /** Throws unless the metadata database answers now. Unlike a read, it waits for no restart. */
  public void ping() {
    database.ping();
  }

  /** What is wrong with the metadata database itself. */
  public List<String> damage() {
    List<String> pages = database.damage();
    return pages.isEmpty() ? Consistency.faultsOf(database) : pages;
  }

  @Override
  public void close() {
    audit.close();
    readers.close();
    database.close();
  }
}
