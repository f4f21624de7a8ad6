-- The tables that cdi-outbox adds in schema version 2, for H2 2.
-- It changes no table of version 1, so it blocks nothing, and nodes of release 1.0.0 keep running.
-- For another table prefix, replace the default in every name.

-- Where the events that were fired with replacing(name) are waiting.
CREATE TABLE IF NOT EXISTS outbox_name (
    name_hash             VARBINARY(32) NOT NULL,
    copies                VARCHAR_CASESENSITIVE,
    PRIMARY KEY (name_hash)
);

-- Which node may call the handlers of a queue that has a rate, and until when.
CREATE TABLE IF NOT EXISTS outbox_rate (
    reserved_until        BIGINT NOT NULL,
    queue                 VARCHAR_CASESENSITIVE NOT NULL,
    node                  VARCHAR_CASESENSITIVE NOT NULL,
    PRIMARY KEY (queue)
);

-- The frames of stack traces, stored once for all the events that failed in the same way.
CREATE TABLE IF NOT EXISTS outbox_trace (
    used_at               BIGINT NOT NULL,
    trace_hash            VARCHAR(32) NOT NULL,
    frames                VARCHAR_CASESENSITIVE NOT NULL,
    PRIMARY KEY (trace_hash)
);

INSERT INTO outbox_schema_version (version, oldest_usable_version, oldest_usable_release) VALUES (2, 1, '1.0.0');
