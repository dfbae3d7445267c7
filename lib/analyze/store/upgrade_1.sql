-- Brings the database attached as `input` from format version 1 to 2.
-- Version 1 had no suspect reads, and could not tell whether the GPU was busy.
ALTER TABLE input.streams ADD COLUMN suspect_records INTEGER;
ALTER TABLE input.streams ADD COLUMN counted_suspect_records INTEGER;
ALTER TABLE input.streams ADD COLUMN busy_without_records_ns INTEGER;
UPDATE input.streams SET suspect_records = 0, counted_suspect_records = 0
WHERE replayed_records IS NOT NULL;
