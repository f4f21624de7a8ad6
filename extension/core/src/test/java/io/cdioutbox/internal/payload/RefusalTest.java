package io.cdioutbox.internal.payload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.cdioutbox.EventType;
import io.cdioutbox.internal.payload.type.PayloadLimits;
import jakarta.enterprise.util.TypeLiteral;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.io.InputStream;
import java.lang.reflect.Type;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EventObject;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.eclipse.persistence.indirection.IndirectList;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;
import org.hibernate.collection.spi.PersistentBag;
import org.junit.jupiter.api.Test;

class RefusalTest {
    private static final Codecs CODECS = Codecs.knowing();

    interface Open {}

    record Line(String sku) {}

    record Unstorable(Open open, List<Map<String, Open>> nested, Supplier<String> lambda, InputStream stream) {}

    @Test
    void deploymentListsEveryUnstorableMember() {
        assertThat(CODECS.problems(Unstorable.class))
                .satisfiesExactly(
                        open -> assertThat(open).contains("Unstorable.open", "Make it sealed"),
                        nested -> assertThat(nested).contains("Unstorable.nested", "Make it sealed"),
                        lambda -> assertThat(lambda).contains("Unstorable.lambda", "Supplier"),
                        stream -> assertThat(stream).contains("Unstorable.stream", "JsonbAdapter"));
    }

    @Test
    void observingObjectOrAJdkTypeFailsTheDeployment() {
        Type list = new TypeLiteral<List<Line>>() {}.getType();

        assertThat(CODECS.problems(Object.class, String.class, list, Object[].class, Open.class))
                .hasSize(4)
                .allMatch(problem -> problem.contains("cannot observe Object or a JDK type"));
    }

    sealed interface Signal {}

    static final class Clicked extends EventObject implements Signal {
        Clicked() {
            super("source");
        }
    }

    @SuppressWarnings("ClassCanBeStatic")
    final class Inner implements Signal {}

    record Growing<T>(Growing<List<T>> next) implements Signal {}

    static final class Woven implements Signal {
        Object _persistence_fetchGroup;
    }

    static final class Derived implements Signal {
        final transient int length;

        Derived(String text) {
            length = text.length();
        }
    }

    @Test
    void deploymentLooksAtEveryPermittedSubtype() {
        assertThat(String.join("\n", CODECS.problems(Signal.class)))
                .contains("state is hidden in java.util.EventObject", "inner class", "nest without end")
                .contains("loads lazily", "final transient field length");
    }

    static class Customer {
        List<Customer> friends = new ArrayList<>();
    }

    static class Vip extends Customer {}

    record Greeted(Customer customer) {}

    @Test
    void aSubclassThatItsMemberWouldLoseIsRefused() {
        CODECS.assertRefused(new Greeted(new Vip())).withMessageContainingAll("Greeted.customer", "Vip", "sealed");
    }

    @Test
    void aCycleIsRefusedAndASharedObjectIsNot() {
        Customer customer = new Customer();
        Customer friend = new Customer();
        customer.friends.addAll(List.of(friend, friend));
        assertThat(CODECS.deliver(customer).friends).hasSize(2);

        friend.friends.add(customer);
        CODECS.assertRefused(customer).withMessageContainingAll("Customer.friends", "cycle");
    }

    record Chain(Chain next) {
        static Chain of(int length) {
            Chain chain = null;
            for (int i = 0; i < length; i++) {
                chain = new Chain(chain);
            }
            return chain;
        }
    }

    @Test
    void nestingArrivesUpToItsLimitAndIsRefusedBeyond() {
        CODECS.assertArrivesEqual(Chain.of(PayloadLimits.MAX_DEPTH));
        CODECS.assertRefused(Chain.of(100_000)).withMessageContainingAll("Chain.next", "levels deep");
    }

    record Loose(Object value) {}

    @Test
    void anObjectMemberRefusesWhatItCouldNotName() {
        CODECS.assertRefused(new Loose(List.of(new Line("secret"))))
                .withMessageContainingAll("Loose.value", "Line", "Declare the exact type")
                .withMessageNotContaining("secret");
        CODECS.assertRefused(new Loose(new Locale("not a language"))).withMessageContaining("Locale");
        CODECS.assertRefused(new Loose(BigInteger.ONE.shiftLeft(1 << 24))).withMessageContaining("digits");
    }

    @Entity
    public static class Account {
        @Id
        Long id;
    }

    record Opened(Account account) {}

