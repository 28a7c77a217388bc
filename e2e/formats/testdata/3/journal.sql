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
CREATE FUNCTION public.add_entries_month(moment timestamp with time zone) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    SET "DateStyle" TO 'iso'
    SET "TimeZone" TO 'utc'
    SET standard_conforming_strings TO 'on'
    AS $$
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
CREATE FUNCTION public.attach_entries_month(day timestamp without time zone) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'public', 'pg_temp'
    SET "DateStyle" TO 'iso'
    SET "TimeZone" TO 'utc'
    SET standard_conforming_strings TO 'on'
    AS $$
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
CREATE FUNCTION public.entries_months() RETURNS TABLE(name text, first_day timestamp without time zone, starts_at timestamp with time zone, ends_at timestamp with time zone)
    LANGUAGE sql STABLE
    SET search_path TO 'public', 'pg_temp'
    SET "DateStyle" TO 'iso'
    SET "TimeZone" TO 'utc'
    SET standard_conforming_strings TO 'on'
    AS $_$
    SELECT c.relname::text, to_date(right(c.relname, 7), 'YYYY_MM')::timestamp,
        bounds[1]::timestamptz, bounds[2]::timestamptz
    FROM pg_inherits i JOIN pg_class c ON c.oid = i.inhrelid,
        regexp_match(pg_get_expr(c.relpartbound, 0), 'FROM \(''(.*)''\) TO \(''(.*)''\)') bounds
    WHERE i.inhparent = 'runs'::regclass AND c.relname ~ '^entries_\d{4}_\d\d$'
$_$;
CREATE FUNCTION public.require_accounts_follow(they_do boolean) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF NOT they_do THEN
        RAISE 'an entry does not follow from its stored account' USING ERRCODE = 'HL001';
    END IF;
    RETURN true;
END
$$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.accounts (
    id text NOT NULL COLLATE pg_catalog."C",
    currency text NOT NULL,
    scale integer NOT NULL,
    status text NOT NULL,
    balance bigint NOT NULL,
    held bigint NOT NULL,
    version bigint NOT NULL,
    created_at timestamp with time zone NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    parent text COLLATE pg_catalog."C",
    posting_to text COLLATE pg_catalog."C",
    unposted boolean DEFAULT false NOT NULL,
    settings json NOT NULL,
    counters text NOT NULL,
    due_at timestamp with time zone
)
WITH (fillfactor='50');
CREATE TABLE public.claims (
    account text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL,
    amount bigint NOT NULL,
    remaining bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone,
    counterparty text,
    more text
);
CREATE TABLE public.commits (
    epoch bigint NOT NULL,
    sequence bigint NOT NULL,
    previous bigint NOT NULL,
    first_at timestamp with time zone NOT NULL,
    at timestamp with time zone NOT NULL,
    partition integer NOT NULL,
    runs text NOT NULL
);
CREATE TABLE public.partition_cursors (
    partition integer NOT NULL,
    partitions integer NOT NULL,
    ledger text NOT NULL,
    generation bigint NOT NULL,
    sequence bigint NOT NULL,
    token text NOT NULL,
    fenced bigint NOT NULL,
    at bigint NOT NULL,
    operations bigint NOT NULL,
    recent text NOT NULL,
    epoch bigint DEFAULT 0 NOT NULL,
    bytes bigint DEFAULT 0 NOT NULL,
    refusal text DEFAULT ''::text NOT NULL
)
WITH (fillfactor='10');
CREATE VIEW public.cursors AS
 SELECT partition_cursors.partition,
    partition_cursors.partitions,
    partition_cursors.ledger,
    partition_cursors.generation,
    partition_cursors.sequence,
    partition_cursors.token,
    partition_cursors.fenced,
    partition_cursors.at,
    partition_cursors.operations,
    partition_cursors.recent
   FROM public.partition_cursors
  WHERE false
  WITH CASCADED CHECK OPTION;
