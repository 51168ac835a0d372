package dev.tarn.files.convert;

import dev.tarn.common.SqlType;
import dev.tarn.common.SqlType.Decimal;
import dev.tarn.common.SqlType.Simple;
import dev.tarn.files.LoadOptions.DateOrder;
import dev.tarn.files.LoadOptions.DecimalMark;
import dev.tarn.files.convert.Profile.Tally;
import dev.tarn.files.read.Field;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Chooses the type of a new column: the most useful one that loses nothing of any value. */
public final class Inference {
  // DuckDB computes fastest with up to 18 digits. Long fractions would leave few for the rest.
  private static final int NARROW_PRECISION = 18;
  private static final int NARROW_SCALE = 6;
  static final int BIGINT_DIGITS = 19;
  static final int DOUBLE_DIGITS = 15;

  private static final List<SqlType> WHOLE =
      List.of(Simple.SMALLINT, Simple.INTEGER, Simple.BIGINT);
  private static final List<SqlType> FLOATING = List.of(Simple.REAL, Simple.DOUBLE);
  private static final List<SqlType> MOMENTS =
      List.of(
          Simple.DATE,
          Simple.TIMESTAMP,
          Simple.TIMESTAMPTZ,
          Simple.TIMESTAMP_NS,
          Simple.TIMESTAMPTZ_NS);

  private Inference() {}

  /** {@code UNKNOWN} for a field without values. */
  public static SqlType typeOf(Evidence evidence) {
    Profile profile = evidence.profile();
    if (evidence.field().type() != Simple.UNKNOWN || profile.isEmpty()) {
      return evidence.field().type();
    } else if (profile.isAll(Shape.dates())) {
      return moment(evidence);
    } else if (profile.isAll(EnumSet.of(Shape.TIME))) {
      return profile.any(Tally::hasNanoseconds) ? Simple.TEXT : Simple.TIME;
    } else if (evidence.field().kind() == Field.Kind.JSON_STRING) {
      return Simple.TEXT;
    } else if (profile.isAll(Shape.numbers())) {
      return number(evidence);
    } else if (evidence.field().kind() == Field.Kind.JSON_NUMBER) {
      return Simple.DOUBLE;
    }
    return profile.isAll(EnumSet.of(Shape.BOOLEAN)) ? Simple.BOOLEAN : Simple.TEXT;
  }

  private static SqlType moment(Evidence evidence) {
    Profile profile = evidence.profile();
    Optional<DateOrder> order = evidence.dateOrder();
    if (evidence.options().dateOrder().isEmpty() && !profile.isAll(DateReading.shapes(order))) {
      return Simple.TEXT;
    }
    return profile.any(Tally::hasTime)
        ? timestamp(profile.any(Tally::hasZone), profile.any(Tally::hasNanoseconds))
        : Simple.DATE;
  }

  private static SqlType timestamp(boolean zoned, boolean nanoseconds) {
    if (nanoseconds) {
      return zoned ? Simple.TIMESTAMPTZ_NS : Simple.TIMESTAMP_NS;
    }
    return zoned ? Simple.TIMESTAMPTZ : Simple.TIMESTAMP;
  }

  private static SqlType number(Evidence evidence) {
    Profile profile = evidence.profile();
    boolean isLong = profile.has(Shape.LONG_INTEGER);
    if (isLong && evidence.field().kind() != Field.Kind.JSON_NUMBER) {
      return Simple.TEXT;
    }
    DecimalMark mark = evidence.decimalMark().orElse(DecimalMark.POINT);
    Set<Shape> readable = NumberReading.shapes(mark, true);
    readable.add(Shape.LONG_INTEGER);
    if (!profile.isAll(readable)) {
      return Simple.TEXT;
    }
    boolean point = mark == DecimalMark.POINT;
    int whole = profile.max(point ? Tally::beforePoint : Tally::beforeComma);
    int scale = profile.max(point ? Tally::afterPoint : Tally::afterComma);
    if (profile.has(Shape.SCIENTIFIC_POINT, Shape.SCIENTIFIC_COMMA, Shape.NOT_FINITE)) {
      return whole <= DOUBLE_DIGITS ? Simple.DOUBLE : Simple.TEXT;
    }
    boolean fitsBigint = profile.isAll(EnumSet.of(Shape.INTEGER)) || whole < BIGINT_DIGITS;
    return scale == 0 && fitsBigint ? Simple.BIGINT : decimal(whole, scale);
  }

