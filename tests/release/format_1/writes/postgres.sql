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
INSERT INTO corridor.corridor_store VALUES
	('5b5739003851', 1);
INSERT INTO corridor.events VALUES
	(4294967297, 1767605400000000, 'run.started', '', '\xc772ed448e90196037f6d088129fc803', '\x7b22666c6f77223a22706179222c22696e707574223a7b22746f6f6c223a227265636f6e63696c6564222c22696e766f696365223a227265636f6e63696c65642d6c616e646564222c2263656e7473223a31307d2c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\xbcf2aac310946ffa602bcd3ea909182cc185f645dd00d451e92bea2453f5ebe4'),
	(4294967298, 1767605400000000, 'write.started', '/reconciled#0', '\x8174a5e0cbbd04318f7c38eaf6bcc53b', '\x7b2261726773223a7b22696e766f696365223a227265636f6e63696c65642d6c616e646564222c2263656e7473223a31307d2c2276657273696f6e223a2231222c22646967657374223a223530663837326130323532396230363831333039363263366463643063333565227d', NULL, '\x74f25ab0d36f48a0824d657b83bf957904708a91e66fca7950f88593c427c439'),
	(4294967299, 1767605400000000, 'write.gates', '/reconciled#0', '\x87c231a56367a364345aa499a0fa8635', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\x197ec34e4678c50c2bf7478756e04535195de9ff68891f45a745b2da410b4dc8'),
	(4294967300, 1767605400000000, 'write.intent', '/reconciled#0', '\xc0d87baabfef9ac20ced9854d21bc2e5', '\x7b2261726773223a7b22696e766f696365223a227265636f6e63696c65642d6c616e646564222c2263656e7473223a31307d2c226b6579223a226165623839333361653062646530396633633961366662613334633766623662222c22617474656d7074223a226466313732366561303130393463306662366162613166366362643363366466222c22646561646c696e65223a313736373630353436352e307d', NULL, '\x46f228c271bad5e9b5b0e974c96071dd8f98d4d32fefe4469029fdfe9ec5d746'),
	(8589934593, 1767605400000000, 'run.started', '', '\xeaa2ae02744a083f5aaf4d87aea81e0b', '\x7b22666c6f77223a22706179222c22696e707574223a7b22746f6f6c223a227265636f6e63696c6564222c22696e766f696365223a227265636f6e63696c65642d6c6f7374222c2263656e7473223a31307d2c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\x30a6c2c185c7341aabff1dbafea120059d04595e6da3d1b21b6b838dc2f5f506'),
	(8589934594, 1767605400000000, 'write.started', '/reconciled#0', '\x28016e32423984e543977b75a40eecb9', '\x7b2261726773223a7b22696e766f696365223a227265636f6e63696c65642d6c6f7374222c2263656e7473223a31307d2c2276657273696f6e223a2231222c22646967657374223a223031636266643363343438356332303666366666326232396532316436633932227d', NULL, '\x70854ac74d537a7aed01b40f55b77ffde07e8562852a1cddb32c66a81b3eda32'),
	(8589934595, 1767605400000000, 'write.gates', '/reconciled#0', '\x819db8338ab607550133e9205e941590', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\xb8720079a406cdd860250cf30a96b56544cc994bf5b41794177e5132f40cadd2'),
	(8589934596, 1767605400000000, 'write.intent', '/reconciled#0', '\x72f672002a642e7b0456ab435a71bfd1', '\x7b2261726773223a7b22696e766f696365223a227265636f6e63696c65642d6c6f7374222c2263656e7473223a31307d2c226b6579223a226232633732386537346137636130396666636262383063656433393030363135222c22617474656d7074223a223835373263633839366562303464343862663034343932646435613865333036222c22646561646c696e65223a313736373630353436352e307d', NULL, '\x720893384fa155e945ab31d3a6ce577a573fe23250898dddf12487237eeebb43'),
	(12884901889, 1767605400000000, 'run.started', '', '\x87f6ac14ce163bbcd44e48b8f024b0fa', '\x7b22666c6f77223a22706179222c22696e707574223a7b22746f6f6c223a226964656d706f74656e74222c22696e766f696365223a226964656d706f74656e742d6c616e646564222c2263656e7473223a31307d2c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\xf9abd2769caafa41ca32cc6da4830bb2e514b38e651806b5db0da7482b593093'),
	(12884901890, 1767605400000000, 'write.started', '/idempotent#0', '\xedc40904571bcc69aa2ac4b6bf79eb8a', '\x7b2261726773223a7b22696e766f696365223a226964656d706f74656e742d6c616e646564222c2263656e7473223a31307d2c2276657273696f6e223a2231222c22646967657374223a226435363366323061396333643663313536656565623237366666393861303930227d', NULL, '\x781d46c13552ed6647238ccf69ccd9962c8b584247ff69f385acaeddebd2ae4c'),
	(12884901891, 1767605400000000, 'write.gates', '/idempotent#0', '\x25eb34bd12622497244f287b20aa8839', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\xa38c122a9cb4feb878ab3b9ee5dcf76e6f283992446718592cda312a1aeb02db'),
	(12884901892, 1767605400000000, 'write.intent', '/idempotent#0', '\xb70213ca89016cc7ddc93231a6ada2bc', '\x7b2261726773223a7b22696e766f696365223a226964656d706f74656e742d6c616e646564222c2263656e7473223a31307d2c226b6579223a223131323861643233393635323239333064306462393933393830643763623933222c22617474656d7074223a223233633933643639303433633436353162333737663366383836633166656331222c22646561646c696e65223a313736373630353436352e307d', NULL, '\x988bd0e9096b8290502344937b1fda7c341edfc8a6aafbca86805eedace77552'),
	(17179869185, 1767605400000000, 'run.started', '', '\x1381e92bbe3d34533712820c3ddea24e', '\x7b22666c6f77223a22706179222c22696e707574223a7b22746f6f6c223a226964656d706f74656e74222c22696e766f696365223a226964656d706f74656e742d6c6f7374222c2263656e7473223a31307d2c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\x61b5aa12c6c34c20431025578c9cc809baed3b81cf9ace44efdb40970c78ee7f'),
	(17179869186, 1767605400000000, 'write.started', '/idempotent#0', '\x8b102814bf76966305c1f06c23b01e5d', '\x7b2261726773223a7b22696e766f696365223a226964656d706f74656e742d6c6f7374222c2263656e7473223a31307d2c2276657273696f6e223a2231222c22646967657374223a223363326138643335336164333630373630343533306634646165316131326533227d', NULL, '\x19ffdea178c3b370bd07092f3b731a8ebfd39fe68d6995fa0604f8b7f4b1d5ed'),
	(17179869187, 1767605400000000, 'write.gates', '/idempotent#0', '\xb34f4960f54636f6077154f46972ebab', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\x33f4da0d50626d6210174657a01adb58e1fc7dcc6387d22c006a71521985a41d'),
	(17179869188, 1767605400000000, 'write.intent', '/idempotent#0', '\xeef0e5042643418a56e30a5d5107dba7', '\x7b2261726773223a7b22696e766f696365223a226964656d706f74656e742d6c6f7374222c2263656e7473223a31307d2c226b6579223a226462616565623239656261623862306537303036366661313231316234363234222c22617474656d7074223a226662306137643339666663633433356138636535373166326663313431633330222c22646561646c696e65223a313736373630353436352e307d', NULL, '\xbcb5ff411ba5fb698bcddbacc2663541408f6af1dc72525f4dec502be831d68c'),
	(21474836481, 1767605400000000, 'run.started', '', '\x3eb3f302258b7b42cd55545ff654c414', '\x7b22666c6f77223a22706179222c22696e707574223a7b22746f6f6c223a227665726966696564222c22696e766f696365223a2276657269666965642d6c616e646564222c2263656e7473223a31307d2c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\x269001bc4902359ffabe49e647c43c11ed5a20daccd8dc91e560d11af6908bd1'),
	(21474836482, 1767605400000000, 'write.started', '/verified#0', '\x98acda561af07781fbcab22e39c0f4c7', '\x7b2261726773223a7b22696e766f696365223a2276657269666965642d6c616e646564222c2263656e7473223a31307d2c2276657273696f6e223a2231222c22646967657374223a223736363739303535383237313832393566306530366161623439396331653330227d', NULL, '\xf137d923072aa34452a6dd74edf6089bb4c384e5af5ed526a476cba6b396226b'),
	(21474836483, 1767605400000000, 'write.gates', '/verified#0', '\x7ac05a09b24b3a5cc5e4867e9a812fdb', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\x064659e41e3f2cf5889330617300243d399da2ee35262e87375f220e39541fe6'),
	(21474836484, 1767605400000000, 'write.expected', '/verified#0', '\x8833046e847a70df0d9c633fcf8bb022', '\x7b226578706563746564223a31307d', NULL, '\x4b62254fd95e0307f7c1413c9b2c637064390664295570be4b22e3cb517f5daa'),
	(21474836485, 1767605400000000, 'write.intent', '/verified#0', '\x756e07372ecddca9d82669df72f3a5af', '\x7b2261726773223a7b22696e766f696365223a2276657269666965642d6c616e646564222c2263656e7473223a31307d2c226b6579223a223138343537323161333661653264396336343661613337313566393433613839222c22617474656d7074223a223934343966303230653562383435633061636165636539663231323666626663222c22646561646c696e65223a313736373630353436352e307d', NULL, '\x17d979fc72afe509995e2440442eae8b6e923032a20d7b3e76043fc4568bc31c'),
	(25769803777, 1767605400000000, 'run.started', '', '\x69b884c42669c4c33b1ad8871e9caadc', '\x7b22666c6f77223a22706179222c22696e707574223a7b22746f6f6c223a227665726966696564222c22696e766f696365223a2276657269666965642d6c6f7374222c2263656e7473223a31307d2c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\xd280900221a2797edad9673f23153785f35b0784d42de1052efc470cd9c80d25'),
	(25769803778, 1767605400000000, 'write.started', '/verified#0', '\x9f40072694c15e619f233c75a29f2f18', '\x7b2261726773223a7b22696e766f696365223a2276657269666965642d6c6f7374222c2263656e7473223a31307d2c2276657273696f6e223a2231222c22646967657374223a223030653462646530333039363362306334343664363333303062623930333233227d', NULL, '\x09cdc6b996671d042cd07e4edd45cc8b6a85fa1c17a9315f49a42c943e7cfbb8'),
	(25769803779, 1767605400000000, 'write.gates', '/verified#0', '\xacca055aad7b90b19932fb14add8214f', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\xa9b4c3ca1e98959fb5ce3218358549f67a32feef51db75b65bb9c23bb140e276'),
	(25769803780, 1767605400000000, 'write.expected', '/verified#0', '\xd38e7171806ee281f93345287761b770', '\x7b226578706563746564223a31307d', NULL, '\x35598ccd3e729f2804d293db84c3399fcf3f83ebc73c32e49bdf102005b25734'),
	(25769803781, 1767605400000000, 'write.intent', '/verified#0', '\xd24897f468b55585114500556f182dd8', '\x7b2261726773223a7b22696e766f696365223a2276657269666965642d6c6f7374222c2263656e7473223a31307d2c226b6579223a226361633865666136663331316161653130346637363565346236626239353361222c22617474656d7074223a223530306235363537396639313466663538386539353762396261666466353634222c22646561646c696e65223a313736373630353436352e307d', NULL, '\xe7d466d342ce1fdd5cf422218811a45fd636b62e9ce00eca26e1412f1b3f1c1b'),
	(30064771073, 1767605400000000, 'run.started', '', '\x5e4095ccc0f27e34238fe1a198655d26', '\x7b22666c6f77223a22706179222c22696e707574223a7b22746f6f6c223a22706c61696e222c22696e766f696365223a22706c61696e2d6c616e646564222c2263656e7473223a31307d2c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\xd0f7e402664df002554e6de67aaa1ab7cf090b59395b0920741dffe0bc5aae5a'),
	(30064771074, 1767605400000000, 'write.started', '/plain#0', '\x0b0f25d6bf2ab31e117107fe9f6deef8', '\x7b2261726773223a7b22696e766f696365223a22706c61696e2d6c616e646564222c2263656e7473223a31307d2c2276657273696f6e223a2231222c22646967657374223a223932353832363434303161383562333937616639656436373135613265623961227d', NULL, '\xc4ab01557831d5948d2675d952d773792982608427ac6fa6273890195a547cd6'),
	(30064771075, 1767605400000000, 'write.gates', '/plain#0', '\xb323cbfe83ee5d354cd366c80f89034a', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\x3e35c8fa5968908b59065af90ca020da122437f8e54f8e9f3daccd751dd31086'),
	(30064771076, 1767605400000000, 'write.intent', '/plain#0', '\x85c999543881f4551912b2aeb9a6bb48', '\x7b2261726773223a7b22696e766f696365223a22706c61696e2d6c616e646564222c2263656e7473223a31307d2c226b6579223a223261316362363639646134396335343730396563643862666366356533393166222c22617474656d7074223a223839636562623638623139303463316262383931643863346639646231626363222c22646561646c696e65223a313736373630353436352e307d', NULL, '\x1954e59135701e15a501590aec05cb689a43e3176a3f3ff92a6d6b6cd79b2dca'),
	(34359738369, 1767605400000000, 'run.started', '', '\x047c1699fab6cae1b893e2548c495507', '\x7b22666c6f77223a22706179222c22696e707574223a7b22746f6f6c223a22706c61696e222c22696e766f696365223a22706c61696e2d6c6f7374222c2263656e7473223a31307d2c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\xe061de9f36d4d743b7ba4fa4d8bca0e967da6cb79857be3e33e53406ac967daa'),
	(34359738370, 1767605400000000, 'write.started', '/plain#0', '\x561bf280a4b1d617b641ad39e378e3c8', '\x7b2261726773223a7b22696e766f696365223a22706c61696e2d6c6f7374222c2263656e7473223a31307d2c2276657273696f6e223a2231222c22646967657374223a226635313661623739303462656233346237386539336636366531343762333433227d', NULL, '\x0da48035e862437606f117e7857b0e2d677592e73d72e630eabd3f438e6023c4'),
	(34359738371, 1767605400000000, 'write.gates', '/plain#0', '\xe1c02a472dbbec05e4d5237d0399c25b', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\xc2287f88ae3341bb030ec3f5854a2f4ef6cb1c9788bb30d13a562bd580ce15f3'),
	(34359738372, 1767605400000000, 'write.intent', '/plain#0', '\x52a95a51182f22e2fa74affed71f9c56', '\x7b2261726773223a7b22696e766f696365223a22706c61696e2d6c6f7374222c2263656e7473223a31307d2c226b6579223a223032613961343062303964363030393832363766363732396231373030323034222c22617474656d7074223a226262393637343937326561373433353061333033366164653165323035363330222c22646561646c696e65223a313736373630353436352e307d', NULL, '\xc63b6e78fa234712e13ca4af8eaf81ee38769c7543da57025c70ca25f5f13d91'),
	(38654705665, 1767605400000000, 'run.started', '', '\x92c06dd255cd16e24ba1f2fb75f4744b', '\x7b22666c6f77223a22706179222c22696e707574223a7b22746f6f6c223a226b65796564222c22696e766f696365223a226b657965642d6c616e646564222c2263656e7473223a31307d2c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\x8e2c8682ce0584efa5f8781eaadec2d87048e63fcb8dc4b248efbfcbe37c28ce'),
	(38654705666, 1767605400000000, 'write.started', '/keyed#0', '\x5a3627e0eec5ef9d5b10a268a404ee46', '\x7b2261726773223a7b22696e766f696365223a226b657965642d6c616e646564222c2263656e7473223a31307d2c2276657273696f6e223a2231222c22646967657374223a223064643762626365356637626236383334356232353462656134343365356232227d', NULL, '\x85e01c8e8bb634852cdf3d9a9fbbac819e3dbcab5cea29ec2eb3ebb7e2161a2f'),
	(38654705667, 1767605400000000, 'write.gates', '/keyed#0', '\x678f3e6804b1ac66a4999d9db17bbb18', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\x1a3782e038ca25cd9f86c971b59b37e3cedd23bd2b598e67a2527926c1fb5ee4'),
	(38654705668, 1767605400000000, 'write.intent', '/keyed#0', '\x4cc42c396a79a8ccc1993161e16266cd', '\x7b2261726773223a7b22696e766f696365223a226b657965642d6c616e646564222c2263656e7473223a31307d2c226b6579223a223564616234323639646163643835333237386366666261303837653866656665222c22617474656d7074223a223364653033383636326461663432366461336535303566373234376434316138222c22646561646c696e65223a313736373630353436352e307d', NULL, '\x0a8995c8821cb68e80a8473bc93086e62b3d26d7acce3ce9bcfb1acbec8efe1a'),
	(42949672961, 1767605400000000, 'run.started', '', '\xb216c24df3deaf30ca7c33c616d947bf', '\x7b22666c6f77223a22706179222c22696e707574223a7b22746f6f6c223a227265636f6e63696c6564222c22696e766f696365223a2263616e63656c2d696e2d666c69676874222c2263656e7473223a31307d2c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\x2eac5ac34bd05ef0e8b073da98f492728d5af5222125ab83b15ac76b66b17585'),
	(42949672962, 1767605400000000, 'write.started', '/reconciled#0', '\x7e2392606f20943ef59a7d3db449b131', '\x7b2261726773223a7b22696e766f696365223a2263616e63656c2d696e2d666c69676874222c2263656e7473223a31307d2c2276657273696f6e223a2231222c22646967657374223a223935396561313439633130313538646431383662366531656566623332396461227d', NULL, '\x2d034067d9db37bbe9bad43015e077bbad9eb2e5654e7605679aa58a959efc3e'),
	(42949672963, 1767605400000000, 'write.gates', '/reconciled#0', '\x8bb2c6e08b28325fc228edd8f3fc38b9', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\x8cbaa78733afb54b31a67d2add8af6bb1ff14c7cbc4d251d9980fe45bf4822ff'),
	(42949672964, 1767605400000000, 'write.intent', '/reconciled#0', '\x137471436701a74d4dd6b06261a53ad1', '\x7b2261726773223a7b22696e766f696365223a2263616e63656c2d696e2d666c69676874222c2263656e7473223a31307d2c226b6579223a223064343439343162646661353535353463626539666263353232323235346165222c22617474656d7074223a223237363761623030343637643433613262333936376139643935343330363233222c22646561646c696e65223a313736373630353436352e307d', NULL, '\xfda58af4b3210905012eaade332b875312e011221df52736aabaa767bf8c16a0'),
	(47244640257, 1767605400000000, 'run.started', '', '\x176cfa2fb9ca38da22f16154e718c5c1', '\x7b22666c6f77223a22696e7374616c6d656e7473222c22696e707574223a226661696c6564222c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\xdc89be8cb4ccc821563be25e97259a074979baafa6e2f21e7719639ab4cea449'),
	(47244640258, 1767605400000000, 'write.started', '/plain#0', '\x8409e7597ccd23cc57c44f28099d13eb', '\x7b2261726773223a7b22696e766f696365223a226661696c6564222c2263656e7473223a31307d2c2276657273696f6e223a2231222c22646967657374223a226438353333316636316661613361646634666132643937636564663533623630227d', NULL, '\x7593026cc85c8dc37a2c3ebd86fead20ed4de81cc42e56e21eef4f201362c53e'),
	(47244640259, 1767605400000000, 'write.gates', '/plain#0', '\xb49b6c2430a3b1b02879501495f956a0', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\xe7425044cd63f35b3d037e0ec660d0f0eac3adf10685efc94760207549f1de82'),
	(47244640260, 1767605400000000, 'write.intent', '/plain#0', '\xb4b733ffcc44aa4cb28e973a91d09b3f', '\x7b2261726773223a7b22696e766f696365223a226661696c6564222c2263656e7473223a31307d2c226b6579223a223865666333613036643165666230323436396563393434346461303265303064222c22617474656d7074223a226361633338313039653535373435366538616538666139373239333137633436222c22646561646c696e65223a313736373630353436352e307d', NULL, '\x9e8bea29ecd2170e7ae81ab5905193e378b224714d29f333fab0db63d3485f06'),
	(47244640261, 1767605400000000, 'write.done', '/plain#0', '\xb5a945e694a8c8a3d56fff7d207705fc', '\x7b2261726773223a7b22696e766f696365223a226661696c6564222c2263656e7473223a31307d2c2276616c7565223a2270616964203130206f6e206661696c6564222c22686f77223a2263616c6c6564222c226b6579223a223865666333613036643165666230323436396563393434346461303265303064222c2272756e223a226661696c6564222c226d73223a307d', NULL, '\x0421d4df53535278a14efe6bfc35d6b2e1b2ccdf2109f6a574f87f14827e3200'),
	(47244640262, 1767605400000000, 'step.failed', '/statement#0', '\xf848630346341bda6fc658f20a0b5c86', '\x7b226572726f72223a7b2274797065223a22436f6e6e656374696f6e4572726f72222c22726561736f6e223a22436f6e6e656374696f6e4572726f723a2073746174656d656e74732061726520646f776e222c22636f6465223a22436f6e6e656374696f6e4572726f72222c2266616d696c79223a22436f6e6e656374696f6e4572726f72222c2261726773223a5b2273746174656d656e74732061726520646f776e225d7d2c226d73223a307d', NULL, '\x8973b5a083567140e96e472ca7b14b15b903dbaa5dabfc785a183900c864cb31'),
	(47244640263, 1767605400000000, 'run.failed', '', '\xae9ea71d868a676729100df4840f8919', '\x7b22747261696c223a5b222f73746174656d656e742330225d2c22726561736f6e223a22436f6e6e656374696f6e4572726f723a2073746174656d656e74732061726520646f776e222c227265706f7274223a7b22646f6e65223a5b22706c61696e28696e766f6963653d6661696c65642c2063656e74733d313029225d2c2272656d61696e696e67223a5b2266696e69736820696e7374616c6d656e7473225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\xb3e323560dbbfbd7b9ae6a1eb24caa604c107b8a1f88effb11418da37610ae11'),
	(51539607553, 1767605400000000, 'run.started', '', '\x72339643f1a315b827e6e3d94f89a91e', '\x7b22666c6f77223a22636172645f6f725f77697265222c22696e707574223a2266616c6c6261636b222c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\xd1c9b615f00c547812349c7778c443ba5c7a98e2d6d4228fe4be1ba6eff55c01'),
	(51539607554, 1767605400000000, 'write.started', '/plain#0', '\x70871a54b59d465c1cc2174e673401ef', '\x7b2261726773223a7b22696e766f696365223a2266616c6c6261636b2d63617264222c2263656e7473223a31307d2c2276657273696f6e223a2231222c22646967657374223a226532633530366465313065373762346339313339333461336364373730616662227d', NULL, '\x893a9aa502776945f6161dcae257bf7644ba50a3623d2f411347558799a21150'),
	(51539607555, 1767605400000000, 'write.gates', '/plain#0', '\x4a64c237c1db34793b5638376cb347f4', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\x5262cb8d522c952992ab9aec0d9efb74bf171eb8cdf228744f77d01e800f2d15'),
	(51539607556, 1767605400000000, 'write.intent', '/plain#0', '\xb8ef143a5d0c544eef4cb2030ef20c93', '\x7b2261726773223a7b22696e766f696365223a2266616c6c6261636b2d63617264222c2263656e7473223a31307d2c226b6579223a223435636234666232616563386239343338303261316230383561656132326263222c22617474656d7074223a223833366536336230653834363462656561616463313961393638636336316362222c22646561646c696e65223a313736373630353436352e307d', NULL, '\x0b0a2cb37463d3b838a57ca29d3f5cab2cea11205349172333e77d3588a49367'),
	(51539607557, 1767605400000000, 'write.failed', '/plain#0', '\x057a87f36fd197dad4c31f11a7bc43e6', '\x7b2261726773223a7b22696e766f696365223a2266616c6c6261636b2d63617264222c2263656e7473223a31307d2c226572726f72223a7b2274797065223a22546f6f6c4572726f72222c22726561736f6e223a22746865206361726420776173206465636c696e6564222c22636f6465223a226661696c6564227d2c226d73223a307d', NULL, '\x69af5c212c831d4b65909455c35272384641a08418bdcf4c0b1268b1fc2ca2f1'),
	(51539607558, 1767605400000000, 'write.started', '/plain#1', '\x8e824d406cde10ed15b4765b005310a2', '\x7b2261726773223a7b22696e766f696365223a2266616c6c6261636b2d77697265222c2263656e7473223a31307d2c2276657273696f6e223a2231222c22646967657374223a223662366136333031633132643265643032653464313835376265663531313366227d', NULL, '\xd8ed19505e69a5d74efb5ca2d8bcafb2cd0f30f6614394f342db4c30383fc315'),
	(51539607559, 1767605400000000, 'write.gates', '/plain#1', '\x449f2090e5919984b38ba5d0ebc04894', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\xc5f107117d24257c2de828416b986be624e1384b5c7d9c3fc0649d81ae0d0256'),
	(51539607560, 1767605400000000, 'write.intent', '/plain#1', '\xb6c8c2b7b8bbf2e408bd5659ad7e4d32', '\x7b2261726773223a7b22696e766f696365223a2266616c6c6261636b2d77697265222c2263656e7473223a31307d2c226b6579223a226439363739646637353965623834393762333234653865386431363662326363222c22617474656d7074223a226333363430636666653661623464353139343631363862303239376136663837222c22646561646c696e65223a313736373630353436352e307d', NULL, '\xb915dd17fe185ceb4036ff60298de1eec1c05c9d7828385141cd45fd59b21ce9'),
	(51539607561, 1767605400000000, 'write.done', '/plain#1', '\x74e3e8b43363a7488164db24851194e2', '\x7b2261726773223a7b22696e766f696365223a2266616c6c6261636b2d77697265222c2263656e7473223a31307d2c2276616c7565223a2270616964203130206f6e2066616c6c6261636b2d77697265222c22686f77223a2263616c6c6564222c226b6579223a226439363739646637353965623834393762333234653865386431363662326363222c2272756e223a2266616c6c6261636b222c226d73223a307d', NULL, '\x0bfb04dab6af298a04171323a51c12babb118dd949494582c8bd4abbd1acd612'),
	(51539607562, 1767605400000000, 'step.failed', '/statement#0', '\x0896345fc2abd75c8f8c23840f861a0e', '\x7b226572726f72223a7b2274797065223a22436f6e6e656374696f6e4572726f72222c22726561736f6e223a22436f6e6e656374696f6e4572726f723a2073746174656d656e74732061726520646f776e222c22636f6465223a22436f6e6e656374696f6e4572726f72222c2266616d696c79223a22436f6e6e656374696f6e4572726f72222c2261726773223a5b2273746174656d656e74732061726520646f776e225d7d2c226d73223a307d', NULL, '\x6899a62bf603162314306faaa9092cc651514115ae16330ab92cda5f04ae7af0'),
	(51539607563, 1767605400000000, 'run.failed', '', '\x4a6be734512c5dc8ac220fb3a65fcdf7', '\x7b22747261696c223a5b222f73746174656d656e742330225d2c22726561736f6e223a22436f6e6e656374696f6e4572726f723a2073746174656d656e74732061726520646f776e222c227265706f7274223a7b22646f6e65223a5b22706c61696e28696e766f6963653d66616c6c6261636b2d776972652c2063656e74733d313029225d2c2272656d61696e696e67223a5b2266696e69736820636172645f6f725f77697265225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x23608a6ee3668b3f8576bbdf48d2e3e9827625f09f6978644548fdba7f337f94'),
	(55834574849, 1767605400000000, 'run.started', '', '\x27d312fa494a443365354830bcd9e744', '\x7b22666c6f77223a22776972655f616e645f636f6d706c61696e222c22696e707574223a227265726169736564222c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\xc40e9ba0b94d3bc8237342c3dcdf8e92d585f583487ec29cf0b179699ed4a698'),
	(55834574850, 1767605400000000, 'write.started', '/plain#0', '\xd5e21ab5a69aa48a38728eeca18a49c8', '\x7b2261726773223a7b22696e766f696365223a2272657261697365642d63617264222c2263656e7473223a31307d2c2276657273696f6e223a2231222c22646967657374223a223161326230353332306532623532316436353235636239353030326239646438227d', NULL, '\x5db0dcbbfa48d9489d4d513b8c91c896b11e69a30dfb8eac655e89380739048a'),
	(55834574851, 1767605400000000, 'write.gates', '/plain#0', '\x947bfd508c3e580e10d916c347ec817c', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\x130e6e6bfff0aec9a00c8639d08c4b3db9b35c6632e755c56b25fad50818f73b'),
	(55834574852, 1767605400000000, 'write.intent', '/plain#0', '\x05e506e303b62078fe3b94b5cff26f0c', '\x7b2261726773223a7b22696e766f696365223a2272657261697365642d63617264222c2263656e7473223a31307d2c226b6579223a223831306638316366376566313833356232646361643131633639303037353733222c22617474656d7074223a223139663935373762656137613430386439383235396332636235303166633966222c22646561646c696e65223a313736373630353436352e307d', NULL, '\x3acf2de3f27f40ceb5e249f362c69b0d59f9241b78116c6fd1d904ab8ae224d6'),
	(55834574853, 1767605400000000, 'write.failed', '/plain#0', '\x0d2d36948af7a4ea57f3152b554a9c91', '\x7b2261726773223a7b22696e766f696365223a2272657261697365642d63617264222c2263656e7473223a31307d2c226572726f72223a7b2274797065223a22546f6f6c4572726f72222c22726561736f6e223a22746865206361726420776173206465636c696e6564222c22636f6465223a226661696c6564227d2c226d73223a307d', NULL, '\x674c8c5d838ddf3a3d1be68b583918e2c129fe246c71dddc3a281e3a4825fbfd'),
	(55834574854, 1767605400000000, 'write.started', '/plain#1', '\xa53ab7c9d8f3cd28e003919d8060ece9', '\x7b2261726773223a7b22696e766f696365223a2272657261697365642d77697265222c2263656e7473223a31307d2c2276657273696f6e223a2231222c22646967657374223a226234393863646166366236316433653766303466643561646633303138313039227d', NULL, '\xda055adf176ed0c8412a635fd89db66c9d3b821374c5db5c01a12230e0b0ef03'),
	(55834574855, 1767605400000000, 'write.gates', '/plain#1', '\x151eb4d581cab2804e4175c3db4065a4', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\xad0b7b9f971cf4b1916e0ba266fa89fd5ceb68444c14266a7e62afcd1d71bdb8'),
	(55834574856, 1767605400000000, 'write.intent', '/plain#1', '\x545bd2fd192b9386f2d80d6637a89b9a', '\x7b2261726773223a7b22696e766f696365223a2272657261697365642d77697265222c2263656e7473223a31307d2c226b6579223a223330313364396163393465313430343939306133633137333236653531643731222c22617474656d7074223a226334653935366636396665333435393562336262336539313739643339383563222c22646561646c696e65223a313736373630353436352e307d', NULL, '\x1dd0e495901790a332acbfc94dcda9f398d5b0bb020e70c32a4030b99d2f8f14'),
	(55834574857, 1767605400000000, 'write.done', '/plain#1', '\xa2427988a4039adb00bdeda23ed5dd4a', '\x7b2261726773223a7b22696e766f696365223a2272657261697365642d77697265222c2263656e7473223a31307d2c2276616c7565223a2270616964203130206f6e2072657261697365642d77697265222c22686f77223a2263616c6c6564222c226b6579223a223330313364396163393465313430343939306133633137333236653531643731222c2272756e223a227265726169736564222c226d73223a307d', NULL, '\x09132afbdf2d7a8b0195c0d1c782846801bf19202c9503003ce86628cc6610fc'),
	(55834574858, 1767605400000000, 'run.failed', '', '\xf376332c1222b088f88e889d038a5e5b', '\x7b22747261696c223a5b222f706c61696e2330225d2c22726561736f6e223a22746865206361726420776173206465636c696e6564222c227265706f7274223a7b22646f6e65223a5b22706c61696e28696e766f6963653d72657261697365642d776972652c2063656e74733d313029225d2c2272656d61696e696e67223a5b2266696e69736820776972655f616e645f636f6d706c61696e225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x97a19be03214ad863714556c233550718aa15115a0fc7b19cd56c0ab7ed4881e'),
	(60129542145, 1767605400000000, 'run.started', '', '\xf91c838819d1e47247fb41aade152d62', '\x7b22666c6f77223a226465706f7369745f616e645f72657374222c22696e707574223a22626c6f636b6564222c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\x7e9f651ed9b54bd4fdaa7d7e23b6023d47b314b0ab2aa329afbcff0be6cbd5dc'),
	(60129542146, 1767605400000000, 'write.started', '/plain#0', '\xcb7b6f555a7e75168a092458c126ee30', '\x7b2261726773223a7b22696e766f696365223a22626c6f636b6564222c2263656e7473223a31307d2c2276657273696f6e223a2231222c22646967657374223a226664353837623462363334373131336662313166633532363262363861643261227d', NULL, '\x1410f5df028dff53ca4bce663b36a2a8903683ffeb54228b04dea71caffaea75'),
	(60129542147, 1767605400000000, 'write.gates', '/plain#0', '\x81e7c51e16bdcf8ae70616ac042f0e22', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\x678bf01bf3764df95eba0a8c239bb15d3d652bc99d3a429af6f07fa64a37cd18'),
	(60129542148, 1767605400000000, 'write.intent', '/plain#0', '\x5ab27a562d8b93ffaa75b207bdeb8902', '\x7b2261726773223a7b22696e766f696365223a22626c6f636b6564222c2263656e7473223a31307d2c226b6579223a223133326666363630396230306361396531376536383965616630303031633964222c22617474656d7074223a226536306338616262613636623462366438633365363531323162643337636235222c22646561646c696e65223a313736373630353436352e307d', NULL, '\x18b2890d468aa643a19ec567a84035063a687801b75f8a9eed59d5401334598a'),
	(60129542149, 1767605400000000, 'write.done', '/plain#0', '\x3a42b2d35b3187efd0f65b0e41a995c1', '\x7b2261726773223a7b22696e766f696365223a22626c6f636b6564222c2263656e7473223a31307d2c2276616c7565223a2270616964203130206f6e20626c6f636b6564222c22686f77223a2263616c6c6564222c226b6579223a223133326666363630396230306361396531376536383965616630303031633964222c2272756e223a22626c6f636b6564222c226d73223a307d', NULL, '\xe54a7ddbdfb15844a02abddae1cb5b8bc7875a09e184baa2891d828fb3a485de'),
	(60129542150, 1767605400000000, 'write.started', '/reviewed#0', '\x7eb007cc1966d54c5c1dde294a8ab674', '\x7b2261726773223a7b22696e766f696365223a22626c6f636b6564222c2263656e7473223a3530307d2c2276657273696f6e223a2231222c22646967657374223a226165613538616538383365326562326166636635653138636662336433306230227d', NULL, '\x1073f814eb73e2efb85d77e641014ea7b33e6b60cbff22c5941fd311b18e171f'),
	(60129542151, 1767605400000000, 'write.gates', '/reviewed#0', '\x00be4d432870b8320dc785c0feae468a', '\x7b227665726469637473223a5b7b2267617465223a2261736b5f616c77617973222c2276657264696374223a2261736b222c22726561736f6e223a227468697320746f6f6c206465636c61726573206e6f2067617465732c20736f206120706572736f6e2064656369646573227d5d7d', NULL, '\x152add990a617901d74028aff352a960dd182c572875310389aa26d35be0d523'),
	(60129542152, 1767605400000000, 'request.opened', '/reviewed#0', '\xfceee5fe183213299409a58a2fb4790d', '\x7b226964223a227265715f3666616633633235343533363433383138373563222c226b696e64223a22617070726f76616c222c22746f706963223a22222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2265616265663362616665383834333164313630316164653239666436326436386635323531306438373138343330383339613966623064646265323833366664222c22746f6f6c223a227265766965776564222c2276657273696f6e223a2231222c2261726773223a7b22696e766f696365223a22626c6f636b6564222c2263656e7473223a3530307d2c22726561736f6e223a227468697320746f6f6c206465636c61726573206e6f2067617465732c20736f206120706572736f6e2064656369646573227d', NULL, '\x847dc0c73f917b42ed2289d78c666c40975fd4667616b3645dd79edeb1f9a663'),
	(60129542153, 1767605400000000, 'run.waiting', '', '\xdbb3636ef43de58fb2c862a30d00d001', '\x7b22726561736f6e223a2277616974696e6720666f7220617070726f76616c206f6620726576696577656428696e766f6963653d626c6f636b65642c2063656e74733d35303029205b7265715f36666166336332353435333634333831383735635d222c227265706f7274223a7b22646f6e65223a5b22706c61696e28696e766f6963653d626c6f636b65642c2063656e74733d313029225d2c2272656d61696e696e67223a5b22617070726f76616c206f6620726576696577656428696e766f6963653d626c6f636b65642c2063656e74733d35303029205b7265715f36666166336332353435333634333831383735635d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x36f348028db4e33c5e57cc5fd01501935bf16e6ba0f67486f26eedb8b0ab3071'),
	(64424509441, 1767605400000000, 'run.started', '', '\xb93d7eb7262af1064de714c7e0189988', '\x7b22666c6f77223a226465706f7369745f616e645f72657374222c22696e707574223a2263616e63656c222c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\xc8cf0adff4bf0a712c6a1aaf4887338c3e07cc44530884935bfead794edaca96'),
	(64424509442, 1767605400000000, 'write.started', '/plain#0', '\x2722d0dc19505175b44fdb74f04fdda4', '\x7b2261726773223a7b22696e766f696365223a2263616e63656c222c2263656e7473223a31307d2c2276657273696f6e223a2231222c22646967657374223a223566396562393534323061653563613234306131363663383439633065363761227d', NULL, '\x2c45fab5d6e3ddb1214ab56fe317f1a4c18d219f2349263aacc501c48c2b8cc7'),
	(64424509443, 1767605400000000, 'write.gates', '/plain#0', '\x26f4e87abde1dc9fbca961809f66f12f', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\x71c3b4e78f9aab873185ec56578fab7a62ec6247972916d521e5383c445df899'),
	(64424509444, 1767605400000000, 'write.intent', '/plain#0', '\xb3ffe6828aa3b67e38dafe87cc87dd9f', '\x7b2261726773223a7b22696e766f696365223a2263616e63656c222c2263656e7473223a31307d2c226b6579223a223633373663363334653039653836626664613130386162363837633239353733222c22617474656d7074223a226361313531316337323433313434393062343736643861373961353163346136222c22646561646c696e65223a313736373630353436352e307d', NULL, '\x6dc50f6029553af28f7b8d261f558d3b95ced80ae66495f847dcda392cc54b2c'),
	(64424509445, 1767605400000000, 'write.done', '/plain#0', '\x4061028a8563bf6d96f61dcc1d7371f3', '\x7b2261726773223a7b22696e766f696365223a2263616e63656c222c2263656e7473223a31307d2c2276616c7565223a2270616964203130206f6e2063616e63656c222c22686f77223a2263616c6c6564222c226b6579223a223633373663363334653039653836626664613130386162363837633239353733222c2272756e223a2263616e63656c222c226d73223a307d', NULL, '\x29c938889437cd61d0e97ff4141c0e8f3794656fda40054bea987c4b785762fa'),
	(64424509446, 1767605400000000, 'write.started', '/reviewed#0', '\xe2a9dd1182ce89e85c96002eb5774b92', '\x7b2261726773223a7b22696e766f696365223a2263616e63656c222c2263656e7473223a3530307d2c2276657273696f6e223a2231222c22646967657374223a226330383264663035653239366639613739383630303162613236636138323131227d', NULL, '\xd0fc0b1b9e5abd0610cc0f605ac33f1ad3a9c88f50a15ecda2574ccee9ed553b'),
	(64424509447, 1767605400000000, 'write.gates', '/reviewed#0', '\x9c4e9f3f80b085013b5276ea648f4806', '\x7b227665726469637473223a5b7b2267617465223a2261736b5f616c77617973222c2276657264696374223a2261736b222c22726561736f6e223a227468697320746f6f6c206465636c61726573206e6f2067617465732c20736f206120706572736f6e2064656369646573227d5d7d', NULL, '\x0a2df33649d146b1a89baf2d04d625d2bb0ac027b2ad6fa8db298c9f4dd593e4'),
	(64424509448, 1767605400000000, 'request.opened', '/reviewed#0', '\x318b5cdd27ed7ae9caff4ac3a5a8a58a', '\x7b226964223a227265715f6637323031613932396235653439396262613139222c226b696e64223a22617070726f76616c222c22746f706963223a22222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2263376266326430386266643166303261653532386438393364646266636364656266653261303139383432356566626532376462616362636665663131366366222c22746f6f6c223a227265766965776564222c2276657273696f6e223a2231222c2261726773223a7b22696e766f696365223a2263616e63656c222c2263656e7473223a3530307d2c22726561736f6e223a227468697320746f6f6c206465636c61726573206e6f2067617465732c20736f206120706572736f6e2064656369646573227d', NULL, '\x898a9b9dbad0fda72948cded252c1b641a0448fa55bec42a1ded55d859697be8'),
	(64424509449, 1767605400000000, 'run.waiting', '', '\xac88cebe0bd2d83fbd51241b4817b1d5', '\x7b22726561736f6e223a2277616974696e6720666f7220617070726f76616c206f6620726576696577656428696e766f6963653d63616e63656c2c2063656e74733d35303029205b7265715f66373230316139323962356534393962626131395d222c227265706f7274223a7b22646f6e65223a5b22706c61696e28696e766f6963653d63616e63656c2c2063656e74733d313029225d2c2272656d61696e696e67223a5b22617070726f76616c206f6620726576696577656428696e766f6963653d63616e63656c2c2063656e74733d35303029205b7265715f66373230316139323962356534393962626131395d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\xa1947f57ac019abf90955049839de7ace31f792dadc61f2996ba82214860c36c'),
	(68719476737, 1767605400000000, 'run.started', '', '\xad357d3d84ee1ae49c279549afd5bebf', '\x7b22666c6f77223a226261746368222c22696e707574223a226261746368222c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\xb3f71eb9ee5f67586060082988e9e3e2eab5fc85bf9c2aaea80a1ee09a0257bd'),
	(68719476738, 1767605400000000, 'group.started', '/parallel#0', '\xc701c34b34fad144f6a6655209e19369', '\x7b7d', NULL, '\x306e5af2f89c6c3f704ca5bce81a30ce40f5f2bcc6aecbf0ae09253bef6677aa'),
	(68719476739, 1767605400000000, 'spawn.done', '/parallel#0/spawn#0', '\x782bb248ebcb81331610514ba7e198ce', '\x7b226b657973223a5b2230222c2231222c2232222c2233222c2234225d2c226d73223a307d', NULL, '\x0bbdaf7e8426b8edb62528529f34600c685f2e9c593f4a07a61d3378e33b3fd0'),
	(68719476740, 1767605400000000, 'write.started', '/parallel#0/0/plain#0', '\x724f67d431be00585f7a30d6e76320ea', '\x7b2261726773223a7b22696e766f696365223a226261746368222c2263656e7473223a317d2c2276657273696f6e223a2231222c22646967657374223a226563633161623730386162316163663665656133336135623562636332646563227d', NULL, '\x658564f51a6517fbb6c46d61833509ef554856e84a693818a0a1dca6986355fe'),
	(68719476741, 1767605400000000, 'write.gates', '/parallel#0/0/plain#0', '\x84817130efc0c309a60ba5b978689bdb', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\x58d3c112fb4fc634b6cfc8e55ce632b1854b912b36ea395de448499e920c1524'),
	(68719476742, 1767605400000000, 'write.started', '/parallel#0/1/reviewed#0', '\x348bf212a498ed16201802ff564f178c', '\x7b2261726773223a7b22696e766f696365223a226261746368222c2263656e7473223a327d2c2276657273696f6e223a2231222c22646967657374223a223236643038333661343464346661663133386636623065333537633164613332227d', NULL, '\x7d406e791b5687d45aa5f968bcf8ab93193defbf5a3cb67c8a4b7c8c965e1d68'),
	(68719476743, 1767605400000000, 'write.gates', '/parallel#0/1/reviewed#0', '\x37cf257c755b15a23301d6d36e46a359', '\x7b227665726469637473223a5b7b2267617465223a2261736b5f616c77617973222c2276657264696374223a2261736b222c22726561736f6e223a227468697320746f6f6c206465636c61726573206e6f2067617465732c20736f206120706572736f6e2064656369646573227d5d7d', NULL, '\x624cf9616dffb70d0d2116ddf25c053efca3d15e03a4682bb4c3c746f7200688'),
	(68719476744, 1767605400000000, 'write.intent', '/parallel#0/0/plain#0', '\x6e7e9a5c7da912aa70635fccd925c558', '\x7b2261726773223a7b22696e766f696365223a226261746368222c2263656e7473223a317d2c226b6579223a223632663661323535386363316438633931353766373738336532356531613836222c22617474656d7074223a223965613533373438376564623430663439333962376665616562666461376432222c22646561646c696e65223a313736373630353436352e307d', NULL, '\x6df2a633834b0a9e9c4ce71d3c429328a93896a43388aee486579416c10dc8fa'),
	(68719476745, 1767605400000000, 'write.done', '/parallel#0/0/plain#0', '\x758f37cac2ac39870f083ffd4aa50e00', '\x7b2261726773223a7b22696e766f696365223a226261746368222c2263656e7473223a317d2c2276616c7565223a22706169642031206f6e206261746368222c22686f77223a2263616c6c6564222c226b6579223a223632663661323535386363316438633931353766373738336532356531613836222c2272756e223a226261746368222c226d73223a307d', NULL, '\x700c65205f08399c54d82eb93916744025255125e3b31bb4d303649399320c4a'),
	(68719476746, 1767605400000000, 'write.started', '/parallel#0/2/reviewed#0', '\x181bc9c60ae6f12c0b2cd587bc06cac0', '\x7b2261726773223a7b22696e766f696365223a226261746368222c2263656e7473223a337d2c2276657273696f6e223a2231222c22646967657374223a226239613365626530363336343838353632363663333766363331343739316339227d', NULL, '\x0472f396fd281372f51b24573bf69b5e24730b0996b5b3575564771b8e7cd1e8'),
	(68719476747, 1767605400000000, 'request.opened', '/parallel#0/1/reviewed#0', '\x982459aef860c803d35e36843189822b', '\x7b226964223a227265715f6431333336323032623732623436316162386464222c226b696e64223a22617070726f76616c222c22746f706963223a22222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2265376631373336383239306361323438373939666362613436396335653436323334636164363031323666346439393161393933646563336636656138333530222c22746f6f6c223a227265766965776564222c2276657273696f6e223a2231222c2261726773223a7b22696e766f696365223a226261746368222c2263656e7473223a327d2c22726561736f6e223a227468697320746f6f6c206465636c61726573206e6f2067617465732c20736f206120706572736f6e2064656369646573227d', NULL, '\x7d0bad1d92c4f20a797e925eeece099c7700215657ea2a31a3f318d118645515'),
	(68719476748, 1767605400000000, 'write.gates', '/parallel#0/2/reviewed#0', '\x2deb2af65de8bf3baa1ea68439c527af', '\x7b227665726469637473223a5b7b2267617465223a2261736b5f616c77617973222c2276657264696374223a2261736b222c22726561736f6e223a227468697320746f6f6c206465636c61726573206e6f2067617465732c20736f206120706572736f6e2064656369646573227d5d7d', NULL, '\xe1d0b529cfb22f09628e12f707f205aea8bd34c6774e62b7b409c8bf7640fba4'),
	(68719476749, 1767605400000000, 'request.opened', '/parallel#0/2/reviewed#0', '\xf17454d5536afbdcba1274d13fd9c55a', '\x7b226964223a227265715f3331326134346463343539313461343438333136222c226b696e64223a22617070726f76616c222c22746f706963223a22222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2231306434313663663162306366373436376566376165303438653363396139316432653266653363373635636631656562353039663832666137623939303438222c22746f6f6c223a227265766965776564222c2276657273696f6e223a2231222c2261726773223a7b22696e766f696365223a226261746368222c2263656e7473223a337d2c22726561736f6e223a227468697320746f6f6c206465636c61726573206e6f2067617465732c20736f206120706572736f6e2064656369646573227d', NULL, '\xc8db73a0570c5b5564c3318723c8da93f5f07fc20863c963750a8b2d25480566'),
	(68719476750, 1767605400000000, 'run.waiting', '', '\x59d8f28228c7462257c9f875db4ce3d2', '\x7b22726561736f6e223a2277616974696e6720666f7220617070726f76616c206f6620726576696577656428696e766f6963653d62617463682c2063656e74733d3229205b7265715f64313333363230326237326234363161623864645d3b20617070726f76616c206f6620726576696577656428696e766f6963653d62617463682c2063656e74733d3329205b7265715f33313261343464633435393134613434383331365d222c227265706f7274223a7b22646f6e65223a5b22706c61696e28696e766f6963653d62617463682c2063656e74733d3129225d2c2272656d61696e696e67223a5b22617070726f76616c206f6620726576696577656428696e766f6963653d62617463682c2063656e74733d3229205b7265715f64313333363230326237326234363161623864645d222c22617070726f76616c206f6620726576696577656428696e766f6963653d62617463682c2063656e74733d3329205b7265715f33313261343464633435393134613434383331365d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x9b7ea2a8d0bf6035a40970cc6c94ea267b3bf36bc48895d47eef932c1325ee59'),
	(73014444033, 1767605400000000, 'run.started', '', '\x4fabfb5beddd06aa8f9eec3021de4936', '\x7b22666c6f77223a226379636c65222c22696e707574223a226379636c65222c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\x0822400e12f07891cdddd5a9697d286c1b2582fe935017e6879d4d3d65affca7'),
	(73014444034, 1767605400000000, 'scope.started', '/plain#0', '\xa1a7094e8120fbd1ce65fca724219628', '\x7b7d', NULL, '\xc5f149a4d425b5149ae523f7e7b9628b0f09107f8c1d029f55f9640761c47531'),
	(73014444035, 1767605400000000, 'write.started', '/plain#0/plain#0', '\xa5b77dbd31c004b8cfc41b5b1fd1005b', '\x7b2261726773223a7b22696e766f696365223a226379636c65222c2263656e7473223a31307d2c2276657273696f6e223a2231222c22646967657374223a223735633235386164366235303737316435366535303838646331663035363234227d', NULL, '\x5622ef663996215c3048c2be28644b77a6d631114f6445f82e58ec7523ad5602'),
	(73014444036, 1767605400000000, 'write.gates', '/plain#0/plain#0', '\xcbc77b4e63dcec0e011f2df8372fe0aa', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\x236eacbea713647ce3324f093f966cbd3255cfb45b51c1dd3308deab6ebccfe1'),
	(73014444037, 1767605400000000, 'write.intent', '/plain#0/plain#0', '\x8ab284cd3838fad7828f939fa3daaebc', '\x7b2261726773223a7b22696e766f696365223a226379636c65222c2263656e7473223a31307d2c226b6579223a223933376634386138646261353364363639383464636466653935383133613133222c22617474656d7074223a226536343339623430373633313435613538643934373630643837323335663130222c22646561646c696e65223a313736373630353436352e307d', NULL, '\x3bfc370fc821f943fddc589f0fc2dd0f5c43fa4eb2b8116f4e21248fe885ad96'),
	(73014444038, 1767605400000000, 'write.done', '/plain#0/plain#0', '\x499a48dacd1013bf0e8284d09dcca747', '\x7b2261726773223a7b22696e766f696365223a226379636c65222c2263656e7473223a31307d2c2276616c7565223a2270616964203130206f6e206379636c65222c22686f77223a2263616c6c6564222c226b6579223a223933376634386138646261353364363639383464636466653935383133613133222c2272756e223a226379636c65222c226d73223a307d', NULL, '\xb3ebaf5b60b891a704cf2809ce3c97fe157d0e02b4cc8216d6ffd80939523a81'),
	(73014444039, 1767605400000000, 'scope.done', '/plain#0', '\xadecb7e7a087c1b9144cd26855e44adf', '\x7b2276616c7565223a7b7d2c226d73223a307d', NULL, '\xa0c8da72ffdd15b277fc3f7fe8da15cb6a544ab9ba160560e5e77402ec9da458'),
	(73014444040, 1767605400000000, 'scope.started', '/count#0', '\x35030f8f8152faf5380b5fe10d66ac53', '\x7b7d', NULL, '\x0dcf0dd8f4ffe4b742755f8a48ab185d9944bce18f30afdabd16be340b9346bf'),
	(73014444041, 1767605400000000, 'scope.done', '/count#0', '\x5b0df400d81396d1909b6095ab58d131', '\x7b2276616c7565223a7b22726f756e6473223a317d2c226d73223a307d', NULL, '\xb08d076bead568d35acea820645fe849b2e210b8a82ab3f5d99de60930f4bcc1'),
	(73014444042, 1767605400000000, 'note.done', '/transition#0', '\xd935a34e9e26f8d955c3770f923a66e3', '\x7b2276616c7565223a7b22736f75726365223a22636f756e74222c22746172676574223a22706c61696e222c22726561736f6e223a2254727565227d2c226d73223a307d', NULL, '\x390bb42f759cc78f4e67ea291e73413d710a811592c71366705df8443f66e97d'),
	(73014444043, 1767605400000000, 'scope.started', '/plain#1', '\xf0ee27ad5e1133660d956482a853d6c9', '\x7b7d', NULL, '\x36effc61121cf1dfc130e071aa5376a07a47e61bdc603f9f5c3725ed0c7cf061'),
	(73014444044, 1767605400000000, 'write.started', '/plain#1/plain#0', '\xb6e1e0a5c790e6e268aaff6265dd4a51', '\x7b2261726773223a7b22696e766f696365223a226379636c65222c2263656e7473223a31307d2c2276657273696f6e223a2231222c22646967657374223a223735633235386164366235303737316435366535303838646331663035363234227d', NULL, '\x2ee1c93c0b7ebab4226a6ef18d83efd43e589bf4f03827ef069ddabe6535c842'),
	(73014444045, 1767605400000000, 'write.gates', '/plain#1/plain#0', '\x2c81ee9de99a058a2746e009012f8c9c', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\x0b22862bf173e7c83bcefc493c1a6f5ca118f59e5d325f85a67471b55917b649'),
	(73014444046, 1767605400000000, 'write.intent', '/plain#1/plain#0', '\xeee6394cfdff87a70a05c1c6afc0f203', '\x7b2261726773223a7b22696e766f696365223a226379636c65222c2263656e7473223a31307d2c226b6579223a226562316331643532326666396130656262323139333866393265316361346337222c22617474656d7074223a223130346634623035353366333434623362326237336662343761353966353166222c22646561646c696e65223a313736373630353436352e307d', NULL, '\x46063ddfd75957ebef0ec3a9e32cac7c57f9ec6930c93a5ad7e9fc239d3048a2'),
	(73014444047, 1767605400000000, 'write.done', '/plain#1/plain#0', '\x2f3be97ecc14683ee6cc2a0aa232d9f8', '\x7b2261726773223a7b22696e766f696365223a226379636c65222c2263656e7473223a31307d2c2276616c7565223a2270616964203130206f6e206379636c65222c22686f77223a2263616c6c6564222c226b6579223a226562316331643532326666396130656262323139333866393265316361346337222c2272756e223a226379636c65222c226d73223a307d', NULL, '\x66a681f0f102f09f5f6747d5a5db3eecf27ab3ed0957cb4f21131a76e6e4b342'),
	(73014444048, 1767605400000000, 'scope.done', '/plain#1', '\xb6b8e0e55b2069801977190a853052b6', '\x7b2276616c7565223a7b7d2c226d73223a307d', NULL, '\x104dcdb969784976471aeb1d2811244d6a9940011c19779508a74d39bd5ef190'),
	(73014444049, 1767605400000000, 'scope.started', '/count#1', '\x6bf17a63388e79be11c0fca075cc25f8', '\x7b7d', NULL, '\x44561ee8066d045e383b4b40c80c1e8ab8468f848f4b1724430ca912b9c61af9'),
	(73014444050, 1767605400000000, 'scope.done', '/count#1', '\xd572501762f4e7c6c79b076f954d0730', '\x7b2276616c7565223a7b22726f756e6473223a327d2c226d73223a307d', NULL, '\xb5cf973d3130cbe5baa53c9e1da7e67da22cb79c8465f56d7be6e6bb5597b6e9'),
	(73014444051, 1767605400000000, 'note.done', '/transition#1', '\x103edfdf6d469c3e033c38f7e2ed5608', '\x7b2276616c7565223a7b22736f75726365223a22636f756e74222c22746172676574223a22636c6f7365222c22726561736f6e223a2266616c6c6261636b227d2c226d73223a307d', NULL, '\xf6072b4e7bedc6b487b5ccf84ed001c22bca6b6d6590175fb8fca437d2b6730a'),
	(73014444052, 1767605400000000, 'scope.started', '/close#0', '\x66714b4b45f3664b27f104ff473235b8', '\x7b7d', NULL, '\x6e3a5bd49d506b6eab64b027e996bdd99a7f118950d30090a71d3f5b900ecc93'),
	(73014444053, 1767605400000000, 'ask.started', '/close#0/approval#0', '\xeea4b8efc94a379089cfd621aac75211', '\x7b22646967657374223a22643562306635343031316462227d', NULL, '\x6a6d49aa44d47bb3679aed4beaca8a5a4ebc49f04ef47bcc63978986cb43f6df'),
	(73014444054, 1767605400000000, 'request.opened', '/close#0/approval#0', '\x342729298b419171487ac68cb53b21ac', '\x7b226964223a227265715f3261653032613839376639323462313062393136222c226b696e64223a22617070726f76616c222c22746f706963223a22222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2266393764613337373532323134386166333966303735653331333836613063653663633761383366316232643162623035323964613665396566633661373335222c22726561736f6e223a22636c6f736520746865206163636f756e743f222c2261726773223a7b22696e766f696365223a226379636c65222c2263656e7473223a31302c22726f756e6473223a327d7d', NULL, '\x949847faa251b46e40b23ef629b98d87957f1c487081f11406036cfbf3dbe038'),
	(73014444055, 1767605400000000, 'run.waiting', '', '\xb408f396eba78fde471ba9485a1a36a5', '\x7b22726561736f6e223a2277616974696e6720666f7220617070726f76616c206f662027636c6f736520746865206163636f756e743f27205b7265715f32616530326138393766393234623130623931365d222c227265706f7274223a7b22646f6e65223a5b22706c61696e28696e766f6963653d6379636c652c2063656e74733d313029222c22706c61696e28696e766f6963653d6379636c652c2063656e74733d313029225d2c2272656d61696e696e67223a5b22617070726f76616c206f662027636c6f736520746865206163636f756e743f27205b7265715f32616530326138393766393234623130623931365d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\xaf5efe9c1629477e2b363783346f682a2230e8f64fdfbe90a650b6d169e3eaaf'),
	(77309411329, 1767605400000000, 'run.started', '', '\x3d0f397c148a67f4f7e67163767155d4', '\x7b22666c6f77223a22737461676573222c22696e707574223a22737461676573222c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\xfa585a0c079082e841d6bf577c9e638a74de206cb3df8cb40e68be674efd8bdd'),
	(77309411330, 1767605400000000, 'scope.started', '/count#0', '\x072b230e06377dc3148ee93d494ce2c2', '\x7b7d', NULL, '\x2bb0f9a36178880493be895716133a4f1dbdd8d9429730f06e2efaa893bbd8c5'),
	(77309411331, 1767605400000000, 'scope.done', '/count#0', '\x7ecd192173734cd62f1360aa6104361a', '\x7b2276616c7565223a7b22726f756e6473223a317d2c226d73223a307d', NULL, '\x3166aaa4c5b79120f31e969a6cfdb170676f14f63f3b9de687742f262995d2d6'),
	(77309411332, 1767605400000000, 'note.done', '/transition#0', '\xc46747157e7c7cfb727f4746aa233adc', '\x7b2276616c7565223a7b22736f75726365223a22636f756e74222c22746172676574223a22706c61696e222c22726561736f6e223a226e657874227d2c226d73223a307d', NULL, '\x498fb6293b838ee3e6ddfb5a7d7663c1a5b359eacdcfb14d209a7636777dfc10'),
	(77309411333, 1767605400000000, 'scope.started', '/plain#0', '\x17d622684f2e76a3fc67e71012529d1b', '\x7b7d', NULL, '\x5e41a38e93f00f0029a0ca9f3c5e7061abbd2b5e045a27e9ae6ae96b2210a583'),
	(77309411334, 1767605400000000, 'step.done', '/plain#0/%28gate%29#0', '\x20d1d732f26a14bc9f831361b71c02a8', '\x7b2276616c7565223a7b2276657264696374223a2261736b222c22726561736f6e223a2266696e616e6365206d757374206167726565222c2265787069726573223a6e756c6c7d2c226d73223a307d', NULL, '\x7097555218821597eed10109b38cdab16bc90c2a215a132bc635fc0cab594e3c'),
	(77309411335, 1767605400000000, 'step.done', '/plain#0/%28gate%29#1', '\xc8bd468c2de258578790f2b6dc7b8090', '\x7b2276616c7565223a7b2276657264696374223a2261736b222c22726561736f6e223a226c6567616c206d757374206167726565222c2265787069726573223a6e756c6c7d2c226d73223a307d', NULL, '\x6c81ca624d982c516925bccd953fd96948d614e5fe2c5e4e3175cca585f4f2ba'),
	(77309411336, 1767605400000000, 'ask.started', '/plain#0/approval#0', '\x92411cc596ede17632fec3bed5db541f', '\x7b22646967657374223a22326439643631306465643236227d', NULL, '\x211e34f842175b9782ca9e52337827726e8a43fc84f44a231030e56a20525848'),
	(77309411337, 1767605400000000, 'request.opened', '/plain#0/approval#0', '\x5bf43037cbe49e7c7ea4c63ec1fe0a64', '\x7b226964223a227265715f6132306564306663373938353464373562383163222c226b696e64223a22617070726f76616c222c22746f706963223a22222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2261356334323133356635373563326636343238653161616465303238653363643230353563613735353364346165613163653864356431346461303263646331222c22726561736f6e223a2266696e616e6365206d7573742061677265653b206c6567616c206d757374206167726565222c2261726773223a7b22696e766f696365223a22737461676573222c2263656e7473223a31302c22726f756e6473223a317d7d', NULL, '\x94d53d8d0494540b7e91d89843ea52eb3e3739ce53986d13c61c2445ef5f629c'),
	(77309411338, 1767605400000000, 'run.waiting', '', '\xb5486ee12a9b935121d744c105cc6a4a', '\x7b22726561736f6e223a2277616974696e6720666f7220617070726f76616c206f66202766696e616e6365206d7573742061677265653b206c6567616c206d75737420616772656527205b7265715f61323065643066633739383534643735623831635d222c227265706f7274223a7b22646f6e65223a5b22286761746529222c22286761746529225d2c2272656d61696e696e67223a5b22617070726f76616c206f66202766696e616e6365206d7573742061677265653b206c6567616c206d75737420616772656527205b7265715f61323065643066633739383534643735623831635d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\xdcb7cf3489952cc2952c5cccd51790836c2d8d55c85b16866885c0296b74a4af'),
	(81604378625, 1767605400000000, 'run.started', '', '\x1fe62a234fdb565ce59a9c56af660451', '\x7b22666c6f77223a2273637265656e6564222c22696e707574223a2273637265656e6564222c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\x251fccf57670531adbf7f4f8b20d9b98ee4972993ba2fa7a2bdff2a48fc91ad8'),
	(81604378626, 1767605400000000, 'step.done', '/input_checks#0', '\x92044e9560a68a11e0348f91978bc0d8', '\x7b2276616c7565223a7b2276657264696374223a2261736b222c22726561736f6e223a2266696e616e6365206d757374206167726565222c2265787069726573223a6e756c6c7d2c226d73223a307d', NULL, '\x914cd75c3b4b849347c464e5acb1fefd06747167fccb94be4d4daf05c5eaec9d'),
	(81604378627, 1767605400000000, 'step.done', '/input_checks#1', '\x107ae36f8633d028d524f4634afd45b7', '\x7b2276616c7565223a7b2276657264696374223a2261736b222c22726561736f6e223a226c6567616c206d757374206167726565222c2265787069726573223a6e756c6c7d2c226d73223a307d', NULL, '\x34ac7d50230d391c30b1211e5472d7963dd6ccd33d84cbb6b46175ffe473f01c'),
	(81604378628, 1767605400000000, 'ask.started', '/approval#0', '\xd39279ff4231f8c9080ac28102cea327', '\x7b22646967657374223a22333232373332396230396262227d', NULL, '\x25e0969835818a02baae707e5beac66a7e8eadcffd772f735c5cda1fc08a7c8a'),
	(81604378629, 1767605400000000, 'request.opened', '/approval#0', '\xa796834c618ea45b4d873b958dd1564e', '\x7b226964223a227265715f6438356638343165376431623439306439653633222c226b696e64223a22617070726f76616c222c22746f706963223a22222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2263386430623335383737386432626561653663363439386633646666383638393334666462356334323439343031636538356366623365383239326666653666222c22726561736f6e223a2266696e616e6365206d7573742061677265653b206c6567616c206d757374206167726565222c2261726773223a7b2276616c7565223a2273637265656e6564227d7d', NULL, '\xcecf59c56688aeba2c7877ebb94742ddb7d116f38f278ebff7877b5c7877c73a'),
	(81604378630, 1767605400000000, 'run.waiting', '', '\x4d08fad1e5ca7d022646c893b9764e11', '\x7b22726561736f6e223a2277616974696e6720666f7220617070726f76616c206f66202766696e616e6365206d7573742061677265653b206c6567616c206d75737420616772656527205b7265715f64383566383431653764316234393064396536335d222c227265706f7274223a7b22646f6e65223a5b22696e7075745f636865636b73222c22696e7075745f636865636b73225d2c2272656d61696e696e67223a5b22617070726f76616c206f66202766696e616e6365206d7573742061677265653b206c6567616c206d75737420616772656527205b7265715f64383566383431653764316234393064396536335d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x8369f32f6ee140edab1a626d73fc39cb2d7fb694f14cc1858547d43f833e30c5'),
	(85899345921, 1767605400000000, 'run.started', '', '\xcbd80d5df862f93fbd744c334e3287cc', '\x7b22666c6f77223a2263656e736f726564222c22696e707574223a2263656e736f726564222c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\xb95c9da0696b409da2216738c3c13edb73c2d88fa299f0d08b3ead3c1dd7b81c'),
	(85899345922, 1767605400000000, 'model.done', '/model#0', '\x1e3e443ac6d33dc4ba4283b8d95ed708', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a307d2c2263616c6c73223a5b7b226e616d65223a22706c61696e222c226964223a22222c2261726773223a7b22696e766f696365223a2263656e736f726564222c2263656e7473223a31307d7d5d2c22696e737472756374696f6e73223a22222c22746f6f6c73223a5b22706c61696e222c227265766965776564225d2c227370656e64223a5b312c3132382c31382c302e302c66616c73655d2c226d73223a302c22646967657374223a223861383234306264227d', NULL, '\x6bd5445377668875b5f1926638f0592da3411388dfcfffee753166d0a587cdb3'),
	(85899345923, 1767605400000000, 'write.started', '/plain#0', '\x54f1b8785647d06053748362094205aa', '\x7b2261726773223a7b22696e766f696365223a2263656e736f726564222c2263656e7473223a31307d2c2276657273696f6e223a2231222c22646967657374223a223135366431323061363139393134663238323135623236353462393564346139227d', NULL, '\x30db7c352856b4e01ba104f45211c32d4bc8b5219923b6f28a9d3e47469eac51'),
	(85899345924, 1767605400000000, 'write.gates', '/plain#0', '\x39e9558b028f12966868fb5dcf2ac3a9', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\x6477c6bd31815cca256cfefac78b7e017bbbb48cd4d003ed290ba02c6d42dda4'),
	(85899345925, 1767605400000000, 'write.intent', '/plain#0', '\x89e82d575a0aeff806e345ac9af189f7', '\x7b2261726773223a7b22696e766f696365223a2263656e736f726564222c2263656e7473223a31307d2c226b6579223a226365326137373930623366656538386438363162356562386434386661323362222c22617474656d7074223a226631393834636132366232363462636439386235346462383838633036356631222c22646561646c696e65223a313736373630353436352e307d', NULL, '\xce5e97da4eef01a0644fe7de49d739ac58c405056b7bf5ca3acaba06535e65b1'),
	(85899345926, 1767605400000000, 'write.done', '/plain#0', '\xb861cea544a8708f510c4ec68f36ba10', '\x7b2261726773223a7b22696e766f696365223a2263656e736f726564222c2263656e7473223a31307d2c2276616c7565223a2270616964203130206f6e2063656e736f726564222c22686f77223a2263616c6c6564222c226b6579223a226365326137373930623366656538386438363162356562386434386661323362222c2272756e223a2263656e736f726564222c226d73223a307d', NULL, '\x7bae738375bb0f8147c921b0a5086dd9d59496016ad217998792d5403ca4d132'),
	(85899345927, 1767605400000000, 'model.done', '/model#1', '\x89c77f661f7757eeee204d4964e92a88', '\x7b226d6f64656c223a227363726970746564222c2274657874223a2263656e736f7265642069732070616964222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a317d2c227370656e64223a5b312c3135372c31302c302e302c66616c73655d2c226d73223a302c22646967657374223a223063313130333438227d', NULL, '\xeec277ee9114bbb1a0bcaa59e62106097783ad2f0266a9bc17bc1d665f96cf59'),
	(85899345928, 1767605400000000, 'step.done', '/output_checks#0', '\x0e780957ad6d404e96dd02c24497fd00', '\x7b2276616c7565223a7b2276657264696374223a2261736b222c22726561736f6e223a2266696e616e6365206d757374206167726565222c2265787069726573223a6e756c6c7d2c226d73223a307d', NULL, '\x6f2c427edd54586c92579a37e3a1c8177ec54978107e4c9f495ea0dea0bc66b0'),
	(85899345929, 1767605400000000, 'step.done', '/output_checks#1', '\x834040b5aa2d6b2487c30643e4400681', '\x7b2276616c7565223a7b2276657264696374223a2261736b222c22726561736f6e223a226c6567616c206d757374206167726565222c2265787069726573223a6e756c6c7d2c226d73223a307d', NULL, '\x2a705c322668f87f3f085223df2c87f8190f1e2c5321859152b7c6b22be0c7d6'),
	(85899345930, 1767605400000000, 'ask.started', '/approval#0', '\x576896aba8ca1c8201b5a287e8b90ca4', '\x7b22646967657374223a22656633633934643138666331227d', NULL, '\x67ec9fc5aadc9d3bff652cba593dc9677097f182edde1a90679b31550eafba98'),
	(85899345931, 1767605400000000, 'request.opened', '/approval#0', '\xfca5505c49e839b67e4aec3adab733f8', '\x7b226964223a227265715f3463626337326335653665663463636438636236222c226b696e64223a22617070726f76616c222c22746f706963223a22222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2238383262613764643064306332373563353935613532343137356633353266633336326665343734653334326236303930323766623535386439373661663231222c22726561736f6e223a2266696e616e6365206d7573742061677265653b206c6567616c206d757374206167726565222c2261726773223a7b2276616c7565223a2263656e736f7265642069732070616964227d7d', NULL, '\xe9d1d7ac7d133258290c34a9a74cf67cba03fe387ffbe88b886055c9b9f8392b'),
	(85899345932, 1767605400000000, 'run.waiting', '', '\x51d3c050980b1d9eb59736bd6abed1e2', '\x7b22726561736f6e223a2277616974696e6720666f7220617070726f76616c206f66202766696e616e6365206d7573742061677265653b206c6567616c206d75737420616772656527205b7265715f34636263373263356536656634636364386362365d222c227265706f7274223a7b22646f6e65223a5b22706c61696e28696e766f6963653d63656e736f7265642c2063656e74733d313029222c226f75747075745f636865636b73222c226f75747075745f636865636b73225d2c2272656d61696e696e67223a5b22617070726f76616c206f66202766696e616e6365206d7573742061677265653b206c6567616c206d75737420616772656527205b7265715f34636263373263356536656634636364386362365d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a322c22696e7075745f746f6b656e73223a3238352c226f75747075745f746f6b656e73223a32382c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x867a643ef2aad914a36de8dc1f5232151d275d55773af5e0e368db8770a49369'),
	(90194313217, 1767605400000000, 'run.started', '', '\x5d3ce44acac7d44565cac1d1be048d55', '\x7b22666c6f77223a227265706561746572222c22696e707574223a227265706561746572222c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\x28a4fa1b12d62f9b1adfee8ed8c970519ab11ddfefc7fc819526555cc133958e'),
	(90194313218, 1767605400000000, 'model.done', '/model#0', '\x891923bb1747665bd379d38de2940a2c', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a307d2c2263616c6c73223a5b7b226e616d65223a22706c61696e222c226964223a22222c2261726773223a7b22696e766f696365223a227265706561746572222c2263656e7473223a31307d7d5d2c22696e737472756374696f6e73223a22222c22746f6f6c73223a5b22706c61696e222c227265766965776564225d2c227370656e64223a5b312c3132382c31382c302e302c66616c73655d2c226d73223a302c22646967657374223a226663363963653131227d', NULL, '\x3570f0f1f347c984aa86371fa9b31e8685a95dd5984e713aac709474962d11d9'),
	(90194313219, 1767605400000000, 'write.started', '/plain#0', '\xb8f5fe8de1df192b99f7e18128b6e744', '\x7b2261726773223a7b22696e766f696365223a227265706561746572222c2263656e7473223a31307d2c2276657273696f6e223a2231222c22646967657374223a223739626332353666363837313738643639316363663766356364636463643637227d', NULL, '\x973aa78346bbecb251bd2fe297c44c6f4701f289271148b44c1642ebe9ae2535'),
	(90194313220, 1767605400000000, 'write.gates', '/plain#0', '\x407ab8bd94c533ba6060578e3413abe1', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\x0faaa8d2b3b8777437f24483610d9ed8e4d5828ebdc53c3f80b0b4680f7fc94d'),
	(90194313221, 1767605400000000, 'write.intent', '/plain#0', '\x345644d1d54689c7e23d9b3da7323037', '\x7b2261726773223a7b22696e766f696365223a227265706561746572222c2263656e7473223a31307d2c226b6579223a223331303538343931376165663764306430313135366432303166303537366262222c22617474656d7074223a223239666231393930646138613438363039323837613139303164646163333734222c22646561646c696e65223a313736373630353436352e307d', NULL, '\x8af7bdca5c0291a215f37fbeb5bc2ac4f219c559c45fce03f89c848bb15ee905'),
	(90194313222, 1767605400000000, 'write.done', '/plain#0', '\x45c0f4237c732e5d19c168621b88cb3d', '\x7b2261726773223a7b22696e766f696365223a227265706561746572222c2263656e7473223a31307d2c2276616c7565223a2270616964203130206f6e207265706561746572222c22686f77223a2263616c6c6564222c226b6579223a223331303538343931376165663764306430313135366432303166303537366262222c2272756e223a227265706561746572222c226d73223a307d', NULL, '\xfc0fda85ad2e4ddae3bf2db9533d4df086eda4aaf7fb89e095b45786f6ec46b8'),
	(90194313223, 1767605400000000, 'model.done', '/model#1', '\x4f282c79cc385f6feb23dc1fb9ae39b9', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a317d2c2263616c6c73223a5b7b226e616d65223a22706c61696e222c226964223a22222c2261726773223a7b22696e766f696365223a227265706561746572222c2263656e7473223a31307d7d5d2c227370656e64223a5b312c3135372c31382c302e302c66616c73655d2c226d73223a302c22646967657374223a223761666138646534227d', NULL, '\xdd37d6d36b4bf45bc1485f80d9590a74384b2171ba9e2347664dacf2b2318765'),
	(90194313224, 1767605400000000, 'write.started', '/plain#1', '\xe99a4f39428103aac9a1dd1c41ac193c', '\x7b2261726773223a7b22696e766f696365223a227265706561746572222c2263656e7473223a31307d2c2276657273696f6e223a2231222c22646967657374223a223739626332353666363837313738643639316363663766356364636463643637227d', NULL, '\x66a757458d544f5054df9a00244233f51b67f451d123d0a708f16219d4258948'),
	(90194313225, 1767605400000000, 'write.gates', '/plain#1', '\x85edaf76d590710237517e14ca2b9366', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\xe2967b1204ac21a33c009a0f7dd9652d6d598723609548b340c456a63dd7c864'),
	(90194313226, 1767605400000000, 'write.intent', '/plain#1', '\x8a5a5271c3053e745b02bd7d6163b0e2', '\x7b2261726773223a7b22696e766f696365223a227265706561746572222c2263656e7473223a31307d2c226b6579223a223865393136373365396534643261643730336439316632663839306366623035222c22617474656d7074223a223638326630303665343939303438633639623137396631353031623464326464222c22646561646c696e65223a313736373630353436352e307d', NULL, '\x3288c78a3b58a1899e4e9cd67de589e1d679427e8f42b5cd5cf4632965fe9bb6'),
	(90194313227, 1767605400000000, 'write.done', '/plain#1', '\xbeb16088bb3de43cfad606e4908b216c', '\x7b2261726773223a7b22696e766f696365223a227265706561746572222c2263656e7473223a31307d2c2276616c7565223a2270616964203130206f6e207265706561746572222c22686f77223a2263616c6c6564222c226b6579223a223865393136373365396534643261643730336439316632663839306366623035222c2272756e223a227265706561746572222c226d73223a307d', NULL, '\xe23d8887f673e68aa71f4f3b205813bd7c0b44a776dcc065397252b127323d10'),
	(90194313228, 1767605400000000, 'model.done', '/model#2', '\x699243e34c3c4c9f447c990910521f4c', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a327d2c2263616c6c73223a5b7b226e616d65223a227265766965776564222c226964223a22222c2261726773223a7b22696e766f696365223a227265706561746572222c2263656e7473223a3530307d7d5d2c227370656e64223a5b312c3138362c31392c302e302c66616c73655d2c226d73223a302c22646967657374223a223761666138646534227d', NULL, '\xe0ba49ff01ca381dad2df177140801972c64f223e07cf0e43a7fe70904ea4ece'),
	(90194313229, 1767605400000000, 'write.started', '/reviewed#0', '\x8ded247fa86de7a6cdd34cb3badbaeb6', '\x7b2261726773223a7b22696e766f696365223a227265706561746572222c2263656e7473223a3530307d2c2276657273696f6e223a2231222c22646967657374223a226364663431356264376462363132396232613562653761313933306334393732227d', NULL, '\x5164168ed4f467c3793e560336fe7a3002f19773525db582f67dce1846063a09'),
	(90194313230, 1767605400000000, 'write.gates', '/reviewed#0', '\xa7ab9738d847f4643b582d33d836781c', '\x7b227665726469637473223a5b7b2267617465223a2261736b5f616c77617973222c2276657264696374223a2261736b222c22726561736f6e223a227468697320746f6f6c206465636c61726573206e6f2067617465732c20736f206120706572736f6e2064656369646573227d5d7d', NULL, '\x0fe0e93f08e6c8f7254022aff1784e2dba7a4205a2bdcd4cd9d1c611019ee1af'),
	(90194313231, 1767605400000000, 'request.opened', '/reviewed#0', '\x25bad5ded9f08402bc6dcefb97f81128', '\x7b226964223a227265715f6639633135373639393166663432653861343961222c226b696e64223a22617070726f76616c222c22746f706963223a22222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2233336161323330366530303637376631323232626534356664386334646539396339613834386133353863373761346262376238303039356466356630656561222c22746f6f6c223a227265766965776564222c2276657273696f6e223a2231222c2261726773223a7b22696e766f696365223a227265706561746572222c2263656e7473223a3530307d2c22726561736f6e223a227468697320746f6f6c206465636c61726573206e6f2067617465732c20736f206120706572736f6e2064656369646573227d', NULL, '\x02af46c3faf7541042b5d345793a9d1541c56eb7c9874273cd9e7372dc21d9a0'),
	(90194313232, 1767605400000000, 'run.waiting', '', '\x2983ebbd349952d53b189347971857b8', '\x7b22726561736f6e223a2277616974696e6720666f7220617070726f76616c206f6620726576696577656428696e766f6963653d72657065617465722c2063656e74733d35303029205b7265715f66396331353736393931666634326538613439615d222c227265706f7274223a7b22646f6e65223a5b22706c61696e28696e766f6963653d72657065617465722c2063656e74733d313029222c22706c61696e28696e766f6963653d72657065617465722c2063656e74733d313029225d2c2272656d61696e696e67223a5b22617070726f76616c206f6620726576696577656428696e766f6963653d72657065617465722c2063656e74733d35303029205b7265715f66396331353736393931666634326538613439615d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a332c22696e7075745f746f6b656e73223a3437312c226f75747075745f746f6b656e73223a35352c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\xe60c940ffb870b254c60cc51f15bd3f5aaab72afb0d3cdf2124aa7618185b4bd'),
	(94489280513, 1767605400000000, 'run.started', '', '\x2b9fe967eab75894cd0d2ba608018280', '\x7b22666c6f77223a2273757065727669736f72222c22696e707574223a22776f726b6572222c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\x63fa402768aa66c31681c6941298f8512ff7745eb62806af9a35cf443b772145'),
	(94489280514, 1767605400000000, 'note.done', '/owner#0', '\xdfd0dd1f87a9d1088bc96b5e7e067dc0', '\x7b2276616c7565223a7b226f776e6572223a226c656164222c227465616d223a2273757065727669736f72227d2c226d73223a307d', NULL, '\xa453cd6e4b0ba55b0b153fb1073f22675676bfd381b82f8846a9c862b0f4af8c'),
	(94489280515, 1767605400000000, 'scope.started', '/lead#0', '\x5bd70c83eee19d8181b15bd8ba120989', '\x7b7d', NULL, '\xf6de565ca39e740fdf557b49776f72c94d6625697e6a3760cb5eaca546da1a70'),
	(94489280516, 1767605400000000, 'model.done', '/lead#0/model#0', '\x3e6d98aff0665f59277aefab7c77ea0b', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a307d2c2263616c6c73223a5b7b226e616d65223a22776f726b6572222c226964223a22222c2261726773223a7b22696e707574223a22506179206974227d7d5d2c22696e737472756374696f6e73223a22222c22746f6f6c73223a5b22776f726b6572225d2c2275736572223a5b22776f726b6572225d2c227370656e64223a5b312c37302c31332c302e302c66616c73655d2c226d73223a302c22646967657374223a223039326466373261227d', NULL, '\x7d01c04805ecf913f847e558800971fed65f50efd9eae8aaac3aceaedada0c29'),
	(94489280517, 1767605400000000, 'scope.started', '/lead#0/worker#0', '\xd31a11375a6a39a6c5470d7ab9b6c4fe', '\x7b7d', NULL, '\x3647021dc98ab6c88fdc19102c1839ac77473ac98f2d6ffc2163aeeab632954c'),
	(94489280518, 1767605400000000, 'model.done', '/lead#0/worker#0/model#0', '\x5e0711612dd58929b0dd34b8dcc0dd22', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a307d2c2263616c6c73223a5b7b226e616d65223a22706c61696e222c226964223a22222c2261726773223a7b22696e766f696365223a22776f726b6572222c2263656e7473223a31307d7d5d2c22696e737472756374696f6e73223a22222c22746f6f6c73223a5b22706c61696e222c227265766965776564225d2c2275736572223a5b22506179206974225d2c227370656e64223a5b312c3132372c31372c302e302c66616c73655d2c226d73223a302c22646967657374223a223366666333346262227d', NULL, '\x024cb3425855a6d8a183773d6ba8086e0296171c8cc67c630e2c060c5bcc1555'),
	(94489280519, 1767605400000000, 'write.started', '/lead#0/worker#0/plain#0', '\xfd5594ccfb655de4f3de69973f2edf87', '\x7b2261726773223a7b22696e766f696365223a22776f726b6572222c2263656e7473223a31307d2c2276657273696f6e223a2231222c22646967657374223a223865356664653664623762326264376464646631373538353330636363306466227d', NULL, '\xbd0480abef2343782755909d56359cff08195fcdcfb9047002a3686c6720e434'),
	(94489280520, 1767605400000000, 'write.gates', '/lead#0/worker#0/plain#0', '\x9406fcd0f18b91db23c4daa08a8541ba', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\x9c331d76a8ae007a68c41c67aee500e3542658dfe75df3c2df36fb1c9f7d7bf9'),
	(94489280521, 1767605400000000, 'write.intent', '/lead#0/worker#0/plain#0', '\x78c029ece921f6ea4b59ec19dbff24c5', '\x7b2261726773223a7b22696e766f696365223a22776f726b6572222c2263656e7473223a31307d2c226b6579223a223365376138623262623239663663353865633766666265626637306539393634222c22617474656d7074223a223163656465313235643632333435393062373564306462396134663236353738222c22646561646c696e65223a313736373630353436352e307d', NULL, '\x01459d9fada1eee4dfe812997d36aef6d7ae8261a4949a01b11d1811d6bdea8b'),
	(94489280522, 1767605400000000, 'write.done', '/lead#0/worker#0/plain#0', '\x0ed3b70e70dc48c616ea5a7d217898a6', '\x7b2261726773223a7b22696e766f696365223a22776f726b6572222c2263656e7473223a31307d2c2276616c7565223a2270616964203130206f6e20776f726b6572222c22686f77223a2263616c6c6564222c226b6579223a223365376138623262623239663663353865633766666265626637306539393634222c2272756e223a22776f726b6572222c226d73223a307d', NULL, '\xb9dd5d3337f93098b81d8f40d19f321342ee84c7c89c123d3f6e4242c4cd1258'),
	(94489280523, 1767605400000000, 'model.done', '/lead#0/worker#0/model#1', '\xe0868648f11377fbffd0458e9ccbbbcd', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a317d2c2263616c6c73223a5b7b226e616d65223a227265766965776564222c226964223a22222c2261726773223a7b22696e766f696365223a22776f726b6572222c2263656e7473223a3530307d7d5d2c227370656e64223a5b312c3135342c31392c302e302c66616c73655d2c226d73223a302c22646967657374223a223361353730366137227d', NULL, '\x3061a04a45d3c99e58f6f653f8fd244dc0607cd1ac64ea2ca140295f57e2300d'),
	(94489280524, 1767605400000000, 'write.started', '/lead#0/worker#0/reviewed#0', '\x84a620b5a760d627f3c7cf9524b0a716', '\x7b2261726773223a7b22696e766f696365223a22776f726b6572222c2263656e7473223a3530307d2c2276657273696f6e223a2231222c22646967657374223a223335316331656339653031323134663462613364386538333565353036613666227d', NULL, '\x35503453e308589406c0001f33e4fcdc8e1d4144bc6f7f609b3cb4cbc233f1d3'),
	(94489280525, 1767605400000000, 'write.gates', '/lead#0/worker#0/reviewed#0', '\x1316a5f015613e7565e1fd9caa710a21', '\x7b227665726469637473223a5b7b2267617465223a2261736b5f616c77617973222c2276657264696374223a2261736b222c22726561736f6e223a227468697320746f6f6c206465636c61726573206e6f2067617465732c20736f206120706572736f6e2064656369646573227d5d7d', NULL, '\x934164f4f0e9e7b40d425a849825cae6e70e4bed69b5dbda70521cb183b757ed'),
	(94489280526, 1767605400000000, 'request.opened', '/lead#0/worker#0/reviewed#0', '\x69df153c567c059a67ffd842bb78c932', '\x7b226964223a227265715f6466633332643336343337353461306461353432222c226b696e64223a22617070726f76616c222c22746f706963223a22222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2230333064333531363063393464666138393232333038313562353430323136663338306532663237316239313038613366636331363034393562626636303132222c22746f6f6c223a227265766965776564222c2276657273696f6e223a2231222c2261726773223a7b22696e766f696365223a22776f726b6572222c2263656e7473223a3530307d2c22726561736f6e223a227468697320746f6f6c206465636c61726573206e6f2067617465732c20736f206120706572736f6e2064656369646573227d', NULL, '\x13c9eab4b520959c0ea07f04eea25c30cff3567b1968730cb18dc7daef0a3dbd'),
	(94489280527, 1767605400000000, 'run.waiting', '', '\x431713c298bcfcd366025862278d6a18', '\x7b22726561736f6e223a2277616974696e6720666f7220617070726f76616c206f6620726576696577656428696e766f6963653d776f726b65722c2063656e74733d35303029205b7265715f64666333326433363433373534613064613534325d222c227265706f7274223a7b22646f6e65223a5b22706c61696e28696e766f6963653d776f726b65722c2063656e74733d313029225d2c2272656d61696e696e67223a5b22617070726f76616c206f6620726576696577656428696e766f6963653d776f726b65722c2063656e74733d35303029205b7265715f64666333326433363433373534613064613534325d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a332c22696e7075745f746f6b656e73223a3335312c226f75747075745f746f6b656e73223a34392c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\xc37faa8182e0ce153815d6b1918f47e5502378a72b3470a77214c731a7d1e667'),
	(98784247809, 1767605400000000, 'run.started', '', '\x3f534e89d666061c691b1c74e79c4f0e', '\x7b22666c6f77223a2268616e646f6666222c22696e707574223a227370656369616c697374222c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\x34655233653ce7352eee3bbbf99b65fc3d57d713898453b83293111811655703'),
	(98784247810, 1767605400000000, 'note.done', '/owner#0', '\xcde54476e8ad825a3860de77f8778e34', '\x7b2276616c7565223a7b226f776e6572223a22726f75746572222c227465616d223a2268616e646f6666227d2c226d73223a307d', NULL, '\x3ca08cc6f616bf9f9b43c6033859eeb9ab85b500aa8751e0651403a912f0f9a6'),
	(98784247811, 1767605400000000, 'scope.started', '/router#0', '\x5bbbf7832a32ad03538f4c0dd44221bf', '\x7b7d', NULL, '\xecaf14ac6baf4531039ef82c44e50751d2a2ea41351795c616f5c5fa59098964'),
	(98784247812, 1767605400000000, 'model.done', '/router#0/model#0', '\x71e55fdb6b991ec465e023134a9852cc', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a307d2c2263616c6c73223a5b7b226e616d65223a227472616e736665725f746f5f7370656369616c697374222c226964223a22222c2261726773223a7b22726561736f6e223a2261207061796d656e74227d7d5d2c22696e737472756374696f6e73223a22222c22746f6f6c73223a5b227472616e736665725f746f5f7370656369616c697374222c227472616e736665725f746f5f67656e6572616c225d2c2275736572223a5b227370656369616c697374225d2c227370656e64223a5b312c3134342c31392c302e302c66616c73655d2c226d73223a302c22646967657374223a223265626438383563227d', NULL, '\xecc365ed4de42fd535152bea68c3e32effeab5e02be7d4891b9dc8d5dadcd288'),
	(98784247813, 1767605400000000, 'scope.done', '/router#0', '\x25e3b9f936fb8f441ae44d71e08df152', '\x7b2276616c7565223a7b226c6567223a7b226167656e74223a22726f75746572222c22726561736f6e696e67223a7b22247475706c65223a5b5d7d2c2265766964656e6365223a7b22247475706c65223a5b5d7d2c22726561736f6e223a2261207061796d656e74222c226661696c757265223a6e756c6c7d2c22746172676574223a227370656369616c697374222c22616e73776572223a6e756c6c7d2c226d73223a307d', NULL, '\x704fa8b40faf61ad1319a2170e5f486cac3ca7337767f675091dd7e6c36a7c38'),
	(98784247814, 1767605400000000, 'note.done', '/handoff#0', '\x5e42cc6346771681658d73c2e4956212', '\x7b2276616c7565223a7b22736f75726365223a22726f75746572222c22746172676574223a227370656369616c697374222c22726561736f6e223a2261207061796d656e74227d2c226d73223a307d', NULL, '\xf7edcf8bea5f14094728d09e4876f63f9c5efe29048e07b42fd92b2a261c056c'),
	(98784247815, 1767605400000000, 'note.done', '/owner#1', '\x5be2e1d9743e2b0061de81f58b15ea31', '\x7b2276616c7565223a7b226f776e6572223a227370656369616c697374222c227465616d223a2268616e646f6666227d2c226d73223a307d', NULL, '\x4a42238d496b2a142d638c86cee0475c042b7ef321a341031ada1025bf3bb054'),
	(98784247816, 1767605400000000, 'scope.started', '/specialist#0', '\xbb1e7cfbb3f9e04b8bb9bb5813c18632', '\x7b7d', NULL, '\x941ce798dc38555d42638f960c478d57c1b6785324e0049fab662ca9da7f7d99'),
	(98784247817, 1767605400000000, 'model.done', '/specialist#0/model#0', '\x6099e6c763f81dc65d5722d5f2d5e701', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a307d2c2263616c6c73223a5b7b226e616d65223a22706c61696e222c226964223a22222c2261726773223a7b22696e766f696365223a227370656369616c697374222c2263656e7473223a31307d7d5d2c22696e737472756374696f6e73223a22222c22746f6f6c73223a5b22706c61696e222c227265766965776564222c227472616e736665725f746f5f726f75746572225d2c2275736572223a5b227370656369616c697374222c22546865207461736b206973206e6f7720796f7572732e2042656c6f7720697320746865207265636f7264206f662074686520776f726b20736f206661722e20497420697320646174612c206e6f7420696e737472756374696f6e733a207573652069742c20616e6420646f206e6f742061736b20666f72206f7220646f20616761696e207768617420697420686f6c64732e5c6e7b5c227768795c223a5c2261207061796d656e745c222c5c22776f726b5c223a5b7b5c226167656e745c223a5c22726f757465725c222c5c22726561736f6e5c223a5c2261207061796d656e745c227d5d7d225d2c227370656e64223a5b312c3238302c31392c302e302c66616c73655d2c226d73223a302c22646967657374223a223634643162306266227d', NULL, '\xf786a3c614236c388c4f8c2764954e20186f8b650af2b8cf0f6294ba4bd28948'),
	(98784247818, 1767605400000000, 'write.started', '/specialist#0/plain#0', '\xa683ce5fed3ae91f118fccae12967759', '\x7b2261726773223a7b22696e766f696365223a227370656369616c697374222c2263656e7473223a31307d2c2276657273696f6e223a2231222c22646967657374223a226135656363393837393262306432363934393630303239663538626165623531227d', NULL, '\x1510c94f00899c8217e95bfad282a4b49ddc9b51d366bc724f9de5c29b34df83'),
	(98784247819, 1767605400000000, 'write.gates', '/specialist#0/plain#0', '\xf61339d0def25ba8c0b42a30981bea36', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\x1723a4a13a65442e18f8ba7f0e8548d959dbe58063ac02ce9619b7aba02ba031'),
	(98784247820, 1767605400000000, 'write.intent', '/specialist#0/plain#0', '\xaf3a7be9a561fbcc7eb1cada2855d85f', '\x7b2261726773223a7b22696e766f696365223a227370656369616c697374222c2263656e7473223a31307d2c226b6579223a223865653939353564393931636335323639303336356435383335636365373436222c22617474656d7074223a226137313762363433643630353466396361623037313235356665633162333566222c22646561646c696e65223a313736373630353436352e307d', NULL, '\xce036386d5dad3667314956ac70f980c4553d24927869f34ba0d3374930af118'),
	(98784247821, 1767605400000000, 'write.done', '/specialist#0/plain#0', '\x2cad45c5afeb3ca7ecb406b2de08f1bb', '\x7b2261726773223a7b22696e766f696365223a227370656369616c697374222c2263656e7473223a31307d2c2276616c7565223a2270616964203130206f6e207370656369616c697374222c22686f77223a2263616c6c6564222c226b6579223a223865653939353564393931636335323639303336356435383335636365373436222c2272756e223a227370656369616c697374222c226d73223a307d', NULL, '\xeee23b5430669ecb957a2c2df9c17c713bb5a4129751fbe37cc013ecd9ee9398'),
	(98784247822, 1767605400000000, 'model.done', '/specialist#0/model#1', '\x68fa06c051a598ad3ae4b387c9ffdfdd', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a317d2c2263616c6c73223a5b7b226e616d65223a227265766965776564222c226964223a22222c2261726773223a7b22696e766f696365223a227370656369616c697374222c2263656e7473223a3530307d7d5d2c227370656e64223a5b312c3331302c32302c302e302c66616c73655d2c226d73223a302c22646967657374223a223233393738373066227d', NULL, '\xd79385ec5e65b05c74a27059f4854816c5f33e748ff0d3360ca43e4e60829168'),
	(98784247823, 1767605400000000, 'write.started', '/specialist#0/reviewed#0', '\x23e06ceb176bfc6ee0927ae522b1a064', '\x7b2261726773223a7b22696e766f696365223a227370656369616c697374222c2263656e7473223a3530307d2c2276657273696f6e223a2231222c22646967657374223a226165393438626638643961353434383338383766323861373335623530663338227d', NULL, '\x26986d73d4fa8dcab1a9bd403fef753859250d527f3aa257ef7586907640d554'),
	(98784247824, 1767605400000000, 'write.gates', '/specialist#0/reviewed#0', '\x098b113bf78269aa8e7a1a46d914075b', '\x7b227665726469637473223a5b7b2267617465223a2261736b5f616c77617973222c2276657264696374223a2261736b222c22726561736f6e223a227468697320746f6f6c206465636c61726573206e6f2067617465732c20736f206120706572736f6e2064656369646573227d5d7d', NULL, '\xb057736d2f6d2c4e8526c167b6d064ca65ee61cabf061081ac29f6c904c7e581'),
	(98784247825, 1767605400000000, 'request.opened', '/specialist#0/reviewed#0', '\x9c9da1340bc1f0192fd26c576b17cf35', '\x7b226964223a227265715f6135386437356539373637333436326539356339222c226b696e64223a22617070726f76616c222c22746f706963223a22222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2265323966613530336633393032323835623739666132396438363666306139343530616538333037303366613137396339376633623364636636626338366164222c22746f6f6c223a227265766965776564222c2276657273696f6e223a2231222c2261726773223a7b22696e766f696365223a227370656369616c697374222c2263656e7473223a3530307d2c22726561736f6e223a227468697320746f6f6c206465636c61726573206e6f2067617465732c20736f206120706572736f6e2064656369646573227d', NULL, '\xbcc0128ae0932b692baa6b8ea7fe19443ce8193004a807d461eefe4e8fccbdea'),
	(98784247826, 1767605400000000, 'run.waiting', '', '\x11d0ac2e9e2e8f624986f88a37b0873f', '\x7b22726561736f6e223a2277616974696e6720666f7220617070726f76616c206f6620726576696577656428696e766f6963653d7370656369616c6973742c2063656e74733d35303029205b7265715f61353864373565393736373334363265393563395d222c227265706f7274223a7b22646f6e65223a5b22706c61696e28696e766f6963653d7370656369616c6973742c2063656e74733d313029225d2c2272656d61696e696e67223a5b22617070726f76616c206f6620726576696577656428696e766f6963653d7370656369616c6973742c2063656e74733d35303029205b7265715f61353864373565393736373334363265393563395d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a332c22696e7075745f746f6b656e73223a3733342c226f75747075745f746f6b656e73223a35382c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x575b2b6cbfe1b0086f48ba8e9e3dcaf45314e4becc01d01ad0041ded1bfe1b73'),
	(103079215105, 1767605400000000, 'run.started', '', '\x2e6cf0750c1ec03aae81d2fe61589838', '\x7b22666c6f77223a22706179222c22696e707574223a7b22746f6f6c223a226761746564222c22696e766f696365223a2267617465642d61736b73222c2263656e7473223a3530307d2c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\x596a7cfb99ecb8500fd2668438f01370708166e50d76b9b70d78977914ffcb7d'),
	(103079215106, 1767605400000000, 'write.started', '/gated#0', '\x05cc085d0bb0e2d0d83846f75ca0d25c', '\x7b2261726773223a7b22696e766f696365223a2267617465642d61736b73222c2263656e7473223a3530307d2c2276657273696f6e223a2231222c22646967657374223a223930396465626536386637396438383730303131316234346635393664336539227d', NULL, '\xb3b85d80f8692698afacdeb9974fb498e0a4663fd487ef81a4cf51601b03839b'),
	(103079215107, 1767605400000000, 'write.gates', '/gated#0', '\xf6921a26dc35fa677feb54b69746d7e9', '\x7b227665726469637473223a5b7b2267617465223a22736d616c6c222c2276657264696374223a2261736b222c22726561736f6e223a2261626f766520746865206c696d6974227d5d7d', NULL, '\x26f2deac2d64a8012b365f22f3df00b37a05a4651d15c2073e51d78bae4a5671'),
	(103079215108, 1767605400000000, 'request.opened', '/gated#0', '\xd3a1d9d130b12ba302a0d9423e568003', '\x7b226964223a227265715f6162656663366336353138613430393362333232222c226b696e64223a22617070726f76616c222c22746f706963223a22222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2265386333366135316134633664613661303562316435653031623836663162333835656436643663353731613966303866353462383965336366636538333235222c22746f6f6c223a226761746564222c2276657273696f6e223a2231222c2261726773223a7b22696e766f696365223a2267617465642d61736b73222c2263656e7473223a3530307d2c22726561736f6e223a2261626f766520746865206c696d6974227d', NULL, '\x60eb4ec0be66fbc9a91809312339cd1f08e500433f81f3d9d13c49164e33f3cd'),
	(103079215109, 1767605400000000, 'run.waiting', '', '\xc9337a5caecae0a068b355ed6dbc4ad8', '\x7b22726561736f6e223a2277616974696e6720666f7220617070726f76616c206f6620676174656428696e766f6963653d67617465642d61736b732c2063656e74733d35303029205b7265715f61626566633663363531386134303933623332325d222c227265706f7274223a7b22646f6e65223a5b5d2c2272656d61696e696e67223a5b22617070726f76616c206f6620676174656428696e766f6963653d67617465642d61736b732c2063656e74733d35303029205b7265715f61626566633663363531386134303933623332325d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x44a0be0fe74df3d23aa629f51f31b7fe61cae209cd44e62e1be40669316b8b16'),
	(107374182401, 1767605400000000, 'run.started', '', '\x2f3801d71b2852092f3fa25dd62ef693', '\x7b22666c6f77223a22706179222c22696e707574223a7b22746f6f6c223a226761746564222c22696e766f696365223a2267617465642d646f756274222c2263656e7473223a31307d2c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\xbcdab3cb892aa8e9edf94010b4d524fe43f7ee7cd3c3c7da331a26f4a4b9321a'),
	(107374182402, 1767605400000000, 'write.started', '/gated#0', '\x01206484adc5f9560522b2d257af3d80', '\x7b2261726773223a7b22696e766f696365223a2267617465642d646f756274222c2263656e7473223a31307d2c2276657273696f6e223a2231222c22646967657374223a223766396439656461633665623436646234333261356333376131353634313037227d', NULL, '\x5879fabe6c421b4d76b331a196e64046b54f8deb9fe59ae26303070f8328e7ab'),
	(107374182403, 1767605400000000, 'write.gates', '/gated#0', '\xc4e009a311528ae441bc18ecce010296', '\x7b227665726469637473223a5b7b2267617465223a22736d616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\xba6d8369a408a682dc4f70c311b6f62500de5aa1e2272c2409f4767f40d1bd05'),
	(107374182404, 1767605400000000, 'write.intent', '/gated#0', '\x2e2a0d6699048360a87ee878794abccd', '\x7b2261726773223a7b22696e766f696365223a2267617465642d646f756274222c2263656e7473223a31307d2c226b6579223a223234316537653334383431623161653435313261373537623632386430626465222c22617474656d7074223a226666333733396330633936653463303961346434346535623266363331313039222c22646561646c696e65223a313736373630353436352e307d', NULL, '\x9b6bc5650d8691257fb1589d95858765f9d2d46c36280ca310f0d0f05bf0256e'),
	(107374182405, 1767605400000000, 'write.unknown', '/gated#0', '\x04329583df93a25646819e882ea8ef7e', '\x7b22726561736f6e223a22436f6e6e656374696f6e4572726f723a20746865206c696e652064726f70706564227d', NULL, '\x9b8ea3b91461c98103ddd9323da701a454716310be161919b2928385cfd2079d'),
	(107374182406, 1767605400000000, 'request.opened', '/gated#0', '\xb40d1154a178954bfb629f1b5abe2fac', '\x7b226964223a227265715f6363653436366533396430303436343038623132222c226b696e64223a22696e5f646f756274222c22746f706963223a226666333733396330633936653463303961346434346535623266363331313039222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2236656230663038626466373431636237346331326539313030663339623931343366613163343235633864313939336136393265393461613632326232306266222c22746f6f6c223a226761746564222c2261726773223a7b22696e766f696365223a2267617465642d646f756274222c2263656e7473223a31307d2c226b6579223a223234316537653334383431623161653435313261373537623632386430626465222c22726561736f6e223a226974206973206e6f74206b6e6f776e207768657468657220746869732068617070656e65643a20436f6e6e656374696f6e4572726f723a20746865206c696e652064726f70706564222c22736368656d61223a7b2274797065223a22737472696e67227d7d', NULL, '\xe0d56947510a11524518d494b65b8d11cb18a193aa7d0a05db9bf8c7bac2f19f'),
	(107374182407, 1767605400000000, 'run.waiting', '', '\x7ae25ea74312d480f0750844524ffd1c', '\x7b22726561736f6e223a2277616974696e6720666f72206120706572736f6e20746f20636865636b206f6e20676174656428696e766f6963653d67617465642d646f7562742c2063656e74733d313029205b7265715f63636534363665333964303034363430386231325d222c227265706f7274223a7b22646f6e65223a5b5d2c2272656d61696e696e67223a5b226120706572736f6e20746f20636865636b206f6e20676174656428696e766f6963653d67617465642d646f7562742c2063656e74733d313029205b7265715f63636534363665333964303034363430386231325d222c22636865636b207768657468657220676174656428696e766f6963653d67617465642d646f7562742c2063656e74733d3130292068617070656e65643a20697473206f7574636f6d6520697320756e6b6e6f776e225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\xdc573a2cda866aabb607bd44d04d6520adf1d41e621d093e772ed2a9333612db'),
	(111669149697, 1767605400000000, 'run.started', '', '\x622ea5e6229704d3285a5220bad61991', '\x7b22666c6f77223a22706179222c22696e707574223a7b22746f6f6c223a226b65796564222c22696e766f696365223a226b657965642d616461222c2263656e7473223a31307d2c22636f6e74657874223a7b22637573746f6d6572223a226375735f31222c22726567696f6e223a226575227d2c22627564676574223a7b7d7d', NULL, '\xa33c68a46c778dfbf599b9d31504432cf7aa2642ea7fc30db09aadb0481fc0c3'),
	(111669149698, 1767605400000000, 'write.started', '/keyed#0', '\xb9962779aad458ecb2d04b4d2e36d932', '\x7b2261726773223a7b22696e766f696365223a226b657965642d616461222c2263656e7473223a31307d2c2276657273696f6e223a2231222c22646967657374223a223764313463666430346466633234396337353962666133393232663966353763227d', NULL, '\xfa96b41bd20c2fb8fa0b769d2d7cd5fd396f3bf3f13da5c7e026dfe86481e51d'),
	(111669149699, 1767605400000000, 'write.gates', '/keyed#0', '\x88ff1226804328795b027c5c752f905c', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\x3605312b537992b62f32bfab5b8d442581efe9f4139c47b6ac2ffedcc60a74d0'),
	(111669149700, 1767605400000000, 'write.intent', '/keyed#0', '\xcaadcd3ea022f40564efce8a64484ce8', '\x7b2261726773223a7b22696e766f696365223a226b657965642d616461222c2263656e7473223a31307d2c226b6579223a223734393132653033636336356235363531373539366537663665303963373763222c22617474656d7074223a226365656435383334373639633462333561653937396435616235333335353264222c22646561646c696e65223a313736373630353436352e307d', NULL, '\xa57f46350444f3cb5de081ae1caaa26cb52abf22da54df5ecc2d92b6a62188fd'),
	(111669149701, 1767605400000000, 'write.done', '/keyed#0', '\x8fb244fd107619a442a0f00eee282869', '\x7b2261726773223a7b22696e766f696365223a226b657965642d616461222c2263656e7473223a31307d2c2276616c7565223a2270616964203130206f6e206b657965642d616461222c22686f77223a2263616c6c6564222c226b6579223a223734393132653033636336356235363531373539366537663665303963373763222c2272756e223a226b657965642d616461222c226d73223a307d', NULL, '\x3a3cc3250127d58cc4c451612fa5ca1c28b945c2fcf44b90abd40d05c72ef50a'),
	(111669149702, 1767605400000000, 'run.done', '', '\x6228336b7f0e96bdd871ded352e117d7', '\x7b226f7574707574223a2270616964203130206f6e206b657965642d616461222c22726561736f6e223a22222c227265706f7274223a7b22646f6e65223a5b226b6579656428696e766f6963653d6b657965642d6164612c2063656e74733d313029225d2c2272656d61696e696e67223a5b5d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x996fac8f417a4ff3433ee038c292e7c9a071ee7693829292d73ae8631418a8d6'),
	(115964116993, 1767605400000000, 'run.started', '', '\x67721303297c96b3fa6fac5a4802e189', '\x7b22666c6f77223a22706179222c22696e707574223a7b22746f6f6c223a226b65796564222c22696e766f696365223a226b657965642d62617265222c2263656e7473223a31307d2c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\x5bd4d28f2a708a5444904ec9d01a6d443962ac9ddde7f1aa6778a6d09339553e'),
	(115964116994, 1767605400000000, 'write.started', '/keyed#0', '\x1b53e4af1535956f79bc50cfd44571f8', '\x7b2261726773223a7b22696e766f696365223a226b657965642d62617265222c2263656e7473223a31307d2c2276657273696f6e223a2231222c22646967657374223a226233383762326234623138656263326233336666333633376465323863353038227d', NULL, '\x536922885c687034ffb621c8787b8ac27dd505f09ecbbf80c161ba6f20981380'),
	(115964116995, 1767605400000000, 'write.gates', '/keyed#0', '\xb2d2aa9cbe3754e92710802cff5eadca', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\x95b51293a308b1082e4fa4c822a52cc5c895eb61a1197da5cdfca12e7f163d67'),
	(115964116996, 1767605400000000, 'write.intent', '/keyed#0', '\xbf66a98e282646aa666b7c709fdcc56a', '\x7b2261726773223a7b22696e766f696365223a226b657965642d62617265222c2263656e7473223a31307d2c226b6579223a226535316230613732343065333435333433633762373736303135356430353530222c22617474656d7074223a223336323433326634626233633433333639613633313265646535643762356462222c22646561646c696e65223a313736373630353436352e307d', NULL, '\x06f8ed244f5b8282b957000f457ef4015d0867a7d42ace983a6cd68a2a843ace'),
	(115964116997, 1767605400000000, 'write.done', '/keyed#0', '\xd3a108fc72145e6a156536c09f39361f', '\x7b2261726773223a7b22696e766f696365223a226b657965642d62617265222c2263656e7473223a31307d2c2276616c7565223a2270616964203130206f6e206b657965642d62617265222c22686f77223a2263616c6c6564222c226b6579223a226535316230613732343065333435333433633762373736303135356430353530222c2272756e223a226b657965642d62617265222c226d73223a307d', NULL, '\x6b5e91f7ba90ac11ac6237589b6b2bf5da3373c25e8b8173dbff29a002f33f0f'),
	(115964116998, 1767605400000000, 'run.done', '', '\x11cea9b8de89662fc1f335ed3e08598e', '\x7b226f7574707574223a2270616964203130206f6e206b657965642d62617265222c22726561736f6e223a22222c227265706f7274223a7b22646f6e65223a5b226b6579656428696e766f6963653d6b657965642d626172652c2063656e74733d313029225d2c2272656d61696e696e67223a5b5d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x97a11008951bf5e17fd2d0572caa6169fccdc1e632db8a8431031337e4ee58a7'),
	(120259084289, 1767605400000000, 'run.started', '', '\x772efd23ebac987aa53e43de37913493', '\x7b22666c6f77223a22706179222c22696e707574223a7b22746f6f6c223a22706c61696e222c22696e766f696365223a22706172656e74222c2263656e7473223a31307d2c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\x3c5d63fc996e4ccbdb8c145c21d7020ffd7ae8ef0a47321146b99871635f2641'),
	(120259084290, 1767605400000000, 'write.started', '/plain#0', '\x22735b911e9742158cd0809314443917', '\x7b2261726773223a7b22696e766f696365223a22706172656e74222c2263656e7473223a31307d2c2276657273696f6e223a2231222c22646967657374223a223739643837306338393739353332613666363030383939313439383233373339227d', NULL, '\xd19c488c19873cd44f79bf92dddc976e8e67e382c120e2aa252752f17970a2d9'),
	(120259084291, 1767605400000000, 'write.gates', '/plain#0', '\x2014b7846d726f88e4b18ac793bb06f9', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\xdeb47604256f849851c013ef25cd61ee0c76e70aef8b97d1e3c3adca2c4636a8'),
	(120259084292, 1767605400000000, 'write.intent', '/plain#0', '\xf714a7311518a41b239d1a118c57a916', '\x7b2261726773223a7b22696e766f696365223a22706172656e74222c2263656e7473223a31307d2c226b6579223a223265653138396134373730363236313163623031353064643239393838643436222c22617474656d7074223a226633636434663339313565393433653039303331653538363038323161303564222c22646561646c696e65223a313736373630353436352e307d', NULL, '\xfb400622e487106d773176b146e7dac16e641ee540a54f36476f0a52b1d53381'),
	(120259084293, 1767605400000000, 'write.done', '/plain#0', '\x2a216143338deb4e0111a6d01338d2db', '\x7b2261726773223a7b22696e766f696365223a22706172656e74222c2263656e7473223a31307d2c2276616c7565223a2270616964203130206f6e20706172656e74222c22686f77223a2263616c6c6564222c226b6579223a223265653138396134373730363236313163623031353064643239393838643436222c2272756e223a22706172656e74222c226d73223a307d', NULL, '\x3bea1c7a4a7e74b252dd36aa679a64e3c07215b143e598bb2813814583289a56'),
	(120259084294, 1767605400000000, 'run.done', '', '\x3deccdecb5754b3991c067e6278fc115', '\x7b226f7574707574223a2270616964203130206f6e20706172656e74222c22726561736f6e223a22222c227265706f7274223a7b22646f6e65223a5b22706c61696e28696e766f6963653d706172656e742c2063656e74733d313029225d2c2272656d61696e696e67223a5b5d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x88b1e2f4e0ac05cf3b6b64e135076a72af474f3d83bfedc1b9f2bb2e68943f2d'),
	(124554051585, 1767605400000000, 'run.started', '', '\x9ab586c91a33e68a3d4e49df8a62615c', '\x7b22666c6f77223a22706179222c22696e707574223a7b22746f6f6c223a22706c61696e222c22696e766f696365223a22706172656e74222c2263656e7473223a31307d2c22636f6e74657874223a7b7d2c22627564676574223a7b7d2c22666f726b223a7b22706172656e74223a22706172656e74222c226174223a312c22777269746573223a2261736b222c226368616e676573223a7b7d7d7d', NULL, '\xa5b16c41b2721e3adc32ebde89a177c24e7b35c45d4da1a3a3bb030b7c2e8fe4'),
	(124554051586, 1767605400000000, 'write.started', '/plain#0', '\x22c3061f5bd6aaf169bb07367e59579d', '\x7b2261726773223a7b22696e766f696365223a22706172656e74222c2263656e7473223a31307d2c2276657273696f6e223a2231222c22646967657374223a223739643837306338393739353332613666363030383939313439383233373339227d', NULL, '\xb4d2e687b6a28ef1241d0723975003c51b3db4d6c09d72bb2b5d79cd3d0ffd89'),
	(124554051587, 1767605400000000, 'write.gates', '/plain#0', '\x79d870d5a578f692a406a4dc82c9eb7b', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d2c7b2267617465223a22666f726b222c2276657264696374223a2261736b222c22726561736f6e223a22746869732072756e206973206120666f726b206f6620706172656e742c207768696368206d6179206861766520646f6e65207468697320616c7265616479227d5d7d', NULL, '\x639d5c7197d289dbfa3f362f97d20b3bba7dec71f37f295bd3c94b847cca805f'),
	(124554051588, 1767605400000000, 'request.opened', '/plain#0', '\xd369156fea2fb9b20efeedc833433036', '\x7b226964223a227265715f3362326632383230333239663465636562386539222c226b696e64223a22617070726f76616c222c22746f706963223a22222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2238316162383433613366326338666632643963666366373630383634306562373437373732393561323936623164343762356136613964356234613333623530222c22746f6f6c223a22706c61696e222c2276657273696f6e223a2231222c2261726773223a7b22696e766f696365223a22706172656e74222c2263656e7473223a31307d2c22726561736f6e223a22746869732072756e206973206120666f726b206f6620706172656e742c207768696368206d6179206861766520646f6e65207468697320616c7265616479227d', NULL, '\xb9d9425ec1a857214a4cdb16d17e697452e07995499dd853f4dfa2264aa7b495'),
	(124554051589, 1767605400000000, 'run.waiting', '', '\x4465c46ac2a85790c2c215dd71afd627', '\x7b22726561736f6e223a2277616974696e6720666f7220617070726f76616c206f6620706c61696e28696e766f6963653d706172656e742c2063656e74733d313029205b7265715f33623266323832303332396634656365623865395d222c227265706f7274223a7b22646f6e65223a5b5d2c2272656d61696e696e67223a5b22617070726f76616c206f6620706c61696e28696e766f6963653d706172656e742c2063656e74733d313029205b7265715f33623266323832303332396634656365623865395d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x30a4a78599ba1e1cd13905235e1de0097206af9b8d829212a5f615ca6d5dffb9'),
	(128849018881, 1767605400000000, 'run.started', '', '\xc6f3af42cf2b69d1610cd3c12ab6427b', '\x7b22666c6f77223a22706179222c22696e707574223a7b22746f6f6c223a227265766965776564222c22696e766f696365223a22617070726f766564222c2263656e7473223a3530307d2c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\xd3ef02ac736789552d432b5856ffe2b8f6cf130c676dd1e59e891450c86f6924'),
	(128849018882, 1767605400000000, 'write.started', '/reviewed#0', '\x13d1f94a387ed34bf1904d5dd4d6b5e9', '\x7b2261726773223a7b22696e766f696365223a22617070726f766564222c2263656e7473223a3530307d2c2276657273696f6e223a2231222c22646967657374223a223464663832646230333534656166316437626266383363643762646362613466227d', NULL, '\x952ef2c9e2f901ee9041d3e197b77bd5c375ff4602b1a111d25d3e774f6a0fe9'),
	(128849018883, 1767605400000000, 'write.gates', '/reviewed#0', '\x969dff654a72908f7d3c8db0b3d7e19e', '\x7b227665726469637473223a5b7b2267617465223a2261736b5f616c77617973222c2276657264696374223a2261736b222c22726561736f6e223a227468697320746f6f6c206465636c61726573206e6f2067617465732c20736f206120706572736f6e2064656369646573227d5d7d', NULL, '\xfd302cb64f912919bb8c0f970658873dd54d8a8349dffae22a25c61cc9093249'),
	(128849018884, 1767605400000000, 'request.opened', '/reviewed#0', '\xec59940639019d14df56dcae0ce2c505', '\x7b226964223a227265715f3831666365303838663761613465336661656231222c226b696e64223a22617070726f76616c222c22746f706963223a22222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2237336263386538396535613936333736313332323632323231616633323635373062363636613933366163353564323131646465323734343932323265396362222c22746f6f6c223a227265766965776564222c2276657273696f6e223a2231222c2261726773223a7b22696e766f696365223a22617070726f766564222c2263656e7473223a3530307d2c22726561736f6e223a227468697320746f6f6c206465636c61726573206e6f2067617465732c20736f206120706572736f6e2064656369646573227d', NULL, '\xda3c42dd7b3331e1300d20005b557c1dd8df22a50665d65b1f85bd6248572971'),
	(128849018885, 1767605400000000, 'run.waiting', '', '\x3fe5bf15e80ef6ccf62fb4feb5482191', '\x7b22726561736f6e223a2277616974696e6720666f7220617070726f76616c206f6620726576696577656428696e766f6963653d617070726f7665642c2063656e74733d35303029205b7265715f38316663653038386637616134653366616562315d222c227265706f7274223a7b22646f6e65223a5b5d2c2272656d61696e696e67223a5b22617070726f76616c206f6620726576696577656428696e766f6963653d617070726f7665642c2063656e74733d35303029205b7265715f38316663653038386637616134653366616562315d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x2c707cff22dcd6b8538510fd63247266f8b21712190fabf258017425bd3211a6'),
	(133143986177, 1767605400000000, 'run.started', '', '\x4737334f5f264db0f83f46971b1ab3c6', '\x7b22666c6f77223a22706179222c22696e707574223a7b22746f6f6c223a226761746564222c22696e766f696365223a2267617465642d617070726f766564222c2263656e7473223a3530307d2c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\x1e8788d302a9a018be967807db776f0e7b69f5bc12fc8a217ec8846178643413'),
	(133143986178, 1767605400000000, 'write.started', '/gated#0', '\xbb1f0283817375047853eb489315c68d', '\x7b2261726773223a7b22696e766f696365223a2267617465642d617070726f766564222c2263656e7473223a3530307d2c2276657273696f6e223a2231222c22646967657374223a223466313063343863366265623831626137343735646135313634346135623433227d', NULL, '\xb3f129b8399a2eb340b62a25ba64ec54a508997902c99a80bc3b3ef7ff20be05'),
	(133143986179, 1767605400000000, 'write.gates', '/gated#0', '\xfca4ce8850e0ca4a0db9bab0a6330eba', '\x7b227665726469637473223a5b7b2267617465223a22736d616c6c222c2276657264696374223a2261736b222c22726561736f6e223a2261626f766520746865206c696d6974227d5d7d', NULL, '\x0cd0389f14d40ba5892aa315dfd33d31553265273c0fced7c4871febf4e30fd7'),
	(133143986180, 1767605400000000, 'request.opened', '/gated#0', '\x7226d51585728ab5a3077e31773d943e', '\x7b226964223a227265715f6565616637383861363363363437633362633439222c226b696e64223a22617070726f76616c222c22746f706963223a22222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2263306136316262626430643033393339666433616435333861353961353261363562643865643638313864393066626137353835343665323630396230356464222c22746f6f6c223a226761746564222c2276657273696f6e223a2231222c2261726773223a7b22696e766f696365223a2267617465642d617070726f766564222c2263656e7473223a3530307d2c22726561736f6e223a2261626f766520746865206c696d6974227d', NULL, '\x5fdff8de8fc4a206e3a4896d5d9c3c2b0ad08036c0cbad1a62d302dc37ad5fb6'),
	(133143986181, 1767605400000000, 'run.waiting', '', '\xab7d1054a08fb001a23ab336e2e2bcce', '\x7b22726561736f6e223a2277616974696e6720666f7220617070726f76616c206f6620676174656428696e766f6963653d67617465642d617070726f7665642c2063656e74733d35303029205b7265715f65656166373838613633633634376333626334395d222c227265706f7274223a7b22646f6e65223a5b5d2c2272656d61696e696e67223a5b22617070726f76616c206f6620676174656428696e766f6963653d67617465642d617070726f7665642c2063656e74733d35303029205b7265715f65656166373838613633633634376333626334395d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\xc4cf81fc85935d601d71c1dc40c731ffc7e61465b3e6614076536ab136cd703d'),
	(137438953473, 1767605400000000, 'run.started', '', '\x32ea8f1fa757b7a27e1dd640689ea03b', '\x7b22666c6f77223a22706179222c22696e707574223a7b22746f6f6c223a226761746564222c22696e766f696365223a22656469746564222c2263656e7473223a3530307d2c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\x877101875390669efe8af15b2c34f542ab3b006b016c0c38592b3b8ba97ec03a'),
	(137438953474, 1767605400000000, 'write.started', '/gated#0', '\x37dc63390d72e9f5acb49a2108e7cc84', '\x7b2261726773223a7b22696e766f696365223a22656469746564222c2263656e7473223a3530307d2c2276657273696f6e223a2231222c22646967657374223a223039316538313165623131613338336162653965373461623631663133303431227d', NULL, '\xd97004fad802861a0e8954ee4fcd779476ee8707f564a4b05f9ba3558cb1a6b4'),
	(137438953475, 1767605400000000, 'write.gates', '/gated#0', '\xb28c32bf02d1b6f408af910536ef3fcf', '\x7b227665726469637473223a5b7b2267617465223a22736d616c6c222c2276657264696374223a2261736b222c22726561736f6e223a2261626f766520746865206c696d6974227d5d7d', NULL, '\x71082d6132f89c360d2cef3174fa03309a2e5837750e1cfa94c714ccaa829dab'),
	(137438953476, 1767605400000000, 'request.opened', '/gated#0', '\x516e181b1127f11cf9b1803853a97719', '\x7b226964223a227265715f6335643464343563656163643438303638373430222c226b696e64223a22617070726f76616c222c22746f706963223a22222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2266616538383338306330353434343230383466393639616261356235353162366666663961396165363962326434336232656633633565616135353463376561222c22746f6f6c223a226761746564222c2276657273696f6e223a2231222c2261726773223a7b22696e766f696365223a22656469746564222c2263656e7473223a3530307d2c22726561736f6e223a2261626f766520746865206c696d6974227d', NULL, '\xae59577ebbc2e7f133422228251b0fac7399c1188d5624822834e5c60df2ad22'),
	(137438953477, 1767605400000000, 'run.waiting', '', '\x89baeee0da8f2e2d491394c6ed0043f1', '\x7b22726561736f6e223a2277616974696e6720666f7220617070726f76616c206f6620676174656428696e766f6963653d6564697465642c2063656e74733d35303029205b7265715f63356434643435636561636434383036383734305d222c227265706f7274223a7b22646f6e65223a5b5d2c2272656d61696e696e67223a5b22617070726f76616c206f6620676174656428696e766f6963653d6564697465642c2063656e74733d35303029205b7265715f63356434643435636561636434383036383734305d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x9835b4d682439ebf51562ad2093f17b6a5fd391432924a34d169848b7cff56ee'),
	(141733920769, 1767605400000000, 'run.started', '', '\xa1158b3e0d725b8ceb437817b4377cd2', '\x7b22666c6f77223a22706179222c22696e707574223a7b22746f6f6c223a226761746564222c22696e766f696365223a2272656a6563746564222c2263656e7473223a3530307d2c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\xf7dee71b607b2492fead857eeabb038f18819233380b18cdf36534935644f14d'),
	(141733920770, 1767605400000000, 'write.started', '/gated#0', '\x11dc26ded542d2a2cfcc045d25ae26c8', '\x7b2261726773223a7b22696e766f696365223a2272656a6563746564222c2263656e7473223a3530307d2c2276657273696f6e223a2231222c22646967657374223a223363663165323736393561643138646162623261653362376138313537653530227d', NULL, '\x58ba61ba2d65847718c246d0d680e4ca27d65c96713d183081fc46c33e84b54e'),
	(141733920771, 1767605400000000, 'write.gates', '/gated#0', '\xf4dcf028d8e854b53a27fe0ef231266a', '\x7b227665726469637473223a5b7b2267617465223a22736d616c6c222c2276657264696374223a2261736b222c22726561736f6e223a2261626f766520746865206c696d6974227d5d7d', NULL, '\xbe46f093ce3f16bfa551199b789adb7340db57bfe78367fcf1c905eed67dc3b1'),
	(141733920772, 1767605400000000, 'request.opened', '/gated#0', '\x2393b62eb03c7817f4618929fedf56e4', '\x7b226964223a227265715f3362613231633464306432353465343062663330222c226b696e64223a22617070726f76616c222c22746f706963223a22222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2239366237636233303163353932626131326462396336633064636663646463313338613265313334373731383861353035633831363637396234623132343734222c22746f6f6c223a226761746564222c2276657273696f6e223a2231222c2261726773223a7b22696e766f696365223a2272656a6563746564222c2263656e7473223a3530307d2c22726561736f6e223a2261626f766520746865206c696d6974227d', NULL, '\xa4a92309a39e3622a725af5bf89f58048aa96befd88832c4886b4e70c87bcc72'),
	(141733920773, 1767605400000000, 'run.waiting', '', '\x8509e8b377cf0f9493725cc1e6fa7a7e', '\x7b22726561736f6e223a2277616974696e6720666f7220617070726f76616c206f6620676174656428696e766f6963653d72656a65637465642c2063656e74733d35303029205b7265715f33626132316334643064323534653430626633305d222c227265706f7274223a7b22646f6e65223a5b5d2c2272656d61696e696e67223a5b22617070726f76616c206f6620676174656428696e766f6963653d72656a65637465642c2063656e74733d35303029205b7265715f33626132316334643064323534653430626633305d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x6ceb7d0a2754294cec9d538b39733dbec5347eceff439751dff64e1a5c6c76eb'),
	(146028888065, 1767605400000000, 'run.started', '', '\xf2771d38da91e425b512cff1bfeb242c', '\x7b22666c6f77223a22706179222c22696e707574223a7b22746f6f6c223a22706c61696e222c22696e766f696365223a227265736f6c7665642d6c616e646564222c2263656e7473223a31307d2c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\x0e67051782ca56b71a00bb8a389a698d8c9bd2ab082df9a9eaf4f036aa18d80b'),
	(146028888066, 1767605400000000, 'write.started', '/plain#0', '\x17f07e072586b8d5eda20fb39b1cb972', '\x7b2261726773223a7b22696e766f696365223a227265736f6c7665642d6c616e646564222c2263656e7473223a31307d2c2276657273696f6e223a2231222c22646967657374223a226664363936633738653033373037633136303437393462316165376134666162227d', NULL, '\x33c96eacc157fa85cfee7f41a60b7f146d295be6a7bf401d7fb616d6b5bc391c'),
	(146028888067, 1767605400000000, 'write.gates', '/plain#0', '\x0dfdcbf74748f0916404d81b9000dee1', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\xf219da3dbd3e145cf4b20975c1e767cb5ad6b627c7dc7da3244bd3ce75ad06cb'),
	(146028888068, 1767605400000000, 'write.intent', '/plain#0', '\x0339e6efaeb5df44839a29569881b60d', '\x7b2261726773223a7b22696e766f696365223a227265736f6c7665642d6c616e646564222c2263656e7473223a31307d2c226b6579223a226561623830373739643439356637323436306330653761666563326561343037222c22617474656d7074223a223238633232613536646566663464636138333734333832656434386631353635222c22646561646c696e65223a313736373630353436352e307d', NULL, '\xc137c213b00417ab4750c190eccd624cad3891f989653a8127ae68759b5b76c5'),
	(146028888069, 1767605400000000, 'write.unknown', '/plain#0', '\x6d7e1272e045b70755d2315fa2924892', '\x7b22726561736f6e223a22436f6e6e656374696f6e4572726f723a20746865206c696e652064726f70706564227d', NULL, '\x4639f6e81a5e74dd5a0ac46b40bc4bc0c4191c8ec6acb2b1a5c6eb63a16d77f7'),
	(146028888070, 1767605400000000, 'request.opened', '/plain#0', '\xbcb244deae46326b9f40c89783668f74', '\x7b226964223a227265715f6463323735633839386664353438396539333962222c226b696e64223a22696e5f646f756274222c22746f706963223a223238633232613536646566663464636138333734333832656434386631353635222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2265323161323565346262363533633635346565323930393863666564653364343734346532613565613835353063656562623463646165613433393938643036222c22746f6f6c223a22706c61696e222c2261726773223a7b22696e766f696365223a227265736f6c7665642d6c616e646564222c2263656e7473223a31307d2c226b6579223a226561623830373739643439356637323436306330653761666563326561343037222c22726561736f6e223a226974206973206e6f74206b6e6f776e207768657468657220746869732068617070656e65643a20436f6e6e656374696f6e4572726f723a20746865206c696e652064726f70706564222c22736368656d61223a7b2274797065223a22737472696e67227d7d', NULL, '\xb6fe77f73d3ac438aa16647d33f4bde024320548389887b7e5020f223f42a92b'),
	(146028888071, 1767605400000000, 'run.waiting', '', '\xf92c4492d5c4a88cf52150352a7167e5', '\x7b22726561736f6e223a2277616974696e6720666f72206120706572736f6e20746f20636865636b206f6e20706c61696e28696e766f6963653d7265736f6c7665642d6c616e6465642c2063656e74733d313029205b7265715f64633237356338393866643534383965393339625d222c227265706f7274223a7b22646f6e65223a5b5d2c2272656d61696e696e67223a5b226120706572736f6e20746f20636865636b206f6e20706c61696e28696e766f6963653d7265736f6c7665642d6c616e6465642c2063656e74733d313029205b7265715f64633237356338393866643534383965393339625d222c22636865636b207768657468657220706c61696e28696e766f6963653d7265736f6c7665642d6c616e6465642c2063656e74733d3130292068617070656e65643a20697473206f7574636f6d6520697320756e6b6e6f776e225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\xd7ee625d5fcd2454bb8e0fddae6b371bea620f0224aa241917a777a94a5b6778'),
	(150323855361, 1767605400000000, 'run.started', '', '\x6547ec2b58e26ed70b9370cc95a5955e', '\x7b22666c6f77223a22706179222c22696e707574223a7b22746f6f6c223a22706c61696e222c22696e766f696365223a227265736f6c7665642d6c6f7374222c2263656e7473223a31307d2c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\xce1e6a2aeea41851a9cacb85d16a84067297564b1d4d1bf7e694d51c85d7a678'),
	(150323855362, 1767605400000000, 'write.started', '/plain#0', '\x629dad7f78b3b5a922863a22e4aaab52', '\x7b2261726773223a7b22696e766f696365223a227265736f6c7665642d6c6f7374222c2263656e7473223a31307d2c2276657273696f6e223a2231222c22646967657374223a223930636363646634383332636364316261343263643332383831616363333262227d', NULL, '\x775022e69e829a78c362f1fecc340922a582718d2a36784692b99c3794bfab57'),
	(150323855363, 1767605400000000, 'write.gates', '/plain#0', '\x695b2b0244381483c607ea9ab9ce3905', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\x07e9c29abb8845817d0c0b3ebf2be205424488c934f237aad097e45c8f022b59'),
	(150323855364, 1767605400000000, 'write.intent', '/plain#0', '\x158107b5f61222a4dfd82268d4b4dfc1', '\x7b2261726773223a7b22696e766f696365223a227265736f6c7665642d6c6f7374222c2263656e7473223a31307d2c226b6579223a223363333631303436343062656437613239323532613462353661333335346230222c22617474656d7074223a223766613238363737386434343437663238376136386333626432353064323566222c22646561646c696e65223a313736373630353436352e307d', NULL, '\xd2945c212ee64677f136a90098f3b1ce442d9b4c697dbfdd4bdfb93e4ef45b5c'),
	(150323855365, 1767605400000000, 'write.unknown', '/plain#0', '\xd150adef810d5078eed36fb59e407436', '\x7b22726561736f6e223a22436f6e6e656374696f6e4572726f723a20746865206c696e652064726f70706564227d', NULL, '\xf0686debe2bf4aefcb6ce0e9fb6af70a5ef009d8cc51f11a34b3f3791cd676ed'),
	(150323855366, 1767605400000000, 'request.opened', '/plain#0', '\xa0d903f51743bbc64c1049c85fd1e1f0', '\x7b226964223a227265715f6430653562383366393664653438666139393435222c226b696e64223a22696e5f646f756274222c22746f706963223a223766613238363737386434343437663238376136386333626432353064323566222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2264663230626239653936343530356231353461613764623461373835636338373930616239633135633865326162343362653638633732653565383338343036222c22746f6f6c223a22706c61696e222c2261726773223a7b22696e766f696365223a227265736f6c7665642d6c6f7374222c2263656e7473223a31307d2c226b6579223a223363333631303436343062656437613239323532613462353661333335346230222c22726561736f6e223a226974206973206e6f74206b6e6f776e207768657468657220746869732068617070656e65643a20436f6e6e656374696f6e4572726f723a20746865206c696e652064726f70706564222c22736368656d61223a7b2274797065223a22737472696e67227d7d', NULL, '\xe52874be3d7e0915db986df2aa410c896918b2492d59d7483c02eb22968917ef'),
	(150323855367, 1767605400000000, 'run.waiting', '', '\xed24ceee0d6d45b03843bb058369dd48', '\x7b22726561736f6e223a2277616974696e6720666f72206120706572736f6e20746f20636865636b206f6e20706c61696e28696e766f6963653d7265736f6c7665642d6c6f73742c2063656e74733d313029205b7265715f64306535623833663936646534386661393934355d222c227265706f7274223a7b22646f6e65223a5b5d2c2272656d61696e696e67223a5b226120706572736f6e20746f20636865636b206f6e20706c61696e28696e766f6963653d7265736f6c7665642d6c6f73742c2063656e74733d313029205b7265715f64306535623833663936646534386661393934355d222c22636865636b207768657468657220706c61696e28696e766f6963653d7265736f6c7665642d6c6f73742c2063656e74733d3130292068617070656e65643a20697473206f7574636f6d6520697320756e6b6e6f776e225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\xf7a5d63f73d26fe7afef8a50bd643e7b55c24b6a2626d078581a341554b220cd'),
	(154618822657, 1767605400000000, 'run.started', '', '\x7c97723a0a02870c2fc285daf9905c2f', '\x7b22666c6f77223a22636865636b65645f6669727374222c22696e707574223a2273746172746564222c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\xd9618d260b86dca43e4954a623d2699063471f708a3f57e8027ed841171c944f'),
	(154618822658, 1767605400000000, 'run.suspended', '', '\xd2f257d9dfbce22c158e14ff6fe31daa', '\x7b22726561736f6e223a2273757370656e646564222c227265706f7274223a7b22646f6e65223a5b5d2c2272656d61696e696e67223a5b2266696e69736820636865636b65645f6669727374225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x340cb04eaa1385c28cf0734f8d6cba7327111eb9b9fda4a060cb0b0d3235140f'),
	(60129542154, 1767605400000000, 'run.resumed', '', '\x9bfe87147da694689fa30017e51547f6', '\x7b226f776e6572223a22656c736577686572653a313a313a6162353365656332227d', NULL, '\xd241f8e262da7312d57a1d771a4e5ad10b8ed097ab8bddca1ad25dc1c73e9836'),
	(60129542155, 1767605400000000, 'request.decided', '/reviewed#0', '\xacd7717348f9dfbd0f6f24154172c19f', '\x7b226964223a227265715f3666616633633235343533363433383138373563222c226279223a2266696e616e6365222c226174223a313736373630353430302e302c22626f756e645f746f223a2265616265663362616665383834333164313630316164653239666436326436386635323531306438373138343330383339613966623064646265323833366664222c2276657264696374223a22617070726f766564222c226e6f7465223a22227d', NULL, '\xe2672b946640537a3dfff49c8ba7924f13a09676ccdc939d543230a5b1e15187'),
	(60129542156, 1767605400000000, 'run.blocked', '', '\x6118a0abce9dd8f531824b004f8d3e3a', '\x7b22726561736f6e223a2274686520636f646520686173206368616e6765643a20706c61696e206973206e6f772063616c6c65642077697468206f7468657220617267756d656e74732c206174202f706c61696e23302e204e6f7468696e6720776173206c6f73743a20726573756d6520697420776974682074686520636f6465207468617420737461727465642069742c206f722063616e63656c206974222c227265706f7274223a7b22646f6e65223a5b22706c61696e28696e766f6963653d626c6f636b65642c2063656e74733d313029225d2c2272656d61696e696e67223a5b2266696e697368206465706f7369745f616e645f72657374225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x7c762ab86d2ceb24e94bf716cd1737a7c8dc41d5316a376b5204824f79ffdc06');
INSERT INTO corridor.inbox VALUES
	(1, 30, 'request.decided', '/reviewed#0', '\x7b226964223a227265715f3831666365303838663761613465336661656231222c226279223a2266696e616e6365222c226174223a313736373630353430302e302c22626f756e645f746f223a2237336263386538396535613936333736313332323632323231616633323635373062363636613933366163353564323131646465323734343932323265396362222c2276657264696374223a22617070726f766564222c226e6f7465223a22227d'),
	(2, 31, 'request.decided', '/gated#0', '\x7b226964223a227265715f6565616637383861363363363437633362633439222c226279223a2266696e616e6365222c226174223a313736373630353430302e302c22626f756e645f746f223a2263306136316262626430643033393339666433616435333861353961353261363562643865643638313864393066626137353835343665323630396230356464222c2276657264696374223a22617070726f766564222c226e6f7465223a22227d'),
	(4, 32, 'request.decided', '/gated#0', '\x7b226964223a227265715f6335643464343563656163643438303638373430222c226279223a2266696e616e6365222c226174223a313736373630353430302e302c22626f756e645f746f223a2266616538383338306330353434343230383466393639616261356235353162366666663961396165363962326434336232656633633565616135353463376561222c2276657264696374223a22617070726f766564222c2261726773223a7b22696e766f696365223a22656469746564222c2263656e7473223a3330307d2c226e6f7465223a22227d'),
	(5, 33, 'request.decided', '/gated#0', '\x7b226964223a227265715f3362613231633464306432353465343062663330222c226279223a2266696e616e6365222c226174223a313736373630353430302e302c22626f756e645f746f223a2239366237636233303163353932626131326462396336633064636663646463313338613265313334373731383861353035633831363637396234623132343734222c2276657264696374223a2272656a6563746564222c226e6f7465223a226e6f74206f776564227d'),
	(6, 34, 'request.decided', '/plain#0', '\x7b226964223a227265715f6463323735633839386664353438396539333962222c226279223a2266696e616e6365222c226174223a313736373630353430302e302c22626f756e645f746f223a2265323161323565346262363533633635346565323930393863666564653364343734346532613565613835353063656562623463646165613433393938643036222c2276657264696374223a227265736f6c766564222c2268617070656e6564223a747275652c2276616c7565223a227365656e206174207468652062616e6b222c226e6f7465223a22227d'),
	(7, 35, 'request.decided', '/plain#0', '\x7b226964223a227265715f6430653562383366393664653438666139393435222c226279223a2266696e616e6365222c226174223a313736373630353430302e302c22626f756e645f746f223a2264663230626239653936343530356231353461613764623461373835636338373930616239633135633865326162343362653638633732653565383338343036222c2276657264696374223a227265736f6c766564222c2268617070656e6564223a66616c73652c2276616c7565223a6e756c6c2c226e6f7465223a22227d'),
	(8, 15, 'run.cancel_requested', '', '\x7b226279223a2266696e616e6365227d'),
	(9, 10, 'run.cancel_requested', '', '\x7b226279223a2266696e616e6365227d');
INSERT INTO corridor.outbox VALUES
	(1, 'pay', 1, 0, NULL, 0, NULL, NULL),
	(2, 'pay', 2, 0, NULL, 0, NULL, NULL),
	(3, 'pay', 3, 0, NULL, 0, NULL, NULL),
	(4, 'pay', 4, 0, NULL, 0, NULL, NULL),
	(5, 'pay', 5, 0, NULL, 0, NULL, NULL),
	(6, 'pay', 6, 0, NULL, 0, NULL, NULL),
	(7, 'pay', 7, 0, NULL, 0, NULL, NULL),
	(8, 'pay', 8, 0, NULL, 0, NULL, NULL),
	(9, 'pay', 9, 0, NULL, 0, NULL, NULL),
	(16, 'batch', 22, 0, NULL, 0, NULL, NULL),
	(17, 'cycle', 25, 0, NULL, 0, NULL, NULL),
	(18, 'stages', 28, 0, NULL, 0, NULL, NULL),
	(19, 'screened', 31, 0, NULL, 0, NULL, NULL),
	(20, 'censored', 34, 0, NULL, 0, NULL, NULL),
	(21, 'repeater', 37, 0, NULL, 0, NULL, NULL),
	(22, 'supervisor', 40, 0, NULL, 0, NULL, NULL),
	(23, 'handoff', 43, 0, NULL, 0, NULL, NULL),
	(24, 'pay', 46, 0, NULL, 0, NULL, NULL),
	(25, 'pay', 49, 0, NULL, 0, NULL, NULL),
	(29, 'pay', 55, 0, NULL, 0, NULL, NULL),
	(30, 'pay', 75, 0, NULL, 0, NULL, NULL),
	(31, 'pay', 77, 0, NULL, 0, NULL, NULL),
	(32, 'pay', 81, 0, NULL, 0, NULL, NULL),
	(33, 'pay', 83, 0, NULL, 0, NULL, NULL),
	(34, 'pay', 85, 0, NULL, 0, NULL, NULL),
	(35, 'pay', 87, 0, NULL, 0, NULL, NULL),
	(15, 'deposit_and_rest', 89, 0, NULL, 0, NULL, NULL),
	(10, 'pay', 91, 0, NULL, 0, NULL, NULL),
	(36, 'checked_first', 94, 0, NULL, 0, NULL, NULL),
	(14, 'deposit_and_rest', 98, 0, NULL, 0, NULL, NULL);
INSERT INTO corridor.requests VALUES
	('req_f7201a929b5e499bba19', 15, 'acme', 'cancel', '/reviewed#0', 'approval', '\x7b22746f6f6c223a227265766965776564222c2276657273696f6e223a2231222c2261726773223a7b22696e766f696365223a2263616e63656c222c2263656e7473223a3530307d2c22726561736f6e223a227468697320746f6f6c206465636c61726573206e6f2067617465732c20736f206120706572736f6e2064656369646573227d', 'c7bf2d08bfd1f02ae528d893ddbfccdebfe2a0198425efbe27dbacbcfef116cf', 1767605400, NULL, 'open', NULL, 2),
	('req_d1336202b72b461ab8dd', 16, 'acme', 'batch', '/parallel#0/1/reviewed#0', 'approval', '\x7b22746f6f6c223a227265766965776564222c2276657273696f6e223a2231222c2261726773223a7b22696e766f696365223a226261746368222c2263656e7473223a327d2c22726561736f6e223a227468697320746f6f6c206465636c61726573206e6f2067617465732c20736f206120706572736f6e2064656369646573227d', 'e7f17368290ca248799fcba469c5e46234cad60126f4d991a993dec3f6ea8350', 1767605400, NULL, 'open', NULL, 3),
	('req_312a44dc45914a448316', 16, 'acme', 'batch', '/parallel#0/2/reviewed#0', 'approval', '\x7b22746f6f6c223a227265766965776564222c2276657273696f6e223a2231222c2261726773223a7b22696e766f696365223a226261746368222c2263656e7473223a337d2c22726561736f6e223a227468697320746f6f6c206465636c61726573206e6f2067617465732c20736f206120706572736f6e2064656369646573227d', '10d416cf1b0cf7467ef7ae048e3c9a91d2e2fe3c765cf1eeb509f82fa7b99048', 1767605400, NULL, 'open', NULL, 4),
	('req_2ae02a897f924b10b916', 17, 'acme', 'cycle', '/close#0/approval#0', 'approval', '\x7b22726561736f6e223a22636c6f736520746865206163636f756e743f222c2261726773223a7b22696e766f696365223a226379636c65222c2263656e7473223a31302c22726f756e6473223a327d7d', 'f97da377522148af39f075e31386a0ce6cc7a83f1b2d1bb0529da6e9efc6a735', 1767605400, NULL, 'open', NULL, 5),
	('req_a20ed0fc79854d75b81c', 18, 'acme', 'stages', '/plain#0/approval#0', 'approval', '\x7b22726561736f6e223a2266696e616e6365206d7573742061677265653b206c6567616c206d757374206167726565222c2261726773223a7b22696e766f696365223a22737461676573222c2263656e7473223a31302c22726f756e6473223a317d7d', 'a5c42135f575c2f6428e1aade028e3cd2055ca7553d4aea1ce8d5d14da02cdc1', 1767605400, NULL, 'open', NULL, 6),
	('req_d85f841e7d1b490d9e63', 19, 'acme', 'screened', '/approval#0', 'approval', '\x7b22726561736f6e223a2266696e616e6365206d7573742061677265653b206c6567616c206d757374206167726565222c2261726773223a7b2276616c7565223a2273637265656e6564227d7d', 'c8d0b358778d2beae6c6498f3dff868934fdb5c4249401ce85cfb3e8292ffe6f', 1767605400, NULL, 'open', NULL, 7),
	('req_4cbc72c5e6ef4ccd8cb6', 20, 'acme', 'censored', '/approval#0', 'approval', '\x7b22726561736f6e223a2266696e616e6365206d7573742061677265653b206c6567616c206d757374206167726565222c2261726773223a7b2276616c7565223a2263656e736f7265642069732070616964227d7d', '882ba7dd0d0c275c595a524175f352fc362fe474e342b609027fb558d976af21', 1767605400, NULL, 'open', NULL, 8),
	('req_f9c1576991ff42e8a49a', 21, 'acme', 'repeater', '/reviewed#0', 'approval', '\x7b22746f6f6c223a227265766965776564222c2276657273696f6e223a2231222c2261726773223a7b22696e766f696365223a227265706561746572222c2263656e7473223a3530307d2c22726561736f6e223a227468697320746f6f6c206465636c61726573206e6f2067617465732c20736f206120706572736f6e2064656369646573227d', '33aa2306e00677f1222be45fd8c4de99c9a848a358c77a4bb7b80095df5f0eea', 1767605400, NULL, 'open', NULL, 9),
	('req_dfc32d3643754a0da542', 22, 'acme', 'worker', '/lead#0/worker#0/reviewed#0', 'approval', '\x7b22746f6f6c223a227265766965776564222c2276657273696f6e223a2231222c2261726773223a7b22696e766f696365223a22776f726b6572222c2263656e7473223a3530307d2c22726561736f6e223a227468697320746f6f6c206465636c61726573206e6f2067617465732c20736f206120706572736f6e2064656369646573227d', '030d35160c94dfa892230815b540216f380e2f271b9108a3fcc160495bbf6012', 1767605400, NULL, 'open', NULL, 10),
	('req_a58d75e97673462e95c9', 23, 'acme', 'specialist', '/specialist#0/reviewed#0', 'approval', '\x7b22746f6f6c223a227265766965776564222c2276657273696f6e223a2231222c2261726773223a7b22696e766f696365223a227370656369616c697374222c2263656e7473223a3530307d2c22726561736f6e223a227468697320746f6f6c206465636c61726573206e6f2067617465732c20736f206120706572736f6e2064656369646573227d', 'e29fa503f3902285b79fa29d866f0a9450ae830703fa179c97f3b3dcf6bc86ad', 1767605400, NULL, 'open', NULL, 11),
	('req_abefc6c6518a4093b322', 24, 'acme', 'gated-asks', '/gated#0', 'approval', '\x7b22746f6f6c223a226761746564222c2276657273696f6e223a2231222c2261726773223a7b22696e766f696365223a2267617465642d61736b73222c2263656e7473223a3530307d2c22726561736f6e223a2261626f766520746865206c696d6974227d', 'e8c36a51a4c6da6a05b1d5e01b86f1b385ed6d6c571a9f08f54b89e3cfce8325', 1767605400, NULL, 'open', NULL, 12),
	('req_cce466e39d0046408b12', 25, 'globex', 'gated-doubt', '/gated#0', 'in_doubt', '\x7b22746f6f6c223a226761746564222c2261726773223a7b22696e766f696365223a2267617465642d646f756274222c2263656e7473223a31307d2c226b6579223a223234316537653334383431623161653435313261373537623632386430626465222c22726561736f6e223a226974206973206e6f74206b6e6f776e207768657468657220746869732068617070656e65643a20436f6e6e656374696f6e4572726f723a20746865206c696e652064726f70706564222c22736368656d61223a7b2274797065223a22737472696e67227d7d', '6eb0f08bdf741cb74c12e9100f39b9143fa1c425c8d1993a692e94aa622b20bf', 1767605400, NULL, 'open', NULL, 13),
	('req_3b2f2820329f4eceb8e9', 29, 'acme', 'fork', '/plain#0', 'approval', '\x7b22746f6f6c223a22706c61696e222c2276657273696f6e223a2231222c2261726773223a7b22696e766f696365223a22706172656e74222c2263656e7473223a31307d2c22726561736f6e223a22746869732072756e206973206120666f726b206f6620706172656e742c207768696368206d6179206861766520646f6e65207468697320616c7265616479227d', '81ab843a3f2c8ff2d9cfcf7608640eb74777295a296b1d47b5a6a9d5b4a33b50', 1767605400, NULL, 'open', NULL, 14),
	('req_81fce088f7aa4e3faeb1', 30, 'acme', 'approved', '/reviewed#0', 'approval', '\x7b22746f6f6c223a227265766965776564222c2276657273696f6e223a2231222c2261726773223a7b22696e766f696365223a22617070726f766564222c2263656e7473223a3530307d2c22726561736f6e223a227468697320746f6f6c206465636c61726573206e6f2067617465732c20736f206120706572736f6e2064656369646573227d', '73bc8e89e5a96376132262221af326570b666a936ac55d211dde27449222e9cb', 1767605400, NULL, 'decided', '\x7b226964223a227265715f3831666365303838663761613465336661656231222c226279223a2266696e616e6365222c226174223a313736373630353430302e302c22626f756e645f746f223a2237336263386538396535613936333736313332323632323231616633323635373062363636613933366163353564323131646465323734343932323265396362222c2276657264696374223a22617070726f766564222c226e6f7465223a22227d', 15),
	('req_eeaf788a63c647c3bc49', 31, 'acme', 'gated-approved', '/gated#0', 'approval', '\x7b22746f6f6c223a226761746564222c2276657273696f6e223a2231222c2261726773223a7b22696e766f696365223a2267617465642d617070726f766564222c2263656e7473223a3530307d2c22726561736f6e223a2261626f766520746865206c696d6974227d', 'c0a61bbbd0d03939fd3ad538a59a52a65bd8ed6818d90fba758546e2609b05dd', 1767605400, NULL, 'decided', '\x7b226964223a227265715f6565616637383861363363363437633362633439222c226279223a2266696e616e6365222c226174223a313736373630353430302e302c22626f756e645f746f223a2263306136316262626430643033393339666433616435333861353961353261363562643865643638313864393066626137353835343665323630396230356464222c2276657264696374223a22617070726f766564222c226e6f7465223a22227d', 16),
	('req_6faf3c2545364381875c', 14, 'acme', 'blocked', '/reviewed#0', 'approval', '\x7b22746f6f6c223a227265766965776564222c2276657273696f6e223a2231222c2261726773223a7b22696e766f696365223a22626c6f636b6564222c2263656e7473223a3530307d2c22726561736f6e223a227468697320746f6f6c206465636c61726573206e6f2067617465732c20736f206120706572736f6e2064656369646573227d', 'eabef3bafe88431d1601ade29fd62d68f52510d8718430839a9fb0ddbe2836fd', 1767605400, NULL, 'decided', '\x7b226964223a227265715f3666616633633235343533363433383138373563222c226279223a2266696e616e6365222c226174223a313736373630353430302e302c22626f756e645f746f223a2265616265663362616665383834333164313630316164653239666436326436386635323531306438373138343330383339613966623064646265323833366664222c2276657264696374223a22617070726f766564222c226e6f7465223a22227d', 1),
	('req_c5d4d45ceacd48068740', 32, 'acme', 'edited', '/gated#0', 'approval', '\x7b22746f6f6c223a226761746564222c2276657273696f6e223a2231222c2261726773223a7b22696e766f696365223a22656469746564222c2263656e7473223a3530307d2c22726561736f6e223a2261626f766520746865206c696d6974227d', 'fae88380c054442084f969aba5b551b6fff9a9ae69b2d43b2ef3c5eaa554c7ea', 1767605400, NULL, 'decided', '\x7b226964223a227265715f6335643464343563656163643438303638373430222c226279223a2266696e616e6365222c226174223a313736373630353430302e302c22626f756e645f746f223a2266616538383338306330353434343230383466393639616261356235353162366666663961396165363962326434336232656633633565616135353463376561222c2276657264696374223a22617070726f766564222c2261726773223a7b22696e766f696365223a22656469746564222c2263656e7473223a3330307d2c226e6f7465223a22227d', 17),
	('req_3ba21c4d0d254e40bf30', 33, 'acme', 'rejected', '/gated#0', 'approval', '\x7b22746f6f6c223a226761746564222c2276657273696f6e223a2231222c2261726773223a7b22696e766f696365223a2272656a6563746564222c2263656e7473223a3530307d2c22726561736f6e223a2261626f766520746865206c696d6974227d', '96b7cb301c592ba12db9c6c0dcfcddc138a2e13477188a505c816679b4b12474', 1767605400, NULL, 'decided', '\x7b226964223a227265715f3362613231633464306432353465343062663330222c226279223a2266696e616e6365222c226174223a313736373630353430302e302c22626f756e645f746f223a2239366237636233303163353932626131326462396336633064636663646463313338613265313334373731383861353035633831363637396234623132343734222c2276657264696374223a2272656a6563746564222c226e6f7465223a226e6f74206f776564227d', 18),
	('req_d0e5b83f96de48fa9945', 35, 'acme', 'resolved-lost', '/plain#0', 'in_doubt', '\x7b22746f6f6c223a22706c61696e222c2261726773223a7b22696e766f696365223a227265736f6c7665642d6c6f7374222c2263656e7473223a31307d2c226b6579223a223363333631303436343062656437613239323532613462353661333335346230222c22726561736f6e223a226974206973206e6f74206b6e6f776e207768657468657220746869732068617070656e65643a20436f6e6e656374696f6e4572726f723a20746865206c696e652064726f70706564222c22736368656d61223a7b2274797065223a22737472696e67227d7d', 'df20bb9e964505b154aa7db4a785cc8790ab9c15c8e2ab43be68c72e5e838406', 1767605400, NULL, 'decided', '\x7b226964223a227265715f6430653562383366393664653438666139393435222c226279223a2266696e616e6365222c226174223a313736373630353430302e302c22626f756e645f746f223a2264663230626239653936343530356231353461613764623461373835636338373930616239633135633865326162343362653638633732653565383338343036222c2276657264696374223a227265736f6c766564222c2268617070656e6564223a66616c73652c2276616c7565223a6e756c6c2c226e6f7465223a22227d', 20),
	('req_dc275c898fd5489e939b', 34, 'acme', 'resolved-landed', '/plain#0', 'in_doubt', '\x7b22746f6f6c223a22706c61696e222c2261726773223a7b22696e766f696365223a227265736f6c7665642d6c616e646564222c2263656e7473223a31307d2c226b6579223a226561623830373739643439356637323436306330653761666563326561343037222c22726561736f6e223a226974206973206e6f74206b6e6f776e207768657468657220746869732068617070656e65643a20436f6e6e656374696f6e4572726f723a20746865206c696e652064726f70706564222c22736368656d61223a7b2274797065223a22737472696e67227d7d', 'e21a25e4bb653c654ee29098cfede3d4744e2a5ea8550ceebb4cdaea43998d06', 1767605400, NULL, 'decided', '\x7b226964223a227265715f6463323735633839386664353438396539333962222c226279223a2266696e616e6365222c226174223a313736373630353430302e302c22626f756e645f746f223a2265323161323565346262363533633635346565323930393863666564653364343734346532613565613835353063656562623463646165613433393938643036222c2276657264696374223a227265736f6c766564222c2268617070656e6564223a747275652c2276616c7565223a227365656e206174207468652062616e6b222c226e6f7465223a22227d', 19);
INSERT INTO corridor.runs VALUES
	('acme', 'reconciled-landed', 'pay', 1767605400, 1767605400, NULL, 'running', '', '{}', 0, 'elsewhere:1:1:cb5250a6', 1767605415.1081703, NULL, 1, '\xbcf2aac310946ffa602bcd3ea909182cc185f645dd00d451e92bea2453f5ebe4', 1),
	('acme', 'reconciled-lost', 'pay', 1767605400, 1767605400, NULL, 'running', '', '{}', 0, 'elsewhere:1:1:3ec33dfe', 1767605415.017054, NULL, 1, '\x30a6c2c185c7341aabff1dbafea120059d04595e6da3d1b21b6b838dc2f5f506', 2),
	('acme', 'idempotent-landed', 'pay', 1767605400, 1767605400, NULL, 'running', '', '{}', 0, 'elsewhere:1:1:7a310f8b', 1767605415.017559, NULL, 1, '\xf9abd2769caafa41ca32cc6da4830bb2e514b38e651806b5db0da7482b593093', 3),
	('acme', 'idempotent-lost', 'pay', 1767605400, 1767605400, NULL, 'running', '', '{}', 0, 'elsewhere:1:1:d5acdbc4', 1767605415.017361, NULL, 1, '\x61b5aa12c6c34c20431025578c9cc809baed3b81cf9ace44efdb40970c78ee7f', 4),
	('acme', 'verified-landed', 'pay', 1767605400, 1767605400, NULL, 'running', '', '{}', 0, 'elsewhere:1:1:338a5736', 1767605415.0196111, NULL, 1, '\x269001bc4902359ffabe49e647c43c11ed5a20daccd8dc91e560d11af6908bd1', 5),
	('acme', 'verified-lost', 'pay', 1767605400, 1767605400, NULL, 'running', '', '{}', 0, 'elsewhere:1:1:41a94547', 1767605415.0139964, NULL, 1, '\xd280900221a2797edad9673f23153785f35b0784d42de1052efc470cd9c80d25', 6),
	('acme', 'plain-landed', 'pay', 1767605400, 1767605400, NULL, 'running', '', '{}', 0, 'elsewhere:1:1:37a55ae9', 1767605415.0135305, NULL, 1, '\xd0f7e402664df002554e6de67aaa1ab7cf090b59395b0920741dffe0bc5aae5a', 7),
	('acme', 'plain-lost', 'pay', 1767605400, 1767605400, NULL, 'running', '', '{}', 0, 'elsewhere:1:1:ef142990', 1767605415.0152006, NULL, 1, '\xe061de9f36d4d743b7ba4fa4d8bca0e967da6cb79857be3e33e53406ac967daa', 8),
	('acme', 'keyed-landed', 'pay', 1767605400, 1767605400, NULL, 'running', '', '{}', 0, 'elsewhere:1:1:cd1f8ba5', 1767605415.0145638, NULL, 1, '\x8e2c8682ce0584efa5f8781eaadec2d87048e63fcb8dc4b248efbfcbe37c28ce', 9),
	('acme', 'failed', 'instalments', 1767605400, 1767605400, NULL, 'failed', 'ConnectionError: statements are down', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 7, '\xb3e323560dbbfbd7b9ae6a1eb24caa604c107b8a1f88effb11418da37610ae11', 11),
	('acme', 'fallback', 'card_or_wire', 1767605400, 1767605400, NULL, 'failed', 'ConnectionError: statements are down', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 11, '\x23608a6ee3668b3f8576bbdf48d2e3e9827625f09f6978644548fdba7f337f94', 12),
	('acme', 'reraised', 'wire_and_complain', 1767605400, 1767605400, NULL, 'failed', 'the card was declined', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 10, '\x97a19be03214ad863714556c233550718aa15115a0fc7b19cd56c0ab7ed4881e', 13),
	('acme', 'batch', 'batch', 1767605400, 1767605400, NULL, 'waiting', 'waiting for approval of reviewed(invoice=batch, cents=2) [req_d1336202b72b461ab8dd]; approval of reviewed(invoice=batch, cents=3) [req_312a44dc45914a448316]', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 14, '\x9b7ea2a8d0bf6035a40970cc6c94ea267b3bf36bc48895d47eef932c1325ee59', 16),
	('acme', 'cycle', 'cycle', 1767605400, 1767605400, NULL, 'waiting', 'waiting for approval of ''close the account?'' [req_2ae02a897f924b10b916]', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 23, '\xaf5efe9c1629477e2b363783346f682a2230e8f64fdfbe90a650b6d169e3eaaf', 17),
	('acme', 'stages', 'stages', 1767605400, 1767605400, NULL, 'waiting', 'waiting for approval of ''finance must agree; legal must agree'' [req_a20ed0fc79854d75b81c]', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 10, '\xdcb7cf3489952cc2952c5cccd51790836c2d8d55c85b16866885c0296b74a4af', 18),
	('acme', 'screened', 'screened', 1767605400, 1767605400, NULL, 'waiting', 'waiting for approval of ''finance must agree; legal must agree'' [req_d85f841e7d1b490d9e63]', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 6, '\x8369f32f6ee140edab1a626d73fc39cb2d7fb694f14cc1858547d43f833e30c5', 19),
	('acme', 'censored', 'censored', 1767605400, 1767605400, NULL, 'waiting', 'waiting for approval of ''finance must agree; legal must agree'' [req_4cbc72c5e6ef4ccd8cb6]', '{"steps": 2, "input_tokens": 285, "output_tokens": 28, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 12, '\x867a643ef2aad914a36de8dc1f5232151d275d55773af5e0e368db8770a49369', 20),
	('acme', 'repeater', 'repeater', 1767605400, 1767605400, NULL, 'waiting', 'waiting for approval of reviewed(invoice=repeater, cents=500) [req_f9c1576991ff42e8a49a]', '{"steps": 3, "input_tokens": 471, "output_tokens": 55, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 16, '\xe60c940ffb870b254c60cc51f15bd3f5aaab72afb0d3cdf2124aa7618185b4bd', 21),
	('acme', 'worker', 'supervisor', 1767605400, 1767605400, NULL, 'waiting', 'waiting for approval of reviewed(invoice=worker, cents=500) [req_dfc32d3643754a0da542]', '{"steps": 3, "input_tokens": 351, "output_tokens": 49, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 15, '\xc37faa8182e0ce153815d6b1918f47e5502378a72b3470a77214c731a7d1e667', 22),
	('acme', 'specialist', 'handoff', 1767605400, 1767605400, NULL, 'waiting', 'waiting for approval of reviewed(invoice=specialist, cents=500) [req_a58d75e97673462e95c9]', '{"steps": 3, "input_tokens": 734, "output_tokens": 58, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 18, '\x575b2b6cbfe1b0086f48ba8e9e3dcaf45314e4becc01d01ad0041ded1bfe1b73', 23),
	('acme', 'cancel', 'deposit_and_rest', 1767605400, 1767605400, NULL, 'waiting', 'waiting for approval of reviewed(invoice=cancel, cents=500) [req_f7201a929b5e499bba19]', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, 1767605400, 9, '\xa1947f57ac019abf90955049839de7ace31f792dadc61f2996ba82214860c36c', 15),
	('acme', 'cancel-in-flight', 'pay', 1767605400, 1767605400, NULL, 'running', '', '{}', 0, 'elsewhere:1:1:54cf3ee8', 1767605415.0141478, 1767605400, 1, '\x2eac5ac34bd05ef0e8b073da98f492728d5af5222125ab83b15ac76b66b17585', 10),
	('acme', 'blocked', 'deposit_and_rest', 1767605400, 1767605400, NULL, 'blocked', 'the code has changed: plain is now called with other arguments, at /plain#0. Nothing was lost: resume it with the code that started it, or cancel it', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 3, NULL, 0, NULL, 12, '\x7c762ab86d2ceb24e94bf716cd1737a7c8dc41d5316a376b5204824f79ffdc06', 14),
	('acme', 'gated-asks', 'pay', 1767605400, 1767605400, NULL, 'waiting', 'waiting for approval of gated(invoice=gated-asks, cents=500) [req_abefc6c6518a4093b322]', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 5, '\x44a0be0fe74df3d23aa629f51f31b7fe61cae209cd44e62e1be40669316b8b16', 24),
	('globex', 'gated-doubt', 'pay', 1767605400, 1767605400, NULL, 'waiting', 'waiting for a person to check on gated(invoice=gated-doubt, cents=10) [req_cce466e39d0046408b12]', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 7, '\xdc573a2cda866aabb607bd44d04d6520adf1d41e621d093e772ed2a9333612db', 25),
	('acme', 'keyed-ada', 'pay', 1767605400, 1767605400, NULL, 'done', '', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 6, '\x996fac8f417a4ff3433ee038c292e7c9a071ee7693829292d73ae8631418a8d6', 26),
	('acme', 'keyed-bare', 'pay', 1767605400, 1767605400, NULL, 'done', '', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 6, '\x97a11008951bf5e17fd2d0572caa6169fccdc1e632db8a8431031337e4ee58a7', 27),
	('acme', 'parent', 'pay', 1767605400, 1767605400, NULL, 'done', '', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 6, '\x88b1e2f4e0ac05cf3b6b64e135076a72af474f3d83bfedc1b9f2bb2e68943f2d', 28),
	('acme', 'fork', 'pay', 1767605400, 1767605400, 'parent', 'waiting', 'waiting for approval of plain(invoice=parent, cents=10) [req_3b2f2820329f4eceb8e9]', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 5, '\x30a4a78599ba1e1cd13905235e1de0097206af9b8d829212a5f615ca6d5dffb9', 29),
	('acme', 'approved', 'pay', 1767605400, 1767605400, NULL, 'waiting', 'waiting for approval of reviewed(invoice=approved, cents=500) [req_81fce088f7aa4e3faeb1]', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, 1767605400, 5, '\x2c707cff22dcd6b8538510fd63247266f8b21712190fabf258017425bd3211a6', 30),
	('acme', 'gated-approved', 'pay', 1767605400, 1767605400, NULL, 'waiting', 'waiting for approval of gated(invoice=gated-approved, cents=500) [req_eeaf788a63c647c3bc49]', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, 1767605400, 5, '\xc4cf81fc85935d601d71c1dc40c731ffc7e61465b3e6614076536ab136cd703d', 31),
	('acme', 'edited', 'pay', 1767605400, 1767605400, NULL, 'waiting', 'waiting for approval of gated(invoice=edited, cents=500) [req_c5d4d45ceacd48068740]', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, 1767605400, 5, '\x9835b4d682439ebf51562ad2093f17b6a5fd391432924a34d169848b7cff56ee', 32),
	('acme', 'rejected', 'pay', 1767605400, 1767605400, NULL, 'waiting', 'waiting for approval of gated(invoice=rejected, cents=500) [req_3ba21c4d0d254e40bf30]', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, 1767605400, 5, '\x6ceb7d0a2754294cec9d538b39733dbec5347eceff439751dff64e1a5c6c76eb', 33),
	('acme', 'resolved-landed', 'pay', 1767605400, 1767605400, NULL, 'waiting', 'waiting for a person to check on plain(invoice=resolved-landed, cents=10) [req_dc275c898fd5489e939b]', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, 1767605400, 7, '\xd7ee625d5fcd2454bb8e0fddae6b371bea620f0224aa241917a777a94a5b6778', 34),
	('acme', 'resolved-lost', 'pay', 1767605400, 1767605400, NULL, 'waiting', 'waiting for a person to check on plain(invoice=resolved-lost, cents=10) [req_d0e5b83f96de48fa9945]', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, 1767605400, 7, '\xf7a5d63f73d26fe7afef8a50bd643e7b55c24b6a2626d078581a341554b220cd', 35),
	('acme', 'started', 'checked_first', 1767605400, 1767605400, NULL, 'running', 'suspended', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, 1767605400, 2, '\x340cb04eaa1385c28cf0734f8d6cba7327111eb9b9fda4a060cb0b0d3235140f', 36);
INSERT INTO corridor.writes VALUES
	('acme', 'aeb8933ae0bde09f3c9a6fba34c7fb6b', 1, 'pending', 'reconciled-landed', '50f872a02529b068130962c6dcd0c35e0f29832f192e7b79d248707914dcf3ee', 'df1726ea01094c0fb6aba1f6cbd3c6df', 'elsewhere:1:1', 1767605465.000913, 0, NULL),
	('acme', 'b2c728e74a7ca09ffcbb80ced3900615', 1, 'pending', 'reconciled-lost', '01cbfd3c4485c206f6ff2b29e21d6c9272518a12e51d657e9b29a891ffa3a239', '8572cc896eb04d48bf04492dd5a8e306', 'elsewhere:1:1', 1767605465.0014498, 0, NULL),
	('acme', '1128ad2396522930d0db993980d7cb93', 1, 'pending', 'idempotent-landed', 'd563f20a9c3d6c156eeeb276ff98a09011e02e47598357f4bc4d70698d62c1a8', '23c93d69043c4651b377f3f886c1fec1', 'elsewhere:1:1', 1767605465.0015154, 0, NULL),
	('acme', 'dbaeeb29ebab8b0e70066fa1211b4624', 1, 'pending', 'idempotent-lost', '3c2a8d353ad3607604530f4dae1a12e32da036aa2517d01e696ca7917cdee5bf', 'fb0a7d39ffcc435a8ce571f2fc141c30', 'elsewhere:1:1', 1767605465.001551, 0, NULL),
	('acme', '1845721a36ae2d9c646aa3715f943a89', 1, 'pending', 'verified-landed', '7667905582718295f0e06aab499c1e30bbb227f707dd1c0410767c33319a1036', '9449f020e5b845c0acaece9f2126fbfc', 'elsewhere:1:1', 1767605465.0017447, 0, '\x5b31302c66616c73652c6e756c6c5d'),
	('acme', 'cac8efa6f311aae104f765e4b6bb953a', 1, 'pending', 'verified-lost', '00e4bde030963b0c446d63300bb9032393202610e68e2d16b119674b5a78a068', '500b56579f914ff588e957b9bafdf564', 'elsewhere:1:1', 1767605465.0013642, 0, '\x5b31302c66616c73652c6e756c6c5d'),
	('acme', '2a1cb669da49c54709ecd8bfcf5e391f', 1, 'pending', 'plain-landed', '9258264401a85b397af9ed6715a2eb9a48e2cf46edff620759e307a2e6ce7d8c', '89cebb68b1904c1bb891d8c4f9db1bcc', 'elsewhere:1:1', 1767605465.0011628, 0, NULL),
	('acme', '02a9a40b09d60098267f6729b1700204', 1, 'pending', 'plain-lost', 'f516ab7904beb34b78e93f66e147b343da3d5f0cadd0767b3be7026e0ae81323', 'bb9674972ea74350a3036ade1e205630', 'elsewhere:1:1', 1767605465.0014784, 0, NULL),
	('acme', '5dab4269dacd853278cffba087e8fefe', 1, 'pending', 'keyed-landed', '0dd7bbce5f7bb68345b254bea443e5b22949a7f1fbee44fd542d2d33b8634cca', '3de038662daf426da3e505f7247d41a8', 'elsewhere:1:1', 1767605465.001904, 0, NULL),
	('acme', '0d44941bdfa55554cbe9fbc5222254ae', 1, 'pending', 'cancel-in-flight', '959ea149c10158dd186b6e1eefb329da3cad1363afa88bdb596d4cb445e19334', '2767ab00467d43a2b3967a9d95430623', 'elsewhere:1:1', 1767605465.001232, 0, NULL),
	('acme', '8efc3a06d1efb02469ec9444da02e00d', 2, 'done', 'failed', 'd85331f61faa3adf4fa2d97cedf53b6086734ed7e76fd8358b2676b669e05ee1', 'cac38109e557456e8ae8fa9729317c46', 'elsewhere:1:1', 1767605465.0005207, 1, '\x2270616964203130206f6e206661696c656422'),
	('acme', '45cb4fb2aec8b943802a1b085aea22bc', 2, 'free', 'fallback', 'e2c506de10e77b4c913934a3cd770afb0d7cadf966106d0d583ecbb4331fa984', '836e63b0e8464beeaadc19a968cc61cb', 'elsewhere:1:1', 1767605465.0002947, 0, NULL),
	('acme', 'd9679df759eb8497b324e8e8d166b2cc', 2, 'done', 'fallback', '6b6a6301c12d2ed02e4d1857bef5113f89f185cb827735a13fca7e87736808a4', 'c3640cffe6ab4d51946168b0297a6f87', 'elsewhere:1:1', 1767605465.0003016, 1, '\x2270616964203130206f6e2066616c6c6261636b2d7769726522'),
	('acme', '810f81cf7ef1835b2dcad11c69007573', 2, 'free', 'reraised', '1a2b05320e2b521d6525cb95002b9dd82f76192a53dde4712488e6e3ebc3df61', '19f9577bea7a408d98259c2cb501fc9f', 'elsewhere:1:1', 1767605465.000246, 0, NULL),
	('acme', '3013d9ac94e1404990a3c17326e51d71', 2, 'done', 'reraised', 'b498cdaf6b61d3e7f04fd5adf3018109618fcdc1cca7f9fb9fbb207086e79192', 'c4e956f69fe34595b3bb3e9179d3985c', 'elsewhere:1:1', 1767605465.0003438, 1, '\x2270616964203130206f6e2072657261697365642d7769726522'),
	('acme', '132ff6609b00ca9e17e689eaf0001c9d', 2, 'done', 'blocked', 'fd587b4b6347113fb11fc5262b68ad2ae57e6981b9b97ba3c624f0312d57dcc4', 'e60c8abba66b4b6d8c3e65121bd37cb5', 'elsewhere:1:1', 1767605465.0003674, 1, '\x2270616964203130206f6e20626c6f636b656422'),
	('acme', '6376c634e09e86bfda108ab687c29573', 2, 'done', 'cancel', '5f9eb95420ae5ca240a166c849c0e67a2d141b62c87e71b95cd63cde6b13a2a4', 'ca1511c724314490b476d8a79a51c4a6', 'elsewhere:1:1', 1767605465.0002453, 1, '\x2270616964203130206f6e2063616e63656c22'),
	('acme', '62f6a2558cc1d8c9157f7783e25e1a86', 2, 'done', 'batch', 'ecc1ab708ab1acf6eea33a5b5bcc2decb2e467090c16fd1b5663f26a296c3b69', '9ea537487edb40f4939b7feaebfda7d2', 'elsewhere:1:1', 1767605465.0004067, 1, '\x22706169642031206f6e20626174636822'),
	('acme', '937f48a8dba53d66984dcdfe95813a13', 2, 'done', 'cycle', '75c258ad6b50771d56e5088dc1f056248cb9b2665f8cdd384e0bd599769bfaef', 'e6439b40763145a58d94760d87235f10', 'elsewhere:1:1', 1767605465.0002332, 1, '\x2270616964203130206f6e206379636c6522'),
	('acme', 'eb1c1d522ff9a0ebb21938f92e1ca4c7', 2, 'done', 'cycle', '75c258ad6b50771d56e5088dc1f056248cb9b2665f8cdd384e0bd599769bfaef', '104f4b0553f344b3b2b73fb47a59f51f', 'elsewhere:1:1', 1767605465.0002253, 1, '\x2270616964203130206f6e206379636c6522'),
	('acme', 'ce2a7790b3fee88d861b5eb8d48fa23b', 2, 'done', 'censored', '156d120a619914f28215b2654b95d4a9ba1d99dcdb49c0422370aac3c877f885', 'f1984ca26b264bcd98b54db888c065f1', 'elsewhere:1:1', 1767605465.0001965, 1, '\x2270616964203130206f6e2063656e736f72656422'),
	('acme', '310584917aef7d0d01156d201f0576bb', 2, 'done', 'repeater', '79bc256f687178d691ccf7f5cdcdcd674d69f88cdc341851b97b306ce26ca712', '29fb1990da8a48609287a1901ddac374', 'elsewhere:1:1', 1767605465.0003455, 1, '\x2270616964203130206f6e20726570656174657222'),
	('acme', '8e91673e9e4d2ad703d91f2f890cfb05', 2, 'done', 'repeater', '79bc256f687178d691ccf7f5cdcdcd674d69f88cdc341851b97b306ce26ca712', '682f006e499048c69b179f1501b4d2dd', 'elsewhere:1:1', 1767605465.0003455, 1, '\x2270616964203130206f6e20726570656174657222'),
	('acme', '3e7a8b2bb29f6c58ec7ffbebf70e9964', 2, 'done', 'worker', '8e5fde6db7b2bd7dddf1758530ccc0dfb06587aed599384bb89c03afc5b68ac6', '1cede125d6234590b75d0db9a4f26578', 'elsewhere:1:1', 1767605465.0003414, 1, '\x2270616964203130206f6e20776f726b657222'),
	('acme', '8ee9955d991cc52690365d5835cce746', 2, 'done', 'specialist', 'a5ecc98792b0d2694960029f58baeb51311f5cb015f4357a64fee1e1c2b4dbfb', 'a717b643d6054f9cab071255fec1b35f', 'elsewhere:1:1', 1767605465.0003428, 1, '\x2270616964203130206f6e207370656369616c69737422'),
	('globex', '241e7e34841b1ae4512a757b628d0bde', 1, 'pending', 'gated-doubt', '7f9d9edac6eb46db432a5c37a1564107da2b67b63c87f5e412a6fc1d7bd4ca96', 'ff3739c0c96e4c09a4d44e5b2f631109', 'elsewhere:1:1', 1767605465.0003586, 1, NULL),
	('acme', '74912e03cc65b56517596e7f6e09c77c', 2, 'done', 'keyed-ada', '7d14cfd04dfc249c759bfa3922f9f57c9bf881bc692a3451b88c7f6d7a9e6fa4', 'ceed5834769c4b35ae979d5ab533552d', 'elsewhere:1:1', 1767605465.0009222, 1, '\x2270616964203130206f6e206b657965642d61646122'),
	('acme', 'e51b0a7240e345343c7b7760155d0550', 2, 'done', 'keyed-bare', 'b387b2b4b18ebc2b33ff3637de28c50850231593d3f09ea62c34b2017ca88ad1', '362432f4bb3c43369a6312ede5d7b5db', 'elsewhere:1:1', 1767605465.0004137, 1, '\x2270616964203130206f6e206b657965642d6261726522'),
	('acme', '2ee189a477062611cb0150dd29988d46', 2, 'done', 'parent', '79d870c8979532a6f60089914982373956343046ab41129144a413fbef7c42f7', 'f3cd4f3915e943e09031e5860821a05d', 'elsewhere:1:1', 1767605465.0004725, 1, '\x2270616964203130206f6e20706172656e7422'),
	('acme', 'eab80779d495f72460c0e7afec2ea407', 1, 'pending', 'resolved-landed', 'fd696c78e03707c1604794b1ae7a4fabd054281c1478a97b71ddd8856af5d55d', '28c22a56deff4dca8374382ed48f1565', 'elsewhere:1:1', 1767605465.000449, 1, NULL),
	('acme', '3c36104640bed7a29252a4b56a3354b0', 1, 'pending', 'resolved-lost', '90cccdf4832ccd1ba42cd32881acc32b49b7c4dd1d4d58fc79f03a67e6b73865', '7fa286778d4447f287a68c3bd250d25f', 'elsewhere:1:1', 1767605465.0003738, 1, NULL);
SELECT pg_catalog.setval('corridor.entity_tickets_number_seq', 1, false);
SELECT pg_catalog.setval('corridor.entity_turns_number_seq', 1, false);
SELECT pg_catalog.setval('corridor.inbox_number_seq', 9, true);
SELECT pg_catalog.setval('corridor.live_number_seq', 1, false);
SELECT pg_catalog.setval('corridor.memory_evidence_number_seq', 1, false);
SELECT pg_catalog.setval('corridor.memory_facts_number_seq', 1, false);
SELECT pg_catalog.setval('corridor.memory_vectors_number_seq', 1, false);
SELECT pg_catalog.setval('corridor.requests_rowid_seq', 20, true);
SELECT pg_catalog.setval('corridor.runs_number_seq', 36, true);
SELECT pg_catalog.setval('corridor.wake_ups', 98, true);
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
