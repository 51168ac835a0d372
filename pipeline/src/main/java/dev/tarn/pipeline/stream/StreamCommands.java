package dev.tarn.pipeline.stream;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.access.Securable;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.catalog.pipeline.StreamOffsets;
import dev.tarn.catalog.retention.Hold;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Periods;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Result;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Name;
import dev.tarn.engine.context.Names;
import dev.tarn.pipeline.define.Definitions;
import dev.tarn.pipeline.define.Grammar;
import dev.tarn.pipeline.define.Specs;
import dev.tarn.table.Table;
import dev.tarn.table.TemporaryObjects;
import dev.tarn.table.Transaction;
import dev.tarn.table.changes.ChangeFeed;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** CREATE, ALTER and DROP STREAM. */
final class StreamCommands {
  private static final Grammar GRAMMAR = new Grammar(Pipeline.Kind.STREAM);

  private StreamCommands() {}

  static Command create(TokenCursor cursor) {
    Grammar.Creation creation = GRAMMAR.create(cursor);
    Name name = Name.parse(cursor);
    cursor.expect("on");
    if (cursor.sees("view") && cursor.peek(1).isName()) {
      throw cursor.unsupported("a stream on a view").withHint("Make one on each of its tables.");
    }
    cursor.expect("table");
    Name table = Name.parse(cursor);
    Duration retention = cursor.accept("with") ? retention(cursor) : Hold.USUAL_KEEP;
    return context -> {
      Definitions definitions = new Definitions(context, GRAMMAR.kind());
      definitions.requireMain();
      ObjectId schema = context.names().schemaForNew(name, false);
      context.requireWritable(GRAMMAR.tag("create"), schema);
      Optional<Pipeline> existing = StreamNames.named(context.rules(), schema, name.last());
      if (existing.isPresent() && creation.ifNotExists()) {
        GRAMMAR.skip(context, name.last(), "already exists");
        return Result.done(GRAMMAR.tag("create"));
      } else if (existing.isPresent() && creation.orReplace()) {
        definitions.drop(
            new Grammar.Reference(name.text(), unused -> existing).require(definitions));
      }
      context.names().requireFree(schema, name.last());
      Pipeline stream = define(definitions, schema, name.last(), source(context, table), retention);
      existing.ifPresent(old -> keepOwner(context, old, stream));
      return Result.done(GRAMMAR.tag("create"));
    };
  }

  /** A superuser who replaces a stale stream must not take it from the task that consumes it. */
  private static void keepOwner(Context context, Pipeline old, Pipeline stream) {
    Rules rules = context.rules();
    context.change(
        rules.with(rules.acl(stream.securable()).ownedBy(rules.acl(old.securable()).owner())));
  }

  private static Table source(Context context, Name name) {
    Entry entry = context.names().require(name);
    if (!context.rights().holdsOnAnyColumn(Privilege.SELECT, entry)) {
      context.rights().require(Privilege.SELECT, entry);
    }
    Table table = context.transaction().table(Names.ofKind(entry, Entry.Kind.TABLE));
    if (context
        .transaction()
        .snapshot()
        .live(entry.id())
        .filter(
            old -> !context.lake().warehouse().table(old).generation().equals(table.generation()))
        .isPresent()) {
      throw new TarnException(
              ErrorCode.WRONG_STATE,
              "table \"%s\" has been replaced in this transaction",
              entry.name())
          .withHint("COMMIT first, and then create the stream.");
    }
    for (String own : List.of(ChangeFeed.COMMIT, ChangeFeed.CHANGE)) {
      if (table.definition().columns().stream()
          .anyMatch(column -> column.name().equalsIgnoreCase(own))) {
        throw new TarnException(
                ErrorCode.DUPLICATE_COLUMN,
                "a stream adds the column \"%s\", which table \"%s\" has already",
                own,
                entry.name())
            .withHint("Rename the table's column.");
      }
    }
    return table;
  }

