package io.cdioutbox.internal.jdbc.schema;

import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.store.StoreException;
import io.cdioutbox.internal.store.StoreException.Kind;

/** The steps between the first connection to a database and its first event, in order. */
public final class StartupChecks {

    private StartupChecks() {}

    /**
     * Returns {@code jdbc} with the schema and the characters that the checks found.
     *
     * @throws StoreException {@code UNREACHABLE} if a later try may succeed, or else {@code MISCONFIGURED}
     */
    public static Jdbc run(Jdbc jdbc, boolean createSchema, long now) {
        try {
            jdbc.dialect().verify(jdbc);
            if (createSchema) {
                new SchemaMigrations(jdbc).migrate();
            } else {
                new SchemaMigrations(jdbc).validate();
            }
            Jdbc qualified = SchemaResolver.qualify(jdbc);
            TransactionProbe.run(qualified, now);
            return EncodingProbe.run(qualified);
        } catch (StoreException e) {
            throw switch (e.kind()) {
                case UNREACHABLE, MISCONFIGURED -> e;
                case CONTENDED -> new StoreException(Kind.UNREACHABLE, String.valueOf(e.getMessage()), e);
                case REFUSED -> new StoreException(Kind.MISCONFIGURED, String.valueOf(e.getMessage()), e);
            };
        }
    }
}
