package io.cdioutbox.servers;

import static io.cdioutbox.servers.XmlFile.escape;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.UUID;

/** A Payara domain, without its data grid, JMX and phone-home. */
abstract class Payara extends AutodeployServer {
    static final String CONFIG = "//config[@name='server-config']";

    Payara(Path home, Path directory) throws IOException {
        super(home, directory);
    }

    /** The file realm keeps a hundred rounds of SHA-256 over the password and a salt, followed by the salt. */
    @Override
    public void addUser(User user) throws IOException {
        String salt = UUID.randomUUID().toString().substring(0, 8);
        byte[] hash = (user.password() + salt).getBytes(UTF_8);
        for (int round = 0; round < 100; round++) {
            hash = User.digest("SHA-256", hash);
        }
        byte[] stored = ByteBuffer.allocate(hash.length + salt.length())
                .put(hash)
                .put(salt.getBytes(UTF_8))
                .array();
        String line =
                "\n%s;{SSHA256}%s;%s".formatted(user.name(), Base64.getEncoder().encodeToString(stored), user.group());
        Files.writeString(domain.resolve("config/keyfile"), line, APPEND);
    }

    @Override
    public void addSetting(String key, String value) throws IOException {
        Path file = domain.resolve("config/domain.xml");
        new XmlFile(file)
                .append("/domain", "<property name='payara.microprofile.%s' value='%s'/>".formatted(key, value))
                .saveAs(file);
    }

    /** Adds the pools, which are for PostgreSQL or H2, and keeps the listeners to loopback. */
    final void configure(XmlFile xml, String httpListener, List<Pool> pools) throws IOException {
        xml.set(CONFIG + "//virtual-server[@id='server']", "network-listeners", httpListener)
                .set(CONFIG + "//network-listener", "address", LOOPBACK)
                .set(CONFIG + "//network-listener[@name='%s']".formatted(httpListener), "port", httpPort)
                .set(CONFIG + "//jmx-connector", "enabled", false)
                .set(CONFIG + "/hazelcast-config-specific-configuration", "enabled", false)
                .append(
                        CONFIG,
                        "<phone-home-runtime-configuration enabled='false' phone-home-id='%s'/>"
                                .formatted(UUID.randomUUID()));
        keepInMemory(xml, "H2Pool");
        bind(xml, "jdbc/h2", "H2Pool");
        addPools(xml, pools);
    }

    /** The first pool becomes the default data source. GlassFish reads the same elements. */
    static void addPools(XmlFile xml, List<Pool> pools) throws IOException {
        for (Pool pool : pools) {
            xml.append("/domain/resources", connectionPool(pool));
            bind(xml, pool.jndiName(), pool.id());
        }
        xml.set(
                "//jdbc-resource[@jndi-name='jdbc/__default']",
                "pool-name",
                pools.get(0).id());
    }

    /** As shipped, each H2 database opens a port on every interface. EclipseLink 4 gets ids only in legacy mode. */
    static void keepInMemory(XmlFile xml, String pool) {
        xml.set(
                "//jdbc-connection-pool[@name='%s']/property".formatted(pool),
                "value",
                "jdbc:h2:mem:%s;DB_CLOSE_DELAY=-1;MODE=LEGACY".formatted(pool));
    }

    private static void bind(XmlFile xml, String jndiName, String pool) throws IOException {
        xml.append("/domain/resources", "<jdbc-resource jndi-name='%s' pool-name='%s'/>".formatted(jndiName, pool))
                .append("//servers/server", "<resource-ref ref='%s'/>".formatted(jndiName));
    }

    private static String connectionPool(Pool pool) {
        boolean xa = pool.kind() == Pool.Kind.XA;
        String plain = pool.isH2() ? "org.h2.jdbcx.JdbcDataSource" : "org.postgresql.ds.PGSimpleDataSource";
        return """
                <jdbc-connection-pool name="%s" res-type="%s" datasource-classname="%s" steady-pool-size="0"
                                      non-transactional-connections="%s" max-pool-size="%d" pool-resize-quantity="1">
                  <property name="URL" value="%s"/>
                  <property name="user" value="%s"/>
                  <property name="password" value="%s"/>
                </jdbc-connection-pool>""".formatted(
                        pool.id(),
                        xa ? "javax.sql.XADataSource" : "javax.sql.DataSource",
                        xa ? "org.postgresql.xa.PGXADataSource" : plain,
                        pool.kind() == Pool.Kind.NON_JTA,
                        pool.size(),
                        escape(pool.database().url()),
                        pool.database().user(),
                        pool.database().password());
    }
}
