package dev.tarn.engine.context;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.access.Acl;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.access.Role;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.pipeline.PipelineId;
import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.SessionClock;
import dev.tarn.duck.Duck;
import dev.tarn.duck.Rows;
import dev.tarn.engine.Client;
import dev.tarn.engine.Notice;
import dev.tarn.engine.Statement;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.sources.SourceVisits;
import dev.tarn.table.TemporaryObjects;
import dev.tarn.table.Transaction;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** What one run of one statement works with. */
public final class Context implements SessionClock {
  private final Resources lake;
  private final SessionState session;
  private final SystemObjects system;
  private final Client client;
  private final Cancellation cancellation;
  private final Instant startedAt;
  // The engine's threads add to them too.
  private final Queue<Notice> notices = new ConcurrentLinkedQueue<>();
  private final Queue<SettingChange> settingChanges = new ConcurrentLinkedQueue<>();
  private final Map<Integer, SqlType> parameterTypes = new HashMap<>();
  private final Map<ObjectId, Entry> read = new LinkedHashMap<>();
  private final Map<ObjectId, Entry> targets = new LinkedHashMap<>();
  private final Set<Feed> feedsRead = new LinkedHashSet<>();
  private final Set<String> pivotedLabels = new HashSet<>();
  private final SourceVisits sources = new SourceVisits(this);
  private Supervisor supervisor = Supervisor.NONE;
  private Optional<PipelineId> actingFor = Optional.empty();
  private Optional<Statement> statement = Optional.empty();
  private boolean sourcesHandedOver;
  private boolean describing;
  private boolean alone;
  private boolean merging;
  private boolean admitted;
  private @Nullable Identity identity;

  public Context(
      Resources lake,
      SessionState session,
      SystemObjects system,
      Client client,
      Cancellation cancellation) {
    this.lake = lake;
    this.session = session;
    this.system = system;
    this.client = client;
    this.cancellation = cancellation;
    this.startedAt = lake.clock().instant().truncatedTo(ChronoUnit.MICROS);
  }

  public Resources lake() {
    return lake;
  }

  /**
   * The instance for the statement's queries. Pipelines share one that no user's query waits for.
   */
  public Duck duck() {
    return session.user().mandate().isPresent() ? lake.backgroundDuck() : lake.duck();
  }

  public SessionState session() {
    return session;
  }

  public SystemObjects system() {
    return system;
  }

  public Client client() {
    return client;
  }

  public Cancellation cancellation() {
    return cancellation;
  }

  @Override
  public Instant statementStart() {
    return startedAt;
  }

  @Override
  public Instant transactionStart() {
    return session.transactionStart();
  }

  @Override
  public ZoneId timeZone() {
    return settings().timeZone();
  }

  /** The name of the role whose rights count, which SET ROLE changes. */
  public String user() {
    return rights().user();
  }

  /** What the user who logged in may do now. Throws if they may no longer be in the lake. */
  public Rights login() {
    return identity().login();
  }

  /** What the statement may do: the user's rights, or after SET ROLE that role's. */
  public Rights rights() {
    return identity().acting();
  }

  private Identity identity() {
    if (identity == null) {
      identity = supervised(session.identify());
    }
    return identity;
  }

  private Identity supervised(Identity known) {
    supervisor.identified();
    return known;
  }

  public Context supervisedBy(Supervisor other) {
    supervisor = other;
    return this;
  }

  public Context running(Statement text) {
    statement = Optional.of(text);
    return this;
  }

  /** Absent for work that is part of another statement. */
  public Optional<Statement> statement() {
    return statement;
  }

  /** Holds rows that reach the client other than as the statement's result to the same limits. */
  public Rows limited(Rows rows) {
    return supervisor.limited(rows);
  }

  /** Reads the rules anew, after a later commit or another role has come into play. */
  public void reconsiderRights() {
    identity = null;
  }

  /** Whether the role is the session's user, or the one that SET ROLE chose. */
  public boolean isActingAs(Role role) {
    return role.id().equals(login().role().id()) || role.id().equals(rights().role().id());
  }

  /** The rules, with this transaction's changes. */
  public Rules rules() {
    return login().rules().under(session.ruleEdits());
  }

  /** Makes edited {@link #rules} this transaction's. The statement keeps the rights that it had. */
  public void change(Rules edited) {
    session.edit(edited.edits());
  }

  /** Makes the user the owner of an object that the statement has created. */
  public void adopt(Entry object) {
    if (!object.parent().equals(TemporaryObjects.SCHEMA)) {
      change(rules().with(Acl.initial(object, rights().role().id())));
    }
  }

  /** Notes a table or view whose rows the statement asks for, before it is admitted to them. */
  public void noteRead(Entry relation) {
    read.putIfAbsent(relation.id(), relation);
    session.begunTransaction().ifPresent(begun -> begun.used().add(relation.id()));
  }

  public List<Entry> relationsRead() {
    return List.copyOf(read.values());
  }

  public void noteRead(Feed feed) {
    feedsRead.add(feed);
  }

  /** For a statement that has bound its queries, and is about to write what they give. */
  public void consumeFeeds() {
    feedsRead.forEach(feed -> feed.consume(this));
  }

