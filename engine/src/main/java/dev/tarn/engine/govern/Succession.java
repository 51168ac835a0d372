package dev.tarn.engine.govern;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.guard.Guards;
import dev.tarn.catalog.guard.Label;
import dev.tarn.catalog.guard.Mask;
import dev.tarn.catalog.guard.Policy;
import dev.tarn.catalog.guard.Spot;
import dev.tarn.catalog.guard.Subject;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Notice;
import dev.tarn.engine.context.Context;
import dev.tarn.table.Table;
import dev.tarn.table.TemporaryObjects;
import dev.tarn.table.Transaction;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Keeps a table's rules in force while the table is reshaped, replaced, or swapped for another. */
public final class Succession {
  private Succession() {}

  /** Throws if the change has taken away a column that a row policy reads. */
  public static void requirePolicyColumns(Rules rules, Table before, Table after) {
    Guards guards = Guards.of(rules, before.entry().id());
    for (Policy policy : guards.policies()) {
      policy
          .expressions()
          .forEach(text -> requireRead(text, before, after, "policy \"" + policy.name() + "\""));
    }
    SharePredicate.requireColumns(rules, before, after);
    for (Label label : guards.labels()) {
      if (Guards.of(rules, new Subject.OfLabel(label.name())).rowSecurity()
          && Spots.find(after, label.spot()).isEmpty()) {
        Spots.find(before, label.spot())
            .ifPresent(
                path -> {
                  throw needed(
                      before, path, "the row security of its label \"" + label.name() + "\"");
                });
      }
    }
  }

  static void requireRead(String expression, Table before, Table after, String rule) {
    RuleText.decode(expression)
        .fieldsRead()
        .filter(id -> after.pathOf(id).isEmpty())
        .flatMap(id -> before.pathOf(id).stream())
        .findFirst()
        .ifPresent(
            path -> {
              throw needed(before, path, rule);
            });
  }

  private static TarnException needed(Table table, List<String> path, String rule) {
    return new TarnException(
            ErrorCode.DEPENDENT_OBJECTS,
            "cannot drop or retype column \"%s\" of table \"%s\", because %s reads it",
            String.join(".", path),
            table.entry().name(),
            rule)
        .withHint("Change or drop the rule first.");
  }

  /**
   * A replacement gives a column of another type a new id, so its rules must know its present name.
   */
  public static void replaced(Context context, Table before, Table after) {
    Guards guards = Guards.of(context.rules(), before.entry().id());
    UnaryOperator<Spot> renamed =
        spot ->
            after.pathOf(spot.field()).isPresent()
                ? spot
                : new Spot(spot.field(), Spots.text(Spots.shown(before, spot)));
    Guards current =
        new Guards(
            guards.rowSecurity(),
            guards.policies(),
            guards.masks().stream()
                .map(
                    mask ->
                        new Mask(
                            mask.name(),
                            mask.spot().map(renamed),
                            mask.except(),
                            mask.expression()))
                .toList(),
            guards.labels().stream()
                .map(
                    label -> new Label(renamed.apply(label.spot()), label.name(), label.followed()))
                .collect(toSet()));
    context.change(current.putOn(new Subject.OfTable(before.entry().id()), context.rules()));
    requirePolicyColumns(context.rules(), before, after);
    warnOfIdle(context, current, Optional.of(before), after);
  }

  /** Gives a column the masks and labels of one that stays, and whose place it takes. */
  public static void succeeded(Context context, Table table, int earlier, int later) {
    extend(context, table, other -> other.field() == earlier, later);
  }

  /**
   * Keeps a column under its masks and labels, whichever of its id and its name has changed. A rule
   * finds it by one of them, and only by its name once it has been retyped.
   */
  public static void became(Context context, Table before, int earlier, Table after, int later) {
    extend(
        context,
        after,
        spot ->
            Spots.find(before, spot).equals(before.pathOf(earlier))
                && !Spots.find(after, spot).equals(after.pathOf(later)),
        later);
  }

  /** After an edit in which columns keep their ids, though rules may know them only by name. */
  public static void reshaped(Context context, Table before, Table after) {
    requirePolicyColumns(context.rules(), before, after);
    spotsOf(Guards.of(context.rules(), before.entry().id()))
        .flatMap(spot -> Spots.find(before, spot).flatMap(before::fieldId).stream())
        .filter(field -> after.pathOf(field).isPresent())
        .distinct()
        .forEach(field -> became(context, before, field, after, field));
  }

