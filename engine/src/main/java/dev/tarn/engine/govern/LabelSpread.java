package dev.tarn.engine.govern;

import static java.util.stream.Collectors.joining;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.guard.Subject;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Notice;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.lineage.Descendants;
import dev.tarn.engine.lineage.GainedLabels;
import dev.tarn.table.Table;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Takes the labels that a column is given to the columns that were made of it before. */
final class LabelSpread {
  private static final int MOST_LISTED = 20;

  private final Context context;
  private final Set<String> labels;
  private final Set<String> ofOthers = new TreeSet<>();
  private final Set<String> recursive = new TreeSet<>();

  LabelSpread(Context context, Set<String> labels) {
    this.context = context;
    this.labels = labels;
  }

  /** Stored lineage knows only whole columns, so a field's labels go wherever its column went. */
  void from(Table table, List<String> path) {
    int column = table.fieldId(path.subList(0, 1)).orElseThrow();
    Descendants descendants =
        new Descendants(context, new Descendants.Field(table.entry().id(), column));
    descendants.found().forEach(this::reach);
    context.session().trace(context.session().lineage().labelling(descendants.fields(), labels));
    warn(ofOthers, "in tables that you do not own");
    warn(recursive, "in tables that a label's own rules read");
  }

  private void reach(Descendants.Found column) {
    Entry entry = column.table().entry();
    String table = column.schema() + "." + entry.name();
    String name = table + "." + String.join(".", column.path());
    GainedLabels gains = new GainedLabels(column.table());
    gains.add(column.path(), labels);
    Rules before = context.rules();
    Optional<Rules> after = gains.gainedIn(before);
    if (after.isEmpty()) {
      return;
    } else if (!context.rights().owns(entry)) {
      if (context.rights().mayKnow(entry)) {
        ofOthers.add(name);
      }
      return;
    }
    context.change(after.get());
    if (isRecursive(column.table())) {
      context.change(before);
      recursive.add(name);
    } else {
      gains.described(before, table).forEach(gain -> context.notice(Notice.of(gain)));
    }
  }

  private boolean isRecursive(Table table) {
    try {
      Recursion.refuse(
          new Place.Open(
              context,
              new Subject.OfTable(table.entry().id()),
              Optional.of(table),
              table.entry().name()));
      return false;
    } catch (TarnException refusal) {
      if (refusal.code() != ErrorCode.INVALID_OBJECT_DEFINITION) {
        throw refusal;
      }
      return true;
    }
  }

  private void warn(Set<String> columns, String where) {
    if (!columns.isEmpty()) {
      context.notice(
          new Notice(
              Notice.Severity.WARNING,
              "01000",
              "%s did not follow into derived columns %s: %s%s"
                  .formatted(
                      GainedLabels.named(labels),
                      where,
                      columns.stream().limit(MOST_LISTED).collect(joining(", ")),
                      columns.size() > MOST_LISTED
                          ? " and " + (columns.size() - MOST_LISTED) + " more"
                          : "")));
    }
  }
}
