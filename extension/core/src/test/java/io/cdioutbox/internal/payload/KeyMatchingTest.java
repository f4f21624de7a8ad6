package io.cdioutbox.internal.payload;

import static java.lang.String.CASE_INSENSITIVE_ORDER;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.ImmutableSortedSet;
import io.cdioutbox.spi.EventSerializer;
import jakarta.json.bind.Jsonb;
import jakarta.json.bind.JsonbBuilder;
import jakarta.json.bind.adapter.JsonbAdapter;
import jakarta.json.bind.annotation.JsonbDateFormat;
import jakarta.json.bind.annotation.JsonbTypeAdapter;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.AbstractMap;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A set or a map must find after storage what it found before, whatever its member declares. */
@SuppressWarnings({"serial", "NonApiType"})
public class KeyMatchingTest {
    private static final Codecs CODECS = Codecs.knowing();

    record Request(Map<?, ?> headers) {}

    record Tagged(Set<?> set, Collection<?> collection) {}

    record Loose(Object value) {}

    public record Dated(@JsonbDateFormat("yyyy-MM-dd") LocalDate day, Map<String, String> headers) {}

    static Stream<Map<?, ?>> peculiarMaps() {
        var defaults = new Properties();
        defaults.setProperty("timeout", "5");
        return Stream.of(
                ignoringCase(),
                new TreeMap<>(CASE_INSENSITIVE_ORDER),
                new ConcurrentSkipListMap<>(ignoringCase()),
                ImmutableSortedMap.copyOfSorted(ignoringCase()),
                Collections.unmodifiableMap(ignoringCase()),
                Collections.synchronizedMap(new TreeMap<>(Comparator.comparing(String::trim))),
                Collections.unmodifiableMap(new IdentityHashMap<>()),
                new TreeMap<>(Map.of(new BigDecimal("1.0"), "found as 1.00 too")),
                new Headers(),
                new Properties(defaults),
                new WithDefault());
    }

    @ParameterizedTest
    @MethodSource("peculiarMaps")
    void aMapThatIsMoreThanItsEntriesIsRefused(Map<?, ?> map) {
        CODECS.assertRefused(new Request(map)).withMessageContainingAll("Request.headers", "Copy it");
        CODECS.assertRefused(new Loose(List.of(map))).withMessageContainingAll("Loose.value", "Copy it");
    }

    static Stream<Map<?, ?>> plainMaps() {
        var twoCases = Map.of("a", "1", "A", "2");
        var properties = new Properties();
        properties.putAll(twoCases);
        return Stream.of(
                new TreeMap<>(twoCases),
                new TreeMap<>(twoCases).descendingMap(),
                new ConcurrentHashMap<>(twoCases),
                Collections.unmodifiableMap(new TreeMap<>(twoCases)),
                Collections.emptyMap(),
                Collections.singletonMap(null, "1"),
                ImmutableMap.copyOf(twoCases),
                ImmutableSortedMap.copyOf(twoCases),
                properties);
    }

    @ParameterizedTest
    @MethodSource("plainMaps")
    void aMapOfAnyOtherClassArrives(Map<?, ?> map) {
        CODECS.assertArrivesEqual(new Request(map));
    }

    @Test
    void aSetIsCheckedLikeAMap() {
        var set = ignoringCase().navigableKeySet();

        CODECS.assertRefused(new Tagged(set, null)).withMessageContaining("Tagged.set");
        CODECS.assertRefused(new Tagged(Collections.unmodifiableSet(set), null));
        CODECS.assertRefused(new Tagged(Collections.newSetFromMap(new IdentityHashMap<>()), null));
        CODECS.assertRefused(new Tagged(null, set)).withMessageContaining("Tagged.collection");
        CODECS.assertArrivesEqual(new Tagged(ImmutableSortedSet.of("a", "b"), new TreeSet<>(Set.of(2, 1))));
    }

    @Test
    void aMapThatJsonbWritesIsCheckedToo() {
        CODECS.assertRefused(new Dated(LocalDate.EPOCH, ignoringCase())).withMessageContaining("Dated.headers");
    }

    record Adapted(@JsonbTypeAdapter(AsHashMap.class) Map<String, String> headers) {}

    static class AsHashMap implements JsonbAdapter<Map<String, String>, HashMap<String, String>> {
        @Override
        public HashMap<String, String> adaptToJson(Map<String, String> headers) {
            return new HashMap<>(headers);
        }

        @Override
        public Map<String, String> adaptFromJson(HashMap<String, String> stored) {
            return stored;
        }
    }

    @Test
    void anEqualCopyFromAnAdapterIsNotEnough() {
        CODECS.assertRefused(new Adapted(ignoringCase())).withMessageContaining("Adapted.headers");
        CODECS.assertArrivesEqual(new Adapted(Map.of("Accept", "*/*")));
    }

    public record Responses(List<Map<String, Map<String, String>>> headersByHost) {}

    @Test
    void anEqualCopyFromTheApplicationsSerializerIsNotEnough() throws Exception {
        try (Jsonb jsonb = JsonbBuilder.create()) {
            var serializer = new EventSerializer() {
                @Override
                public String serialize(Object event, Type type) {
                    return jsonb.toJson(event, type);
                }

                @Override
                public Object deserialize(String text, Type type) {
                    return jsonb.fromJson(text, type);
                }
            };
            var codecs = Codecs.of(new EventCodec.Options(serializer, null, List.of(), Set.of(), Codecs.LIMIT));

            codecs.assertRefused(new Responses(List.of(Map.of("shop", ignoringCase()))))
                    .withMessageContaining("Responses.headersByHost would arrive changed");
            codecs.assertArrivesEqual(new Responses(List.of(Map.of("shop", Map.of("Accept", "*/*")))));
        }
    }

    record Normalised(Map<String, String> headers) {
        Normalised {
            var copy = new TreeMap<String, String>(CASE_INSENSITIVE_ORDER);
            copy.putAll(headers);
            headers = Collections.unmodifiableMap(copy);
        }
    }

    @Test
    void aRecordWhoseConstructorSetsTheComparatorArrivesWithIt() {
        Normalised arrived = CODECS.deliver(new Normalised(Map.of("Accept", "*/*")));

        assertThat(arrived.headers().get("ACCEPT")).isEqualTo("*/*");
    }

    private static NavigableMap<String, String> ignoringCase() {
        var map = new TreeMap<String, String>(CASE_INSENSITIVE_ORDER);
        map.put("Accept", "*/*");
        return map;
    }

    /** Shows no comparator, like the header maps of HTTP libraries. */
    static final class Headers extends AbstractMap<String, String> {
        private final Map<String, String> entries = ignoringCase();

        @Override
        public Set<Entry<String, String>> entrySet() {
            return entries.entrySet();
        }

        @Override
        public boolean containsKey(Object key) {
            return entries.containsKey(key);
        }
    }

    static final class WithDefault extends HashMap<String, String> {
        @Override
        public String get(Object key) {
            return getOrDefault(key, "none");
        }
    }
}
