package dev.tarn.table.scan;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.common.Cancellation;
import dev.tarn.common.TarnException;
import dev.tarn.table.storage.Checksum;
import dev.tarn.table.storage.Fetched;
import dev.tarn.table.storage.Need;
import dev.tarn.table.storage.Parallel;
import dev.tarn.table.storage.ParquetTail;
import dev.tarn.table.storage.Storage;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import org.apache.iceberg.ContentFile;
import org.apache.parquet.format.FileMetaData;

/** The layouts of data files. A file never changes, so its footer is read once. */
public final class Layouts {
  /** Most footers fit, and a small file comes whole, in one request. */
  private static final int FIRST_GUESS_BYTES = 64 << 10;

  private final Storage storage;
  private final Cache<String, Layout> known;

  public Layouts(Storage storage) {
    this(
        storage,
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(Runtime.getRuntime().maxMemory() / 16)
            .<String, Layout>weigher((file, layout) -> layout.weight())
            .build());
  }

  private Layouts(Storage storage, Cache<String, Layout> known) {
    this.storage = storage;
    this.known = known;
  }

  /** With the same cache, for the same files under other credentials. */
  public Layouts over(Storage other) {
    return new Layouts(other, known);
  }

  /** By location. */
  Map<String, Layout> of(Collection<ContentFile<?>> files, Cancellation cancellation) {
    Map<String, Layout> layouts = new ConcurrentHashMap<>();
    List<ContentFile<?>> unknown = new ArrayList<>();
    for (ContentFile<?> file : files) {
      ifKnown(file)
          .ifPresentOrElse(layout -> layouts.put(file.location(), layout), () -> unknown.add(file));
    }
    Parallel.forEach(
        unknown, cancellation, file -> layouts.put(file.location(), read(file, cancellation)));
    return layouts;
  }

  Optional<Layout> ifKnown(ContentFile<?> file) {
    return Optional.ofNullable(known.getIfPresent(keyOf(file)));
  }

  private static String keyOf(ContentFile<?> file) {
    return file.location() + "@" + file.fileSizeInBytes();
  }

  private Layout read(ContentFile<?> file, Cancellation cancellation) {
    FileReads.requireParquet(file);
    Layout layout =
        footer(
            file.location(),
            file.fileSizeInBytes(),
            cancellation,
            (footer, layoutOfIt) -> layoutOfIt);
    known.put(keyOf(file), layout);
    return layout;
  }

  /** Fetches a Parquet file's footer, and no more of it. */
  public <T> T footer(
      String location,
      long size,
      Cancellation cancellation,
      BiFunction<FileMetaData, Layout, T> reader) {
    String name = storage.resolve(location);
    try (Fetched guess =
        storage.fetch(List.of(Need.tail(location, size, FIRST_GUESS_BYTES)), cancellation)) {
      try {
        long tail = ParquetTail.bytes(guess.path(location), name);
        try (Fetched footer =
            storage.fetch(List.of(Need.tail(location, size, tail)), cancellation)) {
          Path path = footer.path(location);
          FileMetaData parsed = ParquetTail.footer(path, name);
          return reader.apply(parsed, Layout.of(parsed, path.toFile().length(), tail));
        }
      } catch (RuntimeException failure) {
        guess.evict();
        throw failure instanceof TarnException
            ? failure
            : Checksum.damaged(name, "its footer makes no sense").causedBy(failure);
      }
    }
  }
}
