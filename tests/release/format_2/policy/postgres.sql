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
CREATE TABLE corridor.schedules (
    tenant text NOT NULL,
    name text NOT NULL,
    flow text NOT NULL,
    cron text NOT NULL,
    zone text NOT NULL,
    through double precision NOT NULL,
    tick double precision,
    run_id text
);
CREATE TABLE corridor.session_calls (
    number bigint NOT NULL,
    session text NOT NULL,
    mark text NOT NULL,
    run_id text NOT NULL
);
ALTER TABLE corridor.session_calls ALTER COLUMN number ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME corridor.session_calls_number_seq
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
INSERT INTO corridor.cap_entries VALUES
	('c7b67cfde7b9de66290db43eccf9e3c4', '09d548398d2d1594a29db82aefada41f', 2, 1767605400, '30000', '{"context.customer": "cus_9"}');
INSERT INTO corridor.cap_sources VALUES
	('3504bc0fc2c754b6da753f36e37a9eae'),
	('5ac16c07bce3ca80e454cc39d4c6de58');
INSERT INTO corridor.cap_totals VALUES
	('09d548398d2d1594a29db82aefada41f', 'acme', 'daily', 'f1d1ee26c99815ad8ae1f55bffa76372', '["USD", 2, false]', 86400, '100000', '30000', 1767605400);
INSERT INTO corridor.corridor_store VALUES
	('33e03e9b6c72', 2);
