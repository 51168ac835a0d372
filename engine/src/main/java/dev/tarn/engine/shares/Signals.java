package dev.tarn.engine.shares;

import dev.tarn.catalog.access.Role;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.SqlFunction;
import dev.tarn.dialect.token.Token;
import dev.tarn.engine.Notice;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.context.Context;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * {@code pg_cancel_backend}, {@code pg_terminate_backend} and {@code set_config}. A call works only
 * with its session's permit for a first argument, which is put into a user's own SELECT and nowhere
 * else. So no view, policy, mask or default can have its reader make one, whichever door it came in
 * by.
 */
public final class Signals {
  public static final String CANCEL = "pg_cancel_backend";
  public static final String TERMINATE = "pg_terminate_backend";
  public static final String SET_CONFIG = "set_config";

  private static final Set<String> ALL = Set.of(CANCEL, TERMINATE, SET_CONFIG);

  private Signals() {}

  public static boolean areIn(List<Token> tokens) {
    return tokens.stream().anyMatch(Signals::isOne);
  }

  private static boolean isOne(Token token) {
    return token.isName() && ALL.contains(token.text());
  }

  public static List<Token> permitted(List<Token> tokens, Backend session) {
    List<Token> all = new ArrayList<>();
    for (int i = 0; i < tokens.size(); i++) {
      all.add(tokens.get(i));
      if (i > 0 && tokens.get(i).is("(") && isOne(tokens.get(i - 1))) {
        all.add(Token.of(Token.Kind.STRING, session.permit()));
        if (i + 1 < tokens.size() && !tokens.get(i + 1).is(")")) {
          all.add(Token.of(Token.Kind.SYMBOL, ","));
        }
      }
    }
    return all;
  }

  /** The arguments that the user wrote. Throws unless the call has the permit. */
  public static List<SqlFunction.Argument> admitted(
      String function, List<SqlFunction.Argument> arguments, Backend session) {
    if (arguments.isEmpty() || !arguments.get(0).constant().equals(Optional.of(session.permit()))) {
      throw new TarnException(
              ErrorCode.NOT_SUPPORTED, "%s can be called only by a SELECT itself", function)
          .withDetail("In a view, a policy, a mask or a default, someone could run it unawares.");
    }
    return arguments.subList(1, arguments.size());
  }

  public static boolean cancel(Context context, int pid) {
    return send(context, pid, "cancel a query", Backend::cancel);
  }

  public static boolean terminate(Context context, int pid) {
    return send(context, pid, "terminate a session", Backend::terminate);
  }

  private static boolean send(Context context, int pid, String action, Consumer<Backend> signal) {
    if (context.isDescribing()) {
      return false;
    }
    Optional<Backend> target =
        context
            .session()
            .user()
            .backends()
            .withPid(pid)
            .filter(
                other ->
                    !context.rights().isRecipient() || context.rights().inherits(other.user()));
    if (target.isEmpty()) {
      context.notice(
          new Notice(
              Notice.Severity.WARNING, "01000", "PID " + pid + " is not a session of this node"));
      return false;
    }
    Rights rights = context.rights();
    RoleId user = target.get().user();
    if (rights.rules().role(user).filter(role -> role.is(Role.Attribute.SUPERUSER)).isPresent()) {
      rights.requireSuperuser(action + " of a superuser");
    } else if (!rights.inherits(user)) {
      throw new TarnException(
              ErrorCode.INSUFFICIENT_PRIVILEGE, "permission denied to %s of another role", action)
          .withHint("It takes that role's privileges, or a superuser.");
    }
    signal.accept(target.get());
    return true;
  }
}