  private static void extend(Context context, Table table, Predicate<Spot> onEarlier, int later) {
    Guards guards = Guards.of(context.rules(), table.entry().id());
    Spot spot = Spots.at(table, table.pathOf(later).orElseThrow());
    Guards more =
        guards.withLabels(
            Stream.concat(
                guards.labels().stream(),
                guards.labels().stream()
                    .filter(label -> onEarlier.test(label.spot()))
                    .map(label -> new Label(spot, label.name(), label.followed()))));
    for (Mask mask : guards.masks()) {
      if (mask.spot().filter(onEarlier).isPresent()) {
        int earlier = mask.spot().orElseThrow().field();
        RuleText text =
            RuleText.decode(mask.expression())
                .movedTo(id -> Optional.of(id == earlier ? later : id));
        more =
            more.with(
                new Mask(
                    mask.name() + "_" + later, Optional.of(spot), mask.except(), text.encode()));
      }
    }
    if (!more.equals(guards)) {
      context.change(more.putOn(new Subject.OfTable(table.entry().id()), context.rules()));
    }
  }

  /** The values may have come along under another name. */
  private static void warnOfIdle(
      Context context, Guards guards, Optional<Table> before, Table after) {
    spotsOf(guards)
        .filter(
            spot ->
                Spots.find(after, spot).isEmpty()
                    && before.map(old -> Spots.find(old, spot).isPresent()).orElse(true))
        .map(spot -> String.join(".", Spots.lastPath(spot)))
        .distinct()
        .sorted()
        .forEach(
            column ->
                context.notice(
                    Notice.warning(
                        ErrorCode.UNDEFINED_COLUMN,
                        "table \""
                            + after.entry().name()
                            + "\" has no column \""
                            + column
                            + "\" now, so its mask or label covers none")));
  }

  /** After a rename or a move, a table takes the rules of the one that had its new name last. */
  public static void renamed(Context context, Entry table) {
    Transaction transaction = context.transaction();
    inherit(
        context,
        table,
        Stream.concat(
            droppedJustNow(context, table),
            transaction.snapshot().lastNamed(table.parent(), table.name()).stream()));
  }

  /** For a rename that cannot change rules. */
  public static void refuseGuardedName(Rules rules, CatalogSnapshot head, Entry renamed) {
    if (renamed.kind() == Entry.Kind.TABLE
        && head.lastNamed(renamed.parent(), renamed.name())
            .filter(id -> !id.equals(renamed.id()) && !Guards.of(rules, id).equals(Guards.NONE))
            .isPresent()) {
      throw new TarnException(
              ErrorCode.INSUFFICIENT_PRIVILEGE,
              "cannot rename a table to \"%s\", since the last table of that name had policies, masks or labels",
              renamed.name())
          .withHint("ALTER TABLE … RENAME TO in SQL carries them over.");
    }
  }

  /**
   * For a change of columns that cannot change rules. A rule whose column has been retyped knows it
   * only by name, and would lose it.
   *
   * @param stays whether a rule on this field id, or else on this path, still finds its column
   */
  public static void refuseLosingRules(
      Rules rules, Entry table, BiPredicate<Integer, List<String>> stays) {
    spotsOf(Guards.of(rules, table.id()))
        .filter(spot -> !stays.test(spot.field(), Spots.lastPath(spot)))
        .findFirst()
        .ifPresent(
            spot -> {
              throw new TarnException(
                      ErrorCode.INSUFFICIENT_PRIVILEGE,
                      "cannot rename column %s of table \"%s\", since a mask or label knows it only by that name",
                      spot.path(),
                      table.name())
                  .withHint("ALTER TABLE … RENAME COLUMN in SQL carries them over.");
            });
  }

  static Stream<Spot> spotsOf(Guards guards) {
    return Stream.concat(
        guards.masks().stream().flatMap(mask -> mask.spot().stream()),
        guards.labels().stream().map(Label::spot));
  }

  /** A new table does so only if that one has lost the name in this very transaction. */
  public static void created(Context context, Entry table) {
    if (context.transaction().changedObjects().stream().anyMatch(id -> !id.equals(table.id()))) {
      inherit(
          context,
          table,
          Stream.concat(
              droppedJustNow(context, table),
              context
                  .transaction()
                  .snapshot()
                  .find(table.parent(), table.name())
                  .map(Entry::id)
                  .stream()));
    }
  }

