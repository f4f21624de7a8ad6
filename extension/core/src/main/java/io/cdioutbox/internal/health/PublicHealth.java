package io.cdioutbox.internal.health;

import io.cdioutbox.Health;

/** Gives the {@link ReadinessCheck} a report that is fit for callers with no login. */
public interface PublicHealth {

    /** Covers all stores, whatever the calling thread's tenant is, and names no tenant. */
    Health ofAllWithoutTenantNames();
}
