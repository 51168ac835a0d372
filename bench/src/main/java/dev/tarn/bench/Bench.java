package dev.tarn.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.opentest4j.TestAbortedException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs benchmarks and prints their table in Markdown. Progress goes to standard error. */
@Command(
    name = "scripts/bench",
    description = "Runs Tarn beside its peers. Exits with 1 if one fails or gives a wrong answer.")
public final class Bench implements Callable<Integer> {
  private static final List<Benchmark> ALL =
      List.of(
          new TpchBenchmark(),
          new BucketBenchmark(),
          new LoadBenchmark(),
          new MergeBenchmark(),
          UpsertBenchmark.SMALL,
          UpsertBenchmark.BULK,
          new CompactionBenchmark(),
          new LookupBenchmark(),
          new PolicyBenchmark(),
          new TenantBenchmark(),
          new SharingBenchmark(),
          new BackupBenchmark(Stores.Kind.LOCAL),
          new BackupBenchmark(Stores.Kind.REMOTE),
          InsertBenchmark.LOCAL,
          InsertBenchmark.S3,
          new StartBenchmark(),
          new MemoryBenchmark(),
          RestBenchmark.LOCAL,
          RestBenchmark.PLAIN,
          RestBenchmark.S3,
          new ScaleBenchmark(Stores.Kind.LOCAL),
          new ScaleBenchmark(Stores.Kind.REMOTE),
          new BranchRowsBenchmark(),
          new BranchCompactedBenchmark(),
          new BranchTablesBenchmark(),
          new BranchCountBenchmark(),
          new RefreshBenchmark(),
          new MirrorLagBenchmark(),
          new MirrorCopyBenchmark(),
          new MirrorTransactionBenchmark(),
          new FederationAggregateBenchmark(),
          new FederationKeysBenchmark(),
          new FederationCopyBenchmark(),
          new FetchBenchmark(),
          new CopyInBenchmark(),
          new ConnectionsBenchmark());

  private final Path root = Path.of(System.getProperty("tarn.root"));

  @Parameters(
      paramLabel = "NAME",
      completionCandidates = Names.class,
      description = "Any of ${COMPLETION-CANDIDATES}. Default: all")
  List<String> names = new ArrayList<>();

  @Option(
      names = "--scale",
      paramLabel = "FACTOR",
      description = "The size of the data. Default: 1")
  double scale = 1;

  @Option(names = "--data", paramLabel = "DIR", description = "Where data is kept. Default: .bench")
  Path data = root.resolve(".bench");

  @Option(names = "--help", usageHelp = true, description = "Shows this help.")
  boolean help;

  static final class Names implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return ALL.stream().map(Benchmark::name).iterator();
    }
  }

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new Bench()).execute(arguments));
  }

  @Override
  public Integer call() throws IOException, SQLException, InterruptedException {
    List<String> known = ALL.stream().map(Benchmark::name).toList();
    if (!known.containsAll(names) || !(scale > 0)) {
      System.err.println(
          "The names are " + String.join(", ", known) + ", and the scale is above 0.");
      return ExitCode.USAGE;
    }
    Map<String, List<Finding>> findings = new LinkedHashMap<>();
    boolean failed = false;
    for (Benchmark benchmark : ALL) {
      if (names.isEmpty() || names.contains(benchmark.name())) {
        try {
          findings.put(benchmark.name(), run(benchmark));
        } catch (IOException
            | SQLException
            | IllegalStateException
            | TestAbortedException failure) {
          System.err.println("  failed: " + failure.getMessage());
          findings.put(
              benchmark.name(),
              List.of(new Finding(benchmark.name(), "failed", "–", "–", "–", false, "Failed.")));
          failed = true;
        }
      }
    }
    print(findings);
    return failed ? ExitCode.SOFTWARE : ExitCode.OK;
  }

  private List<Finding> run(Benchmark benchmark)
      throws IOException, SQLException, InterruptedException {
    System.err.println(benchmark.name());
    Path cache = Files.createDirectories(data.toAbsolutePath());
    Path scratch = Files.createTempDirectory(cache, "scratch-");
    try {
      List<Finding> findings =
          benchmark.run(new Workbench(root.resolve("tarn"), cache, scratch, scale));
      findings.forEach(finding -> System.err.println("  " + finding.row()));
      return findings;
    } finally {
      Workbench.remove(scratch);
    }
  }

  private void print(Map<String, List<Finding>> findings) throws IOException, SQLException {
    PrintStream out = new PrintStream(System.out, true, UTF_8);
    out.println("| Work | Tarn | Peer | Ratio | Target | Met |");
    out.println("| --- | --- | --- | --- | --- | --- |");
    findings.values().stream().flatMap(List::stream).forEach(finding -> out.println(finding.row()));
    out.printf(
        "%nMeasured by `scripts/bench%s` on %s.%n%n",
        scale == 1 ? "" : " --scale " + scale, Machine.description());
    findings.forEach(
        (name, rows) ->
            out.println(
                "- `"
                    + name
                    + "`: "
                    + rows.stream().map(Finding::method).distinct().collect(joining(" "))));
  }
}
