package dev.tarn.server.pgwire;

import dev.tarn.engine.access.Logins;

/** Has a client prove who it is. */
final class Authentication {
  private final Scram scram;

  Authentication(Logins logins) {
    this.scram = new Scram(logins);
  }

  /** Returns the user whose session it is to be. */
  String run(String user, Wire wire, Inbound in, Outbound out) {
    scram.authenticate(user, wire, in, out);
    return user;
  }
}
