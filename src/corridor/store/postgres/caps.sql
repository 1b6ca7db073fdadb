-- Caps' totals. sqlite_caps.py is the twin of these functions. Amounts are exact decimals, kept as text.

CREATE TABLE cap_totals (
    bucket text PRIMARY KEY, tenant text NOT NULL, name text NOT NULL, series text NOT NULL, unit text NOT NULL,
    seconds float8, at_most text NOT NULL, used text NOT NULL, touched float8 NOT NULL
) WITH (fillfactor = 70);
CREATE TABLE cap_entries (
    key text NOT NULL, bucket text NOT NULL, run bigint NOT NULL, at float8 NOT NULL, amount text NOT NULL,
    label text, PRIMARY KEY (key, bucket)
);
CREATE INDEX cap_entries_by_age ON cap_entries (bucket, at);
CREATE TABLE cap_sources (source text PRIMARY KEY);

-- The batch holds the lock of each bucket that it reserves in.
CREATE FUNCTION used_now(wanted jsonb) RETURNS numeric LANGUAGE plpgsql AS $$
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

CREATE FUNCTION reserve(the_run bigint, the_tenant text, the_key text, wanted jsonb) RETURNS void LANGUAGE plpgsql AS $$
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

CREATE FUNCTION free_room(the_key text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    WITH gone AS (DELETE FROM cap_entries WHERE key = the_key RETURNING bucket, amount)
    UPDATE cap_totals t SET used = (used::numeric - amount::numeric)::text FROM gone WHERE t.bucket = gone.bucket;
END $$;

CREATE FUNCTION count_earlier(change jsonb) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM writes WHERE tenant = change->>'tenant' AND key = change->>'key' AND state NOT IN ('free', 'undone') FOR SHARE;
    IF FOUND THEN
        PERFORM reserve((change->>'run')::bigint, change->>'tenant', change->>'key', change->'reservation');
    END IF;
END $$;
