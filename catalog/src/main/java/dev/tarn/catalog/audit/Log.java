package dev.tarn.catalog.audit;

import dev.tarn.catalog.Sql;
import dev.tarn.catalog.access.RuleBook;
import dev.tarn.catalog.access.Rules;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** One of the two logs. Their retentions are rules, so a change of one is audited as any other. */
public enum Log {
  AUDIT("audit_events", Duration.ofDays(90)),
  QUERIES("query_runs", Duration.ofDays(7));

  /** From a time on, records were written under this retention. */
  record Term(Instant since, Duration period) {}

  /** The records from {@code first} until before {@code end}, in microseconds since 1970. */
  record Stretch(long first, long end) {
    boolean holds(Instant time) {
      return Sql.micros(time) >= first && Sql.micros(time) < end;
    }
  }

  private final String table;
  private final long defaultSeconds;

  Log(String table, Duration defaultRetention) {
    this.table = table;
    this.defaultSeconds = defaultRetention.toSeconds();
  }

  String table() {
    return table;
  }

  public Duration defaultRetention() {
    return Duration.ofSeconds(defaultSeconds);
  }

  public Duration retention(Rules rules) {
    List<Term> terms = terms(rules);
    return terms.get(terms.size() - 1).period();
  }

  /** The rules in which the log has this retention from now on. */
  public Rules retaining(Rules rules, Duration period, Instant now) {
    List<Term> terms = new ArrayList<>(terms(rules));
    // Another node's clock may be ahead.
    Instant since =
        Sql.instant(Math.max(Sql.micros(now), Sql.micros(terms.get(terms.size() - 1).since())) + 1);
    terms.add(new Term(since, period));
    return rules.with(Terms.BOOK, this, Optional.of(List.copyOf(terms)));
  }

  private List<Term> terms(Rules rules) {
    return rules
        .find(Terms.BOOK, this)
        .orElseGet(() -> List.of(new Term(Instant.EPOCH, defaultRetention())));
  }

  /**
   * An audit record outlasts both today's retention and the one under which it was written. Else a
   * superuser could erase their tracks by shortening it.
   */
  List<Stretch> expired(Rules rules, Instant now) {
    long cutoff = Sql.micros(now.minus(retention(rules)));
    if (this == QUERIES) {
      return List.of(new Stretch(0, cutoff));
    }
    List<Term> terms = terms(rules);
    List<Stretch> stretches = new ArrayList<>();
    for (int i = 0; i < terms.size(); i++) {
      long first = Sql.micros(terms.get(i).since());
      long next = i + 1 < terms.size() ? Sql.micros(terms.get(i + 1).since()) : Long.MAX_VALUE;
      long end = Math.min(next, Math.min(cutoff, Sql.micros(now.minus(terms.get(i).period()))));
      if (first < end) {
        stretches.add(new Stretch(first, end));
      }
    }
    return stretches;
  }

  private enum Terms implements RuleBook<Log, List<Term>> {
    BOOK;

    @Override
    public Optional<List<Term>> find(Sql sql, Log log) {
      return Optional.of(
              sql.list(
                  "SELECT since, period FROM log_retentions WHERE log = ? ORDER BY since",
                  row ->
                      new Term(
                          Sql.instant(row.getLong(1)),
                          Duration.of(row.getLong(2), ChronoUnit.MICROS)),
                  log.name()))
          .filter(terms -> !terms.isEmpty())
          .map(List::copyOf);
    }

    @Override
    public Map<Log, List<Term>> all(Sql sql) {
      Map<Log, List<Term>> all = new EnumMap<>(Log.class);
      for (Log log : Log.values()) {
        find(sql, log).ifPresent(terms -> all.put(log, terms));
      }
      return all;
    }

    @Override
    public void write(Sql sql, Log log, Optional<List<Term>> before, Optional<List<Term>> after) {
      for (Term term : after.orElseThrow()) {
        sql.appendIfAbsent(
            "log_retentions",
            log.name(),
            Sql.micros(term.since()),
            TimeUnit.MICROSECONDS.convert(term.period()));
      }
    }
  }
}
