package io.cdioutbox.servers.app.secured;

public record OrderPlaced(String orderId) {}
