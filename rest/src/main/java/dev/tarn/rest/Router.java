package dev.tarn.rest;

import dev.tarn.catalog.Ref;
import dev.tarn.rest.call.Call;
import dev.tarn.rest.call.Failures;
import dev.tarn.rest.call.Prefix;
import dev.tarn.rest.call.Request;
import dev.tarn.rest.call.Response;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Finds the route of a request by its method and its path. */
final class Router {
  private final List<Route> routes = new ArrayList<>();

  private record Route(String method, List<String> pattern, Function<Call, Response> handler) {
    Optional<Map<String, String>> match(List<String> path) {
      Map<String, String> parameters = new HashMap<>();
      for (int i = 0; i < pattern.size() && pattern.size() == path.size(); i++) {
        String part = pattern.get(i);
        if (part.startsWith("{") && !path.get(i).isEmpty()) {
          parameters.put(part.substring(1, part.length() - 1), path.get(i));
        } else if (!part.equals(path.get(i))) {
          return Optional.empty();
        }
      }
      return Optional.of(parameters).filter(unused -> pattern.size() == path.size());
    }
  }

  /**
   * @param path in the specification's words, such as {@code /v1/{prefix}/namespaces}
   */
  void add(String method, String path, Function<Call, Response> handler) {
    routes.add(new Route(method, List.of(path.substring(1).split("/", -1)), handler));
  }

  /** The routes so far, as {@code /v1/config} lists them. */
  List<String> endpoints() {
    return routes.stream()
        .map(route -> route.method() + " /" + String.join("/", route.pattern()))
        .toList();
  }

  Response dispatch(Request request, Function<Map<String, String>, Call> call) {
    List<String> path = new ArrayList<>(List.of(request.path().split("/", -1)));
    if (path.size() > 1 && Prefix.ROUTES.contains(path.get(1))) {
      path.add(1, Ref.MAIN);
    }
    List<String> allowed = new ArrayList<>();
    for (Route route : routes) {
      Optional<Map<String, String>> parameters = route.match(path);
      if (parameters.isPresent() && route.method().equals(request.method())) {
        try (Call open = call.apply(parameters.get())) {
          Response response = route.handler().apply(open);
          // A commit has its own fence, and once it has landed, nothing may fail.
          if (route.method().equals("GET") || route.method().equals("HEAD")) {
            open.verify();
          }
          return response;
        }
      } else if (parameters.isPresent()) {
        allowed.add(route.method());
      }
    }
    return allowed.isEmpty()
        ? Failures.error(
            404, "NotFoundException", "There is no such route. GET v1/config lists them.")
        : Failures.error(
                405, "MethodNotAllowedException", "This route takes " + String.join(", ", allowed))
            .with("Allow", String.join(", ", allowed));
  }
}
