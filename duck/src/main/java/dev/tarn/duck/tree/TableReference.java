package dev.tarn.duck.tree;

import dev.tarn.common.Column;
import dev.tarn.duck.tree.Source.Alias;
import java.util.List;
import java.util.Optional;

/** A name in a FROM clause that is no common table. No SQL is made of it until it is bound. */
public final class TableReference implements Source {
  /** The function that gives a table's changes. */
  public static final String CHANGES = "table_changes";

  private final List<String> name;
  private final Optional<TimeTravel> changesAfter;
  private final int position;
  private final Optional<TimeTravel> at;
  private final Optional<BranchCall> branchCall;
  private final Alias alias;
  private Optional<Binding> binding = Optional.empty();

  /** The temporary view that gives a reference's rows. */
  public record Binding(String view, List<Column> columns, List<String> fullName) {}

  TableReference(
      List<String> name,
      int position,
      Optional<TimeTravel> changesAfter,
      Optional<TimeTravel> at,
      Optional<BranchCall> branchCall,
      Alias alias) {
    this.branchCall = branchCall;
    this.changesAfter = changesAfter;
    this.name = name;
    this.position = position;
    this.at = at;
    this.alias = alias;
  }

  /** The name as written, in one to three parts. */
  public List<String> name() {
    return name;
  }

  /** The index in the user's SQL of the name, or of the call that has it; or -1. */
  public int position() {
    return position;
  }

  /** Present if this is a call of {@link #CHANGES}, whose changes go up to {@link #at}. */
  public Optional<TimeTravel> changesAfter() {
    return changesAfter;
  }

  public Optional<TimeTravel> at() {
    return at;
  }

  /** Present for such a call. Its {@link #name} is that of its table, or else of its function. */
  public Optional<BranchCall> branchCall() {
    return branchCall;
  }

  public Alias alias() {
    return alias;
  }

  /**
   * Makes the reference read {@code view}, which has these columns under these names.
   *
   * @param fullName what may qualify its columns: the name with the schema in which it was found
   */
  public void bind(String view, List<Column> columns, List<String> fullName) {
    binding = Optional.of(new Binding(view, List.copyOf(columns), fullName));
  }

  public Binding binding() {
    return binding.orElseThrow(() -> new IllegalStateException(name + " was never bound"));
  }
}
