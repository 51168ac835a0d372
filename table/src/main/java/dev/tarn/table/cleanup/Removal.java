package dev.tarn.table.cleanup;

import dev.tarn.catalog.Run;
import dev.tarn.catalog.retention.Condemned;
import dev.tarn.common.Cancellation;
import dev.tarn.table.storage.ObjectUrl;
import dev.tarn.table.storage.Parallel;
import dev.tarn.table.storage.Storage;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * Deletes the files whose condemnation is final. One that its store refuses to delete stays
 * condemned, and holds back no other.
 */
final class Removal {
  /** After so many refusals in one folder, the rest of it is left to the next run. */
  private static final int MOST_REFUSALS = 100;

  private final Storage storage;
  private final Condemned condemned;
  private final Survey survey;

  private final Map<String, Integer> refusals = new ConcurrentHashMap<>();

  Removal(Storage storage, Condemned condemned, Survey survey) {
    this.storage = storage;
    this.condemned = condemned;
    this.survey = survey;
  }

  Run.Volume run(Cancellation cancellation) {
    Run.Volume deleted = Run.Volume.NONE;
    for (List<Condemned.File> due = condemned.due("");
        !due.isEmpty();
        due = condemned.due(due.get(due.size() - 1).id())) {
      cancellation.check();
      List<Condemned.File> permitted = due.stream().filter(survey::permits).toList();
      Set<Condemned.File> left = remove(permitted, cancellation);
      List<Condemned.File> gone = permitted.stream().filter(file -> !left.contains(file)).toList();
      gone.stream()
          .flatMap(file -> storage.madeFolderOf(storage.resolve(file.location())).stream())
          .distinct()
          .filter(folder -> !survey.live().areIn(folder))
          .forEach(storage::removeIfEmpty);
      condemned.deleted(due.stream().filter(file -> !left.contains(file)).toList());
      deleted =
          deleted.plus(
              new Run.Volume(gone.size(), gone.stream().mapToLong(Condemned.File::bytes).sum()));
    }
    return deleted;
  }

  /** Returns the files that are still there. */
  private Set<Condemned.File> remove(List<Condemned.File> files, Cancellation cancellation) {
    Set<Condemned.File> left = ConcurrentHashMap.newKeySet();
    Consumer<Condemned.File> removal =
        file -> {
          String folder = survey.territory().folderHolding(new Place(file.location())).orElse("");
          if (refusals.getOrDefault(folder, 0) >= MOST_REFUSALS) {
            left.add(file);
          } else if (!survey.setbacks().attempt(() -> storage.remove(file.location()))) {
            left.add(file);
            refusals.merge(folder, 1, Integer::sum);
          }
        };
    if (ObjectUrl.parse(storage.rootLocation()).isEmpty()) {
      files.forEach(removal);
    } else {
      Parallel.forEach(files, cancellation, removal);
    }
    return left;
  }
}
