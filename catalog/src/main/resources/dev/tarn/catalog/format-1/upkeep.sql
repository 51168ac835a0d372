-- Who may do a piece of background work. A row goes when its work ends.
CREATE TABLE leases (
  name TEXT PRIMARY KEY,
  holder TEXT NOT NULL,
  fence BIGINT NOT NULL,
  expires_at BIGINT NOT NULL
);

-- One row, with the last fence that any lease was given and the last run's id.
CREATE TABLE upkeep_counter (
  last_fence BIGINT NOT NULL,
  last_run BIGINT NOT NULL
);

INSERT INTO upkeep_counter VALUES (0, 0);

-- The tables that upkeep has to look at, so that it never lists the lake. commit_id is the last that asked.
CREATE TABLE chores (
  branch_id BIGINT NOT NULL,
  object_id BIGINT NOT NULL,
  lane TEXT NOT NULL,
  commit_id BIGINT NOT NULL,
  due_at BIGINT NOT NULL,
  failures INTEGER NOT NULL,
  PRIMARY KEY (branch_id, object_id, lane)
);

CREATE INDEX chores_by_time ON chores (lane, due_at);

-- What upkeep did lately. Work on the whole lake has no branch and no table.
CREATE TABLE upkeep_runs (
  id BIGINT PRIMARY KEY,
  kind TEXT NOT NULL,
  branch_id BIGINT,
  object_id BIGINT,
  schema_id BIGINT,
  schema_name TEXT,
  table_name TEXT,
  node TEXT NOT NULL,
  requested_by TEXT,
  started_at BIGINT NOT NULL,
  duration BIGINT NOT NULL,
  commit_id BIGINT,
  files_read BIGINT NOT NULL,
  bytes_read BIGINT NOT NULL,
  files_written BIGINT NOT NULL,
  bytes_written BIGINT NOT NULL,
  files_deleted BIGINT NOT NULL,
  bytes_deleted BIGINT NOT NULL,
  error TEXT,
  retry_at BIGINT
);

-- When other engines that may write a table last came to it, and since when they have kept coming.
CREATE TABLE visits (
  branch_id BIGINT NOT NULL,
  object_id BIGINT NOT NULL,
  first_at BIGINT NOT NULL,
  last_at BIGINT NOT NULL,
  PRIMARY KEY (branch_id, object_id)
);

CREATE INDEX visits_by_time ON visits (last_at);
