package io.cdioutbox.compatibility;

import static java.util.stream.Collectors.joining;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import javassist.CtClass;
import javassist.CtConstructor;

/** The components of a compiled record, in order. Any other class has none. */
record RecordComponents(List<Component> all) {

    record Component(String name, String descriptor) {}

    /** Javassist does not parse the {@code Record} attribute. Section 4.7.30 of the JVM specification has its layout. */
    static RecordComponents of(CtClass type) {
        var all = new ArrayList<Component>();
        var attribute = type.getClassFile2().getAttribute("Record");
        if (attribute != null) {
            var constants = attribute.getConstPool();
            var bytes = ByteBuffer.wrap(attribute.get());
            for (int components = bytes.getChar(); components > 0; components--) {
                all.add(new Component(constants.getUtf8Info(bytes.getChar()), constants.getUtf8Info(bytes.getChar())));
                skipAttributes(bytes);
            }
        }
        return new RecordComponents(all);
    }

    /** Whether these are the earlier components, followed by at least one more. */
    boolean addsTo(RecordComponents earlier) {
        int kept = earlier.all.size();
        return all.size() > kept && all.subList(0, kept).equals(earlier.all);
    }

    boolean isCanonical(CtConstructor constructor) {
        return constructor
                .getSignature()
                .equals(all.stream().map(Component::descriptor).collect(joining("", "(", ")V")));
    }

    private static void skipAttributes(ByteBuffer bytes) {
        for (int attributes = bytes.getChar(); attributes > 0; attributes--) {
            int lengthAt = bytes.position() + Short.BYTES;
            bytes.position(lengthAt + Integer.BYTES + bytes.getInt(lengthAt));
        }
    }
}