  /** Throws if what has changed since then, by whatever statement, is in the way of a feed. */
  public void requireRoomForFeeds(Optional<Transaction.Savepoint> since) {
    Transaction work = session.transaction();
    system.feeds().requireRoom(rules(), work.ref(), work.snapshot(), work.changedSince(since));
  }

  /** Notes a table or view that the statement names in order to change or describe it. */
  public void noteTarget(Entry relation) {
    targets.putIfAbsent(relation.id(), relation);
  }

  public List<Entry> targets() {
    return List.copyOf(targets.values());
  }

  /** Notes the labels of values that a PIVOT has made column names of. */
  public void notePivoted(Set<String> labels) {
    pivotedLabels.addAll(labels);
  }

  public Set<String> pivotedLabels() {
    return Set.copyOf(pivotedLabels);
  }

  public Settings settings() {
    return session.settings();
  }

  /** What the statement has asked of {@code set_config}, to take effect when it ends. */
  public Queue<SettingChange> settingChanges() {
    return settingChanges;
  }

  /** The way to every object, and so open only while the user may use the branch. */
  public Transaction transaction() {
    if (session.begunTransaction().isEmpty()) {
      // Rules that are older than the snapshot could miss a REVOKE that came with its rows.
      reconsiderRights();
      admitted = false;
      identity = supervised(session.beginIdentified());
    }
    Transaction transaction = session.transaction();
    if (!admitted) {
      rights().require(Privilege.USAGE, transaction.ref());
      transaction.conceal(rights().isRecipient());
      admitted = true;
    }
    return transaction;
  }

  /** Its use of other catalogs, which lasts until the statement's last row has been read. */
  public SourceVisits sources() {
    return sources;
  }

  /** For rows that are read after the statement's end. Returns what to run when they are closed. */
  public Runnable handOverSources() {
    sourcesHandedOver = true;
    sources.keepOnlyForStream();
    return sources::close;
  }

  public void leaveSources() {
    if (!sourcesHandedOver) {
      sources.close();
    }
  }

  public Names names() {
    return new Names(this, transaction().namespace());
  }

  /**
   * Notices wait for the statement's end, so that a statement that is run again gives them once.
   */
  public void notice(Notice notice) {
    if (settings().shows(notice)) {
      notices.add(notice);
    }
  }

  public void sendNotices() {
    for (Notice notice = notices.poll(); notice != null; notice = notices.poll()) {
      client.notice(notice);
    }
  }

  /** Whether the statement is only being described, with NULL for its parameters. */
  public boolean isDescribing() {
    return describing;
  }

  public void setDescribing() {
    describing = true;
  }

  /** Tells that the statement is a transaction of its own. */
  public Context alone() {
    alone = true;
    return this;
  }

  public boolean isAlone() {
    return alone;
  }

  /** Tells that the statement's changes come by a merge. */
  public void setMerging() {
    merging = true;
  }

  public boolean isMerging() {
    return merging;
  }

  /** Lets the statement change the tables that a pipeline keeps, once it has checked its rights. */
  public void actFor(PipelineId pipeline) {
    actingFor = Optional.of(pipeline);
  }

  boolean actsFor(PipelineId pipeline) {
    return actingFor
        .or(() -> session.user().mandate().map(Mandate::pipeline))
        .equals(Optional.of(pipeline));
  }

  /** Refuses a statement that nothing can undo, if a later failure would have to. */
  public void requireAlone(String statement) {
    if (!alone) {
      throw new TarnException(
              ErrorCode.ACTIVE_TRANSACTION, "%s cannot run inside a transaction block", statement)
          .withHint("Send it on its own, outside BEGIN.");
    }
  }

  /** The types that the statement's queries inferred for its parameters, by number. */
  public Map<Integer, SqlType> parameterTypes() {
    return parameterTypes;
  }

  /** Throws unless {@code statement} may change objects of this schema. */
  public void requireWritable(String statement, ObjectId schema) {
    transaction().requireWritable(schema);
    if (!schema.equals(TemporaryObjects.SCHEMA)) {
      requireReadWrite(statement);
      if (merging) {
        rights().require(Privilege.WRITE, transaction().ref());
      } else {
        rights()
            .requireDirectWrite(transaction().ref())
            .filter(unused -> !describing)
            .ifPresent(session::mark);
      }
    }
  }

  /** As {@link #requireWritable}, for upkeep, which a protected branch takes too. */
  public void requireMaintainable(String statement, ObjectId schema) {
    transaction().requireWritable(schema);
    requireReadWrite(statement);
    rights().require(Privilege.WRITE, transaction().ref());
  }

  /** Throws unless the session is on main. */
  public void requireMain(String statement) {
    if (!transaction().ref().name().equals(Ref.MAIN)) {
      throw new TarnException(ErrorCode.WRONG_STATE, "%s runs only on main", statement)
          .withHint("USE BRANCH main first.");
    }
  }

  /** Throws in a read-only transaction. It is all that a change of rules asks of the session. */
  public void requireReadWrite(String statement) {
    if (settings().readOnly()) {
      throw new TarnException(
          ErrorCode.READ_ONLY, "cannot execute %s in a read-only transaction", statement);
    }
  }
}
