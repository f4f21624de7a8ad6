-- The tables that cdi-outbox adds in schema version 2, for Oracle Database 19 or later. It has not been run against a real server.
-- It changes no table of version 1, so it blocks nothing, and nodes of release 1.0.0 keep running.
-- For another table prefix, replace the default in every name.

-- Where the events that were fired with replacing(name) are waiting.
CREATE TABLE outbox_name (
    name_hash             RAW(32) NOT NULL,
    copies                CLOB,
    PRIMARY KEY (name_hash)
);

-- Which node may call the handlers of a queue that has a rate, and until when.
CREATE TABLE outbox_rate (
    reserved_until        NUMBER(19) NOT NULL,
    queue                 VARCHAR2(400 CHAR) NOT NULL,
    node                  VARCHAR2(64) NOT NULL,
    PRIMARY KEY (queue)
);

-- The frames of stack traces, stored once for all the events that failed in the same way.
CREATE TABLE outbox_trace (
    used_at               NUMBER(19) NOT NULL,
    trace_hash            VARCHAR2(32) NOT NULL,
    frames                CLOB NOT NULL,
    PRIMARY KEY (trace_hash)
);

INSERT INTO outbox_schema_version (version, oldest_usable_version, oldest_usable_release) VALUES (2, 1, '1.0.0');
