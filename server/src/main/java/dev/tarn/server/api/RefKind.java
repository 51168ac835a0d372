package dev.tarn.server.api;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.eclipse.jetty.http.HttpStatus;

/** Lists, reads, creates and drops branches, or tags. */
enum RefKind {
  BRANCH("branch", "branches", ", protected, expires_at, ahead, behind"),
  TAG("tag", "tags", "");

  private final String noun;
  private final String plural;
  private final String select;

  RefKind(String noun, String plural, String ownColumns) {
    this.noun = noun;
    this.plural = plural;
    this.select =
        "SELECT name, commit_id, created_by, created_at" + ownColumns + " FROM sys." + plural;
  }

  Reply list(Call call) {
    Page page = Page.of(call.query(), Page.TEXT);
    String after = page.after().map(key -> key.get(0)).orElse("");
    return page.reply(
        plural,
        call.caller().run(select + " WHERE name > $1 ORDER BY name" + page.limitClause(), after),
        "name");
  }

  Reply get(Call call) {
    return Reply.ok(find(call.caller(), call.name()));
  }

  /** Throws unless there is one of this kind and name that the caller may know. */
  @CanIgnoreReturnValue
  ObjectNode find(Caller caller, String name) {
    return caller.run(select + " WHERE name = $1", name).stream()
        .findFirst()
        .orElseThrow(
            () ->
                new TarnException(
                    ErrorCode.UNDEFINED_OBJECT, "%s \"%s\" does not exist", noun, name));
  }

  Reply create(Call call) {
    Body body = call.body();
    String name = body.required("name");
    List<String> options =
        Stream.concat(
                body.flag("protected").map(flag -> "protected = " + flag).stream(),
                body.text("ttl").map(ttl -> "ttl = " + Quoting.literal(ttl)).stream())
            .toList();
    // Nothing is left behind if the reply cannot be read.
    call.caller()
        .begin(
            "CREATE "
                + name()
                + " "
                + Quoting.identifier(name)
                + " FROM "
                + Quoting.literal(body.version("from").orElse("main"))
                + expecting(body.commit("expected_commit"))
                + (options.isEmpty() ? "" : " WITH (" + String.join(", ", options) + ")"));
    return Reply.of(HttpStatus.CREATED_201, call.caller().withNotices(find(call.caller(), name)))
        .withHeader("Location", ApiRoute.ROOT + plural + "/" + PercentEncoding.encode(name));
  }

  Reply drop(Call call) {
    call.caller()
        .run(
            "DROP "
                + name()
                + " "
                + Quoting.identifier(call.name())
                + expecting(call.query().number("expected_commit", 0, Body.MAX_COMMIT)));
    return Reply.NO_CONTENT;
  }

  static String expecting(Optional<Long> commit) {
    return commit.map(number -> " EXPECT " + number).orElse("");
  }
}
