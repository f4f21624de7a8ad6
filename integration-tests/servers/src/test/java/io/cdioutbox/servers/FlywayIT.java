package io.cdioutbox.servers;

import static io.cdioutbox.servers.harness.Stage.assertRefused;
import static io.cdioutbox.servers.harness.Stage.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cdioutbox.servers.app.migrated.Migration;
import io.cdioutbox.servers.app.small.SayServlet;
import io.cdioutbox.servers.harness.Application;
import io.cdioutbox.servers.harness.Stage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.flywaydb.core.Flyway;
import org.flywaydb.database.postgresql.PostgreSQLDatabaseType;
import org.jboss.shrinkwrap.api.asset.ClassLoaderAsset;
import org.jboss.shrinkwrap.api.asset.EmptyAsset;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The manual's recipe: the application makes the tables as it starts, and the outbox only validates them. */
class FlywayIT {
    private static final String SCHEMA = "io/cdioutbox/schema/postgresql/";

    @ParameterizedTest
    @ValueSource(strings = {"war", "ear"})
    void aSingletonMigratesAnEmptySchemaBeforeItIsValidated(String kind) throws Exception {
        Stage.DATABASE.execute("DROP SCHEMA IF EXISTS shop CASCADE");
        var application = validating("flyway" + kind)
                .setting("table-prefix", "shop.outbox_")
                .web(Migration.class, SayServlet.class)
                .libraries(Flyway.class, PostgreSQLDatabaseType.class)
                .libraries(ObjectMapper.class, JsonParser.class, JsonIgnore.class)
                .resource("db/migration/V1__create_outbox.sql", new ClassLoaderAsset(SCHEMA + "V1__create_outbox.sql"))
                .resource("db/migration/V2__extend_outbox.sql", new ClassLoaderAsset(SCHEMA + "V2__extend_outbox.sql"))
                .resource("db/migration/flyway.location", EmptyAsset.INSTANCE);

        try (var running = Stage.deploy(kind.equals("war") ? application.war() : application.ear())) {
            Stage.post("/flyway" + kind + "/say?topic=flyway" + kind);
            eventually(() -> assertThat(Stage.notes("flyway" + kind)).containsExactly("said"));
        }
        assertThat(Stage.column("SELECT version FROM shop.flyway_schema_history WHERE success"))
                .contains("1", "2");
    }

    @Test
    void tablesThatNothingMakesStillFailTheDeployment() {
        WebArchive war = validating("unmigrated").war();
        assertRefused(war, "unmigrated_schema_version is missing");
    }

    @Test
    void theManualShowsThisSingleton() throws IOException {
        String source = Files.readString(Path.of("src/test/java/io/cdioutbox/servers/app/migrated/Migration.java"));
        assertThat(Files.readString(Path.of("../../docs/servers.md")))
                .contains(source.substring(source.indexOf("@Singleton")));
    }

    private static Application validating(String name) {
        return new Application(name).setting("schema", "validate");
    }
}