CREATE TABLE public.runs (
    version bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    delta bigint NOT NULL,
    balance bigint NOT NULL,
    held bigint NOT NULL,
    amount bigint NOT NULL,
    inflow bigint NOT NULL,
    laps integer NOT NULL,
    account text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL,
    requested bigint,
    ref text,
    counterparty text COLLATE pg_catalog."C",
    code text,
    expires_at timestamp with time zone,
    reserved bigint,
    reserved_at timestamp with time zone,
    from_version bigint,
    to_version bigint,
    peer_version bigint,
    metadata jsonb,
    count integer,
    keys text,
    columns text
)
PARTITION BY RANGE (at);
CREATE VIEW public.entries AS
 SELECT ((r.version - COALESCE(r.count, 1)) + e.n) AS version,
    r.at,
    e.delta,
    (r.balance - e.later) AS balance,
    COALESCE(e.held, c.held[1], r.held) AS held,
        CASE
            WHEN (r.count IS NULL) THEN r.amount
            ELSE GREATEST((0)::bigint, COALESCE(NULLIF(COALESCE(e.amount, c.amount[1]), 0), abs(e.delta)))
        END AS amount,
    (mod(((((r.laps)::numeric * 9007199254740992.0) + (r.inflow)::numeric) - e.later_in), ('9007199254740992'::bigint)::numeric))::bigint AS inflow,
    (div(((((r.laps)::numeric * 9007199254740992.0) + (r.inflow)::numeric) - e.later_in), ('9007199254740992'::bigint)::numeric))::integer AS laps,
    r.account,
    (COALESCE(NULLIF(COALESCE(e.shown_key, c.shown_key[1]), ''::text), e.key) COLLATE "C") AS key,
    COALESCE(e.type, c.type[1], r.type) AS type,
    NULLIF(COALESCE(e.requested, c.requested[1], r.requested), 0) AS requested,
    NULLIF(COALESCE(e.ref, c.ref[1], r.ref), ''::text) AS ref,
    (NULLIF(COALESCE(e.counterparty, c.counterparty[1], r.counterparty), ''::text) COLLATE "C") AS counterparty,
    NULLIF(COALESCE(e.code, c.code[1], r.code), ''::text) AS code,
    COALESCE((to_timestamp((((NULLIF(COALESCE(e.expires_at, c.expires_at[1]), 0))::numeric / 1000.0))::double precision))::timestamp(3) with time zone, r.expires_at) AS expires_at,
    NULLIF(COALESCE(e.covered, c.covered[1], r.reserved), 0) AS reserved,
    COALESCE((to_timestamp((((NULLIF(COALESCE(e.covered_at, c.covered_at[1]), 0))::numeric / 1000.0))::double precision))::timestamp(3) with time zone, r.reserved_at) AS reserved_at,
    NULLIF(COALESCE(e.from_version, c.from_version[1], r.from_version), 0) AS from_version,
    NULLIF(COALESCE(e.to_version, c.to_version[1], r.to_version), 0) AS to_version,
    NULLIF(COALESCE(e.peer_version, c.peer_version[1], r.peer_version), 0) AS peer_version,
    NULLIF(COALESCE(e.metadata, c.metadata[1], r.metadata), '{}'::jsonb) AS metadata,
    NULLIF(COALESCE(e.actor, c.actor[1]), ''::text) AS actor,
    (COALESCE(e.forced, c.forced[1], (0)::bigint) <> 0) AS forced,
    (to_timestamp((((NULLIF(COALESCE(e.occurred_at, c.occurred_at[1]), 0))::numeric / 1000.0))::double precision))::timestamp(3) with time zone AS occurred_at,
    NULLIF(COALESCE(e.changes, c.changes[1]), '{}'::jsonb) AS changes,
    NULLIF(COALESCE((c.grants -> ((e.n)::integer - 1)), (c.grants -> 0)), '{}'::jsonb) AS grants,
    NULLIF(COALESCE((c.legs -> ((e.n)::integer - 1)), (c.legs -> 0)), '{}'::jsonb) AS legs,
    (to_timestamp((((NULLIF(COALESCE(c.starts_at[e.n], c.starts_at[1]), 0))::numeric / 1000.0))::double precision))::timestamp(3) with time zone AS starts_at,
    NULLIF(COALESCE((c.applies_to -> ((e.n)::integer - 1)), (c.applies_to -> 0)), '{}'::jsonb) AS applies_to
   FROM public.runs r,
    LATERAL jsonb_to_record((r.columns)::jsonb) c(type text[], delta bigint[], held bigint[], amount bigint[], shown_key text[], requested bigint[], ref text[], counterparty text[], code text[], expires_at bigint[], covered bigint[], covered_at bigint[], from_version bigint[], to_version bigint[], peer_version bigint[], metadata jsonb[], actor text[], forced bigint[], occurred_at bigint[], changes jsonb[], grants jsonb, legs jsonb, starts_at bigint[], applies_to jsonb),
    LATERAL ( SELECT u.key,
            u.own_delta,
            u.type,
            u.held,
            u.amount,
            u.shown_key,
            u.requested,
            u.ref,
            u.counterparty,
            u.code,
            u.expires_at,
            u.covered,
            u.covered_at,
            u.from_version,
            u.to_version,
            u.peer_version,
            u.metadata,
            u.actor,
            u.forced,
            u.occurred_at,
            u.changes,
            u.n,
            COALESCE(u.own_delta, r.delta) AS delta,
            (COALESCE(sum(COALESCE(u.own_delta, r.delta)) OVER later, (0)::numeric))::bigint AS later,
            COALESCE(sum(GREATEST(COALESCE(u.own_delta, r.delta), (0)::bigint)) OVER later, (0)::numeric) AS later_in
           FROM UNNEST(string_to_array(COALESCE(r.keys, r.key), '	'::text), c.delta, c.type, c.held, c.amount, c.shown_key, c.requested, c.ref, c.counterparty, c.code, c.expires_at, c.covered, c.covered_at, c.from_version, c.to_version, c.peer_version, c.metadata, c.actor, c.forced, c.occurred_at, c.changes) WITH ORDINALITY u(key, own_delta, type, held, amount, shown_key, requested, ref, counterparty, code, expires_at, covered, covered_at, from_version, to_version, peer_version, metadata, actor, forced, occurred_at, changes, n)
          WINDOW later AS (ORDER BY u.n DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)) e;
