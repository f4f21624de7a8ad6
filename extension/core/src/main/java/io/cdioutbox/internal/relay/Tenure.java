package io.cdioutbox.internal.relay;

import io.cdioutbox.internal.store.Time;

/** Whether this node may start a handler. It is checked before every call, from any thread. */
final class Tenure {
    private final Time time;
    private volatile long leaseEndsAt;
    private volatile boolean stopping;
    private volatile boolean suspended;

    Tenure(Time time) {
        this.time = time;
        this.leaseEndsAt = time.nanos();
    }

    void extendTo(long nanos) {
        leaseEndsAt = nanos;
    }

    /** By the monotonic clock, so that a node which was frozen knows it at once. */
    boolean holdsLease() {
        return time.nanos() - leaseEndsAt < 0;
    }

    void stop() {
        stopping = true;
    }

    boolean isStopping() {
        return stopping;
    }

    void setSuspended(boolean now) {
        suspended = now;
    }

    boolean isSuspended() {
        return suspended;
    }

    /** False while the node stops, or its server is suspended. */
    boolean wantsWork() {
        return !stopping && !suspended;
    }

    boolean mayStartWork() {
        return wantsWork() && holdsLease();
    }
}
