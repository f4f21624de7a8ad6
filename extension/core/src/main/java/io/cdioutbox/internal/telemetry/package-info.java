/** Spans and metrics, where the server offers OpenTelemetry. */
@NullMarked
package io.cdioutbox.internal.telemetry;

import org.jspecify.annotations.NullMarked;
