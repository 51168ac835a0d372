package dev.tarn.table;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.Attachment;
import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Marks;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Overlay;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.TailRef;
import dev.tarn.common.Cancellation;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import dev.tarn.duck.DuckSession;
import dev.tarn.table.scan.Scan;
import dev.tarn.table.schema.NewDefinition;
import dev.tarn.table.storage.Storage;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Changes to any number of objects over one snapshot of the lake. Nobody else sees them until
 * {@link #commit}. One thread at a time uses it.
 */
public final class Transaction {
  private final Warehouse warehouse;
  private final Ref ref;
  private final CatalogSnapshot snapshot;
  private final TemporaryObjects temporary;
  private final WrittenFiles written;
  private final Set<ObjectId> used = ConcurrentHashMap.newKeySet();
  private Map<ObjectId, Draft> drafts;
  private List<Attached> attached = List.of();
  private long changeCount;
  private boolean concealed;

  private record Attached(Attachment attachment, Set<ObjectId> objects) {}

  /** A state to which a transaction can return. */
  public static final class Savepoint {
    private final Map<ObjectId, Draft> drafts;

    private final List<Attached> attached;

    private Savepoint(Map<ObjectId, Draft> drafts, List<Attached> attached) {
      this.drafts = drafts;
      this.attached = attached;
    }
  }

  /** What the rows of a write are. */
  public enum Write {
    /** New rows. */
    PLAIN,
    /** Changed or new rows, with {@link Scan#ROW_ID} as one more column. */
    CHANGED,
    /** As {@link #CHANGED}, each with the primary key of a row that the statement removes. */
    UPDATED,
    /** As {@link #CHANGED}, by a statement that took a primary key's absence for a fact. */
    KEYED
  }

  public Transaction(Warehouse warehouse, Ref ref, TemporaryObjects temporary) {
    this.warehouse = warehouse;
    this.ref = ref;
    this.snapshot = warehouse.catalog().at(ref.commit());
    this.temporary = temporary;
    this.written = new WrittenFiles(warehouse);
    this.drafts = temporary.drafts();
  }

  /** The branch or tag, as it was when the transaction began. */
  public Ref ref() {
    return ref;
  }

  /** The lake without this transaction's changes. */
  public CatalogSnapshot snapshot() {
    return snapshot;
  }

  /** The lake with this transaction's changes, and with the session's temporary objects. */
  public Namespace namespace() {
    if (concealed) {
      return Namespace.EMPTY;
    }
    Map<ObjectId, Entry> changed = new HashMap<>();
    Map<ObjectId, Set<ObjectId>> reads = new HashMap<>();
    drafts.forEach(
        (id, draft) -> {
          changed.put(id, draft.entry());
          if (draft.entry().kind() == Entry.Kind.VIEW) {
            reads.put(id, view(draft.entry()).reads());
          }
        });
    return new Overlay(snapshot, changed, reads);
  }

  /** Makes {@link #namespace} empty, for a user to whom no name of the lake means anything. */
  public void conceal(boolean on) {
    concealed = on;
  }

  /** The table of an entry of {@link #namespace}. */
  public Table table(Entry entry) {
    used.add(entry.id());
    Optional.ofNullable(drafts.get(entry.id()))
        .filter(Draft::matters)
        .ifPresent(written::requireWithinGrace);
    return Optional.ofNullable(drafts.get(entry.id()))
        .flatMap(Draft::table)
        .orElseGet(() -> warehouse.table(entry));
  }

  /** The tables that it has read or changed. One that is read past {@link #table} must be added. */
  public Set<ObjectId> used() {
    return used;
  }

  /** The view of an entry of {@link #namespace}. */
  public View view(Entry entry) {
    return Optional.ofNullable(drafts.get(entry.id()))
        .flatMap(Draft::view)
        .orElseGet(() -> warehouse.view(entry));
  }

  /** The object that was dropped last under this name, in this transaction or before it. */
  public Optional<Entry> lastDropped(ObjectId parent, String name) {
    return drafts.values().stream()
        .map(Draft::entry)
        .filter(entry -> entry.dropped() && entry.isNamed(parent, name))
        .reduce((earlier, later) -> later)
        .or(
            () ->
                snapshot
                    .lastDropped(parent, name)
                    .filter(entry -> !drafts.containsKey(entry.id())));
  }

  public Entry createSchema(String name) {
    Entry entry = newEntry(Entry.Kind.SCHEMA, ObjectId.ROOT, name);
    put(new Draft(Optional.empty(), entry, Optional.empty(), Optional.empty()));
    return entry;
  }

  public Table createTable(
      ObjectId schema, String name, List<Column> columns, Map<String, String> options) {
    Entry entry = newEntry(Entry.Kind.TABLE, schema, name);
    String folder =
        schema.equals(TemporaryObjects.SCHEMA)
            ? Storage.location(temporary.folder()) + "/" + UUID.randomUUID()
            : warehouse.storage().newFolder();
    written.noteFolder(entry.id(), folder);
    TableMetadata metadata = NewDefinition.of(columns, options, folder, Optional.empty());
    Table table =
        new Table(
            warehouse,
            entry,
            metadata,
            TailRef.NONE,
            ChangeSet.EMPTY.reaching(ChangeSet.Reach.REPLACEMENT, Marks.Allotment.NONE));
    put(new Draft(Optional.empty(), entry, Optional.of(table), Optional.empty()));
    return table;
  }

  public Entry createView(ObjectId schema, String name, View view) {
    Entry entry = newEntry(Entry.Kind.VIEW, schema, name);
    put(new Draft(Optional.empty(), entry, Optional.empty(), Optional.of(view)));
    return entry;
  }

  /** Renames, moves, drops or brings back an object, or sets a schema's version. */
  public void update(Entry entry) {
    put(draftOf(entry.id()).with(entry));
  }

  /** Puts another branch's object on this one, which has none of its id, or a tombstone. */
  public void adopt(Entry entry, Optional<Table> table) {
    Optional<Entry> before =
        Optional.ofNullable(drafts.get(entry.id()))
            .map(Draft::before)
            .orElseGet(() -> snapshot.entry(entry.id()));
    put(new Draft(before, entry, table, Optional.empty()));
  }

  /**
   * Has another branch's transaction take a table as this one has it, with the care of its folder.
   */
  public void share(Entry table, Transaction other) {
    Draft draft = draftOf(table.id());
    other.adopt(draft.entry(), draft.table());
    written.keep(draft);
  }

  /**
   * Adds state to the commit, which is then made even if no object changes.
   *
   * @param objects changed ones that the commit names even if later statements undo their change
   */
  public void attach(Attachment attachment, Set<ObjectId> objects) {
    hosted().requireOneCommit(true);
    attached =
        Stream.concat(attached.stream(), Stream.of(new Attached(attachment, objects))).toList();
    changeCount++;
  }

  public List<Attachment> attached() {
    return attached.stream().map(Attached::attachment).toList();
  }

  public void update(Table table) {
    Draft draft =
        table instanceof HostedTable hosted
            ? HostedDrafts.begin(hosted)
            : draftOf(table.entry().id());
    put(
        new Draft(
            draft.before(), draft.entry(), Optional.of(table.as(draft.entry())), Optional.empty()));
  }

  public void update(Entry entry, View view) {
    Draft draft = draftOf(entry.id());
    put(new Draft(draft.before(), draft.entry(), Optional.empty(), Optional.of(view)));
  }

  /**
   * Writes a query's rows to files, and adds them to a version of a table, which becomes this
   * transaction's.
   *
   * @param selectSql gives the table's columns, in order and of their types
   * @return how many rows there were
   */
  public long write(Table table, DuckSession session, String selectSql, Write kind) {
    return take(writer(table).toFiles(session, selectSql, kind));
  }

  /**
   * As {@link #write}, but a few rows go into the table's tail.
   *
   * @param count how many rows the query gives, if that is known. It may then be run twice.
   */
  public long insert(
      Table table, DuckSession session, String selectSql, Write kind, OptionalLong count) {
    return take(writer(table).toTailOrFiles(session, selectSql, kind, count));
  }

  /**
   * Adds rows to a table's tail without the engine, or returns false and changes nothing.
   *
   * @param rows each has one of Iceberg's Java values for each column, and meets its constraints. A
   *     column of a nested type can only be null.
   */
  public boolean append(Table table, List<? extends List<? extends @Nullable Object>> rows) {
    Optional<Table> longer = writer(table).appended(rows);
    longer.ifPresent(this::update);
    return longer.isPresent();
  }

  private RowWriter writer(Table table) {
    requireWritable(table.entry().parent());
    return new RowWriter(
        table.warehouse(), table, file -> written.note(file, table.warehouse().storage()));
  }

  private long take(RowWriter.Written rows) {
    update(rows.table());
    return rows.rows();
  }

  /** Throws unless objects of this schema may change. */
  public void requireWritable(ObjectId schema) {
    if (ref.isTag() && !schema.equals(TemporaryObjects.SCHEMA)) {
      throw new TarnException(ErrorCode.READ_ONLY, "tag \"%s\" is read-only", ref.name())
          .withHint(
              "CREATE BRANCH … FROM %s makes a branch that can change.",
              Quoting.literal(ref.name()));
    }
  }

  public Savepoint savepoint() {
    return new Savepoint(drafts, attached);
  }

  public void rollbackTo(Savepoint savepoint) {
    drafts = savepoint.drafts;
    attached = savepoint.attached;
  }

  /** The objects that have changed since a savepoint, or without one since the beginning. */
  public List<Entry> changedSince(Optional<Savepoint> savepoint) {
    Map<ObjectId, Draft> earlier = savepoint.map(past -> past.drafts).orElseGet(temporary::drafts);
    Set<Draft> same = Collections.newSetFromMap(new IdentityHashMap<>());
    same.addAll(earlier.values());
    return drafts.values().stream()
        .filter(draft -> !same.contains(draft))
        .map(Draft::entry)
        .toList();
  }

  /** A number that rises with every change, for telling whether a statement made any. */
  public long changeCount() {
    return changeCount;
  }

  /** The session's temporary tables and views. */
  public List<Entry> temporaryObjects() {
    return drafts.values().stream()
        .filter(Draft::isTemporary)
        .map(Draft::entry)
        .filter(Entry::live)
        .toList();
  }

  /** Goes on over another snapshot. Only temporary objects may have changed so far. */
  public Transaction continuedOn(Ref other) {
    Transaction next = new Transaction(warehouse, other, temporary);
    next.drafts = new LinkedHashMap<>(drafts);
    next.drafts.values().removeIf(draft -> !draft.isTemporary());
    next.written.addAll(written);
    return next;
  }

  /** Whether a commit would publish anything. */
  public boolean hasChanges() {
    return !attached.isEmpty() || drafts.values().stream().anyMatch(Draft::matters);
  }

  /** What it has done so far to the tables of another catalog. */
  public HostedDrafts hosted() {
    return new HostedDrafts(drafts);
  }

  /** The committed objects that it changes. */
  public Set<ObjectId> changedObjects() {
    return drafts.values().stream()
        .filter(draft -> draft.matters() && draft.before().isPresent())
        .map(draft -> draft.entry().id())
        .collect(toSet());
  }

  /** Publishes the changes, rebased over whatever was committed meanwhile. A failure rolls back. */
  public void commit(String author, String message, Cancellation cancellation) {
    commit(author, message, List.of(), cancellation);
  }

  /** Attachments are written with the changes, so only if {@link #hasChanges}. */
  public void commit(
      String author, String message, List<Attachment> attachments, Cancellation cancellation) {
    List<Draft> published =
        drafts.values().stream()
            .filter(
                draft ->
                    draft.matters()
                        || attached.stream()
                            .anyMatch(each -> each.objects().contains(draft.entry().id())))
            .toList();
    if (hasChanges()) {
      publish(published, author, message, attachments, cancellation);
    }
    temporary.drafts().values().stream()
        .flatMap(Draft::addedFiles)
        .forEach(file -> written.note(file, warehouse.storage()));
    drafts.values().forEach(written::keep);
    Map<ObjectId, Draft> kept = new LinkedHashMap<>(drafts);
    kept.values().removeIf(draft -> !draft.isTemporary() || draft.entry().dropped());
    temporary.keep(kept);
    rollback();
  }

  private void publish(
      List<Draft> published,
      String author,
      String message,
      List<Attachment> attachments,
      Cancellation cancellation) {
    List<Attachment> all = Stream.concat(attached().stream(), attachments.stream()).toList();
    BooleanSupplier mayHaveLanded = () -> false;
    try {
      published.forEach(written::requireWithinGrace);
      if (hosted().catalog().isPresent()) {
        hosted().requireOneCommit(!all.isEmpty());
        HostedPublisher publisher = new HostedPublisher(published, cancellation);
        mayHaveLanded = publisher::mayHaveLanded;
        publisher.publish(warehouse);
      } else {
        Publisher publisher =
            new Publisher(warehouse, ref, snapshot, published, author, message, all);
        mayHaveLanded = publisher::mayHaveLanded;
        publisher.publish(cancellation);
      }
    } catch (RuntimeException | Error failure) {
      if (mayHaveLanded.getAsBoolean()) {
        written.keepAll();
      }
      rollback();
      throw failure;
    }
  }

  /** Forgets the changes, and removes the files that only they needed. */
  public void rollback() {
    drafts = temporary.drafts();
    attached = List.of();
    written.discard();
  }

  private Entry newEntry(Entry.Kind kind, ObjectId parent, String name) {
    requireWritable(parent);
    return new Entry(warehouse.catalog().newObjectId(), kind, parent, name, "", false);
  }

  private Draft draftOf(ObjectId id) {
    Draft draft = drafts.get(id);
    return draft != null ? draft : Draft.of(snapshot.entry(id).orElseThrow());
  }

  // The map is replaced, never changed, so a savepoint is a reference to it.
  private void put(Draft draft) {
    requireWritable(draft.entry().parent());
    used.add(draft.entry().id());
    Map<ObjectId, Draft> next = new LinkedHashMap<>(drafts);
    next.remove(draft.entry().id());
    next.put(draft.entry().id(), draft);
    new HostedDrafts(next).admit(draft, !attached.isEmpty());
    drafts = next;
    changeCount += draft.isTemporary() ? 0 : 1;
  }
}
