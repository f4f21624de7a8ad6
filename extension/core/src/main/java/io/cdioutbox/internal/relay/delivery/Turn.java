package io.cdioutbox.internal.relay.delivery;

/** One call's place in the rate of its queue. */
public interface Turn {
    /** Waits the last moment until the call may start. Returns false if it may not, and the job must give way. */
    boolean take();

    /** Gives the turn up, unless it has been taken. */
    void drop();

    /** Rolls back an attempt that has missed its turn. The handler has not been called. */
    final class Missed extends RuntimeException {
        private static final long serialVersionUID = 1;

        Missed() {
            super("The call missed its turn in the queue's rate, and waits for the next", null, false, false);
        }
    }
}
