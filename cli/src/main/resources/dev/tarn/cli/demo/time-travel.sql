-- Time travel
-- Every commit can be read again, by its number, its time or a tag. So a mistake can be undone.
CREATE TAG before_mistake;
DELETE FROM orders WHERE amount > 10;
SELECT
  (SELECT count(*) FROM orders) AS orders_now,
  (SELECT count(*) FROM orders AT (VERSION => 'before_mistake')) AS orders_before;
RESTORE TABLE orders TO VERSION 'before_mistake';
