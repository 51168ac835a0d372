package dev.tarn.cli;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tarn.cli.sql.Printable;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.Lexer;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Client;
import dev.tarn.engine.Lake;
import dev.tarn.engine.Notice;
import dev.tarn.engine.Session;
import dev.tarn.engine.Statement;
import dev.tarn.files.LoadOptions;
import dev.tarn.files.OptionValues;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code tarn load}, which is one COPY statement with a progress bar. */
@Command(name = "load", description = "Loads files into a table, and makes the table if need be.")
final class LoadCommand implements Runnable {
  private static final String STANDARD_INPUT = "-";
  private static final long EXIT_PATIENCE_SECONDS = 5;

  @Parameters(
      arity = "1..*",
      paramLabel = "FILE",
      description =
          "CSV, TSV, JSON, JSON Lines, Parquet, Avro or Excel, also gzip or zstd; a pattern; an s3://, gs:// or abfss:// URL; or - for standard input.")
  List<String> files = new ArrayList<>();

  @Option(
      names = "--into",
      paramLabel = "TABLE",
      required = true,
      description = "The table, named as in SQL.")
  String table = "";

  @Option(
      names = "--branch",
      paramLabel = "NAME",
      description = "The branch to load on. Default: main")
  @Nullable String branch;

  @Option(names = "--as", paramLabel = "USER", description = "The user to be. Default: admin")
  @Nullable String user;

  @Mixin LoadFlags loadFlags = new LoadFlags();
  @Mixin LakeFlags lakeFlags = new LakeFlags();
  @Spec @Nullable CommandSpec spec;

  @Override
  public void run() {
    List<String> name = tableName();
    Statement copy = Statement.split(Fragment.render(copyInto(name))).get(0);
    String database = Lake.DATABASE + (branch == null ? "" : "/" + branch);
    CountDownLatch finished = new CountDownLatch(1);
    long rows;
    try (Lake lake = lakeFlags.open();
        ProgressBar bar = ProgressBar.onStandardError();
        Session session =
            lake.connect(
                user == null ? Lake.SUPERUSER : user, database, Map.of(), new Terminal(bar))) {
      Runtime.getRuntime().addShutdownHook(new Thread(() -> cancel(session, finished)));
      rows = session.executeLast(copy, List.of()).count().orElseThrow();
    } finally {
      finished.countDown();
    }
    String shown = name.stream().map(Quoting::identifierIfNeeded).collect(joining("."));
    System.err.printf(
        Locale.ROOT,
        "Loaded %d %s into %s.%n",
        rows,
        rows == 1 ? "row" : "rows",
        Printable.line(shown));
  }

  private List<String> tableName() {
    try {
      TokenCursor cursor = new TokenCursor(Lexer.tokens(table));
      List<String> name = cursor.dottedName();
      cursor.expectEnd();
      return name;
    } catch (TarnException notAName) {
      throw wrongCall(
          "--into takes a name such as orders, sales.orders or '\"My orders\"', not '"
              + Printable.line(table)
              + "'");
    }
  }

  private List<Token> copyInto(List<String> name) {
    Fragment copy = Fragment.of("COPY").name(name.toArray(String[]::new)).sql("FROM");
    if (files.equals(List.of(STANDARD_INPUT))) {
      copy.sql("STDIN");
    } else if (files.contains(STANDARD_INPUT)) {
      throw wrongCall("give either files or - for standard input, not both");
    } else {
      copy.list(strings(files));
    }
    Map<String, List<String>> options = loadFlags.asOptions();
    OptionValues checked = new OptionValues();
    copy.sql("WITH (create_table");
    options.forEach(
        (option, values) -> {
          checked.with(option, values);
          copy.sql(",").name(option).sql("(").list(strings(values)).sql(")");
        });
    try {
      LoadOptions.from(checked);
    } catch (TarnException wrong) {
      throw wrongCall(wrong.getMessage());
    }
    return copy.sql(")").tokens();
  }

  private static List<List<Token>> strings(List<String> texts) {
    return texts.stream().map(text -> List.of(Token.of(Token.Kind.STRING, text))).toList();
  }

  /** Lets a load that Ctrl-C stops remove its files before the process ends. */
  private static void cancel(Session session, CountDownLatch finished) {
    if (finished.getCount() > 0) {
      session.cancel(ErrorCode.CANCELED, "the load was stopped, and nothing was loaded");
      try {
        boolean unused = finished.await(EXIT_PATIENCE_SECONDS, TimeUnit.SECONDS);
      } catch (InterruptedException interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private ParameterException wrongCall(String message) {
    return new ParameterException(requireNonNull(spec).commandLine(), message);
  }

  private record Terminal(ProgressBar bar) implements Client {
    @Override
    public void notice(Notice notice) {
      bar.printAbove(Printable.line(notice.severity() + ": " + notice.message()));
    }

    @Override
    public void progress(String step, double fraction) {
      bar.show(step, fraction);
    }

    @Override
    public InputStream copyIn(int columns, boolean binary) {
      return System.in;
    }

    @Override
    public OutputStream copyOut(int columns, boolean binary) {
      throw new IllegalStateException("a load writes nothing");
    }
  }
}
