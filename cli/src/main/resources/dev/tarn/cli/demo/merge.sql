-- MERGE
-- One customer has moved and one is new. Only their rows are written.
MERGE INTO customers
USING (VALUES (1, 'Customer 1', 'NZ'), (1001, 'Customer 1001', 'NZ')) AS news (id, name, country)
ON customers.id = news.id
WHEN MATCHED THEN UPDATE SET country = news.country
WHEN NOT MATCHED THEN INSERT VALUES (news.id, news.name, news.country);
