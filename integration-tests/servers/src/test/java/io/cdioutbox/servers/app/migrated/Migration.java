package io.cdioutbox.servers.app.migrated;

import jakarta.annotation.PostConstruct;
import jakarta.annotation.Resource;
import jakarta.ejb.Singleton;
import jakarta.ejb.Startup;
import jakarta.ejb.TransactionManagement;
import jakarta.ejb.TransactionManagementType;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;

@Singleton
@Startup
@TransactionManagement(TransactionManagementType.BEAN)
public class Migration {
    @Resource
    DataSource dataSource;

    @PostConstruct
    void migrate() {
        Flyway.configure().dataSource(dataSource).schemas("shop").load().migrate();
    }
}
