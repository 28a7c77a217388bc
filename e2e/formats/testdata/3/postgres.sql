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
CREATE TABLE public.entries_2150_03 (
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
ALTER TABLE ONLY public.runs ATTACH PARTITION public.entries_2150_03 FOR VALUES FROM ('2150-03-01 00:00:00+00') TO ('2150-04-01 00:00:00+00');
COPY public.accounts (id, currency, scale, status, balance, held, version, created_at, updated_at, parent, posting_to, unposted, settings, counters, due_at) FROM stdin;
retired	XXX	2	active	80	0	3	2020-02-10 09:00:00+00	2020-02-10 09:00:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC"}	[100,0,0,1581328800000,20,20,20,20,0,0,0,0,0,0]	\N
old-split	JPY	0	active	0	0	1	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	\N	\N	f	{"currency":"JPY","scale":0,"kind":"standard","shards":3,"status":"active","overdraft":0,"timezone":"UTC","opening":90}	[0,0,0,0,0,0,0,0,0,0,0,0,0,0]	\N
old-city~till	XXX	2	active	0	0	3	2020-03-10 09:00:00+00	2020-03-10 09:02:00+00	\N	old-city~bank	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC","posting":{"to":"old-city~bank","every":"1m","mode":"summary"}}	[40,0,0,1583834400000,0,0,0,0,0,0,0,0,0,0,false,{"posted_at":1583830800000,"moved_version":2,"posting_base":0,"posting_entry":3,"posted_version":2}]	\N
old-shop	XXX	2	active	123456789011661	0	19	2020-03-10 09:00:00+00	2150-03-10 09:02:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":5,"timezone":"Asia/Kathmandu","rate_limit":1000,"metadata":{"name":"Café \\u003c\\"☕\\"\\u003e\\t"}}	[123456789017382,0,0,0,0,0,0,0,0,1583830890000,19,0,0,0,false,{"rate_second":1583830920000,"rate":1,"low":{"sent":1583830800000}}]	\N
old-shop~register	XXX	2	active	58	0	4	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"suspense","status":"active","overdraft":0,"timezone":"UTC"}	[83,0,0,1583834400000,25,25,25,25,2,0,0,0,0,0]	\N
old-split#0	JPY	0	active	0	0	3	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	\N	\N	f	{"currency":"JPY","scale":0,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC","ceiling":3002399751580330}	[30,0,0,1583834400000,30,30,30,30,0,0,0,0,0,0,false,{"lent":30}]	\N
old-split#2	JPY	0	active	10	0	4	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	\N	\N	f	{"currency":"JPY","scale":0,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC","ceiling":3002399751580330}	[80,0,0,1583834400000,70,70,70,70,0,0,0,0,0,0,false,{"lent":-50}]	\N
old-shop~ads	XXX	2	frozen	0	0	3	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	old-shop	\N	f	{"currency":"XXX","scale":2,"kind":"standard","parent":"old-shop","status":"frozen","overdraft":0,"timezone":"Asia/Kathmandu"}	[500,0,0,0,500,500,500,500,0,0,3,0,0,0]	\N
old-city~bank	XXX	2	active	40	15	3	2020-03-10 09:00:00+00	2150-03-10 09:02:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC"}	[40,0,0,5686192800000,15,15,15,15,1,5686190220000,0,0,0,0]	\N
old-city	XXX	2	active	9007199254740017	0	4	2020-03-10 09:00:00+00	2020-03-10 09:02:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC"}	[9007199254740017,0,0,1583834400000,0,0,0,0,0,0,0,0,0,0]	\N
old-shop~till	XXX	2	active	0	0	4	2020-03-10 09:00:00+00	2020-03-10 09:02:00+00	\N	old-city	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC","posting":{"to":"old-city","every":"1m","mode":"each"}}	[6,0,0,1583834400000,0,0,0,0,0,0,0,0,0,0,false,{"posted_at":1583830800000,"moved_version":2,"posting_base":0,"posted_version":2,"posting_entry":3}]	\N
old-split#1	JPY	0	active	14	0	4	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	\N	\N	f	{"currency":"JPY","scale":0,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC","ceiling":3002399751580330}	[34,0,0,1583834400000,20,20,20,20,0,0,0,0,0,0,false,{"lent":20}]	\N
new-split#2	JPY	0	active	10	0	4	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	\N	\N	f	{"currency":"JPY","scale":0,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC","ceiling":3002399751580330}	[80,0,0,5686192800000,70,70,70,70,0,0,0,0,0,0,false,{"lent":-50}]	\N
new-split#1	JPY	0	active	14	0	4	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	\N	\N	f	{"currency":"JPY","scale":0,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC","ceiling":3002399751580330}	[34,0,0,5686192800000,20,20,20,20,0,0,0,0,0,0,false,{"lent":20}]	\N
capped	XXX	2	active	975	35	3	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC","caps":[{"period":"day","amount":100,"paced":false},{"period":"month","amount":9000,"paced":true}]}	[1000,0,0,5686192800000,60,60,60,60,1,5686275720000,0,0,0,0,false,{"cap_plan":{"recent":60,"spent":60,"minute":5686189320000,"from":0}}]	\N
recipient	XXX	2	active	0	0	1	2020-03-10 09:02:00+00	2020-03-10 09:02:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC"}	[0,0,0,0,0,0,0,0,0,0,0,0,0,0]	\N
full	XXX	2	active	9007199254740991	0	1	2020-03-10 09:02:00+00	2020-03-10 09:02:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC"}	[9007199254740991,0,0,0,0,0,0,0,0,0,0,0,0,0]	\N
full~till	XXX	2	active	10	0	2	2020-03-10 09:02:00+00	2020-03-10 09:02:00+00	\N	full	t	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC","posting":{"to":"full","every":"1m","mode":"summary"}}	[10,0,0,1583834400000,0,0,0,0,0,0,0,0,0,0,false,{"posted_version":1,"posting_base":2,"posted_at":1583830920000,"moved_version":2}]	\N
sender	XXX	2	active	70	10	3	2020-03-10 09:02:00+00	2020-03-10 09:02:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC"}	[100,0,0,1583834400000,40,40,40,40,2,1583831820000,0,0,0,0]	\N
new-split#0	JPY	0	active	0	0	3	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	\N	\N	f	{"currency":"JPY","scale":0,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC","ceiling":3002399751580330}	[30,0,0,5686192800000,30,30,30,30,0,0,0,0,0,0,false,{"lent":30}]	\N
trial	XXX	2	active	49	0	5	2020-03-10 09:02:00+00	2020-03-10 09:02:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC"}	[55,0,1583834520000,1583834400000,6,6,6,6,0,0,0,0,0,0,[[44,0,50,50,1583834520000,2,"gift"]]]	2020-03-10 10:02:00+00
new-split	JPY	0	active	0	0	1	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	\N	\N	f	{"currency":"JPY","scale":0,"kind":"standard","shards":3,"status":"active","overdraft":0,"timezone":"UTC","opening":90}	[0,0,0,0,0,0,0,0,0,0,0,0,0,0]	\N
new-city~till	XXX	2	active	0	0	3	2150-03-10 09:00:00+00	2150-03-10 09:02:00+00	\N	new-city~bank	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC","posting":{"to":"new-city~bank","every":"1m","mode":"summary"}}	[40,0,0,5686192800000,0,0,0,0,0,0,0,0,0,0,false,{"posted_at":5686189200000,"moved_version":2,"posting_base":0,"posting_entry":3,"posted_version":2}]	\N
new-shop~register	XXX	2	active	58	0	4	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"suspense","status":"active","overdraft":0,"timezone":"UTC"}	[83,0,0,5686192800000,25,25,25,25,2,0,0,0,0,0]	\N
new-city~bank	XXX	2	active	40	0	2	2150-03-10 09:00:00+00	2150-03-10 09:02:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC"}	[40,0,0,5686192800000,0,0,0,0,0,0,0,0,0,0]	\N
new-shop~ads	XXX	2	frozen	0	0	3	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	new-shop	\N	f	{"currency":"XXX","scale":2,"kind":"standard","parent":"new-shop","status":"frozen","overdraft":0,"timezone":"Asia/Kathmandu"}	[500,0,0,0,500,500,500,500,0,0,3,0,0,0]	\N
new-shop	XXX	2	active	123456789011661	0	18	2150-03-10 09:00:00+00	2150-03-10 09:02:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":5,"timezone":"Asia/Kathmandu","rate_limit":1000,"metadata":{"name":"Café \\u003c\\"☕\\"\\u003e\\t"},"low_available":{"amount":123456789012300,"cooldown":"10m"}}	[123456789017382,0,5686189800000,5686190100000,691,691,691,691,0,5686189290000,0,0,0,0,false,{"rate_second":5686189320000,"rate":1,"low":{"sent":5686189200000,"owed":1,"episode":"evt_47f2ed2aec139b863f23e16087b78e22"}}]	2150-03-10 09:10:00+00
new-city	XXX	2	active	9007199254740017	0	4	2150-03-10 09:00:00+00	2150-03-10 09:02:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC"}	[9007199254740017,0,0,5686192800000,0,0,0,0,0,0,0,0,0,0]	\N
new-shop~till	XXX	2	active	0	0	4	2150-03-10 09:00:00+00	2150-03-10 09:02:00+00	\N	new-city	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC","posting":{"to":"new-city","every":"1m","mode":"each"}}	[6,0,0,5686192800000,0,0,0,0,0,0,0,0,0,0,false,{"posted_at":5686189200000,"moved_version":2,"posting_base":0,"posted_version":2,"posting_entry":3}]	\N
plan	XXX	2	active	149	30	12	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC","allowance":{"amount":20,"every":"month","priority":10,"rollover_max":5},"low_available":{"amount":1000,"cooldown":"1h"}}	[179,0,5686192920000,5686192800000,51,51,51,51,1,5686190220000,0,5686189320000,5686189320000,5688867720000,[[0,0,20,10,5688867720000,2,"§allowance/5686189320000-5688867720000"],[49,30,50,20,5686362120000,3,"promo"]],{"low":{"sent":5686189320000,"owed":1,"episode":"evt_06b9e0e6b400ce9ef5e2ea1b87c8cc55"}}]	2150-03-10 10:02:00+00
org~night	XXX	2	active	600	0	1	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	org~team	\N	f	{"currency":"XXX","scale":2,"kind":"standard","parent":"org~team","status":"active","overdraft":0,"timezone":"UTC","schedule":{"hours":[{"days":["sat"],"from":"22:00","to":"02:00"}],"paced":false}}	[600,0,0,0,0,0,0,0,0,0,0,0,0,0]	\N
meter	XXX	2	active	878	30	14	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC"}	[1000,0,0,5686192800000,64,71,71,71,1,9007199254740991,0,0,0,0]	\N
org~ad	XXX	2	active	590	0	5	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	org~team	\N	f	{"currency":"XXX","scale":2,"kind":"standard","parent":"org~team","status":"active","overdraft":0,"timezone":"UTC","schedule":{"ends_at":"2150-03-10T09:12:00Z","paced":true}}	[600,0,0,5686192800000,10,10,10,10,0,0,0,0,0,0,false,{"plan":{"spent":10,"recent":10,"minute":5686189320000,"from":5686189320000}}]	\N
org	XXX	2	active	9990	0	6	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"Pacific/Auckland","caps":[{"period":"day","amount":500,"paced":false}]}	[10000,0,0,0,10,10,10,10,0,0,6,0,0,0,false,{"periods":{"hour":[5686189200000,5686192800000],"week":[5686070400000,5686675200000],"day":[5686156800000,5686243200000],"month":[5685379200000,5688057600000]}}]	\N
org~team	XXX	2	active	-10	0	5	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	org	\N	f	{"currency":"XXX","scale":2,"kind":"standard","parent":"org","status":"active","overdraft":0,"timezone":"UTC","unfunded":true}	[0,0,0,5686192800000,10,10,10,10,0,0,0,0,0,0]	\N
sender~buyer	XXX	2	active	430	0	6	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC"}	[540,0,0,5686192800000,70,70,70,70,0,0,0,0,0,0]	\N
sender~fees	XXX	2	active	13	0	3	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC"}	[13,0,0,5686192800000,0,0,0,0,0,0,0,0,0,0]	\N
recipient~seller	XXX	2	active	57	0	3	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC"}	[97,0,0,5686192800000,0,0,0,0,0,0,0,0,0,0]	\N
models	XXX	2	active	55	0	6	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC","allowance":{"amount":900,"every":"month","priority":50,"rollover_max":0}}	[70,0,5686362120000,0,15,15,15,15,0,0,6,5686189320000,5686189320000,5688867720000,[[35,0,50,10,0,3,"large",false,"{\\"model\\":[\\"large\\",\\"vision\\"]}"],[0,0,70,50,5687226120000,4,"soon",5686362120000,false],[20,0,20,50,5688867720000,2,"§allowance/5686189320000-5688867720000"]],{"restricted":1,"running":{"amount":20,"every":"month","priority":50,"anchor":5686189320000}}]	2150-03-12 09:02:00+00
\.
COPY public.claims (account, kind, name, state, amount, remaining, at, expires_at, counterparty, more) FROM stdin;
old-shop	budget	newest	closed	0	0	2020-03-10 09:00:00+00	\N	old-shop~ads	\N
old-shop	refund	debit	closed	100	70	2020-03-10 09:00:00+00	\N	\N	\N
old-shop~register	item	P1	open	80	55	2020-03-10 09:00:00+00	\N	old-shop	\N
old-shop~register	item	710534F5F89CEFD2DD77	open	3	3	2020-03-10 09:00:00+00	\N	\N	\N
sender	hold	lapsed	open	10	10	2020-03-10 09:02:00+00	2020-03-10 09:17:00+00	\N	\N
trial	credit	gift	closed	50	50	2020-03-10 09:02:00+00	2020-03-10 10:02:00+00	\N	{"priority":50,"version":2}
sender	flight	aloft	open	30	30	2020-03-10 09:02:00+00	2020-03-10 09:02:01+00	recipient	\N
new-shop	budget	newest	closed	0	0	2150-03-10 09:00:00+00	\N	new-shop~ads	\N
new-shop	refund	debit	closed	100	70	2150-03-10 09:00:00+00	\N	\N	\N
new-shop~register	item	P1	open	80	55	2150-03-10 09:00:00+00	\N	new-shop	\N
new-shop~register	item	CE238C16680322ABC8BF	open	3	3	2150-03-10 09:00:00+00	\N	\N	\N
old-city~bank	hold	live	open	15	15	2150-03-10 09:02:00+00	2150-03-10 09:17:00+00	\N	\N
capped	hold	live	open	60	35	2150-03-10 09:02:00+00	2150-03-11 09:02:00+00	\N	\N
meter	hold	lease	open	30	30	2150-03-10 09:02:00+00	2150-03-10 09:17:00+00	\N	{"used":15,"lifetime":900000,"on_expiry":"capture"}
plan	credit	promo	closed	50	50	2150-03-10 09:02:00+00	2150-03-12 09:02:00+00	\N	{"priority":20,"version":3}
plan	credit	mistake	closed	9	0	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	\N	{"version":4,"priority":90}
plan	hold	job	open	30	30	2150-03-10 09:02:00+00	2150-03-10 09:17:00+00	\N	{"shares":[{"amount":30,"grant":"promo"}]}
org	budget	newest	closed	0	0	2150-03-10 09:02:00+00	\N	org~team	\N
org~team	budget	newest	closed	0	0	2150-03-10 09:02:00+00	\N	org~night	\N
sender~buyer	refund	order	closed	100	60	2150-03-10 09:02:00+00	\N	\N	{"taken":{"recipient~seller":40}}
models	credit	large	closed	50	50	2150-03-10 09:02:00+00	\N	\N	{"priority":10,"version":3,"applies_to":"{\\"model\\":[\\"large\\",\\"vision\\"]}"}
models	credit	soon	closed	70	70	2150-03-10 09:02:00+00	2150-03-22 09:02:00+00	\N	{"priority":50,"version":4}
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
0	41	40	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	0	[["new-shop",1,1]]
0	42	41	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	0	[["new-shop~ads",1,1]]
0	43	42	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	0	[["new-shop~register",1,1]]
0	17	16	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	1	[["new-city",1,1]]
0	18	17	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	1	[["new-city~bank",1,1]]
0	19	18	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	1	[["new-city~till",1,1]]
0	44	43	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	0	[["new-shop~till",1,1]]
0	20	19	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	1	[["new-split",1,1]]
0	45	44	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	0	[["new-split#2",1,1]]
0	21	20	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	1	[["new-split#0",1,1]]
0	6	5	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	2	[["new-split#1",1,1]]
0	46	45	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	0	[["new-shop",2,2]]
0	47	46	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	0	[["new-shop",3,3]]
0	48	47	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	0	[["new-shop",4,4]]
0	49	48	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	0	[["new-shop",5,5]]
0	50	49	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	0	[["new-shop",6,6]]
0	51	50	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	0	[["new-shop",7,7]]
0	52	51	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	0	[["new-shop",8,8]]
0	53	52	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	0	[["new-shop",9,9]]
0	54	53	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	0	[["new-shop",10,10]]
0	55	54	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	0	[["new-shop~ads",2,2],["new-shop",11,11]]
0	56	55	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	0	[["new-shop",12,12],["new-shop~register",2,2]]
0	57	56	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	0	[["new-shop~register",3,3]]
0	58	57	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	0	[["new-shop~register",4,4]]
0	59	58	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	0	[["new-shop",13,13]]
0	22	21	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	1	[["new-city",2,2]]
0	60	59	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	0	[["new-shop",14,14]]
0	61	60	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	0	[["new-shop",15,15]]
0	23	22	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	1	[["new-city",3,3]]
0	62	61	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	0	[["new-shop",16,16]]
0	7	6	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	2	[["new-split#1",2,2]]
0	8	7	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	2	[["new-split#1",3,3]]
0	67	66	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	0	[["new-shop",17,18]]
0	27	26	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	1	[["new-city~till",3,3],["new-city~bank",2,2]]
0	68	67	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	0	[["new-shop~till",3,3]]
0	28	27	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	1	[["new-city",4,4]]
0	69	68	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	0	[["new-shop~till",4,4]]
0	70	69	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	0	[["old-shop",19,19]]
0	29	28	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	1	[["old-city~bank",3,3]]
0	30	29	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	1	[["capped",1,1]]
0	31	30	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	1	[["capped",2,2]]
0	32	31	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	1	[["capped",3,3]]
0	33	32	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	1	[["meter",1,1]]
0	34	33	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	1	[["meter",2,5]]
0	35	34	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	1	[["meter",6,8]]
0	36	35	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	1	[["meter",9,10]]
0	37	36	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	1	[["meter",11,11]]
0	38	37	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	1	[["meter",12,12]]
0	39	38	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	1	[["meter",13,13]]
0	40	39	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	1	[["meter",14,14]]
0	41	40	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	1	[["plan",1,2]]
0	42	41	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	1	[["plan",3,3]]
0	43	42	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	1	[["plan",4,4]]
0	44	43	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	1	[["plan",5,5]]
0	45	44	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	1	[["plan",6,11]]
0	46	45	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	1	[["plan",12,12]]
0	10	9	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	2	[["org",1,1]]
0	11	10	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	2	[["org~team",1,1]]
0	12	11	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	2	[["org~ad",1,1]]
0	13	12	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	2	[["org~night",1,1]]
0	14	13	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	2	[["org~ad",2,5],["org~team",2,5],["org",2,5]]
0	15	14	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	2	[["org",6,6]]
0	71	70	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	0	[["sender~buyer",1,1]]
0	72	71	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	0	[["sender~fees",1,1]]
0	47	46	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	1	[["recipient~seller",1,1]]
0	73	72	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	0	[["sender~buyer",2,2],["sender~fees",2,2]]
0	48	47	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	1	[["recipient~seller",2,2]]
0	74	73	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	0	[["sender~buyer",3,3]]
0	75	74	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	0	[["sender~buyer",4,4]]
0	49	48	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	1	[["recipient~seller",3,3]]
0	76	75	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	0	[["sender~buyer",5,5]]
0	77	76	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	0	[["sender~buyer",6,6],["sender~fees",3,3]]
0	16	15	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	2	[["models",1,2]]
0	17	16	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	2	[["models",3,3]]
0	18	17	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	2	[["models",4,4]]
0	19	18	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	2	[["models",5,5]]
0	20	19	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	2	[["models",6,6]]
0	24	23	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	1	[["new-split#0",2,2]]
0	63	62	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	0	[["new-split#2",2,3]]
0	25	24	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	1	[["new-split#0",3,3]]
0	64	63	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	0	[["new-split#2",4,4]]
0	9	8	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	2	[["new-split#1",4,4]]
0	26	25	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	1	[["new-city~till",2,2]]
0	65	64	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	0	[["new-shop~till",2,2]]
0	66	65	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	0	[["new-shop~ads",3,3]]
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
COPY public.entries_2150_03 (version, at, delta, balance, held, amount, inflow, laps, account, key, type, requested, ref, counterparty, code, expires_at, reserved, reserved_at, from_version, to_version, peer_version, metadata, count, keys, columns) FROM stdin;
1	2150-03-10 09:00:00+00	123456789012345	123456789012345	0	123456789012345	123456789012345	0	new-shop	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["dutxeoip7w63"]}
1	2150-03-10 09:00:00+00	500	500	0	500	500	0	new-shop~ads	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["3pgb8gi82dzyr"]}
1	2150-03-10 09:00:00+00	0	0	0	0	0	0	new-shop~register	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["25oxwyjm72o76"]}
1	2150-03-10 09:00:00+00	9007199254740000	9007199254740000	0	9007199254740000	9007199254740000	0	new-city	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["ttez27ijjq7o"]}
1	2150-03-10 09:00:00+00	0	0	0	0	0	0	new-city~bank	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["1nnsoicfc8f1h"]}
1	2150-03-10 09:00:00+00	0	0	0	0	0	0	new-city~till	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["27958q8v5a9fd"]}
1	2150-03-10 09:00:00+00	0	0	0	0	0	0	new-shop~till	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["18y5atp5qxdev"]}
1	2150-03-10 09:00:00+00	0	0	0	0	0	0	new-split	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["ggforhgy0vz7"]}
1	2150-03-10 09:00:00+00	30	30	0	30	30	0	new-split#2	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["2jtdaivdqjk2x"]}
1	2150-03-10 09:00:00+00	30	30	0	30	30	0	new-split#0	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["2jtdaivdqjk2x"]}
1	2150-03-10 09:00:00+00	30	30	0	30	30	0	new-split#1	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["2jtdaivdqjk2x"]}
2	2150-03-10 09:00:00+00	-100	123456789012245	0	100	123456789012345	0	new-shop	debit	debit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	\N
3	2150-03-10 09:00:00+00	-1	123456789012244	0	1	123456789012345	0	new-shop	forced	debit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["sglusagil4xj"],"metadata":[{"a":"1","b":"<é\\n😀>"}],"forced":[1]}
4	2150-03-10 09:00:00+00	7	123456789012251	0	7	123456789012352	0	new-shop	credit	credit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["q6xc7lyvdpq8"]}
5	2150-03-10 09:00:00+00	30	123456789012281	0	30	123456789012382	0	new-shop	refund	refund	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["3039dj96shlrs"],"ref":["debit"]}
6	2150-03-10 09:00:00+00	0	123456789012281	50	50	123456789012382	0	new-shop	hold	hold	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"amount":[50],"fingerprint":["tpmplk2majxm"],"expires_at":[5686190100000]}
7	2150-03-10 09:00:00+00	-20	123456789012261	30	20	123456789012382	0	new-shop	part	capture	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["97xu5zgkullv"],"ref":["hold"],"covered":[20],"covered_at":[5686189200000]}
8	2150-03-10 09:00:00+00	0	123456789012261	0	30	123456789012382	0	new-shop	release	release	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"amount":[30],"fingerprint":["14kna2smx13a9"],"ref":["hold"]}
9	2150-03-10 09:00:00+00	0	123456789012261	9	9	123456789012382	0	new-shop	brief	hold	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"amount":[9],"fingerprint":["282zkyg6jhq16"],"requested":[9],"expires_at":[5686189290000]}
10	2150-03-10 09:00:00+00	0	123456789012261	9	0	123456789012382	0	new-shop	void	void	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["x7cnwi0na46o"],"ref":["voided"]}
2	2150-03-10 09:00:00+00	-500	0	0	500	500	0	new-shop~ads	partial	debit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["1jj7dgkqrh8v3"],"requested":[600]}
11	2150-03-10 09:00:00+00	-500	123456789011761	9	500	123456789012382	0	new-shop	partial	debit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":[""],"requested":[600],"counterparty":["new-shop~ads"],"peer_version":[2]}
12	2150-03-10 09:00:00+00	-80	123456789011681	9	80	123456789012382	0	new-shop	park	transfer_out	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["21g2ea948n8bm"],"counterparty":["new-shop~register"],"code":["P1"],"peer_version":[2]}
2	2150-03-10 09:00:00+00	80	80	0	80	80	0	new-shop~register	park	transfer_in	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":[""],"counterparty":["new-shop"],"code":["P1"],"peer_version":[12]}
3	2150-03-10 09:00:00+00	-25	55	0	25	80	0	new-shop~register	pay	debit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["2a5bnkfdesy2n"],"code":["P1"]}
4	2150-03-10 09:00:00+00	3	58	0	3	83	0	new-shop~register	unnamed	credit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["1bpoj9svs32hz"],"code":["CE238C16680322ABC8BF"]}
13	2150-03-10 09:00:00+00	-11	123456789011670	9	11	123456789012382	0	new-shop	flown	transfer_out	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["2g13d9mrtjffm"],"counterparty":["new-city"]}
2	2150-03-10 09:00:00+00	11	9007199254740011	0	11	9007199254740011	0	new-city	§in/new-shop/flown	transfer_in	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["1"],"shown_key":["flown"],"counterparty":["new-shop"]}
14	2150-03-10 09:00:00+00	0	123456789011670	9	11	123456789012382	0	new-shop	§settle/flown	delivery	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"amount":[11],"fingerprint":["1"],"ref":["flown"],"counterparty":["new-city"]}
15	2150-03-10 09:00:00+00	-5000	123456789006670	9	5000	123456789012382	0	new-shop	rejected	transfer_out	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["2b57cxpgjmo6p"],"counterparty":["new-city"]}
3	2150-03-10 09:00:00+00	0	9007199254740011	0	5000	9007199254740011	0	new-city	§in/new-shop/rejected	rejection	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"amount":[5000],"fingerprint":["1"],"shown_key":["rejected"],"ref":["balance_overflow"],"counterparty":["new-shop"]}
16	2150-03-10 09:00:00+00	5000	123456789011670	9	5000	123456789017382	0	new-shop	§settle/rejected	return	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["1"],"ref":["rejected"],"counterparty":["new-city"]}
2	2150-03-10 09:00:00+00	-20	10	0	20	30	0	new-split#1	§loan/OTQO3NGTNFZGZNWLMLYDFYRFJA	transfer_out	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["1"],"requested":[20],"counterparty":["new-split#2"]}
2	2150-03-10 09:00:00+00	-30	0	0	30	30	0	new-split#0	§loan/BDCHX4YVCCWGGLD5KLLRQJ47PX	transfer_out	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["1"],"requested":[30],"counterparty":["new-split#2"]}
3	2150-03-10 09:00:00+00	20	80	0	20	80	0	new-split#2	§in/new-split#1/§loan/OTQO3NGTNFZGZNWLMLYDFYRFJA	transfer_in	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	2	§in/new-split#0/§loan/BDCHX4YVCCWGGLD5KLLRQJ47PX\t§in/new-split#1/§loan/OTQO3NGTNFZGZNWLMLYDFYRFJA	{"delta":[30,20],"fingerprint":["1"],"shown_key":["§loan/BDCHX4YVCCWGGLD5KLLRQJ47PX","§loan/OTQO3NGTNFZGZNWLMLYDFYRFJA"],"counterparty":["new-split#0","new-split#1"]}
3	2150-03-10 09:00:00+00	0	10	0	20	30	0	new-split#1	§settle/§loan/OTQO3NGTNFZGZNWLMLYDFYRFJA	delivery	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"amount":[20],"fingerprint":["1"],"ref":["§loan/OTQO3NGTNFZGZNWLMLYDFYRFJA"],"counterparty":["new-split#2"]}
3	2150-03-10 09:00:00+00	0	0	0	30	30	0	new-split#0	§settle/§loan/BDCHX4YVCCWGGLD5KLLRQJ47PX	delivery	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"amount":[30],"fingerprint":["1"],"ref":["§loan/BDCHX4YVCCWGGLD5KLLRQJ47PX"],"counterparty":["new-split#2"]}
4	2150-03-10 09:00:00+00	-70	10	0	70	80	0	new-split#2	drawn	debit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	\N
4	2150-03-10 09:00:00+00	4	14	0	4	34	0	new-split#1	credit	credit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["3skp1xixtbyk8"]}
2	2150-03-10 09:00:00+00	40	40	0	40	40	0	new-city~till	sale	credit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["im8o3p0r9qc7"]}
2	2150-03-10 09:00:00+00	6	6	0	6	6	0	new-shop~till	sale	credit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["acagqkcgnkv7"]}
3	2150-03-10 09:00:00+00	0	0	0	0	500	0	new-shop~ads	§settings/BZY6EU4EVSQCDVVP6ZTRYBW6JB	settings	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["1"],"changes":[{"status":{"from":"active","to":"frozen"}}]}
18	2150-03-10 09:02:00+00	-9	123456789011661	0	9	123456789017382	0	new-shop	late	capture	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	2	§expiry/brief\tlate	{"type":["expiry","capture"],"delta":[0,-9],"amount":[9,0],"fingerprint":["","1jt4p1tfhiaic"],"ref":["brief"],"covered_at":[0,5686189200000]}
3	2150-03-10 09:02:00+00	-40	0	0	40	40	0	new-city~till	§posting/new-city~till/1	posting	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["2"],"counterparty":["new-city~bank"],"from_version":[2],"to_version":[2],"peer_version":[2],"occurred_at":[5686189319999]}
2	2150-03-10 09:02:00+00	40	40	0	40	40	0	new-city~bank	§posting/new-city~till/1	posting	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":[""],"counterparty":["new-city~till"],"from_version":[2],"to_version":[2],"peer_version":[3],"occurred_at":[5686189319999]}
3	2150-03-10 09:02:00+00	-6	0	0	6	6	0	new-shop~till	§posting/new-shop~till/1	posting	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["2"],"ref":["sale"],"counterparty":["new-city"],"from_version":[2],"to_version":[2],"occurred_at":[5686189319999]}
4	2150-03-10 09:02:00+00	6	9007199254740017	0	6	9007199254740017	0	new-city	§in/new-shop~till/§posting/new-shop~till/1	posting	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["1"],"shown_key":["§posting/new-shop~till/1"],"ref":["sale"],"counterparty":["new-shop~till"],"from_version":[2],"to_version":[2],"occurred_at":[5686189319999]}
4	2150-03-10 09:02:00+00	0	0	0	6	6	0	new-shop~till	§settle/§posting/new-shop~till/1	delivery	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"amount":[6],"fingerprint":["1"],"ref":["§posting/new-shop~till/1"],"counterparty":["new-city"]}
19	2150-03-10 09:02:00+00	0	123456789011661	0	0	123456789017382	0	old-shop	§settings/QIS7EOYVZ3YXJD5NPJHWHR7MXP	settings	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["1"],"changes":[{"low_available":{"from":{"amount":123456789012300,"cooldown":"10m"},"to":null}}]}
3	2150-03-10 09:02:00+00	0	40	15	15	40	0	old-city~bank	live	hold	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"amount":[15],"fingerprint":["3tr22a5cwme22"],"expires_at":[5686190220000]}
1	2150-03-10 09:02:00+00	1000	1000	0	1000	1000	0	capped	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["qm123cfx8yin"]}
2	2150-03-10 09:02:00+00	0	1000	60	60	1000	0	capped	live	hold	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"amount":[60],"fingerprint":["1bws45peg9u3b"],"expires_at":[5686275720000]}
3	2150-03-10 09:02:00+00	-25	975	35	25	1000	0	capped	part	capture	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["1thdxnba8gzbv"],"ref":["live"],"covered":[25],"covered_at":[5686189320000]}
1	2150-03-10 09:02:00+00	1000	1000	0	1000	1000	0	meter	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["3urxvwx8mcpzu"]}
5	2150-03-10 09:02:00+00	-4	990	0	4	1000	0	meter	055FNMPST00000000000000004	debit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	4	052beb4b-6740-7000-8000-000000000001\t052beb4b-6740-7000-8000-000000000002\torder-052beb4b-6740-7000-8000-000000000003\t055FNMPST00000000000000004	{"delta":[-1,-2,-3,-4]}
8	2150-03-10 09:02:00+00	-3	984	0	3	1000	0	meter	019b76da-a800-7000-8000-000000000001	debit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	3	plain-1\tplain-2\t019b76da-a800-7000-8000-000000000001	{"delta":[-1,-2,-3],"metadata":[{"model":"small"}]}
10	2150-03-10 09:02:00+00	-2	981	0	2	1000	0	meter	quoted"\\	debit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	2	052beb4b-6740-7000-8000-000000000005\tquoted"\\	{"delta":[-1,-2],"metadata":[{"n":"1"},{"n":"2"}]}
11	2150-03-10 09:02:00+00	-81	900	0	81	1000	0	meter	to	adjustment	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["2pjddl6tbh258"]}
12	2150-03-10 09:02:00+00	-7	893	0	7	1000	0	meter	incurred	debit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["4vake7wy723r"],"forced":[1],"occurred_at":[5686185720000]}
13	2150-03-10 09:02:00+00	0	893	40	40	1000	0	meter	lease	hold	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"amount":[40],"fingerprint":["2voa5c7hq050i"],"expires_at":[5686190220000],"on_expiry":["capture"]}
14	2150-03-10 09:02:00+00	-15	878	30	15	1000	0	meter	renew	renewal	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["2a98nfg3q0of5"],"ref":["lease"],"expires_at":[5686190220000],"covered":[15],"covered_at":[5686189320000],"reserved":[30],"used":[15]}
2	2150-03-10 09:02:00+00	20	120	0	20	120	0	plan	§allowance/5686189320000-5688867720000	allowance	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	2	§opening\t§allowance/5686189320000-5688867720000	{"type":["opening","allowance"],"delta":[100,20],"fingerprint":["1bj3cxn8cio2v",""],"expires_at":[0,5688867720000],"grants":[{},[{"amount":20,"grant":"§allowance/5686189320000-5688867720000"}]],"grant_terms":[{},[{"grant":"§allowance\\/5686189320000-5688867720000","amount":20,"remaining":20,"held":0,"priority":10,"expires_at":5688867720000,"version":2}]]}
3	2150-03-10 09:02:00+00	50	170	0	50	170	0	plan	promo	credit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["ke0qufozr6hm"],"expires_at":[5686362120000],"metadata":[{"why":"launch"}],"grants":[[{"amount":50,"grant":"promo"}]],"grant_terms":[[{"grant":"promo","amount":50,"remaining":50,"held":0,"priority":20,"expires_at":5686362120000,"version":3}]]}
4	2150-03-10 09:02:00+00	9	179	0	9	179	0	plan	mistake	credit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["c2i7w95vaias"],"grants":[[{"amount":9,"grant":"mistake"}]],"grant_terms":[[{"grant":"mistake","amount":9,"remaining":9,"held":0,"priority":90,"expires_at":0,"version":4}]]}
5	2150-03-10 09:02:00+00	-9	170	0	9	179	0	plan	undo	revocation	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["1p6hlaybzdcq2"],"ref":["mistake"],"grants":[[{"amount":9,"grant":"mistake"}]],"grant_terms":[[{"grant":"mistake","amount":9,"remaining":0,"held":0,"priority":90,"expires_at":5686189320000,"version":4}]]}
11	2150-03-10 09:02:00+00	-6	149	0	6	179	0	plan	f	debit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	6	a\tb\tc\td\te\tf	{"delta":[-1,-2,-3,-4,-5,-6],"grants":[[{"amount":1,"grant":"§allowance/5686189320000-5688867720000"}],[{"amount":2,"grant":"§allowance/5686189320000-5688867720000"}],[{"amount":3,"grant":"§allowance/5686189320000-5688867720000"}],[{"amount":4,"grant":"§allowance/5686189320000-5688867720000"}],[{"amount":5,"grant":"§allowance/5686189320000-5688867720000"}],[{"amount":5,"grant":"§allowance/5686189320000-5688867720000"},{"amount":1,"grant":"promo"}]]}
12	2150-03-10 09:02:00+00	0	149	30	30	179	0	plan	job	hold	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"amount":[30],"fingerprint":["3ijrkw6mla4cw"],"expires_at":[5686190220000],"grants":[[{"amount":30,"grant":"promo","held":30}]]}
1	2150-03-10 09:02:00+00	10000	10000	0	10000	10000	0	org	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["2xuh9xzmu4qv7"]}
1	2150-03-10 09:02:00+00	0	0	0	0	0	0	org~team	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["24decccyup7of"]}
1	2150-03-10 09:02:00+00	600	600	0	600	600	0	org~ad	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["20kxpxjnv6zgl"]}
1	2150-03-10 09:02:00+00	600	600	0	600	600	0	org~night	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["1kdorptqjpkhc"]}
5	2150-03-10 09:02:00+00	-4	590	0	4	600	0	org~ad	052beb4b-6740-7000-8000-000000000004	debit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	4	052beb4b-6740-7000-8000-000000000001\t052beb4b-6740-7000-8000-000000000002\t052beb4b-6740-7000-8000-000000000003\t052beb4b-6740-7000-8000-000000000004	{"delta":[-1,-2,-3,-4]}
5	2150-03-10 09:02:00+00	-4	-10	0	4	0	0	org~team	052beb4b-6740-7000-8000-000000000004	debit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	4	052beb4b-6740-7000-8000-000000000001\t052beb4b-6740-7000-8000-000000000002\t052beb4b-6740-7000-8000-000000000003\t052beb4b-6740-7000-8000-000000000004	{"delta":[-1,-2,-3,-4],"fingerprint":[""],"counterparty":["org~ad"],"peer_version":[2,3,4,5]}
5	2150-03-10 09:02:00+00	-4	9990	0	4	10000	0	org	052beb4b-6740-7000-8000-000000000004	debit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	4	052beb4b-6740-7000-8000-000000000001\t052beb4b-6740-7000-8000-000000000002\t052beb4b-6740-7000-8000-000000000003\t052beb4b-6740-7000-8000-000000000004	{"delta":[-1,-2,-3,-4],"fingerprint":[""],"counterparty":["org~ad"],"peer_version":[2,3,4,5]}
6	2150-03-10 09:02:00+00	0	9990	0	0	10000	0	org	§settings/VPKG2PRDOKTMXBO4WWMF63SHPE	settings	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["1"],"changes":[{"timezone":{"from":"UTC","to":"Pacific/Auckland"}}]}
1	2150-03-10 09:02:00+00	500	500	0	500	500	0	sender~buyer	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["16igt0lh9hmn0"]}
1	2150-03-10 09:02:00+00	0	0	0	0	0	0	sender~fees	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["1nnsoicfc8f1h"]}
1	2150-03-10 09:02:00+00	0	0	0	0	0	0	recipient~seller	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["1nnsoicfc8f1h"]}
2	2150-03-10 09:02:00+00	-100	400	0	100	500	0	sender~buyer	order	transfer_out	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["1tgd8c754leam"],"legs":[[{"to":"recipient~seller","amount":97},{"to":"sender~fees","amount":3,"version":2}]]}
2	2150-03-10 09:02:00+00	3	3	0	3	3	0	sender~fees	order	transfer_in	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":[""],"counterparty":["sender~buyer"],"peer_version":[2]}
2	2150-03-10 09:02:00+00	97	97	0	97	97	0	recipient~seller	§in/sender~buyer/order	transfer_in	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["1"],"shown_key":["order"],"counterparty":["sender~buyer"]}
3	2150-03-10 09:02:00+00	0	400	0	97	500	0	sender~buyer	§settle/order§to/recipient~seller	delivery	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"amount":[97],"fingerprint":["1"],"ref":["order"],"counterparty":["recipient~seller"]}
4	2150-03-10 09:02:00+00	0	400	0	0	500	0	sender~buyer	part	refund	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["pl6v2iugj697"],"ref":["order"],"legs":[[{"to":"recipient~seller","amount":40}]],"of_transfer":[1]}
3	2150-03-10 09:02:00+00	-40	57	0	40	97	0	recipient~seller	§in/sender~buyer/part	reversal	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["1"],"shown_key":["part"],"ref":["order"],"counterparty":["sender~buyer"]}
5	2150-03-10 09:02:00+00	40	440	0	40	540	0	sender~buyer	§settle/part§from/recipient~seller	refund	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["1"],"shown_key":["part"],"ref":["order"],"counterparty":["recipient~seller"],"of_transfer":[1]}
6	2150-03-10 09:02:00+00	-10	430	0	10	540	0	sender~buyer	tip	debit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["4f0gu2r4nywj"],"legs":[[{"to":"sender~fees","amount":10,"version":3}]]}
3	2150-03-10 09:02:00+00	10	13	0	10	13	0	sender~fees	tip	transfer_in	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":[""],"counterparty":["sender~buyer"],"peer_version":[6]}
2	2150-03-10 09:02:00+00	20	20	0	20	20	0	models	§allowance/5686189320000-5688867720000	allowance	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	2	§opening\t§allowance/5686189320000-5688867720000	{"type":["opening","allowance"],"delta":[0,20],"fingerprint":["3gi980yx7p9hq",""],"expires_at":[0,5688867720000],"grants":[{},[{"amount":20,"grant":"§allowance/5686189320000-5688867720000"}]],"grant_terms":[{},[{"grant":"§allowance\\/5686189320000-5688867720000","amount":20,"remaining":20,"held":0,"priority":50,"expires_at":5688867720000,"version":2}]]}
3	2150-03-10 09:02:00+00	50	70	0	50	70	0	models	large	credit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["17pquwa0u8qdk"],"grants":[[{"amount":50,"grant":"large"}]],"grant_terms":[[{"grant":"large","amount":50,"remaining":50,"held":0,"priority":10,"expires_at":0,"version":3,"applies_to":"{\\"model\\":[\\"large\\",\\"vision\\"]}"}]],"applies_to":[{"model":["large","vision"]}]}
4	2150-03-10 09:02:00+00	0	70	0	70	70	0	models	soon	credit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"amount":[70],"fingerprint":["1is69tfs902s7"],"expires_at":[5687226120000],"grant_terms":[[{"grant":"soon","amount":70,"remaining":0,"held":0,"priority":50,"expires_at":5687226120000,"version":4,"starts_at":5686362120000}]],"starts_at":[5686362120000]}
5	2150-03-10 09:02:00+00	-15	55	0	15	70	0	models	call	debit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"metadata":[{"model":"large"}],"grants":[[{"amount":15,"grant":"large"}]]}
6	2150-03-10 09:02:00+00	0	55	0	0	70	0	models	§settings/J3AOMS7XOYG2HJ63363TTTKKLM	settings	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	\N	{"fingerprint":["1"],"changes":[{"allowance":{"from":{"amount":20,"every":"month","priority":50,"rollover_max":0},"to":{"amount":900,"every":"month","priority":50,"rollover_max":0}}}]}
\.
COPY public.flights (amount, sent_at, ended_at, slow, account, name, receiver) FROM stdin;
11	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	old-shop	flown	old-city
5000	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	old-shop	rejected	old-city
30	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	old-split#0	§loan/WZ4J42DW36QATBI2YJLCHC7GOE	old-split#2
20	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	old-split#1	§loan/CBCGVLUHLMQDTPHUXTWDBRKMIO	old-split#2
6	2020-03-10 09:02:00+00	2020-03-10 09:02:00+00	0	old-shop~till	§posting/old-shop~till/1	old-city
11	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	0	new-shop	flown	new-city
5000	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	0	new-shop	rejected	new-city
20	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	0	new-split#1	§loan/OTQO3NGTNFZGZNWLMLYDFYRFJA	new-split#2
30	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	0	new-split#0	§loan/BDCHX4YVCCWGGLD5KLLRQJ47PX	new-split#2
6	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	0	new-shop~till	§posting/new-shop~till/1	new-city
97	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	0	sender~buyer	order§to/recipient~seller	recipient~seller
40	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	0	sender~buyer	part§from/recipient~seller	recipient~seller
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
-7689652328503891013	2150-03-10 09:00:00+00	1	\N
-7296145141537458155	2150-03-10 09:00:00+00	1	\N
-5525431627485550404	2150-03-10 09:00:00+00	1	\N
-9147491011941222683	2150-03-10 09:00:00+00	1	\N
-4889450525443376551	2150-03-10 09:00:00+00	1	\N
-4965769606842216824	2150-03-10 09:00:00+00	1	\N
-7534523465029859819	2150-03-10 09:00:00+00	1	\N
-4887998077287876403	2150-03-10 09:00:00+00	1	\N
-5798659684183059368	2150-03-10 09:00:00+00	1	\N
-5130740070355621031	2150-03-10 09:00:00+00	1	\N
-7747062484841893788	2150-03-10 09:00:00+00	1	\N
-8605296574799186921	2150-03-10 09:00:00+00	2	\N
-8289473322081530267	2150-03-10 09:00:00+00	3	\N
-7277877226254860405	2150-03-10 09:00:00+00	4	\N
-5441540324017173363	2150-03-10 09:00:00+00	5	\N
-6362893995424815959	2150-03-10 09:00:00+00	6	\N
-7461572137543015709	2150-03-10 09:00:00+00	7	\N
-5661585456231004959	2150-03-10 09:00:00+00	8	\N
-6224471026424736962	2150-03-10 09:00:00+00	9	\N
-5464787194343370480	2150-03-10 09:00:00+00	10	\N
-6990921683651705248	2150-03-10 09:00:00+00	10	\N
-7037242558674879867	2150-03-10 09:00:00+00	2	\N
-8755915474656370539	2150-03-10 09:00:00+00	12	\N
-5217672263435817610	2150-03-10 09:00:00+00	3	\N
-8775065574258368190	2150-03-10 09:00:00+00	4	\N
-5949081013556114824	2150-03-10 09:00:00+00	13	\N
-5415168303191945166	2150-03-10 09:00:00+00	2	\N
-5360968535537700411	2150-03-10 09:00:00+00	14	\N
-9077430266267334979	2150-03-10 09:00:00+00	15	\N
-8968102295141991564	2150-03-10 09:00:00+00	3	\N
-8014193188043628399	2150-03-10 09:00:00+00	16	\N
-5768786159445487821	2150-03-10 09:00:00+00	2	\N
-8795707524995650216	2150-03-10 09:00:00+00	2	\N
-6421225825027898823	2150-03-10 09:00:00+00	3	\N
-8602863630036189629	2150-03-10 09:00:00+00	3	\N
-5358440223453088158	2150-03-10 09:00:00+00	3	\N
-8246862081986384216	2150-03-10 09:00:00+00	3	\N
-6114664041163035716	2150-03-10 09:00:00+00	4	\N
-7220409858802637740	2150-03-10 09:00:00+00	4	\N
-4884850068531698744	2150-03-10 09:00:00+00	2	\N
-8048932332359259307	2150-03-10 09:00:00+00	2	\N
-5221711879478637347	2150-03-10 09:00:00+00	3	\N
-8903472251468139498	2150-03-10 09:02:00+00	18	\N
-7727137044866177191	2150-03-10 09:02:00+00	3	\N
-7057935298556511245	2150-03-10 09:02:00+00	3	\N
-6661596536908366060	2150-03-10 09:02:00+00	4	\N
-8029124219242416150	2150-03-10 09:02:00+00	4	\N
-8831417324707034231	2150-03-10 09:02:00+00	19	\N
-6186812170905581184	2150-03-10 09:02:00+00	3	\N
-6590976501363750146	2150-03-10 09:02:00+00	1	\N
-8717153021460481014	2150-03-10 09:02:00+00	2	\N
-6218394025514597466	2150-03-10 09:02:00+00	3	\N
-5068916937464619133	2150-03-10 09:02:00+00	1	\N
5962401652422523498	2150-03-10 09:02:00+00	5	\\x97ce9ce1e99ca34b27e59507f9b7513b
-4791748390225644039	2150-03-10 09:02:00+00	8	\N
-6951457165484286946	2150-03-10 09:02:00+00	8	\N
-3685150842782763239	2150-03-10 09:02:00+00	8	\N
5962401652422523498	2150-03-10 09:02:00+00	10	\\x6911d08c
-8941665980862031163	2150-03-10 09:02:00+00	10	\N
-6257521950427835313	2150-03-10 09:02:00+00	11	\N
-5759255326646447763	2150-03-10 09:02:00+00	12	\N
-4652503391865487021	2150-03-10 09:02:00+00	13	\N
-9079265338388485456	2150-03-10 09:02:00+00	14	\N
-5877517735198963295	2150-03-10 09:02:00+00	2	\N
-7755749740498767583	2150-03-10 09:02:00+00	3	\N
-8647436945104551030	2150-03-10 09:02:00+00	4	\N
-5130427743275738758	2150-03-10 09:02:00+00	5	\N
-8549160857670222919	2150-03-10 09:02:00+00	11	\N
-6640068458577164343	2150-03-10 09:02:00+00	11	\N
-7692638461621766700	2150-03-10 09:02:00+00	11	\N
-6212504038549215978	2150-03-10 09:02:00+00	11	\N
-5786484478623153566	2150-03-10 09:02:00+00	11	\N
-8517546227086271556	2150-03-10 09:02:00+00	11	\N
-4647320611031386882	2150-03-10 09:02:00+00	12	\N
-6029523883421662048	2150-03-10 09:02:00+00	1	\N
-6262150925195322508	2150-03-10 09:02:00+00	1	\N
-6854623386740297210	2150-03-10 09:02:00+00	1	\N
-8941183759847134561	2150-03-10 09:02:00+00	1	\N
5962401652412275265	2150-03-10 09:02:00+00	5	\\xaf102af4d142155edb33441b28e7364e
-7005101938220327264	2150-03-10 09:02:00+00	6	\N
-8321432722971979690	2150-03-10 09:02:00+00	1	\N
-5549314629872841775	2150-03-10 09:02:00+00	1	\N
-8842937338526535882	2150-03-10 09:02:00+00	1	\N
-5036226213214839075	2150-03-10 09:02:00+00	2	\N
-4855456252825485620	2150-03-10 09:02:00+00	2	\N
-6687704575932891430	2150-03-10 09:02:00+00	3	\N
-9097373121387734770	2150-03-10 09:02:00+00	4	\N
-8137955858070859020	2150-03-10 09:02:00+00	3	\N
-7701398581883802036	2150-03-10 09:02:00+00	5	\N
-8778221732238679665	2150-03-10 09:02:00+00	6	\N
-6267238486853372255	2150-03-10 09:02:00+00	2	\N
-9145940324457247428	2150-03-10 09:02:00+00	3	\N
-8229168593273500353	2150-03-10 09:02:00+00	4	\N
-6200424080733064518	2150-03-10 09:02:00+00	5	\N
-9087500088011785380	2150-03-10 09:02:00+00	6	\N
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
evt_342e53046d444a906cc02adb129503d4	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	0	{"id":"evt_47f2ed2aec139b863f23e16087b78e22","type":"available.low","at":"2150-03-10T09:00:00Z","account":"new-shop","version":2,"data":{"available":123456789012245,"low_available":123456789012300,"cause":"debit"}}				f	\N	
evt_a35eeab12080a0edc487ec9e07d017b7	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	0	{"id":"evt_06b9e0e6b400ce9ef5e2ea1b87c8cc55","type":"available.low","at":"2150-03-10T09:02:00Z","account":"plan","version":6,"data":{"available":169,"low_available":1000,"cause":"debit"}}				f	\N	
\.
COPY public.partition_cursors (partition, partitions, ledger, generation, sequence, token, fenced, at, operations, recent, epoch, bytes, refusal) FROM stdin;
2	3	GU6ZAB45ZLAM66ITCRUBYCXAS4	1	20	7bf0380143009583	0	5686189320000	23	LHVOJLCMBBGJYZLE1ce4c2534fc429d8a5208f1711c40eeaa4947d607921f95a914124087dc09f5fcb038ff15cd72f96beef2fc1ed405d138b43ac96f23ea61d3b1bb425952fa2065a4d2f69f7b550d728512a30512f916a220763d0eab2b46b23112b02e589337ef2f00d485d6a53ec2c20035d9b0bc5c5c19b2dea1317e0969c2f4e87d0ec87a96cd9639bb008c686283b0e0f54ce339910feee23e42bef1c7bf0380143009583	0	9212	
0	3	GU6ZAB45ZLAM66ITCRUBYCXAS4	1	77	b616476d7787597b	0	5686189320000	78	084ab85febf75ed49cf6ffcf7bbedded2de9782558932bdfde0e720e402e079fa3cd611c4d6ee6daf3bedc7cf2ccdfce790134011f3bd74133254e5ff1c5f599bcea59397f6a4407d4b31b1fe7388b2da6501e6a4ade8b0add5d100d8880a50d9d2baf9e2dc6f854d4e24e6ab3eb8f7ae356692e6a51991b02e47e0a641af15f0e0a25eccda165e1057ee9b4e0d05fd390283d8668932e12d7b71106e21e1ad8288efa363a26582a7b38f69259af0d0ba4c35666dfb538cdc12b1e12496581cc5221e81b3b4febd8b6d866598ba4ae35b8d4e2d97689dd78cfd391847840ad51d6ab8ab2b6ce03c55b0b22322364f6074147c76860a04b00b616476d7787597b	0	30816	
1	3	GU6ZAB45ZLAM66ITCRUBYCXAS4	1	49	dbb265ae45c0b94a	0	5686189320000	63	053dcc1f427160fe01d823aba6dde887ff9d364d91f8ecf6a478f071db6f30cbbb9837dc7d847b3199aa8abd314912197bfaea0891af08a08215a42d08ec392f02c3636529cc34a66bedbfb9f37a5ce556d4ff67fcb96939ae70492459fc165dcbc165aef3ff7813d95de54237b8d9dbb4fabfe273ea0df7b3398796f27f8310103fb61ede77d1037eb477a0a448d34a87be2d26cc7e18df3b016ba9ecef6865b2eb5f4824c6fc850b61aca767ac1c68bf8af43d682d1dd211c87b770838b106e5fc61fb7d91e673c429e44f40b992dc2cf3ad265fd10632fa84797834e35e527b6bcd9f1d6e2bfb4bcc0c07f6bd3d5b25b6a70e405e3fb8dbb265ae45c0b94a	0	18023	
\.
COPY public.past_settings (at, version, account, name, was) FROM stdin;
2020-03-10 09:00:00+00	3	old-shop~ads	status	"active"
2150-03-10 09:00:00+00	3	new-shop~ads	status	"active"
2150-03-10 09:02:00+00	19	old-shop	low_available	{"amount":123456789012300,"cooldown":"10m"}
2150-03-10 09:02:00+00	6	org	timezone	"UTC"
2150-03-10 09:02:00+00	6	models	allowance	{"amount":20,"every":"month","priority":50,"rollover_max":0}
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
ALTER TABLE ONLY public.entries_2150_03
    ADD CONSTRAINT entries_2150_03_pkey PRIMARY KEY (account, at, version);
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
ALTER INDEX public.entries_by_account ATTACH PARTITION public.entries_2150_03_pkey;
REVOKE ALL ON FUNCTION public.add_entries_month(moment timestamp with time zone) FROM PUBLIC;
REVOKE ALL ON FUNCTION public.attach_entries_month(day timestamp without time zone) FROM PUBLIC;
REVOKE ALL ON FUNCTION public.entries_months() FROM PUBLIC;
REVOKE ALL ON FUNCTION public.require_accounts_follow(they_do boolean) FROM PUBLIC;
