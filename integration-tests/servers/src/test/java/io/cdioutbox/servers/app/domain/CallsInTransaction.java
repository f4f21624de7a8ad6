package io.cdioutbox.servers.app.domain;

import jakarta.transaction.TransactionScoped;
import java.io.Serializable;

/** Counts the calls in one transaction. */
@TransactionScoped
public class CallsInTransaction implements Serializable {
    private int calls;

    public int count() {
        return ++calls;
    }
}
