package dev.tarn.federation.spark;

import com.google.protobuf.ByteString;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Words what went wrong in a call to Spark. It keeps no cause, whose text may hold a secret. */
record SparkFailures(SparkAddress address, Set<String> secrets) {
  private static final Metadata.Key<byte[]> DETAILS =
      Metadata.Key.of("grpc-status-details-bin", Metadata.BINARY_BYTE_MARSHALLER);
  private static final int MAX_LENGTH = 1000;

  /** In these classes of SQLSTATE, Spark and PostgreSQL mean the same. */
  private static final Map<String, ErrorCode> CLASSES =
      Map.of(
          "0A",
          ErrorCode.NOT_SUPPORTED,
          "21",
          ErrorCode.CARDINALITY_VIOLATION,
          "22",
          ErrorCode.DATA_EXCEPTION,
          "42",
          ErrorCode.INVALID_QUERY);

  /** {@code reached} says whether an earlier call has had an answer. */
  TarnException of(StatusRuntimeException failure, boolean reached) {
    Status status = failure.getStatus();
    Optional<Message> information =
        Stream.ofNullable(failure.getTrailers())
            .flatMap(trailers -> Stream.ofNullable(trailers.get(DETAILS)))
            .flatMap(details -> Message.of(ByteString.copyFrom(details)).messages(3))
            .filter(any -> any.text(1).endsWith("google.rpc.ErrorInfo"))
            .flatMap(any -> any.messages(2))
            .findFirst();
    String said =
        shown(Objects.requireNonNullElse(status.getDescription(), status.getCode().name()));
    if (information.isPresent()) {
      return new TarnException(codeOf(information.get()), "Spark failed: %s", said);
    } else if (status.getCode() == Status.Code.UNAUTHENTICATED) {
      return new TarnException(
              ErrorCode.CONNECTION_FAILURE, "Spark at %s has refused the login", address)
          .withHint("Give the compute the server's token, with ALTER COMPUTE … SET (token = '…').");
    }
    return new TarnException(
            ErrorCode.CONNECTION_FAILURE,
            reached ? "lost the connection to Spark at %s" : "could not connect to Spark at %s",
            address)
        .withDetail(
            "%s",
            Optional.ofNullable(status.getCause())
                .map(Throwable::getMessage)
                .map(this::shown)
                .orElse(said))
        .withHint("Check that a Spark Connect server runs there.");
  }

  private static ErrorCode codeOf(Message information) {
    String state =
        information
            .messages(3)
            .filter(entry -> entry.text(1).equals("sqlState"))
            .map(entry -> entry.text(2))
            .findAny()
            .orElse("");
    if (information.text(1).endsWith(".ForbiddenException")) {
      return ErrorCode.INSUFFICIENT_PRIVILEGE;
    }
    return CLASSES.entrySet().stream()
        .filter(known -> state.startsWith(known.getKey()))
        .map(
            known ->
                Stream.of(ErrorCode.values())
                    .filter(code -> code.sqlState().equals(state))
                    .findFirst()
                    .orElse(known.getValue()))
        .findAny()
        .orElse(ErrorCode.EXTERNAL_FAILURE);
  }

  /** Spark goes on with a plan or a stack trace. */
  private String shown(String text) {
    String safe = text;
    for (String secret : secrets) {
      safe = safe.replace(secret, "***");
    }
    String first = safe.strip().lines().findFirst().orElse("");
    return first.length() > MAX_LENGTH ? first.substring(0, MAX_LENGTH) + "…" : first;
  }
}
