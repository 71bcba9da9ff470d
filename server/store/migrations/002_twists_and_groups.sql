-- Schema 2: twists, resumable games, groups, and large work done in pieces.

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

-- Finished rooms whose plays are not all in games yet. They follow in pieces.
CREATE TABLE pending_results (
    room      TEXT PRIMARY KEY,
    next_play BIGINT NOT NULL, -- counted through the rounds of each seat in turn
    stored_at BIGINT NOT NULL -- when the last piece was
) /*clustered*/;

-- Each running node counts its write transactions here. The count tells it
-- whether a commit went through, and whether the database has lost any.
CREATE TABLE writers (
    id       TEXT PRIMARY KEY,
    commits  BIGINT NOT NULL,
    wrote_at BIGINT NOT NULL
) /*clustered*/;

-- Games whose guesses are stored as they are made: dailies, and games on the
-- pages. One that has ended is in games too, under the same id, unless it was practice.
CREATE TABLE resumable_games (
    id       TEXT PRIMARY KEY,
    owner    BIGINT NOT NULL,
    day      BIGINT NOT NULL, -- of a daily, or 0; an owner has one daily a day
    mode     TEXT NOT NULL,
    low      BIGINT NOT NULL,
    high     BIGINT NOT NULL,
    twist    TEXT NOT NULL,
    secret   BIGINT NOT NULL,
    guesses  TEXT NOT NULL,
    outcome  TEXT NOT NULL, -- empty until it ends
    began_at BIGINT NOT NULL,
    moved_at BIGINT NOT NULL
) /*clustered*/;
CREATE INDEX resumable_by_owner ON resumable_games (owner, day);
CREATE INDEX resumable_unfinished ON resumable_games (began_at) WHERE outcome = '';
CREATE INDEX resumable_not_daily ON resumable_games (began_at) WHERE day = 0;

CREATE TABLE player_groups (
    code       TEXT PRIMARY KEY,
    owner      BIGINT NOT NULL, -- 0 once deleted, until its other rows have gone
    title      TEXT NOT NULL,
    question   TEXT NOT NULL, -- or empty
    locked     BIGINT NOT NULL,
    created_at BIGINT NOT NULL
) /*clustered*/;
CREATE INDEX player_groups_by_owner ON player_groups (owner);

CREATE TABLE members (
    group_code TEXT NOT NULL,
    player     BIGINT NOT NULL,
    removed    BIGINT NOT NULL, -- 1 for a former member who may not come back
    answer     TEXT, -- private; null until they have been asked
    in_care    BIGINT NOT NULL, -- 1 while the owner may reset their passcode
    after_seq  BIGINT NOT NULL, -- the last games.seq before they joined
    recount    BIGINT NOT NULL, -- 1 if games have changed owner, so member_totals is no use
    joined_day BIGINT NOT NULL,
    came_at    BIGINT NOT NULL, -- when they last used the group's code or one of its rooms
    PRIMARY KEY (group_code, player)
) /*clustered*/;
CREATE INDEX members_by_player ON members (player);

-- Sums of a member's game_totals from members.after_seq up to counters.tallied.
CREATE TABLE member_totals (
    group_code     TEXT NOT NULL,
    player         BIGINT NOT NULL,
    mode           TEXT NOT NULL,
    games          BIGINT NOT NULL,
    guesses        BIGINT NOT NULL,
    max_guesses    BIGINT NOT NULL,
    abandoned      BIGINT NOT NULL,
    scored_games   BIGINT NOT NULL,
    scored_guesses BIGINT NOT NULL,
    waste          BIGINT NOT NULL,
    PRIMARY KEY (group_code, player, mode)
) /*clustered*/;

CREATE TABLE group_rooms (
    room       TEXT PRIMARY KEY,
    group_code TEXT NOT NULL,
    points     TEXT NOT NULL -- JSON, by player as the room knows them; empty until counted
);
CREATE INDEX group_rooms_by_group ON group_rooms (group_code);
