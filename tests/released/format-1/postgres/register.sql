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
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.api_keys (
    id text NOT NULL COLLATE pg_catalog."C",
    doc text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.checks (
    seq bigint NOT NULL,
    at bigint NOT NULL,
    agent text NOT NULL COLLATE pg_catalog."C",
    allowed bigint NOT NULL,
    declared bigint NOT NULL,
    action_seq bigint,
    objections text COLLATE pg_catalog."C"
);
CREATE TABLE public.claims (
    id text NOT NULL COLLATE pg_catalog."C",
    doc text NOT NULL COLLATE pg_catalog."C",
    owner text COLLATE pg_catalog."C",
    subject text COLLATE pg_catalog."C",
    retired bigint NOT NULL,
    disputed bigint NOT NULL,
    due_at bigint NOT NULL,
    due_soon_at bigint NOT NULL,
    follows text COLLATE pg_catalog."C",
    tags text NOT NULL COLLATE pg_catalog."C",
    words text NOT NULL COLLATE pg_catalog."C",
    stems text NOT NULL COLLATE pg_catalog."C",
    term bigint NOT NULL,
    announce_at bigint
);
CREATE TABLE public.claims_versions (
    id text NOT NULL COLLATE pg_catalog."C",
    doc text NOT NULL COLLATE pg_catalog."C",
    owner text COLLATE pg_catalog."C",
    subject text COLLATE pg_catalog."C",
    retired bigint NOT NULL,
    disputed bigint NOT NULL,
    due_at bigint NOT NULL,
    due_soon_at bigint NOT NULL,
    follows text COLLATE pg_catalog."C",
    tags text NOT NULL COLLATE pg_catalog."C",
    words text NOT NULL COLLATE pg_catalog."C",
    stems text NOT NULL COLLATE pg_catalog."C",
    term bigint NOT NULL,
    announce_at bigint,
    seq bigint NOT NULL,
    at bigint NOT NULL,
    type text NOT NULL COLLATE pg_catalog."C",
    actor text NOT NULL COLLATE pg_catalog."C",
    note text COLLATE pg_catalog."C"
);
CREATE TABLE public.deliveries (
    target text NOT NULL COLLATE pg_catalog."C",
    event_id bigint NOT NULL,
    due_at bigint,
    attempts bigint NOT NULL,
    status text NOT NULL COLLATE pg_catalog."C",
    detail text COLLATE pg_catalog."C",
    at bigint NOT NULL
);
CREATE TABLE public.escalations (
    id text NOT NULL COLLATE pg_catalog."C",
    doc text NOT NULL COLLATE pg_catalog."C",
    status text NOT NULL COLLATE pg_catalog."C",
    open_key text COLLATE pg_catalog."C",
    opened_at bigint NOT NULL,
    ended_at bigint,
    widen_at bigint
);
CREATE TABLE public.events (
    id bigint NOT NULL,
    at bigint NOT NULL,
    type text NOT NULL COLLATE pg_catalog."C",
    data text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.first_seen (
    id text NOT NULL COLLATE pg_catalog."C",
    seq bigint NOT NULL,
    at bigint NOT NULL,
    body_digest text COLLATE pg_catalog."C"
);
CREATE TABLE public.grants (
    id text NOT NULL COLLATE pg_catalog."C",
    doc text NOT NULL COLLATE pg_catalog."C",
    seq bigint NOT NULL,
    ends_at bigint NOT NULL
);
CREATE TABLE public.head (
    register_id text NOT NULL COLLATE pg_catalog."C",
    seq bigint NOT NULL,
    at bigint NOT NULL,
    revision bigint NOT NULL,
    event_id bigint NOT NULL,
    checkpoint_at bigint
);
CREATE TABLE public.leases (
    id text NOT NULL COLLATE pg_catalog."C",
    due_at bigint NOT NULL
);
CREATE TABLE public.ledger (
    seq bigint NOT NULL,
    hash text NOT NULL COLLATE pg_catalog."C",
    entry text NOT NULL COLLATE pg_catalog."C",
    personal text COLLATE pg_catalog."C"
)
WITH (toast_tuple_target='8160');
CREATE TABLE public.outcomes (
    id text NOT NULL COLLATE pg_catalog."C",
    doc text NOT NULL COLLATE pg_catalog."C",
    check_seq bigint NOT NULL,
    outcome text NOT NULL COLLATE pg_catalog."C",
    altered bigint NOT NULL
);
CREATE TABLE public.people (
    id text NOT NULL COLLATE pg_catalog."C",
    doc text NOT NULL COLLATE pg_catalog."C",
    active bigint NOT NULL
);
CREATE TABLE public.people_versions (
    id text NOT NULL COLLATE pg_catalog."C",
    doc text NOT NULL COLLATE pg_catalog."C",
    active bigint NOT NULL,
    seq bigint NOT NULL,
    at bigint NOT NULL,
    type text NOT NULL COLLATE pg_catalog."C",
    actor text NOT NULL COLLATE pg_catalog."C",
    note text COLLATE pg_catalog."C"
);
CREATE TABLE public.revisits (
    id text NOT NULL COLLATE pg_catalog."C",
    doc text NOT NULL COLLATE pg_catalog."C",
    seq bigint NOT NULL,
    grant_id text NOT NULL COLLATE pg_catalog."C",
    due_at bigint
);
CREATE TABLE public.schema_versions (
    version bigint NOT NULL
);
CREATE TABLE public.secrets (
    id text NOT NULL COLLATE pg_catalog."C",
    secret text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.sign_in_attempts (
    id text NOT NULL COLLATE pg_catalog."C",
    attempts bigint NOT NULL,
    expires_at bigint NOT NULL
);
CREATE TABLE public.sources (
    id text NOT NULL COLLATE pg_catalog."C",
    doc text NOT NULL COLLATE pg_catalog."C",
    read_at bigint,
    due_at bigint,
    announce_at bigint
);
CREATE TABLE public.sources_versions (
    id text NOT NULL COLLATE pg_catalog."C",
    doc text NOT NULL COLLATE pg_catalog."C",
    read_at bigint,
    due_at bigint,
    announce_at bigint,
    seq bigint NOT NULL,
    at bigint NOT NULL,
    type text NOT NULL COLLATE pg_catalog."C",
    actor text NOT NULL COLLATE pg_catalog."C",
    note text COLLATE pg_catalog."C"
);
CREATE TABLE public.terms (
    block bigint NOT NULL,
    term bigint NOT NULL,
    seq bigint NOT NULL
);
CREATE TABLE public.tokens (
    digest text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    holder text NOT NULL COLLATE pg_catalog."C",
    expires_at bigint NOT NULL
);
CREATE TABLE public.tree (
    level bigint NOT NULL,
    place bigint NOT NULL,
    hash text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.watches (
    id text NOT NULL COLLATE pg_catalog."C",
    doc text NOT NULL COLLATE pg_catalog."C",
    grant_id text NOT NULL COLLATE pg_catalog."C",
    live_key text COLLATE pg_catalog."C",
    blind_key text COLLATE pg_catalog."C"
);
CREATE TABLE public.webhooks (
    id text NOT NULL COLLATE pg_catalog."C",
    doc text NOT NULL COLLATE pg_catalog."C"
);
INSERT INTO public.api_keys VALUES ('release', '{"name":"release","role":"admin","created_at":"2026-12-25T14:36:25.660775Z","revoked_at":null}');
INSERT INTO public.checks VALUES (14, 1798209386120396, 'release', 1, 0, NULL, NULL);
INSERT INTO public.checks VALUES (16, 1798209386140969, 'release', 0, 0, 16, '[["disputed","pro.price","dana@example.com"]]');
INSERT INTO public.checks VALUES (20, 1798209386179234, 'release', 0, 0, 20, '[["unbacked_figure",null,null]]');
INSERT INTO public.checks VALUES (22, 1798209386196005, 'release', 1, 1, NULL, NULL);
INSERT INTO public.checks VALUES (24, 1798209386210220, 'release', 0, 0, 24, '[["retired_claim","old",null],["unknown_claim","unknown",null]]');
INSERT INTO public.claims VALUES ('returns', '{"key":"returns","statement":"Returns","value":{"type":"text","text":"Free over £50"},"figures":[{"amount":"50","unit":"GBP"}],"owner":"dana@example.com","review_interval":"P10Y","version":1,"changed_at":"2026-12-25T14:36:25.972332Z","last_checked_at":"2026-01-01T00:00:00.000000Z","checked_by":"key:release"}', 'dana@example.com', NULL, 0, 0, 2082758400000000, 2082153600000000, NULL, '', 'returns returns', '  ', 7792669333856520115, 2082153600000000);
INSERT INTO public.claims VALUES ('vat', '{"key":"vat","statement":"VAT","value":{"type":"number","amount":"20","unit":"%"},"owner":"dana@example.com","review_interval":"P10Y","version":1,"changed_at":"2026-12-25T14:36:25.972332Z","last_checked_at":"2026-01-01T00:00:00.000000Z","checked_by":"key:release"}', 'dana@example.com', NULL, 0, 0, 2082758400000000, 2082153600000000, NULL, '', 'vat vat', '  ', 5197985036730818167, 2082153600000000);
INSERT INTO public.claims VALUES ('old', '{"key":"old","statement":"Old","value":{"type":"money","amount":"1","currency":"GBP"},"owner":"dana@example.com","review_interval":"P10Y","version":2,"changed_at":"2026-12-25T14:36:25.992428Z","last_checked_at":"2026-01-01T00:00:00.000000Z","checked_by":"key:release","retired_at":"2026-12-25T14:36:25.992428Z"}', 'dana@example.com', NULL, 1, 0, 2082758400000000, 2082153600000000, NULL, '', 'old old', '  ', 872639094075505542, NULL);
INSERT INTO public.claims VALUES ('shoe', '{"key":"shoe","statement":"shoe","value":{"type":"money","amount":"95","currency":"GBP"},"owner":"dana@example.com","review_interval":"P1D","version":2,"changed_at":"2026-12-25T14:36:26.064197Z","last_checked_at":"2026-12-25T14:36:26.061003Z","checked_by":"source:feed","voided_check":"2026-12-25T14:36:26.027484Z","subject":"shoe","source":"feed","follows_source":true}', 'dana@example.com', 'shoe', 0, 0, 253402300799999999, 253402300799999999, 'feed', '', 'shoe shoe', ' shoe ', 1678330350886512805, 253402300799999999);
INSERT INTO public.claims VALUES ('pro.price', '{"key":"pro.price","statement":"Pro","value":{"type":"money","amount":"35","currency":"GBP"},"owner":"dana@example.com","review_interval":"P10Y","version":3,"changed_at":"2026-12-25T14:36:26.167023Z","last_checked_at":"2026-12-25T14:36:26.167023Z","checked_by":"key:release","voided_check":"2026-01-01T00:00:00.000000Z"}', 'dana@example.com', NULL, 0, 0, 2113828586167023, 2113223786167023, NULL, '', 'pro.price pro', '  ', 9056067164319259576, 2113223786167023);
INSERT INTO public.claims_versions VALUES ('pro.price', '{"key":"pro.price","statement":"Pro","value":{"type":"money","amount":"29","currency":"GBP"},"owner":"dana@example.com","review_interval":"P10Y","version":1,"changed_at":"2026-12-25T14:36:25.972332Z","last_checked_at":"2026-01-01T00:00:00.000000Z","checked_by":"key:release"}', 'dana@example.com', NULL, 0, 0, 2082758400000000, 2082153600000000, NULL, '', 'pro.price pro', '  ', 9056067164319259576, 2082153600000000, 4, 1798209385972332, 'claims.imported', 'key:release', NULL);
INSERT INTO public.claims_versions VALUES ('vat', '{"key":"vat","statement":"VAT","value":{"type":"number","amount":"20","unit":"%"},"owner":"dana@example.com","review_interval":"P10Y","version":1,"changed_at":"2026-12-25T14:36:25.972332Z","last_checked_at":"2026-01-01T00:00:00.000000Z","checked_by":"key:release"}', 'dana@example.com', NULL, 0, 0, 2082758400000000, 2082153600000000, NULL, '', 'vat vat', '  ', 5197985036730818167, 2082153600000000, 4, 1798209385972332, 'claims.imported', 'key:release', NULL);
INSERT INTO public.claims_versions VALUES ('returns', '{"key":"returns","statement":"Returns","value":{"type":"text","text":"Free over £50"},"figures":[{"amount":"50","unit":"GBP"}],"owner":"dana@example.com","review_interval":"P10Y","version":1,"changed_at":"2026-12-25T14:36:25.972332Z","last_checked_at":"2026-01-01T00:00:00.000000Z","checked_by":"key:release"}', 'dana@example.com', NULL, 0, 0, 2082758400000000, 2082153600000000, NULL, '', 'returns returns', '  ', 7792669333856520115, 2082153600000000, 4, 1798209385972332, 'claims.imported', 'key:release', NULL);
INSERT INTO public.claims_versions VALUES ('old', '{"key":"old","statement":"Old","value":{"type":"money","amount":"1","currency":"GBP"},"owner":"dana@example.com","review_interval":"P10Y","version":1,"changed_at":"2026-12-25T14:36:25.972332Z","last_checked_at":"2026-01-01T00:00:00.000000Z","checked_by":"key:release"}', 'dana@example.com', NULL, 0, 0, 2082758400000000, 2082153600000000, NULL, '', 'old old', '  ', 872639094075505542, 2082153600000000, 4, 1798209385972332, 'claims.imported', 'key:release', NULL);
INSERT INTO public.claims_versions VALUES ('old', '{"key":"old","statement":"Old","value":{"type":"money","amount":"1","currency":"GBP"},"owner":"dana@example.com","review_interval":"P10Y","version":2,"changed_at":"2026-12-25T14:36:25.992428Z","last_checked_at":"2026-01-01T00:00:00.000000Z","checked_by":"key:release","retired_at":"2026-12-25T14:36:25.992428Z"}', 'dana@example.com', NULL, 1, 0, 2082758400000000, 2082153600000000, NULL, '', 'old old', '  ', 872639094075505542, NULL, 5, 1798209385992428, 'claim.retired', 'key:release', NULL);
INSERT INTO public.claims_versions VALUES ('shoe', '{"key":"shoe","statement":"shoe","value":{"type":"money","amount":"120","currency":"GBP"},"owner":"dana@example.com","review_interval":"P1D","version":1,"changed_at":"2026-12-25T14:36:26.029800Z","last_checked_at":"2026-12-25T14:36:26.027484Z","checked_by":"source:feed","subject":"shoe","source":"feed","follows_source":true}', 'dana@example.com', 'shoe', 0, 0, 253402300799999999, 253402300799999999, 'feed', '', 'shoe shoe', ' shoe ', 1678330350886512805, 253402300799999999, 8, 1798209386029800, 'source.read', 'key:release', NULL);
INSERT INTO public.claims_versions VALUES ('shoe', '{"key":"shoe","statement":"shoe","value":{"type":"money","amount":"95","currency":"GBP"},"owner":"dana@example.com","review_interval":"P1D","version":2,"changed_at":"2026-12-25T14:36:26.064197Z","last_checked_at":"2026-12-25T14:36:26.061003Z","checked_by":"source:feed","voided_check":"2026-12-25T14:36:26.027484Z","subject":"shoe","source":"feed","follows_source":true}', 'dana@example.com', 'shoe', 0, 0, 253402300799999999, 253402300799999999, 'feed', '', 'shoe shoe', ' shoe ', 1678330350886512805, 253402300799999999, 10, 1798209386064197, 'source.read', 'key:release', NULL);
INSERT INTO public.claims_versions VALUES ('pro.price', '{"key":"pro.price","statement":"Pro","value":{"type":"money","amount":"29","currency":"GBP"},"owner":"dana@example.com","review_interval":"P10Y","version":2,"changed_at":"2026-12-25T14:36:26.129795Z","last_checked_at":"2026-01-01T00:00:00.000000Z","checked_by":"key:release","disputes":[{"reason":"The rate card differs.","by":"key:release","at":"2026-12-25T14:36:26.129795Z"}]}', 'dana@example.com', NULL, 0, 1, 2082758400000000, 2082153600000000, NULL, '', 'pro.price pro', '  ', 9056067164319259576, 2082153600000000, 15, 1798209386129795, 'claim.disputed', 'key:release', 'The rate card differs.');
INSERT INTO public.claims_versions VALUES ('pro.price', '{"key":"pro.price","statement":"Pro","value":{"type":"money","amount":"35","currency":"GBP"},"owner":"dana@example.com","review_interval":"P10Y","version":3,"changed_at":"2026-12-25T14:36:26.167023Z","last_checked_at":"2026-12-25T14:36:26.167023Z","checked_by":"key:release","voided_check":"2026-01-01T00:00:00.000000Z"}', 'dana@example.com', NULL, 0, 0, 2113828586167023, 2113223786167023, NULL, '', 'pro.price pro', '  ', 9056067164319259576, 2113223786167023, 18, 1798209386167023, 'claim.resolved', 'key:release', 'It went up.');
INSERT INTO public.deliveries VALUES ('dana@example.com', 8, 1798209386140969, 0, 'pending', NULL, 1798209386140969);
INSERT INTO public.escalations VALUES ('esc_000000000016_0', '{"id":"esc_000000000016_0","key":"pro.price","status":"resolved","purpose":"commit","checks":1,"opened_at":"2026-12-25T14:36:26.140969Z","ended_at":"2026-12-25T14:36:26.167023Z"}', 'resolved', NULL, 1798209386140969, 1798209386167023, NULL);
INSERT INTO public.escalations VALUES ('esc_000000000024_0', '{"id":"esc_000000000024_0","key":"old","status":"open","purpose":"commit","checks":1,"opened_at":"2026-12-25T14:36:26.210220Z"}', 'open', 'old', 1798209386210220, NULL, 1798295786210220);
INSERT INTO public.escalations VALUES ('esc_000000000024_1', '{"id":"esc_000000000024_1","key":"unknown","status":"open","purpose":"commit","checks":1,"opened_at":"2026-12-25T14:36:26.210220Z"}', 'open', 'unknown', 1798209386210220, NULL, 1798295786210220);
INSERT INTO public.events VALUES (1, 1798209385972332, 'claims.imported', '{"created":4,"updated":0,"by":"key:release","key":"pro.price","keys":["pro.price","vat","returns","old"],"count":4}');
INSERT INTO public.events VALUES (2, 1798209385992428, 'claim.changed', '{"change":"claim.retired","by":"key:release","key":"old","keys":["old"],"count":1}');
INSERT INTO public.events VALUES (3, 1798209386029800, 'claim.changed', '{"change":"source.read","by":"key:release","key":"shoe","keys":["shoe"],"count":1}');
INSERT INTO public.events VALUES (4, 1798209386064197, 'claim.changed', '{"change":"source.read","by":"key:release","key":"shoe","keys":["shoe"],"count":1}');
INSERT INTO public.events VALUES (5, 1798209386064197, 'watch.fired', '{"watch_id":"wat_0663763fafd5d26f9ba694bf53e7304d99","grant":"grt_0663763faf6b2ac945d017a61c3bc6cec3","key":"shoe","alert_id":"alr_0663763fafd5d26f9ba694bf53e7304d99_1","statement":"shoe","value":{"type":"money","amount":"95","currency":"GBP"},"display":"£95.00","was":{"type":"money","amount":"120","currency":"GBP"},"last_checked_at":"2026-12-25T14:36:26.061003Z","age":"just now"}');
INSERT INTO public.events VALUES (6, 1798209386083033, 'watch.fired', '{"watch_id":"wat_0663763fb06f6886a7814af82cb0c07508","grant":"grt_0663763faf6b2ac945d017a61c3bc6cec3","key":"shoe","alert_id":"alr_0663763fb06f6886a7814af82cb0c07508_1","statement":"shoe","value":{"type":"money","amount":"95","currency":"GBP"},"display":"£95.00","was":{"type":"money","amount":"95","currency":"GBP"},"last_checked_at":"2026-12-25T14:36:26.061003Z","age":"just now"}');
INSERT INTO public.events VALUES (7, 1798209386129795, 'claim.changed', '{"change":"claim.disputed","by":"key:release","key":"pro.price","keys":["pro.price"],"count":1}');
INSERT INTO public.events VALUES (8, 1798209386140969, 'escalation.opened', '{"id":"esc_000000000016_0","key":"pro.price","status":"open","checks":1,"state":"disputed","statement":"Pro","owner":"dana@example.com"}');
INSERT INTO public.events VALUES (9, 1798209386167023, 'claim.changed', '{"change":"claim.resolved","by":"key:release","key":"pro.price","keys":["pro.price"],"count":1}');
INSERT INTO public.events VALUES (10, 1798209386167023, 'escalation.resolved', '{"id":"esc_000000000016_0","key":"pro.price","status":"resolved","checks":1,"state":"usable","statement":"Pro","owner":"dana@example.com"}');
INSERT INTO public.events VALUES (11, 1798209386210220, 'escalation.opened', '{"id":"esc_000000000024_0","key":"old","status":"open","checks":1,"state":"retired","statement":"Old","owner":"dana@example.com"}');
INSERT INTO public.events VALUES (12, 1798209386210220, 'escalation.opened', '{"id":"esc_000000000024_1","key":"unknown","status":"open","checks":1,"state":null,"statement":null,"owner":null}');
INSERT INTO public.first_seen VALUES ('58d21bced764c152841bf85044cdecb1', 16, 1798209386140969, NULL);
INSERT INTO public.first_seen VALUES ('42234913185f39323fad94503a2185b6', 24, 1798209386210220, NULL);
INSERT INTO public.grants VALUES ('grt_0663763faf6b2ac945d017a61c3bc6cec3', '{"id":"grt_0663763faf6b2ac945d017a61c3bc6cec3","seq":7,"permissions":["deliver","observe","mutate"],"created_at":"2026-12-25T14:36:26.016295Z","expires_at":null,"revoked_at":null}', 7, 253402300799999999);
INSERT INTO public.head VALUES ('5c9595d99686ccdde93762bc', 26, 1798209386229673, 19, 12, NULL);
INSERT INTO public.leases VALUES ('tidy', 1798212985839361);
INSERT INTO public.leases VALUES ('scrub', 253402300799999999);
INSERT INTO public.ledger VALUES (1, 'b113ee511eeaafe2e7cd00c2026b3409539d1efa334b84120eb727c0b15de01e', '{"v":1,"seq":1,"at":"2026-12-25T14:36:25.660775Z","type":"key.added","actor":"cli","change":{"keys":[{"name":"release","role":"admin","created_at":"2026-12-25T14:36:25.660775Z","revoked_at":null}]},"personal_sha256":null}', NULL);
INSERT INTO public.ledger VALUES (2, '0d427d753e4ffe628b00c6a5030394adc4738044611411783e556a5ffa13311c', '{"v":1,"seq":2,"at":"2026-12-25T14:36:25.918963Z","type":"person.added","actor":"key:release","change":{"people":[{"email":"dana@example.com","name":null,"role":"owner","status":"active","delegate":null}]},"personal_sha256":null}', NULL);
INSERT INTO public.ledger VALUES (3, '104a7180615f92d26b6d2f910972f28ee00b38f07127b442c8af8e8fd4a3938d', '{"v":1,"seq":3,"at":"2026-12-25T14:36:25.945473Z","type":"person.added","actor":"key:release","change":{"people":[{"email":"sam@example.com","name":null,"role":"auditor","status":"invited","delegate":null}]},"personal_sha256":null}', NULL);
INSERT INTO public.ledger VALUES (4, '16fddc5c6cacec721c19f240499ea0463711a394fca690f9fb5e330ca9465bee', '{"v":1,"seq":4,"at":"2026-12-25T14:36:25.972332Z","type":"claims.imported","actor":"key:release","change":{"claims":[{"key":"pro.price","statement":"Pro","value":{"type":"money","amount":"29","currency":"GBP"},"owner":"dana@example.com","review_interval":"P10Y","version":1,"changed_at":"2026-12-25T14:36:25.972332Z","last_checked_at":"2026-01-01T00:00:00.000000Z","checked_by":"key:release"},{"key":"vat","statement":"VAT","value":{"type":"number","amount":"20","unit":"%"},"owner":"dana@example.com","review_interval":"P10Y","version":1,"changed_at":"2026-12-25T14:36:25.972332Z","last_checked_at":"2026-01-01T00:00:00.000000Z","checked_by":"key:release"},{"key":"returns","statement":"Returns","value":{"type":"text","text":"Free over £50"},"figures":[{"amount":"50","unit":"GBP"}],"owner":"dana@example.com","review_interval":"P10Y","version":1,"changed_at":"2026-12-25T14:36:25.972332Z","last_checked_at":"2026-01-01T00:00:00.000000Z","checked_by":"key:release"},{"key":"old","statement":"Old","value":{"type":"money","amount":"1","currency":"GBP"},"owner":"dana@example.com","review_interval":"P10Y","version":1,"changed_at":"2026-12-25T14:36:25.972332Z","last_checked_at":"2026-01-01T00:00:00.000000Z","checked_by":"key:release"}]},"personal_sha256":null}', NULL);
INSERT INTO public.ledger VALUES (5, '4664807a586d4d043241fbf99bad4853d4da241786a032a2107ae81dc23c50d9', '{"v":1,"seq":5,"at":"2026-12-25T14:36:25.992428Z","type":"claim.retired","actor":"key:release","change":{"claims":[{"key":"old","statement":"Old","value":{"type":"money","amount":"1","currency":"GBP"},"owner":"dana@example.com","review_interval":"P10Y","version":2,"changed_at":"2026-12-25T14:36:25.992428Z","last_checked_at":"2026-01-01T00:00:00.000000Z","checked_by":"key:release","retired_at":"2026-12-25T14:36:25.992428Z"}]},"personal_sha256":null}', NULL);
INSERT INTO public.ledger VALUES (6, '224e9c8fb364051f20f6d60bb3560579cce9ed82a89d2ee0e53e2599562036cd', '{"v":1,"seq":6,"at":"2026-12-25T14:36:26.005118Z","type":"source.added","actor":"key:release","change":{"sources":[{"name":"feed","kind":"push","trust":"authority","owner":"dana@example.com","url":null,"every":null,"review_interval":"P1D","commit_within":null,"currency":null,"key":null,"created_at":"2026-12-25T14:36:26.005118Z","last_read":null,"last_good_read_at":null,"failures":0,"lapse_announced":false,"removed_at":null}]},"personal_sha256":null}', NULL);
INSERT INTO public.ledger VALUES (7, '04afa6914b4db184334d55426639f6f945902ea4fc4f1b489b1f577b62047cac', '{"v":1,"seq":7,"at":"2026-12-25T14:36:26.016295Z","type":"grant.added","actor":"key:release","change":{"grants":[{"id":"grt_0663763faf6b2ac945d017a61c3bc6cec3","seq":7,"permissions":["deliver","observe","mutate"],"created_at":"2026-12-25T14:36:26.016295Z","expires_at":null,"revoked_at":null}]},"personal_sha256":"c261259935e780e036c658ab1a5a6b643b9258ebde6614133061602523e26703"}', '{"salt":"d8a6c9f3d27c04c7d78c0a4eb2da3e4f","holder":"shopper"}');
INSERT INTO public.ledger VALUES (8, 'c6870e74ff52d18f551e7a4689f3731e16986a8b60112d6162332a53a022f084', '{"v":1,"seq":8,"at":"2026-12-25T14:36:26.029800Z","type":"source.read","actor":"key:release","change":{"claims":[{"key":"shoe","statement":"shoe","value":{"type":"money","amount":"120","currency":"GBP"},"owner":"dana@example.com","review_interval":"P1D","version":1,"changed_at":"2026-12-25T14:36:26.029800Z","last_checked_at":"2026-12-25T14:36:26.027484Z","checked_by":"source:feed","subject":"shoe","source":"feed","follows_source":true}],"sources":[{"name":"feed","kind":"push","trust":"authority","owner":"dana@example.com","url":null,"every":null,"review_interval":"P1D","commit_within":null,"currency":null,"key":null,"created_at":"2026-12-25T14:36:26.005118Z","last_read":{"at":"2026-12-25T14:36:26.027484Z","outcome":"result","reason":null,"created":1,"changed":0,"confirmed":0,"gone":0,"disputed":0,"skipped":0},"last_good_read_at":"2026-12-25T14:36:26.027484Z","failures":0,"lapse_announced":false,"removed_at":null}]},"personal_sha256":null}', NULL);
INSERT INTO public.ledger VALUES (9, '6a4b85547b1621c0e2ba4189826312b5cff31e9a6848a46745b4d5ddca20415f', '{"v":1,"seq":9,"at":"2026-12-25T14:36:26.043582Z","type":"watch.added","actor":"key:release","change":{"watches":[{"id":"wat_0663763fafd5d26f9ba694bf53e7304d99","grant":"grt_0663763faf6b2ac945d017a61c3bc6cec3","key":"shoe","condition":{"below":"100"},"was":{"type":"money","amount":"120","currency":"GBP"},"created_at":"2026-12-25T14:36:26.043582Z","alerts":0,"spent":false,"blind":false,"ended_at":null}]},"personal_sha256":null}', NULL);
INSERT INTO public.ledger VALUES (10, '618c42cae0b6b755ccfeaedc6ff76c983d99a1b2ea0082e8781750a178b80aca', '{"v":1,"seq":10,"at":"2026-12-25T14:36:26.064197Z","type":"source.read","actor":"key:release","change":{"claims":[{"key":"shoe","statement":"shoe","value":{"type":"money","amount":"95","currency":"GBP"},"owner":"dana@example.com","review_interval":"P1D","version":2,"changed_at":"2026-12-25T14:36:26.064197Z","last_checked_at":"2026-12-25T14:36:26.061003Z","checked_by":"source:feed","voided_check":"2026-12-25T14:36:26.027484Z","subject":"shoe","source":"feed","follows_source":true}],"sources":[{"name":"feed","kind":"push","trust":"authority","owner":"dana@example.com","url":null,"every":null,"review_interval":"P1D","commit_within":null,"currency":null,"key":null,"created_at":"2026-12-25T14:36:26.005118Z","last_read":{"at":"2026-12-25T14:36:26.061003Z","outcome":"result","reason":null,"created":0,"changed":1,"confirmed":0,"gone":0,"disputed":0,"skipped":0},"last_good_read_at":"2026-12-25T14:36:26.061003Z","failures":0,"lapse_announced":false,"removed_at":null}]},"personal_sha256":null}', NULL);
INSERT INTO public.ledger VALUES (11, 'd0fecc22d914087b6ddd4ceb280b9e5adfa51d83a11662f9e836164b01c164bd', '{"v":1,"seq":11,"at":"2026-12-25T14:36:26.064197Z","type":"settled","actor":"system","change":{"watches":[{"id":"wat_0663763fafd5d26f9ba694bf53e7304d99","grant":"grt_0663763faf6b2ac945d017a61c3bc6cec3","key":"shoe","condition":{"below":"100"},"was":{"type":"money","amount":"120","currency":"GBP"},"created_at":"2026-12-25T14:36:26.043582Z","alerts":1,"spent":true,"blind":false,"ended_at":null}]},"personal_sha256":null}', NULL);
INSERT INTO public.ledger VALUES (12, 'a04e1a6b182e0cfac9442d98081d27283c6a99affb3f220102af38f0de4596b7', '{"v":1,"seq":12,"at":"2026-12-25T14:36:26.083033Z","type":"watch.added","actor":"key:release","change":{"watches":[{"id":"wat_0663763fb06f6886a7814af82cb0c07508","grant":"grt_0663763faf6b2ac945d017a61c3bc6cec3","key":"shoe","condition":{"below":"100"},"was":{"type":"money","amount":"95","currency":"GBP"},"created_at":"2026-12-25T14:36:26.083033Z","alerts":1,"spent":true,"blind":false,"ended_at":null}]},"personal_sha256":null}', NULL);
INSERT INTO public.ledger VALUES (13, '1bf7e8ab85e30972055af1ad670da0b00da0e49a38b82350526a02ff7b0e11d0', '{"v":1,"seq":13,"at":"2026-12-25T14:36:26.105933Z","type":"revisit.added","actor":"key:release","change":{"revisits":[{"id":"rev_0663763fb0b566bdc2d663ba5cee67f89d","grant":"grt_0663763faf6b2ac945d017a61c3bc6cec3","seq":13,"every":"P7D","next_due_at":"2027-01-01T14:36:26.105933Z","created_at":"2026-12-25T14:36:26.105933Z","snapshot":[{"subject":"shoe","title":"shoe","values":[["shoe",{"type":"money","amount":"95","currency":"GBP"}]]}],"sent_digest":null,"ended_at":null}]},"personal_sha256":"c2ea472a9179131c346a2f9ce1a43bbfd98e9090747f6ecb70c0fbe5ba283a36"}', '{"salt":"a7eb2d8fb0f2db0819685d38981aa4da","query":"shoe"}');
INSERT INTO public.ledger VALUES (14, '32a21054ccacb850cca4cb176c6f4faf63419f40f3520108aeaeceb526f9b1cf', '{"v":1,"seq":14,"at":"2026-12-25T14:36:26.120396Z","type":"check","actor":"key:release","change":{"check":{"rules":1,"asked":{"intent":"commit","has_message":false,"citations":[{"key":"shoe"}],"figures":[],"uses":["mutate"],"names_grant":true,"recommends":true},"findings":{"grant":"grt_0663763faf6b2ac945d017a61c3bc6cec3","recommends":"shoe"},"verdict":{"allowed":true,"send_by":"2026-12-25T14:51:26.061003Z","claims":[{"key":"shoe","version":2,"statement":"shoe","value":{"type":"money","amount":"95","currency":"GBP"},"owner":"dana@example.com","checked_by":"source:feed","last_checked_at":"2026-12-25T14:36:26.061003Z","due_at":"2026-12-26T14:36:26.061003Z","subject":"shoe"}],"figures":[],"refusals":[],"not_evaluated":[{"code":"no_message"}]}}},"personal_sha256":"37b4b162d54b399a2c5acc8944809761f18ba6e27139c46e668506851dab0157"}', '{"salt":"45f94e1e61498473f979628fee80ba5b","check":{"action":{"description":"Add it","intent":"commit","age_stated":false,"recipient":"shopper","uses":["mutate"],"grant":"grt_0663763faf6b2ac945d017a61c3bc6cec3","recommends":"shoe"},"quoted":[null],"spans":[]}}');
INSERT INTO public.ledger VALUES (15, 'd6a0a210ec3c241c3595e944aac962b2cbadbc254fdd961f93a9f9c627272192', '{"v":1,"seq":15,"at":"2026-12-25T14:36:26.129795Z","type":"claim.disputed","actor":"key:release","change":{"note":"The rate card differs.","claims":[{"key":"pro.price","statement":"Pro","value":{"type":"money","amount":"29","currency":"GBP"},"owner":"dana@example.com","review_interval":"P10Y","version":2,"changed_at":"2026-12-25T14:36:26.129795Z","last_checked_at":"2026-01-01T00:00:00.000000Z","checked_by":"key:release","disputes":[{"reason":"The rate card differs.","by":"key:release","at":"2026-12-25T14:36:26.129795Z"}]}]},"personal_sha256":null}', NULL);
INSERT INTO public.ledger VALUES (16, '3f8fcf054f50c4ecddfbb6cfd0da1f33a76431734453298d12fd8f387d1f849d', '{"v":1,"seq":16,"at":"2026-12-25T14:36:26.140969Z","type":"check","actor":"key:release","change":{"check":{"rules":1,"asked":{"intent":"commit","has_message":true,"citations":[{"key":"pro.price","quoted":{"figures":[{"amount":"35","unit":"GBP"}]},"quantity":2,"plus":["vat"]},{"key":"returns"}],"figures":[{"amount":"35","unit":"GBP"},{"amount":"84","unit":"GBP"},{"amount":"50","unit":"GBP"},{"amount":"7","unit":"dollar"}]},"verdict":{"allowed":false,"send_by":null,"claims":[{"key":"pro.price","version":2,"statement":"Pro","value":{"type":"money","amount":"29","currency":"GBP"},"owner":"dana@example.com","checked_by":"key:release","last_checked_at":"2026-01-01T00:00:00.000000Z","due_at":"2036-01-01T00:00:00.000000Z","reasons":["disputed"]},{"key":"vat","version":1,"statement":"VAT","value":{"type":"number","amount":"20","unit":"%"},"owner":"dana@example.com","checked_by":"key:release","last_checked_at":"2026-01-01T00:00:00.000000Z","due_at":"2036-01-01T00:00:00.000000Z"},{"key":"returns","version":1,"statement":"Returns","value":{"type":"text","text":"Free over £50"},"owner":"dana@example.com","checked_by":"key:release","last_checked_at":"2026-01-01T00:00:00.000000Z","due_at":"2036-01-01T00:00:00.000000Z"}],"figures":[{"index":0,"amount":"35","currency":"GBP","backed_by":[]},{"index":1,"amount":"84","currency":"GBP","backed_by":[]},{"index":2,"amount":"50","currency":"GBP","backed_by":["returns"]},{"index":3,"amount":"7","currency":null,"backed_by":[]}],"refusals":[{"code":"disputed","key":"pro.price"}],"not_evaluated":[{"code":"wording"}]}},"escalations":[{"id":"esc_000000000016_0","key":"pro.price","status":"open","purpose":"commit","checks":1,"opened_at":"2026-12-25T14:36:26.140969Z"}]},"personal_sha256":"e40a5ea3123a4d6d27167386a5d57a4b824289c3b442b06d1e7a2ca84c278f7a"}', '{"salt":"29a6bcbc0533e8ec6b62f442f4103176","check":{"action":{"description":"Quote","message":"£35, so £84 for two. Free over £50; $7.","intent":"commit","age_stated":false,"recipient":"ann"},"quoted":["£35",null],"spans":[[0,4],[9,13],[33,37],[39,41]],"details":["`pro.price` is disputed. Do not quote it: give the buyer the `say` line and wait for the escalation."]}}');
INSERT INTO public.ledger VALUES (17, '28b1e647802d847b2efe42b9c79e5ca63b7cf87874a571d184eb3f1bf6398956', '{"v":1,"seq":17,"at":"2026-12-25T14:36:26.159264Z","type":"outcome","actor":"key:release","change":{"outcome":{"check_id":"chk_000000000016","check_seq":16,"outcome":"sent","at":"2026-12-25T14:36:26.159264Z","messages":[17]}},"personal_sha256":"3d843a6400095dae69ac3ba42571f24f721179dec04cfb5384544c7589900f1d"}', '{"salt":"ced4e94586a713db82d52df75969daa3","sent_message":"Other words."}');
INSERT INTO public.ledger VALUES (18, '86c68acf0f43828769d8b0322dec3f423f3091ffeeced94ee1ec26b6da2d410e', '{"v":1,"seq":18,"at":"2026-12-25T14:36:26.167023Z","type":"claim.resolved","actor":"key:release","change":{"note":"It went up.","claims":[{"key":"pro.price","statement":"Pro","value":{"type":"money","amount":"35","currency":"GBP"},"owner":"dana@example.com","review_interval":"P10Y","version":3,"changed_at":"2026-12-25T14:36:26.167023Z","last_checked_at":"2026-12-25T14:36:26.167023Z","checked_by":"key:release","voided_check":"2026-01-01T00:00:00.000000Z"}]},"personal_sha256":null}', NULL);
INSERT INTO public.ledger VALUES (19, '92d553b23dd7e697569521638535e32e1eb6e72aa0d78c53afa991a9e20e97b0', '{"v":1,"seq":19,"at":"2026-12-25T14:36:26.167023Z","type":"settled","actor":"system","change":{"escalations":[{"id":"esc_000000000016_0","key":"pro.price","status":"resolved","purpose":"commit","checks":1,"opened_at":"2026-12-25T14:36:26.140969Z","ended_at":"2026-12-25T14:36:26.167023Z"}]},"personal_sha256":null}', NULL);
INSERT INTO public.ledger VALUES (22, 'a194c59a2de71249ce228f5772159bccbd04c067719fb3a09fdc8d0b6ff2b7cb', '{"v":1,"seq":22,"at":"2026-12-25T14:36:26.196005Z","type":"check","actor":"key:release","change":{"check":{"rules":1,"asked":{"intent":"commit","has_message":true,"citations":[{"key":"pro.price","quoted":{"figures":[{"amount":"35","unit":"GBP"}]},"quantity":2,"plus":["vat"]},{"key":"returns"}],"figures":[{"amount":"35","unit":"GBP"},{"amount":"84","unit":"GBP"},{"amount":"50","unit":"GBP"},{"amount":"7","unit":"dollar"}],"declared":[3],"declarations":1},"verdict":{"allowed":true,"send_by":"2026-12-25T15:36:26.196005Z","claims":[{"key":"pro.price","version":3,"statement":"Pro","value":{"type":"money","amount":"35","currency":"GBP"},"owner":"dana@example.com","checked_by":"key:release","last_checked_at":"2026-12-25T14:36:26.167023Z","due_at":"2036-12-25T14:36:26.167023Z"},{"key":"vat","version":1,"statement":"VAT","value":{"type":"number","amount":"20","unit":"%"},"owner":"dana@example.com","checked_by":"key:release","last_checked_at":"2026-01-01T00:00:00.000000Z","due_at":"2036-01-01T00:00:00.000000Z"},{"key":"returns","version":1,"statement":"Returns","value":{"type":"text","text":"Free over £50"},"owner":"dana@example.com","checked_by":"key:release","last_checked_at":"2026-01-01T00:00:00.000000Z","due_at":"2036-01-01T00:00:00.000000Z"}],"figures":[{"index":0,"amount":"35","currency":"GBP","backed_by":["pro.price"]},{"index":1,"amount":"84","currency":"GBP","backed_by":["pro.price","vat"]},{"index":2,"amount":"50","currency":"GBP","backed_by":["returns"]},{"index":3,"amount":"7","currency":null,"backed_by":[]}],"refusals":[],"not_evaluated":[{"code":"declared_figure","index":0},{"code":"wording"}]}}},"personal_sha256":"52882c0d088d44a8df47af19e04f8dd89247abae489a07c521e9c8c5f7d17cef"}', '{"salt":"221b1a47fd8f2b8546a3f3a875ad72ad","check":{"action":{"description":"Quote","message":"£35, so £84 for two. Free over £50; $7.","intent":"commit","age_stated":false,"recipient":"bob"},"quoted":["£35",null],"spans":[[0,4],[9,13],[33,37],[39,41]],"other_figures":[{"text":"$7","whose":"buyer"}]}}');
INSERT INTO public.ledger VALUES (23, 'b6705e70b9eeb61f87700e92cb5f0d8a3e988871ac16d108113f6cea9683cb46', '{"v":1,"seq":23,"at":"2026-12-25T14:36:26.204676Z","type":"outcome","actor":"key:release","change":{"outcome":{"check_id":"chk_000000000022","check_seq":22,"outcome":"sent","at":"2026-12-25T14:36:26.204676Z","messages":[23]}},"personal_sha256":"4432475ffbc27cbbce128b7e0229a6a81e2b442a638dcca423fda433036f05ba"}', '{"salt":"c80c1039ed2c31373fdd0392bae6de17","sent_message":"Other words."}');
INSERT INTO public.ledger VALUES (24, 'fa61db1c9295de387ceae75fc8bfd5baf25b5785b217370c18eccced4a9022e9', '{"v":1,"seq":24,"at":"2026-12-25T14:36:26.210220Z","type":"check","actor":"key:release","change":{"check":{"rules":1,"asked":{"intent":"commit","has_message":false,"citations":[{"key":"old"},{"key":"unknown"}],"figures":[]},"verdict":{"allowed":false,"send_by":null,"claims":[],"figures":[],"refusals":[{"code":"retired_claim","key":"old"},{"code":"unknown_claim","key":"unknown"}],"not_evaluated":[{"code":"retired_claim","key":"old"},{"code":"unknown_claim","key":"unknown"},{"code":"no_message"}]}},"escalations":[{"id":"esc_000000000024_0","key":"old","status":"open","purpose":"commit","checks":1,"opened_at":"2026-12-25T14:36:26.210220Z"},{"id":"esc_000000000024_1","key":"unknown","status":"open","purpose":"commit","checks":1,"opened_at":"2026-12-25T14:36:26.210220Z"}]},"personal_sha256":"134e1464e91ef73db3ef37ce34555802956a5e55339dd8544befd54f0c64251c"}', '{"salt":"7dd2092cc2f5f3782d7483fc3ae20f7e","check":{"action":{"description":"Quote","intent":"commit","age_stated":false},"quoted":[null,null],"spans":[],"details":["`old` has been retired. Search the register for what replaces it; if nothing does, do not quote it.","There is no claim `unknown`. Search the register for the right key; if there is none, do not quote it."]}}');
INSERT INTO public.ledger VALUES (25, '9ce867bb98a85dff42bc58b9ad4f75d0c18ea86ae2f2f207912264329b0cc699', '{"v":1,"seq":25,"at":"2026-12-25T14:36:26.218288Z","type":"erasure","actor":"key:release","change":{"erased":[20,21]},"personal_sha256":null}', NULL);
INSERT INTO public.ledger VALUES (21, '276b2173475ee506ea22fa1ea4073b7cc0d1f25884519d1aafc4c57ff861bcf9', '{"v":1,"seq":21,"at":"2026-12-25T14:36:26.189778Z","type":"outcome","actor":"key:release","change":{"outcome":{"check_id":"chk_000000000020","check_seq":20,"outcome":"sent","at":"2026-12-25T14:36:26.189778Z","messages":[21]}},"personal_sha256":"29912b36c63048e14328cec36516460e9f0a88c3d02c306dd60a5f9cb0d7479f"}', NULL);
INSERT INTO public.ledger VALUES (20, '3e0a596b132d4cd72a93fd359e037d2b1a642867503331eb0c166de7bea347bf', '{"v":1,"seq":20,"at":"2026-12-25T14:36:26.179234Z","type":"check","actor":"key:release","change":{"check":{"rules":1,"asked":{"intent":"commit","has_message":true,"citations":[{"key":"pro.price","quoted":{"figures":[{"amount":"35","unit":"GBP"}]},"quantity":2,"plus":["vat"]},{"key":"returns"}],"figures":[{"amount":"35","unit":"GBP"},{"amount":"84","unit":"GBP"},{"amount":"50","unit":"GBP"},{"amount":"7","unit":"dollar"}]},"verdict":{"allowed":false,"send_by":null,"claims":[{"key":"pro.price","version":3,"statement":"Pro","value":{"type":"money","amount":"35","currency":"GBP"},"owner":"dana@example.com","checked_by":"key:release","last_checked_at":"2026-12-25T14:36:26.167023Z","due_at":"2036-12-25T14:36:26.167023Z"},{"key":"vat","version":1,"statement":"VAT","value":{"type":"number","amount":"20","unit":"%"},"owner":"dana@example.com","checked_by":"key:release","last_checked_at":"2026-01-01T00:00:00.000000Z","due_at":"2036-01-01T00:00:00.000000Z"},{"key":"returns","version":1,"statement":"Returns","value":{"type":"text","text":"Free over £50"},"owner":"dana@example.com","checked_by":"key:release","last_checked_at":"2026-01-01T00:00:00.000000Z","due_at":"2036-01-01T00:00:00.000000Z"}],"figures":[{"index":0,"amount":"35","currency":"GBP","backed_by":["pro.price"]},{"index":1,"amount":"84","currency":"GBP","backed_by":["pro.price","vat"]},{"index":2,"amount":"50","currency":"GBP","backed_by":["returns"]},{"index":3,"amount":"7","currency":null,"backed_by":[]}],"refusals":[{"code":"unbacked_figure","index":3}],"not_evaluated":[{"code":"wording"}]}}},"personal_sha256":"27c396f2c7415683ed2b293752b7e9efd35d9cf879a0449171a149caf770cf84"}', NULL);
INSERT INTO public.ledger VALUES (26, '39627b354af582b93c6fe6b54e576809c3d6649c2c4a3164d7daf94600800f11', '{"v":1,"seq":26,"at":"2026-12-25T14:36:26.229673Z","type":"webhook.added","actor":"key:release","change":{"webhooks":[{"id":"whk_0663763fb2ad9b34bbf57a1247f1471db9","host":"127.0.0.1","types":["source.failed"],"format":"standard","created_at":"2026-12-25T14:36:26.229673Z","disabled_at":null,"removed_at":null}]},"personal_sha256":null}', NULL);
INSERT INTO public.outcomes VALUES ('chk_000000000016', '{"check_id":"chk_000000000016","check_seq":16,"outcome":"sent","at":"2026-12-25T14:36:26.159264Z","messages":[17]}', 16, 'sent', 1);
INSERT INTO public.outcomes VALUES ('chk_000000000020', '{"check_id":"chk_000000000020","check_seq":20,"outcome":"sent","at":"2026-12-25T14:36:26.189778Z","messages":[21]}', 20, 'sent', 1);
INSERT INTO public.outcomes VALUES ('chk_000000000022', '{"check_id":"chk_000000000022","check_seq":22,"outcome":"sent","at":"2026-12-25T14:36:26.204676Z","messages":[23]}', 22, 'sent', 1);
INSERT INTO public.people VALUES ('dana@example.com', '{"email":"dana@example.com","name":null,"role":"owner","status":"active","delegate":null}', 1);
INSERT INTO public.people VALUES ('sam@example.com', '{"email":"sam@example.com","name":null,"role":"auditor","status":"invited","delegate":null}', 0);
INSERT INTO public.people_versions VALUES ('dana@example.com', '{"email":"dana@example.com","name":null,"role":"owner","status":"active","delegate":null}', 1, 2, 1798209385918963, 'person.added', 'key:release', NULL);
INSERT INTO public.people_versions VALUES ('sam@example.com', '{"email":"sam@example.com","name":null,"role":"auditor","status":"invited","delegate":null}', 0, 3, 1798209385945473, 'person.added', 'key:release', NULL);
INSERT INTO public.revisits VALUES ('rev_0663763fb0b566bdc2d663ba5cee67f89d', '{"id":"rev_0663763fb0b566bdc2d663ba5cee67f89d","grant":"grt_0663763faf6b2ac945d017a61c3bc6cec3","seq":13,"every":"P7D","next_due_at":"2027-01-01T14:36:26.105933Z","created_at":"2026-12-25T14:36:26.105933Z","snapshot":[{"subject":"shoe","title":"shoe","values":[["shoe",{"type":"money","amount":"95","currency":"GBP"}]]}],"sent_digest":null,"ended_at":null}', 13, 'grt_0663763faf6b2ac945d017a61c3bc6cec3', 1798814186105933);
INSERT INTO public.schema_versions VALUES (1);
INSERT INTO public.secrets VALUES ('password:dana@example.com', '$argon2id$v=19$m=19456,t=2,p=1$XEp2Hdv/Nd0yrbvEd90Vqw$YWkT9ou9naaCahdv3VaEraulIYZhOijCCfPdSvyvEJk');
INSERT INTO public.secrets VALUES ('source:feed', '{}');
INSERT INTO public.secrets VALUES ('webhook:whk_0663763fb2ad9b34bbf57a1247f1471db9', '{"url":"http://127.0.0.1:36691","secret":"whsec_EBI4UMDzCgxYbRLjWZn+/7bYlFWGLtde46x0SFUXrw4="}');
INSERT INTO public.sources VALUES ('feed', '{"name":"feed","kind":"push","trust":"authority","owner":"dana@example.com","url":null,"every":null,"review_interval":"P1D","commit_within":null,"currency":null,"key":null,"created_at":"2026-12-25T14:36:26.005118Z","last_read":{"at":"2026-12-25T14:36:26.061003Z","outcome":"result","reason":null,"created":0,"changed":1,"confirmed":0,"gone":0,"disputed":0,"skipped":0},"last_good_read_at":"2026-12-25T14:36:26.061003Z","failures":0,"lapse_announced":false,"removed_at":null}', 1798209386061003, 1798295786061003, 1798295786061003);
INSERT INTO public.sources_versions VALUES ('feed', '{"name":"feed","kind":"push","trust":"authority","owner":"dana@example.com","url":null,"every":null,"review_interval":"P1D","commit_within":null,"currency":null,"key":null,"created_at":"2026-12-25T14:36:26.005118Z","last_read":null,"last_good_read_at":null,"failures":0,"lapse_announced":false,"removed_at":null}', NULL, NULL, NULL, 6, 1798209386005118, 'source.added', 'key:release', NULL);
INSERT INTO public.sources_versions VALUES ('feed', '{"name":"feed","kind":"push","trust":"authority","owner":"dana@example.com","url":null,"every":null,"review_interval":"P1D","commit_within":null,"currency":null,"key":null,"created_at":"2026-12-25T14:36:26.005118Z","last_read":{"at":"2026-12-25T14:36:26.027484Z","outcome":"result","reason":null,"created":1,"changed":0,"confirmed":0,"gone":0,"disputed":0,"skipped":0},"last_good_read_at":"2026-12-25T14:36:26.027484Z","failures":0,"lapse_announced":false,"removed_at":null}', 1798209386027484, 1798295786027484, 1798295786027484, 8, 1798209386029800, 'source.read', 'key:release', NULL);
INSERT INTO public.sources_versions VALUES ('feed', '{"name":"feed","kind":"push","trust":"authority","owner":"dana@example.com","url":null,"every":null,"review_interval":"P1D","commit_within":null,"currency":null,"key":null,"created_at":"2026-12-25T14:36:26.005118Z","last_read":{"at":"2026-12-25T14:36:26.061003Z","outcome":"result","reason":null,"created":0,"changed":1,"confirmed":0,"gone":0,"disputed":0,"skipped":0},"last_good_read_at":"2026-12-25T14:36:26.061003Z","failures":0,"lapse_announced":false,"removed_at":null}', 1798209386061003, 1798295786061003, 1798295786061003, 10, 1798209386064197, 'source.read', 'key:release', NULL);
INSERT INTO public.terms VALUES (0, -6872938824383324569, 7);
INSERT INTO public.terms VALUES (0, -6872938824383324569, 14);
INSERT INTO public.terms VALUES (0, -4092290356484626927, 14);
INSERT INTO public.terms VALUES (0, 1678330350886512805, 14);
INSERT INTO public.terms VALUES (0, -8021207209534191313, 16);
INSERT INTO public.terms VALUES (0, -7764147748664004386, 16);
INSERT INTO public.terms VALUES (0, -5049977524561775654, 16);
INSERT INTO public.terms VALUES (0, -613005369556668496, 16);
INSERT INTO public.terms VALUES (0, 5197985036730818167, 16);
INSERT INTO public.terms VALUES (0, 7792669333856520115, 16);
INSERT INTO public.terms VALUES (0, 9056067164319259576, 16);
INSERT INTO public.terms VALUES (0, -5356397812335841563, 20);
INSERT INTO public.terms VALUES (0, 5197985036730818167, 20);
INSERT INTO public.terms VALUES (0, 7792669333856520115, 20);
INSERT INTO public.terms VALUES (0, 9056067164319259576, 20);
INSERT INTO public.terms VALUES (0, -1595096366021008753, 22);
INSERT INTO public.terms VALUES (0, 5197985036730818167, 22);
INSERT INTO public.terms VALUES (0, 7792669333856520115, 22);
INSERT INTO public.terms VALUES (0, 9056067164319259576, 22);
INSERT INTO public.terms VALUES (0, -6501155180724973395, 24);
INSERT INTO public.terms VALUES (0, -5667752209875365324, 24);
INSERT INTO public.terms VALUES (0, -2700598614266174318, 24);
INSERT INTO public.terms VALUES (0, -273797398537125797, 24);
INSERT INTO public.terms VALUES (0, 872639094075505542, 24);
INSERT INTO public.terms VALUES (0, 4380586634473224199, 24);
INSERT INTO public.tokens VALUES ('feca7d5c495671dcb3f39b487f4d1c79340781d06b1d596e6bf4cb96f7b85674', 'key', 'release', 253402300799999999);
INSERT INTO public.tokens VALUES ('1e1b7cbb64384386a843877c10a1662acf48d109dbdef02c14d1caf8ce7969f9', 'set_up', '', 1798814185719727);
INSERT INTO public.tokens VALUES ('50d39d404d33e0f54b03e7a0aa0f43552c9a84712564eefa44a080476e73d4fb', 'link', 'sam@example.com', 1798814185944608);
INSERT INTO public.watches VALUES ('wat_0663763fafd5d26f9ba694bf53e7304d99', '{"id":"wat_0663763fafd5d26f9ba694bf53e7304d99","grant":"grt_0663763faf6b2ac945d017a61c3bc6cec3","key":"shoe","condition":{"below":"100"},"was":{"type":"money","amount":"120","currency":"GBP"},"created_at":"2026-12-25T14:36:26.043582Z","alerts":1,"spent":true,"blind":false,"ended_at":null}', 'grt_0663763faf6b2ac945d017a61c3bc6cec3', 'shoe', NULL);
INSERT INTO public.watches VALUES ('wat_0663763fb06f6886a7814af82cb0c07508', '{"id":"wat_0663763fb06f6886a7814af82cb0c07508","grant":"grt_0663763faf6b2ac945d017a61c3bc6cec3","key":"shoe","condition":{"below":"100"},"was":{"type":"money","amount":"95","currency":"GBP"},"created_at":"2026-12-25T14:36:26.083033Z","alerts":1,"spent":true,"blind":false,"ended_at":null}', 'grt_0663763faf6b2ac945d017a61c3bc6cec3', 'shoe', NULL);
INSERT INTO public.webhooks VALUES ('whk_0663763fb2ad9b34bbf57a1247f1471db9', '{"id":"whk_0663763fb2ad9b34bbf57a1247f1471db9","host":"127.0.0.1","types":["source.failed"],"format":"standard","created_at":"2026-12-25T14:36:26.229673Z","disabled_at":null,"removed_at":null}');
ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.checks
    ADD CONSTRAINT checks_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.claims
    ADD CONSTRAINT claims_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.claims_versions
    ADD CONSTRAINT claims_versions_pkey PRIMARY KEY (id, seq);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (target, event_id);
ALTER TABLE ONLY public.escalations
    ADD CONSTRAINT escalations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.first_seen
    ADD CONSTRAINT first_seen_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_seq_key UNIQUE (seq);
ALTER TABLE ONLY public.leases
    ADD CONSTRAINT leases_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.ledger
    ADD CONSTRAINT ledger_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.outcomes
    ADD CONSTRAINT outcomes_check_seq_key UNIQUE (check_seq);
ALTER TABLE ONLY public.outcomes
    ADD CONSTRAINT outcomes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.people
    ADD CONSTRAINT people_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.people_versions
    ADD CONSTRAINT people_versions_pkey PRIMARY KEY (id, seq);
ALTER TABLE ONLY public.revisits
    ADD CONSTRAINT revisits_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.schema_versions
    ADD CONSTRAINT schema_versions_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.secrets
    ADD CONSTRAINT secrets_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.sign_in_attempts
    ADD CONSTRAINT sign_in_attempts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.sources
    ADD CONSTRAINT sources_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.sources_versions
    ADD CONSTRAINT sources_versions_pkey PRIMARY KEY (id, seq);
ALTER TABLE ONLY public.terms
    ADD CONSTRAINT terms_pkey PRIMARY KEY (block, term, seq);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY public.tree
    ADD CONSTRAINT tree_pkey PRIMARY KEY (level, place);
ALTER TABLE ONLY public.watches
    ADD CONSTRAINT watches_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.webhooks
    ADD CONSTRAINT webhooks_pkey PRIMARY KEY (id);
CREATE INDEX checks_by_time ON public.checks USING btree (at);
CREATE INDEX claims_by_owner ON public.claims USING btree (owner, id);
CREATE INDEX claims_by_source ON public.claims USING btree (follows) WHERE (follows IS NOT NULL);
CREATE INDEX claims_by_subject ON public.claims USING btree (subject) WHERE (subject IS NOT NULL);
CREATE INDEX claims_to_announce ON public.claims USING btree (announce_at) WHERE (announce_at IS NOT NULL);
CREATE INDEX deliveries_due ON public.deliveries USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX escalations_open ON public.escalations USING btree (open_key) WHERE (open_key IS NOT NULL);
CREATE INDEX escalations_to_widen ON public.escalations USING btree (widen_at) WHERE (widen_at IS NOT NULL);
CREATE INDEX revisits_by_grant ON public.revisits USING btree (grant_id);
CREATE INDEX revisits_due ON public.revisits USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX watches_blind ON public.watches USING btree (blind_key) WHERE (blind_key IS NOT NULL);
CREATE INDEX watches_by_grant ON public.watches USING btree (grant_id);
CREATE INDEX watches_live ON public.watches USING btree (live_key) WHERE (live_key IS NOT NULL);
