package dev.tarn.table.cleanup;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.retention.Condemned;
import dev.tarn.catalog.retention.Derivatives;
import dev.tarn.catalog.retention.Horizon;
import dev.tarn.catalog.retention.Retention;
import dev.tarn.catalog.retention.Roots;
import dev.tarn.catalog.retention.RowSweep;
import dev.tarn.catalog.retention.Timeline;
import dev.tarn.catalog.retention.Verdict;
import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.table.Warehouse;
import dev.tarn.table.storage.Storage;
import dev.tarn.table.storage.Store;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * One pass over the lake, which finds how far the horizons may go and what then is garbage. It
 * changes nothing.
 */
final class Survey {
  /** A run takes on no more once it has found this many files, which bounds its memory. */
  private static final int ENOUGH = 200_000;

  private static final Set<ErrorCode> LASTING =
      Set.of(
          ErrorCode.MISSING_FILE,
          ErrorCode.DAMAGED_DATA,
          ErrorCode.NOT_SUPPORTED,
          ErrorCode.INVALID_NAME,
          ErrorCode.LIMIT_EXCEEDED);

  private final Warehouse warehouse;
  private final Storage storage;
  private final Roots roots;
  private final Scope scope;
  private final Cancellation cancellation;
  private final Territory territory;
  private final LiveFiles live;
  private final Horizons horizons;
  private final Map<ObjectId, Verdict> verdicts = new LinkedHashMap<>();
  private final List<Verdict> taken = new ArrayList<>();
  private final Map<String, Garbage> garbage = new LinkedHashMap<>();
  private final Set<String> documents = new LinkedHashSet<>();
  private final Set<Derivatives.Derivative> deadDerivatives = new HashSet<>();
  private final Setbacks setbacks = new Setbacks();
  private boolean more;

  /**
   * Surveys the lake.
   *
   * @param foreseen trims that are taken to have been committed as the last commit of the roots
   */
  Survey(
      Warehouse warehouse,
      Roots roots,
      Scope scope,
      List<Trim> foreseen,
      Cancellation cancellation) {
    this.warehouse = warehouse;
    this.storage = warehouse.storage();
    this.roots = roots;
    this.scope = scope;
    this.cancellation = cancellation;
    Retention retention = warehouse.catalog().retention();
    List<Timeline> timelines = retention.timelines();
    // A folder that is handed over after the entries were read holds a table that is live in them.
    territory = new Territory(storage, retention.custodies());
    live = new LiveFiles(warehouse, territory, cancellation);
    horizons = new Horizons(warehouse, roots, scope, timelines);
    Map<ObjectId, List<Trim>> trims =
        foreseen.stream().collect(groupingBy(trim -> trim.table().id()));
    timelines.forEach(
        timeline -> judge(timeline, trims.getOrDefault(timeline.object(), List.of())));
    markDerivatives();
    findExpired();
    findDoomed();
    findOrphans();
  }

  private void judge(Timeline timeline, List<Trim> trims) {
    cancellation.check();
    Verdict verdict =
        horizons.judge(
            timeline.endingAt(
                trims.stream().map(Trim::branch).collect(toSet()), roots.now().commit()));
    verdicts.put(timeline.object(), verdict);
    verdict.live().forEach(version -> mark(timeline.latest(), version));
    trims.forEach(
        trim -> live.addContentOf(trim.apply(warehouse.metadata(trim.table().version()))));
  }

  private void mark(Entry object, String version) {
    Unreadable.naming(
        object,
        () -> {
          live.add(object.kind(), version);
          return version;
        });
  }

  private void markDerivatives() {
    deadDerivatives.clear();
    for (Derivatives.Derivative derivative : warehouse.catalog().derivatives().all()) {
      Verdict verdict = verdicts.get(derivative.object());
      if (verdict == null) {
        live.add(Entry.Kind.TABLE, derivative.location());
      } else if (verdict.isDead(derivative.version())) {
        deadDerivatives.add(derivative);
      } else {
        mark(verdict.timeline().latest(), derivative.location());
      }
    }
  }

  private void findExpired() {
    Map<ObjectId, List<Derivatives.Derivative>> derived =
        deadDerivatives.stream().collect(groupingBy(Derivatives.Derivative::object));
    for (Verdict verdict : verdicts.values()) {
      Entry object = verdict.timeline().latest();
      if (scope.covers(object.id()) && hasRoom()) {
        Reach reach = new Reach(warehouse.documents(), cancellation, new Expired(object));
        verdict.dead().stream()
            .filter(version -> !isSwept(warehouse, object, version))
            .forEach(version -> reach.version(object.kind(), version));
        derived
            .getOrDefault(object.id(), List.of())
            .forEach(derivative -> reach.version(object.kind(), derivative.location()));
        taken.add(verdict);
      }
    }
  }

  /**
   * Whether a run has dealt with an expired version, which a tombstone goes on naming for good. The
   * catalog's copy goes only after the files are condemned.
   */
  static boolean isSwept(Warehouse warehouse, Entry object, String version) {
    return object.kind() == Entry.Kind.SCHEMA || !warehouse.catalog().hasDocument(version);
  }

  private boolean hasRoom() {
    more |= garbage.size() >= ENOUGH;
    return !more;
  }

  /** Takes what an object's expired versions reach. */
  private final class Expired implements Reach.Visitor {
    private final Entry object;

