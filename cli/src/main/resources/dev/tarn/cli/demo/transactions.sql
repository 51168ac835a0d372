-- Transactions
-- A transaction spans tables, DDL included. Others see all of it or none of it.
BEGIN;
CREATE TABLE refunds AS SELECT * FROM orders WHERE customer_id = 7;
DELETE FROM orders WHERE customer_id = 7;
COMMIT;
