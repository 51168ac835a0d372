package dev.tarn.engine.access;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.compute.Jobs;
import java.util.Optional;

/** The tokens of jobs. They have the form of any other, so that all that hides one hides them. */
public final class JobTokens {
  private static final String SUFFIX = "_job";

  private JobTokens() {}

  /** Returns the token, which is good for as long as the job's branch. */
  public static String issue(Catalog catalog, Jobs.Ticket ticket) {
    String secret = NewToken.newSecret() + SUFFIX;
    catalog.jobs().begin(ticket, NewToken.hash(secret));
    return secret;
  }

  static Optional<Caller> callerOf(Catalog catalog, String token) {
    return Optional.of(token)
        .filter(secret -> secret.endsWith(SUFFIX))
        .flatMap(secret -> catalog.jobs().withToken(NewToken.hash(secret)))
        .flatMap(
            ticket -> {
              Rules rules = catalog.access().current();
              return rules
                  .role(ticket.owner())
                  .map(
                      owner ->
                          new Caller(Rights.ofOwner(catalog, rules, owner), Optional.of(ticket)));
            });
  }
}
