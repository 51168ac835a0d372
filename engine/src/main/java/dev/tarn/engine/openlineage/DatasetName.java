package dev.tarn.engine.openlineage;

/** What OpenLineage calls a dataset. */
public record DatasetName(String namespace, String name) {
  private static final String LOCAL = "file";
  private static final String AUTHORITY = "://";

  /** A folder's name by OpenLineage's conventions, under which Spark knows the table in it. */
  public static DatasetName ofLocation(String location) {
    String folder = location.replaceAll("/$", "");
    if (folder.startsWith("/") || folder.startsWith(LOCAL + ":")) {
      return new DatasetName(LOCAL, folder.replaceFirst("^(file:)?/+", "/"));
    }
    int path = folder.indexOf('/', folder.indexOf(AUTHORITY) + AUTHORITY.length());
    return path < 0
        ? new DatasetName(folder, "/")
        : new DatasetName(
            folder.substring(0, path).replaceFirst("^s3[an]:", "s3:"), folder.substring(path + 1));
  }

  /** Whether this names the folder, in any of the spellings that clients have. */
  public boolean isAt(String location) {
    return ofLocation(
            namespace.equals(LOCAL) ? name : namespace + "/" + name.replaceFirst("^/", ""))
        .equals(ofLocation(location));
  }
}
