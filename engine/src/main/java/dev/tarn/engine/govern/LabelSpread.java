package dev.tarn.engine.govern;

import static java.util.stream.Collectors.joining;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.access.Rules;
import dev.tarn.engine.Notice;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.lineage.Descendants;
import dev.tarn.engine.lineage.GainedLabels;
import dev.tarn.table.Table;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Takes the labels that a column is given to the columns that were made of it before. */
final class LabelSpread {
  private static final int MOST_LISTED = 20;

  private final Context context;
  private final Set<String> labels;
  private final Set<String> ofOthers = new TreeSet<>();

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
    warnOfOthers();
  }

  private void reach(Descendants.Found column) {
    Entry entry = column.table().entry();
    String table = column.schema() + "." + entry.name();
    String name = table + "." + String.join(".", column.path());
    GainedLabels gains = new GainedLabels(column.table());
    gains.add(column.path(), labels);
    Rules before = context.rules();
    if (context.rights().owns(entry)) {
      gains.leaveOffCircular(context);
      gains.gainedIn(before).ifPresent(context::change);
      gains.described(before, table).forEach(gain -> context.notice(Notice.of(gain)));
    } else if (context.rights().mayKnow(entry) && gains.gainedIn(before).isPresent()) {
      ofOthers.add(name);
    }
  }

  private void warnOfOthers() {
    if (!ofOthers.isEmpty()) {
      int unlisted = ofOthers.size() - MOST_LISTED;
      context.notice(
          new Notice(
              Notice.Severity.WARNING,
              "01000",
              "%s did not follow into derived columns in tables that you do not own: %s%s"
                  .formatted(
                      GainedLabels.named(labels),
                      ofOthers.stream().limit(MOST_LISTED).collect(joining(", ")),
                      unlisted > 0 ? " and " + unlisted + " more" : "")));
    }
  }
}
