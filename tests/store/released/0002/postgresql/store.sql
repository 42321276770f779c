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
    last_job text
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
CREATE TABLE public.jobs (
    seq bigint NOT NULL,
    id text NOT NULL,
    arm text NOT NULL,
    strategy text NOT NULL,
    state text NOT NULL,
    created_at text NOT NULL,
    restored boolean NOT NULL,
    revision integer NOT NULL,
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
    metadata json,
    from_job text,
    continued_by text,
    checked json,
    suspect json,
    reach bigint,
    minimize text,
    seconds_left double precision,
    moving_seconds double precision
);
CREATE SEQUENCE public.jobs_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.jobs_seq_seq OWNED BY public.jobs.seq;
CREATE TABLE public.plans (
    job_seq bigint NOT NULL,
    base integer NOT NULL,
    belt bytea NOT NULL,
    moves bytea NOT NULL
);
CREATE TABLE public.probe (
    at text NOT NULL
);
CREATE TABLE public.restore_mark (
    restored boolean NOT NULL
);
CREATE TABLE public.sample_ids (
    bucket integer NOT NULL,
    job_seq bigint NOT NULL,
    ids text NOT NULL
);
ALTER TABLE ONLY public.arms ALTER COLUMN id SET DEFAULT nextval('public.arms_id_seq'::regclass);
ALTER TABLE ONLY public.events ALTER COLUMN seq SET DEFAULT nextval('public.events_seq_seq'::regclass);
ALTER TABLE ONLY public.jobs ALTER COLUMN seq SET DEFAULT nextval('public.jobs_seq_seq'::regclass);
INSERT INTO public.alembic_version VALUES ('0002');
INSERT INTO public.arms VALUES (5, 'short', true, 2, NULL, '2026-12-25T20:53:26.052387Z', 2, NULL, 0, '{"driver": "simulated", "hardware": false, "keeps_record": true, "auto_resume": true, "require_check": false, "minimize": null, "timing": null}', true, NULL, NULL, 1, 1798232004.4906595, NULL, true, '825c7102cbb8bd92');
INSERT INTO public.arms VALUES (3, 'jams', true, 2, NULL, '2026-12-25T20:53:26.450240Z', NULL, NULL, 0, '{"driver": "simulated", "hardware": false, "keeps_record": true, "auto_resume": true, "require_check": false, "minimize": null, "timing": null}', true, NULL, '{"at": "2026-12-25T20:53:26.450125Z", "actor": "service", "note": null, "cause": "move_in_doubt", "detail": "The simulator jammed, as `jam_at_move` told it to.", "locks": [], "confirmed": true}', 1, 1798232006.450563, NULL, false, NULL);
INSERT INTO public.arms VALUES (2, 'slow', true, 2, NULL, '2026-12-25T20:53:26.741883Z', NULL, NULL, 3000, '{"driver": "simulated", "hardware": false, "keeps_record": true, "auto_resume": true, "require_check": false, "minimize": null, "timing": null}', true, NULL, NULL, 0, 0, NULL, false, NULL);
INSERT INTO public.arms VALUES (4, 'corrected', true, 2, NULL, '2026-12-25T20:53:26.572045Z', NULL, NULL, 0, '{"driver": "simulated", "hardware": false, "keeps_record": true, "auto_resume": true, "require_check": false, "minimize": null, "timing": null}', true, NULL, '{"at": "2026-12-25T20:53:26.571941Z", "actor": "service", "note": null, "cause": "move_in_doubt", "detail": "The simulator jammed, as `jam_at_move` told it to.", "locks": [], "confirmed": true}', 1, 1798232006.5723443, NULL, false, NULL);
INSERT INTO public.arms VALUES (1, 'quick', true, 2, NULL, '2026-12-25T20:53:26.929888Z', NULL, NULL, 0, '{"driver": "simulated", "hardware": false, "keeps_record": true, "auto_resume": true, "require_check": false, "minimize": null, "timing": null}', true, NULL, '{"at": "2026-12-25T20:53:27.009861Z", "actor": "local", "note": "Hands in the gripper", "cause": "by_request", "detail": "The arm was stopped.", "locks": [{"at": "2026-12-25T20:53:27.009861Z", "actor": "local", "note": "Hands in the gripper"}], "confirmed": true}', 1, 1798232007.0091455, NULL, false, '35c24b09524f03b3');
INSERT INTO public.batches VALUES (1, '\x040000000600000001000000020000000500000003000000', '\x0600000001000000040000002300000024000000270000002800000033342e353130303030303030303030303030303030303030303030303030303030303031342e3532', '\x060000000a000000140000001e00000028000000320000003c000000225c75303137642d3022225c75303137642d3122225c75303137642d3222225c75303137642d3322225c75303137642d3422225c75303137642d3522');
INSERT INTO public.batches VALUES (2, '\x0200000001000000', '\x02000000040000000800000031322e35392e3735', '\x020000000300000006000000224122224222');
INSERT INTO public.batches VALUES (4, '\x040000000600000001000000020000000500000003000000', '\x0600000001000000040000002300000024000000270000002800000033342e353130303030303030303030303030303030303030303030303030303030303031342e3532', '\x060000000a000000140000001e00000028000000320000003c000000225c75303137642d3022225c75303137642d3122225c75303137642d3222225c75303137642d3322225c75303137642d3422225c75303137642d3522');
INSERT INTO public.batches VALUES (5, '\x040000000600000001000000020000000500000003000000', '\x0600000001000000040000002300000024000000270000002800000033342e353130303030303030303030303030303030303030303030303030303030303031342e3532', '\x060000000a000000140000001e00000028000000320000003c000000225c75303137642d3022225c75303137642d3122225c75303137642d3222225c75303137642d3322225c75303137642d3422225c75303137642d3522');
INSERT INTO public.batches VALUES (6, '\x040000000600000001000000020000000500000003000000', '\x0600000001000000040000002300000024000000270000002800000033342e353130303030303030303030303030303030303030303030303030303030303031342e3532', '\x060000000a000000140000001e00000028000000320000003c000000225c75303137642d3022225c75303137642d3122225c75303137642d3222225c75303137642d3322225c75303137642d3422225c75303137642d3522');
INSERT INTO public.batches VALUES (7, '\x040000000600000001000000020000000500000003000000', '\x0600000001000000040000002300000024000000270000002800000033342e353130303030303030303030303030303030303030303030303030303030303031342e3532', '\x060000000a000000140000001e00000028000000320000003c000000225c75303137642d3022225c75303137642d3122225c75303137642d3222225c75303137642d3322225c75303137642d3422225c75303137642d3522');
INSERT INTO public.batches VALUES (8, '\x040000000600000001000000020000000500000003000000', '\x0600000001000000040000002300000024000000270000002800000033342e353130303030303030303030303030303030303030303030303030303030303031342e3532', '\x060000000a000000140000001e00000028000000320000003c000000225c75303137642d3022225c75303137642d3122225c75303137642d3222225c75303137642d3322225c75303137642d3422225c75303137642d3522');
INSERT INTO public.batches VALUES (9, '\x040000000600000001000000020000000500000003000000', '\x0600000001000000040000002300000024000000270000002800000033342e353130303030303030303030303030303030303030303030303030303030303031342e3532', '\x060000000a000000140000001e00000028000000320000003c000000225c75303137642d3022225c75303137642d3122225c75303137642d3222225c75303137642d3322225c75303137642d3422225c75303137642d3522');
INSERT INTO public.events VALUES (2, '2026-12-25T20:53:24.502939Z', 'stop', 'short', 'local', NULL, NULL, 'The arm was stopped.', NULL, '{"cause": "by_request", "locked": false}');
INSERT INTO public.events VALUES (4, '2026-12-25T20:53:24.566450Z', 'queued', 'short', 'local', '825c7102cbb8bd92', NULL, NULL, 'failed', '{}');
INSERT INTO public.events VALUES (6, '2026-12-25T20:53:26.054239Z', 'reset', 'short', 'local', NULL, NULL, NULL, NULL, '{"forced": false, "confirmed": true}');
INSERT INTO public.events VALUES (8, '2026-12-25T20:53:26.072509Z', 'running', 'short', 'service', '825c7102cbb8bd92', NULL, NULL, 'failed', '{"cause": null, "needs_person": false, "begun": true, "message": null}');
INSERT INTO public.events VALUES (10, '2026-12-25T20:53:26.083914Z', 'failed', 'short', 'service', '825c7102cbb8bd92', NULL, 'out_of_reach: The batch has 6 samples, but arm short has only 2 slots.', 'failed', '{"cause": "out_of_reach", "needs_person": false, "begun": true, "message": "The batch has 6 samples, but arm short has only 2 slots. Continue the job on another arm."}');
INSERT INTO public.events VALUES (12, '2026-12-25T20:53:26.175227Z', 'queued', 'quick', 'local', '7941085404cbf3a5', NULL, NULL, 'succeeded', '{}');
INSERT INTO public.events VALUES (14, '2026-12-25T20:53:26.191389Z', 'running', 'quick', 'service', '7941085404cbf3a5', NULL, NULL, 'succeeded', '{"cause": null, "needs_person": false, "begun": true, "message": null}');
INSERT INTO public.events VALUES (16, '2026-12-25T20:53:26.229487Z', 'succeeded', 'quick', 'service', '7941085404cbf3a5', NULL, NULL, 'succeeded', '{"cause": null, "needs_person": false, "begun": true, "message": null}');
INSERT INTO public.events VALUES (18, '2026-12-25T20:53:26.272436Z', 'queued', 'quick', 'local', '1f3d929d7c681188', NULL, NULL, 'deleted', '{}');
INSERT INTO public.events VALUES (20, '2026-12-25T20:53:26.284254Z', 'running', 'quick', 'service', '1f3d929d7c681188', NULL, NULL, 'deleted', '{"cause": null, "needs_person": false, "begun": true, "message": null}');
INSERT INTO public.events VALUES (22, '2026-12-25T20:53:26.321171Z', 'succeeded', 'quick', 'service', '1f3d929d7c681188', NULL, NULL, 'deleted', '{"cause": null, "needs_person": false, "begun": true, "message": null}');
INSERT INTO public.events VALUES (24, '2026-12-25T20:53:26.348962Z', 'deleted', 'quick', 'local', '1f3d929d7c681188', NULL, NULL, 'deleted', '{}');
INSERT INTO public.events VALUES (26, '2026-12-25T20:53:26.386352Z', 'queued', 'jams', 'local', 'eaebde67d27253c2', NULL, NULL, 'needs_attention', '{}');
INSERT INTO public.events VALUES (28, '2026-12-25T20:53:26.404731Z', 'running', 'jams', 'service', 'eaebde67d27253c2', NULL, NULL, 'needs_attention', '{"cause": null, "needs_person": false, "begun": true, "message": null}');
INSERT INTO public.events VALUES (30, '2026-12-25T20:53:26.462169Z', 'stop', 'jams', 'service', 'eaebde67d27253c2', NULL, 'The simulator jammed, as `jam_at_move` told it to.', 'needs_attention', '{"cause": "move_in_doubt", "locked": false}');
INSERT INTO public.events VALUES (32, '2026-12-25T20:53:26.478947Z', 'needs_attention', 'jams', 'service', 'eaebde67d27253c2', NULL, 'move_in_doubt: The simulator jammed, as `jam_at_move` told it to.', 'needs_attention', '{"cause": "move_in_doubt", "needs_person": true, "begun": true, "message": "Move 3 (positions 3 to 4) is in doubt. The simulator jammed, as `jam_at_move` told it to. Clear the gripper, reset the arm, see that the gripper is still empty, look at the belt, then resolve the job."}');
INSERT INTO public.events VALUES (34, '2026-12-25T20:53:26.513908Z', 'queued', 'corrected', 'local', '851b7df3aea5b74a', NULL, NULL, 'paused', '{}');
INSERT INTO public.events VALUES (36, '2026-12-25T20:53:26.535646Z', 'running', 'corrected', 'service', '851b7df3aea5b74a', NULL, NULL, 'paused', '{"cause": null, "needs_person": false, "begun": true, "message": null}');
INSERT INTO public.events VALUES (38, '2026-12-25T20:53:26.576832Z', 'stop', 'corrected', 'service', '851b7df3aea5b74a', NULL, 'The simulator jammed, as `jam_at_move` told it to.', 'paused', '{"cause": "move_in_doubt", "locked": false}');
INSERT INTO public.events VALUES (50, '2026-12-25T20:53:26.774940Z', 'queued', 'slow', 'local', '814dfc51aaf2e015', NULL, NULL, 'queued', '{}');
INSERT INTO public.events VALUES (40, '2026-12-25T20:53:26.595914Z', 'needs_attention', 'corrected', 'service', '851b7df3aea5b74a', NULL, 'move_in_doubt: The simulator jammed, as `jam_at_move` told it to.', 'paused', '{"cause": "move_in_doubt", "needs_person": true, "begun": true, "message": "Move 2 (positions 2 to 6) is in doubt. The simulator jammed, as `jam_at_move` told it to. Clear the gripper, reset the arm, see that the gripper is still empty, look at the belt, then resolve the job."}');
INSERT INTO public.events VALUES (43, '2026-12-25T20:53:26.647250Z', 'resolved', 'corrected', 'local', '851b7df3aea5b74a', 'dropped', 'Before move 2, 5 samples lay on the belt. Removed: ''Ž-3'' (origin 4). Close the gap that a removed sample leaves, so that the samples lie from position 1 on. The order was corrected: position 1 has ''Ž-5'' (origin 6) in place of ''Ž-2'' (origin 3), position 2 has ''Ž-2'' (origin 3) in place of ''Ž-1'' (origin 2), position 3 has ''Ž-1'' (origin 2) in place of ''Ž-0'' (origin 1), position 5 has ''Ž-0'' (origin 1) in place of ''Ž-5'' (origin 6).', 'paused', '{"move": 2, "removed": [{"origin": 4, "id": "\u017d-3", "height": 1}], "removed_count": 1, "put_back": [], "corrected_count": 4}');
INSERT INTO public.events VALUES (44, '2026-12-25T20:53:26.648181Z', 'paused', 'corrected', 'local', '851b7df3aea5b74a', NULL, 'resolved: A person has said how the belt lies. Close the gap that a removed sample leaves, so that the samples lie from position 1 on.', 'paused', '{"cause": "resolved", "needs_person": true, "begun": true, "message": "A person has said how the belt lies. Close the gap that a removed sample leaves, so that the samples lie from position 1 on. Clear the gripper, reset arm corrected, then resume the job."}');
INSERT INTO public.events VALUES (46, '2026-12-25T20:53:26.689868Z', 'queued', 'slow', 'local', '7787e9878e62dd5c', NULL, NULL, 'running', '{}');
INSERT INTO public.events VALUES (48, '2026-12-25T20:53:26.712615Z', 'running', 'slow', 'service', '7787e9878e62dd5c', NULL, NULL, 'running', '{"cause": null, "needs_person": false, "begun": true, "message": null}');
INSERT INTO public.events VALUES (52, '2026-12-25T20:53:26.809724Z', 'queued', 'slow', 'local', '2ac7a78a3304e537', NULL, NULL, 'cancelled', '{}');
INSERT INTO public.events VALUES (54, '2026-12-25T20:53:26.829300Z', 'cancelled', 'slow', 'local', '2ac7a78a3304e537', NULL, 'by_request', 'cancelled', '{"cause": "by_request", "needs_person": false, "begun": false, "message": "Cancelled on request. It never started, so no sample was moved."}');
INSERT INTO public.events VALUES (56, '2026-12-25T20:53:26.866194Z', 'queued', 'quick', 'local', '35c24b09524f03b3', NULL, 'It continues job 2ac7a78a3304e537.', 'continued', '{"metadata": {"order": [7, "\u017d"]}}');
INSERT INTO public.events VALUES (62, '2026-12-25T20:53:27.000345Z', 'check_failed', 'quick', 'local', '35c24b09524f03b3', NULL, 'The reading of positions 1 to 2 differs at 1 position. Position 2 has ''foreign'' in place of ''Ž-5''.', 'continued', '{"moves_done": 4, "positions": [1, 2], "complete": false, "fits": null, "mismatch_count": 1, "mismatches": [{"position": 2, "expected": "\u017d-5", "seen": "foreign", "note": null}], "metadata": {"order": [7, "\u017d"]}}');
INSERT INTO public.events VALUES (64, '2026-12-25T20:53:27.017262Z', 'stop', 'quick', 'local', NULL, 'Hands in the gripper', 'The arm was stopped.', NULL, '{"cause": "by_request", "locked": true}');
INSERT INTO public.events VALUES (58, '2026-12-25T20:53:26.882918Z', 'running', 'quick', 'service', '35c24b09524f03b3', NULL, NULL, 'continued', '{"cause": null, "needs_person": false, "begun": true, "message": null, "metadata": {"order": [7, "\u017d"]}}');
INSERT INTO public.events VALUES (60, '2026-12-25T20:53:26.936125Z', 'succeeded', 'quick', 'service', '35c24b09524f03b3', NULL, NULL, 'continued', '{"cause": null, "needs_person": false, "begun": true, "message": null, "metadata": {"order": [7, "\u017d"]}}');
INSERT INTO public.finished_moves VALUES (2, 1, '2026-12-25T20:53:26.221784Z');
INSERT INTO public.finished_moves VALUES (4, 1, '2026-12-25T20:53:26.444152Z');
INSERT INTO public.finished_moves VALUES (4, 2, '2026-12-25T20:53:26.448509Z');
INSERT INTO public.finished_moves VALUES (5, 1, '2026-12-25T20:53:26.570286Z');
INSERT INTO public.finished_moves VALUES (9, 1, '2026-12-25T20:53:26.914890Z');
INSERT INTO public.finished_moves VALUES (9, 2, '2026-12-25T20:53:26.920322Z');
INSERT INTO public.finished_moves VALUES (9, 3, '2026-12-25T20:53:26.922832Z');
INSERT INTO public.finished_moves VALUES (9, 4, '2026-12-25T20:53:26.927190Z');
INSERT INTO public.idempotency_keys VALUES ('failed', '563e13deff4f0b34aee1993b3e3810b63c869423874ad7db825e8b4c5a297ca9 short', '825c7102cbb8bd92');
INSERT INTO public.idempotency_keys VALUES ('deleted', 'a0182858316c81815c53288d91c653241ebf65beabc907befa1f53cf8f3c79e2 quick', '1f3d929d7c681188');
INSERT INTO public.idempotency_keys VALUES ('needs_attention', '538fa5242bc125453fde63b6a98c862c2cd767681a461862af48b3678fe0b2fe jams', 'eaebde67d27253c2');
INSERT INTO public.idempotency_keys VALUES ('paused', '25413661f21f09dfbf2576a06c2649460c11785aac060b967b8e0ffcd4de79f4 corrected', '851b7df3aea5b74a');
INSERT INTO public.idempotency_keys VALUES ('running', '6f210c05e3eb9b2972471bc1178c34c7135312bfb9a2ff2dc6e867d3b87fa7c7 slow', '7787e9878e62dd5c');
INSERT INTO public.idempotency_keys VALUES ('queued', '8c9dda183fe8b98714e82a1bab0898152472db69aa67f935f2326238e107f4a9 slow', '814dfc51aaf2e015');
INSERT INTO public.idempotency_keys VALUES ('cancelled', 'cf168b9aa4a4422b02cb3392c32aa1e08508201f0f1d24f5c8398651a2213237 slow', '2ac7a78a3304e537');
INSERT INTO public.jobs VALUES (1, '825c7102cbb8bd92', 'short', 'selection', 'failed', '2026-12-25T20:53:24.558144Z', false, 0, 6, 0, 4, 1, 4, NULL, 'failed', 'out_of_reach', 'The batch has 6 samples, but arm short has only 2 slots.', NULL, NULL, '2026-12-25T20:53:26.069739Z', '2026-12-25T20:53:26.082193Z', NULL, 'simulated', 'failed', 0, 'failed', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0);
INSERT INTO public.jobs VALUES (4, 'eaebde67d27253c2', 'jams', 'selection', 'needs_attention', '2026-12-25T20:53:26.383251Z', false, 0, 6, 2, 4, 3, 4, NULL, 'needs_attention', 'move_in_doubt', 'The simulator jammed, as `jam_at_move` told it to.', 'stop', '2781029c0166b58a', '2026-12-25T20:53:26.402028Z', NULL, NULL, 'simulated', 'in_doubt', 0, 'needs_attention', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0.0005703609995180159);
INSERT INTO public.jobs VALUES (2, '7941085404cbf3a5', 'quick', 'selection', 'succeeded', '2026-12-25T20:53:26.170139Z', false, 0, 2, 1, 1, NULL, NULL, NULL, 'succeeded', NULL, NULL, NULL, '69d5325e1648df4e', '2026-12-25T20:53:26.189869Z', '2026-12-25T20:53:26.228198Z', '{"format": "text", "sheet": null, "encoding": "utf-8", "delimiter": ";", "decimal": ",", "height_column": "H\u00f6he (mm)", "id_column": "Probe", "unit": "mm", "skipped_count": 0, "skipped_rows": [], "position_column": null, "warnings": []}', 'simulated', 'succeeded', 0, 'succeeded', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0.0005033309998907498);
INSERT INTO public.jobs VALUES (9, '35c24b09524f03b3', 'quick', 'fewest_moves', 'succeeded', '2026-12-25T20:53:26.861767Z', false, 0, 6, 4, 4, NULL, NULL, NULL, 'continued', NULL, NULL, NULL, 'af7557caad1cd21f', '2026-12-25T20:53:26.881235Z', '2026-12-25T20:53:26.933267Z', NULL, 'simulated', 'succeeded', 0, 'continued', '{"order": [7, "\u017d"]}', '2ac7a78a3304e537', NULL, '{"at": "2026-12-25T20:53:26.999328Z", "actor": "local", "moves_done": 4, "matches": false, "complete": false, "outcome": null, "failed_by_id": true}', '[[2, 2]]', 3, 'moves', NULL, 0.0012834959998144768);
INSERT INTO public.jobs VALUES (5, '851b7df3aea5b74a', 'corrected', 'selection', 'paused', '2026-12-25T20:53:26.510773Z', false, 1, 5, 1, 3, 2, 5, NULL, 'paused', 'resolved', 'A person has said how the belt lies. Close the gap that a removed sample leaves, so that the samples lie from position 1 on.', NULL, NULL, '2026-12-25T20:53:26.532957Z', NULL, NULL, 'simulated', 'paused', 0, 'paused', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0.0009660220002842834);
INSERT INTO public.jobs VALUES (6, '7787e9878e62dd5c', 'slow', 'selection', 'running', '2026-12-25T20:53:26.683632Z', false, 0, 6, 0, 4, 1, 4, NULL, 'running', NULL, NULL, NULL, 'c0cad5763c162c43', '2026-12-25T20:53:26.709626Z', NULL, NULL, 'simulated', 'moving', 0, 'running', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0);
INSERT INTO public.jobs VALUES (7, '814dfc51aaf2e015', 'slow', 'selection', 'queued', '2026-12-25T20:53:26.770809Z', false, 0, 6, 0, 4, 1, 4, NULL, 'queued', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'simulated', 'queued', 0, 'queued', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0);
INSERT INTO public.jobs VALUES (8, '2ac7a78a3304e537', 'slow', 'selection', 'cancelled', '2026-12-25T20:53:26.805610Z', false, 0, 6, 0, 4, 1, 4, NULL, 'cancelled', 'by_request', NULL, NULL, NULL, NULL, '2026-12-25T20:53:26.827802Z', NULL, 'simulated', 'cancelled', 0, 'cancelled', NULL, NULL, '35c24b09524f03b3', NULL, NULL, NULL, NULL, NULL, 0);
INSERT INTO public.plans VALUES (1, 0, '\x010000000200000003000000040000000500000006000000', '\x0100000004000000020000000600000003000000040000000400000005000000');
INSERT INTO public.plans VALUES (2, 0, '\x0100000002000000', '\x0100000002000000');
INSERT INTO public.plans VALUES (4, 0, '\x010000000200000003000000040000000500000006000000', '\x0100000004000000020000000600000003000000040000000400000005000000');
INSERT INTO public.plans VALUES (5, 1, '\x0600000003000000020000000500000001000000', '\x010000000400000002000000050000000300000004000000');
INSERT INTO public.plans VALUES (6, 0, '\x010000000200000003000000040000000500000006000000', '\x0100000004000000020000000600000003000000040000000400000005000000');
INSERT INTO public.plans VALUES (7, 0, '\x010000000200000003000000040000000500000006000000', '\x0100000004000000020000000600000003000000040000000400000005000000');
INSERT INTO public.plans VALUES (8, 0, '\x010000000200000003000000040000000500000006000000', '\x0100000004000000020000000600000003000000040000000400000005000000');
INSERT INTO public.plans VALUES (9, 0, '\x010000000200000003000000040000000500000006000000', '\x0300000004000000040000000600000001000000030000000200000004000000');
INSERT INTO public.probe VALUES ('');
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
SELECT pg_catalog.setval('public.arms_id_seq', 5, true);
SELECT pg_catalog.setval('public.events_seq_seq', 64, true);
SELECT pg_catalog.setval('public.jobs_seq_seq', 9, true);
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
ALTER TABLE ONLY public.plans
    ADD CONSTRAINT plans_pkey PRIMARY KEY (job_seq);
