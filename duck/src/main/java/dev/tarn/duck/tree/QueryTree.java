package dev.tarn.duck.tree;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.duck.DuckSession;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** One parsed query, with lists of all that it names. */
public final class QueryTree {
  private static final ObjectMapper JSON =
      new ObjectMapper(
          JsonFactory.builder()
              .streamReadConstraints(
                  StreamReadConstraints.builder()
                      .maxNestingDepth(Integer.MAX_VALUE)
                      .maxStringLength(Integer.MAX_VALUE)
                      .build())
              .build());

  private final Query root;
  private final Mentions mentions;

  /** What a reader met, anywhere in the tree but inside AT clauses. */
  record Mentions(
      List<TableReference> tables,
      List<Expression.Call> scans,
      List<Expression> expressions,
      List<Source.Sample> samples) {
    Mentions() {
      this(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    }
  }

  QueryTree(Query root, Mentions mentions) {
    this.root = root;
    this.mentions = mentions;
  }

  /** Parses exactly one query. */
  public static QueryTree parse(QueryText text, DuckSession session) {
    String json =
        session
            .list(
                "SELECT json_serialize_sql(?::VARCHAR)::VARCHAR",
                row -> row.getString(1),
                text.sql())
            .get(0);
    JsonNode report;
    try {
      report = JSON.readTree(json);
    } catch (JsonProcessingException failure) {
      throw TarnException.of(failure);
    }
    if (report.path("error").asBoolean()) {
      throw refusal(report, text);
    }
    if (report.path("statements").size() != 1) {
      throw new TarnException(ErrorCode.SYNTAX_ERROR, "expected exactly one query");
    }
    Mentions mentions = new Mentions();
    JsonNode node = report.path("statements").path(0).path("node");
    return new QueryTree(new QueryReader(text, mentions).query(node), mentions);
  }

  private static TarnException refusal(JsonNode report, QueryText text) {
    String message = report.path("error_message").asText();
    if (message.startsWith("Only SELECT statements")) {
      return new TarnException(
              ErrorCode.NOT_SUPPORTED, "this statement is not supported as a query")
          .withHint("Here a PIVOT must list its values, as in ON year IN (2025, 2026).");
    }
    if (message.contains("expression depth") || message.contains("stack depth")) {
      return new TarnException(ErrorCode.TOO_COMPLEX, "the statement is nested too deeply");
    }
    if (message.startsWith("syntax error at")) {
      return text.syntaxError(
          message.contains("end of input") ? Long.MAX_VALUE : report.path("position").asLong(-1));
    }
    boolean unsupported =
        report.path("error_type").asText().equals("not implemented")
            || message.contains("not supported");
    return new TarnException(
            unsupported ? ErrorCode.NOT_SUPPORTED : ErrorCode.SYNTAX_ERROR, "%s", message)
        .at(text.position(report.path("position").asLong(-1)));
  }

  public Query root() {
    return root;
  }

  /** Every name of a table or view, in the order written. */
  public List<TableReference> tableReferences() {
    return Collections.unmodifiableList(mentions.tables());
  }

  /** Every call that stands in a FROM clause. */
  public List<Expression.Call> functionScans() {
    return Collections.unmodifiableList(mentions.scans());
  }

  public List<Source.Sample> samples() {
    return Collections.unmodifiableList(mentions.samples());
  }

  /** Every other expression, at any depth. */
  public List<Expression> expressions() {
    return Collections.unmodifiableList(mentions.expressions());
  }
}
