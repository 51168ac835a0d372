package dev.tarn.pipeline.mirror.mysql;

import dev.tarn.pipeline.mirror.source.Position;

/**
 * A place in the binary log.
 *
 * @param stamp who began the file and when. It tells the file from a namesake on another server, or
 *     after a reset.
 */
record Place(String file, long offset, String stamp) {
  private static final int OFFSET_BITS = 40;
  private static final long HIGHEST_START = 0xFFFF_FFFFL;

  static Place of(Position position) {
    String token = position.token();
    int space = token.indexOf(' ');
    return new Place(
        token.substring(space + 1),
        position.order() & ((1L << OFFSET_BITS) - 1),
        token.substring(0, space));
  }

  static long order(String file, long offset) {
    return (Long.parseLong(file.substring(file.lastIndexOf('.') + 1)) << OFFSET_BITS) | offset;
  }

  long order() {
    return order(file, offset);
  }

  Position position() {
    return new Position(order(), stamp + " " + file);
  }

  /** An event gives only the low 32 bits of its end, and one transaction can outgrow them. */
  Place after(LogEvent event) {
    int step = (int) (event.end() - offset);
    return step > 0 ? new Place(file, offset + step, stamp) : this;
  }

  /** Where a reader must begin to get here. The protocol has 32 bits for the offset. */
  Place readableFrom() {
    return offset > HIGHEST_START ? new Place(file, LogFiles.FIRST_OFFSET, stamp) : this;
  }
}
