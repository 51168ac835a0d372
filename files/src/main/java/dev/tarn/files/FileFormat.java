package dev.tarn.files;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** The kinds of file that Tarn knows, with their extensions. */
public enum FileFormat {
  CSV("csv"),
  TSV("tsv", "tab"),
  JSON("json"),
  JSONL("jsonl", "ndjson"),
  PARQUET("parquet", "pq"),
  AVRO("avro"),
  EXCEL("xlsx", "xlsm", "xls");

  private final String extensions;

  FileFormat(String... extensions) {
    this.extensions = " " + String.join(" ", extensions) + " ";
  }

  /** The format that a name such as {@code a.csv.gz} promises. */
  public static Optional<FileFormat> ofFileName(String name) {
    String plain = Compression.withoutExtension(name);
    int dot = plain.lastIndexOf('.');
    return dot < 0 ? Optional.empty() : named(plain.substring(dot + 1));
  }

  /** Looks a format up by its name or an extension, in any case. */
  public static Optional<FileFormat> named(String word) {
    return Arrays.stream(values()).filter(format -> format.answersTo(word)).findFirst();
  }

  private boolean answersTo(String word) {
    return name().equalsIgnoreCase(word)
        || extensions.contains(" " + word.toLowerCase(Locale.ROOT) + " ");
  }
}
