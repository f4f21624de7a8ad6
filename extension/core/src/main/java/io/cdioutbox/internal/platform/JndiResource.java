package io.cdioutbox.internal.platform;

import java.util.ArrayList;
import java.util.List;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import org.jspecify.annotations.Nullable;

/**
 * One of the server's objects, found under the first of several names that is bound. Which names are visible depends on
 * the calling thread. So a failed look-up is repeated at the next call, and a successful one is kept for all threads.
 */
public final class JndiResource<T> {
    private final Class<T> type;
    private final List<String> names;
    private final Lookup lookup;
    private final String remedy;
    private volatile @Nullable T found;

    JndiResource(Class<T> type, List<String> names, Lookup lookup, String remedy) {
        this.type = type;
        this.names = names;
        this.lookup = lookup;
        this.remedy = remedy;
    }

    /** Looks the object up if it is still missing. Returns true if it has been found. */
    boolean resolve() {
        return find(new ArrayList<>()) != null;
    }

    public T get() {
        T resource = found;
        if (resource != null) {
            return resource;
        }
        var failures = new ArrayList<String>();
        resource = find(failures);
        if (resource == null) {
            throw new IllegalStateException("The outbox needs a " + type.getSimpleName()
                    + ", and JNDI has none for this thread. Tried " + String.join(", ", failures) + ". " + remedy);
        }
        return resource;
    }

    private @Nullable T find(List<String> failures) {
        for (var remaining = names.iterator(); found == null && remaining.hasNext(); ) {
            String name = remaining.next();
            try {
                found = type.cast(lookup.find(name));
            } catch (NamingException | RuntimeException e) {
                // Servers also throw unchecked exceptions, on a thread that belongs to no component.
                failures.add(name + " (" + e + ")");
            }
        }
        return found;
    }

    @SuppressWarnings("BanJNDI") // The names are constants, or come from the application's own configuration.
    static Object lookUp(String name) throws NamingException {
        return InitialContext.doLookup(name);
    }

    /** Finds the object that is bound to a name. */
    public interface Lookup {
        Object find(String name) throws NamingException;
    }
}
