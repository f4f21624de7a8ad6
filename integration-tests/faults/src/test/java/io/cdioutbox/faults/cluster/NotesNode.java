package io.cdioutbox.faults.cluster;

import com.arjuna.ats.internal.jta.transaction.arjunacore.TransactionSynchronizationRegistryImple;
import io.cdioutbox.Delivery;
import io.cdioutbox.faults.Program;
import io.cdioutbox.testing.Application;
import jakarta.transaction.Synchronization;

/** {@link Notes} in a JVM of its own, where a note's key may ask for trouble. */
public final class NotesNode implements Program {
    /** Waits in its handler. */
    static final Note SLOW = new Note("slow", 1);

    /** Waits between its acknowledgement and the commit. */
    static final Note SLOW_TO_COMMIT = new Note("slow-to-commit", 1);

    /** Notes of this number always fail. */
    static final int FAILING = -1;

    private static final int ROUNDS_TO_FOLLOW_THE_ACKNOWLEDGEMENT = 10;

    static final String WAITING = "waiting";
    static final String GO_ON = "go-on";

    @Override
    public Application application() {
        return Cluster.launched(Notes.application(NotesNode::makeTrouble));
    }

    private static void makeTrouble(Note note, Delivery delivery) throws Exception {
        if (note.number() == FAILING) {
            throw new IllegalStateException("A planned failure");
        } else if (note.equals(SLOW)) {
            waitForTheTest();
        } else if (note.equals(SLOW_TO_COMMIT)) {
            waitAfterRounds(ROUNDS_TO_FOLLOW_THE_ACKNOWLEDGEMENT);
        }
    }

    /** A synchronization that is registered during the commit runs after all that were there before it. */
    private static void waitAfterRounds(int rounds) {
        new TransactionSynchronizationRegistryImple().registerInterposedSynchronization(new Synchronization() {
            @Override
            public void beforeCompletion() {
                if (rounds == 0) {
                    waitForTheTest();
                } else {
                    waitAfterRounds(rounds - 1);
                }
            }

            @Override
            public void afterCompletion(int status) {}
        });
    }

    private static void waitForTheTest() {
        Signals.inherited().raise(WAITING);
        Signals.inherited().await(GO_ON);
    }
}
