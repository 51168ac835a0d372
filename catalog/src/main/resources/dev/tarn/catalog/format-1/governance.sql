-- A role's properties and settings. The kind is PROPERTIES or SETTINGS.
CREATE TABLE role_values (
  role_id BIGINT NOT NULL,
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (role_id, kind, name)
);
