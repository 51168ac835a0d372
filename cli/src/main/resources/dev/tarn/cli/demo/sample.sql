-- The sample: a shop's customers, and a year of orders. Hashes stand in for chance, so that every
-- run makes the same rows.
CREATE TABLE customers (id bigint NOT NULL, name text NOT NULL, country text NOT NULL);

INSERT INTO customers
SELECT n, 'Customer ' || n, (['DE', 'FR', 'GB', 'JP', 'US', 'US'])[1 + (hash(n) % 6)::int]
FROM generate_series(1, 1000) AS numbers (n);

CREATE TEMPORARY TABLE export AS
SELECT
  n AS id,
  1 + (hash(n, 'customer') % 1000)::bigint AS customer_id,
  DATE '2025-01-01' + ((n - 1) * 365 / 100000)::int AS placed_on,
  (5 + (hash(n, 'amount') % 20000)::int * 0.01)::numeric(10, 2) AS amount
FROM generate_series(1, 100000) AS numbers (n);
