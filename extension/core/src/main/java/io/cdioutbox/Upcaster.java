package io.cdioutbox;

import jakarta.json.JsonObject;

/**
 * Converts the stored JSON of an event from one {@linkplain EventType#version() version} to the next. Implement it in a
 * CDI bean. Two upcasters for one version, or a gap between versions, fail the deployment.
 *
 * <pre>{@code
 * public JsonObject upcast(JsonObject payload) {   // version 2 renamed "sum" to "total"
 *     return Json.createObjectBuilder(payload).remove("sum").add("total", payload.get("sum")).build();
 * }
 * }</pre>
 */
public interface Upcaster {

    /** The event's current class. */
    Class<?> type();

    /** The version that {@link #upcast} reads. It must be at least 1, and below the class's current version. */
    int fromVersion();

    /**
     * Returns the payload as the next version would have stored it. It runs at each attempt, on many threads, and the
     * stored event does not change. If it throws, the attempt fails.
     */
    JsonObject upcast(JsonObject payload);
}
