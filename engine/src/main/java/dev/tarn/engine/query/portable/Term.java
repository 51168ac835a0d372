package dev.tarn.engine.query.portable;

import dev.tarn.common.SqlType;
import dev.tarn.common.SqlType.Simple;
import dev.tarn.engine.query.portable.PortableQuery.Obstacle;
import java.util.Set;

/**
 * An expression in Tarn's SQL.
 *
 * @param type for every exact number, a decimal that holds it
 */
record Term(String sql, SqlType type) {
  /** Floats are missing: the engines disagree on NaN, on zero's sign, and on widening. */
  private static final Set<SqlType> COMPARABLE =
      Set.of(Simple.BOOLEAN, Simple.TEXT, Simple.DATE, Simple.TIMESTAMP, Simple.TIMESTAMPTZ);

  static Term of(String sql, SqlType type) {
    if (type == Simple.SMALLINT || type == Simple.INTEGER) {
      return exact(sql, 10, 0);
    } else if (type == Simple.BIGINT) {
      return exact(sql, 20, 0);
    }
    return new Term(sql, type instanceof SqlType.Varchar ? Simple.TEXT : type);
  }

  /** Beyond 38 digits, each engine rounds in its own way. */
  static Term exact(String sql, int wholeDigits, int scale) {
    if (wholeDigits + scale > SqlType.Decimal.MAX_PRECISION) {
      throw new Obstacle("a number that may need more than 38 digits");
    }
    return new Term(sql, new SqlType.Decimal(wholeDigits + scale, scale));
  }

  Term comparable() {
    if (!(type instanceof SqlType.Decimal) && !COMPARABLE.contains(type)) {
      throw new Obstacle("a comparison of " + type.sqlName());
    }
    return this;
  }

  /** The other term's SQL, if the two compare without a conversion that could lose anything. */
  String against(Term other) {
    if (type instanceof SqlType.Decimal mine && other.type instanceof SqlType.Decimal theirs) {
      return exact(
              other.sql,
              Math.max(whole(mine), whole(theirs)),
              Math.max(mine.scale(), theirs.scale()))
          .sql();
    } else if (!comparable().type.equals(other.comparable().type)) {
      throw new Obstacle("a comparison of " + type.sqlName() + " with " + other.type.sqlName());
    }
    return other.sql;
  }

  /** Division is missing: it is whole in some engines only. */
  Term with(String operator, Term other) {
    if (!(type instanceof SqlType.Decimal mine && other.type instanceof SqlType.Decimal theirs)) {
      throw new Obstacle("\"" + operator + "\" of values that are not exact numbers");
    }
    String both = "(" + sql + " " + operator + " " + other.sql + ")";
    return operator.equals("*")
        ? exact(both, whole(mine) + whole(theirs) + 1, mine.scale() + theirs.scale())
        : exact(
            both, Math.max(whole(mine), whole(theirs)) + 1, Math.max(mine.scale(), theirs.scale()));
  }

  String as(SqlType expected) {
    if (!type.equals(expected)) {
      throw new Obstacle("a value of " + type.sqlName() + " in the place of " + expected.sqlName());
    }
    return sql;
  }

  private static int whole(SqlType.Decimal type) {
    return type.precision() - type.scale();
  }
}
