package io.cdioutbox;

import java.util.List;
import java.util.stream.Stream;

/**
 * One or more {@link Inline} observers failed. The work that fired their events <b>is committed</b>, so do not repeat
 * it. It is thrown by the {@code @Transactional} method that committed, or by {@code fire} if there was no transaction.
 * An EJB or a {@code UserTransaction} does not throw it.
 */
public final class InlineFailure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final Throwable[] failures;

    /**
     * Called by the outbox.
     *
     * @param observer the name of the first observer that failed
     * @param failures at least one; the first becomes the cause, and the others are suppressed
     */
    public InlineFailure(String observer, List<Throwable> failures) {
        super(
                "The work is committed: do not repeat it. Afterwards, the @Inline observer " + observer + " failed"
                        + (failures.size() > 1 ? ", and " + (failures.size() - 1) + " more." : "."),
                failures.get(0));
        this.failures = failures.toArray(Throwable[]::new);
        Stream.of(this.failures).skip(1).forEach(this::addSuppressed);
    }

    /** What the observers threw, in the order of the events and then of the observers' priorities. */
    public List<Throwable> failures() {
        return List.of(failures);
    }
}
