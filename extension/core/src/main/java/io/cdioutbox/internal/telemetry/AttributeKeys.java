package io.cdioutbox.internal.telemetry;

import static io.opentelemetry.api.common.AttributeKey.stringKey;

import io.cdioutbox.internal.handler.Handler;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.common.Attributes;

/** The attributes that spans and metrics share. */
final class AttributeKeys {
    static final AttributeKey<String> QUEUE = stringKey("outbox.queue");
    static final AttributeKey<String> HANDLER = stringKey("outbox.handler");
    static final AttributeKey<String> ERROR_TYPE = stringKey("error.type");

    private AttributeKeys() {}

    static Attributes of(Handler handler) {
        return Attributes.of(QUEUE, handler.queue(), HANDLER, handler.name());
    }
}
