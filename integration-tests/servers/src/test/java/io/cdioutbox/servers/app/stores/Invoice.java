package io.cdioutbox.servers.app.stores;

import io.cdioutbox.AggregateRoot;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.UUID;

/** An aggregate that is in both persistence units. It is not inserted before a flush. */
@Entity
public class Invoice extends AggregateRoot {
    @Id
    private String id = UUID.randomUUID().toString();

    private String topic;
    private String body;

    protected Invoice() {}

    public Invoice(String topic, String body) {
        this.topic = topic;
        this.body = body;
    }

    public String id() {
        return id;
    }

    /** Raises an event, and changes nothing. */
    public Invoice send() {
        raise(new Accounts.Sent(topic, body));
        return this;
    }
}
