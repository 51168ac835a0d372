package dev.tarn.table.cleanup;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.Attachment;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.retention.Custody;
import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.table.storage.Documents;
import dev.tarn.table.storage.ObjectUrl;
import dev.tarn.table.storage.Parallel;
import dev.tarn.table.storage.Storage;
import dev.tarn.table.storage.Store;
import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;

/**
 * Keeps a commit from naming a file that clean-up has taken, or may take. The caller holds a {@link
 * Reading} from before it wrote the files or came to know of them.
 */
public record NewFiles(Catalog catalog, Storage storage, Documents documents) {
  /**
   * A file beside a table's metadata, by which a database from before learns that the table has
   * left.
   */
  public static final String HANDED_OVER = "handed-over";

  /**
   * Throws if it is too late to commit the files of a transaction that began to write at this time.
   */
  public void requireWithinGrace(Instant firstWrite) {
    if (isPastGrace(firstWrite)) {
      throw tooOld("the transaction's first file");
    }
  }

  /**
   * Throws unless those of another engine's files that lie in Tarn's folders are there, and are
   * within the grace period.
   *
   * @param committed tells of an older file whether a commit has named it already
   */
  public void requirePresent(Collection<String> locations, Predicate<String> committed) {
    List<String> own =
        locations.stream()
            .filter(
                location ->
                    storage.madeFolderOf(Place.of(storage, location).canonical()).isPresent())
            .toList();
    Queue<String> old = new ConcurrentLinkedQueue<>();
    Consumer<String> look =
        location -> {
          Store.Listed file =
              storage
                  .find(location)
                  .orElseThrow(
                      () ->
                          new TarnException(
                              ErrorCode.INVALID_PARAMETER_VALUE,
                              "the commit names %s, which does not exist",
                              location));
          if (file.modified().filter(this::isPastGrace).isPresent()
              && Territory.isTableFile(new Place(location))) {
            old.add(location);
          }
        };
    if (ObjectUrl.parse(storage.rootLocation()).isEmpty()) {
      own.forEach(look);
    } else {
      Parallel.forEach(own, new Cancellation(), look);
    }
    for (String location : old) {
      if (!committed.test(location)) {
        throw tooOld(location);
      }
    }
  }

  /** The files that a table's metadata reaches, as far as its manifests can be read. */
  public Set<String> reachedBy(TableMetadata metadata) {
    Set<String> files = new HashSet<>();
    Reach.Visitor visitor =
        new Reach.Visitor() {
          @Override
          public void reached(String location, long bytes, boolean isDocument) {
            files.add(location);
          }

          @Override
          public void failed(String document, TarnException failure) {
            if (failure.code() != ErrorCode.MISSING_FILE) {
              throw failure;
            }
            files.add(document);
          }
        };
    new Reach(documents, new Cancellation(), visitor).contentOf(metadata);
    return files;
  }

  /**
   * What keeps clean-up off a table that goes to another catalog: its folder, and every other of
   * Tarn's in which it has a file, as after a change of its location.
   */
  public List<Custody> handingOver(TableMetadata metadata) {
    Territory territory = new Territory(storage, catalog.retention().custodies());
    List<Custody> folders =
        Stream.concat(
                Stream.of(storage.canonical(metadata.location())),
                Stream.concat(
                        Stream.ofNullable(metadata.metadataFileLocation()),
                        reachedBy(metadata).stream())
                    .flatMap(file -> territory.folderHolding(Place.of(storage, file)).stream()))
            .distinct()
            .map(folder -> new Custody(folder, Optional.empty()))
            .toList();
    folders.stream()
        .map(folder -> folder.folder() + "/metadata/" + HANDED_OVER)
        .filter(note -> territory.holds(new Place(note)))
        .forEach(note -> storage.writeOnce(note, new byte[0]));
    return folders;
  }

  /** Tells whether clean-up would delete a file once no commit reaches it. */
  public Predicate<String> lookedAfter() {
    Territory territory = new Territory(storage, catalog.retention().custodies());
    return location -> territory.holds(Place.of(storage, location));
  }

  /**
   * Records a metadata file that was made from a version without a commit, unless there is one for
   * this purpose already. It then lives as long as the version.
   *
   * @param copies its new metadata files of which the catalog should keep copies
   * @param others its other new files. All must be durable in storage.
   * @return the location that stands
   */
  public String derive(
      Entry table,
      String purpose,
      String location,
      Map<String, byte[]> copies,
      Collection<String> others) {
    Set<String> all = new HashSet<>(others);
    all.add(location);
    all.addAll(copies.keySet());
    return catalog.derivatives().add(table, purpose, location, copies, guarding(all));
  }

  /** Whether clean-up has taken the file lately. */
  public boolean isCondemned(String location) {
    return catalog.retention().condemned().has(Place.of(storage, location).id());
  }

  /** Has a commit rejected if clean-up has taken one of these files. */
  public Attachment guarding(Collection<String> locations) {
    return catalog
        .retention()
        .condemned()
        .guarding(
            locations.stream().map(location -> Place.of(storage, location).id()).collect(toSet()),
            location ->
                new TarnException(
                        ErrorCode.FILE_EXPIRED,
                        "the commit names %s, which clean-up has taken",
                        Storage.nameOf(location))
                    .withDetail(
                        "Either its versions have expired, or no commit named it within the grace period.")
                    .withHint("Write the rows again."));
  }

  private boolean isPastGrace(Instant written) {
    return written.isBefore(catalog.clock().instant().minus(catalog.retention().grace()));
  }

  private TarnException tooOld(String file) {
    return new TarnException(
            ErrorCode.FILE_EXPIRED,
            "%s has expired: it was not committed within %d hours of being written",
            file,
            catalog.retention().grace().toHours())
        .withDetail("Clean-up may delete such a file at any time.")
        .withHint("Write the rows again.");
  }
}
