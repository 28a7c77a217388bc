-- +goose Up

-- No history is rewritten, so this takes as long for a billion entries as for ten.
SET LOCAL statement_timeout = 0;
SET LOCAL lock_timeout = '10s';
SELECT set_config('transaction_timeout', '0', true)
WHERE current_setting('transaction_timeout', true) <> '0';

-- An instance of format 2 needs "partitions" to look up, commit and fence. One that was frozen
-- during the upgrade gets an error for each, and so refuses its writes.
ALTER TABLE partitions RENAME TO partition_cursors;

-- Earlier releases sent text in the role's client_encoding, and this one names UTF8. Under another
-- encoding they stored the service's own keys in a form that this session would not recognize.
-- +goose StatementBegin
DO $$
BEGIN
    IF EXISTS (
        SELECT FROM (SELECT key FROM runs ORDER BY account, at, version LIMIT 1000) t
        WHERE key ~ '^[^ -~]+opening$' AND key <> '§opening'
    ) THEN
        RAISE 'the ledger was written with another client_encoding; '
            'from now on name it in every URL, as in client_encoding=LATIN1';
    END IF;
END
$$;
-- +goose StatementEnd

-- Under a publication, Postgres refuses to update or delete in a table whose rows have no identity.
ALTER TABLE operations REPLICA IDENTITY FULL;
ALTER TABLE keys REPLICA IDENTITY FULL;
ALTER TABLE flights REPLICA IDENTITY FULL;
ALTER TABLE unfinished_copy REPLICA IDENTITY FULL;

-- The tables of the months, and the times that each takes. Earlier releases could get these bounds
-- wrong by some hours, so a table's name does not tell them.
-- +goose StatementBegin
CREATE FUNCTION entries_months()
RETURNS TABLE (name text, first_day timestamp, starts_at timestamptz, ends_at timestamptz)
LANGUAGE sql STABLE AS $$
    SELECT c.relname::text, to_date(right(c.relname, 7), 'YYYY_MM')::timestamp,
        bounds[1]::timestamptz, bounds[2]::timestamptz
    FROM pg_inherits i JOIN pg_class c ON c.oid = i.inhrelid,
        regexp_match(pg_get_expr(c.relpartbound, 0), 'FROM \(''(.*)''\) TO \(''(.*)''\)') bounds
    WHERE i.inhparent = 'runs'::regclass AND c.relname ~ '^entries_\d{4}_\d\d$'
$$;
-- +goose StatementEnd

-- A month meets its neighbours wherever their bounds are. Attaching a finished table does not
-- block the readers and writers of runs.
-- +goose StatementBegin
CREATE FUNCTION attach_entries_month(day timestamp) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    next_day timestamp := day + interval '1 month';
    starts timestamptz := (SELECT ends_at FROM entries_months() WHERE first_day = day - interval '1 month');
    ends timestamptz := (SELECT starts_at FROM entries_months() WHERE first_day = next_day);
BEGIN
    EXECUTE format('ALTER TABLE runs ATTACH PARTITION %I FOR VALUES FROM (%L) TO (%L)',
        'entries_' || to_char(day, 'YYYY_MM'),
        COALESCE(starts, day AT TIME ZONE 'UTC'), COALESCE(ends, next_day AT TIME ZONE 'UTC'));
END
$$;
-- +goose StatementEnd

-- Entries from before the latest of these times have been retired, or dropped by hand.
CREATE TABLE history_starts (
    at timestamptz NOT NULL,
    CONSTRAINT history_starts_in_order PRIMARY KEY (at)
);

-- It runs as its owner, so that a role with no right to create tables can call it.
-- +goose StatementBegin
CREATE OR REPLACE FUNCTION add_entries_month(moment timestamptz) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    day timestamp := date_trunc('month', moment AT TIME ZONE 'UTC');
    oldest timestamptz;
BEGIN
    PERFORM pg_advisory_xact_lock(hashtextextended('hotledger/months', 0));
    IF EXISTS (SELECT FROM entries_months() WHERE first_day = day) THEN
        RETURN;
    END IF;
    -- An account that is older than every table shows that months were dropped. A new, older
    -- table must not hide that.
    oldest := (SELECT min(starts_at) FROM entries_months());
    IF moment < oldest AND EXISTS (SELECT FROM accounts WHERE created_at < oldest) THEN
        INSERT INTO history_starts VALUES (oldest) ON CONFLICT DO NOTHING;
    END IF;
    EXECUTE format('CREATE TABLE %I (LIKE runs)', 'entries_' || to_char(day, 'YYYY_MM'));
    PERFORM attach_entries_month(day);
