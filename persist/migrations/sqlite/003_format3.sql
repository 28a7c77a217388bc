-- +goose Up

-- The Postgres schema gives the reasons.

ALTER TABLE partitions RENAME TO partition_cursors;

DELETE FROM subtotals;
ALTER TABLE subtotals RENAME TO rollups;

CREATE TABLE upgrades (
    format integer NOT NULL PRIMARY KEY,
    at     integer NOT NULL
);
INSERT INTO upgrades SELECT 3, at FROM partition_cursors ORDER BY at DESC LIMIT 1;

CREATE TABLE locks (
    locked_before integer NOT NULL PRIMARY KEY,
    enforced_at   integer,
    actor         text
);

ALTER TABLE outbox RENAME TO old_outbox;
CREATE TABLE outbox (
    id         text NOT NULL,
    at         text NOT NULL,
    due_at     text,
    attempts   integer NOT NULL DEFAULT 0,
    body       text NOT NULL,
    receiver   text NOT NULL DEFAULT '',
    type       text NOT NULL DEFAULT '',
    account    text NOT NULL DEFAULT '',
    in_episode integer NOT NULL DEFAULT 0,
    since      text,
    failure    text NOT NULL DEFAULT '',
    CONSTRAINT outbox_by_id PRIMARY KEY (id, receiver)
) STRICT;
INSERT INTO outbox (id, at, due_at, attempts, body) SELECT id, at, due_at, attempts, body FROM old_outbox;
DROP TABLE old_outbox;
CREATE INDEX outbox_due ON outbox (due_at);
CREATE INDEX outbox_due_by_receiver ON outbox (receiver, due_at);
CREATE INDEX outbox_by_time ON outbox (at, id, receiver) WHERE receiver <> '';

DROP VIEW entries;
CREATE VIEW entries AS
SELECT account, version, at, key, type, delta, max(0, COALESCE(amount, abs(delta))) AS amount,
    last_balance - COALESCE(sum(delta) OVER (PARTITION BY account, at, run ORDER BY version DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), 0) AS balance,
    held, requested, ref, counterparty, code, expires_at, from_version, to_version, peer_version, metadata, actor, forced, occurred_at, changes, grants,
    legs, starts_at, applies_to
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
        NULLIF(COALESCE(c ->> ('$.grants' || place), c ->> '$.grants[0]'), '{}') AS grants,
        NULLIF(COALESCE(c ->> ('$.legs' || place), c ->> '$.legs[0]'), '{}') AS legs,
        strftime('%Y-%m-%dT%H:%M:%fZ', NULLIF(COALESCE(c ->> ('$.starts_at' || place), c ->> '$.starts_at[0]'), 0) / 1000.0, 'unixepoch') AS starts_at,
        NULLIF(COALESCE(c ->> ('$.applies_to' || place), c ->> '$.applies_to[0]'), '{}') AS applies_to
    FROM (
        SELECT r.*, r.columns AS c, k.key AS n, '[' || k.key || ']' AS place, k.value AS own_key
        FROM runs r, json_each('[' || replace(replace(json_quote(COALESCE(r.keys, r.key)), '\\', '\u005c'), '\t', '","') || ']') k
    )
);
