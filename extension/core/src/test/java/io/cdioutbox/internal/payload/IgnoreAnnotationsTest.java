package io.cdioutbox.internal.payload;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JacksonAnnotationsInside;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonIgnoreType;
import com.fasterxml.jackson.annotation.JsonIncludeProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.gson.annotations.Expose;
import jakarta.json.bind.annotation.JsonbDateFormat;
import jakarta.json.bind.annotation.JsonbProperty;
import jakarta.json.bind.annotation.JsonbTransient;
import jakarta.persistence.Transient;
import jakarta.xml.bind.annotation.XmlTransient;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A member that another library leaves out is not stored until its author has said what the outbox should do. */
public class IgnoreAnnotationsTest {
    private static final Codecs CODECS = Codecs.knowing();
    private static final String STORED_BEFORE = "{\"user\":\"ada\",\"password\":\"secret\"}";

    public record Ignored(String user, @JsonIgnore String password) {}

    record Nested(List<Ignored> accounts) {}

    public record InJsonb(@JsonbDateFormat("yyyy-MM-dd") LocalDate day, List<Ignored> accounts) {}

    record WriteOnly(
            @JsonProperty(access = JsonProperty.Access.WRITE_ONLY)
            String password) {}

    @JsonIgnoreProperties("pw")
    record Listed(String user, @JsonProperty("pw") String password) {}

    @JsonIncludeProperties("user")
    record Unlisted(String user, String password) {}

    record Account(String user, String password) {}

    record ListedOnMember(@JsonIgnoreProperties("password") List<Account> accounts) {}

    @JsonIgnoreType
    record Secret(String text) {}

    record OfIgnoredType(Secret password) {}

    @Retention(RetentionPolicy.RUNTIME)
    @JacksonAnnotationsInside
    @JsonIgnore
    @interface Sensitive {}

    record Bundled(@Sensitive String password) {}

    record ForGson(@Expose(serialize = false) String password) {}

    record ForJaxb(@XmlTransient String password) {}

    record ForJpa(@Transient String password) {}

    static class User {
        String password;
    }

    static class OnGetterOfSubclass extends User {
        @JsonIgnore
        String getPassword() {
            return password;
        }
    }

    @ParameterizedTest
    @ValueSource(
            classes = {
                Ignored.class,
                Nested.class,
                InJsonb.class,
                WriteOnly.class,
                Listed.class,
                Unlisted.class,
                ListedOnMember.class,
                OfIgnoredType.class,
                Bundled.class,
                ForGson.class,
                ForJaxb.class,
                ForJpa.class,
                OnGetterOfSubclass.class
            })
    void itFailsTheDeploymentWithBothRemedies(Class<?> event) {
        assertThat(CODECS.problems(event))
                .singleElement()
                .asString()
                .contains(
                        event.getName(), ".password", "@JsonbTransient to leave it out", "@JsonbProperty to store it");
    }

    @Test
    void aClassThatTheDeploymentDidNotSeeIsRefusedAtFireAndItsRowsAreStillRead() {
        CODECS.assertRefused(new Ignored("ada", "secret"))
                .withMessageContainingAll("Ignored.password", "@JsonIgnore")
                .withMessageNotContaining("secret");
        assertThat(CODECS.read(Ignored.class, STORED_BEFORE)).isEqualTo(new Ignored("ada", "secret"));
    }

    @JsonIgnoreProperties(value = "c", allowGetters = true, ignoreUnknown = true)
    record NotIgnored(
            @JsonIgnore(false) String a,
            @Expose @JsonProperty("other") String b,
            String c) {
        @JsonIgnore
        boolean isEmpty() {
            return a.isEmpty();
        }
    }

    @Test
    void anAnnotationThatLeavesNoFieldOutRefusesNothing() {
        CODECS.assertArrivesEqual(new NotIgnored("a", "b", "c"));
    }

    public record Kept(
            String user, @JsonIgnore @JsonbProperty String password) {}

    @Test
    void jsonbPropertyStoresTheMember() {
        CODECS.assertArrivesEqual(new Kept("ada", "secret"));
        assertThat(CODECS.text(new Kept("ada", "secret"))).isEqualTo(STORED_BEFORE);
    }

    public record LeftOut(
            String user, @JsonIgnore @JsonbTransient String password) {}

    @Test
    void jsonbTransientLeavesTheMemberOutOfNewRowsAndOfWhatOldOnesDeliver() {
        assertThat(CODECS.problems(LeftOut.class)).isEmpty();
        assertThat(CODECS.text(new LeftOut("ada", "secret"))).isEqualTo("{\"user\":\"ada\"}");
        assertThat(CODECS.read(LeftOut.class, STORED_BEFORE)).isEqualTo(new LeftOut("ada", null));
    }

    public static class Person {
        String user;

        @JsonIgnore
        @JsonbTransient
        String password;
    }

    public record LeftOutInJsonb(
            @JsonbDateFormat("yyyy-MM-dd") LocalDate day, List<Person> members) {}

    @Test
    void jsonbTransientAlsoLeavesItOutWhereJsonbReadsTheRow() {
        var stored = "{\"day\":null,\"members\":[" + STORED_BEFORE + "]}";

        Person member = CODECS.read(LeftOutInJsonb.class, stored).members().get(0);

        assertThat(member.user).isEqualTo("ada");
        assertThat(member.password).isNull();
        assertThat(CODECS.unreadable(LeftOutInJsonb.class, stored.replace("password", "pin")))
                .hasMessageContaining("lacks");
    }

    public record BothInJsonb(@JsonbDateFormat("yyyy-MM-dd") LocalDate day, Kept kept, LeftOut leftOut) {}

    @Test
    void bothRemediesWorkOnRecordsThatJsonbWrites() {
        var arrived = new BothInJsonb(null, new Kept("ada", "secret"), new LeftOut("ada", null));
        var stored = "{\"day\":null,\"kept\":" + STORED_BEFORE + ",\"leftOut\":" + STORED_BEFORE + "}";

        assertThat(CODECS.deliver(new BothInJsonb(null, arrived.kept(), new LeftOut("ada", "secret"))))
                .isEqualTo(arrived);
        assertThat(CODECS.read(BothInJsonb.class, stored).kept()).isEqualTo(arrived.kept());
        assertThat(CODECS.read(BothInJsonb.class, stored).leftOut().user()).isEqualTo("ada");
    }
}
