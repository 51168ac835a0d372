package dev.tarn.engine.audit;

import dev.tarn.dialect.token.Token;
import java.util.BitSet;
import java.util.List;
import java.util.Set;

/** Finds the values given to settings that are named like secrets. They need not be strings. */
final class SecretSettings {
  private static final Set<String> CONFIGURED =
      Set.of("role", "user", "group", "system", "database");

  private SecretSettings() {}

  /** The indexes of their tokens. */
  static BitSet valuesIn(List<Token> tokens) {
    BitSet values = new BitSet();
    if (tokens.get(0).is("set")
        || (tokens.get(0).is("alter")
            && tokens.size() > 1
            && CONFIGURED.contains(tokens.get(1).text()))) {
      markAssigned(tokens, values);
    }
    int at = 0;
    while (at + 1 < tokens.size()) {
      Token token = tokens.get(at++);
      if (token.isName() && token.text().equalsIgnoreCase("set_config") && tokens.get(at).is("(")) {
        at = markArguments(tokens, at + 1, values);
      }
    }
    return values;
  }

  private static void markAssigned(List<Token> tokens, BitSet values) {
    boolean set = false;
    boolean named = false;
    boolean assigned = false;
    for (int i = 0; i < tokens.size(); i++) {
      Token token = tokens.get(i);
      if (assigned && token.kind() != Token.Kind.SYMBOL && !token.is("default")) {
        values.set(i);
      }
      assigned |= named && (token.is("to") || token.is("="));
      named |= set && Secrets.isNameOfOne(token.text());
      set |= token.is("set");
    }
  }

  /** A name that is a parameter may be a secret's. Returns the index after the call. */
  private static int markArguments(List<Token> tokens, int first, BitSet values) {
    boolean named = false;
    int at = first;
    for (int depth = 1; at < tokens.size() && depth > 0; at++) {
      Token token = tokens.get(at);
      if (named && token.kind() != Token.Kind.SYMBOL && token.kind() != Token.Kind.WORD) {
        values.set(at);
      }
      named |=
          Secrets.isNameOfOne(token.text())
              || (at == first && token.kind() == Token.Kind.PARAMETER);
      depth += token.nesting();
    }
    return at;
  }
}
