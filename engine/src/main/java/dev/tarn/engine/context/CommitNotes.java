package dev.tarn.engine.context;

import dev.tarn.catalog.Attachment;
import dev.tarn.catalog.DirectChange;
import dev.tarn.catalog.GivenMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What a transaction's statements have to tell of its commit.
 *
 * @param sql those that changed something, as far as there is room for them
 * @param direct present if one of them would not be taken by a protected branch
 */
record CommitNotes(String sql, Optional<GivenMessage> message, Optional<DirectChange> direct) {
  static final CommitNotes NONE = new CommitNotes("", Optional.empty(), Optional.empty());

  private static final int MAX_LENGTH = 1000;

  CommitNotes followedBy(String statement) {
    if (sql.length() >= MAX_LENGTH) {
      return this;
    }
    StringBuilder all = new StringBuilder(sql).append(sql.isEmpty() ? "" : "; ");
    int room = Math.max(0, MAX_LENGTH - all.length());
    statement.codePoints().limit(room).forEach(all::appendCodePoint);
    all.append(statement.codePointCount(0, statement.length()) > room ? "…" : "");
    return new CommitNotes(all.toString(), message, direct);
  }

  CommitNotes describedAs(GivenMessage given) {
    return new CommitNotes(sql, Optional.of(given), direct);
  }

  CommitNotes with(DirectChange change) {
    return new CommitNotes(sql, message, Optional.of(change));
  }

  List<Attachment> attachments(Settings settings) {
    List<Attachment> attachments = new ArrayList<>();
    GivenMessage given =
        message.orElseGet(() -> new GivenMessage(settings.get(Settings.COMMIT_MESSAGE)));
    if (!given.text().isEmpty()) {
      attachments.add(given);
    }
    direct.ifPresent(attachments::add);
    return attachments;
  }
}
