package io.cdioutbox.internal.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.databases.DatabaseServer;
import io.cdioutbox.databases.Databases;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("services")
class NewestPostgresTest extends PostgresTest {

    @Override
    DatabaseServer open() {
        return Databases.installedPostgres();
    }

    @Test
    void runsOnVersion18OrLater() {
        assertThat(Integer.parseInt(node.sql("SHOW server_version_num"))).isGreaterThanOrEqualTo(180_000);
    }
}
