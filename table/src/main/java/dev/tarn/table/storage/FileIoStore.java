package dev.tarn.table.storage;

import com.azure.core.exception.HttpResponseException;
import com.google.cloud.BaseServiceException;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.io.Reader;
import java.net.HttpURLConnection;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.net.http.HttpTimeoutException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.UnresolvedAddressException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.StreamSupport;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.io.DelegateFileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.RangeReadable;
import org.apache.iceberg.io.SeekableInputStream;

/** A store behind one of Iceberg's own {@code FileIO}s, with its SDK's credentials and retries. */
final class FileIoStore implements Store {
  /** Azure's stream fetches a block as it opens, whatever range is then read. */
  private static final Map<String, String> DEFAULTS =
      Map.of("adls.read.block-size-bytes", "524288");

  private static final int TOO_MANY_REQUESTS = 429;
  private static final Pattern SIGNATURE = Pattern.compile("(?i)\\bsig=[^&\\s\"]*");
  private static final List<Class<? extends Throwable>> SILENCES =
      List.of(
          SocketException.class,
          InterruptedIOException.class,
          UnknownHostException.class,
          HttpTimeoutException.class,
          TimeoutException.class,
          ClosedChannelException.class,
          UnresolvedAddressException.class);

  private final DelegateFileIO io;

  @FunctionalInterface
  private interface Request<T> {
    T send() throws IOException;
  }

  FileIoStore(String className, Map<String, String> given) {
    Map<String, String> properties = new HashMap<>(DEFAULTS);
    properties.putAll(given);
    try {
      io = (DelegateFileIO) CatalogUtil.loadFileIO(className, properties, null);
    } catch (IllegalArgumentException | IllegalStateException wrong) {
      throw new TarnException(
          ErrorCode.INVALID_PARAMETER_VALUE, "a storage option is wrong: %s", wrong.getMessage());
    }
  }

  @Override
  public Slice read(String location, long offset, int length) {
    return call(
        "read",
        location,
        () -> {
          long size = existing(location).getLength();
          byte[] bytes = new byte[(int) Math.max(0, Math.min(length, size - offset))];
          if (bytes.length > 0) {
            try (SeekableInputStream in = io.newInputFile(location, size).newStream()) {
              ((RangeReadable) in).readFully(offset, bytes);
            }
          }
          return new Slice(bytes, size);
        });
  }

  @Override
  public <T> T stream(String location, Reader<T> reader) {
    return call(
        "read",
        location,
        () -> {
          InputFile file = existing(location);
          try (InputStream in =
              file.getLength() == 0 ? InputStream.nullInputStream() : file.newStream()) {
            return reader.read(in);
          }
        });
  }

  private InputFile existing(String location) {
    InputFile file = io.newInputFile(location);
    if (!file.exists()) {
      throw Store.missing(location);
    }
    return file;
  }

  @Override
  public void write(String location, byte[] content) {
    call("write", location, () -> put(location, new ByteArrayInputStream(content)));
  }

  @Override
  public void writeIfAbsent(String location, byte[] content) {
    if (!call("read", location, () -> io.newInputFile(location).exists())) {
      write(location, content);
    }
  }

  // These streams publish whatever they hold when they close, so an upload is not cut short.
  @Override
  public void upload(Path file, String location, Cancellation cancellation) {
    call(
        "write",
        location,
        () -> {
          try (InputStream in = Files.newInputStream(file)) {
            return put(location, in);
          }
        });
  }

  private long put(String location, InputStream content) throws IOException {
    try (OutputStream out = io.newOutputFile(location).createOrOverwrite()) {
      return content.transferTo(out);
    }
  }

  @Override
  public void delete(String location) {
    call(
        "remove",
        location,
        () -> {
          io.deleteFile(location);
          return location;
        });
  }

  /** Azure lists only folders, and gives bare keys. */
  @Override
  public void list(String prefix, boolean deep, Consumer<Listed> found) {
    ObjectUrl url = ObjectUrl.parse(prefix).orElseThrow();
    String folder = url.withKey("") + "/" + url.key().substring(0, url.key().lastIndexOf('/') + 1);
    call(
        "list",
        prefix,
        () -> {
          StreamSupport.stream(io.listPrefix(folder).spliterator(), false)
              .map(
                  file ->
                      listed(
                          file.location().startsWith(folder)
                              ? file.location()
                              : url.withKey(file.location()).toString(),
                          file))
              .filter(file -> file.location().startsWith(prefix))
              .forEach(found);
          return url;
        });
  }

  /** Iceberg tells a file's time only in a listing, which for Azure would be the whole folder's. */
  @Override
  public Optional<Listed> find(String location) {
    return call(
        "read",
        location,
        () -> {
          if (location.startsWith("gs:")) {
            return StreamSupport.stream(io.listPrefix(location).spliterator(), false)
                .filter(file -> file.location().equals(location))
                .findFirst()
                .map(file -> listed(location, file));
          }
          InputFile file = io.newInputFile(location);
          return file.exists()
              ? Optional.of(new Listed(location, file.getLength(), Optional.empty()))
              : Optional.empty();
        });
  }

  private static Listed listed(String location, FileInfo file) {
    return new Listed(
        location,
        file.size(),
        Optional.of(file.createdAtMillis())
            .filter(millis -> millis > 0)
            .map(Instant::ofEpochMilli));
  }

  /** Whether the store is away or overloaded, and has not refused. */
  private static boolean isOutage(Throwable failure) {
    int status = 0;
    if (failure instanceof BaseServiceException google) {
      status = google.getCode();
    } else if (failure instanceof HttpResponseException azure && azure.getResponse() != null) {
      status = azure.getResponse().getStatusCode();
    }
    return status >= HttpURLConnection.HTTP_INTERNAL_ERROR
        || status == TOO_MANY_REQUESTS
        || SILENCES.stream().anyMatch(silence -> silence.isInstance(failure));
  }

  @CanIgnoreReturnValue
  private static <T> T call(String verb, String location, Request<T> request) {
    try {
      return request.send();
    } catch (TarnException own) {
      throw own;
    } catch (IOException | RuntimeException failure) {
      for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
        if (isOutage(cause)) {
          throw new TarnException(
              ErrorCode.STORAGE_UNAVAILABLE,
              "could not %s %s: the store is not available",
              verb,
              location);
        }
      }
      // The cause stays behind, as a URL in it may hold a token.
      throw new TarnException(
          ErrorCode.IO_ERROR,
          "could not %s %s: %s",
          verb,
          location,
          SIGNATURE.matcher(String.valueOf(failure.getMessage())).replaceAll("sig=…"));
    }
  }

  @Override
  public void close() {
    io.close();
  }
}
