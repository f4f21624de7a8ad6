package io.cdioutbox.benchmarks.outbox;

import io.cdioutbox.StoreId;
import io.cdioutbox.benchmarks.trial.Contender;
import io.cdioutbox.benchmarks.trial.Load;
import io.cdioutbox.benchmarks.trial.Trial;
import io.cdioutbox.databases.TestDatabase;
import io.cdioutbox.testing.Application;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * The application that a workload deploys on cdi-outbox.
 *
 * @param contents adds its beans and any setting
 * @param store the store in whose database the producers write and fire
 * @param workers the nodes that deliver
 * @param remote true if a further node fires, and only fires
 */
public record Deployment(
        BiConsumer<Application, Trial> contents, Checkout.Firing firing, StoreId store, int workers, boolean remote) {

    public static Deployment of(Class<?>... beans) {
        return of(application -> application.beans(beans));
    }

    public static Deployment of(Consumer<Application> contents) {
        return new Deployment(
                (application, trial) -> contents.accept(application), Checkout.Firing.PLAIN, StoreId.DEFAULT, 1, false);
    }

    /** The one handler that a user would write for this load. */
    public static Deployment plain(Load load) {
        Class<?> handler =
                switch (load.work()) {
                    case CALL -> load.ordered() ? Handlers.CallingByKey.class : Handlers.Calling.class;
                    case WRITE -> load.ordered() ? Handlers.WritingByKey.class : Handlers.Writing.class;
                    case WRITE_BATCH -> load.ordered() ? Handlers.BatchingInOrder.class : Handlers.Batching.class;
                };
        String key = "outbox.queue." + handler.getName() + ".events-per-transaction";
        return load.sharing() > 1 ? of(handler).setting(key, String.valueOf(load.sharing())) : of(handler);
    }

    public Deployment setting(String key, String value) {
        return with((application, trial) -> application.setting(key, value));
    }

    Deployment with(BiConsumer<Application, Trial> more) {
        return new Deployment(contents.andThen(more), firing, store, workers, remote);
    }

    Deployment firedIn(StoreId other) {
        return new Deployment(contents, firing, other, workers, remote);
    }

    public Deployment firing(Checkout.Firing way) {
        return new Deployment(contents, way, store, workers, remote);
    }

    public Deployment workers(int nodes) {
        return new Deployment(contents, firing, store, nodes, remote);
    }

    public Deployment firedRemotely() {
        return new Deployment(contents, firing, store, workers, true);
    }

    Application application(Trial trial) {
        TestDatabase database = trial.database();
        Application application = Application.of(Checkout.class)
                .bean(Trial.class, trial)
                .database(database.url(), database.user(), database.password())
                .poolSize(Contender.POOL_SIZE);
        contents.accept(application, trial);
        return application;
    }
}
