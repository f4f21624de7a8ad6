package io.cdioutbox.compatibility;

import io.cdioutbox.ProvidedByOutbox;
import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.model.AccessModifier;
import japicmp.model.JApiChangeStatus;
import japicmp.model.JApiClass;
import japicmp.model.JApiCompatibility;
import japicmp.model.JApiCompatibilityChange;
import japicmp.model.JApiMethod;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import javassist.CtClass;
import javassist.CtMethod;
import javassist.bytecode.AccessFlag;
import javassist.bytecode.AnnotationDefaultAttribute;
import javassist.bytecode.ClassFile;
import javassist.bytecode.MethodInfo;

/** The signatures of all public classes outside {@code internal}, as a jar without code, which japicmp compares. */
final class PublicApi {
    private static final int VISIBLE = AccessFlag.PUBLIC | AccessFlag.PROTECTED;

    /**
     * A change after which a program no longer compiles or links.
     *
     * @param name as the changelog must give it: {@code Outbox.Firing}, {@code Outbox.pause} or {@code new Failure}
     */
    record Break(String name, String change) {

        /** Whether the name stands as code under a heading "Breaking changes" of a later release. */
        boolean isListedIn(String changelog, Release since) {
            var later = changelog.split("(?m)^## " + Pattern.quote(since.version()) + "\\b", 2)[0];
            return Pattern.compile("(?ms)^### Breaking changes$(.*?)(?=^#{1,3} |\\z)")
                    .matcher(later)
                    .results()
                    .map(section -> section.group(1))
                    .anyMatch(text -> text.contains("`" + name + "`") || text.contains("`" + name + "("));
        }
    }

    private PublicApi() {}

    static byte[] ofThisBuild() throws IOException {
        return ofThisBuild(type -> {});
    }

    /** The API as it would be with a change to its classes. */
    static byte[] ofThisBuild(Consumer<ClassFile> change) throws IOException {
        // AggregateProvider is public only so that an internal class can extend it.
        return of(Jars.files("io/cdioutbox/(?!internal/|AggregateProvider).*\\.class"), change);
    }

