-- Branches
-- A branch covers the whole lake and copies nothing. What happens on it leaves main alone.
CREATE BRANCH discount;
USE BRANCH discount;
UPDATE orders SET amount = amount * 0.9 WHERE placed_on >= '2025-12-01';
USE BRANCH main;
SELECT
  (SELECT sum(amount) FROM orders) AS on_main,
  (SELECT sum(amount) FROM orders AT (VERSION => 'discount')) AS on_discount;