    @Test
    void aHibernateProxyIsRefusedAsAMemberAndAsAnEvent() {
        try (SessionFactory factory = new Configuration()
                        .addAnnotatedClass(Account.class)
                        .setProperty("hibernate.dialect", "org.hibernate.dialect.H2Dialect")
                        .setProperty("hibernate.boot.allow_jdbc_metadata_access", "false")
                        .buildSessionFactory();
                Session session = factory.openSession()) {
            Account proxy = session.getReference(Account.class, 7L);

            CODECS.assertRefused(new Opened(proxy)).withMessageContainingAll("Opened.account", "JPA proxy");
            CODECS.assertRefused(proxy).withMessageContaining("JPA proxy");
        }
    }

    record Tagged(List<?> tags, SortedSet<String> sorted) {}

    @Test
    void lazyCollectionsOfHibernateAndEclipseLinkAreRefused() {
        CODECS.assertRefused(new Tagged(new PersistentBag<>(), null)).withMessageContainingAll("Tagged.tags", "lazy");
        CODECS.assertRefused(new Tagged(new IndirectList<>(), null)).withMessageContainingAll("Tagged.tags", "lazy");
    }

    @Test
    void aSortedSetWithAComparatorIsRefused() {
        CODECS.assertRefused(new Tagged(null, new TreeSet<>(String.CASE_INSENSITIVE_ORDER)))
                .withMessageContainingAll("Tagged.sorted", "compare");
    }

    record Priced(long cents) {
        Priced {
            cents *= 100;
        }
    }

    @Test
    void aConstructorThatWouldChangeTheEventAgainIsRefused() {
        CODECS.assertRefused(new Priced(5)).withMessageContainingAll("Priced.cents", "factory method");
    }

    @EventType(name = "undiscovered")
    record Undiscovered() implements Open {}

    @Test
    void aNameThatAFreshNodeCouldNotResolveIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> CODECS.fire(new Undiscovered(), Open.class, Open.class))
                .withMessageContainingAll("'undiscovered'", "just started");
        assertThat(Codecs.knowing(Undiscovered.class).deliver(new Undiscovered(), Open.class, Open.class))
                .isEqualTo(new Undiscovered());
    }

    @Test
    void aLambdaOrAnAnonymousEventIsRefused() {
        Runnable lambda = () -> {};

        CODECS.assertRefused(lambda).withMessageContaining("lambda");
        CODECS.assertRefused(new Open() {}).withMessageContaining("anonymous");
    }

    record Box<T>(T content) {}

    @Test
    void aHandlerThatDoesNotKnowTheTypeArgumentIsRefusedWhatItWouldMisread() {
        Type wildcard = new TypeLiteral<Box<?>>() {}.getType();
        Type ofLine = new TypeLiteral<Box<Line>>() {}.getType();
        Type ofString = new TypeLiteral<Box<String>>() {}.getType();

        assertThat(CODECS.deliver(new Box<>("a"), ofString, wildcard)).isEqualTo(new Box<>("a"));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> CODECS.fire(new Box<>(new Line("a")), ofLine, wildcard))
                .withMessageContainingAll("Box.content", "same type arguments");
    }

    @Test
    void theSizeLimitCountsUtf8BytesExactly() {
        Line event = new Line("a\u00e9\u20ac\ud83d\ude00\ud83d\n".repeat(1000));
        int size = CODECS.text(event).getBytes(UTF_8).length;

        limitedTo(size).assertArrivesEqual(event);
        limitedTo(size - 1).assertRefused(event).withMessageContainingAll("is " + size, "is " + (size - 1));
    }

    @Test
    void nineMegabytesArriveAndSeventyAreRefused() {
        CODECS.assertArrivesEqual(new Line("x".repeat(9_000_000)));

        CODECS.assertRefused(new Line("x".repeat(70_000_000))).withMessageContainingAll("70000000", "10485760");
        CODECS.assertRefused(new Loose(new byte[70_000_000])).withMessageContainingAll("93333333", "10485760");
    }

    @Test
    void anEventWithoutEndIsRefusedWithoutBeingWalked() {
        List<?> terabytes = Collections.nCopies(Integer.MAX_VALUE, "x".repeat(1000));

        CODECS.assertRefused(new Loose(terabytes)).withMessageContaining("at least");
    }

    @Test
    void aRaisedLimitIsReadableToo() {
        limitedTo(20_000_000).assertArrivesEqual(new Line("x".repeat(16_000_000)));
    }

    private static Codecs limitedTo(long bytes) {
        return Codecs.of(new EventCodec.Options(null, null, List.of(), Set.of(), bytes));
    }
}
