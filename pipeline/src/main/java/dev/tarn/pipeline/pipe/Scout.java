package dev.tarn.pipeline.pipe;

import static java.util.stream.Collectors.toMap;

import dev.tarn.catalog.pipeline.PipeFile;
import dev.tarn.catalog.pipeline.PipeFiles;
import dev.tarn.engine.copy.Inbox;
import dev.tarn.pipeline.define.Specs;
import dev.tarn.pipeline.run.Assignment;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds the files that a pipe has to look at, with at most two listings of one page for each poll.
 *
 * <p>One starts after the mark, the last name that has matched, and so finds ordered names at once.
 * The other, the sweep, goes round all names, and finds those that sort earlier and the files that
 * have changed. Both places are only hints: what is loaded is decided by each file's record.
 */
final class Scout {
  private static final String PLACES = "places";

  /** An idle pipe should hardly write, yet a node that often restarts must still get round. */
  private static final int POLLS_BETWEEN_WRITES = 20;

  private final Assignment assignment;
  private final PipeSpec spec;
  private final PipeFiles files;
  private Places stored;
  private Optional<String> mark;
  private Optional<String> ahead;
  private Optional<String> sweep;
  private boolean refreshing;
  private int polls;

  /**
   * Where the listings go on after a restart.
   *
   * @param refreshes how many have been done
   */
  record Places(String pattern, Optional<String> mark, Optional<String> sweep, long refreshes) {}

  Scout(Assignment assignment, PipeSpec spec, PipeFiles files) {
    this.assignment = assignment;
    this.spec = spec;
    this.files = files;
    String pattern = spec.copy().pattern();
    stored =
        Optional.ofNullable(assignment.progress().before().get(PLACES))
            .map(json -> Specs.read(json, Places.class))
            .filter(places -> places.pattern().equals(pattern))
            .orElseGet(() -> new Places(pattern, Optional.empty(), Optional.empty(), -1));
    refreshing = stored.refreshes() != spec.refreshes();
    mark = stored.mark();
    ahead = mark;
    sweep = refreshing ? Optional.empty() : stored.sweep();
  }

  /** Queues what is new or different, and returns whether to poll again at once. */
  boolean poll(Inbox inbox, Instant now) {
    Inbox.Page swept = inbox.list(sweep);
    boolean whole = sweep.isEmpty() && swept.next().isEmpty();
    Inbox.Page latest = whole || ahead.equals(sweep) ? swept : inbox.list(ahead);
    boolean found = queue(Stream.concat(swept.files().stream(), latest.files().stream()), now);
    sweep = swept.next();
    if (!latest.files().isEmpty()) {
      mark = Optional.of(latest.files().get(latest.files().size() - 1).name());
    }
    ahead = latest.next().or(() -> mark);
    refreshing &= sweep.isPresent();
    remember(found);
    return refreshing || (found && latest.next().isPresent());
  }

  private boolean queue(Stream<Inbox.File> listed, Instant now) {
    Map<String, Inbox.File> present =
        listed.collect(toMap(Inbox.File::name, file -> file, (earlier, later) -> later));
    Map<String, PipeFile> known = files.find(List.copyOf(present.keySet()));
    List<PipeFile> news =
        present.values().stream()
            .filter(
                file ->
                    Optional.ofNullable(known.get(file.name()))
                        .map(record -> isOutdated(record, file))
                        .orElse(true))
            .map(
                file ->
                    PipeFile.waiting(
                        file.name(), file.version(), file.bytes(), now, now.plus(spec.settle())))
            .toList();
    if (!news.isEmpty()) {
      files.queue(news);
    }
    return !news.isEmpty();
  }

  private static boolean isOutdated(PipeFile record, Inbox.File file) {
    return record.dueAt().isEmpty()
        && record.state() != PipeFile.State.CHANGED
        && !record.version().equals(file.version());
  }

  private void remember(boolean found) {
    Places now =
        new Places(
            stored.pattern(), mark, sweep, refreshing ? stored.refreshes() : spec.refreshes());
    boolean due =
        ++polls % POLLS_BETWEEN_WRITES == 0 || found || now.refreshes() != stored.refreshes();
    if (due && !now.equals(stored)) {
      assignment.advance(assignment.progress().with(PLACES, Specs.write(now)));
      stored = now;
    }
  }
}
