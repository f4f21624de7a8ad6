package io.cdioutbox;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaPackage;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.cdioutbox.internal.platform.StandardPlatform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The rules of docs/architecture.md for which package may import which. */
class LayersTest {
    /** Each layer may import only those below it, and itself. A name stands for its sub-packages too. */
    private static final List<List<String>> LAYERS = List.of(
            List.of("cdi"),
            List.of("aggregate", "inline", "history", "health", "telemetry"),
            List.of("publish"),
            List.of("runtime"),
            List.of("context", "observer", "transaction", "jpa"),
            List.of("settings"),
            List.of("platform"),
            List.of("classpath", "payload"),
            List.of("relay"),
            List.of("jdbc"),
            List.of("handler"),
            List.of("store", "failure"));

    private static final String INTERNAL = "io.cdioutbox.internal";
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importUrl(Outbox.class.getProtectionDomain().getCodeSource().getLocation());

    @Test
    void everyPackageHasALayer() {
        assertThat(PRODUCT.getPackage(INTERNAL).getSubpackages())
                .extracting(JavaPackage::getRelativeName)
                .containsExactlyInAnyOrderElementsOf(
                        LAYERS.stream().flatMap(List::stream).toList());
    }

    @Test
    void theManualDescribesEveryPackage() throws IOException {
        assertThat(Files.readString(Path.of("../../docs/architecture.md")))
                .contains(PRODUCT.getPackage(INTERNAL).getSubpackagesInTree().stream()
                        .map(found -> '`' + found.getName().substring(INTERNAL.length() + 1) + '`')
                        .toList());
    }

    @Test
    void importsPointDown() {
        for (int layer = 1; layer < LAYERS.size(); layer++) {
            forbid(
                    packages(LAYERS.get(layer).stream()),
                    packages(LAYERS.stream().limit(layer).flatMap(List::stream)));
        }
    }

    @Test
    void noPackagesFormACycle() {
        slices().matching("io.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void theApiImportsNothingInternal() {
        forbid(new String[] {"io.cdioutbox", "io.cdioutbox.spi"}, INTERNAL + "..");
    }

    @Test
    void theRuntimeAndWhatItUsesImportNoCdi() {
        forbid(
                packages(Stream.of("runtime", "transaction", "settings", "platform")),
                "jakarta.enterprise..",
                "jakarta.inject..",
                INTERNAL + ".context..",
                INTERNAL + ".observer..");
    }

    @Test
    void onlyThePlatformKnowsWhichServerRuns() {
        classes()
                .that()
                .areAssignableTo(StandardPlatform.class)
                .should()
                .onlyHaveDependentClassesThat()
                .resideInAPackage(INTERNAL + ".platform..")
                .check(PRODUCT);
    }

    @Test
    void theRelayIsPlainJavaAndKnowsNoSql() {
        forbid(packages(Stream.of("relay")), "java.sql", INTERNAL + ".jdbc..");
        classes()
                .that()
                .resideInAnyPackage(packages(Stream.of("relay", "jdbc", "handler", "store", "failure")))
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage("io.cdioutbox..", "java..", "javax.sql", "org.jspecify..")
                .check(PRODUCT);
    }

    private static void forbid(String[] importers, String... imported) {
        noClasses()
                .that()
                .resideInAnyPackage(importers)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(imported)
                .check(PRODUCT);
    }

    private static String[] packages(Stream<String> names) {
        return names.map(name -> INTERNAL + '.' + name + "..").toArray(String[]::new);
    }
}
