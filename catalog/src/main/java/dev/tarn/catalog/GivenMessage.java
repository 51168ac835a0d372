package dev.tarn.catalog;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;

/** What an author says about a commit, for all who may know of it. */
public record GivenMessage(String text) implements Attachment {
  public static final int MAX_LENGTH = 4000;

  /** Throws if the text is too long. */
  public GivenMessage {
    int length = text.codePointCount(0, text.length());
    if (length > MAX_LENGTH) {
      throw new TarnException(
          ErrorCode.INVALID_PARAMETER_VALUE,
          "a commit's message can have at most %d characters, and this one has %d",
          MAX_LENGTH,
          length);
    }
  }

  @Override
  public void write(Sql sql, CommitId commit) {
    sql.defer(
        "UPDATE commits SET given_message = ? WHERE id = ?", Ledger.storable(text), commit.value());
  }
}
