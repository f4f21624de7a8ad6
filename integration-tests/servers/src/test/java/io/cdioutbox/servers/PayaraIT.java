package io.cdioutbox.servers;

import static io.cdioutbox.servers.harness.Stage.assertRefused;
import static io.cdioutbox.servers.harness.Stage.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.servers.app.small.Echo;
import io.cdioutbox.servers.app.small.SayServlet;
import io.cdioutbox.servers.harness.Application;
import io.cdioutbox.servers.harness.Stage;
import java.nio.file.Path;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.spec.JavaArchive;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** What only Payara would let lose an event, or write one outside its transaction. */
@EnabledIfSystemProperty(named = "server.name", matches = "payara")
class PayaraIT {
    @Test
    void aHandlerThatAnotherWarCouldNotReachFailsTheDeployment() {
        assertRefused(new Application("parted").web(Echo.class).ear(), "Echo#on", "a CDI container of its own");
    }

    @Test
    void aUnitInAnEjbJarIsRefusedOnlyToHandlersThatAreNoSessionBeans() {
        var ear = new Application("classic").allModules().ear();
        ear.getAsType(JavaArchive.class, "ejbs.jar").merge(ear.getAsType(JavaArchive.class, "lib/model.jar"));
        ear.delete("lib/model.jar");
        ear.delete("second.war");
        assertRefused(ear, "EjbJarHandler: on Payara", "Make it a session bean")
                .hasMessageNotContainingAny("Clerk: on Payara", "outbox.datasource");
    }

    @Test
    void aNameOfAComponentFailsTheDeployment() {
        assertRefused(using("java:comp/env/jdbc/shop").war(), "through java:comp/env/jdbc/shop", "such as jdbc/shop");
    }

    @Test
    void aMisspelledNameOfTheApplicationFailsTheDeployment() {
        assertRefused(using("java:app/jdbc/mising").war(), "JNDI has none", "java:app/jdbc/mising");
    }

    @Test
    void anAliasThatLeadsToOrdinaryConnectionsFailsTheDeployment() {
        var ear = using("java:app/jdbc/alias").ear().setApplicationXML(new StringAsset("""
                <application xmlns="https://jakarta.ee/xml/ns/jakartaee" version="10">
                  <module><web><web-uri>named.war</web-uri><context-root>named</context-root></web></module>
                  <resource-ref>
                    <res-ref-name>java:app/jdbc/alias</res-ref-name>
                    <res-type>javax.sql.DataSource</res-type>
                    <lookup-name>java:comp/DefaultDataSource</lookup-name>
                  </resource-ref>
                </application>"""));
        assertRefused(ear, "java:app/jdbc/alias", "not a reference to it");
    }

    @Test
    void aVersionDeliversAgainOnceItIsEnabledAgain() throws Exception {
        var payara = (PayaraServer) Stage.SERVER;
        Path war =
                Stage.export(new Application("versioned").web(SayServlet.class).war());
        payara.run("deploy", war.toAbsolutePath().toString(), "name=versioned:1", "contextroot=versioned");
        try (Stage.Deployed running = () -> payara.run("undeploy", "versioned:1")) {
            Stage.post("/versioned/say?topic=versioned");
            eventually(() -> assertThat(Stage.notes("versioned")).hasSize(1));

            payara.run("disable", "versioned:1");
            assertThat(Stage.SERVER.diagnose("Thread.print")).doesNotContain("io.cdioutbox");
            payara.run("enable", "versioned:1");

            Stage.post("/versioned/say?topic=versioned");
            eventually(() -> assertThat(Stage.notes("versioned")).hasSize(2));
        }
    }

    private static Application using(String dataSource) {
        return new Application("named").setting("datasource", dataSource);
    }
}
