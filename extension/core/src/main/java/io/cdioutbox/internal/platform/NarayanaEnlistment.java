package io.cdioutbox.internal.platform;

import io.cdioutbox.internal.failure.Causes;
import jakarta.transaction.Status;
import java.beans.Expression;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A transaction of Narayana, with the pools of WildFly or Agroal. They use one message for a second data source and for
 * a connection that has died. So it takes the transaction's list of resources to tell the two apart.
 *
 * @param transaction gives Narayana's own object
 */
public record NarayanaEnlistment(Supplier<@Nullable Object> transaction) implements Enlistment {
    /** How WildFly's message describes the connection that could not join. */
    private static final Pattern REFUSED = Pattern.compile("jndiName=(?:java:/)?([^\\s\\]]+)");

    @Override
    public boolean neededXa(Throwable failure) {
        return Enlistment.says(failure, "Failed to enlist", "IJ000461")
                && withoutXa().findAny().isPresent()
                && !isOfJoinedDataSource(failure);
    }

    /** Narayana marks a transaction for rollback when it refuses a resource. */
    @Override
    public boolean hasRefusedNone() {
        return Optional.ofNullable(transaction.get())
                .flatMap(narayana -> get(narayana, "getStatus"))
                .equals(Optional.of(Status.STATUS_ACTIVE));
    }

    /** A data source that has joined is not a second one. Its connection has died, in some other transaction. */
    private boolean isOfJoinedDataSource(Throwable failure) {
        return Causes.find(failure, SQLException.class)
                .map(SQLException::getMessage)
                .flatMap(message -> REFUSED.matcher(message).results().findFirst())
                .filter(refused -> dataSources().contains(refused.group(1)))
                .isPresent();
    }

    @Override
    public List<String> dataSources() {
        return withoutXa()
                .flatMap(resource -> get(resource, "getJndiName").stream())
                .map(name -> name.toString().replaceFirst("^java:/", ""))
                .toList();
    }

    private Stream<?> withoutXa() {
        return Optional.ofNullable(transaction.get()).flatMap(narayana -> get(narayana, "getResources")).stream()
                .flatMap(resources -> ((Map<?, ?>) resources).keySet().stream())
                .filter(resource -> resource.getClass().getName().contains("LocalXAResource"));
    }

    /** Calls a public method. If this version has none, the server's own message must do. */
    static Optional<Object> get(Object target, String method, Object... arguments) {
        try {
            return Optional.ofNullable(new Expression(target, method, arguments).getValue());
        } catch (Exception e) {
            return Optional.empty();
        }
    }
}