CREATE TABLE public.entries_2020_03 (
    version bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    delta bigint NOT NULL,
    balance bigint NOT NULL,
    held bigint NOT NULL,
    amount bigint NOT NULL,
    inflow bigint NOT NULL,
    laps integer NOT NULL,
    account text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL,
    requested bigint,
    ref text,
    counterparty text COLLATE pg_catalog."C",
    code text,
    expires_at timestamp with time zone,
    reserved bigint,
    reserved_at timestamp with time zone,
    from_version bigint,
    to_version bigint,
    peer_version bigint,
    metadata jsonb,
    count integer,
    keys text,
    columns text
);
CREATE TABLE public.flights (
    amount bigint NOT NULL,
    sent_at timestamp with time zone NOT NULL,
    ended_at timestamp with time zone NOT NULL,
    slow integer NOT NULL,
    account text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL,
    receiver text NOT NULL
);
ALTER TABLE ONLY public.flights REPLICA IDENTITY FULL;
CREATE TABLE public.history_starts (
    at timestamp with time zone NOT NULL
);
CREATE TABLE public.hotledger_migrations (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.hotledger_migrations ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.hotledger_migrations_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.incidents (
    id text NOT NULL,
    at timestamp with time zone NOT NULL,
    partition integer NOT NULL,
    generation bigint NOT NULL,
    kind text NOT NULL,
    detail text NOT NULL,
    orphaned bigint NOT NULL
);
CREATE TABLE public.instances (
    id text NOT NULL,
    seen_at timestamp with time zone NOT NULL,
    traffic text NOT NULL
);
CREATE TABLE public.keys (
    stem bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    version bigint NOT NULL,
    marks bytea
);
ALTER TABLE ONLY public.keys ALTER COLUMN marks SET STORAGE PLAIN;
ALTER TABLE ONLY public.keys REPLICA IDENTITY FULL;
CREATE TABLE public.locks (
    locked_before bigint NOT NULL,
    enforced_at bigint,
    actor text
);
CREATE TABLE public.operations (
    fingerprint bigint NOT NULL,
    version bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    account text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY public.operations REPLICA IDENTITY FULL;
CREATE TABLE public.orphans (
    partition integer NOT NULL,
    generation bigint NOT NULL,
    sequence bigint NOT NULL,
    token text NOT NULL,
    record text NOT NULL
);
CREATE TABLE public.outbox (
    id text NOT NULL,
    at timestamp with time zone NOT NULL,
    due_at timestamp with time zone,
    attempts integer DEFAULT 0 NOT NULL,
    body text NOT NULL,
    receiver text DEFAULT ''::text NOT NULL,
    type text DEFAULT ''::text NOT NULL,
    account text DEFAULT ''::text NOT NULL,
    in_episode boolean DEFAULT false NOT NULL,
    since timestamp with time zone,
    failure text DEFAULT ''::text NOT NULL
);
CREATE TABLE public.past_settings (
    at timestamp with time zone NOT NULL,
    version bigint NOT NULL,
    account text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    was text NOT NULL
);
CREATE TABLE public.retired_figures (
    month timestamp with time zone NOT NULL,
    at timestamp with time zone NOT NULL,
    version bigint NOT NULL,
    held bigint NOT NULL,
    account text NOT NULL COLLATE pg_catalog."C",
    grants text
);
CREATE TABLE public.retired_keys (
    account text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    lines bytea NOT NULL
);
ALTER TABLE ONLY public.retired_keys ALTER COLUMN lines SET STORAGE EXTERNAL;
CREATE TABLE public.retired_metadata (
    needed_at timestamp with time zone NOT NULL,
    account text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    metadata text NOT NULL
);
CREATE TABLE public.retired_months (
    month timestamp with time zone NOT NULL,
    entries bigint NOT NULL,
    file text NOT NULL,
    starts_at timestamp with time zone,
    ends_at timestamp with time zone
);
CREATE TABLE public.retired_runs (
    account text NOT NULL COLLATE pg_catalog."C",
    at timestamp with time zone NOT NULL,
    version bigint NOT NULL,
    type text,
    delta bigint,
    count integer,
    columns text,
    key text COLLATE pg_catalog."C",
    keys text,
    ref text,
    counterparty text COLLATE pg_catalog."C",
    peer_version bigint,
    metadata jsonb
);
CREATE TABLE public.rollups (
    after_at timestamp with time zone NOT NULL,
    after_version bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    version bigint NOT NULL,
    account text NOT NULL COLLATE pg_catalog."C",
    group_by text NOT NULL COLLATE pg_catalog."C",
    sums text NOT NULL
);
CREATE TABLE public.unfinished_copy (
    ledger text NOT NULL
);
ALTER TABLE ONLY public.unfinished_copy REPLICA IDENTITY FULL;
CREATE TABLE public.upgrades (
    format integer NOT NULL,
    at bigint NOT NULL
);
ALTER TABLE ONLY public.runs ATTACH PARTITION public.entries_2020_03 FOR VALUES FROM ('2020-03-01 00:00:00+00') TO ('2020-04-01 00:00:00+00');
COPY public.accounts (id, currency, scale, status, balance, held, version, created_at, updated_at, parent, posting_to, unposted, settings, counters, due_at) FROM stdin;
retired	XXX	2	active	80	0	3	2020-02-10 09:00:00+00	2020-02-10 09:00:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC"}	[100,0,0,1581328800000,20,20,20,20,0,0,0,0,0,0]	\N
old-split	JPY	0	active	0	0	1	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	\N	\N	f	{"currency":"JPY","scale":0,"kind":"standard","shards":3,"status":"active","overdraft":0,"timezone":"UTC","opening":90}	[0,0,0,0,0,0,0,0,0,0,0,0,0,0]	\N
old-city~till	XXX	2	active	0	0	3	2020-03-10 09:00:00+00	2020-03-10 09:02:00+00	\N	old-city~bank	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC","posting":{"to":"old-city~bank","every":"1m","mode":"summary"}}	[40,0,0,1583834400000,0,0,0,0,0,0,0,0,0,0,false,{"posted_at":1583830800000,"moved_version":2,"posting_base":0,"posting_entry":3,"posted_version":2}]	\N
old-shop~register	XXX	2	active	58	0	4	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"suspense","status":"active","overdraft":0,"timezone":"UTC"}	[83,0,0,1583834400000,25,25,25,25,2,0,0,0,0,0]	\N
old-city~bank	XXX	2	active	40	0	2	2020-03-10 09:00:00+00	2020-03-10 09:02:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC"}	[40,0,0,1583834400000,0,0,0,0,0,0,0,0,0,0]	\N
old-split#0	JPY	0	active	0	0	3	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	\N	\N	f	{"currency":"JPY","scale":0,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC","ceiling":3002399751580330}	[30,0,0,1583834400000,30,30,30,30,0,0,0,0,0,0,false,{"lent":30}]	\N
old-split#2	JPY	0	active	10	0	4	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	\N	\N	f	{"currency":"JPY","scale":0,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC","ceiling":3002399751580330}	[80,0,0,1583834400000,70,70,70,70,0,0,0,0,0,0,false,{"lent":-50}]	\N
old-shop~ads	XXX	2	frozen	0	0	3	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	old-shop	\N	f	{"currency":"XXX","scale":2,"kind":"standard","parent":"old-shop","status":"frozen","overdraft":0,"timezone":"Asia/Kathmandu"}	[500,0,0,0,500,500,500,500,0,0,3,0,0,0]	\N
old-shop	XXX	2	active	123456789011661	0	18	2020-03-10 09:00:00+00	2020-03-10 09:02:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":5,"timezone":"Asia/Kathmandu","rate_limit":1000,"metadata":{"name":"Café \\u003c\\"☕\\"\\u003e\\t"},"low_available":{"amount":123456789012300,"cooldown":"10m"}}	[123456789017382,0,1583831400000,1583831700000,691,691,691,691,0,1583830890000,0,0,0,0,false,{"rate_second":1583830920000,"rate":1,"low":{"sent":1583830800000,"owed":1,"episode":"evt_6a2e09b72fdc294c052babb01d20acb8"}}]	2020-03-10 09:10:00+00
old-city	XXX	2	active	9007199254740017	0	4	2020-03-10 09:00:00+00	2020-03-10 09:02:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC"}	[9007199254740017,0,0,1583834400000,0,0,0,0,0,0,0,0,0,0]	\N
old-shop~till	XXX	2	active	0	0	4	2020-03-10 09:00:00+00	2020-03-10 09:02:00+00	\N	old-city	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC","posting":{"to":"old-city","every":"1m","mode":"each"}}	[6,0,0,1583834400000,0,0,0,0,0,0,0,0,0,0,false,{"posted_at":1583830800000,"moved_version":2,"posting_base":0,"posted_version":2,"posting_entry":3}]	\N
old-split#1	JPY	0	active	14	0	4	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	\N	\N	f	{"currency":"JPY","scale":0,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC","ceiling":3002399751580330}	[34,0,0,1583834400000,20,20,20,20,0,0,0,0,0,0,false,{"lent":20}]	\N
recipient	XXX	2	active	0	0	1	2020-03-10 09:02:00+00	2020-03-10 09:02:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC"}	[0,0,0,0,0,0,0,0,0,0,0,0,0,0]	\N
full	XXX	2	active	9007199254740991	0	1	2020-03-10 09:02:00+00	2020-03-10 09:02:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC"}	[9007199254740991,0,0,0,0,0,0,0,0,0,0,0,0,0]	\N
full~till	XXX	2	active	10	0	2	2020-03-10 09:02:00+00	2020-03-10 09:02:00+00	\N	full	t	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC","posting":{"to":"full","every":"1m","mode":"summary"}}	[10,0,0,1583834400000,0,0,0,0,0,0,0,0,0,0,false,{"posted_version":1,"posting_base":2,"posted_at":1583830920000,"moved_version":2}]	\N
sender	XXX	2	active	70	10	3	2020-03-10 09:02:00+00	2020-03-10 09:02:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC"}	[100,0,0,1583834400000,40,40,40,40,2,1583831820000,0,0,0,0]	\N
trial	XXX	2	active	49	0	5	2020-03-10 09:02:00+00	2020-03-10 09:02:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC"}	[55,0,1583834520000,1583834400000,6,6,6,6,0,0,0,0,0,0,[[44,0,50,50,1583834520000,2,"gift"]]]	2020-03-10 10:02:00+00
\.
COPY public.claims (account, kind, name, state, amount, remaining, at, expires_at, counterparty, more) FROM stdin;
old-shop	budget	newest	closed	0	0	2020-03-10 09:00:00+00	\N	old-shop~ads	\N
old-shop	refund	debit	closed	100	70	2020-03-10 09:00:00+00	\N	\N	\N
old-shop~register	item	P1	open	80	55	2020-03-10 09:00:00+00	\N	old-shop	\N
old-shop~register	item	710534F5F89CEFD2DD77	open	3	3	2020-03-10 09:00:00+00	\N	\N	\N
sender	hold	lapsed	open	10	10	2020-03-10 09:02:00+00	2020-03-10 09:17:00+00	\N	\N
trial	credit	gift	closed	50	50	2020-03-10 09:02:00+00	2020-03-10 10:02:00+00	\N	{"priority":50,"version":2}
sender	flight	aloft	open	30	30	2020-03-10 09:02:00+00	2020-03-10 09:02:01+00	recipient	\N
\.
COPY public.commits (epoch, sequence, previous, first_at, at, partition, runs) FROM stdin;
0	3	2	2020-02-10 09:00:00+00	2020-02-10 09:00:00+00	0	[["retired",3,3]]
0	1	0	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	2	[]
0	1	0	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	1	[]
0	4	3	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	[]
0	5	4	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	[["old-shop",1,1]]
0	6	5	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	[["old-shop~ads",1,1]]
0	7	6	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	[["old-shop~register",1,1]]
0	2	1	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	1	[["old-city",1,1]]
0	3	2	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	1	[["old-city~bank",1,1]]
0	4	3	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	1	[["old-city~till",1,1]]
0	8	7	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	[["old-shop~till",1,1]]
0	2	1	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	2	[["old-split",1,1]]
0	3	2	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	2	[["old-split#0",1,1]]
0	5	4	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	1	[["old-split#2",1,1]]
0	9	8	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	[["old-split#1",1,1]]
0	10	9	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	[["old-shop",2,2]]
0	11	10	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	[["old-shop",3,3]]
0	12	11	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	[["old-shop",4,4]]
0	13	12	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	[["old-shop",5,5]]
0	14	13	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	[["old-shop",6,6]]
0	15	14	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	[["old-shop",7,7]]
0	16	15	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	[["old-shop",8,8]]
0	17	16	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	[["old-shop",9,9]]
0	18	17	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	[["old-shop",10,10]]
0	19	18	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	[["old-shop~ads",2,2],["old-shop",11,11]]
0	20	19	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	[["old-shop",12,12],["old-shop~register",2,2]]
0	21	20	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	[["old-shop~register",3,3]]
0	22	21	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	[["old-shop~register",4,4]]
0	23	22	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	[["old-shop",13,13]]
0	6	5	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	1	[["old-city",2,2]]
0	24	23	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	[["old-shop",14,14]]
0	25	24	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	[["old-shop",15,15]]
0	7	6	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	1	[["old-city",3,3]]
0	26	25	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	[["old-shop",16,16]]
0	4	3	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	2	[["old-split#0",2,2]]
0	27	26	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	[["old-split#1",2,2]]
0	8	7	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	1	[["old-split#2",2,3]]
0	5	4	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	2	[["old-split#0",3,3]]
0	28	27	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	[["old-split#1",3,3]]
0	9	8	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	1	[["old-split#2",4,4]]
0	29	28	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	[["old-split#1",4,4]]
0	10	9	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	1	[["old-city~till",2,2]]
0	30	29	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	[["old-shop~till",2,2]]
0	31	30	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	[["old-shop~ads",3,3]]
0	32	31	2020-03-10 09:02:00+00	2020-03-10 09:02:00+00	0	[["old-shop",17,18]]
0	11	10	2020-03-10 09:02:00+00	2020-03-10 09:02:00+00	1	[["old-city~till",3,3],["old-city~bank",2,2]]
0	33	32	2020-03-10 09:02:00+00	2020-03-10 09:02:00+00	0	[["old-shop~till",3,3]]
0	12	11	2020-03-10 09:02:00+00	2020-03-10 09:02:00+00	1	[["old-city",4,4]]
0	34	33	2020-03-10 09:02:00+00	2020-03-10 09:02:00+00	0	[["old-shop~till",4,4]]
0	35	34	2020-03-10 09:02:00+00	2020-03-10 09:02:00+00	0	[["sender",1,1]]
0	13	12	2020-03-10 09:02:00+00	2020-03-10 09:02:00+00	1	[["recipient",1,1]]
0	36	35	2020-03-10 09:02:00+00	2020-03-10 09:02:00+00	0	[["full",1,1]]
0	37	36	2020-03-10 09:02:00+00	2020-03-10 09:02:00+00	0	[["full~till",1,1]]
0	38	37	2020-03-10 09:02:00+00	2020-03-10 09:02:00+00	0	[["full~till",2,2]]
0	39	38	2020-03-10 09:02:00+00	2020-03-10 09:02:00+00	0	[["sender",2,2]]
0	14	13	2020-03-10 09:02:00+00	2020-03-10 09:02:00+00	1	[["trial",1,1]]
0	15	14	2020-03-10 09:02:00+00	2020-03-10 09:02:00+00	1	[["trial",2,2]]
0	16	15	2020-03-10 09:02:00+00	2020-03-10 09:02:00+00	1	[["trial",3,5]]
0	40	39	2020-03-10 09:02:00+00	2020-03-10 09:02:00+00	0	[["sender",3,3]]
\.
COPY public.entries_2020_03 (version, at, delta, balance, held, amount, inflow, laps, account, key, type, requested, ref, counterparty, code, expires_at, reserved, reserved_at, from_version, to_version, peer_version, metadata, count, keys, columns) FROM stdin;
1	2020-03-10 09:00:00+00	123456789012345	123456789012345	0	123456789012345	123456789012345	0	old-shop	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["dutxeoip7w63"]}
1	2020-03-10 09:00:00+00	500	500	0	500	500	0	old-shop~ads	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["ugfaf4c7ulp2"]}
1	2020-03-10 09:00:00+00	0	0	0	0	0	0	old-shop~register	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["25oxwyjm72o76"]}
1	2020-03-10 09:00:00+00	9007199254740000	9007199254740000	0	9007199254740000	9007199254740000	0	old-city	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["ttez27ijjq7o"]}
1	2020-03-10 09:00:00+00	0	0	0	0	0	0	old-city~bank	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["1nnsoicfc8f1h"]}
1	2020-03-10 09:00:00+00	0	0	0	0	0	0	old-city~till	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["lvlnw1hafosi"]}
1	2020-03-10 09:00:00+00	0	0	0	0	0	0	old-shop~till	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["2hr6fbceesd0b"]}
1	2020-03-10 09:00:00+00	0	0	0	0	0	0	old-split	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["ggforhgy0vz7"]}
1	2020-03-10 09:00:00+00	30	30	0	30	30	0	old-split#0	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["2jtdaivdqjk2x"]}
1	2020-03-10 09:00:00+00	30	30	0	30	30	0	old-split#2	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["2jtdaivdqjk2x"]}
1	2020-03-10 09:00:00+00	30	30	0	30	30	0	old-split#1	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["2jtdaivdqjk2x"]}
2	2020-03-10 09:00:00+00	-100	123456789012245	0	100	123456789012345	0	old-shop	debit	debit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	\N
3	2020-03-10 09:00:00+00	-1	123456789012244	0	1	123456789012345	0	old-shop	forced	debit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["sglusagil4xj"],"metadata":[{"a":"1","b":"<é\\n😀>"}],"forced":[1]}
4	2020-03-10 09:00:00+00	7	123456789012251	0	7	123456789012352	0	old-shop	credit	credit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["q6xc7lyvdpq8"]}
5	2020-03-10 09:00:00+00	30	123456789012281	0	30	123456789012382	0	old-shop	refund	refund	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["3039dj96shlrs"],"ref":["debit"]}
6	2020-03-10 09:00:00+00	0	123456789012281	50	50	123456789012382	0	old-shop	hold	hold	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"amount":[50],"fingerprint":["tpmplk2majxm"],"expires_at":[1583831700000]}
7	2020-03-10 09:00:00+00	-20	123456789012261	30	20	123456789012382	0	old-shop	part	capture	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["97xu5zgkullv"],"ref":["hold"],"covered":[20],"covered_at":[1583830800000]}
8	2020-03-10 09:00:00+00	0	123456789012261	0	30	123456789012382	0	old-shop	release	release	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"amount":[30],"fingerprint":["14kna2smx13a9"],"ref":["hold"]}
9	2020-03-10 09:00:00+00	0	123456789012261	9	9	123456789012382	0	old-shop	brief	hold	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"amount":[9],"fingerprint":["282zkyg6jhq16"],"requested":[9],"expires_at":[1583830890000]}
10	2020-03-10 09:00:00+00	0	123456789012261	9	0	123456789012382	0	old-shop	void	void	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["x7cnwi0na46o"],"ref":["voided"]}
2	2020-03-10 09:00:00+00	-500	0	0	500	500	0	old-shop~ads	partial	debit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["1jj7dgkqrh8v3"],"requested":[600]}
11	2020-03-10 09:00:00+00	-500	123456789011761	9	500	123456789012382	0	old-shop	partial	debit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":[""],"requested":[600],"counterparty":["old-shop~ads"],"peer_version":[2]}
12	2020-03-10 09:00:00+00	-80	123456789011681	9	80	123456789012382	0	old-shop	park	transfer_out	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["1ocwv1lns4ze5"],"counterparty":["old-shop~register"],"code":["P1"],"peer_version":[2]}
2	2020-03-10 09:00:00+00	80	80	0	80	80	0	old-shop~register	park	transfer_in	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":[""],"counterparty":["old-shop"],"code":["P1"],"peer_version":[12]}
3	2020-03-10 09:00:00+00	-25	55	0	25	80	0	old-shop~register	pay	debit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["2a5bnkfdesy2n"],"code":["P1"]}
4	2020-03-10 09:00:00+00	3	58	0	3	83	0	old-shop~register	unnamed	credit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["1bpoj9svs32hz"],"code":["710534F5F89CEFD2DD77"]}
13	2020-03-10 09:00:00+00	-11	123456789011670	9	11	123456789012382	0	old-shop	flown	transfer_out	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["gz2t8xif0dzw"],"counterparty":["old-city"]}
2	2020-03-10 09:00:00+00	11	9007199254740011	0	11	9007199254740011	0	old-city	§in/old-shop/flown	transfer_in	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["1"],"shown_key":["flown"],"counterparty":["old-shop"]}
14	2020-03-10 09:00:00+00	0	123456789011670	9	11	123456789012382	0	old-shop	§settle/flown	delivery	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"amount":[11],"fingerprint":["1"],"ref":["flown"],"counterparty":["old-city"]}
15	2020-03-10 09:00:00+00	-5000	123456789006670	9	5000	123456789012382	0	old-shop	rejected	transfer_out	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["2vhcfubwywgx4"],"counterparty":["old-city"]}
3	2020-03-10 09:00:00+00	0	9007199254740011	0	5000	9007199254740011	0	old-city	§in/old-shop/rejected	rejection	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"amount":[5000],"fingerprint":["1"],"shown_key":["rejected"],"ref":["balance_overflow"],"counterparty":["old-shop"]}
16	2020-03-10 09:00:00+00	5000	123456789011670	9	5000	123456789017382	0	old-shop	§settle/rejected	return	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["1"],"ref":["rejected"],"counterparty":["old-city"]}
2	2020-03-10 09:00:00+00	-30	0	0	30	30	0	old-split#0	§loan/WZ4J42DW36QATBI2YJLCHC7GOE	transfer_out	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["1"],"requested":[30],"counterparty":["old-split#2"]}
2	2020-03-10 09:00:00+00	-20	10	0	20	30	0	old-split#1	§loan/CBCGVLUHLMQDTPHUXTWDBRKMIO	transfer_out	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["1"],"requested":[20],"counterparty":["old-split#2"]}
3	2020-03-10 09:00:00+00	20	80	0	20	80	0	old-split#2	§in/old-split#1/§loan/CBCGVLUHLMQDTPHUXTWDBRKMIO	transfer_in	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	2	§in/old-split#0/§loan/WZ4J42DW36QATBI2YJLCHC7GOE\t§in/old-split#1/§loan/CBCGVLUHLMQDTPHUXTWDBRKMIO	{"delta":[30,20],"fingerprint":["1"],"shown_key":["§loan/WZ4J42DW36QATBI2YJLCHC7GOE","§loan/CBCGVLUHLMQDTPHUXTWDBRKMIO"],"counterparty":["old-split#0","old-split#1"]}
3	2020-03-10 09:00:00+00	0	0	0	30	30	0	old-split#0	§settle/§loan/WZ4J42DW36QATBI2YJLCHC7GOE	delivery	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"amount":[30],"fingerprint":["1"],"ref":["§loan/WZ4J42DW36QATBI2YJLCHC7GOE"],"counterparty":["old-split#2"]}
3	2020-03-10 09:00:00+00	0	10	0	20	30	0	old-split#1	§settle/§loan/CBCGVLUHLMQDTPHUXTWDBRKMIO	delivery	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"amount":[20],"fingerprint":["1"],"ref":["§loan/CBCGVLUHLMQDTPHUXTWDBRKMIO"],"counterparty":["old-split#2"]}
4	2020-03-10 09:00:00+00	-70	10	0	70	80	0	old-split#2	drawn	debit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	\N
4	2020-03-10 09:00:00+00	4	14	0	4	34	0	old-split#1	credit	credit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["3skp1xixtbyk8"]}
2	2020-03-10 09:00:00+00	40	40	0	40	40	0	old-city~till	sale	credit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["im8o3p0r9qc7"]}
2	2020-03-10 09:00:00+00	6	6	0	6	6	0	old-shop~till	sale	credit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["acagqkcgnkv7"]}
3	2020-03-10 09:00:00+00	0	0	0	0	500	0	old-shop~ads	§settings/WQDLNIDCWXI4FIWQPCIVJYE6MN	settings	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["1"],"changes":[{"status":{"from":"active","to":"frozen"}}]}
18	2020-03-10 09:02:00+00	-9	123456789011661	0	9	123456789017382	0	old-shop	late	capture	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	2	§expiry/brief\tlate	{"type":["expiry","capture"],"delta":[0,-9],"amount":[9,0],"fingerprint":["","1jt4p1tfhiaic"],"ref":["brief"],"covered_at":[0,1583830800000]}
2	2020-03-10 09:02:00+00	0	100	10	10	100	0	sender	lapsed	hold	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"amount":[10],"fingerprint":["p0zehhd709zm"],"expires_at":[1583831820000]}
1	2020-03-10 09:02:00+00	5	5	0	5	5	0	trial	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["v2qqwljbhx6d"]}
2	2020-03-10 09:02:00+00	50	55	0	50	55	0	trial	gift	credit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["16vfy3u926w0s"],"expires_at":[1583834520000],"grants":[[{"amount":50,"grant":"gift"}]],"grant_terms":[[{"grant":"gift","amount":50,"remaining":50,"held":0,"priority":50,"expires_at":1583834520000,"version":2}]]}
5	2020-03-10 09:02:00+00	-3	49	0	3	55	0	trial	0170c3ad-eb40-7000-8000-000000000003	debit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	3	0170c3ad-eb40-7000-8000-000000000001\t0170c3ad-eb40-7000-8000-000000000002\t0170c3ad-eb40-7000-8000-000000000003	{"delta":[-1,-2,-3],"grants":[[{"amount":1,"grant":"gift"}],[{"amount":2,"grant":"gift"}],[{"amount":3,"grant":"gift"}]]}
3	2020-03-10 09:02:00+00	-30	70	10	30	100	0	sender	aloft	transfer_out	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["2mpbi4g6nljhc"],"counterparty":["recipient"]}
3	2020-03-10 09:02:00+00	-40	0	0	40	40	0	old-city~till	§posting/old-city~till/1	posting	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["2"],"counterparty":["old-city~bank"],"from_version":[2],"to_version":[2],"peer_version":[2],"occurred_at":[1583830919999]}
2	2020-03-10 09:02:00+00	40	40	0	40	40	0	old-city~bank	§posting/old-city~till/1	posting	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":[""],"counterparty":["old-city~till"],"from_version":[2],"to_version":[2],"peer_version":[3],"occurred_at":[1583830919999]}
3	2020-03-10 09:02:00+00	-6	0	0	6	6	0	old-shop~till	§posting/old-shop~till/1	posting	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["2"],"ref":["sale"],"counterparty":["old-city"],"from_version":[2],"to_version":[2],"occurred_at":[1583830919999]}
4	2020-03-10 09:02:00+00	6	9007199254740017	0	6	9007199254740017	0	old-city	§in/old-shop~till/§posting/old-shop~till/1	posting	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["1"],"shown_key":["§posting/old-shop~till/1"],"ref":["sale"],"counterparty":["old-shop~till"],"from_version":[2],"to_version":[2],"occurred_at":[1583830919999]}
4	2020-03-10 09:02:00+00	0	0	0	6	6	0	old-shop~till	§settle/§posting/old-shop~till/1	delivery	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"amount":[6],"fingerprint":["1"],"ref":["§posting/old-shop~till/1"],"counterparty":["old-city"]}
1	2020-03-10 09:02:00+00	100	100	0	100	100	0	sender	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["hd2fr07ziioc"]}
1	2020-03-10 09:02:00+00	0	0	0	0	0	0	recipient	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["1nnsoicfc8f1h"]}
1	2020-03-10 09:02:00+00	9007199254740991	9007199254740991	0	9007199254740991	9007199254740991	0	full	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["1jon3sybthwwz"]}
1	2020-03-10 09:02:00+00	2	2	0	2	2	0	full~till	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["1cpjz1vw5jjcu"]}
2	2020-03-10 09:02:00+00	8	10	0	8	10	0	full~till	sale	credit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["16r4p8y423vha"]}
\.
COPY public.flights (amount, sent_at, ended_at, slow, account, name, receiver) FROM stdin;
11	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	old-shop	flown	old-city
5000	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	old-shop	rejected	old-city
30	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	old-split#0	§loan/WZ4J42DW36QATBI2YJLCHC7GOE	old-split#2
20	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	old-split#1	§loan/CBCGVLUHLMQDTPHUXTWDBRKMIO	old-split#2
6	2020-03-10 09:02:00+00	2020-03-10 09:02:00+00	0	old-shop~till	§posting/old-shop~till/1	old-city
\.
COPY public.history_starts (at) FROM stdin;
2020-03-01 00:00:00+00
\.
COPY public.hotledger_migrations (id, version_id, is_applied, tstamp) FROM stdin;
1	0	t	2026-12-31 10:33:38.880456
2	1	t	2026-12-31 10:33:38.884254
3	2	t	2026-12-31 10:33:38.899584
4	3	t	2026-12-31 10:33:38.9195
\.
COPY public.incidents (id, at, partition, generation, kind, detail, orphaned) FROM stdin;
\.
COPY public.keys (stem, at, version, marks) FROM stdin;
-8516912399322579317	2020-02-10 09:00:00+00	1	\N
-7156603469228885693	2020-02-10 09:00:00+00	2	\N
1658139652920724121	2020-02-10 09:00:00+00	3	\\x171d945c
-8245596205825491084	2020-03-10 09:00:00+00	1	\N
-6009973345940684291	2020-03-10 09:00:00+00	1	\N
-7998563722898667608	2020-03-10 09:00:00+00	1	\N
-7033408059247715134	2020-03-10 09:00:00+00	1	\N
-8526913515279630476	2020-03-10 09:00:00+00	1	\N
-9184317404890181515	2020-03-10 09:00:00+00	1	\N
-5385049187073455653	2020-03-10 09:00:00+00	1	\N
-8111987374337364916	2020-03-10 09:00:00+00	1	\N
-8621864749521739158	2020-03-10 09:00:00+00	1	\N
-5257897113930251360	2020-03-10 09:00:00+00	1	\N
-9119798461333279047	2020-03-10 09:00:00+00	1	\N
-8049405495845969704	2020-03-10 09:00:00+00	2	\N
-7769619838045807958	2020-03-10 09:00:00+00	3	\N
-9068326354358949052	2020-03-10 09:00:00+00	4	\N
-6006992777969313726	2020-03-10 09:00:00+00	5	\N
-4653509664845090714	2020-03-10 09:00:00+00	6	\N
-9175460068253452756	2020-03-10 09:00:00+00	7	\N
-6217467754125586386	2020-03-10 09:00:00+00	8	\N
-5672529375085639695	2020-03-10 09:00:00+00	9	\N
-5985230016169114145	2020-03-10 09:00:00+00	10	\N
-8781353216849866065	2020-03-10 09:00:00+00	10	\N
-6309513809778687123	2020-03-10 09:00:00+00	2	\N
-7015023519470603174	2020-03-10 09:00:00+00	12	\N
-7765957137251925406	2020-03-10 09:00:00+00	3	\N
-6514903522023223722	2020-03-10 09:00:00+00	4	\N
-5356606982314467657	2020-03-10 09:00:00+00	13	\N
-7600052684644208373	2020-03-10 09:00:00+00	2	\N
-5961886814006811382	2020-03-10 09:00:00+00	14	\N
-7286998716254072206	2020-03-10 09:00:00+00	15	\N
-4778712660568503135	2020-03-10 09:00:00+00	3	\N
-8638253990401887138	2020-03-10 09:00:00+00	16	\N
-7934232522050151069	2020-03-10 09:00:00+00	2	\N
-6158332889235372197	2020-03-10 09:00:00+00	2	\N
-6887572758701554580	2020-03-10 09:00:00+00	3	\N
-5948497620833939486	2020-03-10 09:00:00+00	3	\N
-7003302007738507457	2020-03-10 09:00:00+00	3	\N
-9009403339257184596	2020-03-10 09:00:00+00	3	\N
-5500180885256897468	2020-03-10 09:00:00+00	4	\N
-8153517173919565175	2020-03-10 09:00:00+00	4	\N
-8671342848214794955	2020-03-10 09:00:00+00	2	\N
-5591225328327056229	2020-03-10 09:00:00+00	2	\N
-7383928138917880955	2020-03-10 09:00:00+00	3	\N
-7158015129580019495	2020-03-10 09:02:00+00	18	\N
-7404785767287140811	2020-03-10 09:02:00+00	3	\N
-6796410943301917347	2020-03-10 09:02:00+00	3	\N
-4962580830102944379	2020-03-10 09:02:00+00	4	\N
-8345557374155681904	2020-03-10 09:02:00+00	4	\N
-6323675954508631000	2020-03-10 09:02:00+00	1	\N
-4886711651587218301	2020-03-10 09:02:00+00	1	\N
-7344518705503322248	2020-03-10 09:02:00+00	1	\N
-6157776798596801910	2020-03-10 09:02:00+00	1	\N
-5933313542758074422	2020-03-10 09:02:00+00	2	\N
-5097148555409393921	2020-03-10 09:02:00+00	2	\N
-7068499081213471628	2020-03-10 09:02:00+00	1	\N
-7776242167534823360	2020-03-10 09:02:00+00	2	\N
1660767090783911428	2020-03-10 09:02:00+00	5	\\xadc26e896d075eddbe2ca072
-6452679224029316706	2020-03-10 09:02:00+00	3	\N
\.
COPY public.locks (locked_before, enforced_at, actor) FROM stdin;
1583827200000	1583830800000	\N
\.
COPY public.operations (fingerprint, version, at, account, key) FROM stdin;
\.
COPY public.orphans (partition, generation, sequence, token, record) FROM stdin;
\.
COPY public.outbox (id, at, due_at, attempts, body, receiver, type, account, in_episode, since, failure) FROM stdin;
evt_afd1ea25573668b4a2f04c205771a94b	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	{"id":"evt_6a2e09b72fdc294c052babb01d20acb8","type":"available.low","at":"2020-03-10T09:00:00Z","account":"old-shop","version":2,"data":{"available":123456789012245,"low_available":123456789012300,"cause":"debit"}}				f	\N	
\.
COPY public.partition_cursors (partition, partitions, ledger, generation, sequence, token, fenced, at, operations, recent, epoch, bytes, refusal) FROM stdin;
0	3	GU6ZAB45ZLAM66ITCRUBYCXAS4	1	40	baff089b17ca6b3f	0	1583830920000	40	664aa9d2965a8544068d129c4dd49cd180ae21fd1575e2672724cc6a0045b00a8a558be19de10c711cd2b602744601f4b02f0d505be753ed6e5f3abd0cf21a717fcde40519f03413938d22ad3d76fcee09277bfa1de3b1ec302d9f8721230e85d362102f57b36a1862bc9da9bbd818b6baaf763f4094fade409cb0bff680521a5f442d2c058ae0580ee7ed6e67d6042afa28e31060530978829852cd8d74e9e99e6f3196ddaff95f5bbd476df16d6b026aea79dcbd76ecd9c34a965eefcaad88f3b5bc7fe0a165b58a84249d165e3cbd9ad96d009db99a2ae39bc90e3b7869bbac6f90c259f2f8c7e77bc177ed368a0290fd365ec195c6ebbaff089b17ca6b3f	0	15378	
1	3	GU6ZAB45ZLAM66ITCRUBYCXAS4	1	16	422583fddf2293e7	0	1583830920000	19	E6O7RUQJOJXBCT3N29bd6d03504f19eb4feb401e8d49f6bf0efb7852a0f7b21d6afab496a17730d6c097d8250fd0d177274eb223d576527c552c4e19693171b05533f77b3106bbfa16bef1a81a9d532024af5388088c9422379be2452ea9e02afacd531ccd2443fe6332dbb5a9506c80367ff15c573b7d5f4c40f2adc2b79d91422583fddf2293e7	0	5444	
2	3	GU6ZAB45ZLAM66ITCRUBYCXAS4	1	5	cb038ff15cd72f96	0	1583830800000	5	LHVOJLCMBBGJYZLE1ce4c2534fc429d8a5208f1711c40eeaa4947d607921f95a914124087dc09f5fcb038ff15cd72f96	0	1628	
\.
COPY public.past_settings (at, version, account, name, was) FROM stdin;
2020-03-10 09:00:00+00	3	old-shop~ads	status	"active"
\.
COPY public.retired_figures (month, at, version, held, account, grants) FROM stdin;
2020-02-01 00:00:00+00	2020-02-10 09:00:00+00	3	0	retired	[]
\.
COPY public.retired_keys (account, version, lines) FROM stdin;
retired	3	\\x3ab43cbf20352f332f9d3323c528adc8c0bc2a33333f9993d300157215e42466e671da72a6a4266596c0c50d61d20686e60646a9a6c6ba89891606bae6060606ba1620c200010c71eb06040000ffff
\.
COPY public.retired_metadata (needed_at, account, key, metadata) FROM stdin;
\.
COPY public.retired_months (month, entries, file, starts_at, ends_at) FROM stdin;
2020-02-01 00:00:00+00	3	entries_2020_02.jsonl.gz	2020-02-01 00:00:00+00	2020-03-01 00:00:00+00
\.
COPY public.retired_runs (account, at, version, type, delta, count, columns, key, keys, ref, counterparty, peer_version, metadata) FROM stdin;
\.
COPY public.rollups (after_at, after_version, at, version, account, group_by, sums) FROM stdin;
\.
COPY public.unfinished_copy (ledger) FROM stdin;
\.
COPY public.upgrades (format, at) FROM stdin;
\.
SELECT pg_catalog.setval('public.hotledger_migrations_id_seq', 4, true);
ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT accounts_by_id PRIMARY KEY (id);
ALTER TABLE ONLY public.claims
    ADD CONSTRAINT claims_by_name PRIMARY KEY (account, kind, name);
