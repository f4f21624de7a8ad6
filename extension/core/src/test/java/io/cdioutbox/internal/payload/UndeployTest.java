package io.cdioutbox.internal.payload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdioutbox.OrderingKey;
import io.cdioutbox.internal.payload.key.EventMember;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class UndeployTest {

    record Slot(String warehouse, String sku) {}

    record Moved(@OrderingKey Slot slot, List<Slot> via) {
        Moved {
            via = via.stream()
                    .map(stop -> new Slot(stop.warehouse(), stop.sku()))
                    .toList();
        }
    }

    /** Runs within the application, on its own copy of this package. */
    public static class Application implements Consumer<Object> {
        @Override
        public void accept(Object event) {
            Codecs.knowing().assertArrivesEqual(event);
            assertThat(EventMember.annotated(event.getClass(), OrderingKey.class)
                            .orElseThrow()
                            .textOf(event))
                    .isEqualTo("[\"north\",\"tea\"]");
        }
    }

    @Test
    void anEventClassOfTheServerDoesNotKeepAnApplicationLoaded() throws Exception {
        WeakReference<ClassLoader> application = deployAndFire();

        await().atMost(Duration.ofSeconds(60)).until(() -> {
            System.gc();
            return application.refersTo(null);
        });
    }

    @SuppressWarnings("unchecked")
    private static WeakReference<ClassLoader> deployAndFire() throws Exception {
        try (URLClassLoader loader = new OwnCopy(locationOf(EventCodec.class), locationOf(UndeployTest.class))) {
            Class<?> application = loader.loadClass(Application.class.getName());
            Slot slot = new Slot("north", "tea");
            ((Consumer<Object>) application.getConstructor().newInstance()).accept(new Moved(slot, List.of(slot)));
            return new WeakReference<>(application.getClassLoader());
        }
    }

    private static URL locationOf(Class<?> type) {
        return type.getProtectionDomain().getCodeSource().getLocation();
    }

    private static final class OwnCopy extends URLClassLoader {
        OwnCopy(URL... locations) {
            super(locations, UndeployTest.class.getClassLoader());
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.startsWith(EventCodec.class.getPackageName())) {
                return super.loadClass(name, resolve);
            }
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : findClass(name);
        }
    }
}
