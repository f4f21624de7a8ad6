package io.cdioutbox;

import java.io.Serializable;

/** The type of the field in which an {@link Aggregate} holds its events. Only the outbox uses that field. */
@ProvidedByOutbox
public interface RaisedEvents extends Serializable {}
