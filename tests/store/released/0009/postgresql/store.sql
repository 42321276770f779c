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
CREATE FUNCTION public.number_event() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(1650814068, -1);
    UPDATE events SET seq = nextval(pg_get_serial_sequence('events', 'seq')) WHERE seq = NEW.seq;
    RETURN NULL;
END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.arms (
    id integer NOT NULL,
    name text NOT NULL,
    online boolean NOT NULL,
    term bigint NOT NULL,
    offline_cause text,
    last_seen_at text,
    slots bigint,
    reach bigint,
    move_seconds double precision,
    setup json NOT NULL,
    hosted boolean NOT NULL,
    offline_since double precision,
    stop json,
    stop_count bigint NOT NULL,
    stop_arrived double precision NOT NULL,
    reset json,
    reset_confirmed boolean NOT NULL,
    last_job text,
    description text,
    sensor_fault text
);
CREATE SEQUENCE public.arms_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.arms_id_seq OWNED BY public.arms.id;
CREATE TABLE public.batches (
    job_seq bigint NOT NULL,
    final_order bytea NOT NULL,
    heights bytea NOT NULL,
    ids bytea
);
CREATE TABLE public.deliveries (
    endpoint text NOT NULL,
    last_id bigint NOT NULL,
    holder text,
    lease_ends double precision NOT NULL
);
CREATE TABLE public.events (
    seq bigint NOT NULL,
    at text NOT NULL,
    event text NOT NULL,
    arm text NOT NULL,
    actor text NOT NULL,
    job text,
    note text,
    detail text,
    label text,
    data json
);
CREATE SEQUENCE public.events_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.events_seq_seq OWNED BY public.events.seq;
CREATE TABLE public.finished_moves (
    job_seq bigint NOT NULL,
    number integer NOT NULL,
    finished_at text NOT NULL
);
CREATE TABLE public.idempotency_keys (
    key text NOT NULL,
    fingerprint text NOT NULL,
    job text NOT NULL
);
CREATE TABLE public.identity (
    id text NOT NULL
);
CREATE TABLE public.jobs (
    seq bigint NOT NULL,
    id text NOT NULL,
    arm text NOT NULL,
    strategy text NOT NULL,
    state text NOT NULL,
    created_at text NOT NULL,
    restored boolean NOT NULL,
    plan_revision integer NOT NULL,
    sample_count integer NOT NULL,
    moves_done integer NOT NULL,
    moves_total integer NOT NULL,
    next_a integer,
    next_b integer,
    move_seconds double precision,
    label text,
    cause text,
    detail text,
    requested text,
    run text,
    started_at text,
    finished_at text,
    source json,
    driver text NOT NULL,
    phase text NOT NULL,
    place bigint NOT NULL,
    folded_label text,
    options json,
    from_job text,
    continued_by text,
    checked json,
    failed_positions json,
    reach bigint,
    minimize text,
    seconds_left double precision,
    moving_seconds double precision,
    verified text DEFAULT 'none'::text NOT NULL,
    doubted json,
    positions_read integer DEFAULT 0 NOT NULL,
    slips integer DEFAULT 0 NOT NULL
);
CREATE SEQUENCE public.jobs_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.jobs_seq_seq OWNED BY public.jobs.seq;
CREATE TABLE public.marks (
    arm text NOT NULL,
    record text NOT NULL,
    mark bigint NOT NULL
);
CREATE TABLE public.plans (
    job_seq bigint NOT NULL,
    base integer NOT NULL,
    belt bytea NOT NULL,
    moves bytea NOT NULL,
    first_belt bytea
);
CREATE TABLE public.probe (
    at text NOT NULL
);
CREATE TABLE public.readings (
    seq bigint NOT NULL,
    job_seq bigint NOT NULL,
    at text NOT NULL,
    actor text NOT NULL,
    action text NOT NULL,
    moves_done integer NOT NULL,
    reading text NOT NULL,
    result json NOT NULL
);
CREATE SEQUENCE public.readings_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.readings_seq_seq OWNED BY public.readings.seq;
CREATE TABLE public.refused_events (
    endpoint text NOT NULL,
    event_seq bigint NOT NULL
);
CREATE TABLE public.restore_mark (
    restored boolean NOT NULL
);
CREATE TABLE public.sample_ids (
    bucket integer NOT NULL,
    job_seq bigint NOT NULL,
    ids text NOT NULL
);
CREATE TABLE public.tallies (
    day text NOT NULL,
    arm text NOT NULL,
    figure text NOT NULL,
    week text NOT NULL,
    amount double precision NOT NULL
);
ALTER TABLE ONLY public.arms ALTER COLUMN id SET DEFAULT nextval('public.arms_id_seq'::regclass);
ALTER TABLE ONLY public.events ALTER COLUMN seq SET DEFAULT nextval('public.events_seq_seq'::regclass);
ALTER TABLE ONLY public.jobs ALTER COLUMN seq SET DEFAULT nextval('public.jobs_seq_seq'::regclass);
ALTER TABLE ONLY public.readings ALTER COLUMN seq SET DEFAULT nextval('public.readings_seq_seq'::regclass);
INSERT INTO public.alembic_version VALUES ('0009');
INSERT INTO public.arms VALUES (3, 'jams', true, 2, NULL, '2026-12-29T13:57:08.322730Z', NULL, NULL, 0, '{"driver": "simulated", "hardware": false, "keeps_record": true, "auto_resume": true, "require_check": false, "minimize": null, "timing": null, "turns_gaps": true, "sensors": [], "gauge_tolerance": null}', true, NULL, '{"id": "a1a669ef775a5c08", "orders": [{"id": "f14fbc1b7703e60c", "at": "2026-12-29T13:57:08.322633Z", "actor": "service", "holder": "service", "note": null, "locked": false, "cause": "move_in_doubt", "detail": "The simulator jammed, as it is set up to do for practice."}], "confirmed": true}', 1, 1798552628.322952, NULL, false, NULL, 'a simulated arm', NULL);
INSERT INTO public.arms VALUES (5, 'short', true, 2, NULL, '2026-12-29T13:57:08.577072Z', 2, NULL, 0, '{"driver": "simulated", "hardware": false, "keeps_record": true, "auto_resume": true, "require_check": false, "minimize": null, "timing": null, "turns_gaps": true, "sensors": [], "gauge_tolerance": null}', true, NULL, NULL, 1, 1798552625.274328, NULL, true, 'ad9de7958831edd9', 'a simulated arm', NULL);
INSERT INTO public.arms VALUES (4, 'corrected', true, 2, NULL, '2026-12-29T13:57:08.462298Z', NULL, NULL, 0, '{"driver": "simulated", "hardware": false, "keeps_record": true, "auto_resume": true, "require_check": false, "minimize": null, "timing": null, "turns_gaps": true, "sensors": [], "gauge_tolerance": null}', true, NULL, '{"id": "3b483c7f1d04ab35", "orders": [{"id": "063cf327e99019e0", "at": "2026-12-29T13:57:08.462202Z", "actor": "service", "holder": "service", "note": null, "locked": false, "cause": "move_in_doubt", "detail": "The simulator jammed, as it is set up to do for practice."}], "confirmed": true}', 1, 1798552628.4624543, NULL, false, NULL, 'a simulated arm', NULL);
INSERT INTO public.arms VALUES (6, 'sees', true, 2, NULL, '2026-12-29T13:57:09.228328Z', NULL, NULL, 0, '{"driver": "simulated", "hardware": false, "keeps_record": true, "auto_resume": true, "require_check": false, "minimize": null, "timing": null, "turns_gaps": true, "sensors": ["scanner"], "gauge_tolerance": null}', true, NULL, NULL, 0, 0, NULL, false, '168924895436e815', 'a simulated arm', NULL);
INSERT INTO public.arms VALUES (2, 'slow', true, 2, NULL, '2026-12-29T13:57:08.649591Z', NULL, NULL, 3000, '{"driver": "simulated", "hardware": false, "keeps_record": true, "auto_resume": true, "require_check": false, "minimize": null, "timing": null, "turns_gaps": true, "sensors": [], "gauge_tolerance": null}', true, NULL, NULL, 0, 0, NULL, false, NULL, 'a simulated arm', NULL);
INSERT INTO public.arms VALUES (1, 'quick', true, 2, NULL, '2026-12-29T13:57:09.309472Z', NULL, NULL, 0, '{"driver": "simulated", "hardware": false, "keeps_record": true, "auto_resume": true, "require_check": false, "minimize": null, "timing": null, "turns_gaps": true, "sensors": [], "gauge_tolerance": null}', true, NULL, '{"id": "ff005074ca72fc49", "orders": [{"id": "e7e1aa6bb2059a4d", "at": "2026-12-29T13:57:09.251499Z", "actor": "local", "holder": "local", "note": "Looks loose", "locked": false, "cause": "by_request", "detail": "The arm was stopped."}, {"id": "8b935d3cff403225", "at": "2026-12-29T13:57:09.309759Z", "actor": "local", "holder": "local", "note": "Hands in the gripper", "locked": true, "cause": "by_request", "detail": "The arm was stopped."}], "confirmed": true}', 2, 1798552629.3094344, NULL, false, 'de816e8c09322795', 'a simulated arm', NULL);
INSERT INTO public.batches VALUES (1, '\x040000000600000001000000020000000500000003000000', '\x0600000001000000040000002300000024000000270000002800000033342e353130303030303030303030303030303030303030303030303030303030303031342e3532', '\x060000000a000000140000001e00000028000000320000003c000000225c75303137642d3022225c75303137642d3122225c75303137642d3222225c75303137642d3322225c75303137642d3422225c75303137642d3522');
INSERT INTO public.batches VALUES (2, '\x0200000001000000', '\x02000000040000000800000031322e35392e3735', '\x020000000300000006000000224122224222');
INSERT INTO public.batches VALUES (4, '\x040000000600000001000000020000000500000003000000', '\x0600000001000000040000002300000024000000270000002800000033342e353130303030303030303030303030303030303030303030303030303030303031342e3532', '\x060000000a000000140000001e00000028000000320000003c000000225c75303137642d3022225c75303137642d3122225c75303137642d3222225c75303137642d3322225c75303137642d3422225c75303137642d3522');
INSERT INTO public.batches VALUES (5, '\x040000000600000001000000020000000500000003000000', '\x0600000001000000040000002300000024000000270000002800000033342e353130303030303030303030303030303030303030303030303030303030303031342e3532', '\x060000000a000000140000001e00000028000000320000003c000000225c75303137642d3022225c75303137642d3122225c75303137642d3222225c75303137642d3322225c75303137642d3422225c75303137642d3522');
INSERT INTO public.batches VALUES (6, '\x040000000600000001000000020000000500000003000000', '\x0600000001000000040000002300000024000000270000002800000033342e353130303030303030303030303030303030303030303030303030303030303031342e3532', '\x060000000a000000140000001e00000028000000320000003c000000225c75303137642d3022225c75303137642d3122225c75303137642d3222225c75303137642d3322225c75303137642d3422225c75303137642d3522');
INSERT INTO public.batches VALUES (7, '\x040000000600000001000000020000000500000003000000', '\x0600000001000000040000002300000024000000270000002800000033342e353130303030303030303030303030303030303030303030303030303030303031342e3532', '\x060000000a000000140000001e00000028000000320000003c000000225c75303137642d3022225c75303137642d3122225c75303137642d3222225c75303137642d3322225c75303137642d3422225c75303137642d3522');
INSERT INTO public.batches VALUES (8, '\x040000000600000001000000020000000500000003000000', '\x0600000001000000040000002300000024000000270000002800000033342e353130303030303030303030303030303030303030303030303030303030303031342e3532', '\x060000000a000000140000001e00000028000000320000003c000000225c75303137642d3022225c75303137642d3122225c75303137642d3222225c75303137642d3322225c75303137642d3422225c75303137642d3522');
INSERT INTO public.batches VALUES (9, '\x040000000600000001000000020000000500000003000000', '\x0600000001000000040000002300000024000000270000002800000033342e353130303030303030303030303030303030303030303030303030303030303031342e3532', '\x060000000a000000140000001e00000028000000320000003c000000225c75303137642d3022225c75303137642d3122225c75303137642d3222225c75303137642d3322225c75303137642d3422225c75303137642d3522');
INSERT INTO public.batches VALUES (10, '\x010000000300000002000000050000000400000006000000', '\x0600000001000000040000002300000024000000270000002800000033342e353130303030303030303030303030303030303030303030303030303030303031342e3532', '\x060000000a000000140000001e00000028000000320000003c000000225c75303137642d3022225c75303137642d3122225c75303137642d3222225c75303137642d3322225c75303137642d3422225c75303137642d3522');
INSERT INTO public.events VALUES (2, '2026-12-29T13:57:05.291789Z', 'stop', 'short', 'local', NULL, NULL, 'The arm was stopped.', NULL, '{"cause": "by_request", "locked": false}');
INSERT INTO public.events VALUES (4, '2026-12-29T13:57:05.363510Z', 'queued', 'short', 'local', 'ad9de7958831edd9', NULL, NULL, 'failed', '{"verified": "none"}');
INSERT INTO public.events VALUES (6, '2026-12-29T13:57:07.721927Z', 'reset', 'short', 'local', NULL, NULL, NULL, NULL, '{"forced": false, "overrides": [], "confirmed": true}');
INSERT INTO public.events VALUES (8, '2026-12-29T13:57:07.766004Z', 'running', 'short', 'service', 'ad9de7958831edd9', NULL, NULL, 'failed', '{"cause": null, "needs_person": false, "begun": true, "message": null, "start": {"version": "1.2.0", "driver": "simulated", "hardware": false, "description": "a simulated arm", "slots": 2, "reach": null}, "verified": "none"}');
INSERT INTO public.events VALUES (10, '2026-12-29T13:57:07.795154Z', 'failed', 'short', 'service', 'ad9de7958831edd9', NULL, 'out_of_reach: The batch has 6 samples, but arm short has only 2 slots.', 'failed', '{"cause": "out_of_reach", "needs_person": false, "begun": true, "message": "The batch has 6 samples, but arm short has only 2 slots. Continue the job on another arm.", "verified": "none"}');
INSERT INTO public.events VALUES (12, '2026-12-29T13:57:07.978081Z', 'queued', 'quick', 'local', '9533de883c6f0388', NULL, NULL, 'succeeded', '{"verified": "none"}');
INSERT INTO public.events VALUES (14, '2026-12-29T13:57:07.998237Z', 'running', 'quick', 'service', '9533de883c6f0388', NULL, NULL, 'succeeded', '{"cause": null, "needs_person": false, "begun": true, "message": null, "start": {"version": "1.2.0", "driver": "simulated", "hardware": false, "description": "a simulated arm", "slots": null, "reach": null}, "verified": "none"}');
INSERT INTO public.events VALUES (16, '2026-12-29T13:57:08.062353Z', 'succeeded', 'quick', 'service', '9533de883c6f0388', NULL, NULL, 'succeeded', '{"cause": null, "needs_person": false, "begun": true, "message": null, "verified": "none"}');
INSERT INTO public.events VALUES (18, '2026-12-29T13:57:08.102591Z', 'queued', 'quick', 'local', 'f6a142c5351de214', NULL, NULL, 'deleted', '{"verified": "none"}');
INSERT INTO public.events VALUES (20, '2026-12-29T13:57:08.118872Z', 'running', 'quick', 'service', 'f6a142c5351de214', NULL, NULL, 'deleted', '{"cause": null, "needs_person": false, "begun": true, "message": null, "start": {"version": "1.2.0", "driver": "simulated", "hardware": false, "description": "a simulated arm", "slots": null, "reach": null}, "verified": "none"}');
INSERT INTO public.events VALUES (22, '2026-12-29T13:57:08.192442Z', 'succeeded', 'quick', 'service', 'f6a142c5351de214', NULL, NULL, 'deleted', '{"cause": null, "needs_person": false, "begun": true, "message": null, "verified": "none"}');
INSERT INTO public.events VALUES (24, '2026-12-29T13:57:08.219671Z', 'deleted', 'quick', 'local', 'f6a142c5351de214', NULL, NULL, 'deleted', '{"verified": "none"}');
INSERT INTO public.events VALUES (26, '2026-12-29T13:57:08.252025Z', 'queued', 'jams', 'local', 'c9b0dbfd0d74433d', NULL, NULL, 'needs_attention', '{"verified": "none"}');
INSERT INTO public.events VALUES (28, '2026-12-29T13:57:08.267546Z', 'running', 'jams', 'service', 'c9b0dbfd0d74433d', NULL, NULL, 'needs_attention', '{"cause": null, "needs_person": false, "begun": true, "message": null, "start": {"version": "1.2.0", "driver": "simulated", "hardware": false, "description": "a simulated arm", "slots": null, "reach": null}, "verified": "none"}');
INSERT INTO public.events VALUES (30, '2026-12-29T13:57:08.328939Z', 'stop', 'jams', 'service', 'c9b0dbfd0d74433d', NULL, 'The simulator jammed, as it is set up to do for practice.', 'needs_attention', '{"cause": "move_in_doubt", "locked": false, "verified": "none"}');
INSERT INTO public.events VALUES (32, '2026-12-29T13:57:08.350712Z', 'needs_attention', 'jams', 'service', 'c9b0dbfd0d74433d', NULL, 'move_in_doubt: The simulator jammed, as it is set up to do for practice.', 'needs_attention', '{"cause": "move_in_doubt", "needs_person": true, "begun": true, "message": "Move 3 (positions 3 to 4) is in doubt. The simulator jammed, as it is set up to do for practice. Clear the gripper, reset the arm, see that the gripper is still empty, look at the belt, then resolve the job.", "verified": "none"}');
INSERT INTO public.events VALUES (34, '2026-12-29T13:57:08.397873Z', 'queued', 'corrected', 'local', '6a58835301942a33', NULL, NULL, 'paused', '{"verified": "none"}');
INSERT INTO public.events VALUES (36, '2026-12-29T13:57:08.413673Z', 'running', 'corrected', 'service', '6a58835301942a33', NULL, NULL, 'paused', '{"cause": null, "needs_person": false, "begun": true, "message": null, "start": {"version": "1.2.0", "driver": "simulated", "hardware": false, "description": "a simulated arm", "slots": null, "reach": null}, "verified": "none"}');
INSERT INTO public.events VALUES (38, '2026-12-29T13:57:08.467149Z', 'stop', 'corrected', 'service', '6a58835301942a33', NULL, 'The simulator jammed, as it is set up to do for practice.', 'paused', '{"cause": "move_in_doubt", "locked": false, "verified": "none"}');
INSERT INTO public.events VALUES (40, '2026-12-29T13:57:08.489629Z', 'needs_attention', 'corrected', 'service', '6a58835301942a33', NULL, 'move_in_doubt: The simulator jammed, as it is set up to do for practice.', 'paused', '{"cause": "move_in_doubt", "needs_person": true, "begun": true, "message": "Move 2 (positions 2 to 6) is in doubt. The simulator jammed, as it is set up to do for practice. Clear the gripper, reset the arm, see that the gripper is still empty, look at the belt, then resolve the job.", "verified": "none"}');
INSERT INTO public.events VALUES (43, '2026-12-29T13:57:08.543719Z', 'resolved', 'corrected', 'local', '6a58835301942a33', 'dropped', 'Before move 2, 5 samples lay on the belt. Removed: ''Ž-3'' (origin 4). Close the gap that a removed sample leaves, unless the job''s belt has an empty slot there. The order was corrected: position 1 has ''Ž-5'' (origin 6) in place of ''Ž-2'' (origin 3), position 2 has ''Ž-2'' (origin 3) in place of ''Ž-1'' (origin 2), position 3 has ''Ž-1'' (origin 2) in place of ''Ž-0'' (origin 1), position 5 has ''Ž-0'' (origin 1) in place of ''Ž-5'' (origin 6).', 'paused', '{"move": 2, "removed": [{"origin": 4, "id": "\u017d-3", "height": 1}], "removed_count": 1, "put_back": [], "corrected_count": 4, "verified": "none"}');
INSERT INTO public.events VALUES (44, '2026-12-29T13:57:08.544375Z', 'paused', 'corrected', 'local', '6a58835301942a33', NULL, 'resolved: A person has said how the belt lies. Close the gap that a removed sample leaves, unless the job''s belt has an empty slot there.', 'paused', '{"cause": "resolved", "needs_person": true, "begun": true, "message": "A person has said how the belt lies. Close the gap that a removed sample leaves, unless the job''s belt has an empty slot there. Clear the gripper, reset arm corrected, then resume the job.", "verified": "none"}');
INSERT INTO public.events VALUES (46, '2026-12-29T13:57:08.589487Z', 'queued', 'slow', 'local', 'abfd554472cd2419', NULL, NULL, 'running', '{"verified": "none"}');
INSERT INTO public.events VALUES (48, '2026-12-29T13:57:08.602467Z', 'running', 'slow', 'service', 'abfd554472cd2419', NULL, NULL, 'running', '{"cause": null, "needs_person": false, "begun": true, "message": null, "start": {"version": "1.2.0", "driver": "simulated", "hardware": false, "description": "a simulated arm", "slots": null, "reach": null}, "verified": "none"}');
INSERT INTO public.events VALUES (50, '2026-12-29T13:57:08.691903Z', 'queued', 'slow', 'local', 'debccea2dd7e1cef', NULL, NULL, 'queued', '{"verified": "none"}');
INSERT INTO public.events VALUES (52, '2026-12-29T13:57:08.719736Z', 'queued', 'slow', 'local', 'e27907d74caf3226', NULL, NULL, 'cancelled', '{"verified": "none"}');
INSERT INTO public.events VALUES (54, '2026-12-29T13:57:08.737883Z', 'cancelled', 'slow', 'local', 'e27907d74caf3226', NULL, 'by_request', 'cancelled', '{"cause": "by_request", "needs_person": false, "begun": false, "message": "Cancelled on request. It never started, so no sample was moved.", "verified": "none"}');
INSERT INTO public.events VALUES (56, '2026-12-29T13:57:08.780719Z', 'queued', 'quick', 'local', 'de816e8c09322795', NULL, 'It continues job e27907d74caf3226.', 'continued', '{"verified": "none", "metadata": {"order": [7, "\u017d"]}}');
INSERT INTO public.events VALUES (64, '2026-12-29T13:57:08.943252Z', 'queued', 'sees', 'local', '168924895436e815', NULL, NULL, 'verified', '{"verified": "none"}');
INSERT INTO public.events VALUES (58, '2026-12-29T13:57:08.799400Z', 'running', 'quick', 'service', 'de816e8c09322795', NULL, NULL, 'continued', '{"cause": null, "needs_person": false, "begun": true, "message": null, "start": {"version": "1.2.0", "driver": "simulated", "hardware": false, "description": "a simulated arm", "slots": null, "reach": null}, "verified": "none", "metadata": {"order": [7, "\u017d"]}}');
INSERT INTO public.events VALUES (60, '2026-12-29T13:57:08.874862Z', 'succeeded', 'quick', 'service', 'de816e8c09322795', NULL, NULL, 'continued', '{"cause": null, "needs_person": false, "begun": true, "message": null, "verified": "none", "metadata": {"order": [7, "\u017d"]}}');
INSERT INTO public.events VALUES (62, '2026-12-29T13:57:08.907725Z', 'check_failed', 'quick', 'local', 'de816e8c09322795', NULL, 'The reading of positions 1 to 2 differs at 1 position. Position 2 has ''foreign'' in place of ''Ž-5''.', 'continued', '{"moves_done": 4, "positions": [1, 2], "complete": false, "fits": null, "mismatch_count": 1, "mismatches": [{"position": 2, "kind": "foreign", "expected": "\u017d-5", "seen": "foreign", "note": null}], "begun": true, "message": "The reading of positions 1 to 2 differs at 1 position. Position 2 has ''foreign'' in place of ''\u017d-5''. The belt failed a check at position 2. Put that right and scan its ids again, or continue the job to sort it again from a scan.", "verified": "failed", "metadata": {"order": [7, "\u017d"]}}');
INSERT INTO public.events VALUES (66, '2026-12-29T13:57:08.959568Z', 'running', 'sees', 'service', '168924895436e815', NULL, NULL, 'verified', '{"cause": null, "needs_person": false, "begun": true, "message": null, "start": {"version": "1.2.0", "driver": "simulated", "hardware": false, "description": "a simulated arm", "slots": null, "reach": null}, "verified": "none"}');
INSERT INTO public.events VALUES (69, '2026-12-29T13:57:09.103355Z', 'check_passed', 'sees', 'the arm', '168924895436e815', NULL, 'The reading of positions 1 to 7 matches.', 'verified', '{"moves_done": 0, "positions": [1, 7], "complete": true, "fits": null, "mismatch_count": 0, "mismatches": [], "begun": true, "message": null, "verified": "start"}');
INSERT INTO public.events VALUES (70, '2026-12-29T13:57:09.103745Z', 'replanned', 'sees', 'the arm', '168924895436e815', NULL, 'The samples were planned from the order in which the arm read them.', 'verified', '{"verified": "start"}');
INSERT INTO public.events VALUES (72, '2026-12-29T13:57:09.223791Z', 'check_passed', 'sees', 'the arm', '168924895436e815', NULL, 'The reading of positions 1 to 7 matches.', 'verified', '{"moves_done": 2, "positions": [1, 7], "complete": true, "fits": null, "mismatch_count": 0, "mismatches": [], "begun": true, "message": null, "verified": "start"}');
INSERT INTO public.events VALUES (74, '2026-12-29T13:57:09.232311Z', 'succeeded', 'sees', 'service', '168924895436e815', NULL, NULL, 'verified', '{"cause": null, "needs_person": false, "begun": true, "message": null, "verified": "end"}');
INSERT INTO public.events VALUES (78, '2026-12-29T13:57:09.325588Z', 'stop', 'quick', 'local', NULL, 'Hands in the gripper', 'The arm was stopped.', NULL, '{"cause": "by_request", "locked": true}');
INSERT INTO public.events VALUES (76, '2026-12-29T13:57:09.268585Z', 'stop', 'quick', 'local', NULL, 'Looks loose', 'The arm was stopped.', NULL, '{"cause": "by_request", "locked": false}');
INSERT INTO public.finished_moves VALUES (2, 1, '2026-12-29T13:57:08.044852Z');
INSERT INTO public.finished_moves VALUES (4, 1, '2026-12-29T13:57:08.315286Z');
INSERT INTO public.finished_moves VALUES (4, 2, '2026-12-29T13:57:08.320435Z');
INSERT INTO public.finished_moves VALUES (5, 1, '2026-12-29T13:57:08.461019Z');
INSERT INTO public.finished_moves VALUES (9, 1, '2026-12-29T13:57:08.853472Z');
INSERT INTO public.finished_moves VALUES (9, 2, '2026-12-29T13:57:08.856369Z');
INSERT INTO public.finished_moves VALUES (9, 3, '2026-12-29T13:57:08.859423Z');
INSERT INTO public.finished_moves VALUES (9, 4, '2026-12-29T13:57:08.863080Z');
INSERT INTO public.finished_moves VALUES (10, 1, '2026-12-29T13:57:09.125223Z');
INSERT INTO public.finished_moves VALUES (10, 2, '2026-12-29T13:57:09.130044Z');
INSERT INTO public.idempotency_keys VALUES ('failed', '563e13deff4f0b34aee1993b3e3810b63c869423874ad7db825e8b4c5a297ca9 short', 'ad9de7958831edd9');
INSERT INTO public.idempotency_keys VALUES ('deleted', 'a0182858316c81815c53288d91c653241ebf65beabc907befa1f53cf8f3c79e2 quick', 'f6a142c5351de214');
INSERT INTO public.idempotency_keys VALUES ('needs_attention', '538fa5242bc125453fde63b6a98c862c2cd767681a461862af48b3678fe0b2fe jams', 'c9b0dbfd0d74433d');
INSERT INTO public.idempotency_keys VALUES ('paused', '25413661f21f09dfbf2576a06c2649460c11785aac060b967b8e0ffcd4de79f4 corrected', '6a58835301942a33');
INSERT INTO public.idempotency_keys VALUES ('running', '6f210c05e3eb9b2972471bc1178c34c7135312bfb9a2ff2dc6e867d3b87fa7c7 slow', 'abfd554472cd2419');
INSERT INTO public.idempotency_keys VALUES ('queued', '8c9dda183fe8b98714e82a1bab0898152472db69aa67f935f2326238e107f4a9 slow', 'debccea2dd7e1cef');
INSERT INTO public.idempotency_keys VALUES ('cancelled', 'cf168b9aa4a4422b02cb3392c32aa1e08508201f0f1d24f5c8398651a2213237 slow', 'e27907d74caf3226');
INSERT INTO public.idempotency_keys VALUES ('verified', '6fb98d54e38b603e8cd95cb74ffa92e2eb53c00dafcdef61d5271c7c4077f2d4 sees', '168924895436e815');
INSERT INTO public.identity VALUES ('3917f50d57439921');
INSERT INTO public.jobs VALUES (1, 'ad9de7958831edd9', 'short', 'selection', 'failed', '2026-12-29T13:57:05.354245Z', false, 0, 6, 0, 4, 1, 4, NULL, 'failed', 'out_of_reach', 'The batch has 6 samples, but arm short has only 2 slots.', NULL, NULL, '2026-12-29T13:57:07.762467Z', '2026-12-29T13:57:07.791840Z', NULL, 'simulated', 'failed', 0, 'failed', '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 'none', NULL, 0, 0);
INSERT INTO public.jobs VALUES (8, 'e27907d74caf3226', 'slow', 'selection', 'cancelled', '2026-12-29T13:57:08.717543Z', false, 0, 6, 0, 4, 1, 4, NULL, 'cancelled', 'by_request', NULL, NULL, NULL, NULL, '2026-12-29T13:57:08.735455Z', NULL, 'simulated', 'cancelled', 0, 'cancelled', '{}', NULL, 'de816e8c09322795', NULL, NULL, NULL, NULL, NULL, 0, 'none', NULL, 0, 0);
INSERT INTO public.jobs VALUES (2, '9533de883c6f0388', 'quick', 'selection', 'succeeded', '2026-12-29T13:57:07.967184Z', false, 0, 2, 1, 1, NULL, NULL, NULL, 'succeeded', NULL, NULL, NULL, '242b46c9b4047598', '2026-12-29T13:57:07.996741Z', '2026-12-29T13:57:08.059648Z', '{"format": "text", "sheet": null, "encoding": "utf-8", "delimiter": ";", "decimal": ",", "height_column": "H\u00f6he (mm)", "id_column": "Probe", "unit": "mm", "skipped_count": 0, "skipped_rows": [], "position_column": null, "warnings": []}', 'simulated', 'succeeded', 0, 'succeeded', '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0.00020896099977107951, 'none', NULL, 0, 0);
INSERT INTO public.jobs VALUES (4, 'c9b0dbfd0d74433d', 'jams', 'selection', 'needs_attention', '2026-12-29T13:57:08.249074Z', false, 0, 6, 2, 4, 3, 4, NULL, 'needs_attention', 'move_in_doubt', 'The simulator jammed, as it is set up to do for practice.', 'stop', 'd53b1add792847eb', '2026-12-29T13:57:08.266588Z', NULL, NULL, 'simulated', 'in_doubt', 0, 'needs_attention', '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0.00030856800094625214, 'none', NULL, 0, 0);
INSERT INTO public.jobs VALUES (10, '168924895436e815', 'sees', 'fewest_moves', 'succeeded', '2026-12-29T13:57:08.941035Z', false, 1, 6, 2, 2, NULL, NULL, NULL, 'verified', NULL, NULL, NULL, 'edae3ad766d6fe45', '2026-12-29T13:57:08.957006Z', '2026-12-29T13:57:09.229645Z', NULL, 'simulated', 'succeeded', 0, 'verified', '{"descending": true, "tie_within": 1.0, "keep": [1]}', NULL, NULL, '{"at": "2026-12-29T13:57:09.222557Z", "actor": "the arm", "moves_done": 2, "matches": true, "complete": true, "outcome": null, "failed_by_id": false, "proven": [[1, 6]], "read_at_start": true, "last_job": null, "foreign_ids": [], "missing_ids": [], "resolved_after": null}', NULL, NULL, 'moves', NULL, 0.0003830880004898063, 'end', NULL, 0, 0);
INSERT INTO public.jobs VALUES (9, 'de816e8c09322795', 'quick', 'fewest_moves', 'succeeded', '2026-12-29T13:57:08.777411Z', false, 0, 6, 4, 4, NULL, NULL, NULL, 'continued', NULL, NULL, NULL, 'acf4f4d6c6d581ca', '2026-12-29T13:57:08.793829Z', '2026-12-29T13:57:08.872534Z', NULL, 'simulated', 'succeeded', 0, 'continued', '{"reach": 3, "minimize": "moves", "metadata": {"order": [7, "\u017d"]}}', 'e27907d74caf3226', NULL, '{"at": "2026-12-29T13:57:08.904677Z", "actor": "local", "moves_done": 4, "matches": false, "complete": false, "outcome": null, "failed_by_id": true, "proven": [[1, 1]], "read_at_start": false, "last_job": "de816e8c09322795", "foreign_ids": ["foreign"], "missing_ids": ["\u017d-5", "\u017d-0", "\u017d-1", "\u017d-4", "\u017d-2"], "resolved_after": null}', '[[2, 2]]', 3, 'moves', NULL, 0.0007730480010650354, 'failed', NULL, 0, 0);
INSERT INTO public.jobs VALUES (5, '6a58835301942a33', 'corrected', 'selection', 'paused', '2026-12-29T13:57:08.394166Z', false, 1, 5, 1, 3, 2, 5, NULL, 'paused', 'resolved', 'A person has said how the belt lies. Close the gap that a removed sample leaves, unless the job''s belt has an empty slot there.', NULL, NULL, '2026-12-29T13:57:08.412606Z', NULL, NULL, 'simulated', 'paused', 0, 'paused', '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0.0001882819997263141, 'none', NULL, 0, 0);
INSERT INTO public.jobs VALUES (6, 'abfd554472cd2419', 'slow', 'selection', 'running', '2026-12-29T13:57:08.586567Z', false, 0, 6, 0, 4, 1, 4, NULL, 'running', NULL, NULL, NULL, 'c6f7b754fede0606', '2026-12-29T13:57:08.600887Z', NULL, NULL, 'simulated', 'moving', 0, 'running', '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 'none', NULL, 0, 0);
INSERT INTO public.jobs VALUES (7, 'debccea2dd7e1cef', 'slow', 'selection', 'queued', '2026-12-29T13:57:08.688758Z', false, 0, 6, 0, 4, 1, 4, NULL, 'queued', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'simulated', 'queued', 0, 'queued', '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 'none', NULL, 0, 0);
INSERT INTO public.marks VALUES ('slow', 'c5c145ea166f56ce', 7);
INSERT INTO public.marks VALUES ('short', '2fe608a7f86c38d9', 9);
INSERT INTO public.marks VALUES ('sees', '64d4c190eaf62c62', 25);
INSERT INTO public.marks VALUES ('quick', '14d0f879a00d3172', 29);
INSERT INTO public.marks VALUES ('jams', '1c91b6754ffd6adf', 10);
INSERT INTO public.marks VALUES ('corrected', '86424a48532b6d10', 11);
INSERT INTO public.plans VALUES (1, 0, '\x010000000200000003000000040000000500000006000000', '\x0100000004000000020000000600000003000000040000000400000005000000', NULL);
INSERT INTO public.plans VALUES (2, 0, '\x0100000002000000', '\x0100000002000000', NULL);
INSERT INTO public.plans VALUES (4, 0, '\x010000000200000003000000040000000500000006000000', '\x0100000004000000020000000600000003000000040000000400000005000000', NULL);
INSERT INTO public.plans VALUES (5, 1, '\x0600000003000000020000000500000001000000', '\x010000000400000002000000050000000300000004000000', '\x010000000200000003000000040000000500000006000000');
INSERT INTO public.plans VALUES (6, 0, '\x010000000200000003000000040000000500000006000000', '\x0100000004000000020000000600000003000000040000000400000005000000', NULL);
INSERT INTO public.plans VALUES (7, 0, '\x010000000200000003000000040000000500000006000000', '\x0100000004000000020000000600000003000000040000000400000005000000', NULL);
INSERT INTO public.plans VALUES (8, 0, '\x010000000200000003000000040000000500000006000000', '\x0100000004000000020000000600000003000000040000000400000005000000', NULL);
INSERT INTO public.plans VALUES (9, 0, '\x010000000200000003000000040000000500000006000000', '\x0300000004000000040000000600000002000000040000000100000003000000', NULL);
INSERT INTO public.plans VALUES (10, 0, '\x050000000300000002000000010000000600000004000000', '\x03000000040000000100000003000000', NULL);
INSERT INTO public.probe VALUES ('');
INSERT INTO public.readings VALUES (1, 9, '2026-12-29T13:57:08.904677Z', 'local', 'check', 4, '{"ids":["\u017d-3", "foreign"],"from":1}', '{"matches": false, "complete": false, "fits": null, "summary": "The reading of positions 1 to 2 differs at 1 position. Position 2 has ''foreign'' in place of ''\u017d-5''.", "mismatch_count": 1, "mismatches": [{"position": 2, "kind": "foreign", "expected": "\u017d-5", "seen": "foreign", "note": null}], "agrees_with": [], "foreign_ids": ["foreign"], "missing_ids": ["\u017d-5", "\u017d-0", "\u017d-1", "\u017d-4", "\u017d-2"], "repeated_ids": [], "another_tray": false}');
INSERT INTO public.readings VALUES (2, 10, '2026-12-29T13:57:09.100533Z', 'the arm', 'start', 0, '{"ids":["\u017d-4", "\u017d-2", "\u017d-1", "\u017d-0", "\u017d-5", "\u017d-3", null],"from":1,"empty":[7]}', '{"matches": true, "complete": true, "fits": null, "summary": "The reading of positions 1 to 7 matches.", "mismatch_count": 0, "mismatches": [], "agrees_with": [], "foreign_ids": [], "missing_ids": [], "repeated_ids": [], "another_tray": false}');
INSERT INTO public.readings VALUES (3, 10, '2026-12-29T13:57:09.222557Z', 'the arm', 'end', 2, '{"ids":["\u017d-0", "\u017d-2", "\u017d-4", "\u017d-1", "\u017d-5", "\u017d-3", null],"from":1,"empty":[7]}', '{"matches": true, "complete": true, "fits": null, "summary": "The reading of positions 1 to 7 matches.", "mismatch_count": 0, "mismatches": [], "agrees_with": [], "foreign_ids": [], "missing_ids": [], "repeated_ids": [], "another_tray": false}');
INSERT INTO public.restore_mark VALUES (false);
INSERT INTO public.sample_ids VALUES (40, 1, '
"\u017d-0"
');
INSERT INTO public.sample_ids VALUES (49, 1, '
"\u017d-4"
');
INSERT INTO public.sample_ids VALUES (167, 1, '
"\u017d-5"
');
INSERT INTO public.sample_ids VALUES (190, 1, '
"\u017d-1"
');
INSERT INTO public.sample_ids VALUES (260, 1, '
"\u017d-2"
');
INSERT INTO public.sample_ids VALUES (402, 1, '
"\u017d-3"
');
INSERT INTO public.sample_ids VALUES (139, 2, '
"A"
');
INSERT INTO public.sample_ids VALUES (305, 2, '
"B"
');
INSERT INTO public.sample_ids VALUES (40, 4, '
"\u017d-0"
');
INSERT INTO public.sample_ids VALUES (49, 4, '
"\u017d-4"
');
INSERT INTO public.sample_ids VALUES (167, 4, '
"\u017d-5"
');
INSERT INTO public.sample_ids VALUES (190, 4, '
"\u017d-1"
');
INSERT INTO public.sample_ids VALUES (260, 4, '
"\u017d-2"
');
INSERT INTO public.sample_ids VALUES (402, 4, '
"\u017d-3"
');
INSERT INTO public.sample_ids VALUES (40, 5, '
"\u017d-0"
');
INSERT INTO public.sample_ids VALUES (49, 5, '
"\u017d-4"
');
INSERT INTO public.sample_ids VALUES (167, 5, '
"\u017d-5"
');
INSERT INTO public.sample_ids VALUES (190, 5, '
"\u017d-1"
');
INSERT INTO public.sample_ids VALUES (260, 5, '
"\u017d-2"
');
INSERT INTO public.sample_ids VALUES (402, 5, '
"\u017d-3"
');
INSERT INTO public.sample_ids VALUES (40, 6, '
"\u017d-0"
');
INSERT INTO public.sample_ids VALUES (49, 6, '
"\u017d-4"
');
INSERT INTO public.sample_ids VALUES (167, 6, '
"\u017d-5"
');
INSERT INTO public.sample_ids VALUES (190, 6, '
"\u017d-1"
');
INSERT INTO public.sample_ids VALUES (260, 6, '
"\u017d-2"
');
INSERT INTO public.sample_ids VALUES (402, 6, '
"\u017d-3"
');
INSERT INTO public.sample_ids VALUES (40, 7, '
"\u017d-0"
');
INSERT INTO public.sample_ids VALUES (49, 7, '
"\u017d-4"
');
INSERT INTO public.sample_ids VALUES (167, 7, '
"\u017d-5"
');
INSERT INTO public.sample_ids VALUES (190, 7, '
"\u017d-1"
');
INSERT INTO public.sample_ids VALUES (260, 7, '
"\u017d-2"
');
INSERT INTO public.sample_ids VALUES (402, 7, '
"\u017d-3"
');
INSERT INTO public.sample_ids VALUES (40, 8, '
"\u017d-0"
');
INSERT INTO public.sample_ids VALUES (49, 8, '
"\u017d-4"
');
INSERT INTO public.sample_ids VALUES (167, 8, '
"\u017d-5"
');
INSERT INTO public.sample_ids VALUES (190, 8, '
"\u017d-1"
');
INSERT INTO public.sample_ids VALUES (260, 8, '
"\u017d-2"
');
INSERT INTO public.sample_ids VALUES (402, 8, '
"\u017d-3"
');
INSERT INTO public.sample_ids VALUES (40, 9, '
"\u017d-0"
');
INSERT INTO public.sample_ids VALUES (49, 9, '
"\u017d-4"
');
INSERT INTO public.sample_ids VALUES (167, 9, '
"\u017d-5"
');
INSERT INTO public.sample_ids VALUES (190, 9, '
"\u017d-1"
');
INSERT INTO public.sample_ids VALUES (260, 9, '
"\u017d-2"
');
INSERT INTO public.sample_ids VALUES (402, 9, '
"\u017d-3"
');
INSERT INTO public.sample_ids VALUES (40, 10, '
"\u017d-0"
');
INSERT INTO public.sample_ids VALUES (49, 10, '
"\u017d-4"
');
INSERT INTO public.sample_ids VALUES (167, 10, '
"\u017d-5"
');
INSERT INTO public.sample_ids VALUES (190, 10, '
"\u017d-1"
');
INSERT INTO public.sample_ids VALUES (260, 10, '
"\u017d-2"
');
INSERT INTO public.sample_ids VALUES (402, 10, '
"\u017d-3"
');
INSERT INTO public.tallies VALUES ('2026-12-29', 'short', 'stops.by_request', '2026-12-28', 1);
INSERT INTO public.tallies VALUES ('2026-12-29', 'short', 'jobs', '2026-12-28', 1);
INSERT INTO public.tallies VALUES ('2026-12-29', 'jams', 'stops.move_in_doubt', '2026-12-28', 1);
INSERT INTO public.tallies VALUES ('2026-12-29', 'jams', 'interventions', '2026-12-28', 1);
INSERT INTO public.tallies VALUES ('2026-12-29', 'corrected', 'stops.move_in_doubt', '2026-12-28', 1);
INSERT INTO public.tallies VALUES ('2026-12-29', 'corrected', 'interventions', '2026-12-28', 1);
INSERT INTO public.tallies VALUES ('2026-12-29', 'corrected', 'waiting_seconds', '2026-12-28', 0.054746);
INSERT INTO public.tallies VALUES ('2026-12-29', 'slow', 'jobs', '2026-12-28', 1);
INSERT INTO public.tallies VALUES ('2026-12-29', 'quick', 'jobs', '2026-12-28', 3);
INSERT INTO public.tallies VALUES ('2026-12-29', 'quick', 'succeeded', '2026-12-28', 3);
INSERT INTO public.tallies VALUES ('2026-12-29', 'quick', 'moves', '2026-12-28', 9);
INSERT INTO public.tallies VALUES ('2026-12-29', 'quick', 'moving_seconds', '2026-12-28', 0.0016255230020760791);
INSERT INTO public.tallies VALUES ('2026-12-29', 'sees', 'jobs', '2026-12-28', 1);
INSERT INTO public.tallies VALUES ('2026-12-29', 'sees', 'succeeded', '2026-12-28', 1);
INSERT INTO public.tallies VALUES ('2026-12-29', 'sees', 'verified', '2026-12-28', 1);
INSERT INTO public.tallies VALUES ('2026-12-29', 'sees', 'moves', '2026-12-28', 2);
INSERT INTO public.tallies VALUES ('2026-12-29', 'sees', 'moving_seconds', '2026-12-28', 0.0003830880004898063);
INSERT INTO public.tallies VALUES ('2026-12-29', 'quick', 'stops.by_request', '2026-12-28', 2);
SELECT pg_catalog.setval('public.arms_id_seq', 6, true);
SELECT pg_catalog.setval('public.events_seq_seq', 78, true);
SELECT pg_catalog.setval('public.jobs_seq_seq', 10, true);
SELECT pg_catalog.setval('public.readings_seq_seq', 3, true);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.arms
    ADD CONSTRAINT arms_name_key UNIQUE (name);
ALTER TABLE ONLY public.arms
    ADD CONSTRAINT arms_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.batches
    ADD CONSTRAINT batches_pkey PRIMARY KEY (job_seq);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (endpoint);
ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.finished_moves
    ADD CONSTRAINT finished_moves_pkey PRIMARY KEY (job_seq, number);
ALTER TABLE ONLY public.idempotency_keys
    ADD CONSTRAINT idempotency_keys_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_id_key UNIQUE (id);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.marks
    ADD CONSTRAINT marks_pkey PRIMARY KEY (arm, record);
ALTER TABLE ONLY public.plans
    ADD CONSTRAINT plans_pkey PRIMARY KEY (job_seq);
ALTER TABLE ONLY public.readings
    ADD CONSTRAINT readings_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.refused_events
    ADD CONSTRAINT refused_events_pkey PRIMARY KEY (endpoint, event_seq);
ALTER TABLE ONLY public.sample_ids
    ADD CONSTRAINT sample_ids_pkey PRIMARY KEY (bucket, job_seq);
ALTER TABLE ONLY public.tallies
    ADD CONSTRAINT tallies_pkey PRIMARY KEY (day, arm, figure);
CREATE INDEX events_by_arm ON public.events USING btree (arm, seq);
CREATE INDEX events_by_job ON public.events USING btree (job, seq);
CREATE INDEX events_by_time ON public.events USING btree (at);
CREATE INDEX jobs_by_arm ON public.jobs USING btree (arm, seq);
CREATE INDEX jobs_by_arm_and_state ON public.jobs USING btree (arm, state, seq);
CREATE INDEX jobs_by_label ON public.jobs USING btree (label, seq);
CREATE INDEX jobs_by_state ON public.jobs USING btree (state, seq);
CREATE INDEX jobs_by_verified ON public.jobs USING btree (verified, seq);
CREATE INDEX jobs_in_queue ON public.jobs USING btree (arm, state, place, seq);
CREATE INDEX keys_by_job ON public.idempotency_keys USING btree (job);
CREATE UNIQUE INDEX one_job_an_arm ON public.jobs USING btree (arm) WHERE (state = ANY (ARRAY['running'::text, 'paused'::text, 'needs_attention'::text]));
CREATE INDEX readings_by_job ON public.readings USING btree (job_seq, seq);
CREATE INDEX sample_ids_by_job ON public.sample_ids USING btree (job_seq);
CREATE CONSTRAINT TRIGGER number_event AFTER INSERT ON public.events DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION public.number_event();
ALTER TABLE ONLY public.batches
    ADD CONSTRAINT batches_job_seq_fkey FOREIGN KEY (job_seq) REFERENCES public.jobs(seq) ON DELETE CASCADE;
ALTER TABLE ONLY public.finished_moves
    ADD CONSTRAINT finished_moves_job_seq_fkey FOREIGN KEY (job_seq) REFERENCES public.jobs(seq) ON DELETE CASCADE;
ALTER TABLE ONLY public.plans
    ADD CONSTRAINT plans_job_seq_fkey FOREIGN KEY (job_seq) REFERENCES public.jobs(seq) ON DELETE CASCADE;
ALTER TABLE ONLY public.readings
    ADD CONSTRAINT readings_job_seq_fkey FOREIGN KEY (job_seq) REFERENCES public.jobs(seq) ON DELETE CASCADE;
ALTER TABLE ONLY public.sample_ids
    ADD CONSTRAINT sample_ids_job_seq_fkey FOREIGN KEY (job_seq) REFERENCES public.jobs(seq) ON DELETE CASCADE;
