package dev.tarn.files.read;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.files.Compression;
import dev.tarn.files.Scratch;
import dev.tarn.files.Source;
import java.io.BufferedInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;

/**
 * A source as a plain, uncompressed file that can be read many times.
 *
 * @param name the user's name for it
 * @param data an absolute path that DuckDB does not take for a pattern
 */
public record InputFile(String name, Path data, long size) {
  private static final int BUFFER_BYTES = 1 << 16;

  public static InputFile of(Source source, ReadContext context) {
    try {
      Path data = local(source, context);
      InputFile file = new InputFile(source.name(), data, Files.size(data));
      Optional<Compression> compression = Compression.ofSignature(file.signature());
      return compression.isPresent() ? file.unpacked(compression.get(), context) : file;
    } catch (NoSuchFileException missing) {
      throw new TarnException(ErrorCode.MISSING_FILE, "file \"%s\" does not exist", source.name())
          .causedBy(missing);
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not read \"" + source.name() + "\"");
    }
  }

  private static Path local(Source source, ReadContext context) throws IOException {
    if (source instanceof Source.OfStream stream) {
      return spool(stream.in(), context);
    }
    Path path = ((Source.OfPath) source).path().toAbsolutePath();
    if (!Files.isRegularFile(path)) {
      try (InputStream in = Files.newInputStream(path)) {
        return spool(in, context);
      }
    }
    boolean patternLike = path.toString().chars().anyMatch(c -> "*?[".indexOf(c) >= 0);
    return patternLike ? Files.createSymbolicLink(context.scratch().newFile(), path) : path;
  }

  // DuckDB could unpack as it reads, but on one thread and once for every pass.
  private InputFile unpacked(Compression compression, ReadContext context) {
    try (InputStream in = compression.reading(open("Unpacking", context))) {
      Path plain = spool(in, context);
      return new InputFile(name, plain, Files.size(plain));
    } catch (IOException failure) {
      throw damaged(compression.name().toLowerCase(Locale.ROOT), failure);
    }
  }

  private static Path spool(InputStream in, ReadContext context) throws IOException {
    Path path = context.scratch().newFile();
    byte[] buffer = new byte[BUFFER_BYTES];
    try (OutputStream out = Files.newOutputStream(path)) {
      for (int length = in.read(buffer); length >= 0; length = in.read(buffer)) {
        context.session().cancellation().check();
        try {
          out.write(buffer, 0, length);
        } catch (IOException failure) {
          throw Scratch.failed(failure);
        }
      }
    }
    return path;
  }

  /** The name as messages show it. */
  public String label() {
    return "\"" + name + "\"";
  }

  byte[] head(int length) throws IOException {
    try (InputStream in = Files.newInputStream(data)) {
      return in.readNBytes(length);
    }
  }

  String signature() throws IOException {
    return HexFormat.of().formatHex(head(Long.BYTES));
  }

  /** Opens the file for a long read, which shows its progress and can be cancelled. */
  InputStream open(String step, ReadContext context) throws IOException {
    InputStream watched =
        new FilterInputStream(Files.newInputStream(data)) {
          private long position;

          @Override
          public int read(byte[] buffer, int offset, int length) throws IOException {
            context.session().cancellation().check();
            int count = super.read(buffer, offset, length);
            position += Math.max(count, 0);
            context.observer().progress(step, (double) position / Math.max(size, 1));
            return count;
          }
        };
    return new BufferedInputStream(watched, BUFFER_BYTES);
  }

  TarnException refused(String reason) {
    return new TarnException(ErrorCode.BAD_FILE_FORMAT, "%s %s", label(), reason);
  }

  TarnException damaged(String kind, Exception cause) {
    TarnException damaged = refused("is cut short or damaged, or is not " + kind).causedBy(cause);
    String reason = cause.getMessage();
    return reason == null ? damaged : damaged.withDetail("%s", reason.replace("" + data, name));
  }

  TarnException unreadable(IOException cause) {
    return TarnException.ofIo(cause, "could not read " + label());
  }
}
