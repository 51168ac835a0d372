package dev.tarn.cli;

import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads the flags whose values are whole numbers in a range. */
final class WholeNumbers {
  private WholeNumbers() {}

  static final class Port implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      return between(0, 65535, text);
    }
  }

  static final class Threads implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      return between(1, 4096, text);
    }
  }

  static final class Percent implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      return between(0, 100, text);
    }
  }

  static final class Connections implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      return between(1, 100_000, text);
    }
  }

  static final class Seconds implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      return between(1, 3600, text);
    }
  }

  private static int between(int least, int most, String text) {
    if (text.matches("\\d{1,9}")) {
      int number = Integer.parseInt(text);
      if (number >= least && number <= most) {
        return number;
      }
    }
    throw new TypeConversionException(
        "'" + text + "' is not a whole number from " + least + " to " + most);
  }
}
