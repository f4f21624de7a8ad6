package io.cdioutbox.internal.health;

import static io.cdioutbox.Health.Status.DEGRADED;
import static io.cdioutbox.Health.Status.DOWN;
import static io.cdioutbox.Health.Status.UP;
import static java.util.Objects.requireNonNull;

import io.cdioutbox.Health;
import io.cdioutbox.Health.Finding;
import io.cdioutbox.Health.Status;
import io.cdioutbox.Health.Subject;
import io.cdioutbox.StoreId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Joins the reports of all stores into one. Only the default store can make a subject down: the application still
 * serves the others while one of them fails.
 *
 * @param reports the default store's first
 * @param namesTenants if false, tenants are only counted. Their details are left out too, since these may name them.
 */
record CombinedReport(Map<StoreId, Health> reports, Optional<String> problemOfTenants, boolean namesTenants) {
    private static final int STORES_SHOWN = 5;

    private record Part(StoreId store, Finding finding) {
        Status status() {
            return finding.status() == DOWN && !store.isDefault() ? DEGRADED : finding.status();
        }
    }

    Health health() {
        return new Health(requireNonNull(reports.get(StoreId.DEFAULT)).findings().stream()
                .map(this::combine)
                .map(this::withProblemOfTenants)
                .toList());
    }

    private Finding combine(Finding ofDefault) {
        Subject subject = ofDefault.subject();
        // All stores share the node's worker.
        if (reports.size() == 1 || subject == Subject.WORKER) {
            return ofDefault;
        }
        List<Part> notable = reports.entrySet().stream()
                .map(report -> new Part(report.getKey(), report.getValue().finding(subject)))
                .filter(part -> Findings.isNotable(part.finding()))
                .sorted(Comparator.comparing(Part::status).reversed())
                .toList();
        if (notable.isEmpty()) {
            return Findings.withoutAge(ofDefault);
        }
        long count = notable.stream().mapToLong(part -> part.finding().count()).sum();
        return new Finding(subject, notable.get(0).status(), count, describe(notable));
    }

    private String describe(List<Part> parts) {
        List<Part> named = parts.stream()
                .filter(part -> namesTenants || !part.store().tenant())
                .toList();
        var sentences = new ArrayList<String>();
        named.stream()
                .limit(STORES_SHOWN)
                .forEach(part -> sentences.add(
                        "In " + part.store() + ": " + part.finding().detail()));
        if (named.size() > STORES_SHOWN) {
            sentences.add("And in " + (named.size() - STORES_SHOWN) + " more.");
        }
        int unnamed = parts.size() - named.size();
        if (unnamed > 0) {
            sentences.add(unnamed == 1 ? "1 tenant is affected." : unnamed + " tenants are affected.");
        }
        return String.join(" ", sentences);
    }

    private Finding withProblemOfTenants(Finding finding) {
        if (finding.subject() != Subject.DATABASE || problemOfTenants.isEmpty()) {
            return finding;
        }
        Status status = finding.status() == DOWN ? DOWN : DEGRADED;
        return new Finding(
                Subject.DATABASE,
                status,
                0,
                problemOfTenants.get() + (finding.status() == UP ? "" : ' ' + finding.detail()));
    }
}
