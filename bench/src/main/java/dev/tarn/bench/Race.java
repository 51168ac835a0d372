package dev.tarn.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Times two ways to do one job. They take turns to go first, so that drift hits both alike. */
record Race(int warmUps, int runs) {
  /** Work that can fail. */
  interface Work {
    void run() throws IOException, SQLException;
  }

  /** One attempt, which says how long the part that counts took. */
  interface Lap {
    Duration run() throws IOException, SQLException;
  }

  record Medians(Duration tarn, Duration peer) {
    double ratio() {
      return (double) tarn.toNanos() / peer.toNanos();
    }

    Medians plus(Medians other) {
      return new Medians(tarn.plus(other.tarn), peer.plus(other.peer));
    }
  }

  static Duration time(Work work) throws IOException, SQLException {
    long start = System.nanoTime();
    work.run();
    return Duration.ofNanos(System.nanoTime() - start);
  }

  /** Runs each task on a thread of its own, and throws the first failure. */
  static <T> void atOnce(List<Callable<T>> tasks) throws IOException {
    ExecutorService threads = Executors.newFixedThreadPool(tasks.size());
    try {
      for (Future<T> done : threads.invokeAll(tasks)) {
        done.get();
      }
    } catch (ExecutionException | InterruptedException failure) {
      throw new IOException(failure.getMessage(), failure);
    } finally {
      threads.shutdown();
    }
  }

  Medians run(Lap tarn, Lap peer) throws IOException, SQLException {
    List<Duration> tarnTimes = new ArrayList<>();
    List<Duration> peerTimes = new ArrayList<>();
    for (int round = 0; round < warmUps + runs; round++) {
      if (round % 2 == 0) {
        tarnTimes.add(tarn.run());
        peerTimes.add(peer.run());
      } else {
        peerTimes.add(peer.run());
        tarnTimes.add(tarn.run());
      }
    }
    return new Medians(median(tarnTimes), median(peerTimes));
  }

  private Duration median(List<Duration> times) {
    List<Duration> counted = times.stream().skip(warmUps).sorted().toList();
    return counted.get((runs - 1) / 2).plus(counted.get(runs / 2)).dividedBy(2);
  }

  String method() {
    return "median of " + runs + " alternating runs after " + warmUps + " to warm up";
  }
}
