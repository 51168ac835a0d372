package dev.tarn.pipeline.pipe;

import static java.util.stream.Collectors.joining;

import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.pipeline.PipeFile;
import dev.tarn.catalog.pipeline.PipeFiles;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.catalog.pipeline.Progress;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Resources;
import dev.tarn.engine.copy.Inbox;
import dev.tarn.files.Scratch;
import dev.tarn.pipeline.define.Specs;
import dev.tarn.pipeline.run.Assignment;
import dev.tarn.pipeline.run.OwnerSession;
import dev.tarn.pipeline.run.Worker;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Runs one pipe. Each step polls if that is due, and loads one batch of files. */
final class PipeWorker implements Worker {
  /** The id of the table that was loaded last, by which it is known after a rename. */
  static final String TABLE = "table";

  private static final String RETRIES = "retries";

  /**
   * Failures that one file may cause without being bad. It is tried again, and the others go on.
   */
  private static final Set<ErrorCode> DOUBTFUL =
      EnumSet.of(
          ErrorCode.OUT_OF_MEMORY,
          ErrorCode.LIMIT_EXCEEDED,
          ErrorCode.CANCELED,
          ErrorCode.INTERNAL);

  private final Assignment assignment;
  private final Resources lake;
  private final PipeSpec spec;
  private final PipeFiles files;
  private final Scout scout;
  private @Nullable Inbox inbox;
  private long rulesVersion;
  private long pollAt = System.nanoTime();

  PipeWorker(Assignment assignment) {
    this.assignment = assignment;
    lake = assignment.lake().resources();
    spec = Specs.read(assignment.pipeline().spec(), PipeSpec.class);
    files = new PipeFiles(lake.catalog().pipelines(), assignment.pipeline().id());
    scout = new Scout(assignment, spec, files);
    retryIfAsked();
  }

  private void retryIfAsked() {
    Progress progress = assignment.progress();
    String asked = Long.toString(spec.retries());
    if (!progress.before().getOrDefault(RETRIES, "0").equals(asked)) {
      files.retry(now(), assignment.fences());
      assignment.advance(progress.with(RETRIES, asked));
    }
  }

  @Override
  public Duration step() {
    Inbox open = inbox();
    if (System.nanoTime() - pollAt >= 0) {
      boolean more = scout.poll(open, now());
      pollAt = System.nanoTime() + (more ? 0 : spec.poll().toNanos());
    }
    List<PipeFile> due = files.due(now(), Intake.MOST_FILES);
    if (!due.isEmpty()) {
      try (Scratch scratch = new Scratch(lake.scratch())) {
        load(new Intake(assignment, open, spec.settle()).take(due, files, scratch));
      }
    }
    Duration untilPoll = Duration.ofNanos(pollAt - System.nanoTime());
    return files
        .nextDue()
        .map(time -> Duration.between(now(), time))
        .filter(wait -> wait.compareTo(untilPoll) < 0)
        .orElse(untilPoll);
  }

  /**
   * Polls are no statements, since each would be audited. They follow the owner's rights all the
   * same.
   */
  private Inbox inbox() {
    long version = lake.catalog().access().version();
    if (inbox == null || version != rulesVersion) {
      close();
      inbox =
          Inbox.open(lake, this::ownersRights, spec.copy().pattern(), assignment.cancellation());
      rulesVersion = version;
    }
    return inbox;
  }

  private Rights ownersRights() {
    Pipeline pipe = assignment.pipeline();
    Rules rules = lake.catalog().access().current();
    return Rights.ofOwner(
        lake.catalog(),
        rules,
        rules.role(rules.acl(pipe.securable()).owner()).orElseThrow(pipe::changed));
  }

  private void load(List<Intake.Copy> batch) {
    if (!batch.isEmpty()) {
      try (OwnerSession session = assignment.session(Map.of("TimeZone", spec.timeZone()))) {
        load(session, batch);
      }
    }
  }

  /** A batch that fails is halved, until each file is either loaded or shown to fail by itself. */
  private void load(OwnerSession session, List<Intake.Copy> batch) {
    List<TarnException> faults = new ArrayList<>();
    try {
      session.perform(
          label(),
          context -> {
            long rows =
                spec.copy()
                    .load(context, batch.stream().map(Intake.Copy::source).toList(), faults::add);
            context
                .transaction()
                .attach(
                    files.loading(batch.stream().map(Intake.Copy::file).toList(), now()), Set.of());
            noteTable(context);
            return rows;
          });
    } catch (TarnException failure) {
      assignment.cancellation().check();
      if (faults.isEmpty() && !DOUBTFUL.contains(failure.code())) {
        throw failure;
      } else if (batch.size() > 1) {
        load(session, batch.subList(0, batch.size() / 2));
        load(session, batch.subList(batch.size() / 2, batch.size()));
      } else {
        PipeFile file = batch.get(0).file();
        files.update(
            List.of(
                faults.isEmpty()
                    ? Intake.hindered(file, failure, now())
                    : Intake.setAside(assignment.pipeline(), file, failure, now())),
            List.of(),
            assignment.fences());
      }
    }
  }

  private void noteTable(Context context) {
    Progress progress = assignment.progress();
    spec.tableId(context)
        .filter(id -> !id.equals(progress.before().get(TABLE)))
        .ifPresent(id -> context.transaction().attach(progress.with(TABLE, id), Set.of()));
  }

  private String label() {
    return "COPY "
        + spec.copy().table().stream().map(Quoting::identifierIfNeeded).collect(joining("."))
        + " FROM "
        + Quoting.literal(spec.copy().pattern());
  }

  private Instant now() {
    return lake.clock().instant();
  }

  @Override
  public void close() {
    try (Inbox unused = inbox) {
      inbox = null;
    }
  }
}
