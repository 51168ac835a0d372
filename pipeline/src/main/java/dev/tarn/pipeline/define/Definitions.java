package dev.tarn.pipeline.define;

import dev.tarn.catalog.Ref;
import dev.tarn.catalog.access.Acl;
import dev.tarn.catalog.access.Role;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.catalog.pipeline.PipelineId;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Name;
import dev.tarn.engine.context.Names;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** One statement's way to the definitions of one kind. Its changes are its transaction's. */
public record Definitions(Context context, Pipeline.Kind kind) {

  /** Those that the user owns, which are all that they may know of, by name. */
  public List<Pipeline> owned() {
    List<Pipeline> all =
        context.rules().all(Pipeline.BOOK).values().stream()
            .filter(pipeline -> pipeline.kind() == kind)
            .toList();
    context.rules().fetch(all.stream().map(Pipeline::securable));
    return all.stream()
        .filter(pipeline -> context.rights().owns(pipeline.securable()))
        .sorted(Comparator.comparing(Pipeline::name))
        .toList();
  }

  /** It may be anybody's. */
  public Optional<Pipeline> find(String name) {
    return Pipeline.named(context.rules(), kind, name);
  }

  /** Throws unless it exists and the user owns it. */
  public Pipeline require(String name) {
    return requireOwner(find(name).orElseThrow(() -> missing(name)), name);
  }

  Pipeline requireOwner(Pipeline pipeline, String shownName) {
    if (!context.rights().owns(pipeline.securable())) {
      throw Rights.notOwner(kind.noun(), shownName);
    }
    return pipeline;
  }

  TarnException missing(String name) {
    return new TarnException(
        ErrorCode.UNDEFINED_OBJECT, "%s \"%s\" does not exist", kind.noun(), name);
  }

  /**
   * Throws unless the user may define background work here: on main, which is all that pipelines
   * write to, and with CREATE on the schema where a table of theirs would go.
   */
  public void requireMayCreate() {
    requireMain();
    context.names().schemaForNew(new Name(List.of(kind.noun()), -1), false);
  }

  /** Throws in a read-only transaction, and on any branch but main. */
  public void requireMain() {
    String statement = "CREATE " + kind.noun().toUpperCase(Locale.ROOT);
    context.requireReadWrite(statement);
    if (!context.transaction().ref().name().equals(Ref.MAIN)) {
      throw new TarnException(ErrorCode.WRONG_STATE, "%s works only on main", statement)
          .withHint("Pipelines are not branched, and write to main. Run USE BRANCH main first.");
    }
  }

  /** Defines one that the user owns, and that starts when the transaction commits. */
  public Pipeline create(String name, Record spec) {
    requireFree(name);
    Pipeline pipeline =
        new Pipeline(
            new PipelineId(context.lake().catalog().newObjectId().value()),
            kind,
            name,
            1,
            false,
            context.statementStart(),
            Specs.write(spec));
    Rules rules = pipeline.addedTo(context.rules());
    context.change(
        kind == Pipeline.Kind.DYNAMIC_TABLE
            ? rules
            : rules.with(
                Acl.initial(pipeline.securable(), context.rights().role().id(), Optional.empty())));
    return pipeline;
  }

  void requireFree(String name) {
    if (find(Names.checkNew(name)).isPresent()) {
      throw new TarnException(
          ErrorCode.DUPLICATE_OBJECT, "%s \"%s\" already exists", kind.noun(), name);
    }
  }

  /** Stores a new revision. Its worker starts anew, also if it had stopped. */
  public void update(Pipeline revised) {
    context.change(revised.addedTo(context.rules()));
  }

  public void drop(Pipeline pipeline) {
    context.change(pipeline.removedFrom(context.rules()));
  }

  /** Gives it to a role that the user is a member of, since it will run with that role's rights. */
  public void transfer(Pipeline pipeline, Role heir) {
    context.rights().requireMemberOf(heir);
    update(pipeline.withSpec(pipeline.spec()));
    context.change(
        context.rules().with(context.rules().acl(pipeline.securable()).ownedBy(heir.id())));
  }
}
