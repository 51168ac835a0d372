package dev.tarn.engine.system.lake;

import static dev.tarn.common.SqlType.Simple.BIGINT;
import static dev.tarn.common.SqlType.Simple.TEXT;
import static dev.tarn.common.SqlType.Simple.TIMESTAMPTZ;
import static dev.tarn.engine.system.inventory.SchemaName.SYS;

import dev.tarn.catalog.purge.Purge;
import dev.tarn.engine.system.declare.Declaration;
import java.util.List;
import java.util.stream.Stream;

/** {@code sys.purges}, whose rows only superusers see. It never shows a condition. */
public final class PurgeRelation {
  private PurgeRelation() {}

  public static List<Declaration<?, ?>> all() {
    return List.of(
        Declaration.of(
                SYS,
                "purges",
                15310,
                lake ->
                    lake.rights().isSuperuser()
                        ? lake.context().lake().catalog().purges().all().stream()
                        : Stream.<Purge>empty())
            .column("purge_id", BIGINT, Purge::id)
            .column("tables", TEXT, Purge::tableNames)
            .column(
                "state", TEXT, purge -> purge.finishedAt().isPresent() ? "finished" : "unfinished")
            .column("row_count", BIGINT, Purge::rows)
            .column("requested_by", TEXT, Purge::requestedBy)
            .column("started_at", TIMESTAMPTZ, Purge::startedAt)
            .column("finished_at", TIMESTAMPTZ, Purge::finishedAt));
  }
}
