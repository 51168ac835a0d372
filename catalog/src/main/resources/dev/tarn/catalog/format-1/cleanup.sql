-- A lake_time is a value of counter.last_time, which rises with every event, whatever the clocks do.

-- One row. The period is in microseconds, or NULL for the default. Only the latest run may condemn.
CREATE TABLE retention (
  period BIGINT,
  latest_run BIGINT NOT NULL
);

INSERT INTO retention VALUES (NULL, 0);

-- What ended by (commit_id, lake_time) cannot be named, and what ended by the reclaimed ones may be gone.
-- Object 0 stands for all. Up to its horizon, a table changed only from first_commit to last_commit.
CREATE TABLE horizons (
  object_id BIGINT PRIMARY KEY,
  commit_id BIGINT NOT NULL,
  lake_time BIGINT NOT NULL,
  reclaimed_commit BIGINT NOT NULL,
  reclaimed_time BIGINT NOT NULL,
  first_commit BIGINT NOT NULL,
  last_commit BIGINT NOT NULL
);
CREATE INDEX horizons_by_commit ON horizons (commit_id);

INSERT INTO horizons VALUES (0, 0, 0, 0, 0, 0, 0);

-- Keeps the lake as of a commit, which commit_branch made. A branch's pin is on its fork, and also
-- keeps the head of branch_id. A released pin holds until the horizon passes that lake time.
CREATE TABLE pins (
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  commit_id BIGINT NOT NULL,
  commit_branch BIGINT NOT NULL,
  branch_id BIGINT UNIQUE,
  released_at BIGINT
);
CREATE UNIQUE INDEX standing_pins ON pins (kind, name) WHERE released_at IS NULL;
CREATE INDEX pins_by_commit ON pins (commit_branch, commit_id);

-- A node's lease: none of its readers uses what had ended by this moment. An id is never used twice.
CREATE TABLE readers (
  id TEXT PRIMARY KEY,
  commit_id BIGINT NOT NULL,
  lake_time BIGINT NOT NULL,
  renewed_at BIGINT NOT NULL,
  doubted_at BIGINT
);

-- Files that no commit may name. The state goes from CONDEMNED through FINAL to DELETED.
CREATE TABLE condemned (
  id TEXT PRIMARY KEY,
  location TEXT NOT NULL,
  bytes BIGINT NOT NULL,
  state TEXT NOT NULL,
  deleted_at BIGINT
);
CREATE INDEX condemned_by_state ON condemned (state, id);

-- Folders that a superuser gave to a table while the warehouse was at given_at, or, if that is NULL,
-- that left the lake with their table.
CREATE TABLE folders (
  location TEXT PRIMARY KEY,
  given_at TEXT
);

-- Metadata files that were made from a version without a commit. They live as long as it does.
CREATE TABLE derivatives (
  object_id BIGINT NOT NULL,
  version TEXT NOT NULL,
  purpose TEXT NOT NULL,
  location TEXT NOT NULL,
  PRIMARY KEY (object_id, version, purpose)
);

-- What the latest runs left in the warehouse. A copy of this database does not know the later ones.
CREATE TABLE seals (
  id TEXT PRIMARY KEY,
  number BIGINT NOT NULL
);
