package io.cdioutbox.internal.platform;

import java.util.ArrayList;
import java.util.List;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import javax.naming.NoInitialContextException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * One of the server's objects, under the first of several names that answers. Which names answer depends on the calling
 * thread, so a miss is tried again, and a hit is kept for every thread.
 */
final class JndiResource<T> {
    static final String NO_SERVER =
            "The outbox needs JTA and Jakarta Concurrency through JNDI, as a Jakarta EE 10 server"
                    + " has them, and this runtime does not. On Open Liberty, add the features concurrent-3.0 and jndi-1.0."
                    + " On TomEE, set openejb.environment.default=true."
                    + " Helidon, Quarkus, Tomcat and plain Weld cannot run it: deploy to WildFly, Payara, GlassFish or Open"
                    + " Liberty, and in a test use cdi-outbox-testing.";

    private final Class<T> type;
    private final Lookup lookup;
    private final List<String> names;
    private volatile @Nullable T found;

    JndiResource(Class<T> type, String... names) {
        this(type, JndiResource::lookUp, List.of(names));
    }

    JndiResource(Class<T> type, Lookup lookup, List<String> names) {
        this.type = type;
        this.lookup = lookup;
        this.names = names;
    }

    /** Tells whether anything stands behind JNDI's {@code java:} names, whether or not this thread may see them. */
    static boolean hasProvider() {
        try {
            lookUp("java:comp");
            return true;
        } catch (NamingException | RuntimeException e) {
            return !(e instanceof NoInitialContextException);
        }
    }

    /** Looks the object up if it is still missing, and tells whether it is there now. */
    boolean resolve() {
        return find(new ArrayList<>()) != null;
    }

    T get() {
        T resource = found;
        if (resource != null) {
            return resource;
        }
        var misses = new ArrayList<String>();
        resource = find(misses);
        if (resource == null) {
            throw new IllegalStateException("The outbox needs a " + type.getSimpleName()
                    + ", and JNDI has none for this thread. Tried " + String.join(", ", misses)
                    + ". " + remedy());
        }
        return resource;
    }

    private String remedy() {
        if (type == DataSource.class) {
            return "Check the name and the server's configuration. An EAR may start on a thread that sees only global"
                    + " names: give its data source one.";
        }
        return WildFly.isRunning() ? WildFly.NO_CONCURRENCY : NO_SERVER;
    }

    private @Nullable T find(List<String> misses) {
        for (var remaining = names.iterator(); found == null && remaining.hasNext(); ) {
            String name = remaining.next();
            try {
                found = type.cast(lookup.find(name));
            } catch (NamingException | RuntimeException e) {
                // Servers also answer with unchecked exceptions, on a thread that belongs to no component.
                misses.add(name + " (" + e + ")");
            }
        }
        return found;
    }

    @SuppressWarnings("BanJNDI") // The names are constants, or come from the application's own configuration.
    private static Object lookUp(String name) throws NamingException {
        return InitialContext.doLookup(name);
    }

    /** Finds the object of a name. */
    interface Lookup {
        Object find(String name) throws NamingException;
    }
}
