package dev.tarn.engine.access;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.common.TarnException;
import dev.tarn.engine.context.Names;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A login under way, which is reported once however it ends. */
final class Attempt {
  static final String PASSWORD = "password";
  static final String LDAP = "ldap";
  static final String JWT = "jwt";
  static final String TOKEN = "token";
  static final String EXCHANGE = "token exchange";

  private final Consumer<LoginAttempt> witness;
  private final Door door;
  private final String peer;
  private String method;
  private Optional<String> user = Optional.empty();

  Attempt(Consumer<LoginAttempt> witness, Door door, String method, String peer) {
    this.witness = witness;
    this.door = door;
    this.method = method;
    this.peer = peer;
  }

  Door door() {
    return door;
  }

  String peer() {
    return peer;
  }

  /** Notes the method, where it shows only on the way. */
  void with(String actualMethod) {
    method = actualMethod;
  }

  /** Notes whose login it is, as soon as that is claimed or known. */
  @CanIgnoreReturnValue
  Attempt by(String name) {
    user = Optional.of(shown(name));
    return this;
  }

  /** A stranger chooses the name, so it may be of any length and hold what no database stores. */
  static String shown(String name) {
    return name.codePoints()
        .limit(Names.MAX_LENGTH)
        .map(point -> Character.isISOControl(point) ? '?' : point)
        .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
        .toString();
  }

  @CanIgnoreReturnValue
  <T> T reported(Supplier<T> login) {
    T result;
    try {
      result = login.get();
    } catch (RuntimeException failure) {
      refused(TarnException.of(failure));
      throw failure;
    }
    witness.accept(new LoginAttempt(user, method, door, peer, Optional.empty()));
    return result;
  }

  void refused(TarnException reason) {
    witness.accept(new LoginAttempt(user, method, door, peer, Optional.of(reason)));
  }
}
