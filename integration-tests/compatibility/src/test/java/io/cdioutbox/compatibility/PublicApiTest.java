package io.cdioutbox.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.compatibility.PublicApi.Break;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import javassist.bytecode.AccessFlag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class PublicApiTest {

    @ParameterizedTest
    @MethodSource("io.cdioutbox.compatibility.Release#all")
    void theChangelogListsEveryBreakSince(Release release) throws IOException {
        var changelog = Files.readString(Path.of("../../CHANGELOG.md"));

        var unlisted = PublicApi.breaks(Files.readAllBytes(release.api()), PublicApi.ofThisBuild()).stream()
                .filter(found -> !found.isListedIn(changelog, release));

        assertThat(unlisted)
                .as(
                        "Breaks of the API of %s. Undo each, or give its `name` and its upgrade step under"
                                + " \"### Breaking changes\" in CHANGELOG.md",
                        release)
                .isEmpty();
    }

    @Test
    void whatIsRemovedFromAnyJarIsABreak() throws IOException {
        var after = without(
                "RedisLeases", "Outbox.pause", "OutboxNode.fire", "Failure.<init>", "OperatorAction$Kind.RETRY");

        assertThat(PublicApi.breaks(PublicApi.ofThisBuild(), after))
                .containsExactlyInAnyOrder(
                        new Break("RedisLeases", "CLASS_REMOVED"),
                        new Break("Outbox.pause", "METHOD_REMOVED"),
                        new Break("OutboxNode.fire", "METHOD_REMOVED"),
                        new Break("new Failure", "CONSTRUCTOR_REMOVED"),
                        new Break("OperatorAction.Kind.RETRY", "FIELD_REMOVED"));
    }

    @Test
    void ofAllAdditionsOnlyAMethodThatUsersMustImplementIsABreak() throws IOException {
        var before = without(
                "OutboxClock.now", "Durable.queue", "Failure.trace", "DeadLetter$Reason.SET_ASIDE", "RedisLeases");

        assertThat(PublicApi.breaks(before, PublicApi.ofThisBuild()))
                .extracting(Break::name)
                .containsExactly("OutboxClock.now");
    }

    @Test
    void aBreakIsListedOnlyByItsWholeNameAmongTheBreakingChangesOfALaterRelease() {
        var changelog = """
                ## 2.0.0

                ### Breaking changes

                - `Outbox.pause(String)` and `Filter.queues` are gone.

                ### Fixes

                - `Outbox.resume` is faster.

                ## 1.0.0

                ### Breaking changes

                - `Outbox.health` is gone.
                """;

        assertThat(new String[] {"Outbox.pause", "Filter.queues", "Filter.queue", "Outbox.resume", "Outbox.health"})
                .filteredOn(name -> new Break(name, "METHOD_REMOVED").isListedIn(changelog, new Release("1.0.0")))
                .containsExactly("Outbox.pause", "Filter.queues");
    }

    /** This build's API, less these classes and members. */
    private static byte[] without(String... names) throws IOException {
        var gone = Set.of(names);
        return PublicApi.ofThisBuild(type -> {
            var name = type.getName().substring(type.getName().lastIndexOf('.') + 1);
            if (gone.contains(name)) {
                type.setAccessFlags(AccessFlag.setPackage(type.getAccessFlags()));
            }
            type.getMethods().removeIf(method -> gone.contains(name + "." + method.getName()));
            type.getFields().removeIf(field -> gone.contains(name + "." + field.getName()));
        });
    }
}
