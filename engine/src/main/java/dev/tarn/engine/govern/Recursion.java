package dev.tarn.engine.govern;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.guard.Guards;
import dev.tarn.catalog.guard.Mask;
import dev.tarn.catalog.guard.Policy;
import dev.tarn.catalog.guard.Subject;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.context.Context;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Refuses rules under which reading a table would take reading it first. */
final class Recursion {
  private Recursion() {}

  /** Checks the transaction's rules, after those of {@code place} have changed. */
  static void refuse(Place.Open place) {
    Context context = place.context();
    MainObjects main = MainObjects.of(context);
    Set<Subject> seen = new HashSet<>();
    for (Deque<Subject> waiting = new ArrayDeque<>(next(main, place.subject()));
        !waiting.isEmpty(); ) {
      Subject subject = waiting.pop();
      if (subject.equals(place.subject())) {
        throw new TarnException(
                ErrorCode.INVALID_OBJECT_DEFINITION,
                "infinite recursion detected in the rules of %s",
                place.title())
            .withHint("A rule's subquery passes the rules of the tables that it reads.");
      } else if (seen.add(subject)) {
        waiting.addAll(next(main, subject));
      }
    }
  }

  /**
   * Those whose rules are passed on the way to this one's rows. A view goes by a table's subject.
   */
  private static List<Subject> next(MainObjects main, Subject subject) {
    Guards guards = Guards.of(main.context().rules(), subject);
    Stream<String> expressions =
        Stream.concat(
            guards.policies().stream()
                .filter(policy -> guards.rowSecurity() && policy.isFor(Policy.Action.SELECT))
                .flatMap(policy -> policy.using().stream()),
            guards.masks().stream().map(Mask::expression));
    Stream<ObjectId> viewed =
        subject instanceof Subject.OfTable table
            ? main.live(table.table()).filter(entry -> entry.kind() == Entry.Kind.VIEW).stream()
                .flatMap(entry -> main.view(entry).reads().stream())
            : Stream.empty();
    return Stream.<Subject>concat(
            Stream.concat(expressions.map(RuleText::decode).flatMap(RuleText::reads), viewed)
                .map(Subject.OfTable::new),
            guards.labels().stream().map(label -> new Subject.OfLabel(label.name())))
        .toList();
  }
}
