package io.cdioutbox.internal.platform;

/** What only some servers offer. A class that names a type of such an API may be used only where it is present. */
public enum OptionalApi {
    CONCURRENCY("jakarta.enterprise.concurrent.ManagedThreadFactory"),
    CONFIG("org.eclipse.microprofile.config.ConfigProvider"),
    HEALTH("org.eclipse.microprofile.health.HealthCheck"),
    OPEN_TELEMETRY("io.opentelemetry.api.OpenTelemetry"),
    PAYARA("fish.payara.cluster.Clustered");

    private final String type;

    OptionalApi(String type) {
        this.type = type;
    }

    public boolean isPresent() {
        return isPresent(type);
    }

    static boolean isPresent(String type) {
        try {
            Class.forName(type, false, OptionalApi.class.getClassLoader());
            return true;
        } catch (ClassNotFoundException e) {
            return false;
        }
    }
}
