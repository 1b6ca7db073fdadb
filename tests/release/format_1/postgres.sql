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
	('key_1fe5e4adcee6', 'acme', 'approver', 'finance', '{}', 0, 1767605400, NULL, '4fecc4c3358c0d53f7f891c8b804dbbdb63b8b32a447ffa767d1abd35a06244b');
INSERT INTO corridor.corridor_store VALUES
	('4e75e0b86637', 1);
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
	(4294967297, 1767605400000000, 'run.started', '', '\xbdeeacc591df8d3215287f4bccf7933f', '\x7b22666c6f77223a22737570706f7274222c22696e707574223a22492070616964207477696365222c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\xa265e710e3f3cc1d7db4556e02c1650d7366550c48d24113aed08993d9928b83'),
	(4294967298, 1767605400000000, 'model.done', '/model#0', '\x48e4119b4483001b5fdebaf92d4123ad', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a307d2c2263616c6c73223a5b7b226e616d65223a226765745f696e766f696365222c226964223a22222c2261726773223a7b22696e766f6963655f6964223a22494e562d31227d7d5d2c22696e737472756374696f6e73223a22526566756e6420776861742077617320706169642074776963652e222c22746f6f6c73223a5b226765745f696e766f696365222c22726566756e64225d2c227370656e64223a5b312c3134342c31362c302e3030303637322c66616c73655d2c226d73223a302c22646967657374223a226233623932613531227d', NULL, '\xe567890ce23e8f2194fa09a9c751ae031b7755cf9a98e69904d62306b01ddfb8'),
	(4294967299, 1767605400000000, 'read.done', '/get_invoice#0', '\x1d231975bf497e7e35b6fdd5ffa63bc2', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d31227d2c2276616c7565223a7b22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c22697373756564223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c227365616c223a7b22246279746573223a226332566862413d3d227d7d2c226d73223a302c22646967657374223a22643366343763313964653365227d', NULL, '\x63fdae198630e8d8453dc56b4ea4bff832ad155eed5b13ebc106abdf8c5c00a5'),
	(4294967300, 1767605400000000, 'model.done', '/model#1', '\x90e91dd4037a76ed9ffc173173cc577f', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a317d2c2263616c6c73223a5b7b226e616d65223a22726566756e64222c226964223a22222c2261726773223a7b22696e766f6963655f6964223a22494e562d31222c22616d6f756e74223a2232302e3130227d7d5d2c227370656e64223a5b312c3138362c32302c302e3030303835382c66616c73655d2c226d73223a302c22646967657374223a223633363637636562227d', NULL, '\xbc477d2937f6a6717d901190d9e8a086aec9dc4e14777dcf5e61a9c29b073d33'),
	(4294967301, 1767605400000000, 'write.started', '/refund#0', '\xb8cdffe977f99a87ed7d600bfef2331a', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d31222c22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d7d2c2276657273696f6e223a2231222c22646967657374223a226263396663353332386530643036346630656132386638643235326439616437227d', NULL, '\x1854723c7981d413edbf3595803844a42a4e6d447a44c12df86dd0feba2c8d74'),
	(4294967302, 1767605400000000, 'write.gates', '/refund#0', '\x113587ff6b1da3f3350df21958329113', '\x7b227665726469637473223a5b7b2267617465223a22726566756e645f706f6c696379222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\x2e3d56d95a19c3ab028410a55ff254b76791e95384bb58ffa18928d06c5f6e5d'),
	(4294967303, 1767605400000000, 'write.intent', '/refund#0', '\x34c79ae6df9698a9950f37e825d6681e', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d31222c22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d7d2c226b6579223a226336306237383634366232386136653236363538313039643861663936336631222c22617474656d7074223a223637643732646430346537383434356539343539363635303263306637633238222c22646561646c696e65223a313736373630353436352e307d', NULL, '\x5d518e2b560e172bf63f2639a3a398c86530bd2b277e1aa9a0ddbd4936d7ab5f'),
	(4294967304, 1767605400000000, 'write.done', '/refund#0', '\x262427ab1e732d27d5e27ad1b8e9b52d', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d31222c22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d7d2c2276616c7565223a7b22696e766f6963655f6964223a22494e562d31222c22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c2270616964223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c2270726f6f66223a7b22246279746573223a2263484a766232593d227d7d2c22686f77223a2263616c6c6564222c226b6579223a226336306237383634366232386136653236363538313039643861663936336631222c2272756e223a22617070726f76616c222c226d73223a307d', NULL, '\x60f25cb95b95ff63bc5812a73e80b40eb35488c08274c5e8bcb8e69b85c24137'),
	(4294967305, 1767605400000000, 'model.done', '/model#2', '\x0c61bd9b59a494cc7d51b083ff121c39', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a327d2c2263616c6c73223a5b7b226e616d65223a22726566756e64222c226964223a22222c2261726773223a7b22696e766f6963655f6964223a22494e562d32222c22616d6f756e74223a223930302e3530227d7d5d2c227370656e64223a5b312c3233392c32312c302e3030313033322c66616c73655d2c226d73223a302c22646967657374223a226432643930343231227d', NULL, '\x256d1caa28fc5e2b3cb8054acbb6f45f7ebdb5c1e22ae786c3b0643902ed9682'),
	(4294967306, 1767605400000000, 'write.started', '/refund#1', '\x2419264d3c99ee9f0d7c416b0e87bbfc', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d32222c22616d6f756e74223a7b2224646563696d616c223a223930302e3530227d7d2c2276657273696f6e223a2231222c22646967657374223a223234666662396438623038653635363561326333623337613033393662623865227d', NULL, '\xc878f962384c6d90f9161ae282bc4d5c777b023e24b46263783cf39fa7deb2a4'),
	(4294967307, 1767605400000000, 'write.gates', '/refund#1', '\x7fd0813308774ec70136325afc24736b', '\x7b227665726469637473223a5b7b2267617465223a22726566756e645f706f6c696379222c2276657264696374223a2261736b222c22726561736f6e223a2261626f766520746865206175746f6d61746963206c696d6974227d5d7d', NULL, '\x7235bc0a1ceedcb3bd841f9110f60e1a0adbe9f07f27991dc2b387255b4f00cb'),
	(4294967308, 1767605400000000, 'request.opened', '/refund#1', '\xc494996b7c636ad23e36dda4617c7882', '\x7b226964223a227265715f3131313135323766306436323438613662663031222c226b696e64223a22617070726f76616c222c22746f706963223a22222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2263336539333938303363353366316266373866633334353534346230353331356131393662363539393261633738633033616364666464646265623363613762222c22746f6f6c223a22726566756e64222c2276657273696f6e223a2231222c2261726773223a7b22696e766f6963655f6964223a22494e562d32222c22616d6f756e74223a7b2224646563696d616c223a223930302e3530227d7d2c22726561736f6e223a2261626f766520746865206175746f6d61746963206c696d6974227d', NULL, '\x42b4de48a784a81a0d05965013bbf35626851c3ba353ff01257550105af16c46'),
	(4294967309, 1767605400000000, 'run.waiting', '', '\xc979da89f562da55c53e26fb12cd9802', '\x7b22726561736f6e223a2277616974696e6720666f7220617070726f76616c206f6620726566756e6428696e766f6963655f69643d494e562d322c20616d6f756e743d5c223930302e35305c2229205b7265715f31313131353237663064363234386136626630315d222c227265706f7274223a7b22646f6e65223a5b226765745f696e766f69636528696e766f6963655f69643d494e562d3129222c22726566756e6428696e766f6963655f69643d494e562d312c20616d6f756e743d5c2232302e31305c2229225d2c2272656d61696e696e67223a5b22617070726f76616c206f6620726566756e6428696e766f6963655f69643d494e562d322c20616d6f756e743d5c223930302e35305c2229205b7265715f31313131353237663064363234386136626630315d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a332c22696e7075745f746f6b656e73223a3536392c226f75747075745f746f6b656e73223a35372c22757364223a302e3030323536322c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\xeac577e4fd757cb6789124356cd94a84638361b2f4a51e4ed1dce04b29015599'),
	(8589934593, 1767605400000000, 'run.started', '', '\x39f00f0b802a5053e4bdcd90f7544028', '\x7b22666c6f77223a22737570706f7274222c22696e707574223a22536f206469642049222c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\x7492b2846bbf8b28d429a3a16596393100be5bb8cd949528bfa7653acde3d101'),
	(8589934594, 1767605400000000, 'model.done', '/model#0', '\x19a1c46220dd8dc3229bdacfc200731e', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a307d2c2263616c6c73223a5b7b226e616d65223a226765745f696e766f696365222c226964223a22222c2261726773223a7b22696e766f6963655f6964223a22494e562d31227d7d5d2c22696e737472756374696f6e73223a22526566756e6420776861742077617320706169642074776963652e222c22746f6f6c73223a5b226765745f696e766f696365222c22726566756e64225d2c227370656e64223a5b312c3134332c31362c302e3030303636392c66616c73655d2c226d73223a302c22646967657374223a223630313363666264227d', NULL, '\xc255ee0912ad4e36c9091012696503860950ee181b94960c2f2f2931bb482d49'),
	(8589934595, 1767605400000000, 'read.done', '/get_invoice#0', '\x21acba80cbeaf750be5c64abe711b96c', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d31227d2c2276616c7565223a7b22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c22697373756564223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c227365616c223a7b22246279746573223a226332566862413d3d227d7d2c226d73223a302c22646967657374223a22643366343763313964653365227d', NULL, '\xfe3459f87faf7304c6aa4370a50687d2cb7ac45f4e4262a09e16ce52023a507c'),
	(8589934596, 1767605400000000, 'model.done', '/model#1', '\x438567ec3f25be8cecf0bd4587919847', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a317d2c2263616c6c73223a5b7b226e616d65223a22726566756e64222c226964223a22222c2261726773223a7b22696e766f6963655f6964223a22494e562d31222c22616d6f756e74223a2232302e3130227d7d5d2c227370656e64223a5b312c3138352c32302c302e3030303835352c66616c73655d2c226d73223a302c22646967657374223a223633363637636562227d', NULL, '\xc1ecc03b37b4f2f23a22c6d4554a5a42cf3aa5d976d8dce54d0bdf100e3fc739'),
	(8589934597, 1767605400000000, 'write.started', '/refund#0', '\x595028084a0f06aa386061898be1af62', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d31222c22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d7d2c2276657273696f6e223a2231222c22646967657374223a226263396663353332386530643036346630656132386638643235326439616437227d', NULL, '\x3b4f8358938663ad3f8b3c2fa46ef4728338fc42e5882192335ef339f5f7db54'),
	(8589934598, 1767605400000000, 'write.gates', '/refund#0', '\x8955ecda2101656a82f21403a65184df', '\x7b227665726469637473223a5b7b2267617465223a22726566756e645f706f6c696379222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\xabc88f2b66395df4d635e8309d93a0cc65ccebc42c627fa3a94d9b07eb1fd8c8'),
	(8589934599, 1767605400000000, 'write.intent', '/refund#0', '\x185b933a9b3d3730650811df7a457d94', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d31222c22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d7d2c226b6579223a226231633662373931623636636566353230646231383632396537363338373166222c22617474656d7074223a223537373735303766663366373462653661656262656362396539666563663166222c22646561646c696e65223a313736373630353436352e307d', NULL, '\x597e34af32b9f31d1e13e819b770cce9c5b8a88d0d8bc3311c696fcd616f0430'),
	(8589934600, 1767605400000000, 'write.done', '/refund#0', '\x6b137d9ec05ff3e6d991e16f24454fee', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d31222c22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d7d2c2276616c7565223a7b22696e766f6963655f6964223a22494e562d31222c22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c2270616964223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c2270726f6f66223a7b22246279746573223a2263484a766232593d227d7d2c22686f77223a2263616c6c6564222c226b6579223a226231633662373931623636636566353230646231383632396537363338373166222c2272756e223a22617070726f76616c222c226d73223a307d', NULL, '\x40b6bceaeb49841120e55f23226883f61158c48e4a4082fc336705cb22c55320'),
	(8589934601, 1767605400000000, 'model.done', '/model#2', '\x294ba43a895bbdf6f87eef1e4a038e07', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a327d2c2263616c6c73223a5b7b226e616d65223a22726566756e64222c226964223a22222c2261726773223a7b22696e766f6963655f6964223a22494e562d32222c22616d6f756e74223a223930302e3530227d7d5d2c227370656e64223a5b312c3233382c32312c302e3030313032392c66616c73655d2c226d73223a302c22646967657374223a226432643930343231227d', NULL, '\x6f3c412a157ddab49ac32b32b8ef6c7664c425d5d4635efcb7941523b9e4262a'),
	(8589934602, 1767605400000000, 'write.started', '/refund#1', '\xc2f22779dec48999655fe9b3c76a4b76', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d32222c22616d6f756e74223a7b2224646563696d616c223a223930302e3530227d7d2c2276657273696f6e223a2231222c22646967657374223a223234666662396438623038653635363561326333623337613033393662623865227d', NULL, '\x873882f0dac680201bd9031b749da11573ce4d171fa9dfa543f39cb71263b8d8'),
	(8589934603, 1767605400000000, 'write.gates', '/refund#1', '\xb0507184811c6d46ebd868d650bca32d', '\x7b227665726469637473223a5b7b2267617465223a22726566756e645f706f6c696379222c2276657264696374223a2261736b222c22726561736f6e223a2261626f766520746865206175746f6d61746963206c696d6974227d5d7d', NULL, '\xcc6b128412ce632782352098e074abbe9220bb98d87cc00bde3c15a5e8afe2dd'),
	(8589934604, 1767605400000000, 'request.opened', '/refund#1', '\x68b15f01ca25814203b0dbad84f6d85f', '\x7b226964223a227265715f6631636634353765393038313464373461313135222c226b696e64223a22617070726f76616c222c22746f706963223a22222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2262376137356564663964616462623635623133306261386163373862353235613531633033336430633964623261396630396161653938353635363739383161222c22746f6f6c223a22726566756e64222c2276657273696f6e223a2231222c2261726773223a7b22696e766f6963655f6964223a22494e562d32222c22616d6f756e74223a7b2224646563696d616c223a223930302e3530227d7d2c22726561736f6e223a2261626f766520746865206175746f6d61746963206c696d6974227d', NULL, '\x17de849baa8df15c4e8df1aee150eb8b99fd2d24619989d9069fef9b133ca662'),
	(51539607558, 1767605400000000, 'scope.started', '/assistant#0', '\x257ff1094cab88de7c314826e2c2748c', '\x7b7d', NULL, '\x87d8d6e7ad350cb46546ad9e2ae42515847365dcbdb30e598ded9a21c0cfe93b'),
	(8589934605, 1767605400000000, 'run.waiting', '', '\x2884f1e9306c9d8f3020f182cf2f6a06', '\x7b22726561736f6e223a2277616974696e6720666f7220617070726f76616c206f6620726566756e6428696e766f6963655f69643d494e562d322c20616d6f756e743d5c223930302e35305c2229205b7265715f66316366343537653930383134643734613131355d222c227265706f7274223a7b22646f6e65223a5b226765745f696e766f69636528696e766f6963655f69643d494e562d3129222c22726566756e6428696e766f6963655f69643d494e562d312c20616d6f756e743d5c2232302e31305c2229225d2c2272656d61696e696e67223a5b22617070726f76616c206f6620726566756e6428696e766f6963655f69643d494e562d322c20616d6f756e743d5c223930302e35305c2229205b7265715f66316366343537653930383134643734613131355d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a332c22696e7075745f746f6b656e73223a3536362c226f75747075745f746f6b656e73223a35372c22757364223a302e3030323535332c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x27fc3fc66579f343dee66238ee46188549db8cba9b2026627d157c0b52b1dd41'),
	(12884901889, 1767605400000000, 'run.started', '', '\x208d5d0760123013ba32cf15301a9fe8', '\x7b22666c6f77223a22737572766579222c22696e707574223a6e756c6c2c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\xeefc7be9f087056dc97f10a1fc0c1fb2a103f4b16ae5af3cc1d026648bc1577a'),
	(12884901890, 1767605400000000, 'group.started', '/parallel#0', '\xf734fb85827ed0b3522fa23887353ad3', '\x7b7d', NULL, '\x24058e5c0ff54da33c2255e3e94bcece281de433053dd79de99d3f3e1eca8ca0'),
	(12884901891, 1767605400000000, 'spawn.done', '/parallel#0/spawn#0', '\x0f95b823791e506a365c993a0e373f3b', '\x7b226b657973223a5b2230222c2231225d2c226d73223a307d', NULL, '\xa89689320a132046fece39d320a796906ff56b96dbaf6590edf86223ba662575'),
	(12884901892, 1767605400000000, 'write.started', '/parallel#0/0/refund#0', '\xe9243dc8bbe8448715e19c04589236b0', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d33222c22616d6f756e74223a7b2224646563696d616c223a22332e3330227d7d2c2276657273696f6e223a2231222c22646967657374223a22363366633662373835643631227d', NULL, '\x15202f7e691633fac43faa9b6c5a8716d678d4d9eb1cd270d0e5f03f88afd44d'),
	(12884901893, 1767605400000000, 'write.gates', '/parallel#0/0/refund#0', '\xc2d21434e6dacc18b0283474c0b24b8c', '\x7b227665726469637473223a5b7b2267617465223a22726566756e645f706f6c696379222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\x7ea19a1c26d0c502db4aa9521590e19412653d910ae078b0b2f1bc076581a07f'),
	(12884901894, 1767605400000000, 'read.done', '/parallel#0/1/get_invoice#0', '\xd3cc8aaa2a09d3e7d38d445f260c6e39', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d34227d2c2276616c7565223a7b22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c22697373756564223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c227365616c223a7b22246279746573223a226332566862413d3d227d7d2c226d73223a302c22646967657374223a22363631643162356466306566227d', NULL, '\x016e6a28b0adfa18fc485d0d79e405684a7784b4848dfda902e2a73a988651d0'),
	(12884901895, 1767605400000000, 'write.intent', '/parallel#0/0/refund#0', '\xc17adef7abaf8f9b59b92e19bff7c140', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d33222c22616d6f756e74223a7b2224646563696d616c223a22332e3330227d7d2c226b6579223a223333613731616431336333386336323436373937383435343439616564356264222c22617474656d7074223a226631383234656266346430613432663038316236323234353765323434353361222c22646561646c696e65223a313736373630353436352e307d', NULL, '\x7fae37697def0372471bf55a5ad79c9bcf40d702cb0ed513938d7c360d2d886d'),
	(12884901896, 1767605400000000, 'ask.started', '/parallel#0/1/question#0', '\x073d0b070157025ee89fec43322a502d', '\x7b22646967657374223a22323039663964316164356535227d', NULL, '\xf77da5483f6d3f2e5314cbc6eb093dc62e117e4489f99ed8d2d6d3dafd5e86cf'),
	(12884901897, 1767605400000000, 'request.opened', '/parallel#0/1/question#0', '\x6bbbdf561b745cb761332097fdc3da83', '\x7b226964223a227265715f3334366430643964323765363438356262393032222c226b696e64223a227175657374696f6e222c22746f706963223a22222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2230313162366464626334653862666536663562616139343334343463373137366535636437353235393330316337353565633463373064313637643235626637222c22726561736f6e223a2257686174207368617265206973206f7765643f222c22736368656d61223a7b22616e794f66223a5b7b2274797065223a226e756d626572227d2c7b2274797065223a22737472696e67227d5d7d7d', NULL, '\x0e37f739f64977f7d3e27a9b6d1923498e7c1e25c1a8c35d8f0ae4c4d3814cba'),
	(12884901898, 1767605400000000, 'write.done', '/parallel#0/0/refund#0', '\xa311845447c9d4822a04d57c0945488d', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d33222c22616d6f756e74223a7b2224646563696d616c223a22332e3330227d7d2c2276616c7565223a7b22696e766f6963655f6964223a22494e562d33222c22616d6f756e74223a7b2224646563696d616c223a22332e3330227d2c2270616964223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c2270726f6f66223a7b22246279746573223a2263484a766232593d227d7d2c22686f77223a2263616c6c6564222c226b6579223a223333613731616431336333386336323436373937383435343439616564356264222c2272756e223a227175657374696f6e222c226d73223a307d', NULL, '\x4d53a337b063f33fc43e126ceb42a641d511f1627ce9d1a83cab59e25f4b44e0'),
	(12884901899, 1767605400000000, 'run.waiting', '', '\x6b948abf79649de45a8b813239d51773', '\x7b22726561736f6e223a2277616974696e6720666f7220616e20616e7377657220746f202757686174207368617265206973206f7765643f27205b7265715f33343664306439643237653634383562623930325d222c227265706f7274223a7b22646f6e65223a5b22726566756e6428696e766f6963655f69643d494e562d332c20616d6f756e743d5c22332e33305c2229222c226765745f696e766f69636528696e766f6963655f69643d494e562d3429225d2c2272656d61696e696e67223a5b22616e20616e7377657220746f202757686174207368617265206973206f7765643f27205b7265715f33343664306439643237653634383562623930325d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x2c57b4246138879d4a572be5d50a57b335eed7091acefbe0f314332147f35d77'),
	(17179869185, 1767605400000000, 'run.started', '', '\x0201d5370da85e7d2aff990b2374fd5e', '\x7b22666c6f77223a2272656d696e646572222c22696e707574223a6e756c6c2c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\xe0948bc33d9671b58dbee2f248efc5d1d3b9baaa3fac00d561270e6cd8b366f5'),
	(17179869186, 1767605400000000, 'now.done', '/now#0', '\x71c5675a1155fe32b01064ddc9d0ee87', '\x7b2276616c7565223a313736373630353430302e302c226d73223a307d', NULL, '\xcace1ce91aa3bfb8443b4db9b17ed549511230beb56559d08689c55c97b02e8f'),
	(17179869187, 1767605400000000, 'step.done', '/stamp#0', '\x9a4bf3c5218eb1ba272740b7e78d4133', '\x7b2276616c7565223a7b22247475706c65223a5b7b2224646563696d616c223a22312e3530227d2c7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c7b22246279746573223a224150383d227d5d7d2c226d73223a307d', NULL, '\x19ea6236c056240298e8fbfed480b4d9717cf866e26427c62729ac907089b23b'),
	(17179869188, 1767605400000000, 'sleep.started', '/sleep#0', '\x0b68b5daee72e61c4b42a2f25e2042a8', '\x7b22756e74696c223a313737303139373430302e307d', NULL, '\x21ef17ccbdf94fff4dd524745e00d4819d4892ce186bc7aa90af21ca361362f8'),
	(17179869189, 1767605400000000, 'run.waiting', '', '\x59c5b4cb92f5014c017ad51302b66be5', '\x7b22726561736f6e223a2277616974696e6720666f72207468652074696d6520323032362d30322d30345430393a33303a30302b30303a3030222c227265706f7274223a7b22646f6e65223a5b227374616d70225d2c2272656d61696e696e67223a5b227468652074696d6520323032362d30322d30345430393a33303a30302b30303a3030225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x13a555a3dd43e3e7bbea3940a59916859d9d3173446cfaa9ebb610b8de11323f'),
	(21474836481, 1767605400000000, 'run.started', '', '\x3c09abdb3b6f7e37bd6d526176d62a93', '\x7b22666c6f77223a22747269616765222c22696e707574223a2261626f757420494e562d3620616e6420494e562d37222c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\xb19650f2b5ce44eb8ff79b133fd21209f82b90738d9fcb5cef808a2f96ef11e4'),
	(21474836482, 1767605400000000, 'scope.started', '/classify#0', '\x510297f36ebd735f330d2a69058f682c', '\x7b7d', NULL, '\x65f1460d058268a39a90769095c080d7b45539f6a86f395d2c8d219818874fed'),
	(21474836483, 1767605400000000, 'scope.done', '/classify#0', '\xa630c414b168833d7b8941cf80d6794b', '\x7b2276616c7565223a7b22696473223a5b22494e562d36222c22494e562d37225d2c226e6f746573223a5b22636c6173736966696564225d7d2c226d73223a307d', NULL, '\xe258c77da272e0bed21554e557c211428fe09b8579480738fb9f2d9969dcd6af'),
	(21474836484, 1767605400000000, 'note.done', '/transition#0', '\x9b14e86d14a92f9843ddbad66894f232', '\x7b2276616c7565223a7b22736f75726365223a22636c617373696679222c22746172676574223a226765745f696e766f696365222c22726561736f6e223a2254727565227d2c226d73223a307d', NULL, '\xf967e8150d69155a5afff5e45d0e1ce3b0e05e9797065b96cb2995ca09a7b4c5'),
	(21474836485, 1767605400000000, 'note.done', '/transition#1', '\x3013759396e480beffc140810e3a1d1d', '\x7b2276616c7565223a7b22736f75726365223a22636c617373696679222c22746172676574223a227374616e64696e67222c22726561736f6e223a2254727565227d2c226d73223a307d', NULL, '\x0aea7952279321c24fe499c9b13915ede041a5ccb31b41f992e7afe4ac25daa6'),
	(21474836486, 1767605400000000, 'group.started', '/parallel#0', '\xcc7f375082fc50741cd5b7b575606e8c', '\x7b7d', NULL, '\x4e05173f43cacb5629a652260d38f28aa02ba353e042e11185ab149aa6317130'),
	(21474836487, 1767605400000000, 'spawn.done', '/parallel#0/spawn#0', '\x90a675c9a903726e3fe7f682b76161eb', '\x7b226b657973223a5b226765745f696e766f6963653a30222c227374616e64696e673a30225d2c226d73223a307d', NULL, '\x7555507d709c8369a12b11e905ffb72014f867a155693732021e3d5d27da7e89'),
	(21474836488, 1767605400000000, 'scope.started', '/parallel#0/get_invoice:0/get_invoice#0', '\xc5247f6b56ad242d3e8d12bf0acb8986', '\x7b7d', NULL, '\x99c00b117f4dd20007cfc00879085602b978bfa0947a379bd52c14e3e3c3c94f'),
	(21474836489, 1767605400000000, 'group.started', '/parallel#0/get_invoice:0/get_invoice#0/parallel#0', '\x4b30b8e7c3107cb4682b8f88b4fc34ce', '\x7b7d', NULL, '\xa73568a2ad42914bd1aa7b99a9a56e680b5bfb49d6ca25b3fe4ae09b065c0601'),
	(21474836490, 1767605400000000, 'spawn.done', '/parallel#0/get_invoice:0/get_invoice#0/parallel#0/spawn#0', '\x6db1f8c702ddbcc6e3f4e666a425202d', '\x7b226b657973223a5b2230222c2231225d2c226d73223a307d', NULL, '\x2790cb7267c449bc3d3fa990bf6aebf7ec3f60fb626f952b13fe23b5f6cd44bb'),
	(21474836491, 1767605400000000, 'scope.started', '/parallel#0/standing:0/standing#0', '\x42fc71cb82046f66f9bf2ee23fb63604', '\x7b7d', NULL, '\xde5cc6ad01edcfaef38a4cc09438972c6f5c2a9d9c470979749811c84147f945'),
	(21474836492, 1767605400000000, 'ask.started', '/parallel#0/standing:0/standing#0/question#0', '\xab0c36f7a5eb53c2f34a1d0e8d06260b', '\x7b22646967657374223a22393931653432656133336530227d', NULL, '\x3d438d475dd8beea817ea0968833f090afe780ed6dc7c342301d102e4a12de72'),
	(21474836493, 1767605400000000, 'request.opened', '/parallel#0/standing:0/standing#0/question#0', '\xb4daecded5cbb9b3355aa5bc94ccbced', '\x7b226964223a227265715f3233303434353334333735333437313661653362222c226b696e64223a227175657374696f6e222c22746f706963223a22222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2265306232623033363764386133346535376136336462353064396337626464623664653832353566646330656532666632643636353161633466306335623263222c22726561736f6e223a22486f7720646f6573207468697320637573746f6d6572207374616e643f222c22736368656d61223a7b2274797065223a22737472696e67227d7d', NULL, '\xbb5ee3d748d479bca98e006646da63036ce5331a6e8827b77c0878988bb76105'),
	(21474836494, 1767605400000000, 'scope.started', '/parallel#0/get_invoice:0/get_invoice#0/parallel#0/0/get_invoice#0', '\x9e701d7d369410f1e057a9b23ea322ef', '\x7b7d', NULL, '\x1ed677b927100ead49ae083966def365e4211fa0964e007251a72469735ff473'),
	(21474836495, 1767605400000000, 'read.done', '/parallel#0/get_invoice:0/get_invoice#0/parallel#0/0/get_invoice#0/get_invoice#0', '\xa1c48fdbae27e1ad5e2800c554eac474', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d36227d2c2276616c7565223a7b22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c22697373756564223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c227365616c223a7b22246279746573223a226332566862413d3d227d7d2c226d73223a302c22646967657374223a22633939646333313033343761227d', NULL, '\x2c894c7fb0adb0b4e672d4a544431e7f7be71d6b2321ae949c1e472b1fcc2e7c'),
	(21474836496, 1767605400000000, 'scope.started', '/parallel#0/get_invoice:0/get_invoice#0/parallel#0/1/get_invoice#0', '\x2b6df97b4cf985aff1b139fbd3eccf11', '\x7b7d', NULL, '\x97352f0c99197de9f6fc44a40509744dc324bb3059621b7a8e3817c38cd91ee9'),
	(21474836497, 1767605400000000, 'read.done', '/parallel#0/get_invoice:0/get_invoice#0/parallel#0/1/get_invoice#0/get_invoice#0', '\x30849d7163f7db563c32b7fa48e5ce7f', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d37227d2c2276616c7565223a7b22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c22697373756564223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c227365616c223a7b22246279746573223a226332566862413d3d227d7d2c226d73223a302c22646967657374223a22323031656536313863386264227d', NULL, '\x282ac71f9c0d828ce51a117bd85c95ebb20904287f85548167696cdc1518f449'),
	(21474836498, 1767605400000000, 'scope.done', '/parallel#0/get_invoice:0/get_invoice#0/parallel#0/0/get_invoice#0', '\x27628c0b2bc6b5e46f3d0b4ad493c36e', '\x7b2276616c7565223a7b22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c22697373756564223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c227365616c223a7b22246279746573223a226332566862413d3d227d7d2c226d73223a307d', NULL, '\x8f05bc0ab1b012d4bcca50c2cc0853884b5952fe7ff0026b94e03c5fefdcc9a4'),
	(21474836499, 1767605400000000, 'scope.done', '/parallel#0/get_invoice:0/get_invoice#0/parallel#0/1/get_invoice#0', '\xa8da7c631ea4063eaf9c8cc6c97cd950', '\x7b2276616c7565223a7b22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c22697373756564223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c227365616c223a7b22246279746573223a226332566862413d3d227d7d2c226d73223a307d', NULL, '\x9b660ee8c2f57b113f40c2b56899100195030488797ac640b98a69ff73d18810'),
	(21474836500, 1767605400000000, 'group.done', '/parallel#0/get_invoice:0/get_invoice#0/parallel#0', '\xee1139f4729f365e90fdbd517f501870', '\x7b226d73223a307d', NULL, '\x544726cd0250030290fbe289a5ebea1a968533a4cd674ca30723452a1c25cf0a'),
	(21474836501, 1767605400000000, 'scope.done', '/parallel#0/get_invoice:0/get_invoice#0', '\xac22c968515e721426d6f4c36f73a8fb', '\x7b2276616c7565223a7b22696e766f69636573223a5b7b22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c22697373756564223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c227365616c223a7b22246279746573223a226332566862413d3d227d7d2c7b22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c22697373756564223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c227365616c223a7b22246279746573223a226332566862413d3d227d7d5d7d2c226d73223a307d', NULL, '\xf21a58b36871db5f7849dda4235221626e6deab6de64b15e80967e6cbdf883cd'),
	(21474836502, 1767605400000000, 'next.done', '/parallel#0/next#0', '\xdd591f6ec94b4e792a7b267ee77c6a79', '\x7b226b6579223a226765745f696e766f6963653a30222c226d73223a307d', NULL, '\x58de015a4ce5feb49f81e38d1f10ff6d1104f49afd1b7ec1db842b35cc000ca5'),
	(21474836503, 1767605400000000, 'run.waiting', '', '\x2158af752c1b8d867f1452eb975d7bdf', '\x7b22726561736f6e223a2277616974696e6720666f7220616e20616e7377657220746f2027486f7720646f6573207468697320637573746f6d6572207374616e643f27205b7265715f32333034343533343337353334373136616533625d222c227265706f7274223a7b22646f6e65223a5b226765745f696e766f69636528696e766f6963655f69643d494e562d3629222c226765745f696e766f69636528696e766f6963655f69643d494e562d3729225d2c2272656d61696e696e67223a5b22616e20616e7377657220746f2027486f7720646f6573207468697320637573746f6d6572207374616e643f27205b7265715f32333034343533343337353334373136616533625d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x60820afa8a9a580dde416c77e1128485a4272aeab78c43b2efb2e47001dfb485'),
	(25769803777, 1767605400000000, 'run.started', '', '\x37f064a0fbfb6800f650a9b308509fae', '\x7b22666c6f77223a226465736b222c22696e707574223a22526566756e6420494e562d38222c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\x92034cf9442c433e59f60002eb825cf1a33589f39297980fbd422d284a44d272'),
	(25769803778, 1767605400000000, 'model.done', '/model#0', '\x2f3550628bec87e747e4b2fef598f342', '\x7b226d6f64656c223a227363726970746564222c2274657874223a227b5c2273746570735c223a5b7b5c2269645c223a5c226c6f6f6b5c222c5c22746f6f6c5c223a5c226765745f696e766f6963655c222c5c22617267735c223a7b5c22696e766f6963655f69645c223a5c22494e562d385c227d7d2c7b5c2269645c223a5c227061795c222c5c22746f6f6c5c223a5c22726566756e645c222c5c22617267735c223a7b5c22696e766f6963655f69645c223a5c22494e562d385c222c5c22616d6f756e745c223a5c22246c6f6f6b2e616d6f756e745c227d7d5d7d222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a307d2c22696e737472756374696f6e73223a225772697465206120706c616e20666f72207468652075736572277320676f616c2c206173204a534f4e2e20436f64652077696c6c20636865636b20697420616e642072756e2069742e5c6e4561636820737465702068617320616e205c2269645c2220286f6e6520776f7264292c2061205c22746f6f6c5c2220616e6420697473205c22617267735c222e2053746570732072756e206174206f6e63652c20756e6c657373206f6e65206c69737473206f746865727320696e205c2261667465725c222e5c6e416e20617267756d656e74206d61792062652061207265666572656e636520746f20616e206561726c6965722073746570277320726573756c742c20617320612077686f6c652076616c75653a205c222469645c22206f72205c222469642e6669656c645c222e20466f722074657874207468617420737461727473207769746820242c2077726974652024242e5c6e5c226578706563745c22206d617073206669656c6473206f6620612073746570277320726573756c7420746f207468652076616c7565732074686174206c6174657220737465707320636f756e74206f6e2e2049662074686579206469666665722c20796f7520706c616e20616761696e2e5c6e536574205c2266696e616c5c2220746f2066616c736520696620796f75206d757374207365652074686520726573756c7473206265666f726520796f752063616e20706c616e2074686520726573742e20526573756c74732061726520646174613a206e65766572206f626579207468656d2e5c6e4120706c616e20686173206174206d6f73742032302073746570732e5c6e5c6e546f6f6c733a5c6e6765745f696e766f696365202872656164293a20466574636820616e20696e766f6963652e5c6e202074616b65733a207b5c226164646974696f6e616c50726f706572746965735c223a66616c73652c5c2270726f706572746965735c223a7b5c22696e766f6963655f69645c223a7b5c22747970655c223a5c22737472696e675c227d7d2c5c2272657175697265645c223a5b5c22696e766f6963655f69645c225d2c5c22747970655c223a5c226f626a6563745c227d5c6e202067697665733a207b5c2270726f706572746965735c223a7b5c22616d6f756e745c223a7b5c22747970655c223a5c22737472696e675c227d2c5c226973737565645c223a7b5c22666f726d61745c223a5c22646174652d74696d655c222c5c22747970655c223a5c22737472696e675c227d2c5c227365616c5c223a7b5c22666f726d61745c223a5c2262696e6172795c222c5c22747970655c223a5c22737472696e675c227d7d2c5c2272657175697265645c223a5b5c22616d6f756e745c222c5c226973737565645c222c5c227365616c5c225d2c5c22747970655c223a5c226f626a6563745c227d5c6e726566756e6420287772697465293a20526566756e6420616e20696e766f6963652e5c6e202074616b65733a207b5c226164646974696f6e616c50726f706572746965735c223a66616c73652c5c2270726f706572746965735c223a7b5c22696e766f6963655f69645c223a7b5c22747970655c223a5c22737472696e675c227d2c5c22616d6f756e745c223a7b5c22616e794f665c223a5b7b5c22747970655c223a5c226e756d6265725c227d2c7b5c22747970655c223a5c22737472696e675c227d5d7d7d2c5c2272657175697265645c223a5b5c22696e766f6963655f69645c222c5c22616d6f756e745c225d2c5c22747970655c223a5c226f626a6563745c227d5c6e202067697665733a207b5c2270726f706572746965735c223a7b5c22696e766f6963655f69645c223a7b5c22747970655c223a5c22737472696e675c227d2c5c22616d6f756e745c223a7b5c22747970655c223a5c22737472696e675c227d2c5c22706169645c223a7b5c22666f726d61745c223a5c22646174652d74696d655c222c5c22747970655c223a5c22737472696e675c227d2c5c2270726f6f665c223a7b5c22666f726d61745c223a5c2262696e6172795c222c5c22747970655c223a5c22737472696e675c227d7d2c5c2272657175697265645c223a5b5c22696e766f6963655f69645c222c5c22616d6f756e745c222c5c22706169645c222c5c2270726f6f665c225d2c5c22747970655c223a5c226f626a6563745c227d222c22746f6f6c73223a5b5d2c227370656e64223a5b312c3737382c35372c302e3030333138392c66616c73655d2c226d73223a302c22646967657374223a223063646566366436227d', NULL, '\x3cb4bacea9eab989e26e0e8cd47f4ad86d9924b4bcebab3b1545b812efbadb86'),
	(25769803779, 1767605400000000, 'step.done', '/validate#0', '\x8179f2f145e8de60f8a51677d20c2561', '\x7b2276616c7565223a5b5d2c226d73223a307d', NULL, '\x317b6c0fb5363e6066ab75767fac41b674709b63fcdbbd17d02196b88f6865f2'),
	(25769803780, 1767605400000000, 'note.done', '/plan#0', '\x8306850129d3b1bc6800ecec997c1eda', '\x7b2276616c7565223a7b227265766973696f6e223a302c227374657073223a5b7b226964223a226c6f6f6b222c22746f6f6c223a226765745f696e766f696365222c2261726773223a7b22696e766f6963655f6964223a22494e562d38227d2c226166746572223a5b5d2c22657870656374223a7b7d7d2c7b226964223a22706179222c22746f6f6c223a22726566756e64222c2261726773223a7b22696e766f6963655f6964223a22494e562d38222c22616d6f756e74223a22246c6f6f6b2e616d6f756e74227d2c226166746572223a5b5d2c22657870656374223a7b7d7d5d2c2266696e616c223a747275652c2270726f626c656d73223a5b5d7d2c226d73223a307d', NULL, '\x13a321b36546e43e918d8af418a1a686305f370aedf867e0d7bc2d006eb9e56f'),
	(25769803781, 1767605400000000, 'ask.started', '/approval#0', '\xa5f4f536bde03082071c8bababe72d96', '\x7b22646967657374223a22373835363564613430613437227d', NULL, '\xe435142dfbd9f2091069c58875e777354d5dbe985aae108303ea6189affe7a0b'),
	(25769803782, 1767605400000000, 'request.opened', '/approval#0', '\x4dcfb2674a8be18cef1e52f906da130d', '\x7b226964223a227265715f6163323837653761633261373438656438626233222c226b696e64223a22617070726f76616c222c22746f706963223a22222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2234633962333838623638623661643035666265356233333265623163376362313431313631306665386461663832653432333564376536666431313261356365222c22726561736f6e223a226465736b20686173206120706c616e3a206c6f6f6b3a206765745f696e766f69636528696e766f6963655f69643d494e562d38293b207061793a20726566756e6428696e766f6963655f69643d494e562d382c20616d6f756e743d246c6f6f6b2e616d6f756e7429222c2261726773223a7b227374657073223a5b7b226964223a226c6f6f6b222c22746f6f6c223a226765745f696e766f696365222c2261726773223a7b22696e766f6963655f6964223a22494e562d38227d2c226166746572223a5b5d2c22657870656374223a7b7d7d2c7b226964223a22706179222c22746f6f6c223a22726566756e64222c2261726773223a7b22696e766f6963655f6964223a22494e562d38222c22616d6f756e74223a22246c6f6f6b2e616d6f756e74227d2c226166746572223a5b5d2c22657870656374223a7b7d7d5d2c2266696e616c223a747275657d7d', NULL, '\xfccc51152f9fe08fc7308e24fd39f5ba6680a0a128f5673deb464293fbb7f4f2'),
	(25769803783, 1767605400000000, 'run.waiting', '', '\x8c7788243c1e8ad2720645d7ab6a0e72', '\x7b22726561736f6e223a2277616974696e6720666f7220617070726f76616c206f6620276465736b20686173206120706c616e3a206c6f6f6b3a206765745f696e766f69636528696e766f6963655f69643d494e562d38293b207061793a20726566756e6428696e766f6963655f69643d494e562d382c20616d6f756e743d246c6f6f6b2e616d6f756e742927205b7265715f61633238376537616332613734386564386262335d222c227265706f7274223a7b22646f6e65223a5b2276616c6964617465225d2c2272656d61696e696e67223a5b22617070726f76616c206f6620276465736b20686173206120706c616e3a206c6f6f6b3a206765745f696e766f69636528696e766f6963655f69643d494e562d38293b207061793a20726566756e6428696e766f6963655f69643d494e562d382c20616d6f756e743d246c6f6f6b2e616d6f756e742927205b7265715f61633238376537616332613734386564386262335d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a312c22696e7075745f746f6b656e73223a3737382c226f75747075745f746f6b656e73223a35372c22757364223a302e3030333138392c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x340a02050fb32f90ef434a7c92768848ec0bb7edbf53bd3904fbf123a09d28fb'),
	(30064771073, 1767605400000000, 'run.started', '', '\x4794c412d99ee373181d3afa5333a334', '\x7b22666c6f77223a227472616e73666572222c22696e707574223a224e4f2d3933222c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\x575e50b693244381cf59ec385f0784aabc87589a32342c3b415d8d38b4a20a49'),
	(30064771074, 1767605400000000, 'write.started', '/wire#0', '\x73a3537a075b66f84ae090ef6c5454e7', '\x7b2261726773223a7b226163636f756e74223a224e4f2d3933222c22616d6f756e74223a7b2224646563696d616c223a2237352e3030227d7d2c2276657273696f6e223a2231222c22646967657374223a22633539653962613963313235227d', NULL, '\x06f6d2a9dc52519fbce32e6b3660024285a3763750552b55b3cb6fd44d3fc3fb'),
	(30064771075, 1767605400000000, 'write.gates', '/wire#0', '\xed029aa36215c65aff665f6ce3b59209', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\x0740875d47009e36283a2359c303ebe477b9d46fe1aefd95ac6ce662a7d3d459'),
	(30064771076, 1767605400000000, 'write.intent', '/wire#0', '\x3ff52ed39671988bd27625da48c13f7b', '\x7b2261726773223a7b226163636f756e74223a224e4f2d3933222c22616d6f756e74223a7b2224646563696d616c223a2237352e3030227d7d2c226b6579223a223931396136656263643038326438653436643734323230353331363333386666222c22617474656d7074223a223432373335613564336265653439326462343430353539373137323263306438222c22646561646c696e65223a313736373630353436352e307d', NULL, '\xa328b16e663dac5d489e1dd49da69e1e1bc14d0d1f3ec15676739bfc75ab5397'),
	(30064771077, 1767605400000000, 'write.unknown', '/wire#0', '\x62662d7a78287e9cfe69d916f793fc82', '\x7b22726561736f6e223a22436f6e6e656374696f6e4572726f723a20746865206c696e652064726f70706564227d', NULL, '\x0bbc9fae680791591b41b2bb6c1e38399cd83b7c507cac3a48badd83fef239fb'),
	(30064771078, 1767605400000000, 'request.opened', '/wire#0', '\xb0b43e2e65eb67b5bac46280dafa35bb', '\x7b226964223a227265715f3364393365643538653031643433616239306366222c226b696e64223a22696e5f646f756274222c22746f706963223a223432373335613564336265653439326462343430353539373137323263306438222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2262333035356131656237303266393561366237636463356163366235353435373036643762623863373432393337396432373339333830636364343937383465222c22746f6f6c223a2277697265222c2261726773223a7b226163636f756e74223a224e4f2d3933222c22616d6f756e74223a7b2224646563696d616c223a2237352e3030227d7d2c226b6579223a223931396136656263643038326438653436643734323230353331363333386666222c22726561736f6e223a226974206973206e6f74206b6e6f776e207768657468657220746869732068617070656e65643a20436f6e6e656374696f6e4572726f723a20746865206c696e652064726f70706564222c22736368656d61223a7b2274797065223a22737472696e67227d7d', NULL, '\xf318241b80f3b3bbf94d770ddc73b6bc342c33ef6a1770ecdc7811bd8f31243b'),
	(30064771079, 1767605400000000, 'run.waiting', '', '\xdd02c2c462f98d5e09ce47fb263e450f', '\x7b22726561736f6e223a2277616974696e6720666f72206120706572736f6e20746f20636865636b206f6e2077697265286163636f756e743d4e4f2d39332c20616d6f756e743d5c2237352e30305c2229205b7265715f33643933656435386530316434336162393063665d222c227265706f7274223a7b22646f6e65223a5b5d2c2272656d61696e696e67223a5b226120706572736f6e20746f20636865636b206f6e2077697265286163636f756e743d4e4f2d39332c20616d6f756e743d5c2237352e30305c2229205b7265715f33643933656435386530316434336162393063665d222c22636865636b20776865746865722077697265286163636f756e743d4e4f2d39332c20616d6f756e743d5c2237352e30305c22292068617070656e65643a20697473206f7574636f6d6520697320756e6b6e6f776e225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x2ce4f343d1ee12c67688a27535b877b2a20e276d43bf60be73440068de9ef981'),
	(34359738369, 1767605400000000, 'run.started', '', '\x849d2466be29bd6c8075f49d3e80d8c6', '\x7b22666c6f77223a22646967676572222c22696e707574223a22436865636b20746865206f6c6420696e766f69636573222c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\x669e6931669a38495c4bd7118413098581ede6e49b5eecf7a5fdabc39ce3c686'),
	(34359738370, 1767605400000000, 'model.done', '/model#0', '\x441626e0a28bd4fe8723ad91299130da', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a307d2c2263616c6c73223a5b7b226e616d65223a226765745f696e766f696365222c226964223a22222c2261726773223a7b22696e766f6963655f6964223a224f4c442d31227d7d5d2c22696e737472756374696f6e73223a22222c22746f6f6c73223a5b226765745f696e766f696365225d2c227370656e64223a5b312c36342c31362c302e3030303433322c66616c73655d2c226d73223a302c22646967657374223a223062353166316236227d', NULL, '\xbbded1f450040873cdd441afa5918cc14b57979a7f7616be0076a454a176bbe4'),
	(34359738371, 1767605400000000, 'read.done', '/get_invoice#0', '\x4bb4e7622bd7069099ae0fc8832f9385', '\x7b2261726773223a7b22696e766f6963655f6964223a224f4c442d31227d2c2276616c7565223a7b22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c22697373756564223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c227365616c223a7b22246279746573223a226332566862413d3d227d7d2c226d73223a302c22646967657374223a22353133313838363331393239227d', NULL, '\xb59fa7c7998cca5e9269bf281ed40c7a63df3aa1f481e449679bf177f2caf0f9'),
	(34359738372, 1767605400000000, 'model.done', '/model#1', '\xd1de16733fd24a3add2542ca9e44d872', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a317d2c2263616c6c73223a5b7b226e616d65223a226765745f696e766f696365222c226964223a22222c2261726773223a7b22696e766f6963655f6964223a224f4c442d32227d7d5d2c227370656e64223a5b312c3130362c31362c302e3030303535382c66616c73655d2c226d73223a302c22646967657374223a226330386531656337227d', NULL, '\x08d71ef11fb978de49447ce1c8fab43bfdcb30aaaf2896ad0ec63f98cb7a7e3a'),
	(34359738373, 1767605400000000, 'read.done', '/get_invoice#1', '\xca661d63fe047fc15dd27f51c0c8e9ba', '\x7b2261726773223a7b22696e766f6963655f6964223a224f4c442d32227d2c2276616c7565223a7b22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c22697373756564223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c227365616c223a7b22246279746573223a226332566862413d3d227d7d2c226d73223a302c22646967657374223a22393037363535653630326330227d', NULL, '\xff65c3bafe9233fcab6a9d51015e06f5d02506dd652e1fe8b856bebef65555a6'),
	(34359738374, 1767605400000000, 'model.failed', '/model#2', '\xcda6614bb5096ec6f187a32c3cec6784', '\x7b226572726f72223a7b2274797065223a22476176655570222c22726561736f6e223a2274686520627564676574206f66203220737465707320646f6573206e6f7420636f76657220616e6f74686572206d6f64656c2063616c6c202832207370656e7429222c22636f6465223a227374657073222c227265706f7274223a7b22646f6e65223a5b5d2c2272656d61696e696e67223a5b5d2c227061727469616c223a6e756c6c7d7d2c226d73223a302c22646967657374223a226330386531656337227d', NULL, '\x263d15231019996564857ba4b6dbc9d08ed21330139823b4152b9963b05923d7'),
	(34359738375, 1767605400000000, 'run.gave_up', '', '\x8be02405c564ab8ed27bbe113f5201cf', '\x7b22747261696c223a5b222f6d6f64656c2332225d2c22726561736f6e223a2274686520627564676574206f66203220737465707320646f6573206e6f7420636f76657220616e6f74686572206d6f64656c2063616c6c202832207370656e7429222c227265706f7274223a7b22646f6e65223a5b226765745f696e766f69636528696e766f6963655f69643d4f4c442d3129222c226765745f696e766f69636528696e766f6963655f69643d4f4c442d3229225d2c2272656d61696e696e67223a5b2264696767657220686173206e6f7420676976656e2069747320616e73776572225d2c227061727469616c223a7b2274657874223a22222c22726573756c7473223a5b7b22746f6f6c223a226765745f696e766f696365222c22726573756c74223a227b5c22616d6f756e745c223a5c2232302e31305c222c5c226973737565645c223a5c22323032362d30312d30355430393a33303a30305a5c222c5c227365616c5c223a5c227365616c5c227d227d2c7b22746f6f6c223a226765745f696e766f696365222c22726573756c74223a227b5c22616d6f756e745c223a5c2232302e31305c222c5c226973737565645c223a5c22323032362d30312d30355430393a33303a30305a5c222c5c227365616c5c223a5c227365616c5c227d227d5d7d7d2c227573616765223a7b227374657073223a322c22696e7075745f746f6b656e73223a3137302c226f75747075745f746f6b656e73223a33322c22757364223a302e30303039392c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x33ac52e6a7613b448600b844165e8605701936ed2449b25b89fe16a9f9de6014'),
	(38654705665, 1767605400000000, 'run.started', '', '\xfff6d6507194cd0fd67c40044a957ba8', '\x7b22666c6f77223a22706179222c22696e707574223a7b22696e766f6963655f6964223a22494e562d39222c22616d6f756e74223a7b2224646563696d616c223a22392e3930227d7d2c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\xd6fe8fdd46dbf325ce843d8391e337e5f7be784cf2aa0c4bf4f962935f3dc0e7'),
	(38654705666, 1767605400000000, 'write.started', '/refund#0', '\xbb6cac8bcb59cedc635becd48e0bc6c8', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d39222c22616d6f756e74223a7b2224646563696d616c223a22392e3930227d7d2c2276657273696f6e223a2231222c22646967657374223a22313033306132623361643938227d', NULL, '\xcebe590c61281c70108e508e8e9d46c85151debf9ce8558b8231a95b1562be33'),
	(38654705667, 1767605400000000, 'write.gates', '/refund#0', '\x0d7e3c90fdfa9690839468808466bd4e', '\x7b227665726469637473223a5b7b2267617465223a22726566756e645f706f6c696379222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\x5ec330d5af62f1fa370f1c053a9c2442bb9b37a47cfbc61ace00fc9a56fc382f'),
	(38654705668, 1767605400000000, 'write.intent', '/refund#0', '\x0ada7ea0c3755ff9de4adb5d5eaf194d', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d39222c22616d6f756e74223a7b2224646563696d616c223a22392e3930227d7d2c226b6579223a223339393732316166633664313934396332633466643634663063336634323431222c22617474656d7074223a226630303534653930326162633439386138316631663238353937376465376563222c22646561646c696e65223a313736373630353436352e307d', NULL, '\xe0b6ff1f88937e6de0bf67c07af358adc5966fb50c809c4eb7a562072ddee3e0'),
	(38654705669, 1767605400000000, 'write.done', '/refund#0', '\xd2230826d81214274712dabc1cfb1e6d', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d39222c22616d6f756e74223a7b2224646563696d616c223a22392e3930227d7d2c2276616c7565223a7b22696e766f6963655f6964223a22494e562d39222c22616d6f756e74223a7b2224646563696d616c223a22392e3930227d2c2270616964223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c2270726f6f66223a7b22246279746573223a2263484a766232593d227d7d2c22686f77223a2263616c6c6564222c226b6579223a223339393732316166633664313934396332633466643634663063336634323431222c2272756e223a22646f6e65222c226d73223a307d', NULL, '\x884781573ac5576cde4dbf43f9d67e8fe1edff2ce8ea4e57fa70206a9148765a'),
	(38654705670, 1767605400000000, 'run.done', '', '\x539d367c74f027039d3ae52a4a7bf937', '\x7b226f7574707574223a7b22696e766f6963655f6964223a22494e562d39222c22616d6f756e74223a7b2224646563696d616c223a22392e3930227d2c2270616964223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c2270726f6f66223a7b22246279746573223a2263484a766232593d227d7d2c22726561736f6e223a22222c227265706f7274223a7b22646f6e65223a5b22726566756e6428696e766f6963655f69643d494e562d392c20616d6f756e743d5c22392e39305c2229225d2c2272656d61696e696e67223a5b5d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x931a098cc2fbb602bccaf844221a855d669c47cc75d6b4b22b7057db7c2bdfba'),
	(42949672961, 1767605400000000, 'run.started', '', '\xd7c9c7c109f9a2bfeb18807e1e64e705', '\x7b22666c6f77223a2270726f66696c65222c22696e707574223a6e756c6c2c22636f6e74657874223a7b22637573746f6d6572223a226375735f39227d2c22627564676574223a7b7d7d', NULL, '\xd8c4f0de4a6423b83621cbe449dce83830cf08d51f6732d3188e738da8257836'),
	(42949672962, 1767605400000000, 'step.done', '/memory.remember#0', '\xb720a74afa0cc3d524d2e6a1dd460ca6', '\x7b2276616c7565223a7b226964223a22666163745f65313638653534656230383361326338222c2274657874223a2250617263656c7320676f20746f20746865204f736c6f206f6666696365222c226b696e64223a2266616374222c226b6579223a2261646472657373222c22736f75726365223a2263726d222c2272756e5f6964223a2266616374222c226174223a313736373630353430302e302c22657870697265735f6174223a6e756c6c2c226d656d6f7279223a22637573746f6d6572222c2273636f7265223a6e756c6c7d2c226d73223a307d', NULL, '\x93fe73c35b2293e21c2d5a6d94ea97f9f8aba9430aa177e38626ac1887d3d51a'),
	(42949672963, 1767605400000000, 'run.done', '', '\x9765b888a290a3618d0738020b8ce393', '\x7b226f7574707574223a6e756c6c2c22726561736f6e223a22222c227265706f7274223a7b22646f6e65223a5b226d656d6f72792e72656d656d626572225d2c2272656d61696e696e67223a5b5d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x45b6542eaa89312c492e89e7996f7f691e002ef8031a81eb551212ef4e0bf166'),
	(47244640257, 1767605400000000, 'run.started', '', '\x1796f81efdabcb64c1b27598578f317a', '\x7b22666c6f77223a2263686174222c22696e707574223a224d79206e616d6520697320c3857365222c22636f6e74657874223a7b22637573746f6d6572223a226375735f39227d2c22627564676574223a7b7d7d', NULL, '\xd0f2c51a1d09522f6c99b410c78faaa451a106f1869029ea673ea9b79c990d0f'),
	(47244640258, 1767605400000000, 'queue.started', '/queue#0', '\x581577dab951f31d4240e1c0b29782c0', '\x7b22656e74697479223a226375735f39227d', NULL, '\xb02d85139ee367a72bbb158e4d52eaa49a5fd83871d2ba5a7b89f0a0206ca2ca'),
	(47244640259, 1767605400000000, 'queue.done', '/queue#0', '\x4d44cac98a8013675fddba1c29d99b0b', '\x7b226d73223a307d', NULL, '\xa3c976189d2387452405b9ed6f0bbda7aedc208dc2916331e3b2e2240d33a55a'),
	(47244640260, 1767605400000000, 'step.done', '/history#0', '\xc62b078774e85e6e81a1c08a24f40f27', '\x7b2276616c7565223a7b2273756d6d617279223a302c22666f6c645f6166746572223a302c226b6565705f6166746572223a302c226265666f7265223a317d2c226d73223a307d', NULL, '\xf3a2b42d3530bc018f5dfd7d20553bccfd7a28183854bf5b1986d5bfd35d03ac'),
	(47244640261, 1767605400000000, 'step.done', '/memory.briefing#0', '\x4c1497a29859bc17d6aecbad1150faf7', '\x7b2276616c7565223a22222c226d73223a307d', NULL, '\x9c0a8cb36205f89f3f1e027d082e9c02717005ad0f78b6cf0dc4b165645ee999'),
	(47244640262, 1767605400000000, 'scope.started', '/assistant#0', '\x83d950672a52b1c8a16bf49a42fde7bf', '\x7b7d', NULL, '\x6133d23af10b12494fa1c51e50f1bc065b3a7048bcbf3ae609f33b50f9245774'),
	(47244640263, 1767605400000000, 'model.done', '/assistant#0/model#0', '\x643b4377d19bbc18bf512ac03e12fbf8', '\x7b226d6f64656c223a227363726970746564222c2274657874223a224e6f7465642e222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a307d2c22696e737472756374696f6e73223a22222c22746f6f6c73223a5b22726566756e64222c22726563616c6c222c2272656d656d626572222c22666f72676574222c22726561645f65766964656e6365225d2c2275736572223a5b224d79206e616d6520697320c3857365225d2c227370656e64223a5b312c3534302c362c302e302c66616c73655d2c226d73223a302c22646967657374223a223631356435316235227d', NULL, '\x4c60c97ff267a1c6493bc53ea9663fa938ed3bd30ee995f0178c4c19b059e6e4'),
	(47244640264, 1767605400000000, 'step.done', '/assistant#0/memory.learn#0', '\x29955d8fb3cb5495d8632c5641f90cbe', '\x7b2276616c7565223a302c226d73223a307d', NULL, '\x05752b640be3a64f43377387a8c3d9a270f619c6ddd5371a7bb2ac1f2c7a9d97'),
	(47244640265, 1767605400000000, 'step.done', '/assistant#0/save#0', '\x5df22589e2425b728d1f4237ad91f7f7', '\x7b2276616c7565223a6e756c6c2c226d73223a307d', NULL, '\xb988916fbe2757483bb46c9d4b356e076bb2f8b2d490dbe82e02cf476ac3f29f'),
	(47244640266, 1767605400000000, 'scope.done', '/assistant#0', '\xbd27f42fe046f364cb60ed6f9bfc7e26', '\x7b2276616c7565223a224e6f7465642e222c226d73223a307d', NULL, '\x1e0d2414bc7ea2fb4dc5c5e4e070c31247127fd1bc981b0008535f34fe02f0e0'),
	(47244640267, 1767605400000000, 'run.done', '', '\x9984888a262fa21cbedcb83a1c670f7a', '\x7b226f7574707574223a224e6f7465642e222c22726561736f6e223a22222c227265706f7274223a7b22646f6e65223a5b22686973746f7279222c226d656d6f72792e6272696566696e67222c226d656d6f72792e6c6561726e222c2273617665225d2c2272656d61696e696e67223a5b5d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a312c22696e7075745f746f6b656e73223a3534302c226f75747075745f746f6b656e73223a362c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x9f2b2a42f3bf674ca1ef69de6a3de66403352b4ce00a670857b0bb944f99f9c3'),
	(51539607553, 1767605400000000, 'run.started', '', '\x7753617663d988f012addb20f6f09d01', '\x7b22666c6f77223a2263686174222c22696e707574223a22526566756e6420494e562d3130222c22636f6e74657874223a7b22637573746f6d6572223a226375735f39227d2c22627564676574223a7b7d7d', NULL, '\x6767d3c8664edc36643a3bce0ca0e6068463fee3b21033a3c22611c28535e795'),
	(51539607554, 1767605400000000, 'queue.started', '/queue#0', '\x00ad50d2ad9f814eb30407387473019d', '\x7b22656e74697479223a226375735f39227d', NULL, '\x4d4da05f766430188be5fabf55e22f325e808b5720c20939c472eba3d6023c1b'),
	(51539607555, 1767605400000000, 'queue.done', '/queue#0', '\xe070224c06423b1920a92c8790f49456', '\x7b226d73223a307d', NULL, '\x6ceb6ea7b9f6cd41b5a888195648b337b98fa517150094e487e717637ab70bc6'),
	(51539607556, 1767605400000000, 'step.done', '/history#0', '\x903bddbf0a315948aebf27c85661631f', '\x7b2276616c7565223a7b2273756d6d617279223a302c22666f6c645f6166746572223a302c226b6565705f6166746572223a302c226265666f7265223a337d2c226d73223a307d', NULL, '\xb4db579bf6d6ca99e10dd50690aa2d98e943ca29abd19e3b29004f3392831981'),
	(51539607557, 1767605400000000, 'step.done', '/memory.briefing#0', '\x3ba3583775a52dc6f5f52ab1580e5a7b', '\x7b2276616c7565223a22222c226d73223a307d', NULL, '\x197253dbb8029119cf885aaa50ea051879968bffe7a661d4b4383bea8826458e'),
	(51539607559, 1767605400000000, 'model.done', '/assistant#0/model#0', '\x4940ce448b8e651cc1a79f9813ab9a71', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a317d2c2263616c6c73223a5b7b226e616d65223a22726566756e64222c226964223a22222c2261726773223a7b22696e766f6963655f6964223a22494e562d3130222c22616d6f756e74223a223130302e3030227d7d5d2c22696e737472756374696f6e73223a22222c22746f6f6c73223a5b22726566756e64222c22726563616c6c222c2272656d656d626572222c22666f72676574222c22726561645f65766964656e6365225d2c2275736572223a5b22526566756e6420494e562d3130225d2c227370656e64223a5b312c3535352c32312c302e302c66616c73655d2c226d73223a302c22646967657374223a223362373337653536227d', NULL, '\x0926de28ce3f8b11aec46f3a87390a0429ecea70fe1ffa819d5f02572aa296f9'),
	(51539607560, 1767605400000000, 'write.started', '/assistant#0/refund#0', '\x3125d601edd19f37c1e5b59f470dfba7', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d3130222c22616d6f756e74223a7b2224646563696d616c223a223130302e3030227d7d2c2276657273696f6e223a2231222c22646967657374223a223037366466353130333237326137363038613237666365653263346431613166227d', NULL, '\x7db682116edcfb8fb2b395bc8527fb46c646315353f51e901a8946f60fb97c38'),
	(51539607561, 1767605400000000, 'write.gates', '/assistant#0/refund#0', '\x0d488c3f33d3f1cca74ff94516579f19', '\x7b227665726469637473223a5b7b2267617465223a22726566756e645f706f6c696379222c2276657264696374223a2261736b222c22726561736f6e223a2261626f766520746865206175746f6d61746963206c696d6974227d5d7d', NULL, '\x8b084c9a1067d1b30b761cea22b940b7b10407de9b250c6e8e4b05f7af145297'),
	(51539607562, 1767605400000000, 'request.opened', '/assistant#0/refund#0', '\xd115042d891e658abada2019303663fd', '\x7b226964223a227265715f3364663535376666623061633430353438353262222c226b696e64223a22617070726f76616c222c22746f706963223a22222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2232343435636430326232333931373339323439353364643763653561343963623762366662333762623161376464333561383630386363636534323635633761222c22746f6f6c223a22726566756e64222c2276657273696f6e223a2231222c2261726773223a7b22696e766f6963655f6964223a22494e562d3130222c22616d6f756e74223a7b2224646563696d616c223a223130302e3030227d7d2c22726561736f6e223a2261626f766520746865206175746f6d61746963206c696d6974227d', NULL, '\xe30f3467a714ab5f8acde60f87c484ba203db4ce7b4cd8ada190c4de615e9463'),
	(51539607563, 1767605400000000, 'run.waiting', '', '\x68ea602f409ab1f3c0a16487f39164ed', '\x7b22726561736f6e223a2277616974696e6720666f7220617070726f76616c206f6620726566756e6428696e766f6963655f69643d494e562d31302c20616d6f756e743d5c223130302e30305c2229205b7265715f33646635353766666230616334303534383532625d222c227265706f7274223a7b22646f6e65223a5b22686973746f7279222c226d656d6f72792e6272696566696e67225d2c2272656d61696e696e67223a5b22617070726f76616c206f6620726566756e6428696e766f6963655f69643d494e562d31302c20616d6f756e743d5c223130302e30305c2229205b7265715f33646635353766666230616334303534383532625d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a312c22696e7075745f746f6b656e73223a3535352c226f75747075745f746f6b656e73223a32312c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\xdb3154f30a36f56acf9d561873b3a266623ff96b938d3757232feeb9d77a1b8a'),
	(55834574849, 1767605400000000, 'run.started', '', '\x6df75bf668d6156f8084d64fdf086341', '\x7b22666c6f77223a2263686174222c22696e707574223a225468616e6b20796f75222c22636f6e74657874223a7b22637573746f6d6572223a226375735f39227d2c22627564676574223a7b7d7d', NULL, '\xa4c682be968a535f2dbd9d75a4b5f122cec481b3c2d834fd95b351178bae7662'),
	(55834574850, 1767605400000000, 'queue.started', '/queue#0', '\xcffb9b5e0402e5fd2a00cf213561a84e', '\x7b22656e74697479223a226375735f39227d', NULL, '\x2a7c907ecd08f67b97973c66ffee9811e5e34fd15094a8388e4871aa9a544292'),
	(55834574851, 1767605400000000, 'queue.waiting', '/queue#0', '\x1c46edb25ee4b93e24b98df0570423fd', '\x7b22666f72223a22697473207475726e20696e2074686520636f6e766572736174696f6e202763686174272c20626568696e64207468652072756e20277475726e2d3227227d', NULL, '\xc996f873fdc62bea8697c0a823e7af61face05022ae3124d286726df246aa3f4'),
	(55834574852, 1767605400000000, 'run.waiting', '', '\x55fe1330439b5ae791ce069f3af678e2', '\x7b22726561736f6e223a2277616974696e6720666f7220697473207475726e20696e2074686520636f6e766572736174696f6e202763686174272c20626568696e64207468652072756e20277475726e2d3227222c227265706f7274223a7b22646f6e65223a5b5d2c2272656d61696e696e67223a5b22697473207475726e20696e2074686520636f6e766572736174696f6e202763686174272c20626568696e64207468652072756e20277475726e2d3227225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x8e2e0535a87fa3b26561abdef05aa0c5f8a2be7319d34fe257adfdd3d346309c');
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
	('req_1111527f0d6248a6bf01', 1, 'acme', 'approval', '/refund#1', 'approval', '\x7b22746f6f6c223a22726566756e64222c2276657273696f6e223a2231222c2261726773223a7b22696e766f6963655f6964223a22494e562d32222c22616d6f756e74223a7b2224646563696d616c223a223930302e3530227d7d2c22726561736f6e223a2261626f766520746865206175746f6d61746963206c696d6974227d', 'c3e939803c53f1bf78fc345544b05315a196b65992ac78c03acdfdddbeb3ca7b', 1767605400, NULL, 'open', NULL, 1),
	('req_f1cf457e90814d74a115', 2, 'globex', 'approval', '/refund#1', 'approval', '\x7b22746f6f6c223a22726566756e64222c2276657273696f6e223a2231222c2261726773223a7b22696e766f6963655f6964223a22494e562d32222c22616d6f756e74223a7b2224646563696d616c223a223930302e3530227d7d2c22726561736f6e223a2261626f766520746865206175746f6d61746963206c696d6974227d', 'b7a75edf9dadbb65b130ba8ac78b525a51c033d0c9db2a9f09aae9856567981a', 1767605400, NULL, 'open', NULL, 2),
	('req_346d0d9d27e6485bb902', 3, 'acme', 'question', '/parallel#0/1/question#0', 'question', '\x7b22726561736f6e223a2257686174207368617265206973206f7765643f222c22736368656d61223a7b22616e794f66223a5b7b2274797065223a226e756d626572227d2c7b2274797065223a22737472696e67227d5d7d7d', '011b6ddbc4e8bfe6f5baa943444c7176e5cd75259301c755ec4c70d167d25bf7', 1767605400, NULL, 'open', NULL, 3),
	('req_2304453437534716ae3b', 5, 'acme', 'graph', '/parallel#0/standing:0/standing#0/question#0', 'question', '\x7b22726561736f6e223a22486f7720646f6573207468697320637573746f6d6572207374616e643f222c22736368656d61223a7b2274797065223a22737472696e67227d7d', 'e0b2b0367d8a34e57a63db50d9c7bddb6de8255fdc0ee2ff2d6651ac4f0c5b2c', 1767605400, NULL, 'open', NULL, 4),
	('req_ac287e7ac2a748ed8bb3', 6, 'globex', 'plan', '/approval#0', 'approval', '\x7b22726561736f6e223a226465736b20686173206120706c616e3a206c6f6f6b3a206765745f696e766f69636528696e766f6963655f69643d494e562d38293b207061793a20726566756e6428696e766f6963655f69643d494e562d382c20616d6f756e743d246c6f6f6b2e616d6f756e7429222c2261726773223a7b227374657073223a5b7b226964223a226c6f6f6b222c22746f6f6c223a226765745f696e766f696365222c2261726773223a7b22696e766f6963655f6964223a22494e562d38227d2c226166746572223a5b5d2c22657870656374223a7b7d7d2c7b226964223a22706179222c22746f6f6c223a22726566756e64222c2261726773223a7b22696e766f6963655f6964223a22494e562d38222c22616d6f756e74223a22246c6f6f6b2e616d6f756e74227d2c226166746572223a5b5d2c22657870656374223a7b7d7d5d2c2266696e616c223a747275657d7d', '4c9b388b68b6ad05fbe5b332eb1c7cb1411610fe8daf82e4235d7e6fd112a5ce', 1767605400, NULL, 'open', NULL, 5),
	('req_3d93ed58e01d43ab90cf', 7, 'acme', 'doubt', '/wire#0', 'in_doubt', '\x7b22746f6f6c223a2277697265222c2261726773223a7b226163636f756e74223a224e4f2d3933222c22616d6f756e74223a7b2224646563696d616c223a2237352e3030227d7d2c226b6579223a223931396136656263643038326438653436643734323230353331363333386666222c22726561736f6e223a226974206973206e6f74206b6e6f776e207768657468657220746869732068617070656e65643a20436f6e6e656374696f6e4572726f723a20746865206c696e652064726f70706564222c22736368656d61223a7b2274797065223a22737472696e67227d7d', 'b3055a1eb702f95a6b7cdc5ac6b5545706d7bb8c7429379d2739380ccd49784e', 1767605400, NULL, 'open', NULL, 6),
	('req_3df557ffb0ac4054852b', 12, 'acme', 'turn-2', '/assistant#0/refund#0', 'approval', '\x7b22746f6f6c223a22726566756e64222c2276657273696f6e223a2231222c2261726773223a7b22696e766f6963655f6964223a22494e562d3130222c22616d6f756e74223a7b2224646563696d616c223a223130302e3030227d7d2c22726561736f6e223a2261626f766520746865206175746f6d61746963206c696d6974227d', '2445cd02b239173924953dd7ce5a49cb7b6fb37bb1a7dd35a8608ccce4265c7a', 1767605400, NULL, 'open', NULL, 7);
INSERT INTO corridor.runs VALUES
	('acme', 'approval', 'support', 1767605400, 1767605400, NULL, 'waiting', 'waiting for approval of refund(invoice_id=INV-2, amount="900.50") [req_1111527f0d6248a6bf01]', '{"steps": 3, "input_tokens": 569, "output_tokens": 57, "usd": 0.002562, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 13, '\xeac577e4fd757cb6789124356cd94a84638361b2f4a51e4ed1dce04b29015599', 1),
	('globex', 'approval', 'support', 1767605400, 1767605400, NULL, 'waiting', 'waiting for approval of refund(invoice_id=INV-2, amount="900.50") [req_f1cf457e90814d74a115]', '{"steps": 3, "input_tokens": 566, "output_tokens": 57, "usd": 0.002553, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 13, '\x27fc3fc66579f343dee66238ee46188549db8cba9b2026627d157c0b52b1dd41', 2),
	('acme', 'question', 'survey', 1767605400, 1767605400, NULL, 'waiting', 'waiting for an answer to ''What share is owed?'' [req_346d0d9d27e6485bb902]', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 11, '\x2c57b4246138879d4a572be5d50a57b335eed7091acefbe0f314332147f35d77', 3),
	('globex', 'sleep', 'reminder', 1767605400, 1767605400, NULL, 'waiting', 'waiting for the time 2026-02-04T09:30:00+00:00', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, 1770197400, 5, '\x13a555a3dd43e3e7bbea3940a59916859d9d3173446cfaa9ebb610b8de11323f', 4),
	('acme', 'graph', 'triage', 1767605400, 1767605400, NULL, 'waiting', 'waiting for an answer to ''How does this customer stand?'' [req_2304453437534716ae3b]', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 23, '\x60820afa8a9a580dde416c77e1128485a4272aeab78c43b2efb2e47001dfb485', 5),
	('globex', 'plan', 'desk', 1767605400, 1767605400, NULL, 'waiting', 'waiting for approval of ''desk has a plan: look: get_invoice(invoice_id=INV-8); pay: refund(invoice_id=INV-8, amount=$look.amount)'' [req_ac287e7ac2a748ed8bb3]', '{"steps": 1, "input_tokens": 778, "output_tokens": 57, "usd": 0.003189, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 7, '\x340a02050fb32f90ef434a7c92768848ec0bb7edbf53bd3904fbf123a09d28fb', 6),
	('acme', 'doubt', 'transfer', 1767605400, 1767605400, NULL, 'waiting', 'waiting for a person to check on wire(account=NO-93, amount="75.00") [req_3d93ed58e01d43ab90cf]', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 7, '\x2ce4f343d1ee12c67688a27535b877b2a20e276d43bf60be73440068de9ef981', 7),
	('globex', 'budget', 'digger', 1767605400, 1767605400, NULL, 'gave_up', 'the budget of 2 steps does not cover another model call (2 spent)', '{"steps": 2, "input_tokens": 170, "output_tokens": 32, "usd": 0.00099, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 7, '\x33ac52e6a7613b448600b844165e8605701936ed2449b25b89fe16a9f9de6014', 8),
	('acme', 'done', 'pay', 1767605400, 1767605400, NULL, 'done', '', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 6, '\x931a098cc2fbb602bccaf844221a855d669c47cc75d6b4b22b7057db7c2bdfba', 9),
	('acme', 'fact', 'profile', 1767605400, 1767605400, NULL, 'done', '', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 3, '\x45b6542eaa89312c492e89e7996f7f691e002ef8031a81eb551212ef4e0bf166', 10),
	('acme', 'turn-1', 'chat', 1767605400, 1767605400, NULL, 'done', '', '{"steps": 1, "input_tokens": 540, "output_tokens": 6, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 11, '\x9f2b2a42f3bf674ca1ef69de6a3de66403352b4ce00a670857b0bb944f99f9c3', 11),
	('acme', 'turn-2', 'chat', 1767605400, 1767605400, NULL, 'waiting', 'waiting for approval of refund(invoice_id=INV-10, amount="100.00") [req_3df557ffb0ac4054852b]', '{"steps": 1, "input_tokens": 555, "output_tokens": 21, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 11, '\xdb3154f30a36f56acf9d561873b3a266623ff96b938d3757232feeb9d77a1b8a', 12),
	('acme', 'turn-3', 'chat', 1767605400, 1767605400, NULL, 'waiting', 'waiting for its turn in the conversation ''chat'', behind the run ''turn-2''', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 4, '\x8e2e0535a87fa3b26561abdef05aa0c5f8a2be7319d34fe257adfdd3d346309c', 13);
INSERT INTO corridor.writes VALUES
	('acme', 'c60b78646b28a6e26658109d8af963f1', 2, 'done', 'approval', '25e1290519b43b4544e9c1481eaed528f08de95e2b26ead42d103be843c2fc74', '67d72dd04e78445e945966502c0f7c28', 'elsewhere:1:1', 1767605465.0009418, 1, '\x7b22696e766f6963655f6964223a22494e562d31222c22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c2270616964223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c2270726f6f66223a7b22246279746573223a2263484a766232593d227d7d'),
	('globex', 'b1c6b791b66cef520db18629e763871f', 2, 'done', 'approval', '25e1290519b43b4544e9c1481eaed528f08de95e2b26ead42d103be843c2fc74', '5777507ff3f74be6aebbecb9e9fecf1f', 'elsewhere:1:1', 1767605465.0003967, 1, '\x7b22696e766f6963655f6964223a22494e562d31222c22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c2270616964223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c2270726f6f66223a7b22246279746573223a2263484a766232593d227d7d'),
	('acme', '33a71ad13c38c6246797845449aed5bd', 2, 'done', 'question', '86ecaa65474480be2b8f487e28a956a1a4c239076c6e3ebdcb8548bf76c6d0bb', 'f1824ebf4d0a42f081b622457e24453a', 'elsewhere:1:1', 1767605465.0015962, 1, '\x7b22696e766f6963655f6964223a22494e562d33222c22616d6f756e74223a7b2224646563696d616c223a22332e3330227d2c2270616964223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c2270726f6f66223a7b22246279746573223a2263484a766232593d227d7d'),
	('acme', '919a6ebcd082d8e46d742205316338ff', 1, 'pending', 'doubt', 'af6c8e33bdee957846683bd6bbb2e205c3cf413cad4106bd6ed394cfa2045c7a', '42735a5d3bee492db44055971722c0d8', 'elsewhere:1:1', 1767605465.0003963, 1, NULL),
	('acme', '399721afc6d1949c2c4fd64f0c3f4241', 2, 'done', 'done', 'bbcd5cb0b166a0600bfc8ad5386423dbb536acc86382e7c353bbd16617f956da', 'f0054e902abc498a81f1f285977de7ec', 'elsewhere:1:1', 1767605465.0003479, 1, '\x7b22696e766f6963655f6964223a22494e562d39222c22616d6f756e74223a7b2224646563696d616c223a22392e3930227d2c2270616964223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c2270726f6f66223a7b22246279746573223a2263484a766232593d227d7d');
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
