package io.cdioutbox.internal.cdi;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.enterprise.inject.spi.Extension;
import jakarta.transaction.UserTransaction;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RequiredApisTest {

    @Test
    void aRuntimeWithCdiAloneIsRefusedPlainly() throws IOException {
        assertRefused("needs JTA and Jakarta Concurrency", RequiredApis.class, Extension.class);
    }

    @Test
    void aRuntimeWithoutJsonBindingIsRefusedPlainly() throws IOException {
        assertRefused("jsonb-3.0", RequiredApis.class, Extension.class, UserTransaction.class);
    }

    private static void assertRefused(String advice, Class<?>... oneOfEachJar) throws IOException {
        URL[] jars = Stream.of(oneOfEachJar)
                .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                .toArray(URL[]::new);
        try (var runtime = new URLClassLoader(jars, ClassLoader.getPlatformClassLoader())) {
            assertThatThrownBy(() -> ServiceLoader.load(runtime.loadClass(Extension.class.getName()), runtime)
                            .findFirst())
                    .rootCause()
                    .hasMessageContaining(advice);
        }
    }
}
