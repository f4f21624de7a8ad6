package io.cdioutbox.internal.classpath;

import java.io.ByteArrayInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.net.URL;
import java.net.URLConnection;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;

/** An element of a deployment descriptor, in any version's namespace. */
public record Descriptor(Element element) {

    /** Empty if the file is missing. A blank one, as a {@code beans.xml} may be, has no elements. */
    public static Optional<Descriptor> read(URL file) {
        try {
            URLConnection connection = file.openConnection();
            // A cached jar stays open after the application is undeployed.
            connection.setUseCaches(false);
            try (InputStream content = connection.getInputStream()) {
                byte[] xml = content.readAllBytes();
                InputSource source = new String(xml, StandardCharsets.UTF_8).isBlank()
                        ? new InputSource(new StringReader("<blank/>"))
                        : new InputSource(new ByteArrayInputStream(xml));
                return Optional.of(new Descriptor(parser().parse(source).getDocumentElement()));
            }
        } catch (FileNotFoundException e) {
            return Optional.empty();
        } catch (IOException | SAXException | ParserConfigurationException e) {
            throw new IllegalStateException(file + " cannot be read (" + e.getMessage() + "). Correct that file.", e);
        }
    }

    private static DocumentBuilder parser() throws ParserConfigurationException {
        DocumentBuilder parser = DocumentBuilderFactory.newDefaultNSInstance().newDocumentBuilder();
        // Old descriptors name a DTD, which must not be fetched.
        parser.setEntityResolver((publicId, systemId) -> new InputSource(new StringReader("")));
        // Without a handler the parser prints each error as well as throwing it.
        parser.setErrorHandler(new DefaultHandler());
        return parser;
    }

    /** The elements of this name, at any depth. */
    public List<Descriptor> all(String name) {
        NodeList nodes = element.getElementsByTagNameNS("*", name);
        return IntStream.range(0, nodes.getLength())
                .mapToObj(i -> new Descriptor((Element) nodes.item(i)))
                .toList();
    }

    /** The text of the first element of this name, or an empty one. */
    public String text(String name) {
        return all(name).stream().findFirst().map(Descriptor::text).orElse("");
    }

    public String text() {
        return element.getTextContent().strip();
    }

    public String attribute(String name) {
        return element.getAttribute(name).strip();
    }
}
