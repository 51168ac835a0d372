package dev.tarn.rest.call;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import org.apache.iceberg.exceptions.BadRequestException;

/** Reads what a client sent, in bounded memory. */
public final class Bodies {
  private Bodies() {}

  public static String read(Request request, int maxBytes) {
    if (request
        .header("Content-Encoding")
        .filter(encoding -> !encoding.equalsIgnoreCase("identity"))
        .isPresent()) {
      throw new BadRequestException("A request's body cannot be compressed");
    }
    try {
      byte[] bytes = request.body().readNBytes(maxBytes + 1);
      if (bytes.length > maxBytes) {
        throw new TarnException(
            ErrorCode.LIMIT_EXCEEDED, "the request's body is larger than %d bytes", maxBytes);
      }
      return utf8(bytes, "body");
    } catch (IOException cut) {
      throw new BadRequestException(cut, "The request's body ended early");
    }
  }

  /** The fields of a query string or a form. Of a repeated one, the last holds. */
  public static Map<String, String> form(String encoded) {
    Map<String, String> fields = new HashMap<>();
    for (String field : encoded.split("&", -1)) {
      String[] parts = field.replace('+', ' ').split("=", 2);
      fields.put(decode(parts[0]), parts.length > 1 ? decode(parts[1]) : "");
    }
    return fields;
  }

  /** Undoes percent-encoding. A plus stays a plus. */
  public static String decode(String encoded) {
    byte[] in = encoded.getBytes(UTF_8);
    ByteArrayOutputStream out = new ByteArrayOutputStream(in.length);
    for (int i = 0; i < in.length; i++) {
      if (in[i] != '%') {
        out.write(in[i]);
      } else if (i + 2 < in.length
          && HexFormat.isHexDigit(in[i + 1])
          && HexFormat.isHexDigit(in[i + 2])) {
        out.write(HexFormat.fromHexDigit(in[i + 1]) << 4 | HexFormat.fromHexDigit(in[i + 2]));
        i += 2;
      } else {
        throw new BadRequestException(
            "The request has a %% that two hexadecimal digits do not follow");
      }
    }
    String text = utf8(out.toByteArray(), "URL or form");
    if (text.indexOf('\0') >= 0) {
      throw new BadRequestException("The request's URL or form holds a NUL character");
    }
    return text;
  }

  private static String utf8(byte[] bytes, String what) {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException malformed) {
      throw new BadRequestException(malformed, "The request's %s is not UTF-8", what);
    }
  }
}
