CREATE TABLE counters (name text PRIMARY KEY, value integer NOT NULL DEFAULT 0);

-- Committing a change to a counter takes 20 ms, and waits while a test has "commits" locked.
-- It fails if the value is negative.
CREATE TABLE commits ();

CREATE FUNCTION slow_commit() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  DELETE FROM commits;
  PERFORM pg_sleep(0.02);
  IF NEW.value < 0 THEN
    RAISE 'refused at the commit';
  END IF;
  RETURN NULL;
END $$;

CREATE CONSTRAINT TRIGGER slow_commit AFTER UPDATE ON counters
  DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION slow_commit();

-- What a second data source sees, so that a test can tell where a token was recorded.
CREATE SCHEMA archive;
CREATE TABLE archive.holdfast_fence (LIKE holdfast_fence INCLUDING ALL);
