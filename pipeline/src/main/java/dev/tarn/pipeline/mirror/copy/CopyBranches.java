package dev.tarn.pipeline.mirror.copy;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.common.Quoting;
import dev.tarn.pipeline.mirror.state.MirrorSpec;
import dev.tarn.pipeline.mirror.state.MirroredTable;
import dev.tarn.pipeline.run.Assignment;
import dev.tarn.pipeline.run.OwnerSession;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** The branches that hold a mirror's copies. */
public final class CopyBranches {
  private CopyBranches() {}

  /** It is closed to others, who could else merge or restore rows into a copy. */
  static Ref create(Assignment assignment) {
    String name = prefix(assignment.pipeline()) + UUID.randomUUID().toString().substring(0, 8);
    try (OwnerSession session = assignment.session(Map.of())) {
      session.execute(OwnerSession.statement("CREATE BRANCH " + Quoting.identifier(name)));
      session.execute(
          OwnerSession.statement(
              "REVOKE ALL ON BRANCH " + Quoting.identifier(name) + " FROM PUBLIC"));
    }
    return assignment.lake().resources().catalog().refs().find(name).orElseThrow();
  }

  /** Drops all but those with a copy of one of these tables. */
  public static void drop(Catalog catalog, Pipeline mirror, List<MirroredTable> tables) {
    Set<String> needed =
        tables.stream()
            .flatMap(table -> table.copy().stream())
            .map(MirroredTable.Copy::branch)
            .collect(toSet());
    String prefix = prefix(mirror);
    catalog.refs().all().stream()
        .filter(
            ref -> !ref.isTag() && ref.name().startsWith(prefix) && !needed.contains(ref.name()))
        .forEach(catalog.refs()::drop);
  }

  private static String prefix(Pipeline mirror) {
    return "mirror_" + MirrorSpec.of(mirror).token() + "_";
  }
}