ALTER TABLE ONLY public.commits
    ADD CONSTRAINT commits_in_order PRIMARY KEY (epoch, partition, sequence);
ALTER TABLE ONLY public.partition_cursors
    ADD CONSTRAINT cursors_by_partition PRIMARY KEY (partition);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT entries_by_account PRIMARY KEY (account, at, version);
ALTER TABLE ONLY public.entries_2020_03
    ADD CONSTRAINT entries_2020_03_pkey PRIMARY KEY (account, at, version);
ALTER TABLE ONLY public.history_starts
    ADD CONSTRAINT history_starts_in_order PRIMARY KEY (at);
ALTER TABLE ONLY public.hotledger_migrations
    ADD CONSTRAINT hotledger_migrations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.incidents
    ADD CONSTRAINT incidents_by_id PRIMARY KEY (id);
ALTER TABLE ONLY public.instances
    ADD CONSTRAINT instances_by_id PRIMARY KEY (id);
ALTER TABLE ONLY public.locks
    ADD CONSTRAINT locks_by_time PRIMARY KEY (locked_before);
ALTER TABLE ONLY public.orphans
    ADD CONSTRAINT orphans_by_place PRIMARY KEY (partition, generation, sequence, token);
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_by_id PRIMARY KEY (id, receiver);
ALTER TABLE ONLY public.past_settings
    ADD CONSTRAINT past_settings_by_name PRIMARY KEY (account, name, at, version);
