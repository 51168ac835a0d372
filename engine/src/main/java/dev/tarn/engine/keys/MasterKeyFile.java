package dev.tarn.engine.keys;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Base64;
import java.util.Optional;
import java.util.UUID;

/** The file that holds the master key, as one line of Base64. */
record MasterKeyFile(Path path) {
  private static final int LONGEST = 1024;

  /** Absent if there is no such file. */
  Optional<Key> read() {
    try (InputStream content = Files.newInputStream(path)) {
      return Optional.of(parse(new String(content.readNBytes(LONGEST), ISO_8859_1).strip()));
    } catch (NoSuchFileException missing) {
      return Optional.empty();
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not read the master key " + path);
    }
  }

  private Key parse(String text) {
    if (!text.matches("[A-Za-z0-9+/]{43}=")) {
      throw new TarnException(ErrorCode.BAD_CONFIGURATION, "%s holds no master key", path)
          .withHint("A key is 32 random bytes in Base64, as from: openssl rand -base64 32");
    }
    return new Key(Base64.getDecoder().decode(text));
  }

  /** A new file is whole and durable before anything depends on it, and replaces no other. */
  Key readOrMake() {
    return read().orElseGet(() -> make(Key.random()));
  }

  /** Where the key that is to replace this one waits. */
  MasterKeyFile next() {
    return new MasterKeyFile(path.resolveSibling(path.getFileName() + ".new"));
  }

  /** Gives this file the next key, and keeps the one that it had in a file of its own. */
  Optional<Path> promoteNext() {
    Optional<Path> kept = read().map(this::keep);
    try {
      Files.move(next().path(), path, StandardCopyOption.ATOMIC_MOVE);
      sync(requireNonNull(path.getParent()));
      return kept;
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not rename " + next().path() + " to " + path)
          .withHint("The lake already uses the new key, and opens with either name.");
    }
  }

  /** Where a rotation leaves the key that it has replaced. */
  Path formerOf(String fingerprint) {
    return path.resolveSibling(path.getFileName() + "." + fingerprint.substring(0, 12) + ".old");
  }

  private Path keep(Key old) {
    MasterKeyFile copy = new MasterKeyFile(formerOf(old.fingerprint()));
    if (copy.read().isEmpty()) {
      copy.make(old);
    }
    return copy.path();
  }

  /** An operator's file may be fresh from a copy, and must outlast a crash once it counts. */
  void sync() {
    try {
      sync(path);
      sync(requireNonNull(path.getParent()));
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not sync the master key " + path);
    }
  }

  private Key make(Key key) {
    Path draft = path.resolveSibling(path.getFileName() + "." + UUID.randomUUID());
    try {
      try {
        Files.createFile(
            draft,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        Files.writeString(draft, Base64.getEncoder().encodeToString(key.bytes()) + "\n");
        sync(draft);
        Files.move(draft, path);
      } finally {
        Files.deleteIfExists(draft);
      }
      sync(requireNonNull(path.getParent()));
      return key;
    } catch (IOException failure) {
      throw TarnException.ofIo(ofFolder(failure), "could not make the master key " + path);
    }
  }

  /** What befalls the draft is its folder's fault, and the operator knows only that. */
  private IOException ofFolder(IOException failure) {
    String folder = String.valueOf(path.getParent());
    if (failure instanceof NoSuchFileException) {
      return new NoSuchFileException("the folder " + folder);
    } else if (failure instanceof AccessDeniedException) {
      return new AccessDeniedException(folder);
    }
    return failure instanceof FileSystemException other && other.getReason() != null
        ? new FileSystemException(folder, null, other.getReason())
        : failure;
  }

  private static void sync(Path fileOrFolder) throws IOException {
    try (FileChannel channel = FileChannel.open(fileOrFolder)) {
      channel.force(true);
    }
  }
}
