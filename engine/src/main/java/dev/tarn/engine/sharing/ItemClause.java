package dev.tarn.engine.sharing;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.access.ColumnKey;
import dev.tarn.catalog.guard.Guards;
import dev.tarn.catalog.sharing.Share;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Notice;
import dev.tarn.engine.access.RelationColumns;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Name;
import dev.tarn.engine.context.Names;
import dev.tarn.engine.ddl.SchemaCommands;
import dev.tarn.engine.govern.SharePredicate;
import dev.tarn.table.TemporaryObjects;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * {@code {TABLE | VIEW | SCHEMA} name [(columns)] [AS alias] [WHERE predicate]} in ALTER SHARE.
 *
 * @param columns empty for all
 */
record ItemClause(
    Entry.Kind kind,
    Name name,
    List<String> columns,
    Optional<String> alias,
    Optional<List<Token>> predicate) {
  static ItemClause parseName(TokenCursor cursor) {
    for (Entry.Kind kind : Entry.Kind.values()) {
      if (cursor.accept(kind.noun())) {
        Name name =
            kind == Entry.Kind.SCHEMA ? new Name(List.of(cursor.name()), -1) : Name.parse(cursor);
        return new ItemClause(kind, name, List.of(), Optional.empty(), Optional.empty());
      }
    }
    throw cursor.unexpected().withHint("Expected TABLE, VIEW or SCHEMA here.");
  }

  static ItemClause parse(TokenCursor cursor) {
    ItemClause named = parseName(cursor);
    boolean relation = named.kind != Entry.Kind.SCHEMA;
    List<String> columns =
        relation && cursor.sees("(") ? cursor.listInParentheses(cursor::name) : List.of();
    Optional<String> alias =
        relation && cursor.accept("as")
            ? Optional.of(Names.checkNew(cursor.name()))
            : Optional.empty();
    return new ItemClause(
        named.kind,
        named.name,
        columns,
        alias,
        cursor.accept("where") ? Optional.of(unwrapped(cursor.until())) : Optional.empty());
  }

  private static List<Token> unwrapped(List<Token> expression) {
    TokenCursor cursor = new TokenCursor(expression);
    if (!cursor.sees("(")) {
      return expression;
    }
    List<Token> inside = cursor.parenthesized();
    return cursor.atEnd() ? inside : expression;
  }

  Share addTo(Context context, Share share) {
    Entry object = object(context);
    Share.Item item = item(context, object, alias.orElse(object.name()));
    if (share.items().stream().anyMatch(other -> isInPlaceOf(other, item))) {
      throw new TarnException(
              ErrorCode.DUPLICATE_OBJECT,
              "share \"%s\" already has \"%s\"",
              share.name(),
              item.name())
          .withHint("ALTER SHARE … SET replaces it, and AS gives a table or view another name.");
    }
    return share.with(Stream.concat(share.items().stream(), Stream.of(item)).toList());
  }

  /** In one step, so that no recipient finds it missing. */
  Share replaceIn(Context context, Share share) {
    Entry object = object(context);
    Share.Item old =
        alias.map(shown -> shownAs(share, shown)).orElseGet(() -> only(context, share));
    Share.Item item = item(context, object, old.name());
    return share.with(
        share.items().stream().map(other -> other.equals(old) ? item : other).toList());
  }

  Share removeFrom(Context context, Share share) {
    Share.Item old = only(context, share);
    return share.with(share.items().stream().filter(other -> !other.equals(old)).toList());
  }

  private static boolean isInPlaceOf(Share.Item one, Share.Item other) {
    return (one.isSchema() || other.isSchema())
        ? one.object().equals(other.object())
        : one.name().equals(other.name());
  }

  private Share.Item shownAs(Share share, String shown) {
    return share.items().stream()
        .filter(item -> !item.isSchema() && item.name().equals(shown))
        .findAny()
        .orElseThrow(() -> missing(share, shown));
  }

  /** A bare name is the one that the share shows, which outlives its object. */
  private Share.Item only(Context context, Share share) {
    Optional<ObjectId> object = find(context).map(Entry::id);
    List<Share.Item> ofKind =
        share.items().stream()
            .filter(item -> item.isSchema() == (kind == Entry.Kind.SCHEMA))
            .toList();
    List<Share.Item> byName =
        ofKind.stream().filter(item -> name.parts().equals(List.of(item.name()))).toList();
    List<Share.Item> found =
        byName.size() == 1
            ? byName
            : ofKind.stream().filter(item -> object.equals(Optional.of(item.object()))).toList();
    if (found.size() > 1) {
      throw new TarnException(
              ErrorCode.AMBIGUOUS_ALIAS,
              "share \"%s\" has \"%s\" more than once",
              share.name(),
              name.text())
          .withHint("Give the name under which the share shows it.");
    }
    return found.stream().findAny().orElseThrow(() -> missing(share, name.text()));
  }

  private TarnException missing(Share share, String text) {
    return new TarnException(
        ErrorCode.UNDEFINED_OBJECT,
        "share \"%s\" has no %s \"%s\"",
        share.name(),
        kind.noun(),
        text);
  }

  private Optional<Entry> find(Context context) {
    return kind == Entry.Kind.SCHEMA
        ? context.transaction().namespace().find(ObjectId.ROOT, name.last())
        : context.names().find(name);
  }

  private Entry object(Context context) {
    if (!context.transaction().ref().name().equals(Ref.MAIN)) {
      throw new TarnException(
              ErrorCode.WRONG_STATE,
              "a share shows main, so it cannot be given objects from \"%s\"",
              context.transaction().ref().name())
          .withHint("USE BRANCH main first.");
    } else if (name.catalog().isPresent()) {
      throw name.elsewhere().withHint("To share another catalog's table, share a view of it.");
    }
    Entry object =
        kind == Entry.Kind.SCHEMA
            ? SchemaCommands.require(context, name.last())
            : Names.ofKind(context.names().require(name), kind);
    if (object.parent().equals(TemporaryObjects.SCHEMA)) {
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED, "a temporary %s cannot be shared", kind.noun());
    }
    return object;
  }

  private Share.Item item(Context context, Entry object, String shown) {
    if (kind == Entry.Kind.TABLE && Guards.of(context.rules(), object.id()).rowSecurity()) {
      context.notice(
          Notice.of(
              "table \""
                  + object.name()
                  + "\" has row security, so a recipient sees only the rows that a policy for it admits too"));
    }
    return new Share.Item(
        object.id(),
        kind,
        shown,
        chosen(context, object),
        predicate.map(tokens -> SharePredicate.bind(context, object, tokens)));
  }

  private List<ColumnKey> chosen(Context context, Entry relation) {
    List<ColumnKey> keys = new ArrayList<>();
    for (String column : columns) {
      ColumnKey key =
          RelationColumns.in(context).of(relation).stream()
              .filter(each -> each.name().equals(column))
              .findAny()
              .orElseThrow(() -> RelationColumns.missing(column, relation.name()))
              .key();
      if (keys.contains(key)) {
        throw new TarnException(
            ErrorCode.DUPLICATE_COLUMN, "column \"%s\" specified more than once", column);
      }
      keys.add(key);
    }
    return keys;
  }
}
