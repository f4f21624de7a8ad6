package io.cdioutbox.dashboard;

import static io.cdioutbox.spi.SettingFormats.flag;

import io.cdioutbox.spi.AddOn;
import io.cdioutbox.spi.Setting;
import java.util.List;

/** Declares the settings under {@code outbox.dashboard}. It is public only so that the outbox can load it. */
public final class DashboardAddOn implements AddOn {
    static final Setting<Boolean> SHOW_PAYLOADS = Setting.of("outbox.dashboard.show-payloads", "false", flag());
    static final Setting<Boolean> READ_ONLY = Setting.of("outbox.dashboard.read-only", "false", flag());
    static final Setting<String> ROLE = Setting.of("outbox.dashboard.role", "outbox-admin", DashboardAddOn::role);

    /** Called by the outbox. */
    public DashboardAddOn() {}

    @Override
    public List<Setting<?>> settings() {
        return List.of(SHOW_PAYLOADS, READ_ONLY, ROLE);
    }

    @Override
    public boolean readsModuleSettings() {
        return true;
    }

    /** To a server, {@code **} is every user who has signed in. */
    private static String role(String text) {
        if (text.chars().anyMatch(c -> "*,#\"'".indexOf(c) >= 0)) {
            throw new IllegalArgumentException(
                    '"' + text + "\" is not the name of one role. Write a name such as outbox-admin.");
        }
        return text;
    }
}
