package io.cdioutbox.servers;

import io.cdioutbox.dashboard.OperatorAction;
import io.cdioutbox.servers.app.dashboard.Invoices;
import io.cdioutbox.servers.app.dashboard.Shop;
import io.cdioutbox.servers.app.dashboard.Trouble;
import io.cdioutbox.servers.harness.Application;
import io.cdioutbox.servers.harness.Stage;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.spec.EnterpriseArchive;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.postgresql.ds.PGSimpleDataSource;

/** An application in {@link Trouble}, with the dashboard. */
final class DashboardApplication {
    static final StringAsset BASIC_LOGIN = new StringAsset("""
            <web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0">
              <login-config><auth-method>BASIC</auth-method></login-config>
            </web-app>""");

    private static final String DATA_SOURCE = "java:app/jdbc/shop";
    private static final String LOGIN_PAGE = """
            <!doctype html>
            <title>Sign in</title>
            <form method="post" action="j_security_check">
              <input name="j_username"> <input name="j_password" type="password"> <button>Enter</button>
            </form>""";
    private static final String FORM_LOGIN = """
            <web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0">
              <login-config>
                <auth-method>FORM</auth-method>
                <form-login-config>
                  <form-login-page>/login.html</form-login-page>
                  <form-error-page>/login.html</form-error-page>
                </form-login-config>
              </login-config>
              <security-constraint>
                <web-resource-collection>
                  <web-resource-name>outbox</web-resource-name>
                  <url-pattern>/outbox/*</url-pattern>
                </web-resource-collection>
                <auth-constraint><role-name>**</role-name></auth-constraint>
              </security-constraint>
              %s
              <data-source>
                <name>%s</name>
                <class-name>org.postgresql.ds.PGSimpleDataSource</class-name>
                <server-name>127.0.0.1</server-name>
                <port-number>%d</port-number>
                <database-name>%s</database-name>
                <user>postgres</user>
                <password>postgres</password>
              </data-source>
            </web-app>""";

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

    /** The {@link Shop}, with history, and with no login yet. */
    static WebArchive shop(Application application) {
        return application
                .web(Shop.class)
                .setting("retry.initial-delay", "10m")
                .setting("history.enabled", "true")
                .libraries(OperatorAction.class)
                .war();
    }

    /** The {@link Shop} behind a login form, for the role "billing". It reaches its database through this port. */
    static WebArchive shopWithLoginForm(String name, int port, String database) {
        var application = new Application(name)
                .entitiesOn(DATA_SOURCE)
                .setting("dashboard.role", "billing")
                .setting("store.billing.datasource", "jdbc/billing")
                .web(Invoices.class);
        String role =
                Stage.NAME.equals("liberty") ? "<security-role><role-name>billing</role-name></security-role>" : "";
        if (Stage.NAME.equals("wildfly")) {
            application.libraries(PGSimpleDataSource.class);
        }
        return shop(application)
                .addAsWebResource(new StringAsset(LOGIN_PAGE), "login.html")
                .setWebXML(new StringAsset(FORM_LOGIN.formatted(role, DATA_SOURCE, port, database)));
    }

    static WebArchive withLogin(Application application) {
        return withoutLogin(application).setWebXML(BASIC_LOGIN);
    }
}
