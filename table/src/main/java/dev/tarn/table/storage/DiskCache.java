package dev.tarn.table.storage;

import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides which files' blocks are on disk. Room is reserved before a byte is fetched, so the bound
 * always holds, and the least recently used files that nobody reads make way.
 */
final class DiskCache {
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final long POLL_MILLIS = 50;
  private static final Logger LOG = LoggerFactory.getLogger(DiskCache.class);

  private final CacheFolder folder;
  private final long capacity;

  /** By location, least recently used first. */
  private final Map<String, Slot> slots = new LinkedHashMap<>(16, 0.75f, true);

  private final List<Lease> leases = new ArrayList<>();
  private long usedBlocks;
  private long pinnedBlocks;
  private boolean started;

  /** A file, and the blocks that it has been given room for. */
  private static final class Slot {
    private final CachedFile file;
    private final BitSet reserved;
    private int pins;
    private boolean dropped;

    Slot(CachedFile file) {
      this.file = file;
      this.reserved = file.present();
    }
  }

  /** A reader's hold on some files, with room for the blocks that it needs. */
  final class Lease {
    private final Cancellation statement;
    private final Map<String, Slot> held = new HashMap<>();
    private final Map<CachedFile, BitSet> blocks = new LinkedHashMap<>();

    private Lease(Cancellation statement) {
      this.statement = statement;
    }

    Map<CachedFile, BitSet> blocks() {
      return blocks;
    }

    Optional<Path> pathOf(String location) {
      return Optional.ofNullable(held.get(location)).map(slot -> slot.file.path());
    }

    boolean holdsSurplus() {
      synchronized (DiskCache.this) {
        return held.values().stream()
            .anyMatch(slot -> !slot.reserved.equals(blocks.get(slot.file)));
      }
    }

    void evict() {
      synchronized (DiskCache.this) {
        held.values().forEach(DiskCache.this::drop);
      }
    }

    void release() {
      synchronized (DiskCache.this) {
        if (leases.remove(this)) {
          held.values().forEach(DiskCache.this::unpin);
          DiskCache.this.notifyAll();
        }
      }
    }
  }

  private record Wanted(Need need, BitSet blocks) {}

  DiskCache(CacheFolder folder, long capacityBytes) {
    this.folder = folder;
    this.capacity = capacityBytes / CachedFile.BLOCK_BYTES;
  }

  /** Waits a while for other statements to make room, if need be. It fetches nothing. */
  Lease lease(List<Need> needs, Cancellation statement) {
    Map<String, Wanted> wanted = new LinkedHashMap<>();
    for (Need need : needs) {
      wanted
          .computeIfAbsent(need.location(), unused -> new Wanted(need, new BitSet()))
          .blocks()
          .or(CachedFile.blocksOf(need));
    }
    synchronized (this) {
      start();
      awaitRoom(wanted.values(), statement);
      Lease lease = new Lease(statement);
      leases.add(lease);
      try {
        for (Wanted file : wanted.values()) {
          Slot slot = slotFor(file.need());
          pin(slot, file.blocks());
          lease.held.put(file.need().location(), slot);
          lease.blocks.put(slot.file, file.blocks());
        }
      } catch (IOException failure) {
        lease.release();
        throw TarnException.ofIo(failure, "could not write to the cache");
      } finally {
        shrink();
      }
      return lease;
    }
  }

  synchronized boolean holds(Need need) {
    start();
    dropIfUnusable(need);
    Slot slot = slots.get(need.location());
    return slot != null && slot.file.missingPieces(CachedFile.blocksOf(need)).isEmpty();
  }

  /** Takes over a file that was just stored, if there is room. */
  void admit(String location, Path written) {
    long size = written.toFile().length();
    BitSet blocks = CachedFile.blocksOf(Need.whole(location, size));
    try {
      Slot slot;
      synchronized (this) {
        start();
        if (pinnedBlocks + blocks.cardinality() > capacity) {
          return;
        }
        slot = new Slot(new CachedFile(location, size, folder.newPath(), blocks, false));
        usedBlocks += blocks.cardinality();
        pin(slot, blocks);
        shrink();
      }
      moveIn(written, slot);
    } catch (IOException | TarnException failure) {
      LOG.warn("Could not cache {}: {}", location, failure.toString());
    }
  }

  // Between file systems a move is a copy, so it runs outside the lock, and unseen by readers.
  private void moveIn(Path written, Slot slot) throws IOException {
    boolean moved = false;
    try {
      Files.move(written, slot.file.path());
      moved = true;
    } finally {
      synchronized (this) {
        slot.dropped = !moved || slots.putIfAbsent(slot.file.location(), slot) != null;
        unpin(slot);
      }
    }
  }

  synchronized void forget(String location) {
    Optional.ofNullable(slots.get(location)).ifPresent(this::drop);
  }

  synchronized void forgetAll(Predicate<String> locations) {
    if (folder.exists()) {
      start();
    }
    List.copyOf(slots.values()).stream()
        .filter(slot -> locations.test(slot.file.location()))
        .forEach(this::drop);
  }

