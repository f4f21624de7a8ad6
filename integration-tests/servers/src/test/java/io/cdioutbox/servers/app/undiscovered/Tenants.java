package io.cdioutbox.servers.app.undiscovered;

import io.cdioutbox.ContextPropagator;
import java.util.Map;

public class Tenants implements ContextPropagator {
    @Override
    public Map<String, String> capture() {
        return Map.of();
    }

    @Override
    public Restored restore(Map<String, String> headers) {
        return () -> {};
    }
}
