-- Each file that a pipe knows of. A row becomes LOADED with the commit that holds the file's rows, and then stays.
-- The version changes when the file does. A row with a due_at is to be looked at then, whatever its state.
CREATE TABLE pipe_files (
  pipeline_id BIGINT NOT NULL,
  path TEXT NOT NULL,
  state TEXT NOT NULL,
  version TEXT NOT NULL,
  size_bytes BIGINT NOT NULL,
  noted_at BIGINT NOT NULL,
  due_at BIGINT,
  commit_id BIGINT,
  error TEXT,
  PRIMARY KEY (pipeline_id, path)
);

CREATE INDEX pipe_files_by_time ON pipe_files (pipeline_id, due_at, path) WHERE due_at IS NOT NULL;

CREATE INDEX pipe_files_by_state ON pipe_files (pipeline_id, state);
