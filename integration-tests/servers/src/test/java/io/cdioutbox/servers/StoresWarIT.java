package io.cdioutbox.servers;

import io.cdioutbox.servers.harness.StoresApplication;
import io.cdioutbox.servers.scenarios.StoresSuite;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.shrinkwrap.api.Archive;

/** Named stores and tenants in a WAR. */
public class StoresWarIT extends StoresSuite {
    @Deployment
    public static Archive<?> application() {
        return StoresApplication.named("storeswar").tests(StoresWarIT.class).war();
    }
}
