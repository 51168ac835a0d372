-- The task pipeline_id runs after the task after_id.
CREATE TABLE task_links (
  after_id BIGINT NOT NULL,
  pipeline_id BIGINT NOT NULL,
  PRIMARY KEY (after_id, pipeline_id)
);

-- What has happened since a task's last run began: after_id has succeeded, or with 0, EXECUTE TASK.
CREATE TABLE task_requests (
  pipeline_id BIGINT NOT NULL,
  after_id BIGINT NOT NULL,
  PRIMARY KEY (pipeline_id, after_id)
);

-- A task's latest attempts, of which only the last can be RUNNING. SUCCEEDED is written with the data.
CREATE TABLE task_runs (
  pipeline_id BIGINT NOT NULL,
  id BIGINT NOT NULL,
  attempt INTEGER NOT NULL,
  cause TEXT NOT NULL,
  node TEXT NOT NULL,
  scheduled_at BIGINT,
  started_at BIGINT NOT NULL,
  state TEXT NOT NULL,
  ended_at BIGINT,
  row_count BIGINT,
  bytes_written BIGINT,
  commit_id BIGINT,
  sqlstate TEXT,
  error TEXT,
  retry_at BIGINT,
  PRIMARY KEY (pipeline_id, id)
);
