package dev.tarn.table.storage;

import static java.util.Objects.requireNonNullElse;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.net.URI;
import java.util.Optional;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.awscore.exception.AwsServiceException;

/** The AWS SDK's failures as Tarn's: a store that is away, apart from one that says no. */
final class S3Failures {
  private static final int FORBIDDEN = 403;
  private static final int NOT_FOUND = 404;
  private static final int SERVER_ERROR = 500;

  private S3Failures() {}

  static TarnException explain(
      RuntimeException failure, String verb, ObjectUrl url, S3Access access) {
    Throwable root = failure;
    while (!(root instanceof TarnException) && root.getCause() != null) {
      root = root.getCause();
    }
    if (root instanceof TarnException own) {
      return own;
    }
    String action = "could not " + verb + " " + url;
    String store = access.endpoint().map(URI::toString).orElse("S3");
    if (failure instanceof AwsServiceException refusal) {
      return refused(refusal, action, url, store).causedBy(failure);
    } else if (String.valueOf(failure.getMessage()).startsWith("Unable to load credentials")) {
      return new TarnException(
              ErrorCode.STORAGE_UNAVAILABLE, "%s: there are no AWS credentials", action)
          .withHint(
              "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, or give the machine a role.")
          .causedBy(failure);
    }
    return new TarnException(ErrorCode.STORAGE_UNAVAILABLE, "%s: %s does not answer", action, store)
        .withDetail("%s", requireNonNullElse(root.getMessage(), "The connection broke."))
        .causedBy(failure);
  }

  private static TarnException refused(
      AwsServiceException refusal, String action, ObjectUrl url, String store) {
    Optional<AwsErrorDetails> details = Optional.ofNullable(refusal.awsErrorDetails());
    int status = refusal.statusCode();
    String code = details.map(AwsErrorDetails::errorCode).orElse("HTTP " + status);
    String reason =
        code + details.map(AwsErrorDetails::errorMessage).map(text -> ": " + text).orElse("");
    if (code.equals("NoSuchBucket")) {
      return new TarnException(
              ErrorCode.IO_ERROR,
              "%s: bucket \"%s\" does not exist at %s",
              action,
              url.bucket(),
              store)
          .withHint("Tarn makes no buckets.");
    } else if (status == NOT_FOUND && code.equals("NoSuchKey")) {
      return Store.missing(url.toString());
    } else if (status >= SERVER_ERROR || refusal.isThrottlingException()) {
      return new TarnException(
          ErrorCode.STORAGE_UNAVAILABLE, "%s: %s failed (%s)", action, store, reason);
    }
    TarnException refused =
        new TarnException(ErrorCode.IO_ERROR, "%s: %s refused (%s)", action, store, reason);
    return status == FORBIDDEN
        ? refused.withHint("Check Tarn's AWS credentials, and what they may do in this bucket.")
        : refused;
  }
}
