package io.cdioutbox.internal.relay.cluster;

import io.cdioutbox.spi.WakeSignal;
import java.util.function.Consumer;

/** The wake signal that reaches no other node, and leaves them to their polls. */
public final class NoWakeSignal implements WakeSignal {

    @Override
    public void send(String message) {}

    @Override
    public Subscription listen(Consumer<String> receiver) {
        return () -> {};
    }
}
