-- The tables that cdi-outbox adds in schema version 2, for SQL Server 2016 or later. It has not been run against a real server.
-- It changes no table of version 1, so it blocks nothing, and nodes of release 1.0.0 keep running.
-- For another table prefix, replace the default in every name.

-- Where the events that were fired with replacing(name) are waiting.
IF OBJECT_ID('outbox_name') IS NULL CREATE TABLE outbox_name (
    name_hash             binary(32) NOT NULL,
    copies                nvarchar(max) COLLATE Latin1_General_100_BIN2 NULL,
    PRIMARY KEY (name_hash) WITH (IGNORE_DUP_KEY = ON)
);

-- Which node may call the handlers of a queue that has a rate, and until when.
IF OBJECT_ID('outbox_rate') IS NULL CREATE TABLE outbox_rate (
    reserved_until        bigint NOT NULL,
    queue                 nvarchar(400) COLLATE Latin1_General_100_BIN2 NOT NULL,
    node                  nvarchar(64) COLLATE Latin1_General_100_BIN2 NOT NULL,
    PRIMARY KEY (queue) WITH (IGNORE_DUP_KEY = ON)
);

-- The frames of stack traces, stored once for all the events that failed in the same way.
IF OBJECT_ID('outbox_trace') IS NULL CREATE TABLE outbox_trace (
    used_at               bigint NOT NULL,
    trace_hash            nvarchar(32) COLLATE Latin1_General_100_BIN2 NOT NULL,
    frames                nvarchar(max) COLLATE Latin1_General_100_BIN2 NOT NULL,
    PRIMARY KEY (trace_hash) WITH (IGNORE_DUP_KEY = ON)
);

INSERT INTO outbox_schema_version (version, oldest_usable_version, oldest_usable_release) VALUES (2, 1, '1.0.0');
