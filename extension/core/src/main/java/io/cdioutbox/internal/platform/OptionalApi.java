package io.cdioutbox.internal.platform;

/** An API that only some servers have. A class that refers to one may be loaded only where the API is present. */
public enum OptionalApi {
    CONCURRENCY("jakarta.enterprise.concurrent.ManagedThreadFactory"),
    CONFIG("org.eclipse.microprofile.config.ConfigProvider"),
    HEALTH("org.eclipse.microprofile.health.HealthCheck"),
    OPEN_TELEMETRY("io.opentelemetry.api.OpenTelemetry"),
    PERSISTENCE("jakarta.persistence.EntityManager");

    private final String type;

    OptionalApi(String type) {
        this.type = type;
    }

    public boolean isPresent() {
        return isPresent(type);
    }

    public static boolean isPresent(String type) {
        try {
            Class.forName(type, false, OptionalApi.class.getClassLoader());
            return true;
        } catch (ClassNotFoundException e) {
            return false;
        }
    }
}
