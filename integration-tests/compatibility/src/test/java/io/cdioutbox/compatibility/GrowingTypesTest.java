package io.cdioutbox.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.ProvidedByOutbox;
import io.cdioutbox.compatibility.PublicApi.Break;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.TreeMap;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which changes the API check allows to types with and without {@link ProvidedByOutbox}. */
class GrowingTypesTest {
    private static final String VIEW = "@ProvidedByOutbox record View(List<String> ids, long count) {}";
    private static final String PLAIN = "record View(List<String> ids, long count) {}";
    private static final String GROWN = "@ProvidedByOutbox record View(List<String> ids, long count, int added) {}";

    @TempDir
    Path temporary;

    @Test
    void aMarkedRecordMayGainComponentsAtItsEnd() throws IOException {
        assertThat(breaks(VIEW, GROWN)).isEmpty();
    }

    @Test
    void aMarkedRecordMayNotGainAComponentElsewhere() throws IOException {
        assertThat(breaks(VIEW, "@ProvidedByOutbox record View(List<String> ids, long added, long count) {}"))
                .containsOnly("new Api.View");
    }

    @Test
    void aMarkedRecordMayNotLoseOrChangeAnAccessor() throws IOException {
        assertThat(breaks(VIEW, "@ProvidedByOutbox record View(List<String> ids) {}"))
                .containsOnly("Api.View.count", "new Api.View");
        assertThat(breaks(VIEW, GROWN.replace("long count", "int count")))
                .containsOnly("Api.View.count", "new Api.View");
        assertThat(breaks(VIEW, GROWN.replace("<String>", "<Long>"))).containsOnly("Api.View.ids");
    }

    @Test
    void aMarkedRecordThatGrowsKeepsItsOtherConstructors() throws IOException {
        assertThat(breaks(VIEW.replace("{}", "{ public View() { this(List.of(), 0); } }"), GROWN))
                .containsOnly("new Api.View");
    }

    @Test
    void noOtherRecordMayGrowEvenIfItKeepsItsOldConstructor() throws IOException {
        assertThat(breaks(PLAIN, """
                record View(List<String> ids, long count, int added) {
                    public View(List<String> ids, long count) { this(ids, count, 0); }
                }""")).containsOnly("new Api.View");
    }

    @Test
    void aNewMarkCountsOnlyAgainstAReleaseThatMarkedNothing() throws IOException {
        var other = "@ProvidedByOutbox interface Other {}";

        assertThat(breaks(PLAIN, GROWN)).isEmpty();
        assertThat(breaks(PLAIN + other, GROWN + other)).containsOnly("new Api.View");
    }

    @Test
    void onlyAMarkedInterfaceMayGainAnAbstractMethod() throws IOException {
        var source = """
                @ProvidedByOutbox interface Ours { %1$s }
                @ProvidedByOutbox interface OurSubtype extends Ours {}
                interface Theirs { %1$s }""";

        assertThat(breaks(source.formatted(""), source.formatted("void added();")))
                .containsOnly("Api.Theirs.added");
    }

    @Test
    void aMarkedInterfaceMayNotLoseOrChangeAMethod() throws IOException {
        assertThat(breaks(
                        "@ProvidedByOutbox interface Ours { void stop(); int count(); void pause(String queue); }",
                        "@ProvidedByOutbox interface Ours { long count(); void pause(int queue); }"))
                .containsOnly("Api.Ours.stop", "Api.Ours.count", "Api.Ours.pause");
    }

    private List<String> breaks(String before, String after) throws IOException {
        return PublicApi.breaks(compile(before), compile(after)).stream()
                .map(Break::name)
                .toList();
    }

    /** The API of these types, as members of an interface {@code Api}. */
    private byte[] compile(String types) throws IOException {
        var directory = Files.createTempDirectory(temporary, "api");
        var source = Files.writeString(directory.resolve("Api.java"), """
                import io.cdioutbox.ProvidedByOutbox;
                import java.util.List;
                public interface Api { %s }""".formatted(types));
        int status = ToolProvider.findFirst("javac")
                .orElseThrow()
                .run(System.out, System.err, "-proc:none", "--release", "17", source.toString());
        assertThat(status).as("javac's status for %s", types).isZero();

        var classFiles = new TreeMap<String, byte[]>();
        try (var files = Files.newDirectoryStream(directory, "*.class")) {
            for (var file : files) {
                classFiles.put(file.getFileName().toString(), Files.readAllBytes(file));
            }
        }
        return PublicApi.of(classFiles, type -> {});
    }
}
