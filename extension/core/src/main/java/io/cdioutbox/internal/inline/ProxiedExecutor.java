package io.cdioutbox.internal.inline;

/**
 * Runs work through a client proxy. When a bean's interceptor calls the same bean, Weld treats that as a
 * self-invocation and skips the called method's interceptors, unless the call passes through a proxy.
 */
public class ProxiedExecutor {

    public void run(Runnable work) {
        work.run();
    }
}
