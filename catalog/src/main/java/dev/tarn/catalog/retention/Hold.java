package dev.tarn.catalog.retention;

import dev.tarn.catalog.Attachment;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Sql;
import dev.tarn.catalog.pipeline.PipelineId;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * A pipeline's position in main's history, which commits with the pipeline's data and replaces its
 * earlier one. Unlike a {@link Pin} it keeps every later version too, but only of its objects, and
 * only once one of them has changed. So an idle pipeline keeps nothing and never falls behind.
 *
 * @param commit one of main that the writer's reading has leased, such as its snapshot
 * @param keep for how long after the first unread change
 */
public record Hold(PipelineId pipeline, Set<ObjectId> objects, CommitId commit, Duration keep)
    implements Attachment {
  public static final Duration USUAL_KEEP = Duration.ofDays(14);

  @Override
  public void write(Sql sql, CommitId made) {
    write(sql);
  }

  /** For a step that has no data, and so needs no commit. */
  public void write(Sql sql) {
    sql.defer("DELETE FROM holds WHERE pipeline_id = ?", pipeline.value());
    for (ObjectId object : objects) {
      sql.append(
          "holds",
          pipeline.value(),
          object.value(),
          commit.value(),
          TimeUnit.MICROSECONDS.convert(keep),
          null);
    }
  }
}
