package io.cdioutbox.internal.payload;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.spi.EventSerializer;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Produces;
import jakarta.json.bind.JsonbConfig;
import jakarta.json.bind.adapter.JsonbAdapter;
import jakarta.json.bind.annotation.JsonbCreator;
import jakarta.json.bind.annotation.JsonbDateFormat;
import jakarta.json.bind.annotation.JsonbProperty;
import jakarta.json.bind.annotation.JsonbPropertyOrder;
import jakarta.json.bind.annotation.JsonbSubtype;
import jakarta.json.bind.annotation.JsonbTransient;
import jakarta.json.bind.annotation.JsonbTypeAdapter;
import jakarta.json.bind.annotation.JsonbTypeInfo;
import jakarta.json.bind.serializer.DeserializationContext;
import jakarta.json.bind.serializer.JsonbDeserializer;
import jakarta.json.bind.serializer.JsonbSerializer;
import jakarta.json.bind.serializer.SerializationContext;
import jakarta.json.stream.JsonGenerator;
import jakarta.json.stream.JsonParser;
import java.lang.reflect.Type;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The adapter of docs/events.md is here. The classes that JSON-B itself reads are public, as it demands. */
public class CustomizationTest {
    private static final Codecs CODECS = Codecs.knowing();

    public static class PathAdapter implements JsonbAdapter<Path, String> {
        @Override
        public String adaptToJson(Path path) {
            return path.toString();
        }

        @Override
        public Path adaptFromJson(String text) {
            return Path.of(text);
        }
    }

    record Uploaded(@JsonbTypeAdapter(PathAdapter.class) Path file) {}

    @ApplicationScoped
    static class JsonSetup {
        @Produces
        JsonbConfig config() {
            return new JsonbConfig().withAdapters(new PathAdapter());
        }
    }

    record Archived(List<Path> files) {}

    @Test
    void anAdapterOnAMemberOrInTheConfigCarriesAForeignType() {
        CODECS.assertArrivesEqual(new Uploaded(Path.of("a.txt")));
        assertThat(CODECS.problems(Archived.class)).hasSize(1);
        Codecs.configured(new JsonSetup().config()).assertArrivesEqual(new Archived(List.of(Path.of("a.txt"))));
    }

    static class Shouting implements JsonbAdapter<String, String> {
        @Override
        public String adaptToJson(String text) {
            return text.toUpperCase(Locale.ROOT);
        }

        @Override
        public String adaptFromJson(String text) {
            return text;
        }
    }

    record Said(@JsonbTypeAdapter(Shouting.class) String text) {}

    @Test
    void anAdapterThatLosesSomethingIsRefused() {
        CODECS.assertArrivesEqual(new Said("HELLO"));
        CODECS.assertRefused(new Said("hello")).withMessageContainingAll("Said.text", "Shouting");
    }

    interface Secured {
        @JsonbTransient
        String password();
    }

    @JsonbPropertyOrder("last")
    record Renamed(@JsonbProperty("first_name") String first, String password, String last) implements Secured {}

    @Test
    void namesOrderAndTransienceAreRespected() {
        Renamed event = new Renamed("a", "secret", "b");

        assertThat(CODECS.text(event)).isEqualTo("{\"last\":\"b\",\"first_name\":\"a\"}");
        assertThat(CODECS.deliver(event)).isEqualTo(new Renamed("a", null, "b"));
    }

    @SuppressWarnings("ArrayRecordComponent")
    public record Booked(@JsonbDateFormat("dd.MM.yyyy") LocalDate day, byte[] ticket, String note) {}

    @Test
    void aFormatGoesThroughJsonb() {
        Booked event = new Booked(LocalDate.of(2027, 1, 2), new byte[] {1}, "\0\ud83d");

        assertThat(CODECS.text(event)).contains("\"02.01.2027\"");
        assertThat(CODECS.deliver(event)).usingRecursiveComparison().isEqualTo(event);
    }

    record Due(@JsonbDateFormat("dd.MM.yyyy") LocalDate day) {}

    public record Twofold(@JsonbDateFormat("dd.MM.yyyy") LocalDate day) {
        public Twofold(String day) {
            this(LocalDate.parse(day));
        }
    }

    @Test
    void aRecordThatNeedsJsonbButIsUnsupportedByItFailsTheDeployment() {
        assertThat(CODECS.problems(Due.class, Twofold.class))
                .hasSize(2)
                .allMatch(problem -> problem.contains("Make it public, with one constructor"));
    }

    public static class Stamped {
        @JsonbDateFormat("yyyy-MM-dd HH:mm")
        private LocalDateTime at;

        private Stamped next;

        static Stamped at(String time) {
            Stamped stamped = new Stamped();
            stamped.at = LocalDateTime.parse(time);
            return stamped;
        }
    }

