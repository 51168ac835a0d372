package dev.tarn.duck.tree;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.duck.tree.Expression.Named;
import java.util.List;

/**
 * What a table function of the lake's own may be called with.
 *
 * @param takes the arguments in words
 */
record Signature(String function, int fewest, int most, String takes, String example) {
  static final Signature CHANGES =
      new Signature(
          TableReference.CHANGES,
          2,
          3,
          "a table's name and one or two versions",
          "table_changes('t', 42, 57) gives the changes after commit 42, up to 57.");

  void check(List<Named> arguments, boolean withOrdinality, int position) {
    if (arguments.size() < fewest
        || arguments.size() > most
        || arguments.stream().anyMatch(argument -> !argument.name().isEmpty())) {
      throw new TarnException(ErrorCode.UNDEFINED_FUNCTION, "%s takes %s", function, takes)
          .withHint("%s", example)
          .at(position);
    } else if (withOrdinality) {
      throw Nodes.unsupported("WITH ORDINALITY for " + function).at(position);
    }
  }

  /** The text of the argument that names a table. */
  String table(Named argument, int position) {
    Expression name =
        argument.value() instanceof Expression.Cast cast ? cast.value() : argument.value();
    if (name instanceof Expression.Constant constant
        && constant.kind() == Expression.Constant.Kind.STRING) {
      return constant.text();
    }
    throw new TarnException(
            ErrorCode.INVALID_PARAMETER_VALUE,
            "the table of %s must be named by a string constant",
            function)
        .withHint("Its columns depend on it. %s", example)
        .at(position);
  }
}
