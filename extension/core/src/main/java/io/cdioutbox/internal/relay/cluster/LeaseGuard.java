package io.cdioutbox.internal.relay.cluster;

import io.cdioutbox.internal.store.Time;

/** Decides whether this node may start a handler. It is asked before every call, from any thread. */
public final class LeaseGuard {
    private final Time time;
    private volatile long leaseEndsAt;
    private volatile boolean stopping;
    private volatile boolean suspended;

    public LeaseGuard(Time time) {
        this.time = time;
        this.leaseEndsAt = time.nanos();
    }

    void extendTo(long nanos) {
        leaseEndsAt = nanos;
    }

    /** It uses the monotonic clock, so that a node which was frozen sees at once that its lease has expired. */
    public boolean holdsLease() {
        return time.nanos() - leaseEndsAt < 0;
    }

    public void stop() {
        stopping = true;
    }

    public boolean isStopping() {
        return stopping;
    }

    public void setSuspended(boolean now) {
        suspended = now;
    }

    public boolean isSuspended() {
        return suspended;
    }

    /** False while the node stops, or its server is suspended. */
    public boolean wantsWork() {
        return !stopping && !suspended;
    }

    public boolean mayStartWork() {
        return wantsWork() && holdsLease();
    }
}