ALTER TABLE ONLY public.sample_ids
    ADD CONSTRAINT sample_ids_pkey PRIMARY KEY (bucket, job_seq);
CREATE INDEX events_by_arm ON public.events USING btree (arm, seq);
CREATE INDEX events_by_job ON public.events USING btree (job, seq);
CREATE INDEX events_by_time ON public.events USING btree (at);
CREATE INDEX jobs_by_arm ON public.jobs USING btree (arm, seq);
CREATE INDEX jobs_by_arm_and_state ON public.jobs USING btree (arm, state, seq);
CREATE INDEX jobs_by_label ON public.jobs USING btree (label, seq);
CREATE INDEX jobs_by_state ON public.jobs USING btree (state, seq);
CREATE INDEX jobs_in_queue ON public.jobs USING btree (arm, state, place, seq);
CREATE UNIQUE INDEX one_job_an_arm ON public.jobs USING btree (arm) WHERE (state = ANY (ARRAY['running'::text, 'paused'::text, 'needs_attention'::text]));
CREATE INDEX sample_ids_by_job ON public.sample_ids USING btree (job_seq);
CREATE CONSTRAINT TRIGGER number_event AFTER INSERT ON public.events DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION public.number_event();
ALTER TABLE ONLY public.batches
    ADD CONSTRAINT batches_job_seq_fkey FOREIGN KEY (job_seq) REFERENCES public.jobs(seq) ON DELETE CASCADE;
ALTER TABLE ONLY public.finished_moves
    ADD CONSTRAINT finished_moves_job_seq_fkey FOREIGN KEY (job_seq) REFERENCES public.jobs(seq) ON DELETE CASCADE;
ALTER TABLE ONLY public.plans
    ADD CONSTRAINT plans_job_seq_fkey FOREIGN KEY (job_seq) REFERENCES public.jobs(seq) ON DELETE CASCADE;
ALTER TABLE ONLY public.sample_ids
    ADD CONSTRAINT sample_ids_job_seq_fkey FOREIGN KEY (job_seq) REFERENCES public.jobs(seq) ON DELETE CASCADE;
