package io.cdioutbox.internal.platform;

import io.cdioutbox.internal.failure.Causes;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a server reveals about the data sources in one transaction, even after that has ended. JTA has no exception for
 * a second data source without XA, so the messages of the servers have to be read.
 */
public interface Enlistment {
    /** For Payara, GlassFish and Open Liberty, whose messages leave no doubt. */
    Enlistment BY_MESSAGE = failure -> says(failure, "already has 1 non-XA Resource", "enlist multiple 1PC");

    /** Whether a failure shows that the transaction refused a data source because it had another, and lacked XA. */
    boolean neededXa(Throwable failure);

    /** Whether the transaction has certainly refused no data source so far. Ask before it ends. */
    default boolean hasRefusedNone() {
        return false;
    }

    /** The JNDI names of the data sources that have joined, if the server reveals them. */
    default List<String> dataSources() {
        return List.of();
    }

    /** Whether a JDBC call failed, and the failure or one of its causes has one of the texts. */
    static boolean says(Throwable failure, String... texts) {
        return Causes.find(failure, SQLException.class).isPresent()
                && Stream.of(texts).anyMatch(Causes.describe(failure).trace()::contains);
    }
}
