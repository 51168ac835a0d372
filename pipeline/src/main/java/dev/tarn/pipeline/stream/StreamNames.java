package dev.tarn.pipeline.stream;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Notice;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Feed;
import dev.tarn.engine.context.Feeds;
import dev.tarn.engine.context.Name;
import dev.tarn.engine.context.Names;
import dev.tarn.pipeline.define.Definitions;
import dev.tarn.pipeline.define.Grammar;
import dev.tarn.table.TemporaryObjects;
import java.util.List;
import java.util.Optional;

/** Gives streams their names, which share schemas with tables and views. */
final class StreamNames implements Feeds {
  private static final Pipeline.Kind KIND = Pipeline.Kind.STREAM;

  /** The first stream of this name along the search path, whoever owns it. */
  static Optional<Pipeline> find(Context context, Name name) {
    Names names = context.names();
    return names.schemasFor(name).stream()
        .flatMap(schema -> names.findSchema(schema).stream())
        .flatMap(schema -> named(context.rules(), schema, name.last()).stream())
        .findFirst();
  }

  static Optional<Pipeline> named(Rules rules, ObjectId schema, String name) {
    return Pipeline.named(rules, KIND, Pipeline.inSchema(schema, name));
  }

  static Grammar.Reference reference(TokenCursor cursor) {
    Name name = Name.parse(cursor);
    return new Grammar.Reference(name.text(), definitions -> find(definitions.context(), name));
  }

  @Override
  public Optional<Feed> find(Rules rules, ObjectId schema, String name) {
    return named(rules, schema, name).map(StreamFeed::of);
  }

  @Override
  public void requireRoom(Rules rules, Ref branch, Namespace before, List<Entry> changed) {
    for (Entry entry : changed) {
      if (entry.kind() == Entry.Kind.SCHEMA) {
        if (entry.dropped() && isMain(branch) && !in(rules, entry).isEmpty()) {
          throw new TarnException(
                  ErrorCode.DEPENDENT_OBJECTS,
                  "cannot drop schema \"%s\" because it holds a stream",
                  entry.name())
              .withHint("Drop the stream first, or use DROP SCHEMA ... CASCADE.");
        }
      } else if (entry.live()
          && !entry.parent().equals(TemporaryObjects.SCHEMA)
          && before
              .live(entry.id())
              .filter(old -> old.isNamed(entry.parent(), entry.name()))
              .isEmpty()
          && named(rules, entry.parent(), entry.name()).isPresent()) {
        throw Names.taken(entry.name()).withHint("It is a stream.");
      }
    }
  }

  @Override
  public void dropWith(Context context, Entry schema) {
    if (isMain(context.transaction().ref())) {
      for (Pipeline stream : in(context.rules(), schema)) {
        context.notice(
            Notice.of(
                "drop cascades to "
                    + (context.rights().owns(stream.securable())
                        ? stream.title()
                        : "another user's stream")));
        new Definitions(context, KIND).drop(stream);
      }
    }
  }

  private static boolean isMain(Ref branch) {
    return branch.name().equals(Ref.MAIN);
  }

  private static List<Pipeline> in(Rules rules, Entry schema) {
    return rules.all(Pipeline.BOOK).values().stream()
        .filter(
            pipeline ->
                pipeline.kind() == KIND
                    && StreamFeed.of(pipeline).spec().schema().equals(schema.id()))
        .toList();
  }
}
