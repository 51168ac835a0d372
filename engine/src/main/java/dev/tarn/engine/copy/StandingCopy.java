package dev.tarn.engine.copy;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.duck.DuckSession;
import dev.tarn.engine.Notice;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Name;
import dev.tarn.engine.context.Names;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.files.LoadOptions;
import dev.tarn.files.OptionValues;
import dev.tarn.files.PostgresFormat;
import dev.tarn.files.Scratch;
import dev.tarn.files.Source;
import dev.tarn.files.load.Load;
import dev.tarn.files.load.LoadTarget;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * A {@code COPY … FROM} that is kept, and run for files as they arrive.
 *
 * @param columns empty for all
 */
public record StandingCopy(
    List<String> table, List<String> columns, String pattern, Map<String, List<String>> options) {
  /** What only a file's content or shape causes while it is read. */
  private static final Set<ErrorCode> FAULTS_OF_FILES =
      EnumSet.of(
          ErrorCode.DATA_EXCEPTION,
          ErrorCode.STRING_TOO_LONG,
          ErrorCode.NULL_NOT_ALLOWED,
          ErrorCode.NUMERIC_OUT_OF_RANGE,
          ErrorCode.INVALID_DATETIME,
          ErrorCode.DATETIME_OUT_OF_RANGE,
          ErrorCode.INVALID_ZONE_OFFSET,
          ErrorCode.INVALID_ENCODING,
          ErrorCode.INVALID_PARAMETER_VALUE,
          ErrorCode.STRING_LENGTH_MISMATCH,
          ErrorCode.INVALID_TEXT,
          ErrorCode.INVALID_BINARY,
          ErrorCode.BAD_FILE_FORMAT,
          ErrorCode.AMBIGUOUS_DATA,
          ErrorCode.UNTRANSLATABLE_CHARACTER,
          ErrorCode.NOT_NULL_VIOLATION,
          ErrorCode.UNDEFINED_COLUMN,
          ErrorCode.DUPLICATE_COLUMN,
          ErrorCode.RESERVED_NAME,
          ErrorCode.DATATYPE_MISMATCH,
          ErrorCode.CANNOT_CAST,
          ErrorCode.INVALID_TABLE_DEFINITION,
          ErrorCode.NOT_SUPPORTED,
          ErrorCode.TOO_MANY_COLUMNS,
          ErrorCode.TOO_COMPLEX);

  private record Reading(
      Optional<PostgresFormat> exact,
      LoadOptions options,
      boolean create,
      LoadTarget.Growth growth) {}

  /** Reads from the word COPY to the end of the statement. */
  public static StandingCopy parse(TokenCursor cursor) {
    if (!(Copy.parse(cursor) instanceof CopyFrom copy) || copy.paths().size() != 1) {
      throw new TarnException(
              ErrorCode.NOT_SUPPORTED, "a pipe must COPY FROM one path, URL or pattern")
          .withHint("A pattern such as 'in/{a,b}/*.csv' covers several folders.");
    }
    return new StandingCopy(
        copy.table().parts(), copy.columns(), copy.paths().get(0), copy.options().remaining());
  }

  public OptionValues values() {
    OptionValues values = new OptionValues();
    options.forEach(values::with);
    return values;
  }

  public StandingCopy with(OptionValues values) {
    return new StandingCopy(table, columns, pattern, values.remaining());
  }

  /**
   * Throws unless the user could run it now. The result means the same in any session, on any node.
   */
  public StandingCopy checked(Context context) {
    Reading reading = reading();
    Name name = new Name(table, -1);
    try (Inbox inbox = inbox(context);
        Pipeline pipeline = new Pipeline(context)) {
      String schema = schemaOf(target(pipeline, reading), name, context);
      if (schema.equals(Names.TEMPORARY_SCHEMA)) {
        throw new TarnException(ErrorCode.NOT_SUPPORTED, "a pipe cannot fill a temporary table");
      }
      try {
        inbox.list(Optional.empty());
      } catch (TarnException failure) {
        if (failure.code() != ErrorCode.MISSING_FILE) {
          throw failure;
        }
        context.notice(Notice.of(failure.getMessage() + ", so the pipe will wait for it"));
      }
      return new StandingCopy(List.of(schema, name.last()), columns, inbox.pattern(), options);
    }
  }

  private static String schemaOf(TableTarget target, Name name, Context context) {
    Names names = context.names();
    return target.slots().isPresent()
        ? names.schemaOf(names.require(name))
        : name.schema().orElseGet(() -> names.searchPath().get(0));
  }

  /**
   * Loads copies of files within the statement's transaction, and returns the number of rows.
   *
   * @param blame is told of the failure, before it is thrown, if a file has caused it
   */
  public long load(Context context, List<Source> files, Consumer<TarnException> blame) {
    Reading reading = reading();
    try (DuckSession session = context.lake().fileDuck().session(context.cancellation());
        Pipeline pipeline = Pipeline.on(context, session);
        Scratch scratch = new Scratch(context.lake().scratch())) {
      session.setTimeZone(context.timeZone());
      TableTarget target = target(pipeline, reading);
      // The copies were made under earlier rules than this transaction's.
      inbox(context).close();
      Load load =
          new Load(
              session,
              scratch,
              new CopyFrom.Observer(context),
              target,
              reading.options(),
              new Load.OnBadRow.Refuse());
      try {
        return reading.exact().isPresent()
            ? load.asPostgres(files, reading.exact().get())
            : load.forgiving(files);
      } catch (TarnException failure) {
        if (FAULTS_OF_FILES.contains(failure.code())) {
          blame.accept(failure);
        }
        throw failure;
      }
    }
  }

  private Inbox inbox(Context context) {
    return new Inbox(new ServerPaths(context), pattern, context.cancellation());
  }

  private TableTarget target(Pipeline pipeline, Reading reading) {
    return new TableTarget(
        pipeline, new Name(table, -1), columns, reading.create(), reading.growth(), true);
  }

  private Reading reading() {
    OptionValues values = values();
    Optional<PostgresFormat> exact = CopyFrom.postgresFormat(values, true);
    boolean create = values.flag("create_table").orElse(false);
    LoadOptions reading = LoadOptions.from(values);
    boolean evolves = TableTarget.evolves(values, columns, reading);
    values.finish("a pipe");
    return new Reading(
        exact, reading, create, evolves ? LoadTarget.Growth.ALWAYS : LoadTarget.Growth.ONCE);
  }
}
