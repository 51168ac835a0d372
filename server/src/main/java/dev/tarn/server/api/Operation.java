package dev.tarn.server.api;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * One thing that the API does. A test holds {@link #ALL} to the description.
 *
 * @param path below the API's root, with {@code {name}} in the place of a name
 * @param parameters those that its query string may have
 * @param fields those that its body may have; none if it takes no body
 * @param foreign whether others define its body, which may then have further fields
 */
record Operation(
    String method,
    String path,
    List<String> parameters,
    List<String> fields,
    boolean foreign,
    Function<Call, Reply> action) {
  private static final String NAME = "{name}";
  private static final List<String> NONE = List.of();

  static final List<Operation> ALL =
      List.of(
          get("branches", Page.PARAMETERS, RefKind.BRANCH::list),
          get("branches/{name}", NONE, RefKind.BRANCH::get),
          post(
              "branches",
              List.of("name", "from", "expected_commit", "protected", "ttl"),
              RefKind.BRANCH::create),
          delete("branches/{name}", RefKind.BRANCH::drop),
          get("branches/{name}/log", Page.PARAMETERS, BranchLog::read),
          get("tags", Page.PARAMETERS, RefKind.TAG::list),
          get("tags/{name}", NONE, RefKind.TAG::get),
          post("tags", List.of("name", "from", "expected_commit"), RefKind.TAG::create),
          delete("tags/{name}", RefKind.TAG::drop),
          get("compare", Comparison.PARAMETERS, Comparison::read),
          post("merges", Merging.FIELDS, Merging::run),
          new Operation(
              "POST", "pipes/{name}/events", NONE, S3Event.FIELDS, true, S3Event::deliver));

  private static Operation get(String path, List<String> parameters, Function<Call, Reply> action) {
    return new Operation("GET", path, parameters, NONE, false, action);
  }

  private static Operation post(String path, List<String> fields, Function<Call, Reply> action) {
    return new Operation("POST", path, NONE, fields, false, action);
  }

  private static Operation delete(String path, Function<Call, Reply> action) {
    return new Operation("DELETE", path, List.of("expected_commit"), NONE, false, action);
  }

  /** The segments are as they were sent. */
  boolean isAt(List<String> segments) {
    List<String> own = segments();
    return own.size() == segments.size()
        && IntStream.range(0, own.size())
            .allMatch(
                i ->
                    own.get(i).equals(NAME)
                        ? !segments.get(i).isEmpty()
                        : own.get(i).equals(segments.get(i)));
  }

  Optional<String> nameIn(List<String> segments) {
    int place = segments().indexOf(NAME);
    return place < 0 ? Optional.empty() : Optional.of(PercentEncoding.decode(segments.get(place)));
  }

  private List<String> segments() {
    return List.of(path.split("/", -1));
  }
}
