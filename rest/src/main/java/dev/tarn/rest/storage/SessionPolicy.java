package dev.tarn.rest.storage;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.rest.storage.TableAccess.Level;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** Writes the IAM policy that narrows Tarn's own rights to a scope. */
final class SessionPolicy {
  private static final Pattern SPECIAL = Pattern.compile("[*?]|\\$(?=\\{)");

  private final Store store;
  private final ArrayNode statements = JsonNodeFactory.instance.arrayNode();

  private SessionPolicy(Store store) {
    this.store = store;
  }

  /**
   * Whether the policy allows no more than the scope. Only AWS has a way to take the meaning from a
   * wildcard or a variable.
   */
  static boolean isExact(Store store, Scope scope) {
    return store.isAws()
        || scope.readable().stream().noneMatch(folder -> SPECIAL.matcher(folder.path()).find());
  }

  static String of(Store store, Scope scope) {
    SessionPolicy policy = new SessionPolicy(store);
    policy.allowObjects(scope);
    if (scope.mayList()) {
      policy.allowListing(scope);
    }
    if (store.isAws()) {
      policy.allowKeys(scope.level());
    }
    ObjectNode document = JsonNodeFactory.instance.objectNode().put("Version", "2012-10-17");
    return document.set("Statement", policy.statements).toString();
  }

  private void allowObjects(Scope scope) {
    List<String> objects = objectsIn(scope.folders());
    allow(objectsIn(scope.readable()), "s3:GetObject");
    if (scope.level() == Level.WRITE) {
      allow(objects, "s3:PutObject", "s3:DeleteObject", "s3:AbortMultipartUpload");
    } else if (scope.level() == Level.ADD) {
      allow(objects, "s3:AbortMultipartUpload");
      // MinIO obeys a copy header that was added after signing, and a copy ignores If-None-Match.
      condition(allow(objects, "s3:PutObject"), "Null", "s3:x-amz-copy-source", "true");
    }
  }

  private List<String> objectsIn(List<Folder> folders) {
    return folders.stream().map(folder -> arn(folder.bucket()) + "/" + pattern(folder)).toList();
  }

  private void allowListing(Scope scope) {
    for (Folder folder : scope.folders()) {
      ObjectNode statement = allow(List.of(arn(folder.bucket())), "s3:ListBucket");
      condition(statement, "StringLike", "s3:prefix", pattern(folder));
    }
  }

  // A bucket may encrypt by default, with a key that Tarn was never told. So the statement covers
  // whichever keys the role has, but only when S3 uses them for the caller.
  private void allowKeys(Level level) {
    ObjectNode statement =
        level == Level.READ
            ? allow(List.of("*"), "kms:Decrypt")
            : allow(List.of("*"), "kms:Decrypt", "kms:GenerateDataKey");
    condition(
        statement, "StringLike", "kms:ViaService", "s3." + store.s3().region() + ".amazonaws.com*");
  }

  @CanIgnoreReturnValue
  private ObjectNode allow(List<String> resources, String... actions) {
    ObjectNode statement = statements.addObject().put("Effect", "Allow");
    Arrays.stream(actions).forEach(statement.putArray("Action")::add);
    resources.forEach(statement.putArray("Resource")::add);
    return statement;
  }

  private static void condition(ObjectNode statement, String operator, String key, String value) {
    statement.putObject("Condition").putObject(operator).put(key, value);
  }

  private String arn(String bucket) {
    return "arn:" + store.partition() + ":s3:::" + bucket;
  }

  private String pattern(Folder folder) {
    String prefix = folder.prefix();
    // Elsewhere, "?" stands in for each such character, and matches any other one too.
    return (store.isAws()
            ? prefix.replaceAll("[*?$]", "\\${$0}")
            : SPECIAL.matcher(prefix).replaceAll("?"))
        + "*";
  }
}
