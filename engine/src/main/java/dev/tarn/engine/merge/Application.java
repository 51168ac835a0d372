package dev.tarn.engine.merge;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.ddl.Dependents;
import dev.tarn.engine.govern.Succession;
import dev.tarn.table.Graft;
import dev.tarn.table.Table;
import dev.tarn.table.Transaction;
import dev.tarn.table.View;
import dev.tarn.table.merge.Merge;
import dev.tarn.table.merge.Step;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Makes a planned merge, under all that would hold for statements that made the same changes. */
record Application(Context context, Merge merge) {
  void run() {
    Transaction transaction = context.transaction();
    List<Step> steps = merge.steps();
    new ObjectRights(context, merge).require();
    Map<ObjectId, Table> before = new HashMap<>();
    changing(Entry.Kind.TABLE).forEach(entry -> before.put(entry.id(), transaction.table(entry)));
    Map<Entry, View> views = new LinkedHashMap<>();
    changing(Entry.Kind.VIEW).forEach(entry -> views.put(entry, transaction.view(entry)));
    merge.applyTo(transaction);
    ViewRights viewRights = new ViewRights(context);
    views.forEach(
        (entry, view) -> viewRights.requireChange(entry, view, transaction.view(live(entry))));
    for (Step step : steps) {
      Table earlier = before.get(step.after().id());
      if (earlier != null) {
        checkTable(step, earlier, transaction.table(step.after()));
      }
    }
    steps.stream().filter(step -> step.after().live()).forEach(this::keepRules);
    steps.stream().filter(step -> step.after().live()).forEach(this::keepViews);
    steps.stream()
        .filter(step -> step.before().isEmpty() && step.after().kind() == Entry.Kind.VIEW)
        .forEach(step -> viewRights.requireArrival(live(step.after())));
  }

  /** The target's objects that stay, and whose content changes. */
  private Stream<Entry> changing(Entry.Kind kind) {
    return merge.steps().stream()
        .filter(step -> step.after().live() && step.content() != Step.Content.SAME)
        .flatMap(step -> step.before().stream())
        .filter(entry -> entry.kind() == kind);
  }

  private Entry live(Entry entry) {
    return context.transaction().namespace().live(entry.id()).orElseThrow();
  }

  private void checkTable(Step step, Table before, Table after) {
    if (step.content() == Step.Content.ROWS) {
      if (!RowRights.areUnlimited(context, before.entry())) {
        new RowRights(context, before).require(step.removedRows(), Graft.gained(before, after));
      }
    } else if (step.content() == Step.Content.DEFINITION) {
      Succession.requirePolicyColumns(context.rules(), before, after);
    } else if (!before.generation().equals(after.generation())) {
      Succession.replaced(context, before, after);
    }
  }

  /**
   * A rule may have come to the old holder of a name since the source gave that name to another.
   */
  private void keepRules(Step step) {
    if (step.after().kind() != Entry.Kind.TABLE) {
      return;
    } else if (step.renames()) {
      Succession.renamed(context, step.after());
    } else if (step.before().isEmpty()) {
      Succession.created(context, step.after());
    }
  }

  /** A view's columns take the types that the merged tables give them. */
  private void keepViews(Step step) {
    boolean redefined = step.content().compareTo(Step.Content.ROWS) > 0;
    if (redefined && step.after().kind() == Entry.Kind.VIEW) {
      Dependents.checkItself(context, step.after().id());
    }
    if (redefined && step.before().isPresent() && step.after().kind() != Entry.Kind.SCHEMA) {
      Dependents.check(context, step.before(), false);
    }
  }
}
