package io.cdioutbox.dashboard;

import java.util.Map;

/** A status, and a body for JSON-B to write. */
record JsonResponse(int status, Map<String, ?> body) {

    static JsonResponse ok(Map<String, ?> body) {
        return new JsonResponse(200, body);
    }

    static JsonResponse error(int status, String message) {
        return new JsonResponse(status, Map.of("error", message));
    }
}
