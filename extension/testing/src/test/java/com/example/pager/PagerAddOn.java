package com.example.pager;

import io.cdioutbox.spi.AddOn;
import io.cdioutbox.spi.Setting;
import io.cdioutbox.spi.SettingFormats;
import java.time.Duration;
import java.util.List;

public class PagerAddOn implements AddOn {
    static final Setting<String> TEAM = Setting.of("outbox.pager.team", text -> text);
    static final Setting<Duration> TIMEOUT =
            Setting.of("outbox.pager.timeout", "5s", SettingFormats.duration("1s", "1m"));

    @Override
    public List<Setting<?>> settings() {
        return List.of(TEAM, TIMEOUT);
    }
}
