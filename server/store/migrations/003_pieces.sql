-- Merged players whose games have not all changed owner yet.
CREATE TABLE pending_merges (
    source BIGINT PRIMARY KEY,
    target BIGINT NOT NULL
) /*clustered*/;

-- Deleted rooms whose events have not all been deleted yet.
CREATE TABLE deleted_rooms (
    code TEXT PRIMARY KEY
) /*clustered*/;

CREATE INDEX tickets_by_expiry ON tickets (expires_at);

ALTER TABLE games ADD COLUMN twist TEXT NOT NULL DEFAULT ''; -- JSON, or empty
-- 1 if the computer guessed, and the answers left no number.
ALTER TABLE games ADD COLUMN contradicted BIGINT NOT NULL DEFAULT 0;