END
$$;
-- +goose StatementEnd

-- Bounds pass through text. In a style other than ISO that names the zone by an abbreviation,
-- which Postgres may read back as another zone.
-- +goose StatementBegin
DO $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY ARRAY['entries_months', 'attach_entries_month', 'add_entries_month'] LOOP
        EXECUTE format('ALTER FUNCTION %I SET search_path = %I, pg_temp SET datestyle = ISO SET timezone = UTC'
            ' SET standard_conforming_strings = on', name, current_schema());
    END LOOP;
END
$$;
-- +goose StatementEnd

-- retired_keys has all that was dropped of the entries from starts_at to ends_at. Where a table
-- with wrong bounds may have been retired nothing says so much, and these stay null.
ALTER TABLE retired_months ADD COLUMN starts_at timestamptz, ADD COLUMN ends_at timestamptz;

-- +goose StatementBegin
DO $$
DECLARE
    retired_until timestamptz :=
        (SELECT (max(month) AT TIME ZONE 'UTC' + interval '1 month') AT TIME ZONE 'UTC' FROM retired_months);
    oldest timestamptz := (SELECT min(starts_at) FROM entries_months()
        WHERE retired_until IS NULL OR first_day AT TIME ZONE 'UTC' >= retired_until);
    item record;
    is_empty boolean;
    emptied timestamp[] := '{}';
    day timestamp;
BEGIN
    IF retired_until IS NOT NULL OR EXISTS (SELECT FROM accounts WHERE created_at < oldest) THEN
        INSERT INTO history_starts VALUES (COALESCE(oldest, retired_until));
    END IF;

    IF NOT EXISTS (
        SELECT FROM entries_months()
        WHERE starts_at <> first_day AT TIME ZONE 'UTC'
            OR ends_at <> (first_day + interval '1 month') AT TIME ZONE 'UTC'
    ) THEN
        UPDATE retired_months
        SET starts_at = month, ends_at = (month AT TIME ZONE 'UTC' + interval '1 month') AT TIME ZONE 'UTC'
        WHERE entries > 0;
        RETURN;
    END IF;

    -- Tables with entries keep their wrong bounds, and the empty ones get right ones.
    LOCK TABLE runs;
    FOR item IN SELECT * FROM entries_months() ORDER BY first_day LOOP
        EXECUTE format('SELECT NOT EXISTS (SELECT FROM %I)', item.name) INTO is_empty;
        IF is_empty THEN
            EXECUTE format('ALTER TABLE runs DETACH PARTITION %I', item.name);
            emptied := emptied || item.first_day;
        END IF;
    END LOOP;
    FOREACH day IN ARRAY emptied LOOP
        PERFORM attach_entries_month(day);
    END LOOP;
END
$$;
-- +goose StatementEnd

-- Only those who may write entries may call our functions.
REVOKE EXECUTE ON FUNCTION entries_months, attach_entries_month, add_entries_month, require_accounts_follow
FROM PUBLIC;
-- +goose StatementBegin
DO $$
DECLARE
    item record;
BEGIN
    FOR item IN
        SELECT a.grantee::regrole AS role
        FROM pg_class c, aclexplode(COALESCE(c.relacl, acldefault('r', c.relowner))) a
        WHERE c.oid = 'runs'::regclass AND a.privilege_type = 'INSERT' AND a.grantee <> 0
    LOOP
        EXECUTE format('GRANT EXECUTE ON FUNCTION add_entries_month, require_accounts_follow TO %s', item.role);
    END LOOP;
END
$$;
-- +goose StatementEnd

-- The ledger's time, in Unix milliseconds, when it was migrated to a format. A new ledger has no row.
-- reconcile holds only what came later to the rules that are new in that format.
CREATE TABLE upgrades (
    format integer NOT NULL,
    at     bigint  NOT NULL,
    CONSTRAINT upgrades_by_format PRIMARY KEY (format)
);
INSERT INTO upgrades SELECT 3, at FROM partition_cursors ORDER BY at DESC LIMIT 1;

