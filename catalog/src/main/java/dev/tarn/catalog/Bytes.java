package dev.tarn.catalog;

import java.nio.ByteBuffer;

/** Bytes that nobody changes. */
public final class Bytes {
  private final byte[] content;

  /** The caller gives the array up. */
  public Bytes(byte[] content) {
    this.content = content;
  }

  public int size() {
    return content.length;
  }

  public ByteBuffer buffer() {
    return ByteBuffer.wrap(content).asReadOnlyBuffer();
  }

  public byte[] array() {
    return content;
  }
}
