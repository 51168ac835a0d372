package dev.tarn.pipeline.mirror.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;

/** Reads the fields of an event from left to right. Numbers are little-endian unless it says so. */
final class Bytes {
  private final byte[] bytes;
  private final int end;
  private int at;

  Bytes(byte[] bytes, int start, int end) {
    Objects.checkFromToIndex(start, end, bytes.length);
    this.bytes = bytes;
    this.at = start;
    this.end = end;
  }

  static Bytes of(byte[] bytes) {
    return new Bytes(bytes, 0, bytes.length);
  }

  int remaining() {
    return end - at;
  }

  /** Another reader, which begins so far ahead of this one. */
  Bytes ahead(int offset) {
    return new Bytes(bytes, at + offset, end);
  }

  /** Returns where the bytes that it steps over begin. */
  int skip(int length) {
    Objects.checkFromIndexSize(at, length, end);
    at += length;
    return at - length;
  }

  long number(int length) {
    int start = skip(length);
    long value = 0;
    for (int i = length - 1; i >= 0; i--) {
      value = (value << 8) | (bytes[start + i] & 0xFF);
    }
    return value;
  }

  long signed(int length) {
    int spare = Long.SIZE - 8 * length;
    return (number(length) << spare) >> spare;
  }

  int count(int length) {
    return Math.toIntExact(number(length));
  }

  long bigEndian(int length) {
    return length == 0 ? 0 : Long.reverseBytes(number(length)) >>> (Long.SIZE - 8 * length);
  }

  /** The protocol's length-encoded integer. */
  int packed() {
    int first = count(1);
    return switch (first) {
      case 252 -> count(2);
      case 253 -> count(3);
      case 254 -> count(8);
      default -> first;
    };
  }

  byte[] take(int length) {
    int start = skip(length);
    return Arrays.copyOfRange(bytes, start, start + length);
  }

  Bytes slice(int length) {
    int start = skip(length);
    return new Bytes(bytes, start, start + length);
  }

  String text(int length) {
    return new String(bytes, skip(length), length, UTF_8);
  }

  BitSet bits(int count) {
    return BitSet.valueOf(take((count + 7) / 8));
  }
}
