package io.cdioutbox.servers;

import io.cdioutbox.dashboard.OperatorAction;
import io.cdioutbox.servers.app.dashboard.Trouble;
import io.cdioutbox.servers.harness.Application;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.spec.EnterpriseArchive;
import org.jboss.shrinkwrap.api.spec.WebArchive;

/** An application in {@link Trouble}, with the dashboard. */
final class DashboardApplication {
    static final StringAsset BASIC_LOGIN = new StringAsset("""
            <web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0">
              <login-config><auth-method>BASIC</auth-method></login-config>
            </web-app>""");

    private DashboardApplication() {}

    static WebArchive withoutLogin(Application application) {
        return application
                .web(Trouble.class)
                .setting("retry.initial-delay", "10m")
                .libraries(OperatorAction.class)
                .war();
    }

    /** An EAR with the outbox and the application's settings in its lib, and the dashboard in the first of two WARs. */
    static EnterpriseArchive inEar(Application application, String name, String settingsOfWar) {
        EnterpriseArchive ear = application.ear();
        ear.getAsType(WebArchive.class, name + ".war")
                .addAsLibrary(Application.jarOf(OperatorAction.class))
                .addAsResource(new StringAsset(settingsOfWar), "META-INF/microprofile-config.properties")
                .setWebXML(BASIC_LOGIN);
        return ear;
    }

    static WebArchive withLogin(Application application) {
        return withoutLogin(application).setWebXML(BASIC_LOGIN);
    }
}
