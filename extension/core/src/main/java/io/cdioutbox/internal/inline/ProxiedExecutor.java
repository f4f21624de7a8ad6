package io.cdioutbox.internal.inline;

/**
 * Runs work behind a client proxy. Weld takes a call from within a bean's own interceptors for the bean calling itself,
 * and leaves the callee's interceptors out, unless a proxy lies between the two.
 */
public class ProxiedExecutor {

    public void run(Runnable work) {
        work.run();
    }
}
