-- Hibernate makes the entities' tables, and then runs this.
CREATE TABLE IF NOT EXISTS holdfast_fence (id CHAR(64) PRIMARY KEY, token BIGINT NOT NULL);
INSERT INTO accounts (id, balance) VALUES (1, 100), (2, 0);
