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
CREATE FUNCTION corridor.append_events(the_run bigint, op jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
DECLARE
    change jsonb;
    refused bigint[] := '{}';
BEGIN
    PERFORM FROM runs WHERE number = the_run AND epoch = (op->>'epoch')::bigint;
    IF NOT FOUND THEN
        RETURN 'false';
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
                PERFORM put_write(the_run, change);
            WHEN 'conditional' THEN
                IF NOT put_conditionally(the_run, change) THEN
                    refused := refused || (change->>'seq')::bigint;
                END IF;
            WHEN 'take_event' THEN
                IF NOT take_event((change->>'number')::bigint, change->>'taker', (change->>'problem')::bytea) THEN
                    refused := refused || (change->>'seq')::bigint;
                END IF;
            WHEN 'remark' THEN
                UPDATE writes SET state = change->>'state'
                    WHERE tenant = change->>'tenant' AND key = change->>'key' AND state <> 'undone';
                PERFORM free_room(change->>'key') WHERE change->>'state' = 'undone';
            WHEN 'relied' THEN
                UPDATE writes SET turn = change->>'turn'
                    WHERE tenant = change->>'tenant' AND key = change->>'key' AND state = 'done';
            WHEN 'count_earlier' THEN
                PERFORM count_earlier(change);
            WHEN 'leave_turn' THEN
                PERFORM drop_tickets(the_run, ARRAY(
                    SELECT number FROM turns t WHERE id = change->>'id' AND NOT is_pending(t)));
            WHEN 'release' THEN
                UPDATE requests SET state = 'stale' WHERE run = the_run AND state = 'open' AND has_ended(change->>'status');
                PERFORM release_turns(the_run, change->>'status');
                PERFORM release_run(the_run, jsonb_populate_record(NULL::runs, change));
        END CASE;
    END LOOP;
    IF cardinality(refused) > 0 THEN
        PERFORM relink(the_run, refused);
    END IF;
    RETURN to_jsonb(refused);
END $$;
CREATE FUNCTION corridor.apply_batch(my_lane text, batch bigint, operations jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
DECLARE
    op jsonb;
    results jsonb[] := '{}';
    numbers bigint[] := ARRAY(SELECT (o->>'run')::bigint FROM jsonb_array_elements(operations) o);
BEGIN
    INSERT INTO receipts VALUES (my_lane, batch, NULL, server_time())
        ON CONFLICT (lane) DO UPDATE SET number = batch, at = excluded.at WHERE receipts.number < batch;
    IF NOT FOUND THEN
        RETURN (SELECT answers FROM receipts WHERE lane = my_lane);
    END IF;
    -- Lanes before runs, and each in order: whoever frees a lane wakes another run, whose batch must not hold that.
    PERFORM pg_advisory_xact_lock(lock) FROM (
        SELECT lane_lock(lane) AS lock FROM turns WHERE run = ANY (numbers)
        UNION SELECT lane_lock(jsonb_array_elements_text(o->'lanes')) FROM jsonb_array_elements(operations) o
        ORDER BY lock) locks;
    -- No successor can claim these runs until the commit.
    PERFORM FROM runs WHERE number = ANY (numbers) ORDER BY number FOR NO KEY UPDATE;
    FOR op IN SELECT jsonb_array_elements(operations) LOOP
        results := array_append(results, CASE op->>'op'
            WHEN 'append' THEN append_events((op->>'run')::bigint, op)
            WHEN 'take_turn' THEN take_turn((op->>'run')::bigint, op)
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
CREATE FUNCTION corridor.cluster_id() RETURNS text
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF NOT has_function_privilege('pg_control_system()', 'EXECUTE') THEN
        RETURN NULL;
    END IF;
    RETURN (SELECT system_identifier::text FROM pg_control_system());
END $$;
CREATE FUNCTION corridor.context_added() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'corridor', 'public'
    AS $$ BEGIN INSERT INTO unindexed_runs VALUES (NEW.tenant, NEW.number); RETURN NULL; END $$;
CREATE FUNCTION corridor.context_erased() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'corridor', 'public'
    AS $$ BEGIN
            DELETE FROM run_contexts WHERE run = div(NEW.position, 4294967296)::bigint; RETURN NULL; END $$;
CREATE FUNCTION corridor.count_earlier(change jsonb) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM FROM writes WHERE tenant = change->>'tenant' AND key = change->>'key' AND state NOT IN ('free', 'undone') FOR SHARE;
    IF FOUND THEN
        PERFORM reserve((change->>'run')::bigint, change->>'tenant', change->>'key', change->'reservation');
    END IF;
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
    signal jsonb;
BEGIN
    SELECT state, expires_at, votes INTO asked FROM requests WHERE id = op->>'id' FOR UPDATE;
    IF NOT FOUND THEN
        RETURN 'stale';
    ELSIF asked.state = 'decided' THEN
        RETURN 'already_decided';
    ELSIF asked.state <> 'open' THEN
        RETURN asked.state;
    ELSIF op->>'state' <> 'expired' AND asked.expires_at <= (op->>'now')::float8 THEN
        RETURN 'expired';
    ELSIF coalesce(op->>'votes', op->>'successor') IS NOT NULL AND asked.votes IS DISTINCT FROM (op->>'seen')::bytea THEN
        RETURN NULL;
    END IF;
    UPDATE requests SET state = op->>'state', votes = coalesce((op->>'votes')::bytea, votes),
        decision = CASE WHEN op->>'state' <> 'open' THEN (op->'signals'->0->>1)::bytea END WHERE id = op->>'id';
    IF op->>'successor' IS NOT NULL THEN
        INSERT INTO requests (id, run, tenant, run_id, path, kind, subject, digest, created_at, expires_at, state, votes)
            SELECT id, run, tenant, run_id, path, kind, subject, digest, created_at, expires_at, state, votes
            FROM jsonb_populate_record(NULL::requests, op->'successor');
    END IF;
    FOR signal IN SELECT jsonb_array_elements(op->'signals') LOOP
        PERFORM signal_run(the_run, op || jsonb_build_object('type', signal->0, 'payload', signal->1));
    END LOOP;
    RETURN 'accepted';
END $$;
CREATE FUNCTION corridor.drop_tickets(by_run bigint, numbers bigint[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    gone turns;
BEGIN
    IF cardinality(numbers) = 0 THEN
        RETURN;
    END IF;
    PERFORM pg_advisory_xact_lock(lock)
        FROM (SELECT DISTINCT lane_lock(lane) AS lock FROM turns WHERE number = ANY (numbers) ORDER BY lock) locks;
    FOR gone IN DELETE FROM turns WHERE number = ANY (numbers) RETURNING * LOOP
        IF gone.run IS DISTINCT FROM by_run THEN
            PERFORM wake(gone.run, gone.path);
        END IF;
        IF gone.state = 'held' OR (first_in(gone.lane, gone.part, '')).id IS NULL THEN
            PERFORM wake_next(gone.lane, gone.part);
        END IF;
    END LOOP;
END $$;
CREATE FUNCTION corridor.end_attempt(op jsonb) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE writes SET over = 1 WHERE tenant = op->>'tenant' AND key = op->>'key' AND attempt = op->>'attempt';
    IF op->>'result' IS NOT NULL THEN
        PERFORM put_write(NULL, op);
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
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE corridor.turns (
    number bigint NOT NULL,
    id text NOT NULL,
    lane text NOT NULL,
    part text NOT NULL,
    state text NOT NULL,
    run bigint NOT NULL,
    path text NOT NULL,
    tenant text NOT NULL,
    key text NOT NULL
);
CREATE FUNCTION corridor.first_in(the_lane text, the_part text, unless text) RETURNS corridor.turns
    LANGUAGE plpgsql
    AS $$
DECLARE
    ahead turns;
BEGIN
    IF the_part = '' THEN
        SELECT * INTO ahead FROM turns WHERE lane = the_lane AND state = 'held' AND id <> unless LIMIT 1;
    ELSE
        SELECT * INTO ahead FROM turns
            WHERE lane = the_lane AND state = 'held' AND part IN ('', the_part) AND id <> unless LIMIT 1;
    END IF;
    RETURN ahead;
END $$;
CREATE FUNCTION corridor.free_room(the_key text) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    WITH gone AS (DELETE FROM cap_entries WHERE key = the_key RETURNING bucket, amount)
    UPDATE cap_totals t SET used = (used::numeric - amount::numeric)::text FROM gone WHERE t.bucket = gone.bucket;
END $$;
CREATE FUNCTION corridor.has_ended(status text) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    RETURN (status = ANY (ARRAY['done'::text, 'gave_up'::text, 'failed'::text, 'cancelled'::text]));
CREATE FUNCTION corridor.index_erased() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'corridor', 'public'
    AS $$ BEGIN INSERT INTO indexed_runs SELECT number, seq FROM runs WHERE number = div(NEW.position, 4294967296)::bigint
        ON CONFLICT (run) DO UPDATE SET seq = excluded.seq; DELETE FROM ledger WHERE run = div(NEW.position, 4294967296)::bigint; DELETE FROM run_words WHERE run = div(NEW.position, 4294967296)::bigint; DELETE FROM shadow_verdicts WHERE run = div(NEW.position, 4294967296)::bigint; RETURN NULL; END $$;
CREATE FUNCTION corridor.index_new() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'corridor', 'public'
    AS $$ BEGIN INSERT INTO stale_runs VALUES (OLD.tenant, OLD.run, 0) ON CONFLICT DO NOTHING; RETURN NULL; END $$;
CREATE FUNCTION corridor.index_woken() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'corridor', 'public'
    AS $$ BEGIN INSERT INTO stale_runs VALUES (NEW.tenant, NEW.number, NEW.epoch) ON CONFLICT DO NOTHING; RETURN NULL; END $$;
CREATE FUNCTION corridor.insert_events(the_run bigint, links jsonb) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO events
        SELECT the_run::numeric * 4294967296 + seq, at, type, path, salt, payload, digest, hash
        FROM jsonb_to_recordset(links)
            AS (seq bigint, at bigint, type text, path text, salt bytea, payload bytea, digest bytea, hash bytea);
END $$;
CREATE FUNCTION corridor.is_pending(t corridor.turns) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
BEGIN
    RETURN EXISTS (SELECT FROM writes WHERE tenant = t.tenant AND key = t.key AND state = 'pending' AND turn = t.id);
END $$;
CREATE FUNCTION corridor.lane_lock(lane text) RETURNS bigint
    LANGUAGE sql IMMUTABLE
    RETURN ('4851514742136602624'::bigint + (hashtextextended(lane, (0)::bigint) & (255)::bigint));
CREATE FUNCTION corridor.ledger_counted() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'corridor', 'public'
    AS $$ BEGIN INSERT INTO ledger_days VALUES (NEW.tenant, NEW.day, NEW.tool, NEW.outcome, NEW.approvers, NEW.field, NEW.currency, NEW.digits,
        CASE NEW.part WHEN 0 THEN 1 ELSE 0 END, 1, NEW.high, NEW.low)
    ON CONFLICT (tenant, day, tool, outcome, approvers, field, currency, digits) DO UPDATE SET writes = ledger_days.writes + excluded.writes,
        amounts = ledger_days.amounts + 1, high = ledger_days.high + NEW.high, low = ledger_days.low + NEW.low; RETURN NULL; END $$;
CREATE FUNCTION corridor.ledger_uncounted() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'corridor', 'public'
    AS $$ BEGIN UPDATE ledger_days SET writes = writes - CASE OLD.part WHEN 0 THEN 1 ELSE 0 END, amounts = amounts - 1,
        high = high - OLD.high, low = low - OLD.low WHERE tenant = OLD.tenant AND day = OLD.day AND tool = OLD.tool AND outcome = OLD.outcome AND approvers = OLD.approvers AND field = OLD.field AND currency = OLD.currency AND digits = OLD.digits;
    DELETE FROM ledger_days WHERE tenant = OLD.tenant AND day = OLD.day AND tool = OLD.tool AND outcome = OLD.outcome AND approvers = OLD.approvers AND field = OLD.field AND currency = OLD.currency AND digits = OLD.digits AND amounts = 0; RETURN NULL; END $$;
CREATE FUNCTION corridor.mark_restored() RETURNS void
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION corridor.notice_load() RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF was_loaded() THEN
        PERFORM pg_advisory_xact_lock(hashtextextended('corridor restore ' || current_schema(), 0));
        IF was_loaded() THEN
            PERFORM mark_restored();
        END IF;
    END IF;
END $$;
CREATE FUNCTION corridor.notice_load_on_claim() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'corridor', 'public'
    AS $$
BEGIN
    PERFORM notice_load();
    RETURN NULL;
END $$;
CREATE FUNCTION corridor.put_conditionally(the_run bigint, change jsonb) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
DECLARE
    unused text[] := ARRAY(SELECT jsonb_array_elements_text(change->'unused'));
    wanted jsonb;
BEGIN
    IF cardinality(unused) > 0 THEN  -- a row that is not there cannot be locked
        PERFORM pg_advisory_xact_lock(lane_lock(change->>'tenant'));
        PERFORM FROM writes WHERE tenant = change->>'tenant' AND key = ANY (unused) AND state NOT IN ('free', 'undone');
        IF FOUND THEN
            RETURN false;
        END IF;
    END IF;
    PERFORM FROM pauses WHERE tenant IN ('', change->>'tenant') AND change->'unpaused' ? tool;
    IF FOUND THEN
        RETURN false;
    END IF;
    FOR wanted IN SELECT jsonb_array_elements(change->'reservations') LOOP
        IF used_now(wanted) + (wanted->>'amount')::numeric > nullif(wanted->>'at_most', '')::numeric
            AND (wanted->>'binds')::boolean THEN
            RETURN false;
        END IF;
    END LOOP;
    IF NOT put_write(the_run, change) THEN
        RETURN false;
    END IF;
    FOR wanted IN SELECT jsonb_array_elements(change->'reservations') LOOP
        PERFORM reserve(the_run, change->>'tenant', change->>'key', wanted);
    END LOOP;
    RETURN true;
END $$;
CREATE FUNCTION corridor.put_tickets(the_run bigint, op jsonb, lanes jsonb, the_state text) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO turns (id, lane, part, state, run, path, tenant, key)
        SELECT op->>'id', jsonb_array_elements_text(lanes), op->>'part', the_state, the_run, op->>'path',
            op->>'tenant', op->>'key'
        ON CONFLICT (id, lane) DO UPDATE SET state = excluded.state, part = excluded.part, key = excluded.key;
END $$;
CREATE FUNCTION corridor.put_write(the_run bigint, change jsonb) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
DECLARE
    w writes := jsonb_populate_record(NULL::writes, change);
    its_turn text;
BEGIN
    INSERT INTO writes AS held VALUES (
        w.tenant, w.key, 1, w.state, w.run_id, w.digest, w.attempt, w.process,
        server_time() + (change->>'time_left')::float8, w.over, w.result, w.context, w.since, w.turn, w.tool
    ) ON CONFLICT (tenant, key) DO UPDATE SET
        version = held.version + 1, state = w.state, run_id = w.run_id, digest = w.digest, attempt = w.attempt,
        process = w.process, deadline = excluded.deadline, over = w.over, result = w.result, context = w.context,
        since = w.since, tool = w.tool,
        turn = CASE WHEN w.state <> 'pending' AND held.state = 'pending' THEN held.turn ELSE w.turn END
    WHERE held.state IN ('free', 'pending') AND CASE w.state
        WHEN 'pending' THEN w.version = held.version + 1
        WHEN 'done' THEN true
        ELSE w.attempt = held.attempt AND held.state = 'pending'
    END RETURNING turn INTO its_turn;
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    IF w.state <> 'pending' AND its_turn <> '' THEN
        PERFORM drop_tickets(the_run, ARRAY(SELECT number FROM turns WHERE id = its_turn));
    END IF;
    IF w.state = 'free' THEN
        PERFORM free_room(w.key);
    END IF;
    RETURN true;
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
CREATE FUNCTION corridor.record_home() RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    DELETE FROM store_home;
    INSERT INTO store_home VALUES (cluster_id(), 'store_home'::regclass::oid::text, pg_current_xact_id()::xid::text);
END $$;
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
CREATE FUNCTION corridor.release_turns(the_run bigint, status text) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM drop_tickets(the_run, ARRAY(SELECT number FROM turns t
        WHERE run = the_run AND (state = 'held' OR status NOT IN ('running', 'waiting')) AND NOT is_pending(t)));
    IF has_ended(status) THEN
        PERFORM wake_next(lane, part) FROM turns WHERE run = the_run;
    END IF;
END $$;
CREATE FUNCTION corridor.relink(the_run bigint, refused bigint[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    base numeric := the_run::numeric * 4294967296;
    previous bytea := (SELECT hash FROM events WHERE position = base + refused[1] - 1);
    e events;
    the_seq bigint;
BEGIN
    FOR e IN SELECT * FROM events WHERE position BETWEEN base + refused[1] AND base + 4294967295 ORDER BY position LOOP
        the_seq := e.position - base;
        IF the_seq = ANY (refused) THEN
            e.type := split_part(e.type, '.', 1) || '.refused';
        END IF;
        previous := sha256(
            previous || sha256(e.salt || e.payload) || convert_to(concat_ws(E'\n', the_seq, e.at, e.type, e.path), 'UTF8'));
        UPDATE events SET type = e.type, hash = previous WHERE position = e.position;
    END LOOP;
    UPDATE runs SET head = previous WHERE number = the_run AND seq = the_seq;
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
CREATE FUNCTION corridor.reserve(the_run bigint, the_tenant text, the_key text, wanted jsonb) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    moment float8 := (wanted->>'at')::float8;
BEGIN
    INSERT INTO cap_entries VALUES (the_key, wanted->>'bucket', the_run, moment, wanted->>'amount', wanted->>'label')
        ON CONFLICT DO NOTHING;
    IF NOT FOUND THEN
        UPDATE cap_entries SET at = greatest(at, moment) WHERE key = the_key AND bucket = wanted->>'bucket';
        RETURN;
    END IF;
    INSERT INTO cap_totals AS t VALUES (
        wanted->>'bucket', the_tenant, wanted->>'name', wanted->>'series', wanted->>'unit',
        (wanted->>'seconds')::float8, wanted->>'at_most', wanted->>'amount', moment
    ) ON CONFLICT (bucket) DO UPDATE SET at_most = coalesce(nullif(excluded.at_most, ''), t.at_most),
        touched = greatest(t.touched, moment),
        used = (t.used::numeric + excluded.used::numeric)::text;
END $$;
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
CREATE FUNCTION corridor.take_event(the_number bigint, its_taker text, its_problem bytea) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF its_problem IS NULL THEN
        UPDATE outside_events SET state = 'taken', taker = its_taker, key = NULL, who = NULL, value = NULL
            WHERE number = the_number AND state = 'kept';
    ELSE
        UPDATE outside_events SET state = 'set_aside', id = NULL, problem = its_problem
            WHERE number = the_number AND state = 'kept';
    END IF;
    RETURN FOUND;
END $$;
CREATE FUNCTION corridor.take_turn(the_run bigint, op jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
DECLARE
    the_lane text;
    ahead turns;
    theirs runs;
BEGIN
    PERFORM FROM runs WHERE number = the_run AND epoch = (op->>'epoch')::bigint;
    IF NOT FOUND THEN
        RETURN 'false';
    END IF;
    FOR the_lane IN SELECT jsonb_array_elements_text(op->'lanes') LOOP
        ahead := first_in(the_lane, op->>'part', op->>'id');
        CONTINUE WHEN ahead.id IS NULL;
        PERFORM put_tickets(the_run, op, jsonb_build_array(the_lane), 'waiting');
        PERFORM drop_tickets(the_run, ARRAY(SELECT number FROM turns WHERE id = op->>'id' AND lane <> the_lane));
        SELECT * INTO theirs FROM runs WHERE number = ahead.run;
        IF has_ended(theirs.status) THEN
            UPDATE turns SET run = the_run, path = op->>'path' WHERE id = ahead.id;
        END IF;
        RETURN jsonb_build_array(ahead.id, theirs.id, theirs.owner, ahead.key, is_pending(ahead),
            has_ended(theirs.status) OR (ahead.run = the_run AND ahead.path = op->>'path'));
    END LOOP;
    PERFORM put_tickets(the_run, op, op->'lanes', 'held');
    RETURN 'true';
END $$;
CREATE FUNCTION corridor.used_now(wanted jsonb) RETURNS numeric
    LANGUAGE plpgsql
    AS $$
DECLARE
    expired numeric;
BEGIN
    WITH gone AS (
        DELETE FROM cap_entries
        WHERE bucket = wanted->>'bucket' AND at <= (wanted->>'at')::float8 - (wanted->>'seconds')::float8
        RETURNING amount
    ) SELECT sum(amount::numeric) INTO expired FROM gone;
    IF expired IS NOT NULL THEN
        UPDATE cap_totals SET used = (used::numeric - expired)::text WHERE bucket = wanted->>'bucket';
    END IF;
    RETURN coalesce((SELECT used::numeric FROM cap_totals WHERE bucket = wanted->>'bucket'), 0);
END $$;
CREATE FUNCTION corridor.wake(the_run bigint, the_path text) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE runs SET wake_at = updated_at WHERE number = the_run AND NOT has_ended(status);
    IF FOUND THEN
        INSERT INTO inbox (run, type, path, payload) VALUES (the_run, 'wake', the_path, '{}');
    END IF;
END $$;
CREATE FUNCTION corridor.wake_next(the_lane text, the_part text) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    firsts bigint[];
    woken turns;
BEGIN
    IF the_part = '' THEN
        firsts := ARRAY(
            SELECT min(number) FROM turns WHERE lane = the_lane AND state = 'waiting' AND part > '' GROUP BY part);
    ELSE
        firsts := ARRAY(SELECT min(number) FROM turns WHERE lane = the_lane AND state = 'waiting' AND part = the_part);
    END IF;
    firsts := firsts || (SELECT min(number) FROM turns WHERE lane = the_lane AND state = 'waiting' AND part = '');
    FOR woken IN UPDATE turns SET state = 'woken' WHERE number = ANY (firsts) RETURNING * LOOP
        PERFORM wake(woken.run, woken.path);
    END LOOP;
END $$;
CREATE FUNCTION corridor.was_loaded() RETURNS boolean
    LANGUAGE plpgsql
    AS $$
BEGIN
    RETURN (
        SELECT count(*) <> 1 OR bool_or(
            home_table <> tableoid::text OR written_by <> xmin::text OR coalesce(cluster <> cluster_id(), false))
        FROM store_home);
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
    hash text NOT NULL,
    group_names text DEFAULT '[]'::text NOT NULL
);
CREATE TABLE corridor.cap_entries (
    key text NOT NULL,
    bucket text NOT NULL,
    run bigint NOT NULL,
    at double precision NOT NULL,
    amount text NOT NULL,
    label text
);
CREATE TABLE corridor.cap_sources (
    source text NOT NULL
);
CREATE TABLE corridor.cap_totals (
    bucket text NOT NULL,
    tenant text NOT NULL,
    name text NOT NULL,
    series text NOT NULL,
    unit text NOT NULL,
    seconds double precision,
    at_most text NOT NULL,
    used text NOT NULL,
    touched double precision NOT NULL
)
WITH (fillfactor='70');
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
    text bytea NOT NULL,
    removals bigint DEFAULT 0 NOT NULL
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
    messages bytea NOT NULL,
    removals bigint DEFAULT 0 NOT NULL,
    agent text DEFAULT ''::text NOT NULL,
    calls bytea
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
CREATE TABLE corridor.features (
    name text NOT NULL,
    version integer NOT NULL
);
CREATE TABLE corridor.health_probes (
    filler bytea NOT NULL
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
CREATE TABLE corridor.indexed_runs (
    run bigint NOT NULL,
    seq bigint NOT NULL
);
CREATE TABLE corridor.key_forms (
    tool text NOT NULL,
    fields text NOT NULL
);
CREATE TABLE corridor.ledger (
    run bigint NOT NULL,
    seq bigint NOT NULL,
    part bigint NOT NULL,
    at bigint NOT NULL,
    tenant text NOT NULL,
    day bigint NOT NULL,
    tool text NOT NULL,
    outcome text NOT NULL,
    approvers text NOT NULL,
    field text NOT NULL,
    currency text NOT NULL,
    digits bigint NOT NULL,
    high bigint NOT NULL,
    low bigint NOT NULL,
    latest bigint NOT NULL,
    open_key text NOT NULL
);
CREATE TABLE corridor.ledger_days (
    tenant text NOT NULL,
    day bigint NOT NULL,
    tool text NOT NULL,
    outcome text NOT NULL,
    approvers text NOT NULL,
    field text NOT NULL,
    currency text NOT NULL,
    digits bigint NOT NULL,
    writes bigint NOT NULL,
    amounts bigint NOT NULL,
    high bigint NOT NULL,
    low bigint NOT NULL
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
CREATE TABLE corridor.memory_removals (
    number bigint NOT NULL,
    tenant text NOT NULL,
    entity text NOT NULL,
    trace text NOT NULL
);
ALTER TABLE corridor.memory_removals ALTER COLUMN number ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME corridor.memory_removals_number_seq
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
CREATE TABLE corridor.outside_events (
    number bigint NOT NULL,
    tenant text NOT NULL,
    address text NOT NULL,
    id text,
    sent_at double precision NOT NULL,
    state text NOT NULL,
    name text NOT NULL,
    key text,
    who text,
    value bytea,
    problem bytea,
    taker text
);
ALTER TABLE corridor.outside_events ALTER COLUMN number ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME corridor.outside_events_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE corridor.pause_log (
    number bigint NOT NULL,
    tool text NOT NULL,
    tenant text NOT NULL,
    paused integer NOT NULL,
    who bytea NOT NULL,
    reason bytea NOT NULL,
    at double precision NOT NULL
);
ALTER TABLE corridor.pause_log ALTER COLUMN number ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME corridor.pause_log_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE corridor.pauses (
    tool text NOT NULL,
    tenant text NOT NULL
);
CREATE TABLE corridor.rate_calls (
    number bigint NOT NULL,
    lane text NOT NULL,
    run bigint NOT NULL,
    id text,
    back_at double precision,
    missed_at double precision,
    began double precision,
    until double precision
);
ALTER TABLE corridor.rate_calls ALTER COLUMN number ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME corridor.rate_calls_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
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
    rowid bigint NOT NULL,
    votes bytea
);
ALTER TABLE corridor.requests ALTER COLUMN rowid ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME corridor.requests_rowid_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE corridor.restores (
    number bigint NOT NULL,
    since double precision NOT NULL,
    until double precision,
    in_use integer NOT NULL
);
ALTER TABLE corridor.restores ALTER COLUMN number ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME corridor.restores_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE corridor.run_contexts (
    digest text NOT NULL,
    run bigint NOT NULL
);
CREATE TABLE corridor.run_words (
    run bigint NOT NULL,
    digest bigint NOT NULL,
    withheld bigint NOT NULL
);
ALTER TABLE corridor.runs ALTER COLUMN number ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME corridor.runs_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE corridor.shadow_verdicts (
    run bigint NOT NULL,
    seq bigint NOT NULL,
    place bigint NOT NULL,
    at bigint NOT NULL,
    tenant text NOT NULL,
    tool text NOT NULL,
    gate text NOT NULL,
    verdict text NOT NULL,
    enforced text NOT NULL
);
CREATE TABLE corridor.stale_runs (
    tenant text NOT NULL,
    run bigint NOT NULL,
    epoch bigint NOT NULL
);
CREATE TABLE corridor.store_home (
    cluster text,
    home_table text NOT NULL,
    written_by text NOT NULL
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
ALTER TABLE corridor.turns ALTER COLUMN number ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME corridor.turns_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE corridor.unindexed_runs (
    tenant text NOT NULL,
    run bigint NOT NULL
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
    result bytea,
    context text,
    since double precision DEFAULT 0 NOT NULL,
    turn text DEFAULT ''::text NOT NULL,
    tool text DEFAULT ''::text NOT NULL
);
INSERT INTO corridor.api_keys VALUES
	('key_34a7d0221e69', 'acme', 'approver', 'finance', '{}', 0, 1767605400, NULL, 'a88650ae63fd75cc3dec0d2c03f83fe97a284258d08fdc8082682c5c2bb22867', '[]');
INSERT INTO corridor.corridor_store VALUES
	('eed05fc748b9', 2);
INSERT INTO corridor.entity_runs VALUES
	(10, 'acme', 'cus_9'),
	(11, 'acme', 'cus_9'),
	(12, 'acme', 'cus_9'),
	(13, 'acme', 'cus_9');
INSERT INTO corridor.entity_tickets VALUES
	(2, 'b45a1edeb657f3a06ddd61528a8f0bed', 12, '', '/queue#0', 12, 1),
	(3, 'b45a1edeb657f3a06ddd61528a8f0bed', 13, '', '/queue#0', 13, 0);
INSERT INTO corridor.entity_turns VALUES
	(2, 'b45a1edeb657f3a06ddd61528a8f0bed', 'acme', 'cus_9', 'chat', 11, 'turn-1', '', 1767605400, 'answered', 15, '\x5b7b2275736572223a224d79206e616d6520697320c3857365222c2266696c6573223a5b5d7d2c7b227265706c79223a224e6f7465642e222c2263616c6c73223a5b5d2c226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a307d7d5d', 0, '', NULL),
	(3, 'b45a1edeb657f3a06ddd61528a8f0bed', 'acme', 'cus_9', 'chat', 12, 'turn-2', '', 1767605400, 'open', 9, '\x5b7b2275736572223a22526566756e6420494e562d3130222c2266696c6573223a5b5d7d5d', 0, '', NULL);
INSERT INTO corridor.events VALUES
	(4294967297, 1767605400000000, 'run.started', '', '\xc326e96cda6fb615162bf7dd8380ca4e', '\x7b22666c6f77223a22737570706f7274222c22696e707574223a22492070616964207477696365222c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\xea11a9e29ddd969184e8907959a85e03654737f84ffe1d3ea641521e1f62d231'),
	(4294967298, 1767605400000000, 'model.done', '/model#0', '\x742d9c0b1cdc093c36799c6700bd2d57', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a307d2c2263616c6c73223a5b7b226e616d65223a226765745f696e766f696365222c226964223a22222c2261726773223a7b22696e766f6963655f6964223a22494e562d31227d7d5d2c22696e737472756374696f6e73223a22526566756e6420776861742077617320706169642074776963652e222c22746f6f6c73223a5b226765745f696e766f696365222c22726566756e64225d2c227370656e64223a5b312c3134342c31362c302e3030303637322c66616c73655d2c226d73223a302c22646967657374223a226233623932613531227d', NULL, '\x71cc7361ca9ebfbc528bd5c748023366b85852226859385eda81bf855e3216a0'),
	(4294967299, 1767605400000000, 'read.done', '/get_invoice#0', '\xb918aa9135f9a5c970c3b2d532ce7c70', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d31227d2c2276616c7565223a7b22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c22697373756564223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c227365616c223a7b22246279746573223a226332566862413d3d227d7d2c226d73223a302c22646967657374223a22643366343763313964653365227d', NULL, '\x7f91f5b3cf607326411fc3eb268b64d281c065713f6cff7e2a1b4983032fca13'),
	(4294967300, 1767605400000000, 'model.done', '/model#1', '\x7163ca93797827f2d3efe216757e54d6', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a317d2c2263616c6c73223a5b7b226e616d65223a22726566756e64222c226964223a22222c2261726773223a7b22696e766f6963655f6964223a22494e562d31222c22616d6f756e74223a2232302e3130227d7d5d2c227370656e64223a5b312c3138362c32302c302e3030303835382c66616c73655d2c226d73223a302c22646967657374223a223633363637636562227d', NULL, '\x5e0b8d19a475b8d345edc663bda541ad71d5ce5596c160aa8278d1c089167296'),
	(4294967301, 1767605400000000, 'write.started', '/refund#0', '\x6925784a19a013ceecb63a546b6a9ec8', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d31222c22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d7d2c2276657273696f6e223a2231222c22646967657374223a226263396663353332386530643036346630656132386638643235326439616437227d', NULL, '\x2fc6c060923dad60de25890432e124ff2a78bfd17dff8be8aec7a6fcbae8b340'),
	(4294967302, 1767605400000000, 'write.gates', '/refund#0', '\xa28bc9755466c01c44877424ba3666e0', '\x7b227665726469637473223a5b7b2267617465223a22726566756e645f706f6c696379222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\xbe04757c5d3e8d70a68272aa746000528cf36f65f65c11704c2ea62b2caa5c37'),
	(4294967303, 1767605400000000, 'write.intent', '/refund#0', '\x2ef3126ec54e28381ad0d1fef0f5cbf6', '\x7b22617474656d7074223a223236653661633232656563313432306462376466653330373462393534373433222c22646561646c696e65223a313736373630353436312e302c2261726773223a7b22696e766f6963655f6964223a22494e562d31222c22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d7d2c226b6579223a226336306237383634366232386136653236363538313039643861663936336631222c226669656c6473223a5b22696e766f6963655f6964225d7d', NULL, '\x14a7b09b03f97f98514b2ffc71237b1aed188c9650cf480cded435619ec81298'),
	(4294967304, 1767605400000000, 'write.done', '/refund#0', '\x3c088a24135d6f352190ae549c17f4fa', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d31222c22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d7d2c2276616c7565223a7b22696e766f6963655f6964223a22494e562d31222c22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c2270616964223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c2270726f6f66223a7b22246279746573223a2263484a766232593d227d7d2c22686f77223a2263616c6c6564222c226b6579223a226336306237383634366232386136653236363538313039643861663936336631222c2272756e223a22617070726f76616c222c226d73223a307d', NULL, '\xbf3098787bf7d9be4f63cc271b95fe3a225e68c2a636e3f8bb8bf757acd1290c'),
	(4294967305, 1767605400000000, 'model.done', '/model#2', '\xe8634c3740e0e84564fc23cc3542e5d4', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a327d2c2263616c6c73223a5b7b226e616d65223a22726566756e64222c226964223a22222c2261726773223a7b22696e766f6963655f6964223a22494e562d32222c22616d6f756e74223a223930302e3530227d7d5d2c227370656e64223a5b312c3233392c32312c302e3030313033322c66616c73655d2c226d73223a302c22646967657374223a226432643930343231227d', NULL, '\x3468733e1757561f50427a68e042ff14aa4601d534f14a616e0134faae26f7ea'),
	(4294967306, 1767605400000000, 'write.started', '/refund#1', '\xe009cf9f2c721aad30f1ed59f6f58d7a', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d32222c22616d6f756e74223a7b2224646563696d616c223a223930302e3530227d7d2c2276657273696f6e223a2231222c22646967657374223a223234666662396438623038653635363561326333623337613033393662623865227d', NULL, '\xe6f100c15ae084fa081b273b78e79b5dec1686ffac4dc412c3121f19fe1af261'),
	(4294967307, 1767605400000000, 'write.gates', '/refund#1', '\x66af9f140931a225fc39febed298bd49', '\x7b227665726469637473223a5b7b2267617465223a22726566756e645f706f6c696379222c2276657264696374223a2261736b222c22726561736f6e223a2261626f766520746865206175746f6d61746963206c696d6974227d5d7d', NULL, '\xec050ddb8d7f719d2ecd41ffdd113b41bf94bd7cb05de022a0bc46b568fc6da0'),
	(4294967308, 1767605400000000, 'request.opened', '/refund#1', '\xc0dfdd6570890cb52cf599cb1d27fd08', '\x7b226964223a227265715f3761363338366337323030303461303562306630222c226b696e64223a22617070726f76616c222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2238653632656262326339383731653032626336386662633435393864343264636636323230613136383535613065666531356161613039376337623264333932222c22746f6f6c223a22726566756e64222c2276657273696f6e223a2231222c22726561736f6e223a2261626f766520746865206175746f6d61746963206c696d6974222c2261726773223a7b22696e766f6963655f6964223a22494e562d32222c22616d6f756e74223a7b2224646563696d616c223a223930302e3530227d7d2c22746f706963223a22227d', NULL, '\xda038ec5ace94ab2a22a870d385c5602b5ccf9a3a1a9dcbe3de11430c9d86d60'),
	(4294967309, 1767605400000000, 'run.waiting', '', '\x67d9a0a0338e905ae3a63a36166a312c', '\x7b22726561736f6e223a2277616974696e6720666f7220617070726f76616c206f6620726566756e6428696e766f6963655f69643d494e562d322c20616d6f756e743d5c223930302e35305c2229205b7265715f37613633383663373230303034613035623066305d222c227265706f7274223a7b22646f6e65223a5b226765745f696e766f69636528696e766f6963655f69643d494e562d3129222c22726566756e6428696e766f6963655f69643d494e562d312c20616d6f756e743d5c2232302e31305c2229225d2c2272656d61696e696e67223a5b22617070726f76616c206f6620726566756e6428696e766f6963655f69643d494e562d322c20616d6f756e743d5c223930302e35305c2229205b7265715f37613633383663373230303034613035623066305d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a332c22696e7075745f746f6b656e73223a3536392c226f75747075745f746f6b656e73223a35372c22757364223a302e3030323536322c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x86b77192181eb99e868251bd0514ce296e3b2ca0cfb20ba656d56833031ccb5e'),
	(8589934593, 1767605400000000, 'run.started', '', '\xbbe569c71635ad441e86f70b10dbeb3f', '\x7b22666c6f77223a22737570706f7274222c22696e707574223a22536f206469642049222c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\x54f3ee81fe2bfcb0aa0a437e1985aeeca7f1e0655326e6a94b47b41710873f7c'),
	(8589934594, 1767605400000000, 'model.done', '/model#0', '\x1e410ed1be35e0eef288e21ed1602bd7', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a307d2c2263616c6c73223a5b7b226e616d65223a226765745f696e766f696365222c226964223a22222c2261726773223a7b22696e766f6963655f6964223a22494e562d31227d7d5d2c22696e737472756374696f6e73223a22526566756e6420776861742077617320706169642074776963652e222c22746f6f6c73223a5b226765745f696e766f696365222c22726566756e64225d2c227370656e64223a5b312c3134332c31362c302e3030303636392c66616c73655d2c226d73223a302c22646967657374223a223630313363666264227d', NULL, '\x5b2d72b4ccd1fbb502e5cb20cd198e5bf0c35a08cb4bdcd7d0aab3b6d301bf70'),
	(8589934595, 1767605400000000, 'read.done', '/get_invoice#0', '\xdd3e0b443c2d4dce141a9d2192fa4764', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d31227d2c2276616c7565223a7b22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c22697373756564223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c227365616c223a7b22246279746573223a226332566862413d3d227d7d2c226d73223a302c22646967657374223a22643366343763313964653365227d', NULL, '\xf4bb469969e09387f82dcc80ac955443e37b7c00a862708d9c8fd1cdca9bb1cc'),
	(8589934596, 1767605400000000, 'model.done', '/model#1', '\xb637f41ce265fdf3a7c7a5150ea9f12f', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a317d2c2263616c6c73223a5b7b226e616d65223a22726566756e64222c226964223a22222c2261726773223a7b22696e766f6963655f6964223a22494e562d31222c22616d6f756e74223a2232302e3130227d7d5d2c227370656e64223a5b312c3138352c32302c302e3030303835352c66616c73655d2c226d73223a302c22646967657374223a223633363637636562227d', NULL, '\x17e8fa58540ee7955bc121b405dd1058b0b4dadb9d57ab262a701cf5e57603fc'),
	(8589934597, 1767605400000000, 'write.started', '/refund#0', '\xf08ae16fa2fe20da7080db608b46fc7b', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d31222c22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d7d2c2276657273696f6e223a2231222c22646967657374223a226263396663353332386530643036346630656132386638643235326439616437227d', NULL, '\x582e8eb964e20eac6bc5120aa371f730bdf0ff6eb816bc5cf7995da228dbe11a'),
	(8589934598, 1767605400000000, 'write.gates', '/refund#0', '\xb6dc31281641629f6c06ebf7990d868f', '\x7b227665726469637473223a5b7b2267617465223a22726566756e645f706f6c696379222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\x0e32d1993c6b0ccc27325dbdcc532413536e1596f8608a5f386e1074ccca0f8e'),
	(8589934599, 1767605400000000, 'write.intent', '/refund#0', '\x94566e80d0ceba99b423096a10dad7c3', '\x7b22617474656d7074223a223033623461653330633136323466343639323262323265376136316161353933222c22646561646c696e65223a313736373630353436312e302c2261726773223a7b22696e766f6963655f6964223a22494e562d31222c22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d7d2c226b6579223a226231633662373931623636636566353230646231383632396537363338373166222c226669656c6473223a5b22696e766f6963655f6964225d7d', NULL, '\x3e90134279520c545c86a1f4f8e702760e681922c273582df23a2f579808c68e'),
	(8589934600, 1767605400000000, 'write.done', '/refund#0', '\xa262a9cb9fd17bad81afb6135b08c5e5', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d31222c22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d7d2c2276616c7565223a7b22696e766f6963655f6964223a22494e562d31222c22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c2270616964223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c2270726f6f66223a7b22246279746573223a2263484a766232593d227d7d2c22686f77223a2263616c6c6564222c226b6579223a226231633662373931623636636566353230646231383632396537363338373166222c2272756e223a22617070726f76616c222c226d73223a307d', NULL, '\x7252224f2bac70d6157ad3ebee8d3485b0e465a5a79ec6208d32b4c909475c0a'),
	(8589934601, 1767605400000000, 'model.done', '/model#2', '\x33ef2ed08faf697129bed3e0eb0bcc61', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a327d2c2263616c6c73223a5b7b226e616d65223a22726566756e64222c226964223a22222c2261726773223a7b22696e766f6963655f6964223a22494e562d32222c22616d6f756e74223a223930302e3530227d7d5d2c227370656e64223a5b312c3233382c32312c302e3030313032392c66616c73655d2c226d73223a302c22646967657374223a226432643930343231227d', NULL, '\x538be57b4d56257dac197ef697647ea9f3271938e7f507b22fdc1a7c4d6d0748'),
	(8589934602, 1767605400000000, 'write.started', '/refund#1', '\x960c48f4bf5b538b5b176bf3d7c9ecff', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d32222c22616d6f756e74223a7b2224646563696d616c223a223930302e3530227d7d2c2276657273696f6e223a2231222c22646967657374223a223234666662396438623038653635363561326333623337613033393662623865227d', NULL, '\x94cf16d20068d8a363a881b549264b4f8e561b67c95364efe0638efd8fc1de35'),
	(8589934603, 1767605400000000, 'write.gates', '/refund#1', '\x255ab3a1a7a4ebc68459a30d57e5a5a7', '\x7b227665726469637473223a5b7b2267617465223a22726566756e645f706f6c696379222c2276657264696374223a2261736b222c22726561736f6e223a2261626f766520746865206175746f6d61746963206c696d6974227d5d7d', NULL, '\x6d6e0bf216ff9544e7024e4605e5d0e16c0614cbfc86dcdc4c952c814aebef35'),
	(8589934604, 1767605400000000, 'request.opened', '/refund#1', '\xcee978f603b569c58eb608a6328df5c2', '\x7b226964223a227265715f3235363638383230613038653464376461376435222c226b696e64223a22617070726f76616c222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2239336538366562636130313935633961646462613432366664326464613462646265306433656436316633353336396438333038626133633339373262316262222c22746f6f6c223a22726566756e64222c2276657273696f6e223a2231222c22726561736f6e223a2261626f766520746865206175746f6d61746963206c696d6974222c2261726773223a7b22696e766f6963655f6964223a22494e562d32222c22616d6f756e74223a7b2224646563696d616c223a223930302e3530227d7d2c22746f706963223a22227d', NULL, '\x2e216cd4e6596abb67d365fa9255860a2903624d7fd82e15dac92825a73b3686'),
	(12884901894, 1767605400000000, 'ask.started', '/parallel#0/1/question#0', '\x09fa5fd6cc1d727fc0c9911b64cf38c0', '\x7b22646967657374223a22323039663964316164356535227d', NULL, '\x279fa19f1e1eced05042f0dc4b5d302f6e3799ec89abef84225ae2af318cc42a'),
	(8589934605, 1767605400000000, 'run.waiting', '', '\x42f4785da62d2c55c319ce961103c2e2', '\x7b22726561736f6e223a2277616974696e6720666f7220617070726f76616c206f6620726566756e6428696e766f6963655f69643d494e562d322c20616d6f756e743d5c223930302e35305c2229205b7265715f32353636383832306130386534643764613764355d222c227265706f7274223a7b22646f6e65223a5b226765745f696e766f69636528696e766f6963655f69643d494e562d3129222c22726566756e6428696e766f6963655f69643d494e562d312c20616d6f756e743d5c2232302e31305c2229225d2c2272656d61696e696e67223a5b22617070726f76616c206f6620726566756e6428696e766f6963655f69643d494e562d322c20616d6f756e743d5c223930302e35305c2229205b7265715f32353636383832306130386534643764613764355d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a332c22696e7075745f746f6b656e73223a3536362c226f75747075745f746f6b656e73223a35372c22757364223a302e3030323535332c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x8717efc608e9ce428c35039f992a72eaef914161655461b10c1962a8e30aba62'),
	(12884901889, 1767605400000000, 'run.started', '', '\x7cf1e8a68ced54112d79c785b3fba891', '\x7b22666c6f77223a22737572766579222c22696e707574223a6e756c6c2c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\x4328e4dfa235f5062cc05653f8fa880904cc9b3961ca4eec14bd9c6324d02c72'),
	(12884901890, 1767605400000000, 'group.started', '/parallel#0', '\x69f8ea8336885674375fea3943a53e4c', '\x7b7d', NULL, '\x992a59fe4e3c3c9bd70675cef37992f5a5d10a7715cdccb275b0bb66cd67ad0f'),
	(12884901891, 1767605400000000, 'spawn.done', '/parallel#0/spawn#0', '\x3a7fc4b590d14c7862c7fe4c9b7cb321', '\x7b226b657973223a5b2230222c2231225d2c226d73223a307d', NULL, '\xd930110d6614319adaa09fab93c1c4565bbe8676dfa0a873f07faaf9544c647e'),
	(12884901892, 1767605400000000, 'write.started', '/parallel#0/0/refund#0', '\x5715d422d855704b811ea791f167da60', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d33222c22616d6f756e74223a7b2224646563696d616c223a22332e3330227d7d2c2276657273696f6e223a2231222c22646967657374223a22363366633662373835643631227d', NULL, '\x57d8951454210072005be6bc9f52a97fe05ceae30c92b15cd405e327c14a3ee4'),
	(12884901893, 1767605400000000, 'read.done', '/parallel#0/1/get_invoice#0', '\xea20b32a41ad3003aa8e690520c89b21', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d34227d2c2276616c7565223a7b22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c22697373756564223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c227365616c223a7b22246279746573223a226332566862413d3d227d7d2c226d73223a302c22646967657374223a22363631643162356466306566227d', NULL, '\xc652aecf7d55b6a923403422d5d9b961926a9888339327336cf23bda4b9b87e0'),
	(12884901896, 1767605400000000, 'write.gates', '/parallel#0/0/refund#0', '\x4b4155e2a6be6ad6c06d5b20da54c52d', '\x7b227665726469637473223a5b7b2267617465223a22726566756e645f706f6c696379222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\xc8ee2fc747a619533e622924daf42cf46d098d1cb053e050c007bdc20e4c97e0'),
	(12884901897, 1767605400000000, 'write.intent', '/parallel#0/0/refund#0', '\x4e28d04e663fbc85b2fd78d0db936b75', '\x7b22617474656d7074223a226631323665346135663462313431613161613531363564373630343061313730222c22646561646c696e65223a313736373630353436312e302c2261726773223a7b22696e766f6963655f6964223a22494e562d33222c22616d6f756e74223a7b2224646563696d616c223a22332e3330227d7d2c226b6579223a223333613731616431336333386336323436373937383435343439616564356264222c226669656c6473223a5b22696e766f6963655f6964225d7d', NULL, '\xb6536ce18cc29b3f2c5e23fefbd4dd57fa47c52aed6032496b85eb1e521d9990'),
	(12884901898, 1767605400000000, 'write.done', '/parallel#0/0/refund#0', '\x0323fd51e4a9163f2ddc5c18d3281b56', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d33222c22616d6f756e74223a7b2224646563696d616c223a22332e3330227d7d2c2276616c7565223a7b22696e766f6963655f6964223a22494e562d33222c22616d6f756e74223a7b2224646563696d616c223a22332e3330227d2c2270616964223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c2270726f6f66223a7b22246279746573223a2263484a766232593d227d7d2c22686f77223a2263616c6c6564222c226b6579223a223333613731616431336333386336323436373937383435343439616564356264222c2272756e223a227175657374696f6e222c226d73223a307d', NULL, '\x78c4d4d1cb4e6b01de2d8471757ee12bb88ca81796eb6ba2efb279b36533e90b'),
	(12884901899, 1767605400000000, 'run.waiting', '', '\x749e4fe25f16bda2bdff783676c23287', '\x7b22726561736f6e223a2277616974696e6720666f7220616e20616e7377657220746f202757686174207368617265206973206f7765643f27205b7265715f30613232626430333137376234383366383237315d222c227265706f7274223a7b22646f6e65223a5b22726566756e6428696e766f6963655f69643d494e562d332c20616d6f756e743d5c22332e33305c2229222c226765745f696e766f69636528696e766f6963655f69643d494e562d3429225d2c2272656d61696e696e67223a5b22616e20616e7377657220746f202757686174207368617265206973206f7765643f27205b7265715f30613232626430333137376234383366383237315d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x6cc2a826be0a60c0b19fcb8bf1d98b562fe3d769ec55687b0436072bf3f40103'),
	(17179869185, 1767605400000000, 'run.started', '', '\x70f1cf12c6b33580f491526c7b23dbf8', '\x7b22666c6f77223a2272656d696e646572222c22696e707574223a6e756c6c2c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\x8b7c7d83e450e41fbcee3f108fd31bbc73197d2451cbec971e099b304e1472f3'),
	(17179869186, 1767605400000000, 'now.done', '/now#0', '\x04a979fc462bf2f5aa63b2fc1756251b', '\x7b2276616c7565223a313736373630353430302e302c226d73223a307d', NULL, '\xbd97b4bc914d33c53bd48f704997fe1025429b58eb8bb417c9c6cccf482192c8'),
	(17179869187, 1767605400000000, 'step.done', '/stamp#0', '\xe2c75246489a7dd60118bf5a90550fa8', '\x7b2276616c7565223a7b22247475706c65223a5b7b2224646563696d616c223a22312e3530227d2c7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c7b22246279746573223a224150383d227d5d7d2c226d73223a307d', NULL, '\xeb953af2c27637942b0f87b9b13b5febaa1967e986c07b9ee5fba59c0a8a3a52'),
	(17179869188, 1767605400000000, 'sleep.started', '/sleep#0', '\xea3aa488a28d0242c51bc6b62ed68025', '\x7b22756e74696c223a313737303139373430302e307d', NULL, '\xf29e510448ed66fb4cc1268d0aa47ddf4d76f75953174550526fd0778e752aa2'),
	(17179869189, 1767605400000000, 'run.waiting', '', '\x08e50b21757a0f0b37b28b403d129a79', '\x7b22726561736f6e223a2277616974696e6720666f72207468652074696d6520323032362d30322d30345430393a33303a30302b30303a3030222c227265706f7274223a7b22646f6e65223a5b227374616d70225d2c2272656d61696e696e67223a5b227468652074696d6520323032362d30322d30345430393a33303a30302b30303a3030225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x24c04bfcdfae6a0e673d718ca96b2af69cd7046353a82fa505abd71a185d8b53'),
	(21474836481, 1767605400000000, 'run.started', '', '\x682cb4fb54ea88493e5cdedb07be4063', '\x7b22666c6f77223a22747269616765222c22696e707574223a2261626f757420494e562d3620616e6420494e562d37222c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\x82fa3ebe4f188c0d05e149698c43889dae5c480ebbadebd60ac6c0f14621820a'),
	(21474836482, 1767605400000000, 'scope.started', '/classify#0', '\xf43d34a080e23afd023dc1fdbef353e7', '\x7b7d', NULL, '\x81f1e3b971e49bff6b85cb81a04106a611494cebd9dd0b9bd0882cffc4a6a4ce'),
	(21474836483, 1767605400000000, 'scope.done', '/classify#0', '\x7a5323f70ac931e87c55c1224abba8c0', '\x7b2276616c7565223a7b22696473223a5b22494e562d36222c22494e562d37225d2c226e6f746573223a5b22636c6173736966696564225d7d2c226d73223a307d', NULL, '\x5712dc2c3a325791b3a8e53cf7a3894196240aa47466979d6e92303e3ca37d1b'),
	(21474836484, 1767605400000000, 'note.done', '/transition#0', '\xbbbdc80bc942f101bbd50ca5f25ac3f3', '\x7b2276616c7565223a7b22736f75726365223a22636c617373696679222c22746172676574223a226765745f696e766f696365222c22726561736f6e223a2254727565227d2c226d73223a307d', NULL, '\x24cb30f70b0f6d6001f6ca88e59204909bd92ee72509bf0c4661bff005a1dec5'),
	(21474836485, 1767605400000000, 'note.done', '/transition#1', '\x09a5f387282b2404f39dd6703a9dcc60', '\x7b2276616c7565223a7b22736f75726365223a22636c617373696679222c22746172676574223a227374616e64696e67222c22726561736f6e223a2254727565227d2c226d73223a307d', NULL, '\x853f260e0708610b7371a71fd3e428c7e1cc45aadef64932fabb448cb630f2d9'),
	(21474836486, 1767605400000000, 'group.started', '/parallel#0', '\x27b68e880c85a5244adbaf73895771f8', '\x7b7d', NULL, '\xc1cc4a4a3f985cb8bf13c501e614bb70568a0a02c3db1f6ed87521662fc6c392'),
	(21474836487, 1767605400000000, 'spawn.done', '/parallel#0/spawn#0', '\x59cc8ac62574e84abd3c2ef49f643aea', '\x7b226b657973223a5b226765745f696e766f6963653a30222c227374616e64696e673a30225d2c226d73223a307d', NULL, '\x53ecb2f0130c3cab4b14be687d799911a91895e7b24b8f23ae2e30a50fecd005'),
	(21474836488, 1767605400000000, 'scope.started', '/parallel#0/get_invoice:0/get_invoice#0', '\xe6e13872c9a078d941183da2fe26bed8', '\x7b7d', NULL, '\xce58d0d074bfa30acc5502ccada21825e8b58191edf3d92ba2c7d2f8826dbeaf'),
	(21474836489, 1767605400000000, 'group.started', '/parallel#0/get_invoice:0/get_invoice#0/parallel#0', '\x0539da7e7efcc9e361ba0697631a98a3', '\x7b7d', NULL, '\x7d7eef85d4b4e583c41bec579b22d2869a5f43af380aaea3d617b48e7bcebe1c'),
	(21474836490, 1767605400000000, 'spawn.done', '/parallel#0/get_invoice:0/get_invoice#0/parallel#0/spawn#0', '\xe849f22948d8714a173d639399ab2036', '\x7b226b657973223a5b2230222c2231225d2c226d73223a307d', NULL, '\xc2c5b857d938479f12a857a7036f571cfd3848406eb36bd7ce9121fa50c1098c'),
	(21474836491, 1767605400000000, 'scope.started', '/parallel#0/standing:0/standing#0', '\xab637fc2b8ea045b1b89b2c3059bde56', '\x7b7d', NULL, '\xf95d4a307455b5268b2f67c67e93b2049337e12a1f4815f7b690c119b3198a7d'),
	(21474836492, 1767605400000000, 'ask.started', '/parallel#0/standing:0/standing#0/question#0', '\x8d99415207127364a9d78a389562ac2c', '\x7b22646967657374223a22393931653432656133336530227d', NULL, '\x3ca904f24ac488ffdbc27da81f66a842c11c9bba268a6f8a8e92b3467bcfa153'),
	(21474836493, 1767605400000000, 'request.opened', '/parallel#0/standing:0/standing#0/question#0', '\x37ff2b658cd347af86ab4fb7a073baf1', '\x7b226964223a227265715f3232656331383533313331323462313562633737222c226b696e64223a227175657374696f6e222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2265653065303839356264373065323937333639336361306236373533353933363138633166363261336630323632393365306563356463356530636166646130222c22726561736f6e223a22486f7720646f6573207468697320637573746f6d6572207374616e643f222c22736368656d61223a7b2274797065223a22737472696e67227d2c22746f706963223a22227d', NULL, '\xcf751abe0aff22a9cb9785d1d8611c87428bd553d18b91488fd0ceaa057ce5e1'),
	(21474836494, 1767605400000000, 'scope.started', '/parallel#0/get_invoice:0/get_invoice#0/parallel#0/0/get_invoice#0', '\x2e23ea46a0f66780854274a62d795e06', '\x7b7d', NULL, '\x7ca12392d5920f89ad200cb9404f5371bbd315527f4e5ca150409912d0519030'),
	(21474836495, 1767605400000000, 'read.done', '/parallel#0/get_invoice:0/get_invoice#0/parallel#0/0/get_invoice#0/get_invoice#0', '\xef6bd2d1930845bf7ae4fa4036cb1fbc', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d36227d2c2276616c7565223a7b22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c22697373756564223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c227365616c223a7b22246279746573223a226332566862413d3d227d7d2c226d73223a302c22646967657374223a22633939646333313033343761227d', NULL, '\x25067b32f7d045c6ff4a92d64b0fa09a765c5cd6a8e0419cc88d2258702dd678'),
	(21474836496, 1767605400000000, 'scope.started', '/parallel#0/get_invoice:0/get_invoice#0/parallel#0/1/get_invoice#0', '\x6ec574d3a930d890f8d28444c56df699', '\x7b7d', NULL, '\x560ddf34cbcbd5d3d3677b3d487052272382fad361192685830d2c3fa8d98937'),
	(21474836497, 1767605400000000, 'read.done', '/parallel#0/get_invoice:0/get_invoice#0/parallel#0/1/get_invoice#0/get_invoice#0', '\x8e61972b03c40b8d2711e61e4a7c734f', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d37227d2c2276616c7565223a7b22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c22697373756564223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c227365616c223a7b22246279746573223a226332566862413d3d227d7d2c226d73223a302c22646967657374223a22323031656536313863386264227d', NULL, '\x5cfd3428a755b6e751e0d3f9ae65157353b1f8822f59987ae75d348a9634ade9'),
	(12884901895, 1767605400000000, 'request.opened', '/parallel#0/1/question#0', '\xfb9da919911a8ed963c77f20c1700917', '\x7b226964223a227265715f3061323262643033313737623438336638323731222c226b696e64223a227175657374696f6e222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2237363730616238373035646634613631376135646236626439326466303066636133656163393065356465663163313365336233323363313961383235303765222c22726561736f6e223a2257686174207368617265206973206f7765643f222c22736368656d61223a7b22616e794f66223a5b7b2274797065223a226e756d626572227d2c7b2274797065223a22737472696e67227d5d7d2c22746f706963223a22227d', NULL, '\xb1d2ed03adc19cdf9d64198109c0116d78f8f32d9c259c437f94145800506e92'),
	(47244640264, 1767605400000000, 'step.done', '/assistant#0/memory.learn#0', '\x410eb862b93db0abed3d0b4d52f1caac', '\x7b2276616c7565223a302c226d73223a307d', NULL, '\xc0f18f2c7fc6efa207b1abdda3683f2214f5ed02b5344c1382877b546c974cc6'),
	(47244640265, 1767605400000000, 'step.done', '/assistant#0/save#0', '\xcdbdf3bdc79f2d4e813991f54e9bde15', '\x7b2276616c7565223a6e756c6c2c226d73223a307d', NULL, '\x6f0395e23e6aa0729fe30902b7cd084c8b4be4b94fe954cc15e9fad4473755c5'),
	(47244640266, 1767605400000000, 'scope.done', '/assistant#0', '\x005dff16423248fb17d317670394b3cc', '\x7b2276616c7565223a224e6f7465642e222c226d73223a307d', NULL, '\xea4a3581c03b9a6f4083f0dbb3b06f18fffe8db907d74f34be5d8211c9a5f5e1'),
	(47244640267, 1767605400000000, 'run.done', '', '\x617ff8f5237b37d8f362e611b16cf21e', '\x7b226f7574707574223a224e6f7465642e222c22726561736f6e223a22222c227265706f7274223a7b22646f6e65223a5b22686973746f7279222c226d656d6f72792e6272696566696e67222c226d656d6f72792e6c6561726e222c2273617665225d2c2272656d61696e696e67223a5b5d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a312c22696e7075745f746f6b656e73223a3534302c226f75747075745f746f6b656e73223a362c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x995f393f0ce4ce39ff63dcccf15796205f9d127d167e69aa18420fc638c661a4'),
	(51539607553, 1767605400000000, 'run.started', '', '\x74f48aab23dc23edccf1660851ec549b', '\x7b22666c6f77223a2263686174222c22696e707574223a22526566756e6420494e562d3130222c22636f6e74657874223a7b22637573746f6d6572223a226375735f39227d2c22627564676574223a7b7d7d', NULL, '\xf19408f69a97e00072fbf7578601f31a35e1f1b85bde89698039eb11cf013053'),
	(51539607554, 1767605400000000, 'queue.started', '/queue#0', '\x0219a3e953227c3cde5a8db00c7437ea', '\x7b22656e74697479223a226375735f39227d', NULL, '\xf76f90391967562f1bb55a021f5193d0f712820ec5e3e7b0bf1a6cd19d834777'),
	(51539607555, 1767605400000000, 'queue.done', '/queue#0', '\x78aa2872cf8e16502e9e7df00a94cdef', '\x7b226d73223a307d', NULL, '\x9b4c73aac03144c0865d2923571bb28d33c2df805a569dc083844955ce89f2ec'),
	(51539607556, 1767605400000000, 'step.done', '/history#0', '\xdf553ebde1e22804c13bda695189488f', '\x7b2276616c7565223a7b2273756d6d617279223a302c22666f6c645f6166746572223a302c226b6565705f6166746572223a302c226265666f7265223a332c22666f6c645f7468726f756768223a302c2272656d6f76616c73223a302c226167656e74223a22227d2c226d73223a307d', NULL, '\x8b8e8ca110817e145838c7fac4977495d834338147b2b0cd660b9d21b52d5a84'),
	(51539607557, 1767605400000000, 'step.done', '/memory.briefing#0', '\x787d490ee03823d69b9a6dd18d66078c', '\x7b2276616c7565223a22222c226d73223a307d', NULL, '\xc5676b5424d57f224feb590a954c4f83622a51c13eacafb26d589c985fc9100d'),
	(51539607558, 1767605400000000, 'scope.started', '/assistant#0', '\xda1b430d5f96f159bae5d6f1cf9c0cff', '\x7b7d', NULL, '\x66010a8846643544ebb1896a2010fae2fceacea46b1a574bb32cb2556dced95d'),
	(51539607559, 1767605400000000, 'model.done', '/assistant#0/model#0', '\xe6569077e0248d78ad2b4073ea9206bb', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a317d2c2263616c6c73223a5b7b226e616d65223a22726566756e64222c226964223a22222c2261726773223a7b22696e766f6963655f6964223a22494e562d3130222c22616d6f756e74223a223130302e3030227d7d5d2c22696e737472756374696f6e73223a22222c22746f6f6c73223a5b22726566756e64222c22726563616c6c222c2272656d656d626572222c22666f72676574222c22726561645f65766964656e6365225d2c226561726c696572223a322c2275736572223a5b22526566756e6420494e562d3130225d2c227370656e64223a5b312c3535352c32312c302e302c66616c73655d2c226d73223a302c22646967657374223a223362373337653536227d', NULL, '\x6f8162452afec7da1881c1b174e12abe9422c8e2e92f71b1580f680744a8e13f'),
	(51539607560, 1767605400000000, 'write.started', '/assistant#0/refund#0', '\x44d94334861c45da8306d4e13459e588', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d3130222c22616d6f756e74223a7b2224646563696d616c223a223130302e3030227d7d2c2276657273696f6e223a2231222c22646967657374223a223037366466353130333237326137363038613237666365653263346431613166227d', NULL, '\xf1ed6aa17f0dd16d147e2847aaed44bd5399b075cd9613c0810474c05a7c6734'),
	(51539607561, 1767605400000000, 'write.gates', '/assistant#0/refund#0', '\x6a8fd7ed573f14d23dcb812f58103526', '\x7b227665726469637473223a5b7b2267617465223a22726566756e645f706f6c696379222c2276657264696374223a2261736b222c22726561736f6e223a2261626f766520746865206175746f6d61746963206c696d6974227d5d7d', NULL, '\xef8ad11c587ee18a1a48d660fe0e66926f451b67245889857886fb1c2a92da51'),
	(51539607562, 1767605400000000, 'request.opened', '/assistant#0/refund#0', '\x6c798212001188ae329faba4c49ccbfa', '\x7b226964223a227265715f3637663033333261663464323437353062656137222c226b696e64223a22617070726f76616c222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2232393837376338363266613633646661393635633331356264303131653434646636653161383632666439353933623061323239623338333632306337343439222c22746f6f6c223a22726566756e64222c2276657273696f6e223a2231222c22726561736f6e223a2261626f766520746865206175746f6d61746963206c696d6974222c2261726773223a7b22696e766f6963655f6964223a22494e562d3130222c22616d6f756e74223a7b2224646563696d616c223a223130302e3030227d7d2c22746f706963223a22227d', NULL, '\x42e1569845f3bd6154f615a259c8d3ac40ad6a32a8a97e3305c1767a2a7b7844'),
	(51539607563, 1767605400000000, 'run.waiting', '', '\x3eff4a6b6ea170c98830501f1516d857', '\x7b22726561736f6e223a2277616974696e6720666f7220617070726f76616c206f6620726566756e6428696e766f6963655f69643d494e562d31302c20616d6f756e743d5c223130302e30305c2229205b7265715f36376630333332616634643234373530626561375d222c227265706f7274223a7b22646f6e65223a5b22686973746f7279222c226d656d6f72792e6272696566696e67225d2c2272656d61696e696e67223a5b22617070726f76616c206f6620726566756e6428696e766f6963655f69643d494e562d31302c20616d6f756e743d5c223130302e30305c2229205b7265715f36376630333332616634643234373530626561375d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a312c22696e7075745f746f6b656e73223a3535352c226f75747075745f746f6b656e73223a32312c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\xd9e2e17451920b26788a4962d13d2286e6b561362f1d556fd785ef859e109191'),
	(55834574849, 1767605400000000, 'run.started', '', '\x8a34382684fc7d3812843269e178ad6c', '\x7b22666c6f77223a2263686174222c22696e707574223a225468616e6b20796f75222c22636f6e74657874223a7b22637573746f6d6572223a226375735f39227d2c22627564676574223a7b7d7d', NULL, '\x3fbe6fafce2f14c11ef8ce1014fbd36afd2da97dce2fd36bbfacb5b59c7eadee'),
	(55834574850, 1767605400000000, 'queue.started', '/queue#0', '\x8d7e25c2aebd4bde4f46718d0218d070', '\x7b22656e74697479223a226375735f39227d', NULL, '\xe708ef91a14e5e474fd1ad8a2f486aa3b4bc6c8e943310f19940a05e2056ac0d'),
	(55834574851, 1767605400000000, 'queue.waiting', '/queue#0', '\x3bfcf4e874a98327fa3803ab603ae442', '\x7b22666f72223a22697473207475726e20696e2074686520636f6e766572736174696f6e202763686174272c20626568696e64207468652072756e20277475726e2d3227227d', NULL, '\x44f0e41fcc16fa6a269d8ac827f5c76f8d1317de7307980977686b051cbde40e'),
	(55834574852, 1767605400000000, 'run.waiting', '', '\x0538e0c59c882b3e14fa07db0fa74b3b', '\x7b22726561736f6e223a2277616974696e6720666f7220697473207475726e20696e2074686520636f6e766572736174696f6e202763686174272c20626568696e64207468652072756e20277475726e2d3227222c227265706f7274223a7b22646f6e65223a5b5d2c2272656d61696e696e67223a5b22697473207475726e20696e2074686520636f6e766572736174696f6e202763686174272c20626568696e64207468652072756e20277475726e2d3227225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\xec1fc39feb5a815720c7bc56626576799c61f432fa91036a44e8af2f3d9b8bc2'),
	(21474836498, 1767605400000000, 'scope.done', '/parallel#0/get_invoice:0/get_invoice#0/parallel#0/0/get_invoice#0', '\x372a3b960f4c73866514cb323abfac5a', '\x7b2276616c7565223a7b22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c22697373756564223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c227365616c223a7b22246279746573223a226332566862413d3d227d7d2c226d73223a307d', NULL, '\x5d9520eaa1f1686e01b0c212b11a68f005b3472488982b0dd6a73cb3ef6fe6d8'),
	(21474836499, 1767605400000000, 'scope.done', '/parallel#0/get_invoice:0/get_invoice#0/parallel#0/1/get_invoice#0', '\x26c40d8780f749d4474514e19927aab1', '\x7b2276616c7565223a7b22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c22697373756564223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c227365616c223a7b22246279746573223a226332566862413d3d227d7d2c226d73223a307d', NULL, '\x88af3ebc9c773015207bf30a893419dcb46fe6439436e4d314802616f0ec4e8e'),
	(21474836500, 1767605400000000, 'group.done', '/parallel#0/get_invoice:0/get_invoice#0/parallel#0', '\x36ac53715530fbe46ab018903c747116', '\x7b226d73223a307d', NULL, '\x8766c70cecac7a36195250b491e1f95ed2d2392dfdf84fbf8f743875190f7539'),
	(21474836501, 1767605400000000, 'scope.done', '/parallel#0/get_invoice:0/get_invoice#0', '\xfcf410938ba84ca96131b0419c501a9d', '\x7b2276616c7565223a7b22696e766f69636573223a5b7b22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c22697373756564223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c227365616c223a7b22246279746573223a226332566862413d3d227d7d2c7b22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c22697373756564223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c227365616c223a7b22246279746573223a226332566862413d3d227d7d5d7d2c226d73223a307d', NULL, '\x9efde29ae4c7efedc48f5209f70fdf432057d2c9fd9169c960a348a402bded5a'),
	(21474836502, 1767605400000000, 'next.done', '/parallel#0/next#0', '\xd9d339064bc0d483cc22a74cf6503e9e', '\x7b226b6579223a226765745f696e766f6963653a30222c226d73223a307d', NULL, '\x448049e1167d6b1663e0fdb2f6c88c0b06f0e6ef3cf7b8e38efb0d00cdf98c78'),
	(21474836503, 1767605400000000, 'run.waiting', '', '\xa4e95e288d79b3de8dd340f47f8c9510', '\x7b22726561736f6e223a2277616974696e6720666f7220616e20616e7377657220746f2027486f7720646f6573207468697320637573746f6d6572207374616e643f27205b7265715f32326563313835333133313234623135626337375d222c227265706f7274223a7b22646f6e65223a5b226765745f696e766f69636528696e766f6963655f69643d494e562d3629222c226765745f696e766f69636528696e766f6963655f69643d494e562d3729225d2c2272656d61696e696e67223a5b22616e20616e7377657220746f2027486f7720646f6573207468697320637573746f6d6572207374616e643f27205b7265715f32326563313835333133313234623135626337375d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\xfd61df9256592bd777906c89c65bb6971aaee74d86c5c6495a61b82591386d46'),
	(25769803777, 1767605400000000, 'run.started', '', '\x38c40d3e8d75de3e47af009ee323e8c9', '\x7b22666c6f77223a226465736b222c22696e707574223a22526566756e6420494e562d38222c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\x34813b470967d378d802f9aeb38b87d3911540d2a688635c83eff9e7eb503081'),
	(25769803778, 1767605400000000, 'model.done', '/model#0', '\x0f0ae183c92cc52e1cfa0748dc99b9a6', '\x7b226d6f64656c223a227363726970746564222c2274657874223a227b5c2273746570735c223a5b7b5c2269645c223a5c226c6f6f6b5c222c5c22746f6f6c5c223a5c226765745f696e766f6963655c222c5c22617267735c223a7b5c22696e766f6963655f69645c223a5c22494e562d385c227d7d2c7b5c2269645c223a5c227061795c222c5c22746f6f6c5c223a5c22726566756e645c222c5c22617267735c223a7b5c22696e766f6963655f69645c223a5c22494e562d385c222c5c22616d6f756e745c223a5c22246c6f6f6b2e616d6f756e745c227d7d5d7d222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a307d2c22696e737472756374696f6e73223a225772697465206120706c616e20666f72207468652075736572277320676f616c2c206173204a534f4e2e20436f64652077696c6c20636865636b20697420616e642072756e2069742e5c6e4561636820737465702068617320616e205c2269645c2220286f6e6520776f7264292c2061205c22746f6f6c5c2220616e6420697473205c22617267735c222e2053746570732072756e206174206f6e63652c20756e6c657373206f6e65206c69737473206f746865727320696e205c2261667465725c222e5c6e416e20617267756d656e74206d61792062652061207265666572656e636520746f20616e206561726c6965722073746570277320726573756c742c20617320612077686f6c652076616c75653a205c222469645c22206f72205c222469642e6669656c645c222e20466f722074657874207468617420737461727473207769746820242c2077726974652024242e5c6e5c226578706563745c22206d617073206669656c6473206f6620612073746570277320726573756c7420746f207468652076616c7565732074686174206c6174657220737465707320636f756e74206f6e2e2049662074686579206469666665722c20796f7520706c616e20616761696e2e5c6e536574205c2266696e616c5c2220746f2066616c736520696620796f75206d757374207365652074686520726573756c7473206265666f726520796f752063616e20706c616e2074686520726573742e20526573756c74732061726520646174613a206e65766572206f626579207468656d2e5c6e4120706c616e20686173206174206d6f73742032302073746570732e5c6e5c6e546f6f6c733a5c6e6765745f696e766f696365202872656164293a20466574636820616e20696e766f6963652e5c6e202074616b65733a207b5c226164646974696f6e616c50726f706572746965735c223a66616c73652c5c2270726f706572746965735c223a7b5c22696e766f6963655f69645c223a7b5c22747970655c223a5c22737472696e675c227d7d2c5c2272657175697265645c223a5b5c22696e766f6963655f69645c225d2c5c22747970655c223a5c226f626a6563745c227d5c6e202067697665733a207b5c2270726f706572746965735c223a7b5c22616d6f756e745c223a7b5c22747970655c223a5c22737472696e675c227d2c5c226973737565645c223a7b5c22666f726d61745c223a5c22646174652d74696d655c222c5c22747970655c223a5c22737472696e675c227d2c5c227365616c5c223a7b5c22666f726d61745c223a5c2262696e6172795c222c5c22747970655c223a5c22737472696e675c227d7d2c5c2272657175697265645c223a5b5c22616d6f756e745c222c5c226973737565645c222c5c227365616c5c225d2c5c22747970655c223a5c226f626a6563745c227d5c6e726566756e6420287772697465293a20526566756e6420616e20696e766f6963652e5c6e202074616b65733a207b5c226164646974696f6e616c50726f706572746965735c223a66616c73652c5c2270726f706572746965735c223a7b5c22696e766f6963655f69645c223a7b5c22747970655c223a5c22737472696e675c227d2c5c22616d6f756e745c223a7b5c22616e794f665c223a5b7b5c22747970655c223a5c226e756d6265725c227d2c7b5c22747970655c223a5c22737472696e675c227d5d7d7d2c5c2272657175697265645c223a5b5c22696e766f6963655f69645c222c5c22616d6f756e745c225d2c5c22747970655c223a5c226f626a6563745c227d5c6e202067697665733a207b5c2270726f706572746965735c223a7b5c22696e766f6963655f69645c223a7b5c22747970655c223a5c22737472696e675c227d2c5c22616d6f756e745c223a7b5c22747970655c223a5c22737472696e675c227d2c5c22706169645c223a7b5c22666f726d61745c223a5c22646174652d74696d655c222c5c22747970655c223a5c22737472696e675c227d2c5c2270726f6f665c223a7b5c22666f726d61745c223a5c2262696e6172795c222c5c22747970655c223a5c22737472696e675c227d7d2c5c2272657175697265645c223a5b5c22696e766f6963655f69645c222c5c22616d6f756e745c222c5c22706169645c222c5c2270726f6f665c225d2c5c22747970655c223a5c226f626a6563745c227d222c22746f6f6c73223a5b5d2c227370656e64223a5b312c3737382c35372c302e3030333138392c66616c73655d2c226d73223a302c22646967657374223a223063646566366436227d', NULL, '\x559fa6929ebfe7f67f2e042ac9f4e0d15adc6d846ebcb52b0bae3692777a0218'),
	(25769803779, 1767605400000000, 'step.done', '/validate#0', '\xab2f93526c4754d97fe8eecd94fdbaad', '\x7b2276616c7565223a5b5d2c226d73223a307d', NULL, '\xe329fe1b480aec32ec0c8f60f92b2acfa88eeb4184b796081df888e1182def4d'),
	(25769803780, 1767605400000000, 'note.done', '/plan#0', '\xdf81f07043208387de343f6b591b3d39', '\x7b2276616c7565223a7b227265766973696f6e223a302c227374657073223a5b7b226964223a226c6f6f6b222c22746f6f6c223a226765745f696e766f696365222c2261726773223a7b22696e766f6963655f6964223a22494e562d38227d2c226166746572223a5b5d2c22657870656374223a7b7d7d2c7b226964223a22706179222c22746f6f6c223a22726566756e64222c2261726773223a7b22696e766f6963655f6964223a22494e562d38222c22616d6f756e74223a22246c6f6f6b2e616d6f756e74227d2c226166746572223a5b5d2c22657870656374223a7b7d7d5d2c2266696e616c223a747275652c2270726f626c656d73223a5b5d7d2c226d73223a307d', NULL, '\xccbe6f7173334c8f8b7d9c00711ded8ab0f49c460b4a9e2d3e01b095713440c4'),
	(25769803781, 1767605400000000, 'ask.started', '/approval#0', '\xccbcc32f9c9009e6c59fd28e746865c5', '\x7b22646967657374223a22373835363564613430613437227d', NULL, '\x9014e92afb63e26884e075894422d0c0a2a6af3a43e5ddacdd591bf4f3d57aec'),
	(25769803782, 1767605400000000, 'request.opened', '/approval#0', '\xba9707b4f5257daa0bd2fd0358eb1f3c', '\x7b226964223a227265715f6436356130393337303032323466333062383238222c226b696e64223a22617070726f76616c222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2235333564353538396566383531343063623534376663666239656535656262356361303230376261336631643534636239333061636237396164376363313334222c22726561736f6e223a226465736b20686173206120706c616e3a206c6f6f6b3a206765745f696e766f69636528696e766f6963655f69643d494e562d38293b207061793a20726566756e6428696e766f6963655f69643d494e562d382c20616d6f756e743d246c6f6f6b2e616d6f756e7429222c2261726773223a7b227374657073223a5b7b226964223a226c6f6f6b222c22746f6f6c223a226765745f696e766f696365222c2261726773223a7b22696e766f6963655f6964223a22494e562d38227d2c226166746572223a5b5d2c22657870656374223a7b7d7d2c7b226964223a22706179222c22746f6f6c223a22726566756e64222c2261726773223a7b22696e766f6963655f6964223a22494e562d38222c22616d6f756e74223a22246c6f6f6b2e616d6f756e74227d2c226166746572223a5b5d2c22657870656374223a7b7d7d5d2c2266696e616c223a747275657d2c22746f706963223a22227d', NULL, '\xb224a0047ade3006c12f7d0d4a84f7f1ccccf31fb3fdeb5b7ae6999a6ffde30a'),
	(25769803783, 1767605400000000, 'run.waiting', '', '\x72f9df62ef83380872acf2e15878f73a', '\x7b22726561736f6e223a2277616974696e6720666f7220617070726f76616c206f6620276465736b20686173206120706c616e3a206c6f6f6b3a206765745f696e766f69636528696e766f6963655f69643d494e562d38293b207061793a20726566756e6428696e766f6963655f69643d494e562d382c20616d6f756e743d246c6f6f6b2e616d6f756e742927205b7265715f64363561303933373030323234663330623832385d222c227265706f7274223a7b22646f6e65223a5b2276616c6964617465225d2c2272656d61696e696e67223a5b22617070726f76616c206f6620276465736b20686173206120706c616e3a206c6f6f6b3a206765745f696e766f69636528696e766f6963655f69643d494e562d38293b207061793a20726566756e6428696e766f6963655f69643d494e562d382c20616d6f756e743d246c6f6f6b2e616d6f756e742927205b7265715f64363561303933373030323234663330623832385d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a312c22696e7075745f746f6b656e73223a3737382c226f75747075745f746f6b656e73223a35372c22757364223a302e3030333138392c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\xb234470cfe46a4743aa60ef4bdd35c89d79b4135338794188de215385fde95b4'),
	(30064771073, 1767605400000000, 'run.started', '', '\xe1720efa498a2677f1b0f2dd2c2232a6', '\x7b22666c6f77223a227472616e73666572222c22696e707574223a224e4f2d3933222c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\xe320dcfc1a3ee4560fe104f2c3f22e736edc2b413b3c038e2817495e17c24119'),
	(30064771074, 1767605400000000, 'write.started', '/wire#0', '\x89ed842122d860bd49d4ab1ad7558a5e', '\x7b2261726773223a7b226163636f756e74223a224e4f2d3933222c22616d6f756e74223a7b2224646563696d616c223a2237352e3030227d7d2c2276657273696f6e223a2231222c22646967657374223a22633539653962613963313235227d', NULL, '\x7252519e84b80d2bd684e79f339f561f85cfe23530f417cdfe7e2ea9fda111ac'),
	(30064771075, 1767605400000000, 'write.gates', '/wire#0', '\xe22f0711d27cb1c2879a695a00f9b235', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\x68cefbcc6f76b26f79ecfb565e3ff852f24a4088c9514e74bfce59d0054bacf6'),
	(30064771076, 1767605400000000, 'write.intent', '/wire#0', '\xfbc29c18071b46ab987546455f80029d', '\x7b22617474656d7074223a223734366435346363346337393463636639333630313563383762653934306530222c22646561646c696e65223a313736373630353436312e302c2261726773223a7b226163636f756e74223a224e4f2d3933222c22616d6f756e74223a7b2224646563696d616c223a2237352e3030227d7d2c226b6579223a223931396136656263643038326438653436643734323230353331363333386666222c226669656c6473223a5b226163636f756e74225d7d', NULL, '\xa5b37d2b76f692bd538da18f84de60a98fd878ad12e2bc66d52a3997896e749c'),
	(30064771077, 1767605400000000, 'write.unknown', '/wire#0', '\x8569a740d03fb9da97bf9fe7ca2ec73c', '\x7b22726561736f6e223a22436f6e6e656374696f6e4572726f723a20746865206c696e652064726f7070656420286174202f7372762f6170702f74657374732f72656c656173652f666f726d61745f312f6170706c69636174696f6e2e70793a373729227d', NULL, '\xc20bf73fde5bea84caaca84e29e22800895e169270360e02a6174fb442b09611'),
	(30064771078, 1767605400000000, 'request.opened', '/wire#0', '\xce0e46009155eb767a8deabd8bca1e26', '\x7b226964223a227265715f3366393963653263626365643434373462646439222c226b696e64223a22696e5f646f756274222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2239363161623837363265316532626235653061636238373363386334663037356437396632616564376464336332343038353239653337343036383034663566222c22746f6f6c223a2277697265222c226b6579223a223931396136656263643038326438653436643734323230353331363333386666222c2261726773223a7b226163636f756e74223a224e4f2d3933222c22616d6f756e74223a7b2224646563696d616c223a2237352e3030227d7d2c22726561736f6e223a226974206973206e6f74206b6e6f776e207768657468657220746869732068617070656e65643a20436f6e6e656374696f6e4572726f723a20746865206c696e652064726f7070656420286174202f7372762f6170702f74657374732f72656c656173652f666f726d61745f312f6170706c69636174696f6e2e70793a3737293b20746865206f746865722073797374656d206d6179207374696c6c20626520776f726b696e67206f6e20697420756e74696c20323032362d30312d30355430393a33313a30332b30303a30302c20736f20646f206e6f7420736179206e6f206265666f7265207468656e222c22736368656d61223a7b2274797065223a22737472696e67227d2c22746f706963223a223734366435346363346337393463636639333630313563383762653934306530227d', NULL, '\x554e4c733b68fce25b29c2e435488b5c04461692170f30b7670eeacdcbce3ab5'),
	(30064771079, 1767605400000000, 'run.waiting', '', '\x3cc6a2cc55fc0c643c17c22fa781050e', '\x7b22726561736f6e223a2277616974696e6720666f72206120706572736f6e20746f20636865636b206f6e2077697265286163636f756e743d4e4f2d39332c20616d6f756e743d5c2237352e30305c2229205b7265715f33663939636532636263656434343734626464395d222c227265706f7274223a7b22646f6e65223a5b5d2c2272656d61696e696e67223a5b226120706572736f6e20746f20636865636b206f6e2077697265286163636f756e743d4e4f2d39332c20616d6f756e743d5c2237352e30305c2229205b7265715f33663939636532636263656434343734626464395d222c22636865636b20776865746865722077697265286163636f756e743d4e4f2d39332c20616d6f756e743d5c2237352e30305c22292068617070656e65643a20697473206f7574636f6d6520697320756e6b6e6f776e225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\xb5fa7d515129a4c455e1bc362614fdbb934830d7080ea85b71a5f748edc77d4f'),
	(34359738369, 1767605400000000, 'run.started', '', '\x54c2991e8d796acad4fdc5aaeda2844d', '\x7b22666c6f77223a22646967676572222c22696e707574223a22436865636b20746865206f6c6420696e766f69636573222c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\xfa38b4368acad0400e1a39ced11786feb4b2f1c11aa3ae9ba2b7b5ccf6939390'),
	(34359738370, 1767605400000000, 'model.done', '/model#0', '\x78b4f8b5c17ddf31d32fb0e8fe7d4bc6', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a307d2c2263616c6c73223a5b7b226e616d65223a226765745f696e766f696365222c226964223a22222c2261726773223a7b22696e766f6963655f6964223a224f4c442d31227d7d5d2c22696e737472756374696f6e73223a22222c22746f6f6c73223a5b226765745f696e766f696365225d2c227370656e64223a5b312c36342c31362c302e3030303433322c66616c73655d2c226d73223a302c22646967657374223a223062353166316236227d', NULL, '\x41cc13014a1a7f0273584bef79ced170d8b5ed067e717db9fb5f1908cbdbb3b6'),
	(34359738371, 1767605400000000, 'read.done', '/get_invoice#0', '\x63b7c419614430928c9befc01038fe24', '\x7b2261726773223a7b22696e766f6963655f6964223a224f4c442d31227d2c2276616c7565223a7b22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c22697373756564223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c227365616c223a7b22246279746573223a226332566862413d3d227d7d2c226d73223a302c22646967657374223a22353133313838363331393239227d', NULL, '\x71dcb8f515f50111c36cc24b202bf547a86f614f94e7f501acfdd86883b7d48a'),
	(34359738372, 1767605400000000, 'model.done', '/model#1', '\x3218505aed1ff58bb268b37cb375a501', '\x7b226d6f64656c223a227363726970746564222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a317d2c2263616c6c73223a5b7b226e616d65223a226765745f696e766f696365222c226964223a22222c2261726773223a7b22696e766f6963655f6964223a224f4c442d32227d7d5d2c227370656e64223a5b312c3130362c31362c302e3030303535382c66616c73655d2c226d73223a302c22646967657374223a226330386531656337227d', NULL, '\xe8898b636265226737c0c4b97a02728d3f88869d75e9e8dfded43a7ab0c0e4ca'),
	(34359738373, 1767605400000000, 'read.done', '/get_invoice#1', '\x4d1bc7864bcfcbce952108563d652c19', '\x7b2261726773223a7b22696e766f6963655f6964223a224f4c442d32227d2c2276616c7565223a7b22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c22697373756564223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c227365616c223a7b22246279746573223a226332566862413d3d227d7d2c226d73223a302c22646967657374223a22393037363535653630326330227d', NULL, '\x56fdb822be74fac38fc97e9f85ec68bea7638740a181c0424023c5deac5043c7'),
	(34359738374, 1767605400000000, 'model.failed', '/model#2', '\x1bfcc0a4c5de711baf665045d40f2e1c', '\x7b226572726f72223a7b2274797065223a22476176655570222c22726561736f6e223a2274686520627564676574206f66203220737465707320646f6573206e6f7420636f76657220616e6f74686572206d6f64656c2063616c6c202832207370656e7429222c22636f6465223a227374657073222c227265706f7274223a7b22646f6e65223a5b5d2c2272656d61696e696e67223a5b5d2c227061727469616c223a6e756c6c7d2c226c696d6974223a327d2c226d73223a302c22646967657374223a226330386531656337227d', NULL, '\xc26e57a92f55a8dcb82a243ca9b977fde8038a6bb44001297eeaab5f8d859cd7'),
	(34359738375, 1767605400000000, 'run.gave_up', '', '\xefac82bd7d94e89c19938ea9d0f3ca77', '\x7b22747261696c223a5b222f6d6f64656c2332225d2c22636f6465223a227374657073222c226c696d6974223a322c22726561736f6e223a2274686520627564676574206f66203220737465707320646f6573206e6f7420636f76657220616e6f74686572206d6f64656c2063616c6c202832207370656e7429222c227265706f7274223a7b22646f6e65223a5b226765745f696e766f69636528696e766f6963655f69643d4f4c442d3129222c226765745f696e766f69636528696e766f6963655f69643d4f4c442d3229225d2c2272656d61696e696e67223a5b2264696767657220686173206e6f7420676976656e2069747320616e73776572225d2c227061727469616c223a7b2274657874223a22222c22726573756c7473223a5b7b22746f6f6c223a226765745f696e766f696365222c22726573756c74223a227b5c22616d6f756e745c223a5c2232302e31305c222c5c226973737565645c223a5c22323032362d30312d30355430393a33303a30305a5c222c5c227365616c5c223a5c227365616c5c227d227d2c7b22746f6f6c223a226765745f696e766f696365222c22726573756c74223a227b5c22616d6f756e745c223a5c2232302e31305c222c5c226973737565645c223a5c22323032362d30312d30355430393a33303a30305a5c222c5c227365616c5c223a5c227365616c5c227d227d5d7d7d2c227573616765223a7b227374657073223a322c22696e7075745f746f6b656e73223a3137302c226f75747075745f746f6b656e73223a33322c22757364223a302e30303039392c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\xa64cb238cd3cfd8ff793f5b20875242ad295ff07a56bb2a2e66498c167461110'),
	(38654705665, 1767605400000000, 'run.started', '', '\xb0cc9ebf47cd6af37af71c8599262e3a', '\x7b22666c6f77223a22706179222c22696e707574223a7b22696e766f6963655f6964223a22494e562d39222c22616d6f756e74223a7b2224646563696d616c223a22392e3930227d7d2c22636f6e74657874223a7b7d2c22627564676574223a7b7d7d', NULL, '\x03f18aa53d96f085b266c23fee058c461dfc623daeece74396ea255bd4827d53'),
	(38654705666, 1767605400000000, 'write.started', '/refund#0', '\x926499b4678293c4dd08df6626e88451', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d39222c22616d6f756e74223a7b2224646563696d616c223a22392e3930227d7d2c2276657273696f6e223a2231222c22646967657374223a22313033306132623361643938227d', NULL, '\xe1d313aa71c064033f6be1ccf0b7ba2b970291ee020d60762c643c33d914609c'),
	(38654705667, 1767605400000000, 'write.gates', '/refund#0', '\x82bbcf0ebe66d91679803b392ca83a96', '\x7b227665726469637473223a5b7b2267617465223a22726566756e645f706f6c696379222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\x1663a2a9c1ed2322f047acee12367768b48338e13a3c9f1c8c1bf644eeb923e9'),
	(38654705668, 1767605400000000, 'write.intent', '/refund#0', '\x54d3723ed861235245c24e1989c7ec46', '\x7b22617474656d7074223a226639373861323530633834643431666338613030663663626664376134656564222c22646561646c696e65223a313736373630353436312e302c2261726773223a7b22696e766f6963655f6964223a22494e562d39222c22616d6f756e74223a7b2224646563696d616c223a22392e3930227d7d2c226b6579223a223339393732316166633664313934396332633466643634663063336634323431222c226669656c6473223a5b22696e766f6963655f6964225d7d', NULL, '\xfb8158c2cb47d172eb7d3c80159bebc822b7165bd363010f787c98cc1f2453d1'),
	(38654705669, 1767605400000000, 'write.done', '/refund#0', '\xf06589b30a6b689605b92cea61ab40a3', '\x7b2261726773223a7b22696e766f6963655f6964223a22494e562d39222c22616d6f756e74223a7b2224646563696d616c223a22392e3930227d7d2c2276616c7565223a7b22696e766f6963655f6964223a22494e562d39222c22616d6f756e74223a7b2224646563696d616c223a22392e3930227d2c2270616964223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c2270726f6f66223a7b22246279746573223a2263484a766232593d227d7d2c22686f77223a2263616c6c6564222c226b6579223a223339393732316166633664313934396332633466643634663063336634323431222c2272756e223a22646f6e65222c226d73223a307d', NULL, '\x25595355c20ee3fd4837a8b1b367e103f2b709aaf33874432c0482311bd4bd5d'),
	(38654705670, 1767605400000000, 'run.done', '', '\xf9059556b432983c307bd9b536467040', '\x7b226f7574707574223a7b22696e766f6963655f6964223a22494e562d39222c22616d6f756e74223a7b2224646563696d616c223a22392e3930227d2c2270616964223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c2270726f6f66223a7b22246279746573223a2263484a766232593d227d7d2c22726561736f6e223a22222c227265706f7274223a7b22646f6e65223a5b22726566756e6428696e766f6963655f69643d494e562d392c20616d6f756e743d5c22392e39305c2229225d2c2272656d61696e696e67223a5b5d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x2a2bae2ba393a81f8a0b94a18d2059b9a2261311c00fc0940b2fc23296c5b056'),
	(42949672961, 1767605400000000, 'run.started', '', '\x8f90c27a3d7d74a211ef15118b2a4f17', '\x7b22666c6f77223a2270726f66696c65222c22696e707574223a6e756c6c2c22636f6e74657874223a7b22637573746f6d6572223a226375735f39227d2c22627564676574223a7b7d7d', NULL, '\xf59cf28ba7edf5caf9bf8c3dafeca8e3a1c06f8dfea4ecd447be3d316ab1e0d1'),
	(42949672962, 1767605400000000, 'step.done', '/memory.remember#0', '\xa961ecac8018d1cc4cf81da234e21799', '\x7b2276616c7565223a7b226964223a22666163745f65313638653534656230383361326338222c2274657874223a2250617263656c7320676f20746f20746865204f736c6f206f6666696365222c226b696e64223a2266616374222c226b6579223a2261646472657373222c22736f75726365223a2263726d222c2272756e5f6964223a2266616374222c226174223a313736373630353430302e302c22657870697265735f6174223a6e756c6c2c226d656d6f7279223a22637573746f6d6572222c2273636f7265223a6e756c6c7d2c226d73223a307d', NULL, '\x0c6392fda4c72d2ad3dbe7ffb2b3f15e7bbfe5d732bfb569c7108eea3164bcb6'),
	(42949672963, 1767605400000000, 'run.done', '', '\x85f1e38577eb6230f65801df9f47702a', '\x7b226f7574707574223a6e756c6c2c22726561736f6e223a22222c227265706f7274223a7b22646f6e65223a5b226d656d6f72792e72656d656d626572225d2c2272656d61696e696e67223a5b5d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x220fdbb8e54f6d727d7c08d2df57ca0e1608141d807f9947f571f3807b574950'),
	(47244640257, 1767605400000000, 'run.started', '', '\x5702c1e9e3c35de9651cb45e2d6b03d9', '\x7b22666c6f77223a2263686174222c22696e707574223a224d79206e616d6520697320c3857365222c22636f6e74657874223a7b22637573746f6d6572223a226375735f39227d2c22627564676574223a7b7d7d', NULL, '\x3f7f6b5ddee44e4b36a8899d7c16bd395f6bf6fe64715ada4d444b0747d9c810'),
	(47244640258, 1767605400000000, 'queue.started', '/queue#0', '\xe84536c5bc671ff51ac9b16a57d92b7f', '\x7b22656e74697479223a226375735f39227d', NULL, '\x3ae2d364616968ba7c1f61d16eddb335ad1caa04fa003f64f22590a19d2feac6'),
	(47244640259, 1767605400000000, 'queue.done', '/queue#0', '\xc531c8eaec9f0148327bf73a1ff90c45', '\x7b226d73223a307d', NULL, '\x2e1c4ec3e43dca9ef05e6a44002385cd48fd0aed65ac1cd8306b94f77b213cc6'),
	(47244640260, 1767605400000000, 'step.done', '/history#0', '\xa4a79daf615797b4e46155d8515fcdc9', '\x7b2276616c7565223a7b2273756d6d617279223a302c22666f6c645f6166746572223a302c226b6565705f6166746572223a302c226265666f7265223a312c22666f6c645f7468726f756768223a302c2272656d6f76616c73223a302c226167656e74223a22227d2c226d73223a307d', NULL, '\x803a44152e9024ece02afdb0e4424116cb2cf626090878ef65e9e214060127cd'),
	(47244640261, 1767605400000000, 'step.done', '/memory.briefing#0', '\x73c6e558ed8026aa6af904a324452fc1', '\x7b2276616c7565223a22222c226d73223a307d', NULL, '\xeaa4ad5a4a47dc1c4ad78d8fc3adc486d622888180ccc9b8d083d9d5c494fc3f'),
	(47244640262, 1767605400000000, 'scope.started', '/assistant#0', '\xa1af3bb0fc8187f731bedb3cf55dc53e', '\x7b7d', NULL, '\x46fce7bfe34988b7430cadf1d647aa3775d9c1dfb9e32d7d778ec2bfccae3a9c'),
	(47244640263, 1767605400000000, 'model.done', '/assistant#0/model#0', '\xac2b82a7cbe6052b4e3cfbdde3bbdf7c', '\x7b226d6f64656c223a227363726970746564222c2274657874223a224e6f7465642e222c226e6174697665223a7b2270726f7669646572223a227363726970746564222c227475726e223a307d2c22696e737472756374696f6e73223a22222c22746f6f6c73223a5b22726566756e64222c22726563616c6c222c2272656d656d626572222c22666f72676574222c22726561645f65766964656e6365225d2c2275736572223a5b224d79206e616d6520697320c3857365225d2c227370656e64223a5b312c3534302c362c302e302c66616c73655d2c226d73223a302c22646967657374223a223631356435316235227d', NULL, '\xd33c02d33bef4c1363d3f56d170c03734ec88e744e21db539bf1fedb0b56eee1');
INSERT INTO corridor.features VALUES
	('memory', 2),
	('server', 3),
	('contexts', 1),
	('index', 1);
INSERT INTO corridor.indexed_runs VALUES
	(13, 4),
	(12, 11),
	(11, 11),
	(10, 3),
	(9, 6),
	(7, 7),
	(5, 23),
	(3, 11),
	(1, 13),
	(8, 7),
	(6, 7),
	(4, 5),
	(2, 13);
INSERT INTO corridor.key_forms VALUES
	('refund', '["invoice_id"]'),
	('wire', '["account"]');
INSERT INTO corridor.ledger VALUES
	(12, 8, 0, 1767605400000000, 'acme', 20458, 'refund', 'waiting', '[]', '', '', 0, 0, 0, 8, ''),
	(9, 2, 0, 1767605400000000, 'acme', 20458, 'refund', 'sent', '[]', '', '', 0, 0, 0, 5, ''),
	(7, 2, 0, 1767605400000000, 'acme', 20458, 'wire', 'in_doubt', '[]', '', '', 0, 0, 0, 4, '919a6ebcd082d8e46d742205316338ff'),
	(3, 4, 0, 1767605400000000, 'acme', 20458, 'refund', 'sent', '[]', '', '', 0, 0, 0, 10, ''),
	(1, 5, 0, 1767605400000000, 'acme', 20458, 'refund', 'sent', '[]', '', '', 0, 0, 0, 8, ''),
	(1, 10, 0, 1767605400000000, 'acme', 20458, 'refund', 'waiting', '[]', '', '', 0, 0, 0, 10, ''),
	(2, 5, 0, 1767605400000000, 'globex', 20458, 'refund', 'sent', '[]', '', '', 0, 0, 0, 8, ''),
	(2, 10, 0, 1767605400000000, 'globex', 20458, 'refund', 'waiting', '[]', '', '', 0, 0, 0, 10, '');
INSERT INTO corridor.ledger_days VALUES
	('acme', 20458, 'wire', 'in_doubt', '[]', '', '', 0, 1, 1, 0, 0),
	('acme', 20458, 'refund', 'sent', '[]', '', '', 0, 3, 3, 0, 0),
	('acme', 20458, 'refund', 'waiting', '[]', '', '', 0, 2, 2, 0, 0),
	('globex', 20458, 'refund', 'sent', '[]', '', '', 0, 1, 1, 0, 0),
	('globex', 20458, 'refund', 'waiting', '[]', '', '', 0, 1, 1, 0, 0);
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
	('req_7a6386c720004a05b0f0', 1, 'acme', 'approval', '/refund#1', 'approval', '\x7b22746f6f6c223a22726566756e64222c2276657273696f6e223a2231222c22726561736f6e223a2261626f766520746865206175746f6d61746963206c696d6974222c2261726773223a7b22696e766f6963655f6964223a22494e562d32222c22616d6f756e74223a7b2224646563696d616c223a223930302e3530227d7d7d', '8e62ebb2c9871e02bc68fbc4598d42dcf6220a16855a0efe15aaa097c7b2d392', 1767605400, NULL, 'open', NULL, 1, NULL),
	('req_25668820a08e4d7da7d5', 2, 'globex', 'approval', '/refund#1', 'approval', '\x7b22746f6f6c223a22726566756e64222c2276657273696f6e223a2231222c22726561736f6e223a2261626f766520746865206175746f6d61746963206c696d6974222c2261726773223a7b22696e766f6963655f6964223a22494e562d32222c22616d6f756e74223a7b2224646563696d616c223a223930302e3530227d7d7d', '93e86ebca0195c9addba426fd2dda4bdbe0d3ed61f35369d8308ba3c3972b1bb', 1767605400, NULL, 'open', NULL, 2, NULL),
	('req_0a22bd03177b483f8271', 3, 'acme', 'question', '/parallel#0/1/question#0', 'question', '\x7b22726561736f6e223a2257686174207368617265206973206f7765643f222c22736368656d61223a7b22616e794f66223a5b7b2274797065223a226e756d626572227d2c7b2274797065223a22737472696e67227d5d7d7d', '7670ab8705df4a617a5db6bd92df00fca3eac90e5def1c13e3b323c19a82507e', 1767605400, NULL, 'open', NULL, 3, NULL),
	('req_22ec185313124b15bc77', 5, 'acme', 'graph', '/parallel#0/standing:0/standing#0/question#0', 'question', '\x7b22726561736f6e223a22486f7720646f6573207468697320637573746f6d6572207374616e643f222c22736368656d61223a7b2274797065223a22737472696e67227d7d', 'ee0e0895bd70e2973693ca0b6753593618c1f62a3f026293e0ec5dc5e0cafda0', 1767605400, NULL, 'open', NULL, 4, NULL),
	('req_d65a093700224f30b828', 6, 'globex', 'plan', '/approval#0', 'approval', '\x7b22726561736f6e223a226465736b20686173206120706c616e3a206c6f6f6b3a206765745f696e766f69636528696e766f6963655f69643d494e562d38293b207061793a20726566756e6428696e766f6963655f69643d494e562d382c20616d6f756e743d246c6f6f6b2e616d6f756e7429222c2261726773223a7b227374657073223a5b7b226964223a226c6f6f6b222c22746f6f6c223a226765745f696e766f696365222c2261726773223a7b22696e766f6963655f6964223a22494e562d38227d2c226166746572223a5b5d2c22657870656374223a7b7d7d2c7b226964223a22706179222c22746f6f6c223a22726566756e64222c2261726773223a7b22696e766f6963655f6964223a22494e562d38222c22616d6f756e74223a22246c6f6f6b2e616d6f756e74227d2c226166746572223a5b5d2c22657870656374223a7b7d7d5d2c2266696e616c223a747275657d7d', '535d5589ef85140cb547fcfb9ee5ebb5ca0207ba3f1d54cb930acb79ad7cc134', 1767605400, NULL, 'open', NULL, 5, NULL),
	('req_3f99ce2cbced4474bdd9', 7, 'acme', 'doubt', '/wire#0', 'in_doubt', '\x7b22746f6f6c223a2277697265222c226b6579223a223931396136656263643038326438653436643734323230353331363333386666222c2261726773223a7b226163636f756e74223a224e4f2d3933222c22616d6f756e74223a7b2224646563696d616c223a2237352e3030227d7d2c22726561736f6e223a226974206973206e6f74206b6e6f776e207768657468657220746869732068617070656e65643a20436f6e6e656374696f6e4572726f723a20746865206c696e652064726f7070656420286174202f7372762f6170702f74657374732f72656c656173652f666f726d61745f312f6170706c69636174696f6e2e70793a3737293b20746865206f746865722073797374656d206d6179207374696c6c20626520776f726b696e67206f6e20697420756e74696c20323032362d30312d30355430393a33313a30332b30303a30302c20736f20646f206e6f7420736179206e6f206265666f7265207468656e222c22736368656d61223a7b2274797065223a22737472696e67227d7d', '961ab8762e1e2bb5e0acb873c8c4f075d79f2aed7dd3c2408529e37406804f5f', 1767605400, NULL, 'open', NULL, 6, NULL),
	('req_67f0332af4d24750bea7', 12, 'acme', 'turn-2', '/assistant#0/refund#0', 'approval', '\x7b22746f6f6c223a22726566756e64222c2276657273696f6e223a2231222c22726561736f6e223a2261626f766520746865206175746f6d61746963206c696d6974222c2261726773223a7b22696e766f6963655f6964223a22494e562d3130222c22616d6f756e74223a7b2224646563696d616c223a223130302e3030227d7d7d', '29877c862fa63dfa965c315bd011e44df6e1a862fd9593b0a229b383620c7449', 1767605400, NULL, 'open', NULL, 7, NULL);
INSERT INTO corridor.run_contexts VALUES
	('1e8681696fd9309f0f10dca8ea767507', 12),
	('1e8681696fd9309f0f10dca8ea767507', 13),
	('1e8681696fd9309f0f10dca8ea767507', 10),
	('1e8681696fd9309f0f10dca8ea767507', 11);
INSERT INTO corridor.run_words VALUES
	(13, 739310410327541356, 0),
	(13, 2155068312537638405, 0),
	(13, 3680862238975367640, 0),
	(13, 899382380731788524, 0),
	(13, 2450259326186938158, 0),
	(13, 3976995893426511910, 0),
	(13, 119642383752036699, 1),
	(13, 3289610991424292184, 1),
	(13, 3971428941735502320, 1),
	(13, 3791361776708361849, 1),
	(13, 4118520572557858898, 0),
	(13, 644809783642797743, 1),
	(13, 3813533211198758940, 1),
	(13, 3429867157595470810, 1),
	(13, 426655396734535141, 0),
	(13, 767925598153633616, 1),
	(13, 607199512884529710, 1),
	(13, 3119561222708481705, 1),
	(12, 739310410327541356, 0),
	(12, 4118520572557858898, 0),
	(12, 119642383752036699, 0),
	(12, 426655396734535141, 0),
	(12, 3289610991424292184, 0),
	(12, 3976995893426511910, 0),
	(12, 4359402226898502295, 1),
	(12, 1561705572507419151, 0),
	(12, 4016230773141672538, 0),
	(12, 1011605875677186273, 1),
	(12, 319135611831522240, 0),
	(12, 4164084636090841053, 0),
	(12, 2932405818608779813, 0),
	(12, 759781036079777217, 1),
	(12, 1110304054621739120, 0),
	(12, 1674537414706909143, 1),
	(12, 1347396855369864060, 1),
	(12, 607199512884529710, 1),
	(12, 3119561222708481705, 1),
	(11, 739310410327541356, 0),
	(11, 2431186841912035359, 0),
	(11, 1103399558736501924, 0),
	(11, 698706185072308055, 0),
	(11, 1269940000661665577, 0),
	(11, 4118520572557858898, 0),
	(11, 1876249110289625186, 0),
	(11, 426655396734535141, 0),
	(11, 2038126336329122638, 0),
	(11, 3976995893426511910, 0),
	(10, 739310410327541356, 0),
	(10, 4536730801038253314, 0),
	(10, 2490180000057198089, 0),
	(10, 413510391342135863, 0),
	(9, 2673784496476387367, 0),
	(9, 3355038006667644550, 0),
	(9, 4164084636090841053, 0),
	(9, 1466522555432496595, 0),
	(9, 1293979176181325946, 0),
	(9, 749432625196203677, 0),
	(9, 3792566643470816367, 0),
	(7, 3552233364208101692, 0),
	(7, 1714286662017242605, 0),
	(7, 323113648285217123, 0),
	(7, 2550984357552481633, 1),
	(7, 1561705572507419151, 0),
	(7, 1439086979092489588, 0),
	(7, 1011605875677186273, 1),
	(7, 812623816995078545, 0),
	(7, 1569233410935427472, 0),
	(7, 4211525292267298398, 0),
	(7, 105695337270519849, 1),
	(7, 3757337318748368105, 1),
	(7, 1382030407617592644, 1),
	(7, 3817320219909693024, 1),
	(7, 1933850492825736066, 1),
	(7, 2846833149529294164, 1),
	(7, 804597667991199256, 1),
	(7, 607199512884529710, 1),
	(7, 3119561222708481705, 1),
	(5, 3978426102211848355, 0),
	(5, 899409908394181943, 0),
	(5, 3284833237152387323, 0),
	(5, 4378924326464916786, 0),
	(5, 4164084636090841053, 0),
	(5, 3647771524115483442, 0),
	(5, 503759876664329217, 0),
	(5, 235876546417763697, 0),
	(5, 3298861231959873220, 0),
	(5, 3555908797235313306, 0),
	(5, 3393747849869512603, 1),
	(5, 4485723674080993002, 1),
	(5, 3670360149379023005, 1),
	(5, 2138843148776344913, 1),
	(5, 2548047948824939384, 1),
	(5, 2476166462906763931, 1),
	(5, 1933850492825736066, 1),
	(5, 3336238457913740282, 1),
	(5, 1491152060076430320, 1),
	(5, 607199512884529710, 1),
	(5, 3119561222708481705, 1),
	(3, 2231523109946415250, 0),
	(3, 3875137658973820790, 0),
	(3, 68865629346954699, 0),
	(3, 899382380731788524, 0),
	(3, 4164084636090841053, 0),
	(3, 3284988137137477073, 0),
	(3, 2627240850807135445, 0),
	(3, 3130585064152956759, 0),
	(3, 3177642585169524773, 0),
	(3, 449191225900826358, 1),
	(3, 2091197664038338087, 1),
	(3, 1103399558736501924, 1),
	(3, 2000249554136726620, 1),
	(3, 432307696273743914, 1),
	(3, 1933850492825736066, 1),
	(3, 3336238457913740282, 1),
	(3, 1491152060076430320, 1),
	(3, 607199512884529710, 1),
	(3, 3119561222708481705, 1),
	(1, 319135611831522240, 0),
	(1, 2836126515481539645, 0),
	(1, 1876249110289625186, 0),
	(1, 1443638002091068289, 0),
	(1, 324545471035992382, 0),
	(1, 2057404837112910741, 0),
	(1, 3003022720159461390, 0),
	(1, 1279575147027434850, 0),
	(1, 1230654021546959461, 0),
	(1, 1967301271546260211, 1),
	(1, 3459760181549669306, 0),
	(1, 3599326848827023200, 0),
	(1, 1011605875677186273, 1),
	(1, 119642383752036699, 0),
	(1, 4164084636090841053, 0),
	(1, 4588132231759045656, 0),
	(1, 759781036079777217, 1),
	(1, 1110304054621739120, 1),
	(1, 1674537414706909143, 1),
	(1, 1347396855369864060, 0),
	(1, 607199512884529710, 1),
	(1, 3119561222708481705, 1),
	(8, 1100761705999751890, 0),
	(8, 1911452894556009389, 0),
	(8, 2550224292936399000, 0),
	(8, 1364583977012810862, 0),
	(8, 3563927912436915462, 0),
	(8, 472043225898988987, 0),
	(8, 2317092184492296370, 0),
	(8, 1883309094196825101, 0),
	(8, 4508574067607203428, 1),
	(8, 3336095104759506802, 1),
	(8, 1994876816471428153, 1),
	(8, 776669019862065940, 1),
	(8, 3926976671585592230, 1),
	(8, 3505004122403943930, 1),
	(8, 2817032333144020114, 1),
	(8, 1907730810181076883, 1),
	(8, 440693516832612793, 0),
	(8, 3165506282506301993, 1),
	(8, 3664396884210115353, 0),
	(8, 3160156838113629115, 0),
	(6, 3083469152016964472, 0),
	(6, 462725342654070580, 1),
	(6, 1726880177822290759, 1),
	(6, 835288101959439960, 0),
	(6, 503074395932203326, 1),
	(6, 4544508087848138253, 0),
	(6, 3615450303479878030, 0),
	(6, 4344380520595682904, 0),
	(6, 1223448946828770162, 1),
	(6, 1831934219088343536, 1),
	(6, 2079905413028512266, 1),
	(6, 1132722435080388925, 0),
	(6, 445094915725453311, 1),
	(6, 1305508128757791749, 1),
	(6, 2029390799592007722, 0),
	(6, 3165506282506301993, 1),
	(6, 2385753854061508983, 1),
	(6, 3242882038195350948, 1),
	(6, 1945223251803578678, 1),
	(4, 3467264524838152812, 0),
	(4, 3026001470368682017, 0),
	(4, 3152358116401843281, 0),
	(4, 1120715714671061585, 1),
	(4, 433609616244757028, 1),
	(4, 1513897684683391374, 1),
	(4, 1756215268107946969, 1),
	(4, 3834205720724653805, 1),
	(4, 2467881466093885803, 1),
	(4, 3799845634948889341, 1),
	(4, 3160156838113629115, 1),
	(4, 3242882038195350948, 1),
	(4, 1945223251803578678, 1),
	(2, 1839276738916080567, 0),
	(2, 2242078760755683945, 0),
	(2, 1911452894556009389, 0),
	(2, 2848863122865039714, 0),
	(2, 1623950335780199866, 0),
	(2, 759196953435551252, 0),
	(2, 1555188723467031471, 0),
	(2, 287330857708787978, 0),
	(2, 2450223037171559054, 0),
	(2, 4496736227186680868, 1),
	(2, 2218492673815482395, 0),
	(2, 2612246736474570858, 0),
	(2, 1726880177822290759, 1),
	(2, 440693516832612793, 0),
	(2, 3615450303479878030, 0),
	(2, 2270763813144052059, 0),
	(2, 1223448946828770162, 1),
	(2, 835288101959439960, 1),
	(2, 3165506282506301993, 1),
	(2, 2385753854061508983, 0),
	(2, 3242882038195350948, 1),
	(2, 1945223251803578678, 1);
INSERT INTO corridor.runs VALUES
	('acme', 'approval', 'support', 1767605400, 1767605400, NULL, 'waiting', 'waiting for approval of refund(invoice_id=INV-2, amount="900.50") [req_7a6386c720004a05b0f0]', '{"steps": 3, "input_tokens": 569, "output_tokens": 57, "usd": 0.002562, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 13, '\x86b77192181eb99e868251bd0514ce296e3b2ca0cfb20ba656d56833031ccb5e', 1),
	('globex', 'approval', 'support', 1767605400, 1767605400, NULL, 'waiting', 'waiting for approval of refund(invoice_id=INV-2, amount="900.50") [req_25668820a08e4d7da7d5]', '{"steps": 3, "input_tokens": 566, "output_tokens": 57, "usd": 0.002553, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 13, '\x8717efc608e9ce428c35039f992a72eaef914161655461b10c1962a8e30aba62', 2),
	('acme', 'question', 'survey', 1767605400, 1767605400, NULL, 'waiting', 'waiting for an answer to ''What share is owed?'' [req_0a22bd03177b483f8271]', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 11, '\x6cc2a826be0a60c0b19fcb8bf1d98b562fe3d769ec55687b0436072bf3f40103', 3),
	('globex', 'sleep', 'reminder', 1767605400, 1767605400, NULL, 'waiting', 'waiting for the time 2026-02-04T09:30:00+00:00', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, 1770197400, 5, '\x24c04bfcdfae6a0e673d718ca96b2af69cd7046353a82fa505abd71a185d8b53', 4),
	('acme', 'graph', 'triage', 1767605400, 1767605400, NULL, 'waiting', 'waiting for an answer to ''How does this customer stand?'' [req_22ec185313124b15bc77]', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 23, '\xfd61df9256592bd777906c89c65bb6971aaee74d86c5c6495a61b82591386d46', 5),
	('globex', 'plan', 'desk', 1767605400, 1767605400, NULL, 'waiting', 'waiting for approval of ''desk has a plan: look: get_invoice(invoice_id=INV-8); pay: refund(invoice_id=INV-8, amount=$look.amount)'' [req_d65a093700224f30b828]', '{"steps": 1, "input_tokens": 778, "output_tokens": 57, "usd": 0.003189, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 7, '\xb234470cfe46a4743aa60ef4bdd35c89d79b4135338794188de215385fde95b4', 6),
	('acme', 'doubt', 'transfer', 1767605400, 1767605400, NULL, 'waiting', 'waiting for a person to check on wire(account=NO-93, amount="75.00") [req_3f99ce2cbced4474bdd9]', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 7, '\xb5fa7d515129a4c455e1bc362614fdbb934830d7080ea85b71a5f748edc77d4f', 7),
	('globex', 'budget', 'digger', 1767605400, 1767605400, NULL, 'gave_up', 'the budget of 2 steps does not cover another model call (2 spent)', '{"steps": 2, "input_tokens": 170, "output_tokens": 32, "usd": 0.00099, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 7, '\xa64cb238cd3cfd8ff793f5b20875242ad295ff07a56bb2a2e66498c167461110', 8),
	('acme', 'done', 'pay', 1767605400, 1767605400, NULL, 'done', '', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 6, '\x2a2bae2ba393a81f8a0b94a18d2059b9a2261311c00fc0940b2fc23296c5b056', 9),
	('acme', 'fact', 'profile', 1767605400, 1767605400, NULL, 'done', '', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 3, '\x220fdbb8e54f6d727d7c08d2df57ca0e1608141d807f9947f571f3807b574950', 10),
	('acme', 'turn-1', 'chat', 1767605400, 1767605400, NULL, 'done', '', '{"steps": 1, "input_tokens": 540, "output_tokens": 6, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 11, '\x995f393f0ce4ce39ff63dcccf15796205f9d127d167e69aa18420fc638c661a4', 11),
	('acme', 'turn-2', 'chat', 1767605400, 1767605400, NULL, 'waiting', 'waiting for approval of refund(invoice_id=INV-10, amount="100.00") [req_67f0332af4d24750bea7]', '{"steps": 1, "input_tokens": 555, "output_tokens": 21, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 11, '\xd9e2e17451920b26788a4962d13d2286e6b561362f1d556fd785ef859e109191', 12),
	('acme', 'turn-3', 'chat', 1767605400, 1767605400, NULL, 'waiting', 'waiting for its turn in the conversation ''chat'', behind the run ''turn-2''', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 4, '\xec1fc39feb5a815720c7bc56626576799c61f432fa91036a44e8af2f3d9b8bc2', 13);
INSERT INTO corridor.store_home VALUES
	('7725326351229926231', '16723', '754');
INSERT INTO corridor.writes VALUES
	('acme', 'c60b78646b28a6e26658109d8af963f1', 2, 'done', 'approval', 'ccf7267ee1052fc5481d5c77640bcaf6f828341c836851794518a63777a78749', '26e6ac22eec1420db7dfe3074b954743', 'elsewhere:1:1', 1767605461.0056064, 1, '\x7b22696e766f6963655f6964223a22494e562d31222c22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c2270616964223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c2270726f6f66223a7b22246279746573223a2263484a766232593d227d7d', '8886a9a68c02e637dd71d29d7d622b46', 1767605400, '1/refund#0', 'refund'),
	('globex', 'b1c6b791b66cef520db18629e763871f', 2, 'done', 'approval', 'ccf7267ee1052fc5481d5c77640bcaf6f828341c836851794518a63777a78749', '03b4ae30c1624f46922b22e7a61aa593', 'elsewhere:1:1', 1767605461.0038724, 1, '\x7b22696e766f6963655f6964223a22494e562d31222c22616d6f756e74223a7b2224646563696d616c223a2232302e3130227d2c2270616964223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c2270726f6f66223a7b22246279746573223a2263484a766232593d227d7d', 'ba9fc5a5857a471377276457a50d8fc2', 1767605400, '2/refund#0', 'refund'),
	('acme', '33a71ad13c38c6246797845449aed5bd', 2, 'done', 'question', '673322f1ad2bc09a31e052210ae7e8cedf1a6051eccf315a2848e17c42cd2865', 'f126e4a5f4b141a1aa5165d76040a170', 'elsewhere:1:1', 1767605461.00102, 1, '\x7b22696e766f6963655f6964223a22494e562d33222c22616d6f756e74223a7b2224646563696d616c223a22332e3330227d2c2270616964223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c2270726f6f66223a7b22246279746573223a2263484a766232593d227d7d', '8886a9a68c02e637dd71d29d7d622b46', 1767605400, '3/parallel#0/0/refund#0', 'refund'),
	('acme', '919a6ebcd082d8e46d742205316338ff', 1, 'pending', 'doubt', 'f173ee6bde6d00b10d293b59e39125a770ec70c9ec81dae9cb283bd85fa7c58a', '746d54cc4c794ccf936015c87be940e0', 'elsewhere:1:1', 1767605461.0012586, 1, NULL, '8886a9a68c02e637dd71d29d7d622b46', 1767605400, '', 'wire'),
	('acme', '399721afc6d1949c2c4fd64f0c3f4241', 2, 'done', 'done', 'abff127f13baa4f20ba6b27f58d780e1c694f816a66a671ff788c15ae7580206', 'f978a250c84d41fc8a00f6cbfd7a4eed', 'elsewhere:1:1', 1767605461.0007412, 1, '\x7b22696e766f6963655f6964223a22494e562d39222c22616d6f756e74223a7b2224646563696d616c223a22392e3930227d2c2270616964223a7b22246461746574696d65223a22323032362d30312d30355430393a33303a30302b30303a3030227d2c2270726f6f66223a7b22246279746573223a2263484a766232593d227d7d', '8886a9a68c02e637dd71d29d7d622b46', 1767605400, '9/refund#0', 'refund');
SELECT pg_catalog.setval('corridor.entity_tickets_number_seq', 3, true);
SELECT pg_catalog.setval('corridor.entity_turns_number_seq', 3, true);
SELECT pg_catalog.setval('corridor.inbox_number_seq', 1, false);
SELECT pg_catalog.setval('corridor.live_number_seq', 1, false);
SELECT pg_catalog.setval('corridor.memory_evidence_number_seq', 1, false);
SELECT pg_catalog.setval('corridor.memory_facts_number_seq', 1, true);
SELECT pg_catalog.setval('corridor.memory_removals_number_seq', 1, false);
SELECT pg_catalog.setval('corridor.memory_vectors_number_seq', 1, false);
SELECT pg_catalog.setval('corridor.outside_events_number_seq', 1, false);
SELECT pg_catalog.setval('corridor.pause_log_number_seq', 1, false);
SELECT pg_catalog.setval('corridor.rate_calls_number_seq', 1, false);
SELECT pg_catalog.setval('corridor.requests_rowid_seq', 7, true);
SELECT pg_catalog.setval('corridor.restores_number_seq', 1, false);
SELECT pg_catalog.setval('corridor.runs_number_seq', 13, true);
SELECT pg_catalog.setval('corridor.turns_number_seq', 14, true);
SELECT pg_catalog.setval('corridor.wake_ups', 31, true);
ALTER TABLE ONLY corridor.api_keys
    ADD CONSTRAINT api_keys_hash_key UNIQUE (hash);
ALTER TABLE ONLY corridor.api_keys
    ADD CONSTRAINT api_keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY corridor.cap_entries
    ADD CONSTRAINT cap_entries_pkey PRIMARY KEY (key, bucket);
ALTER TABLE ONLY corridor.cap_sources
    ADD CONSTRAINT cap_sources_pkey PRIMARY KEY (source);
ALTER TABLE ONLY corridor.cap_totals
    ADD CONSTRAINT cap_totals_pkey PRIMARY KEY (bucket);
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
ALTER TABLE ONLY corridor.features
    ADD CONSTRAINT features_pkey PRIMARY KEY (name);
ALTER TABLE ONLY corridor.inbox
    ADD CONSTRAINT inbox_pkey PRIMARY KEY (number);
ALTER TABLE ONLY corridor.indexed_runs
    ADD CONSTRAINT indexed_runs_pkey PRIMARY KEY (run);
ALTER TABLE ONLY corridor.key_forms
    ADD CONSTRAINT key_forms_pkey PRIMARY KEY (tool, fields);
ALTER TABLE ONLY corridor.ledger_days
    ADD CONSTRAINT ledger_days_pkey PRIMARY KEY (tenant, day, tool, outcome, approvers, field, currency, digits);
ALTER TABLE ONLY corridor.ledger
    ADD CONSTRAINT ledger_pkey PRIMARY KEY (run, seq, part);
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
ALTER TABLE ONLY corridor.memory_removals
    ADD CONSTRAINT memory_removals_pkey PRIMARY KEY (number);
ALTER TABLE ONLY corridor.memory_sightings
    ADD CONSTRAINT memory_sightings_pkey PRIMARY KEY (tenant, entity, lesson, run);
ALTER TABLE ONLY corridor.memory_vectors
    ADD CONSTRAINT memory_vectors_fact_key UNIQUE (fact);
ALTER TABLE ONLY corridor.memory_vectors
    ADD CONSTRAINT memory_vectors_pkey PRIMARY KEY (number);
ALTER TABLE ONLY corridor.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (run);
ALTER TABLE ONLY corridor.outside_events
    ADD CONSTRAINT outside_events_pkey PRIMARY KEY (number);
ALTER TABLE ONLY corridor.pause_log
    ADD CONSTRAINT pause_log_pkey PRIMARY KEY (number);
ALTER TABLE ONLY corridor.pauses
    ADD CONSTRAINT pauses_pkey PRIMARY KEY (tool, tenant);
ALTER TABLE ONLY corridor.rate_calls
    ADD CONSTRAINT rate_calls_id_key UNIQUE (id);
ALTER TABLE ONLY corridor.rate_calls
    ADD CONSTRAINT rate_calls_pkey PRIMARY KEY (number);
ALTER TABLE ONLY corridor.receipts
    ADD CONSTRAINT receipts_pkey PRIMARY KEY (lane);
ALTER TABLE ONLY corridor.requests
    ADD CONSTRAINT requests_pkey PRIMARY KEY (id);
ALTER TABLE ONLY corridor.restores
    ADD CONSTRAINT restores_pkey PRIMARY KEY (number);
ALTER TABLE ONLY corridor.run_contexts
    ADD CONSTRAINT run_contexts_pkey PRIMARY KEY (digest, run);
ALTER TABLE ONLY corridor.run_words
    ADD CONSTRAINT run_words_pkey PRIMARY KEY (digest, run);
ALTER TABLE ONLY corridor.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (number);
ALTER TABLE ONLY corridor.runs
    ADD CONSTRAINT runs_tenant_id_key UNIQUE (tenant, id);
ALTER TABLE ONLY corridor.shadow_verdicts
    ADD CONSTRAINT shadow_verdicts_pkey PRIMARY KEY (run, seq, place);
ALTER TABLE ONLY corridor.stale_runs
    ADD CONSTRAINT stale_runs_pkey PRIMARY KEY (tenant, run, epoch);
ALTER TABLE ONLY corridor.trust_log
    ADD CONSTRAINT trust_log_pkey PRIMARY KEY (tenant, name, number);
ALTER TABLE ONLY corridor.trust_log
    ADD CONSTRAINT trust_log_tenant_name_request_key UNIQUE (tenant, name, request);
ALTER TABLE ONLY corridor.trust_watches
    ADD CONSTRAINT trust_watches_pkey PRIMARY KEY (tenant, name, run, path);
ALTER TABLE ONLY corridor.turns
    ADD CONSTRAINT turns_id_lane_key UNIQUE (id, lane);
ALTER TABLE ONLY corridor.turns
    ADD CONSTRAINT turns_pkey PRIMARY KEY (number);
ALTER TABLE ONLY corridor.unindexed_runs
    ADD CONSTRAINT unindexed_runs_pkey PRIMARY KEY (tenant, run);
ALTER TABLE ONLY corridor.watches
    ADD CONSTRAINT watches_pkey PRIMARY KEY (tenant, id);
ALTER TABLE ONLY corridor.webhooks
    ADD CONSTRAINT webhooks_pkey PRIMARY KEY (id);
ALTER TABLE ONLY corridor.writes
    ADD CONSTRAINT writes_pkey PRIMARY KEY (tenant, key);
CREATE INDEX cap_entries_by_age ON corridor.cap_entries USING btree (bucket, at);
CREATE INDEX deliveries_due ON corridor.deliveries USING btree (webhook, due_at);
CREATE INDEX entity_runs_by_entity ON corridor.entity_runs USING btree (tenant, entity);
CREATE INDEX entity_tickets_in_line ON corridor.entity_tickets USING btree (thread, held DESC, place, number);
CREATE INDEX entity_turns_by_entity ON corridor.entity_turns USING btree (tenant, entity);
CREATE INDEX entity_turns_in_order ON corridor.entity_turns USING btree (thread, number, tokens, state);
CREATE INDEX entity_turns_with_calls ON corridor.entity_turns USING btree (thread, number) WHERE (calls IS NOT NULL);
CREATE INDEX inbox_by_run ON corridor.inbox USING btree (run);
CREATE INDEX ledger_by_day ON corridor.ledger USING btree (tenant, day, tool, outcome, approvers, at) WHERE (part = 0);
CREATE INDEX ledger_unsettled ON corridor.ledger USING btree (tenant, open_key) WHERE (open_key <> ''::text);
CREATE INDEX memory_evidence_by_run ON corridor.memory_evidence USING btree (run);
CREATE INDEX memory_facts_by_entity ON corridor.memory_facts USING btree (tenant, entity, number);
CREATE INDEX memory_facts_by_expiry ON corridor.memory_facts USING btree (shelf, until);
CREATE INDEX memory_facts_by_kind ON corridor.memory_facts USING btree (shelf, kind, number);
CREATE INDEX memory_facts_by_model ON corridor.memory_facts USING btree (shelf, model);
CREATE INDEX memory_facts_by_run ON corridor.memory_facts USING btree (run);
CREATE INDEX memory_facts_by_word ON corridor.memory_facts USING gin (search);
CREATE INDEX memory_removals_by_entity ON corridor.memory_removals USING btree (tenant, entity, number);
CREATE INDEX memory_sightings_by_run ON corridor.memory_sightings USING btree (run);
CREATE INDEX memory_vectors_by_shelf ON corridor.memory_vectors USING btree (shelf, model, number);
CREATE INDEX outbox_unsent ON corridor.outbox USING btree (flow, run) WHERE (raised > sent);
CREATE INDEX outside_events_by_age ON corridor.outside_events USING btree (tenant, sent_at);
CREATE UNIQUE INDEX outside_events_by_id ON corridor.outside_events USING btree (address, id);
CREATE INDEX outside_events_in_line ON corridor.outside_events USING btree (address, state, number);
CREATE INDEX outside_events_unclaimed ON corridor.outside_events USING btree (tenant) WHERE (state <> 'taken'::text);
CREATE INDEX rate_calls_begun ON corridor.rate_calls USING btree (lane, until);
CREATE INDEX rate_calls_waiting ON corridor.rate_calls USING btree (lane, back_at);
CREATE INDEX requests_by_run ON corridor.requests USING btree (run);
CREATE INDEX requests_open ON corridor.requests USING btree (tenant, created_at) WHERE (state = 'open'::text);
CREATE INDEX run_contexts_by_run ON corridor.run_contexts USING btree (run);
CREATE INDEX run_words_by_run ON corridor.run_words USING btree (run);
CREATE INDEX runs_blocked ON corridor.runs USING btree (number) WHERE (status = 'blocked'::text);
CREATE INDEX runs_by_parent ON corridor.runs USING btree (tenant, parent, number) WHERE (parent IS NOT NULL);
CREATE INDEX runs_by_status ON corridor.runs USING btree (tenant, status, number);
CREATE INDEX runs_by_tenant ON corridor.runs USING btree (tenant, number);
CREATE INDEX runs_due ON corridor.runs USING btree (wake_at) WHERE (wake_at IS NOT NULL);
CREATE INDEX runs_forked ON corridor.runs USING btree (tenant, parent, number) WHERE (parent IS NOT NULL);
CREATE INDEX runs_owned ON corridor.runs USING btree (owner) WHERE (owner IS NOT NULL);
CREATE INDEX shadow_verdicts_by_gate ON corridor.shadow_verdicts USING btree (tenant, tool, gate, at);
CREATE INDEX turns_by_run ON corridor.turns USING btree (run);
CREATE INDEX turns_in_line ON corridor.turns USING btree (lane, state, part, number);
CREATE INDEX writes_by_age ON corridor.writes USING btree (tenant, since) WHERE (since > (0)::double precision);
CREATE TRIGGER context_added AFTER INSERT ON corridor.runs FOR EACH ROW EXECUTE FUNCTION corridor.context_added();
CREATE TRIGGER context_erased AFTER UPDATE OF payload ON corridor.events FOR EACH ROW WHEN (((new.payload IS NULL) AND (new.type = 'run.started'::text))) EXECUTE FUNCTION corridor.context_erased();
CREATE TRIGGER entity_run_ended AFTER UPDATE OF status ON corridor.runs FOR EACH ROW WHEN ((new.status = ANY (ARRAY['done'::text, 'gave_up'::text, 'failed'::text, 'cancelled'::text]))) EXECUTE FUNCTION corridor.entity_run_ended();
CREATE TRIGGER entity_ticket_gone AFTER DELETE ON corridor.entity_tickets FOR EACH ROW EXECUTE FUNCTION corridor.entity_ticket_gone();
CREATE TRIGGER evidence_changed BEFORE UPDATE ON corridor.memory_evidence FOR EACH STATEMENT EXECUTE FUNCTION corridor.evidence_changed();
CREATE TRIGGER index_erased AFTER UPDATE OF payload ON corridor.events FOR EACH ROW WHEN (((new.payload IS NULL) AND (new.type = 'run.started'::text))) EXECUTE FUNCTION corridor.index_erased();
CREATE TRIGGER index_new AFTER DELETE ON corridor.unindexed_runs FOR EACH ROW WHEN (true) EXECUTE FUNCTION corridor.index_new();
CREATE TRIGGER index_woken AFTER UPDATE OF epoch ON corridor.runs FOR EACH ROW WHEN (((old.status <> 'running'::text) AND (new.epoch <> old.epoch))) EXECUTE FUNCTION corridor.index_woken();
CREATE TRIGGER ledger_counted AFTER INSERT ON corridor.ledger FOR EACH ROW WHEN (true) EXECUTE FUNCTION corridor.ledger_counted();
CREATE TRIGGER ledger_uncounted AFTER DELETE ON corridor.ledger FOR EACH ROW WHEN (true) EXECUTE FUNCTION corridor.ledger_uncounted();
CREATE TRIGGER notice_load_on_claim AFTER UPDATE OF owner ON corridor.runs FOR EACH ROW WHEN ((new.owner IS NOT NULL)) EXECUTE FUNCTION corridor.notice_load_on_claim();
CREATE TRIGGER raise_outbox AFTER INSERT OR UPDATE OF wake_at ON corridor.runs FOR EACH ROW EXECUTE FUNCTION corridor.raise_outbox();
CREATE TRIGGER request_opened AFTER INSERT ON corridor.requests FOR EACH ROW EXECUTE FUNCTION corridor.request_opened();
CREATE TRIGGER run_stopped AFTER UPDATE OF status ON corridor.runs FOR EACH ROW WHEN (((new.status = ANY (ARRAY['done'::text, 'gave_up'::text, 'failed'::text, 'cancelled'::text, 'blocked'::text])) AND (new.status <> old.status))) EXECUTE FUNCTION corridor.run_stopped();
ALTER TABLE ONLY corridor.memory_vectors
    ADD CONSTRAINT memory_vectors_fact_fkey FOREIGN KEY (fact) REFERENCES corridor.memory_facts(number) ON DELETE CASCADE;
ALTER TABLE ONLY corridor.outbox
    ADD CONSTRAINT outbox_run_fkey FOREIGN KEY (run) REFERENCES corridor.runs(number) ON DELETE CASCADE;
SET search_path = corridor;
SELECT record_home();
