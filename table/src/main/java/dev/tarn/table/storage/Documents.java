package dev.tarn.table.storage;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.catalog.Catalog;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/** Metadata files and manifests. They never change, so the catalog's copies serve every read. */
public final class Documents {
  private static final long CACHE_BYTES = 32L << 20;
  private static final long MAX_BYTES = 256L << 20;

  private final Catalog catalog;
  private final Storage storage;
  private final Cache<String, byte[]> cache;

  public Documents(Catalog catalog, Storage storage) {
    this(
        catalog,
        storage,
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(CACHE_BYTES)
            .<String, byte[]>weigher((location, content) -> content.length)
            .build());
  }

  private Documents(Catalog catalog, Storage storage, Cache<String, byte[]> cache) {
    this.catalog = catalog;
    this.storage = storage;
    this.cache = cache;
  }

  /** With the same cache, for the same files under other credentials. */
  public Documents over(Storage other) {
    return new Documents(catalog, other, cache);
  }

  public byte[] read(String location) {
    return cache.get(location, this::readPastCache);
  }

  /** A table's metadata file as JSON, whether or not it is stored compressed. */
  public byte[] json(String location) {
    return parsing(location, () -> new MetadataFile(location, read(location)).json());
  }

  /** For a pass over all documents, which would push out of the cache those that queries use. */
  public byte[] readPastCache(String location) {
    return storage.isHosted()
        ? readFromStorage(location)
        : catalog.document(location).orElseGet(() -> readFromStorage(location));
  }

  // Files that another engine wrote have no copy until a commit takes them in.
  private byte[] readFromStorage(String location) {
    InputFile file = storage.newInputFile(location);
    if (file.getLength() > MAX_BYTES) {
      throw new TarnException(
          ErrorCode.LIMIT_EXCEEDED,
          "%s has more than the %d bytes that a metadata file or manifest may have",
          location,
          MAX_BYTES);
    }
    try (InputStream stream = file.newStream()) {
      return stream.readAllBytes();
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not read " + location);
    }
  }

  /** Runs a parser of a document. What it throws names the document. */
  public <T> T parsing(String location, Supplier<T> parser) {
    try {
      return parser.get();
    } catch (TarnException known) {
      throw known;
    } catch (RuntimeException failure) {
      throw Checksum.damaged(
              storage.resolve(location),
              (storage.isHosted() ? "it" : "the catalog's copy") + " is not Iceberg metadata")
          .causedBy(failure);
    }
  }

  public Batch batch() {
    return new Batch();
  }

  /** Reads all documents, and holds new ones in memory until their commit is ready. */
  public final class Batch implements FileIO {
    private static final long serialVersionUID = 1L;

    private final transient Map<String, byte[]> written = new ConcurrentHashMap<>();

    private final transient Map<String, byte[]> copied = new HashMap<>();

    private Batch() {}

    /** Gives the catalog a copy of a file that another engine wrote, unless it has one. */
    public void copy(String location) {
      if (!written.containsKey(location)
          && !copied.containsKey(location)
          && catalog.document(location).isEmpty()) {
        copied.put(location, read(location));
      }
    }

    /** What the catalog must store: the new documents and the copies. */
    public Map<String, byte[]> all() {
      Map<String, byte[]> all = new HashMap<>(copied);
      all.putAll(written);
      return all;
    }

    public void put(String location, byte[] content) {
      written.put(location, content);
    }

    public Map<String, byte[]> written() {
      return Map.copyOf(written);
    }

    @Override
    public InputFile newInputFile(String location) {
      byte[] content = written.get(location);
      return new InMemoryInputFile(location, content == null ? read(location) : content);
    }

    @Override
    public OutputFile newOutputFile(String location) {
      return new BufferedFile(location, content -> put(location, content));
    }

    @Override
    public void deleteFile(String location) {
      written.remove(location);
    }
  }
}
