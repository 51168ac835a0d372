package dev.tarn.engine.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.catalog.access.DataKeyStore;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The lake's secrets, which are the same on every node. The keys are made when they are first
 * needed, so until then nodes need no file in common.
 */
public final class Keys {
  private final DataKeyStore store;
  private final MasterKeyFile file;
  private final Map<String, Key> derived = new ConcurrentHashMap<>();
  private volatile @Nullable Key master;
  private @Nullable Key data;

  private Keys(DataKeyStore store, MasterKeyFile file) {
    this.store = store;
    this.file = file;
  }

  /** Throws if the lake has a key in use, and the file does not hold it. */
  public static Keys open(DataKeyStore store, Path masterKeyFile) {
    Keys keys = new Keys(store, new MasterKeyFile(masterKeyFile.toAbsolutePath()));
    store.find().ifPresent(stored -> keys.master = keys.masterOf(stored));
    return keys;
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
      DataKeyStore.Wrapped stored = store.findOrMake(this::newDataKey);
      Key opener = master != null ? master : masterOf(stored);
      data =
          new Key(
              wrapping(opener)
                  .decrypt(stored.ciphertext())
                  .orElseThrow(() -> damaged("the data key")));
    }
    return data;
  }

  private DataKeyStore.Wrapped newDataKey() {
    Key key = file.readOrMake();
    return new DataKeyStore.Wrapped(key.fingerprint(), wrapping(key).encrypt(Key.random().bytes()));
  }

  private static Key wrapping(Key masterKey) {
    return masterKey.derive("wrap");
  }

  private Key masterOf(DataKeyStore.Wrapped stored) {
    Key key = file.read().orElseThrow(() -> unfit("is missing"));
    if (!key.fingerprint().equals(stored.fingerprint())) {
      throw unfit("is not this lake's");
    }
    return key;
  }

  private TarnException unfit(String fault) {
    return new TarnException(
            ErrorCode.BAD_CONFIGURATION, "the master key %s %s", file.path(), fault)
        .withDetail("The lake has keyed masks or stored credentials that depend on its key.")
        .withHint(
            "Copy the file from the node that made it or from a backup, or name it with --master-key-file.");
  }

  private static TarnException damaged(String what) {
    return new TarnException(
        ErrorCode.DAMAGED_DATA, "%s in the metadata database is damaged", what);
  }
}
