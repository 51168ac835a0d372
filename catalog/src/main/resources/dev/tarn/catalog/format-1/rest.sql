-- How a request that may be repeated or continued ended: its reply, and its commit if it made one.
CREATE TABLE receipts (
  id TEXT PRIMARY KEY,
  request TEXT NOT NULL,
  commit_id BIGINT,
  status INTEGER NOT NULL,
  reply TEXT NOT NULL,
  created_at BIGINT NOT NULL
);
CREATE INDEX receipts_by_time ON receipts (created_at);

-- A folder given to one user for a table that is not committed yet.
CREATE TABLE stagings (
  location TEXT PRIMARY KEY,
  branch_id BIGINT NOT NULL,
  schema_id BIGINT NOT NULL,
  name TEXT NOT NULL,
  staged_by TEXT NOT NULL,
  created_at BIGINT NOT NULL
);
CREATE INDEX stagings_by_name ON stagings (schema_id, name);
CREATE INDEX stagings_by_time ON stagings (created_at);
