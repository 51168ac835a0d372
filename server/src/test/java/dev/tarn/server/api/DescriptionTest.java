package dev.tarn.server.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.PathItem;
import io.swagger.v3.oas.models.media.Schema;
import io.swagger.v3.parser.OpenAPIV3Parser;
import io.swagger.v3.parser.core.models.ParseOptions;
import io.swagger.v3.parser.core.models.SwaggerParseResult;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The description is valid OpenAPI, and says neither more nor less than the server does. */
class DescriptionTest extends ApiFixture {
  private static SwaggerParseResult parse(String text) {
    ParseOptions options = new ParseOptions();
    options.setResolve(true);
    options.setResolveFully(true);
    return new OpenAPIV3Parser().readContents(text, null, options);
  }

  @Test
  void itIsServedWithoutALoginAndIsValid() throws IOException {
    HttpResponse<String> served =
        new ApiClient(SERVER.httpPort(), "").unjudged("GET", "openapi.yaml", new byte[0]);

    assertThat(served.headers().firstValue("Content-Type")).hasValue("application/yaml");
    assertThat(served.body()).isEqualTo(Files.readString(Description.FILE));
    assertThat(parse(served.body()).getMessages()).isEmpty();
    assertThat(parse(served.body().replace("schemas/Tags", "schemas/Labels")).getMessages())
        .isNotEmpty();
  }

  @Test
  void itHasTheServersOperationsWithTheirParametersAndFields() throws IOException {
    OpenAPI api = parse(Files.readString(Description.FILE)).getOpenAPI();
    List<String> described = new ArrayList<>();
    for (Map.Entry<String, PathItem> path : api.getPaths().entrySet()) {
      path.getValue()
          .readOperationsMap()
          .forEach(
              (method, operation) ->
                  described.add(
                      line(
                          method.name(),
                          api.getServers().get(0).getUrl() + path.getKey(),
                          parameters(operation),
                          fields(operation))));
    }

    assertThat(described)
        .containsExactlyInAnyOrderElementsOf(
            Operation.ALL.stream()
                .map(
                    each ->
                        line(
                            each.method(),
                            ApiRoute.ROOT + each.path(),
                            each.parameters(),
                            each.fields()))
                .toList());
  }

  private static String line(
      String method, String path, Collection<String> parameters, Collection<String> fields) {
    return method + " " + path + " " + new TreeSet<>(parameters) + " " + new TreeSet<>(fields);
  }

  private static List<String> parameters(io.swagger.v3.oas.models.Operation operation) {
    return Stream.ofNullable(operation.getParameters())
        .flatMap(List::stream)
        .filter(parameter -> parameter.getIn().equals("query"))
        .map(parameter -> parameter.getName())
        .toList();
  }

  private static Set<String> fields(io.swagger.v3.oas.models.Operation operation) {
    if (operation.getRequestBody() == null) {
      return Set.of();
    }
    Schema<?> body = operation.getRequestBody().getContent().get("application/json").getSchema();
    return body.getProperties().keySet();
  }

  @Test
  void everyFieldThatItGivesAReplyOccursInOne() throws SQLException {
    sql(
        "CREATE TABLE a (id int PRIMARY KEY, n int)",
        "INSERT INTO a VALUES (1, 0)",
        "CREATE TABLE b (id int)");
    admin.post("branches", "name", "etl", "ttl", "1 day").is(201);
    sql("UPDATE a SET n = 1", "USE BRANCH etl", "UPDATE a SET n = 2", "ALTER TABLE b RENAME TO c");
    sql("REVOKE USAGE ON BRANCH etl FROM PUBLIC");
    admin.post("branches", "name", "closed", "from", "etl").is(201);
    admin.post("tags", "name", "one", "from", "etl").is(201);
    admin.post("tags", "name", "two").is(201);
    admin.all("branches", "branches", 1);
    admin.all("tags", "tags", 1);
    admin.all("compare?target=main&source=etl", "changes", 1);
    admin.post("merges", "source", "etl", "target", "main").is(409);
    admin.post("merges", "source", "etl", "target", "main", "on_conflict", "keep_source").is(200);
    admin.post("merges", "source", "etl", "target", "main").is(200);
    admin.all("branches/main/log", "commits", 1);

    assertThat(admin.seen).containsExactlyInAnyOrderElementsOf(new Description().fieldsOfReplies());
  }
}
