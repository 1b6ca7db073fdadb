-- What Temporal has yet to hear. A row is raised in the transaction that changes its run, so no wake-up is lost,
-- and a process needs no Temporal client to cause one. There is at most one row for each unfinished run, so the
-- table stays small where Temporal is not used, and those runs are adopted as soon as it is.
CREATE SEQUENCE wake_ups;
CREATE TABLE outbox (
    run bigint PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    flow text NOT NULL,
    -- From one sequence, so that a late "sent" from before a run ended cannot cover the order that reopens it.
    raised bigint NOT NULL DEFAULT nextval('wake_ups'),
    sent bigint NOT NULL DEFAULT 0,
    taken_at float8,                  -- when a relay last took it; NULL if Temporal never heard of the run
    held_until float8 NOT NULL DEFAULT 0,
    resume_epoch bigint,              -- a caller's order to resume, which stands while the run has this epoch
    resume_budget jsonb
);
CREATE INDEX outbox_unsent ON outbox (flow, run) WHERE raised > sent;

CREATE FUNCTION raise_outbox() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    -- An activity reports its own claim and release to its workflow.
    reported boolean := NEW.epoch <> OLD.epoch AND coalesce(NEW.owner, OLD.owner) LIKE '%:temporal';
BEGIN
    IF has_ended(NEW.status) THEN
        DELETE FROM outbox WHERE run = NEW.number AND (reported OR taken_at IS NULL);
        UPDATE outbox SET raised = nextval('wake_ups') WHERE run = NEW.number;
    ELSIF reported THEN
        IF has_ended(OLD.status) THEN
            INSERT INTO outbox (run, flow, raised, taken_at) VALUES (NEW.number, NEW.flow, 0, server_time())
                ON CONFLICT (run) DO NOTHING;
        END IF;
    ELSE
        INSERT INTO outbox (run, flow) VALUES (NEW.number, NEW.flow)
            ON CONFLICT (run) DO UPDATE SET raised = nextval('wake_ups');
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER raise_outbox AFTER INSERT OR UPDATE OF wake_at ON runs FOR EACH ROW EXECUTE FUNCTION raise_outbox();

-- Progress that is not journaled, such as a model's text, on its way to a caller on another host.
CREATE TABLE watches (tenant text, id text, until float8 NOT NULL, PRIMARY KEY (tenant, id));
CREATE UNLOGGED TABLE live (
    run bigint, number bigint GENERATED ALWAYS AS IDENTITY, after bigint NOT NULL, event bytea NOT NULL,
    at float8 NOT NULL DEFAULT server_time(), PRIMARY KEY (run, number)
);

CREATE FUNCTION change_outbox(the_run bigint, op jsonb) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    CASE op->>'op'
        WHEN 'resume' THEN
            INSERT INTO outbox AS o (run, flow, resume_epoch, resume_budget)
                SELECT number, flow, epoch, nullif(op->'budget', 'null') FROM runs
                WHERE number = the_run AND epoch = (op->>'epoch')::bigint
                ON CONFLICT (run) DO UPDATE SET raised = nextval('wake_ups'), resume_epoch = excluded.resume_epoch,
                    resume_budget = coalesce(
                        excluded.resume_budget, CASE WHEN o.resume_epoch = excluded.resume_epoch THEN o.resume_budget END
                    );
        WHEN 'sent' THEN
            UPDATE outbox SET sent = greatest(sent, (op->>'raised')::bigint), held_until = 0 WHERE run = the_run;
            DELETE FROM outbox USING runs WHERE run = the_run AND number = the_run AND raised = sent
                AND has_ended(status) AND resume_epoch IS DISTINCT FROM epoch;
        WHEN 'watch' THEN
            INSERT INTO watches VALUES (op->>'tenant', op->>'id', server_time() + (op->>'seconds')::float8)
                ON CONFLICT (tenant, id) DO UPDATE SET until = excluded.until;
        WHEN 'live' THEN
            INSERT INTO live (run, after, event) VALUES (the_run, (op->>'after')::bigint, (op->>'event')::bytea);
    END CASE;
    RETURN true;
END $$;
