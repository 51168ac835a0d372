-- One row. The version rises with each change that makes a cached rule wrong.
CREATE TABLE rules (
  version BIGINT NOT NULL,
  decoy_secret BYTEA
);

INSERT INTO rules VALUES (1, NULL);

-- A user is a role that can log in. It has had its name since just after commit named_after.
CREATE TABLE roles (
  id BIGINT PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  named_after BIGINT NOT NULL,
  can_login INTEGER NOT NULL,
  superuser INTEGER NOT NULL,
  inherit INTEGER NOT NULL,
  recipient INTEGER NOT NULL,
  password_verifier TEXT,
  valid_until BIGINT
);

INSERT INTO roles VALUES (10, 'admin', 0, 1, 1, 1, 0, NULL, NULL);

CREATE TABLE memberships (
  member_id BIGINT NOT NULL,
  role_id BIGINT NOT NULL,
  grantor_id BIGINT NOT NULL,
  admin_option INTEGER NOT NULL,
  PRIMARY KEY (member_id, role_id)
);

CREATE INDEX memberships_by_role ON memberships (role_id);

-- A row outlives a DROP, since past commits hold the object. Until it is explicit, it has the
-- default grants of its kind, and only its columns have rows in grants. A table or view takes the
-- grants of schema_id, which follows it on the branch schema_branch: main, or until it is there,
-- the one that made it.
CREATE TABLE securables (
  securable TEXT PRIMARY KEY,
  owner_id BIGINT NOT NULL,
  explicit INTEGER NOT NULL,
  schema_id BIGINT,
  schema_branch BIGINT
);

CREATE INDEX securables_by_owner ON securables (owner_id);

INSERT INTO securables VALUES
  ('DATABASE/', 10, 0, NULL, NULL),
  ('BRANCH/1', 10, 0, NULL, NULL),
  ('SCHEMA/2200', 10, 1, NULL, NULL);

-- Grantee 0 is PUBLIC. column_key is empty for a grant on the whole securable; see ColumnKey.
CREATE TABLE grants (
  securable TEXT NOT NULL,
  grantee_id BIGINT NOT NULL,
  privilege TEXT NOT NULL,
  grantor_id BIGINT NOT NULL,
  grantable INTEGER NOT NULL,
  column_key TEXT NOT NULL,
  PRIMARY KEY (securable, grantee_id, privilege, grantor_id, column_key)
);

CREATE INDEX grants_by_grantee ON grants (grantee_id);

CREATE INDEX grants_by_grantor ON grants (grantor_id);

INSERT INTO grants VALUES
  ('SCHEMA/2200', 10, 'USAGE', 10, 0, ''),
  ('SCHEMA/2200', 10, 'CREATE', 10, 0, ''),
  ('SCHEMA/2200', 0, 'USAGE', 10, 0, '');

-- The hash is the SHA-256 of the token, which is random and so needs no salt. Tokens that were
-- exchanged for one another share the id of the first as their family.
CREATE TABLE tokens (
  id TEXT PRIMARY KEY,
  hash TEXT NOT NULL UNIQUE,
  role_id BIGINT NOT NULL,
  origin TEXT NOT NULL,
  family TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  expires_at BIGINT NOT NULL
);

CREATE INDEX tokens_by_role ON tokens (role_id);

CREATE INDEX tokens_by_family ON tokens (family);

CREATE INDEX tokens_by_expiry ON tokens (expires_at);
