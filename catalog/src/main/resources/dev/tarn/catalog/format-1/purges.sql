-- A PURGE. Its tables are object ids with spaces between them. Its condition is sealed, and goes when it has finished.
CREATE TABLE purges (
  id BIGINT PRIMARY KEY,
  requested_by TEXT NOT NULL,
  table_ids TEXT NOT NULL,
  table_names TEXT NOT NULL,
  sealed_condition TEXT,
  time_zone TEXT NOT NULL,
  row_count BIGINT NOT NULL,
  started_at BIGINT NOT NULL,
  finished_at BIGINT
);

-- The role is DOOMED for a file that a rewritten history no longer reaches, and DRAFT for a copy in documents
-- that belongs to a history which is not in place yet.
CREATE TABLE purge_files (
  purge_id BIGINT NOT NULL,
  role TEXT NOT NULL,
  location TEXT NOT NULL,
  PRIMARY KEY (purge_id, role, location)
);

-- At this lake time, which is then counter.last_erasure, all entries and pieces of the table were replaced.
-- Nothing else changes those. Its files were in these folders, which have line ends between them.
CREATE TABLE erasures (
  lake_time BIGINT PRIMARY KEY,
  object_id BIGINT NOT NULL,
  folders TEXT NOT NULL
);
