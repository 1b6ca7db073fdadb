SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA corridor;
CREATE EXTENSION IF NOT EXISTS vector WITH SCHEMA corridor;
CREATE FUNCTION corridor.append_events(the_run bigint, op jsonb) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION corridor.apply_batch(my_lane text, batch bigint, operations jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION corridor.change_outbox(the_run bigint, op jsonb) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION corridor.claim_run(the_run bigint, op jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
DECLARE
    claimed jsonb;
BEGIN
    UPDATE runs SET status = 'running', owner = op->>'owner', lease_until = server_time() + (op->>'lease')::float8,
        updated_at = (op->>'now')::float8, wake_at = NULL, epoch = epoch + 1
        WHERE number = the_run AND epoch = (op->>'epoch')::bigint
        RETURNING jsonb_build_array(reason, usage, seq, encode(head, 'hex')) INTO claimed;
    RETURN claimed;
END $$;
CREATE FUNCTION corridor.create_run(op jsonb) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION corridor.decide_request(the_run bigint, op jsonb) RETURNS text
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION corridor.end_attempt(op jsonb) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE writes SET over = 1 WHERE tenant = op->>'tenant' AND key = op->>'key' AND attempt = op->>'attempt';
    IF op->>'result' IS NOT NULL THEN
        PERFORM put_write(op);
    END IF;
    RETURN true;
END $$;
CREATE FUNCTION corridor.entity_run_ended() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN
        DELETE FROM entity_tickets WHERE run = NEW.number; RETURN NULL; END $$;
CREATE FUNCTION corridor.entity_ticket_gone() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN
        PERFORM pg_advisory_xact_lock(hashtextextended(OLD.thread, 0));
        UPDATE runs SET wake_at = updated_at WHERE number = (SELECT run FROM entity_tickets WHERE held = 0 AND number = (SELECT number FROM entity_tickets WHERE thread = OLD.thread ORDER BY held DESC, place, number LIMIT 1)
    AND EXISTS (SELECT 1 FROM runs r WHERE r.number = entity_tickets.run AND r.status NOT IN ('done', 'gave_up', 'failed', 'cancelled')));
        INSERT INTO inbox (run, type, path, payload) SELECT run, 'queue.woken', path, '{}' FROM entity_tickets WHERE held = 0 AND number = (SELECT number FROM entity_tickets WHERE thread = OLD.thread ORDER BY held DESC, place, number LIMIT 1)
    AND EXISTS (SELECT 1 FROM runs r WHERE r.number = entity_tickets.run AND r.status NOT IN ('done', 'gave_up', 'failed', 'cancelled'));
        RETURN NULL; END $$;
CREATE FUNCTION corridor.evidence_changed() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN RAISE 'evidence cannot be changed'; END $$;
CREATE FUNCTION corridor.has_ended(status text) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    RETURN (status = ANY (ARRAY['done'::text, 'gave_up'::text, 'failed'::text, 'cancelled'::text]));
CREATE FUNCTION corridor.insert_events(the_run bigint, links jsonb) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO events
        SELECT the_run::numeric * 4294967296 + seq, at, type, path, salt, payload, digest, hash
        FROM jsonb_to_recordset(links)
            AS (seq bigint, at bigint, type text, path text, salt bytea, payload bytea, digest bytea, hash bytea);
END $$;
CREATE FUNCTION corridor.put_write(change jsonb) RETURNS void
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION corridor.raise_outbox() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'corridor', 'public'
    AS $$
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
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE corridor.runs (
    tenant text NOT NULL,
    id text NOT NULL,
    flow text NOT NULL,
    created_at double precision NOT NULL,
    updated_at double precision NOT NULL,
    parent text,
    status text NOT NULL,
    reason text NOT NULL,
    usage text NOT NULL,
    epoch bigint NOT NULL,
    owner text,
    lease_until double precision NOT NULL,
    wake_at double precision,
    seq bigint NOT NULL,
    head bytea NOT NULL,
    number bigint NOT NULL
)
WITH (fillfactor='90');
CREATE FUNCTION corridor.release_run(the_run bigint, r corridor.runs) RETURNS void
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION corridor.renew_lease(the_run bigint, op jsonb) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE runs SET lease_until = server_time() + (op->>'lease')::float8
        WHERE number = the_run AND epoch = (op->>'epoch')::bigint;
    RETURN FOUND;
END $$;
CREATE FUNCTION corridor.request_opened() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'corridor', 'public'
    AS $$ BEGIN INSERT INTO deliveries SELECT 'msg_' || md5(gen_random_uuid()::text), webhooks.id, 'request.opened', NEW.tenant, NEW.run_id, NEW.id, NEW.created_at, 0, NEW.created_at FROM webhooks
        WHERE lapses_at > NEW.created_at AND (webhooks.tenant IS NULL OR webhooks.tenant = NEW.tenant); RETURN NULL; END $$;
CREATE FUNCTION corridor.run_stopped() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'corridor', 'public'
    AS $$ BEGIN INSERT INTO deliveries SELECT 'msg_' || md5(gen_random_uuid()::text), webhooks.id, 'run.' || NEW.status, NEW.tenant, NEW.id, NULL, NEW.updated_at, 0, NEW.updated_at FROM webhooks
        WHERE lapses_at > NEW.updated_at AND (webhooks.tenant IS NULL OR webhooks.tenant = NEW.tenant); RETURN NULL; END $$;
CREATE FUNCTION corridor.server_time() RETURNS double precision
    LANGUAGE sql
    RETURN date_part('epoch'::text, clock_timestamp());
CREATE FUNCTION corridor.signal_run(the_run bigint, op jsonb) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE runs SET wake_at = (op->>'now')::float8 WHERE number = the_run AND NOT has_ended(status);
    IF FOUND THEN
        INSERT INTO inbox (run, type, path, payload)
            VALUES (the_run, op->>'type', op->>'path', (op->>'payload')::bytea);
    END IF;
    RETURN FOUND;
END $$;
CREATE TABLE corridor.api_keys (
    id text NOT NULL,
    tenant text NOT NULL,
    role text NOT NULL,
    name text NOT NULL,
    context text NOT NULL,
    vouches integer NOT NULL,
    created_at double precision NOT NULL,
    revoked_at double precision,
    hash text NOT NULL
);
CREATE TABLE corridor.console_sessions (
    hash text NOT NULL,
    api_key text NOT NULL,
    kind text NOT NULL,
    expires_at double precision NOT NULL
);
CREATE TABLE corridor.corridor_store (
    id text NOT NULL,
    format integer NOT NULL
);
CREATE TABLE corridor.deliveries (
    id text NOT NULL,
    webhook text NOT NULL,
    type text NOT NULL,
    tenant text NOT NULL,
    run_id text NOT NULL,
    request_id text,
    created_at double precision NOT NULL,
    attempts integer NOT NULL,
    due_at double precision NOT NULL
);
CREATE TABLE corridor.entity_runs (
    run bigint NOT NULL,
    tenant text NOT NULL,
    entity text NOT NULL
);
CREATE TABLE corridor.entity_summaries (
    thread text NOT NULL,
    through bigint NOT NULL,
    text bytea NOT NULL
);
CREATE TABLE corridor.entity_tickets (
    number bigint NOT NULL,
    thread text NOT NULL,
    run bigint NOT NULL,
    scope text NOT NULL,
    path text NOT NULL,
    place bigint NOT NULL,
    held integer NOT NULL
);
ALTER TABLE corridor.entity_tickets ALTER COLUMN number ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME corridor.entity_tickets_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE corridor.entity_turns (
    number bigint NOT NULL,
    thread text NOT NULL,
    tenant text NOT NULL,
    entity text NOT NULL,
    name text NOT NULL,
    run bigint NOT NULL,
    run_id text NOT NULL,
    scope text NOT NULL,
    at double precision NOT NULL,
    state text NOT NULL,
    tokens bigint NOT NULL,
    messages bytea NOT NULL
);
ALTER TABLE corridor.entity_turns ALTER COLUMN number ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME corridor.entity_turns_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE corridor.events (
    "position" numeric NOT NULL,
    at bigint NOT NULL,
    type text NOT NULL,
    path text NOT NULL,
    salt bytea,
    payload bytea,
    digest bytea,
    hash bytea NOT NULL
);
CREATE TABLE corridor.inbox (
    number bigint NOT NULL,
    run bigint NOT NULL,
    type text NOT NULL,
    path text NOT NULL,
    payload bytea NOT NULL
);
ALTER TABLE corridor.inbox ALTER COLUMN number ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME corridor.inbox_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE UNLOGGED TABLE corridor.live (
    run bigint NOT NULL,
    number bigint NOT NULL,
    after bigint NOT NULL,
    event bytea NOT NULL,
    at double precision DEFAULT corridor.server_time() NOT NULL
);
ALTER TABLE corridor.live ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME corridor.live_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE corridor.memory_changes (
    run bigint NOT NULL,
    path text NOT NULL,
    tenant text NOT NULL,
    entity text NOT NULL
);
CREATE TABLE corridor.memory_evidence (
    number bigint NOT NULL,
    tenant text NOT NULL,
    entity text NOT NULL,
    id text NOT NULL,
    label text NOT NULL,
    text bytea NOT NULL,
    run bigint NOT NULL,
    run_id text NOT NULL,
    at double precision NOT NULL
);
ALTER TABLE corridor.memory_evidence ALTER COLUMN number ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME corridor.memory_evidence_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE corridor.memory_facts (
    number bigint NOT NULL,
    shelf text NOT NULL,
    tenant text NOT NULL,
    entity text NOT NULL,
    memory text NOT NULL,
    id text NOT NULL,
    key text NOT NULL,
    kind text NOT NULL,
    text bytea NOT NULL,
    source text NOT NULL,
    run bigint NOT NULL,
    run_id text NOT NULL,
    at double precision NOT NULL,
    until double precision NOT NULL,
    words text NOT NULL,
    model text NOT NULL,
    search tsvector GENERATED ALWAYS AS (to_tsvector('english'::regconfig, words)) STORED
);
ALTER TABLE corridor.memory_facts ALTER COLUMN number ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME corridor.memory_facts_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE corridor.memory_sightings (
    tenant text NOT NULL,
    entity text NOT NULL,
    memory text NOT NULL,
    lesson text NOT NULL,
    kind text NOT NULL,
    text bytea NOT NULL,
    run bigint NOT NULL,
    run_id text NOT NULL,
    at double precision NOT NULL,
    until double precision NOT NULL,
    needs integer NOT NULL
);
CREATE TABLE corridor.memory_vectors (
    number bigint NOT NULL,
    fact bigint NOT NULL,
    shelf text NOT NULL,
    model text NOT NULL,
    vector bytea,
    embedding corridor.vector
);
ALTER TABLE corridor.memory_vectors ALTER COLUMN number ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME corridor.memory_vectors_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE SEQUENCE corridor.wake_ups
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
CREATE TABLE corridor.outbox (
    run bigint NOT NULL,
    flow text NOT NULL,
    raised bigint DEFAULT nextval('corridor.wake_ups'::regclass) NOT NULL,
    sent bigint DEFAULT 0 NOT NULL,
    taken_at double precision,
    held_until double precision DEFAULT 0 NOT NULL,
    resume_epoch bigint,
    resume_budget jsonb
);
CREATE TABLE corridor.receipts (
    lane text NOT NULL,
    number bigint NOT NULL,
    answers jsonb,
    at double precision NOT NULL
);
CREATE TABLE corridor.requests (
    id text NOT NULL,
    run bigint NOT NULL,
    tenant text NOT NULL,
    run_id text NOT NULL,
    path text NOT NULL,
    kind text NOT NULL,
    subject bytea NOT NULL,
    digest text NOT NULL,
    created_at double precision NOT NULL,
    expires_at double precision,
    state text NOT NULL,
    decision bytea,
    rowid bigint NOT NULL
);
ALTER TABLE corridor.requests ALTER COLUMN rowid ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME corridor.requests_rowid_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
ALTER TABLE corridor.runs ALTER COLUMN number ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME corridor.runs_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE corridor.trust_log (
    tenant text NOT NULL,
    name text NOT NULL,
    number bigint NOT NULL,
    at double precision NOT NULL,
    event text NOT NULL,
    actor text NOT NULL,
    reason text NOT NULL,
    run_id text NOT NULL,
    request text,
    level text NOT NULL,
    streak bigint NOT NULL,
    cap text NOT NULL,
    salt text NOT NULL,
    ceiling text NOT NULL,
    to_sampled bigint NOT NULL,
    to_automatic bigint NOT NULL,
    sample double precision NOT NULL
);
CREATE TABLE corridor.trust_watches (
    tenant text NOT NULL,
    name text NOT NULL,
    run bigint NOT NULL,
    path text NOT NULL
);
CREATE TABLE corridor.watches (
    tenant text NOT NULL,
    id text NOT NULL,
    until double precision NOT NULL
);
CREATE TABLE corridor.webhooks (
    id text NOT NULL,
    tenant text,
    lapses_at double precision NOT NULL
);
CREATE TABLE corridor.writes (
    tenant text NOT NULL,
    key text NOT NULL,
    version bigint NOT NULL,
    state text NOT NULL,
    run_id text NOT NULL,
    digest text NOT NULL,
    attempt text NOT NULL,
    process text NOT NULL,
    deadline double precision NOT NULL,
    over integer NOT NULL,
    result bytea
);
INSERT INTO corridor.api_keys VALUES
	('key_016be40cfb2e', 'acme', 'approver', 'finance', '{}', 0, 1767605400, NULL, '8b793ce9e57b409b014fc64f6eed2670b3c9b66f93de82f5fcedf75b1530ac92');
INSERT INTO corridor.corridor_store VALUES
	('5f959ae2d59e', 1);
INSERT INTO corridor.entity_runs VALUES
	(10, 'acme', 'cus_9'),
	(11, 'acme', 'cus_9'),
	(12, 'acme', 'cus_9'),
	(13, 'acme', 'cus_9');
INSERT INTO corridor.entity_tickets VALUES
	(2, 'b45a1edeb657f3a06ddd61528a8f0bed', 12, '', '/queue#0', 12, 1),
	(3, 'b45a1edeb657f3a06ddd61528a8f0bed', 13, '', '/queue#0', 13, 0);
INSERT INTO corridor.entity_turns VALUES
	(2, 'b45a1edeb657f3a06ddd61528a8f0bed', 'acme', 'cus_9', 'chat', 11, 'turn-1', '', 1767605400, 'answered', 15, '\x5b7b2275736572223a224d79206e616d6520697320c3857365222c2266696c6573223a5b5d7d2c7b227265706c79223a224e6f7465642e222c2263616c6c73223a5b5d2c226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a307d7d5d'),
	(3, 'b45a1edeb657f3a06ddd61528a8f0bed', 'acme', 'cus_9', 'chat', 12, 'turn-2', '', 1767605400, 'open', 9, '\x5b7b2275736572223a22526566756e6420494e562d3130222c2266696c6573223a5b5d7d5d');
INSERT INTO corridor.events VALUES
	(4294967297, 1767605400000000, 'run.started', '', '\x755d14a856117fa4b9cf58d02ac95c75', '\x7b22666c6f77223a22737570706f7274222c22696e707574223a22492070616964207477696365222c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\x51532492aee4e2d16ab0ce82654570137dba501a12c1dabf3f62f08efe67a36b'),
	(4294967298, 1767605400000000, 'model.done', '/model#0', '\x8f6ecb617d2dde355513549ad1736fc2', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a307d2c2263616c6c73223a5b7b226e616d65223a226765745f696e766f696365222c226964223a22222c2261726773223a7b22696e766f6963655f6964223a22494e562d31227d7d5d2c22696e737472756374696f6e73223a22526566756e6420776861742077617320706169642074776963652e222c22746f6f6c73223a5b226765745f696e766f696365222c22726566756e64225d2c227370656e64223a5b312c3134342c31362c302e3030303637322c66616c73655d2c226d73223a302c22646967657374223a226233623932613531227d', NULL, '\x6c9c521c8ec7377a917d5fc3730b338b41591a19ff4aafd047737e903f4603d3'),
	(4294967299, 1767605400000000, 'read.done', '/get_invoice#0', '\x59a7f96feb64508ddcf43c5ce070a319', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d31227d2c2276616c7565223a7b22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c22697373756564223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c227365616c223a7b22246279746573223a226332566862413d3d227d7d2c226d73223a302c22646967657374223a22643366343763313964653365227d', NULL, '\xe1ae04ee0d85b299ef6ec22f4e1611fa1e02eac240da06094287dfc2eb27b801'),
	(4294967300, 1767605400000000, 'model.done', '/model#1', '\x214c9ee12f8bdbdede8eb6565e9c4b48', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a317d2c2263616c6c73223a5b7b226e616d65223a22726566756e64222c226964223a22222c2261726773223a7b22696e766f6963655f6964223a22494e562d31222c22616d6f756e74223a2232302e3130227d7d5d2c227370656e64223a5b312c3138362c32302c302e3030303835382c66616c73655d2c226d73223a302c22646967657374223a223633363637636562227d', NULL, '\x71ef3793578d3f56e4e6f8896753f5a7a12d3b87f4772250eda3c1b239ceee8a'),
	(4294967301, 1767605400000000, 'write.started', '/refund#0', '\x12e83cb0bcee4ce3afb068e61039e941', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d31222c22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d7d2c2276657273696f6e223a2231222c22646967657374223a226263396663353332386530643036346630656132386638643235326439616437227d', NULL, '\x39b9fd1084e7c7a3cb79b341d3c0a6b706ab6f94e928644fc759c34d75eff2e2'),
	(4294967302, 1767605400000000, 'write.gates', '/refund#0', '\x74c5cd139de401861b0a30a00252a80a', '\x7b227665726469637473223a5b7b2267617465223a22726566756e645f706f6c696379222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\xd498e107b2751a9461c702b43ca23f888f9e608d03e3a79130dccea03f04380c'),
	(4294967303, 1767605400000000, 'write.intent', '/refund#0', '\xc642f0858eb2a0c95077e2ebd96e12cd', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d31222c22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d7d2c226b6579223a226336306237383634366232386136653236363538313039643861663936336631222c22617474656d7074223a223165373465373330616631373466393961346236316331333434336333373263222c22646561646c696e65223a313736373630353436352e307d', NULL, '\x7d817816819f88767dc867ed7e786b2a4e0fdad923c81884bf621b667553942e'),
	(4294967304, 1767605400000000, 'write.done', '/refund#0', '\xc6cfb4b0f211581cb5cf6638ae00c12f', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d31222c22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d7d2c2276616c7565223a7b22696e766f6963655f6964223a22494e562d31222c22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c2270616964223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c2270726f6f66223a7b22246279746573223a2263484a766232593d227d7d2c22686f77223a2263616c6c6564222c226b6579223a226336306237383634366232386136653236363538313039643861663936336631222c2272756e223a22617070726f76616c222c226d73223a307d', NULL, '\x843b04d32f363e0da81c30d3c5736caa4947ec189c414eadb099fcfa849c1473'),
	(4294967305, 1767605400000000, 'model.done', '/model#2', '\xbc185160c55a208c5641b6577d194ac2', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a327d2c2263616c6c73223a5b7b226e616d65223a22726566756e64222c226964223a22222c2261726773223a7b22696e766f6963655f6964223a22494e562d32222c22616d6f756e74223a223930302e3530227d7d5d2c227370656e64223a5b312c3233392c32312c302e3030313033322c66616c73655d2c226d73223a302c22646967657374223a226432643930343231227d', NULL, '\x3f8d66a04e8e78fd7cee0f797e2e8930a1a234310ecb74ae0bd6ce83b3a65149'),
	(4294967306, 1767605400000000, 'write.started', '/refund#1', '\xf8a800f9535a2357d90ff147256f802a', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d32222c22616d6f756e74223a7b2224646563696d616c223a223930302e3530227d7d2c2276657273696f6e223a2231222c22646967657374223a223234666662396438623038653635363561326333623337613033393662623865227d', NULL, '\x57c3e7634daf479e56534653d832680d7e3615c54005fd17408ddec9c7095c89'),
	(4294967307, 1767605400000000, 'write.gates', '/refund#1', '\xd9633121f4b1b9774dbe0a34f0f695cd', '\x7b227665726469637473223a5b7b2267617465223a22726566756e645f706f6c696379222c2276657264696374223a2261736b222c22726561736f6e223a2261626f766520746865206175746f6d61746963206c696d6974227d5d7d', NULL, '\x7fab54a18a548eedba2c96fea07f5a37d4bdd11dd52d4592d00c93ec5d5012ce'),
	(4294967308, 1767605400000000, 'request.opened', '/refund#1', '\xabf482f65aaa07235e43f593ed6229e5', '\x7b226964223a227265715f3336333931633139313137393432356139363564222c226b696e64223a22617070726f76616c222c22746f706963223a22222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2232643661306234396663393936623133343631343936663931616630306332353465333636316638303861356132333335646661373664326337313861656434222c22746f6f6c223a22726566756e64222c2276657273696f6e223a2231222c2261726773223a7b22696e766f6963655f6964223a22494e562d32222c22616d6f756e74223a7b2224646563696d616c223a223930302e3530227d7d2c22726561736f6e223a2261626f766520746865206175746f6d61746963206c696d6974227d', NULL, '\x27785992e77dda4d02813446319f60ce77d45c026601b8aa8478913d5ff3b192'),
	(4294967309, 1767605400000000, 'run.waiting', '', '\xe4fe7d7d6d6c1d9888d806ff8d11e377', '\x7b22726561736f6e223a2277616974696e6720666f7220617070726f76616c206f6620726566756e6428696e766f6963655f69643d494e562d322c20616d6f756e743d5c223930302e35305c2229205b7265715f33363339316331393131373934323561393635645d222c227265706f7274223a7b22646f6e65223a5b226765745f696e766f69636528696e766f6963655f69643d494e562d3129222c22726566756e6428696e766f6963655f69643d494e562d312c20616d6f756e743d5c2232302e31305c2229225d2c2272656d61696e696e67223a5b22617070726f76616c206f6620726566756e6428696e766f6963655f69643d494e562d322c20616d6f756e743d5c223930302e35305c2229205b7265715f33363339316331393131373934323561393635645d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a332c22696e7075745f746f6b656e73223a3536392c226f75747075745f746f6b656e73223a35372c22757364223a302e3030323536322c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\xeabc7cd736afb9e55f9827ef3bc3ddb6b8b35eecfee4dc0b1b67b14e8a12a1ae'),
	(8589934593, 1767605400000000, 'run.started', '', '\xbfe7c6204d227fff57dfada388c4b1ad', '\x7b22666c6f77223a22737570706f7274222c22696e707574223a22536f206469642049222c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\xc1774769b8151f557343d7cfef2fd43f0daa32584aacb623f5d60e7c7dfc09a9'),
	(8589934594, 1767605400000000, 'model.done', '/model#0', '\xd450c84aac08790299707a443ba8858c', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a307d2c2263616c6c73223a5b7b226e616d65223a226765745f696e766f696365222c226964223a22222c2261726773223a7b22696e766f6963655f6964223a22494e562d31227d7d5d2c22696e737472756374696f6e73223a22526566756e6420776861742077617320706169642074776963652e222c22746f6f6c73223a5b226765745f696e766f696365222c22726566756e64225d2c227370656e64223a5b312c3134332c31362c302e3030303636392c66616c73655d2c226d73223a302c22646967657374223a223630313363666264227d', NULL, '\x997a36e72cd6fba767e580d41dfb0e84c066663d9ee1eda33d401d1a0c856a33'),
	(8589934595, 1767605400000000, 'read.done', '/get_invoice#0', '\xe121e2b88966ff92c0d41278ddb9a902', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d31227d2c2276616c7565223a7b22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c22697373756564223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c227365616c223a7b22246279746573223a226332566862413d3d227d7d2c226d73223a302c22646967657374223a22643366343763313964653365227d', NULL, '\xfbfa0df812a49b01a58786f16e5c6e827477555ddbd9d87222ff6eb3177112c5'),
	(8589934596, 1767605400000000, 'model.done', '/model#1', '\x9c8ed6662e24ca69d244a64ac55759ba', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a317d2c2263616c6c73223a5b7b226e616d65223a22726566756e64222c226964223a22222c2261726773223a7b22696e766f6963655f6964223a22494e562d31222c22616d6f756e74223a2232302e3130227d7d5d2c227370656e64223a5b312c3138352c32302c302e3030303835352c66616c73655d2c226d73223a302c22646967657374223a223633363637636562227d', NULL, '\x69de35442304b5b369bc5b20a2eb25d43c6e0075d4831de2b2db980e47c1bf79'),
	(8589934597, 1767605400000000, 'write.started', '/refund#0', '\x0bb7731a66dbd9ec0c92866f08025c76', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d31222c22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d7d2c2276657273696f6e223a2231222c22646967657374223a226263396663353332386530643036346630656132386638643235326439616437227d', NULL, '\x6884b7cbfd462944c5eb8acf5ed8a8e5194d63cdd1c92c1bedcb3073ec6a83f0'),
	(8589934598, 1767605400000000, 'write.gates', '/refund#0', '\xee80a8bdcf1b5cae35fa808be4ca9535', '\x7b227665726469637473223a5b7b2267617465223a22726566756e645f706f6c696379222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\x32fc830886eaec3564096bd64669644421cb5dbe2f955b3af81b059255f2e48a'),
	(8589934599, 1767605400000000, 'write.intent', '/refund#0', '\xe1692ef21ef80f39a182f458aae953af', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d31222c22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d7d2c226b6579223a226231633662373931623636636566353230646231383632396537363338373166222c22617474656d7074223a226563646334636164316362383431366561353335646532386132303662643135222c22646561646c696e65223a313736373630353436352e307d', NULL, '\x25c4b926954720e26ff1a91a8b81a60d5e9e377e4cd6d8c4dafe4082fd40dbb1'),
	(8589934600, 1767605400000000, 'write.done', '/refund#0', '\x7d67019522ce246eaea6f36facd7065d', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d31222c22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d7d2c2276616c7565223a7b22696e766f6963655f6964223a22494e562d31222c22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c2270616964223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c2270726f6f66223a7b22246279746573223a2263484a766232593d227d7d2c22686f77223a2263616c6c6564222c226b6579223a226231633662373931623636636566353230646231383632396537363338373166222c2272756e223a22617070726f76616c222c226d73223a307d', NULL, '\x96cde02aac296a713c0644a8ef8ce71fe3f4dd93b5fd8941d33eaaba9e69b01a'),
	(8589934601, 1767605400000000, 'model.done', '/model#2', '\x9b9bc987240dacf14ee6b1dd788a8479', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a327d2c2263616c6c73223a5b7b226e616d65223a22726566756e64222c226964223a22222c2261726773223a7b22696e766f6963655f6964223a22494e562d32222c22616d6f756e74223a223930302e3530227d7d5d2c227370656e64223a5b312c3233382c32312c302e3030313032392c66616c73655d2c226d73223a302c22646967657374223a226432643930343231227d', NULL, '\x76c3f868eba08a59700c24e6030d7612fa2e439057fa81bea438f6b95b8ba080'),
	(8589934602, 1767605400000000, 'write.started', '/refund#1', '\xef5b0c3e774c75d6e5b972ee99e30395', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d32222c22616d6f756e74223a7b2224646563696d616c223a223930302e3530227d7d2c2276657273696f6e223a2231222c22646967657374223a223234666662396438623038653635363561326333623337613033393662623865227d', NULL, '\x1879837469857f0f2da5237912b96cd02988144107b3ef98f4d4710e68833274'),
	(8589934603, 1767605400000000, 'write.gates', '/refund#1', '\x7c58b27ec3038d4700e109dac589fe9e', '\x7b227665726469637473223a5b7b2267617465223a22726566756e645f706f6c696379222c2276657264696374223a2261736b222c22726561736f6e223a2261626f766520746865206175746f6d61746963206c696d6974227d5d7d', NULL, '\x3b1554b2795ea49f354ce6db25ada9c3c9d66bfc466535415a40ced1c58b4958'),
	(8589934604, 1767605400000000, 'request.opened', '/refund#1', '\x342a89bd04d935d96c79a5791addfb88', '\x7b226964223a227265715f6265616265313337313630313431313662643932222c226b696e64223a22617070726f76616c222c22746f706963223a22222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2261303062623939306164616535623962623536373561393262613430346239643730396461363164666231643531636465323663636139386464623330663631222c22746f6f6c223a22726566756e64222c2276657273696f6e223a2231222c2261726773223a7b22696e766f6963655f6964223a22494e562d32222c22616d6f756e74223a7b2224646563696d616c223a223930302e3530227d7d2c22726561736f6e223a2261626f766520746865206175746f6d61746963206c696d6974227d', NULL, '\xdbaf48c229da206d3e7ac8f77f6c9a4156b9dd2125f6c6d4d928431bbbc6b497'),
	(51539607558, 1767605400000000, 'scope.started', '/assistant#0', '\x5544af08ee9a49da0a2bdee6f8fce63d', '\x7b7d', NULL, '\x118ae55200bedd9f29e08cb5315fee0dfd188a33d4a7f2604ac8f35c908035b6'),
	(8589934605, 1767605400000000, 'run.waiting', '', '\xeb249fd4adbd5f946d34140f47545a5d', '\x7b22726561736f6e223a2277616974696e6720666f7220617070726f76616c206f6620726566756e6428696e766f6963655f69643d494e562d322c20616d6f756e743d5c223930302e35305c2229205b7265715f62656162653133373136303134313136626439325d222c227265706f7274223a7b22646f6e65223a5b226765745f696e766f69636528696e766f6963655f69643d494e562d3129222c22726566756e6428696e766f6963655f69643d494e562d312c20616d6f756e743d5c2232302e31305c2229225d2c2272656d61696e696e67223a5b22617070726f76616c206f6620726566756e6428696e766f6963655f69643d494e562d322c20616d6f756e743d5c223930302e35305c2229205b7265715f62656162653133373136303134313136626439325d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a332c22696e7075745f746f6b656e73223a3536362c226f75747075745f746f6b656e73223a35372c22757364223a302e3030323535332c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x0fb958334420f910f134e11ac6ba48904bda1ade3261c93ed54aea1b722bff63'),
	(12884901889, 1767605400000000, 'run.started', '', '\x7e2d6a81359da9de3496a6488542b8a5', '\x7b22666c6f77223a22737572766579222c22696e707574223a6e756c6c2c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\x18b7056169a69dac3901860f0a7e4ac8bbf4875d76bf7a7adfc2666bdc222304'),
	(12884901890, 1767605400000000, 'group.started', '/parallel#0', '\x32cf19ef21fc7e497427117a5af5e88d', '\x7b7d', NULL, '\x94181c073b4fce05fc29529c0fe4607614d431b50819c94497c7639e0a9e4736'),
	(12884901891, 1767605400000000, 'spawn.done', '/parallel#0/spawn#0', '\xa96ca4d51cd270444cff25d500488462', '\x7b226b657973223a5b2230222c2231225d2c226d73223a307d', NULL, '\xda95e150c47138dea2585a8903ee305f5080bc1d11b2705f48fd74615235acc6'),
	(12884901892, 1767605400000000, 'write.started', '/parallel#0/0/refund#0', '\x3f625468004fb20c1e3040b7b8b80dc8', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d33222c22616d6f756e74223a7b2224646563696d616c223a22332e3330227d7d2c2276657273696f6e223a2231222c22646967657374223a22363366633662373835643631227d', NULL, '\x03264afcdf1af4fd1b136916978c3977b10b915d0d1b3d4347c885a1529e5bbb'),
	(12884901893, 1767605400000000, 'write.gates', '/parallel#0/0/refund#0', '\x3e63ab1faca14511afc528f29438c3cd', '\x7b227665726469637473223a5b7b2267617465223a22726566756e645f706f6c696379222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\x8aa4869e7b0701cc4e95b85bdb27b10ea3370a4e958be6d16ef5261429c24329'),
	(12884901894, 1767605400000000, 'read.done', '/parallel#0/1/get_invoice#0', '\xf491799b94a638deecbf6a4c1802064a', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d34227d2c2276616c7565223a7b22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c22697373756564223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c227365616c223a7b22246279746573223a226332566862413d3d227d7d2c226d73223a302c22646967657374223a22363631643162356466306566227d', NULL, '\x1709319186a0779439b255a67b07adc5e711d12e0d2eca80887bd3e57f0644ec'),
	(12884901895, 1767605400000000, 'write.intent', '/parallel#0/0/refund#0', '\xd6e452a28f5e1b18eb9b71ee01bc0837', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d33222c22616d6f756e74223a7b2224646563696d616c223a22332e3330227d7d2c226b6579223a223333613731616431336333386336323436373937383435343439616564356264222c22617474656d7074223a226537363964346665356331363435313438623833326138346632316362313166222c22646561646c696e65223a313736373630353436352e307d', NULL, '\x4304fde21feefb3d039d2203df294894dcc1f8a19d57bf6c338f738c69b80c3b'),
	(12884901896, 1767605400000000, 'ask.started', '/parallel#0/1/question#0', '\x4673734c339967e4c66480ff2c8822af', '\x7b22646967657374223a22323039663964316164356535227d', NULL, '\x4be67f6581879c337d1d753220b73ac9eba0b3163eddc37af8cfc0fd37b660ad'),
	(12884901897, 1767605400000000, 'request.opened', '/parallel#0/1/question#0', '\xebfd4feafc56dd7139ef63b8f11c06b1', '\x7b226964223a227265715f3939613134343666373538363461633661663535222c226b696e64223a227175657374696f6e222c22746f706963223a22222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2265383037383638653138303631393432303263383765643464323839383939343335646430346665303665316233346133386234616135346338643664353865222c22726561736f6e223a2257686174207368617265206973206f7765643f222c22736368656d61223a7b22616e794f66223a5b7b2274797065223a226e756d626572227d2c7b2274797065223a22737472696e67227d5d7d7d', NULL, '\xe791b1c5b74c775d1d912979299cd7abdb72d00724ad2da1d6511f84aaf83706'),
	(12884901898, 1767605400000000, 'write.done', '/parallel#0/0/refund#0', '\x468dc1fc156eb9069462e91c6b7d8d73', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d33222c22616d6f756e74223a7b2224646563696d616c223a22332e3330227d7d2c2276616c7565223a7b22696e766f6963655f6964223a22494e562d33222c22616d6f756e74223a7b2224646563696d616c223a22332e3330227d2c2270616964223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c2270726f6f66223a7b22246279746573223a2263484a766232593d227d7d2c22686f77223a2263616c6c6564222c226b6579223a223333613731616431336333386336323436373937383435343439616564356264222c2272756e223a227175657374696f6e222c226d73223a307d', NULL, '\xdeb50b9b53a64ac20c2274d054cd7cae34e8e5bdb4088aa622085bebaa9bd791'),
	(12884901899, 1767605400000000, 'run.waiting', '', '\x642b1d8cf319713ea164f739d660f2e7', '\x7b22726561736f6e223a2277616974696e6720666f7220616e20616e7377657220746f202757686174207368617265206973206f7765643f27205b7265715f39396131343436663735383634616336616635355d222c227265706f7274223a7b22646f6e65223a5b22726566756e6428696e766f6963655f69643d494e562d332c20616d6f756e743d5c22332e33305c2229222c226765745f696e766f69636528696e766f6963655f69643d494e562d3429225d2c2272656d61696e696e67223a5b22616e20616e7377657220746f202757686174207368617265206973206f7765643f27205b7265715f39396131343436663735383634616336616635355d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x143d263ddd7b2a6c7513bbe7c721bcc5eeb0c239371a97954e6f1a90b463f974'),
	(17179869185, 1767605400000000, 'run.started', '', '\x48142ed35d9747cecc46a0a4f68f6862', '\x7b22666c6f77223a2272656d696e646572222c22696e707574223a6e756c6c2c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\x8949e2c4b970e06f0dbbeea46a338c02376cdbde7288c1349dd9b94ef582f249'),
	(17179869186, 1767605400000000, 'now.done', '/now#0', '\x3611b6833681d78099b306cf79668fc5', '\x7b2276616c7565223a313736373630353430302e302c226d73223a307d', NULL, '\x3ac4e5b13408f258aa401b19b5dbcfe6525d3bc0be28b1f26bd526a4fe710d6e'),
	(17179869187, 1767605400000000, 'step.done', '/stamp#0', '\x3acae5f52add8cb893fa99719989e029', '\x7b2276616c7565223a7b22247475706c65223a5b7b2224646563696d616c223a22312e3530227d2c7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c7b22246279746573223a224150383d227d5d7d2c226d73223a307d', NULL, '\x3e43c45987d2e1bec141765b8472bddcdc034c7567a1e1dfeb51297196dcf8d6'),
	(17179869188, 1767605400000000, 'sleep.started', '/sleep#0', '\xf00710704d111d31da99f7ced819dd6b', '\x7b22756e74696c223a313737303139373430302e307d', NULL, '\xf182e9bc8162b2dbcefa1e3de1bfd820cdc40c16121e3840cbd92e3ff41d1613'),
	(17179869189, 1767605400000000, 'run.waiting', '', '\x629f33c1285404cc344f396c0b3ac1c2', '\x7b22726561736f6e223a2277616974696e6720666f72207468652074696d6520323032362d30322d30345430393a33303a30302b30303a3030222c227265706f7274223a7b22646f6e65223a5b227374616d70225d2c2272656d61696e696e67223a5b227468652074696d6520323032362d30322d30345430393a33303a30302b30303a3030225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\xfc51e9137fb0e0f07a5f8aafd97ae251953ff9fcb10cc7abf10cf82250fe9d54'),
	(21474836481, 1767605400000000, 'run.started', '', '\xf97ff6791833c2ce9b273b668f9010b5', '\x7b22666c6f77223a22747269616765222c22696e707574223a2261626f757420494e562d3620616e6420494e562d37222c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\x84da952bdbc0b7ce372569686c8d49a197229d77f8b58350d16045012b7237d7'),
	(21474836482, 1767605400000000, 'scope.started', '/classify#0', '\x208a7258187229ba2a5aab5f03f22210', '\x7b7d', NULL, '\xf2846b5bd30f9c9394f173846721cd6f44e4de49975d5a5c4a8862b54b9ffff7'),
	(21474836483, 1767605400000000, 'scope.done', '/classify#0', '\x201d842df77232bc91d2fc267d2058e3', '\x7b2276616c7565223a7b22696473223a5b22494e562d36222c22494e562d37225d2c226e6f746573223a5b22636c6173736966696564225d7d2c226d73223a307d', NULL, '\x23f2b7e22a5b1df17941c64a5a418bb290cd3f2f6e84e0484a4c1de1fb0cc756'),
	(21474836484, 1767605400000000, 'note.done', '/transition#0', '\xe57dad9bc0d4bf821544f1e4c3b4e95c', '\x7b2276616c7565223a7b22736f75726365223a22636c617373696679222c22746172676574223a226765745f696e766f696365222c22726561736f6e223a2254727565227d2c226d73223a307d', NULL, '\xfdaffac1c5c63d83dce4b90d81fba92b1262593c76c5b84be3d9d1e5fe43f24d'),
	(21474836485, 1767605400000000, 'note.done', '/transition#1', '\x4160f33519a90cccbfbc4315a574458b', '\x7b2276616c7565223a7b22736f75726365223a22636c617373696679222c22746172676574223a227374616e64696e67222c22726561736f6e223a2254727565227d2c226d73223a307d', NULL, '\xf136519f849032ed45739a86057401d6be7efee3ae105593abf85d4a6bf19c5b'),
	(21474836486, 1767605400000000, 'group.started', '/parallel#0', '\x0c0f93bc63c1196dba94a0ed8b60b7c2', '\x7b7d', NULL, '\xa3689d0d553d10d8a41e940d5b3a4fcbcc0512609e73c0274bce172819338338'),
	(21474836487, 1767605400000000, 'spawn.done', '/parallel#0/spawn#0', '\x58738633860945290fa004a5226a86c9', '\x7b226b657973223a5b226765745f696e766f6963653a30222c227374616e64696e673a30225d2c226d73223a307d', NULL, '\xadaba9a4ff4521ebbc79325764b0247d1b32f789b27bf5a87b22854b0aa5b57a'),
	(21474836488, 1767605400000000, 'scope.started', '/parallel#0/get_invoice:0/get_invoice#0', '\xca0a02ec84453c101c980b2770142adf', '\x7b7d', NULL, '\x9746c0d5244eb44e0606291e70b7b3b22ce76f655c9373f7c3abcf04a1339b01'),
	(21474836489, 1767605400000000, 'group.started', '/parallel#0/get_invoice:0/get_invoice#0/parallel#0', '\x8c0b583f3f3df10809b4f058397e6b01', '\x7b7d', NULL, '\x03de51767858c12d3130c71415d3b583783667c9e15ba3ca159b2ed50ace486f'),
	(21474836490, 1767605400000000, 'spawn.done', '/parallel#0/get_invoice:0/get_invoice#0/parallel#0/spawn#0', '\x8d9fc00de33f9400ec416df5c095f0b5', '\x7b226b657973223a5b2230222c2231225d2c226d73223a307d', NULL, '\x7444e4c4d0b5d1979d1c431486538609bec7252a4198c329c059870a101c3d3d'),
	(21474836491, 1767605400000000, 'scope.started', '/parallel#0/standing:0/standing#0', '\xdc1b09a2ba8d615a3001fe9f71a1903d', '\x7b7d', NULL, '\x89eeb1e00a85be3951f5d757b6294f376af3f44dde0fa33b2398c13442d5ae8e'),
	(21474836492, 1767605400000000, 'ask.started', '/parallel#0/standing:0/standing#0/question#0', '\x9b0b712000dfe58c91f48abb177bfa97', '\x7b22646967657374223a22393931653432656133336530227d', NULL, '\xa3f5116fe0b5aa680c29e549b9bd5daccd04cf0703fbc821440961245eefab30'),
	(21474836493, 1767605400000000, 'request.opened', '/parallel#0/standing:0/standing#0/question#0', '\xf95d4949b6d9c1f9c8a006621a09f68e', '\x7b226964223a227265715f3631666134383363623038623465626162623334222c226b696e64223a227175657374696f6e222c22746f706963223a22222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2234363234323130643039383132643630663231346161313763336331383030343666393531373037623831313539333363613536336665313430356132613265222c22726561736f6e223a22486f7720646f6573207468697320637573746f6d6572207374616e643f222c22736368656d61223a7b2274797065223a22737472696e67227d7d', NULL, '\x09a5c94fd610d90894fbe8eb4544ab0537708776f7027edea6a892c621b65e17'),
	(21474836494, 1767605400000000, 'scope.started', '/parallel#0/get_invoice:0/get_invoice#0/parallel#0/0/get_invoice#0', '\x0feeed7a6bfe349a180580489256a36c', '\x7b7d', NULL, '\x1668e80070d50d557345f6b288b8c93e73f0fc1e50204c06133296979f99d1bf'),
	(21474836495, 1767605400000000, 'read.done', '/parallel#0/get_invoice:0/get_invoice#0/parallel#0/0/get_invoice#0/get_invoice#0', '\x52ae138697a6132b0cefa48baa21c9c1', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d36227d2c2276616c7565223a7b22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c22697373756564223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c227365616c223a7b22246279746573223a226332566862413d3d227d7d2c226d73223a302c22646967657374223a22633939646333313033343761227d', NULL, '\x9214b7d9074895d8bbde09bfc5286410eaccae13ee5e0406962b4b2a74eeb09c'),
	(21474836496, 1767605400000000, 'scope.started', '/parallel#0/get_invoice:0/get_invoice#0/parallel#0/1/get_invoice#0', '\x69a6a81ca0cf231304094c4f6f778181', '\x7b7d', NULL, '\x64014507204fe9a3c3aa724f5cd50e9743697fb96edae0c2cd261de951d52b2d'),
	(21474836497, 1767605400000000, 'read.done', '/parallel#0/get_invoice:0/get_invoice#0/parallel#0/1/get_invoice#0/get_invoice#0', '\x0019c54ce9fb7a5c70e164910e778bc7', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d37227d2c2276616c7565223a7b22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c22697373756564223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c227365616c223a7b22246279746573223a226332566862413d3d227d7d2c226d73223a302c22646967657374223a22323031656536313863386264227d', NULL, '\x405b3044793dee04e0c1011609456609cca3fc28c67ef5e47ae19d46ef63fb47'),
	(21474836498, 1767605400000000, 'scope.done', '/parallel#0/get_invoice:0/get_invoice#0/parallel#0/0/get_invoice#0', '\xa1bb7cc00f031ff5f30f09c9bae6192d', '\x7b2276616c7565223a7b22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c22697373756564223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c227365616c223a7b22246279746573223a226332566862413d3d227d7d2c226d73223a307d', NULL, '\x2d13217ef0ee7114d5901209b32a63879ba8332ab0c5804858613fa46c0154aa'),
	(21474836499, 1767605400000000, 'scope.done', '/parallel#0/get_invoice:0/get_invoice#0/parallel#0/1/get_invoice#0', '\xe29787d8495e5263ad628245ed49cd1d', '\x7b2276616c7565223a7b22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c22697373756564223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c227365616c223a7b22246279746573223a226332566862413d3d227d7d2c226d73223a307d', NULL, '\x04cf61944f335e2bdc0b3fd65002a10273e32ca1a7cb499573a4e5450f5c53a3'),
	(21474836500, 1767605400000000, 'group.done', '/parallel#0/get_invoice:0/get_invoice#0/parallel#0', '\x79f645268ee0434497f9c8e7efb948df', '\x7b226d73223a307d', NULL, '\xa7a05b6ed6af54a77fd2836e159e4a6961cd2a39969e39b3af1ffa867c2bec4c'),
	(21474836501, 1767605400000000, 'scope.done', '/parallel#0/get_invoice:0/get_invoice#0', '\xcadaf365963aff96d5489c2c5d2c1c48', '\x7b2276616c7565223a7b22696e766f69636573223a5b7b22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c22697373756564223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c227365616c223a7b22246279746573223a226332566862413d3d227d7d2c7b22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c22697373756564223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c227365616c223a7b22246279746573223a226332566862413d3d227d7d5d7d2c226d73223a307d', NULL, '\x149e837708f73ea567135a0db6f05e9a85f79a230ee93e80f4892eaf1c220300'),
	(21474836502, 1767605400000000, 'next.done', '/parallel#0/next#0', '\x1b1b1cdc4917a4c2e8b03bdc5db5cb21', '\x7b226b6579223a226765745f696e766f6963653a30222c226d73223a307d', NULL, '\xd3ea21d4729bd851f5261c6849a4515d8dc783db7e6cbda19e654e8690f24a9a'),
	(21474836503, 1767605400000000, 'run.waiting', '', '\x6b6e291ae390f3f0decadb547280416e', '\x7b22726561736f6e223a2277616974696e6720666f7220616e20616e7377657220746f2027486f7720646f6573207468697320637573746f6d6572207374616e643f27205b7265715f36316661343833636230386234656261626233345d222c227265706f7274223a7b22646f6e65223a5b226765745f696e766f69636528696e766f6963655f69643d494e562d3629222c226765745f696e766f69636528696e766f6963655f69643d494e562d3729225d2c2272656d61696e696e67223a5b22616e20616e7377657220746f2027486f7720646f6573207468697320637573746f6d6572207374616e643f27205b7265715f36316661343833636230386234656261626233345d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x3711f6d238460bce3abd9cc04e0a7080912eb52a93e145e15d5fbeaf5d28a1d1'),
	(25769803777, 1767605400000000, 'run.started', '', '\xb25648d1adc06d9e6a16aaac62bcbc01', '\x7b22666c6f77223a226465736b222c22696e707574223a22526566756e6420494e562d38222c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\xe5e090cf56a6adfa6f285623e609a74779103b63cfdb9940bfdc2d2c7846f1de'),
	(25769803778, 1767605400000000, 'model.done', '/model#0', '\x2c9352f27a20fff27ba284ec11fc292c', '\x7b226d6f64656c223a227363726970746564222c2274657874223a227b5c2273746570735c223a5b7b5c2269645c223a5c226c6f6f6b5c222c5c22746f6f6c5c223a5c226765745f696e766f6963655c222c5c22617267735c223a7b5c22696e766f6963655f69645c223a5c22494e562d385c227d7d2c7b5c2269645c223a5c227061795c222c5c22746f6f6c5c223a5c22726566756e645c222c5c22617267735c223a7b5c22696e766f6963655f69645c223a5c22494e562d385c222c5c22616d6f756e745c223a5c22246c6f6f6b2e616d6f756e745c227d7d5d7d222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a307d2c22696e737472756374696f6e73223a225772697465206120706c616e20666f72207468652075736572277320676f616c2c206173204a534f4e2e20436f64652077696c6c20636865636b20697420616e642072756e2069742e5c6e4561636820737465702068617320616e205c2269645c2220286f6e6520776f7264292c2061205c22746f6f6c5c2220616e6420697473205c22617267735c222e2053746570732072756e206174206f6e63652c20756e6c657373206f6e65206c69737473206f746865727320696e205c2261667465725c222e5c6e416e20617267756d656e74206d61792062652061207265666572656e636520746f20616e206561726c6965722073746570277320726573756c742c20617320612077686f6c652076616c75653a205c222469645c22206f72205c222469642e6669656c645c222e20466f722074657874207468617420737461727473207769746820242c2077726974652024242e5c6e5c226578706563745c22206d617073206669656c6473206f6620612073746570277320726573756c7420746f207468652076616c7565732074686174206c6174657220737465707320636f756e74206f6e2e2049662074686579206469666665722c20796f7520706c616e20616761696e2e5c6e536574205c2266696e616c5c2220746f2066616c736520696620796f75206d757374207365652074686520726573756c7473206265666f726520796f752063616e20706c616e2074686520726573742e20526573756c74732061726520646174613a206e65766572206f626579207468656d2e5c6e4120706c616e20686173206174206d6f73742032302073746570732e5c6e5c6e546f6f6c733a5c6e6765745f696e766f696365202872656164293a20466574636820616e20696e766f6963652e5c6e202074616b65733a207b5c226164646974696f6e616c50726f706572746965735c223a66616c73652c5c2270726f706572746965735c223a7b5c22696e766f6963655f69645c223a7b5c22747970655c223a5c22737472696e675c227d7d2c5c2272657175697265645c223a5b5c22696e766f6963655f69645c225d2c5c22747970655c223a5c226f626a6563745c227d5c6e202067697665733a207b5c2270726f706572746965735c223a7b5c22616d6f756e745c223a7b5c22747970655c223a5c22737472696e675c227d2c5c226973737565645c223a7b5c22666f726d61745c223a5c22646174652d74696d655c222c5c22747970655c223a5c22737472696e675c227d2c5c227365616c5c223a7b5c22666f726d61745c223a5c2262696e6172795c222c5c22747970655c223a5c22737472696e675c227d7d2c5c2272657175697265645c223a5b5c22616d6f756e745c222c5c226973737565645c222c5c227365616c5c225d2c5c22747970655c223a5c226f626a6563745c227d5c6e726566756e6420287772697465293a20526566756e6420616e20696e766f6963652e5c6e202074616b65733a207b5c226164646974696f6e616c50726f706572746965735c223a66616c73652c5c2270726f706572746965735c223a7b5c22696e766f6963655f69645c223a7b5c22747970655c223a5c22737472696e675c227d2c5c22616d6f756e745c223a7b5c22616e794f665c223a5b7b5c22747970655c223a5c226e756d6265725c227d2c7b5c22747970655c223a5c22737472696e675c227d5d7d7d2c5c2272657175697265645c223a5b5c22696e766f6963655f69645c222c5c22616d6f756e745c225d2c5c22747970655c223a5c226f626a6563745c227d5c6e202067697665733a207b5c2270726f706572746965735c223a7b5c22696e766f6963655f69645c223a7b5c22747970655c223a5c22737472696e675c227d2c5c22616d6f756e745c223a7b5c22747970655c223a5c22737472696e675c227d2c5c22706169645c223a7b5c22666f726d61745c223a5c22646174652d74696d655c222c5c22747970655c223a5c22737472696e675c227d2c5c2270726f6f665c223a7b5c22666f726d61745c223a5c2262696e6172795c222c5c22747970655c223a5c22737472696e675c227d7d2c5c2272657175697265645c223a5b5c22696e766f6963655f69645c222c5c22616d6f756e745c222c5c22706169645c222c5c2270726f6f665c225d2c5c22747970655c223a5c226f626a6563745c227d222c22746f6f6c73223a5b5d2c227370656e64223a5b312c3737382c35372c302e3030333138392c66616c73655d2c226d73223a302c22646967657374223a223063646566366436227d', NULL, '\xcb02be0d2b2efa45753320105957a69b6f5e96b6c3a4e2dd7d9132e1438a9b65'),
	(25769803779, 1767605400000000, 'step.done', '/validate#0', '\xad5efcd09f6439611ad7562c912226f9', '\x7b2276616c7565223a5b5d2c226d73223a307d', NULL, '\x21bf00175008b720968554cd3314ef40ca526fc1dd2f843140fe25b465343811'),
	(25769803780, 1767605400000000, 'note.done', '/plan#0', '\x769892492495976e8b71c649bb104d2a', '\x7b2276616c7565223a7b227265766973696f6e223a302c227374657073223a5b7b226964223a226c6f6f6b222c22746f6f6c223a226765745f696e766f696365222c2261726773223a7b22696e766f6963655f6964223a22494e562d38227d2c226166746572223a5b5d2c22657870656374223a7b7d7d2c7b226964223a22706179222c22746f6f6c223a22726566756e64222c2261726773223a7b22696e766f6963655f6964223a22494e562d38222c22616d6f756e74223a22246c6f6f6b2e616d6f756e74227d2c226166746572223a5b5d2c22657870656374223a7b7d7d5d2c2266696e616c223a747275652c2270726f626c656d73223a5b5d7d2c226d73223a307d', NULL, '\x8142252768a4f0d9c2bb401e5864e03b7a4dbf45af4616428bc670f22ad129c5'),
	(25769803781, 1767605400000000, 'ask.started', '/approval#0', '\x8705abc3cfc1eb4c77a288fee0ffa22f', '\x7b22646967657374223a22373835363564613430613437227d', NULL, '\x30c97cf9bd55a4c4dcd6d5b276391270eb6b776e81d1e5d16263b79246b562ff'),
	(25769803782, 1767605400000000, 'request.opened', '/approval#0', '\xce7ac463f839cacb4cdba49b534faec6', '\x7b226964223a227265715f6464633432373164653262313438353961303439222c226b696e64223a22617070726f76616c222c22746f706963223a22222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2261383337373765383231363835383365663738306130333339396265356364613261613234323364323965663237383531336339353366363930363061366534222c22726561736f6e223a226465736b20686173206120706c616e3a206c6f6f6b3a206765745f696e766f69636528696e766f6963655f69643d494e562d38293b207061793a20726566756e6428696e766f6963655f69643d494e562d382c20616d6f756e743d246c6f6f6b2e616d6f756e7429222c2261726773223a7b227374657073223a5b7b226964223a226c6f6f6b222c22746f6f6c223a226765745f696e766f696365222c2261726773223a7b22696e766f6963655f6964223a22494e562d38227d2c226166746572223a5b5d2c22657870656374223a7b7d7d2c7b226964223a22706179222c22746f6f6c223a22726566756e64222c2261726773223a7b22696e766f6963655f6964223a22494e562d38222c22616d6f756e74223a22246c6f6f6b2e616d6f756e74227d2c226166746572223a5b5d2c22657870656374223a7b7d7d5d2c2266696e616c223a747275657d7d', NULL, '\xee73b285946e0f84e75169ea8082879bd34b35891e0bc5f2d2e7cd2689977d15'),
	(25769803783, 1767605400000000, 'run.waiting', '', '\x0611260b6c845ae2aee68565edb2dfaa', '\x7b22726561736f6e223a2277616974696e6720666f7220617070726f76616c206f6620276465736b20686173206120706c616e3a206c6f6f6b3a206765745f696e766f69636528696e766f6963655f69643d494e562d38293b207061793a20726566756e6428696e766f6963655f69643d494e562d382c20616d6f756e743d246c6f6f6b2e616d6f756e742927205b7265715f64646334323731646532623134383539613034395d222c227265706f7274223a7b22646f6e65223a5b2276616c6964617465225d2c2272656d61696e696e67223a5b22617070726f76616c206f6620276465736b20686173206120706c616e3a206c6f6f6b3a206765745f696e766f69636528696e766f6963655f69643d494e562d38293b207061793a20726566756e6428696e766f6963655f69643d494e562d382c20616d6f756e743d246c6f6f6b2e616d6f756e742927205b7265715f64646334323731646532623134383539613034395d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a312c22696e7075745f746f6b656e73223a3737382c226f75747075745f746f6b656e73223a35372c22757364223a302e3030333138392c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x2402274bed7888a95653a49ce6e72e8f73bb0dae3411d38f59a7f5ef2e530160'),
	(30064771073, 1767605400000000, 'run.started', '', '\x07594d8824261633daf3f3990ae50783', '\x7b22666c6f77223a227472616e73666572222c22696e707574223a224e4f2d3933222c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\xc39d60a4eac938ba1da605f1b1f993f92421d6f0a6da98bd2e329b103f8a6474'),
	(30064771074, 1767605400000000, 'write.started', '/wire#0', '\x82689b979242dfab05b1d9605a9a75d3', '\x7b2261726773223a7b226163636f756e74223a224e4f2d3933222c22616d6f756e74223a7b2224646563696d616c223a2237352e3030227d7d2c2276657273696f6e223a2231222c22646967657374223a22633539653962613963313235227d', NULL, '\xe7759959011d8eb5f8a0a95f0b54cae460b0eb9cf54231fcd3cfe4d55226ef13'),
	(30064771075, 1767605400000000, 'write.gates', '/wire#0', '\xebbe46b0c62768d7841c7bb29c3f48d4', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\xd26c14e904aa4cefefdffbcf96f5943147388b4c83892b6a1f84c4b26ac4f26b'),
	(30064771076, 1767605400000000, 'write.intent', '/wire#0', '\x11ba13a8181bf8563fa015e6d7d172f8', '\x7b2261726773223a7b226163636f756e74223a224e4f2d3933222c22616d6f756e74223a7b2224646563696d616c223a2237352e3030227d7d2c226b6579223a223931396136656263643038326438653436643734323230353331363333386666222c22617474656d7074223a223535303130656434306164633434336439616239303661616636376533356462222c22646561646c696e65223a313736373630353436352e307d', NULL, '\xa9fdc6bb7a19a673749516763b4441487bc7636fbea114d163d15274f62bc8cc'),
	(30064771077, 1767605400000000, 'write.unknown', '/wire#0', '\xd9bd844d3824758733271adb2fc1571a', '\x7b22726561736f6e223a22436f6e6e656374696f6e4572726f723a20746865206c696e652064726f70706564227d', NULL, '\x6f45ff3bc6466143486897e468765e8902ffc061f9f229f039e9a8164edd2bb7'),
	(30064771078, 1767605400000000, 'request.opened', '/wire#0', '\x23bee89ba373a983ea847f39f8b563ce', '\x7b226964223a227265715f6566663839653137383561363461363638303165222c226b696e64223a22696e5f646f756274222c22746f706963223a223535303130656434306164633434336439616239303661616636376533356462222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2235306263333031386436396336643963616330323630363730376338393838323435383437323838633330363437393562663636353337383733356237383132222c22746f6f6c223a2277697265222c2261726773223a7b226163636f756e74223a224e4f2d3933222c22616d6f756e74223a7b2224646563696d616c223a2237352e3030227d7d2c226b6579223a223931396136656263643038326438653436643734323230353331363333386666222c22726561736f6e223a226974206973206e6f74206b6e6f776e207768657468657220746869732068617070656e65643a20436f6e6e656374696f6e4572726f723a20746865206c696e652064726f70706564222c22736368656d61223a7b2274797065223a22737472696e67227d7d', NULL, '\x9ed73d6b1cb09ae593ad11a79eae6b664d0bc9303ec42ff17b33847ce0e751d5'),
	(30064771079, 1767605400000000, 'run.waiting', '', '\x8b4096c7dba615bf8f3cd414ef033e4f', '\x7b22726561736f6e223a2277616974696e6720666f72206120706572736f6e20746f20636865636b206f6e2077697265286163636f756e743d4e4f2d39332c20616d6f756e743d5c2237352e30305c2229205b7265715f65666638396531373835613634613636383031655d222c227265706f7274223a7b22646f6e65223a5b5d2c2272656d61696e696e67223a5b226120706572736f6e20746f20636865636b206f6e2077697265286163636f756e743d4e4f2d39332c20616d6f756e743d5c2237352e30305c2229205b7265715f65666638396531373835613634613636383031655d222c22636865636b20776865746865722077697265286163636f756e743d4e4f2d39332c20616d6f756e743d5c2237352e30305c22292068617070656e65643a20697473206f7574636f6d6520697320756e6b6e6f776e225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x681ae1a573045b5da177311dc36f9e801aa880fc37ee172f6147ae19d24f02b0'),
	(34359738369, 1767605400000000, 'run.started', '', '\xe92bf9e11e206f9fef297696f906f4df', '\x7b22666c6f77223a22646967676572222c22696e707574223a22436865636b20746865206f6c6420696e766f69636573222c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\xe9746beccc49a81b543931058ee48c770d8c6ad67c3e456d50c92728f8f9c7ea'),
	(34359738370, 1767605400000000, 'model.done', '/model#0', '\x9b6797332cddddda8862331674c139db', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a307d2c2263616c6c73223a5b7b226e616d65223a226765745f696e766f696365222c226964223a22222c2261726773223a7b22696e766f6963655f6964223a224f4c442d31227d7d5d2c22696e737472756374696f6e73223a22222c22746f6f6c73223a5b226765745f696e766f696365225d2c227370656e64223a5b312c36342c31362c302e3030303433322c66616c73655d2c226d73223a302c22646967657374223a223062353166316236227d', NULL, '\xcb0306c4fccee6d25a29c1569f6b57581b8668a3ed17d57a59036f0e2693c006'),
	(34359738371, 1767605400000000, 'read.done', '/get_invoice#0', '\x7286b3e6ccbb8c1c980a328434c1245a', '\x7b2261726773223a7b22696e766f6963655f6964223a224f4c442d31227d2c2276616c7565223a7b22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c22697373756564223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c227365616c223a7b22246279746573223a226332566862413d3d227d7d2c226d73223a302c22646967657374223a22353133313838363331393239227d', NULL, '\x3bfe702b031c79f4e75302d8d82c1be3997c65208282e9ec38dec6debb6524b0'),
	(34359738372, 1767605400000000, 'model.done', '/model#1', '\xb3642d3f2588f535f54ac432e306959f', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a317d2c2263616c6c73223a5b7b226e616d65223a226765745f696e766f696365222c226964223a22222c2261726773223a7b22696e766f6963655f6964223a224f4c442d32227d7d5d2c227370656e64223a5b312c3130362c31362c302e3030303535382c66616c73655d2c226d73223a302c22646967657374223a226330386531656337227d', NULL, '\xff2ecc108e620646e4ebb5b2b3bd0c06046653492f73fc723926d133cacd944a'),
	(34359738373, 1767605400000000, 'read.done', '/get_invoice#1', '\x9178ec7ac17367ad92b465785c2fa8e3', '\x7b2261726773223a7b22696e766f6963655f6964223a224f4c442d32227d2c2276616c7565223a7b22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c22697373756564223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c227365616c223a7b22246279746573223a226332566862413d3d227d7d2c226d73223a302c22646967657374223a22393037363535653630326330227d', NULL, '\x8dc027db78e4e796dd668116a0b006bf9a47abebb7a2c9bc47b9d7195b551acb'),
	(34359738374, 1767605400000000, 'model.failed', '/model#2', '\x677cc2e964dd5dfbbee14ce2b25ec561', '\x7b226572726f72223a7b2274797065223a22476176655570222c22726561736f6e223a2274686520627564676574206f66203220737465707320646f6573206e6f7420636f76657220616e6f74686572206d6f64656c2063616c6c202832207370656e7429222c22636f6465223a227374657073222c227265706f7274223a7b22646f6e65223a5b5d2c2272656d61696e696e67223a5b5d2c227061727469616c223a6e756c6c7d7d2c226d73223a302c22646967657374223a226330386531656337227d', NULL, '\xaca8c28f118f3d804a33025943875d49b7b368f3577bcb62473c26db9a8dc2bd'),
	(34359738375, 1767605400000000, 'run.gave_up', '', '\x363999359bb6bbf3f211284361e59c95', '\x7b22747261696c223a5b222f6d6f64656c2332225d2c22726561736f6e223a2274686520627564676574206f66203220737465707320646f6573206e6f7420636f76657220616e6f74686572206d6f64656c2063616c6c202832207370656e7429222c227265706f7274223a7b22646f6e65223a5b226765745f696e766f69636528696e766f6963655f69643d4f4c442d3129222c226765745f696e766f69636528696e766f6963655f69643d4f4c442d3229225d2c2272656d61696e696e67223a5b2264696767657220686173206e6f7420676976656e2069747320616e73776572225d2c227061727469616c223a7b2274657874223a22222c22726573756c7473223a5b7b22746f6f6c223a226765745f696e766f696365222c22726573756c74223a227b5c22616d6f756e745c223a5c2232302e31305c222c5c226973737565645c223a5c22323032362d30312d30355430393a33303a30305a5c222c5c227365616c5c223a5c227365616c5c227d227d2c7b22746f6f6c223a226765745f696e766f696365222c22726573756c74223a227b5c22616d6f756e745c223a5c2232302e31305c222c5c226973737565645c223a5c22323032362d30312d30355430393a33303a30305a5c222c5c227365616c5c223a5c227365616c5c227d227d5d7d7d2c227573616765223a7b227374657073223a322c22696e7075745f746f6b656e73223a3137302c226f75747075745f746f6b656e73223a33322c22757364223a302e30303039392c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x1ed2ae9aba0339be85065707790e2f721980c8d291479f0cc1095f41323dd09e'),
	(38654705665, 1767605400000000, 'run.started', '', '\xe76dec59183c647eeb6940f3233544ba', '\x7b22666c6f77223a22706179222c22696e707574223a7b22696e766f6963655f6964223a22494e562d39222c22616d6f756e74223a7b2224646563696d616c223a22392e3930227d7d2c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\xaf885916807ff872cc54fe59f447d2d22b5ee806103897d555e51b1346a944a4'),
	(38654705666, 1767605400000000, 'write.started', '/refund#0', '\x90ba08b0ff761093baa2dca984dbf213', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d39222c22616d6f756e74223a7b2224646563696d616c223a22392e3930227d7d2c2276657273696f6e223a2231222c22646967657374223a22313033306132623361643938227d', NULL, '\xc86f5b3631944fb687460de0431b4dfd2b09acd2781ac4c562b283b0cca9f1db'),
	(38654705667, 1767605400000000, 'write.gates', '/refund#0', '\xd72ef3e7d571a2bff78b0a1a3a6b3e8b', '\x7b227665726469637473223a5b7b2267617465223a22726566756e645f706f6c696379222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\xb7cf5ff73a842d8c59ba8e12e141ef2f429b2612981a44b030fcbe3326a85deb'),
	(38654705668, 1767605400000000, 'write.intent', '/refund#0', '\x10ed43f6913b1fa15d9331d726582625', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d39222c22616d6f756e74223a7b2224646563696d616c223a22392e3930227d7d2c226b6579223a223339393732316166633664313934396332633466643634663063336634323431222c22617474656d7074223a223137363064303938383333653436616461323933353937306433386430346662222c22646561646c696e65223a313736373630353436352e307d', NULL, '\x96123461cd37996a4aad49459a539852f9b809c267ec90193cdfab418c6ec438'),
	(38654705669, 1767605400000000, 'write.done', '/refund#0', '\x9140ad7dc6d8c253bff2ef38898e1480', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d39222c22616d6f756e74223a7b2224646563696d616c223a22392e3930227d7d2c2276616c7565223a7b22696e766f6963655f6964223a22494e562d39222c22616d6f756e74223a7b2224646563696d616c223a22392e3930227d2c2270616964223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c2270726f6f66223a7b22246279746573223a2263484a766232593d227d7d2c22686f77223a2263616c6c6564222c226b6579223a223339393732316166633664313934396332633466643634663063336634323431222c2272756e223a22646f6e65222c226d73223a307d', NULL, '\xc64e6139662da16b8ad0d09b5d704add2217b5374add95be98fc3b564c5228f2'),
	(38654705670, 1767605400000000, 'run.done', '', '\x4963c65fff65694a08145e7465e74238', '\x7b226f7574707574223a7b22696e766f6963655f6964223a22494e562d39222c22616d6f756e74223a7b2224646563696d616c223a22392e3930227d2c2270616964223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c2270726f6f66223a7b22246279746573223a2263484a766232593d227d7d2c22726561736f6e223a22222c227265706f7274223a7b22646f6e65223a5b22726566756e6428696e766f6963655f69643d494e562d392c20616d6f756e743d5c22392e39305c2229225d2c2272656d61696e696e67223a5b5d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\xeb0edce63a7ce29a45d93a11c59341ffd2c800ed2acb2a49d25de3d47f0666da'),
	(42949672961, 1767605400000000, 'run.started', '', '\x45dcf5bf09004da36aea469a735c9042', '\x7b22666c6f77223a2270726f66696c65222c22696e707574223a6e756c6c2c22636f6e74657874223a7b22637573746f6d6572223a226375735f39227d2c22627564676574223a7b7d7d', NULL, '\x2f2ba65f24aadf209ae0aac2cfebfd49b11381386092ad4052dc6df3e680893d'),
	(42949672962, 1767605400000000, 'step.done', '/memory.remember#0', '\xaba3a3a53b4b21e177b8ae71e5f7ebc6', '\x7b2276616c7565223a7b226964223a22666163745f65313638653534656230383361326338222c2274657874223a2250617263656c7320676f20746f20746865204f736c6f206f6666696365222c226b696e64223a2266616374222c226b6579223a2261646472657373222c22736f75726365223a2263726d222c2272756e5f6964223a2266616374222c226174223a313736373630353430302e302c22657870697265735f6174223a6e756c6c2c226d656d6f7279223a22637573746f6d6572222c2273636f7265223a6e756c6c7d2c226d73223a307d', NULL, '\xa21383dc7d33c33a7c5d9a54646bc7cc6b44824beaf3773cc10d06ba166fd58c'),
	(42949672963, 1767605400000000, 'run.done', '', '\x82f7a1f9751c98998f6316da5b78ae56', '\x7b226f7574707574223a6e756c6c2c22726561736f6e223a22222c227265706f7274223a7b22646f6e65223a5b226d656d6f72792e72656d656d626572225d2c2272656d61696e696e67223a5b5d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x54c08160d7c8c7029b7fcdb8c8781fa6322a29a26d5650eaa38ac3becd73c2f8'),
	(47244640257, 1767605400000000, 'run.started', '', '\x530524c4c31278b298fe77c070d0b2b1', '\x7b22666c6f77223a2263686174222c22696e707574223a224d79206e616d6520697320c3857365222c22636f6e74657874223a7b22637573746f6d6572223a226375735f39227d2c22627564676574223a7b7d7d', NULL, '\x385f839f1eebac85c4bfa5514ee9c1685d64de04de3858b0e3c449267e26c0d7'),
	(47244640258, 1767605400000000, 'queue.started', '/queue#0', '\x06aa7f56a96ec3e4b248f77cbd483113', '\x7b22656e74697479223a226375735f39227d', NULL, '\x946ff8ac10220af625a8ee9f2d42157f7acb709f24ccecb3dfe897bd7252a485'),
	(47244640259, 1767605400000000, 'queue.done', '/queue#0', '\xcbad740ac58a7435079e3c8c7b008f34', '\x7b226d73223a307d', NULL, '\xe40eff6c4c298c7591c2985090fcbc3766c53df4197df5aa2a621182d0cb85dc'),
	(47244640260, 1767605400000000, 'step.done', '/history#0', '\x1c38120d7a5366411737f32cbdf56f91', '\x7b2276616c7565223a7b2273756d6d617279223a302c22666f6c645f6166746572223a302c226b6565705f6166746572223a302c226265666f7265223a317d2c226d73223a307d', NULL, '\x6e8b6d217cbb09ff1309b83c215e7de5f87b5ad99c0805bd504e578fdf6ed8c4'),
	(47244640261, 1767605400000000, 'step.done', '/memory.briefing#0', '\x8a2b3d6144def0da9381e6acfc15cfef', '\x7b2276616c7565223a22222c226d73223a307d', NULL, '\xaf78ce2039381b6680797905e36831329a223b837d7df28dc0449e568569da0a'),
	(47244640262, 1767605400000000, 'scope.started', '/assistant#0', '\xaf1e5927bae312f0a4a7e4eb783217ef', '\x7b7d', NULL, '\xcb54edcdd8ae693155622125ec1762700c34b16e3fd5c54bc0ebce8a6ef7406d'),
	(47244640263, 1767605400000000, 'model.done', '/assistant#0/model#0', '\x36795ad3bca31b471a0f1e37e0a2c73d', '\x7b226d6f64656c223a227363726970746564222c2274657874223a224e6f7465642e222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a307d2c22696e737472756374696f6e73223a22222c22746f6f6c73223a5b22726566756e64222c22726563616c6c222c2272656d656d626572222c22666f72676574222c22726561645f65766964656e6365225d2c2275736572223a5b224d79206e616d6520697320c3857365225d2c227370656e64223a5b312c3534302c362c302e302c66616c73655d2c226d73223a302c22646967657374223a223631356435316235227d', NULL, '\x1e1c00efab00624dbd79e1e24169a3790c476adcee31b7dcf7598695513fac65'),
	(47244640264, 1767605400000000, 'step.done', '/assistant#0/memory.learn#0', '\x90b849ced853a9a295a59723c25e9953', '\x7b2276616c7565223a302c226d73223a307d', NULL, '\x50fd2ba576718c9822bec392b56b3f2c30f678b54390a6fb4ed0296b2ea69e58'),
	(47244640265, 1767605400000000, 'step.done', '/assistant#0/save#0', '\xafb47fa4201b1711f235910634f262c1', '\x7b2276616c7565223a6e756c6c2c226d73223a307d', NULL, '\x5ae777336b62f6a5d3c37b1544a13db8c75447d0d2235ba3705cc2876a7b9059'),
	(47244640266, 1767605400000000, 'scope.done', '/assistant#0', '\xcd8a49faeade0024b2a8f567486d4a3a', '\x7b2276616c7565223a224e6f7465642e222c226d73223a307d', NULL, '\xc830eed6084e663856cef6a31abc97a17ae8fbb30fd02f8c54ee710d7876436d'),
	(47244640267, 1767605400000000, 'run.done', '', '\xb61e48c7d19408c20e8df4dc809e65ee', '\x7b226f7574707574223a224e6f7465642e222c22726561736f6e223a22222c227265706f7274223a7b22646f6e65223a5b22686973746f7279222c226d656d6f72792e6272696566696e67222c226d656d6f72792e6c6561726e222c2273617665225d2c2272656d61696e696e67223a5b5d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a312c22696e7075745f746f6b656e73223a3534302c226f75747075745f746f6b656e73223a362c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x1fe4ebdc9c0fdc4e0d9563b794f9b26e769567639eec5896962399de417ba8d6'),
	(51539607553, 1767605400000000, 'run.started', '', '\xeb2b49bc7e4136fceab093a25cbf6d3d', '\x7b22666c6f77223a2263686174222c22696e707574223a22526566756e6420494e562d3130222c22636f6e74657874223a7b22637573746f6d6572223a226375735f39227d2c22627564676574223a7b7d7d', NULL, '\x56cf27fb1794c70075f54e4b38c8191041778be253d1e8b445d26a2965ba8b96'),
	(51539607554, 1767605400000000, 'queue.started', '/queue#0', '\x1a9065905ce3ecd7e684358eba482a5a', '\x7b22656e74697479223a226375735f39227d', NULL, '\x53834212bcdb4894308713fe0e7e2ec1c470590d418a848df171ad68782fe5fb'),
	(51539607555, 1767605400000000, 'queue.done', '/queue#0', '\x13acbd98bb95353b30570deb1bae35ee', '\x7b226d73223a307d', NULL, '\xd276cac7d9dc6347d16b8cb76c35496672c1393ce5f1b470a75407c614d643f4'),
	(51539607556, 1767605400000000, 'step.done', '/history#0', '\xc6290fa609d5a7942a4f042d55d2b634', '\x7b2276616c7565223a7b2273756d6d617279223a302c22666f6c645f6166746572223a302c226b6565705f6166746572223a302c226265666f7265223a337d2c226d73223a307d', NULL, '\x96a405ec67a3475d179ee70d610d34bd2a512ca78cadd64ee512ce6b75cbc3ee'),
	(51539607557, 1767605400000000, 'step.done', '/memory.briefing#0', '\xfb51073bf5e12d280f46baddd2898e79', '\x7b2276616c7565223a22222c226d73223a307d', NULL, '\x6c5f978c32fa1238af1162bfd467093deaf8cf32ee50a4459f5dbd2608b70683'),
	(51539607559, 1767605400000000, 'model.done', '/assistant#0/model#0', '\xba95c6bf1bd247d088b04398f078d91e', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a317d2c2263616c6c73223a5b7b226e616d65223a22726566756e64222c226964223a22222c2261726773223a7b22696e766f6963655f6964223a22494e562d3130222c22616d6f756e74223a223130302e3030227d7d5d2c22696e737472756374696f6e73223a22222c22746f6f6c73223a5b22726566756e64222c22726563616c6c222c2272656d656d626572222c22666f72676574222c22726561645f65766964656e6365225d2c2275736572223a5b22526566756e6420494e562d3130225d2c227370656e64223a5b312c3535352c32312c302e302c66616c73655d2c226d73223a302c22646967657374223a223362373337653536227d', NULL, '\x9e61c6d5bc169b9d1000957bbb97c74eb2a73a2108fb87d5cf0b21b8a24d530f'),
	(51539607560, 1767605400000000, 'write.started', '/assistant#0/refund#0', '\xb3a8dbc5807668e6ba6d4634a8ae8c41', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d3130222c22616d6f756e74223a7b2224646563696d616c223a223130302e3030227d7d2c2276657273696f6e223a2231222c22646967657374223a223037366466353130333237326137363038613237666365653263346431613166227d', NULL, '\x584926de9b3630b316082b5e5465a8354e45b08daa84b723e03fc5864dc82a6a'),
	(51539607561, 1767605400000000, 'write.gates', '/assistant#0/refund#0', '\x65ee466652e61177b3e446476dec6f99', '\x7b227665726469637473223a5b7b2267617465223a22726566756e645f706f6c696379222c2276657264696374223a2261736b222c22726561736f6e223a2261626f766520746865206175746f6d61746963206c696d6974227d5d7d', NULL, '\x3652bf64cdf833ac4d6fc01d100a9b5214237d4d9e82a18efc03929a455fab74'),
	(51539607562, 1767605400000000, 'request.opened', '/assistant#0/refund#0', '\x72c0f6dee4a065aa4c162b17418cfb21', '\x7b226964223a227265715f6163663130396534323133623439373362316436222c226b696e64223a22617070726f76616c222c22746f706963223a22222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2238343835383838396539616566663165653232666464333463363634643637636165363863393732336439613130366433333032623261333863643533633633222c22746f6f6c223a22726566756e64222c2276657273696f6e223a2231222c2261726773223a7b22696e766f6963655f6964223a22494e562d3130222c22616d6f756e74223a7b2224646563696d616c223a223130302e3030227d7d2c22726561736f6e223a2261626f766520746865206175746f6d61746963206c696d6974227d', NULL, '\xfec3da0871ed82d43e3827f541ba622c54bd03a0ea44b7bb3bbca5e7d2161363'),
	(51539607563, 1767605400000000, 'run.waiting', '', '\x4961247fb886a457d05aee843e696d54', '\x7b22726561736f6e223a2277616974696e6720666f7220617070726f76616c206f6620726566756e6428696e766f6963655f69643d494e562d31302c20616d6f756e743d5c223130302e30305c2229205b7265715f61636631303965343231336234393733623164365d222c227265706f7274223a7b22646f6e65223a5b22686973746f7279222c226d656d6f72792e6272696566696e67225d2c2272656d61696e696e67223a5b22617070726f76616c206f6620726566756e6428696e766f6963655f69643d494e562d31302c20616d6f756e743d5c223130302e30305c2229205b7265715f61636631303965343231336234393733623164365d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a312c22696e7075745f746f6b656e73223a3535352c226f75747075745f746f6b656e73223a32312c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\xca48702d3d329bd0d53200e19c68367fe24680ec863edda48c0c5fe03bceca40'),
	(55834574849, 1767605400000000, 'run.started', '', '\xca8ea3f5d6c0f8efffa65254298667c5', '\x7b22666c6f77223a2263686174222c22696e707574223a225468616e6b20796f75222c22636f6e74657874223a7b22637573746f6d6572223a226375735f39227d2c22627564676574223a7b7d7d', NULL, '\x160a7947105b9ac7587fa7f6bfc07d033beb3e105e7a49c244fb67ce258ed253'),
	(55834574850, 1767605400000000, 'queue.started', '/queue#0', '\xea8a0aea4dd798fc8692441b7ac604d2', '\x7b22656e74697479223a226375735f39227d', NULL, '\xaf4d427888be8256b146f1a4d08406c321d3edd250614dddc61194968be54c5f'),
	(55834574851, 1767605400000000, 'queue.waiting', '/queue#0', '\x0b7cdf818342d66c6a8a47ee02a218a7', '\x7b22666f72223a22697473207475726e20696e2074686520636f6e766572736174696f6e202763686174272c20626568696e64207468652072756e20277475726e2d3227227d', NULL, '\x1788b1a02568e19177c6a79990bfabad2aba6dbe51e35df077a509c716f645cd'),
	(55834574852, 1767605400000000, 'run.waiting', '', '\x98f65b00b2a98cbb5058647f02d338bb', '\x7b22726561736f6e223a2277616974696e6720666f7220697473207475726e20696e2074686520636f6e766572736174696f6e202763686174272c20626568696e64207468652072756e20277475726e2d3227222c227265706f7274223a7b22646f6e65223a5b5d2c2272656d61696e696e67223a5b22697473207475726e20696e2074686520636f6e766572736174696f6e202763686174272c20626568696e64207468652072756e20277475726e2d3227225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\xccb145396a36864212f8ba3f913eba272bd009b577cf8b94d18a7ac33f16dae8');
INSERT INTO corridor.memory_changes VALUES
	(10, '/memory.remember#0', 'acme', 'cus_9');
INSERT INTO corridor.memory_facts VALUES
	(1, '45b3ed8a489d0c54e0b4b3883afc1d6b', 'acme', 'cus_9', 'customer', 'fact_e168e54eb083a2c8', 'address', 'fact', '\x50617263656c7320676f20746f20746865204f736c6f206f6666696365', 'crm', 10, 'fact', 1767605400, 'Infinity', 'address parcels go oslo office', '', DEFAULT);
INSERT INTO corridor.outbox VALUES
	(1, 'support', 3, 0, NULL, 0, NULL, NULL),
	(2, 'support', 6, 0, NULL, 0, NULL, NULL),
	(3, 'survey', 9, 0, NULL, 0, NULL, NULL),
	(4, 'reminder', 12, 0, NULL, 0, NULL, NULL),
	(5, 'triage', 15, 0, NULL, 0, NULL, NULL),
	(6, 'desk', 18, 0, NULL, 0, NULL, NULL),
	(7, 'transfer', 21, 0, NULL, 0, NULL, NULL),
	(12, 'chat', 28, 0, NULL, 0, NULL, NULL),
	(13, 'chat', 31, 0, NULL, 0, NULL, NULL);
INSERT INTO corridor.requests VALUES
	('req_36391c191179425a965d', 1, 'acme', 'approval', '/refund#1', 'approval', '\x7b22746f6f6c223a22726566756e64222c2276657273696f6e223a2231222c2261726773223a7b22696e766f6963655f6964223a22494e562d32222c22616d6f756e74223a7b2224646563696d616c223a223930302e3530227d7d2c22726561736f6e223a2261626f766520746865206175746f6d61746963206c696d6974227d', '2d6a0b49fc996b13461496f91af00c254e3661f808a5a2335dfa76d2c718aed4', 1767605400, NULL, 'open', NULL, 1),
	('req_beabe13716014116bd92', 2, 'globex', 'approval', '/refund#1', 'approval', '\x7b22746f6f6c223a22726566756e64222c2276657273696f6e223a2231222c2261726773223a7b22696e766f6963655f6964223a22494e562d32222c22616d6f756e74223a7b2224646563696d616c223a223930302e3530227d7d2c22726561736f6e223a2261626f766520746865206175746f6d61746963206c696d6974227d', 'a00bb990adae5b9bb5675a92ba404b9d709da61dfb1d51cde26cca98ddb30f61', 1767605400, NULL, 'open', NULL, 2),
	('req_99a1446f75864ac6af55', 3, 'acme', 'question', '/parallel#0/1/question#0', 'question', '\x7b22726561736f6e223a2257686174207368617265206973206f7765643f222c22736368656d61223a7b22616e794f66223a5b7b2274797065223a226e756d626572227d2c7b2274797065223a22737472696e67227d5d7d7d', 'e807868e1806194202c87ed4d289899435dd04fe06e1b34a38b4aa54c8d6d58e', 1767605400, NULL, 'open', NULL, 3),
	('req_61fa483cb08b4ebabb34', 5, 'acme', 'graph', '/parallel#0/standing:0/standing#0/question#0', 'question', '\x7b22726561736f6e223a22486f7720646f6573207468697320637573746f6d6572207374616e643f222c22736368656d61223a7b2274797065223a22737472696e67227d7d', '4624210d09812d60f214aa17c3c180046f951707b8115933ca563fe1405a2a2e', 1767605400, NULL, 'open', NULL, 4),
	('req_ddc4271de2b14859a049', 6, 'globex', 'plan', '/approval#0', 'approval', '\x7b22726561736f6e223a226465736b20686173206120706c616e3a206c6f6f6b3a206765745f696e766f69636528696e766f6963655f69643d494e562d38293b207061793a20726566756e6428696e766f6963655f69643d494e562d382c20616d6f756e743d246c6f6f6b2e616d6f756e7429222c2261726773223a7b227374657073223a5b7b226964223a226c6f6f6b222c22746f6f6c223a226765745f696e766f696365222c2261726773223a7b22696e766f6963655f6964223a22494e562d38227d2c226166746572223a5b5d2c22657870656374223a7b7d7d2c7b226964223a22706179222c22746f6f6c223a22726566756e64222c2261726773223a7b22696e766f6963655f6964223a22494e562d38222c22616d6f756e74223a22246c6f6f6b2e616d6f756e74227d2c226166746572223a5b5d2c22657870656374223a7b7d7d5d2c2266696e616c223a747275657d7d', 'a83777e82168583ef780a03399be5cda2aa2423d29ef278513c953f69060a6e4', 1767605400, NULL, 'open', NULL, 5),
	('req_eff89e1785a64a66801e', 7, 'acme', 'doubt', '/wire#0', 'in_doubt', '\x7b22746f6f6c223a2277697265222c2261726773223a7b226163636f756e74223a224e4f2d3933222c22616d6f756e74223a7b2224646563696d616c223a2237352e3030227d7d2c226b6579223a223931396136656263643038326438653436643734323230353331363333386666222c22726561736f6e223a226974206973206e6f74206b6e6f776e207768657468657220746869732068617070656e65643a20436f6e6e656374696f6e4572726f723a20746865206c696e652064726f70706564222c22736368656d61223a7b2274797065223a22737472696e67227d7d', '50bc3018d69c6d9cac02606707c8988245847288c3064795bf665378735b7812', 1767605400, NULL, 'open', NULL, 6),
	('req_acf109e4213b4973b1d6', 12, 'acme', 'turn-2', '/assistant#0/refund#0', 'approval', '\x7b22746f6f6c223a22726566756e64222c2276657273696f6e223a2231222c2261726773223a7b22696e766f6963655f6964223a22494e562d3130222c22616d6f756e74223a7b2224646563696d616c223a223130302e3030227d7d2c22726561736f6e223a2261626f766520746865206175746f6d61746963206c696d6974227d', '84858889e9aeff1ee22fdd34c664d67cae68c9723d9a106d3302b2a38cd53c63', 1767605400, NULL, 'open', NULL, 7);
INSERT INTO corridor.runs VALUES
	('acme', 'approval', 'support', 1767605400, 1767605400, NULL, 'waiting', 'waiting for approval of refund(invoice_id=INV-2, amount="900.50") [req_36391c191179425a965d]', '{"steps": 3, "input_tokens": 569, "output_tokens": 57, "usd": 0.002562, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 13, '\xeabc7cd736afb9e55f9827ef3bc3ddb6b8b35eecfee4dc0b1b67b14e8a12a1ae', 1),
	('globex', 'approval', 'support', 1767605400, 1767605400, NULL, 'waiting', 'waiting for approval of refund(invoice_id=INV-2, amount="900.50") [req_beabe13716014116bd92]', '{"steps": 3, "input_tokens": 566, "output_tokens": 57, "usd": 0.002553, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 13, '\x0fb958334420f910f134e11ac6ba48904bda1ade3261c93ed54aea1b722bff63', 2),
	('acme', 'question', 'survey', 1767605400, 1767605400, NULL, 'waiting', 'waiting for an answer to ''What share is owed?'' [req_99a1446f75864ac6af55]', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 11, '\x143d263ddd7b2a6c7513bbe7c721bcc5eeb0c239371a97954e6f1a90b463f974', 3),
	('globex', 'sleep', 'reminder', 1767605400, 1767605400, NULL, 'waiting', 'waiting for the time 2026-02-04T09:30:00+00:00', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, 1770197400, 5, '\xfc51e9137fb0e0f07a5f8aafd97ae251953ff9fcb10cc7abf10cf82250fe9d54', 4),
	('acme', 'graph', 'triage', 1767605400, 1767605400, NULL, 'waiting', 'waiting for an answer to ''How does this customer stand?'' [req_61fa483cb08b4ebabb34]', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 23, '\x3711f6d238460bce3abd9cc04e0a7080912eb52a93e145e15d5fbeaf5d28a1d1', 5),
	('globex', 'plan', 'desk', 1767605400, 1767605400, NULL, 'waiting', 'waiting for approval of ''desk has a plan: look: get_invoice(invoice_id=INV-8); pay: refund(invoice_id=INV-8, amount=$look.amount)'' [req_ddc4271de2b14859a049]', '{"steps": 1, "input_tokens": 778, "output_tokens": 57, "usd": 0.003189, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 7, '\x2402274bed7888a95653a49ce6e72e8f73bb0dae3411d38f59a7f5ef2e530160', 6),
	('acme', 'doubt', 'transfer', 1767605400, 1767605400, NULL, 'waiting', 'waiting for a person to check on wire(account=NO-93, amount="75.00") [req_eff89e1785a64a66801e]', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 7, '\x681ae1a573045b5da177311dc36f9e801aa880fc37ee172f6147ae19d24f02b0', 7),
	('globex', 'budget', 'digger', 1767605400, 1767605400, NULL, 'gave_up', 'the budget of 2 steps does not cover another model call (2 spent)', '{"steps": 2, "input_tokens": 170, "output_tokens": 32, "usd": 0.00099, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 7, '\x1ed2ae9aba0339be85065707790e2f721980c8d291479f0cc1095f41323dd09e', 8),
	('acme', 'done', 'pay', 1767605400, 1767605400, NULL, 'done', '', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 6, '\xeb0edce63a7ce29a45d93a11c59341ffd2c800ed2acb2a49d25de3d47f0666da', 9),
	('acme', 'fact', 'profile', 1767605400, 1767605400, NULL, 'done', '', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 3, '\x54c08160d7c8c7029b7fcdb8c8781fa6322a29a26d5650eaa38ac3becd73c2f8', 10),
	('acme', 'turn-1', 'chat', 1767605400, 1767605400, NULL, 'done', '', '{"steps": 1, "input_tokens": 540, "output_tokens": 6, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 11, '\x1fe4ebdc9c0fdc4e0d9563b794f9b26e769567639eec5896962399de417ba8d6', 11),
	('acme', 'turn-2', 'chat', 1767605400, 1767605400, NULL, 'waiting', 'waiting for approval of refund(invoice_id=INV-10, amount="100.00") [req_acf109e4213b4973b1d6]', '{"steps": 1, "input_tokens": 555, "output_tokens": 21, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 11, '\xca48702d3d329bd0d53200e19c68367fe24680ec863edda48c0c5fe03bceca40', 12),
	('acme', 'turn-3', 'chat', 1767605400, 1767605400, NULL, 'waiting', 'waiting for its turn in the conversation ''chat'', behind the run ''turn-2''', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 4, '\xccb145396a36864212f8ba3f913eba272bd009b577cf8b94d18a7ac33f16dae8', 13);
INSERT INTO corridor.writes VALUES
	('acme', 'c60b78646b28a6e26658109d8af963f1', 2, 'done', 'approval', 'ccf7267ee1052fc5481d5c77640bcaf6f828341c836851794518a63777a78749', '1e74e730af174f99a4b61c13443c372c', 'elsewhere:1:1', 1767605465.0007162, 1, '\x7b22696e766f6963655f6964223a22494e562d31222c22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c2270616964223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c2270726f6f66223a7b22246279746573223a2263484a766232593d227d7d'),
	('globex', 'b1c6b791b66cef520db18629e763871f', 2, 'done', 'approval', 'ccf7267ee1052fc5481d5c77640bcaf6f828341c836851794518a63777a78749', 'ecdc4cad1cb8416ea535de28a206bd15', 'elsewhere:1:1', 1767605465.0003223, 1, '\x7b22696e766f6963655f6964223a22494e562d31222c22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c2270616964223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c2270726f6f66223a7b22246279746573223a2263484a766232593d227d7d'),
	('acme', '33a71ad13c38c6246797845449aed5bd', 2, 'done', 'question', '673322f1ad2bc09a31e052210ae7e8cedf1a6051eccf315a2848e17c42cd2865', 'e769d4fe5c1645148b832a84f21cb11f', 'elsewhere:1:1', 1767605465.0013149, 1, '\x7b22696e766f6963655f6964223a22494e562d33222c22616d6f756e74223a7b2224646563696d616c223a22332e3330227d2c2270616964223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c2270726f6f66223a7b22246279746573223a2263484a766232593d227d7d'),
	('acme', '919a6ebcd082d8e46d742205316338ff', 1, 'pending', 'doubt', 'f173ee6bde6d00b10d293b59e39125a770ec70c9ec81dae9cb283bd85fa7c58a', '55010ed40adc443d9ab906aaf67e35db', 'elsewhere:1:1', 1767605465.0003853, 1, NULL),
	('acme', '399721afc6d1949c2c4fd64f0c3f4241', 2, 'done', 'done', 'abff127f13baa4f20ba6b27f58d780e1c694f816a66a671ff788c15ae7580206', '1760d098833e46ada2935970d38d04fb', 'elsewhere:1:1', 1767605465.0003195, 1, '\x7b22696e766f6963655f6964223a22494e562d39222c22616d6f756e74223a7b2224646563696d616c223a22392e3930227d2c2270616964223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c2270726f6f66223a7b22246279746573223a2263484a766232593d227d7d');
SELECT pg_catalog.setval('corridor.entity_tickets_number_seq', 3, true);
SELECT pg_catalog.setval('corridor.entity_turns_number_seq', 3, true);
SELECT pg_catalog.setval('corridor.inbox_number_seq', 1, false);
SELECT pg_catalog.setval('corridor.live_number_seq', 1, false);
SELECT pg_catalog.setval('corridor.memory_evidence_number_seq', 1, false);
SELECT pg_catalog.setval('corridor.memory_facts_number_seq', 1, true);
SELECT pg_catalog.setval('corridor.memory_vectors_number_seq', 1, false);
SELECT pg_catalog.setval('corridor.requests_rowid_seq', 7, true);
SELECT pg_catalog.setval('corridor.runs_number_seq', 13, true);
SELECT pg_catalog.setval('corridor.wake_ups', 31, true);
ALTER TABLE ONLY corridor.api_keys
    ADD CONSTRAINT api_keys_hash_key UNIQUE (hash);
ALTER TABLE ONLY corridor.api_keys
    ADD CONSTRAINT api_keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY corridor.console_sessions
    ADD CONSTRAINT console_sessions_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY corridor.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (id);
ALTER TABLE ONLY corridor.entity_runs
    ADD CONSTRAINT entity_runs_pkey PRIMARY KEY (run, entity);
ALTER TABLE ONLY corridor.entity_summaries
    ADD CONSTRAINT entity_summaries_pkey PRIMARY KEY (thread, through);
ALTER TABLE ONLY corridor.entity_tickets
    ADD CONSTRAINT entity_tickets_pkey PRIMARY KEY (number);
ALTER TABLE ONLY corridor.entity_tickets
    ADD CONSTRAINT entity_tickets_run_scope_key UNIQUE (run, scope);
ALTER TABLE ONLY corridor.entity_turns
    ADD CONSTRAINT entity_turns_pkey PRIMARY KEY (number);
ALTER TABLE ONLY corridor.entity_turns
    ADD CONSTRAINT entity_turns_run_scope_key UNIQUE (run, scope);
ALTER TABLE ONLY corridor.events
    ADD CONSTRAINT events_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY corridor.inbox
    ADD CONSTRAINT inbox_pkey PRIMARY KEY (number);
ALTER TABLE ONLY corridor.live
    ADD CONSTRAINT live_pkey PRIMARY KEY (run, number);
ALTER TABLE ONLY corridor.memory_changes
    ADD CONSTRAINT memory_changes_pkey PRIMARY KEY (run, path);
ALTER TABLE ONLY corridor.memory_evidence
    ADD CONSTRAINT memory_evidence_pkey PRIMARY KEY (number);
ALTER TABLE ONLY corridor.memory_evidence
    ADD CONSTRAINT memory_evidence_tenant_entity_id_key UNIQUE (tenant, entity, id);
ALTER TABLE ONLY corridor.memory_facts
    ADD CONSTRAINT memory_facts_pkey PRIMARY KEY (number);
ALTER TABLE ONLY corridor.memory_facts
    ADD CONSTRAINT memory_facts_shelf_id_key UNIQUE (shelf, id);
ALTER TABLE ONLY corridor.memory_sightings
    ADD CONSTRAINT memory_sightings_pkey PRIMARY KEY (tenant, entity, lesson, run);
ALTER TABLE ONLY corridor.memory_vectors
    ADD CONSTRAINT memory_vectors_fact_key UNIQUE (fact);
ALTER TABLE ONLY corridor.memory_vectors
    ADD CONSTRAINT memory_vectors_pkey PRIMARY KEY (number);
ALTER TABLE ONLY corridor.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (run);
ALTER TABLE ONLY corridor.receipts
    ADD CONSTRAINT receipts_pkey PRIMARY KEY (lane);
ALTER TABLE ONLY corridor.requests
    ADD CONSTRAINT requests_pkey PRIMARY KEY (id);
ALTER TABLE ONLY corridor.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (number);
ALTER TABLE ONLY corridor.runs
    ADD CONSTRAINT runs_tenant_id_key UNIQUE (tenant, id);
ALTER TABLE ONLY corridor.trust_log
    ADD CONSTRAINT trust_log_pkey PRIMARY KEY (tenant, name, number);
ALTER TABLE ONLY corridor.trust_log
    ADD CONSTRAINT trust_log_tenant_name_request_key UNIQUE (tenant, name, request);
ALTER TABLE ONLY corridor.trust_watches
    ADD CONSTRAINT trust_watches_pkey PRIMARY KEY (tenant, name, run, path);
ALTER TABLE ONLY corridor.watches
    ADD CONSTRAINT watches_pkey PRIMARY KEY (tenant, id);
ALTER TABLE ONLY corridor.webhooks
    ADD CONSTRAINT webhooks_pkey PRIMARY KEY (id);
ALTER TABLE ONLY corridor.writes
    ADD CONSTRAINT writes_pkey PRIMARY KEY (tenant, key);
CREATE INDEX deliveries_due ON corridor.deliveries USING btree (webhook, due_at);
CREATE INDEX entity_runs_by_entity ON corridor.entity_runs USING btree (tenant, entity);
CREATE INDEX entity_tickets_in_line ON corridor.entity_tickets USING btree (thread, held DESC, place, number);
CREATE INDEX entity_turns_by_entity ON corridor.entity_turns USING btree (tenant, entity);
CREATE INDEX entity_turns_in_order ON corridor.entity_turns USING btree (thread, number, tokens, state);
CREATE INDEX inbox_by_run ON corridor.inbox USING btree (run);
CREATE INDEX memory_evidence_by_run ON corridor.memory_evidence USING btree (run);
CREATE INDEX memory_facts_by_entity ON corridor.memory_facts USING btree (tenant, entity, number);
CREATE INDEX memory_facts_by_expiry ON corridor.memory_facts USING btree (shelf, until);
CREATE INDEX memory_facts_by_kind ON corridor.memory_facts USING btree (shelf, kind, number);
CREATE INDEX memory_facts_by_model ON corridor.memory_facts USING btree (shelf, model);
CREATE INDEX memory_facts_by_run ON corridor.memory_facts USING btree (run);
CREATE INDEX memory_facts_by_word ON corridor.memory_facts USING gin (search);
CREATE INDEX memory_sightings_by_run ON corridor.memory_sightings USING btree (run);
CREATE INDEX memory_vectors_by_shelf ON corridor.memory_vectors USING btree (shelf, model, number);
CREATE INDEX outbox_unsent ON corridor.outbox USING btree (flow, run) WHERE (raised > sent);
CREATE INDEX requests_by_run ON corridor.requests USING btree (run);
CREATE INDEX requests_open ON corridor.requests USING btree (tenant, created_at) WHERE (state = 'open'::text);
CREATE INDEX runs_by_status ON corridor.runs USING btree (tenant, status, number);
CREATE INDEX runs_by_tenant ON corridor.runs USING btree (tenant, number);
CREATE INDEX runs_due ON corridor.runs USING btree (wake_at) WHERE (wake_at IS NOT NULL);
CREATE INDEX runs_forked ON corridor.runs USING btree (tenant, parent, number) WHERE (parent IS NOT NULL);
CREATE INDEX runs_owned ON corridor.runs USING btree (owner) WHERE (owner IS NOT NULL);
CREATE TRIGGER entity_run_ended AFTER UPDATE OF status ON corridor.runs FOR EACH ROW WHEN ((new.status = ANY (ARRAY['done'::text, 'gave_up'::text, 'failed'::text, 'cancelled'::text]))) EXECUTE FUNCTION corridor.entity_run_ended();
CREATE TRIGGER entity_ticket_gone AFTER DELETE ON corridor.entity_tickets FOR EACH ROW EXECUTE FUNCTION corridor.entity_ticket_gone();
CREATE TRIGGER evidence_changed BEFORE UPDATE ON corridor.memory_evidence FOR EACH STATEMENT EXECUTE FUNCTION corridor.evidence_changed();
CREATE TRIGGER raise_outbox AFTER INSERT OR UPDATE OF wake_at ON corridor.runs FOR EACH ROW EXECUTE FUNCTION corridor.raise_outbox();
CREATE TRIGGER request_opened AFTER INSERT ON corridor.requests FOR EACH ROW EXECUTE FUNCTION corridor.request_opened();
CREATE TRIGGER run_stopped AFTER UPDATE OF status ON corridor.runs FOR EACH ROW WHEN (((new.status = ANY (ARRAY['done'::text, 'gave_up'::text, 'failed'::text, 'cancelled'::text, 'blocked'::text])) AND (new.status <> old.status))) EXECUTE FUNCTION corridor.run_stopped();
ALTER TABLE ONLY corridor.memory_vectors
    ADD CONSTRAINT memory_vectors_fact_fkey FOREIGN KEY (fact) REFERENCES corridor.memory_facts(number) ON DELETE CASCADE;
ALTER TABLE ONLY corridor.outbox
    ADD CONSTRAINT outbox_run_fkey FOREIGN KEY (run) REFERENCES corridor.runs(number) ON DELETE CASCADE;
