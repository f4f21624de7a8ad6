package io.cdioutbox.internal.classpath;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.Durable;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClassPathTest {
    @TempDir
    Path temporary;

    /** One is in a directory, and one in a jar. */
    @ParameterizedTest
    @ValueSource(classes = {ClassPathTest.class, ParameterizedTest.class})
    void aClassFileHasTheSameSupertypesAsItsClass(Class<?> neighbour) throws Exception {
        var files = new ArrayList<ClassFile>();
        ClassPathEntry.of(neighbour).orElseThrow().forEachClassFile(content -> files.add(new ClassFile(content)));
        files.removeIf(file -> file.name().matches(".*(-info|Kt)"));

        assertThat(files).extracting(ClassFile::name).contains(neighbour.getName());
        for (ClassFile file : files) {
            Class<?> type = Class.forName(file.name(), false, neighbour.getClassLoader());
            Class<?> superclass = type.isInterface() ? Object.class : type.getSuperclass();
            assertThat(file.parents())
                    .isEqualTo(Stream.concat(Stream.of(superclass), Stream.of(type.getInterfaces()))
                            .map(Class::getName)
                            .toList());
        }
    }

    @Test
    void aScanFindsSubclassesAndSkipsInvalidClassFiles() throws IOException {
        Path classes = classesIn("a war/WEB-INF/classes", Handler.class, SubHandler.class);
        Files.writeString(classes.resolve("Damaged.class"), "not a class at all");

        try (var loader = loaderOf(classes);
                var scan = new ClassScanner(List.of(Durable.class))) {
            scan.read(List.of(loader), loader::equals);

            assertThat(scan.classes(List.of()))
                    .extracting(Class::getName)
                    .containsExactly(Handler.class.getName(), SubHandler.class.getName());
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            ""                                                                            | false | false
            <beans bean-discovery-mode='annotated'/>                                      | false | false
            <beans bean-discovery-mode='all'/>                                            | true  | false
            <beans bean-discovery-mode='all'><trim/></beans>                              | false | false
            <beans bean-discovery-mode='none'/>                                           | false | true
            <beans><scan><exclude name='io.cdioutbox.**'/></scan></beans>                 | false | true
            <beans><scan><exclude name='io.cdi.**'/></scan></beans>                       | false | false
            <beans><scan><exclude name='io.cdioutbox.*'/></scan></beans>                  | false | false
            <beans><scan><exclude name='io.cdioutbox.internal.classpath.*'/></scan></beans> | false | true
            """)
    void aWarsBeansXmlDecidesOverAClassWithNoScope(String xml, boolean discovered, boolean leftOut) throws Exception {
        Path classes = classesIn("a war/WEB-INF/classes", Handler.class, ClassPathTest.class);
        Files.writeString(classes.resolveSibling("beans.xml"), xml);

        try (var loader = loaderOf(classes)) {
            var rules = new BeanRules(loader.loadClass(Handler.class.getName()), List.of());

            assertThat(rules.hasBeansXml()).isTrue();
            assertThat(rules.isDiscovered()).isEqualTo(discovered);
            assertThat(rules.isLeftOut()).isEqualTo(leftOut);
        }
    }

    static class Handler {
        @Durable
        void on(String event) {}
    }

    @Singleton
    static class SubHandler extends Handler {}

    private Path classesIn(String directory, Class<?>... classes) throws IOException {
        Path root = temporary.resolve(directory);
        for (Class<?> type : classes) {
            String name = type.getName().replace('.', '/') + ".class";
            Files.createDirectories(root.resolve(name).getParent());
            try (var content = type.getResourceAsStream('/' + name)) {
                Files.copy(content, root.resolve(name));
            }
        }
        return root;
    }

    private static URLClassLoader loaderOf(Path classes) throws IOException {
        return new URLClassLoader(new URL[] {classes.toUri().toURL()}, null);
    }
}
