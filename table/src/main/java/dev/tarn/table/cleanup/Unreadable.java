package dev.tarn.table.cleanup;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.catalog.Entry;
import dev.tarn.common.TarnException;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Something live could not be read, so it is not known which files are needed, and none is deleted.
 */
public final class Unreadable extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final transient Entry object;

  private Unreadable(Entry object, TarnException cause) {
    super(cause);
    this.object = object;
  }

  /** Runs a read of an object's metadata. */
  @CanIgnoreReturnValue
  static <T> T naming(Entry object, Supplier<T> read) {
    try {
      return read.get();
    } catch (TarnException failure) {
      // Those of class 08 and 57 are about the database or the statement, and not about the object.
      if (failure.code().sqlState().startsWith("08")
          || failure.code().sqlState().startsWith("57")) {
        throw failure;
      }
      throw new Unreadable(object, failure);
    }
  }

  /** The error for someone who may know of the objects that pass the test. */
  TarnException explain(Predicate<Entry> mayKnow) {
    TarnException cause = TarnException.of(requireNonNull(getCause()));
    return mayKnow.test(object)
        ? new TarnException(
                cause.code(),
                "clean-up has stopped, since a retained version of %s \"%s\" cannot be read: %s",
                object.kind().noun(),
                object.name(),
                cause.getMessage())
            .withHint(
                "Put the file back. Or drop the %s, and expire it with VACUUM … RETAIN '0 seconds'.",
                object.kind().noun())
            .causedBy(cause)
        : new TarnException(
                cause.code(),
                "clean-up has stopped, since a retained version of another table or view cannot be read")
            .withHint("A superuser's VACUUM DRY RUN names it.");
  }
}
