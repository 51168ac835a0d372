package dev.tarn.pipeline.pipe;

import static dev.tarn.common.ErrorCode.INSUFFICIENT_PRIVILEGE;
import static dev.tarn.common.ErrorCode.IO_ERROR;
import static dev.tarn.common.ErrorCode.MISSING_FILE;
import static dev.tarn.common.ErrorCode.WRONG_OBJECT_TYPE;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.tarn.catalog.pipeline.PipeFile;
import dev.tarn.catalog.pipeline.PipeFile.State;
import dev.tarn.catalog.pipeline.PipeFiles;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import dev.tarn.engine.copy.Inbox;
import dev.tarn.files.Scratch;
import dev.tarn.files.Source;
import dev.tarn.pipeline.run.Assignment;
import dev.tarn.table.storage.Parallel;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Looks at the files that are due, and copies those that are ready. A load reads only the copies,
 * which cannot change under it.
 */
final class Intake {
  static final int MOST_FILES = 1000;
  private static final long ENOUGH_BYTES = 256L << 20;
  private static final Duration LEAST_WAIT = Duration.ofMillis(500);
  private static final Duration WAIT_IF_HINDERED = Duration.ofSeconds(30);
  private static final String CHANGED =
      "the file has changed since it was loaded, and is not loaded again. The table has its rows as they were then. Deliver new rows under a new name.";

  private final Assignment assignment;
  private final Inbox inbox;
  private final Duration settle;
  private final Map<String, PipeFile> updates = new ConcurrentHashMap<>();
  private final Set<String> gone = ConcurrentHashMap.newKeySet();

  /** A file, and its content in that version. */
  record Copy(PipeFile file, Path content) {
    Source source() {
      return new Source.OfPath(file.path(), content);
    }
  }

  Intake(Assignment assignment, Inbox inbox, Duration settle) {
    this.assignment = assignment;
    this.inbox = inbox;
    this.settle = settle;
  }

  /** Returns a batch of them, and records what has become of the others that it looked at. */
  List<Copy> take(List<PipeFile> due, PipeFiles files, Scratch scratch) {
    List<PipeFile> examined = each(batchOf(due), this::examine);
    // The size of a file that was only named shows now.
    List<PipeFile> ready = batchOf(examined);
    examined.subList(ready.size(), examined.size()).forEach(file -> updates.put(file.path(), file));
    Set<String> open = OpenFiles.beingWritten(ready.stream().map(PipeFile::path).toList());
    Map<PipeFile, Path> places =
        ready.stream().collect(toMap(file -> file, file -> scratch.newFile()));
    List<Copy> copies =
        each(
            ready,
            file ->
                open.contains(file.path())
                    ? postpone(file)
                    : copy(file, requireNonNull(places.get(file))));
    if (!updates.isEmpty() || !gone.isEmpty()) {
      files.update(updates.values(), gone, assignment.fences());
    }
    return copies;
  }

  private static List<PipeFile> batchOf(List<PipeFile> files) {
    int count = 0;
    for (long bytes = 0; count < files.size() && bytes < ENOUGH_BYTES; count++) {
      bytes += files.get(count).bytes();
    }
    return files.subList(0, count);
  }

  private <T> List<T> each(List<PipeFile> files, Function<PipeFile, Optional<T>> step) {
    Map<PipeFile, T> passed = new ConcurrentHashMap<>();
    Parallel.forEach(
        files,
        assignment.cancellation(),
        file -> {
          try {
            step.apply(file).ifPresent(result -> passed.put(file, result));
          } catch (TarnException failure) {
            updates.put(file.path(), after(failure, file));
          }
        });
    return files.stream().flatMap(file -> Stream.ofNullable(passed.get(file))).toList();
  }

  /** One file that cannot be reached must not hold up the others. A store that is away does. */
  private PipeFile after(TarnException failure, PipeFile file) {
    PipeFile unloaded =
        switch (failure.code()) {
          // The pattern was admitted, so it is this name or this link that is refused.
          case INVALID_NAME, INSUFFICIENT_PRIVILEGE, WRONG_OBJECT_TYPE ->
              setAside(assignment.pipeline(), file, failure, now());
          case IO_ERROR, MISSING_FILE -> hindered(file, failure, now());
          default -> throw failure;
        };
    return file.isLoaded() ? file.atRest() : unloaded;
  }

  static PipeFile hindered(PipeFile file, TarnException failure, Instant now) {
    return file.becoming(State.WAITING, now, failure.getMessage())
        .dueAt(now.plus(WAIT_IF_HINDERED));
  }

  static PipeFile setAside(Pipeline pipe, PipeFile file, TarnException failure, Instant now) {
    String remedy =
        "The file is tried again when it changes, and by ALTER PIPE "
            + Quoting.identifierIfNeeded(pipe.name())
            + " RETRY.";
    String cause =
        Stream.of(
                Optional.of(failure.getMessage()),
                failure.detail(),
                failure.hint(),
                Optional.of(remedy))
            .flatMap(Optional::stream)
            .reduce((first, second) -> first + (first.endsWith(".") ? " " : ". ") + second)
            .orElseThrow();
    return file.becoming(State.FAILED, now, cause);
  }

  /** Present if the file is ready, as it is now. */
  private Optional<PipeFile> examine(PipeFile file) {
    Optional<Inbox.File> found = inbox.find(file.path());
    boolean differs = found.filter(now -> !now.version().equals(file.version())).isPresent();
    if (file.isLoaded()) {
      updates.put(
          file.path(),
          differs && file.state() == State.LOADED
              ? file.becoming(State.CHANGED, now(), CHANGED)
              : file.atRest());
    } else if (found.isEmpty()) {
      gone.add(file.path());
    } else if (differs) {
      return settle.isZero() ? Optional.of(waiting(found.get())) : postpone(waiting(found.get()));
    } else if (file.state() == State.FAILED) {
      updates.put(file.path(), file.atRest());
    } else {
      return Optional.of(file);
    }
    return Optional.empty();
  }

  private Optional<Copy> copy(PipeFile file, Path place) {
    inbox.copy(file.path(), place);
    // A file that has been moved away since may have been written to first.
    Optional<Inbox.File> found = inbox.find(file.path());
    return found.filter(now -> now.version().equals(file.version())).isPresent()
        ? Optional.of(new Copy(file, place))
        : postpone(found.map(this::waiting).orElse(file));
  }

  private <T> Optional<T> postpone(PipeFile file) {
    updates.put(file.path(), file.dueAt(now().plus(Collections.max(List.of(settle, LEAST_WAIT)))));
    return Optional.empty();
  }

  private PipeFile waiting(Inbox.File file) {
    return PipeFile.waiting(file.name(), file.version(), file.bytes(), now(), now());
  }

  private Instant now() {
    return assignment.lake().resources().clock().instant();
  }
}