  synchronized void close() {
    folder.release(
        slots.values().stream()
            .map(slot -> slot.file)
            .filter(file -> Files.exists(file.path()))
            .toList());
  }

  private void start() {
    if (!started) {
      for (CachedFile file : folder.claim()) {
        Slot slot = new Slot(file);
        slots.put(file.location(), slot);
        usedBlocks += slot.reserved.cardinality();
      }
      started = true;
      shrink();
    }
  }

  private void awaitRoom(Collection<Wanted> wanted, Cancellation statement) {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (true) {
      wanted.forEach(file -> dropIfUnusable(file.need()));
      if (blocksPinnedWith(wanted, true) <= capacity) {
        return;
      }
      long least = blocksPinnedWith(wanted, false);
      if (least <= capacity) {
        // A file leaves only as a whole, so columns that this reader skips go with the others.
        wanted.stream()
            .map(file -> slots.get(file.need().location()))
            .filter(slot -> slot != null && slot.pins == 0)
            .toList()
            .forEach(this::drop);
        return;
      }
      long alone = wanted.stream().mapToLong(file -> file.blocks().cardinality()).sum();
      if (alone > capacity
          || leases.stream().allMatch(lease -> lease.statement.equals(statement))) {
        throw tooSmall(
            "the statement needs "
                + megabytes(alone > capacity ? alone : least)
                + " of its files at once");
      } else if (Instant.now().isAfter(deadline)) {
        throw tooSmall("running statements need " + megabytes(least) + " of their files at once");
      }
      statement.check();
      try {
        wait(POLL_MILLIS);
      } catch (InterruptedException interrupted) {
        throw stopped(interrupted);
      }
    }
  }

  /** Somebody may have cleared the folder. */
  private void dropIfUnusable(Need need) {
    Slot slot = slots.get(need.location());
    if (slot != null
        && (slot.file.size() != need.fileBytes()
            || slot.file.path().toFile().length() != need.fileBytes())) {
      drop(slot);
    }
  }

  private long blocksPinnedWith(Collection<Wanted> wanted, boolean keepingTheRest) {
    long blocks = pinnedBlocks;
    for (Wanted file : wanted) {
      Slot slot = slots.get(file.need().location());
      if (slot == null || (slot.pins == 0 && !keepingTheRest)) {
        blocks += file.blocks().cardinality();
      } else {
        blocks += CachedFile.minus(file.blocks(), slot.reserved).cardinality();
        blocks += slot.pins == 0 ? slot.reserved.cardinality() : 0;
      }
    }
    return blocks;
  }

  private Slot slotFor(Need need) throws IOException {
    Slot slot = slots.get(need.location());
    if (slot == null) {
      Path path = folder.newPath();
      try (RandomAccessFile sparse = new RandomAccessFile(path.toFile(), "rw")) {
        sparse.setLength(need.fileBytes());
      }
      slot = new Slot(new CachedFile(need.location(), need.fileBytes(), path, new BitSet(), false));
      slots.put(need.location(), slot);
    }
    return slot;
  }

  private void pin(Slot slot, BitSet blocks) {
    int added = CachedFile.minus(blocks, slot.reserved).cardinality();
    slot.reserved.or(blocks);
    usedBlocks += added;
    pinnedBlocks += slot.pins++ == 0 ? slot.reserved.cardinality() : added;
  }

  private void unpin(Slot slot) {
    if (--slot.pins == 0) {
      pinnedBlocks -= slot.reserved.cardinality();
      if (slot.dropped) {
        delete(slot);
      } else if (slot.file.present().isEmpty()) {
        drop(slot);
      }
    }
  }

  /** No new reader gets the file, and it goes when its last reader does. */
  private void drop(Slot slot) {
    if (slots.remove(slot.file.location(), slot)) {
      slot.dropped = true;
      if (slot.pins == 0) {
        delete(slot);
      }
    }
  }

  private void shrink() {
    for (Iterator<Slot> oldest = slots.values().iterator();
        usedBlocks > capacity && oldest.hasNext(); ) {
      Slot slot = oldest.next();
      if (slot.pins == 0) {
        oldest.remove();
        delete(slot);
      }
    }
  }

  private void delete(Slot slot) {
    usedBlocks -= slot.reserved.cardinality();
    try {
      Files.deleteIfExists(slot.file.path());
    } catch (IOException failure) {
      LOG.warn("Could not remove {}: {}", slot.file.path(), failure.toString());
    }
  }

  private TarnException tooSmall(String reason) {
    return new TarnException(
            ErrorCode.DISK_FULL, "the cache holds %s, but %s", megabytes(capacity), reason)
        .withHint("Raise --cache-size, or read fewer columns or partitions.");
  }

  private static String megabytes(long blocks) {
    return String.format(
        Locale.ROOT, "%.1f MiB", blocks * (double) CachedFile.BLOCK_BYTES / (1 << 20));
  }

  static TarnException stopped(InterruptedException interrupted) {
    Thread.currentThread().interrupt();
    return new TarnException(ErrorCode.CANCELED, "the wait for the cache was interrupted")
        .causedBy(interrupted);
  }
}
