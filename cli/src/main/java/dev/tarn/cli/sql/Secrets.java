package dev.tarn.cli.sql;

import java.util.regex.Pattern;

/** Spots SQL that may hold a secret. It errs towards yes, and works on text that does not parse. */
final class Secrets {
  private static final Pattern SIGNS =
      Pattern.compile("(?i)password|secret|tarn_[0-9a-f]{16}_|://[^/@\\s]*:[^/@\\s]*@");

  private Secrets() {}

  static boolean mayBeIn(String sql) {
    return SIGNS.matcher(sql).find();
  }
}
