package dev.tarn.files.convert;

import dev.tarn.common.Quoting;

/** Pieces of regular expressions for numbers and dates as people write them. */
final class Spellings {
  static final String MINUS = "[-−]?";
  static final String SIGN = "[-−+]?";
  static final String FIRST_GROUP = "[1-9]\\d{0,2}";

  /** No-break spaces and apostrophes, which group thousands whatever the decimal mark is. */
  static final String GROUPERS = "\u00a0\u202f'’";

  static final String DAY = "(?:0?[1-9]|[12]\\d|3[01])";
  static final String MONTH = "(?:0?[1-9]|1[0-2])";
  static final String YEAR_FIRST_DATE =
      "\\d{4}(?:-"
          + MONTH
          + "-"
          + DAY
          + "|/"
          + MONTH
          + "/"
          + DAY
          + "|\\.(?:0[1-9]|1[0-2])\\.[0-3]\\d)";
  private static final String MONTH_NAME =
      "(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
          + "|sep(?:tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)";
  static final String NAMED_DATE =
      "(?:"
          + DAY
          + "[- ]"
          + MONTH_NAME
          + "(?:-\\d\\d|[- ]\\d{4})|"
          + MONTH_NAME
          + " "
          + DAY
          + ",? \\d{4})";
  static final String CLOCK =
      "(?:[01]?\\d|2[0-3]):[0-5]\\d(?::[0-5]\\d(?:[.,]\\d{1,9})?)?(?:[ \u202f]?[AaPp][Mm])?";
  static final String ZONE = "(?:Z|UTC|GMT|[-+]\\d\\d(?::?\\d\\d){0,2})";
  static final String BEFORE_CLOCK = "(?:T|,? +)";
  static final String TIME_OF_DAY = "(?:" + BEFORE_CLOCK + CLOCK + "(?: ?" + ZONE + ")?)?";

  private Spellings() {}

  /** The digits before a decimal mark, without leading zeros, grouped or not. */
  static String whole(String otherMark) {
    return "(?:0|[1-9]\\d*|" + FIRST_GROUP + "(?:[" + otherMark + " " + GROUPERS + "]\\d{3})+)";
  }

  /** A year of two digits counts only after slashes: {@code 1.2.10} is likelier a version. */
  static String numericDate(String first, String second) {
    return "(?:" + first + "[-./]" + second + "[-./]\\d{4}|" + first + "/" + second + "/\\d\\d)";
  }

  static String matches(String text, String regex) {
    return "regexp_full_match(" + text + ", " + Quoting.literal(regex) + ")";
  }

  static String contains(String text, String regex) {
    return "regexp_matches(" + text + ", " + Quoting.literal(regex) + ")";
  }

  static String trimmed(String text) {
    return "trim(" + text + ", " + Quoting.literal(" \t\r\n\u00a0") + ")";
  }
}