  private static Stream<ObjectId> droppedJustNow(Context context, Entry table) {
    return context
        .transaction()
        .lastDropped(table.parent(), table.name())
        .map(Entry::id)
        .filter(context.transaction().changedObjects()::contains)
        .stream();
  }

  private static void inherit(Context context, Entry heir, Stream<ObjectId> predecessors) {
    if (heir.kind() != Entry.Kind.TABLE || heir.parent().equals(TemporaryObjects.SCHEMA)) {
      return;
    }
    for (ObjectId id : predecessors.distinct().filter(other -> !other.equals(heir.id())).toList()) {
      Guards theirs = Guards.of(context.rules(), id);
      if (!theirs.equals(Guards.NONE)) {
        Place.Open place = Place.open(context, heir);
        Guards taken = taken(theirs, lastVersion(context, id), place);
        if (!taken.equals(place.guards())) {
          place.put(taken);
          Recursion.refuse(place);
          warnOfIdle(context, taken, Optional.empty(), place.table().orElseThrow());
          context.notice(
              Notice.of(
                  place.title()
                      + " takes the policies, masks and labels of the table that had its name"));
        }
      }
    }
  }

  /** Absent if it has expired. */
  private static Optional<Table> lastVersion(Context context, ObjectId id) {
    Transaction transaction = context.transaction();
    return transaction
        .namespace()
        .live(id)
        .map(transaction::table)
        .or(() -> transaction.snapshot().live(id).map(context.lake().warehouse()::table))
        .or(
            () -> {
              try {
                return transaction.snapshot().entry(id).map(context.lake().warehouse()::table);
              } catch (TarnException expired) {
                context.cancellation().check();
                return Optional.empty();
              }
            });
  }

  /** The heir keeps its own row security and masks, and gets the rest by the columns' names. */
  static Guards taken(Guards theirs, Optional<Table> old, Place.Open place) {
    Table heir = place.table().orElseThrow();
    UnaryOperator<Spot> spots =
        spot -> {
          List<String> path =
              old.map(table -> Spots.shown(table, spot)).orElseGet(() -> Spots.lastPath(spot));
          return new Spot(heir.fieldId(path).orElse(0), Spots.text(path));
        };
    UnaryOperator<String> texts =
        encoded -> {
          RuleText text = RuleText.decode(encoded);
          return text.movedTo(
                  id ->
                      heir.fieldId(
                          old.flatMap(table -> table.pathOf(id))
                              .orElseGet(() -> List.of(requireNonNull(text.columns().get(id))))))
              .encode();
        };
    Guards guards = place.guards();
    if (theirs.rowSecurity() && !guards.rowSecurity()) {
      List<Policy> policies =
          theirs.policies().stream()
              .map(
                  policy ->
                      new Policy(
                          policy.name(),
                          policy.restrictive(),
                          policy.action(),
                          policy.roles(),
                          policy.using().map(texts),
                          policy.check().map(texts)))
              .toList();
      policies.forEach(policy -> requireColumns(policy, heir));
      guards = new Guards(true, policies, guards.masks(), guards.labels());
    }
    for (Mask mask : theirs.masks()) {
      Spot spot = spots.apply(mask.spot().orElseThrow());
      if (guards.masks().stream()
          .noneMatch(
              own -> Spots.shown(heir, own.spot().orElseThrow()).equals(Spots.lastPath(spot)))) {
        String name = mask.name();
        while (guards.mask(name).isPresent()) {
          name += "_";
        }
        guards =
            guards.with(
                new Mask(name, Optional.of(spot), mask.except(), texts.apply(mask.expression())));
      }
    }
    return guards.withLabels(
        Stream.concat(
            guards.labels().stream(),
            theirs.labels().stream()
                .map(
                    label ->
                        new Label(spots.apply(label.spot()), label.name(), label.followed()))));
  }

  private static void requireColumns(Policy policy, Table heir) {
    policy
        .expressions()
        .flatMap(text -> RuleText.decode(text).columns().entrySet().stream())
        .filter(column -> column.getKey() < 0)
        .findFirst()
        .ifPresent(
            column -> {
              throw new TarnException(
                      ErrorCode.DEPENDENT_OBJECTS,
                      "a table cannot take the name \"%s\" without the column \"%s\", which policy \"%s\" of its last holder reads",
                      heir.entry().name(),
                      column.getValue(),
                      policy.name())
                  .withHint("Give it that column, or row security of its own.");
            });
  }
}
