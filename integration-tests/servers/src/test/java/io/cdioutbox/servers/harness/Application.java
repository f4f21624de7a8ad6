package io.cdioutbox.servers.harness;

import io.cdioutbox.Outbox;
import io.cdioutbox.servers.app.ejb.Clerk;
import io.cdioutbox.servers.app.model.Note;
import io.cdioutbox.servers.app.second.SecondWarHandler;
import java.io.File;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.assertj.core.api.Assertions;
import org.awaitility.Awaitility;
import org.hamcrest.Matcher;
import org.jboss.arquillian.container.test.api.Testable;
import org.jboss.shrinkwrap.api.Archive;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.Asset;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.importer.ExplodedImporter;
import org.jboss.shrinkwrap.api.spec.EnterpriseArchive;
import org.jboss.shrinkwrap.api.spec.JavaArchive;
import org.jboss.shrinkwrap.api.spec.WebArchive;

/**
 * A test application, to be packed as a WAR or as an EAR. It always has the outbox and the package {@code app.model},
 * with a persistence unit. Its name is its context root and its table prefix.
 */
public final class Application {
    private static final StringAsset BEANS = new StringAsset(
            "<beans xmlns='https://jakarta.ee/xml/ns/jakartaee' version='4.0' bean-discovery-mode='annotated'/>");

    private final String name;
    private final Map<String, String> settings = new ConcurrentHashMap<>();
    private final List<Archive<?>> libraries = new ArrayList<>();
    private final JavaArchive model = ShrinkWrap.create(JavaArchive.class, "model.jar");
    private final JavaArchive ejbs = ShrinkWrap.create(JavaArchive.class, "ejbs.jar");
    private final WebArchive web;
    private final WebArchive second = ShrinkWrap.create(WebArchive.class, "second.war");
    private final Map<String, String> units = new TreeMap<>(Map.of("notes", "jdbc/main"));

    public Application(String name) {
        this.name = name;
        web = ShrinkWrap.create(WebArchive.class, name + ".war").addAsWebInfResource(BEANS, "beans.xml");
        setting("table-prefix", name + "_").setting("retry.initial-delay", "20ms");
    }

    /** Sets {@code outbox.<key>}. */
    public Application setting(String key, String value) {
        return property("outbox." + key, value);
    }

    /** Sets any key of MicroProfile Config. */
    public Application property(String key, String value) {
        settings.put(key, value);
        return this;
    }

    /** Names the persistence unit's data source: one of those of the {@link Stage}, or none if this is empty. */
    public Application entitiesOn(String jndiName) {
        return unit("notes", jndiName);
    }

    /** Adds a persistence unit, which has the same entities as the first. */
    public Application unit(String unit, String jndiName) {
        units.put(unit, jndiName);
        return this;
    }

    /** Adds the jars that these classes come from to the WAR's, or the EAR's, libraries. */
    public Application libraries(Class<?>... oneOfEach) {
        Stream.of(oneOfEach).map(Application::jarOf).forEach(libraries::add);
        return this;
    }

    /** Adds a package of entities and beans to the jar that has the persistence unit. */
    public Application model(Package classes) {
        model.addPackage(classes);
        return this;
    }

    /** Adds a file to the jar that has the persistence unit. */
    public Application resource(String path, Asset content) {
        model.addAsResource(content, path);
        return this;
    }

    /** Adds classes, with those nested in them, to the first WAR. */
    public Application web(Class<?>... classes) {
        web.addClasses(classes);
        return this;
    }

    /** Adds a test class that runs in the server, all that it inherits, and the libraries that tests use. */
    public Application tests(Class<?> testClass) {
        addWithSupertypes(testClass);
        return libraries(Assertions.class, Awaitility.class, Matcher.class);
    }

    /** Adds the EJB jar and the second WAR. In a WAR, their classes join the others. */
    public Application allModules() {
        ejbs.addPackage(Clerk.class.getPackage());
        second.addPackage(SecondWarHandler.class.getPackage());
        return this;
    }

    public WebArchive war() {
        return web.merge(ejbs, "WEB-INF/classes")
                .merge(second)
                .merge(model(), "WEB-INF/classes", path -> !path.get().endsWith("beans.xml"))
                .addAsLibraries(libraries)
                .addAsLibrary(jarOf(Outbox.class));
    }

    /** The jar that a class comes from, or a jar of its directory. */
    public static JavaArchive jarOf(Class<?> type) {
        File source = new File(URI.create(
                type.getProtectionDomain().getCodeSource().getLocation().toString()));
        return source.isFile()
                ? ShrinkWrap.createFromZipFile(JavaArchive.class, source)
                : ShrinkWrap.create(ExplodedImporter.class, type.getSimpleName() + ".jar")
                        .importDirectory(source)
                        .as(JavaArchive.class);
    }

    public EnterpriseArchive ear() {
        var ear = ShrinkWrap.create(EnterpriseArchive.class, name + ".ear")
                .addAsLibraries(libraries)
                .addAsLibraries(model(), jarOf(Outbox.class))
                .addAsModule(Testable.archiveToTest(web))
                .addAsModule(second.addAsWebInfResource(BEANS, "beans.xml"));
        return ejbs.getContent().isEmpty() ? ear : ear.addAsModule(ejbs.addAsManifestResource(BEANS, "beans.xml"));
    }

    private JavaArchive model() {
        String properties = settings.entrySet().stream().map(Object::toString).collect(Collectors.joining("\n"));
        return model.addPackage(Note.class.getPackage())
                .addAsManifestResource(BEANS, "beans.xml")
                .addAsManifestResource(new StringAsset(properties), "microprofile-config.properties")
                .addAsManifestResource(
                        new StringAsset("<persistence xmlns='https://jakarta.ee/xml/ns/persistence' version='3.0'>"
                                + units.entrySet().stream()
                                        .map(Application::unitXml)
                                        .collect(Collectors.joining())
                                + "</persistence>"),
                        "persistence.xml");
    }

    private static String unitXml(Map.Entry<String, String> unit) {
        String dataSource =
                unit.getValue().isEmpty() ? "" : "<jta-data-source>" + unit.getValue() + "</jta-data-source>";
        return "<persistence-unit name='%s'>%s<shared-cache-mode>NONE</shared-cache-mode></persistence-unit>"
                .formatted(unit.getKey(), dataSource);
    }

    private void addWithSupertypes(Class<?> type) {
        if (type != null && type != Object.class) {
            web.addClass(type);
            addWithSupertypes(type.getSuperclass());
            Stream.of(type.getInterfaces()).forEach(this::addWithSupertypes);
        }
    }
}
