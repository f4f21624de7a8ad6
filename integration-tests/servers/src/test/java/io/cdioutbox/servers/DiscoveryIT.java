package io.cdioutbox.servers;

import static io.cdioutbox.servers.harness.Stage.assertRefused;

import io.cdioutbox.servers.app.described.Attributed;
import io.cdioutbox.servers.app.described.BeanManaged;
import io.cdioutbox.servers.app.undiscovered.Base;
import io.cdioutbox.servers.app.undiscovered.BesideExtension;
import io.cdioutbox.servers.app.undiscovered.Heir;
import io.cdioutbox.servers.app.undiscovered.NoConstructor;
import io.cdioutbox.servers.app.undiscovered.PseudoScoped;
import io.cdioutbox.servers.app.undiscovered.Tenants;
import io.cdioutbox.servers.app.undiscovered.Unscanned;
import io.cdioutbox.servers.app.undiscovered.Unscoped;
import io.cdioutbox.servers.app.undiscovered.Unsent;
import io.cdioutbox.servers.harness.Application;
import io.cdioutbox.servers.harness.Stage;
import jakarta.enterprise.inject.spi.Extension;
import org.assertj.core.api.AbstractThrowableAssert;
import org.jboss.shrinkwrap.api.Archive;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.Asset;
import org.jboss.shrinkwrap.api.asset.EmptyAsset;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.asset.UrlAsset;
import org.jboss.shrinkwrap.api.spec.JavaArchive;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;

/** What CDI does not tell of an application: the classes that it passed over, and the descriptors of session beans. */
class DiscoveryIT {
    private static final Asset EJB_JAR = new UrlAsset(Attributed.class.getResource("ejb-jar.xml"));
    private static final Asset NO_BEANS = new StringAsset(
            "<beans xmlns='https://jakarta.ee/xml/ns/jakartaee' version='4.0' bean-discovery-mode='none'/>");

    private static final String[] PROBLEMS = {
        "Unscoped: its method on is @Durable",
        "Heir: its method on is @Inline",
        "NoConstructor: its method on is @Durable",
        "Tenants: it implements ContextPropagator",
        "Put @ApplicationScoped or @Dependent on the class",
        "Attributed#apart(Said): with REQUIRES_NEW",
        "Attributed#later(Said): it is @Asynchronous",
        "Attributed#inline: an @Inline observer starts outside a transaction",
        "BeanManaged#on(Said): with bean-managed transactions",
        "See its entry in ejb-jar.xml",
        "undiscovered.Unsent",
        "Add the jar cdi-outbox-kafka"
    };

    @Test
    void aWarIsRefusedForWhatIsInItsClassesAndLibraries() {
        var war = new Application("unseen")
                .web(Unscoped.class, Base.class, NoConstructor.class, Tenants.class, BeanManaged.class)
                .war()
                .addAsLibrary(beanArchive("beans.jar", PseudoScoped.class, Attributed.class))
                .addAsLibrary(jar("bare.jar", Heir.class, Unsent.class))
                .addAsLibrary(jar("extension.jar", BesideExtension.class)
                        .addAsServiceProvider(Extension.class, BesideExtension.Idle.class))
                .addAsWebInfResource(EJB_JAR, "ejb-jar.xml");

        assertAllIsFound(war).hasMessageContainingAll("BesideExtension: its method", "Add a beans.xml");
    }

    @Test
    void anEarIsRefusedForWhatIsInAnyOfItsModules() {
        var beanless = ShrinkWrap.create(WebArchive.class, "beanless.war")
                .addClass(Unscoped.class)
                .addAsLibrary(jar("inner.jar", Heir.class))
                .addAsLibrary(jar("events.jar", Unscanned.class).addAsManifestResource(NO_BEANS, "beans.xml"));
        var ear = new Application("unseen")
                .web(NoConstructor.class)
                .ear()
                .addAsLibrary(jar("bare.jar", Base.class, Tenants.class, Unsent.class))
                .addAsModule(beanless)
                .addAsModule(beanArchive("described.jar", Attributed.class, BeanManaged.class, PseudoScoped.class)
                        .addAsManifestResource(EJB_JAR, "ejb-jar.xml"));

        var refusal = assertAllIsFound(ear);
        // On Payara, another CDI container might publish it.
        if (!Stage.NAME.equals("payara")) {
            refusal.hasMessageContaining("Unscanned: it is @Published");
        }
    }

    private static AbstractThrowableAssert<?, ?> assertAllIsFound(Archive<?> application) {
        var refusal = assertRefused(application, PROBLEMS)
                .hasMessageNotContainingAny("#harmless", "undiscovered.Base:", "could not search");
        // Payara makes a bean of it.
        if (!Stage.NAME.equals("payara")) {
            refusal.hasMessageContaining("PseudoScoped: its method on is @Durable");
        }
        return refusal;
    }

    private static JavaArchive beanArchive(String name, Class<?>... classes) {
        return jar(name, classes).addAsManifestResource(EmptyAsset.INSTANCE, "beans.xml");
    }

    private static JavaArchive jar(String name, Class<?>... classes) {
        return ShrinkWrap.create(JavaArchive.class, name).addClasses(classes);
    }
}
