package dev.tarn.rest.routes;

/** What the history says of a commit that came over REST. */
final class Messages {
  private static final int MAX_CHARACTERS = 1000;

  private Messages() {}

  static String of(String action, Object subject) {
    String message = "Iceberg REST: " + action + " " + subject;
    return message.codePointCount(0, message.length()) > MAX_CHARACTERS
        ? message.substring(0, message.offsetByCodePoints(0, MAX_CHARACTERS)) + "…"
        : message;
  }
}
