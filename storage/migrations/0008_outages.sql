-- When an allowance was last changed, in microseconds since 1970. It tells a step of the clock from a long wait.
ALTER TABLE allowances ADD COLUMN set_at BIGINT NOT NULL DEFAULT 0;
