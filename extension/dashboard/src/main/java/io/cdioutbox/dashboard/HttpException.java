package io.cdioutbox.dashboard;

/** Ends a request with a status of 400 or more, and a message that says what to do. */
final class HttpException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int status;

    HttpException(int status, String message) {
        super(message, null, false, false);
        this.status = status;
    }

    static HttpException badRequest(String message) {
        return new HttpException(400, message);
    }

    static HttpException forbidden(String message) {
        return new HttpException(403, message);
    }

    static HttpException notFound(String message) {
        return new HttpException(404, message);
    }

    static HttpException conflict(String message) {
        return new HttpException(409, message);
    }

    int status() {
        return status;
    }

    JsonResponse response() {
        return JsonResponse.error(status, String.valueOf(getMessage()));
    }
}
