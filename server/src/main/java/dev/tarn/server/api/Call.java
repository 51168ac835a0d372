package dev.tarn.server.api;

import java.util.Optional;

/** A request whose caller has logged in, and which has nothing that its operation does not take. */
record Call(Caller caller, Optional<String> nameInPath, QueryString query, Body body) {
  String name() {
    return nameInPath.orElseThrow();
  }
}
