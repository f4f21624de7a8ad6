package io.cdioutbox.internal.platform;

import jakarta.enterprise.inject.spi.DeploymentException;
import jakarta.enterprise.inject.spi.Extension;

/**
 * Refuses a runtime that lacks an API which the other extensions need to be loaded at all. It is listed before them and
 * throws as it is made, since their {@code NoClassDefFoundError} would come before any event.
 */
public class RequiredApis implements Extension {

    public RequiredApis() {
        require("jakarta.transaction.UserTransaction", JndiResource.NO_SERVER);
        require(
                "jakarta.json.bind.JsonbConfig",
                "The outbox needs Jakarta JSON Binding, which this runtime lacks. On Open Liberty, add the feature"
                        + " jsonb-3.0. Otherwise deploy to a Jakarta EE 10 server: Helidon and Tomcat cannot run it.");
    }

    private static void require(String type, String refusal) {
        if (!OptionalApi.isPresent(type)) {
            throw new DeploymentException(refusal);
        }
    }
}