-- Each step by which the past was locked, in Unix milliseconds, and the API key that took it. No entry that
-- was written after enforced_at is dated before the lock. That is null until every partition has confirmed it.
CREATE TABLE locks (
    locked_before bigint NOT NULL,
    enforced_at   bigint,
    actor         text,
    CONSTRAINT locks_by_time PRIMARY KEY (locked_before)
);

-- What an account's last entry in each retired month left it, for reads of a later time.
-- "grants" is a JSON array, or null where they are not known.
CREATE TABLE retired_figures (
    month   timestamptz NOT NULL,
    at      timestamptz NOT NULL,
    version bigint NOT NULL,
    held    bigint NOT NULL,
    account text COLLATE "C" NOT NULL,
    grants  text,
    CONSTRAINT retired_figures_by_account PRIMARY KEY (account, month)
);

-- The metadata of the retired operations under which usage counts a later entry, such as a refund.
-- "needed_at" is the time of the last such entry.
CREATE TABLE retired_metadata (
    needed_at timestamptz NOT NULL,
    account   text COLLATE "C" NOT NULL,
    key       text COLLATE "C" NOT NULL,
    metadata  text NOT NULL,
    CONSTRAINT retired_metadata_by_key PRIMARY KEY (account, key)
);

-- The retired runs that have an entry whose occurred_at is in a later month, where usage counts it.
CREATE TABLE retired_runs AS
SELECT account, at, version, type, delta, count, columns, key, keys, ref, counterparty, peer_version, metadata
FROM runs WITH NO DATA;
ALTER TABLE retired_runs ADD CONSTRAINT retired_runs_by_account PRIMARY KEY (account, at, version);

-- Format 2 summed by other rules, so its rollups go, and the job makes them again. The new name keeps an
-- instance of format 2 that was frozen meanwhile from storing any more.
TRUNCATE subtotals;
ALTER TABLE subtotals RENAME TO rollups;

-- Whoever could read an old table can read the new one that goes with it.
-- +goose StatementBegin
DO $$
DECLARE
    item record;
BEGIN
    FOR item IN
        SELECT t.name, CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END AS role
        FROM (VALUES
                ('retired_months', 'history_starts'),
                ('partition_cursors', 'upgrades'),
                ('partition_cursors', 'locks'),
                ('retired_keys', 'retired_figures'),
                ('retired_keys', 'retired_runs'),
                ('retired_keys', 'retired_metadata')) t (old, name),
            pg_class c, aclexplode(c.relacl) a
        WHERE c.oid = t.old::regclass AND a.privilege_type = 'SELECT'
    LOOP
        EXECUTE format('GRANT SELECT ON %I TO %s', item.name, item.role);
    END LOOP;
END
$$;
-- +goose StatementEnd

-- An event has a row for each receiver; internal/outbox describes them. A commit leaves the receiver empty.
-- "since" is when the attempts began, and "due_at" is null once they have been given up.
ALTER TABLE outbox
    ADD COLUMN receiver   text NOT NULL DEFAULT '',
    ADD COLUMN type       text NOT NULL DEFAULT '',
    ADD COLUMN account    text NOT NULL DEFAULT '',
    ADD COLUMN in_episode boolean NOT NULL DEFAULT false,
    ADD COLUMN since      timestamptz,
    ADD COLUMN failure    text NOT NULL DEFAULT '',
    ALTER COLUMN due_at DROP NOT NULL,
    DROP CONSTRAINT outbox_by_id,
    ADD CONSTRAINT outbox_by_id PRIMARY KEY (id, receiver);
CREATE INDEX outbox_due_by_receiver ON outbox (receiver, due_at);
CREATE INDEX outbox_by_time ON outbox (at, id, receiver) WHERE receiver <> '';

