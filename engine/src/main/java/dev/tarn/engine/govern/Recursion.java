package dev.tarn.engine.govern;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.guard.Guards;
import dev.tarn.catalog.guard.Mask;
import dev.tarn.catalog.guard.Policy;
import dev.tarn.catalog.guard.Subject;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.context.Context;
import dev.tarn.table.View;
import dev.tarn.table.Warehouse;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Refuses rules under which reading a table would take reading it first. */
public final class Recursion {
  private final Rules rules;
  private final Function<ObjectId, Optional<View>> viewsOfMain;

  private Recursion(Rules rules, Function<ObjectId, Optional<View>> viewsOfMain) {
    this.rules = rules;
    this.viewsOfMain = viewsOfMain;
  }

  /** Of the transaction's rules, as they are now. */
  public static Recursion of(Context context) {
    MainObjects main = MainObjects.of(context);
    return new Recursion(
        context.rules(), id -> main.live(id).filter(Recursion::isView).map(main::view));
  }

  /** For a change that no session makes. */
  public static Recursion of(Warehouse warehouse, Rules rules) {
    Catalog catalog = warehouse.catalog();
    Namespace main = catalog.at(catalog.refs().find(Ref.MAIN).orElseThrow().commit());
    return new Recursion(rules, id -> main.live(id).filter(Recursion::isView).map(warehouse::view));
  }

  /** Checks the transaction's rules, after those of {@code place} have changed. */
  static void refuse(Place.Open place) {
    if (of(place.context()).leads(place.subject(), place.subject())) {
      throw new TarnException(
              ErrorCode.INVALID_OBJECT_DEFINITION,
              "infinite recursion detected in the rules of %s",
              place.title())
          .withHint("A rule's subquery passes the rules of the tables that it reads.");
    }
  }

  /** Whether the label's rules read the table, so that it cannot have the label. */
  public boolean wouldComeOf(String label, ObjectId table) {
    return leads(new Subject.OfLabel(label), new Subject.OfTable(table));
  }

  private boolean leads(Subject from, Subject to) {
    Set<Subject> seen = new HashSet<>();
    for (Deque<Subject> waiting = new ArrayDeque<>(next(from)); !waiting.isEmpty(); ) {
      Subject subject = waiting.pop();
      if (subject.equals(to)) {
        return true;
      } else if (seen.add(subject)) {
        waiting.addAll(next(subject));
      }
    }
    return false;
  }

  private static boolean isView(Entry entry) {
    return entry.kind() == Entry.Kind.VIEW;
  }

  /**
   * Those whose rules are passed on the way to this one's rows. A view goes by a table's subject.
   */
  private List<Subject> next(Subject subject) {
    Guards guards = Guards.of(rules, subject);
    Stream<String> expressions =
        Stream.concat(
            guards.policies().stream()
                .filter(policy -> guards.rowSecurity() && policy.isFor(Policy.Action.SELECT))
                .flatMap(policy -> policy.using().stream()),
            guards.masks().stream().map(Mask::expression));
    Stream<ObjectId> viewed =
        subject instanceof Subject.OfTable table
            ? viewsOfMain.apply(table.table()).stream().flatMap(view -> view.reads().stream())
            : Stream.empty();
    return Stream.<Subject>concat(
            Stream.concat(expressions.map(RuleText::decode).flatMap(RuleText::reads), viewed)
                .map(Subject.OfTable::new),
            guards.labels().stream().map(label -> new Subject.OfLabel(label.name())))
        .toList();
  }
}
