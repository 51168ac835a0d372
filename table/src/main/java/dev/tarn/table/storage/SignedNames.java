package dev.tarn.table.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.UUID;

/**
 * Names one lake's folders and data files. A name is a random UUID whose last digits are a digest
 * of the others and of the lake's id. So the name alone proves that this lake made it, even if no
 * commit came of it, and what other programs and other lakes made may lie beside it.
 */
record SignedNames(String lakeId) {
  private static final int LENGTH = 36;
  private static final int RANDOM = 26;

  String fresh() {
    return signed(UUID.randomUUID().toString().substring(0, RANDOM));
  }

  boolean isOwn(String name) {
    return name.length() == LENGTH && name.equals(signed(name.substring(0, RANDOM)));
  }

  private String signed(String start) {
    return start
        + UUID.nameUUIDFromBytes((lakeId + start).getBytes(UTF_8)).toString().substring(RANDOM);
  }
}
