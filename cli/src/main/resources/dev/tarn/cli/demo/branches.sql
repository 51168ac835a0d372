-- Branches
-- A branch covers the whole lake and copies nothing. It merges row by row, while main goes on.
CREATE BRANCH discount;
USE BRANCH discount;
UPDATE orders SET amount = amount * 0.9 WHERE placed_on >= '2025-12-01';
USE BRANCH main;
UPDATE orders SET amount = 0 WHERE placed_on = '2025-02-01';
SELECT table_name, change, rows_added, rows_removed FROM branch_diff('main', 'discount');
MERGE BRANCH discount INTO main MESSAGE 'Give the December discount';
SELECT
  sum(amount) FILTER (WHERE placed_on = '2025-02-01') AS free_day,
  sum(amount) FILTER (WHERE placed_on >= '2025-12-01') AS december,
  (SELECT sum(amount) FROM orders AT (VERSION => 'discount') WHERE placed_on >= '2025-12-01') AS on_discount
FROM orders;
