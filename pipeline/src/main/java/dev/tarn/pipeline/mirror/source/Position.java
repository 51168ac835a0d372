package dev.tarn.pipeline.mirror.source;

/**
 * A place between two transactions in a source's log.
 *
 * @param order is not negative, and rises with every commit. It alone is compared.
 * @param token whatever else the source needs to go on from here. It holds no secret.
 */
public record Position(long order, String token) {
  public boolean isAfter(Position other) {
    return order > other.order;
  }
}