  private static Pipeline define(
      Definitions definitions, ObjectId schema, String name, Table table, Duration retention) {
    Entry entry = table.entry();
    if (schema.equals(TemporaryObjects.SCHEMA) || entry.parent().equals(TemporaryObjects.SCHEMA)) {
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED, "neither a stream nor its table can be temporary");
    }
    requireAllowed(definitions.context(), entry.id(), retention);
    Pipeline stream =
        definitions.create(
            qualified(schema, name),
            new StreamSpec(schema, entry.id(), table.generation(), retention));
    Transaction transaction = definitions.context().transaction();
    transaction.attach(
        new Hold(stream.id(), Set.of(entry.id()), transaction.snapshot().commit(), retention),
        Set.of());
    return stream;
  }

  private static String qualified(ObjectId schema, String name) {
    int room = Names.MAX_LENGTH - Pipeline.inSchema(new ObjectId(Long.MAX_VALUE), "").length();
    if (name.codePointCount(0, name.length()) > room) {
      throw new TarnException(
          ErrorCode.NAME_TOO_LONG, "the name of a stream can have at most %d characters", room);
    }
    return Pipeline.inSchema(schema, name);
  }

  /** Whoever may only read a table must not keep its deleted rows for good. */
  private static void requireAllowed(Context context, ObjectId table, Duration retention) {
    if (retention.compareTo(Hold.USUAL_KEEP) > 0
        && !context
            .rights()
            .owns(new Securable(Securable.Kind.TABLE, Long.toString(table.value())))) {
      throw new TarnException(
          ErrorCode.INSUFFICIENT_PRIVILEGE,
          "must be owner of its table to give a stream a retention of more than %d days",
          Hold.USUAL_KEEP.toDays());
    }
  }

  private static Duration retention(TokenCursor cursor) {
    cursor.expect("(");
    if (cursor.peek().isName() && !cursor.sees("retention")) {
      throw new TarnException(
              ErrorCode.INVALID_PARAMETER_VALUE,
              "a stream has no option \"%s\"",
              cursor.peek().text())
          .withHint("Its only option is retention.")
          .at(cursor.peek().start());
    }
    cursor.expect("retention", "=");
    Duration retention = Periods.parse("retention", cursor.string());
    cursor.expect(")");
    return retention;
  }

  static Command alter(TokenCursor cursor) {
    return GRAMMAR.alter(cursor, StreamNames::reference, StreamCommands::action);
  }

  private static Grammar.Action action(TokenCursor cursor) {
    if (cursor.sees("suspend") || cursor.sees("resume")) {
      throw cursor
          .unsupported("SUSPEND or RESUME of a stream")
          .withHint("A stream does no work. Alter the task that reads it.");
    } else if (cursor.accept("rename", "to")) {
      String name = cursor.name();
      return (definitions, stream) -> {
        Names names = definitions.context().names();
        ObjectId schema = names.requireCreatable(StreamFeed.of(stream).spec().schema());
        names.requireFree(schema, name);
        definitions.update(stream.withName(qualified(schema, name)));
      };
    } else if (cursor.accept("set")) {
      Duration retention = retention(cursor);
      return (definitions, stream) -> setRetention(definitions, stream, retention);
    }
    return Grammar.commonAction(cursor);
  }

  private static void setRetention(Definitions definitions, Pipeline stream, Duration retention) {
    Context context = definitions.context();
    StreamSpec spec = StreamFeed.of(stream).spec();
    context.requireWritable(GRAMMAR.tag("alter"), spec.schema());
    requireAllowed(context, spec.table(), retention);
    definitions.update(
        stream.withSpec(
            Specs.write(
                new StreamSpec(spec.schema(), spec.table(), spec.generation(), retention))));
    context.transaction().attach(new StreamOffsets.Keeping(stream.id(), retention), Set.of());
  }

  static Command drop(TokenCursor cursor) {
    return GRAMMAR.drop(cursor, StreamNames::reference, Definitions::drop);
  }
}
