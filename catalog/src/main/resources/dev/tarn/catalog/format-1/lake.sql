-- SQLite and PostgreSQL both run this. Times are microseconds since 1970, in UTC.
-- A statement ends with a semicolon at the end of a line. On both, TEXT compares bytewise.
-- SQLite keeps a table marked as clustered, whose rows must be small, without row ids.

CREATE TABLE lake (
  id TEXT NOT NULL,
  format_version INTEGER NOT NULL
);

-- Every place where the warehouse has been, so that paths written before a move still resolve.
CREATE TABLE warehouse_roots (
  root TEXT PRIMARY KEY
);

-- One row. A writer takes the lake's lock first and holds it to the end, so ids become visible in order.
CREATE TABLE counter (
  last_commit BIGINT NOT NULL,
  last_time BIGINT NOT NULL,
  last_branch BIGINT NOT NULL,
  last_object BIGINT NOT NULL,
  last_erasure BIGINT NOT NULL
);

-- Only a commit of upkeep has a last_change: the nearest of its ancestors that is not upkeep.
-- The message is what made the commit, such as its SQL. A given_message is what its author says of it.
CREATE TABLE commits (
  id BIGINT PRIMARY KEY,
  branch_id BIGINT NOT NULL,
  parent_id BIGINT,
  author TEXT NOT NULL,
  message TEXT NOT NULL,
  committed_at BIGINT NOT NULL,
  last_change BIGINT,
  given_message TEXT,
  changed_objects INTEGER NOT NULL
);
CREATE INDEX commits_by_time ON commits (branch_id, committed_at);

-- An attempt to commit that has an outcome: its commit, or NULL once it is known to be aborted.
CREATE TABLE operations (
  id TEXT PRIMARY KEY,
  commit_id BIGINT
) /* clustered */;

-- The recent transactions that were no commits, so that one whose reply was lost can be found.
CREATE TABLE writes (
  began_at BIGINT NOT NULL,
  id TEXT NOT NULL,
  PRIMARY KEY (began_at, id)
);

-- A row outlives DROP BRANCH, since children and tags may still see the branch's commits.
CREATE TABLE branches (
  id BIGINT PRIMARY KEY,
  name TEXT NOT NULL,
  fork_commit BIGINT
);

-- Branches and tags share their names. A tag has no branch_id.
CREATE TABLE refs (
  name TEXT PRIMARY KEY,
  branch_id BIGINT UNIQUE,
  commit_id BIGINT NOT NULL,
  created_by TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  protected INTEGER NOT NULL,
  expires_at BIGINT
);
CREATE INDEX protected_refs ON refs (branch_id) WHERE protected = 1;
CREATE INDEX expiring_refs ON refs (expires_at) WHERE expires_at IS NOT NULL;

-- On this branch, from from_commit up to its next entry, the object is so. Only a purge changes a row.
-- A drop is an entry too, which keeps the last name and version for UNDROP.
CREATE TABLE entries (
  branch_id BIGINT NOT NULL,
  object_id BIGINT NOT NULL,
  from_commit BIGINT NOT NULL,
  kind TEXT NOT NULL,
  parent_id BIGINT NOT NULL,
  name TEXT NOT NULL,
  version TEXT NOT NULL,
  dropped INTEGER NOT NULL,
  rows_added BIGINT NOT NULL,
  rows_removed BIGINT NOT NULL,
  effect TEXT NOT NULL,
  tail TEXT NOT NULL,
  PRIMARY KEY (branch_id, object_id, from_commit)
) /* clustered */;
CREATE INDEX tombstones ON entries (parent_id, branch_id, name, from_commit) WHERE dropped = 1;

-- From from_commit up to but not including until_commit, the branch's entries give the object this name.
-- A new version adds no row here, so a listing never reads a table's history.
CREATE TABLE names (
  parent_id BIGINT NOT NULL,
  branch_id BIGINT NOT NULL,
  name TEXT NOT NULL,
  from_commit BIGINT NOT NULL,
  until_commit BIGINT,
  kind TEXT NOT NULL,
  object_id BIGINT NOT NULL
);
-- Each index has a condition that only its own queries state, so that no planner has a choice.
CREATE UNIQUE INDEX names_by_time ON names (branch_id, parent_id, name, from_commit) WHERE from_commit > 0;
CREATE UNIQUE INDEX standing_names ON names (branch_id, parent_id, kind, name) WHERE until_commit IS NULL;
CREATE INDEX ended_names ON names (branch_id, parent_id, until_commit) WHERE until_commit IS NOT NULL;

-- What a commit added to a table's tail: rows, removals, or where upkeep moved rows.
-- Only a purge changes a row.
CREATE TABLE tails (
  object_id BIGINT NOT NULL,
  commit_id BIGINT NOT NULL,
  previous BIGINT NOT NULL,
  content BYTEA NOT NULL,
  PRIMARY KEY (object_id, commit_id)
);

-- Until ends_at, only this node's commits change the object. It is empty unless nodes contend.
CREATE TABLE turns (
  branch_id BIGINT NOT NULL,
  object_id BIGINT NOT NULL,
  node TEXT NOT NULL,
  ends_at BIGINT NOT NULL,
  PRIMARY KEY (branch_id, object_id)
);

-- This version of the object reads the target.
CREATE TABLE dependencies (
  target_id BIGINT NOT NULL,
  object_id BIGINT NOT NULL,
  version TEXT NOT NULL,
  PRIMARY KEY (target_id, object_id, version)
);

-- The highest ids that any branch has allotted in a table.
CREATE TABLE marks (
  object_id BIGINT PRIMARY KEY,
  last_column_id INTEGER NOT NULL,
  last_partition_id INTEGER NOT NULL,
  next_row_id BIGINT NOT NULL
);

-- Copies of immutable metadata files, so that planning reads nothing from storage.
CREATE TABLE documents (
  location TEXT PRIMARY KEY,
  content BYTEA NOT NULL
);
