CREATE TABLE task_runs (
  pipeline_id BIGINT NOT NULL
);
