-- What was done and tried, by whom. Only a pending outcome ever changes, with its commit_id.
CREATE TABLE audit_events (
  at BIGINT NOT NULL,
  id BIGINT NOT NULL,
  role_id BIGINT,
  user_name TEXT,
  acting_role TEXT,
  door TEXT NOT NULL,
  peer TEXT,
  session_id BIGINT,
  branch TEXT,
  sql TEXT,
  sqlstate TEXT,
  kind TEXT NOT NULL,
  allowed INTEGER NOT NULL,
  query_id BIGINT,
  objects TEXT NOT NULL,
  detail TEXT,
  outcome TEXT,
  commit_id BIGINT,
  PRIMARY KEY (at, id)
) /* clustered */;
CREATE INDEX audit_events_by_role ON audit_events (role_id, at, id);
CREATE INDEX audit_events_by_user ON audit_events (user_name, at, id);
CREATE INDEX audit_events_pending ON audit_events (session_id, id) WHERE outcome = 'PENDING';

-- The SQL statements that have ended.
CREATE TABLE query_runs (
  at BIGINT NOT NULL,
  id BIGINT NOT NULL,
  role_id BIGINT,
  user_name TEXT,
  acting_role TEXT,
  door TEXT NOT NULL,
  peer TEXT,
  session_id BIGINT,
  branch TEXT,
  sql TEXT,
  sqlstate TEXT,
  allowed INTEGER NOT NULL,
  micros BIGINT NOT NULL,
  row_count BIGINT NOT NULL,
  byte_count BIGINT NOT NULL,
  error TEXT,
  PRIMARY KEY (at, id)
) /* clustered */;
CREATE INDEX query_runs_by_role ON query_runs (role_id, at, id);

-- Each retention that a log has been given, and from when.
CREATE TABLE log_retentions (
  log TEXT NOT NULL,
  since BIGINT NOT NULL,
  period BIGINT NOT NULL,
  PRIMARY KEY (log, since)
);
