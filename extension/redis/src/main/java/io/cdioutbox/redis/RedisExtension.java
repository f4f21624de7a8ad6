package io.cdioutbox.redis;

import io.cdioutbox.spi.LeaseProvider;
import io.cdioutbox.spi.SettingValues;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import jakarta.enterprise.inject.spi.BeforeShutdown;
import jakarta.enterprise.inject.spi.DefinitionException;
import jakarta.enterprise.inject.spi.Extension;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.util.JedisURIHelper;

/** Makes {@link RedisLeases} the lease provider where {@code outbox.redis.url} is set. */
public class RedisExtension implements Extension {
    private volatile @Nullable RedisClient client;

    void addProvider(@Observes AfterBeanDiscovery event) {
        var settings =
                SettingValues.read(new RedisAddOn(), Thread.currentThread().getContextClassLoader());
        Optional<String> url = settings.find(RedisAddOn.URL);
        if (url.isEmpty()) {
            return;
        }
        Optional<URI> address = url.flatMap(RedisExtension::parse);
        Optional<String> key = settings.find(RedisAddOn.KEY);
        if (address.isEmpty()) {
            // The value is not quoted, since it may hold a password.
            event.addDefinitionError(new DefinitionException(RedisAddOn.URL
                    + ": it is no Redis URL. Write redis://host:port, or rediss://user:password@host:port."));
        }
        if (key.isEmpty()) {
            // With a default, two systems on one Redis would share out each other's queues, and neither would drain.
            event.addDefinitionError(
                    new DefinitionException(
                            RedisAddOn.KEY
                                    + ": it is not set. Give a name that the nodes of this database share, and no others: shop-production."));
        }
        if (address.isPresent() && key.isPresent()) {
            RedisClient redis = RedisClient.create(address.get());
            client = redis;
            event.addBean()
                    .types(LeaseProvider.class, Object.class)
                    .createWith(unused -> new RedisLeases(redis, key.get()));
        }
    }

    void close(@Observes BeforeShutdown event) {
        Optional.ofNullable(client).ifPresent(RedisClient::close);
    }

    private static Optional<URI> parse(String url) {
        try {
            return Optional.of(new URI(url))
                    .filter(uri -> JedisURIHelper.isRedisScheme(uri) || JedisURIHelper.isRedisSSLScheme(uri))
                    .filter(JedisURIHelper::isValid);
        } catch (URISyntaxException e) {
            return Optional.empty();
        }
    }
}
