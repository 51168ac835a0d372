package dev.tarn.rest.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.rest.simulation.ModelLake.Version;
import dev.tarn.rest.simulation.Origin.Kind;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What the model says of a merge, pick, revert or restore on one head.
 *
 * @param merge absent if it is refused before anything is compared
 * @param commits whether it makes a commit if it goes through
 * @param excuses errors that it may meet even so
 */
record Forecast(
    Origin origin, Version head, Optional<LakeMerge> merge, boolean commits, Set<String> excuses) {
  static final String REFUSED = "55000";
  static final String DUPLICATE = "23505";

  static Forecast ofMerge(Version source, Version head, Keep keep) {
    Past ours = Past.of(head);
    Past theirs = Past.of(source);
    return new Forecast(
        new Origin(Kind.MERGE, source),
        head,
        ours.baseWith(theirs).map(base -> LakeMerge.of(base, source.tables(), head.tables(), keep)),
        !ours.commits().containsAll(theirs.commits()),
        Set.of());
  }

  static Forecast ofPick(Origin origin, Version head, Keep keep, boolean again) {
    Version commit = origin.of();
    boolean picksAMerge =
        origin.kind() == Kind.PICK
            && commit.from(Kind.MERGE).isPresent()
            && !Past.of(head).commits().contains(commit);
    boolean repeats = origin.withCarried().stream().anyMatch(change -> stands(change, head));
    LakeMerge merge =
        origin.mergeInto(
            head.tables(), keep, origin.kind() == Kind.PICK ? Purpose.BRING : Purpose.UNDO);
    return new Forecast(
        origin,
        head,
        Optional.of(merge).filter(unused -> again || !(repeats || picksAMerge)),
        merge.changes(head),
        Set.of());
  }

  /** Whether the branch has had this change, and nothing has undone it since. */
  private static boolean stands(Origin change, Version head) {
    Version commit = change.of();
    boolean reverts = change.kind() == Kind.REVERT;
    Optional<Version> latest = Optional.empty();
    boolean stands = false;
    for (Version later : Past.of(head).commits().tailSet(commit, true)) {
      Optional<Past> restored = later.from(Kind.RESTORE).map(Past::of);
      List<Version> undone =
          later.carried().stream()
              .filter(each -> each.kind() == Kind.REVERT)
              .map(Origin::of)
              .toList();
      if (later.makes(change)
          || (reverts
              && undone.stream()
                  .anyMatch(each -> brought(each, commit) || brought(commit, each)))) {
        latest = Optional.of(later);
        stands = true;
      } else if (restored.isPresent()) {
        Past before = Past.of(later.parent().orElseThrow());
        if (reverts && before.has(commit) && !restored.get().has(commit)) {
          stands = true;
        } else if (before.has(latest.orElse(commit))) {
          stands = latest.filter(restored.get()::has).isPresent();
        }
      } else if (later.carried().contains(new Origin(reverts ? Kind.PICK : Kind.REVERT, commit))
          || latest
              .filter(
                  by ->
                      undone.stream()
                          .anyMatch(each -> each.commit() == by.commit() || brought(each, by)))
              .isPresent()) {
        stands = false;
      }
    }
    return stands;
  }

  /** Whether a commit is the merge by which another came to its branch. */
  private static boolean brought(Version merge, Version commit) {
    return merge.from(Kind.MERGE).filter(source -> Past.of(source).has(commit)).isPresent()
        && !Past.of(merge.parent().orElseThrow()).has(commit);
  }

  static Forecast ofRestore(Version version, Version head) {
    SortedMap<String, TableMerge> tables = new TreeMap<>();
    Stream.concat(version.tables().keySet().stream(), head.tables().keySet().stream())
        .forEach(
            name -> tables.put(name, TableMerge.inPlaceOf(version.table(name), head.table(name))));
    LakeMerge merge = new LakeMerge(tables);
    return new Forecast(
        new Origin(Kind.RESTORE, version), head, Optional.of(merge), merge.changes(head), Set.of());
  }

  /** Its change laid over a later head, unless it has none to commit. */
  Optional<Forecast> committedOn(Version later) {
    if (later.commit() == head.commit()) {
      return Optional.of(this);
    }
    return merge
        .filter(unused -> allows("", true))
        .map(
            made ->
                LakeMerge.of(
                    head.tables(),
                    made.over(head.tables()),
                    later.tables(),
                    Keep.NEITHER,
                    Purpose.REBASE))
        .map(laid -> new Forecast(origin, later, Optional.of(laid), true, excuses));
  }

  Forecast excusing(Set<String> codes) {
    Set<String> all = new HashSet<>(excuses);
    all.addAll(codes);
    return new Forecast(origin, head, merge, commits, all);
  }

  /** The SQLSTATE with which it must fail, or nothing. */
  String code() {
    if (merge.isEmpty()) {
      return REFUSED;
    }
    Set<String> kinds = merge.get().kinds();
    return kinds.isEmpty()
        ? ""
        : kinds.equals(Set.of(RowMerge.DUPLICATE)) ? DUPLICATE : Reply.CONFLICT;
  }

  /** A settled conflict may put a row in the place of an equal one, and so make a commit. */
  boolean allows(String code, boolean committed) {
    return excuses.contains(code)
        || (code().equals(code)
            && (!code.isEmpty()
                || commits == committed
                || (committed && merge.orElseThrow().settled())));
  }

  /** Holds the objects, kinds and counts that a dry run lists to the model's. */
  void checkDryRun(List<String> rows) {
    List<String> listed = new ArrayList<>();
    Set<String> clashing = new HashSet<>();
    merge
        .orElseThrow()
        .tables()
        .forEach(
            (name, table) -> {
              if (table.conflicts().containsKey(TableMerge.DEFINITION)
                  && table.result().isEmpty()) {
                clashing.add(name);
              }
            });
    for (String row : rows) {
      List<String> cells = List.of(row.split("\\|", -1));
      String table = cells.get(0).substring("public.".length());
      boolean ofRows = RowMerge.KINDS.contains(cells.get(1));
      // Under columns that do not combine, the model cannot compare rows.
      if (!(ofRows && clashing.contains(table))) {
        listed.add(describe(table, cells.get(1), ofRows ? Integer.parseInt(cells.get(2)) : 0));
      }
    }
    assertThat(listed.stream().distinct())
        .as("the conflicts in %s", rows)
        .containsExactlyInAnyOrderElementsOf(conflicts());
  }

  private static String describe(String table, String kind, int rows) {
    return "%s: %s (%d rows)".formatted(table, kind, rows);
  }

  private List<String> conflicts() {
    return merge.orElseThrow().tables().entrySet().stream()
        .flatMap(
            table ->
                table.getValue().conflicts().entrySet().stream()
                    .map(
                        conflict ->
                            describe(
                                table.getKey(), conflict.getKey(), conflict.getValue().size())))
        .sorted()
        .toList();
  }

  @Override
  public String toString() {
    return "%s of %s on %s: %s"
        .formatted(
            origin.kind(),
            origin.of(),
            head,
            code().isEmpty()
                ? "commits " + commits
                : code() + merge.map(unused -> " " + conflicts()).orElse(""));
  }
}
