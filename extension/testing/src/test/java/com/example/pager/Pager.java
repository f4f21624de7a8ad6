package com.example.pager;

import io.cdioutbox.DeadLettered;
import io.cdioutbox.Durable;
import io.cdioutbox.spi.SettingValues;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;

@ApplicationScoped
public class Pager {
    private final SettingValues settings =
            SettingValues.read(new PagerAddOn(), Thread.currentThread().getContextClassLoader());

    @Durable
    void page(@Observes DeadLettered event, PagerClient client) {
        settings.find(PagerAddOn.TEAM).ifPresent(team -> client.call(team, settings.get(PagerAddOn.TIMEOUT)));
    }
}
