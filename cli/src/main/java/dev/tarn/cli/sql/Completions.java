package dev.tarn.cli.sql;

import static java.util.stream.Collectors.toSet;

import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Statement;
import dev.tarn.engine.TransactionStatus;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import org.jline.reader.Candidate;
import org.jline.reader.Completer;
import org.jline.reader.LineReader;
import org.jline.reader.ParsedLine;

/** Completes keywords, schemas, tables, and the columns of the tables that an entry names. */
final class Completions implements Completer {
  private static final String KEYWORDS =
      """
      add alter analyze and as asc begin between bigint boolean branch by case cast cherry column comment
      commit conflict copy create date default delete desc describe distinct drop else end except
      exists explain from full grant group having history inner insert integer intersect interval into
      join jsonb key left like limit matched merge not null numeric offset on or order over
      partition partitioned pick primary qualify release rename replace restore returning revert revoke right role rollback
      savepoint schema select set show sorted table tables tag temporary text then timestamp
      timestamptz token truncate undrop union update use using values version view when where window with
      """;
  private static final String NAMES =
      "SELECT table_schema, table_name, column_name FROM information_schema.columns";
  private static final Set<String> SYSTEM_SCHEMAS =
      Set.of("pg_catalog", "information_schema", "sys");

  private record Name(String schema, String table, String column) {}

  private final Conversation conversation;
  private List<Name> names = List.of();
  private boolean current;

  Completions(Conversation conversation) {
    this.conversation = conversation;
  }

  /** Has the names read again when they are next needed. */
  void forgetNames() {
    current = false;
  }

  @Override
  public void complete(LineReader reader, ParsedLine line, List<Candidate> candidates) {
    readNames();
    String typed = line.word().toLowerCase(Locale.ROOT);
    String before = line.line().substring(0, line.cursor() - line.word().length());
    Set<String> mentioned = new HashSet<>(words(line.line()));
    Set<String> offers = new TreeSet<>();
    for (Name name : names) {
      if (mentioned.contains(name.table().toLowerCase(Locale.ROOT))) {
        offers.add(name.column());
      }
      if (!before.endsWith(".")) {
        offers.add(name.schema());
        offers.add(SYSTEM_SCHEMAS.contains(name.schema()) ? name.schema() : name.table());
      } else if (before.toLowerCase(Locale.ROOT).endsWith(name.schema() + ".")) {
        offers.add(name.table());
      }
    }
    Set<String> schemas = names.stream().map(Name::schema).collect(toSet());
    for (String offer : offers) {
      if (offer.toLowerCase(Locale.ROOT).startsWith(typed)) {
        String sql = Quoting.identifierIfNeeded(offer);
        // The key lets a name that needs quotes match what was typed without them.
        candidates.add(
            new Candidate(
                sql, Printable.line(offer), null, null, null, null, !schemas.contains(offer)));
      }
    }
    if (!before.endsWith(".")) {
      boolean lower = !typed.isEmpty() && typed.equals(line.word());
      words(KEYWORDS).stream()
          .filter(keyword -> keyword.startsWith(typed) && !offers.contains(keyword))
          .forEach(
              keyword ->
                  candidates.add(
                      new Candidate(lower ? keyword : keyword.toUpperCase(Locale.ROOT))));
    }
  }

  private static List<String> words(String text) {
    return List.of(text.toLowerCase(Locale.ROOT).strip().split("(?U)\\W+"));
  }

  /** Within a transaction the older names must do, since a query there could spoil it. */
  private void readNames() {
    if (current || conversation.status() != TransactionStatus.IDLE) {
      return;
    }
    current = true;
    List<Name> found = new ArrayList<>();
    try {
      conversation.run(
          Statement.split(NAMES).get(0),
          row ->
              found.add(
                  new Name(
                      String.valueOf(row.get(0)),
                      String.valueOf(row.get(1)),
                      String.valueOf(row.get(2)))),
          InputStream.nullInputStream());
      names = found;
    } catch (TarnException failure) {
      // Keywords still complete, and the next statement will report what is wrong.
      names = List.of();
    }
  }
}
