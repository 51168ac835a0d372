-- What a commit merged, picked, reverted or restored. Rows outlive retention, as forks do.
-- other_parent is the parent of a picked or reverted commit, and else 0.
CREATE TABLE links (
  commit_id BIGINT NOT NULL,
  branch_id BIGINT NOT NULL,
  kind TEXT NOT NULL,
  other_commit BIGINT NOT NULL,
  other_branch BIGINT NOT NULL,
  other_parent BIGINT NOT NULL,
  PRIMARY KEY (commit_id, kind, other_commit)
);
CREATE INDEX links_by_branch ON links (branch_id, kind, commit_id);

-- What some commits of a branch changed. Only the queries for that state the condition, which always holds.
CREATE INDEX entries_by_commit ON entries (branch_id, from_commit) WHERE rows_added >= 0;
