package io.cdioutbox.servers;

import io.cdioutbox.Published;

/** {@link XaIT} defines this class after the deployment, so that no scan finds it, as none finds a shared library. */
@Published(to = "jms:java:global/jms/orders")
record Unlisted() {}
