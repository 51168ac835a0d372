package dev.tarn.catalog;

import java.util.UUID;

/** One attempt to commit. Its outcome can be asked for after a lost reply. */
public record OperationId(UUID value) {
  public static OperationId random() {
    return new OperationId(UUID.randomUUID());
  }
}
