CREATE TABLE shares (
  id BIGINT PRIMARY KEY,
  name TEXT NOT NULL,
  created_at BIGINT NOT NULL
);

CREATE TABLE share_names (
  name TEXT PRIMARY KEY,
  share_id BIGINT NOT NULL
);

-- What a share holds, in the order in which it was added. A predicate is in the format of the engine's RuleText.
CREATE TABLE share_items (
  share_id BIGINT NOT NULL,
  place INTEGER NOT NULL,
  object_id BIGINT NOT NULL,
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  predicate TEXT,
  PRIMARY KEY (share_id, place)
);

-- An item without rows here has all columns. See ColumnKey.
CREATE TABLE share_columns (
  share_id BIGINT NOT NULL,
  item INTEGER NOT NULL,
  place INTEGER NOT NULL,
  column_key TEXT NOT NULL,
  PRIMARY KEY (share_id, item, place)
);

CREATE TABLE share_grants (
  role_id BIGINT NOT NULL,
  share_id BIGINT NOT NULL,
  PRIMARY KEY (role_id, share_id)
);

CREATE INDEX share_grants_by_share ON share_grants (share_id);

-- A folder below the warehouse's projections/, which has its row before it has a file. The state goes from BUILDING
-- through CURRENT to REPLACED or WITHDRAWN. The recipe is a digest of all that decides its rows but for the rows of
-- its inputs, which are object ids with spaces between them. Those were read at rows_commit, and by rules at rules_commit.
CREATE TABLE projections (
  folder TEXT PRIMARY KEY,
  recipe TEXT NOT NULL,
  state TEXT NOT NULL,
  object_id BIGINT NOT NULL,
  ref TEXT NOT NULL,
  inputs TEXT NOT NULL,
  rows_commit BIGINT NOT NULL,
  rules_commit BIGINT NOT NULL,
  snapshot_id BIGINT NOT NULL,
  row_count BIGINT NOT NULL,
  file_count BIGINT NOT NULL,
  size_bytes BIGINT NOT NULL,
  created_at BIGINT NOT NULL,
  used_at BIGINT NOT NULL
);

CREATE INDEX projections_by_recipe ON projections (recipe, state);
