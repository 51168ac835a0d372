package dev.tarn.engine.openlineage;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.audit.Secrets;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What Tarn uses of a RunEvent or a JobEvent. */
record ReportedEvent(State state, String job, List<Dataset> inputs, List<Output> outputs) {
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
  private static final int MAX_DATASETS = 1000;

  /** How far the run has come. */
  enum State {
    START,
    RUNNING,
    COMPLETE,
    ABORT,
    FAIL,
    OTHER
  }

  /**
   * @param aliases its names in catalogs
   * @param warehouse the one that the engine asked its catalog for
   */
  record Dataset(DatasetName name, List<DatasetName> aliases, Optional<String> warehouse) {}

  /** Says that the values of a source's column reach a column of the output. */
  record Link(String column, DatasetName source, String sourceColumn) {}

  record Output(Dataset dataset, List<Link> links) {}

  static ReportedEvent parse(byte[] body) {
    Member event = new Member("", tree(body));
    if (!event.node().isObject()) {
      throw event.fault("must be a JSON object");
    }
    Member job = event.get("job");
    List<Output> outputs =
        datasets(event.get("outputs"))
            .map(output -> new Output(dataset(output), links(output)))
            .toList();
    if (outputs.stream()
            .flatMap(output -> output.links().stream())
            .map(Link::source)
            .distinct()
            .count()
        > MAX_DATASETS) {
      throw event.fault("takes columns from more than " + MAX_DATASETS + " datasets");
    }
    return new ReportedEvent(
        state(event.get("eventType")),
        withoutSecret(job.get("namespace")) + "/" + withoutSecret(job.get("name")),
        datasets(event.get("inputs")).map(ReportedEvent::dataset).toList(),
        outputs);
  }

  private static String withoutSecret(Member name) {
    return Secrets.isIn(name.text()) ? "***" : name.text();
  }

  /** The parser's own messages name its settings, and quote the event. */
  private static JsonNode tree(byte[] body) {
    try {
      return JSON.readTree(body);
    } catch (StreamConstraintsException excessive) {
      throw new TarnException(
          ErrorCode.INVALID_TEXT,
          "the event is nested too deeply, or holds a number or a key that is too long");
    } catch (IOException malformed) {
      JsonLocation place =
          malformed instanceof JsonProcessingException json ? json.getLocation() : null;
      throw new TarnException(
          ErrorCode.INVALID_TEXT,
          "the event is not JSON%s",
          place == null
              ? ""
              : ": the fault is near line "
                  + place.getLineNr()
                  + ", column "
                  + place.getColumnNr());
    }
  }

  private static State state(Member type) {
    String name = type.optionalText().orElse(State.OTHER.name());
    return Stream.of(State.values())
        .filter(state -> state.name().equals(name))
        .findAny()
        .orElseThrow(() -> type.fault("must be one of " + List.of(State.values())));
  }

  private static Stream<Member> datasets(Member list) {
    if (list.items().size() > MAX_DATASETS) {
      throw list.fault("are more than " + MAX_DATASETS);
    }
    return list.items().stream();
  }

  private static Dataset dataset(Member dataset) {
    Member facets = dataset.get("facets");
    return new Dataset(
        name(dataset),
        datasets(facets.get("symlinks").get("identifiers")).map(ReportedEvent::name).toList(),
        facets.get("catalog").get("warehouseUri").optionalText());
  }

  private static DatasetName name(Member dataset) {
    return new DatasetName(dataset.get("namespace").text(), dataset.get("name").text());
  }

  private static List<Link> links(Member output) {
    Member fields = output.get("facets").get("columnLineage").get("fields");
    return fields.keys().stream()
        .flatMap(
            column ->
                fields.get(column).get("inputFields").items().stream()
                    .filter(ReportedEvent::givesValues)
                    .map(input -> new Link(column, name(input), input.get("field").text())))
        .toList();
  }

  /** As in Tarn's own plans, a CASE's condition does, and what filters, joins or sorts does not. */
  private static boolean givesValues(Member input) {
    List<Member> ways = input.get("transformations").items();
    return ways.isEmpty()
        || ways.stream()
            .anyMatch(
                way ->
                    !way.get("type").text().equals("INDIRECT")
                        || way.get("subtype").optionalText().equals(Optional.of("CONDITIONAL")));
  }
}
