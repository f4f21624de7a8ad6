package io.cdioutbox.internal.payload;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ArrayListMultimap;
import jakarta.json.bind.adapter.JsonbAdapter;
import jakarta.json.bind.annotation.JsonbDateFormat;
import jakarta.json.bind.annotation.JsonbTransient;
import jakarta.json.bind.annotation.JsonbTypeAdapter;
import java.io.Serializable;
import java.time.LocalDate;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

/** A class whose state or identity is not in its stored fields arrives unchanged, or is refused. */
@SuppressWarnings({"serial", "UnusedMethod"})
public class UnstoredStateTest {
    private static final Codecs CODECS = Codecs.knowing();

    record Grouped(ArrayListMultimap<String, String> groups) {}

    public record DatedGroups(@JsonbDateFormat("yyyy-MM-dd") LocalDate day, ArrayListMultimap<String, String> groups) {}

    record AdaptedGroups(@JsonbTypeAdapter(AsMap.class) ArrayListMultimap<String, String> groups) {}

    record ForgottenGroups(
            @JsonbTypeAdapter(AsNothing.class) ArrayListMultimap<String, String> groups) {}

    static class AsMap implements JsonbAdapter<ArrayListMultimap<String, String>, Map<String, Collection<String>>> {
        @Override
        public Map<String, Collection<String>> adaptToJson(ArrayListMultimap<String, String> groups) {
            return groups.asMap();
        }

        @Override
        public ArrayListMultimap<String, String> adaptFromJson(Map<String, Collection<String>> stored) {
            ArrayListMultimap<String, String> groups = ArrayListMultimap.create();
            stored.forEach(groups::putAll);
            return groups;
        }
    }

    static class AsNothing extends AsMap {
        @Override
        public Map<String, Collection<String>> adaptToJson(ArrayListMultimap<String, String> groups) {
            return Map.of();
        }
    }

    @Test
    void aClassThatSerializesItsTransientFieldsItselfFailsTheDeployment() {
        assertThat(CODECS.problems(Grouped.class))
                .singleElement()
                .asString()
                .contains("Grouped.groups", "ArrayListMultimap", "transient", "JsonbAdapter");
        CODECS.assertRefused(new Grouped(groups()));
    }

    @Test
    void itArrivesThroughAnAdapterThatKeepsItAndThroughNothingElse() {
        CODECS.assertArrivesEqual(new AdaptedGroups(groups()));
        CODECS.assertRefused(new ForgottenGroups(groups())).withMessageContaining("does not come back unchanged");
        CODECS.assertRefused(new DatedGroups(LocalDate.EPOCH, groups()));
    }

    private static ArrayListMultimap<String, String> groups() {
        ArrayListMultimap<String, String> groups = ArrayListMultimap.create();
        groups.putAll("admins", List.of("ada", "bob"));
        return groups;
    }

    static final class Basket {
        String owner = "ada";
        transient List<String> items;
        transient int cachedHash;

        @Override
        public boolean equals(Object other) {
            return other instanceof Basket basket && owner.equals(basket.owner) && Objects.equals(items, basket.items);
        }

        @Override
        public int hashCode() {
            cachedHash = Objects.hash(owner, items);
            return cachedHash;
        }
    }

    @Test
    void aTransientFieldIsLeftOutUnlessEqualsCountsIt() {
        Basket basket = new Basket();
        basket.cachedHash = 7;
        CODECS.assertArrivesEqual(basket);

        basket.items = List.of("tea");
        CODECS.assertRefused(basket).withMessageContainingAll("Basket", "transient", "@JsonbTransient");
    }

    static final class Login implements Serializable {
        String user = "ada";

        @JsonbTransient
        transient String password;

        private Object writeReplace() {
            return user;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Login login && Objects.equals(password, login.password);
        }

        @Override
        public int hashCode() {
            return Objects.hashCode(password);
        }
    }

    @Test
    void aFieldThatIsMarkedJsonbTransientIsNotCheckedWithEquals() {
        Login login = new Login();
        login.password = "secret";

        assertThat(CODECS.deliver(login).password).isNull();
    }

    static final class Unsaved {
        Long id;
        transient String cache = "empty";

        @Override
        public boolean equals(Object other) {
            return other instanceof Unsaved unsaved && id != null && id.equals(unsaved.id);
        }

        @Override
        public int hashCode() {
            return 1;
        }
    }

    @Test
    void anEqualsThatFailsForAnotherReasonRefusesNothing() {
        assertThat(CODECS.deliver(new Unsaved()).id).isNull();
    }

    sealed interface Discount {}

    /** What Kotlin makes of {@code object None}. */
    public static final class None implements Discount {
        public static final None INSTANCE = new None();

        private None() {}
    }

    static final class Lazy implements Discount {
        private Lazy() {}

        private static final class Holder {
            static final Lazy INSTANCE = new Lazy();
        }
    }

    record Priced(None none, List<Discount> discounts) {}

    @Test
    void aSingletonIsStoredAsAnyEmptyObjectAndArrivesAsItself() {
        Priced event = new Priced(None.INSTANCE, List.of(None.INSTANCE, Lazy.Holder.INSTANCE));

        CODECS.assertArrivesEqual(event);
        assertThat(CODECS.deliver(None.INSTANCE)).isSameAs(None.INSTANCE);
        assertThat(CODECS.text(event))
                .isEqualTo("{\"none\":{\"@type\":\"None\"},\"discounts\":[{\"@type\":\"None\"},{\"@type\":\"Lazy\"}]}");
    }

    @Test
    void anotherInstanceDoesNotPassForTheSingleton() {
        CODECS.assertRefused(new Priced(new None(), null)).withMessageContaining("Priced.none");
    }

    public static final class Level {
        public static final Level HIGH = new Level();

        int rank = 1;
    }

    record Raised(Level level) {}

    public record DatedLevel(@JsonbDateFormat("yyyy-MM-dd") LocalDate day, Level level) {}

    @Test
    void aConstantWithStateAndNoEqualsIsRefusedAndItsOrdinarySiblingsAreNot() {
        CODECS.assertRefused(new Raised(Level.HIGH)).withMessageContainingAll("Raised.level", "enum", "equals");
        CODECS.assertRefused(new DatedLevel(LocalDate.EPOCH, Level.HIGH)).withMessageContaining("DatedLevel.level");
        assertThat(CODECS.deliver(new Raised(new Level())).level().rank).isOne();
    }

    static final class Amount {
        static final Amount ZERO = new Amount();

        long cents;

        @Override
        public boolean equals(Object other) {
            return other instanceof Amount amount && cents == amount.cents;
        }

        @Override
        public int hashCode() {
            return Long.hashCode(cents);
        }
    }

    @Test
    void aConstantWithEqualsArrivesEqual() {
        CODECS.assertArrivesEqual(Amount.ZERO);
    }

    static final class Symbol implements Serializable {
        private static final Map<String, Symbol> ALL = new ConcurrentHashMap<>();

        String name;

        private Object readResolve() {
            return ALL.computeIfAbsent(name, any -> this);
        }
    }

    @Test
    void aClassThatInternsItsInstancesAndHasNoEqualsFailsTheDeployment() {
        assertThat(CODECS.problems(Symbol.class)).singleElement().asString().contains("readResolve", "equals");
    }
}
