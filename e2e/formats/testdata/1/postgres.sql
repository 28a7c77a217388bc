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
    LANGUAGE plpgsql
    AS $$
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
    counters text NOT NULL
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
    counterparty text
);
CREATE TABLE public.cursors (
    partition integer NOT NULL,
    partitions integer NOT NULL,
    ledger text NOT NULL,
    generation bigint NOT NULL,
    sequence bigint NOT NULL,
    token text NOT NULL,
    fenced bigint NOT NULL,
    at bigint NOT NULL,
    operations bigint NOT NULL,
    recent text NOT NULL
)
WITH (fillfactor='10');
CREATE TABLE public.entries (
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
    metadata jsonb
)
PARTITION BY RANGE (at);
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
    metadata jsonb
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
    metadata jsonb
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
CREATE TABLE public.operations (
    fingerprint bigint NOT NULL,
    version bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    account text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C"
);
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
    due_at timestamp with time zone NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    body text NOT NULL
);
ALTER TABLE ONLY public.entries ATTACH PARTITION public.entries_2020_03 FOR VALUES FROM ('2020-03-01 00:00:00+00') TO ('2020-04-01 00:00:00+00');
ALTER TABLE ONLY public.entries ATTACH PARTITION public.entries_2150_03 FOR VALUES FROM ('2150-03-01 00:00:00+00') TO ('2150-04-01 00:00:00+00');
COPY public.accounts (id, currency, scale, status, balance, held, version, created_at, updated_at, parent, posting_to, unposted, settings, counters) FROM stdin;
old-split	JPY	0	active	0	0	1	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	\N	\N	f	{"currency":"JPY","scale":0,"kind":"standard","shards":3,"status":"active","overdraft":0,"timezone":"UTC","opening":90}	0,0,0,0,0,0,0,0
old-split#1	JPY	0	active	14	0	4	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	\N	\N	f	{"currency":"JPY","scale":0,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC","ceiling":3002399751580330}	34,0,0,0,20,20,20,20,20,0,0,0,0,0
old-shop	XXX	2	active	123456789011661	0	18	2020-03-10 09:00:00+00	2020-03-10 09:02:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":5,"timezone":"Asia/Kathmandu","rate_limit":1000,"low_balance":123456789012300,"metadata":{"name":"Café \\u003c\\"☕\\"\\u003e\\t"}}	123456789017382,0,0,1,691,691,691,691
old-shop~register	XXX	2	active	58	0	4	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"suspense","status":"active","overdraft":0,"timezone":"UTC"}	83,0,2,0,25,25,25,25
sender	XXX	2	active	70	10	3	2020-03-10 09:02:00+00	2020-03-10 09:02:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC"}	100,0,2,0,40,40,40,40
old-city	XXX	2	active	9007199254740017	0	4	2020-03-10 09:00:00+00	2020-03-10 09:02:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC"}	9007199254740017,0,0,0,0,0,0,0
old-shop~till	XXX	2	active	0	0	4	2020-03-10 09:00:00+00	2020-03-10 09:02:00+00	\N	old-city	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC","posting":{"to":"old-city","every":"1m","mode":"each"}}	6,0,0,0,0,0,0,0,0,2,1583830800000,0,3,2
old-split#0	JPY	0	active	0	0	3	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	\N	\N	f	{"currency":"JPY","scale":0,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC","ceiling":3002399751580330}	30,0,0,0,30,30,30,30,30,0,0,0,0,0
old-city~till	XXX	2	active	0	0	3	2020-03-10 09:00:00+00	2020-03-10 09:02:00+00	\N	old-city~bank	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC","posting":{"to":"old-city~bank","every":"1m","mode":"summary"}}	40,0,0,0,0,0,0,0,0,2,1583830800000,0,3,2
old-split#2	JPY	0	active	10	0	4	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	\N	\N	f	{"currency":"JPY","scale":0,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC","ceiling":3002399751580330}	80,0,0,0,70,70,70,70,-50,0,0,0,0,0
old-shop~ads	XXX	2	frozen	0	0	3	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	old-shop	\N	f	{"currency":"XXX","scale":2,"kind":"standard","parent":"old-shop","status":"frozen","overdraft":0,"timezone":"UTC"}	500,0,0,0,500,500,500,500
recipient	XXX	2	active	0	0	1	2020-03-10 09:02:00+00	2020-03-10 09:02:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC"}	0,0,0,0,0,0,0,0
new-split#0	JPY	0	active	0	0	3	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	\N	\N	f	{"currency":"JPY","scale":0,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC","ceiling":3002399751580330}	30,0,0,0,30,30,30,30,30,0,0,0,0,0
old-city~bank	XXX	2	active	40	15	3	2020-03-10 09:00:00+00	2150-03-10 09:02:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC"}	40,0,1,0,15,15,15,15
full	XXX	2	active	9007199254740991	0	1	2020-03-10 09:02:00+00	2020-03-10 09:02:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC"}	9007199254740991,0,0,0,0,0,0,0
full~till	XXX	2	active	10	0	2	2020-03-10 09:02:00+00	2020-03-10 09:02:00+00	\N	full	t	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC","posting":{"to":"full","every":"1m","mode":"summary"}}	10,0,0,0,0,0,0,0,0,1,1583830920000,2,0,2
new-split	JPY	0	active	0	0	1	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	\N	\N	f	{"currency":"JPY","scale":0,"kind":"standard","shards":3,"status":"active","overdraft":0,"timezone":"UTC","opening":90}	0,0,0,0,0,0,0,0
new-shop~register	XXX	2	active	58	0	4	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"suspense","status":"active","overdraft":0,"timezone":"UTC"}	83,0,2,0,25,25,25,25
new-shop~ads	XXX	2	frozen	0	0	3	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	new-shop	\N	f	{"currency":"XXX","scale":2,"kind":"standard","parent":"new-shop","status":"frozen","overdraft":0,"timezone":"UTC"}	500,0,0,0,500,500,500,500
new-split#1	JPY	0	active	14	0	4	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	\N	\N	f	{"currency":"JPY","scale":0,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC","ceiling":3002399751580330}	34,0,0,0,20,20,20,20,20,0,0,0,0,0
new-city	XXX	2	active	9007199254740017	0	4	2150-03-10 09:00:00+00	2150-03-10 09:02:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC"}	9007199254740017,0,0,0,0,0,0,0
new-shop~till	XXX	2	active	0	0	4	2150-03-10 09:00:00+00	2150-03-10 09:02:00+00	\N	new-city	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC","posting":{"to":"new-city","every":"1m","mode":"each"}}	6,0,0,0,0,0,0,0,0,2,5686189200000,0,3,2
new-shop	XXX	2	active	123456789011661	0	18	2150-03-10 09:00:00+00	2150-03-10 09:02:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":5,"timezone":"Asia/Kathmandu","rate_limit":1000,"low_balance":123456789012300,"metadata":{"name":"Café \\u003c\\"☕\\"\\u003e\\t"}}	123456789017382,0,0,1,691,691,691,691
new-city~till	XXX	2	active	0	0	3	2150-03-10 09:00:00+00	2150-03-10 09:02:00+00	\N	new-city~bank	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC","posting":{"to":"new-city~bank","every":"1m","mode":"summary"}}	40,0,0,0,0,0,0,0,0,2,5686189200000,0,3,2
new-city~bank	XXX	2	active	40	0	2	2150-03-10 09:00:00+00	2150-03-10 09:02:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC"}	40,0,0,0,0,0,0,0
new-split#2	JPY	0	active	10	0	4	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	\N	\N	f	{"currency":"JPY","scale":0,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC","ceiling":3002399751580330}	80,0,0,0,70,70,70,70,-50,0,0,0,0,0
capped	XXX	2	active	975	35	3	2150-03-10 09:02:00+00	2150-03-10 09:02:00+00	\N	\N	f	{"currency":"XXX","scale":2,"kind":"standard","status":"active","overdraft":0,"timezone":"UTC","caps":[{"period":"day","amount":100,"paced":false},{"period":"month","amount":9000,"paced":true}]}	1000,0,1,0,60,60,60,60
\.
COPY public.claims (account, kind, name, state, amount, remaining, at, expires_at, counterparty) FROM stdin;
old-shop	refund	debit	closed	100	70	2020-03-10 09:00:00+00	\N	\N
old-shop	hold	hold	closed	50	30	2020-03-10 09:00:00+00	2020-03-10 09:15:00+00	\N
old-shop~register	item	P1	open	80	55	2020-03-10 09:00:00+00	\N	old-shop
old-shop~register	item	640C535383B8BEA327BF	open	3	3	2020-03-10 09:00:00+00	\N	\N
old-shop	flight	flown	closed	11	11	2020-03-10 09:00:00+00	2020-03-10 09:00:01+00	old-city
old-shop	flight	rejected	closed	5000	5000	2020-03-10 09:00:00+00	2020-03-10 09:00:01+00	old-city
old-split#0	flight	§loan/LB26XDAB2JGVZDB5GNMVX6KHQX	closed	30	30	2020-03-10 09:00:00+00	2020-03-10 09:00:01+00	old-split#2
old-split#1	flight	§loan/VU3UQDSO2K7JNVLIXH57V7X4YN	closed	20	20	2020-03-10 09:00:00+00	2020-03-10 09:00:01+00	old-split#2
old-shop	hold	brief	closed	9	0	2020-03-10 09:00:00+00	2020-03-10 09:01:30+00	\N
old-shop~till	flight	§posting/old-shop~till/1	closed	6	6	2020-03-10 09:02:00+00	2020-03-10 09:02:01+00	old-city
sender	hold	lapsed	open	10	10	2020-03-10 09:02:00+00	2020-03-10 09:17:00+00	\N
sender	flight	aloft	open	30	30	2020-03-10 09:02:00+00	2020-03-10 09:02:01+00	recipient
new-shop	refund	debit	closed	100	70	2150-03-10 09:00:00+00	\N	\N
new-shop	hold	hold	closed	50	30	2150-03-10 09:00:00+00	2150-03-10 09:15:00+00	\N
new-shop~register	item	P1	open	80	55	2150-03-10 09:00:00+00	\N	new-shop
new-shop~register	item	B3FE0C769A4C7600661D	open	3	3	2150-03-10 09:00:00+00	\N	\N
new-shop	flight	flown	closed	11	11	2150-03-10 09:00:00+00	2150-03-10 09:00:01+00	new-city
new-shop	flight	rejected	closed	5000	5000	2150-03-10 09:00:00+00	2150-03-10 09:00:01+00	new-city
new-split#0	flight	§loan/7LVIUGIYKFQXLHMSXYUEKD7EHA	closed	30	30	2150-03-10 09:00:00+00	2150-03-10 09:00:01+00	new-split#2
new-split#1	flight	§loan/T4SIWT5QASRVFJ6FK3CSN3OZEX	closed	20	20	2150-03-10 09:00:00+00	2150-03-10 09:00:01+00	new-split#2
new-shop	hold	brief	closed	9	0	2150-03-10 09:00:00+00	2150-03-10 09:01:30+00	\N
new-shop~till	flight	§posting/new-shop~till/1	closed	6	6	2150-03-10 09:02:00+00	2150-03-10 09:02:01+00	new-city
old-city~bank	hold	live	open	15	15	2150-03-10 09:02:00+00	2150-03-10 09:17:00+00	\N
capped	hold	live	open	60	35	2150-03-10 09:02:00+00	2150-03-11 09:02:00+00	\N
\.
COPY public.cursors (partition, partitions, ledger, generation, sequence, token, fenced, at, operations, recent) FROM stdin;
2	3	4TQTMMNX6DCLG7SQASLHE246FM	1	8	ef6b2d6d7cbff562	0	5686189200000	8	MLC3OMKR4MKRROLP5ffde8a62782c68ddd054ed30db6091cb92be716d6e7d69bad5437deb628fa84e19c07cd74d8661bae2027209c1c1db6ff83cc16e48020f4ef6b2d6d7cbff562
1	3	4TQTMMNX6DCLG7SQASLHE246FM	1	28	10e31802d6486a66	0	5686189320000	29	VVF6BHJQYL47O27Q47b07cd9658b14981b16a23b092580693087b65b961bb794ad68a9a592e541b28e76c35d2c6124695cdb20883786683cd77b704d4fb0dba8476b620ed21ee541fe41a7434985af62f6dfe271e3d63b5fdabcb2399ea73e32a0e69520a9057e0ca6ca4f2269b0d761ef3faba2554abce07e46c6b7adc27b91b6999c1f159eff2380694f162f942fd9b18da23151dc98ab8c310c196676d6bcf52ae669cd3c9d168d1dc69505f7b3e9f3b404f9a76d900165c8651a53ca58100d5d864f6e8849ccedb1c9757f8abc31f8e55eeeb45cdc06a64e886bbb5690c110e31802d6486a66
0	3	4TQTMMNX6DCLG7SQASLHE246FM	1	65	f9e222c8c5696a6e	0	5686189320000	66	a77f3ea5a56d700b91a490f636d1a0c9b8e467c974e78dc5060c7407e9dde704d04287b805bc10fd2728df2313a79685e7584a4054b14a9e3ec79f20c27d7d133bcd4cb503907bbf5b29aa8115b2629d6925921c26bf2810643b4f2eae2b37a89d39e9180c109cfa2f542f9b70252cd080d08b7ec3bc58015d46cfec390b9e3c1ed39286e3d820f0598e5f1ae5045d99548552dac4aa6971a36e3ee81ed93dc1b9def76daeb4d97a732f8ff2f7ba6730cc461601dcec8bf197337f648633eec75a0ca53f30a966713e07fa530189281c7daa9ac8157e8613ee154047f859a582fcaf4408fc8dd06d85a6e346bb3ac90ba10ee57e889c78a5f9e222c8c5696a6e
\.
COPY public.entries_2020_03 (version, at, delta, balance, held, amount, inflow, laps, account, key, type, requested, ref, counterparty, code, expires_at, reserved, reserved_at, from_version, to_version, peer_version, metadata) FROM stdin;
1	2020-03-10 09:00:00+00	123456789012345	123456789012345	0	123456789012345	123456789012345	0	old-shop	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
1	2020-03-10 09:00:00+00	500	500	0	500	500	0	old-shop~ads	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
1	2020-03-10 09:00:00+00	0	0	0	0	0	0	old-shop~register	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
1	2020-03-10 09:00:00+00	9007199254740000	9007199254740000	0	9007199254740000	9007199254740000	0	old-city	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
1	2020-03-10 09:00:00+00	0	0	0	0	0	0	old-city~bank	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
1	2020-03-10 09:00:00+00	0	0	0	0	0	0	old-city~till	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
1	2020-03-10 09:00:00+00	0	0	0	0	0	0	old-shop~till	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
1	2020-03-10 09:00:00+00	0	0	0	0	0	0	old-split	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
1	2020-03-10 09:00:00+00	30	30	0	30	30	0	old-split#0	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
1	2020-03-10 09:00:00+00	30	30	0	30	30	0	old-split#2	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
1	2020-03-10 09:00:00+00	30	30	0	30	30	0	old-split#1	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
2	2020-03-10 09:00:00+00	-100	123456789012245	0	100	123456789012345	0	old-shop	debit	debit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
3	2020-03-10 09:00:00+00	-1	123456789012244	0	1	123456789012345	0	old-shop	forced	debit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"a": "1", "b": "<é\\n😀>"}
4	2020-03-10 09:00:00+00	7	123456789012251	0	7	123456789012352	0	old-shop	credit	credit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
5	2020-03-10 09:00:00+00	30	123456789012281	0	30	123456789012382	0	old-shop	refund	refund	\N	debit	\N	\N	\N	\N	\N	\N	\N	\N	\N
6	2020-03-10 09:00:00+00	0	123456789012281	50	50	123456789012382	0	old-shop	hold	hold	\N	\N	\N	\N	2020-03-10 09:15:00+00	\N	\N	\N	\N	\N	\N
7	2020-03-10 09:00:00+00	-20	123456789012261	30	20	123456789012382	0	old-shop	part	capture	\N	hold	\N	\N	\N	20	2020-03-10 09:00:00+00	\N	\N	\N	\N
8	2020-03-10 09:00:00+00	0	123456789012261	0	30	123456789012382	0	old-shop	release	release	\N	hold	\N	\N	\N	\N	\N	\N	\N	\N	\N
9	2020-03-10 09:00:00+00	0	123456789012261	9	9	123456789012382	0	old-shop	brief	hold	9	\N	\N	\N	2020-03-10 09:01:30+00	\N	\N	\N	\N	\N	\N
10	2020-03-10 09:00:00+00	0	123456789012261	9	0	123456789012382	0	old-shop	void	void	\N	voided	\N	\N	\N	\N	\N	\N	\N	\N	\N
2	2020-03-10 09:00:00+00	-500	0	0	500	500	0	old-shop~ads	partial	debit	600	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
11	2020-03-10 09:00:00+00	-500	123456789011761	9	500	123456789012382	0	old-shop	partial	debit	600	\N	old-shop~ads	\N	\N	\N	\N	\N	\N	2	\N
12	2020-03-10 09:00:00+00	-80	123456789011681	9	80	123456789012382	0	old-shop	park	transfer_out	\N	\N	old-shop~register	P1	\N	\N	\N	\N	\N	2	\N
2	2020-03-10 09:00:00+00	80	80	0	80	80	0	old-shop~register	park	transfer_in	\N	\N	old-shop	P1	\N	\N	\N	\N	\N	12	\N
3	2020-03-10 09:00:00+00	-25	55	0	25	80	0	old-shop~register	pay	debit	\N	\N	\N	P1	\N	\N	\N	\N	\N	\N	\N
4	2020-03-10 09:00:00+00	3	58	0	3	83	0	old-shop~register	unnamed	credit	\N	\N	\N	640C535383B8BEA327BF	\N	\N	\N	\N	\N	\N	\N
13	2020-03-10 09:00:00+00	-11	123456789011670	9	11	123456789012382	0	old-shop	flown	transfer_out	\N	\N	old-city	\N	\N	\N	\N	\N	\N	\N	\N
2	2020-03-10 09:00:00+00	11	9007199254740011	0	11	9007199254740011	0	old-city	flown	transfer_in	\N	\N	old-shop	\N	\N	\N	\N	\N	\N	\N	\N
14	2020-03-10 09:00:00+00	0	123456789011670	9	11	123456789012382	0	old-shop	§settle/flown	delivery	\N	flown	old-city	\N	\N	\N	\N	\N	\N	\N	\N
15	2020-03-10 09:00:00+00	-5000	123456789006670	9	5000	123456789012382	0	old-shop	rejected	transfer_out	\N	\N	old-city	\N	\N	\N	\N	\N	\N	\N	\N
3	2020-03-10 09:00:00+00	0	9007199254740011	0	5000	9007199254740011	0	old-city	rejected	rejection	\N	balance_overflow	old-shop	\N	\N	\N	\N	\N	\N	\N	\N
16	2020-03-10 09:00:00+00	5000	123456789011670	9	5000	123456789017382	0	old-shop	§settle/rejected	return	\N	rejected	old-city	\N	\N	\N	\N	\N	\N	\N	\N
2	2020-03-10 09:00:00+00	-20	10	0	20	30	0	old-split#1	§loan/VU3UQDSO2K7JNVLIXH57V7X4YN	transfer_out	\N	\N	old-split#2	\N	\N	\N	\N	\N	\N	\N	\N
2	2020-03-10 09:00:00+00	-30	0	0	30	30	0	old-split#0	§loan/LB26XDAB2JGVZDB5GNMVX6KHQX	transfer_out	\N	\N	old-split#2	\N	\N	\N	\N	\N	\N	\N	\N
2	2020-03-10 09:00:00+00	30	60	0	30	60	0	old-split#2	§loan/LB26XDAB2JGVZDB5GNMVX6KHQX	transfer_in	\N	\N	old-split#0	\N	\N	\N	\N	\N	\N	\N	\N
3	2020-03-10 09:00:00+00	20	80	0	20	80	0	old-split#2	§loan/VU3UQDSO2K7JNVLIXH57V7X4YN	transfer_in	\N	\N	old-split#1	\N	\N	\N	\N	\N	\N	\N	\N
3	2020-03-10 09:00:00+00	0	0	0	30	30	0	old-split#0	§settle/§loan/LB26XDAB2JGVZDB5GNMVX6KHQX	delivery	\N	§loan/LB26XDAB2JGVZDB5GNMVX6KHQX	old-split#2	\N	\N	\N	\N	\N	\N	\N	\N
3	2020-03-10 09:00:00+00	0	10	0	20	30	0	old-split#1	§settle/§loan/VU3UQDSO2K7JNVLIXH57V7X4YN	delivery	\N	§loan/VU3UQDSO2K7JNVLIXH57V7X4YN	old-split#2	\N	\N	\N	\N	\N	\N	\N	\N
4	2020-03-10 09:00:00+00	-70	10	0	70	80	0	old-split#2	drawn	debit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
4	2020-03-10 09:00:00+00	4	14	0	4	34	0	old-split#1	credit	credit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
2	2020-03-10 09:00:00+00	40	40	0	40	40	0	old-city~till	sale	credit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
2	2020-03-10 09:00:00+00	6	6	0	6	6	0	old-shop~till	sale	credit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
3	2020-03-10 09:00:00+00	0	0	0	0	500	0	old-shop~ads	§settings/Z6Y7HNDLZ7IFCVVKRXGOZFJJEG	settings	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
17	2020-03-10 09:02:00+00	0	123456789011670	0	9	123456789017382	0	old-shop	§expiry/brief	expiry	\N	brief	\N	\N	\N	\N	\N	\N	\N	\N	\N
18	2020-03-10 09:02:00+00	-9	123456789011661	0	9	123456789017382	0	old-shop	late	capture	\N	brief	\N	\N	\N	\N	2020-03-10 09:00:00+00	\N	\N	\N	\N
3	2020-03-10 09:02:00+00	-40	0	0	40	40	0	old-city~till	§posting/old-city~till/1	posting	\N	\N	old-city~bank	\N	\N	\N	\N	2	2	2	\N
2	2020-03-10 09:02:00+00	40	40	0	40	40	0	old-city~bank	§posting/old-city~till/1	posting	\N	\N	old-city~till	\N	\N	\N	\N	2	2	3	\N
3	2020-03-10 09:02:00+00	-6	0	0	6	6	0	old-shop~till	§posting/old-shop~till/1	posting	\N	sale	old-city	\N	\N	\N	\N	2	2	\N	\N
4	2020-03-10 09:02:00+00	6	9007199254740017	0	6	9007199254740017	0	old-city	§posting/old-shop~till/1	posting	\N	sale	old-shop~till	\N	\N	\N	\N	2	2	\N	\N
4	2020-03-10 09:02:00+00	0	0	0	6	6	0	old-shop~till	§settle/§posting/old-shop~till/1	delivery	\N	§posting/old-shop~till/1	old-city	\N	\N	\N	\N	\N	\N	\N	\N
1	2020-03-10 09:02:00+00	100	100	0	100	100	0	sender	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
1	2020-03-10 09:02:00+00	0	0	0	0	0	0	recipient	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
1	2020-03-10 09:02:00+00	9007199254740991	9007199254740991	0	9007199254740991	9007199254740991	0	full	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
1	2020-03-10 09:02:00+00	2	2	0	2	2	0	full~till	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
2	2020-03-10 09:02:00+00	8	10	0	8	10	0	full~till	sale	credit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
2	2020-03-10 09:02:00+00	0	100	10	10	100	0	sender	lapsed	hold	\N	\N	\N	\N	2020-03-10 09:17:00+00	\N	\N	\N	\N	\N	\N
3	2020-03-10 09:02:00+00	-30	70	10	30	100	0	sender	aloft	transfer_out	\N	\N	recipient	\N	\N	\N	\N	\N	\N	\N	\N
\.
COPY public.entries_2150_03 (version, at, delta, balance, held, amount, inflow, laps, account, key, type, requested, ref, counterparty, code, expires_at, reserved, reserved_at, from_version, to_version, peer_version, metadata) FROM stdin;
1	2150-03-10 09:00:00+00	123456789012345	123456789012345	0	123456789012345	123456789012345	0	new-shop	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
1	2150-03-10 09:00:00+00	500	500	0	500	500	0	new-shop~ads	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
1	2150-03-10 09:00:00+00	0	0	0	0	0	0	new-shop~register	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
1	2150-03-10 09:00:00+00	9007199254740000	9007199254740000	0	9007199254740000	9007199254740000	0	new-city	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
1	2150-03-10 09:00:00+00	0	0	0	0	0	0	new-city~bank	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
1	2150-03-10 09:00:00+00	0	0	0	0	0	0	new-city~till	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
1	2150-03-10 09:00:00+00	0	0	0	0	0	0	new-shop~till	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
1	2150-03-10 09:00:00+00	0	0	0	0	0	0	new-split	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
1	2150-03-10 09:00:00+00	30	30	0	30	30	0	new-split#0	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
1	2150-03-10 09:00:00+00	30	30	0	30	30	0	new-split#2	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
1	2150-03-10 09:00:00+00	30	30	0	30	30	0	new-split#1	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
2	2150-03-10 09:00:00+00	-100	123456789012245	0	100	123456789012345	0	new-shop	debit	debit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
3	2150-03-10 09:00:00+00	-1	123456789012244	0	1	123456789012345	0	new-shop	forced	debit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"a": "1", "b": "<é\\n😀>"}
4	2150-03-10 09:00:00+00	7	123456789012251	0	7	123456789012352	0	new-shop	credit	credit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
5	2150-03-10 09:00:00+00	30	123456789012281	0	30	123456789012382	0	new-shop	refund	refund	\N	debit	\N	\N	\N	\N	\N	\N	\N	\N	\N
6	2150-03-10 09:00:00+00	0	123456789012281	50	50	123456789012382	0	new-shop	hold	hold	\N	\N	\N	\N	2150-03-10 09:15:00+00	\N	\N	\N	\N	\N	\N
7	2150-03-10 09:00:00+00	-20	123456789012261	30	20	123456789012382	0	new-shop	part	capture	\N	hold	\N	\N	\N	20	2150-03-10 09:00:00+00	\N	\N	\N	\N
8	2150-03-10 09:00:00+00	0	123456789012261	0	30	123456789012382	0	new-shop	release	release	\N	hold	\N	\N	\N	\N	\N	\N	\N	\N	\N
9	2150-03-10 09:00:00+00	0	123456789012261	9	9	123456789012382	0	new-shop	brief	hold	9	\N	\N	\N	2150-03-10 09:01:30+00	\N	\N	\N	\N	\N	\N
10	2150-03-10 09:00:00+00	0	123456789012261	9	0	123456789012382	0	new-shop	void	void	\N	voided	\N	\N	\N	\N	\N	\N	\N	\N	\N
2	2150-03-10 09:00:00+00	-500	0	0	500	500	0	new-shop~ads	partial	debit	600	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
11	2150-03-10 09:00:00+00	-500	123456789011761	9	500	123456789012382	0	new-shop	partial	debit	600	\N	new-shop~ads	\N	\N	\N	\N	\N	\N	2	\N
12	2150-03-10 09:00:00+00	-80	123456789011681	9	80	123456789012382	0	new-shop	park	transfer_out	\N	\N	new-shop~register	P1	\N	\N	\N	\N	\N	2	\N
2	2150-03-10 09:00:00+00	80	80	0	80	80	0	new-shop~register	park	transfer_in	\N	\N	new-shop	P1	\N	\N	\N	\N	\N	12	\N
3	2150-03-10 09:00:00+00	-25	55	0	25	80	0	new-shop~register	pay	debit	\N	\N	\N	P1	\N	\N	\N	\N	\N	\N	\N
4	2150-03-10 09:00:00+00	3	58	0	3	83	0	new-shop~register	unnamed	credit	\N	\N	\N	B3FE0C769A4C7600661D	\N	\N	\N	\N	\N	\N	\N
13	2150-03-10 09:00:00+00	-11	123456789011670	9	11	123456789012382	0	new-shop	flown	transfer_out	\N	\N	new-city	\N	\N	\N	\N	\N	\N	\N	\N
2	2150-03-10 09:00:00+00	11	9007199254740011	0	11	9007199254740011	0	new-city	flown	transfer_in	\N	\N	new-shop	\N	\N	\N	\N	\N	\N	\N	\N
14	2150-03-10 09:00:00+00	0	123456789011670	9	11	123456789012382	0	new-shop	§settle/flown	delivery	\N	flown	new-city	\N	\N	\N	\N	\N	\N	\N	\N
15	2150-03-10 09:00:00+00	-5000	123456789006670	9	5000	123456789012382	0	new-shop	rejected	transfer_out	\N	\N	new-city	\N	\N	\N	\N	\N	\N	\N	\N
3	2150-03-10 09:00:00+00	0	9007199254740011	0	5000	9007199254740011	0	new-city	rejected	rejection	\N	balance_overflow	new-shop	\N	\N	\N	\N	\N	\N	\N	\N
16	2150-03-10 09:00:00+00	5000	123456789011670	9	5000	123456789017382	0	new-shop	§settle/rejected	return	\N	rejected	new-city	\N	\N	\N	\N	\N	\N	\N	\N
2	2150-03-10 09:00:00+00	-30	0	0	30	30	0	new-split#0	§loan/7LVIUGIYKFQXLHMSXYUEKD7EHA	transfer_out	\N	\N	new-split#2	\N	\N	\N	\N	\N	\N	\N	\N
2	2150-03-10 09:00:00+00	-20	10	0	20	30	0	new-split#1	§loan/T4SIWT5QASRVFJ6FK3CSN3OZEX	transfer_out	\N	\N	new-split#2	\N	\N	\N	\N	\N	\N	\N	\N
2	2150-03-10 09:00:00+00	30	60	0	30	60	0	new-split#2	§loan/7LVIUGIYKFQXLHMSXYUEKD7EHA	transfer_in	\N	\N	new-split#0	\N	\N	\N	\N	\N	\N	\N	\N
3	2150-03-10 09:00:00+00	20	80	0	20	80	0	new-split#2	§loan/T4SIWT5QASRVFJ6FK3CSN3OZEX	transfer_in	\N	\N	new-split#1	\N	\N	\N	\N	\N	\N	\N	\N
3	2150-03-10 09:00:00+00	0	0	0	30	30	0	new-split#0	§settle/§loan/7LVIUGIYKFQXLHMSXYUEKD7EHA	delivery	\N	§loan/7LVIUGIYKFQXLHMSXYUEKD7EHA	new-split#2	\N	\N	\N	\N	\N	\N	\N	\N
3	2150-03-10 09:00:00+00	0	10	0	20	30	0	new-split#1	§settle/§loan/T4SIWT5QASRVFJ6FK3CSN3OZEX	delivery	\N	§loan/T4SIWT5QASRVFJ6FK3CSN3OZEX	new-split#2	\N	\N	\N	\N	\N	\N	\N	\N
4	2150-03-10 09:00:00+00	-70	10	0	70	80	0	new-split#2	drawn	debit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
4	2150-03-10 09:00:00+00	4	14	0	4	34	0	new-split#1	credit	credit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
2	2150-03-10 09:00:00+00	40	40	0	40	40	0	new-city~till	sale	credit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
2	2150-03-10 09:00:00+00	6	6	0	6	6	0	new-shop~till	sale	credit	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
3	2150-03-10 09:00:00+00	0	0	0	0	500	0	new-shop~ads	§settings/DUEDN6SDAOC5D6PHMB6TMRRWM2	settings	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
17	2150-03-10 09:02:00+00	0	123456789011670	0	9	123456789017382	0	new-shop	§expiry/brief	expiry	\N	brief	\N	\N	\N	\N	\N	\N	\N	\N	\N
18	2150-03-10 09:02:00+00	-9	123456789011661	0	9	123456789017382	0	new-shop	late	capture	\N	brief	\N	\N	\N	\N	2150-03-10 09:00:00+00	\N	\N	\N	\N
3	2150-03-10 09:02:00+00	-40	0	0	40	40	0	new-city~till	§posting/new-city~till/1	posting	\N	\N	new-city~bank	\N	\N	\N	\N	2	2	2	\N
2	2150-03-10 09:02:00+00	40	40	0	40	40	0	new-city~bank	§posting/new-city~till/1	posting	\N	\N	new-city~till	\N	\N	\N	\N	2	2	3	\N
3	2150-03-10 09:02:00+00	-6	0	0	6	6	0	new-shop~till	§posting/new-shop~till/1	posting	\N	sale	new-city	\N	\N	\N	\N	2	2	\N	\N
4	2150-03-10 09:02:00+00	6	9007199254740017	0	6	9007199254740017	0	new-city	§posting/new-shop~till/1	posting	\N	sale	new-shop~till	\N	\N	\N	\N	2	2	\N	\N
4	2150-03-10 09:02:00+00	0	0	0	6	6	0	new-shop~till	§settle/§posting/new-shop~till/1	delivery	\N	§posting/new-shop~till/1	new-city	\N	\N	\N	\N	\N	\N	\N	\N
3	2150-03-10 09:02:00+00	0	40	15	15	40	0	old-city~bank	live	hold	\N	\N	\N	\N	2150-03-10 09:17:00+00	\N	\N	\N	\N	\N	\N
1	2150-03-10 09:02:00+00	1000	1000	0	1000	1000	0	capped	§opening	opening	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
2	2150-03-10 09:02:00+00	0	1000	60	60	1000	0	capped	live	hold	\N	\N	\N	\N	2150-03-11 09:02:00+00	\N	\N	\N	\N	\N	\N
3	2150-03-10 09:02:00+00	-25	975	35	25	1000	0	capped	part	capture	\N	live	\N	\N	\N	25	2150-03-10 09:02:00+00	\N	\N	\N	\N
\.
COPY public.hotledger_migrations (id, version_id, is_applied, tstamp) FROM stdin;
1	0	t	2026-12-26 06:58:08.377621
2	1	t	2026-12-26 06:58:08.38181
\.
COPY public.incidents (id, at, partition, generation, kind, detail, orphaned) FROM stdin;
\.
COPY public.operations (fingerprint, version, at, account, key) FROM stdin;
-3317067696956985903	1	2020-03-10 09:00:00+00	old-shop	§opening
8859059502897058448	1	2020-03-10 09:00:00+00	old-shop~ads	§opening
-4743572341785947253	1	2020-03-10 09:00:00+00	old-shop~register	§opening
4451789459246615559	1	2020-03-10 09:00:00+00	old-city	§opening
-7465450266833112590	1	2020-03-10 09:00:00+00	old-city~bank	§opening
-7133037816471936726	1	2020-03-10 09:00:00+00	old-city~till	§opening
4659414850320867700	1	2020-03-10 09:00:00+00	old-shop~till	§opening
-1929006941002202301	1	2020-03-10 09:00:00+00	old-split	§opening
4717187503013476575	1	2020-03-10 09:00:00+00	old-split#0	§opening
4717187503013476575	1	2020-03-10 09:00:00+00	old-split#2	§opening
4717187503013476575	1	2020-03-10 09:00:00+00	old-split#1	§opening
-8061657045217391177	2	2020-03-10 09:00:00+00	old-shop	debit
3746125851974843959	3	2020-03-10 09:00:00+00	old-shop	forced
3447487178798406272	4	2020-03-10 09:00:00+00	old-shop	credit
-4219679360464892808	5	2020-03-10 09:00:00+00	old-shop	refund
3910739908563181930	6	2020-03-10 09:00:00+00	old-shop	hold
1213625024538807523	7	2020-03-10 09:00:00+00	old-shop	part
5340355631658360801	8	2020-03-10 09:00:00+00	old-shop	release
-7906081729160877814	9	2020-03-10 09:00:00+00	old-shop	brief
4370395487757585072	10	2020-03-10 09:00:00+00	old-shop	void
0	10	2020-03-10 09:00:00+00	old-shop	voided
7309409614791911967	2	2020-03-10 09:00:00+00	old-shop~ads	partial
7944513630351881261	12	2020-03-10 09:00:00+00	old-shop	park
-7634299920646165121	3	2020-03-10 09:00:00+00	old-shop~register	pay
6280115849785419623	4	2020-03-10 09:00:00+00	old-shop~register	unnamed
2234198438839864796	13	2020-03-10 09:00:00+00	old-shop	flown
1	2	2020-03-10 09:00:00+00	old-city	§in/old-shop/flown
1	14	2020-03-10 09:00:00+00	old-shop	§settle/flown
-4826290471483265112	15	2020-03-10 09:00:00+00	old-shop	rejected
1	3	2020-03-10 09:00:00+00	old-city	§in/old-shop/rejected
1	16	2020-03-10 09:00:00+00	old-shop	§settle/rejected
1	2	2020-03-10 09:00:00+00	old-split#1	§loan/VU3UQDSO2K7JNVLIXH57V7X4YN
1	2	2020-03-10 09:00:00+00	old-split#0	§loan/LB26XDAB2JGVZDB5GNMVX6KHQX
1	2	2020-03-10 09:00:00+00	old-split#2	§in/old-split#0/§loan/LB26XDAB2JGVZDB5GNMVX6KHQX
1	3	2020-03-10 09:00:00+00	old-split#2	§in/old-split#1/§loan/VU3UQDSO2K7JNVLIXH57V7X4YN
1	3	2020-03-10 09:00:00+00	old-split#0	§settle/§loan/LB26XDAB2JGVZDB5GNMVX6KHQX
1	3	2020-03-10 09:00:00+00	old-split#1	§settle/§loan/VU3UQDSO2K7JNVLIXH57V7X4YN
-338519831430550382	4	2020-03-10 09:00:00+00	old-split#2	drawn
-470524735089195848	4	2020-03-10 09:00:00+00	old-split#1	credit
2450506630691174551	2	2020-03-10 09:00:00+00	old-city~till	sale
1361153758786111843	2	2020-03-10 09:00:00+00	old-shop~till	sale
1	3	2020-03-10 09:00:00+00	old-shop~ads	§settings/Z6Y7HNDLZ7IFCVVKRXGOZFJJEG
7345699216088130228	18	2020-03-10 09:02:00+00	old-shop	late
2	3	2020-03-10 09:02:00+00	old-city~till	§posting/old-city~till/1
2	3	2020-03-10 09:02:00+00	old-shop~till	§posting/old-shop~till/1
1	4	2020-03-10 09:02:00+00	old-city	§in/old-shop~till/§posting/old-shop~till/1
1	4	2020-03-10 09:02:00+00	old-shop~till	§settle/§posting/old-shop~till/1
4409107436872923563	1	2020-03-10 09:02:00+00	sender	§opening
-7465450266833112590	1	2020-03-10 09:02:00+00	recipient	§opening
-6461039776481211148	1	2020-03-10 09:02:00+00	full	§opening
5284166217517305102	1	2020-03-10 09:02:00+00	full~till	§opening
5627305308000597022	2	2020-03-10 09:02:00+00	full~till	sale
3294138060072697234	2	2020-03-10 09:02:00+00	sender	lapsed
-5981731663345572640	3	2020-03-10 09:02:00+00	sender	aloft
-3317067696956985903	1	2150-03-10 09:00:00+00	new-shop	§opening
8245191054932713802	1	2150-03-10 09:00:00+00	new-shop~ads	§opening
-4743572341785947253	1	2150-03-10 09:00:00+00	new-shop~register	§opening
4451789459246615559	1	2150-03-10 09:00:00+00	new-city	§opening
-7465450266833112590	1	2150-03-10 09:00:00+00	new-city~bank	§opening
8589238764058284208	1	2150-03-10 09:00:00+00	new-city~till	§opening
1023102038675651157	1	2150-03-10 09:00:00+00	new-shop~till	§opening
-1929006941002202301	1	2150-03-10 09:00:00+00	new-split	§opening
4717187503013476575	1	2150-03-10 09:00:00+00	new-split#1	§opening
4717187503013476575	1	2150-03-10 09:00:00+00	new-split#0	§opening
4717187503013476575	1	2150-03-10 09:00:00+00	new-split#2	§opening
-8061657045217391177	2	2150-03-10 09:00:00+00	new-shop	debit
3746125851974843959	3	2150-03-10 09:00:00+00	new-shop	forced
3447487178798406272	4	2150-03-10 09:00:00+00	new-shop	credit
-4219679360464892808	5	2150-03-10 09:00:00+00	new-shop	refund
3910739908563181930	6	2150-03-10 09:00:00+00	new-shop	hold
1213625024538807523	7	2150-03-10 09:00:00+00	new-shop	part
5340355631658360801	8	2150-03-10 09:00:00+00	new-shop	release
-7906081729160877814	9	2150-03-10 09:00:00+00	new-shop	brief
4370395487757585072	10	2150-03-10 09:00:00+00	new-shop	void
0	10	2150-03-10 09:00:00+00	new-shop	voided
7309409614791911967	2	2150-03-10 09:00:00+00	new-shop~ads	partial
-8779617739241934366	12	2150-03-10 09:00:00+00	new-shop	park
-7634299920646165121	3	2150-03-10 09:00:00+00	new-shop~register	pay
6280115849785419623	4	2150-03-10 09:00:00+00	new-shop~register	unnamed
-6860035868002288158	13	2150-03-10 09:00:00+00	new-shop	flown
1	2	2150-03-10 09:00:00+00	new-city	§in/new-shop/flown
1	14	2150-03-10 09:00:00+00	new-shop	§settle/flown
-7503114448148093199	15	2150-03-10 09:00:00+00	new-shop	rejected
1	3	2150-03-10 09:00:00+00	new-city	§in/new-shop/rejected
1	16	2150-03-10 09:00:00+00	new-shop	§settle/rejected
1	2	2150-03-10 09:00:00+00	new-split#0	§loan/7LVIUGIYKFQXLHMSXYUEKD7EHA
1	2	2150-03-10 09:00:00+00	new-split#1	§loan/T4SIWT5QASRVFJ6FK3CSN3OZEX
1	2	2150-03-10 09:00:00+00	new-split#2	§in/new-split#0/§loan/7LVIUGIYKFQXLHMSXYUEKD7EHA
1	3	2150-03-10 09:00:00+00	new-split#2	§in/new-split#1/§loan/T4SIWT5QASRVFJ6FK3CSN3OZEX
1	3	2150-03-10 09:00:00+00	new-split#0	§settle/§loan/7LVIUGIYKFQXLHMSXYUEKD7EHA
1	3	2150-03-10 09:00:00+00	new-split#1	§settle/§loan/T4SIWT5QASRVFJ6FK3CSN3OZEX
-338519831430550382	4	2150-03-10 09:00:00+00	new-split#2	drawn
-470524735089195848	4	2150-03-10 09:00:00+00	new-split#1	credit
2450506630691174551	2	2150-03-10 09:00:00+00	new-city~till	sale
1361153758786111843	2	2150-03-10 09:00:00+00	new-shop~till	sale
1	3	2150-03-10 09:00:00+00	new-shop~ads	§settings/DUEDN6SDAOC5D6PHMB6TMRRWM2
7345699216088130228	18	2150-03-10 09:02:00+00	new-shop	late
2	3	2150-03-10 09:02:00+00	new-city~till	§posting/new-city~till/1
2	3	2150-03-10 09:02:00+00	new-shop~till	§posting/new-shop~till/1
1	4	2150-03-10 09:02:00+00	new-city	§in/new-shop~till/§posting/new-shop~till/1
1	4	2150-03-10 09:02:00+00	new-shop~till	§settle/§posting/new-shop~till/1
-315644811998162774	3	2150-03-10 09:02:00+00	old-city~bank	live
-641418802750290276	1	2150-03-10 09:02:00+00	capped	§opening
6306072561009154199	2	2150-03-10 09:02:00+00	capped	live
8618980646231340763	3	2150-03-10 09:02:00+00	capped	part
\.
COPY public.orphans (partition, generation, sequence, token, record) FROM stdin;
\.
COPY public.outbox (id, at, due_at, attempts, body) FROM stdin;
evt_21621312a111205b4371d68adb90cf0a	2020-03-10 09:00:00+00	2020-03-10 09:00:00+00	0	{"id":"evt_21621312a111205b4371d68adb90cf0a","type":"balance.low","at":"2020-03-10T09:00:00Z","account":"old-shop","version":2,"data":{"balance":123456789012245,"low_balance":123456789012300}}
evt_17f88d27d4bf6d3265fd0be8a5aae808	2150-03-10 09:00:00+00	2150-03-10 09:00:00+00	0	{"id":"evt_17f88d27d4bf6d3265fd0be8a5aae808","type":"balance.low","at":"2150-03-10T09:00:00Z","account":"new-shop","version":2,"data":{"balance":123456789012245,"low_balance":123456789012300}}
\.
SELECT pg_catalog.setval('public.hotledger_migrations_id_seq', 2, true);
ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT accounts_by_id PRIMARY KEY (id);
ALTER TABLE ONLY public.claims
    ADD CONSTRAINT claims_by_name PRIMARY KEY (account, kind, name);
