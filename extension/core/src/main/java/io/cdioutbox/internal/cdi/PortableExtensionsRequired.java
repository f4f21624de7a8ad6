package io.cdioutbox.internal.cdi;

import jakarta.enterprise.inject.build.compatible.spi.BuildCompatibleExtension;
import jakarta.enterprise.inject.build.compatible.spi.Discovery;
import jakarta.enterprise.inject.build.compatible.spi.SkipIfPortableExtensionPresent;
import jakarta.enterprise.inject.spi.DeploymentException;

/** Fails the build on a container that has only CDI Lite, and so would ignore the outbox in silence. */
@SkipIfPortableExtensionPresent(OutboxExtension.class)
public class PortableExtensionsRequired implements BuildCompatibleExtension {

    @Discovery
    public void refuse() {
        throw new DeploymentException("cdi-outbox is a CDI portable extension, and this container runs none: like"
                + " Quarkus, it has only CDI Lite. Each @Durable or @Inline method would be a plain observer, with"
                + " nothing stored, and called even in transactions that roll back. Deploy to a Jakarta EE server, or"
                + " remove the cdi-outbox jar.");
    }
}
