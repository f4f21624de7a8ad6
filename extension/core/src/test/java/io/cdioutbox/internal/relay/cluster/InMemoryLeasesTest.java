package io.cdioutbox.internal.relay.cluster;

import io.cdioutbox.spi.LeaseProvider;
import io.cdioutbox.spi.LeaseProviderContract;

class InMemoryLeasesTest extends LeaseProviderContract {
    private final LeaseProvider leases = new InMemoryLeases(System::nanoTime);

    @Override
    protected LeaseProvider provider() {
        return leases;
    }
}
