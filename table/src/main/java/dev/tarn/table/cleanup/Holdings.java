package dev.tarn.table.cleanup;

import static java.util.stream.Collectors.groupingBy;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Run;
import dev.tarn.catalog.retention.Derivatives;
import dev.tarn.catalog.retention.Horizon;
import dev.tarn.catalog.retention.Liveness;
import dev.tarn.catalog.retention.Liveness.Holder;
import dev.tarn.catalog.retention.Roots;
import dev.tarn.catalog.retention.Timeline;
import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.table.Warehouse;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;

/**
 * What a table's retained versions take up, by what keeps them. A file counts once, for the holder
 * that will keep it longest.
 */
public final class Holdings {
  /** The version that the asker sees. */
  public static final Holder CURRENT = new Holder("current", Optional.empty());

  /** What has expired, and goes with the next clean-up. */
  public static final Holder NOTHING = new Holder("nothing", Optional.empty());

  private final Warehouse warehouse;
  private final Roots roots;
  private final Liveness liveness;
  private final List<Derivatives.Derivative> derivatives;
  private final Cancellation cancellation;

  /**
   * One holder's share of a table.
   *
   * @param files data, delete and statistics files
   * @param metadata metadata files, manifest lists and manifests
   */
  public record Share(
      Holder holder, Run.Volume files, Run.Volume metadata, long tailRows, long tailBytes) {}

  public Holdings(Warehouse warehouse, Cancellation cancellation) {
    this.warehouse = warehouse;
    this.cancellation = cancellation;
    this.roots = warehouse.catalog().retention().foreseenRoots(0);
    this.liveness = new Liveness(roots);
    this.derivatives = warehouse.catalog().derivatives().all();
  }

  /** The shares that are not empty. */
  public List<Share> of(Timeline table, Optional<Entry> current) {
    Map<Holder, Map<String, Entry>> versions =
        new TreeMap<>(
            Comparator.comparing(Holdings::rank)
                .thenComparing(Holder::kind)
                .thenComparing(holder -> holder.name().orElse("")));
    Horizon horizon = roots.of(table.object());
    // The snapshots before the current one are history, though they are in the same file.
    Stream.concat(
            current.stream().map(entry -> Map.entry(CURRENT, entry)),
            current.stream().map(entry -> Map.entry(Holder.HISTORY, entry)))
        .forEach(
            held ->
                versions.put(
                    held.getKey(),
                    new LinkedHashMap<>(Map.of(held.getValue().version(), held.getValue()))));
    table.forEach(
        horizon.expired().commit(),
        span -> {
          if (current.filter(entry -> entry.version().equals(span.entry().version())).isEmpty()) {
            versions
                .computeIfAbsent(
                    liveness.holderOf(span, horizon).orElse(NOTHING),
                    unused -> new LinkedHashMap<>())
                .put(span.entry().version(), span.entry());
          }
        });
    Tally tally = new Tally(table, warehouse.catalog().retention().tailBytes(table.object()));
    List<Share> shares = new ArrayList<>();
    versions.forEach((holder, entries) -> shares.add(tally.count(holder, entries.values())));
    return shares.stream()
        .filter(
            share ->
                share.holder().equals(CURRENT)
                    || share.files().files() + share.metadata().files() + share.tailBytes() > 0)
        .toList();
  }

  private static int rank(Holder holder) {
    return holder.equals(CURRENT)
        ? -1
        : 1 + List.of(Holder.HISTORY, Holder.READER, NOTHING).indexOf(holder);
  }

  /** Counts what no earlier holder has reached. */
  private final class Tally implements Reach.Visitor {
    private final Reach reach = new Reach(warehouse.documents(), cancellation, this);
    private final Set<String> counted = new HashSet<>();
    private final Map<String, List<String>> derived;
    private Run.Volume files = Run.Volume.NONE;
    private Run.Volume metadata = Run.Volume.NONE;
    private long pieceBytes;

    Tally(Timeline table, long pieceBytes) {
      this.pieceBytes = pieceBytes;
      this.derived =
          derivatives.stream()
              .filter(each -> each.object().equals(table.object()))
              .collect(
                  groupingBy(
                      Derivatives.Derivative::version,
                      Collectors.mapping(Derivatives.Derivative::location, Collectors.toList())));
    }

    Share count(Holder holder, Collection<Entry> entries) {
      files = Run.Volume.NONE;
      metadata = Run.Volume.NONE;
      for (Entry entry : entries) {
        if (holder.equals(CURRENT)) {
          countCurrent(entry.version());
        } else if (!holder.equals(NOTHING) || !Survey.isSwept(warehouse, entry, entry.version())) {
          reach.version(Entry.Kind.TABLE, entry.version());
          derived
              .getOrDefault(entry.version(), List.of())
              .forEach(location -> reach.version(Entry.Kind.TABLE, location));
        }
      }
      // A ref holds one tail. The past holds whatever pieces are left.
      boolean past = rank(holder) > 0;
      long bytes =
          past
              ? pieceBytes
              : Math.min(
                  pieceBytes, entries.stream().mapToLong(entry -> entry.tail().bytes()).sum());
      pieceBytes -= bytes;
      return new Share(
          holder,
          files,
          metadata,
          past ? 0 : entries.stream().mapToLong(entry -> entry.tail().rows()).sum(),
          bytes);
    }

    private void countCurrent(String version) {
      TableMetadata table = Reach.parse(warehouse.documents(), version);
      reached(version, warehouse.documents().read(version).length, true);
      Optional.ofNullable(table.currentSnapshot())
          .ifPresent(snapshot -> reach.snapshot(table, snapshot));
    }

    @Override
    public void reached(String location, long bytes, boolean isDocument) {
      if (counted.add(location)) {
        Run.Volume one = new Run.Volume(1, bytes);
        metadata = isDocument ? metadata.plus(one) : metadata;
        files = isDocument ? files : files.plus(one);
      }
    }

    // A tombstone outlasts its version, and clean-up may be at work. To find a loss is a check's
    // job.
    @Override
    public void failed(String document, TarnException failure) {
      if (failure.code() != ErrorCode.MISSING_FILE) {
        throw failure;
      }
    }
  }
}
