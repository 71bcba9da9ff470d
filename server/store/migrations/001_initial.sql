-- One schema for SQLite and PostgreSQL. Times are Unix milliseconds, and waste
-- is in millionths of a guess. On SQLite the clustered marks become WITHOUT ROWID.

CREATE TABLE counters (
    name  TEXT PRIMARY KEY,
    value BIGINT NOT NULL
) /*clustered*/;

-- tallied: the last games.seq that totals include. version: of totals.
-- probes: a value for the health check to write.
INSERT INTO counters VALUES ('tallied', 0), ('version', 0), ('probes', 0);

CREATE TABLE players (
    id         BIGINT PRIMARY KEY,
    name       TEXT NOT NULL,
    name_key   TEXT NOT NULL UNIQUE,
    passcode   TEXT NOT NULL, -- a salted hash, or empty
    created_at BIGINT NOT NULL
) /*clustered*/;

CREATE TABLE player_keys (
    fingerprint TEXT PRIMARY KEY,
    player      BIGINT NOT NULL,
    added_at    BIGINT NOT NULL
) /*clustered*/;
CREATE INDEX player_keys_by_player ON player_keys (player);

-- Link codes and browser tokens, hashed.
CREATE TABLE tickets (
    hash       TEXT PRIMARY KEY,
    kind       TEXT NOT NULL,
    player     BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
) /*clustered*/;
CREATE INDEX tickets_by_player ON tickets (player);

-- Who gets the games and seats of an owner that is no more. 0 is nobody.
CREATE TABLE heirs (
    id   BIGINT PRIMARY KEY,
    heir BIGINT NOT NULL
) /*clustered*/;
CREATE INDEX heirs_by_heir ON heirs (heir);

CREATE TABLE games (
    seq     BIGINT PRIMARY KEY, -- in order of commit
    id      TEXT NOT NULL UNIQUE,
    owner   BIGINT NOT NULL, -- a player, a guest's visit (below 0) or nobody (0)
    mode    TEXT NOT NULL,
    outcome TEXT NOT NULL, -- won, left or cut
    low     BIGINT NOT NULL,
    high    BIGINT NOT NULL,
    secret  BIGINT NOT NULL,
    guesses TEXT NOT NULL,
    -- Both include the charge for leaving.
    turns    BIGINT NOT NULL,
    waste    BIGINT NOT NULL,
    day      BIGINT NOT NULL, -- the server's date, in days since 1970
    ended_at BIGINT NOT NULL
) /*clustered*/;
CREATE INDEX games_by_owner ON games (owner, seq);

-- What each game adds to totals.
CREATE VIEW game_totals AS SELECT
    seq, owner, mode, day,
    CASE WHEN outcome <> 'won' THEN 0 WHEN turns > 15 THEN 15 ELSE turns END AS bucket,
    CASE WHEN outcome = 'won' THEN 1 ELSE 0 END AS games,
    CASE WHEN outcome = 'won' THEN turns ELSE 0 END AS guesses,
    CASE WHEN outcome = 'won' THEN turns ELSE 0 END AS max_guesses,
    CASE WHEN outcome = 'won' THEN 0 ELSE 1 END AS abandoned,
    CASE WHEN outcome = 'cut' THEN 0 ELSE 1 END AS scored_games,
    CASE WHEN outcome = 'cut' THEN 0 ELSE turns END AS scored_guesses,
    CASE WHEN outcome = 'cut' THEN 0 ELSE waste END AS waste
FROM games;

-- Sums of game_totals up to counters.tallied, cut four ways. The slot is the
-- day, the week's Monday, 0 for all time, or the histogram's bucket.
CREATE TABLE totals (
    owner          BIGINT NOT NULL, -- a player, or 0 for everyone
    cut            TEXT NOT NULL, -- all, week, day or bucket
    mode           TEXT NOT NULL,
    slot           BIGINT NOT NULL,
    games          BIGINT NOT NULL,
    guesses        BIGINT NOT NULL,
    max_guesses    BIGINT NOT NULL,
    abandoned      BIGINT NOT NULL,
    scored_games   BIGINT NOT NULL,
    scored_guesses BIGINT NOT NULL,
    waste          BIGINT NOT NULL,
    version        BIGINT NOT NULL, -- when the row last changed
    PRIMARY KEY (owner, cut, mode, slot)
) /*clustered*/;
CREATE INDEX totals_by_version ON totals (cut, mode, slot, version) WHERE cut <> 'bucket';

CREATE TABLE rooms (
    code       TEXT PRIMARY KEY,
    host       BIGINT NOT NULL,
    settings   TEXT NOT NULL, -- JSON
    seed       TEXT NOT NULL,
    finished   BIGINT NOT NULL, -- 1 once its results are in games
    created_at BIGINT NOT NULL
) /*clustered*/;
CREATE INDEX rooms_by_host ON rooms (host, created_at);
CREATE INDEX open_rooms_by_host ON rooms (host) WHERE finished = 0;

CREATE TABLE room_events (
    room TEXT NOT NULL,
    seq  BIGINT NOT NULL, -- from 1, without gaps
    at   BIGINT NOT NULL,
    body TEXT NOT NULL, -- JSON
    PRIMARY KEY (room, seq)
) /*clustered*/;

-- Who has sat in each unfinished room, so that finding out reads no events.
CREATE TABLE open_seats (
    player BIGINT NOT NULL, -- as the room's events know them; see heirs
    room   TEXT NOT NULL,
    PRIMARY KEY (player, room)
) /*clustered*/;
CREATE INDEX open_seats_by_room ON open_seats (room);

-- A ban is on a player or on a network, never both.
CREATE TABLE bans (
    player  BIGINT NOT NULL,
    network TEXT NOT NULL,
    ends_at BIGINT NOT NULL, -- 0 is never
    PRIMARY KEY (player, network)
) /*clustered*/;

-- What every node must hear of: kicks, bans, announcements, changed players.
CREATE TABLE news (
    seq    BIGINT PRIMARY KEY,
    kind   TEXT NOT NULL,
    player BIGINT NOT NULL,
    text   TEXT NOT NULL,
    at     BIGINT NOT NULL
) /*clustered*/;

CREATE TABLE nodes (
    id       TEXT PRIMARY KEY,
    seen_at  BIGINT NOT NULL,
    sessions TEXT NOT NULL -- JSON
);
