package dev.tarn.rest.simulation;

import static java.util.stream.Collectors.toSet;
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
    Version parent = commit.parent().orElseThrow();
    boolean picksAMerge =
        origin.kind() == Kind.PICK
            && commit.from(Kind.MERGE).isPresent()
            && !Past.of(head).commits().contains(commit);
    LakeMerge merge =
        origin.kind() == Kind.PICK
            ? LakeMerge.of(parent.tables(), commit.tables(), head.tables(), keep)
            : LakeMerge.of(commit.tables(), parent.tables(), head.tables(), keep, true);
    return new Forecast(
        origin,
        head,
        Optional.of(merge).filter(unused -> again || !(repeats(origin, head) || picksAMerge)),
        merge.changes(head),
        Set.of());
  }

  /** Whether the branch has had this change, and nothing since that could have undone it. */
  private static boolean repeats(Origin origin, Version head) {
    Optional<Version> by = Optional.empty();
    for (Version earlier : Past.of(head).commits()) {
      if (earlier.origin().equals(Optional.of(origin))
          || (origin.kind() == Kind.PICK && earlier.equals(origin.of()))) {
        by = Optional.of(earlier);
      } else if (earlier.from(Kind.RESTORE).isPresent()
          || earlier
              .from(Kind.PICK)
              .or(() -> earlier.from(Kind.REVERT))
              .equals(Optional.of(origin.of()))
          || earlier.from(Kind.REVERT).equals(by)) {
        by = Optional.empty();
      }
    }
    return by.isPresent();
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
                    head.tables(), made.over(head.tables()), later.tables(), Keep.NEITHER, true))
        .map(laid -> new Forecast(origin, later, Optional.of(laid), true, excuses));
  }

  Forecast excusing(Set<String> codes) {
    Set<String> all = new HashSet<>(excuses);
    all.addAll(codes);
    return new Forecast(origin, head, merge, commits, all);
  }

  /**
   * The tables whose new rows may not fit: the source has a column that the target lacks or has
   * narrower, and the model does not know whether it ever had it.
   */
  Set<String> misfits() {
    if (origin.kind() == Kind.RESTORE) {
      return Set.of();
    }
    Version source =
        origin.kind() == Kind.REVERT ? origin.of().parent().orElseThrow() : origin.of();
    SortedMap<String, ModelTable> merged =
        merge.map(found -> found.over(head.tables())).orElse(head.tables());
    return source.tables().values().stream()
        .filter(
            table -> merged.containsKey(table.name()) && !table.fitsInto(merged.get(table.name())))
        .map(ModelTable::name)
        .collect(toSet());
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
        || (code.equals(Reply.CONFLICT) && !misfits().isEmpty())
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
              if (table.conflicts().containsKey(TableMerge.DEFINITION)) {
                clashing.add(name);
              }
            });
    for (String row : rows) {
      List<String> cells = List.of(row.split("\\|", -1));
      String table = cells.get(0).substring("public.".length());
      boolean ofRows = RowMerge.KINDS.contains(cells.get(1));
      // Under columns that do not combine, the model cannot compare rows.
      if (ofRows
          ? !clashing.contains(table)
          : clashing.contains(table)
              || !cells.get(1).equals(TableMerge.DEFINITION)
              || !misfits().contains(table)) {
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
