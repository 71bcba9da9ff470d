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