    /** The API of these class files, which are given by their paths. */
    static byte[] of(Map<String, byte[]> classFiles, Consumer<ClassFile> change) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var jar = new ZipOutputStream(bytes)) {
            for (var file : classFiles.entrySet()) {
                var type = new ClassFile(new DataInputStream(new ByteArrayInputStream(file.getValue())));
                change.accept(type);
                if (AccessFlag.isPublic(type.getAccessFlags())) {
                    var entry = new ZipEntry(file.getKey());
                    entry.setTimeLocal(LocalDateTime.of(2000, 1, 1, 0, 0));
                    jar.putNextEntry(entry);
                    keepSignatures(type);
                    type.write(new DataOutputStream(jar));
                }
            }
        }
        return bytes.toByteArray();
    }

    static List<Break> breaks(byte[] before, byte[] after) {
        var options = new JarArchiveComparatorOptions();
        options.setAccessModifier(AccessModifier.PROTECTED);
        options.setClassPathMode(JarArchiveComparatorOptions.ClassPathMode.TWO_SEPARATE_CLASSPATHS);
        // In 1.0.0 AggregateListener extended this internal class, which is gone.
        options.getIgnoreMissingClasses()
                .setIgnoreMissingClassRegularExpression(
                        List.of(Pattern.compile("io.cdioutbox.internal.aggregate.UnitListener", Pattern.LITERAL)));
        var types = new JarArchiveComparator(options)
                .compare(new JApiCmpArchive(before, "1", "before"), new JApiCmpArchive(after, "2", "after"));
        // A type may grow only if the earlier release said so. Release 1.0.0 had no such annotation, so there the later
        // release decides.
        boolean earlierHasMarks = types.stream().anyMatch(type -> isMarked(type.getOldClass()));
        return types.stream()
                .flatMap(type ->
                        breaksOf(type, isMarked(earlierHasMarks ? type.getOldClass() : type.getNewClass())).stream())
                .distinct()
                .toList();
    }

    private static boolean isMarked(Optional<CtClass> type) {
        return type.filter(found -> found.hasAnnotation(ProvidedByOutbox.class)).isPresent();
    }

    private static void keepSignatures(ClassFile type) {
        type.getFields().removeIf(field -> (field.getAccessFlags() & VISIBLE) == 0);
        type.getMethods().removeIf(method -> (method.getAccessFlags() & VISIBLE) == 0);
        type.getMethods().forEach(MethodInfo::removeCodeAttribute);
        type.removeAttribute("BootstrapMethods");
    }

    private static List<Break> breaksOf(JApiClass type, boolean mayGrow) {
        var qualified = type.getFullyQualifiedName();
        var name = qualified.substring(qualified.lastIndexOf('.') + 1).replace('$', '.');
        var breaks = new ArrayList<Break>();
        if (type.getChangeStatus() == JApiChangeStatus.NEW) {
            return breaks;
        }
        collect(name, type, breaks);
        if (type.getChangeStatus() != JApiChangeStatus.REMOVED) {
            collect(name, type.getSuperclass(), breaks);
            type.getInterfaces().forEach(parent -> collect(name, parent, breaks));
            collectFromConstructors("new " + name, type, mayGrow, breaks);
            type.getFields().forEach(field -> collect(name + "." + field.getName(), field, breaks));
            boolean mayGainMethods = mayGrow && type.getOldClass().orElseThrow().isInterface();
            type.getMethods().stream()
                    .filter(method -> !(mayGainMethods && method.getOldMethod().isEmpty()))
                    .filter(method -> !isNewAnnotationMemberWithDefault(method))
                    .forEach(method -> collect(name + "." + method.getName(), method, breaks));
            type.getMethods().stream()
                    .filter(PublicApi::hasOtherTypeArguments)
                    .forEach(method -> breaks.add(new Break(name + "." + method.getName(), "TYPE_ARGUMENTS_CHANGED")));
        }
        return breaks;
    }

    /** A new component breaks record patterns and stored JSON, even if the record keeps its old constructor. */
    private static void collectFromConstructors(String name, JApiClass type, boolean mayGrow, List<Break> breaks) {
        var before = RecordComponents.of(type.getOldClass().orElseThrow());
        var after = RecordComponents.of(type.getNewClass().orElseThrow());
        boolean grewAsPromised = mayGrow && after.addsTo(before);
        if (!grewAsPromised && !after.equals(before)) {
            breaks.add(new Break(name, "RECORD_COMPONENTS_CHANGED"));
        }
        for (var constructor : type.getConstructors()) {
            boolean wasCanonical =
                    constructor.getOldConstructor().filter(before::isCanonical).isPresent();
            if (!(grewAsPromised && wasCanonical)) {
                collect(name, constructor, breaks);
            }
        }
    }

    private static void collect(String name, JApiCompatibility element, List<Break> breaks) {
        element.getCompatibilityChanges().stream()
                .filter(change -> !change.isBinaryCompatible() || !change.isSourceCompatible())
                .map(JApiCompatibilityChange::getType)
                .forEach(change -> breaks.add(new Break(name, change.name())));
    }

    /** japicmp accepts a change from {@code List<String>} to {@code List<Long>}, but callers no longer compile. */
    private static boolean hasOtherTypeArguments(JApiMethod method) {
        var before = method.getOldMethod().map(CtMethod::getGenericSignature);
        var after = method.getNewMethod().map(CtMethod::getGenericSignature);
        return before.isPresent() && after.isPresent() && !before.equals(after);
    }

    /** To japicmp it is an abstract method like any other. */
    private static boolean isNewAnnotationMemberWithDefault(JApiMethod method) {
        return method.getOldMethod().isEmpty()
                && method.getNewMethod().orElseThrow().getAttribute(AnnotationDefaultAttribute.tag) != null;
    }
}
