package dev.tarn.server.pgwire;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.value.ByteSink;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;

/**
 * The client's messages. A body is read only on request and as its bytes arrive, so a length field
 * alone allocates nothing, and a body that was refused is skipped.
 */
final class Inbound {
  static final int MAX_MESSAGE_BYTES = 64 * 1024 * 1024;

  /** The limit on each message before login. */
  static final int MAX_LOGIN_BYTES = 10_000;

  /** No PostgreSQL takes a longer message, so a length past this is noise. */
  private static final int MAX_PLAUSIBLE_BYTES = 1 << 30;

  private static final int HEADER_BYTES = 5;
  private static final String KNOWN_TYPES = "BCDEFHPQSXcdfp";

  /** A client sends Sync right behind its Execute or not at all, but the network may part them. */
  private static final int SYNC_WAIT_MILLIS = 200;

  private final Wire wire;
  private final byte[] scrap = new byte[1024];
  private int unread;

  Inbound(Wire wire) {
    this.wire = wire;
  }

  /** A connection's first message, which has no type. */
  Message startup() {
    int length = ByteBuffer.wrap(take(Integer.BYTES)).getInt();
    if (length < 2 * Integer.BYTES || length > MAX_LOGIN_BYTES) {
      throw wire.breakWith(
          Message.violation("invalid length of startup packet")
              .withHint("This port speaks the PostgreSQL protocol."));
    }
    unread = length - Integer.BYTES;
    return body(MAX_LOGIN_BYTES);
  }

  /** Moves on to the next message, and returns its type. */
  char next() {
    while (unread > 0) {
      read(scrap, 0, scrap.length);
    }
    ByteBuffer header = ByteBuffer.wrap(take(HEADER_BYTES));
    char type = (char) Byte.toUnsignedInt(header.get());
    int length = header.getInt();
    if (KNOWN_TYPES.indexOf(type) < 0) {
      throw wire.breakWith(Message.violation("invalid frontend message type " + (int) type));
    }
    if (length < Integer.BYTES || length > MAX_PLAUSIBLE_BYTES) {
      throw wire.breakWith(Message.violation("invalid message length " + length));
    }
    unread = length - Integer.BYTES;
    return type;
  }

  Message body() {
    return body(MAX_MESSAGE_BYTES);
  }

  Message body(int limit) {
    if (unread > limit) {
      throw new TarnException(
              ErrorCode.LIMIT_EXCEEDED,
              "a message of %d bytes is past the limit of %d",
              unread,
              limit)
          .withHint("COPY takes data of any size.");
    }
    int length = unread;
    byte[] body = new byte[Math.min(length, Wire.BUFFER_BYTES)];
    for (int filled = 0; filled < length; filled += read(body, filled, body.length - filled)) {
      if (filled == body.length) {
        body = Arrays.copyOf(body, Math.min(length, 2 * filled));
      }
    }
    return new Message(ByteBuffer.wrap(body));
  }

  /** Reads on in the current message's body. Returns 0 at its end. */
  int read(byte[] target, int offset, int length) {
    int count = unread == 0 ? 0 : wire.read(target, offset, Math.min(length, unread));
    unread -= count;
    return count;
  }

  /** Whether the next message is here already. */
  boolean hasMore() {
    return wire.peek(unread, 1, 0).isPresent();
  }

  /** Whether Sync comes before any message that could run a statement. */
  boolean syncFollows() {
    int waitMillis = SYNC_WAIT_MILLIS;
    for (int offset = 0; ; ) {
      Optional<ByteBuffer> header = wire.peek(offset, HEADER_BYTES, waitMillis);
      if (header.isEmpty()) {
        return false;
      }
      byte type = header.get().get();
      int length = header.get().getInt();
      if ((type != 'H' && type != 'C') || length < Integer.BYTES || length > Wire.BUFFER_BYTES) {
        return type == 'S';
      }
      // After Flush, the client may be the one that waits.
      waitMillis = type == 'H' ? 0 : waitMillis;
      offset += 1 + length;
    }
  }

  /** Whether an Execute of this portal has come as the next message. */
  boolean executeFollows(String portal) {
    ByteSink expected = new ByteSink();
    expected.put('E');
    expected.putInt32(0);
    expected.putUtf8(portal);
    expected.put(0);
    expected.setInt32(1, expected.size() - 1 + Integer.BYTES);
    return wire.peek(0, expected.size(), 0)
        .equals(Optional.of(ByteBuffer.wrap(expected.toByteArray())));
  }

  private byte[] take(int length) {
    byte[] bytes = new byte[length];
    for (int filled = 0; filled < length; ) {
      filled += wire.read(bytes, filled, length - filled);
    }
    return bytes;
  }
}
