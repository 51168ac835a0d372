package dev.tarn.files;

import java.nio.charset.Charset;
import java.util.List;
import java.util.Optional;

/**
 * What the user settled about the files of a load. Whatever is absent is found from the files.
 *
 * @param quote empty text where nothing is quoted
 * @param nullText a text that means NULL, as an empty field does
 * @param skip the number of lines above the header
 * @param footer the number of rows at the end that are not data
 * @param textColumns the columns of a new table that stay text, whatever they look like
 */
public record LoadOptions(
    Optional<FileFormat> format,
    Optional<Boolean> header,
    Optional<Character> delimiter,
    String quote,
    Optional<Character> escape,
    Optional<Charset> encoding,
    Optional<String> nullText,
    Optional<DateOrder> dateOrder,
    Optional<DecimalMark> decimalMark,
    Optional<Integer> skip,
    Optional<Integer> footer,
    Optional<String> sheet,
    List<String> textColumns,
    boolean ignoreUnknownColumns) {

  /** How to read {@code 01/02/2026}. */
  public enum DateOrder {
    DMY,
    MDY
  }

  /** What stands before a number's fraction. The other mark groups thousands. */
  public enum DecimalMark {
    POINT,
    COMMA
  }

  /** Takes its options out of {@code values}. */
  public static LoadOptions from(OptionValues values) {
    return new LoadOptions(
        values.word("format").filter(word -> !word.equals("auto")).map(LoadOptions::formatNamed),
        values.flag("header"),
        values.text("delimiter").map(text -> character("delimiter", text)),
        values.text("quote").map(t -> t.isEmpty() ? t : "" + character("quote", t)).orElse("\""),
        values.text("escape").map(text -> character("escape", text)),
        values.encoding(),
        values.text("null"),
        values.choice("date_order", DateOrder.class),
        values.choice("decimal", DecimalMark.class),
        values.count("skip"),
        values.count("footer"),
        values.text("sheet"),
        values.list("text"),
        values.flag("ignore_unknown_columns").orElse(false));
  }

  /** Names an option both ways for a hint, as {@code --skip 2 (in COPY: skip 2)}. */
  public static String spelled(String name, String value) {
    String flag = "--" + name.replace('_', '-') + " " + value;
    return flag.strip() + " (in COPY: " + (name + " " + value).strip() + ")";
  }

  private static FileFormat formatNamed(String word) {
    String allowed = "csv, tsv, json, jsonl, parquet, avro, excel or auto";
    return FileFormat.named(word).orElseThrow(() -> OptionValues.invalid("format", word, allowed));
  }

  private static char character(String name, String text) {
    if (text.equals("\\t") || text.equalsIgnoreCase("tab")) {
      return '\t';
    }
    if (text.length() != 1 || text.equals("\n") || text.equals("\r")) {
      throw OptionValues.invalid(name, text, "one character");
    }
    return text.charAt(0);
  }
}
