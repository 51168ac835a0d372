package dev.tarn.table.upkeep;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.catalog.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CompactionPolicyTest {
  private static final long KB = 1 << 10;
  private static final long MB = 1 << 20;
  private static final long TARGET = 512 * MB;
  private static final CompactionPolicy POLICY = new CompactionPolicy(TARGET);

  private final List<Candidate> files = new ArrayList<>();
  private int serial;
  private long rewritten;

  private Candidate add(
      int partition,
      long bytes,
      double deleted,
      int deleteFiles,
      boolean inherited,
      boolean settled) {
    Candidate file =
        new Candidate("f" + serial++, partition, bytes, deleted, deleteFiles, inherited, settled);
    files.add(file);
    return file;
  }

  private Candidate add(long bytes) {
    return add(0, bytes, 0, 0, false, false);
  }

  private void apply(Rewrite job) {
    assertThat(files).containsAll(job.files());
    files.removeAll(job.files());
    job.files().stream()
        .collect(groupingBy(Candidate::partition, Collectors.summingLong(Candidate::liveBytes)))
        .forEach(
            (partition, bytes) -> rewritten += add(partition, bytes, 0, 0, false, false).bytes());
  }

  private void compact(long mostBytes) {
    for (int jobs = 0; ; jobs++) {
      Optional<Rewrite> job = POLICY.next(files, mostBytes);
      if (job.isEmpty()) {
        return;
      }
      assertThat(jobs).as("compaction comes to an end").isLessThan(2000);
      assertThat(job.get().bytes()).isLessThanOrEqualTo(mostBytes);
      assertThat(job.get().files()).hasSizeLessThanOrEqualTo(Rewrite.MOST_FILES);
      apply(job.get());
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {20 * KB, 300 * KB, 30 * MB})
  void appendsAreRewrittenOncePerTierAndLeaveFewSmallFiles(long flush) {
    int flushes = 5000;
    for (int i = 0; i < flushes; i++) {
      add(flush);
      compact(Long.MAX_VALUE);
      assertThat(files.stream().filter(file -> file.bytes() <= TARGET / 2).count())
          .isLessThanOrEqualTo(32);
    }
    double tiers =
        Math.ceil(Math.log((double) Math.min(TARGET, flush * flushes) / flush) / Math.log(6));
    assertThat((double) rewritten / (flush * flushes)).isBetween(0.9, tiers);
  }

  @ParameterizedTest
  @ValueSource(ints = {1_000, 10_000})
  void aSteadyStreamOfUpsertsCostsTheSameHoweverLongItRuns(int flushes) {
    long table = 200 * MB;
    long flush = 500 * KB;
    add(table);
    for (int i = 0; i < flushes; i++) {
      files.replaceAll(
          file ->
              new Candidate(
                  file.location(),
                  0,
                  file.bytes(),
                  1 - (1 - file.deletedShare()) * (1 - (double) flush / table),
                  1,
                  false,
                  false));
      add(flush);
      compact(Long.MAX_VALUE);
      assertThat(files.stream().mapToLong(Candidate::bytes).sum())
          .isLessThanOrEqualTo(table * 6 / 5 + flush);
      assertThat(files).hasSizeLessThanOrEqualTo(20);
    }
    assertThat((double) rewritten / (flush * flushes)).isLessThan(8);
  }

  @Test
  void aBigFileIsLeftAloneUntilASixthOfItIsDeleted() {
    Candidate big = add(0, 200 * MB, 0.16, 3, false, false);
    IntStream.range(0, 100).forEach(i -> add(MB));
    compact(Long.MAX_VALUE);
    assertThat(files).hasSize(2).contains(big);

    Candidate worn = add(1, 400 * MB, 0.17, 1, false, false);
    assertThat(POLICY.next(files, Long.MAX_VALUE))
        .contains(new Rewrite(Run.Kind.APPLY_DELETES, List.of(worn)));
  }

  @Test
  void manyDeleteFilesWearASmallFileSoonerThanABigOne() {
    add(0, 400 * MB, 0.001, 40, false, false);
    Candidate small = add(1, 10 * MB, 0.001, 40, false, false);
    assertThat(POLICY.next(files, Long.MAX_VALUE).orElseThrow().files()).containsExactly(small);
  }

  @Test
  void partitionsAreJudgedApartAndShareACommit() {
    IntStream.range(0, 70).forEach(i -> add(i % 10, KB, 0, 0, false, false));
    assertThat(POLICY.next(files, Long.MAX_VALUE)).isEmpty();
    add(3, KB, 0, 0, false, false);
    add(4, KB, 0, 0, false, false);
    assertThat(POLICY.next(files, Long.MAX_VALUE).orElseThrow().files())
        .hasSize(16)
        .extracting(Candidate::partition)
        .containsOnly(3, 4);
  }

  @Test
  void aPartitionThatHasSettledIsMergedWithoutWaitingForMore() {
    IntStream.range(0, 3).forEach(i -> add(0, MB, 0, 0, false, true));
    Candidate big = add(0, 100 * MB, 0, 0, false, true);
    assertThat(POLICY.next(files, Long.MAX_VALUE).orElseThrow().files())
        .hasSize(3)
        .doesNotContain(big);
  }

  @Test
  void aBranchCopiesWhatItInheritsOnlyOnceItHasDeletedHalf() {
    IntStream.range(0, 50).forEach(i -> add(0, MB, 0.4, 1, true, true));
    assertThat(POLICY.next(files, Long.MAX_VALUE)).isEmpty();
    Candidate worn = add(0, 50 * MB, 0.5, 1, true, false);
    assertThat(POLICY.next(files, Long.MAX_VALUE).orElseThrow().files()).containsExactly(worn);
  }

  @Test
  void smallWorkGoesOnWhileHeavyWorkHasToWait() {
    Candidate worn = add(0, 300 * MB, 0.5, 1, false, false);
    IntStream.range(0, 8).forEach(i -> add(100 * KB));
    compact(16 * MB);
    assertThat(files).hasSize(2).contains(worn);
    compact(Long.MAX_VALUE);
    assertThat(files).hasSize(1);
  }

  @Test
  void anyFilesComeToRestAndKeepTheirRows() {
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      files.clear();
      for (int i = random.nextInt(200); i > 0; i--) {
        boolean deletes = random.nextInt(4) == 0;
        add(
            random.nextInt(3),
            1 + (long) Math.pow(2, random.nextDouble() * 30),
            deletes ? random.nextDouble() : 0,
            deletes ? 1 : 0,
            false,
            random.nextBoolean());
      }
      long live = files.stream().mapToLong(Candidate::liveBytes).sum();
      compact(Long.MAX_VALUE);
      assertThat(files)
          .as("seed %d", seed)
          .allMatch(file -> file.deletedShare() < CompactionPolicy.WORN_SHARE);

      POLICY.thorough(files).forEach(this::apply);
      assertThat(POLICY.thorough(files)).as("seed %d", seed).isEmpty();
      assertThat(files).allMatch(file -> file.deleteFiles() == 0);
      assertThat(
              files.stream().filter(file -> file.bytes() <= TARGET / 2).map(Candidate::partition))
          .doesNotHaveDuplicates();
      assertThat(files.stream().mapToLong(Candidate::bytes).sum()).isEqualTo(live);
    }
  }
}
