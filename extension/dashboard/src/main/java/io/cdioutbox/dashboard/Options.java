package io.cdioutbox.dashboard;

import io.cdioutbox.spi.SettingValues;

/** The values of the dashboard's settings. */
record Options(boolean showPayloads, boolean readOnly, String role) {

    /** Reads the WAR's settings, also in an EAR. It throws on a typo, which must not leave the dashboard writable. */
    static Options read(ClassLoader war) {
        var values = SettingValues.read(new DashboardAddOn(), war);
        return new Options(
                values.get(DashboardAddOn.SHOW_PAYLOADS),
                values.get(DashboardAddOn.READ_ONLY),
                values.get(DashboardAddOn.ROLE));
    }
}
