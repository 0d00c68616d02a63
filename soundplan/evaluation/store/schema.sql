-- Format 5. Every release must go on reading each format: see migrations.py, and the stores
-- tests/evaluation/store/format-*.db, which are the check.
-- A key is a digest of all that identifies its row; see trials.py.

-- Each distinct text once: task files, messages, replies, renamings.
CREATE TABLE IF NOT EXISTS texts (
    id INTEGER PRIMARY KEY,
    digest BLOB NOT NULL UNIQUE,
    text TEXT NOT NULL
);

-- One use of `eval` or `grade --store` that stored a trial, or met new code of the user's.
CREATE TABLE IF NOT EXISTS runs (
    id INTEGER PRIMARY KEY,
    started TEXT NOT NULL,  -- ISO 8601, UTC
    options TEXT NOT NULL   -- JSON: every option of that release, defaults too
);

CREATE TABLE IF NOT EXISTS setups (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    suite TEXT NOT NULL,
    naming TEXT NOT NULL,
    model TEXT NOT NULL,
    strategy TEXT NOT NULL,
    settings TEXT NOT NULL,  -- JSON
    domain INTEGER NOT NULL REFERENCES texts,
    phrasing INTEGER NOT NULL REFERENCES texts,  -- JSON
    price TEXT  -- JSON: [in, out, cached, cache write] as given; without one, list prices hold
);

-- In the original names.
CREATE TABLE IF NOT EXISTS problems (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    text INTEGER NOT NULL REFERENCES texts,
    examples INTEGER NOT NULL REFERENCES texts  -- JSON: [[problem, plan], ...]
);

-- A setup with one version of each problem. When a problem changes, the setup gets another
-- cell, which shares the trials of the problems that did not.
CREATE TABLE IF NOT EXISTS cells (
    id INTEGER PRIMARY KEY,
    setup INTEGER NOT NULL REFERENCES setups
);

CREATE TABLE IF NOT EXISTS members (
    cell INTEGER NOT NULL REFERENCES cells,
    name TEXT NOT NULL,
    problem INTEGER NOT NULL REFERENCES problems,
    samples INTEGER NOT NULL,  -- asked for by the latest run
    optimal INTEGER,
    unsolvable INTEGER NOT NULL,
    undecided INTEGER NOT NULL DEFAULT 0,  -- its question cannot be decided, and is not asked
    best INTEGER,  -- the length of the best known plan, which counts where the optimal is null
    PRIMARY KEY (cell, name)
) WITHOUT ROWID;

-- A judged trial changes only in its dollars, or when its claim of no plan is first checked. One of
-- `grade` also gives way to its record with another finish reason. A claim that the planner proved
-- has the outcome 'proved-unsolvable'. A trial whose outcome is 'model-error' is unjudged, and
-- gives way to its next run. One whose failure is 'limit' is unjudged too.
-- A count of tokens, or dollars, is NULL if it is unknown for any call. Cached tokens are among the
-- input tokens, and reasoning tokens among the output tokens.
CREATE TABLE IF NOT EXISTS trials (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    setup INTEGER NOT NULL REFERENCES setups,
    problem INTEGER NOT NULL REFERENCES problems,
    sample INTEGER NOT NULL,
    run INTEGER NOT NULL REFERENCES runs,
    version TEXT NOT NULL,  -- of the soundplan that judged it
    outcome TEXT NOT NULL,
    failure TEXT,
    calls INTEGER NOT NULL,
    steps INTEGER NOT NULL,
    input_tokens INTEGER,
    output_tokens INTEGER,
    seconds REAL NOT NULL,
    reason TEXT NOT NULL,
    renaming INTEGER REFERENCES texts,  -- JSON, as in renaming.json
    plan TEXT,                          -- if solved; in the original names
    rounds TEXT NOT NULL,               -- JSON; in the names that the model saw
    reasoning_tokens INTEGER,
    cached_tokens INTEGER,
    dollars REAL,
    wording INTEGER,                    -- the version of the prompts' words, if it is known
    UNIQUE (setup, problem, sample)
);

-- Where each trial of `grade --store` came from. One from before format 5 gets its row when its
-- file is graded again.
CREATE TABLE IF NOT EXISTS answers (
    trial TEXT PRIMARY KEY,   -- its key
    source INTEGER NOT NULL,  -- the same for a setup's answers from one file, however it has grown
    name TEXT NOT NULL,       -- a digest of the problem and the record's id
    text TEXT                 -- a digest of the answer; NULL if the request failed
) WITHOUT ROWID;

CREATE INDEX IF NOT EXISTS answers_by_source ON answers (source);

-- A tree: a conversation is the path from a root (parent 0) to its last message, so a
-- message that later calls repeat is stored once.
CREATE TABLE IF NOT EXISTS messages (
    id INTEGER PRIMARY KEY,
    parent INTEGER NOT NULL,
    role TEXT NOT NULL,
    text INTEGER NOT NULL REFERENCES texts,
    UNIQUE (parent, role, text)
);

CREATE TABLE IF NOT EXISTS calls (
    trial INTEGER NOT NULL REFERENCES trials,
    number INTEGER NOT NULL,
    prompt INTEGER NOT NULL,  -- its last message; 0 if it is not known
    reply INTEGER NOT NULL REFERENCES texts,
    input_tokens INTEGER,
    output_tokens INTEGER,
    finish_reason TEXT,
    reasoning INTEGER REFERENCES texts,  -- where it came apart from the reply
    reasoning_tokens INTEGER,
    cached_tokens INTEGER,
    model TEXT,  -- that served it, by the endpoint's account
    cache_write_tokens INTEGER,
    service_tier TEXT,  -- such as 'priority', 'flex' or 'batch'
    PRIMARY KEY (trial, number)
) WITHOUT ROWID;

-- The calls of trials that are not judged yet, each written as it returns. The next run of the
-- trial takes their replies in place of calling again.
CREATE TABLE IF NOT EXISTS pending_calls (
    trial TEXT NOT NULL,  -- its key
    number INTEGER NOT NULL,
    seconds REAL NOT NULL,
    prompt INTEGER NOT NULL,
    reply INTEGER NOT NULL REFERENCES texts,
    input_tokens INTEGER,
    output_tokens INTEGER,
    finish_reason TEXT,
    reasoning INTEGER REFERENCES texts,
    reasoning_tokens INTEGER,
    cached_tokens INTEGER,
    model TEXT,
    cache_write_tokens INTEGER,
    service_tier TEXT,
    PRIMARY KEY (trial, number)
) WITHOUT ROWID;
