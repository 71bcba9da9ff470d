-- Finished rooms whose plays are not all in games yet. They follow in pieces.
CREATE TABLE pending_results (
    room      TEXT PRIMARY KEY,
    next_play BIGINT NOT NULL, -- counted through the rounds of each seat in turn
    stored_at BIGINT NOT NULL -- when the last piece was
) /*clustered*/;
