package io.cdioutbox.internal.inline;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ObjectInputStream;
import java.util.Base64;
import org.junit.jupiter.api.Test;

class BoundaryTest {
    /** An array of the four interceptors, serialized by release 1.0.0. */
    private static final String SERIALIZED = """
            rO0ABXVyABNbTGphdmEubGFuZy5PYmplY3Q7kM5YnxBzKWwCAAB4cAAAAARzcgAzaW8uY2Rpb3V0Ym94LmludGVybmFsLmlubGluZS5C
            b3VuZGFyeSRPdXRlclJlcXVpcmVkAAAAAAAAAAECAAB4cHNyADNpby5jZGlvdXRib3guaW50ZXJuYWwuaW5saW5lLkJvdW5kYXJ5JElu
            bmVyUmVxdWlyZWQAAAAAAAAAAQIAAHhwc3IANmlvLmNkaW91dGJveC5pbnRlcm5hbC5pbmxpbmUuQm91bmRhcnkkT3V0ZXJSZXF1aXJl
            c05ldwAAAAAAAAABAgAAeHEAfgACc3IANmlvLmNkaW91dGJveC5pbnRlcm5hbC5pbmxpbmUuQm91bmRhcnkkSW5uZXJSZXF1aXJlc05l
            dwAAAAAAAAABAgAAeHEAfgAE
            """;

    @Test
    void theInterceptorsOfASessionPassivatedByTheFirstReleaseCanBeRead() throws Exception {
        byte[] bytes = Base64.getMimeDecoder().decode(SERIALIZED);
        try (var in = new ObjectInputStream(new ByteArrayInputStream(bytes))) {
            assertThat((Object[]) in.readObject())
                    .hasExactlyElementsOfTypes(Boundary.INTERCEPTORS.toArray(Class<?>[]::new));
        }
    }
}
