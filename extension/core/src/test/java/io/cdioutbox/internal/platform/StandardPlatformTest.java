package io.cdioutbox.internal.platform;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The choice of a data source. Look-ups that succeed are tested on the servers themselves. */
class StandardPlatformTest {
    private static final String LOCAL = """
            <persistence-unit name="reports" transaction-type="RESOURCE_LOCAL">
              <non-jta-data-source>jdbc/reports</non-jta-data-source>
            </persistence-unit>""";

    @TempDir
    Path directory;

    private final List<URL> roots = new ArrayList<>();
    private final Platform platform = new StandardPlatform();

    @Test
    void takesTheDataSourceThatAllJtaUnitsShare() throws IOException {
        install(file(unit("orders", "\n  jdbc/shop\n") + LOCAL), file(unit("stock", "jdbc/shop")));

        assertThat(choose(Optional.empty())).isEmpty();
        assertThat(platform.dataSourceName("default")).isEqualTo("jdbc/shop");
    }

    @Test
    void takesTheServersDefaultForAUnitThatNamesNone() throws IOException {
        install(file("<persistence-unit name='orders'/>"));

        assertThat(choose(Optional.empty())).isEmpty();
        assertThat(platform.dataSourceName("default")).isEqualTo("java:comp/DefaultDataSource");
    }

    @Test
    void takesADataSourceThatIsNamedByProperty() throws IOException {
        install(file("""
                <persistence-unit name="orders">
                  <properties><property name="jakarta.persistence.jtaDataSource" value="jdbc/shop"/></properties>
                </persistence-unit>"""));

        assertThat(choose(Optional.empty())).isEmpty();
        assertThat(platform.dataSourceName("default")).isEqualTo("jdbc/shop");
    }

    @Test
    void listsTheCandidatesWhenUnitsDifferUntilOneIsConfigured() throws IOException {
        install(file(unit("orders", "jdbc/shop")), file(unit("ledger", "jdbc/books")));

        assertThat(choose(Optional.empty()))
                .singleElement()
                .asString()
                .contains("outbox.datasource", "jdbc/books (ledger), jdbc/shop (orders)");
        assertThat(choose(Optional.of("jdbc/books"))).isEmpty();
        assertThat(platform.dataSourceName("default")).isEqualTo("jdbc/books");
    }

    @Test
    void asksForTheSettingWhenThereIsNoUnit() throws IOException {
        assertThat(choose(Optional.empty()))
                .singleElement()
                .asString()
                .contains("outbox.datasource", "no persistence unit");
    }

    @Test
    void refusesNonJtaDataSources() throws IOException {
        install(file(LOCAL));

        assertThat(choose(Optional.empty())).singleElement().asString().contains("RESOURCE_LOCAL (reports)");
        assertThat(choose(Optional.of("jdbc/reports")))
                .singleElement()
                .asString()
                .contains("non-jta-data-source", "'reports'");
    }

    @Test
    void asksForTheSettingWhenTheNameIsAnExpression() throws IOException {
        install(file(unit("orders", "${shop.ds}")));

        assertThat(choose(Optional.empty())).singleElement().asString().contains("expression ${shop.ds}");
    }

    @Test
    void refusesAFileWithADocumentType() throws IOException {
        install("<!DOCTYPE persistence [<!ENTITY ds 'jdbc/shop'>]>" + file(unit("orders", "&ds;")));

        assertThat(choose(Optional.empty()))
                .singleElement()
                .asString()
                .contains("persistence.xml cannot be read", "DOCTYPE");
        assertThat(choose(Optional.of("jdbc/shop"))).isEmpty();
    }

    @Test
    void namesWhatItTriedWhenALookUpFails() throws IOException {
        install(file(unit("orders", "jdbc/shop")));
        choose(Optional.empty());

        assertThat(platform.resolve()).isFalse();
        assertThatIllegalStateException()
                .isThrownBy(() -> platform.dataSource("default"))
                .withMessageContaining("jdbc/shop");
        assertThatIllegalStateException()
                .isThrownBy(platform::userTransaction)
                .withMessageContaining("java:comp/UserTransaction");
        assertThatIllegalStateException()
                .isThrownBy(new WildFlyPlatform()::userTransaction)
                .withMessageContainingAll("java:comp/UserTransaction", "java:jboss/UserTransaction");
    }

    private static String unit(String name, String dataSource) {
        return "<persistence-unit name='%s'><jta-data-source>%s</jta-data-source></persistence-unit>"
                .formatted(name, dataSource);
    }

    private static String file(String units) {
        return "<persistence xmlns='https://jakarta.ee/xml/ns/persistence' version='3.0'>" + units + "</persistence>";
    }

    private void install(String... files) throws IOException {
        for (String file : files) {
            Path root = directory.resolve("module" + roots.size());
            Files.writeString(Files.createDirectories(root.resolve("META-INF")).resolve("persistence.xml"), file);
            roots.add(root.toUri().toURL());
        }
    }

    private List<String> choose(Optional<String> configuredName) throws IOException {
        try (var loader = new URLClassLoader(roots.toArray(URL[]::new), null)) {
            return platform.chooseDataSources(configuredName, Map.of(), loader);
        }
    }
}
