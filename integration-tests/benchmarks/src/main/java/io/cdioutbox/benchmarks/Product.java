package io.cdioutbox.benchmarks;

import io.cdioutbox.benchmarks.outbox.CdiOutbox;
import io.cdioutbox.benchmarks.outbox.Deployment;
import io.cdioutbox.benchmarks.peers.Axon;
import io.cdioutbox.benchmarks.peers.Bare;
import io.cdioutbox.benchmarks.peers.DbScheduler;
import io.cdioutbox.benchmarks.peers.Gruelbox;
import io.cdioutbox.benchmarks.peers.Modulith;
import io.cdioutbox.benchmarks.peers.Namastack;
import io.cdioutbox.benchmarks.trial.Contender;
import io.cdioutbox.benchmarks.trial.Load;
import io.cdioutbox.benchmarks.trial.Trial;
import java.util.Locale;

/** The systems that are measured, and what each guarantees. */
enum Product {
    CDI_OUTBOX,
    DB_SCHEDULER,
    DB_SCHEDULER_ATOMIC,
    GRUELBOX,
    NAMASTACK,
    MODULITH,
    AXON,
    BARE;

    Contender start(Trial trial) throws Exception {
        return switch (this) {
            case CDI_OUTBOX -> new CdiOutbox(trial, Deployment.plain(trial.load()));
            case DB_SCHEDULER -> new DbScheduler(trial, false);
            case DB_SCHEDULER_ATOMIC -> new DbScheduler(trial, true);
            case GRUELBOX -> new Gruelbox(trial);
            case NAMASTACK -> new Namastack(trial);
            case MODULITH -> new Modulith(trial);
            case AXON -> new Axon(trial);
            case BARE -> new Bare(trial);
        };
    }

    /** Whether a handler's write commits together with the record that its event is done. */
    boolean writesOnce() {
        return this != DB_SCHEDULER && this != NAMASTACK && this != MODULITH;
    }

    /** Whether it can handle several events in one transaction. */
    boolean groups() {
        return this == CDI_OUTBOX || this == AXON || this == BARE;
    }

    String guarantee(Load load) {
        return (load.writes() && writesOnce() ? "written once" : "at least once")
                + (load.ordered() ? ", in order" : "")
                + (this == BARE ? ", no recovery" : "");
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
