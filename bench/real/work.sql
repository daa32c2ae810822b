-- Fills two tables, indexes, joins, groups, sorts and changes them.
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, region INTEGER);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER, item TEXT, price REAL);
INSERT INTO customers SELECT value, 'customer ' || (value * 7919 % 100003), value % 50 FROM generate_series(1, 100000);
INSERT INTO orders SELECT value, value * 48271 % 100000 + 1, 'item ' || (value * 16807 % 20011), value % 997 / 10.0
FROM generate_series(1, 900000);
CREATE INDEX by_customer ON orders (customer);
CREATE INDEX by_item ON orders (item);
SELECT region, sum(price) FROM orders JOIN customers ON customers.id = customer GROUP BY 1 ORDER BY 2 DESC LIMIT 1;
SELECT name, (SELECT sum(price) FROM orders WHERE customer = customers.id) FROM customers ORDER BY 2 DESC LIMIT 1;
SELECT count(DISTINCT item) FROM orders WHERE item LIKE '%7%';
UPDATE orders SET customer = customer + 1 WHERE id % 5 = 0;
DELETE FROM orders WHERE id % 7 = 0;
SELECT count(*) FROM orders;
