package io.cdioutbox.internal.payload;

import static io.cdioutbox.DeadLetter.Reason.TYPE_NOT_OBSERVED;
import static io.cdioutbox.DeadLetter.Reason.UNKNOWN_TYPE;
import static io.cdioutbox.DeadLetter.Reason.UNREADABLE_PAYLOAD;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StrictReadingTest {
    private static final Codecs CODECS = Codecs.knowing();
    private static final AtomicBoolean INITIALIZED = new AtomicBoolean();

    static final class Unobserved {
        static {
            INITIALIZED.set(true);
        }
    }

    enum Size {
        SMALL
    }

    sealed interface Payment {}

    record Card(String last4) implements Payment {}

    record Order(
            int count,
            double weight,
            Size size,
            Instant at,
            Payment payment,
            Object extra,
            Set<String> tags,
            Map<Integer, String> notes,
            String note) {
        Order {
            if (note != null) {
                throw new IllegalArgumentException(note);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                " ",
                "secret",
                "{",
                "{\"count\":1",
                "{\"count\":1,",
                "{\"at\":\"secr",
                "{} secret",
                "{}{}",
                "1],[2",
                "1,2"
            })
    void textThatIsNotOneJsonValueIsHopeless(String text) {
        UnreadableEvent thrown = CODECS.unreadable(Order.class, text);

        assertThat(thrown.reason()).isEqualTo(UNREADABLE_PAYLOAD);
        assertThat(thrown.hopeless()).isTrue();
        assertThat(thrown).hasMessageNotContaining("secr");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "null",
                "[]",
                "{'added':'secret'}",
                "{'count':null}",
                "{'count':1.5}",
                "{'count':4294967296}",
                "{'count':1e999999999}",
                "{'count':'secret'}",
                "{'weight':9007199254740993}",
                "{'weight':1e400}",
                "{'size':'secret'}",
                "{'at':'secret'}",
                "{'payment':{'last4':'secret'}}",
                "{'payment':{'@type':'Cheque'}}",
                "{'payment':{'@type':'Card','cvc':'secret'}}",
                "{'payment':{'@type':'Card','@version':2}}",
                "{'extra':{'@type':'Long','@value':1,'more':'secret'}}",
                "{'tags':['secret','secret']}",
                "{'notes':{'secret':''}}",
                "{'notes':{'1':'secret','01':''}}",
                "{'note':'secret'}"
            })
    void whatAnotherVersionMightReadIsNeverParsedLossilyNorQuoted(String json) {
        UnreadableEvent thrown = CODECS.unreadable(Order.class, json.replace('\'', '"'));

        assertThat(thrown.reason()).isEqualTo(UNREADABLE_PAYLOAD);
        assertThat(thrown.hopeless()).isFalse();
        assertThat(thrown).hasMessageNotContaining("secret");
    }

    @Test
    void aPayloadNestedWithoutEndIsUnreadable() {
        String text = "{\"extra\":" + "[".repeat(200_000) + "]".repeat(200_000) + "}";

        assertThat(CODECS.unreadable(Order.class, text).reason()).isEqualTo(UNREADABLE_PAYLOAD);
    }

    @Test
    void aClassThatIsNotObservedIsNeverInitialized() {
        String name = Unobserved.class.getName();

        UnreadableEvent thrown = CODECS.unreadable(new Payload(name, 1, "{"), Payment.class);
        CODECS.unreadable(Order.class, "{\"payment\":{\"@type\":\"" + name + "\"}}");
        CODECS.unreadable(Order.class, "{\"extra\":{\"@type\":\"" + name + "\",\"@value\":{}}}");

        assertThat(thrown.reason()).isEqualTo(TYPE_NOT_OBSERVED);
        assertThat(thrown.hopeless()).isTrue();
        assertThat(INITIALIZED).isFalse();
    }

    @Test
    void anUnknownTypeWaitsForAnotherVersion() {
        UnreadableEvent thrown = CODECS.unreadable(new Payload("com.shop.Cheque\n", 1, "{}"), Payment.class);

        assertThat(thrown.reason()).isEqualTo(UNKNOWN_TYPE);
        assertThat(thrown.hopeless()).isFalse();
        assertThat(thrown).hasMessageContaining("'com.shop.Cheque?'").hasMessageContaining("aliases");
    }

    @Test
    void theExceptionKeepsTheClassNameThatStoredFailuresRecord() {
        assertThat(CODECS.unreadable(Order.class, "{").getClass().getName())
                .isEqualTo("io.cdioutbox.internal.payload.UnreadableEvent");
    }

    interface Notice {}

    record Posted(String text) implements Notice {}

    @Test
    void classesAreFoundWithoutTheContextClassLoader() {
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        thread.setContextClassLoader(ClassLoader.getPlatformClassLoader());
        try {
            assertThat(CODECS.deliver(new Posted("a"), Notice.class, Notice.class))
                    .isEqualTo(new Posted("a"));
        } finally {
            thread.setContextClassLoader(before);
        }
    }
}
