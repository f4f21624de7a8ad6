package io.cdioutbox.servers;

import io.cdioutbox.servers.harness.StoresApplication;
import io.cdioutbox.servers.scenarios.StoresSuite;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.shrinkwrap.api.Archive;

/** Named stores and tenants in an EAR. */
public class StoresEarIT extends StoresSuite {
    @Deployment
    public static Archive<?> application() {
        var ear = StoresApplication.named("storesear").tests(StoresEarIT.class).ear();
        // With a second WAR, Payara would run two outboxes, and either could record a call.
        ear.delete("second.war");
        return ear;
    }
}
