package io.cdioutbox.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdioutbox.databases.TcpProxy;
import io.cdioutbox.spi.LeaseProvider;
import io.cdioutbox.spi.LeaseProviderContract;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.time.Duration;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.RedisClient;

@Tag("services")
class RedisLeasesTest extends LeaseProviderContract {
    private static RedisServer server;
    private static RedisClient client;

    private final String key = UUID.randomUUID().toString();

    @BeforeAll
    static void start() throws IOException {
        server = new RedisServer();
        client = server.client();
    }

    @AfterAll
    static void stop() {
        client.close();
        server.close();
    }

    @Override
    protected LeaseProvider provider() {
        return new RedisLeases(client, key);
    }

    @Test
    void givesUpAConnectionThatFallsSilent() {
        var lease = new LeaseProvider.Lease("node", 1, "");
        try (var network = new TcpProxy(URI.create(server.url()).getPort());
                RedisClient distant = RedisClient.create(URI.create("redis://127.0.0.1:" + network.port()))) {
            var leases = new RedisLeases(distant, key);
            var unused = network.silenceAt("HSET");

            assertThatThrownBy(() -> leases.renew(lease, Duration.ofMinutes(1)))
                    .hasRootCauseInstanceOf(SocketTimeoutException.class);

            leases.renew(lease, Duration.ofMinutes(1));
            assertThat(leases.leases()).hasSize(1);
        }
    }
}