    Expired(Entry object) {
      this.object = object;
    }

    @Override
    public void reached(String location, long bytes, boolean isDocument) {
      Place place = Place.of(storage, location);
      if (isDocument) {
        documents.add(location);
      }
      if (!live.has(place.id()) && territory.holds(place)) {
        garbage.putIfAbsent(
            place.id(),
            new Garbage(place.canonical(), bytes, Garbage.Reason.EXPIRED, Optional.of(object)));
      }
    }

    @Override
    public boolean skips(String document) {
      return live.hasOpened(document);
    }

    // What only a lost document reached is left to the sweep of orphans. Nobody need keep another
    // catalog's folder readable once its table has left.
    @Override
    public void failed(String document, TarnException failure) {
      if (!LASTING.contains(failure.code())
          && !(Setbacks.isRefusal(failure)
              && !new Place(storage.resolve(document)).isIn(storage.rootLocation()))) {
        throw failure;
      }
    }
  }

  private void findDoomed() {
    for (String location : scope.doomed()) {
      Place place = Place.of(storage, location);
      documents.add(location);
      if (!live.has(place.id()) && territory.holds(place)) {
        garbage.putIfAbsent(
            place.id(),
            new Garbage(place.canonical(), 0, Garbage.Reason.ORPHANED, Optional.empty()));
      }
    }
  }

  private void findOrphans() {
    Catalog catalog = warehouse.catalog();
    Instant oldest = catalog.clock().instant().minus(catalog.retention().grace());
    Set<String> staged =
        catalog.stagings().folders().stream()
            .map(folder -> Place.of(storage, folder).canonical())
            .collect(toSet());
    Consumer<Store.Listed> found =
        file -> {
          cancellation.check();
          Place place = new Place(file.location());
          if (file.modified().filter(time -> time.isBefore(oldest)).isPresent()
              && territory.mayBeOrphan(place)
              && !live.has(place.id())
              && !Territory.isInAny(place, staged)
              && Place.of(storage, file.location()).equals(place)
              && hasRoom()) {
            garbage.putIfAbsent(
                place.id(),
                new Garbage(
                    place.canonical(), file.bytes(), Garbage.Reason.ORPHANED, Optional.empty()));
          }
        };
    String root = storage.rootLocation();
    if (scope.isLake()) {
      setbacks.attempt(
          () -> storage.storeOf(root).listWithin(root + "/", territory::concerns, found));
    }
    for (String folder : scope.isLake() ? territory.outside(live::areIn) : foldersOfTables()) {
      setbacks.attempt(() -> storage.storeOf(folder).list(folder + "/", true, found));
    }
  }

  private Set<String> foldersOfTables() {
    Set<String> folders = new TreeSet<>();
    for (Verdict verdict : taken) {
      verdict.timeline().chains().stream()
          .map(chain -> chain.last().entry().version())
          .filter(verdict.live()::contains)
          .forEach(
              version ->
                  territory
                      .folderOf(warehouse.metadata(version).location())
                      .ifPresent(folders::add));
    }
    return folders;
  }

  /**
   * Takes in what was committed or derived since the roots were read, which may have put garbage to
   * use.
   */
  void catchUp() {
    for (Entry entry : warehouse.catalog().retention().committedAfter(roots.now())) {
      mark(entry, entry.version());
      Optional.ofNullable(verdicts.get(entry.id())).ifPresent(verdict -> verdict.keep(entry));
    }
    markDerivatives();
  }

  List<Horizon.Row> horizons() {
    return horizons.advanced();
  }

  List<Garbage> garbage() {
    return garbage.values().stream().filter(file -> !live.has(file.file().id())).toList();
  }

  /** What was garbage until {@link #catchUp}. */
  List<Garbage> revived() {
    return garbage.values().stream().filter(file -> live.has(file.file().id())).toList();
  }

  /** Queues the rows that nothing keeps, and returns how many are commits. */
  long sweep(RowSweep rows) {
    List<String> copies =
        documents.stream()
            .filter(document -> !live.hasOpened(document))
            .collect(toCollection(ArrayList::new));
    // A version's own copy goes after those that it leads to, so that a crash strands none.
    Collections.reverse(copies);
    rows.documents(copies);
    Set<ObjectId> objects =
        taken.stream().map(verdict -> verdict.timeline().object()).collect(toSet());
    deadDerivatives.stream()
        .filter(derivative -> objects.contains(derivative.object()))
        .forEach(rows::derivative);
    taken.forEach(rows::object);
    return scope.isLake() ? rows.lake(horizons.lake(), List.copyOf(verdicts.values())) : 0;
  }

  /** Whether a file that was condemned, perhaps long ago, is still not live and still Tarn's. */
  boolean permits(Condemned.File file) {
    Place place = Place.of(storage, file.location());
    return !live.has(place.id()) && territory.holds(place);
  }

  Territory territory() {
    return territory;
  }

  Setbacks setbacks() {
    return setbacks;
  }

  LiveFiles live() {
    return live;
  }

  /** Whether readers keep what has expired. */
  boolean isHeldBack() {
    return verdicts.values().stream()
        .anyMatch(
            verdict -> scope.covers(verdict.timeline().object()) && verdict.isHeldByReaders());
  }

  boolean leftSome() {
    return more;
  }
}
