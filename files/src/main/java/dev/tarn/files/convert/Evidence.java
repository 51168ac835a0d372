package dev.tarn.files.convert;

import static java.util.stream.Collectors.toSet;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.files.LoadOptions;
import dev.tarn.files.LoadOptions.DateOrder;
import dev.tarn.files.LoadOptions.DecimalMark;
import dev.tarn.files.read.Field;
import dev.tarn.files.read.Part;
import java.util.Collection;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;

/**
 * All that is known about a field, and the conventions that follow from it.
 *
 * @param neighbours the decimal marks that the file's columns of numbers prove
 * @param place names the column and its file
 */
public record Evidence(
    Field field,
    Profile profile,
    Set<DecimalMark> neighbours,
    Part.Point point,
    LoadOptions options,
    String place) {

  /** The decimal marks that a file's fields prove. */
  public static Set<DecimalMark> marksIn(Collection<Profile> profiles) {
    return profiles.stream()
        .filter(profile -> profile.isAll(Shape.numbers()))
        .flatMap(profile -> provenMark(profile, false).stream())
        .collect(toSet());
  }

  private static Optional<DecimalMark> provenMark(Profile profile, boolean pointIsDecimal) {
    long points =
        profile.count(Shape.POINT, Shape.GROUPED_BY_COMMAS)
            + (pointIsDecimal ? profile.count(Shape.POINT_OR_GROUPED) : 0);
    long commas = profile.count(Shape.COMMA, Shape.SCIENTIFIC_COMMA);
    if (points + commas == 0) {
      return Optional.empty();
    }
    return Optional.of(points >= commas ? DecimalMark.POINT : DecimalMark.COMMA);
  }

  /** Absent where no value so far depends on it. Fails where one does and nothing tells. */
  Optional<DecimalMark> decimalMark() {
    if (field.kind().isJson() && field.kind() != Field.Kind.JSON_STRING) {
      return Optional.of(DecimalMark.POINT);
    }
    Optional<DecimalMark> known =
        options.decimalMark().or(() -> provenMark(profile, point == Part.Point.DECIMAL));
    if (known.isPresent()) {
      return known;
    }
    boolean commas = profile.has(Shape.COMMA_OR_GROUPED);
    boolean points = profile.has(Shape.POINT_OR_GROUPED, Shape.GROUPED_BY_POINTS);
    // Only a file of semicolons lets other columns turn 1.234 into a thousand.
    boolean mayBorrow = point == Part.Point.UNKNOWN || (point != Part.Point.DECIMAL && !points);
    if ((commas || points) && mayBorrow && neighbours.size() == 1) {
      return neighbours.stream().findFirst();
    }
    Optional<String> doubtful = profile.example(doubtfulNumbers());
    if (doubtful.isPresent()) {
      throw ambiguous("\"" + doubtful.get() + "\" could have a fraction or a thousands separator")
          .withHint(
              "Say which mark stands before fractions: %s or comma.",
              LoadOptions.spelled("decimal", "point"));
    }
    return Optional.empty();
  }

  /** The shapes that cannot be read until the decimal mark is known. */
  Set<Shape> doubtfulNumbers() {
    boolean pointIsDecimal =
        point == Part.Point.DECIMAL
            || (point != Part.Point.UNKNOWN && !neighbours.contains(DecimalMark.COMMA));
    return pointIsDecimal
        ? EnumSet.of(Shape.COMMA_OR_GROUPED)
        : EnumSet.of(Shape.COMMA_OR_GROUPED, Shape.POINT_OR_GROUPED);
  }

  /** Absent where no value so far depends on it. Fails where one does and nothing tells. */
  Optional<DateOrder> dateOrder() {
    long dayFirst = profile.count(Shape.DAY_FIRST);
    long monthFirst = profile.count(Shape.MONTH_FIRST);
    if (options.dateOrder().isPresent()) {
      return options.dateOrder();
    } else if (dayFirst + monthFirst > 0) {
      return Optional.of(dayFirst >= monthFirst ? DateOrder.DMY : DateOrder.MDY);
    }
    Optional<String> doubtful = profile.example(EnumSet.of(Shape.EITHER_ORDER));
    if (doubtful.isPresent()) {
      throw ambiguous(
              "every date, such as \""
                  + doubtful.get()
                  + "\", fits both day-first and month-first;"
                  + " settle it with --date-order dmy or --date-order mdy")
          .withHint("In COPY, write WITH (date_order dmy) or WITH (date_order mdy).");
    }
    return Optional.empty();
  }

  private TarnException ambiguous(String reason) {
    return new TarnException(ErrorCode.AMBIGUOUS_DATA, "%s is ambiguous: %s", place, reason);
  }
}
