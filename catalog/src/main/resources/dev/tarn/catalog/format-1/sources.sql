-- The value is sealed with the data key.
CREATE TABLE secrets (
  name TEXT PRIMARY KEY,
  sealed TEXT NOT NULL,
  revision BIGINT NOT NULL,
  changed_at BIGINT NOT NULL
);

-- The grants are those of the securable CATALOG/name. The pipelines are ids with commas between.
CREATE TABLE source_catalogs (
  name TEXT PRIMARY KEY,
  kind TEXT NOT NULL,
  pipelines TEXT NOT NULL
);

-- The form tells whether the value is plain, sealed with the data key, or the name of a secret.
CREATE TABLE source_options (
  source TEXT NOT NULL,
  name TEXT NOT NULL,
  form TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (source, name)
);
