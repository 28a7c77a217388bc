-- +goose Up

-- Half of each page stays free, and nothing that changes often is indexed, so a
-- hot row is rewritten in place.
CREATE TABLE accounts (
    id         text COLLATE "C" NOT NULL,
    currency   text NOT NULL,
    scale      integer NOT NULL,
    status     text NOT NULL,
    balance    bigint NOT NULL,
    held       bigint NOT NULL,
    version    bigint NOT NULL,
    created_at timestamptz NOT NULL,
    updated_at timestamptz NOT NULL,
    parent     text COLLATE "C",
    posting_to text COLLATE "C",
    unposted   boolean NOT NULL DEFAULT false,
    settings   json NOT NULL,
    counters   text NOT NULL,
    CONSTRAINT accounts_by_id PRIMARY KEY (id)
) WITH (fillfactor = 50);
CREATE INDEX accounts_by_parent ON accounts (parent, id) WHERE parent IS NOT NULL;
CREATE INDEX accounts_by_posting_target ON accounts (posting_to, id) WHERE posting_to IS NOT NULL;

-- Time never goes back within an account, so the key is also in version order.
CREATE TABLE entries (
    version      bigint NOT NULL,
    at           timestamptz NOT NULL,
    delta        bigint NOT NULL,
    balance      bigint NOT NULL,
    held         bigint NOT NULL,
    amount       bigint NOT NULL,
    inflow       bigint NOT NULL,
    laps         integer NOT NULL,
    account      text COLLATE "C" NOT NULL,
    key          text COLLATE "C" NOT NULL,
    type         text NOT NULL,
    requested    bigint,
    ref          text,
    counterparty text COLLATE "C",
    code         text,
    expires_at   timestamptz,
    reserved     bigint,
    reserved_at  timestamptz,
    from_version bigint,
    to_version   bigint,
    peer_version bigint,
    metadata     jsonb,
    CONSTRAINT entries_by_account PRIMARY KEY (account, at, version)
) PARTITION BY RANGE (at);

-- Not unique: a duplicate that a write without a look-up let through must not
-- stall the syncer. The key leads, so that time-ordered keys fill one edge of
-- the index however many accounts there are.
CREATE TABLE operations (
    fingerprint bigint NOT NULL,
    version     bigint NOT NULL,
    at          timestamptz NOT NULL,
    account     text COLLATE "C" NOT NULL,
    key         text COLLATE "C" NOT NULL
);
CREATE INDEX operations_by_key ON operations (key, account);

CREATE TABLE claims (
    account      text COLLATE "C" NOT NULL,
    kind         text COLLATE "C" NOT NULL,
    name         text COLLATE "C" NOT NULL,
    state        text NOT NULL,
    amount       bigint NOT NULL,
    remaining    bigint NOT NULL,
    at           timestamptz NOT NULL,
    expires_at   timestamptz,
    counterparty text,
    CONSTRAINT claims_by_name PRIMARY KEY (account, kind, name)
);
CREATE INDEX claims_open ON claims (account, kind, at, name) WHERE state = 'open';
CREATE INDEX claims_due ON claims (expires_at) WHERE state = 'open' AND expires_at IS NOT NULL;

CREATE TABLE cursors (
    partition  integer NOT NULL,
    partitions integer NOT NULL,
    ledger     text NOT NULL,
    generation bigint NOT NULL,
    sequence   bigint NOT NULL,
    token      text NOT NULL,
    fenced     bigint NOT NULL,
    at         bigint NOT NULL,
    operations bigint NOT NULL,
    recent     text NOT NULL,
    CONSTRAINT cursors_by_partition PRIMARY KEY (partition)
) WITH (fillfactor = 10);

CREATE TABLE incidents (
    id         text NOT NULL,
    at         timestamptz NOT NULL,
    partition  integer NOT NULL,
    generation bigint NOT NULL,
    kind       text NOT NULL,
    detail     text NOT NULL,
    orphaned   bigint NOT NULL,
    CONSTRAINT incidents_by_id PRIMARY KEY (id)
);
CREATE INDEX incidents_by_time ON incidents (at);

-- generation is that of the incident which found the record.
CREATE TABLE orphans (
    partition  integer NOT NULL,
    generation bigint NOT NULL,
    sequence   bigint NOT NULL,
    token      text NOT NULL,
    record     text NOT NULL,
    CONSTRAINT orphans_by_place PRIMARY KEY (partition, generation, sequence, token)
);

CREATE TABLE outbox (
    id       text NOT NULL,
    at       timestamptz NOT NULL,
    due_at   timestamptz NOT NULL,
    attempts integer NOT NULL DEFAULT 0,
    body     text NOT NULL,
    CONSTRAINT outbox_by_id PRIMARY KEY (id)
);
CREATE INDEX outbox_due ON outbox (due_at);

CREATE TABLE instances (
    id      text NOT NULL,
    seen_at timestamptz NOT NULL,
    traffic text NOT NULL,
    CONSTRAINT instances_by_id PRIMARY KEY (id)
);

-- Attaching a finished table does not block the readers and writers of entries.
-- +goose StatementBegin
CREATE FUNCTION add_entries_month(moment timestamptz) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    first_day timestamp := date_trunc('month', moment AT TIME ZONE 'UTC');
    name text := 'entries_' || to_char(first_day, 'YYYY_MM');
BEGIN
    PERFORM pg_advisory_xact_lock(hashtextextended('hotledger/months', 0));
    IF NOT EXISTS (SELECT FROM pg_class WHERE relname = name AND relnamespace = current_schema()::regnamespace) THEN
        EXECUTE format('CREATE TABLE %I (LIKE entries)', name);
        EXECUTE format('ALTER TABLE entries ATTACH PARTITION %I FOR VALUES FROM (%L) TO (%L)', name,
            first_day AT TIME ZONE 'UTC', (first_day + interval '1 month') AT TIME ZONE 'UTC');
    END IF;
END
$$;
-- +goose StatementEnd

-- A commit is one statement, which this rolls back from inside.
-- +goose StatementBegin
CREATE FUNCTION require_accounts_follow(they_do boolean) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF NOT they_do THEN
        RAISE 'an entry does not follow from its stored account' USING ERRCODE = 'HL001';
    END IF;
    RETURN true;
END
$$;
-- +goose StatementEnd
