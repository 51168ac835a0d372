package dev.tarn.catalog;

import java.util.UUID;

/** One attempt to commit. Its outcome can be asked for after a lost reply. */
public record OperationId(UUID value) {
  /** It begins with the time, so that new ones lie together in the index, however large that is. */
  public static OperationId random() {
    UUID random = UUID.randomUUID();
    long high = (System.currentTimeMillis() << 16) | (random.getMostSignificantBits() >>> 48);
    return new OperationId(new UUID(high, random.getLeastSignificantBits()));
  }
}
