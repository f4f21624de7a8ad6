package io.cdioutbox.internal.health;

import io.cdioutbox.Health;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.HealthCheckResponse.Status;
import org.eclipse.microprofile.health.Readiness;

/**
 * The health report for MicroProfile Health. It is down only without the default store's database. The other findings
 * are data, and there is no liveness check: neither a restart nor less traffic would fix any of them.
 */
@Readiness // Payara looks for checks only in an application where some class has this.
record ReadinessCheck(PublicHealth report) implements HealthCheck {

    @Override
    public HealthCheckResponse call() {
        Health health;
        try {
            health = report.ofAllWithoutTenantNames();
        } catch (IllegalStateException e) {
            // An application with no handler and no data source has no outbox, which is no reason to be down.
            return response(true, Map.of("status", "OFF"));
        }
        var data = new LinkedHashMap<String, Object>();
        data.put("status", health.status().name());
        for (Health.Finding finding : health.findings()) {
            data.put(finding.subject().name().toLowerCase(Locale.ROOT), finding.status() + ": " + finding.detail());
        }
        return response(health.finding(Health.Subject.DATABASE).status() != Health.Status.DOWN, data);
    }

    private static HealthCheckResponse response(boolean up, Map<String, Object> data) {
        return new HealthCheckResponse("cdi-outbox", up ? Status.UP : Status.DOWN, Optional.of(data));
    }
}