ALTER TABLE ONLY public.cursors
    ADD CONSTRAINT cursors_by_partition PRIMARY KEY (partition);
ALTER TABLE ONLY public.entries
    ADD CONSTRAINT entries_by_account PRIMARY KEY (account, at, version);
ALTER TABLE ONLY public.entries_2020_03
    ADD CONSTRAINT entries_2020_03_pkey PRIMARY KEY (account, at, version);
ALTER TABLE ONLY public.entries_2150_03
    ADD CONSTRAINT entries_2150_03_pkey PRIMARY KEY (account, at, version);
ALTER TABLE ONLY public.hotledger_migrations
    ADD CONSTRAINT hotledger_migrations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.incidents
    ADD CONSTRAINT incidents_by_id PRIMARY KEY (id);
ALTER TABLE ONLY public.instances
    ADD CONSTRAINT instances_by_id PRIMARY KEY (id);
ALTER TABLE ONLY public.orphans
    ADD CONSTRAINT orphans_by_place PRIMARY KEY (partition, generation, sequence, token);
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_by_id PRIMARY KEY (id);
CREATE INDEX accounts_by_parent ON public.accounts USING btree (parent, id) WHERE (parent IS NOT NULL);
CREATE INDEX accounts_by_posting_target ON public.accounts USING btree (posting_to, id) WHERE (posting_to IS NOT NULL);
CREATE INDEX claims_due ON public.claims USING btree (expires_at) WHERE ((state = 'open'::text) AND (expires_at IS NOT NULL));
CREATE INDEX claims_open ON public.claims USING btree (account, kind, at, name) WHERE (state = 'open'::text);
CREATE INDEX incidents_by_time ON public.incidents USING btree (at);
CREATE INDEX operations_by_key ON public.operations USING btree (key, account);
CREATE INDEX outbox_due ON public.outbox USING btree (due_at);
ALTER INDEX public.entries_by_account ATTACH PARTITION public.entries_2020_03_pkey;
ALTER INDEX public.entries_by_account ATTACH PARTITION public.entries_2150_03_pkey;
