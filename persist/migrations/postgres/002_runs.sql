-- +goose Up

-- No row is rewritten, so this takes as long for a billion entries as for ten.
SET LOCAL statement_timeout = 0;
SET LOCAL lock_timeout = '10s';

-- An instance of format 1 needs "cursors" to look up, commit and fence, and takes
-- its lock before any other. Under the new name it can do none of them.
ALTER TABLE cursors RENAME TO partitions;
ALTER TABLE partitions
    ADD COLUMN epoch   bigint NOT NULL DEFAULT 0,
    ADD COLUMN bytes   bigint NOT NULL DEFAULT 0,
    ADD COLUMN refusal text NOT NULL DEFAULT '';

-- An error would look to it like an outage, in which it takes journal writes without
-- looking up their keys. It refuses them when it finds that its partition is gone.
CREATE VIEW cursors AS
SELECT partition, partitions, ledger, generation, sequence, token, fenced, at, operations, recent FROM partitions WHERE false
WITH CHECK OPTION;

-- The flag changes twice in a period of posting, so most updates still leave the indexes alone.
CREATE INDEX accounts_unposted ON accounts (posting_to, id) WHERE posting_to IS NOT NULL AND unposted;

ALTER TABLE claims ADD COLUMN more text;

-- When the upkeep job next has a lapse, an allowance or a reminder to write. It seldom
-- changes, so a hot row is still rewritten in place.
ALTER TABLE accounts ADD COLUMN due_at timestamptz;
CREATE INDEX accounts_due ON accounts (due_at, id) WHERE due_at IS NOT NULL;

-- The index of keys; journal/stem.go says what a stem is. A row names a run, and
-- under a shared stem it has a mark for each of that run's keys. It is not unique:
-- a duplicate that an offline write let through must not stall the syncer.
-- "operations" keeps the keys of format 1, and gains no more.
CREATE TABLE keys (
    stem    bigint NOT NULL,
    at      timestamptz NOT NULL,
    version bigint NOT NULL,
    marks   bytea
);
ALTER TABLE keys ALTER COLUMN marks SET STORAGE PLAIN;
CREATE INDEX keys_by_stem ON keys (stem);

-- The order of commits, for the feed. "runs" is a JSON array that has, for each
-- account, its id and its first and last version. "previous" is the sequence of
-- the commit before, by which a reader knows that it has missed none.
CREATE TABLE commits (
    epoch     bigint NOT NULL,
    sequence  bigint NOT NULL,
    previous  bigint NOT NULL,
    first_at  timestamptz NOT NULL,
    at        timestamptz NOT NULL,
    partition integer NOT NULL,
    runs      text NOT NULL,
    CONSTRAINT commits_in_order PRIMARY KEY (epoch, partition, sequence)
);

-- What "hotledger retire" leaves of the runs that it drops; journal/retired.go has the format.
-- Of their commits it leaves the last of each partition, so a place in the order has lost
-- entries after it exactly if the next row's first_at is before the oldest month of runs.
CREATE TABLE retired_keys (
    account text COLLATE "C" NOT NULL,
    version bigint NOT NULL,
    lines   bytea NOT NULL,
    CONSTRAINT retired_keys_by_account PRIMARY KEY (account, version)
);
ALTER TABLE retired_keys ALTER COLUMN lines SET STORAGE EXTERNAL;

CREATE TABLE retired_months (
    month   timestamptz NOT NULL,
    entries bigint NOT NULL,
    file    text NOT NULL,
    CONSTRAINT retired_months_in_order PRIMARY KEY (month)
);

-- While "hotledger copy" is unfinished this names its ledger, and no other can begin.
CREATE TABLE unfinished_copy (ledger text NOT NULL);

-- The flights that have ended, which say what was between partitions at a past time.
-- "slow" is 1 for the few that took long; the others need be searched only near that time.
CREATE TABLE flights (
    amount   bigint NOT NULL,
    sent_at  timestamptz NOT NULL,
    ended_at timestamptz NOT NULL,
    slow     integer NOT NULL,
    account  text COLLATE "C" NOT NULL,
    name     text NOT NULL,
    receiver text NOT NULL
);
CREATE INDEX flights_by_end ON flights (slow, ended_at);

-- The value, as JSON, that a setting had until an entry changed it. It repeats
-- the entries' "changes", so that a past setting costs one probe.
CREATE TABLE past_settings (
    at      timestamptz NOT NULL,
    version bigint NOT NULL,
    account text COLLATE "C" NOT NULL,
    name    text COLLATE "C" NOT NULL,
    was     text NOT NULL,
    CONSTRAINT past_settings_by_name PRIMARY KEY (account, name, at, version)
);

