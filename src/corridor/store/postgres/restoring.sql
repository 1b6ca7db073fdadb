-- Format 2: noticing that the store was loaded from a dump, whoever made it. sqlite_backup.py is the twin of this.

-- Its one row says where that row itself was written: the cluster, the table and the transaction. A dump keeps those
-- values, and loading it writes the row somewhere else. A replica, a failover and VACUUM change none of them.
CREATE TABLE store_home (cluster text, home_table text NOT NULL, written_by text NOT NULL);

CREATE FUNCTION cluster_id() RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    IF NOT has_function_privilege('pg_control_system()', 'EXECUTE') THEN
        RETURN NULL;
    END IF;
    RETURN (SELECT system_identifier::text FROM pg_control_system());
END $$;

CREATE FUNCTION record_home() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM store_home;
    INSERT INTO store_home VALUES (cluster_id(), 'store_home'::regclass::oid::text, pg_current_xact_id()::xid::text);
END $$;

CREATE FUNCTION was_loaded() RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RETURN (
        SELECT count(*) <> 1 OR bool_or(
            home_table <> tableoid::text OR written_by <> xmin::text OR coalesce(cluster <> cluster_id(), false))
        FROM store_home);
END $$;

CREATE FUNCTION mark_restored() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    taken float8 := (SELECT coalesce(max(updated_at), 0) FROM runs);  -- no dump is older than its last change
BEGIN
    INSERT INTO restores (since, until, in_use) VALUES (taken, server_time(), 1);
    INSERT INTO inbox (run, type, path, payload)
        SELECT number, 'store.restored', '', convert_to(jsonb_build_object('since', taken)::text, 'UTF8') FROM runs
        WHERE status NOT IN ('done', 'cancelled') AND reason <> '(its content was erased)'
        AND NOT EXISTS (SELECT FROM inbox WHERE run = runs.number AND type = 'store.restored');
    -- Temporal went on in the time that was lost: its workflows have ended, or hold orders for later epochs and for
    -- run numbers that will be issued again. Under a new id, each unfinished run gets a new one.
    UPDATE corridor_store SET id = split_part(id, '.', 1) || '.' || left(md5(gen_random_uuid()::text), 8);
    UPDATE outbox SET raised = nextval('wake_ups'), sent = 0, taken_at = NULL, held_until = 0;
    INSERT INTO outbox (run, flow) SELECT number, flow FROM runs WHERE NOT has_ended(status) ON CONFLICT DO NOTHING;
    PERFORM record_home();
END $$;

CREATE FUNCTION notice_load() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF was_loaded() THEN
        PERFORM pg_advisory_xact_lock(hashtextextended('corridor restore ' || current_schema(), 0));
        IF was_loaded() THEN
            PERFORM mark_restored();
        END IF;
    END IF;
END $$;

-- For a process that kept its connections while a dump was loaded: no run is claimed before it has been marked.
CREATE FUNCTION notice_load_on_claim() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    PERFORM notice_load();
    RETURN NULL;
END $$;
CREATE TRIGGER notice_load_on_claim AFTER UPDATE OF owner ON runs FOR EACH ROW WHEN (NEW.owner IS NOT NULL)
    EXECUTE FUNCTION notice_load_on_claim();

-- A dump of format 1 has no home. `corridor restore` leaves this sequence before it loads one.
SELECT record_home() WHERE to_regclass(quote_ident(current_schema()) || '.loaded_from_format_1') IS NULL;
DROP SEQUENCE IF EXISTS loaded_from_format_1;
