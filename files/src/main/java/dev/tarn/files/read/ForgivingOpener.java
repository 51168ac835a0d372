package dev.tarn.files.read;

import dev.tarn.common.Column;
import dev.tarn.files.FileFormat;
import dev.tarn.files.LoadOptions;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Opens files of any format, as people save them. */
public final class ForgivingOpener implements Opener {
  private static final int HEAD_BYTES = 4096;

  private final List<InputFile> files;
  private final LoadOptions options;
  private final List<Column> columns;
  private final boolean structs;
  private final ReadContext context;
  private final Map<InputFile, Part> staged = new HashMap<>();
  private Optional<Part> json = Optional.empty();

  /**
   * Prepares to open files.
   *
   * @param columns the table's, if it exists; they help to find a header
   * @param structs whether to find the types of objects and arrays in JSON, which else are jsonb
   */
  public ForgivingOpener(
      List<InputFile> files,
      LoadOptions options,
      List<Column> columns,
      boolean structs,
      ReadContext context) {
    this.structs = structs;
    this.files = files;
    this.options = options;
    this.columns = columns;
    this.context = context;
  }

  @Override
  public List<Part> open(boolean careful) {
    List<Part> parts = new ArrayList<>();
    JsonReader jsonReader = new JsonReader(context, options, columns, structs);
    for (InputFile file : files) {
      try {
        FileFormat format = formatOf(file);
        if (format != FileFormat.JSON && format != FileFormat.JSONL) {
          parts.add(open(file, format, careful));
        } else if (json.isEmpty()) {
          jsonReader.add(file, format);
        }
      } catch (IOException failure) {
        throw file.unreadable(failure);
      }
    }
    json = json.or(jsonReader::finish);
    json.ifPresent(parts::add);
    return Part.merged(parts);
  }

  private Part open(InputFile file, FileFormat format, boolean careful) throws IOException {
    if (format == FileFormat.PARQUET) {
      return ParquetReader.read(file, careful, context);
    }
    Part part = staged.get(file);
    if (part == null) {
      List<String> names = columns.stream().map(Column::name).toList();
      part =
          switch (format) {
            case AVRO -> AvroReader.read(file, context);
            case EXCEL -> new ExcelReader(context, options, names).read(file);
            default -> new CsvReader(context, options, names).read(file, format, careful);
          };
    }
    if (part.layout().scan().located()) {
      staged.put(file, part);
    }
    return part;
  }

  private FileFormat formatOf(InputFile file) throws IOException {
    if (file.size() == 0) {
      throw file.refused("is empty");
    }
    String signature = file.signature();
    if (signature.startsWith("d0cf11e0")) {
      throw file.refused("is an old .xls workbook, or one that has a password")
          .withHint("Save it as .xlsx without a password, or as CSV.");
    }
    Optional<FileFormat> named = options.format().or(() -> FileFormat.ofFileName(file.name()));
    if (options.format().isPresent()) {
      return options.format().get();
    } else if (signature.startsWith("5041523115")) {
      return FileFormat.PARQUET;
    } else if (signature.startsWith("4f626a01")) {
      return FileFormat.AVRO;
    } else if (signature.startsWith("504b0304")) {
      return FileFormat.EXCEL;
    } else if (named.isPresent()) {
      return named.get();
    }
    String head = new String(file.head(HEAD_BYTES), StandardCharsets.ISO_8859_1);
    boolean isJson = head.replaceAll("[^!-~]", "").matches("\\[?\\{[\"}].*|\\[]");
    return isJson ? FileFormat.JSON : FileFormat.CSV;
  }
}
