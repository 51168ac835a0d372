package dev.tarn.server.pgwire;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.value.Utf8;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** The body of a client's message, read field by field. */
final class Message {
  private final ByteBuffer body;

  Message(ByteBuffer body) {
    this.body = body;
  }

  static TarnException violation(String what) {
    return new TarnException(ErrorCode.PROTOCOL_VIOLATION, "%s", what);
  }

  char character() {
    return (char) Byte.toUnsignedInt(bytes(1).get());
  }

  int unsignedInt16() {
    return bytes(Short.BYTES).getChar();
  }

  int int32() {
    return bytes(Integer.BYTES).getInt();
  }

  /** Text that ends with a zero byte. */
  String string() {
    for (int end = body.position(); end < body.limit(); end++) {
      if (body.get(end) == 0) {
        String text = Utf8.decode(bytes(end - body.position()));
        body.get();
        return text;
      }
    }
    throw violation("invalid string in message");
  }

  /** A length and as many bytes, or nothing for the length -1. */
  Optional<ByteBuffer> value() {
    int length = int32();
    return length == -1 ? Optional.empty() : Optional.of(bytes(length));
  }

  /** A count and as many items. */
  <T> List<T> list(Supplier<T> item) {
    List<T> items = new ArrayList<>();
    for (int left = unsignedInt16(); left > 0; left--) {
      items.add(item.get());
    }
    return items;
  }

  ByteBuffer rest() {
    return bytes(body.remaining());
  }

  void expectEnd() {
    if (body.hasRemaining()) {
      throw violation("invalid message format");
    }
  }

  private ByteBuffer bytes(int length) {
    if (length < 0 || length > body.remaining()) {
      throw violation("insufficient data left in message");
    }
    ByteBuffer bytes = body.slice(body.position(), length);
    body.position(body.position() + length);
    return bytes;
  }
}
