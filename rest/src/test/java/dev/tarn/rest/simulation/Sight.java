package dev.tarn.rest.simulation;

import dev.tarn.rest.simulation.ModelLake.Version;
import dev.tarn.rest.simulation.ModelTable.Event;
import dev.tarn.rest.simulation.Origin.Kind;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What the seeds must between them come upon, for their agreement with the model to mean much. */
enum Sight {
  MERGE,
  PICK,
  REVERT,
  RESTORE,
  NOTHING_NEW,
  NOTHING_CHANGED,
  MERGE_OF_NO_CHANGE,
  MERGE_AT_AN_EARLIER_COMMIT,
  MERGE_AFTER_A_MERGE,
  MERGE_AFTER_A_PICK,
  MERGE_OF_CROSSED_BRANCHES,
  MERGE_FROM_AN_EXPIRED_BASE,
  MERGE_PAST_A_DROPPED_BRANCH,
  MERGE_BESIDE_A_COMMIT,
  COMMIT_OF_A_TRANSACTION,
  BOTH_CHANGED_KEYED_ROWS,
  BOTH_CHANGED_KEYLESS_ROWS,
  BOTH_CHANGED_FORMAT_2,
  BOTH_CHANGED_FORMAT_3,
  COLUMNS_MERGED,
  ONE_OF_EQUAL_ROWS_REMOVED,
  SOURCE_KEPT,
  TARGET_KEPT,
  ROW_CONFLICT,
  KEY_CONFLICT,
  DUPLICATE_KEY_CONFLICT,
  DROPPED_CONFLICT,
  REPLACED_CONFLICT,
  DEFINITION_CONFLICT,
  CROSSED_BASES_CONFLICT,
  REPEAT_REFUSED,
  DRY_RUN_CLEAN,
  DRY_RUN_WITH_CONFLICTS,
  FAULT;

  /** What a statement showed that ended as forecast. */
  static Set<Sight> of(Forecast forecast, Keep keep, boolean committed, ModelLake model) {
    Kind kind = forecast.origin().kind();
    if (forecast.merge().isEmpty()) {
      return Set.of(kind == Kind.MERGE ? CROSSED_BASES_CONFLICT : REPEAT_REFUSED);
    }
    LakeMerge merge = forecast.merge().get();
    Set<Sight> sights = EnumSet.noneOf(Sight.class);
    for (String conflict : merge.kinds()) {
      sights.add(valueOf(conflict.toUpperCase(Locale.ROOT).replace(' ', '_') + "_CONFLICT"));
    }
    if (sights.isEmpty() && !committed) {
      sights.add(kind == Kind.MERGE ? NOTHING_NEW : NOTHING_CHANGED);
    } else if (committed) {
      sights.add(valueOf(kind.name()));
      if (merge.settled()) {
        sights.add(valueOf(keep + "_KEPT"));
      }
      if (kind == Kind.MERGE) {
        ofHistory(forecast, model, sights);
      }
    }
    return sights;
  }

  private static void ofHistory(Forecast forecast, ModelLake model, Set<Sight> sights) {
    Version head = forecast.head();
    Past ours = Past.of(head);
    Past theirs = Past.of(forecast.origin().of());
    List<Version> bases = ours.latestSharedWith(theirs);
    Version base = bases.get(0);
    LakeMerge merge = forecast.merge().orElseThrow();
    Map.of(
            MERGE_OF_NO_CHANGE,
            !merge.changes(head),
            MERGE_AFTER_A_MERGE,
            !head.ancestry().contains(base) || !forecast.origin().of().ancestry().contains(base),
            MERGE_AFTER_A_PICK,
            !ours.changesSharedWith(theirs).isEmpty(),
            MERGE_OF_CROSSED_BRANCHES,
            bases.size() > 1,
            MERGE_FROM_AN_EXPIRED_BASE,
            !model.retains(base),
            MERGE_PAST_A_DROPPED_BRANCH,
            theirs.commits().stream()
                .anyMatch(each -> !ours.commits().contains(each) && !model.hasRef(each.branch())))
        .forEach(
            (sight, seen) -> {
              if (seen) {
                sights.add(sight);
              }
            });
    for (ModelTable result : merge.over(head.tables()).values()) {
      head.table(result.name())
          .filter(before -> !TableMerge.same(base.table(result.name()), Optional.of(before)))
          .filter(before -> !before.has(Event.CREATED, result))
          .ifPresent(before -> ofChangedTable(before, result, sights));
    }
  }

  private static void ofChangedTable(ModelTable before, ModelTable after, Set<Sight> sights) {
    List<String> lines = before.linesFilledTo(after);
    if (!lines.equals(after.lines())) {
      sights.add(after.keyed() ? BOTH_CHANGED_KEYED_ROWS : BOTH_CHANGED_KEYLESS_ROWS);
      sights.add(valueOf("BOTH_CHANGED_FORMAT_" + after.format()));
    }
    if (!before.fields().equals(after.fields())) {
      sights.add(COLUMNS_MERGED);
    }
    if (RowMerge.minus(lines, after.lines()).stream().anyMatch(after.lines()::contains)) {
      sights.add(ONE_OF_EQUAL_ROWS_REMOVED);
    }
  }
}
