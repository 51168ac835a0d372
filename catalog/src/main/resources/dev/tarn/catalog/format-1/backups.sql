-- A copy of this database, whose pins are called by its id, a slash and their commit. It has no size while it is written.
-- One in the warehouse has no file of its own here, since the warehouse may move.
CREATE TABLE backups (
  id TEXT PRIMARY KEY,
  file TEXT,
  created_by TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  expires_at BIGINT NOT NULL,
  commit_id BIGINT NOT NULL,
  size_bytes BIGINT
);

-- What a backup's pipelines have yet to read: all that the object has been since this moment.
CREATE TABLE backup_holds (
  backup_id TEXT NOT NULL,
  object_id BIGINT NOT NULL,
  commit_id BIGINT NOT NULL,
  lake_time BIGINT NOT NULL,
  PRIMARY KEY (backup_id, object_id, commit_id)
);

-- See LakeSettings.
CREATE TABLE lake_settings (
  name TEXT PRIMARY KEY,
  value TEXT NOT NULL
);

-- Background work that waits for the operator.
CREATE TABLE suspensions (
  work TEXT PRIMARY KEY,
  since BIGINT NOT NULL,
  reason TEXT NOT NULL
);
