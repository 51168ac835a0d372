package dev.tarn.rest.call;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.Set;
import java.util.regex.Pattern;

/** The part of a path that names a branch or tag. Clients put it there without encoding it. */
public final class Prefix {
  /** The words that follow a prefix. A path that has one in its place means {@code main}. */
  public static final Set<String> ROUTES = Set.of("namespaces", "tables", "views", "transactions");

  private static final Pattern PLAIN = Pattern.compile("[A-Za-z0-9_-]+");
  private static final String ENCODED = "~";

  private Prefix() {}

  public static String of(String ref) {
    return PLAIN.matcher(ref).matches() && !ROUTES.contains(ref)
        ? ref
        : ENCODED + Base64.getUrlEncoder().withoutPadding().encodeToString(ref.getBytes(UTF_8));
  }

  static String refOf(String prefix) {
    return prefix.startsWith(ENCODED)
        ? new String(Base64.getUrlDecoder().decode(prefix.substring(1)), UTF_8)
        : prefix;
  }
}
