package io.cdioutbox.internal.relay.delivery;

/** Lets tests of other packages say how long a job was in its handler. */
public final class TimedCalls {
    private TimedCalls() {}

    public static void spend(Job job, long nanos) {
        job.enterHandler(job.startedAt);
        job.leaveHandler(job.startedAt + nanos);
    }
}