ALTER TABLE ONLY public.retired_figures
    ADD CONSTRAINT retired_figures_by_account PRIMARY KEY (account, month);
ALTER TABLE ONLY public.retired_keys
    ADD CONSTRAINT retired_keys_by_account PRIMARY KEY (account, version);
ALTER TABLE ONLY public.retired_metadata
    ADD CONSTRAINT retired_metadata_by_key PRIMARY KEY (account, key);
ALTER TABLE ONLY public.retired_months
    ADD CONSTRAINT retired_months_in_order PRIMARY KEY (month);
ALTER TABLE ONLY public.retired_runs
    ADD CONSTRAINT retired_runs_by_account PRIMARY KEY (account, at, version);
ALTER TABLE ONLY public.rollups
    ADD CONSTRAINT subtotals_by_account PRIMARY KEY (account, after_version, group_by);
ALTER TABLE ONLY public.upgrades
    ADD CONSTRAINT upgrades_by_format PRIMARY KEY (format);
CREATE INDEX accounts_by_parent ON public.accounts USING btree (parent, id) WHERE (parent IS NOT NULL);
CREATE INDEX accounts_by_posting_target ON public.accounts USING btree (posting_to, id) WHERE (posting_to IS NOT NULL);
CREATE INDEX accounts_due ON public.accounts USING btree (due_at, id) WHERE (due_at IS NOT NULL);
CREATE INDEX accounts_unposted ON public.accounts USING btree (posting_to, id) WHERE ((posting_to IS NOT NULL) AND unposted);
CREATE INDEX claims_due ON public.claims USING btree (expires_at) WHERE ((state = 'open'::text) AND (expires_at IS NOT NULL));
CREATE INDEX claims_open ON public.claims USING btree (account, kind, at, name) WHERE (state = 'open'::text);
CREATE INDEX flights_by_end ON public.flights USING btree (slow, ended_at);
CREATE INDEX incidents_by_time ON public.incidents USING btree (at);
CREATE INDEX keys_by_stem ON public.keys USING btree (stem);
CREATE INDEX operations_by_key ON public.operations USING btree (key, account);
CREATE INDEX outbox_by_time ON public.outbox USING btree (at, id, receiver) WHERE (receiver <> ''::text);
CREATE INDEX outbox_due ON public.outbox USING btree (due_at);
CREATE INDEX outbox_due_by_receiver ON public.outbox USING btree (receiver, due_at);
ALTER INDEX public.entries_by_account ATTACH PARTITION public.entries_2020_03_pkey;
REVOKE ALL ON FUNCTION public.add_entries_month(moment timestamp with time zone) FROM PUBLIC;
REVOKE ALL ON FUNCTION public.attach_entries_month(day timestamp without time zone) FROM PUBLIC;
REVOKE ALL ON FUNCTION public.entries_months() FROM PUBLIC;
REVOKE ALL ON FUNCTION public.require_accounts_follow(they_do boolean) FROM PUBLIC;
