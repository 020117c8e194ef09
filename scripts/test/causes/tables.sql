-- SPDX-License-Identifier: GPL-2.0
CREATE EXTENSION pgcrypto;
CREATE TABLE accounts AS SELECT 0 balance;

-- Each row has a page of its own, so that each worker gets some.
CREATE TABLE words WITH (parallel_workers = 2, fillfactor = 10) AS
	SELECT repeat('x', 500) word, gen_salt('bf', 9) salt FROM generate_series(1, 8);

-- Roughly that many milliseconds of CPU time.
CREATE FUNCTION work(ms int) RETURNS bigint LANGUAGE sql AS
	'SELECT count(*) FROM (SELECT generate_series(1, 40000 * ms)) numbers';

CREATE FUNCTION pay() RETURNS bigint LANGUAGE sql AS
	'UPDATE accounts SET balance = balance + 1; SELECT work(2)';

-- Only these commits wait for the disk. One alone is too quick on a good one.
CREATE PROCEDURE import(INOUT count int) LANGUAGE plpgsql AS $$
BEGIN
	FOR i IN 1..count LOOP
		SET LOCAL synchronous_commit = on;
		UPDATE accounts SET balance = i;
		COMMIT;
	END LOOP;
END $$;