  private static SqlType decimal(int whole, int scale) {
    if (whole + scale > Decimal.MAX_PRECISION) {
      return Simple.TEXT;
    }
    boolean narrow = whole + scale <= NARROW_PRECISION && scale <= NARROW_SCALE;
    return new Decimal(narrow ? NARROW_PRECISION : Decimal.MAX_PRECISION, scale);
  }

  /** A type that was found from some values, with room for those of later files. */
  public static SqlType roomy(SqlType type) {
    return type instanceof Decimal narrow && narrow.scale() <= Decimal.DEFAULT.scale()
        ? Decimal.DEFAULT
        : type;
  }

  /** Whether a column can take on the other type without a change to its files or its values. */
  public static boolean widens(SqlType from, SqlType to) {
    if (from instanceof Decimal narrow && to instanceof Decimal wide) {
      return narrow.scale() == wide.scale() && narrow.precision() < wide.precision();
    }
    return Stream.of(WHOLE, FLOATING)
        .anyMatch(family -> family.contains(from) && family.indexOf(from) < family.indexOf(to));
  }

  /** A type for the values of two files' columns. */
  public static SqlType common(SqlType one, SqlType other) {
    if (one.equals(other) || other == Simple.UNKNOWN) {
      return one;
    } else if (one == Simple.UNKNOWN) {
      return other;
    } else if (WHOLE.contains(one) && WHOLE.contains(other)) {
      return WHOLE.get(Math.max(WHOLE.indexOf(one), WHOLE.indexOf(other)));
    } else if (MOMENTS.contains(one) && MOMENTS.contains(other)) {
      List<SqlType> both = List.of(one, other);
      return timestamp(
          both.contains(Simple.TIMESTAMPTZ) || both.contains(Simple.TIMESTAMPTZ_NS),
          both.contains(Simple.TIMESTAMP_NS) || both.contains(Simple.TIMESTAMPTZ_NS));
    } else if (!isNumber(one) || !isNumber(other)) {
      return Simple.TEXT;
    } else if (FLOATING.contains(one) || FLOATING.contains(other)) {
      return Simple.DOUBLE;
    }
    Decimal first = exact(one);
    Decimal second = exact(other);
    int scale = Math.max(first.scale(), second.scale());
    int whole = Math.max(first.precision() - first.scale(), second.precision() - second.scale());
    return new Decimal(Math.min(whole + scale, Decimal.MAX_PRECISION), scale);
  }

  public static boolean isNumber(SqlType type) {
    return type instanceof Decimal
        || type == Simple.NUMERIC
        || WHOLE.contains(type)
        || FLOATING.contains(type);
  }

  public static boolean isFloating(SqlType type) {
    return FLOATING.contains(type);
  }

  static boolean isMoment(SqlType type) {
    return MOMENTS.contains(type);
  }

  static Decimal exact(SqlType type) {
    if (type instanceof Decimal decimal) {
      return decimal;
    }
    return type == Simple.NUMERIC ? Decimal.DEFAULT : new Decimal(BIGINT_DIGITS, 0);
  }

  /** Why a field stays text although at least half of it looks like something else. */
  public static Optional<String> whyText(Evidence evidence) {
    Profile profile = evidence.profile();
    boolean dates = profile.count(Shape.dates()) * 2 >= profile.total();
    boolean numbers =
        (profile.count(Shape.numbers()) + profile.count(Shape.AMOUNT)) * 2 >= profile.total()
            && evidence.field().kind() == Field.Kind.TEXT;
    if (profile.isEmpty()
        || !(dates || numbers)
        || profile.has(Shape.ZERO_PADDED, Shape.LONG_INTEGER)) {
      return Optional.empty();
    }
    String kind = dates ? "date" : "number";
    Set<Shape> others =
        EnumSet.complementOf(EnumSet.copyOf(dates ? Shape.dates() : Shape.numbers()));
    String reason =
        profile
            .example(others)
            .map(value -> "\"" + value + "\" is not a plain " + kind)
            .orElse("no one type holds all its " + kind + "s as they are written");
    return Optional.of(evidence.place() + " stays text, because " + reason);
  }
}
