package io.cdioutbox.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Follows each relative link of the manual to its file and heading. It leaves links to other sites alone. */
class LinksTest {
    private static final Path ROOT = Path.of("../..");
    private static final Pattern CODE_BLOCK = Pattern.compile("(?ms)^ *```.*?^ *```");
    private static final Pattern CODE_SPAN = Pattern.compile("`[^`]*`");
    private static final Pattern LINK = Pattern.compile("]\\(([^)\\s]+)[^)]*\\)");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ +(.+)$");

    static List<Path> pages() throws IOException {
        try (var docs = Files.walk(ROOT.resolve("docs"))) {
            return Stream.concat(Stream.of("README.md", "CHANGELOG.md").map(ROOT::resolve), docs.sorted())
                    .filter(file -> file.toString().endsWith(".md"))
                    .toList();
        }
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyRelativeLinkResolves(Path page) throws IOException {
        assertThat(brokenLinks(page)).as("Broken links in %s", page).isEmpty();
    }

    @Test
    void aLinkIsBrokenIfItsFileOrItsHeadingIsMissing(@TempDir Path directory) throws IOException {
        Files.writeString(directory.resolve("other.md"), "# The `dead_at` column, in JSON-B\n## Twice\n## Twice\n");
        var page = Files.writeString(directory.resolve("page.md"), """
                # Top

                [a](#top) [b](other.md#the-dead_at-column-in-json-b) [c](other.md#twice-1) [d](https://example.com/x)
                ![e](gone.png) [f](other.md#top) [g](#comment) `[h](code.md)`

                ```sh
                # Comment
                [i](code.md)
                ```
                """);

        assertThat(brokenLinks(page)).containsExactly("gone.png", "other.md#top", "#comment");
    }

    private static List<String> brokenLinks(Path page) throws IOException {
        var broken = new ArrayList<String>();
        var links = LINK.matcher(CODE_SPAN.matcher(withoutCodeBlocks(page)).replaceAll(""));
        while (links.find()) {
            var link = URI.create(links.group(1));
            if (!link.isAbsolute() && !resolves(link, page)) {
                broken.add(link.toString());
            }
        }
        return broken;
    }

    private static boolean resolves(URI link, Path page) throws IOException {
        var target = link.getPath().isEmpty() ? page : page.resolveSibling(link.getPath());
        return Files.exists(target)
                && (link.getFragment() == null || anchors(target).contains(link.getFragment()));
    }

    /** The anchors that GitHub gives the headings. It numbers a repeated heading from 1. */
    private static Set<String> anchors(Path page) throws IOException {
        var anchors = new HashSet<String>();
        var headings = HEADING.matcher(withoutCodeBlocks(page));
        while (headings.find()) {
            var name = headings.group(1)
                    .strip()
                    .toLowerCase(Locale.ROOT)
                    .replaceAll("[^\\p{L}\\p{N}_ -]", "")
                    .replace(' ', '-');
            var anchor = name;
            for (int repeat = 1; !anchors.add(anchor); repeat++) {
                anchor = name + "-" + repeat;
            }
        }
        return anchors;
    }

    private static String withoutCodeBlocks(Path page) throws IOException {
        return CODE_BLOCK.matcher(Files.readString(page)).replaceAll("");
    }
}
