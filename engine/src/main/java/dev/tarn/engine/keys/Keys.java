package dev.tarn.engine.keys;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tarn.catalog.access.DataKeyStore;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The lake's secrets, which are the same on every node. The keys are made when they are first
 * needed, so until then nodes need no file in common.
 */
public final class Keys {
  private final DataKeyStore store;
  private final MasterKeyFile file;
  private final Map<String, Key> derived = new ConcurrentHashMap<>();
  private volatile @Nullable Opening opening;
  private @Nullable Key data;

  /** The stored data key with the master key that opens it, which stay of use after a rotation. */
  private record Opening(DataKeyStore.Wrapped stored, Key master) {
    Key dataKey() {
      return new Key(
          wrapping(master).decrypt(stored.ciphertext()).orElseThrow(() -> damaged("the data key")));
    }
  }

  private Keys(DataKeyStore store, MasterKeyFile file) {
    this.store = store;
    this.file = file;
  }

  /** Throws if the lake has a key in use, and the file does not hold it. */
  public static Keys open(DataKeyStore store, Path masterKeyFile) {
    Keys keys = new Keys(store, new MasterKeyFile(masterKeyFile.toAbsolutePath()));
    store.find().ifPresent(stored -> keys.opening = keys.openingOf(stored));
    return keys;
  }

  /** Throws unless a lake whose data key has this fingerprint would open with the file. */
  public static void requireFor(String fingerprint, Path masterKeyFile) {
    MasterKeyFile file = new MasterKeyFile(masterKeyFile.toAbsolutePath());
    if (Stream.of(file, file.next())
        .flatMap(each -> each.read().stream())
        .noneMatch(key -> key.fingerprint().equals(fingerprint))) {
      throw new TarnException(
              ErrorCode.BAD_CONFIGURATION,
              "the master key %s %s",
              file.path(),
              file.read().isEmpty() ? "is missing" : "is not the backup's")
          .withDetail(
              "The backup has keyed masks or stored credentials that depend on its key. After a rotation, that is in %s.",
              file.formerOf(fingerprint).getFileName())
          .withHint(
              "Name the key with --master-key-file. If it is lost, --forget-key restores all else.");
    }
  }

  /** Where the master key is, or will be. */
  public Path masterKeyFile() {
    return file.path();
  }

  /** 32 bytes that never change, and tell nothing of another purpose's. */
  public byte[] secret(String purpose) {
    return key("secret/" + purpose).bytes();
  }

  /** Encrypts a secret that is to be stored. */
  public String seal(String text) {
    return key("seal").encrypt(text.getBytes(UTF_8));
  }

  public String open(String sealed) {
    return new String(
        key("seal").decrypt(sealed).orElseThrow(() -> damaged("a stored secret")), UTF_8);
  }

  private Key key(String label) {
    return derived.computeIfAbsent(label, unused -> dataKey().derive(label));
  }

  /** A failure is not kept, so a node works as soon as it has been given the file. */
  private synchronized Key dataKey() {
    if (data == null) {
      Opening known = opening;
      data = (known != null ? known : openingOf(store.findOrMake(this::newDataKey))).dataKey();
    }
    return data;
  }

  private DataKeyStore.Wrapped newDataKey() {
    return wrap(Key.random(), file.readOrMake());
  }

  private static DataKeyStore.Wrapped wrap(Key dataKey, Key masterKey) {
    return new DataKeyStore.Wrapped(
        masterKey.fingerprint(), wrapping(masterKey).encrypt(dataKey.bytes()));
  }

  private static Key wrapping(Key masterKey) {
    return masterKey.derive("wrap");
  }

  /**
   * Puts the data key under the next master key, which is made unless the operator has put one in
   * place, and then gives that key the file's name. The lake opens with either file, so a crash
   * loses nothing, and a second run only finishes the first. So does a run on another node.
   *
   * @return where the former key is kept, if this node had it
   */
  public Optional<Path> rotate() {
    if (store.update(this::rewrapped).isEmpty()) {
      throw new TarnException(ErrorCode.WRONG_STATE, "the lake has no master key to rotate")
          .withHint("It gets one with its first secret, stored credential or keyed mask.");
    }
    AtomicReference<Optional<Path>> kept = new AtomicReference<>(Optional.empty());
    // Under the lock, since another rotation may have left a next key that does not count yet.
    store.update(
        stored -> {
          if (keyFor(stored, file.next()).isPresent()) {
            kept.set(file.promoteNext());
          }
          return stored;
        });
    return requireNonNull(kept.get());
  }

  private DataKeyStore.Wrapped rewrapped(DataKeyStore.Wrapped stored) {
    Key dataKey = new Opening(stored, masterOf(stored).orElseThrow(this::unfit)).dataKey();
    Key next = file.next().readOrMake();
    if (file.read().map(Key::fingerprint).equals(Optional.of(next.fingerprint()))) {
      throw new TarnException(
              ErrorCode.BAD_CONFIGURATION,
              "%s holds the same key as %s",
              file.next().path(),
              file.path())
          .withHint("Remove it, or put a new key there.");
    }
    file.next().sync();
    return wrap(dataKey, next);
  }

  /** A rotation may come between the reading of the row and of the file. */
  private Opening openingOf(DataKeyStore.Wrapped stored) {
    return masterOf(stored)
        .map(master -> new Opening(stored, master))
        .or(() -> store.find().filter(newer -> !newer.equals(stored)).map(this::openingOf))
        .orElseThrow(this::unfit);
  }

  /** The file is read again, in case the next key has just taken its name. */
  private Optional<Key> masterOf(DataKeyStore.Wrapped stored) {
    return keyFor(stored, file)
        .or(() -> keyFor(stored, file.next()))
        .or(() -> keyFor(stored, file));
  }

  private static Optional<Key> keyFor(DataKeyStore.Wrapped stored, MasterKeyFile candidate) {
    return candidate.read().filter(key -> key.fingerprint().equals(stored.fingerprint()));
  }

  private TarnException unfit() {
    String fault = file.read().isEmpty() ? "is missing" : "is not this lake's";
    return new TarnException(
            ErrorCode.BAD_CONFIGURATION, "the master key %s %s", file.path(), fault)
        .withDetail("The lake has keyed masks or stored credentials that depend on its key.")
        .withHint(
            "Copy the file from the node that made or rotated it or from a backup, or name it with --master-key-file.");
  }

  private static TarnException damaged(String what) {
    return new TarnException(
        ErrorCode.DAMAGED_DATA, "%s in the metadata database is damaged", what);
  }
}
