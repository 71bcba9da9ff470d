-- Each running node counts its write transactions here. The count tells it
-- whether a commit went through, and whether the database has lost any.
CREATE TABLE writers (
    id       TEXT PRIMARY KEY,
    commits  BIGINT NOT NULL,
    wrote_at BIGINT NOT NULL
) /*clustered*/;
