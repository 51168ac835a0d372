package dev.tarn.catalog.store;

import dev.tarn.common.TarnException;
import java.sql.SQLException;

/** A fault on its way to the loop that decides whether to try again. */
public final class StoreException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final Fault.Kind kind;

  StoreException(Store store, SQLException failure) {
    this(store, store.explain(failure));
    addSuppressed(failure);
  }

  StoreException(Store store, Fault fault) {
    super(
        new TarnException(
            fault.code(),
            "could not use the metadata database %s: %s",
            store.description(),
            fault.reason()));
    this.kind = fault.kind();
  }

  Fault.Kind kind() {
    return kind;
  }

  /** For work that is not tried again. */
  public static TarnException explain(Store store, SQLException failure) {
    return TarnException.of(new StoreException(store, failure));
  }
}
