package io.cdioutbox.internal.aggregate;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.AggregateRoot;
import java.io.ByteArrayInputStream;
import java.io.ObjectInputStream;
import java.util.Base64;
import org.junit.jupiter.api.Test;

/** A detached entity may outlive an upgrade, for instance in an HTTP session. */
class SerializedEntityTest {
    private static final String ORDER_OF_RELEASE_1_0_0 = """
            rO0ABXNyADppby5jZGlvdXRib3guaW50ZXJuYWwuYWdncmVnYXRlLlNlcmlhbGl6ZWRFbnRpdHlUZXN0JE9yZGVyAAAAAAAAAAEC
            AAB4cgAaaW8uY2Rpb3V0Ym94LkFnZ3JlZ2F0ZVJvb3QAAAAAAAAAAQMAAHhwc3IAKWlvLmNkaW91dGJveC5pbnRlcm5hbC5hZ2dy
            ZWdhdGUuU2xvdCRIZWxkAAAAAAAAAAECAAJMAAZldmVudHN0ABNMamF2YS91dGlsL1RyZWVTZXQ7TAAFb3duZXJ0ABJMamF2YS9s
            YW5nL09iamVjdDt4cHNyABFqYXZhLnV0aWwuVHJlZVNldN2YUJOV7YdbAwAAeHBwdwQAAAACc3IAK2lvLmNkaW91dGJveC5pbnRl
            cm5hbC5hZ2dyZWdhdGUuUmFpc2VkRXZlbnQAAAAAAAAAAQIAAkwABnNvdXJjZXEAfgAFTAAFc3RhdGV0ADNMaW8vY2Rpb3V0Ym94
            L2ludGVybmFsL2FnZ3JlZ2F0ZS9SYWlzZWRFdmVudCRTdGF0ZTt4cHQABnBsYWNlZH5yADFpby5jZGlvdXRib3guaW50ZXJuYWwu
            YWdncmVnYXRlLlJhaXNlZEV2ZW50JFN0YXRlAAAAAAAAAAASAAB4cgAOamF2YS5sYW5nLkVudW0AAAAAAAAAABIAAHhwdAAERlJF
            RXNxAH4ACXQABHBhaWRxAH4AD3hxAH4AAng=
            """;

    static class Order extends AggregateRoot {
        private static final long serialVersionUID = 1L;

        void ship() {
            raise("shipped");
        }
    }

    @Test
    void anEntityThatAnEarlierReleaseSerializedKeepsItsEvents() throws Exception {
        byte[] bytes = Base64.getMimeDecoder().decode(ORDER_OF_RELEASE_1_0_0);
        try (var in = new ObjectInputStream(new ByteArrayInputStream(bytes))) {
            var order = (Order) in.readObject();
            order.ship();

            assertThat(EventsField.take(order))
                    .extracting(raised -> raised.eventOf(order))
                    .containsExactly("placed", "paid", "shipped");
        }
    }
}