    @Test
    void whatJsonbWouldLoseIsRefused() {
        assertThat(CODECS.deliver(Stamped.at("2027-01-02T03:04")).at).isEqualTo("2027-01-02T03:04");
        CODECS.assertRefused(Stamped.at("2027-01-02T03:04:05")).withMessageContaining("Stamped.at");
    }

    @Test
    void cyclesDepthAndSizeAreRefusedInJsonbToo() {
        Stamped cycle = new Stamped();
        cycle.next = cycle;
        Stamped chain = new Stamped();
        for (int i = 0; i < 50_000; i++) {
            Stamped outer = new Stamped();
            outer.next = chain;
            chain = outer;
        }

        CODECS.assertRefused(cycle).withMessageContaining("cycle");
        CODECS.assertRefused(chain).withMessageContaining("cannot be stored");
        CODECS.assertRefused(new Booked(null, null, "x".repeat(20_000_000))).withMessageContaining("10485760");
    }

    @Test
    void jsonbDropsNoUnknownMemberAndQuotesNoValue() {
        assertThat(CODECS.read(Stamped.class, "{}").at).isNull();
        assertThat(CODECS.unreadable(Stamped.class, "{\"next\":{\"added\":1}}")).hasMessageContaining("lacks");
        assertThat(CODECS.unreadable(Stamped.class, "{\"at\":\"secret\"}")).hasMessageNotContaining("secret");
    }

    public static final class Created {
        private final String name;
        private final transient int length;

        @JsonbCreator
        public Created(@JsonbProperty("name") String name) {
            this.name = name;
            this.length = name.length();
        }
    }

    @Test
    void aCreatorIsCalledAndMayDeriveTransientState() {
        Created arrived = CODECS.deliver(new Created("tea"));

        assertThat(arrived.name).isEqualTo("tea");
        assertThat(arrived.length).isEqualTo(3);
    }

    @JsonbTypeInfo(key = "kind", value = @JsonbSubtype(alias = "dog", type = Dog.class))
    public interface Animal {}

    public record Dog(String name) implements Animal {}

    record Adopted(List<Animal> animals) {}

    @Test
    void typeInfoCarriesAnOpenInterface() {
        Adopted event = new Adopted(List.of(new Dog("Rex")));

        assertThat(CODECS.text(event)).isEqualTo("{\"animals\":[{\"kind\":\"dog\",\"name\":\"Rex\"}]}");
        CODECS.assertArrivesEqual(event);
        assertThat(CODECS.deliver(new Dog("Rex"), Animal.class, Animal.class)).isEqualTo(new Dog("Rex"));
    }

    public record Sku(String code) {}

    public static class SkuText implements JsonbSerializer<Sku>, JsonbDeserializer<Sku> {
        @Override
        public void serialize(Sku sku, JsonGenerator generator, SerializationContext context) {
            generator.write("sku:" + sku.code());
        }

        @Override
        public Sku deserialize(JsonParser parser, DeserializationContext context, Type type) {
            return new Sku(parser.getString().substring("sku:".length()));
        }
    }

    record Stocked(Sku sku) {}

    @Test
    void serializersOfTheConfigAreUsedAndVerified() {
        Codecs codecs = Codecs.configured(
                new JsonbConfig().withSerializers(new SkuText()).withDeserializers(new SkuText()));

        assertThat(codecs.text(new Stocked(new Sku("tea")))).isEqualTo("{\"sku\":\"sku:tea\"}");
        codecs.assertArrivesEqual(new Stocked(new Sku("tea")));
        codecs.assertRefused(new Stocked(new Sku(null))).withMessageContaining("Sku.code");
    }

    static class Trimming implements EventSerializer {
        @Override
        public String serialize(Object event, Type type) {
            return ((Sku) event).code().trim();
        }

        @Override
        public Object deserialize(String payload, Type type) {
            return new Sku(payload);
        }
    }

    @Test
    void anOwnSerializerReplacesJsonButNotThePromises() {
        Codecs codecs = Codecs.of(new EventCodec.Options(new Trimming(), null, List.of(), Set.of(), 5));

        assertThat(codecs.text(new Sku("tea"))).isEqualTo("tea");
        codecs.assertArrivesEqual(new Sku("tea"));
        codecs.assertRefused(new Sku(" tea")).withMessageContainingAll("Sku.code", "EventSerializer");
        codecs.assertRefused(new Sku("\u20ac\u20ac")).withMessageContainingAll("is 6 bytes", "is 5 bytes");
        assertThat(codecs.problems(Archived.class)).isEmpty();
        assertThat(codecs.unreadable(new Payload(Sku.class.getName(), 1, "tea"), Archived.class)
                        .hopeless())
                .isTrue();
    }
}
