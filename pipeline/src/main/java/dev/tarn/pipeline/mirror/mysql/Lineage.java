package dev.tarn.pipeline.mirror.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import dev.tarn.pipeline.mirror.source.Followed;
import dev.tarn.pipeline.mirror.source.MirrorName;
import dev.tarn.pipeline.mirror.source.SourceTable;
import dev.tarn.pipeline.run.Halt;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Tells which column of a new copy is which of the mirror's. MySQL has no ids for columns, and what
 * is excluded or masked must stay so. So each ALTER TABLE since the known shape is read from the
 * log, and the mirror halts if they do not account for the columns that the table has now.
 */
record Lineage(
    Server server, MirrorName mirror, List<SourceTable> known, Function<SourceTable, Past> pasts) {
  /** Gives the shapes, which are as of {@code end}, the ids of their columns. */
  List<SourceTable> identify(List<SourceTable> present, Place end) {
    Map<String, Lineup> lineups = known.stream().collect(toMap(SourceTable::id, Lineup::new));
    Map<Place, Boolean> kept = new HashMap<>();
    List<Followed> traced = new ArrayList<>();
    for (SourceTable table : known) {
      Notes.of(table)
          .listedAt()
          .or(() -> pasts.apply(table).followedTo().map(Place::of))
          .filter(
              since ->
                  since.order() < end.order()
                      && kept.computeIfAbsent(since, new LogFiles(server)::has))
          .ifPresent(since -> traced.add(new Followed(table, since.position())));
    }
    new AlterLog(server)
        .read(
            traced,
            end,
            (table, clauses) -> requireNonNull(lineups.get(table.id())).alter(clauses));
    return present.stream()
        .map(table -> identify(table, requireNonNull(lineups.get(table.id()))))
        .toList();
  }

  /** A rename leaves a column in its place, so one that the log lacks shows in the order too. */
  private SourceTable identify(SourceTable table, Lineup lineup) {
    List<String> expected = lineup.names();
    List<String> found = new Lineup(table).names();
    boolean onlyAddedOrDropped = isWithin(expected, found) || isWithin(found, expected);
    if (Collections.indexOfSubList(found, expected) == 0
        || (onlyAddedOrDropped && pasts.apply(table).asked())) {
      return lineup.identify(table);
    }
    TarnException doubt =
        new TarnException(
            ErrorCode.WRONG_STATE,
            "cannot tell which column of %s is which: it has (%s), and the binary log accounts for (%s)",
            table.title(),
            String.join(", ", found),
            String.join(", ", expected));
    String alter = "ALTER MIRROR " + Quoting.identifierIfNeeded(mirror.shown());
    throw new Halt(
        doubt.withHint(
            "%sOn the source, give the columns those names in that order again, and run %s RESUME. Or run %s DROP TABLE %s, and add it anew with the EXCEPT and the masks that it now needs.",
            onlyAddedOrDropped
                ? "If none was renamed, run "
                    + mirror.resync()
                    + " TABLE "
                    + table.title()
                    + ". Else there are two ways. "
                : "",
            alter,
            alter,
            table.title()));
  }

  private static boolean isWithin(List<String> some, List<String> all) {
    return all.stream().filter(some::contains).toList().equals(some);
  }
}
