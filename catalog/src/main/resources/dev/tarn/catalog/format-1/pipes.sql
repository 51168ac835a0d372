CREATE TABLE pipe_files (
  pipeline_id BIGINT NOT NULL
);
