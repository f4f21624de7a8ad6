package io.cdioutbox.internal.platform.detection;

import io.cdioutbox.internal.platform.LibertyPlatform;
import io.cdioutbox.internal.platform.OptionalApi;
import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.internal.platform.StandardPlatform;
import io.cdioutbox.internal.platform.WildFlyPlatform;
import io.cdioutbox.internal.platform.payara.GlassFishPlatform;
import io.cdioutbox.internal.platform.payara.PayaraPlatform;

/** Recognizes each server by a system property that it sets. */
public final class Platforms {
    private Platforms() {}

    /** Returns a new platform for the application that the calling thread is deploying. */
    public static Platform detect() {
        if (System.getProperty("com.sun.aas.installRoot") != null) {
            return OptionalApi.isPresent("fish.payara.cluster.Clustered")
                    ? new PayaraPlatform()
                    : new GlassFishPlatform();
        }
        if (System.getProperty("jboss.server.base.dir") != null) {
            return new WildFlyPlatform();
        }
        return System.getProperty("wlp.install.dir") != null ? new LibertyPlatform() : new StandardPlatform();
    }
}
