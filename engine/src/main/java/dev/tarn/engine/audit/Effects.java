package dev.tarn.engine.audit;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.access.Role;
import dev.tarn.catalog.access.RuleChanges;
import dev.tarn.catalog.access.RuleEdits;
import dev.tarn.catalog.audit.AuditEvent.Kind;
import dev.tarn.catalog.audit.AuditEvent.Touched;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Result;
import dev.tarn.engine.Statement;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Names;
import dev.tarn.engine.named.Declare;
import dev.tarn.engine.sources.RemoteNames;
import dev.tarn.table.TemporaryObjects;
import dev.tarn.table.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Tells what one run of a statement did from how its transaction has changed, so a new kind of
 * statement or rule is audited without a word from it.
 */
public final class Effects {
  /** They change the lake outside any transaction, and list what they did. */
  private static final Set<String> UPKEEP =
      Set.of("VACUUM", "FLUSH", "OPTIMIZE", "PURGE", "BACKUP");

  /** They change nothing, and give no row that another statement is not on record for. */
  private static final Set<String> UNRECORDED =
      Set.of("PREPARE", "FETCH", "MOVE", "ANALYZE", "LOCK TABLE");

  private final Context context;
  private final Statement statement;
  private final Optional<Transaction.Savepoint> objectsBefore;
  private final RuleEdits rulesBefore;

  /** One thing that a statement did. */
  record Effect(Kind kind, List<Touched> objects) {}

  /** Comes just before the statement runs. */
  Effects(Context context, Statement statement) {
    this.statement = statement;
    this.context = context;
    this.objectsBefore = context.session().begunTransaction().map(Transaction::savepoint);
    this.rulesBefore = context.session().ruleEdits();
  }

  private List<Entry> written() {
    return context
        .session()
        .begunTransaction()
        .map(transaction -> transaction.changedSince(objectsBefore))
        .orElse(List.of());
  }

  /** Whether the transaction is as it was before the statement. */
  boolean areNone() {
    return written().isEmpty() && rulesBefore.equals(context.session().ruleEdits());
  }

  /** A write is also a read of the other objects that it reads, and of its own if it gives rows. */
  List<Effect> of(Result result) {
    if (UNRECORDED.contains(result.command())) {
      return List.of();
    }
    List<Entry> written = written();
    Set<ObjectId> ids = written.stream().map(Entry::id).collect(toSet());
    RuleChanges rules =
        RuleChanges.between(rulesBefore, context.session().ruleEdits(), ids::contains);
    Token first = statement.tokens().get(0);
    boolean rule =
        rules.any()
            || first.is("grant")
            || first.is("revoke")
            || result.command().equals("ALTER SYSTEM");
    boolean write = !written.isEmpty() || !(rule || isRead(statement, result));
    List<Effect> effects = new ArrayList<>();
    boolean returning = result.rows().isPresent() && result.count().isPresent();
    List<Entry> read =
        returning || (!rule && isRead(statement, result)) ? asked() : context.relationsRead();
    if (!(rule || write) || !read.isEmpty()) {
      effects.add(new Effect(Kind.READ, touched(read, Set.of())));
    }
    if (write) {
      effects.add(
          new Effect(
              Kind.WRITE,
              withNamed(
                  touched(written.isEmpty() ? context.targets() : written, rules.created()))));
    }
    if (rule) {
      effects.add(new Effect(Kind.RULE_CHANGE, withNamed(touched(rules))));
    }
    return effects;
  }

  private static boolean isRead(Statement statement, Result result) {
    if (result.command().equals(Declare.TAG)) {
      return true;
    } else if (result.command().equals("COPY")) {
      TokenCursor cursor = new TokenCursor(statement.tokens());
      cursor.until("to", "from");
      return cursor.sees("to");
    }
    return result.rows().isPresent()
        && result.count().isEmpty()
        && !UPKEEP.contains(result.command());
  }

  /** The objects that a statement has asked for, whether or not it got them. */
  List<Touched> attempted() {
    try {
      return withNamed(touched(asked(), Set.of()));
    } catch (TarnException stillFailing) {
      // The catalog is away, or the user is gone. The record must be made all the same.
      return asked().stream().map(entry -> new Touched(entry.name(), false)).distinct().toList();
    }
  }

  private List<Touched> withNamed(List<Touched> objects) {
    return Stream.concat(
            NamedObjects.in(statement.tokens()).stream().map(name -> new Touched(name, true)),
            objects.stream())
        .toList();
  }

  private List<Entry> asked() {
    return Stream.concat(context.targets().stream(), context.relationsRead().stream()).toList();
  }

  private List<Touched> touched(RuleChanges rules) {
    List<Entry> objects =
        rules.objects().stream()
            .flatMap(id -> namespace().flatMap(names -> names.entry(id)).stream())
            .toList();
    Stream<String> roles =
        Stream.concat(
            rules.roles().stream(),
            rules.configured().stream()
                .flatMap(id -> context.rules().role(id).stream())
                .map(Role::name));
    return Stream.concat(
            touched(objects, rules.created()).stream(),
            roles.distinct().map(role -> new Touched(role, true)))
        .toList();
  }

  private List<Touched> touched(List<Entry> entries, Set<ObjectId> created) {
    return entries.stream()
        .filter(entry -> !entry.isInternal())
        .map(
            entry ->
                new Touched(
                    nameOf(entry), created.contains(entry.id()) || context.rights().mayKnow(entry)))
        .distinct()
        .toList();
  }

  private String nameOf(Entry entry) {
    if (entry.isRemote()) {
      return new RemoteNames(context).sqlNameOf(entry);
    }
    return entry.parent().equals(TemporaryObjects.SCHEMA)
        ? qualified(Optional.of(Names.TEMPORARY_SCHEMA), entry.name())
        : namespace()
            .map(names -> nameOf(entry, names))
            .orElseGet(() -> qualified(Optional.empty(), entry.name()));
  }

  /** An object as the log names it. */
  public static String nameOf(Entry entry, Namespace names) {
    return qualified(
        entry.kind() == Entry.Kind.SCHEMA
            ? Optional.empty()
            : names.entry(entry.parent()).map(Entry::name),
        entry.name());
  }

  /** In the way that SQL spells it. */
  public static String qualified(Optional<String> schema, String name) {
    return schema.map(known -> Quoting.identifierIfNeeded(known) + ".").orElse("")
        + Quoting.identifierIfNeeded(name);
  }

  private Optional<Namespace> namespace() {
    return context
        .session()
        .begunTransaction()
        .map(
            transaction ->
                context.session().user().isRecipient()
                    ? transaction.snapshot()
                    : transaction.namespace());
  }
}
