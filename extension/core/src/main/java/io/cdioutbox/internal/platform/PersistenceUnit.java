package io.cdioutbox.internal.platform;

import io.cdioutbox.internal.classpath.Descriptor;
import java.net.URL;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The data sources of one unit in a {@code persistence.xml}. The file is the only portable way to find them, since an
 * {@code EntityManagerFactory} does not expose them.
 */
record PersistenceUnit(String name, boolean jta, Optional<String> jtaDataSource, Optional<String> nonJtaDataSource) {

    /** Throws an {@link IllegalStateException} if the file cannot be read. */
    static List<PersistenceUnit> read(URL file) {
        Optional<Descriptor> root = Descriptor.read(file);
        // The server may expand an entity to another name than this parser, which fetches nothing.
        if (root.isPresent() && root.get().element().getOwnerDocument().getDoctype() != null) {
            throw new IllegalStateException(file + " cannot be read, because it has a DOCTYPE. Remove the DOCTYPE.");
        }
        return root.stream()
                .flatMap(persistence -> persistence.all("persistence-unit").stream())
                .map(unit -> new PersistenceUnit(
                        unit.attribute("name"),
                        !unit.attribute("transaction-type").equals("RESOURCE_LOCAL"),
                        dataSource(unit, "jakarta.persistence.jtaDataSource", "jta-data-source"),
                        dataSource(unit, "jakarta.persistence.nonJtaDataSource", "non-jta-data-source")))
                .toList();
    }

    private static Optional<String> dataSource(Descriptor unit, String property, String element) {
        Stream<String> byProperty = unit.all("property").stream()
                .filter(candidate -> candidate.attribute("name").equals(property))
                .map(match -> match.attribute("value"));
        return Stream.concat(Stream.of(unit.text(element)), byProperty)
                .filter(name -> !name.isEmpty())
                .findFirst();
    }
}