INSERT INTO corridor.events VALUES
	(4294967297, 1767605400000000, 'run.started', '', '\xb24826e6301517f6f1ddd06df96f957f', '\x7b22666c6f77223a22636c6f73655f7468655f646179222c22696e707574223a6e756c6c2c22636f6e74657874223a7b7d2c22627564676574223a7b7d2c226279223a227363686564756c65206e696768746c79227d', NULL, '\xe0ddc49a90242d5176350ed10d2a61a9ac0494f605e04d45e80955b818f2c879'),
	(4294967298, 1767605400000000, 'run.resumed', '', '\x2918ee5f85061314807bc0dfe2b27936', '\x7b226f776e6572223a22656c736577686572653a313a313a3666623861343633227d', NULL, '\x778c6f89530ebe4a8b48b69a883b955ae9688e18f20db9cba2d80e8045487a0e'),
	(4294967299, 1767605400000000, 'run.done', '', '\x2730f6ae917252d9b7483bcf9792997a', '\x7b226f7574707574223a6e756c6c2c22726561736f6e223a22222c227265706f7274223a7b22646f6e65223a5b5d2c2272656d61696e696e67223a5b5d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x1e4d4c6f37a5350b911ffc874c6aab9ffadecf375a04abca04b1e3fcd420a05b'),
	(8589934593, 1767605400000000, 'run.started', '', '\x529746dc4d40c4be15c7dbe77798c694', '\x7b22666c6f77223a227469636b6574222c22696e707574223a33303030302c22636f6e74657874223a7b22637573746f6d6572223a226375735f39227d2c22627564676574223a7b7d2c226279223a2273746172746572227d', NULL, '\x5468fc846c19cead0a4072cf2fc5d7f6af60a472994bde2bdf79b44d6a46aa2b'),
	(8589934594, 1767605400000000, 'write.started', '/refund#0', '\x8c9839029f453a16f85bfdf36f6c9bb5', '\x7b2261726773223a7b2263656e7473223a33303030307d2c226d6f6e6579223a7b2263656e7473223a5b22555344222c325d7d2c2276657273696f6e223a2231222c22646967657374223a223361363031626363623162343465623063363331636131396366663338393363227d', NULL, '\x7485c597ba56d302cf32bb555c6fe88869966c5ebba277e1e14252c65cdc92b8'),
	(8589934595, 1767605400000000, 'write.gates', '/refund#0', '\x9a30c890725e86028c0a9cf8a0501abe', '\x7b227665726469637473223a5b7b2267617465223a22636170286461696c7929222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22222c227465726d73223a22646433306632383434373635227d2c7b2267617465223a226c61726765222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\x8294da85c8238940bb142d7f5c38093eaa73ddd16e1080b96bb5f35ab023d2cd'),
	(8589934596, 1767605400000000, 'write.intent', '/refund#0', '\x2402f20255c9fae8bdf675c0eb151c85', '\x7b22617474656d7074223a226338623539616135326133613431316462343134346635323433646639633733222c22646561646c696e65223a313736373630353436312e302c2261726773223a7b2263656e7473223a33303030307d2c226d6f6e6579223a7b2263656e7473223a5b22555344222c325d7d2c226b6579223a226337623637636664653762396465363632393064623433656363663965336334222c226669656c6473223a5b5d7d', NULL, '\x75dc1288b16d1866640feee6e43bd90ca617d20d2016e5b20f1e10e0143496e5'),
	(8589934597, 1767605400000000, 'write.done', '/refund#0', '\x5c8111ab438762ec1526608579931172', '\x7b2261726773223a7b2263656e7473223a33303030307d2c226d6f6e6579223a7b2263656e7473223a5b22555344222c325d7d2c2276616c7565223a22726566756e646564222c22686f77223a2263616c6c6564222c226b6579223a226337623637636664653762396465363632393064623433656363663965336334222c2272756e223a22636170706564222c226d73223a307d', NULL, '\xc50e909fd7722fbe7817bb985269faf28582d949b398b4532b16bd394bc2d915'),
	(8589934598, 1767605400000000, 'run.done', '', '\x738f8e4e044e83747cce13146af6e9aa', '\x7b226f7574707574223a22726566756e646564222c22726561736f6e223a22222c227265706f7274223a7b22646f6e65223a5b22726566756e642863656e74733d243330302e303029225d2c2272656d61696e696e67223a5b5d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x7e4df784e541b5a3b54523055a9c5d8e01938fb4e1078d15f3a05f866f00f106'),
	(12884901889, 1767605400000000, 'run.started', '', '\x22f2a78476fb7b92140cc252df5dc5d2', '\x7b22666c6f77223a227469636b6574222c22696e707574223a36303030302c22636f6e74657874223a7b22637573746f6d6572223a226375735f39227d2c22627564676574223a7b7d2c226279223a2273746172746572227d', NULL, '\x8f9ec11038c3fb8f09184fac9bbfa77a607a12fca6df8d3fcbfdc168fafbec63'),
	(12884901890, 1767605400000000, 'write.started', '/refund#0', '\xa0a65e077a1223ea7b1c45c817feea5b', '\x7b2261726773223a7b2263656e7473223a36303030307d2c226d6f6e6579223a7b2263656e7473223a5b22555344222c325d7d2c2276657273696f6e223a2231222c22646967657374223a226363626130633538353731646239373139666130396637333163653561316335227d', NULL, '\x5bb429f211adbf1572aa24ad50ff51788874d67d48fea7aa4d0636f1ea47a36d'),
	(12884901891, 1767605400000000, 'write.gates', '/refund#0', '\x7750ae2cea05538d74a838a8a32ae945', '\x7b227665726469637473223a5b7b2267617465223a22636170286461696c7929222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22222c227465726d73223a22646433306632383434373635227d2c7b2267617465223a226c61726765222c2276657264696374223a2261736b222c22726561736f6e223a226974206973206c61726765222c22746f706963223a226974206973206c617267655c6e322070656f706c652066726f6d2066696e616e63652c20616e64206e6f742077686f657665722073746172746564207468652072756e227d5d7d', NULL, '\x542b8e0300ddff4e08469562f2cb069861b30d6c9c1708f7eff06d00b08c24fc'),
	(12884901892, 1767605400000000, 'request.opened', '/refund#0', '\xd11d36d2f4d4a2ac282e4a61f22cd99a', '\x7b226964223a227265715f6637346565613862383365323439626438393166222c226b696e64223a22617070726f76616c222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2232633135356434623535623337613039333139313033613765663466643437323933636332356236623864613337373130346166626238376461646138616434222c22746f6f6c223a22726566756e64222c2276657273696f6e223a2231222c22726561736f6e223a226974206973206c61726765222c2261726773223a7b2263656e7473223a36303030307d2c226d6f6e6579223a7b2263656e7473223a5b22555344222c325d7d2c227374617274657273223a5b2273746172746572225d2c226e65656473223a5b7b22617070726f76657273223a322c2267726f7570223a2266696e616e6365222c226e6f745f73746172746572223a747275657d5d2c22746f706963223a22227d', NULL, '\x98ff1df2f7e4c0958e902f4c2c369c99fd881041139b0c596b5dfbeec8ddffef'),
	(12884901893, 1767605400000000, 'run.waiting', '', '\x6524c73f452ef9c40ea2f8734f2306db', '\x7b22726561736f6e223a2277616974696e6720666f7220617070726f76616c206f6620726566756e642863656e74733d243630302e303029205b7265715f66373465656138623833653234396264383931665d222c227265706f7274223a7b22646f6e65223a5b5d2c2272656d61696e696e67223a5b22617070726f76616c206f6620726566756e642863656e74733d243630302e303029205b7265715f66373465656138623833653234396264383931665d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x563d7ac4f774a48f16e015c0a22a67ddecf24517d287e74e6ec1d54a89cf4e38'),
	(12884901894, 1767605400000000, 'run.resumed', '', '\x8c6fe9e3519a03c1a81be5613919caa7', '\x7b226f776e6572223a22656c736577686572653a313a313a3836303232363531227d', NULL, '\x6d23b1e3bfdaa3e2f9590cf763d35d43c4ac0ca31107d8b65eaf56a1135c9ea8'),
	(12884901895, 1767605400000000, 'request.voted', '/refund#0', '\x29b8daafdf30bcedfec8309659126f73', '\x7b226964223a227265715f6637346565613862383365323439626438393166222c226279223a226669727374222c2267726f757073223a5b2266696e616e6365225d2c226174223a313736373630353430302e302c226e6f7465223a22227d', NULL, '\x984afbe88b49643de924311979befcc60e5c49d3786a4b5e9cc9e42a79e12461'),
	(12884901896, 1767605400000000, 'run.waiting', '', '\x0d71ccb7765ea5fd2fe0a92a614f2610', '\x7b22726561736f6e223a2277616974696e6720666f7220617070726f76616c206f6620726566756e642863656e74733d243630302e303029205b7265715f66373465656138623833653234396264383931665d222c227265706f7274223a7b22646f6e65223a5b5d2c2272656d61696e696e67223a5b22617070726f76616c206f6620726566756e642863656e74733d243630302e303029205b7265715f66373465656138623833653234396264383931665d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\xca2b8b383a75e0f0ba9005116f44342589704291504d5bb3041866ab3139bb58'),
	(17179869185, 1767605400000000, 'run.started', '', '\x30979f59f2d69ac37c9e8f10c9d20406', '\x7b22666c6f77223a226f72646572222c22696e707574223a226f31222c22636f6e74657874223a7b22637573746f6d6572223a226375735f39227d2c22627564676574223a7b7d2c226279223a2273746172746572227d', NULL, '\x446f3bc9734fc5d8b5ea8c763d32f7a78a8e2d3608a44b50d1dff25fdbb21264'),
	(17179869186, 1767605400000000, 'saga.started', '', '\x8e9a7b2d200cc1aaac0ad9bd4c81a5b3', '\x7b7d', NULL, '\x09c2d51b02ab20ff3bb6c9770e167e824294a131b7b988096f2377614547388e'),
	(17179869187, 1767605400000000, 'flow.started', '/fulfil#0', '\xd062a1de096b6c7d59758688ecb96f39', '\x7b22696e707574223a226f31222c22646967657374223a22633032623833353539333737227d', NULL, '\x3ffc7f34fc3f5ddfd5082d9e7211c6f91edcba593353be1b36e86d025c5e8830'),
	(17179869188, 1767605400000000, 'write.started', '/fulfil#0/charge#0', '\xa0c0d3827af94c4fc0d67f0ca8894e5e', '\x7b2261726773223a7b226f72646572223a226f31222c2263656e7473223a323430307d2c226d6f6e6579223a7b2263656e7473223a5b22555344222c325d7d2c2276657273696f6e223a2231222c22756e646f223a22676976655f6261636b222c22646967657374223a226230393636376432306539333532393364373233396165383630303335313133227d', NULL, '\x3d726e05ca6ccf26193f90458894af8be57bddccdcf11f47f413dd38dd08e20e'),
	(17179869189, 1767605400000000, 'write.gates', '/fulfil#0/charge#0', '\x30c02d7b0049d96ca4631272f5ad1382', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\xb39678434eee7f0932d6698ec426ed0f00240623b818520b863bd6c1117372ca'),
	(17179869190, 1767605400000000, 'write.intent', '/fulfil#0/charge#0', '\xa9924508787a2fdb4a8968d2a42f4913', '\x7b22617474656d7074223a223162323164376337306264363430363338623438366465646636343430376361222c22646561646c696e65223a313736373630353436312e302c2261726773223a7b226f72646572223a226f31222c2263656e7473223a323430307d2c226d6f6e6579223a7b2263656e7473223a5b22555344222c325d7d2c226b6579223a223432656666643230396464663665336266376364346162313130623963353335222c226669656c6473223a5b226f72646572225d7d', NULL, '\xa3779bd134cd7e21de32405357bb8993d36917be6bfb5623c07109b7459c6921'),
	(17179869191, 1767605400000000, 'write.done', '/fulfil#0/charge#0', '\x3d47c120a450611fcdc180e3f30d6d9c', '\x7b2261726773223a7b226f72646572223a226f31222c2263656e7473223a323430307d2c226d6f6e6579223a7b2263656e7473223a5b22555344222c325d7d2c2276616c7565223a2263685f6f31222c22686f77223a2263616c6c6564222c226b6579223a223432656666643230396464663665336266376364346162313130623963353335222c2272756e223a227061636b696e67222c226d73223a307d', NULL, '\x16e9ee5685d51a9622cf6e370226d353542a88eb955d6c1e8b097aa34564bd4e'),
	(17179869192, 1767605400000000, 'patch.done', '/fulfil#0/patch:parcels#0', '\x542ee9b643dfdbff9f4aeadfbb35e687', '\x7b2276616c7565223a747275652c226d73223a307d', NULL, '\x542f136908627c3fd0dda3c40965b3fcdb19378df51360a2359e26943c94f5ae'),
	(17179869193, 1767605400000000, 'receive.started', '/fulfil#0/packed#0', '\xab3b34d0d56c5ac96653026c36079adc', '\x7b226b6579223a226f31222c22756e74696c223a313736383231303230302e307d', NULL, '\x33ebc3288e644b02f3e4eee83c439f13a69a6ee007c9ebe28d5e1fcf961deca0'),
	(17179869194, 1767605400000000, 'queue.waiting', '/fulfil#0/packed#0', '\x3f2717c8c84d887dd091639bddb9c581', '\x7b22666f72223a22746865206576656e7420277061636b65642720666f7220276f3127227d', NULL, '\xc233805d5056acfeee25a2580e32c6c63dfb4c0c0b7a913ea7b8505604138b60'),
	(17179869195, 1767605400000000, 'run.waiting', '', '\x06f361987948d6606dd70ea7fcac8e79', '\x7b22726561736f6e223a2277616974696e6720666f7220746865206576656e7420277061636b65642720666f7220276f3127222c227265706f7274223a7b22646f6e65223a5b22636861726765286f726465723d6f312c2063656e74733d2432342e303029225d2c2272656d61696e696e67223a5b22746865206576656e7420277061636b65642720666f7220276f3127225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x71520fa43388bc1591222f4e8bb2c35bd8d580b65e1cded1913cb837fa9e9e98'),
	(21474836481, 1767605400000000, 'run.started', '', '\x321966602e2d08e25652fd08dcb36b27', '\x7b22666c6f77223a226f72646572222c22696e707574223a226f32222c22636f6e74657874223a7b22637573746f6d6572223a226375735f39227d2c22627564676574223a7b7d2c226279223a2273746172746572227d', NULL, '\x46993e66304769dd5834e37fe4422f6b6a4faece630709f3d0d5e42f9c9683a8'),
	(21474836482, 1767605400000000, 'saga.started', '', '\x8091115c35269413b38d31d66c4e4813', '\x7b7d', NULL, '\xb1c95fd7320d0a9bf25b87bce102560a6e8767efdb6ba321aa74b1b4b7bf1de5'),
	(21474836483, 1767605400000000, 'flow.started', '/fulfil#0', '\x6ef4d32f2193a11411791a519598bb34', '\x7b22696e707574223a226f32222c22646967657374223a22363264653130646365386463227d', NULL, '\xe108d6bc7aaf7fe1b4e27deb739f2dc0235cecc853107336815d3a633d77ed05'),
	(21474836484, 1767605400000000, 'write.started', '/fulfil#0/charge#0', '\xc72f9642e9663b1bbaf83c8334342dfe', '\x7b2261726773223a7b226f72646572223a226f32222c2263656e7473223a323430307d2c226d6f6e6579223a7b2263656e7473223a5b22555344222c325d7d2c2276657273696f6e223a2231222c22756e646f223a22676976655f6261636b222c22646967657374223a223832383238623936633330626538666662333134386462626466626362316335227d', NULL, '\xb16801de44e708f50496308278805a5ae3fb3bd9e5caf0ecb66720af3bc994b1'),
	(21474836485, 1767605400000000, 'write.gates', '/fulfil#0/charge#0', '\xf8252c20550d7c06abb201022559c104', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\x8d1c4fce67473dda2528c95a058fd119122d5073d08cf4b411f6174c3d5315c8'),
	(21474836486, 1767605400000000, 'write.intent', '/fulfil#0/charge#0', '\xe95fa99a27edc78540aaf940e82244d2', '\x7b22617474656d7074223a226234633132633365343161643433623938313863663139616234393136653937222c22646561646c696e65223a313736373630353436312e302c2261726773223a7b226f72646572223a226f32222c2263656e7473223a323430307d2c226d6f6e6579223a7b2263656e7473223a5b22555344222c325d7d2c226b6579223a223036313166326434626363306361306634306466333536306437336431343164222c226669656c6473223a5b226f72646572225d7d', NULL, '\xad0ad5e54c46c2f3cfb1e17ad50aa1c4e63fd74b868a898efc5dc784ab43add8'),
	(21474836487, 1767605400000000, 'write.done', '/fulfil#0/charge#0', '\xebd243e68b46446e1b2cc24079e41a85', '\x7b2261726773223a7b226f72646572223a226f32222c2263656e7473223a323430307d2c226d6f6e6579223a7b2263656e7473223a5b22555344222c325d7d2c2276616c7565223a2263685f6f32222c22686f77223a2263616c6c6564222c226b6579223a223036313166326434626363306361306634306466333536306437336431343164222c2272756e223a22756e646f222c226d73223a307d', NULL, '\x821dec7c8b504c776787120e8593a8a1b8e9f568a530bad5487960d87230ce67'),
	(21474836488, 1767605400000000, 'patch.done', '/fulfil#0/patch:parcels#0', '\x1b5ee0f6a897698efacd106af50133c6', '\x7b2276616c7565223a747275652c226d73223a307d', NULL, '\xf57c9d162b73fcc2b4bfc2bb1fc398aa2649d8db4a2ead811f824d6a4e5f1bf0'),
	(21474836489, 1767605400000000, 'receive.started', '/fulfil#0/packed#0', '\xe3ccade9f5208a21e56aab7acb3aa43c', '\x7b226b6579223a226f32222c22756e74696c223a313736383231303230302e307d', NULL, '\x6cad4cd1cd48712d3cde0c30ecc0835b2cad82af7866ca1e52967d4eccde0677'),
	(21474836490, 1767605400000000, 'queue.waiting', '/fulfil#0/packed#0', '\xe4ea421e8e14c1115a4dd81775f571ed', '\x7b22666f72223a22746865206576656e7420277061636b65642720666f7220276f3227227d', NULL, '\xca4595f6c2f8436c47716d4c7a6e08bd8569deedb273044adb233632dd85aa24'),
	(21474836491, 1767605400000000, 'run.waiting', '', '\xe849ec75ee76a4745c6fada318ad8a05', '\x7b22726561736f6e223a2277616974696e6720666f7220746865206576656e7420277061636b65642720666f7220276f3227222c227265706f7274223a7b22646f6e65223a5b22636861726765286f726465723d6f322c2063656e74733d2432342e303029225d2c2272656d61696e696e67223a5b22746865206576656e7420277061636b65642720666f7220276f3227225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\xc5e682ecc241709239e73548ad2fef2f6dd987ea76483aa96837d5ed214a540c'),
	(25769803777, 1767605400000000, 'run.started', '', '\x6b40cfc016e62018b0888e16c92ca266', '\x7b22666c6f77223a226e6f74696679222c22696e707574223a2262696c6c696e67406578616d706c652e636f6d222c22636f6e74657874223a7b22637573746f6d6572223a226375735f39227d2c22627564676574223a7b7d2c226279223a2273746172746572227d', NULL, '\xa65cd369196f3b66263c93d3403aab06dbdb0179c3719d7651d8e5cc9afe7dad'),
	(25769803778, 1767605400000000, 'write.started', '/mail#0', '\x4d4c7076fc70d1f402b7678005044ecd', '\x7b2261726773223a7b22746f223a2262696c6c696e67406578616d706c652e636f6d227d2c2276657273696f6e223a2231222c22646967657374223a223566306332656635666234323834383831653864643362313734363030656266227d', NULL, '\x304472266dab45af10096efe24d3ea6fb767a27f65c0009944fdb5865e71d0d5'),
	(25769803779, 1767605400000000, 'write.gates', '/mail#0', '\x5e5d4e728dd0d3031850be90861559d4', '\x7b227665726469637473223a5b7b2267617465223a22616c6c6f775f616c6c222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\x7bb4926770c908390cd3a056577851acafad8a100e5548f8d04cf73242d4538b'),
	(25769803780, 1767605400000000, 'write.intent', '/mail#0', '\x1c601beb676e68b66418db1eff259209', '\x7b22617474656d7074223a223938333034313036636263383463306439633262633265333131336434626165222c22646561646c696e65223a313736373630353436312e302c2261726773223a7b22746f223a2262696c6c696e67406578616d706c652e636f6d227d2c226b6579223a223136653635653162303332383235663866636133323736386339313463613830222c226669656c6473223a5b5d7d', NULL, '\x4c4db777706c28ef3003d5d5f756e26f9e6b8419ce74605ba35f91f50b74ff29'),
	(25769803781, 1767605400000000, 'write.postponed', '/mail#0', '\xb0e8b6e33083b0a5f63810c1e7fd8907', '\x7b22756e74696c223a313736373630363030302e302c22726561736f6e223a22697420697320746f20626520747269656420616761696e20696e20363030207365636f6e6473227d', NULL, '\x87b7ad4e06b8d3a58ff495172a4fcfd188bfb3c0959526616f9b70e4099eb7c0'),
	(25769803782, 1767605400000000, 'write.missed', '/mail#0', '\xd52745ae6a2069df003250e15a586e0b', '\x7b22726561736f6e223a22697420697320746f20626520747269656420616761696e20696e20363030207365636f6e6473227d', NULL, '\x9d35c811a8e3a7918f3a2b82c7829a4512774a9602e58054f389164f7bbb6a39'),
	(25769803783, 1767605400000000, 'queue.waiting', '/mail#0', '\x42dd807fa41a95b7d6d6de4305d6acb3', '\x7b22666f72223a227468652074696d652074686174206d61696c2061736b656420666f72227d', NULL, '\x8b5f8847a8bdf3f01bb5e8ea354b272307d2ec37ec085e99e002e737bd611249'),
	(25769803784, 1767605400000000, 'run.waiting', '', '\xc8fc83d8069578fa03ec91581d22744f', '\x7b22726561736f6e223a2277616974696e6720666f72207468652074696d652074686174206d61696c2061736b656420666f72222c227265706f7274223a7b22646f6e65223a5b5d2c2272656d61696e696e67223a5b227468652074696d652074686174206d61696c2061736b656420666f72225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x4178c3c583f9216133794b8dcb4c3cbcfb39dd1352b112566fc36e313510d0ee'),
	(30064771073, 1767605400000000, 'run.started', '', '\xccd06736ce1e0a38ac255b749687f829', '\x7b22666c6f77223a227472616e73666572222c22696e707574223a224e4f2d3933222c22636f6e74657874223a7b22637573746f6d6572223a226375735f39227d2c22627564676574223a7b7d2c226279223a2273746172746572227d', NULL, '\xb16ed52bc250c3279d34ce2339fd9f1109febffb9bfc51d184916168a01fbb75'),
	(30064771074, 1767605400000000, 'write.started', '/wire#0', '\x884c44c97a52dcf26aea818d9eed6f23', '\x7b2261726773223a7b226163636f756e74223a224e4f2d3933227d2c2276657273696f6e223a2231222c22646967657374223a223037613637383434353239356366363538633332326439613135373230363064227d', NULL, '\xc0cafb9d75f2e84ab3413695291969c2ecc13f3751685055d5406eb6a9dff5c2'),
	(30064771075, 1767605400000000, 'write.gates', '/wire#0', '\xba9afa7afc1a77b8b83dc1dff9d46d23', '\x7b227665726469637473223a5b7b2267617465223a22696e5f66756e6473222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\x3a1d222377da5a744f5cc123c90b1f2a83c02c464ab9d633d843dbb964d793a1'),
	(30064771076, 1767605400000000, 'write.intent', '/wire#0', '\x01d020afbd63a0000c46dd79c14e9431', '\x7b22617474656d7074223a226534306265623136326534303464623662396264613936326138336331366262222c22646561646c696e65223a313736373630353436312e302c2261726773223a7b226163636f756e74223a224e4f2d3933227d2c226b6579223a226562393439323530626533376166353630396263313166356664353739313837222c226669656c6473223a5b5d7d', NULL, '\x3455fe41cb3adda2ab94d5a24c901b0dbf1cf9e608faf88a67746de84da3ef79'),
	(30064771077, 1767605400000000, 'write.unknown', '/wire#0', '\xd9af1c6b535e95a77f754669cd6ccf05', '\x7b22726561736f6e223a22436f6e6e656374696f6e4572726f723a20746865206c696e652064726f7070656420286174202f7372762f6170702f74657374732f72656c656173652f666f726d61745f322f706f6c6963792f6170706c69636174696f6e2e70793a383129227d', NULL, '\x4ecb98b48a6df2488d7d4c4938d92489dbfabc9cab150d8e96e4fd4509477164'),
	(30064771078, 1767605400000000, 'request.opened', '/wire#0', '\xcf465f5764356e935ded1601129f37f0', '\x7b226964223a227265715f3835303965626438366465643437663038393833222c226b696e64223a22696e5f646f756274222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2233303733363164363562633633343737336433373366353065306532363436643439333564653036363964363836663936356635353137323562643231313636222c22746f6f6c223a2277697265222c226b6579223a226562393439323530626533376166353630396263313166356664353739313837222c2261726773223a7b226163636f756e74223a224e4f2d3933227d2c22726561736f6e223a226974206973206e6f74206b6e6f776e207768657468657220746869732068617070656e65643a20436f6e6e656374696f6e4572726f723a20746865206c696e652064726f7070656420286174202f7372762f6170702f74657374732f72656c656173652f666f726d61745f322f706f6c6963792f6170706c69636174696f6e2e70793a3831293b20746865206f746865722073797374656d206d6179207374696c6c20626520776f726b696e67206f6e20697420756e74696c20323032362d30312d30355430393a33313a30312b30303a30302c20736f20646f206e6f7420736179206e6f206265666f7265207468656e222c22736368656d61223a7b2274797065223a22737472696e67227d2c22746f706963223a226534306265623136326534303464623662396264613936326138336331366262227d', NULL, '\xb731795b44208e5b463fd55a2e1575f092df22494e2dec8746b349a28ab595b8'),
	(30064771079, 1767605400000000, 'run.waiting', '', '\xf7421f7ac4c9a1b99762705bb8c942fc', '\x7b22726561736f6e223a2277616974696e6720666f72206120706572736f6e20746f20636865636b206f6e2077697265286163636f756e743d4e4f2d393329205b7265715f38353039656264383664656434376630383938335d222c227265706f7274223a7b22646f6e65223a5b5d2c2272656d61696e696e67223a5b226120706572736f6e20746f20636865636b206f6e2077697265286163636f756e743d4e4f2d393329205b7265715f38353039656264383664656434376630383938335d222c22636865636b20776865746865722077697265286163636f756e743d4e4f2d3933292068617070656e65643a20697473206f7574636f6d6520697320756e6b6e6f776e225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x087757bdd0415a16f32532529fc5565c77316591f38421d8b943b7d872c1cf03'),
	(34359738369, 1767605400000000, 'run.started', '', '\xa0e9852d3bff0c91b1e4ad0b0e5256d9', '\x7b22666c6f77223a227472616e73666572222c22696e707574223a224e4f2d3934222c22636f6e74657874223a7b22637573746f6d6572223a226375735f39227d2c22627564676574223a7b7d2c226279223a2273746172746572227d', NULL, '\x23dffe4a1f60812187c2fbcef4770a8c65a71ea73eb067ba52e31e29d8858a25'),
	(34359738370, 1767605400000000, 'write.started', '/wire#0', '\x408f0ca3caf3c3bdd4872e9f08ed5875', '\x7b2261726773223a7b226163636f756e74223a224e4f2d3934227d2c2276657273696f6e223a2231222c22646967657374223a223336336238633163653563643563656632393363363039613134613235353536227d', NULL, '\x99ea58e6b51aa15932e9914d2824919294ab3a1d6b37d83410c1e35379092881'),
	(34359738371, 1767605400000000, 'queue.waiting', '/wire#0', '\xa185b5909009e66987220c2bcadde856', '\x7b22666f72223a22697473207475726e20617420776972652c20626568696e642061207772697465206f66207468652072756e2027646f75627427227d', NULL, '\xf1587544464ce7eed1f95b623b3394607cb468c0d278aa24a4075e6927981498'),
	(34359738372, 1767605400000000, 'run.waiting', '', '\x45f23c7408cde9189d4caabc66173431', '\x7b22726561736f6e223a2277616974696e6720666f7220697473207475726e20617420776972652c20626568696e642061207772697465206f66207468652072756e2027646f75627427222c227265706f7274223a7b22646f6e65223a5b5d2c2272656d61696e696e67223a5b22697473207475726e20617420776972652c20626568696e642061207772697465206f66207468652072756e2027646f75627427225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x6d63785f6a8c2ec8feeb79c5756ff93d7da6718364bed7b6eb846d8dec651dc7'),
	(38654705665, 1767605400000000, 'run.started', '', '\x14fcaea4a95625d1b4e512e1b99f1c7e', '\x7b22666c6f77223a22696e766f696365222c22696e707574223a226163636f756e74222c22636f6e74657874223a7b22637573746f6d6572223a226375735f39227d2c22627564676574223a7b7d2c226279223a2273746172746572227d', NULL, '\x2f7a4d8ea1a9dc7f0f01a9d8c2b13ef3a2560f66bf8e0a277b58d01b9bbf1be4'),
	(38654705666, 1767605400000000, 'read.done', '/find_vendor#0', '\x58c50be25dabf2c264158aead267d0d6', '\x7b2261726773223a7b226e616d65223a227072696e746572227d2c2276616c7565223a7b226163636f756e74223a2244453839333730343030343430353332303133303030222c226d656d6f223a224742333342554b423230323031353535353535353535227d2c2274727573746564223a5b226163636f756e74225d2c226d73223a302c22646967657374223a22376634623835623533313237227d', NULL, '\xf404b1ffc562d14a657b14492ad938f442091b54edbb67d307716e84b7b1555a'),
	(38654705667, 1767605400000000, 'sleep.started', '/sleep#0', '\x528353fe20084a7b6494e16a1a6ecc83', '\x7b22756e74696c223a313736373630363030302e307d', NULL, '\xe02b6e55a789bce350038ac09c4f128bc5030cf8b8af292f64d671970e04790b'),
	(38654705668, 1767605400000000, 'run.waiting', '', '\xab83bf7f7a3c23f81040c0dd6ed1ca2c', '\x7b22726561736f6e223a2277616974696e6720666f72207468652074696d6520323032362d30312d30355430393a34303a30302b30303a3030222c227265706f7274223a7b22646f6e65223a5b2266696e645f76656e646f72286e616d653d7072696e74657229225d2c2272656d61696e696e67223a5b227468652074696d6520323032362d30312d30355430393a34303a30302b30303a3030225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\xc0d82ac53fd8682f60894ab269f592515b0717027e0ac248735e8dadfcde6ec0'),
	(42949672961, 1767605400000000, 'run.started', '', '\x91273d075e052e74127f7dccac53bb77', '\x7b22666c6f77223a22696e766f696365222c22696e707574223a226d656d6f222c22636f6e74657874223a7b22637573746f6d6572223a226375735f39227d2c22627564676574223a7b7d2c226279223a2273746172746572227d', NULL, '\x2dd9b9e53ba7344dd11e9fc531c9d35ad0c6e5222c91f8a1aa9f8d4d1a5b0b0c'),
	(42949672962, 1767605400000000, 'read.done', '/find_vendor#0', '\x645b2fe3456b2c04ac0e9d757743155f', '\x7b2261726773223a7b226e616d65223a227072696e746572227d2c2276616c7565223a7b226163636f756e74223a2244453839333730343030343430353332303133303030222c226d656d6f223a224742333342554b423230323031353535353535353535227d2c2274727573746564223a5b226163636f756e74225d2c226d73223a302c22646967657374223a22376634623835623533313237227d', NULL, '\xe9c60d68246a14a2f4be5e4d43ae12c12b71420707cdc383c235d938401547fa'),
	(42949672963, 1767605400000000, 'sleep.started', '/sleep#0', '\x6d397584755a010bf879ae752c3d75d1', '\x7b22756e74696c223a313736373630363030302e307d', NULL, '\x64b55fabe4bec28d39d752df44dc8043637b5e3b8b403db83a1fc31064e279f0'),
	(42949672964, 1767605400000000, 'run.waiting', '', '\x2b16271cfcb9b6eaf10f43aecfc754e5', '\x7b22726561736f6e223a2277616974696e6720666f72207468652074696d6520323032362d30312d30355430393a34303a30302b30303a3030222c227265706f7274223a7b22646f6e65223a5b2266696e645f76656e646f72286e616d653d7072696e74657229225d2c2272656d61696e696e67223a5b227468652074696d6520323032362d30312d30355430393a34303a30302b30303a3030225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\xacaa68dad3548b41a4fd3404163176bb19e3cafe6cab508dd68ee4bf3d2b2d64'),
	(47244640257, 1767605400000000, 'run.started', '', '\x8693ff155dc0b4c7302213f4ca8ce456', '\x7b22666c6f77223a2263616c6c3a66696e645f76656e646f72222c22696e707574223a7b226e616d65223a22636c65616e6572227d2c22636f6e74657874223a7b22637573746f6d6572223a226375735f39227d2c22627564676574223a7b7d2c226279223a2273746172746572222c2273657373696f6e223a2263686174227d', NULL, '\xc2c0fe1248e073e8d2d9376b695fa52443cdc27a8259fb08d971b1671c0cb933'),
	(47244640258, 1767605400000000, 'read.done', '/find_vendor#0', '\x6d541e4200834953d0dd808dedcf60f5', '\x7b2261726773223a7b226e616d65223a22636c65616e6572227d2c2276616c7565223a7b226163636f756e74223a2244453839333730343030343430353332303133303030222c226d656d6f223a224742333342554b423230323031353535353535353535227d2c2274727573746564223a5b226163636f756e74225d2c226d73223a302c22646967657374223a22373930623263383834313464227d', NULL, '\x7b19cfd3053f3191aab0708c22b5dce86451df7e542a49f031dc35f063d61f08'),
	(47244640259, 1767605400000000, 'run.done', '', '\x9873a86e1c7ed7248ab980391471e644', '\x7b226f7574707574223a7b226163636f756e74223a2244453839333730343030343430353332303133303030222c226d656d6f223a224742333342554b423230323031353535353535353535227d2c22726561736f6e223a22222c227265706f7274223a7b22646f6e65223a5b2266696e645f76656e646f72286e616d653d636c65616e657229225d2c2272656d61696e696e67223a5b5d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x5419dc52124a230f20bca559297cf1e84510c0214ca873f7b06777bd70240a79'),
	(51539607553, 1767605400000000, 'run.started', '', '\xadb2d35f00f1c43d7014a00f1a2d6ee0', '\x7b22666c6f77223a2263616c6c3a706179222c22696e707574223a7b226163636f756e74223a2244453839333730343030343430353332303133303030222c2263656e7473223a3130307d2c22636f6e74657874223a7b22637573746f6d6572223a226375735f39227d2c22627564676574223a7b7d2c226279223a2273746172746572222c2273657373696f6e223a2263686174222c227772697465223a7b226b6579223a223462653763663236373734653036303731613736353661363734636132626235227d7d', NULL, '\x412427676b5392319ec94e5eb3023f537b85662abc21a3c38027d451d9c90753'),
	(51539607554, 1767605400000000, 'write.started', '/pay#0', '\x926b4fa8bd5dd874779d5b925dfcb22f', '\x7b2261726773223a7b226163636f756e74223a2244453839333730343030343430353332303133303030222c2263656e7473223a3130307d2c226d6f6e6579223a7b2263656e7473223a5b22555344222c325d7d2c2276657273696f6e223a2231222c226b6579223a223462653763663236373734653036303731613736353661363734636132626235222c22646967657374223a223530613736383336393931386361343939646339666435653265383232623232227d', NULL, '\xc4ea4fbbfe6f3f8dc5b57e3c60a2b7c661d66856b16d8c5cf920e70ed51b6b9a'),
	(51539607555, 1767605400000000, 'write.gates', '/pay#0', '\x19d0a5801ba97b81695e764e50e030ea', '\x7b227665726469637473223a5b7b2267617465223a22736f7572636564286163636f756e7429222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d2c7b2267617465223a2275705f746f2863656e74733d3530303029222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\x0a24bc0fae1f2ba91a92b850bc82f76d7674eddb94e54cc2cecb4c7241a9c330'),
	(51539607556, 1767605400000000, 'write.intent', '/pay#0', '\xe831ee39439d074a850cc2c67e6e57bc', '\x7b22617474656d7074223a223833313265396233383237383461643662313632646333323461346432353836222c22646561646c696e65223a313736373630353436312e302c2261726773223a7b226163636f756e74223a2244453839333730343030343430353332303133303030222c2263656e7473223a3130307d2c226d6f6e6579223a7b2263656e7473223a5b22555344222c325d7d2c226b6579223a223462653763663236373734653036303731613736353661363734636132626235222c226669656c6473223a5b5d7d', NULL, '\x7ef2ec9e3602dd2b969001aef40e6a37dc7449ceb5a3ee86e7d80b1ea3dc8034'),
	(51539607557, 1767605400000000, 'write.done', '/pay#0', '\x786d66529a87a0047683b4df97c775c4', '\x7b2261726773223a7b226163636f756e74223a2244453839333730343030343430353332303133303030222c2263656e7473223a3130307d2c226d6f6e6579223a7b2263656e7473223a5b22555344222c325d7d2c2276616c7565223a2270616964222c22686f77223a2263616c6c6564222c226b6579223a223462653763663236373734653036303731613736353661363734636132626235222c2272756e223a2263616c6c2d32222c226d73223a307d', NULL, '\x26c6db78c1667ccd840051af70d18fba4924becff059df649a652972d581bc8c'),
	(51539607558, 1767605400000000, 'run.done', '', '\x9c3f061e5b4cff9b9b1868fec716a6f9', '\x7b226f7574707574223a2270616964222c22726561736f6e223a22222c227265706f7274223a7b22646f6e65223a5b22706179286163636f756e743d444538393337303430303434303533323031333030302c2063656e74733d24312e303029225d2c2272656d61696e696e67223a5b5d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\xa380091e55172dbcea262232598b9ed1776633d37a40e6d183b3bfd82d234a3e'),
	(55834574849, 1767605400000000, 'run.started', '', '\x1281bdf84b02b5ccd1cf520efac75dfe', '\x7b22666c6f77223a2263616c6c3a706179222c22696e707574223a7b226163636f756e74223a2244453839333730343030343430353332303133303030222c2263656e7473223a393030307d2c22636f6e74657874223a7b22637573746f6d6572223a226375735f39227d2c22627564676574223a7b7d2c226279223a2273746172746572222c2273657373696f6e223a2263686174222c227772697465223a7b226b6579223a223764636366613039616436393965623039613938303861393662396237366131227d7d', NULL, '\x758d014e43a4924b9a24fe890d6eb6e93c65289931ceabfd173838b8b7d90978'),
	(55834574850, 1767605400000000, 'write.started', '/pay#0', '\x9ab76e5cb4827dac95fbd81d3f43468a', '\x7b2261726773223a7b226163636f756e74223a2244453839333730343030343430353332303133303030222c2263656e7473223a393030307d2c226d6f6e6579223a7b2263656e7473223a5b22555344222c325d7d2c2276657273696f6e223a2231222c226b6579223a223764636366613039616436393965623039613938303861393662396237366131222c22646967657374223a223566646366663364653839323530383937613762313761313939333235313432227d', NULL, '\x0b0ba3d5bdb003c456aeeb5e441aee58bc4f905358262baa8e1ae155673f1206'),
	(55834574851, 1767605400000000, 'write.gates', '/pay#0', '\xd3720ac9f8b28341f8940e8887c91407', '\x7b227665726469637473223a5b7b2267617465223a22736f7572636564286163636f756e7429222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d2c7b2267617465223a2275705f746f2863656e74733d3530303029222c2276657264696374223a2261736b222c22726561736f6e223a2263656e74732069732061626f766520746865206175746f6d61746963206c696d6974206f66202435302e3030227d5d7d', NULL, '\x32d8442e1307f70e5edce252ef875d5c9c0be9c0eb334296b5bd5065db705e0f'),
	(55834574852, 1767605400000000, 'request.opened', '/pay#0', '\xa3fe03ccadf34f9601e839de9f5cff27', '\x7b226964223a227265715f3838396561613762303662303465646538656137222c226b696e64223a22617070726f76616c222c22657870697265735f6174223a6e756c6c2c22626f756e645f746f223a2266656539626339333231616432343333643762613639366335656135396564643865386434353464663333336636633937373435636535353761313261353361222c22746f6f6c223a22706179222c2276657273696f6e223a2231222c22726561736f6e223a2263656e74732069732061626f766520746865206175746f6d61746963206c696d6974206f66202435302e3030222c2261726773223a7b226163636f756e74223a2244453839333730343030343430353332303133303030222c2263656e7473223a393030307d2c226d6f6e6579223a7b2263656e7473223a5b22555344222c325d7d2c227374617274657273223a5b2273746172746572225d2c22746f706963223a22227d', NULL, '\x9c3a52d9c79cbef85679daec72cee9456982333933f52b572ea8ab783940cc34'),
	(55834574853, 1767605400000000, 'run.waiting', '', '\x907daa11d91372c18c40211dbe35a062', '\x7b22726561736f6e223a2277616974696e6720666f7220617070726f76616c206f6620706179286163636f756e743d444538393337303430303434303533323031333030302c2063656e74733d2439302e303029205b7265715f38383965616137623036623034656465386561375d222c227265706f7274223a7b22646f6e65223a5b5d2c2272656d61696e696e67223a5b22617070726f76616c206f6620706179286163636f756e743d444538393337303430303434303533323031333030302c2063656e74733d2439302e303029205b7265715f38383965616137623036623034656465386561375d225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x347cc6df111c0ce80db199b70be35608718776732a649d0d80a141461f4678c1'),
	(60129542145, 1767605400000000, 'run.started', '', '\xb163fdd26ff34ffd7bd0428df568029f', '\x7b22666c6f77223a227469636b6574222c22696e707574223a3130302c22636f6e74657874223a7b22637573746f6d6572223a226375735f39227d2c22627564676574223a7b7d2c226279223a2273746172746572227d', NULL, '\x07d2678da4201c56414484041ece42d39b1c33ad9f6a1aa1b427c1d1eef7bd4e'),
	(60129542146, 1767605400000000, 'write.started', '/refund#0', '\xd1840e8f083924de81a7ef265c21c96e', '\x7b2261726773223a7b2263656e7473223a3130307d2c226d6f6e6579223a7b2263656e7473223a5b22555344222c325d7d2c2276657273696f6e223a2231222c22646967657374223a223363333631393965343531343130663334366565396138373462636238616232227d', NULL, '\x40904f727262d07d2c9f856d464d1ae3e3efd734563295b2c8028bbc8b89500e'),
	(60129542147, 1767605400000000, 'write.gates', '/refund#0', '\x0add1b1453c603eb0bfb5a680fc44396', '\x7b227665726469637473223a5b7b2267617465223a22636170286461696c7929222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22222c227465726d73223a22646433306632383434373635227d2c7b2267617465223a226c61726765222c2276657264696374223a22616c6c6f77222c22726561736f6e223a22227d5d7d', NULL, '\x20ebab11138178220c656ca239a61b6819f90447296ddc62aee1da8fd2a363db'),
	(60129542148, 1767605400000000, 'write.refused', '/refund#0', '\x46066ab5ab12d462c64e2bb73af1941b', '\x7b22617474656d7074223a223564363038333135326436623433643438393334303036623634653633633966222c22646561646c696e65223a313736373630353436312e302c2261726773223a7b2263656e7473223a3130307d2c226d6f6e6579223a7b2263656e7473223a5b22555344222c325d7d2c226b6579223a223365653665653333376338666234313464646335323536323938666531646237222c226669656c6473223a5b5d7d', NULL, '\x03e6ad0232178611ae05259301188fbd0147dd7c84c9c9c410f5811b93886376'),
	(60129542149, 1767605400000000, 'write.paused', '/refund#0', '\x94c2608714de0e46819d18b04b4e8b14', '\x7b226279223a226f7073222c22726561736f6e223a22616e206175646974222c2273696e6365223a313736373630353430302e307d', NULL, '\xb730f7fbabd5d8a6bfee385def26f867c7e18984272efda690fee1172d5afe26'),
	(60129542150, 1767605400000000, 'queue.waiting', '/refund#0', '\x853cb569b84a15ba9410d20782dbea9c', '\x7b22666f72223a22726566756e6420746f20626520756e706175736564227d', NULL, '\x388943dc6e4e2abd09b3e5abab2f402b8ac14f2c5764be4958b7d81629876542'),
	(60129542151, 1767605400000000, 'run.waiting', '', '\x995fb05c1c3fb127dbfb2fe7e09d2704', '\x7b22726561736f6e223a2277616974696e6720666f7220726566756e6420746f20626520756e706175736564222c227265706f7274223a7b22646f6e65223a5b5d2c2272656d61696e696e67223a5b22726566756e6420746f20626520756e706175736564225d2c227061727469616c223a6e756c6c7d2c227573616765223a7b227374657073223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22757364223a302e302c227365636f6e6473223a302e302c22657374696d61746564223a66616c73652c22756e707269636564223a66616c73657d7d', NULL, '\x6187cf18c5592b48a3891cfae7678c7081ec4576c3890e5b024ae8162d69e5d6');
INSERT INTO corridor.features VALUES
	('schedules', 1),
	('sessions', 1),
	('server', 3),
	('contexts', 1),
	('index', 1);
INSERT INTO corridor.indexed_runs VALUES
	(14, 7),
	(13, 5),
	(12, 6),
	(11, 3),
	(10, 4),
	(9, 4),
	(8, 4),
	(7, 7),
	(6, 8),
	(5, 11),
	(4, 11),
	(3, 8),
	(2, 6),
	(1, 3);
INSERT INTO corridor.key_forms VALUES
	('charge', '["order"]');
INSERT INTO corridor.ledger VALUES
	(14, 2, 0, 1767605400000000, 'globex', 20458, 'refund', 'waiting', '[]', 'cents', 'USD', 2, 0, 100, 2, ''),
	(13, 2, 0, 1767605400000000, 'acme', 20458, 'pay', 'waiting', '[]', 'cents', 'USD', 2, 0, 9000, 2, ''),
	(12, 2, 0, 1767605400000000, 'acme', 20458, 'pay', 'sent', '[]', 'cents', 'USD', 2, 0, 100, 5, ''),
	(8, 2, 0, 1767605400000000, 'acme', 20458, 'wire', 'waiting', '[]', '', '', 0, 0, 0, 2, ''),
	(7, 2, 0, 1767605400000000, 'acme', 20458, 'wire', 'in_doubt', '[]', '', '', 0, 0, 0, 4, 'eb949250be37af5609bc11f5fd579187'),
	(6, 2, 0, 1767605400000000, 'acme', 20458, 'mail', 'waiting', '[]', '', '', 0, 0, 0, 4, ''),
	(5, 4, 0, 1767605400000000, 'acme', 20458, 'charge', 'sent', '[]', 'cents', 'USD', 2, 0, 2400, 7, ''),
	(4, 4, 0, 1767605400000000, 'acme', 20458, 'charge', 'sent', '[]', 'cents', 'USD', 2, 0, 2400, 7, ''),
	(3, 2, 0, 1767605400000000, 'acme', 20458, 'refund', 'waiting', '[]', 'cents', 'USD', 2, 0, 60000, 2, ''),
	(2, 2, 0, 1767605400000000, 'acme', 20458, 'refund', 'sent', '[]', 'cents', 'USD', 2, 0, 30000, 5, '');
INSERT INTO corridor.ledger_days VALUES
	('globex', 20458, 'refund', 'waiting', '[]', 'cents', 'USD', 2, 1, 1, 0, 100),
	('acme', 20458, 'pay', 'waiting', '[]', 'cents', 'USD', 2, 1, 1, 0, 9000),
	('acme', 20458, 'pay', 'sent', '[]', 'cents', 'USD', 2, 1, 1, 0, 100),
	('acme', 20458, 'wire', 'waiting', '[]', '', '', 0, 1, 1, 0, 0),
	('acme', 20458, 'wire', 'in_doubt', '[]', '', '', 0, 1, 1, 0, 0),
	('acme', 20458, 'mail', 'waiting', '[]', '', '', 0, 1, 1, 0, 0),
	('acme', 20458, 'charge', 'sent', '[]', 'cents', 'USD', 2, 2, 2, 0, 4800),
	('acme', 20458, 'refund', 'waiting', '[]', 'cents', 'USD', 2, 1, 1, 0, 60000),
	('acme', 20458, 'refund', 'sent', '[]', 'cents', 'USD', 2, 1, 1, 0, 30000);
INSERT INTO corridor.outbox VALUES
	(3, 'ticket', 13, 0, NULL, 0, NULL, NULL),
	(4, 'order', 16, 0, NULL, 0, NULL, NULL),
	(5, 'order', 19, 0, NULL, 0, NULL, NULL),
	(6, 'notify', 22, 0, NULL, 0, NULL, NULL),
	(7, 'transfer', 25, 0, NULL, 0, NULL, NULL),
	(8, 'transfer', 28, 0, NULL, 0, NULL, NULL),
	(9, 'invoice', 31, 0, NULL, 0, NULL, NULL),
	(10, 'invoice', 34, 0, NULL, 0, NULL, NULL),
	(13, 'call:pay', 39, 0, NULL, 0, NULL, NULL),
	(14, 'ticket', 42, 0, NULL, 0, NULL, NULL);
INSERT INTO corridor.outside_events VALUES
	(1, 'acme', 'a0084743d03b001d8b488f404349be82', '543f818e079c5220d82ab94d57218629', 1767605400, 'kept', 'packed', 'o3', NULL, '\x33', NULL, NULL);
INSERT INTO corridor.pause_log VALUES
	(1, 'refund', 'globex', 1, '\x6f7073', '\x616e206175646974', 1767605400);
INSERT INTO corridor.pauses VALUES
	('refund', 'globex');
INSERT INTO corridor.rate_calls VALUES
	(1, 'd3ca7ecaf2aae7490d1e0ea4afa0fe74', 6, NULL, NULL, NULL, 1767605400, 1767605400);
INSERT INTO corridor.requests VALUES
	('req_f74eea8b83e249bd891f', 3, 'acme', 'votes', '/refund#0', 'approval', '\x7b22746f6f6c223a22726566756e64222c2276657273696f6e223a2231222c22726561736f6e223a226974206973206c61726765222c2261726773223a7b2263656e7473223a36303030307d2c226d6f6e6579223a7b2263656e7473223a5b22555344222c325d7d2c227374617274657273223a5b2273746172746572225d2c226e65656473223a5b7b22617070726f76657273223a322c2267726f7570223a2266696e616e6365222c226e6f745f73746172746572223a747275657d5d7d', '2c155d4b55b37a09319103a7ef4fd47293cc25b6b8da377104afbb87dada8ad4', 1767605400, NULL, 'open', NULL, 1, '\x7b22766f746573223a5b7b226279223a226669727374222c2267726f757073223a5b2266696e616e6365225d2c226174223a313736373630353430302e302c226e6f7465223a22227d5d2c2265646974223a7b7d7d'),
	('req_8509ebd86ded47f08983', 7, 'acme', 'doubt', '/wire#0', 'in_doubt', '\x7b22746f6f6c223a2277697265222c226b6579223a226562393439323530626533376166353630396263313166356664353739313837222c2261726773223a7b226163636f756e74223a224e4f2d3933227d2c22726561736f6e223a226974206973206e6f74206b6e6f776e207768657468657220746869732068617070656e65643a20436f6e6e656374696f6e4572726f723a20746865206c696e652064726f7070656420286174202f7372762f6170702f74657374732f72656c656173652f666f726d61745f322f706f6c6963792f6170706c69636174696f6e2e70793a3831293b20746865206f746865722073797374656d206d6179207374696c6c20626520776f726b696e67206f6e20697420756e74696c20323032362d30312d30355430393a33313a30312b30303a30302c20736f20646f206e6f7420736179206e6f206265666f7265207468656e222c22736368656d61223a7b2274797065223a22737472696e67227d7d', '307361d65bc634773d373f50e0e2646d4935de0669d686f965f551725bd21166', 1767605400, NULL, 'open', NULL, 2, NULL),
	('req_889eaa7b06b04ede8ea7', 13, 'acme', 'call-3', '/pay#0', 'approval', '\x7b22746f6f6c223a22706179222c2276657273696f6e223a2231222c22726561736f6e223a2263656e74732069732061626f766520746865206175746f6d61746963206c696d6974206f66202435302e3030222c2261726773223a7b226163636f756e74223a2244453839333730343030343430353332303133303030222c2263656e7473223a393030307d2c226d6f6e6579223a7b2263656e7473223a5b22555344222c325d7d2c227374617274657273223a5b2273746172746572225d7d', 'fee9bc9321ad2433d7ba696c5ea59edd8e8d454df333f6c97745ce557a12a53a', 1767605400, NULL, 'open', NULL, 3, NULL);
INSERT INTO corridor.run_contexts VALUES
	('0b240b4e8489dfb84bb47f730fbcf126', 14),
	('1e8681696fd9309f0f10dca8ea767507', 2),
	('1e8681696fd9309f0f10dca8ea767507', 3),
	('1e8681696fd9309f0f10dca8ea767507', 4),
	('1e8681696fd9309f0f10dca8ea767507', 5),
	('1e8681696fd9309f0f10dca8ea767507', 6),
	('1e8681696fd9309f0f10dca8ea767507', 7),
	('1e8681696fd9309f0f10dca8ea767507', 8),
	('1e8681696fd9309f0f10dca8ea767507', 9),
	('1e8681696fd9309f0f10dca8ea767507', 10),
	('1e8681696fd9309f0f10dca8ea767507', 11),
	('1e8681696fd9309f0f10dca8ea767507', 12),
	('1e8681696fd9309f0f10dca8ea767507', 13);
INSERT INTO corridor.run_words VALUES
	(14, 1945223251803578678, 1),
	(14, 3242882038195350948, 1),
	(14, 835288101959439960, 1),
	(14, 2519236401451545497, 1),
	(14, 238177150395863366, 1),
	(14, 4123125670888557339, 1),
	(14, 588714491796527479, 0),
	(14, 1892564477984309978, 0),
	(14, 1338129502435683076, 0),
	(14, 4560022344715783413, 0),
	(14, 3316985672434745140, 0),
	(13, 4118520572557858898, 0),
	(13, 739310410327541356, 0),
	(13, 106396008848102933, 0),
	(13, 899382380731788524, 0),
	(13, 3845913924692039976, 0),
	(13, 2501840922184271016, 0),
	(13, 2925605211505509318, 0),
	(13, 4285464967234863827, 1),
	(13, 1561705572507419151, 1),
	(13, 2673784496476387367, 1),
	(13, 4229209922239166410, 1),
	(13, 3102547982578091617, 0),
	(13, 105695337270519849, 1),
	(13, 1293979176181325946, 0),
	(13, 1674537414706909143, 1),
	(13, 1347396855369864060, 1),
	(13, 607199512884529710, 1),
	(13, 3119561222708481705, 1),
	(12, 4118520572557858898, 0),
	(12, 739310410327541356, 0),
	(12, 4016230773141672538, 0),
	(12, 3102547982578091617, 0),
	(12, 1293979176181325946, 0),
	(12, 119642383752036699, 0),
	(12, 3845913924692039976, 0),
	(12, 1038814962572723890, 0),
	(12, 2925605211505509318, 0),
	(11, 4118520572557858898, 0),
	(11, 739310410327541356, 0),
	(11, 3268311605804173179, 0),
	(11, 1573439276921789545, 0),
	(11, 1876249110289625186, 0),
	(11, 3845913924692039976, 0),
	(11, 4530757985121361104, 0),
	(11, 4218570804501828243, 0),
	(10, 240401048950572257, 0),
	(10, 739310410327541356, 0),
	(10, 2252160045762624163, 0),
	(10, 3559039818532147334, 0),
	(10, 219967377424039882, 0),
	(10, 2571814902574317753, 0),
	(10, 1561705572507419151, 1),
	(10, 908951054030828558, 1),
	(10, 2620215172959979349, 1),
	(10, 1476953484450188433, 1),
	(10, 1325571236229250883, 1),
	(10, 4468351469192936741, 1),
	(10, 3243675270665084223, 1),
	(10, 3813533211198758940, 1),
	(10, 607199512884529710, 1),
	(10, 3119561222708481705, 1),
	(9, 240401048950572257, 0),
	(9, 739310410327541356, 0),
	(9, 105695337270519849, 0),
	(9, 3559039818532147334, 0),
	(9, 3635138295993715045, 0),
	(9, 2571814902574317753, 0),
	(9, 1561705572507419151, 1),
	(9, 908951054030828558, 1),
	(9, 2620215172959979349, 1),
	(9, 1476953484450188433, 1),
	(9, 1325571236229250883, 1),
	(9, 4468351469192936741, 1),
	(9, 3243675270665084223, 1),
	(9, 3813533211198758940, 1),
	(9, 607199512884529710, 1),
	(9, 3119561222708481705, 1),
	(8, 739310410327541356, 0),
	(8, 1573664671900276573, 0),
	(8, 1569233410935427472, 0),
	(8, 3164405571869871220, 0),
	(8, 3552233364208101692, 0),
	(8, 323113648285217123, 0),
	(8, 1714286662017242605, 1),
	(8, 3971428941735502320, 1),
	(8, 3813533211198758940, 1),
	(8, 1674537414706909143, 1),
	(8, 3453901420834352883, 1),
	(8, 804597667991199256, 1),
	(8, 3791361776708361849, 1),
	(8, 3757337318748368105, 1),
	(8, 2138441839580932043, 1),
	(8, 426655396734535141, 0),
	(8, 767925598153633616, 1),
	(8, 607199512884529710, 1),
	(8, 3119561222708481705, 1),
	(7, 739310410327541356, 0),
	(7, 3552233364208101692, 0),
	(7, 1714286662017242605, 0),
	(7, 323113648285217123, 0),
	(7, 2634353833927709801, 1),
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
	(6, 739310410327541356, 0),
	(6, 2071125915458025941, 0),
	(6, 682428105672020897, 0),
	(6, 210257485142139995, 0),
	(6, 2900485163112616343, 0),
	(6, 4198384911439195307, 0),
	(6, 104660839481304705, 0),
	(6, 3669631108715035997, 1),
	(6, 3238551565299986729, 1),
	(6, 2112741337699159470, 1),
	(6, 3243675270665084223, 1),
	(6, 3813533211198758940, 1),
	(6, 607199512884529710, 1),
	(6, 3119561222708481705, 1),
	(5, 1932313947133031409, 0),
	(5, 739310410327541356, 0),
	(5, 1275737034338178787, 0),
	(5, 3999318701123608436, 0),
	(5, 3132850652624663686, 0),
	(5, 4050949388878175367, 0),
	(5, 72933287142198987, 1),
	(5, 605433010476048332, 1),
	(5, 3813533211198758940, 1),
	(5, 607199512884529710, 1),
	(5, 3119561222708481705, 1),
	(4, 1932313947133031409, 0),
	(4, 739310410327541356, 0),
	(4, 1275737034338178787, 0),
	(4, 2362014241994484400, 0),
	(4, 3132850652624663686, 0),
	(4, 3029230735172041920, 0),
	(4, 72933287142198987, 1),
	(4, 605433010476048332, 1),
	(4, 3813533211198758940, 1),
	(4, 607199512884529710, 1),
	(4, 3119561222708481705, 1),
	(3, 739310410327541356, 0),
	(3, 4462739743950409500, 0),
	(3, 2855196312887992009, 0),
	(3, 1773117602278107015, 0),
	(3, 2397543536751377275, 0),
	(3, 2736483928660795146, 1),
	(3, 1561705572507419151, 1),
	(3, 89819113099500535, 1),
	(3, 4229209922239166410, 1),
	(3, 1110304054621739120, 1),
	(3, 1674537414706909143, 1),
	(3, 1347396855369864060, 1),
	(3, 607199512884529710, 1),
	(3, 3119561222708481705, 1),
	(2, 739310410327541356, 0),
	(2, 2191576027390274542, 0),
	(2, 2855196312887992009, 0),
	(2, 882538748037392045, 0),
	(2, 2397543536751377275, 0),
	(1, 642085906540706834, 0),
	(1, 2387568092327452098, 0),
	(1, 1561705572507419151, 0),
	(1, 2462186707918731547, 0),
	(1, 1476953484450188433, 0),
	(1, 1325571236229250883, 0),
	(1, 2076418321130357374, 0),
	(1, 1976863610397443743, 0),
	(1, 4476596319144979641, 0);
INSERT INTO corridor.runs VALUES
	('acme', 'nightly@2026-01-05T03:00:00Z', 'close_the_day', 1767605400, 1767605400, NULL, 'done', '', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 2, NULL, 0, NULL, 3, '\x1e4d4c6f37a5350b911ffc874c6aab9ffadecf375a04abca04b1e3fcd420a05b', 1),
	('acme', 'capped', 'ticket', 1767605400, 1767605400, NULL, 'done', '', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 6, '\x7e4df784e541b5a3b54523055a9c5d8e01938fb4e1078d15f3a05f866f00f106', 2),
	('acme', 'votes', 'ticket', 1767605400, 1767605400, NULL, 'waiting', 'waiting for approval of refund(cents=$600.00) [req_f74eea8b83e249bd891f]', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 3, NULL, 0, NULL, 8, '\xca2b8b383a75e0f0ba9005116f44342589704291504d5bb3041866ab3139bb58', 3),
	('acme', 'packing', 'order', 1767605400, 1767605400, NULL, 'waiting', 'waiting for the event ''packed'' for ''o1''', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, 1768210200, 11, '\x71520fa43388bc1591222f4e8bb2c35bd8d580b65e1cded1913cb837fa9e9e98', 4),
	('acme', 'undo', 'order', 1767605400, 1767605400, NULL, 'waiting', 'waiting for the event ''packed'' for ''o2''', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, 1768210200, 11, '\xc5e682ecc241709239e73548ad2fef2f6dd987ea76483aa96837d5ed214a540c', 5),
	('acme', 'busy', 'notify', 1767605400, 1767605400, NULL, 'waiting', 'waiting for the time that mail asked for', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, 1767605999.85, 8, '\x4178c3c583f9216133794b8dcb4c3cbcfb39dd1352b112566fc36e313510d0ee', 6),
	('acme', 'doubt', 'transfer', 1767605400, 1767605400, NULL, 'waiting', 'waiting for a person to check on wire(account=NO-93) [req_8509ebd86ded47f08983]', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 7, '\x087757bdd0415a16f32532529fc5565c77316591f38421d8b943b7d872c1cf03', 7),
	('acme', 'turn', 'transfer', 1767605400, 1767605400, NULL, 'waiting', 'waiting for its turn at wire, behind a write of the run ''doubt''', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, 1767605460, 4, '\x6d63785f6a8c2ec8feeb79c5756ff93d7da6718364bed7b6eb846d8dec651dc7', 8),
	('acme', 'trusted', 'invoice', 1767605400, 1767605400, NULL, 'waiting', 'waiting for the time 2026-01-05T09:40:00+00:00', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, 1767606000, 4, '\xc0d82ac53fd8682f60894ab269f592515b0717027e0ac248735e8dadfcde6ec0', 9),
	('acme', 'untrusted', 'invoice', 1767605400, 1767605400, NULL, 'waiting', 'waiting for the time 2026-01-05T09:40:00+00:00', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, 1767606000, 4, '\xacaa68dad3548b41a4fd3404163176bb19e3cafe6cab508dd68ee4bf3d2b2d64', 10),
	('acme', 'call-1', 'call:find_vendor', 1767605400, 1767605400, NULL, 'done', '', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 3, '\x5419dc52124a230f20bca559297cf1e84510c0214ca873f7b06777bd70240a79', 11),
	('acme', 'call-2', 'call:pay', 1767605400, 1767605400, NULL, 'done', '', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 6, '\xa380091e55172dbcea262232598b9ed1776633d37a40e6d183b3bfd82d234a3e', 12),
	('acme', 'call-3', 'call:pay', 1767605400, 1767605400, NULL, 'waiting', 'waiting for approval of pay(account=DE89370400440532013000, cents=$90.00) [req_889eaa7b06b04ede8ea7]', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, NULL, 5, '\x347cc6df111c0ce80db199b70be35608718776732a649d0d80a141461f4678c1', 13),
	('globex', 'paused', 'ticket', 1767605400, 1767605400, NULL, 'waiting', 'waiting for refund to be unpaused', '{"steps": 0, "input_tokens": 0, "output_tokens": 0, "usd": 0.0, "seconds": 0.0, "estimated": false, "unpriced": false}', 1, NULL, 0, 1767605460, 7, '\x6187cf18c5592b48a3891cfae7678c7081ec4576c3890e5b024ae8162d69e5d6', 14);
INSERT INTO corridor.schedules VALUES
	('acme', 'nightly', 'close_the_day', '0 3 * * *', 'UTC', 1767582000, 1767582000, 'nightly@2026-01-05T03:00:00Z');
INSERT INTO corridor.session_calls VALUES
	(1, '49397d4f4a605e1aa24770ed686826f1', '', 'call-1'),
	(2, '49397d4f4a605e1aa24770ed686826f1', 'eb0380de35b9ec3f832316a4547c7354', 'call-2'),
	(3, '49397d4f4a605e1aa24770ed686826f1', 'd30d1e1d67ae531e4c9121335d8e87d8', 'call-3');
INSERT INTO corridor.store_home VALUES
	('7725326387117390889', '16723', '754');
INSERT INTO corridor.turns VALUES
	(1, 'f10fa9f1d78e491609340d4639a8ff0b', 'cefe2212f762830ae480c9d616eeb14e', '', 'receiving', 4, '/fulfil#0/packed#0', 'acme', ''),
	(2, '9c6d9361377ad086959359b014cd6c43', '8437ffccf380083f619b2e0033ae8c59', '', 'receiving', 5, '/fulfil#0/packed#0', 'acme', ''),
	(3, '7/wire#0', 'acme
tool wire', '', 'held', 7, '/wire#0', 'acme', 'eb949250be37af5609bc11f5fd579187'),
	(4, '7/wire#0', 'acme
gate application.in_funds', '', 'held', 7, '/wire#0', 'acme', 'eb949250be37af5609bc11f5fd579187'),
	(5, '8/wire#0', 'acme
tool wire', '', 'waiting', 8, '/wire#0', 'acme', 'bf9af9153e25509eedac04dd742e8815'),
	(6, 'paused 14/refund#0', 'paused', 'refund', 'paused', 14, '/refund#0', 'globex', '');
INSERT INTO corridor.writes VALUES
	('acme', 'c7b67cfde7b9de66290db43eccf9e3c4', 2, 'done', 'capped', '3a601bccb1b44eb0c631ca19cff3893c329cba0b37562feac400dde1b7690014', 'c8b59aa52a3a411db4144f5243df9c73', 'elsewhere:1:1', 1767605461.001206, 1, '\x22726566756e64656422', '0f0abc2f208b0ef0f96e7b650900afde', 1767605400, '', 'refund'),
	('acme', '42effd209ddf6e3bf7cd4ab110b9c535', 2, 'done', 'packing', 'b09667d20e935293d7239ae860035113771180a9c81137327cdefe143478ad57', '1b21d7c70bd640638b486dedf64407ca', 'elsewhere:1:1', 1767605461.0014446, 1, '\x2263685f6f3122', '0f0abc2f208b0ef0f96e7b650900afde', 1767605400, '', 'charge'),
	('acme', '0611f2d4bcc0ca0f40df3560d73d141d', 2, 'done', 'undo', '82828b96c30be8ffb3148dbbdfbcb1c57dfd158d5114f101a649b0e9d7ebadc1', 'b4c12c3e41ad43b9818cf19ab4916e97', 'elsewhere:1:1', 1767605461.004963, 1, '\x2263685f6f3222', '0f0abc2f208b0ef0f96e7b650900afde', 1767605400, '', 'charge'),
	('acme', '16e65e1b032825f8fca32768c914ca80', 2, 'free', 'busy', '5f0c2ef5fb4284881e8dd3b174600ebf1967071f812e08ecddbd843370a0ff3c', '98304106cbc84c0d9c2bc2e3113d4bae', 'elsewhere:1:1', 1767605461.0037646, 1, NULL, '0f0abc2f208b0ef0f96e7b650900afde', 1767605400, '', 'mail'),
	('acme', 'eb949250be37af5609bc11f5fd579187', 1, 'pending', 'doubt', '07a678445295cf658c322d9a1572060dfa6e8aefd2518e5eae13a3b52fcd2408', 'e40beb162e404db6b9bda962a83c16bb', 'elsewhere:1:1', 1767605461.0167437, 1, NULL, '0f0abc2f208b0ef0f96e7b650900afde', 1767605400, '7/wire#0', 'wire'),
	('acme', '4be7cf26774e06071a7656a674ca2bb5', 2, 'done', 'call-2', '50a768369918ca499dc9fd5e2e822b22a278f82c8ad5070769018fe685c1c955', '8312e9b382784ad6b162dc324a4d2586', 'elsewhere:1:1', 1767605461.0052636, 1, '\x227061696422', '0f0abc2f208b0ef0f96e7b650900afde', 1767605400, '', 'pay');
SELECT pg_catalog.setval('corridor.inbox_number_seq', 1, true);
SELECT pg_catalog.setval('corridor.live_number_seq', 1, false);
SELECT pg_catalog.setval('corridor.outside_events_number_seq', 1, true);
SELECT pg_catalog.setval('corridor.pause_log_number_seq', 1, true);
SELECT pg_catalog.setval('corridor.rate_calls_number_seq', 1, true);
SELECT pg_catalog.setval('corridor.requests_rowid_seq', 3, true);
SELECT pg_catalog.setval('corridor.restores_number_seq', 1, false);
SELECT pg_catalog.setval('corridor.runs_number_seq', 14, true);
SELECT pg_catalog.setval('corridor.session_calls_number_seq', 3, true);
SELECT pg_catalog.setval('corridor.turns_number_seq', 6, true);
SELECT pg_catalog.setval('corridor.wake_ups', 42, true);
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
ALTER TABLE ONLY corridor.schedules
    ADD CONSTRAINT schedules_pkey PRIMARY KEY (tenant, name);
ALTER TABLE ONLY corridor.session_calls
    ADD CONSTRAINT session_calls_pkey PRIMARY KEY (number);
ALTER TABLE ONLY corridor.session_calls
    ADD CONSTRAINT session_calls_session_mark_run_id_key UNIQUE (session, mark, run_id);
ALTER TABLE ONLY corridor.shadow_verdicts
    ADD CONSTRAINT shadow_verdicts_pkey PRIMARY KEY (run, seq, place);
ALTER TABLE ONLY corridor.stale_runs
    ADD CONSTRAINT stale_runs_pkey PRIMARY KEY (tenant, run, epoch);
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
CREATE INDEX inbox_by_run ON corridor.inbox USING btree (run);
CREATE INDEX ledger_by_day ON corridor.ledger USING btree (tenant, day, tool, outcome, approvers, at) WHERE (part = 0);
CREATE INDEX ledger_unsettled ON corridor.ledger USING btree (tenant, open_key) WHERE (open_key <> ''::text);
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
CREATE INDEX session_calls_in_order ON corridor.session_calls USING btree (session, number);
CREATE INDEX shadow_verdicts_by_gate ON corridor.shadow_verdicts USING btree (tenant, tool, gate, at);
CREATE INDEX turns_by_run ON corridor.turns USING btree (run);
CREATE INDEX turns_in_line ON corridor.turns USING btree (lane, state, part, number);
CREATE INDEX writes_by_age ON corridor.writes USING btree (tenant, since) WHERE (since > (0)::double precision);
CREATE TRIGGER context_added AFTER INSERT ON corridor.runs FOR EACH ROW EXECUTE FUNCTION corridor.context_added();
CREATE TRIGGER context_erased AFTER UPDATE OF payload ON corridor.events FOR EACH ROW WHEN (((new.payload IS NULL) AND (new.type = 'run.started'::text))) EXECUTE FUNCTION corridor.context_erased();
CREATE TRIGGER index_erased AFTER UPDATE OF payload ON corridor.events FOR EACH ROW WHEN (((new.payload IS NULL) AND (new.type = 'run.started'::text))) EXECUTE FUNCTION corridor.index_erased();
CREATE TRIGGER index_new AFTER DELETE ON corridor.unindexed_runs FOR EACH ROW WHEN (true) EXECUTE FUNCTION corridor.index_new();
CREATE TRIGGER index_woken AFTER UPDATE OF epoch ON corridor.runs FOR EACH ROW WHEN (((old.status <> 'running'::text) AND (new.epoch <> old.epoch))) EXECUTE FUNCTION corridor.index_woken();
CREATE TRIGGER ledger_counted AFTER INSERT ON corridor.ledger FOR EACH ROW WHEN (true) EXECUTE FUNCTION corridor.ledger_counted();
CREATE TRIGGER ledger_uncounted AFTER DELETE ON corridor.ledger FOR EACH ROW WHEN (true) EXECUTE FUNCTION corridor.ledger_uncounted();
CREATE TRIGGER notice_load_on_claim AFTER UPDATE OF owner ON corridor.runs FOR EACH ROW WHEN ((new.owner IS NOT NULL)) EXECUTE FUNCTION corridor.notice_load_on_claim();
CREATE TRIGGER raise_outbox AFTER INSERT OR UPDATE OF wake_at ON corridor.runs FOR EACH ROW EXECUTE FUNCTION corridor.raise_outbox();
CREATE TRIGGER request_opened AFTER INSERT ON corridor.requests FOR EACH ROW EXECUTE FUNCTION corridor.request_opened();
CREATE TRIGGER run_stopped AFTER UPDATE OF status ON corridor.runs FOR EACH ROW WHEN (((new.status = ANY (ARRAY['done'::text, 'gave_up'::text, 'failed'::text, 'cancelled'::text, 'blocked'::text])) AND (new.status <> old.status))) EXECUTE FUNCTION corridor.run_stopped();
ALTER TABLE ONLY corridor.outbox
    ADD CONSTRAINT outbox_run_fkey FOREIGN KEY (run) REFERENCES corridor.runs(number) ON DELETE CASCADE;
SET search_path = corridor;
SELECT record_home();
