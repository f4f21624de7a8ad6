package io.cdioutbox.internal.history;

import java.time.Duration;

/** Is told what archival does on this node. */
public interface ArchivalListener {

    /** A batch has left its table. Its bytes are those given to a sink, or else the length of its payloads and keys. */
    void archived(int rows, long bytes, Duration took);

    /** A run has failed, and will be tried again. */
    void archivalFailed();
}
