package io.cdioutbox.servers.app.undiscovered;

import io.cdioutbox.Published;

@Published(to = "kafka:unscanned")
public record Unscanned(String text) {}
