-- Pruning
-- A question about one week reads one of the twelve files.
EXPLAIN SELECT sum(amount) FROM orders WHERE placed_on BETWEEN '2025-03-03' AND '2025-03-09';
