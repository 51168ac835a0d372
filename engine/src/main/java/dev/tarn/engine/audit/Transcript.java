package dev.tarn.engine.audit;

import dev.tarn.catalog.audit.Act;
import dev.tarn.common.Excerpt;
import dev.tarn.dialect.token.Token;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.function.IntFunction;

/**
 * Writes a statement into the room that the logs have for it. One that does not fit loses its
 * padding first: comments, white space, and the middle of long constants. Then it loses its middle.
 */
final class Transcript {
  private static final String HIDDEN = "'***'";
  private static final int MAX_TOKEN = Act.MAX_TEXT / 10;

  private final String sql;
  private final List<Token> tokens;
  private final BitSet hidden;
  private final int origin;
  private boolean wary;

  /** Besides the {@code hidden} tokens, it hides those that have the form of a secret. */
  Transcript(String sql, List<Token> tokens, BitSet hidden, boolean wary) {
    this.sql = sql;
    this.tokens = tokens;
    this.hidden = hidden;
    this.origin = tokens.get(0).start();
    this.wary = wary || !hidden.isEmpty();
  }

  Redaction write(boolean withComments) {
    if (tokens.get(tokens.size() - 1).end() - origin <= Act.MAX_TEXT) {
      String whole = head(i -> gapBefore(i, withComments) + token(i));
      if (whole.length() <= Act.MAX_TEXT) {
        return new Redaction(whole, wary);
      }
    }
    String head = head(this::compact);
    // What lies between the two ends has not been looked at.
    return head.length() <= Act.MAX_TEXT
        ? new Redaction(head, wary)
        : new Redaction(Excerpt.of(head + tail(), Act.MAX_TEXT), true);
  }

  private String head(IntFunction<String> piece) {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < tokens.size() && text.length() <= Act.MAX_TEXT; i++) {
      text.append(piece.apply(i));
    }
    return text.toString();
  }

  private String tail() {
    Deque<String> pieces = new ArrayDeque<>();
    int length = 0;
    for (int i = tokens.size() - 1; i >= 0 && length < Act.MAX_TEXT / 2; i--) {
      pieces.addFirst(compact(i));
      length += pieces.getFirst().length();
    }
    return String.join("", pieces);
  }

  private String compact(int index) {
    boolean apart = index > 0 && tokens.get(index - 1).end() < tokens.get(index).start();
    return (apart ? " " : "") + Excerpt.of(token(index), MAX_TOKEN);
  }

  private String gapBefore(int index, boolean withComments) {
    String gap = index == 0 ? "" : between(tokens.get(index - 1).end(), tokens.get(index).start());
    return gap.isBlank() || (withComments && !Secrets.mayBeIn(gap)) ? gap : " ";
  }

  private String token(int index) {
    Token token = tokens.get(index);
    if (hidden.get(index) || Secrets.isIn(token.text())) {
      wary = true;
      return HIDDEN;
    }
    return between(token.start(), token.end());
  }

  private String between(int from, int to) {
    return sql.substring(from - origin, to - origin);
  }
}
