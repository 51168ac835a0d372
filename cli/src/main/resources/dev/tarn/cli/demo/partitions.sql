-- Partitioned tables
-- Orders are filed by month. That is hidden: no column holds it, and no query has to name it.
CREATE TABLE orders (id bigint, customer_id bigint, placed_on date, amount numeric(10, 2))
  PARTITIONED BY (month(placed_on));
INSERT INTO orders SELECT * FROM export;
SELECT country, count(*) AS orders, sum(amount) AS revenue
FROM orders JOIN customers ON customers.id = customer_id
GROUP BY country ORDER BY revenue DESC LIMIT 3;
