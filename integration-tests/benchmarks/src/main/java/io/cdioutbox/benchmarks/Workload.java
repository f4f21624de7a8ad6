package io.cdioutbox.benchmarks;

import io.cdioutbox.benchmarks.outbox.CdiOutbox;
import io.cdioutbox.benchmarks.outbox.Deployment;
import io.cdioutbox.benchmarks.trial.Contender;
import io.cdioutbox.benchmarks.trial.Load;
import io.cdioutbox.benchmarks.trial.Trial;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Something to measure, on whom, and with what targets. {@link Workloads} sets each up, and none changes after. */
final class Workload {
    final String name;
    final String description;
    final Load load;
    final Procedure procedure;
    final Set<Product> products = EnumSet.of(Product.CDI_OUTBOX);
    final List<Target> targets = new ArrayList<>();

    /** The events of a measurement, or 0 for as many as the system gets through in the time of one. */
    int events;

    int runs = 3;

    /** About how long a run takes. */
    Duration time = Duration.ofMillis(1500);

    /** True if one trial takes all the runs' measurements. */
    boolean once;

    /** A workload whose runs alternate with this one's. */
    @Nullable
    Workload control;

    /** The workload that stands for this one, for the systems that cannot handle several events in a transaction. */
    @Nullable
    Workload plain;

    /** The application server in whose log the figures are, if they are not measured here. */
    @Nullable
    String server;

    /** True if it takes {@code benchmark.minutes}. */
    boolean steady;

    interface Procedure {
        void run(Trial trial, Product product) throws Exception;
    }

    interface Measure<C extends Contender> {
        void take(Trial trial, C system) throws Exception;
    }

    Workload(String name, String description, Load load, Procedure procedure) {
        this.name = name;
        this.description = description;
        this.load = load;
        this.procedure = procedure;
    }

    /** A workload that any system can run. */
    static Workload of(String name, String description, Load load, Measure<Contender> measure) {
        return new Workload(name, description, load, (trial, product) -> {
            try (Contender system = product.start(trial)) {
                measure.take(trial, system);
            }
        });
    }

    /** A workload for cdi-outbox alone. */
    static Workload of(String name, String description, Load load, Deployment deployment, Measure<CdiOutbox> measure) {
        return new Workload(name, description, load, (trial, product) -> {
            try (var system = new CdiOutbox(trial, deployment)) {
                measure.take(trial, system);
            }
        });
    }

    /** A workload that {@code ThroughputCheck} measures inside an application server. */
    static Workload inside(String server, String name, Load load) {
        var workload = new Workload(server + "-" + name, name + " through JPA", load, (trial, product) -> {
            throw new IllegalStateException(name + " runs only inside " + server);
        });
        workload.server = server;
        return workload;
    }

    /** Measures these systems too. */
    Workload beside(List<Product> others) {
        products.addAll(others);
        return this;
    }

    /** To be this many times as good as the best of these systems, which are measured too. */
    Workload atLeast(double factor, List<Product> rivals) {
        return atLeast("", factor, rivals);
    }

    Workload atLeast(String suffix, double factor, List<Product> rivals) {
        targets.add(new Target.Ratio(suffix, factor, this, rivals));
        return beside(rivals);
    }

    /** To be this many times as good as the best of these systems at another workload. */
    Workload atLeast(double factor, List<Product> rivals, Workload other) {
        targets.add(new Target.Ratio("", factor, other, rivals));
        return this;
    }

    /** To reach this part of cdi-outbox's own rate at another workload. */
    Workload atLeast(double factor, Workload own) {
        return atLeast(factor, List.of(Product.CDI_OUTBOX), own);
    }

    /** Shows the ratio to cdi-outbox's own rate at another workload, with no target. */
    Workload against(Workload own) {
        return atLeast(0, own);
    }

    /**
     * To reach this part of the rate of a control, or with 0 just to show the ratio. The two alternate, and for more runs
     * than others, since a machine's speed drifts by more than their difference.
     */
    Workload atLeastControl(double factor, Workload own) {
        control = own;
        return atLeast(factor, own);
    }

    /** To be this many times as good as the best of these systems at the same load with a transaction for each event. */
    Workload atLeastUnshared(double factor, List<Product> rivals, Workload unshared) {
        plain = unshared;
        return atLeast(factor, rivals, unshared);
    }

    Workload steady() {
        steady = true;
        return once();
    }

    Workload atMost(String suffix, double limit) {
        targets.add(new Target.Limit(suffix, limit));
        return this;
    }

    Workload events(int count) {
        events = count;
        return this;
    }

    Workload runs(int count, Duration each) {
        runs = count;
        time = each;
        return this;
    }

    /** For a workload whose set-up is too slow to repeat. */
    Workload once() {
        once = true;
        return events(10_000);
    }

    /** Whether the system's figure here is the one that it reached at the {@link #plain} workload. */
    boolean borrows(Product product) {
        return ratios().stream()
                .anyMatch(ratio ->
                        ratio.workload().equals(plain) && ratio.rivals().contains(product));
    }

    /** Whether cdi-outbox has several events in a transaction here, and this system has one. */
    boolean isUnlike(Product product) {
        return load.grouped() && (borrows(product) || !product.groups());
    }

    /** The workloads that have this in common are compared with the same runs. */
    Workload family() {
        return plain == null ? this : plain;
    }

    List<Target.Ratio> ratios() {
        return targets.stream()
                .filter(Target.Ratio.class::isInstance)
                .map(Target.Ratio.class::cast)
                .toList();
    }

    @Override
    public String toString() {
        return name;
    }
}
