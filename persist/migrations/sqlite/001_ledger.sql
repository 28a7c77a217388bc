-- +goose Up

-- The Postgres schema gives the reasons. Times are RFC 3339 text of fixed width,
-- which sorts as the times do.

CREATE TABLE accounts (
    id         text NOT NULL,
    currency   text NOT NULL,
    scale      integer NOT NULL,
    status     text NOT NULL,
    balance    integer NOT NULL,
    held       integer NOT NULL,
    version    integer NOT NULL,
    created_at text NOT NULL,
    updated_at text NOT NULL,
    parent     text,
    posting_to text,
    unposted   integer NOT NULL DEFAULT 0,
    settings   text NOT NULL,
    counters   text NOT NULL,
    CONSTRAINT accounts_by_id PRIMARY KEY (id)
) STRICT, WITHOUT ROWID;
CREATE INDEX accounts_by_parent ON accounts (parent, id) WHERE parent IS NOT NULL;
CREATE INDEX accounts_by_posting_target ON accounts (posting_to, id) WHERE posting_to IS NOT NULL;

CREATE TABLE entries (
    version      integer NOT NULL,
    at           text NOT NULL,
    delta        integer NOT NULL,
    balance      integer NOT NULL,
    held         integer NOT NULL,
    amount       integer NOT NULL,
    inflow       integer NOT NULL,
    laps         integer NOT NULL,
    account      text NOT NULL,
    key          text NOT NULL,
    type         text NOT NULL,
    requested    integer,
    ref          text,
    counterparty text,
    code         text,
    expires_at   text,
    reserved     integer,
    reserved_at  text,
    from_version integer,
    to_version   integer,
    peer_version integer,
    metadata     text,
    CONSTRAINT entries_by_account PRIMARY KEY (account, at, version)
) STRICT, WITHOUT ROWID;

CREATE TABLE operations (
    fingerprint integer NOT NULL,
    version     integer NOT NULL,
    at          text NOT NULL,
    account     text NOT NULL,
    key         text NOT NULL
) STRICT;
CREATE INDEX operations_by_key ON operations (key, account);

CREATE TABLE claims (
    account      text NOT NULL,
    kind         text NOT NULL,
    name         text NOT NULL,
    state        text NOT NULL,
    amount       integer NOT NULL,
    remaining    integer NOT NULL,
    at           text NOT NULL,
    expires_at   text,
    counterparty text,
    CONSTRAINT claims_by_name PRIMARY KEY (account, kind, name)
) STRICT;
CREATE INDEX claims_open ON claims (account, kind, at, name) WHERE state = 'open';
CREATE INDEX claims_due ON claims (expires_at) WHERE state = 'open' AND expires_at IS NOT NULL;

CREATE TABLE cursors (
    partition  integer NOT NULL,
    partitions integer NOT NULL,
    ledger     text NOT NULL,
    generation integer NOT NULL,
    sequence   integer NOT NULL,
    token      text NOT NULL,
    fenced     integer NOT NULL,
    at         integer NOT NULL,
    operations integer NOT NULL,
    recent     text NOT NULL,
    CONSTRAINT cursors_by_partition PRIMARY KEY (partition)
) STRICT;

CREATE TABLE incidents (
    id         text NOT NULL,
    at         text NOT NULL,
    partition  integer NOT NULL,
    generation integer NOT NULL,
    kind       text NOT NULL,
    detail     text NOT NULL,
    orphaned   integer NOT NULL,
    CONSTRAINT incidents_by_id PRIMARY KEY (id)
) STRICT;
CREATE INDEX incidents_by_time ON incidents (at);

CREATE TABLE orphans (
    partition  integer NOT NULL,
    generation integer NOT NULL,
    sequence   integer NOT NULL,
    token      text NOT NULL,
    record     text NOT NULL,
    CONSTRAINT orphans_by_place PRIMARY KEY (partition, generation, sequence, token)
) STRICT;

CREATE TABLE outbox (
    id       text NOT NULL,
    at       text NOT NULL,
    due_at   text NOT NULL,
    attempts integer NOT NULL DEFAULT 0,
    body     text NOT NULL,
    CONSTRAINT outbox_by_id PRIMARY KEY (id)
) STRICT;
CREATE INDEX outbox_due ON outbox (due_at);

CREATE TABLE instances (
    id      text NOT NULL,
    seen_at text NOT NULL,
    traffic text NOT NULL,
    CONSTRAINT instances_by_id PRIMARY KEY (id)
) STRICT;
