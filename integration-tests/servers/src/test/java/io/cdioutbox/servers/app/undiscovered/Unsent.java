package io.cdioutbox.servers.app.undiscovered;

import io.cdioutbox.Published;

@Published(to = "kafka:unsent")
public record Unsent(String text) {}
