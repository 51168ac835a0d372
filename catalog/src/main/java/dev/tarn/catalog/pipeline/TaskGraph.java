package dev.tarn.catalog.pipeline;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.Sql;
import dev.tarn.catalog.access.RuleBook;
import dev.tarn.catalog.access.Rules;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Which tasks run after which. The whole graph is one rule, so of two transactions that would close
 * a cycle between them, one loses.
 */
public record TaskGraph(Set<Edge> edges) {
  private static final RuleBook<Pipeline.Kind, TaskGraph> BOOK = new Book();

  /** The {@code task} runs once {@code after} has succeeded. */
  public record Edge(PipelineId after, PipelineId task) {}

  public static TaskGraph of(Rules rules) {
    return rules.find(BOOK, Pipeline.Kind.TASK).orElseThrow();
  }

  public Rules putInto(Rules rules) {
    return rules.with(BOOK, Pipeline.Kind.TASK, Optional.of(this));
  }

  public Set<PipelineId> predecessors(PipelineId task) {
    return edges.stream()
        .filter(edge -> edge.task().equals(task))
        .map(Edge::after)
        .collect(toSet());
  }

  public Set<PipelineId> successors(PipelineId task) {
    return edges.stream()
        .filter(edge -> edge.after().equals(task))
        .map(Edge::task)
        .collect(toSet());
  }

  /** The task and all that follow from it. */
  public Set<PipelineId> reachedFrom(PipelineId task) {
    Map<PipelineId, List<Edge>> leaving = edges.stream().collect(groupingBy(Edge::after));
    Set<PipelineId> reached = new HashSet<>(Set.of(task));
    for (Deque<PipelineId> open = new ArrayDeque<>(reached); !open.isEmpty(); ) {
      for (Edge edge : leaving.getOrDefault(open.pop(), List.of())) {
        if (reached.add(edge.task())) {
          open.add(edge.task());
        }
      }
    }
    return reached;
  }

  /** The graph in which the task has just these predecessors. */
  public TaskGraph with(PipelineId task, Set<PipelineId> predecessors) {
    return new TaskGraph(
        Stream.concat(
                edges.stream().filter(edge -> !edge.task().equals(task)),
                predecessors.stream().map(after -> new Edge(after, task)))
            .collect(toSet()));
  }

  private static final class Book implements RuleBook<Pipeline.Kind, TaskGraph> {
    @Override
    public Optional<TaskGraph> find(Sql sql, Pipeline.Kind key) {
      return Optional.of(
          new TaskGraph(
              Set.copyOf(
                  sql.list(
                      "SELECT after_id, pipeline_id FROM task_links",
                      row ->
                          new Edge(
                              new PipelineId(row.getLong(1)), new PipelineId(row.getLong(2)))))));
    }

    @Override
    public Map<Pipeline.Kind, TaskGraph> all(Sql sql) {
      return Map.of(Pipeline.Kind.TASK, find(sql, Pipeline.Kind.TASK).orElseThrow());
    }

    @Override
    public void write(
        Sql sql, Pipeline.Kind key, Optional<TaskGraph> before, Optional<TaskGraph> after) {
      Set<Edge> old = before.orElseThrow().edges();
      Set<Edge> now = after.orElseThrow().edges();
      for (Edge edge : old) {
        if (!now.contains(edge)) {
          for (String table : List.of("task_links", "task_requests")) {
            sql.defer(
                "DELETE FROM " + table + " WHERE after_id = ? AND pipeline_id = ?",
                edge.after().value(),
                edge.task().value());
          }
        }
      }
      now.stream()
          .filter(edge -> !old.contains(edge))
          .forEach(edge -> sql.append("task_links", edge.after().value(), edge.task().value()));
    }
  }
}
