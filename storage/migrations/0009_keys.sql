-- A long address is found by a digest, so these rows serve no more. They would stop a move to PostgreSQL.
DELETE FROM addresses WHERE length(key) > 1000;
