-- Every change to the journal is an operation, in JSON, and a batch of them is one call to apply_batch.
-- One statement holds no lock between round trips, so a worker that freezes blocks nobody.

CREATE FUNCTION apply_batch(my_lane text, batch bigint, operations jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    op jsonb;
    results jsonb[] := '{}';
BEGIN
    INSERT INTO receipts VALUES (my_lane, batch, NULL, server_time())
        ON CONFLICT (lane) DO UPDATE SET number = batch, at = excluded.at WHERE receipts.number < batch;
    IF NOT FOUND THEN
        RETURN (SELECT answers FROM receipts WHERE lane = my_lane);
    END IF;
    -- No successor can claim these runs until the commit. In order, so that two batches cannot deadlock on them.
    PERFORM FROM runs
        WHERE number = ANY (ARRAY(SELECT (o->>'run')::bigint FROM jsonb_array_elements(operations) o))
        ORDER BY number FOR NO KEY UPDATE;
    FOR op IN SELECT jsonb_array_elements(operations) LOOP
        results := array_append(results, CASE op->>'op'
            WHEN 'append' THEN to_jsonb(append_events((op->>'run')::bigint, op))
            WHEN 'create' THEN to_jsonb(create_run(op))
            WHEN 'claim' THEN claim_run((op->>'run')::bigint, op)
            WHEN 'renew' THEN to_jsonb(renew_lease((op->>'run')::bigint, op))
            WHEN 'signal' THEN to_jsonb(signal_run((op->>'run')::bigint, op))
            WHEN 'decide' THEN to_jsonb(decide_request((op->>'run')::bigint, op))
            WHEN 'end_attempt' THEN to_jsonb(end_attempt(op))
            ELSE to_jsonb(change_outbox((op->>'run')::bigint, op))
        END);
    END LOOP;
    UPDATE receipts SET answers = to_jsonb(results) WHERE lane = my_lane;
    RETURN to_jsonb(results);
END $$;

CREATE FUNCTION create_run(op jsonb) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    r runs := jsonb_populate_record(NULL::runs, op->'row');
BEGIN
    INSERT INTO runs VALUES (
        r.tenant, r.id, r.flow, r.created_at, r.updated_at, r.parent, r.status, r.reason, r.usage, r.epoch, r.owner,
        CASE WHEN r.owner IS NULL THEN 0 ELSE server_time() + (op->>'lease')::float8 END, r.wake_at, r.seq, r.head
    ) ON CONFLICT (tenant, id) DO NOTHING RETURNING number INTO r.number;
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;
    PERFORM insert_events(r.number, op->'events');
    RETURN r.number;
END $$;

CREATE FUNCTION insert_events(the_run bigint, links jsonb) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO events
        SELECT the_run::numeric * 4294967296 + seq, at, type, path, salt, payload, digest, hash
        FROM jsonb_to_recordset(links)
            AS (seq bigint, at bigint, type text, path text, salt bytea, payload bytea, digest bytea, hash bytea);
END $$;

CREATE FUNCTION append_events(the_run bigint, op jsonb) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    change jsonb;
BEGIN
    PERFORM FROM runs WHERE number = the_run AND epoch = (op->>'epoch')::bigint;
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    PERFORM insert_events(the_run, op->'events');
    FOR change IN SELECT jsonb_array_elements(op->'changes') LOOP
        CASE change->>'change'
            WHEN 'request' THEN
                INSERT INTO requests
                    SELECT id, run, tenant, run_id, path, kind, subject, digest, created_at, expires_at, state, decision
                    FROM jsonb_populate_record(NULL::requests, change);
            WHEN 'close_request' THEN
                UPDATE requests SET state = 'stale' WHERE id = change->>'id' AND state = 'open';
            WHEN 'drop_signal' THEN
                DELETE FROM inbox WHERE number = (change->>'number')::bigint;
            WHEN 'write' THEN
                PERFORM put_write(change);
            WHEN 'release' THEN
                PERFORM release_run(the_run, jsonb_populate_record(NULL::runs, change));
        END CASE;
    END LOOP;
    RETURN true;
END $$;

CREATE FUNCTION has_ended(status text) RETURNS boolean LANGUAGE sql IMMUTABLE
    RETURN status IN ('done', 'gave_up', 'failed', 'cancelled');

CREATE FUNCTION release_run(the_run bigint, r runs) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF has_ended(r.status) THEN
        DELETE FROM inbox WHERE run = the_run;
    ELSIF r.status <> 'blocked' AND EXISTS (SELECT FROM inbox WHERE run = the_run) THEN
        r.wake_at := r.updated_at;
    END IF;
    UPDATE runs SET status = r.status, reason = r.reason, usage = r.usage, wake_at = r.wake_at, seq = r.seq,
        head = r.head, updated_at = r.updated_at, owner = NULL, lease_until = 0, epoch = epoch + 1
        WHERE number = the_run;
END $$;

-- The condition is WriteRow.replaces.
CREATE FUNCTION put_write(change jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    w writes := jsonb_populate_record(NULL::writes, change);
BEGIN
    INSERT INTO writes AS held VALUES (
        w.tenant, w.key, 1, w.state, w.run_id, w.digest, w.attempt, w.process,
        server_time() + (change->>'time_left')::float8, w.over, w.result
    ) ON CONFLICT (tenant, key) DO UPDATE SET
        version = held.version + 1, state = w.state, run_id = w.run_id, digest = w.digest, attempt = w.attempt,
        process = w.process, deadline = excluded.deadline, over = w.over, result = w.result
    WHERE held.state <> 'done' AND CASE w.state
        WHEN 'pending' THEN w.version = held.version + 1
        WHEN 'done' THEN true
        ELSE w.attempt = held.attempt
    END;
END $$;

CREATE FUNCTION end_attempt(op jsonb) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    UPDATE writes SET over = 1 WHERE tenant = op->>'tenant' AND key = op->>'key' AND attempt = op->>'attempt';
    IF op->>'result' IS NOT NULL THEN
        PERFORM put_write(op);
    END IF;
    RETURN true;
END $$;

CREATE FUNCTION claim_run(the_run bigint, op jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    claimed jsonb;
BEGIN
    UPDATE runs SET status = 'running', owner = op->>'owner', lease_until = server_time() + (op->>'lease')::float8,
        updated_at = (op->>'now')::float8, wake_at = NULL, epoch = epoch + 1
        WHERE number = the_run AND epoch = (op->>'epoch')::bigint
        RETURNING jsonb_build_array(reason, usage, seq, encode(head, 'hex')) INTO claimed;
    RETURN claimed;
END $$;

CREATE FUNCTION renew_lease(the_run bigint, op jsonb) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    UPDATE runs SET lease_until = server_time() + (op->>'lease')::float8
        WHERE number = the_run AND epoch = (op->>'epoch')::bigint;
    RETURN FOUND;
END $$;

CREATE FUNCTION signal_run(the_run bigint, op jsonb) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    UPDATE runs SET wake_at = (op->>'now')::float8 WHERE number = the_run AND NOT has_ended(status);
    IF FOUND THEN
        INSERT INTO inbox (run, type, path, payload)
            VALUES (the_run, op->>'type', op->>'path', (op->>'payload')::bytea);
    END IF;
    RETURN FOUND;
END $$;

CREATE FUNCTION decide_request(the_run bigint, op jsonb) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    asked record;
BEGIN
    SELECT state, expires_at INTO asked FROM requests WHERE id = op->>'id' FOR UPDATE;
    IF NOT FOUND THEN
        RETURN 'stale';
    ELSIF asked.state = 'decided' THEN
        RETURN 'already_decided';
    ELSIF asked.state <> 'open' THEN
        RETURN asked.state;
    ELSIF op->>'state' <> 'expired' AND asked.expires_at <= (op->>'now')::float8 THEN
        RETURN 'expired';
    END IF;
    UPDATE requests SET state = op->>'state', decision = (op->>'payload')::bytea WHERE id = op->>'id';
    PERFORM signal_run(the_run, op);
    RETURN 'accepted';
END $$;
