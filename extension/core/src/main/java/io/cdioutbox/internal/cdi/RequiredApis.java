package io.cdioutbox.internal.cdi;

import io.cdioutbox.internal.platform.OptionalApi;
import io.cdioutbox.internal.platform.Platform;
import jakarta.enterprise.inject.spi.DeploymentException;
import jakarta.enterprise.inject.spi.Extension;

/**
 * Refuses a runtime that lacks an API without which the other extensions cannot be loaded. It is listed before them and
 * throws from its constructor, because their {@code NoClassDefFoundError} would come before any CDI event.
 */
public class RequiredApis implements Extension {

    public RequiredApis() {
        require("jakarta.transaction.UserTransaction", Platform.UNSUPPORTED_RUNTIME);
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