-- What a chapter of an account's runs adds to usage reports of one grouping; reads/usage_subtotals.go
-- has the format. A job works them out from the runs, so an account's can all be deleted.
CREATE TABLE subtotals (
    after_at      timestamptz NOT NULL,
    after_version bigint NOT NULL,
    at            timestamptz NOT NULL,
    version       bigint NOT NULL,
    account       text COLLATE "C" NOT NULL,
    group_by      text COLLATE "C" NOT NULL,
    sums          text NOT NULL,
    CONSTRAINT subtotals_by_account PRIMARY KEY (account, after_version, group_by)
);

-- A view follows a table through a renaming. Those that analysts have built on
-- "entries" are noted here, and put back on it below.
CREATE TEMPORARY TABLE views_of_entries ON COMMIT DROP AS
SELECT DISTINCT v.oid::regclass::text AS name, pg_get_viewdef(v.oid) AS definition, array_to_string(v.reloptions, ', ') AS options
FROM pg_depend d JOIN pg_rewrite w ON w.oid = d.objid JOIN pg_class v ON v.oid = w.ev_class
WHERE d.classid = 'pg_rewrite'::regclass AND d.refobjid = 'entries'::regclass AND v.relkind = 'v';

-- journal/run.go describes the new columns. A row without them is a run of one.
ALTER TABLE entries RENAME TO runs;
ALTER TABLE runs ADD COLUMN count integer, ADD COLUMN keys text, ADD COLUMN columns text;

CREATE VIEW entries AS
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
    NULLIF(COALESCE(c.grants -> (e.n::integer - 1), c.grants -> 0), '{}') AS grants
FROM runs r,
    jsonb_to_record(r.columns::jsonb) c (
        type text[], delta bigint[], held bigint[], amount bigint[], shown_key text[], requested bigint[], ref text[],
        counterparty text[], code text[], expires_at bigint[], covered bigint[], covered_at bigint[], from_version bigint[],
        to_version bigint[], peer_version bigint[], metadata jsonb[], actor text[], forced bigint[], occurred_at bigint[], changes jsonb[],
        grants jsonb),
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

-- +goose StatementBegin
DO $$
DECLARE
    item record;
BEGIN
    FOR item IN SELECT * FROM views_of_entries LOOP
        BEGIN
            EXECUTE format('CREATE OR REPLACE VIEW %s %s AS %s', item.name, 'WITH (' || item.options || ')', item.definition);
        EXCEPTION WHEN OTHERS THEN
            RAISE WARNING 'the view % reads "runs" until its owner creates it again on "entries": %', item.name, SQLERRM;
        END;
    END LOOP;
    -- Whoever could read entries still can, and whoever could write can write the new tables.
    FOR item IN
        SELECT a.privilege_type, CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END AS role, t.name
        FROM (VALUES ('runs', 'entries'), ('partitions', 'cursors'), ('operations', 'keys'), ('operations', 'commits'),
            ('operations', 'flights'), ('operations', 'past_settings'), ('claims', 'subtotals'),
            ('operations', 'retired_keys'), ('operations', 'retired_months'), ('operations', 'unfinished_copy')) t (old, name),
            pg_class c, aclexplode(c.relacl) a
        WHERE c.oid = t.old::regclass AND a.grantee <> c.relowner
    LOOP
        EXECUTE format('GRANT %s ON %I TO %s', item.privilege_type, item.name, item.role);
    END LOOP;
    FOR item IN
        SELECT t.attname, CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END AS role
        FROM pg_attribute t, aclexplode(t.attacl) a WHERE t.attrelid = 'runs'::regclass AND a.privilege_type = 'SELECT'
    LOOP
        EXECUTE format('GRANT SELECT (%I) ON entries TO %s', item.attname, item.role);
    END LOOP;
END
$$;
-- +goose StatementEnd

-- It runs as its owner, so that a role with no right to create tables can call it.
-- Attaching a finished table does not block the readers and writers of runs.
-- +goose StatementBegin
CREATE OR REPLACE FUNCTION add_entries_month(moment timestamptz) RETURNS void LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    first_day timestamp := date_trunc('month', moment AT TIME ZONE 'UTC');
    name text := 'entries_' || to_char(first_day, 'YYYY_MM');
BEGIN
    PERFORM pg_advisory_xact_lock(hashtextextended('hotledger/months', 0));
    IF NOT EXISTS (SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE relname = name AND nspname = current_schema()) THEN
        EXECUTE format('CREATE TABLE %I (LIKE runs)', name);
        EXECUTE format('ALTER TABLE runs ATTACH PARTITION %I FOR VALUES FROM (%L) TO (%L)', name,
            first_day AT TIME ZONE 'UTC', (first_day + interval '1 month') AT TIME ZONE 'UTC');
    END IF;
END
$$;
DO $$ BEGIN EXECUTE format('ALTER FUNCTION add_entries_month SET search_path = %I, pg_temp', current_schema()); END $$;
-- +goose StatementEnd
