-- Whatever writes an Event or a Session leaves a note for the indexer, which commits with the write.
CREATE FUNCTION note_unindexed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO "Unindexed" ("sourceId") VALUES (coalesce(NEW.id, OLD.id));
  RETURN NULL;
END $$;

CREATE TRIGGER index_added AFTER INSERT ON "Event" FOR EACH ROW
WHEN (NEW."threadId" IS NOT NULL) EXECUTE FUNCTION note_unindexed();

-- A delivery replaces its copy from a Thread's history, and admission tells a request from chatter.
CREATE TRIGGER index_changed AFTER UPDATE OF text, command, outcome ON "Event" FOR EACH ROW
WHEN ((NEW.text, NEW.command) IS DISTINCT FROM (OLD.text, OLD.command) OR NEW.outcome <> 'ignore')
EXECUTE FUNCTION note_unindexed();

CREATE TRIGGER index_removed AFTER DELETE ON "Event" FOR EACH ROW EXECUTE FUNCTION note_unindexed();

CREATE TRIGGER index_changed AFTER INSERT OR DELETE OR UPDATE OF brief, result, "placeId", visibility ON "Session"
FOR EACH ROW EXECUTE FUNCTION note_unindexed();

-- The queue is nearly always empty, so the usual share of dead rows says little.
ALTER TABLE "Unindexed" SET (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000, vacuum_truncate = off);

-- A search reads Postings from their index alone only once they have been vacuumed.
ALTER TABLE "Posting" SET (autovacuum_vacuum_insert_scale_factor = 0.02);
