package dev.tarn.engine.history;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Commit;
import dev.tarn.catalog.Effect;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Revision;
import dev.tarn.catalog.access.Securable;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.SqlType.Simple;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.duck.tree.TimeTravel;
import dev.tarn.engine.Result;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.KeptTables;
import dev.tarn.engine.context.Name;
import dev.tarn.engine.context.Names;
import dev.tarn.engine.ddl.Dependents;
import dev.tarn.engine.govern.Restriction;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.engine.query.Versions;
import dev.tarn.table.Table;
import dev.tarn.table.Transaction;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** SHOW HISTORY, RESTORE TABLE and UNDROP TABLE. The last two are commits like any other. */
public final class HistoryCommands {
  private static final List<Column> HISTORY =
      List.of(
          new Column("commit_id", Simple.BIGINT),
          new Column("branch", Simple.TEXT),
          new Column("author", Simple.TEXT),
          new Column("committed_at", Simple.TIMESTAMPTZ),
          new Column("statement", Simple.TEXT),
          new Column("rows_added", Simple.BIGINT),
          new Column("rows_removed", Simple.BIGINT),
          new Column("message", Simple.TEXT));

  private HistoryCommands() {}

  public static Command show(TokenCursor cursor) {
    cursor.expect("show", "history", "for");
    if (cursor.peek(1).isName()) {
      cursor.optional("table");
    }
    Name name = Name.parse(cursor);
    return Command.listing(
        "SHOW",
        HISTORY,
        context -> {
          Entry entry =
              context
                  .names()
                  .find(name)
                  .or(() -> lastDropped(context, name))
                  .orElseThrow(() -> Names.missing(name));
          Restriction.requireSeesAll(context.rights(), entry, "its history");
          return context.transaction().snapshot().history(entry.id()).stream()
              .filter(revision -> revision.effect() != Effect.MOVED)
              .map(revision -> row(context.rights(), revision))
              .toList();
        });
  }

  private static List<@Nullable Object> row(Rights rights, Revision revision) {
    Commit commit = revision.commit();
    return Arrays.<@Nullable Object>asList(
        commit.id().value(),
        rights.mayKnow(Securable.of(commit.branchId())) ? commit.branch() : null,
        commit.author(),
        commit.committedAt(),
        rights.mayReadMessageOf(commit) ? commit.message() : null,
        revision.rowsAdded(),
        revision.rowsRemoved(),
        rights.givenMessageOf(commit).orElse(null));
  }

  public static Command undrop(TokenCursor cursor) {
    cursor.expect("undrop", "table");
    Name name = Name.parse(cursor);
    return context -> {
      Entry tombstone =
          lastDropped(context, name)
              .orElseThrow(
                  () ->
                      new TarnException(
                              ErrorCode.UNDEFINED_TABLE,
                              "no table \"%s\" has been dropped on this branch",
                              name.text())
                          .at(name.position()));
      context.requireWritable("UNDROP TABLE", tombstone.parent());
      context.rights().requireOwner(tombstone);
      if (hasExpired(context, tombstone)) {
        throw new TarnException(
                ErrorCode.VERSION_EXPIRED,
                "dropped %s \"%s\" has expired",
                tombstone.kind().noun(),
                tombstone.name())
            .withHint(
                "If a tag or a branch still holds it, RESTORE TABLE … TO VERSION brings it back from there.");
      }
      bringBack(
          context, Names.ofKind(tombstone, Entry.Kind.TABLE), tombstone.parent(), tombstone.name());
      return Result.done("UNDROP TABLE");
    };
  }

  /**
   * Whether the last version of a table that an earlier transaction dropped is gone. If not, it
   * stays.
   */
  private static boolean hasExpired(Context context, Entry table) {
    CatalogSnapshot snapshot = context.transaction().snapshot();
    return snapshot.entry(table.id()).filter(Entry::dropped).isPresent()
        && !context
            .lake()
            .catalog()
            .history()
            .admitsDropped(context.session().reading(), snapshot, table.id());
  }

  public static Command restore(TokenCursor cursor) {
    cursor.expect("restore", "table");
    Name name = Name.parse(cursor);
    Function<Context, CatalogSnapshot> version = parseVersion(cursor, TokenCursor::atEnd);
    return context -> {
      restore(context, name, version.apply(context));
      return Result.done("RESTORE TABLE");
    };
  }

