-- A user whom an identity provider knows as this subject. vouched_at is when the newest token that
-- they have shown was issued. It is no rule, so it changes without a new version of the rules.
CREATE TABLE outside_users (
  provider TEXT NOT NULL,
  subject TEXT NOT NULL,
  role_id BIGINT NOT NULL,
  vouched_at BIGINT NOT NULL,
  PRIMARY KEY (provider, subject)
);

CREATE INDEX outside_users_by_role ON outside_users (role_id);

-- What the provider gave a user, and so may take back: either a membership or a property.
CREATE TABLE outside_gifts (
  role_id BIGINT NOT NULL,
  group_id BIGINT,
  property TEXT
);

CREATE INDEX outside_gifts_by_role ON outside_gifts (role_id);
