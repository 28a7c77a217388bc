-- +goose Up

-- The Postgres schema gives the reasons.

ALTER TABLE cursors RENAME TO partitions;
ALTER TABLE partitions ADD COLUMN epoch integer NOT NULL DEFAULT 0;
ALTER TABLE partitions ADD COLUMN bytes integer NOT NULL DEFAULT 0;
ALTER TABLE partitions ADD COLUMN refusal text NOT NULL DEFAULT '';

CREATE INDEX accounts_unposted ON accounts (posting_to, id) WHERE posting_to IS NOT NULL AND unposted;

ALTER TABLE claims ADD COLUMN more text;

ALTER TABLE accounts ADD COLUMN due_at text;
CREATE INDEX accounts_due ON accounts (due_at, id) WHERE due_at IS NOT NULL;

CREATE TABLE keys (
    stem    integer NOT NULL,
    at      text NOT NULL,
    version integer NOT NULL,
    marks   blob
) STRICT;
CREATE INDEX keys_by_stem ON keys (stem);

CREATE TABLE commits (
    epoch     integer NOT NULL,
    sequence  integer NOT NULL,
    previous  integer NOT NULL,
    first_at  text NOT NULL,
    at        text NOT NULL,
    partition integer NOT NULL,
    runs      text NOT NULL,
    CONSTRAINT commits_in_order PRIMARY KEY (epoch, partition, sequence)
) STRICT;

CREATE TABLE flights (
    amount   integer NOT NULL,
    sent_at  text NOT NULL,
    ended_at text NOT NULL,
    slow     integer NOT NULL,
    account  text NOT NULL,
    name     text NOT NULL,
    receiver text NOT NULL
) STRICT;
CREATE INDEX flights_by_end ON flights (slow, ended_at);

CREATE TABLE past_settings (
    at      text NOT NULL,
    version integer NOT NULL,
    account text NOT NULL,
    name    text NOT NULL,
    was     text NOT NULL,
    CONSTRAINT past_settings_by_name PRIMARY KEY (account, name, at, version)
) STRICT;

CREATE TABLE subtotals (
    after_at      text NOT NULL,
    after_version integer NOT NULL,
    at            text NOT NULL,
    version       integer NOT NULL,
    account       text NOT NULL,
    group_by      text NOT NULL,
    sums          text NOT NULL,
    CONSTRAINT subtotals_by_account PRIMARY KEY (account, after_version, group_by)
) STRICT;

-- A run is in two tables here. Adding a column to the first would read all of it,
-- and large rows would slow every search of its key.
ALTER TABLE entries RENAME TO run_figures;
CREATE TABLE run_arrays (
    account text NOT NULL,
    version integer NOT NULL,
    count   integer NOT NULL,
    keys    text,
    columns text,
    CONSTRAINT run_arrays_by_account PRIMARY KEY (account, version)
) STRICT;

CREATE VIEW runs AS
SELECT f.*, a.count, a.keys, a.columns FROM run_figures f LEFT JOIN run_arrays a ON a.account = f.account AND a.version = f.version;

-- +goose StatementBegin
CREATE TRIGGER add_run INSTEAD OF INSERT ON runs BEGIN
    INSERT INTO run_figures (version, at, delta, balance, held, amount, inflow, laps, account, key, type)
    VALUES (NEW.version, NEW.at, NEW.delta, NEW.balance, NEW.held, NEW.amount, NEW.inflow, NEW.laps, NEW.account, NEW.key, NEW.type);
    INSERT INTO run_arrays VALUES (NEW.account, NEW.version, NEW.count, NEW.keys, NEW.columns);
END;
-- +goose StatementEnd

-- The keys are split by making a JSON array of them. "place" is a path into a
-- column's array, and the first value stands in where there is only one.
CREATE VIEW entries AS
SELECT account, version, at, key, type, delta, max(0, COALESCE(amount, abs(delta))) AS amount,
    last_balance - COALESCE(sum(delta) OVER (PARTITION BY account, at, run ORDER BY version DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), 0) AS balance,
    held, requested, ref, counterparty, code, expires_at, from_version, to_version, peer_version, metadata, actor, forced, occurred_at, changes, grants
FROM (
    SELECT account, at, version AS run, version - COALESCE(count, 1) + 1 + n AS version, balance AS last_balance,
        COALESCE(NULLIF(COALESCE(c ->> ('$.shown_key' || place), c ->> '$.shown_key[0]'), ''), own_key) AS key,
        COALESCE(c ->> ('$.type' || place), c ->> '$.type[0]', type) AS type,
        COALESCE(c ->> ('$.delta' || place), delta) AS delta,
        IIF(count IS NULL, amount, NULLIF(COALESCE(c ->> ('$.amount' || place), c ->> '$.amount[0]'), 0)) AS amount,
        COALESCE(c ->> ('$.held' || place), held) AS held,
        NULLIF(COALESCE(c ->> ('$.requested' || place), c ->> '$.requested[0]', requested), 0) AS requested,
        NULLIF(COALESCE(c ->> ('$.ref' || place), c ->> '$.ref[0]', ref), '') AS ref,
        NULLIF(COALESCE(c ->> ('$.counterparty' || place), c ->> '$.counterparty[0]', counterparty), '') AS counterparty,
        NULLIF(COALESCE(c ->> ('$.code' || place), c ->> '$.code[0]', code), '') AS code,
        COALESCE(strftime('%Y-%m-%dT%H:%M:%fZ', NULLIF(COALESCE(c ->> ('$.expires_at' || place), c ->> '$.expires_at[0]'), 0) / 1000.0, 'unixepoch'), expires_at) AS expires_at,
        NULLIF(COALESCE(c ->> ('$.from_version' || place), c ->> '$.from_version[0]', from_version), 0) AS from_version,
        NULLIF(COALESCE(c ->> ('$.to_version' || place), c ->> '$.to_version[0]', to_version), 0) AS to_version,
        NULLIF(COALESCE(c ->> ('$.peer_version' || place), c ->> '$.peer_version[0]', peer_version), 0) AS peer_version,
        NULLIF(COALESCE(c ->> ('$.metadata' || place), c ->> '$.metadata[0]', metadata), '{}') AS metadata,
        NULLIF(COALESCE(c ->> ('$.actor' || place), c ->> '$.actor[0]'), '') AS actor,
        COALESCE(c ->> ('$.forced' || place), c ->> '$.forced[0]', 0) AS forced,
        strftime('%Y-%m-%dT%H:%M:%fZ', NULLIF(COALESCE(c ->> ('$.occurred_at' || place), c ->> '$.occurred_at[0]'), 0) / 1000.0, 'unixepoch') AS occurred_at,
        NULLIF(COALESCE(c ->> ('$.changes' || place), c ->> '$.changes[0]'), '{}') AS changes,
        NULLIF(COALESCE(c ->> ('$.grants' || place), c ->> '$.grants[0]'), '{}') AS grants
    FROM (
        SELECT r.*, r.columns AS c, k.key AS n, '[' || k.key || ']' AS place, k.value AS own_key
        FROM runs r, json_each('[' || replace(replace(json_quote(COALESCE(r.keys, r.key)), '\\', '\u005c'), '\t', '","') || ']') k
    )
);
