package dev.tarn.server.api;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.common.TarnException;
import dev.tarn.server.signon.BearerLogin;
import java.util.HashMap;
import java.util.Map;
import org.eclipse.jetty.http.HttpStatus;

/** What a request is answered with. */
record Reply(int status, Map<String, String> headers, String body) {
  static final String JSON = "application/json";
  static final Reply NO_CONTENT = new Reply(HttpStatus.NO_CONTENT_204, Map.of(), "");

  static ObjectNode object() {
    return JsonNodeFactory.instance.objectNode();
  }

  static Reply of(int status, ObjectNode body) {
    return new Reply(status, Map.of("Content-Type", JSON), body + "\n");
  }

  static Reply ok(ObjectNode body) {
    return of(HttpStatus.OK_200, body);
  }

  static Reply error(TarnException error) {
    return error(error.code().httpStatus(), error);
  }

  static Reply error(int status, TarnException error) {
    Reply reply = of(status, fieldsOf(error));
    return status == HttpStatus.UNAUTHORIZED_401
        ? reply.withHeader("WWW-Authenticate", BearerLogin.SCHEME)
        : reply;
  }

  static ObjectNode fieldsOf(TarnException error) {
    ObjectNode fields =
        object().put("code", error.code().sqlState()).put("message", error.getMessage());
    error.detail().ifPresent(detail -> fields.put("detail", detail));
    error.hint().ifPresent(hint -> fields.put("hint", hint));
    return fields;
  }

  Reply withHeader(String name, String value) {
    Map<String, String> more = new HashMap<>(headers);
    more.put(name, value);
    return new Reply(status, more, body);
  }
}
