package com.example.quarkus;

import io.cdioutbox.Durable;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;

@ApplicationScoped
public class Billing {
    public record OrderPlaced(String id) {}

    @Durable
    void charge(@Observes OrderPlaced order) {}
}
