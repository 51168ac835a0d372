package dev.tarn.common;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.FormatMethod;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** The one failure that users see: a stable code, a message that names the cause, and a way out. */
public final class TarnException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** An error can quote any value, and must be no way round the limits on a result. */
  private static final int MAX_TEXT = 8_000;

  private final ErrorCode code;
  private @Nullable String detail;
  private @Nullable String hint;
  private @Nullable Integer position;

  @FormatMethod
  public TarnException(ErrorCode code, String format, @Nullable Object... arguments) {
    super(text(format, arguments));
    this.code = code;
  }

  @FormatMethod
  private static String text(String format, @Nullable Object... arguments) {
    return Excerpt.of(String.format(Locale.ROOT, format, arguments), MAX_TEXT);
  }

  /** Turns anything thrown into a failure fit to show. What was not foreseen is {@code XX000}. */
  public static TarnException of(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof TarnException known) {
        return known;
      }
    }
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof IOException io) {
        return ofIo(io, "could not read or write a file");
      }
    }
    if (failure instanceof StackOverflowError) {
      return new TarnException(ErrorCode.TOO_COMPLEX, "the statement is nested too deeply");
    }
    if (failure instanceof OutOfMemoryError) {
      return new TarnException(ErrorCode.OUT_OF_MEMORY, "the Java heap is full").causedBy(failure);
    }
    return new TarnException(ErrorCode.INTERNAL, "internal error: %s", failure).causedBy(failure);
  }

  /**
   * Names the cause of a file's failure.
   *
   * @param action what was being done, such as {@code could not read "a.csv"}
   */
  public static TarnException ofIo(IOException failure, String action) {
    String reason = String.valueOf(failure.getMessage());
    ErrorCode code = ErrorCode.IO_ERROR;
    if (failure instanceof NoSuchFileException) {
      code = ErrorCode.MISSING_FILE;
      reason += " does not exist";
    } else if (failure instanceof AccessDeniedException) {
      reason += ": permission denied";
    } else if (failure instanceof FileAlreadyExistsException) {
      reason += " is in the way";
    } else if (meansFullDisk(reason)) {
      code = ErrorCode.DISK_FULL;
    }
    return new TarnException(code, "%s: %s", action, reason).causedBy(failure);
  }

  /** Java and DuckDB both report ENOSPC, EDQUOT and EFBIG only as the C library's words. */
  public static boolean meansFullDisk(String reason) {
    return reason.contains("No space left on device")
        || reason.contains("Disk quota exceeded")
        || reason.contains("File too large");
  }

  @FormatMethod
  public TarnException withDetail(String format, @Nullable Object... arguments) {
    detail = text(format, arguments);
    return this;
  }

  @FormatMethod
  public TarnException withHint(String format, @Nullable Object... arguments) {
    hint = text(format, arguments);
    return this;
  }

  /** Points at a place in the SQL that the user sent, as an index into that string. */
  public TarnException at(int offset) {
    position = offset < 0 ? null : offset;
    return this;
  }

  public TarnException causedBy(Throwable cause) {
    initCause(cause);
    return this;
  }

  public ErrorCode code() {
    return code;
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }

  public Optional<String> detail() {
    return Optional.ofNullable(detail);
  }

  public Optional<String> hint() {
    return Optional.ofNullable(hint);
  }

  public OptionalInt position() {
    return position == null ? OptionalInt.empty() : OptionalInt.of(position);
  }
}
