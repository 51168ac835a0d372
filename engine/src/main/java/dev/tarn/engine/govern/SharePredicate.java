package dev.tarn.engine.govern;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.sharing.Share;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.Token;
import dev.tarn.engine.Notice;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.table.Table;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Checks the predicate of a share's item as a policy is checked, and binds its names. */
public final class SharePredicate {
  private SharePredicate() {}

  /** A schema's must suit one of its tables or views at least. The others show no rows. */
  public static String bind(Context context, Entry object, List<Token> expression) {
    if (!UserFacts.namesEveryProperty(expression)) {
      throw new TarnException(
              ErrorCode.NOT_SUPPORTED,
              "a share's predicate must name each property in a plain string")
          .withDetail(
              "Else there is no telling whether a recipient lacks one, and so gets no rows.")
          .withHint("Write it as in user_property('company').");
    } else if (object.kind() != Entry.Kind.SCHEMA) {
      return onRelation(context, object, expression);
    }
    Optional<String> bound = Optional.empty();
    Optional<TarnException> failure = Optional.empty();
    for (Entry relation : context.transaction().namespace().children(object.id())) {
      try {
        bound = Optional.of(onRelation(context, relation, expression));
      } catch (TarnException unsuited) {
        context.cancellation().check();
        failure = Optional.of(unsuited);
        context.notice(
            Notice.of(
                "the predicate does not suit "
                    + relation.kind().noun()
                    + " \""
                    + relation.name()
                    + "\", so that shows no rows"));
      }
    }
    if (bound.isEmpty()) {
      throw failure.orElseGet(
          () ->
              new TarnException(
                  ErrorCode.WRONG_STATE,
                  "schema \"%s\" has no table or view to check the predicate against",
                  object.name()));
    }
    return bound.get();
  }

  private static String onRelation(Context context, Entry relation, List<Token> expression) {
    if (relation.kind() == Entry.Kind.TABLE) {
      return NewRule.policy(Place.open(context, relation), expression);
    }
    List<Column> row = context.transaction().view(relation).columns();
    try (Pipeline pipeline = new Pipeline(context)) {
      Set<String> used =
          pipeline.gate().checkRule(expression, relation.name(), row, Optional.empty());
      Map<Integer, String> columns = new TreeMap<>();
      used.stream().sorted().forEach(name -> columns.put(columns.size() + 1, name));
      return NewRule.encoded(
          context,
          new RuleText(
              Fragment.render(expression),
              relation.name(),
              columns,
              Map.of(),
              pipeline.resolvedNames()));
    }
  }

  /** Throws if a change of a table has taken away a column that a predicate on it reads. */
  static void requireColumns(Rules rules, Table before, Table after) {
    if (after.fieldIds().containsAll(before.fieldIds())) {
      return;
    }
    for (Share share : rules.all(Share.BOOK).values()) {
      share.items().stream()
          .filter(item -> item.object().equals(before.entry().id()))
          .flatMap(item -> item.predicate().stream())
          .forEach(
              text ->
                  Succession.requireRead(text, before, after, "share \"" + share.name() + "\""));
    }
  }
}
