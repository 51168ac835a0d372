package dev.tarn.table.check;

import static java.util.Objects.requireNonNull;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.retention.Liveness;
import dev.tarn.catalog.retention.Moment;
import dev.tarn.catalog.retention.Roots;
import dev.tarn.catalog.retention.Span;
import dev.tarn.catalog.retention.Timeline;
import dev.tarn.common.Quoting;
import dev.tarn.table.Warehouse;
import dev.tarn.table.scan.LiveFile;
import dev.tarn.table.storage.Storage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/** Works out which commits need the files that are lost, and what can be done about each. */
final class Impact {
  private static final int MOST_NAMED = 10;

  private final Warehouse warehouse;
  private final Catalog catalog;
  private final Roots roots;

  /** For each lost file, the retained versions whose rows it is needed for. */
  private final Map<String, List<Span>> needing = new HashMap<>();

  Impact(Warehouse warehouse, Roots roots) {
    this.warehouse = warehouse;
    this.catalog = warehouse.catalog();
    this.roots = roots;
  }

  List<Problem> of(Collection<Loss> losses) {
    if (losses.isEmpty()) {
      return List.of();
    }
    losses.forEach(loss -> needing.put(loss.location(), new ArrayList<>()));
    Liveness liveness = new Liveness(roots);
    for (Timeline timeline : catalog.retention().timelines()) {
      Moment reclaimed = roots.of(timeline.object()).reclaimed();
      timeline.forEach(
          reclaimed.commit(),
          span -> {
            if (span.entry().live()
                && span.entry().kind() != Entry.Kind.SCHEMA
                && liveness.keepsContent(span, reclaimed)) {
              neededBy(span.entry()).stream()
                  .flatMap(file -> Stream.ofNullable(needing.get(file)))
                  .forEach(spans -> spans.add(span));
            }
          });
    }
    Predicate<String> own = warehouse.newFiles().lookedAfter();
    // Whoever else has the files of a table may delete those that its present does not need.
    return losses.stream()
        .filter(
            loss ->
                own.test(loss.location())
                    || !catalog
                        .retention()
                        .isHandedOver(warehouse.storage().resolve(loss.location()))
                    || isCurrent(loss))
        .map(
            loss ->
                new Problem(
                    Loss.about(loss.object(), loss.reason()),
                    Optional.of(affected(loss)),
                    remedy(loss, own.test(loss.location()))))
        .toList();
  }

  private Set<String> neededBy(Entry version) {
    Set<String> files = new HashSet<>(Set.of(version.version()));
    try {
      if (version.kind() == Entry.Kind.TABLE) {
        TableMetadata metadata = warehouse.metadata(version.version());
        Snapshot current = metadata.currentSnapshot();
        if (current != null) {
          files.add(current.manifestListLocation());
          current
              .allManifests(warehouse.documents().batch())
              .forEach(manifest -> files.add(manifest.path()));
          for (LiveFile file : warehouse.table(version).liveFiles()) {
            files.add(file.location());
            Stream.concat(file.positionDeletes().stream(), file.equalityDeletes().stream())
                .forEach(delete -> files.add(delete.location()));
          }
        }
      }
    } catch (RuntimeException unreadable) {
      // What stops the walk is among the files so far, and has been reported.
    }
    return files;
  }

  private List<Span> spansOf(Loss loss) {
    return requireNonNull(needing.get(loss.location()));
  }

  private boolean isCurrent(Loss loss) {
    return spansOf(loss).stream()
        .anyMatch(
            span -> span.until() == Span.OPEN && catalog.refs().find(span.branch()).isPresent());
  }

  private String affected(Loss loss) {
    List<Span> stretches = new ArrayList<>();
    for (Span span :
        spansOf(loss).stream()
            .sorted(
                Comparator.comparing((Span each) -> each.entry().id().value())
                    .thenComparing(each -> each.branch().value())
                    .thenComparing(Span::from))
            .toList()) {
      Span last = stretches.isEmpty() ? span : stretches.get(stretches.size() - 1);
      if (last.until() == span.from()
          && last.branch().equals(span.branch())
          && last.entry().id().equals(span.entry().id())) {
        stretches.set(
            stretches.size() - 1, new Span(span.branch(), last.from(), span.until(), span.entry()));
      } else {
        stretches.add(span);
      }
    }
    return stretches.isEmpty()
        ? "No commit needs it. Other engines do, for a past snapshot or for statistics."
        : stretches.stream()
            .limit(MOST_NAMED)
            .map(this::describe)
            .collect(
                Collectors.joining(
                    "; ", "It is needed by ", stretches.size() > MOST_NAMED ? "; and more." : "."));
  }

  private String describe(Span span) {
    return "%s \"%s\" on %s from commit %d %s"
        .formatted(
            span.entry().kind().noun(),
            span.entry().name(),
            catalog.refs().find(span.branch()).map(Ref::name).orElse("a dropped branch"),
            span.from(),
            span.until() == Span.OPEN ? "on" : "to " + (span.until() - 1));
  }

  private String remedy(Loss loss, boolean own) {
    if (catalog.hasDocument(loss.location())) {
      return loss.reason().contains("the catalog's copy is")
          ? Problem.RESTORE
          : own
              ? "Tarn reads the catalog's copy, but other engines need the file. tarn check --repair writes it anew."
              : "Tarn reads the catalog's copy, but other engines need the file. Put it back from a copy.";
    }
    String table = Quoting.identifierIfNeeded(loss.object().name());
    String putBack = "Put the file back from a copy or from the bucket's versions. ";
    if (!isCurrent(loss)) {
      return putBack
          + "Or give that past up: drop the tags and backups that sys.storage names, and VACUUM "
          + table
          + " RETAIN '0 seconds'.";
    }
    long first = spansOf(loss).stream().mapToLong(Span::from).min().orElseThrow();
    return putBack
        + "Or RESTORE TABLE %s TO VERSION %d, or give up a data file's rows with REPAIR TABLE %s WITHOUT FILE %s."
            .formatted(
                table,
                first - 1,
                table,
                Quoting.literal(Storage.nameOf(warehouse.storage().resolve(loss.location()))));
  }
}
