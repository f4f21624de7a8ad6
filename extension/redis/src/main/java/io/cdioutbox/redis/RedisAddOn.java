package io.cdioutbox.redis;

import io.cdioutbox.spi.AddOn;
import io.cdioutbox.spi.Setting;
import java.util.List;

/** Declares the settings under {@code outbox.redis}. It is public only so that the outbox can load it. */
public final class RedisAddOn implements AddOn {
    static final Setting<String> URL = Setting.of("outbox.redis.url", text -> text);
    static final Setting<String> KEY = Setting.of("outbox.redis.key", text -> text);

    /** Called by the outbox. */
    public RedisAddOn() {}

    @Override
    public List<Setting<?>> settings() {
        return List.of(URL, KEY);
    }
}