  /**
   * Reads {@code TO VERSION} or {@code TO TIMESTAMP}, and the value, which ends where {@code next}
   * holds.
   */
  public static Function<Context, CatalogSnapshot> parseVersion(
      TokenCursor cursor, Predicate<TokenCursor> next) {
    cursor.expect("to");
    boolean byTime = cursor.accept("timestamp");
    if (!byTime) {
      cursor.expect("version");
    }
    cursor.optional("as", "of");
    List<Token> value = cursor.until(next);
    return context -> byTime ? time(context, value) : RefCommands.version(context, value);
  }

  private static CatalogSnapshot time(Context context, List<Token> value) {
    try (Pipeline pipeline = new Pipeline(context)) {
      return Versions.of(context, TimeTravel.Unit.TIMESTAMP, pipeline.evaluate(value));
    }
  }

  private static void restore(Context context, Name name, CatalogSnapshot past) {
    Transaction transaction = context.transaction();
    Entry earlier = Names.ofKind(Versions.find(context, name, past), Entry.Kind.TABLE);
    context.requireWritable("RESTORE TABLE", earlier.parent());
    context.rights().requireOwner(earlier);
    KeptTables.requireFree(context, earlier);
    Entry current =
        transaction
            .namespace()
            .entry(earlier.id())
            .orElseThrow(
                () ->
                    new TarnException(
                            ErrorCode.WRONG_STATE,
                            "table \"%s\" of commit %d has never been on this branch",
                            name.text(),
                            past.commit().value())
                        .withHint(
                            "CREATE TABLE … AS SELECT * FROM … AT (VERSION => …) copies it."));
    if (current.dropped()) {
      ObjectId schema =
          transaction
              .namespace()
              .live(earlier.parent())
              .map(Entry::id)
              .orElseGet(() -> context.names().schemaForNew(name, false));
      Entry last =
          hasExpired(context, current)
              ? current.withVersion(earlier.version()).withTail(earlier.tail())
              : current;
      current = bringBack(context, last, schema, name.last());
    } else if (!context.names().find(name).equals(Optional.of(current))) {
      throw new TarnException(
              ErrorCode.WRONG_STATE,
              "table \"%s\" of commit %d is now called \"%s\"",
              name.text(),
              past.commit().value(),
              current.name())
          .withHint("Restore it under that name.");
    }
    Table latest = transaction.table(current);
    transaction.update(latest.restored(context.lake().warehouse().table(earlier)));
    Dependents.follow(context, latest);
  }

  private static Entry bringBack(Context context, Entry tombstone, ObjectId schema, String name) {
    context.names().requireCreatable(schema);
    if (context.transaction().namespace().find(schema, name).isPresent()) {
      throw new TarnException(ErrorCode.DUPLICATE_TABLE, "relation \"%s\" already exists", name)
          .withHint("It is another than the dropped table. Rename it first.");
    }
    Entry entry = tombstone.withDropped(false).named(schema, name);
    context.transaction().update(entry);
    return entry;
  }

  /** The table that has the name, or else the last that had it. */
  public static Entry tableOrDropped(Context context, Name name) {
    return Names.ofKind(
        context
            .names()
            .find(name)
            .or(() -> lastDropped(context, name))
            .orElseThrow(() -> Names.missing(name)),
        Entry.Kind.TABLE);
  }

  /** A table that went with its schema comes back into a new schema of the same name. */
  public static Optional<Entry> lastDropped(Context context, Name name) {
    Transaction transaction = context.transaction();
    for (String schema : context.names().schemasFor(name)) {
      Optional<ObjectId> live = context.names().findSchema(schema);
      Optional<Entry> found =
          Stream.concat(
                  live.stream(),
                  transaction.lastDropped(ObjectId.ROOT, schema).map(Entry::id).stream())
              .flatMap(id -> transaction.lastDropped(id, name.last()).stream())
              .findFirst();
      if (found.isPresent()) {
        return Optional.of(
            found
                .get()
                .named(
                    live.orElseThrow(
                        () ->
                            new TarnException(
                                    ErrorCode.UNDEFINED_SCHEMA,
                                    "schema \"%s\" has been dropped too",
                                    schema)
                                .withHint("Create it again first.")),
                    name.last()));
      }
    }
    return Optional.empty();
  }
}