-- The view gains its last three columns. Replacing it keeps its grants, and the views that others built on it.
CREATE OR REPLACE VIEW entries AS
SELECT r.version - COALESCE(r.count, 1) + e.n AS version, r.at, e.delta,
    r.balance - e.later AS balance,
    COALESCE(e.held, c.held[1], r.held) AS held,
    CASE WHEN r.count IS NULL THEN r.amount ELSE greatest(0, COALESCE(NULLIF(COALESCE(e.amount, c.amount[1]), 0), abs(e.delta))) END AS amount,
    mod(r.laps * 9007199254740992.0 + r.inflow - e.later_in, 9007199254740992)::bigint AS inflow,
    div(r.laps * 9007199254740992.0 + r.inflow - e.later_in, 9007199254740992)::integer AS laps,
    r.account,
    COALESCE(NULLIF(COALESCE(e.shown_key, c.shown_key[1]), ''), e.key) COLLATE "C" AS key,
    COALESCE(e.type, c.type[1], r.type) AS type,
    NULLIF(COALESCE(e.requested, c.requested[1], r.requested), 0) AS requested,
    NULLIF(COALESCE(e.ref, c.ref[1], r.ref), '') AS ref,
    NULLIF(COALESCE(e.counterparty, c.counterparty[1], r.counterparty), '') COLLATE "C" AS counterparty,
    NULLIF(COALESCE(e.code, c.code[1], r.code), '') AS code,
    COALESCE(to_timestamp(NULLIF(COALESCE(e.expires_at, c.expires_at[1]), 0) / 1000.0)::timestamptz(3), r.expires_at) AS expires_at,
    NULLIF(COALESCE(e.covered, c.covered[1], r.reserved), 0) AS reserved,
    COALESCE(to_timestamp(NULLIF(COALESCE(e.covered_at, c.covered_at[1]), 0) / 1000.0)::timestamptz(3), r.reserved_at) AS reserved_at,
    NULLIF(COALESCE(e.from_version, c.from_version[1], r.from_version), 0) AS from_version,
    NULLIF(COALESCE(e.to_version, c.to_version[1], r.to_version), 0) AS to_version,
    NULLIF(COALESCE(e.peer_version, c.peer_version[1], r.peer_version), 0) AS peer_version,
    NULLIF(COALESCE(e.metadata, c.metadata[1], r.metadata), '{}') AS metadata,
    NULLIF(COALESCE(e.actor, c.actor[1]), '') AS actor,
    COALESCE(e.forced, c.forced[1], 0) <> 0 AS forced,
    to_timestamp(NULLIF(COALESCE(e.occurred_at, c.occurred_at[1]), 0) / 1000.0)::timestamptz(3) AS occurred_at,
    NULLIF(COALESCE(e.changes, c.changes[1]), '{}') AS changes,
    NULLIF(COALESCE(c.grants -> (e.n::integer - 1), c.grants -> 0), '{}') AS grants,
    NULLIF(COALESCE(c.legs -> (e.n::integer - 1), c.legs -> 0), '{}') AS legs,
    to_timestamp(NULLIF(COALESCE(c.starts_at[e.n], c.starts_at[1]), 0) / 1000.0)::timestamptz(3) AS starts_at,
    NULLIF(COALESCE(c.applies_to -> (e.n::integer - 1), c.applies_to -> 0), '{}') AS applies_to
FROM runs r,
    jsonb_to_record(r.columns::jsonb) c (
        type text[], delta bigint[], held bigint[], amount bigint[], shown_key text[], requested bigint[], ref text[],
        counterparty text[], code text[], expires_at bigint[], covered bigint[], covered_at bigint[], from_version bigint[],
        to_version bigint[], peer_version bigint[], metadata jsonb[], actor text[], forced bigint[], occurred_at bigint[], changes jsonb[],
        grants jsonb, legs jsonb, starts_at bigint[], applies_to jsonb),
    LATERAL (
        -- The row has the figures after its last entry, so the others are found backwards.
        SELECT u.*, COALESCE(u.own_delta, r.delta) AS delta,
            COALESCE(sum(COALESCE(u.own_delta, r.delta)) OVER later, 0)::bigint AS later,
            COALESCE(sum(greatest(COALESCE(u.own_delta, r.delta), 0)) OVER later, 0) AS later_in
        FROM unnest(string_to_array(COALESCE(r.keys, r.key), E'\t'), c.delta, c.type, c.held, c.amount, c.shown_key, c.requested, c.ref,
            c.counterparty, c.code, c.expires_at, c.covered, c.covered_at, c.from_version, c.to_version, c.peer_version, c.metadata,
            c.actor, c.forced, c.occurred_at, c.changes)
        WITH ORDINALITY u (key, own_delta, type, held, amount, shown_key, requested, ref,
            counterparty, code, expires_at, covered, covered_at, from_version, to_version, peer_version, metadata,
            actor, forced, occurred_at, changes, n)
        WINDOW later AS (ORDER BY u.n DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
    ) e;
