package dev.tarn.rest.call;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NamespaceNotEmptyException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchPlanIdException;
import org.apache.iceberg.exceptions.NoSuchPlanTaskException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NoSuchViewException;
import org.apache.iceberg.exceptions.NoSuchWarehouseException;
import org.apache.iceberg.exceptions.UnprocessableEntityException;
import org.apache.iceberg.exceptions.ValidationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Errors in the specification's model. Clients choose their exception by its status and type. */
public final class Failures {
  private static final Logger LOG = LoggerFactory.getLogger(Failures.class);

  private static final Map<Class<?>, Integer> STATUSES =
      Map.ofEntries(
          Map.entry(BadRequestException.class, 400),
          Map.entry(IllegalArgumentException.class, 400),
          Map.entry(ValidationException.class, 400),
          Map.entry(NoSuchWarehouseException.class, 404),
          Map.entry(NoSuchNamespaceException.class, 404),
          Map.entry(NoSuchTableException.class, 404),
          Map.entry(NoSuchViewException.class, 404),
          Map.entry(NoSuchPlanIdException.class, 404),
          Map.entry(NoSuchPlanTaskException.class, 404),
          Map.entry(AlreadyExistsException.class, 409),
          Map.entry(NamespaceNotEmptyException.class, 409),
          Map.entry(CommitFailedException.class, 409),
          Map.entry(UnprocessableEntityException.class, 422));

  private Failures() {}

  public static Response of(Throwable failure) {
    for (Class<?> type = failure.getClass(); type != null; type = type.getSuperclass()) {
      Integer status = STATUSES.get(type);
      if (status != null) {
        return error(status, type.getSimpleName(), String.valueOf(failure.getMessage()));
      }
    }
    TarnException known = TarnException.of(failure);
    String message =
        known.getMessage()
            + Stream.concat(known.detail().stream(), known.hint().stream())
                .reduce((detail, hint) -> detail + " " + hint)
                .map(more -> ". " + more)
                .orElse("");
    if (known.code() == ErrorCode.INTERNAL) {
      LOG.error("A request to the Iceberg catalog failed", failure);
    }
    int status = known.code().httpStatus();
    return switch (known.code()) {
      case OUTCOME_UNKNOWN -> error(500, "CommitStateUnknownException", message);
      case NOT_SUPPORTED -> error(406, "UnsupportedOperationException", message);
      case DUPLICATE_TABLE -> error(409, "AlreadyExistsException", message);
      case SERIALIZATION_FAILURE -> error(409, "CommitFailedException", message);
      case OBJECT_IN_USE, CANCELED -> ofStatus(503, message);
      default -> ofStatus(status, message);
    };
  }

  /** Whether a client would take this for proof that nothing was committed. */
  public static boolean isRefusal(Throwable failure) {
    return STATUSES.keySet().stream().anyMatch(type -> type.isInstance(failure))
        || TarnException.of(failure).code().httpStatus() < 500;
  }

  // To a client, 404 and 409 mean that the table is missing or that a retry may help.
  private static Response ofStatus(int status, String message) {
    return switch (status) {
      case 401 ->
          error(status, "NotAuthorizedException", message).with("WWW-Authenticate", "Bearer");
      case 403 -> error(status, "ForbiddenException", message);
      case 413 -> error(status, "RequestTooLargeException", message);
      case 429 -> error(status, "TooManyRequestsException", message).with("Retry-After", "1");
      case 503 -> error(status, "ServiceUnavailableException", message).with("Retry-After", "1");
      default ->
          status < 500
              ? error(400, "BadRequestException", message)
              : error(500, "InternalServerError", message);
    };
  }

  public static Response error(int status, String type, String message) {
    ObjectNode json = Json.object();
    json.putObject("error").put("message", message).put("type", type).put("code", status);
    return Response.of(status, json.toString());
  }
}
