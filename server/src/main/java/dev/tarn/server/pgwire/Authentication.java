package dev.tarn.server.pgwire;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.access.Logins;
import java.util.function.Supplier;

/**
 * Has a client prove who it is: by SCRAM, or for single sign-on by sending its password or JWT
 * inside TLS. The choice rests on the name's spelling alone, and never on whether a user has it.
 */
final class Authentication {
  private static final int OK = 0;
  private static final int CLEARTEXT_PASSWORD = 3;

  /** PostgreSQL's limit. A JWT that lists many groups is long. */
  private static final int MAX_PASSWORD_BYTES = 65_535;

  private final Logins logins;
  private final Scram scram;

  Authentication(Logins logins) {
    this.logins = logins;
    this.scram = new Scram(logins);
  }

  /** Returns the user whose session it is to be. */
  String run(String user, Wire wire, Inbound in, Outbound out) {
    if (logins.isForSignOn(user) && wire.identity().isPresent()) {
      String password = reportingFaults(user, wire, () -> password(in, out));
      String found = logins.byPassword(user, password, wire.peer());
      out.authentication(OK, "");
      return found;
    }
    Scram.Proof proof = reportingFaults(user, wire, () -> scram.converse(user, wire, in, out));
    try {
      // Asked only now, or many connections could be opened first and all make their guesses later.
      // The password may also have been changed, or the user dropped, while the client took its
      // time.
      logins.byProof(user, wire.peer(), proof::fits);
    } catch (TarnException refusal) {
      throw refusal.code() == ErrorCode.INVALID_PASSWORD && logins.isForSignOn(user)
          ? refusal.withHint("Single sign-on needs TLS, which this server does not have.")
          : refusal;
    }
    proof.acknowledge(out);
    out.authentication(OK, "");
    return user;
  }

  private <T> T reportingFaults(String user, Wire wire, Supplier<T> exchange) {
    try {
      return exchange.get();
    } catch (TarnException failure) {
      // psql hangs up here to ask for the password, and has tried nothing yet.
      if (failure.code() != ErrorCode.CONNECTION_FAILURE) {
        logins.brokeOff(user, wire.peer(), failure);
      }
      throw failure;
    }
  }

  private static String password(Inbound in, Outbound out) {
    out.authentication(CLEARTEXT_PASSWORD, "");
    out.flush();
    char type = in.next();
    if (type != 'p') {
      throw Message.violation("expected a password, not message type " + type);
    }
    try {
      Message message = in.body(MAX_PASSWORD_BYTES);
      String password = message.string();
      message.expectEnd();
      return password;
    } catch (TarnException failure) {
      // The decoder's message would quote bytes of it.
      throw switch (failure.code()) {
        case INVALID_ENCODING -> Message.violation("the password is not UTF-8");
        case LIMIT_EXCEEDED ->
            Message.violation("the password is longer than " + MAX_PASSWORD_BYTES + " bytes");
        default -> failure;
      };
    }
  }
}
