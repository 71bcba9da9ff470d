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
